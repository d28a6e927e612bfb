//! `todo`: the checklist of a longer piece of work.

use emendo_locale::Phrase;
use emendo_protocol::TodoStatus;
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, clip, fail_as, parse};

const MAX_ITEMS: usize = 50;
const MAX_ITEM_BYTES: usize = 300;

pub struct Todo;

#[derive(Deserialize)]
struct Arguments {
    items: String,
}

#[async_trait::async_trait]
impl Tool for Todo {
    fn info(&self) -> &'static Info {
        &Info {
            name: "todo",
            description: "Set the todo checklist that the user sees, for work of several steps.",
            parameters: &[("items", "string", "the whole list, a line each: `[ ] open`, `[>] doing` or `[x] done`")],
            group: Group::Tools,
            verb: Phrase("Updating the checklist", "更新清单"),
            reach: Reach::Varies,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { items } = parse(arguments)?;
        let items: Vec<_> = items.lines().filter_map(item).collect();
        if items.len() > MAX_ITEMS {
            return fail_as(Fault::Arguments, format!("A checklist holds {MAX_ITEMS} items at most. Join some."));
        }
        let open = items.iter().filter(|item| item.status != TodoStatus::Done).count();
        context.conversation.set_todos(items);
        Ok(format!("{open} left to do.").into())
    }
}

fn item(line: &str) -> Option<emendo_protocol::Todo> {
    let line = line.trim().trim_start_matches(['-', '*', ' ']);
    let boxed = line.strip_prefix('[').and_then(|rest| rest.split_once(']')).filter(|(mark, _)| mark.len() <= 1);
    let (status, text) = match boxed {
        Some(("x" | "X", text)) => (TodoStatus::Done, text),
        Some((">" | "~", text)) => (TodoStatus::Doing, text),
        Some((_, text)) => (TodoStatus::Open, text),
        None => (TodoStatus::Open, line),
    };
    let text = clip(text.trim(), MAX_ITEM_BYTES);
    (!text.is_empty()).then(|| emendo_protocol::Todo { text: text.into(), status })
}
