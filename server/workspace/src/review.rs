//! Listing hunks, and applying, keeping and undoing them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use emendo_hunks::{HunkId, HunkView, Origin, Weave};
use emendo_protocol::{FileChanges, Hunk, HunkFilter, HunkState, Range};
use emendo_store::FileScope;
use ropey::Rope;
use serde::{Deserialize, Serialize};

use crate::entry::Entry;
use crate::land::Step;
use crate::live::is_opaque;
use crate::positions::range_of;
use crate::{Error, Result, State, Workspace, path_of};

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

/// A filter, worked out as far as it can be without opening a file.
struct Choice<'a> {
    filter: &'a HunkFilter,
    turn: Option<String>,
    pending_only: bool,
    /// With the hunks named in each, if any were.
    files: BTreeMap<PathBuf, BTreeSet<HunkId>>,
}

impl Choice<'_> {
    fn takes(&self, path: &Path, id: HunkId, state: HunkState, origin: &Origin) -> bool {
        (state.is_pending() || !self.pending_only)
            && self.filter.session_id.as_ref().is_none_or(|session| *session == origin.session)
            && self.turn.as_ref().is_none_or(|turn| *turn == origin.turn)
            && (self.filter.hunk_ids.is_none() || self.files[path].contains(&id))
    }
}

impl Workspace {
    pub fn changes(&self, filter: &HunkFilter) -> Result<Vec<FileChanges>> {
        let choice = self.choose(filter)?;
        let mut files = Vec::new();
        for path in choice.files.keys() {
            self.keep_committed(path, true);
            let state = &mut *self.state.lock();
            let weave = match self.reviewable(state, path) {
                Ok(entry) => &entry.weave,
                // A file that has become a folder, say, must not hide the others.
                Err(Error::File { .. }) => continue,
                Err(error) => return Err(error),
            };
            let views = weave.views(|id, state, origin| choice.takes(path, id, state, origin));
            if !views.is_empty() {
                let diff = diff_of(weave, &views);
                files.push(FileChanges { diff: Some(diff), ..self.describe(state, path, views) });
            }
        }
        Ok(files)
    }

    /// The hunks that await review on some lines of an open file.
    pub fn pending_at(&self, path: &Path, range: Range) -> Vec<Hunk> {
        let state = &mut *self.state.lock();
        let Some(Ok(entry)) = state.published.contains_key(path).then(|| self.reviewable(state, path)) else {
            return Vec::new();
        };
        let views = entry.weave.views(|_, state, _| state.is_pending());
        let lines = |range: Range| {
            (range.start.line, range.end.line.saturating_sub(u32::from(range.end.character == 0)).max(range.start.line))
        };
        let mut hunks = self.describe(state, path, views).hunks;
        hunks.retain(|hunk| lines(hunk.range).0 <= lines(range).1 && lines(range).0 <= lines(hunk.range).1);
        hunks
    }

    /// What undoing would do to each file, and which hunks it would leave alone.
    pub fn preview_undo(&self, hunk_ids: Vec<String>) -> Result<(Vec<FileChanges>, Vec<String>)> {
        let filter = HunkFilter { hunk_ids: Some(hunk_ids), ..HunkFilter::default() };
        let (mut files, mut conflicts) = (Vec::new(), Vec::new());
        for (path, ids) in self.choose(&filter)?.files {
            let state = &mut *self.state.lock();
            let entry = self.reviewable(state, &path)?;
            let mut undone = entry.weave.clone();
            let refused = undone.set(&Vec::from_iter(ids.iter().copied()), HunkState::Undone);
            conflicts.extend(refused.iter().map(|&id| hunk_name(entry.id, id)));
            let views = entry.weave.views(|id, state, _| ids.contains(&id) && undone.state(id) != Some(state));
            let (now, then) = (entry.weave.content().unwrap_or_default(), undone.content().unwrap_or_default());
            if !views.is_empty() {
                files
                    .push(FileChanges { diff: Some(readable_diff(&now, &then)), ..self.describe(state, &path, views) });
            }
        }
        Ok((files, conflicts))
    }

    pub async fn review(&self, filter: &HunkFilter, action: Action) -> Result<Outcome> {
        let choice = self.choose(filter)?;
        let mut outcome = Outcome::default();
        for path in choice.files.keys() {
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
        Ok(outcome)
    }

    /// Puts hunks that were undone back in the states that they had.
    pub async fn restore(&self, undone: &[Moved]) -> Result<Outcome> {
        let mut files: BTreeMap<PathBuf, BTreeMap<HunkId, HunkState>> = BTreeMap::new();
        for moved in undone {
            let (path, id) = self.find_hunk(&moved.hunk)?;
            files.entry(path).or_default().insert(id, moved.from);
        }
        let mut outcome = Outcome::default();
        for (path, states) in &files {
            let wanted = |id, state, _: &Origin| states.get(&id).copied().filter(|_| state == HunkState::Undone);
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
        // A file with nothing to do is no fault even if it cannot be written.
        if self.reviewable(&mut self.state.lock(), path).is_ok_and(|entry| moves(&entry.weave).is_empty()) {
            // Another window may have got there first, and this one's drawing be out of date.
            let _ = self.publish(path);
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
                session: origin.session.clone(),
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

    fn choose<'a>(&self, filter: &'a HunkFilter) -> Result<Choice<'a>> {
        self.follow_renames(None);
        let wants_last = filter.last_turn == Some(true);
        let turn = if wants_last { self.last_turn(filter.session_id.as_deref())? } else { filter.turn_id.clone() };
        let only = filter.uri.as_deref().map(path_of).transpose()?;
        let mut files: BTreeMap<PathBuf, BTreeSet<HunkId>> = BTreeMap::new();
        let paths = match (&filter.hunk_ids, &turn, &filter.session_id, &only) {
            (_, None, ..) if wants_last => Vec::new(),
            (Some(names), ..) => {
                for name in names {
                    let (path, id) = self.find_hunk(name)?;
                    files.entry(path).or_default().insert(id);
                }
                Vec::new()
            }
            (_, Some(turn), ..) => self.store.files(FileScope::Turn(turn))?,
            (.., Some(session), _) => self.store.files(FileScope::Session(session))?,
            (.., Some(path)) => vec![path.clone()],
            _ => {
                let mut paths = self.store.files(FileScope::Pending)?;
                paths.retain(|path| self.inside(path).is_some());
                paths.extend(self.state.lock().published.keys().cloned());
                paths
            }
        };
        files.extend(paths.into_iter().map(|path| (path, BTreeSet::new())));
        files.retain(|path, _| only.as_ref().is_none_or(|only| only == path));
        let names_nothing = filter.session_id.is_none() && filter.hunk_ids.is_none() && turn.is_none();
        Ok(Choice { filter, turn, pending_only: filter.pending.unwrap_or(names_nothing), files })
    }

    /// The latest turn with a hunk that is not undone. One that an undo has left only conflicts of is passed over.
    fn last_turn(&self, session: Option<&str>) -> Result<Option<String>> {
        for turn in self.store.changing_turns(&self.root())? {
            let (mut can_undo, mut has_conflicts, mut was_undone) = (false, false, false);
            for path in self.store.files(FileScope::Turn(&turn))? {
                let state = &mut *self.state.lock();
                let Ok(entry) = self.reviewable(state, &path) else { continue };
                let own =
                    |origin: &Origin| origin.turn == turn && session.is_none_or(|session| session == origin.session);
                for view in entry.weave.views(|_, _, origin| own(origin)) {
                    let stands = view.state != HunkState::Undone;
                    was_undone |= !stands;
                    has_conflicts |= stands && view.conflict;
                    can_undo |= stands && (!view.conflict || view.state == HunkState::Proposed);
                }
            }
            if can_undo || (has_conflicts && !was_undone) {
                return Ok(Some(turn));
            }
        }
        Ok(None)
    }

    fn find_hunk(&self, name: &str) -> Result<(PathBuf, HunkId)> {
        let unknown = || Error::UnknownHunk(name.to_owned());
        let (file, id) = name
            .split_once('-')
            .and_then(|(file, id)| Some((file.parse().ok()?, id.parse().ok()?)))
            .ok_or_else(unknown)?;
        Ok((self.store.file_path(file)?.ok_or_else(unknown)?, id))
    }

    /// Hunks of a file's entry, as the doors show them.
    pub(crate) fn describe(&self, state: &mut State, path: &Path, views: Vec<HunkView>) -> FileChanges {
        let uri = state.uri(path);
        let entry = state.entries.entry(path.to_owned()).or_default();
        let buffer = entry.follows.as_ref().and_then(|uri| state.buffers.get(uri));
        let rope = buffer
            .map_or_else(|| Rope::from_str(&entry.weave.content().unwrap_or_default()), |buffer| buffer.rope.clone());
        let readable = |text: String| if is_opaque(&text) { NOT_TEXT.to_owned() } else { text };
        let hunk = |view: HunkView| Hunk {
            id: hunk_name(entry.id, view.id),
            state: view.state,
            range: range_of(&rope, &view.range),
            old_text: readable(view.old),
            new_text: readable(view.new),
            session_id: view.origin.session,
            turn_id: view.origin.turn,
            conflict: view.conflict,
        };
        let (version, hunks) = (buffer.map(|buffer| buffer.version), views.into_iter().map(hunk).collect());
        FileChanges { uri, path: self.name(path), version, hunks, diff: None }
    }
}

const NOT_TEXT: &str = "(not text)\n";

fn hunk_name(file: i64, id: HunkId) -> String {
    format!("{file}-{id}")
}

fn diff_of(weave: &Weave, views: &[HunkView]) -> String {
    if views.iter().any(|view| is_opaque(&view.old) || is_opaque(&view.new)) {
        return NOT_TEXT.to_owned();
    }
    weave.diff(&views.iter().map(|view| view.id).collect::<Vec<_>>())
}

pub(crate) fn readable_diff(old: &str, new: &str) -> String {
    if is_opaque(old) || is_opaque(new) { NOT_TEXT.to_owned() } else { crate::unified_diff(old, new) }
}

impl crate::Edited {
    pub fn diff(&self) -> String {
        let after = self.formatted.as_ref().or(self.after.as_ref());
        readable_diff(self.before.as_deref().unwrap_or_default(), after.map_or("", String::as_str))
    }
}
