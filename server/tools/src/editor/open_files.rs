//! `open_files`: what the user has open in the editor.

use std::fmt::Write;

use emendo_locale::Phrase;
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, fail};

const MAX_LISTED: usize = 100;

pub struct OpenFiles;

#[async_trait::async_trait]
impl Tool for OpenFiles {
    fn info(&self) -> &'static Info {
        &Info {
            name: "open_files",
            description: "List the files (tabs, buffers) that are open in the editor, and which are unsaved.",
            parameters: &[],
            group: Group::Read,
            verb: Phrase("Listing open files", "列出打开的文件"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, _: Value, context: &Context) -> Result<Output, ToolError> {
        let workspace = &context.workspace;
        if !workspace.has_editor() {
            return fail("No editor is connected. `git status` shows what the user is working on.");
        }
        let (open, unsaved, mut text) = (workspace.open_files(), workspace.unsaved_files(), String::new());
        for path in open.iter().take(MAX_LISTED) {
            let _ =
                writeln!(text, "{}{}", workspace.name(path), if unsaved.contains(path) { " (unsaved)" } else { "" });
        }
        if open.is_empty() {
            text += "No file is open.";
        } else if open.len() > MAX_LISTED {
            let _ = write!(text, "(and {} more)", open.len() - MAX_LISTED);
        }
        Ok(text.into())
    }
}
