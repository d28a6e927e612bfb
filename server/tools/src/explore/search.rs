//! `search`: the places that best match a query.

use std::fmt::Write;

use emendo_index::{Found, Query, excerpt};
use emendo_locale::Phrase;
use emendo_permissions::Access;
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, fail_as, parse};

/// How many lines of each hit are shown, from the best on.
const LINES: [usize; 12] = [6, 4, 3, 2, 2, 1, 1, 1, 0, 0, 0, 0];

pub struct Search;

#[derive(Deserialize)]
struct Arguments {
    query: String,
}

#[async_trait::async_trait]
impl Tool for Search {
    fn info(&self) -> &'static Info {
        &Info {
            name: "search",
            description: "Find code or docs by topic, symbol or error.",
            parameters: &[("query", "string", "")],
            group: Group::Search,
            verb: Phrase("Searching for", "搜索"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { query } = parse(arguments)?;
        if query.trim().is_empty() {
            return fail_as(Fault::Arguments, "The query is empty.");
        }
        let (workspace, focus) = (&context.workspace, context.workspace.open_files());
        let asked = Query { text: &query, limit: 2 * LINES.len(), focus: &focus };
        let Found { hits, notes } =
            context.unless_cancelled(context.shared.index.search(&context.config, asked)).await??;
        let mut text = String::new();
        for (hit, lines) in hits.iter().filter(|hit| context.is_free(&hit.path, Access::Read)).zip(LINES) {
            let place = format!("{}:{}-{} {}", workspace.name(&hit.path), hit.line, hit.last_line, hit.name);
            let mut entry = format!("{}\n", place.trim_end());
            let read = || context.shared.index.document_text(&hit.path).or_else(|| workspace.read(&hit.path).ok()?);
            let content = (lines > 0).then(read).flatten().unwrap_or_default();
            for (number, line) in excerpt(&content, hit, &query, lines) {
                let _ = writeln!(entry, "{number}\t{}", line.trim_start());
            }
            if !text.is_empty() && text.len() + entry.len() > context.room {
                break;
            }
            text += &entry;
        }
        if text.is_empty() {
            text += "No matches. Try other words, or grep.\n";
        }
        text.extend(notes.iter().map(|note| format!("({note})\n")));
        Ok(text.into())
    }
}
