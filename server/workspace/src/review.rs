//! Applying, keeping and undoing hunks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use emendo_hunks::{HunkId, Origin, Weave};
use emendo_protocol::{HunkFilter, HunkState};
use emendo_store::FileScope;
use serde::{Deserialize, Serialize};

use crate::choice::{Known, hunk_name};
use crate::entry::Entry;
use crate::land::Step;
use crate::{Error, Result, Workspace};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Apply,
    Keep,
    Undo,
}

/// A hunk whose state changed, with the state that it had.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Moved {
    pub hunk: String,
    pub from: HunkState,
    pub session: String,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub moved: Vec<Moved>,
    /// The names of the files that those hunks are in.
    pub files: Vec<String>,
    pub conflicts: Vec<String>,
    /// How many of those are conflicts because their lines were rewritten.
    pub rewritten: usize,
    /// Why whole files were left alone. Their hunks are among the conflicts.
    pub faults: Vec<Error>,
}

impl Workspace {
    pub async fn review(&self, filter: &HunkFilter, action: Action) -> Result<Outcome> {
        let choice = self.choose(filter)?;
        let mut outcome = Outcome::default();
        for path in folders_last(choice.files.keys()) {
            if choice.pending_only {
                self.keep_committed(path, true);
            }
            let wanted = |id, state, origin: &Origin| {
                let to = match (action, state) {
                    (Action::Undo, _) => HunkState::Undone,
                    (Action::Apply, HunkState::Kept) => state,
                    (Action::Apply, _) => HunkState::Applied,
                    (Action::Keep, HunkState::Undone) if filter.hunk_ids.is_none() => state,
                    (Action::Keep, _) => HunkState::Kept,
                };
                Some(to).filter(|_| choice.takes(path, id, state, origin))
            };
            self.move_hunks(path, wanted, &mut outcome).await;
        }
        if action == Action::Undo {
            outcome.faults.extend(self.take_news().into_iter().map(Error::Interrupted));
        }
        Ok(outcome)
    }

    /// Puts hunks that were undone back in the states that they had.
    pub async fn restore(&self, undone: &[Moved]) -> Result<Outcome> {
        let mut files: BTreeMap<PathBuf, BTreeMap<HunkId, HunkState>> = BTreeMap::new();
        let mut known = Known::new();
        for moved in undone {
            match self.find_hunk(&moved.hunk, &mut known) {
                Ok((path, id)) => drop(files.entry(path).or_default().insert(id, moved.from)),
                Err(Error::UnknownHunk(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let mut outcome = Outcome::default();
        for path in folders_last(files.keys()) {
            let wanted = |id, state, _: &Origin| files[path].get(&id).copied().filter(|_| state == HunkState::Undone);
            self.move_hunks(path, wanted, &mut outcome).await;
        }
        Ok(outcome)
    }

    /// The files in which a session has proposals that can still be applied.
    pub fn undecided(&self, session: &str) -> Result<Vec<PathBuf>> {
        let pending = self.store.files(FileScope::Pending)?;
        let mut files = Vec::new();
        for path in self.store.files(FileScope::Session(session))?.into_iter().filter(|path| pending.contains(path)) {
            let state = &mut *self.state.lock();
            self.load_entry(state, &path)?;
            if state.entry(&path).has_proposals(session) {
                let weave = &self.reviewable(state, &path)?.weave;
                if weave.content_for(session) != weave.content() {
                    files.push(path);
                }
            }
        }
        Ok(files)
    }

    /// Returns once [`Self::undecided`] is empty.
    pub async fn decided(&self, session: &str) -> Result<()> {
        while !self.undecided(session)?.is_empty() {
            // Another process may decide them, and nothing announces that.
            let _ = tokio::time::timeout(std::time::Duration::from_secs(1), self.changed.notified()).await;
        }
        Ok(())
    }

    async fn move_hunks(
        &self,
        path: &Path,
        wanted: impl Fn(HunkId, HunkState, &Origin) -> Option<HunkState>,
        outcome: &mut Outcome,
    ) {
        let moves = |weave: &Weave| -> Vec<(HunkId, HunkState)> {
            let to = |(id, state, origin)| Some((id, wanted(id, state, origin).filter(|to| *to != state)?));
            weave.states().filter_map(to).collect()
        };
        let names =
            |entry: &Entry| moves(&entry.weave).iter().map(|(id, _)| hunk_name(entry.id, *id)).collect::<Vec<_>>();
        // Or a hunk would seem undone already. A fault shows below.
        drop(self.live_and_whole(path).await);
        // A file with nothing to do is no fault even if it cannot be written.
        if self.reviewable(&mut self.state.lock(), path).is_ok_and(|entry| moves(&entry.weave).is_empty()) {
            // Another window may have got there first, and this one's drawing be out of date.
            let _ = self.publish(path);
            self.sweep(path);
            return;
        }
        let step = |entry: &mut Entry, _| -> Result<Step<(Vec<Moved>, Vec<String>)>> {
            let (staged, mut target) = (entry.weave.clone(), entry.weave.clone());
            let moves = moves(&staged);
            let going_to = |states: &[HunkState]| -> Vec<HunkId> {
                moves.iter().filter(|(_, to)| states.contains(to)).map(|(id, _)| *id).collect()
            };
            // Hunks that build on each other turn on together, whichever of them are to be kept.
            let mut refused = target.set(&going_to(&[HunkState::Applied, HunkState::Kept]), HunkState::Applied);
            for state in [HunkState::Kept, HunkState::Proposed, HunkState::Undone] {
                refused.extend(target.set(&going_to(&[state]), state));
            }
            let moved = staged.states().filter(|(id, state, _)| target.state(*id) != Some(*state));
            let moved = moved.map(|(id, from, origin)| Moved {
                hunk: hunk_name(entry.id, id),
                from,
                session: origin.session.to_string(),
            });
            let value =
                (moved.collect(), BTreeSet::from_iter(refused).into_iter().map(|id| hunk_name(entry.id, id)).collect());
            Ok(Step { staged, target, made: Vec::new(), value })
        };
        match self.land(path, None, step).await {
            Ok(landed) => {
                let (moved, conflicts) = landed.value;
                outcome.files.extend((!moved.is_empty()).then(|| self.name(path)));
                outcome.moved.extend(moved);
                outcome.rewritten += conflicts.len();
                outcome.conflicts.extend(conflicts);
            }
            Err(fault) => {
                outcome.conflicts.extend(names(self.state.lock().entry(path)));
                outcome.faults.push(fault);
            }
        }
    }
}

/// A file can only come back in a folder's place once the files in that folder have gone. Links go first, so that
/// nothing is written through one that has taken the place of a folder.
fn folders_last<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Vec<&'a PathBuf> {
    let mut paths: Vec<_> = paths.collect();
    paths.sort_by_cached_key(|path| (!path.is_symlink(), path.is_dir()));
    paths
}
