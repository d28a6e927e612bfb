//! Which hunks a filter means.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use emendo_hunks::{HunkId, Origin};
use emendo_protocol::{HunkFilter, HunkState};
use emendo_store::FileScope;

use crate::{Error, Result, Workspace, path_of};

/// A filter, worked out as far as it can be without opening a file.
pub(crate) struct Choice<'a> {
    filter: &'a HunkFilter,
    turn: Option<String>,
    pub pending_only: bool,
    /// With the hunks named in each, if any were.
    pub files: BTreeMap<PathBuf, BTreeSet<HunkId>>,
}

impl Choice<'_> {
    pub fn takes(&self, path: &Path, id: HunkId, state: HunkState, origin: &Origin) -> bool {
        (state.is_pending() || !self.pending_only)
            && self.filter.session_id.as_ref().is_none_or(|session| *session == origin.session)
            && self.turn.as_ref().is_none_or(|turn| *turn == origin.turn)
            && (self.filter.step_id.is_none() || self.filter.step_id == origin.step)
            && (self.filter.hunk_ids.is_none() || self.files[path].contains(&id))
    }
}

/// The path and the hunks of each file that has been looked up, by its id.
pub(crate) type Known = BTreeMap<i64, (PathBuf, BTreeSet<HunkId>)>;

pub(crate) fn hunk_name(file: i64, id: HunkId) -> String {
    format!("{file}-{id}")
}

impl Workspace {
    pub(crate) fn choose<'a>(&self, filter: &'a HunkFilter) -> Result<Choice<'a>> {
        self.recover();
        self.follow_renames(&self.roots());
        let wants_last = filter.last_turn == Some(true);
        let turn = if wants_last { self.last_turn(filter.session_id.as_deref())? } else { filter.turn_id.clone() };
        let only = filter.uri.as_deref().map(path_of).transpose()?;
        let mut files: BTreeMap<PathBuf, BTreeSet<HunkId>> = BTreeMap::new();
        let paths = match (&filter.hunk_ids, &turn, &filter.session_id, &only) {
            (_, None, ..) if wants_last => Vec::new(),
            (Some(names), ..) => {
                let mut known = Known::new();
                for name in names {
                    let (path, id) = self.find_hunk(name, &mut known)?;
                    files.entry(path).or_default().insert(id);
                }
                Vec::new()
            }
            // Its hunks may have outlived the turn.
            (_, Some(turn), ..) => match self.store.files(FileScope::Turn(turn))? {
                paths if paths.is_empty() && !self.store.has_turn(turn)? => {
                    return Err(Error::UnknownTurn(turn.clone()));
                }
                paths => paths,
            },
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
                self.sweep(&path);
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

    pub(crate) fn find_hunk(&self, name: &str, known: &mut Known) -> Result<(PathBuf, HunkId)> {
        let unknown = || Error::UnknownHunk(name.to_owned());
        let (file, id) = name
            .split_once('-')
            .and_then(|(file, id)| Some((file.parse().ok()?, id.parse().ok()?)))
            .ok_or_else(unknown)?;
        let (path, ids) = match known.entry(file) {
            Entry::Occupied(found) => found.into_mut(),
            Entry::Vacant(place) => {
                let path = self.store.file_path(file)?.ok_or_else(unknown)?;
                let state = &mut *self.state.lock();
                self.load_entry(state, &path)?;
                let ids = state.entry(&path).weave.states().map(|(id, ..)| id).collect();
                place.insert((path, ids))
            }
        };
        if ids.contains(&id) { Ok((path.clone(), id)) } else { Err(unknown()) }
    }
}
