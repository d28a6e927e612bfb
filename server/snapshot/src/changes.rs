//! Turns two listings into changes that are safe to undo.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::blobs::Blobs;
use crate::limits::Limits;
use crate::moves::{Moves, Start};
use crate::scan::Listing;
use crate::tree::{Folder, Node, Record, Stamp, Time};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Sorted by path.
    pub files: Vec<FileChange>,
    /// Changed, but not safe to undo: there is no copy, it is too large, or it may be older than the command.
    pub uncovered: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// Under the root that the snapshot was given.
    pub path: PathBuf,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    /// How many of the folders above it, from the nearest, were not there before the command.
    pub new_folders: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// A link's target, if it is one.
    pub bytes: Vec<u8>,
    /// Unix permission bits. On Windows 0o644, or 0o444 if read-only.
    pub mode: u32,
    pub symlink: bool,
}

pub struct Comparison<'a> {
    pub root: &'a Path,
    pub shown_root: &'a Path,
    pub before: &'a Listing,
    pub after: &'a Listing,
    pub since: Time,
    pub copies: &'a Blobs,
    pub limits: Limits,
}

/// A path, relative to the root, whose content may differ.
struct Candidate<'a> {
    path: PathBuf,
    before: Option<&'a Record>,
    after: Option<&'a Record>,
    /// One of the listings did not look here.
    unseen: bool,
    new_folders: usize,
}

enum Verdict {
    Same,
    Changed(Option<Entry>, Option<Entry>),
    Uncovered,
}

impl<'a> Comparison<'a> {
    pub fn run(&self) -> Changes {
        let mut candidates = Vec::new();
        self.compare(Path::new(""), Some(&self.before.tree), Some(&self.after.tree), false, 0, &mut candidates);
        // What was destroyed has the first claim on memory.
        candidates.sort_by_key(|candidate| candidate.before.is_none());

        let moves = self.after.repositories.iter().map(|(top, after)| {
            let before = self.before.repositories.get(top);
            (top.as_path(), Moves::between(before.map(|before| &*before.history), after))
        });
        let moves: HashMap<_, _> = moves.collect();
        let copied = || self.before.tree.records().filter(|record| record.copy.is_some());
        let identities = LazyCell::new(|| copied().map(|record| record.stamp.identity()).collect::<HashSet<_>>());
        let contents = LazyCell::new(|| copied().filter_map(|record| record.copy).collect::<HashSet<_>>());

        let mut changes = Changes::default();
        let mut room = self.limits.changes_bytes;
        let mut all_restorable = true;
        for candidate in &candidates {
            let path = self.root.join(&candidate.path);
            let moves = path.ancestors().skip(1).find_map(|folder| moves.get(folder));
            // An ignored file is not git's, even when git overwrites it or takes it away.
            let moves = moves.filter(|_| !candidate.before.is_some_and(|before| before.ignored));
            // An older file may be deleted by an undo only if it is a covered file renamed or copied.
            let is_covered_elsewhere = |stamp: &Stamp, bytes: &[u8]| {
                all_restorable
                    && (identities.contains(&stamp.identity())
                        || (stamp.is_born_after(self.since) && contents.contains(blake3::hash(bytes).as_bytes())))
            };
            let shown = self.shown_root.join(&candidate.path);
            match self.judge(candidate, &path, moves, is_covered_elsewhere) {
                Verdict::Same => {}
                Verdict::Changed(before, after) if let Some(left) = room.checked_sub(size(&before) + size(&after)) => {
                    room = left;
                    changes.files.push(FileChange { path: shown, before, after, new_folders: candidate.new_folders });
                }
                _ => {
                    all_restorable &= candidate.before.is_none_or(|before| before.copy.is_none());
                    changes.uncovered.push(shown);
                }
            }
        }
        changes.files.sort_by(|a, b| a.path.cmp(&b.path));
        changes.uncovered.sort();
        changes
    }

    fn compare(
        &self,
        path: &Path,
        before: Option<&'a Folder>,
        after: Option<&'a Folder>,
        unseen: bool,
        new_folders: usize,
        found: &mut Vec<Candidate<'a>>,
    ) {
        let [mut olds, mut news] = [before, after].map(|folder| folder.into_iter().flat_map(|it| &it.0).peekable());
        while let Some(name) = [olds.peek(), news.peek()].into_iter().flatten().map(|&(name, _)| name).min() {
            let nodes = [&mut olds, &mut news].map(|side| side.next_if(|(it, _)| it == name).map(|(_, node)| node));
            let unseen = unseen || nodes.iter().flatten().any(|node| !node.is_covered());
            let [before, after] = nodes.map(|node| if let Some(Node::File(it)) = node { Some(it) } else { None });
            let may_differ = match (before, after) {
                (Some(before), Some(after)) => before.stamp != after.stamp || before.copy != after.copy,
                (None, Some(after)) => !unseen || after.stamp.is_changed_after(self.since),
                (before, None) => before.is_some(),
            };
            if may_differ {
                found.push(Candidate { path: path.join(name), before, after, unseen, new_folders });
            }
            let [before, after] = nodes.map(|node| if let Some(Node::Folder(it)) = node { Some(it) } else { None });
            if before.is_some() || after.is_some() {
                let new_folders = if before.is_none() && !unseen { new_folders + 1 } else { 0 };
                self.compare(&path.join(name), before, after, unseen, new_folders, found);
            }
        }
    }

    fn judge(
        &self,
        candidate: &Candidate,
        path: &Path,
        moves: Option<&Moves>,
        is_covered_elsewhere: impl Fn(&Stamp, &[u8]) -> bool,
    ) -> Verdict {
        let Some((before, after)) = self.contents(candidate, path) else {
            return if moves.is_some_and(|moves| moves.touch(path)) { Verdict::Same } else { Verdict::Uncovered };
        };
        if let (None, Some(record), Some(entry)) = (&before, candidate.after, &after)
            && !record.stamp.is_made_after(self.since)
        {
            let is_safe = is_covered_elsewhere(&record.stamp, &entry.bytes);
            return if is_safe { Verdict::Changed(None, after) } else { Verdict::Uncovered };
        }
        if before == after {
            return Verdict::Same;
        }
        match moves.and_then(|moves| moves.replay(path, before.as_ref(), after.as_ref())) {
            Some(Start::Final) => Verdict::Same,
            Some(Start::From(brought)) => Verdict::Changed(brought, after),
            None => Verdict::Changed(before, after),
        }
    }

    /// `None` if either side is unknown.
    fn contents(&self, candidate: &Candidate, path: &Path) -> Option<(Option<Entry>, Option<Entry>)> {
        if candidate.unseen {
            return None;
        }
        let entry = |record: &Record, bytes| Entry { bytes, mode: record.stamp.mode, symlink: record.stamp.symlink };
        let before = match candidate.before {
            Some(record) => Some(entry(record, self.copies.read(&record.copy?.into()).ok()?)),
            None => None,
        };
        let after = match candidate.after {
            Some(record) => Some(entry(record, record.stamp.read(path, self.limits.file_bytes)?)),
            None => None,
        };
        Some((before, after))
    }
}

fn size(entry: &Option<Entry>) -> u64 {
    entry.as_ref().map_or(0, |entry| entry.bytes.len() as u64)
}
