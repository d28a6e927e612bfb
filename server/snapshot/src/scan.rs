//! Lists a workspace, without reading its files.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use crate::ignored::{FILES_IN_A_FOLDER, Kind};
use crate::limits::{Limits, Uncovered};
use crate::repository::{History, Repository};
use crate::rules::{IgnoreFiles, Rules, holds_dependencies, is_named_like_output};
use crate::store::size_on_disk;
use crate::tree::{Folder, Node, Record, Stamp, is_gone};

/// Deeper folders stay unseen, which bounds the recursion.
const DEPTH: usize = 100;

#[derive(Default)]
pub struct Listing {
    pub tree: Folder,
    /// By their top folders.
    pub repositories: HashMap<PathBuf, Arc<Repository>>,
    /// What copies of the files take on disk.
    pub bytes: u64,
}

impl Listing {
    pub fn histories(&self) -> HashMap<PathBuf, Arc<History>> {
        self.repositories.iter().map(|(top, repository)| (top.clone(), Arc::clone(&repository.history))).collect()
    }
}

pub struct Scan<'a> {
    pub root: &'a Path,
    pub left_out: &'a [PathBuf],
    pub earlier: &'a Listing,
    /// Then all that `earlier` covers is followed, even if it is ignored by now, so that it does not look deleted.
    pub after_command: bool,
    pub ignore_files: &'a IgnoreFiles,
    pub limits: Limits,
    pub stop: &'a AtomicBool,
}

impl Scan<'_> {
    pub fn run(self) -> Result<Listing, Uncovered> {
        let walk = Walk { scan: self, entries: 0.into(), bytes: 0.into(), repositories: Mutex::default() };
        let tree = walk.folder(walk.scan.root, Some(&walk.scan.earlier.tree), walk.rules_above_root(), 0)?;
        let repositories = walk.repositories.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Listing { tree, repositories, bytes: walk.bytes.into_inner() })
    }
}

struct Walk<'a> {
    scan: Scan<'a>,
    entries: AtomicUsize,
    bytes: AtomicU64,
    repositories: Mutex<HashMap<PathBuf, Arc<Repository>>>,
}

impl Walk<'_> {
    /// The rules of a repository around the workspace, unless it ignores the whole workspace.
    fn rules_above_root(&self) -> Rules {
        let root = self.scan.root;
        let tops = root.ancestors().enumerate().filter(|(_, folder)| folder.join(".git").exists());
        let Some((height, top)) = tops.take(1).find(|(height, _)| *height > 0) else { return Rules::default() };
        let Some(mut rules) = self.repository_rules(top) else { return Rules::default() };
        let way_down: Vec<_> = root.ancestors().take(height + 1).collect();
        for step in way_down.windows(2).rev() {
            rules.enter(step[1], |_| true, self.scan.ignore_files);
            rules.ignored = rules.ignores(step[0], true);
        }
        if rules.ignored && !rules.tracks(root) { Rules::default() } else { rules }
    }

    fn repository_rules(&self, top: &Path) -> Option<Rules> {
        let repository = Arc::new(Repository::at(top, self.scan.earlier.repositories.get(top).map(Arc::as_ref))?);
        self.repositories.lock().unwrap_or_else(PoisonError::into_inner).insert(top.into(), Arc::clone(&repository));
        Some(Rules::of_repository(repository, self.scan.ignore_files))
    }

    fn folder(&self, path: &Path, known: Option<&Folder>, mut rules: Rules, depth: usize) -> Result<Folder, Uncovered> {
        let entries = match self.list(path) {
            Err(cause) if !is_gone(&cause) => return Err(Uncovered::Unreadable { folder: path.into(), cause }),
            entries => entries.unwrap_or_default(),
        };
        self.check_limits()?;
        let has = |name: &str| entries.binary_search_by(|(other, _)| other.as_os_str().cmp(name.as_ref())).is_ok();
        if let Some(inner) = has(".git").then(|| self.repository_rules(path)).flatten() {
            rules = inner;
        } else if depth > 0 && rules.is_marked_as_cache(path, has) {
            (rules.ignored, rules.cache) = (true, true);
        }
        rules.enter(path, has, self.scan.ignore_files);

        let mut nodes = Vec::with_capacity(entries.len());
        let mut subfolders = Vec::new();
        let mut child = path.join("-");
        let mut ignored_files = Vec::new();
        for (name, entry) in &entries {
            child.set_file_name(name);
            let known = known.and_then(|known| known.get(name));
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let ignored = rules.ignores(&child, is_folder);
            let unwanted = ignored && !rules.tracks(&child);
            let wanted = !unwanted || (self.scan.after_command && known.is_some_and(Node::is_covered));
            if name.eq_ignore_ascii_case(".git") {
                continue;
            } else if wanted && !is_folder {
                nodes.extend(self.file(entry, known, unwanted).map(|node| (name.clone(), node)));
                continue;
            }
            let node = if is_folder && self.scan.left_out.contains(&child) {
                Node::Unseen
            } else if wanted && depth < DEPTH {
                subfolders.push((nodes.len(), child.clone(), known, ignored));
                Node::Unseen
            } else if rules.cache || (is_folder && holds_dependencies(&child)) {
                Node::Unseen
            } else if is_folder {
                Node::Ignored { folder: true, own: !rules.ignored && !is_named_like_output(&child) }
            } else {
                let kind = rules.kind_of(&child, depth == 0, has);
                if matches!(kind, Kind::Private | Kind::Unknown) {
                    ignored_files.push((nodes.len(), entry, known, kind));
                }
                Node::Ignored { folder: false, own: kind != Kind::Generated }
            };
            nodes.push((name.clone(), node));
        }
        if ignored_files.len() > FILES_IN_A_FOLDER {
            ignored_files.retain(|(.., kind)| *kind == Kind::Private);
        }
        for (index, entry, known, kind) in ignored_files {
            nodes[index].1 = self.ignored_file(entry, known, kind);
        }
        // They keep the folder open.
        drop(entries);
        self.check_limits()?;

        let listed = subfolders.into_par_iter().map(|(index, path, known, ignored)| {
            let known = if let Some(Node::Folder(known)) = known { Some(known) } else { None };
            let mut rules = rules.clone();
            rules.ignored = ignored;
            match self.folder(&path, known, rules, depth + 1) {
                Err(Uncovered::Unreadable { .. }) => Ok((index, Node::Unseen)),
                listed => Ok((index, Node::Folder(listed?))),
            }
        });
        for (index, node) in listed.collect::<Result<Vec<_>, Uncovered>>()? {
            nodes[index].1 = node;
        }
        Ok(Folder(nodes))
    }

    /// Sorted, and cut short past the limit.
    fn list(&self, path: &Path) -> io::Result<Vec<(OsString, DirEntry)>> {
        let entries = fs::read_dir(path)?.take(self.scan.limits.entries + 1);
        let mut entries: Vec<_> =
            entries.map(|entry| entry.map(|entry| (entry.file_name(), entry))).collect::<io::Result<_>>()?;
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        self.entries.fetch_add(entries.len(), Relaxed);
        Ok(entries)
    }

    fn file(&self, entry: &DirEntry, known: Option<&Node>, ignored: bool) -> Option<Node> {
        match stamp_of(entry) {
            Ok(Some(stamp)) => Some(self.record(stamp, known, ignored)),
            Err(error) if is_gone(&error) => None,
            _ => Some(Node::Unseen),
        }
    }

    fn ignored_file(&self, entry: &DirEntry, known: Option<&Node>, kind: Kind) -> Node {
        let Ok(Some(stamp)) = stamp_of(entry) else { return Node::Unseen };
        match known {
            Some(Node::Output(earlier)) if *earlier == stamp => Node::Output(stamp),
            Some(Node::File(earlier)) if earlier.ignored && earlier.stamp == stamp && earlier.copy.is_some() => {
                self.record(stamp, known, true)
            }
            _ if self.scan.after_command && kind == Kind::Unknown => Node::Ignored { folder: false, own: true },
            _ if kind.is_handwritten(&entry.path(), &stamp) => self.record(stamp, known, true),
            _ => Node::Output(stamp),
        }
    }

    fn record(&self, stamp: Stamp, known: Option<&Node>, ignored: bool) -> Node {
        if stamp.size <= self.scan.limits.file_bytes {
            self.bytes.fetch_add(size_on_disk(stamp.size), Relaxed);
        }
        Node::File(match known {
            Some(Node::File(known)) if known.settled && known.stamp == stamp => Record { ignored, ..*known },
            _ => Record { stamp, copy: None, settled: false, ignored },
        })
    }

    fn check_limits(&self) -> Result<(), Uncovered> {
        let Limits { entries, workspace_bytes, .. } = self.scan.limits;
        if self.scan.stop.load(Relaxed) {
            Err(Uncovered::Stopped)
        } else if self.entries.load(Relaxed) > entries {
            Err(Uncovered::TooManyFiles { limit: entries })
        } else if self.bytes.load(Relaxed) > workspace_bytes {
            Err(Uncovered::TooManyBytes { limit: workspace_bytes })
        } else {
            Ok(())
        }
    }
}

/// `None` unless it is a plain file or a link.
fn stamp_of(entry: &DirEntry) -> io::Result<Option<Stamp>> {
    let metadata = entry.metadata()?;
    Ok((metadata.is_file() || metadata.is_symlink()).then(|| Stamp::of(&metadata)))
}
