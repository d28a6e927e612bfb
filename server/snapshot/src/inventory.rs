//! The names in ignored folders. Their files have no copies, but it matters when one of them goes: it may
//! have become one of the command's new files.

use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::rules::holds_dependencies;
use crate::tree::{Identity, Stamp, Time, now};

/// These bound what a large build folder adds to each command.
const MAX_FOLDERS: usize = 1000;
const MAX_NAMES: usize = 50_000;

#[derive(Default)]
pub struct Inventory {
    folders: HashMap<PathBuf, Names>,
    unlisted: Vec<PathBuf>,
}

struct Names {
    stamp: Stamp,
    /// Any further change to the folder changes its stamp.
    settled: bool,
    files: Vec<(OsString, Identity)>,
    folders: Vec<PathBuf>,
}

impl Inventory {
    /// Reads only the folders that have changed since `earlier`.
    pub fn of(tops: Vec<PathBuf>, mut earlier: Inventory) -> Inventory {
        let (mut inventory, mut queue, mut room) = (Inventory::default(), VecDeque::from(tops), MAX_NAMES);
        while let Some(path) = queue.pop_front() {
            let has_room = inventory.folders.len() < MAX_FOLDERS && room > 0;
            let known = || earlier.folders.remove(&path).filter(|names| names.is_current(&path));
            let names = has_room.then(known).and_then(|known| known.or_else(|| Names::read(&path, room)));
            let Some(names) = names else {
                inventory.unlisted.push(path);
                continue;
            };
            room = room.saturating_sub(names.files.len() + names.folders.len());
            queue.extend(names.folders.iter().cloned());
            inventory.folders.insert(path, names);
        }
        inventory
    }

    pub fn unlisted(tops: Vec<PathBuf>) -> Inventory {
        Inventory { unlisted: tops, ..Inventory::default() }
    }

    /// The listed files whose names are gone.
    pub fn gone(&self) -> impl Iterator<Item = (PathBuf, Identity)> {
        let changed = self.folders.iter().filter(|(folder, names)| !names.is_current(folder));
        changed
            .flat_map(|(folder, names)| names.files.iter().map(|(name, identity)| (folder.join(name), *identity)))
            .filter(|(path, _)| path.symlink_metadata().is_err())
    }

    /// Whether a name came or went where none were listed. This walks all those folders, so ask only if it matters.
    pub fn is_stirred_after(&self, moment: Time) -> bool {
        let mut queue = self.unlisted.clone();
        while let Some(folder) = queue.pop() {
            if stamp_of(&folder).is_none_or(|stamp| stamp.is_changed_after(moment)) {
                return true;
            }
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            queue.extend(inner.map(|entry| entry.path()).filter(|path| !holds_dependencies(path)));
        }
        false
    }
}

impl Names {
    /// `None` if the folder is unreadable, or has more than `most` entries.
    fn read(path: &Path, most: usize) -> Option<Names> {
        let stamp = stamp_of(path)?;
        let mut names = Names { stamp, settled: stamp.is_settled(now()), files: Vec::new(), folders: Vec::new() };
        let entries: Vec<_> = fs::read_dir(path).ok()?.flatten().take(most + 1).collect();
        for entry in (entries.len() <= most).then_some(entries)? {
            match entry.metadata() {
                Ok(about) if about.is_dir() => names.folders.push(entry.path()),
                Ok(about) => names.files.push((entry.file_name(), Stamp::of(&about).identity())),
                Err(_) => {}
            }
        }
        names.folders.retain(|folder| !holds_dependencies(folder));
        Some(names)
    }

    fn is_current(&self, path: &Path) -> bool {
        self.settled && stamp_of(path) == Some(self.stamp)
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    path.symlink_metadata().ok().map(|metadata| Stamp::of(&metadata))
}
