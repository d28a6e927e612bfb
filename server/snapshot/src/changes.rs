//! Turns two listings into changes that are safe to undo.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::blobs::Blobs;
use crate::inventory::Inventory;
use crate::limits::Limits;
use crate::moves::{Moves, Start};
use crate::repository::History;
use crate::scan::Listing;
use crate::tree::{Folder, Identity, Node, Record, Stamp, Time};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Sorted by path.
    pub files: Vec<FileChange>,
    /// Changed, but not safe to undo: there is no copy, it is too large, or it may be older than the command.
    pub uncovered: Vec<PathBuf>,
    /// Ignored files that are gone, have no copy, and may have been the user's work.
    pub lost: Vec<PathBuf>,
    /// Of an interrupted command: written since, by it or by anyone.
    pub late: Vec<PathBuf>,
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
    pub before: &'a Folder,
    pub histories: &'a HashMap<PathBuf, Arc<History>>,
    pub inventory: &'a Inventory,
    /// Files that were there before the command, and may lie anywhere.
    pub watched: &'a [PathBuf],
    pub after: &'a Listing,
    pub since: Time,
    /// When an interrupted command was last seen to run.
    pub until: Option<Time>,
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

/// A file that had no copy, and is no longer where it was.
struct Gone {
    /// Relative to the root.
    path: PathBuf,
    identity: Option<Identity>,
    /// It may have been the user's work, and is no candidate.
    is_news: bool,
}

enum Verdict {
    Same,
    Changed(Option<Entry>, Option<Entry>),
    Uncovered,
}

impl<'a> Comparison<'a> {
    pub fn run(&self) -> Changes {
        let mut candidates = Vec::new();
        self.compare(Path::new(""), Some(self.before), Some(&self.after.tree), false, 0, &mut candidates);
        // What was destroyed has the first claim on memory.
        candidates.sort_by_key(|candidate| candidate.before.is_none());

        let moves = self
            .after
            .repositories
            .iter()
            .map(|(top, after)| (top.as_path(), Moves::between(self.histories.get(top).map(Arc::as_ref), after)));
        let moves: HashMap<_, _> = moves.collect();
        let copied = || self.before.records().filter(|record| record.copy.is_some());
        let identities = LazyCell::new(|| copied().map(|record| record.stamp.identity()).collect::<HashSet<_>>());
        let contents = LazyCell::new(|| copied().filter_map(|record| record.copy).collect::<HashSet<_>>());

        let gone = self.gone_without_copy();
        // A file that is moved in and then replaced, as `sed -i` does, looks just like a new one.
        let may_have_moved_in = LazyCell::new(|| {
            let arrived: HashSet<_> = candidates.iter().filter_map(|it| Some(it.after?.stamp.identity())).collect();
            gone.iter().any(|gone| gone.identity.is_none_or(|identity| !arrived.contains(&identity)))
                || self.watched.iter().any(|path| path.symlink_metadata().is_err() && !self.was_listed(path))
                || self.inventory.is_stirred_after(self.since)
        });

        let sources: HashMap<_, _> = gone.iter().filter_map(|gone| Some((gone.identity?, &gone.path))).collect();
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
            let is_late = |after: &Record| self.until.is_some_and(|until| !after.stamp.is_untouched_since(until));
            match self.judge(candidate, &path, moves, is_covered_elsewhere) {
                Verdict::Same => {}
                _ if candidate.after.is_some_and(is_late) => changes.late.push(shown),
                Verdict::Changed(None, Some(new))
                    if candidate.after.is_some_and(|after| !is_covered_elsewhere(&after.stamp, &new.bytes))
                        && (!all_restorable || *may_have_moved_in) =>
                {
                    changes.uncovered.push(shown);
                }
                Verdict::Changed(before, after) if let Some(left) = room.checked_sub(size(&before) + size(&after)) => {
                    room = left;
                    // It was moved over a covered file. An undo that brings that one back must put this one back too.
                    let moved =
                        candidate.after.filter(|after| before.is_some() && !after.stamp.is_made_after(self.since));
                    if let Some(source) = moved.and_then(|after| sources.get(&after.stamp.identity())) {
                        let path = self.shown_root.join(source);
                        changes.files.push(FileChange { path, before: after.clone(), after: None, new_folders: 0 });
                    }
                    changes.files.push(FileChange { path: shown, before, after, new_folders: candidate.new_folders });
                }
                _ => {
                    all_restorable &= candidate.before.is_none_or(|before| before.copy.is_none());
                    changes.uncovered.push(shown);
                }
            }
        }
        changes.files.sort_by(|a, b| a.path.cmp(&b.path));
        let has_change = |path: &PathBuf| changes.files.binary_search_by(|change| change.path.cmp(path)).is_ok();
        let lost = gone.iter().filter(|gone| gone.is_news).map(|gone| self.shown_root.join(&gone.path));
        changes.lost = lost.filter(|path| !has_change(path)).collect();
        changes.uncovered.sort();
        changes.lost.sort();
        changes.late.sort();
        changes
    }

    fn gone_without_copy(&self) -> Vec<Gone> {
        let (mut gone, mut own_folders) = (Vec::new(), HashSet::new());
        self.before.each_left_out(Path::new(""), &mut |path, node| {
            let identity = match node {
                Node::Ignored { folder: true, own } => return own_folders.extend(own.then_some(path)),
                Node::File(Record { stamp, .. }) | Node::Output(stamp) => Some(stamp.identity()),
                _ => None,
            };
            if self.after.tree.find(&path).is_none() && self.root.join(&path).symlink_metadata().is_err() {
                gone.push(Gone { path, identity, is_news: node.may_be_own() && !node.is_covered() });
            }
        });
        for (path, identity) in self.inventory.gone() {
            let path = path.strip_prefix(self.root).unwrap_or(&path).to_owned();
            let is_news = path.ancestors().any(|folder| own_folders.contains(folder));
            gone.push(Gone { path, identity: Some(identity), is_news });
        }
        gone
    }

    /// Whether the listing before the command can say what became of `path`.
    fn was_listed(&self, path: &Path) -> bool {
        let Ok(path) = path.strip_prefix(self.shown_root) else { return false };
        !matches!(path.ancestors().find_map(|path| self.before.find(path)), None | Some(Node::Unseen))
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
