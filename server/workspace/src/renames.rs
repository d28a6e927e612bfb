//! Hunks go with a file that is renamed, in the editor or outside it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use emendo_store::FileScope;

use crate::saving::time_left_to_save;
use crate::{Result, Workspace, path_of};

/// The search for a renamed file gives up after this many entries.
const MAX_SEARCHED: usize = 200_000;

/// A file with pending hunks that is no longer where it was.
struct Lost {
    path: PathBuf,
    bytes: Vec<u8>,
    /// A twin that was last written before this is another file.
    edited_at: SystemTime,
    found: HashSet<PathBuf>,
}

impl Workspace {
    pub fn did_rename(&self, old_uri: &str, new_uri: &str) -> Result<()> {
        self.rename(&path_of(old_uri)?, &path_of(new_uri)?)
    }

    /// Looks for lost files at or under `places`. One that is not found stays lost.
    pub(crate) fn follow_renames(&self, places: &[PathBuf]) {
        if places.is_empty() {
            return;
        }
        let mut by_size: HashMap<u64, Vec<Lost>> = HashMap::new();
        for path in self.store.files(FileScope::Pending).unwrap_or_default() {
            if let Some(lost) = self.lost(path) {
                by_size.entry(lost.bytes.len() as u64).or_default().push(lost);
            }
        }
        if by_size.is_empty() {
            return;
        }
        let walk = |start| {
            ignore::WalkBuilder::new(start)
                .hidden(false)
                .require_git(false)
                .filter_entry(|entry| entry.file_name() != ".git")
                .build()
        };
        for entry in places.iter().flat_map(walk).flatten().take(MAX_SEARCHED) {
            let Some(metadata) = entry.metadata().ok().filter(|metadata| metadata.is_file()) else { continue };
            for lost in by_size.get_mut(&metadata.len()).into_iter().flatten() {
                if metadata.modified().is_ok_and(|time| time >= lost.edited_at)
                    && std::fs::read(entry.path()).is_ok_and(|bytes| bytes == lost.bytes)
                {
                    lost.found.insert(entry.path().to_owned());
                }
            }
        }
        let traced = Vec::from_iter(by_size.into_values().flatten().filter(|lost| !lost.found.is_empty()));
        // Vim saves by renaming the file to its backup, and writing a new one.
        std::thread::sleep(traced.iter().filter_map(|lost| time_left_to_save(&lost.path)).max().unwrap_or_default());
        for lost in traced {
            if let [found] = Vec::from_iter(&lost.found)[..]
                && lost.path.symlink_metadata().is_err()
                && self.stored_entry(found).is_ok_and(|entry| entry.id == 0)
            {
                let _ = self.rename(&lost.path, found);
            }
        }
    }

    fn lost(&self, path: PathBuf) -> Option<Lost> {
        let is_gone = self.inside(&path).is_some() && path.symlink_metadata().is_err();
        (is_gone && !self.state.lock().claimed.contains(&path)).then_some(())?;
        // A twin is only a guess, and a guess must never get a file deleted.
        let entry = self.stored_entry(&path).ok().filter(|entry| !entry.weave.made_the_file())?;
        // Empty files are all alike.
        let text = entry.weave.content().filter(|text| !text.trim().is_empty())?;
        let edited_at = entry.weave.states().map(|(.., origin)| origin.time).max()?;
        let (bytes, edited_at) = (self.disk_file(&text, entry.form).ok()?.bytes, Duration::from_secs(edited_at as u64));
        Some(Lost { path, bytes, edited_at: SystemTime::UNIX_EPOCH + edited_at, found: HashSet::new() })
    }

    /// `old` may be a folder. The editor may have stopped showing the file already, so only the stored entry counts.
    fn rename(&self, old: &Path, new: &Path) -> Result<()> {
        let state = &mut *self.state.lock();
        let known = state.entries.keys().chain(state.published.keys());
        let moved: Vec<PathBuf> = known.filter(|path| path.starts_with(old)).cloned().collect();
        state.entries.retain(|path, _| !path.starts_with(old));
        self.store.rename_files(old, new)?;
        let opened: Vec<PathBuf> =
            state.buffers.values().map(|buffer| buffer.path.clone()).filter(|path| path.starts_with(new)).collect();
        for path in moved.into_iter().chain(opened) {
            self.queue(state, path);
        }
        Ok(())
    }
}
