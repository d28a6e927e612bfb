//! `grep`: the lines that match a pattern.

use std::fmt::Write;

use emendo_locale::Phrase;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::search::{MAX_FILES, regex, search};
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, parse};

const MAX_LINES: usize = 100;
/// Of a long line, how much is shown on each side of the match's start.
const REACH_BYTES: usize = 150;

pub struct Grep;

#[derive(Deserialize)]
struct Arguments {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
}

#[async_trait::async_trait]
impl Tool for Grep {
    fn info(&self) -> &'static Info {
        &Info {
            name: "grep",
            description: "Search files with a regex.",
            parameters: &[("pattern", "string", ""), ("path?", "string", ""), ("glob?", "string", "e.g. *.py")],
            group: Group::Search,
            verb: Phrase("Searching for", "搜索"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { pattern, path, glob } = parse(arguments)?;
        let (regex, mut text) = match regex(&pattern) {
            Ok(regex) => (regex, String::new()),
            Err(_) => (
                regex(&regex::escape(&pattern))?,
                "(That is not a valid regex, so it was taken as plain text.)\n".into(),
            ),
        };
        let files = search(path.as_deref(), glob.as_deref(), context, move |text| matching_lines(&regex, text)).await?;
        let mut lines = files.iter().flat_map(|(path, lines)| lines.iter().map(move |line| (path, line)));
        let mut last_path = None;
        for (path, line) in lines.by_ref().take(MAX_LINES) {
            if last_path.replace(path) != Some(path) {
                let _ = writeln!(text, "{}", context.workspace.name(path));
            }
            text += line;
        }
        if files.is_empty() {
            text += "No matches.";
            text.extend(context.workspace.secrets_fault().map(|fault| format!(" ({fault})")));
        } else if lines.next().is_some() {
            let count = if files.len() > MAX_FILES { format!("over {MAX_FILES}") } else { files.len().to_string() };
            let _ = write!(text, "(There are more, in {count} files in all. Narrow the search.)");
        }
        Ok(text.into())
    }
}

/// One more than can be shown, so that the caller can tell that there are more.
fn matching_lines(regex: &Regex, text: &str) -> Option<Vec<String>> {
    let mut lines = Vec::new();
    let (mut from, mut number) = (0, 1);
    while let Some(found) = (from < text.len() && lines.len() <= MAX_LINES).then(|| regex.find_at(text, from)).flatten()
    {
        let line = emendo_workspace::whole_lines(text, found.start()..found.start());
        number += text[from..line.start].matches('\n').count();
        let start = text.ceil_char_boundary(line.start.max(found.start().saturating_sub(REACH_BYTES)));
        let end = text.floor_char_boundary(line.end.min(found.start() + REACH_BYTES));
        lines.push(format!("{number}\t{}\n", text[start..end].trim_end()));
        (from, number) = (line.end, number + 1);
    }
    (!lines.is_empty()).then_some(lines)
}
