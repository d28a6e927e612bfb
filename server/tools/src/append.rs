//! `append`: adds to the end of a file, so that one longer than a reply can be written in parts.

use emendo_locale::Phrase;
use emendo_workspace::Change;
use serde_json::Value;

use crate::context::marked;
use crate::endings::by_lines;
use crate::write::Arguments;
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, parse};

pub struct Append;

#[async_trait::async_trait]
impl Tool for Append {
    fn info(&self) -> &'static Info {
        &Info {
            name: "append",
            description: "Add text to the end of a file. Write a long file in parts with it.",
            parameters: &[("path", "string", ""), ("content", "string", "")],
            group: Group::Write,
            verb: Phrase("Adding to", "追加到"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { path, content } = parse(arguments)?;
        let path = context.writable(&path, || format!("At its end:\n{}", marked('+', &content))).await?;
        let plan = |text: Option<&str>| -> Result<Change, ToolError> {
            match text {
                Some(text) => by_lines(text, |text| Ok(vec![emendo_edit::append(text, &content)])).map(Change::Splices),
                None => Ok(Change::Create(content.clone())),
            }
        };
        let edited = context.workspace.edit(&path, &context.author, plan).await?;
        Ok(context.reported("Added to", &path, &edited))
    }
}
