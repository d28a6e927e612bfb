//! Changing an open file: the edit is sent to the editor, and only the text that comes back is believed.

use std::path::Path;
use std::time::Duration;

use emendo_edit::Splice;
use emendo_hunks::HunkId;
use emendo_protocol::{GuardedEdit, HunkState};
use ropey::Rope;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::encoding::same_lines;
use crate::live::{Body, Standing};
use crate::positions::range_of;
use crate::{Author, Problem, Result, State, Workspace, line_edits};

/// Long, because some editors ask their user before they take an edit.
pub(crate) const EDITOR_PATIENCE: Duration = Duration::from_secs(60);
/// Editors hold `didChange` back for up to half a second.
const SYNC_PATIENCE: Duration = Duration::from_secs(2);
const CANCEL_GRACE: Duration = Duration::from_millis(300);

/// An edit on its way to the editor.
pub(crate) struct Sent {
    pub uri: String,
    pub version: i32,
    pub edits: Vec<GuardedEdit>,
    pub before: String,
    pub after: String,
    pub was_clean: bool,
    /// The hunks whose state changes, and their new states.
    pub moves: Vec<(HunkId, HunkState)>,
}

impl Workspace {
    /// Sends an edit, and learns from the text that comes back whether it landed. False means: plan again.
    pub(crate) async fn confirm(
        &self,
        path: &Path,
        sent: &Sent,
        made: &[HunkId],
        author: Option<&Author>,
    ) -> Result<bool> {
        let editor = self.editor.get().expect("only an editor opens buffers");
        let answer = answer_of(editor.apply(&sent.uri, sent.version, sent.edits.clone()), author).await;
        let declined = answer == Some(false);
        let has_landed = |state: &mut State| {
            let entry = state.entry(path);
            let moved = |&(id, wanted): &(HunkId, HunkState)| {
                entry.weave.state(id).map(HunkState::is_on) == Some(wanted.is_on())
            };
            (entry.awaited.is_none() && entry.follows.is_some()) || sent.moves.iter().all(moved)
        };
        let has_moved_on =
            |state: &State| state.buffers.get(&sent.uri).is_none_or(|buffer| buffer.version != sent.version);
        self.wait_for(|state| has_landed(state) || answer.is_none() || (declined && has_moved_on(state))).await;

        let state = &mut *self.state.lock();
        let (landed, moved_on) = (has_landed(state), has_moved_on(state));
        let now = state.buffers.get(&sent.uri).map(|buffer| buffer.rope.to_string()).unwrap_or_default();
        let entry = state.entry(path);
        let awaited = entry.awaited.take();
        if landed {
            // The weave worked out which hunks are in the text, but not whether they were to be kept.
            for alike in sent.moves.chunk_by(|a, b| a.1 == b.1).filter(|_| awaited.is_some()) {
                entry.weave.set(&Vec::from_iter(alike.iter().map(|(id, _)| *id)), alike[0].1);
            }
            return Ok(true);
        }
        if declined || (answer.is_some() && moved_on && !shows_traces(sent, &now)) {
            entry.weave.forget(|id, _| made.contains(&id));
            return if moved_on { Ok(false) } else { Err(self.fault(path, Problem::Declined)) };
        }
        // Should the edit arrive after all, the weave will know it.
        entry.weave.set(made, HunkState::Undone);
        (entry.awaited, entry.overdue) = (awaited, true);
        Err(self.fault(path, Problem::Unconfirmed))
    }

    /// Saves a buffer that holds nothing new but the edit. Returns whether that changed its text.
    pub(crate) async fn save_edit(&self, path: &Path, sent: &Sent, author: Option<&Author>) -> Result<bool> {
        let (version, mut edited) = {
            let mut state = self.state.lock();
            (state.buffers.get(&sent.uri).map(|buffer| buffer.version), state.entry(path).weave.clone())
        };
        let text = edited.content().unwrap_or_default();
        if version.is_none()
            || !same_lines(&text, &sent.after)
            || answer_of(self.save(path, version), author).await != Some(true)
        {
            return Ok(false);
        }
        // The answer can overtake the formatter's changes, which are on disk by now.
        let is_behind = |state: &mut State| {
            let untyped = state.buffers.get(&sent.uri).is_some_and(|buffer| buffer.rope == text);
            self.live(state, path).is_ok_and(|live| live.standing == Standing::Unsaved) && untyped
        };
        self.wait_for(|state| !is_behind(state)).await;
        let state = &mut *self.state.lock();
        let Some(saved) =
            state.buffers.get(&sent.uri).map(|buffer| buffer.rope.to_string()).filter(|saved| *saved != text)
        else {
            return Ok(false);
        };
        edited.follow_formatting(&sent.moves.iter().map(|(id, _)| *id).collect::<Vec<_>>(), &saved);
        let entry = state.entry(path);
        entry.drop_alternatives();
        entry.weave = edited;
        self.store_entry(entry, path, None, None)?;
        Ok(true)
    }

    /// As [`Self::refresh`]. A file that was `recoded` can have the same lines, and still needs reloading.
    pub(crate) async fn catch_up(&self, path: &Path, recoded: bool) {
        let is_clean = || self.live(&mut self.state.lock(), path).is_ok_and(|live| live.standing == Standing::Clean);
        match self.editor.get().filter(|editor| recoded && editor.manages_files() && is_clean()) {
            Some(editor) => drop(timeout(SYNC_PATIENCE, editor.reload(&self.uri(path))).await),
            None => self.refresh(path).await,
        }
    }

    /// Brings a buffer with no unsaved work up to date with the disk.
    pub(crate) async fn refresh(&self, path: &Path) {
        let Some(editor) = self.editor.get().filter(|_| self.is_open(path)) else { return };
        let (uri, version, rope, body) = {
            let Ok((state, live)) = self.live_and_whole(path).await else { return };
            let Some((uri, buffer)) = state.buffer_of(path).filter(|_| live.standing == Standing::Stale) else {
                return;
            };
            (uri.clone(), buffer.version, buffer.rope.clone(), live.body)
        };
        let asked = match &body {
            _ if editor.manages_files() => timeout(SYNC_PATIENCE, editor.reload(&uri)).await.is_ok(),
            Body::Text(text) => {
                let whole = Splice { range: 0..rope.len_bytes(), text: text.clone() };
                let edits = guarded(&rope, line_edits(&rope.to_string(), &[whole]));
                timeout(EDITOR_PATIENCE, editor.apply(&uri, version, edits)).await == Ok(true)
            }
            _ => false,
        };
        if asked && matches!(body, Body::Text(_)) {
            self.wait_for(|state| state.buffers.get(&uri).is_none_or(|buffer| buffer.rope != rope)).await;
        }
    }

    /// Waits a little for the editor's notifications to make `condition` true.
    async fn wait_for(&self, mut condition: impl FnMut(&mut State) -> bool) {
        let deadline = Instant::now() + SYNC_PATIENCE;
        loop {
            let changed = self.changed.notified();
            if condition(&mut self.state.lock()) || timeout_at(deadline, changed).await.is_err() {
                return;
            }
        }
    }
}

/// `None` if the editor takes too long, or the turn is cancelled and the answer does not come at once.
async fn answer_of<T>(request: impl Future<Output = T>, author: Option<&Author>) -> Option<T> {
    let given_up = async {
        author?.cancel.cancelled().await;
        sleep(CANCEL_GRACE).await;
        Some(())
    };
    tokio::select! {
        answer = timeout(EDITOR_PATIENCE, request) => answer.ok(),
        Some(()) = given_up => None,
    }
}

pub(crate) fn guarded(rope: &Rope, splices: Vec<Splice>) -> Vec<GuardedEdit> {
    let guard = |Splice { range, text }| GuardedEdit {
        range: range_of(rope, &range),
        expected_text: rope.byte_slice(range).to_string(),
        new_text: text,
    };
    splices.into_iter().map(guard).collect()
}

/// Whether lines of an edit have appeared somewhere in the text, so that making it again could double them.
fn shows_traces(sent: &Sent, now: &str) -> bool {
    let first_lines =
        sent.edits.iter().filter_map(|edit| edit.new_text.lines().map(str::trim).find(|line| !line.is_empty()));
    first_lines.take(20).any(|line| now.matches(line).count() > sent.before.matches(line).count())
}
