//! How every change reaches a file: journal first, then all at once, then confirmed.

use std::path::Path;
use std::time::Duration;

use emendo_hunks::{HunkId, Weave};
use emendo_protocol::HunkState;
use emendo_store::{Claim, Lock};
use tokio::time::{Instant, sleep};

use crate::disk::{DiskFile, Replaced, Stamp};
use crate::entry::Entry;
use crate::live::{Live, Standing, is_opaque};
use crate::through_editor::{EDITOR_PATIENCE, Sent, guarded};
use crate::{Author, Error, MAX_FILE_BYTES, Problem, Result, State, Workspace, disk, platform};

/// An editor that reloads a file looks for a moment as if it had unsaved work.
const CLAIM_PATIENCE: Duration = Duration::from_millis(500);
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
                let (mut state, live) = self.live_and_whole(path).await?;
                let state = &mut *state;
                let live = self.sync_to(state, path, live)?;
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
        let moves: Vec<_> = moves.map(|(id, state, _)| (id, state)).collect();
        let flips = |(id, state): &&(HunkId, HunkState)| staged.state(*id).map(HunkState::is_on) != Some(state.is_on());
        entry.unconfirmed = moves.iter().filter(flips).map(|(id, _)| *id).collect();
        let stored = self.store_entry(entry, path, Some(&target), turn);
        entry.unconfirmed.clear();
        stored?;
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
}
