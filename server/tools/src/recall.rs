//! `recall`: searches the whole conversation, with what compaction took out of the model's sight.

use emendo_locale::Phrase;
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, fail, parse};

pub struct Recall;

#[derive(Deserialize)]
struct Arguments {
    query: String,
}

#[async_trait::async_trait]
impl Tool for Recall {
    fn info(&self) -> &'static Info {
        &Info {
            name: "recall",
            description: "Search this conversation's history, with the parts that were compacted away, and memories of earlier sessions.",
            parameters: &[("query", "string", "words to find, or #N for all of that message")],
            group: Group::Search,
            verb: Phrase("Recalling", "回查"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { query } = parse(arguments)?;
        context.conversation.recall(&query, context.room).map(Output::from).or_else(fail)
    }
}
