//! What a folder held at one moment.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Nanoseconds since 1970.
pub type Time = i64;
/// What stays the same when a file is renamed.
pub type Identity = (u64, Option<Time>);
const SECOND: Time = 1_000_000_000;

/// Sorted by name.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Folder(pub Vec<(OsString, Node)>);

#[derive(PartialEq, Serialize, Deserialize)]
pub enum Node {
    File(Record),
    Folder(Folder),
    /// There, but not looked into: dependencies, a cache, unreadable, or not a plain file.
    Unseen,
    /// Left out by an ignore rule. `own` if it may be the user's work, and not output.
    Ignored {
        folder: bool,
        own: bool,
    },
    /// An ignored file that is left out for its content. The stamp spares reading it again.
    Output(Stamp),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub stamp: Stamp,
    /// The hash of the file's copy, if it has one.
    pub copy: Option<[u8; 32]>,
    /// The copy was made late enough that any further write changes the stamp.
    pub settled: bool,
    /// Git ignores it and does not track it.
    pub ignored: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub mode: u32,
    pub symlink: bool,
    modified: Time,
    /// Unlike `modified`, programs cannot set it back on Unix.
    changed: Time,
    born: Option<Time>,
    inode: u64,
}

impl Node {
    pub fn is_covered(&self) -> bool {
        matches!(self, Node::File(_) | Node::Folder(_))
    }

    /// For one without a copy: whether it may be the user's work.
    pub fn may_be_own(&self) -> bool {
        matches!(self, Node::File(_) | Node::Output(_) | Node::Ignored { own: true, .. })
    }
}

impl Folder {
    pub fn get(&self, name: &OsStr) -> Option<&Node> {
        self.0.binary_search_by(|(other, _)| other.as_os_str().cmp(name)).ok().map(|index| &self.0[index].1)
    }

    /// `path` is relative to this folder.
    pub fn find(&self, path: &Path) -> Option<&Node> {
        let mut names = path.iter();
        match (self.get(names.next()?)?, names.as_path()) {
            (node, rest) if rest.as_os_str().is_empty() => Some(node),
            (Node::Folder(folder), rest) => folder.find(rest),
            _ => None,
        }
    }

    pub fn records(&self) -> Box<dyn Iterator<Item = &Record> + '_> {
        Box::new(self.0.iter().flat_map(|(_, node)| match node {
            Node::File(record) => Box::new(std::iter::once(record)),
            Node::Folder(folder) => folder.records(),
            Node::Unseen | Node::Ignored { .. } | Node::Output(_) => Box::new(std::iter::empty()),
        }))
    }

    /// Calls `visit` with the path, under `path`, of each file or folder that has no copy.
    pub fn each_left_out(&self, path: &Path, visit: &mut impl FnMut(PathBuf, &Node)) {
        for (name, node) in &self.0 {
            match node {
                Node::Folder(folder) => folder.each_left_out(&path.join(name), visit),
                Node::File(Record { copy: Some(_), .. }) | Node::Unseen => {}
                _ => visit(path.join(name), node),
            }
        }
    }

    pub fn ignored_folders(&self, root: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        self.each_left_out(root, &mut |path, node| {
            found.extend(matches!(node, Node::Ignored { folder: true, .. }).then_some(path));
        });
        found
    }

    /// Adds the files that have no copy to `found`, with paths under `path`.
    pub fn uncopied<'a>(&'a mut self, path: &Path, found: &mut Vec<(PathBuf, &'a mut Record)>) {
        for (name, node) in &mut self.0 {
            match node {
                Node::File(record) if record.copy.is_none() => found.push((path.join(name), record)),
                Node::Folder(folder) => folder.uncopied(&path.join(name), found),
                _ => {}
            }
        }
    }
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        let modified = metadata.modified().map_or(0, time);
        #[cfg(unix)]
        let (mode, changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let changed = metadata.ctime().saturating_mul(SECOND).saturating_add(metadata.ctime_nsec());
            (metadata.mode() & 0o7777, changed, metadata.ino())
        };
        // A listing has no file ids on Windows. Size and time stand in: they too survive a rename.
        #[cfg(not(unix))]
        let (mode, changed, inode) =
            (if metadata.permissions().readonly() { 0o444 } else { 0o644 }, modified, modified as u64 ^ metadata.len());
        let born = metadata.created().ok().map(time);
        Stamp { size: metadata.len(), mode, symlink: metadata.is_symlink(), modified, changed, born, inode }
    }

    /// Whether a write after `now` must get another timestamp. Whole seconds suggest FAT or HFS+.
    pub fn is_settled(&self, now: Time) -> bool {
        let granularity = if self.changed % SECOND == 0 { 3 * SECOND } else { SECOND / 20 };
        self.changed.saturating_add(granularity) < now
    }

    /// A move within a disk keeps both times, and a move between disks keeps the modification time.
    pub fn is_made_after(&self, moment: Time) -> bool {
        self.modified > moment && self.born.is_none_or(|born| born > moment)
    }

    pub fn is_born_after(&self, moment: Time) -> bool {
        self.born.is_some_and(|born| born > moment)
    }

    pub fn is_changed_after(&self, moment: Time) -> bool {
        self.changed > moment
    }

    /// Whether it has surely been as it is since before `moment`.
    pub fn is_untouched_since(&self, moment: Time) -> bool {
        let is_coarse = self.changed % SECOND == 0;
        self.changed < moment && !self.is_born_after(moment) && (!is_coarse || self.is_settled(moment))
    }

    pub fn identity(&self) -> Identity {
        (self.inode, self.born)
    }

    /// The file's content, or a link's target. `None` if it is unreadable or larger than `limit`.
    pub fn read(&self, path: &Path, limit: u64) -> Option<Vec<u8>> {
        if self.symlink {
            return Some(fs::read_link(path).ok()?.into_os_string().into_encoded_bytes());
        }
        if self.size > limit {
            return None;
        }
        let mut bytes = Vec::with_capacity(self.size as usize + 1);
        File::open(path).ok()?.take(limit + 1).read_to_end(&mut bytes).ok()?;
        (bytes.len() as u64 <= limit).then_some(bytes)
    }
}

pub fn now() -> Time {
    time(SystemTime::now())
}

pub fn time(time: SystemTime) -> Time {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos().try_into().unwrap_or(Time::MAX))
}

pub fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
