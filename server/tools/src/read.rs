//! `read`: a file's lines, or a folder's entries.

use std::fmt::Write;
use std::path::Path;

use emendo_locale::Phrase;
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Fault, Group, Info, Output, Tool, ToolError, clip, fail, fail_as, parse};

const MAX_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 4000;
const MAX_ENTRIES: usize = 300;
const SIBLINGS_BYTES: usize = 600;

pub struct Read;

#[derive(Deserialize)]
struct Arguments {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[async_trait::async_trait]
impl Tool for Read {
    fn info(&self) -> &'static Info {
        &Info {
            name: "read",
            description: "Read a file, or list a folder.",
            parameters: &[("path", "string", ""), ("offset?", "integer", "first line"), ("limit?", "integer", "")],
            group: Group::Read,
            verb: Phrase("Reading", "读取"),
            writes: false,
        }
    }

    fn only_reads(&self, _: &Value, _: &Context) -> bool {
        true
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { path, offset, limit } = parse(arguments)?;
        let path = context.readable(if path.is_empty() { "." } else { &path }).await?;
        let (first, limit) = (offset.unwrap_or(1).saturating_sub(1), limit.filter(|&limit| limit > 0));
        if path.is_dir() {
            return Ok(list(&path, first, limit.unwrap_or(MAX_ENTRIES).min(MAX_ENTRIES))?.into());
        }
        let Some(text) = context.workspace.read_for(&path, context.session())? else {
            return missing(&path, context);
        };
        let total = text.lines().count();
        if first >= total.max(1) {
            return fail(format!("The file has only {total} lines."));
        }
        let (mut shown, mut next, mut first_cut) = (String::new(), first, None);
        for line in text.lines().skip(first).take(limit.unwrap_or(MAX_LINES).min(MAX_LINES)) {
            let cut = line.len() > MAX_LINE_BYTES;
            first_cut = first_cut.or(cut.then_some(next));
            next += 1;
            let _ = writeln!(
                shown,
                "{next}\t{}{}",
                clip(line, MAX_LINE_BYTES),
                if cut { " (the line goes on)" } else { "" }
            );
            if shown.len() > context.room {
                break;
            }
        }
        context.seen.lock().read(&path, &text, first..first_cut.unwrap_or(next));
        if total == 0 {
            shown += "(the file is empty)";
        } else if next < total {
            let _ = write!(shown, "({total} lines in all; go on with offset {})", next + 1);
        }
        Ok(shown.into())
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
