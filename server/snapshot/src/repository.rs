//! What a git repository tracks and where it has been. Git is asked only when its files have changed.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_process::git;
use serde::{Deserialize, Serialize};

use crate::tree::Stamp;

pub struct Repository {
    pub top: PathBuf,
    pub exclude_file: PathBuf,
    index: Option<Stamp>,
    tracked: Arc<Tracked>,
    refs: [Option<Stamp>; 6],
    pub history: Arc<History>,
}

/// The output of `ls-files -z`, which is sorted, and where each path in it starts.
struct Tracked {
    listing: Vec<u8>,
    starts: Vec<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// Where HEAD has been, newest first.
    pub reflog: Vec<Visit>,
    /// Newest first.
    pub stashes: Vec<String>,
    /// The tree that the latest merge wrote into the folder, conflict markers included.
    pub auto_merge: Option<(String, Option<Stamp>)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Visit {
    pub commit: String,
    date: String,
    pub reason: String,
}

impl Repository {
    /// `None` unless `top` is the top folder of a repository, submodule or worktree.
    pub fn at(top: &Path, earlier: Option<&Repository>) -> Option<Repository> {
        let dot_git = top.join(".git");
        let own = if dot_git.is_dir() { dot_git } else { top.join(line(&dot_git)?.strip_prefix("gitdir: ")?) };
        let common = own.join(line(&own.join("commondir")).unwrap_or_default());
        let stamp = |folder: &Path, name| fs::metadata(folder.join(name)).ok().map(|metadata| Stamp::of(&metadata));

        let auto_merge = stamp(&own, "AUTO_MERGE");
        let refs = [
            Some(stamp(&own, "HEAD")?),
            stamp(&own, "logs/HEAD"),
            stamp(&common, "logs/refs/stash"),
            stamp(&own, "reftable/tables.list"),
            stamp(&common, "reftable/tables.list"),
            auto_merge,
        ];
        let index = stamp(&own, "index");
        let tracked = match earlier {
            Some(earlier) if earlier.index == index => Arc::clone(&earlier.tracked),
            _ => Arc::new(Tracked::ask(top)),
        };
        let history = match earlier {
            Some(earlier) if earlier.refs == refs => Arc::clone(&earlier.history),
            _ => Arc::new(History::ask(top, auto_merge)),
        };
        Some(Repository { top: top.into(), exclude_file: common.join("info/exclude"), index, tracked, refs, history })
    }

    /// Whether git tracks `path` or anything in it.
    pub fn tracks(&self, path: &Path) -> bool {
        let name = name_in(&self.top, path);
        [b"\0", b"/"].iter().any(|end| self.tracked.has_prefix(&[&name, &end[..]].concat()))
    }
}

impl Tracked {
    fn ask(top: &Path) -> Tracked {
        let listing = git(top, &["ls-files", "-z"]).unwrap_or_default();
        let starts = (0..listing.len()).filter(|&at| at == 0 || listing[at - 1] == 0).collect();
        Tracked { listing, starts }
    }

    fn has_prefix(&self, prefix: &[u8]) -> bool {
        let first = self.starts.partition_point(|&start| &self.listing[start..] < prefix);
        self.starts.get(first).is_some_and(|&start| self.listing[start..].starts_with(prefix))
    }
}

impl History {
    fn ask(top: &Path, auto_merge: Option<Stamp>) -> History {
        let reflog = lines(top, &["log", "-g", "-n1000", "--date=unix", "--format=%H %gd %gs", "HEAD", "--"]);
        let visit = |line: &String| {
            let mut fields = line.splitn(3, ' ').map(String::from);
            Some(Visit { commit: fields.next()?, date: fields.next()?, reason: fields.next()? })
        };
        History {
            reflog: reflog.iter().filter_map(visit).collect(),
            stashes: lines(top, &["rev-list", "-g", "refs/stash", "--"]),
            auto_merge: lines(top, &["rev-parse", "--verify", "AUTO_MERGE"]).pop().map(|tree| (tree, auto_merge)),
        }
    }
}

/// `path` as the repository at `top` spells it.
pub fn name_in(top: &Path, path: &Path) -> Vec<u8> {
    let parts = path.strip_prefix(top).unwrap_or(path).iter().map(OsStr::as_encoded_bytes);
    parts.collect::<Vec<_>>().join(&b'/')
}

pub fn lines(top: &Path, args: &[&str]) -> Vec<String> {
    String::from_utf8_lossy(&git(top, args).unwrap_or_default()).lines().map(String::from).collect()
}

fn line(file: &Path) -> Option<String> {
    file.is_file().then(|| fs::read_to_string(file).ok())?.map(|text| text.trim_end().into())
}
