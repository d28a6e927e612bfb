//! `read`: a file's lines or one of its symbols, or a folder's entries.

use std::fmt::Write;
use std::path::Path;

use emendo_locale::Phrase;
use serde::Deserialize;
use serde_json::Value;

use crate::outline::in_background;
use crate::outline::view::{self, Request};
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, clip, fail_as, parse};

const MAX_ENTRIES: usize = 300;
const SIBLINGS_BYTES: usize = 600;

pub struct Read;

#[derive(Deserialize)]
struct Arguments {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
    symbol: Option<String>,
}

#[async_trait::async_trait]
impl Tool for Read {
    fn info(&self) -> &'static Info {
        &Info {
            name: "read",
            description: "Read a file, or list a folder.",
            parameters: &[
                ("path", "string", ""),
                ("offset?", "integer", "first line"),
                ("limit?", "integer", ""),
                ("symbol?", "string", "or heading"),
            ],
            group: Group::Read,
            verb: Phrase("Reading", "读取"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { path, offset, limit, symbol } = parse(arguments)?;
        let path = context.readable(if path.is_empty() { "." } else { &path }).await?;
        if path.is_dir() {
            let (first, limit) = (offset.unwrap_or(1).saturating_sub(1), limit.filter(|&limit| limit > 0));
            return Ok(list(&path, first, limit.unwrap_or(MAX_ENTRIES).min(MAX_ENTRIES))?.into());
        }
        let request = Request { offset, limit, symbol };
        if let Some(converted) = crate::data::document::read(&path, &request, context).await? {
            return Ok(converted);
        }
        let Some(text) = context.workspace.read_for(&path, context.session())? else {
            return missing(&path, context);
        };
        let (path, text, view) = in_background(context, move |context| {
            let view = view::show(&path, &text, request, context.room)?;
            Ok((path, text, view))
        })
        .await?;
        context.seen.lock().read(&path, &text, view.lines);
        Ok(view.text.into())
    }
}

/// Says what is there instead, so that a slip in a name costs one call.
pub(crate) fn missing<T>(path: &Path, context: &Context) -> Result<T, ToolError> {
    let workspace = &context.workspace;
    let folder = path.ancestors().find(|folder| folder.is_dir()).filter(|folder| workspace.inside(folder).is_some());
    let nearby = folder.and_then(|folder| {
        let entries = list(folder, 0, MAX_ENTRIES).ok()?.replace('\n', " ");
        Some(format!(" {}/ holds: {}", workspace.name(folder), clip(&entries, SIBLINGS_BYTES)))
    });
    fail_as(Fault::Missing, format!("{} does not exist.{}", workspace.name(path), nearby.unwrap_or_default()))
}

fn list(folder: &Path, first: usize, limit: usize) -> std::io::Result<String> {
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
        names.push(format!("{}{slash}\n", entry.file_name().display()));
    }
    names.sort();
    let mut shown: String = names.iter().skip(first).take(limit).map(String::as_str).collect();
    if names.is_empty() {
        shown += "(the folder is empty)";
    } else if first.saturating_add(limit) < names.len() {
        let _ = write!(shown, "({} entries in all; go on with offset {})", names.len(), first + limit + 1);
    }
    Ok(shown)
}
