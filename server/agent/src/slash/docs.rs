//! Commands that write and check documents.

use std::fmt::Write;
use std::path::PathBuf;

use emendo_analysis::{Checked, Code, check_docs};
use emendo_locale::{Phrase, tr};
use emendo_protocol::{Effect, Mode, TurnStarted};

use super::table::Handler::{Async, Blocking};
use super::table::{Command, command};
use super::{Call, Effects, ask, blocking, input, show};
use crate::docs::Order;
use crate::session::text::code;
use crate::{Agent, Result, refuse};

const PLACES_SHOWN: usize = 100;

pub(super) static COMMANDS: &[Command] = &[
    command(
        "document",
        Phrase("FOLDER [FILE.md]", "文件夹 [文件.md]"),
        Phrase("Write a document about a folder's code, or refresh it", "为文件夹中的代码写文档，或更新已有文档"),
        Blocking(document),
    ),
    command(
        "docs",
        Phrase("check [PATH]", "check [路径]"),
        Phrase("List the paths and symbols in the docs that no longer exist", "列出文档中已不存在的路径和符号"),
        Async(|call| Box::pin(check(call))),
    ),
];

fn document(call: &Call) -> Effects {
    let (folder, file) = folder_and_file(&call.text);
    if folder.is_empty() {
        let prompt = tr!("The folder to document", "要写文档的文件夹");
        return Ok(vec![ask(prompt, "/document")]);
    } else if call.mode()? != Mode::Agent {
        return refuse(tr!(
            "This mode only reads, and /document writes a file. Switch with /agent first.",
            "当前模式只读，而 /document 需要写文件。请先用 /agent 切换模式。"
        ));
    }
    let workspace = &call.agent.workspace;
    let order = Order {
        folder: workspace.resolve(folder),
        document: file.map(|file| workspace.resolve_entry(file)),
        session: call.session.clone(),
        approvals: call.approvals,
    };
    let TurnStarted { session_id, turn_id } = call.agent.start_document(order)?;
    Ok(vec![Effect::Turn { session_id, turn_id }])
}

/// A folder's name may have spaces, so the file is what follows the last space outside quotes.
fn folder_and_file(text: &str) -> (&str, Option<&str>) {
    let start = match text.strip_suffix(['"', '”']) {
        Some(rest) => rest.rfind(['"', '“']).map(|at| at - usize::from(rest[..at].ends_with('@'))),
        None => text.rfind(char::is_whitespace),
    };
    let (folder, file) = text.split_at(start.unwrap_or(0));
    let file = input::path(file.trim());
    let is_markdown = [".md", ".markdown"].iter().any(|ending| file.to_lowercase().ends_with(ending));
    if is_markdown && !folder.is_empty() { (input::path(folder.trim()), Some(file)) } else { (input::path(text), None) }
}

async fn check(call: Call) -> Effects {
    let (first, rest) = input::first_word(&call.text);
    let name = input::path(if first == "check" { rest } else { &call.text }).replace('\\', "/");
    let paths = (!name.is_empty()).then(|| call.agent.workspace.resolve(name)).into_iter().collect();
    let checked = call.agent.check_docs(paths).await?;
    let mut text = checked.summary() + "\n";
    for stale in checked.stale.iter().take(PLACES_SHOWN) {
        let place = code(&format!("{}:{}", call.agent.workspace.name(&stale.path), stale.line));
        let _ = write!(text, "\n- {place} {}{}{}", code(&stale.text), Phrase(": ", "："), stale.missing.explained());
    }
    if checked.stale.len() > PLACES_SHOWN {
        text += &tr!("\n\n`emendo docs check` lists them all.", "\n\n`emendo docs check` 可列出全部。");
    }
    Ok(vec![show(text.trim_end().into())])
}

impl Agent {
    /// Checks the documents at or under `paths`, or all of them if there are none.
    pub async fn check_docs(&self, paths: Vec<PathBuf>) -> Result<Checked> {
        if let Some(path) = paths.iter().find(|path| !path.exists() || self.workspace.inside(path).is_none()) {
            let name = self.workspace.name(path);
            return refuse(tr!(
                "{name} is not a file or folder of this workspace.",
                "{name} 不是此工作区中的文件或文件夹。"
            ));
        }
        let (view, workspace) = (self.index().fresh().await?, self.workspace.clone());
        blocking(move || Ok(check_docs(&Code::new(view, &workspace), &paths))).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_is_told_from_a_folder_with_spaces() {
        assert_eq!(folder_and_file("my code"), ("my code", None));
        assert_eq!(folder_and_file("@\"my code\""), ("my code", None));
        assert_eq!(folder_and_file("my code\u{3000}说明.md"), ("my code", Some("说明.md")));
        assert_eq!(folder_and_file("“my code” @\"a b.MD\""), ("my code", Some("a b.MD")));
    }
}
