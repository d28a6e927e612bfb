//! Hunks made again: applied ones are rewritten where they stand, proposals give way to another, and more go to the chat.

use std::sync::Arc;

use emendo_locale::tr;
use emendo_protocol::{
    FileChanges, ForChat, Hunk, HunkFilter, HunkState, Mode, Range, Response, Review, ReviseParams, Sides, TurnKind,
    TurnStarted,
};
use emendo_workspace::Action;

use crate::inline::Rewrite;
use crate::prompt::fenced;
use crate::session::text::code;
use crate::turn::{NewTurn, check_text};
use crate::{Agent, Result, refuse};

const FILES_NAMED: usize = 20;

impl Agent {
    pub(crate) fn revise(self: &Arc<Self>, ReviseParams { mut filter, instruction }: ReviseParams) -> Result<Response> {
        check_text(&instruction)?;
        self.check_author(filter.session_id.as_deref())?;
        let are_named = filter.hunk_ids.is_some();
        filter.pending = are_named.then_some(true).or(filter.pending);
        let files = self.workspace.changes(&self.within_plan(filter)?)?;
        let are_all = |file: &FileChanges, state| file.hunks.iter().all(|hunk: &Hunk| hunk.state == state);
        // A file's applied hunks can lie far apart, and the chat knows why they were made.
        let fits_in_place =
            |file| are_all(file, HunkState::Proposed) || (are_named && are_all(file, HunkState::Applied));
        match &files[..] {
            [] if are_named => refuse(tr!("That change no longer awaits review.", "这处修改已不在待审阅之列。")),
            [] => refuse(tr!("There are no changes to revise.", "没有可调整的修改。")),
            [file] if file.binary.is_none() && fits_in_place(file) => {
                self.revise_in_place(file, instruction).map(Response::Turn)
            }
            _ => Ok(Response::ForChat(for_chat(&files, &instruction))),
        }
    }

    fn revise_in_place(self: &Arc<Self>, file: &FileChanges, instruction: String) -> Result<TurnStarted> {
        let FileChanges { uri, hunks, .. } = file;
        let hunk_ids = Some(hunks.iter().map(|hunk| hunk.id.clone()).collect());
        let filter = HunkFilter { hunk_ids, pending: Some(true), ..HunkFilter::default() };
        let review = if hunks[0].state == HunkState::Proposed { Review::Before } else { Review::After };
        let ends = hunks.iter().map(|hunk| hunk.range.end);
        let end = ends.max_by_key(|end| (end.line, end.character)).unwrap_or(hunks[0].range.end);
        let mut rewrite = self.rewrite_of(uri, Range { end, ..hunks[0].range }, instruction.clone(), review)?;
        rewrite.instruction += &other_side(&rewrite, &self.workspace.sides(&filter)?).unwrap_or_default();
        let new = NewTurn { session: None, kind: TurnKind::Edit, mode: Mode::Agent, text: instruction };
        self.start_turn(new, |turn| async move {
            let (reason, workspace) = (turn.rewrite(rewrite).await?, &turn.agent.workspace);
            // The old proposal goes only once there is a new one.
            if review == Review::Before && !workspace.hunk_states(&[turn.origin.turn.to_string()])?[0].is_empty() {
                turn.agent.follow_review(&workspace.review(&filter, Action::Undo).await?)?;
            }
            Ok(reason)
        })
    }
}

fn for_chat(files: &[FileChanges], instruction: &str) -> ForChat {
    let names = files.iter().take(FILES_NAMED).map(|file| code(&file.path));
    let names = names.chain((files.len() > FILES_NAMED).then(|| "…".into())).collect::<Vec<_>>().join(", ");
    let message = tr!("Revise your changes to {names}: {instruction}", "请重新调整你对 {names} 的修改：{instruction}");
    ForChat { command: format!("/agent {message}") }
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
