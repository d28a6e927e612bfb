//! `search_docs`: passages of the outside documentation that the user has named.

use emendo_index::Passage;
use emendo_locale::Phrase;
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, clip, parse};

const PASSAGES: usize = 5;

pub struct SearchDocs;

#[derive(Deserialize)]
struct Arguments {
    query: String,
    source: Option<String>,
}

#[async_trait::async_trait]
impl Tool for SearchDocs {
    fn info(&self) -> &'static Info {
        &Info {
            name: "search_docs",
            description: "Search the outside documentation and manuals that the user has added as @docs.",
            parameters: &[("query", "string", ""), ("source?", "string", "the name of one of them")],
            group: Group::Search,
            verb: Phrase("Searching the docs for", "搜索文档"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { query, source } = parse(arguments)?;
        let source = source.as_deref().filter(|name| !name.is_empty());
        let passages = context.unless_cancelled(context.shared.index.search_docs(source, &query, PASSAGES)).await??;
        let shown = |Passage { name, line, text }| format!("[{name}:{line}]\n{text}\n");
        let text = passages.into_iter().map(shown).collect::<Vec<_>>().join("\n");
        Ok(String::from(if text.is_empty() { "No matches." } else { clip(&text, context.room) }).into())
    }
}
