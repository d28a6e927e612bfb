//! Hunks made again: applied ones are rewritten where they stand, and proposals give way to another.

use std::sync::Arc;

use emendo_locale::tr;
use emendo_protocol::{
    FileChanges, HunkFilter, HunkState, Mode, Range, Review, ReviseParams, Sides, TurnKind, TurnStarted,
};
use emendo_workspace::Action;

use crate::inline::Rewrite;
use crate::prompt::fenced;
use crate::turn::NewTurn;
use crate::{Agent, Result, refuse};

impl Agent {
    pub(crate) fn start_revision(self: &Arc<Self>, params: ReviseParams) -> Result<TurnStarted> {
        let ReviseParams { hunk_ids, instruction } = params;
        let filter = HunkFilter { hunk_ids: Some(hunk_ids), pending: Some(true), ..HunkFilter::default() };
        let files = self.workspace.changes(&filter)?;
        let Some(file @ FileChanges { uri, hunks, .. }) = files.first() else {
            return refuse(tr!("That change no longer awaits review.", "这处修改已不在待审阅之列。"));
        };
        if files.len() > 1 || file.binary.is_some() || hunks.iter().any(|hunk| hunk.state != hunks[0].state) {
            return refuse(tr!(
                "Only changes of one text file, all applied or all proposed, can be revised in place. Ask in the chat.",
                "只有同一文本文件中全部已应用或全部为提议的修改才能就地调整。请在对话中提出。"
            ));
        }
        let review = if hunks[0].state == HunkState::Proposed { Review::Before } else { Review::After };
        let ends = hunks.iter().map(|hunk| hunk.range.end);
        let end = ends.max_by_key(|end| (end.line, end.character)).unwrap_or(hunks[0].range.end);
        let mut rewrite = self.rewrite_of(uri, Range { end, ..hunks[0].range }, instruction.clone(), review)?;
        rewrite.instruction += &other_side(&rewrite, &self.workspace.sides(&filter)?).unwrap_or_default();
        let new = NewTurn { session: None, kind: TurnKind::Edit, mode: Mode::Agent, text: instruction };
        self.start_turn(new, |turn| async move {
            let (reason, workspace) = (turn.rewrite(rewrite).await?, &turn.agent.workspace);
            // The old proposal goes only once there is a new one.
            if review == Review::Before && !workspace.hunk_states(&turn.origin.turn)?.is_empty() {
                turn.agent.follow_review(&workspace.review(&filter, Action::Undo).await?)?;
            }
            Ok(reason)
        })
    }
}

/// The model is given the lines that are in the file, and this tells it of those that are not.
fn other_side(Rewrite { path, text, lines, review, .. }: &Rewrite, sides: &Sides) -> Option<String> {
    let (side, lead) = match review {
        Review::Before => (&sides.after, "Start from this rewrite, which was proposed for the code"),
        Review::After => (&sides.before, "Before its last change, the code was"),
    };
    let code = side.strip_prefix(&text[..lines.start])?.strip_suffix(&text[lines.end..])?;
    (!code.is_empty()).then(|| format!("\n\n{lead}:\n{}", fenced(path, code)))
}
