//! `outline`: a file's definitions or headings.

use emendo_locale::Phrase;
use serde::Deserialize;
use serde_json::Value;

use super::{in_background, view};
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, fail, parse};

pub struct Outline;

#[derive(Deserialize)]
struct Arguments {
    path: String,
    offset: Option<u32>,
}

#[async_trait::async_trait]
impl Tool for Outline {
    fn info(&self) -> &'static Info {
        &Info {
            name: "outline",
            description: "List the definitions (symbols) of a source file, the headings of a document or the keys of a data file, with their lines.",
            parameters: &[("path", "string", ""), ("offset?", "integer", "first line")],
            group: Group::Read,
            verb: Phrase("Outlining", "查看大纲"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { path, offset } = parse(arguments)?;
        let path = context.readable(&path).await?;
        let (path, text) = if emendo_documents::is_document(&path) {
            (crate::MARKDOWN.into(), crate::data::document::markdown(&path, None, Default::default(), context).await?)
        } else if let Some(text) = context.workspace.read_for(&path, context.session())? {
            (path, text)
        } else {
            return crate::read::missing(&path, context);
        };
        in_background(context, move |context| {
            let Some(mut tags) = emendo_syntax::tags(&path, &text) else {
                return fail(format!(
                    "Emendo cannot outline this file: its language is unknown, or it is minified, over {} MiB, or too slow or deep to parse. Use read or grep.",
                    emendo_syntax::MOST_BYTES >> 20
                ));
            };
            tags.symbols.retain(|symbol| symbol.line >= offset.unwrap_or(0));
            Ok(match tags.symbols.is_empty() {
                true => String::from("(no definitions or headings)").into(),
                false => view::outline(&text, &tags.symbols, context.room).into(),
            })
        })
        .await
    }
}
