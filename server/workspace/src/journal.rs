//! Each file's hunks: in memory while they follow the user's typing, and in the store.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use emendo_edit::Splice;
use emendo_hunks::{Origin, Weave};
use emendo_protocol::HunkState;
use emendo_store::Claim;
use ropey::Rope;
use serde::{Deserialize, Serialize};

use crate::disk::Form;
use crate::encoding::same_lines;
use crate::live::{BLOB, Body, LINK, Live};
use crate::{Result, State, Workspace};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_JOURNAL_BYTES: i64 = 512 << 20;
/// In one file, besides those of the running turn.
const MAX_HUNKS: usize = 2000;
const MAX_CACHED_FILES: usize = 16;
const TIDY_EVERY: Duration = Duration::from_secs(24 * 3600);

#[derive(Default)]
pub(crate) struct Entry {
    /// Both are 0 until the entry is stored.
    pub id: i64,
    pub revision: i64,
    pub weave: Weave,
    pub form: Form,
    /// The buffer whose text the weave has, if it has a buffer's.
    pub follows: Option<String>,
    /// What the weave becomes once the editor has made an edit that was sent to it, and its text.
    pub awaited: Option<(Weave, String)>,
    /// Nobody waits for that edit any more. It can still arrive, but only as the buffer's next change.
    pub overdue: bool,
    /// The user has typed since the entry was stored.
    pub unstored: bool,
    /// The user has undone or redone a hunk since then, which a diff may not find again after more typing.
    pub flipped: bool,
    pub commits_checked: Option<Instant>,
}

/// An entry's stored body.
#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    form: Form,
    weave: Cow<'a, Weave>,
}

impl Entry {
    pub fn has_proposals(&self, session: &str) -> bool {
        self.weave.states().any(|(_, state, origin)| state == HunkState::Proposed && origin.session == session)
    }

    /// Follows the buffer to `rope`, by `splice` if that is the one change.
    pub fn follow_buffer(&mut self, rope: &Rope, splice: Option<Splice>) {
        let states = |weave: &Weave| weave.states().map(|(_, state, _)| state).collect::<Vec<_>>();
        let before = states(&self.weave);
        let landed = self.awaited.take_if(|(_, text)| rope == text || same_lines(text, &rope.to_string()));
        match (landed, splice) {
            (Some((weave, _)), _) => {
                self.weave = weave;
                self.weave.follow(Some(&rope.to_string()));
            }
            _ if self.weave.is_empty() => self.follows = None,
            (None, Some(splice)) => self.weave.follow_splice(splice),
            (None, None) => self.weave.follow(Some(&rope.to_string())),
        }
        self.unstored = true;
        self.flipped |= states(&self.weave) != before;
    }

    pub fn give_up_overdue_edit(&mut self) {
        if std::mem::take(&mut self.overdue) {
            self.awaited = None;
        }
    }

    /// Drops the hunks that are too old or too many to be wanted.
    pub fn forget_old_hunks(&mut self, running: &Origin) {
        let earlier = || self.weave.states().filter(|(.., origin)| origin.turn != running.turn);
        let expired =
            earlier().take_while(|(.., origin)| origin.time + KEPT_FOR.as_secs() as i64 <= running.time).last();
        let last = expired.into_iter().chain(earlier().rev().nth(MAX_HUNKS)).map(|(id, ..)| id).max();
        if let Some(last) = last {
            self.weave.forget(|id, origin| id <= last && origin.turn != running.turn);
        }
    }
}

impl State {
    pub(crate) fn entry(&mut self, path: &Path) -> &mut Entry {
        self.entries.entry(path.to_owned()).or_default()
    }

    pub(crate) fn stop_following(&mut self, path: &Path) {
        if let Some(entry) = self.entries.get_mut(path) {
            entry.follows = None;
        }
    }
}

impl Workspace {
    /// Makes sure that the entry is in memory, and is no older than the store's.
    pub(crate) fn load_entry(&self, state: &mut State, path: &Path) -> Result<()> {
        if state.entries.len() > state.buffers.len() + MAX_CACHED_FILES {
            state.entries.retain(|_, entry| entry.follows.is_some() || entry.awaited.is_some());
        }
        let entry = state.entry(path);
        match self.store.file(path, (entry.id, entry.revision))? {
            Some(emendo_store::FileRow { id, revision, body: Some(body) }) => {
                let Stored { form, weave } = serde_json::from_str(&body).map_err(|error| self.fault(path, error))?;
                *entry = Entry { id, revision, form, weave: weave.into_owned(), ..Entry::default() };
            }
            None if entry.id != 0 => *entry = Entry::default(),
            _ => {}
        }
        Ok(())
    }

    /// Brings the entry up to the live text, which moves into its weave.
    pub(crate) fn synced(&self, state: &mut State, path: &Path) -> Result<Live> {
        self.load_entry(state, path)?;
        let mut live = self.live(state, path)?;
        let body = std::mem::replace(&mut live.body, Body::Missing);
        let text = self.journal_text(body).map_err(|error| self.fault(path, error))?;
        let follows = live.standing.in_buffer().then(|| state.uri(path));
        let entry = state.entry(path);
        entry.weave.follow(text.as_deref());
        (entry.form, entry.follows) = (live.form, follows);
        Ok(live)
    }

    /// As [`Self::synced`], for looking at hunks. If another editor has the file unsaved, its record is the true one.
    pub(crate) fn reviewable<'a>(&self, state: &'a mut State, path: &Path) -> Result<&'a mut Entry> {
        if state.buffer_of(path).is_none() && self.store.claimed_elsewhere(Claim::Unsaved(path))? {
            state.entries.remove(path);
            self.load_entry(state, path)?;
        } else {
            self.synced(state, path)?;
        }
        Ok(state.entry(path))
    }

    /// Stores the entry, with `weave` in place of its own if one is given. The caller holds the path's lock.
    pub(crate) fn store_entry(
        &self,
        entry: &mut Entry,
        path: &Path,
        weave: Option<&Weave>,
        turn: Option<&str>,
    ) -> Result<()> {
        let weave = weave.unwrap_or(&entry.weave);
        let body = serde_json::to_string(&Stored { form: entry.form, weave: Cow::Borrowed(weave) });
        let body = body.map_err(|error| self.fault(path, error))?;
        let pending = weave.states().any(|(_, state, _)| state.is_pending());
        (entry.id, entry.revision) = self.store.put_file(path, &body, pending, turn)?;
        (entry.unstored, entry.flipped) = (false, false);
        Ok(())
    }

    /// Stores where typing has moved the hunks to. If that cannot be done now, a diff finds them later.
    pub(crate) fn store_progress(&self, state: &mut State, path: &Path) {
        let wanted = |state: &State| state.entries.get(path).is_some_and(|entry| entry.unstored && entry.id != 0);
        if wanted(state)
            && let Ok(Some(_lock)) = self.store.try_lock_path(path)
            && self.load_entry(state, path).is_ok()
            && wanted(state)
        {
            let _ = self.store_entry(state.entry(path), path, None, None);
        }
    }

    /// Collects the journal's garbage, if that has not been done today.
    pub fn tidy(&self) -> Result<()> {
        let marker = self.store.folder().join("locks/tidied");
        let fault = |error| self.fault(&marker, error);
        let age = marker.metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age < TIDY_EVERY) {
            return Ok(());
        }
        std::fs::write(&marker, "\n").map_err(fault)?;
        self.store.prune(emendo_store::now() - KEPT_FOR.as_millis() as i64, MAX_JOURNAL_BYTES)?;
        let mut in_use = HashSet::new();
        for body in self.store.file_bodies_with("\\u0000")? {
            let stored: Stored = serde_json::from_str(&body).map_err(|error| self.fault(&marker, error))?;
            let ids = stored.weave.all_lines().filter_map(|line| line.strip_prefix(BLOB).or(line.strip_prefix(LINK)));
            in_use.extend(ids.map(str::to_owned));
        }
        self.blobs.collect(&in_use).map_err(fault)
    }
}
