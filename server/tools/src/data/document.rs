//! `read_document`, and what `read` does with a file that is not source: a document, a table, a web page or an image.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use emendo_documents::{
    Cells, Options, is_delimited, is_document, is_pdf, is_workbook, needs_consent, numbers, part_lines,
};
use emendo_locale::{Phrase, tr};
use emendo_permissions::Denied;
use serde::Deserialize;
use serde_json::Value;

use crate::given;
use crate::outline::in_background;
use crate::outline::view::{self, Request};
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, fail, parse};

/// Has converted text parsed as Markdown.
pub const MARKDOWN: &str = "document.md";
const MAX_IMAGE_BYTES: u64 = 20 << 20;
const MAX_PICTURES: usize = 4;
const MAX_PAGES_NAMED: usize = 1000;
const SNIFFED_BYTES: usize = 4096;
/// A browser or an office program wrote the page, so nobody edits it.
const EXPORTED: [&str; 4] =
    ["<!-- saved from url", "name=\"generator\"", "name=generator", "page saved with singlefile"];
/// The page is a program or a template, and not only prose.
const CODE: [&str; 12] =
    ["<script", "<link", "<form", "<button", "<style", "class=", "style=", "id=", "{{", "{%", "<%", "<?php"];

pub struct ReadDocument;

#[derive(Deserialize)]
struct Arguments {
    path: String,
    /// A model may give a page as a number.
    #[serde(default, alias = "pages", alias = "page", alias = "sheet")]
    part: Value,
    cells: Option<Cells>,
    picture: Option<bool>,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[async_trait::async_trait]
impl Tool for ReadDocument {
    fn info(&self) -> &'static Info {
        &Info {
            name: "read_document",
            description: "Read part of a PDF, Word, PowerPoint, Excel, Visio, CSV or HTML file as Markdown: with OCR of scanned pages, a workbook's formulas, or a picture of a PDF page.",
            parameters: &[
                ("path", "string", ""),
                ("part?", "string", "pages or slides (\"3-5\"), a sheet or a heading"),
                ("cells?", r#"{"type": "string", "enum": ["values", "formulas", "both"]}"#, ""),
                ("picture?", "boolean", ""),
                ("offset?", "integer", "first line"),
                ("limit?", "integer", ""),
            ],
            group: Group::Read,
            verb: Phrase("Reading", "读取"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { path, part, cells, picture, offset, limit } = parse(arguments)?;
        let part = given(part.as_u64().map(|number| number.to_string()).or(part.as_str().map(String::from)));
        let path = context.readable(&path).await?;
        if is_image(&path) {
            return image(&path, context);
        } else if picture == Some(true) {
            return pictures(&path, part.as_deref(), context).await;
        }
        let text = markdown(&path, part.as_deref(), cells.unwrap_or_default(), context).await?;
        show(text, Request { offset, limit, symbol: part }, context).await
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub fn is_image(path: &Path) -> bool {
    has_extension(path, &["png", "jpg", "jpeg", "gif", "webp"])
}

fn is_html(path: &Path) -> bool {
    has_extension(path, &["html", "htm", "xhtml"])
}

fn cannot<T>(path: &Path, why: String, context: &Context) -> Result<T, ToolError> {
    fail(tr!("Cannot read {}. {why}", "无法读取 {}。{why}", context.workspace.name(path)))
}

/// For `read`. `None` if the file is to be shown as the text that it is.
pub async fn read(path: &Path, request: &Request, context: &Context) -> Result<Option<Output>, ToolError> {
    let Request { offset, limit, symbol } = request;
    let request = Request { offset: *offset, limit: *limit, symbol: given(symbol.clone()) };
    if is_image(path) {
        return image(path, context).map(Some);
    } else if is_document(path) {
        let text = markdown(path, request.symbol.as_deref(), Cells::Values, context).await?;
        return show(text, request, context).await.map(Some);
    } else if !(is_delimited(path) || is_html(path)) || offset.or(*limit).is_some() || request.symbol.is_some() {
        return Ok(None);
    }
    let path = path.to_owned();
    in_background(context, move |context| {
        let source = context.workspace.read_for(&path, context.session())?;
        let Some(source) = source.filter(|source| is_delimited(&path) || is_for_reading(source)) else {
            return Ok(None);
        };
        let Some(text) = from_text(&path, &source).filter(|text| !text.trim().is_empty()) else { return Ok(None) };
        let shown = view::show(Path::new(MARKDOWN), &text, Request::default(), context.room)?;
        let (text, is_whole) = (shown.text, shown.lines.len() == text.lines().count());
        if is_whole && is_delimited(&path) {
            context.seen.lock().read(&path, &source, 0..source.lines().count());
        }
        let rest = if is_whole { "" } else { " Go on with read_document; sql and statistics work on a whole table." };
        Ok(Some(format!("[As Markdown. To edit it, read its exact text with offset 1.{rest}]\n{text}").into()))
    })
    .await
}

fn is_for_reading(html: &str) -> bool {
    let html = html.to_ascii_lowercase();
    let head = &html[..html.floor_char_boundary(SNIFFED_BYTES)];
    EXPORTED.iter().any(|mark| head.contains(mark)) || !CODE.iter().any(|mark| html.contains(mark))
}

fn from_text(path: &Path, text: &str) -> Option<String> {
    match is_html(path) {
        true => emendo_web::html_as_markdown(text),
        false => is_delimited(path).then(|| emendo_documents::delimited(text).markdown()),
    }
}

/// All of it. `part` says only which scanned pages are wanted.
pub async fn markdown(path: &Path, part: Option<&str>, cells: Cells, context: &Context) -> Result<String, ToolError> {
    if !is_document(path) {
        let Some(text) = context.workspace.read_for(path, context.session())? else {
            return crate::read::missing(path, context);
        };
        let path = path.to_owned();
        return in_background(context, move |_| Ok(from_text(&path, &text).unwrap_or(text))).await;
    } else if !path.exists() {
        return crate::read::missing(path, context);
    }
    let cache = context.shared.index.documents();
    let convert = async |options: Options| {
        let mut outcome = context.unless_cancelled(cache.read(path, options.clone())).await?;
        if needs_consent(&outcome) {
            match context.permissions.document_without_sandbox(&context.workspace.name(path)).await {
                Ok(()) => outcome = context.unless_cancelled(cache.convert(path, options, true)).await?,
                // What could be read without the programs is still given.
                Err(Denied::Declined | Denied::Unattended(_)) if outcome.is_ok() => {}
                Err(denied) => return Err(denied.into()),
            }
        }
        outcome.or_else(|why| cannot(path, why, context))
    };
    let cells = if is_workbook(path) { cells } else { Cells::Values };
    let text = convert(Options { cells, scanned: Vec::new() }).await?;
    let pages = part.and_then(numbers).into_iter().flatten().take(MAX_PAGES_NAMED);
    match emendo_documents::unread_pages(&text, pages.collect()) {
        scanned if scanned.is_empty() => Ok(text),
        scanned => convert(Options { cells, scanned }).await,
    }
}

async fn show(text: String, request: Request, context: &Context) -> Result<Output, ToolError> {
    in_background(context, move |context| {
        if text.trim().is_empty() {
            return Ok(String::from("(the document has no text)").into());
        }
        match request.symbol.as_deref().and_then(numbers).map(|wanted| part_lines(&text, &wanted)) {
            Some(Ok(lines)) => {
                let first = request.offset.map(|line| line.saturating_sub(1)).filter(|line| lines.contains(line));
                let first = first.unwrap_or(lines.start);
                let limit = request.limit.filter(|&limit| limit > 0).unwrap_or(usize::MAX);
                return Ok(view::numbered(&text, first..lines.end, limit, context.room).text.into());
            }
            Some(Err(count @ 1..)) => return fail(format!("It has {count} pages or slides, counted from 1.")),
            _ => {}
        }
        let is_start = request.offset.or(request.limit).is_none() && request.symbol.is_none();
        let shown = view::show(Path::new(MARKDOWN), &text, request, context.room)?;
        Ok(match part_lines(&text, &(0..=0)) {
            Err(count @ 2..) if is_start && shown.lines.len() < text.lines().count() => {
                format!("{count} pages or slides. A `symbol` such as \"3-5\" reads those.\n{}", shown.text).into()
            }
            _ => shown.text.into(),
        })
    })
    .await
}

fn image(path: &Path, context: &Context) -> Result<Output, ToolError> {
    if !path.exists() {
        return crate::read::missing(path, context);
    } else if path.metadata()?.len() > MAX_IMAGE_BYTES {
        let limit = MAX_IMAGE_BYTES >> 20;
        return cannot(path, tr!("It is over the limit of {limit} MiB.", "文件超过 {limit} MiB 的上限。"), context);
    }
    let bytes = emendo_documents::read_bytes(path).or_else(|why| cannot(path, why, context))?;
    if ![&b"\x89PNG"[..], b"\xff\xd8\xff", b"GIF8", b"RIFF"].iter().any(|mark| bytes.starts_with(mark)) {
        let why = tr!(
            "It is binary, but not a PNG, JPEG, GIF or WebP image.",
            "它是二进制文件，但不是 PNG、JPEG、GIF 或 WebP 图片。"
        );
        return cannot(path, why, context);
    }
    let text = format!("The image {} follows.", context.workspace.name(path));
    Ok(Output { images: vec![BASE64_STANDARD.encode(bytes)], ..text.into() })
}

async fn pictures(path: &Path, part: Option<&str>, context: &Context) -> Result<Output, ToolError> {
    let Some(pages) = part.map_or(Some(1..=1), numbers).filter(|_| is_pdf(path) && path.is_file()) else {
        return fail("`picture` needs a PDF file, and page numbers as `part`.");
    };
    let has_no_sandbox = emendo_process::read_only_sandbox().is_err();
    if has_no_sandbox && emendo_process::Outside::PDFTOPPM.find().is_ok() {
        context.permissions.document_without_sandbox(&context.workspace.name(path)).await?;
    }
    let (mut images, mut drawn) = (Vec::new(), Vec::new());
    for page in pages.take(MAX_PICTURES) {
        match context.unless_cancelled(emendo_documents::picture_of_page(path, page, has_no_sandbox)).await? {
            Ok(picture) => images.push(BASE64_STANDARD.encode(picture)),
            Err(why) if images.is_empty() => return cannot(path, why, context),
            Err(_) => break,
        }
        drawn.push(page.to_string());
    }
    Ok(Output { images, ..format!("Pictures of these pages follow: {}.", drawn.join(", ")).into() })
}
