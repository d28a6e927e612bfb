//! `write`: makes a file, or replaces one that the model has seen.

use std::ops::Range;
use std::path::Path;

use emendo_edit::Splice;
use emendo_locale::Phrase;
use emendo_workspace::Change;
use serde::Deserialize;
use serde_json::Value;

use crate::context::marked;
use crate::endings::by_lines;
use crate::{Context, Group, Info, Output, PartialArguments, Reach, Tool, ToolError, parse};

pub struct Write;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    pub path: String,
    pub content: String,
}

#[async_trait::async_trait]
impl Tool for Write {
    fn info(&self) -> &'static Info {
        &Info {
            name: "write",
            description: "Create a file, or replace one that you have read.",
            parameters: &[("path", "string", ""), ("content", "string", "")],
            group: Group::Write,
            verb: Phrase("Writing", "写入"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { path, content } = parse(arguments)?;
        let path = context.writable(&path, || format!("Its whole text becomes:\n{}", marked('+', &content))).await?;
        let plan = |text: Option<&str>| {
            let Some(text) = text else { return Ok(Change::Create(content.clone())) };
            let mut seen = context.seen.lock();
            if !seen.knows_all(&path, text) {
                return seen.refuse_as_stale(&path, text);
            }
            let whole =
                |text: &str| Ok(vec![Splice { range: 0..text.len(), text: emendo_edit::overwrite(text, &content)? }]);
            by_lines(text, whole).map(Change::Splices)
        };
        let edited = context.workspace.edit(&path, &context.author, plan).await?;
        Ok(context.reported(if edited.before.is_some() { "Wrote" } else { "Created" }, &path, &edited))
    }

    fn previewed(&self) -> Option<&'static str> {
        Some("content")
    }

    fn preview_range(&self, _: &PartialArguments, _: &Path, text: &str) -> Option<Range<usize>> {
        Some(0..text.len())
    }
}
