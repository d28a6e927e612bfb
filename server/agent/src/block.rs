//! Applies a code block from the chat to a file: by structure, and through the model only where that is ambiguous.

use std::path::Path;
use std::sync::Arc;

use emendo_edit::{Outlined, Splice};
use emendo_locale::tr;
use emendo_protocol::{HunkFilter, Mode, Review, TurnKind, TurnStarted};
use emendo_workspace::{Change, path_of};

use crate::chat::Task;
use crate::inline::{MAX_SELECTION_BYTES, Rewrite};
use crate::prompt::fenced;
use crate::turn::NewTurn;
use crate::{Agent, Approvals, Error, Result, refuse};

/// A model rewrites a file this short in one go. For a longer one it uses its tools.
const MAX_REWRITTEN_BYTES: usize = 8000;

impl Agent {
    pub(crate) fn start_block(self: &Arc<Self>, code: String, target: HunkFilter) -> Result<TurnStarted> {
        let Some(uri) = &target.uri else {
            return refuse(tr!(
                "Open the file that the code should go into, and try again.",
                "请先打开要写入代码的文件，再重试。"
            ));
        };
        if code.trim().is_empty() || code.len() > MAX_SELECTION_BYTES {
            return refuse(tr!(
                "A code block to apply must hold some code, and no more than {} KB.",
                "要应用的代码块不能为空，也不能超过 {} KB。",
                MAX_SELECTION_BYTES / 1000
            ));
        }
        let path = path_of(uri)?;
        let (text, name) = (self.workspace.read(&path)?, self.workspace.name(&path));
        let new = NewTurn {
            session: target.session_id,
            kind: TurnKind::Edit,
            mode: Mode::Agent,
            text: tr!("Apply a code block to {name}", "将代码块应用到 {name}"),
        };
        self.start_turn(new, |turn| async move {
            let Some(text) = text else {
                let create = |text: Option<&str>| match text {
                    None => Ok::<_, Error>(Change::Create(format!("{}\n", code.trim_end()))),
                    Some(_) => refuse(tr!(
                        "{name} was made meanwhile. Apply the block again.",
                        "{name} 在此期间已被创建。请重新应用该代码块。"
                    )),
                };
                turn.agent.workspace.edit(&path, &turn.author(Review::Before), create).await?;
                return Ok(emendo_protocol::StopReason::End);
            };
            if let Ok(splices) = emendo_tools::by_lines(&text, |text| merge(&path, text, &code).ok_or(())) {
                return turn.propose(path, text, splices, Review::Before).await;
            }
            turn.notice(tr!(
                "It is not plain where this code goes in {name}, so the model is placing it.",
                "无法确定这段代码在 {name} 中的位置，改由模型放置。"
            ));
            let instruction =
                format!("Merge this code into {name}, and change nothing else:\n{}", fenced(&path, &code));
            if text.len() <= MAX_REWRITTEN_BYTES {
                return turn
                    .rewrite(Rewrite { path, lines: 0..text.len(), text, instruction, review: Review::Before })
                    .await;
            }
            turn.work(Task::new(instruction, Mode::Agent, Review::Before, Approvals::Decline)).await
        })
    }
}

pub(crate) fn merge(path: &Path, text: &str, code: &str) -> Option<Vec<Splice>> {
    let outline = |text| -> Vec<Outlined> {
        let definitions = emendo_syntax::parse(path, text).map(|parsed| parsed.definitions()).unwrap_or_default();
        definitions.into_iter().map(|definition| Outlined { name: definition.name, range: definition.range }).collect()
    };
    emendo_edit::merge(text, &outline(text), code, &outline(code)).ok()
}
