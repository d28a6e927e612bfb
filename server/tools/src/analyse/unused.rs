//! `unused`: definitions that nothing names.

use emendo_analysis::{Code, Definition, Disuse};
use emendo_locale::Phrase;
use serde::Deserialize;
use serde_json::Value;

use super::{OFFSET, Row, counted, page};
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, parse};

const CAVEAT: &str = "This goes by name alone: it misses one whose name is used for something else, and cannot see \
    reflection or other projects, so check before deleting. Entry points, tests, fields, overrides, interface members \
    and decorated definitions are not judged.";

pub struct Unused;

#[derive(Deserialize)]
struct Arguments {
    path: Option<String>,
    offset: Option<usize>,
}

#[async_trait::async_trait]
impl Tool for Unused {
    fn info(&self) -> &'static Info {
        &Info {
            name: "unused",
            description: "Find unused definitions (dead code): unreferenced functions, types and constants.",
            parameters: &[("path?", "string", "a file or folder"), OFFSET],
            group: Group::Search,
            verb: Phrase("Finding unused definitions", "查找未使用的定义"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { path, offset } =
            parse(if arguments.is_null() { Value::Object(Default::default()) } else { arguments })?;
        let (path, room) = (context.scope(path.as_deref()).await?, context.room);
        let list = move |code: &Code| {
            let row = |(disuse, Definition { path, symbol }): (Disuse, Definition)| {
                let section = match disuse {
                    Disuse::Unused => "Named nowhere else:",
                    Disuse::OnlyInTests => "Named only in tests:",
                    Disuse::Exported => "Named in no other code, but exported or documented:",
                };
                let text = format!("{}-{}\t{}", symbol.line, symbol.last_line, symbol.name);
                Row { section: section.into(), file: code.workspace.name(&path), text }
            };
            let rows: Vec<Row> = emendo_analysis::unused(code, path.as_deref()).into_iter().map(row).collect();
            page(&format!("{} may be unused. {CAVEAT}", counted(rows.len(), "definition")), &rows, offset, room)
        };
        Ok(context.analyse(list).await?.into())
    }
}
