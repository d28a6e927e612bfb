//! The baseline of one workspace.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::changes::{Changes, Comparison};
use crate::limits::{Limits, Uncovered};
use crate::rules::IgnoreFiles;
use crate::scan::{Listing, Scan};
use crate::store::{Store, size_on_disk};
use crate::tree::{Time, now};

/// More threads than this only queue up in the file system.
static THREADS: LazyLock<ThreadPool> = LazyLock::new(|| {
    let count = thread::available_parallelism().map_or(1, usize::from).min(8);
    ThreadPoolBuilder::new().num_threads(count).stack_size(8 << 20).build().expect("threads to scan with")
});

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Files that are too large to copy, or unreadable.
    pub skipped: Vec<PathBuf>,
}

/// Copies of one workspace's files, to compare with after a command.
pub struct Snapshot {
    root: PathBuf,
    store_folder: PathBuf,
    left_out: Vec<PathBuf>,
    limits: Limits,
    ignore_files: IgnoreFiles,
    baseline: Option<Baseline>,
}

struct Baseline {
    /// With links resolved, as git sees it.
    root: PathBuf,
    store: Store,
    listing: Listing,
    /// When the listing began. `None` while it is not up to date.
    taken: Option<Time>,
}

impl Snapshot {
    /// Does no I/O. Give every workspace the same `store`: its size is capped over all of them.
    pub fn new(root: PathBuf, store: PathBuf) -> Snapshot {
        let (limits, ignore_files) = Default::default();
        Snapshot { root, left_out: vec![store.clone()], store_folder: store, limits, ignore_files, baseline: None }
    }

    /// Leaves out a folder, such as Emendo's own data, should it lie inside the workspace.
    pub fn without(mut self, folder: PathBuf) -> Snapshot {
        self.left_out.push(folder);
        self
    }

    pub fn with_limits(self, limits: Limits) -> Snapshot {
        Snapshot { limits, ..self }
    }

    /// Brings the baseline up to date. What was copied before `stop` is set need not be copied again.
    pub fn refresh(&mut self, stop: &AtomicBool) -> Result<Coverage, Uncovered> {
        let mut baseline = match self.baseline.take() {
            Some(baseline) if baseline.store.is_intact() => Baseline { taken: None, ..baseline },
            _ => self.load()?,
        };
        let coverage = THREADS.install(|| {
            let taken = now();
            let listing = self.scan(&baseline, false, stop)?;
            let skipped = self.advance(&mut baseline, listing, stop)?;
            baseline.store.wait_for_file_clock(taken).map_err(|cause| self.store_failure(cause))?;
            baseline.taken = Some(taken);
            Ok(Coverage { skipped })
        });
        self.baseline = Some(baseline);
        coverage
    }

    /// What differs since `refresh`. The baseline then moves on.
    pub fn changes(&mut self) -> Result<Changes, Uncovered> {
        let mut baseline = self.baseline.take().ok_or(Uncovered::NoBaseline)?;
        let changes = THREADS.install(|| {
            let since = baseline.taken.take().ok_or(Uncovered::NoBaseline)?;
            let (taken, never) = (now(), AtomicBool::new(false));
            let listing = self.scan(&baseline, true, &never)?;
            let comparison = Comparison {
                root: &baseline.root,
                shown_root: &self.root,
                before: &baseline.listing,
                after: &listing,
                since,
                copies: &baseline.store.copies,
                limits: self.limits,
            };
            let changes = comparison.run();
            // These changes can be undone even if there is no room for new copies. The next refresh says so.
            if listing.bytes <= self.limits.workspace_bytes && self.advance(&mut baseline, listing, &never).is_ok() {
                baseline.taken = Some(taken);
            }
            Ok(changes)
        });
        self.baseline = Some(baseline);
        changes
    }

    fn load(&self) -> Result<Baseline, Uncovered> {
        let unreadable = |cause| Uncovered::Unreadable { folder: self.root.clone(), cause };
        let root = dunce::canonicalize(&self.root).map_err(unreadable)?;
        let (store, tree) = Store::join(&self.store_folder, &root).map_err(|cause| self.store_failure(cause))?;
        Ok(Baseline { root, store, listing: Listing { tree, ..Listing::default() }, taken: None })
    }

    fn scan(&self, baseline: &Baseline, after_command: bool, stop: &AtomicBool) -> Result<Listing, Uncovered> {
        let left_out: Vec<_> = self.left_out.iter().filter_map(|folder| dunce::canonicalize(folder).ok()).collect();
        let workspace_bytes = if after_command { u64::MAX } else { self.limits.workspace_bytes };
        let scan = Scan {
            root: &baseline.root,
            left_out: &left_out,
            earlier: &baseline.listing,
            after_command,
            ignore_files: &self.ignore_files,
            limits: Limits { workspace_bytes, ..self.limits },
            stop,
        };
        scan.run()
    }

    /// Makes `new` the baseline, copying what it lacks. Returns the files left without a copy.
    fn advance(&self, baseline: &mut Baseline, mut new: Listing, stop: &AtomicBool) -> Result<Vec<PathBuf>, Uncovered> {
        let Limits { file_bytes, store_bytes, .. } = self.limits;
        let Baseline { root, store, listing, .. } = baseline;
        let mut files = Vec::new();
        new.tree.uncopied(Path::new(""), &mut files);
        let sizes = files.iter().map(|(_, record)| record.stamp.size).filter(|size| *size <= file_bytes);
        let room = store.make_room(sizes.map(size_on_disk).sum(), new.bytes, store_bytes);
        let _room =
            room.map_err(|cause| self.store_failure(cause))?.ok_or(Uncovered::StoreFull { limit: store_bytes })?;

        let copied = files.par_iter_mut().try_for_each(|(path, record)| {
            if stop.load(Relaxed) {
                return Err(Uncovered::Stopped);
            }
            let settled = record.stamp.is_settled(now());
            if let Some(bytes) = record.stamp.read(&root.join(path), file_bytes) {
                let hash = store.copies.cache(&bytes).map_err(|cause| self.store_failure(cause))?;
                (record.copy, record.settled) = (Some(hash.into()), settled);
            }
            Ok(())
        });
        let skipped = files.iter().filter(|(_, record)| record.copy.is_none());
        let skipped = skipped.map(|(path, _)| self.root.join(path)).collect();
        if new.tree != listing.tree {
            store.save(&new.tree).map_err(|cause| self.store_failure(cause))?;
        }
        *listing = new;
        copied.map(|()| skipped)
    }

    fn store_failure(&self, cause: io::Error) -> Uncovered {
        Uncovered::Store { folder: self.store_folder.clone(), cause }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::tree::{Node, Stamp};

    /// The test's own disk may have fine timestamps, so this gives the baseline the stamp that a coarse one would.
    #[test]
    fn a_write_within_the_tick_of_the_copy_is_seen() {
        let [root, store] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let file = root.path().join("a");
        fs::write(&file, "old").unwrap();
        let mut snapshot = Snapshot::new(root.path().into(), store.path().into());
        snapshot.refresh(&AtomicBool::new(false)).unwrap();

        fs::write(&file, "new").unwrap();
        let written = file.metadata().unwrap();
        let [(_, Node::File(record))] = &mut snapshot.baseline.as_mut().unwrap().listing.tree.0[..] else { panic!() };
        record.stamp = Stamp::of(&written);
        record.settled = record.stamp.is_settled(crate::tree::time(written.modified().unwrap()) + 10_000_000);
        assert_eq!(snapshot.changes().unwrap().files[0].before.as_ref().unwrap().bytes, b"old");
    }
}
