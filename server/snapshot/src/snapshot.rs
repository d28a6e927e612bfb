//! The baseline of one workspace.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::changes::{Changes, Comparison};
use crate::inventory::Inventory;
use crate::limits::{Limits, Uncovered};
use crate::repository::History;
use crate::rules::IgnoreFiles;
use crate::scan::{Listing, Scan};
use crate::store::{Store, size_on_disk};
use crate::trace::{Before, Trace};
use crate::tree::{Time, now};

/// More threads than this only queue up in the file system.
static THREADS: LazyLock<ThreadPool> = LazyLock::new(|| {
    let count = thread::available_parallelism().map_or(1, usize::from).min(8);
    ThreadPoolBuilder::new().num_threads(count).stack_size(8 << 20).build().expect("threads to scan with")
});

/// Copies of one workspace's files, to compare with after a command.
pub struct Snapshot {
    root: PathBuf,
    store_folder: PathBuf,
    left_out: Vec<PathBuf>,
    limits: Limits,
    ignore_files: IgnoreFiles,
    baseline: Option<Baseline>,
    watched: Vec<PathBuf>,
}

struct Baseline {
    /// With links resolved, as git sees it.
    root: PathBuf,
    store: Store,
    listing: Listing,
    inventory: Inventory,
    /// When the listing began. `None` while it is not up to date.
    taken: Option<Time>,
}

impl Snapshot {
    /// Does no I/O. Give every workspace the same `store`: its size is capped over all of them.
    pub fn new(root: PathBuf, store: PathBuf) -> Snapshot {
        let (limits, ignore_files, baseline, watched) = Default::default();
        Snapshot { root, left_out: vec![store.clone()], store_folder: store, limits, ignore_files, baseline, watched }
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
    pub fn refresh(&mut self, stop: &AtomicBool) -> Result<(), Uncovered> {
        let mut baseline = match self.baseline.take() {
            Some(baseline) if baseline.store.is_intact() => Baseline { taken: None, ..baseline },
            _ => self.load()?,
        };
        let refreshed = THREADS.install(|| {
            let taken = now();
            let listing = self.scan(&baseline, false, stop)?;
            self.advance(&mut baseline, listing, stop)?;
            let ignored = baseline.listing.tree.ignored_folders(&baseline.root);
            baseline.inventory = Inventory::of(ignored, std::mem::take(&mut baseline.inventory));
            baseline.store.wait_for_file_clock(taken).map_err(|cause| self.store_failure(cause))?;
            baseline.taken = Some(taken);
            Ok(())
        });
        self.baseline = Some(baseline);
        refreshed
    }

    /// The files and folders that have no copy, and may be the user's work and not output.
    pub fn at_risk(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        if let Some(Baseline { listing, .. }) = &self.baseline {
            listing.tree.each_left_out(&self.root, &mut |path, node| found.extend(node.may_be_own().then_some(path)));
        }
        found
    }

    /// If one of these is gone after the next command, and has no copy, no new file counts as made by it.
    pub fn watch(&mut self, paths: Vec<PathBuf>) {
        self.watched = paths;
    }

    /// Call between `refresh` and the command, so that [`Self::recover`] can find its changes after a kill.
    pub fn trace(&self, id: &str) -> Result<Trace, Uncovered> {
        let Some(Baseline { store, listing, taken: Some(since), .. }) = &self.baseline else {
            return Err(Uncovered::NoBaseline);
        };
        Trace::begin(store.trace_path(id), *since, listing, &self.watched).map_err(|cause| self.store_failure(cause))
    }

    /// What a traced command had changed when its process ended. `None` while that process lives.
    pub fn recover(&self, id: &str) -> Result<Option<(Changes, Trace)>, Uncovered> {
        let mut baseline = self.load()?;
        let trace = Trace::abandoned(baseline.store.trace_path(id)).map_err(|cause| self.store_failure(cause))?;
        let Some(trace) = trace else { return Ok(None) };
        let Some((Before { since, tree, histories, watched }, until)) = trace.read() else {
            trace.remove();
            return Err(Uncovered::NoBaseline);
        };
        baseline.inventory = Inventory::unlisted(tree.ignored_folders(&baseline.root));
        baseline.listing.tree = tree;
        let after = THREADS.install(|| self.scan(&baseline, true, &AtomicBool::new(false)))?;
        let comparison = Comparison {
            until: Some(until),
            watched: &watched,
            ..self.comparison(&baseline, &histories, &after, since)
        };
        Ok(Some((comparison.run(), trace)))
    }

    /// What differs since `refresh`. The baseline then moves on.
    pub fn changes(&mut self) -> Result<Changes, Uncovered> {
        let mut baseline = self.baseline.take().ok_or(Uncovered::NoBaseline)?;
        let changes = THREADS.install(|| {
            let since = baseline.taken.take().ok_or(Uncovered::NoBaseline)?;
            let (taken, never) = (now(), AtomicBool::new(false));
            let listing = self.scan(&baseline, true, &never)?;
            let changes = self.comparison(&baseline, &baseline.listing.histories(), &listing, since).run();
            // These changes can be undone even if there is no room for new copies. The next refresh says so.
            if listing.bytes <= self.limits.workspace_bytes && self.advance(&mut baseline, listing, &never).is_ok() {
                baseline.taken = Some(taken);
            }
            Ok(changes)
        });
        self.baseline = Some(baseline);
        self.watched.clear();
        changes
    }

    fn comparison<'a>(
        &'a self,
        baseline: &'a Baseline,
        histories: &'a HashMap<PathBuf, Arc<History>>,
        after: &'a Listing,
        since: Time,
    ) -> Comparison<'a> {
        Comparison {
            root: &baseline.root,
            shown_root: &self.root,
            before: &baseline.listing.tree,
            histories,
            inventory: &baseline.inventory,
            watched: &self.watched,
            after,
            since,
            until: None,
            copies: &baseline.store.copies,
            limits: self.limits,
        }
    }

    fn load(&self) -> Result<Baseline, Uncovered> {
        let unreadable = |cause| Uncovered::Unreadable { folder: self.root.clone(), cause };
        let root = dunce::canonicalize(&self.root).map_err(unreadable)?;
        let (store, tree) = Store::join(&self.store_folder, &root).map_err(|cause| self.store_failure(cause))?;
        let listing = Listing { tree, ..Listing::default() };
        Ok(Baseline { root, store, listing, inventory: Inventory::default(), taken: None })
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

    /// Makes `new` the baseline, copying what it lacks.
    fn advance(&self, baseline: &mut Baseline, mut new: Listing, stop: &AtomicBool) -> Result<(), Uncovered> {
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
        if new.tree != listing.tree {
            store.save(&new.tree).map_err(|cause| self.store_failure(cause))?;
        }
        *listing = new;
        copied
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
