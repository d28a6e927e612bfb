//! The mentions that are words: `@diff`, `@terminal` and the rest.

use std::time::Duration;

use emendo_locale::{Phrase, tr};
use emendo_tools::clip;
use emendo_workspace::Workspace;
use serde_json::json;

use super::mentioned::Missed;
use super::notation::{spelt, starts};
use super::place::{self, Part, Place};
use super::{Parcel, diff};

const EDITOR_PATIENCE: Duration = Duration::from_secs(10);
const EDITOR_BYTES: usize = 16_000;
const DIFF_BYTES: usize = 50_000;
const PASSAGES: usize = 6;

pub(crate) const DOCS: Phrase = Phrase("Outside documentation", "外部文档");
const KNOWN: [(&str, Phrase); 6] = [
    ("selection", Phrase("The selected lines", "所选的行")),
    ("diagnostics", Phrase("Errors and warnings", "错误和警告")),
    ("diff", Phrase("Changes that are not committed", "尚未提交的修改")),
    ("docs", DOCS),
    ("terminal", Phrase("The terminal's latest output", "终端的最新输出")),
    ("quickfix", Phrase("The quickfix list", "Quickfix 列表")),
];
/// How many of those need no editor.
const OWN: usize = 4;

/// Those that can be attached here, each with what it is.
pub(crate) fn offered(workspace: &Workspace) -> Vec<(&str, Phrase)> {
    let declared = workspace.editor().into_iter().flat_map(|editor| editor.mentions()).map(|name| {
        let known = KNOWN.iter().find(|(known, _)| known == name);
        (name.as_str(), known.map_or(Phrase("From the editor", "来自编辑器"), |(_, about)| *about))
    });
    let own = KNOWN[..OWN].iter().copied().filter(|(name, _)| *name != "selection" || workspace.has_editor());
    own.chain(declared).collect()
}

/// Those that are not taken for a path or a symbol.
pub(crate) fn reserved(workspace: &Workspace) -> Vec<&str> {
    KNOWN.into_iter().chain(offered(workspace)).map(|(name, _)| name).collect()
}

impl Parcel<'_> {
    pub(super) async fn keyword(&mut self, name: &str, argument: &str, question: &str) -> Result<(), Missed> {
        let context = self.context;
        let workspace = &context.workspace;
        let (argument, about, text) = match name {
            "selection" => return self.whole_selection().await,
            // It is also the usual name of a project's own documentation.
            "docs"
                if context.config.docs.is_empty()
                    && starts(argument).next().is_none()
                    && place::exists(workspace, name) =>
            {
                return self.place(&Place { name: name.into(), part: Part::Whole }).await;
            }
            "docs" => {
                let source = starts(argument).find(|source| context.config.docs.contains_key(*source));
                let source = source.or_else(|| starts(argument).last());
                (source, "Outside documentation", self.docs(source, question).await?)
            }
            "diagnostics" => {
                let exists = |path: &str| place::exists(workspace, path);
                let given = starts(argument).find(|path| spelt(path, exists).is_some()).or(starts(argument).last());
                let path = given.map(|given| spelt(given, exists).unwrap_or(given.into()));
                (given, "Diagnostics", self.call("diagnostics", json!({"path": path})).await?)
            }
            "diff" => {
                let against = starts(argument).last();
                let (context, base, room) = (context.clone(), against.map(String::from), self.room.min(DIFF_BYTES));
                let text = tokio::task::spawn_blocking(move || diff::text(&context, base.as_deref(), room)).await;
                (against, "The diff from git", text.map_err(|_| crate::Error::Panicked.to_string())??)
            }
            _ => (None, "From the editor", self.editors_text(name).await?),
        };
        let label = format!("@{name}{}", argument.map(|argument| format!(":{argument}")).unwrap_or_default());
        self.add(&format!("{about}, {label}"), label, &text, None);
        Ok(())
    }

    async fn whole_selection(&mut self) -> Result<(), Missed> {
        match self.selected() {
            Some((.., true)) => Ok(()),
            Some((path, lines, false)) => {
                self.place(&Place { name: self.context.workspace.name(&path), part: Part::Lines(lines) }).await
            }
            None => Err(tr!(
                "nothing is selected in an editor. Name the lines instead, as in @a.py:10-20.",
                "编辑器中没有选中任何内容。可改为写明行号，如 @a.py:10-20。"
            ))?,
        }
    }

    async fn docs(&self, source: Option<&str>, question: &str) -> Result<String, String> {
        let found = self.turn.agent.index().search_docs(source, question, PASSAGES).await;
        let passages = found.map_err(|error| error.to_string())?.into_iter();
        let text: String =
            passages.map(|found| format!("{}:{}\n{}\n\n", found.name, found.line, found.text.trim())).collect();
        if text.is_empty() {
            return Err(tr!("nothing in it matches the message.", "其中没有与这条消息相关的内容。"));
        }
        Ok(text)
    }

    async fn editors_text(&self, name: &str) -> Result<String, String> {
        let editor = self.context.workspace.editor().filter(|editor| editor.mentions().iter().any(|it| it == name));
        let Some(editor) = editor else {
            return Err(tr!(
                "it comes from an editor that offers it. Paste the text, or ask Emendo to run the command.",
                "它需要由支持此功能的编辑器提供。请粘贴文本，或让 Emendo 运行该命令。"
            ));
        };
        let Ok(Some(text)) = tokio::time::timeout(EDITOR_PATIENCE, editor.mention(name)).await else {
            return Err(tr!("the editor gave no answer.", "编辑器没有响应。"));
        };
        let (text, room) = (text.trim_end(), self.room.min(EDITOR_BYTES));
        match text.len() {
            0 => Err(tr!("it is empty.", "内容为空。")),
            length if length <= room => Ok(text.into()),
            // The command is at the start, and what went wrong is usually at the end.
            length => Ok(format!(
                "{}\n[…]\n{}",
                clip(text, room / 4),
                &text[text.ceil_char_boundary(length - room * 2 / 3)..]
            )),
        }
    }
}
