//! Markdown as DOCX, PPTX or PDF. pandoc reads it into a tree, the tree is cleaned here, and pandoc writes that.

mod clean;
mod deck;
mod pdf;
mod pictures;
mod powerpoint;
mod tree;
mod word;

use std::path::{Path, PathBuf};

use emendo_process::Outside;
use serde_json::{Value, json};

use crate::scratch::Scratch;
use crate::{Assets, Made, Result, assets, refuse, text};

const MAX_MARKDOWN_BYTES: usize = 2 << 20;
/// pandoc's Markdown, brought close to GitHub's. Unlike CommonMark it reads `**注意：**内容` as bold. With `raw_tex`
/// it would read the files that `\input` names.
const DIALECT: &str = "--from=markdown-raw_tex-raw_attribute-citations-smart-example_lists-subscript-superscript\
    -native_divs-native_spans-simple_tables-multiline_tables-blank_before_header-blank_before_blockquote\
    -pandoc_title_block+lists_without_preceding_blankline+gfm_auto_identifiers+east_asian_line_breaks";
/// The tree's version in pandoc 3.
const TREE_VERSION: [u64; 2] = [1, 23];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Docx,
    Pptx,
    Pdf,
}

pub struct Document {
    tree: Value,
    /// Where its pictures are named from.
    folder: PathBuf,
    is_chinese: bool,
}

impl Document {
    pub async fn parse(markdown: &str, folder: &Path) -> Result<Self> {
        if markdown.trim().is_empty() || markdown.len() > MAX_MARKDOWN_BYTES {
            refuse!("The Markdown is empty, or over {} MiB.", MAX_MARKDOWN_BYTES >> 20);
        }
        let scratch = Scratch::new()?;
        scratch.write("in.md", clean::with_tables_apart(&emendo_documents::with_paths_escaped(markdown)))?;
        let printed = pandoc(&scratch, &[DIALECT, "--sandbox", "--to=json", "in.md"]).await?;
        let mut tree: Value = serde_json::from_slice(&printed).map_err(|_| "The Markdown is nested too deeply.")?;
        if tree["pandoc-api-version"][1].as_u64() < Some(TREE_VERSION[1]) {
            refuse!("This pandoc is older than version 3. {}", Outside::PANDOC.advice());
        }
        clean::document(&mut tree);
        Ok(Self { tree, folder: folder.into(), is_chinese: text::is_chinese(markdown) })
    }

    /// The pictures on this machine that it names.
    pub fn wanted(&mut self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        tree::each(&mut self.tree, "Image", &mut |image| {
            paths.extend(assets::local(tree::address(image), &self.folder))
        });
        paths
    }

    /// `reference` is a file of the same format, whose styles are used.
    pub async fn render(&self, format: Format, assets: &Assets, reference: Option<&[u8]>) -> Result<Made> {
        let (scratch, mut tree) = (Scratch::new()?, self.tree.clone());
        let mut notes = pictures::prepare(&mut tree, &self.folder, assets, format, &scratch).await?;
        let in_reference = |error| format!("The reference file cannot be used. {error}");
        if format == Format::Pptx {
            deck::paginate(&mut tree, reference.and_then(powerpoint::room).unwrap_or_default(), &mut notes);
        }
        // No `lang`: with Chinese as a DOCX's language, LibreOffice breaks lines inside English words.
        let titles = match self.is_chinese {
            true => ["--metadata=toc-title:目录", "--metadata=notes-title:注释"],
            false => ["--metadata=toc-title:Contents", "--metadata=notes-title:Notes"],
        };
        let toc = format!("--toc={}", tree["meta"]["toc"]["c"] == true);
        let common = ["--from=json", "in.json", titles[0], titles[1], &toc];
        scratch.write("in.json", tree.to_string())?;
        let bytes = match format {
            Format::Docx => {
                let styled = match reference {
                    Some(reference) => word::completed(reference).map_err(in_reference)?,
                    None => word::restyled(&pandoc(&scratch, &["--print-default-data-file=reference.docx"]).await?)?,
                };
                scratch.write("reference.docx", styled)?;
                pandoc(&scratch, &[&common[..], &["--reference-doc=reference.docx", "--output=out.docx"]].concat())
                    .await?;
                scratch.read("out.docx")?
            }
            Format::Pptx => {
                let styled = match reference {
                    Some(reference) => powerpoint::completed(reference).map_err(in_reference)?,
                    None => {
                        powerpoint::restyled(&pandoc(&scratch, &["--print-default-data-file=reference.pptx"]).await?)?
                    }
                };
                scratch.write("reference.pptx", styled)?;
                let own = [
                    "--reference-doc=reference.pptx",
                    "--slide-level=2",
                    "--metadata=monofont:Consolas",
                    "--output=out.pptx",
                ];
                pandoc(&scratch, &[&common[..], &own].concat()).await?;
                scratch.read("out.pptx")?
            }
            Format::Pdf => pdf::write(&scratch, &common, self.is_chinese, &mut notes).await?,
        };
        Ok(Made { bytes, notes })
    }
}

/// A deck with one picture filling each slide, and its lines of text as the speaker's notes.
pub(crate) async fn of_pictures(pictures: Vec<Vec<u8>>, texts: &[Vec<String>]) -> Result<Vec<u8>> {
    let (scratch, mut blocks) = (Scratch::new()?, Vec::new());
    for (index, (picture, lines)) in pictures.iter().zip(texts).enumerate() {
        let name = format!("{index}.png");
        scratch.write(&name, picture)?;
        let paragraphs: Vec<_> = lines.iter().map(|line| tree::node("Para", json!([tree::text(line)]))).collect();
        blocks.push(tree::node("Header", json!([1, ["", [], [["background-image", name]]], []])));
        blocks.push(tree::node("Div", json!([["", ["notes"], []], paragraphs])));
    }
    scratch.write("in.json", json!({"pandoc-api-version": TREE_VERSION, "meta": {}, "blocks": blocks}).to_string())?;
    pandoc(&scratch, &["--from=json", "in.json", "--slide-level=1", "--output=out.pptx"]).await?;
    scratch.read("out.pptx")
}

/// With a limit to its memory, and without the user's own templates and defaults.
async fn pandoc(scratch: &Scratch, arguments: &[&str]) -> Result<Vec<u8>> {
    scratch.run(&Outside::PANDOC, &[&["+RTS", "-M2g", "-RTS", "--data-dir=none"], arguments].concat()).await
}
