//! How every change reaches a file: journal first, then all at once, then confirmed.

use std::path::Path;
use std::time::Duration;

use emendo_edit::Splice;
use emendo_hunks::{HunkId, Weave};
use emendo_protocol::{GuardedEdit, HunkState};
use emendo_store::{Claim, Lock};
use ropey::Rope;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::disk::{DiskFile, Replaced, Stamp};
use crate::encoding::same_lines;
use crate::entry::Entry;
use crate::live::{Body, Live, Standing, is_opaque};
use crate::positions::range_of;
use crate::{Author, Error, MAX_FILE_BYTES, Problem, Result, State, Workspace, disk, line_edits, platform};

/// Long, because some editors ask their user before they take an edit.
pub(crate) const EDITOR_PATIENCE: Duration = Duration::from_secs(60);
/// Editors hold `didChange` back for up to half a second.
const SYNC_PATIENCE: Duration = Duration::from_secs(2);
/// An editor that reloads a file looks for a moment as if it had unsaved work.
const CLAIM_PATIENCE: Duration = Duration::from_millis(500);
const CANCEL_GRACE: Duration = Duration::from_millis(300);
const POLL: Duration = Duration::from_millis(10);
const ATTEMPTS: usize = 50;

/// A change of state, worked out on a copy of a file's weave.
pub(crate) struct Step<T> {
    /// With any new hunks as proposals, and the text as it is.
    pub staged: Weave,
    /// The same hunks in their new states.
    pub target: Weave,
    pub made: Vec<HunkId>,
    pub value: T,
}

pub(crate) struct Landed<T> {
    pub value: T,
    /// Saving the buffer changed more than the edit did.
    pub reformatted: bool,
}

/// An edit on its way to the editor.
struct Sent {
    uri: String,
    version: i32,
    edits: Vec<GuardedEdit>,
    before: String,
    after: String,
    was_clean: bool,
    /// The hunks whose state changes, and their new states.
    moves: Vec<(HunkId, HunkState)>,
}

enum Begun {
    Done,
    /// Done, and the file on disk has another encoding or other endings.
    Recoded,
    Again,
    Sent(Sent),
}

impl Workspace {
    /// Carries out the step that `plan` works out, planning again each time the file changes meanwhile.
    pub(crate) async fn land<T, E: From<Error>>(
        &self,
        path: &Path,
        author: Option<&Author>,
        mut plan: impl FnMut(&mut Entry, Standing) -> std::result::Result<Step<T>, E>,
    ) -> std::result::Result<Landed<T>, E> {
        let turn = author.map(|author| author.origin.turn.as_str());
        let _lock = self.lock(path).await?;
        self.poll_for(path, true).await;
        self.refresh(path).await;
        for _ in 0..ATTEMPTS {
            let (begun, made, value) = {
                let state = &mut *self.state.lock();
                let live = self.synced(state, path)?;
                let Step { staged, target, made, value } = plan(state.entry(path), live.standing)?;
                (self.begin(state, path, turn, &live, staged, target)?, made, value)
            };
            let reformatted = match begun {
                Begun::Again => continue,
                Begun::Done | Begun::Recoded => {
                    self.catch_up(path, matches!(begun, Begun::Recoded)).await;
                    false
                }
                Begun::Sent(sent) => {
                    let landed = self.confirm(path, &sent, &made, author).await;
                    self.store_entry(self.state.lock().entry(path), path, None, None)?;
                    if !landed? {
                        continue;
                    }
                    sent.was_clean && self.save_edit(path, &sent, author).await?
                }
            };
            self.publish(path)?;
            return Ok(Landed { value, reformatted });
        }
        Err(self.fault(path, Problem::Busy).into())
    }

    /// Waits for the right to change the file.
    pub(crate) async fn lock(&self, path: &Path) -> Result<Lock> {
        let start = Instant::now();
        while self.store.claimed_elsewhere(Claim::Unsaved(path))? {
            if start.elapsed() > CLAIM_PATIENCE {
                return Err(self.fault(path, Problem::UnsavedElsewhere));
            }
            sleep(POLL).await;
        }
        while start.elapsed() < EDITOR_PATIENCE {
            if let Some(lock) = self.store.try_lock_path(path)? {
                disk::remove_draft(path);
                self.restore_if_cut(path)?;
                return Ok(lock);
            }
            sleep(POLL).await;
        }
        Err(self.fault(path, Problem::Busy))
    }

    fn begin(
        &self,
        state: &mut State,
        path: &Path,
        turn: Option<&str>,
        live: &Live,
        staged: Weave,
        mut target: Weave,
    ) -> Result<Begun> {
        let fault = |problem| self.fault(path, problem);
        let buffer = state.buffer_of(path).map(|(uri, buffer)| (uri.clone(), buffer.version, buffer.rope.clone()));
        let entry = state.entry(path);
        let (before, mut after) = (staged.content(), target.content());
        if target == entry.weave {
            return Ok(Begun::Done);
        }
        entry.drop_alternatives();
        let (form, endings) = entry.reformed(&staged, &target);
        let new_mode = form.mode.filter(|_| form.mode != entry.form.mode);
        let recodes = (form.charset != entry.form.charset || endings.is_some()) && after.is_some();
        if recodes && live.standing == Standing::Unsaved {
            return Err(fault(Problem::Unsaved));
        } else if recodes && before == after {
            // A buffer does not show all of a file's bytes.
            after = live.saved.clone().or(after);
        }
        if let Some(endings) = endings {
            target.set_endings(&endings);
            after = after.map(|text| endings.apply(&text));
        }
        let set_mode =
            || new_mode.map_or(Ok(()), |mode| platform::set_mode(path, mode)).map_err(|error| fault(error.into()));
        if before == after && !recodes {
            before.as_ref().map_or(Ok(()), |_| set_mode())?;
            entry.form = form;
            self.store_entry(entry, path, Some(&target), turn)?;
            entry.weave = target;
            return Ok(Begun::Done);
        }
        // Undo takes away a file that Emendo made, even one that was made read-only.
        if (after.is_some() || turn.is_some()) && new_mode.is_none() {
            disk::check_writable(path).map_err(fault)?;
        }
        if live.misread {
            return Err(fault(Problem::Misread(live.form.charset.encoding.name())));
        }
        let file = after.as_deref().map(|text| self.disk_file(text, form)).transpose().map_err(fault)?;
        if file.as_ref().is_some_and(|file| file.bytes.len() as u64 > MAX_FILE_BYTES) {
            return Err(fault(Problem::TooLarge));
        }
        let is_text = after.as_deref().is_some_and(|text| !is_opaque(text));
        let through_editor = live.standing == Standing::Unsaved || (live.standing == Standing::Clean && is_text);
        let Some((uri, version, rope)) = buffer.filter(|_| through_editor && !recodes) else {
            if before.is_none() {
                if std::fs::remove_dir(path).is_ok() {
                    return Ok(Begun::Again);
                }
                self.refuse_folder(path)?;
                self.note_missing_folders(path)?;
            }
            entry.form = form;
            self.store_entry(entry, path, Some(&target), turn)?;
            let written = self.write(path, file.as_ref(), live.stamp);
            if !path.exists() {
                self.remove_made_folders(path)?;
            }
            if !matches!(written, Ok(true)) {
                entry.form = live.form;
                self.store_entry(entry, path, None, None)?;
                return written.map(|_| Begun::Again);
            }
            (entry.weave, entry.follows) = (target, None);
            self.store.note_write(path)?;
            return Ok(if recodes { Begun::Recoded } else { Begun::Done });
        };
        if after.is_some() && !is_text {
            return Err(fault(Problem::Unsaved));
        }
        set_mode()?;
        let edits = guarded(&rope, target.splices_from(&staged));
        let moves = target.states().filter(|(id, state, _)| staged.state(*id) != Some(*state));
        let moves = moves.map(|(id, state, _)| (id, state)).collect();
        self.store_entry(entry, path, Some(&target), turn)?;
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        (entry.weave, entry.awaited) = (staged, Some((target, after.clone())));
        Ok(Begun::Sent(Sent { uri, version, edits, before, after, was_clean: live.standing == Standing::Clean, moves }))
    }

    /// Writes or removes the file. Returns false, with nothing done, if it is no longer as `expected`.
    fn write(&self, path: &Path, file: Option<&DiskFile>, expected: Stamp) -> Result<bool> {
        let Some(file) = file else { return disk::remove(path, expected).map_err(|error| self.fault(path, error)) };
        match disk::replace(path, file, expected).map_err(|error| self.fault(path, error))? {
            Replaced::Done => Ok(true),
            Replaced::Overtaken => Ok(false),
            Replaced::Irreplaceable => self.write_in_place(path, file).map(|()| true),
        }
    }

    /// Sends an edit, and learns from the text that comes back whether it landed. False means: plan again.
    async fn confirm(&self, path: &Path, sent: &Sent, made: &[HunkId], author: Option<&Author>) -> Result<bool> {
        let editor = self.editor.get().expect("only an editor opens buffers");
        let answer = answer_of(editor.apply(&sent.uri, sent.version, sent.edits.clone()), author).await;
        let declined = answer == Some(false);
        let is_on = |state| matches!(state, HunkState::Applied | HunkState::Kept);
        let has_landed = |state: &mut State| {
            let entry = state.entry(path);
            let moved = |&(id, wanted): &(HunkId, HunkState)| entry.weave.state(id).map(is_on) == Some(is_on(wanted));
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
            for &(id, wanted) in sent.moves.iter().filter(|_| awaited.is_some()) {
                entry.weave.set(&[id], wanted);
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
    async fn save_edit(&self, path: &Path, sent: &Sent, author: Option<&Author>) -> Result<bool> {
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
        let Some(editor) = self.editor.get() else { return };
        let (uri, version, rope, body) = {
            let state = &mut *self.state.lock();
            let Some((uri, buffer)) = state.buffer_of(path) else { return };
            let (uri, version, rope) = (uri.clone(), buffer.version, buffer.rope.clone());
            match self.live(state, path) {
                Ok(live) if live.standing == Standing::Stale => (uri, version, rope, live.body),
                _ => return,
            }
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

fn guarded(rope: &Rope, splices: Vec<Splice>) -> Vec<GuardedEdit> {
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
