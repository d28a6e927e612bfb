//! `write_document`: Markdown or HTML slides as DOCX, PPTX or PDF.

use std::path::{Path, PathBuf};

use emendo_locale::Phrase;
use emendo_publish::document::{Document, Format};
use emendo_publish::slides::{Deck, MAX_SLIDES, Page};
use emendo_publish::{Assets, worker};
use serde::Deserialize;
use serde_json::Value;

use super::deliver::Order;
use super::{ALSO, CHANGE, OVERWRITE, STRINGS};
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, fail, fail_as, parse};

const MAX_ASSET_BYTES: usize = 100 << 20;

pub struct WriteDocument;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    source: Option<String>,
    #[serde(alias = "content")]
    markdown: Option<String>,
    #[serde(default)]
    pages: Vec<String>,
    reference: Option<String>,
}

enum Source {
    Markdown(Document),
    Slides(Deck),
}

#[async_trait::async_trait]
impl Tool for WriteDocument {
    fn info(&self) -> &'static Info {
        &Info {
            name: "write_document",
            description: "Convert or export Markdown to a Word document or report (.docx), a PowerPoint presentation \
                (.pptx) or a .pdf, with tables, code, formulas, local images and mermaid blocks. Front matter: title, \
                subtitle, author, date, toc. In slides each heading begins one, and `::: notes` holds notes. Slides can \
                also be designed as HTML pages of 1280x720, or one <section> each, with no scripts or remote files.",
            parameters: &[
                ("path", "string", "the .docx, .pptx or .pdf to write"),
                ("source?", "string", "a Markdown file"),
                ("markdown?", "string", "or the text itself"),
                ("pages?", STRINGS, "or HTML files, in order"),
                ("reference?", "string", "a .docx or .pptx template to take styles from"),
                ALSO,
                CHANGE,
                OVERWRITE,
            ],
            group: Group::Write,
            verb: Phrase("Writing the document", "生成文档"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, mut arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let mut order = Order::take(&mut arguments)?;
        let mut arguments: Arguments = parse(arguments)?;
        arguments.pages.extend(arguments.source.take_if(|name| name.to_lowercase().ends_with(".html")));
        order.admit(&["docx", "pptx", "pdf"], None, context).await?;
        let mut reference = None;
        if let Some(name) = arguments.reference.as_deref().filter(|name| !name.is_empty()) {
            let kind = name.to_lowercase();
            let styled = order.files.iter().find(|file| file.extension != "pdf" && kind.ends_with(&file.extension));
            let Some(styled) = styled.filter(|_| arguments.pages.is_empty()) else {
                return fail_as(Fault::Arguments, "A .docx styles a .docx, and a .pptx styles a .pptx from Markdown.");
            };
            reference = Some((styled.extension.clone(), context.input_bytes(&context.readable(name).await?)?));
        }
        let (source, assets) = read(arguments, context).await?;
        for file in &mut order.files {
            let format = match &*file.extension {
                "docx" => Format::Docx,
                "pptx" => Format::Pptx,
                _ => Format::Pdf,
            };
            let reference = reference.as_ref().filter(|(kind, _)| *kind == file.extension).map(|(_, bytes)| &bytes[..]);
            let made = match &source {
                Source::Markdown(document) => {
                    context.unless_cancelled(document.render(format, &assets, reference)).await??
                }
                Source::Slides(deck) => context.unless_cancelled(deck.render(format)).await??,
            };
            file.new = made.bytes;
            order.notes.extend(made.notes);
        }
        order.deliver(context).await
    }
}

async fn read(arguments: Arguments, context: &Context) -> Result<(Source, Assets), ToolError> {
    let folder_of = |path: PathBuf| path.parent().map(Path::to_owned).unwrap_or(path);
    let mut assets = Assets::new();
    let (folder, markdown) = match (arguments.source, arguments.markdown, arguments.pages.len()) {
        (Some(name), None, 0) => context.input_text(&name).await.map(|(path, text)| (folder_of(path), text))?,
        (None, Some(text), 0) => (context.workspace.root(), text),
        (None, None, 1..=MAX_SLIDES) => {
            let mut pages = Vec::new();
            for name in &arguments.pages {
                let (path, html) = context.input_text(name).await?;
                pages.push(Page { folder: folder_of(path), html });
            }
            // A style sheet names more files.
            loop {
                let deck = context.unless_cancelled(worker::deck(&pages, &assets)).await??;
                if deck.wanted.is_empty() {
                    return Ok((Source::Slides(deck), assets));
                }
                take_in(deck.wanted.into_iter().collect(), &mut assets, context).await?;
            }
        }
        _ => {
            return fail_as(
                Fault::Arguments,
                format!("Give one of `source`, `markdown` and `pages` (up to {MAX_SLIDES})."),
            );
        }
    };
    let mut document = context.unless_cancelled(Document::parse(&markdown, &folder)).await??;
    take_in(document.wanted(), &mut assets, context).await?;
    Ok((Source::Markdown(document), assets))
}

/// It is a document's text that names these, so a secret is refused, and not asked about.
async fn take_in(names: Vec<PathBuf>, assets: &mut Assets, context: &Context) -> Result<(), ToolError> {
    for name in names {
        let paths = [context.workspace.resolve(&name), context.workspace.resolve_entry(&name)];
        if paths.iter().any(|path| context.permissions.files().is_secret(path)) {
            let name = context.workspace.name(&paths[1]);
            return fail_as(Fault::Forbidden, format!("{name} may hold secrets, so no document takes it in."));
        }
        let bytes = context.input_bytes(&context.readable(&name.to_string_lossy()).await?)?;
        assets.insert(name, bytes);
        if assets.values().map(Vec::len).sum::<usize>() > MAX_ASSET_BYTES {
            return fail(format!("The pictures are over {} MiB in all. Use smaller ones.", MAX_ASSET_BYTES >> 20));
        }
    }
    Ok(())
}
