//! Loading and storing each file's entry, and collecting the journal's garbage.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::time::Duration;

use emendo_hunks::{HunkId, Weave};
use emendo_store::{Claim, FileRow};
use serde::{Deserialize, Serialize};

use crate::disk::Form;
use crate::entry::Entry;
use crate::live::{BLOB, Body, LINK, Live};
use crate::reform::Reform;
use crate::{Problem, Result, State, Workspace};

pub(crate) const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_JOURNAL_BYTES: i64 = 512 << 20;
const MAX_BLOB_BYTES: u64 = 1 << 30;
const MAX_CACHED_FILES: usize = 16;
/// Begins the row of a secret file, whose entry is kept outside the database. A blob's id follows.
const APART: &str = "apart ";
const TIDY_EVERY: Duration = Duration::from_secs(24 * 3600);

/// An entry's stored body.
#[derive(Default, Serialize, Deserialize)]
struct Stored<'a> {
    form: Form,
    weave: Cow<'a, Weave>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    reforms: BTreeMap<HunkId, Reform>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    unconfirmed: BTreeSet<HunkId>,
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
            Some(FileRow { body: None, .. }) => {}
            None if entry.id == 0 => {}
            row => *entry = self.entry_from(path, row)?,
        }
        Ok(())
    }

    /// The entry as it was last stored, whatever has happened to the file since.
    pub(crate) fn stored_entry(&self, path: &Path) -> Result<Entry> {
        self.entry_from(path, self.store.file(path, (0, 0))?)
    }

    fn entry_from(&self, path: &Path, row: Option<FileRow>) -> Result<Entry> {
        let Some(FileRow { id, revision, body: Some(body) }) = row else { return Ok(Entry::default()) };
        let Stored { form, weave, reforms, unconfirmed } =
            self.parse(&body).map_err(|problem| self.fault(path, problem))?;
        Ok(Entry { id, revision, form, reforms, unconfirmed, weave: weave.into_owned(), ..Entry::default() })
    }

    fn parse(&self, body: &str) -> std::result::Result<Stored<'static>, Problem> {
        Ok(match body.strip_prefix(APART) {
            Some(id) => match self.blob(id) {
                Err(Problem::Expired) => Stored::default(),
                bytes => serde_json::from_slice(&bytes?)?,
            },
            None => serde_json::from_str(body)?,
        })
    }

    /// Brings the entry up to the live text, which moves into its weave.
    pub(crate) fn synced(&self, state: &mut State, path: &Path) -> Result<Live> {
        self.load_entry(state, path)?;
        let live = self.live(state, path)?;
        self.sync_to(state, path, live)
    }

    pub(crate) fn sync_to(&self, state: &mut State, path: &Path, mut live: Live) -> Result<Live> {
        let is_cut = state.is_half_saved(path, &live);
        let body = std::mem::replace(&mut live.body, Body::Missing);
        let text = self.journal_text(body).map_err(|error| self.fault(path, error))?;
        let follows = live.standing.in_buffer().then(|| state.uri(path));
        let entry = state.entry(path);
        entry.follow(text.as_deref(), is_cut);
        (entry.form, entry.follows) = (live.form, follows);
        entry.follow_form(if live.standing.in_buffer() { live.saved.as_deref() } else { text.as_deref() });
        Ok(live)
    }

    /// As [`Self::synced`], for looking at hunks. If another editor has the file unsaved, its record is the true one.
    pub(crate) fn reviewable<'a>(&self, state: &'a mut State, path: &Path) -> Result<&'a mut Entry> {
        if state.buffer_of(path).is_none() && self.store.claimed_elsewhere(Claim::Unsaved(path))? {
            *state.entry(path) = self.stored_entry(path)?;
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
        let (reforms, unconfirmed) = (entry.reforms.clone(), entry.unconfirmed.clone());
        let stored = Stored { form: entry.form, weave: Cow::Borrowed(weave), reforms, unconfirmed };
        let body = serde_json::to_string(&stored);
        let mut body = body.map_err(|error| self.fault(path, error))?;
        if crate::Secrets::default().include(path) || self.store.holds_key(&body) {
            body = APART.to_owned() + &self.blobs.put(body.as_bytes()).map_err(|error| self.fault(path, error))?;
        }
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

    pub(crate) fn store_all_progress(&self) {
        let state = &mut *self.state.lock();
        for path in state.entries.keys().cloned().collect::<Vec<_>>() {
            self.store_progress(state, &path);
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
        // Their copies are about to count as garbage.
        self.restore_cut_files();
        self.store.prune(emendo_store::now() - KEPT_FOR.as_millis() as i64, MAX_JOURNAL_BYTES)?;
        let mut in_use = HashSet::new();
        for body in self.store.file_bodies(APART, "\\u0000")? {
            in_use.extend(body.strip_prefix(APART).map(String::from));
            let stored = self.parse(&body).map_err(|problem| self.fault(&marker, problem))?;
            let ids = stored.weave.all_lines().filter_map(|line| line.strip_prefix(BLOB).or(line.strip_prefix(LINK)));
            in_use.extend(ids.map(str::to_owned));
        }
        self.blobs.collect(&in_use, MAX_BLOB_BYTES).map_err(fault)
    }
}
