//! Where baselines are kept: one shelf for each workspace.
//!
//! ```text
//! SHELF/copies/      the files' contents
//! SHELF/slot-N       locked by the process that owns baseline-N
//! SHELF/baseline-N   a tree; a copy is garbage unless the baseline of a locked slot names it
//! SHELF/command-ID   the trace of a command that runs or was interrupted; the copies that it names stay too
//! SHELF/sizes        the bytes added, batch by batch, so that nobody has to measure the copies
//! SHELF/lock         shared while adding copies and saving a baseline, exclusive while collecting
//! ```

use std::collections::HashSet;
use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use blake3::Hash;
use emendo_locale::tr;
use emendo_store::{Lock, make_private_folder, private_file};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::blobs::Blobs;
use crate::trace::tree_in;
use crate::tree::{Folder, Time, time};

/// Changes with the layout of [`Folder`], so that a baseline in another layout fails its checksum.
const FORMAT: &str = "emendo baseline 3";
const UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const TRACE: &str = "command-";
const BLOCK: u64 = 4096;
const SHELF_NAME_LENGTH: usize = 32;

/// One process's place on a shelf.
pub struct Store {
    pub copies: Blobs,
    shelves: PathBuf,
    shelf: Shelf,
    slot: Lock,
    baseline: PathBuf,
}

impl Store {
    /// Also returns the tree that was last saved for `root`, or an empty one.
    pub fn join(shelves: &Path, root: &Path) -> io::Result<(Store, Folder)> {
        let name = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
        let shelf = Shelf(shelves.join(&name[..SHELF_NAME_LENGTH]));
        make_private_folder(&shelf.0)?;
        let _adding = shelf.reserve(0)?;
        let mut number = 0;
        let slot = loop {
            match Lock::exclusive_if_free(&shelf.slot(number))? {
                Some(slot) => break slot,
                None => number += 1,
            }
        };
        let store =
            Store { copies: shelf.copies(), shelves: shelves.into(), baseline: shelf.baseline(number), shelf, slot };
        if let Some(tree) = load(&store.baseline) {
            return Ok((store, tree));
        }
        let tree = store.shelf.slots().find_map(|other| load(&store.shelf.baseline(other))).unwrap_or_default();
        store.save(&tree)?;
        Ok((store, tree))
    }

    pub fn trace_path(&self, id: &str) -> PathBuf {
        self.shelf.0.join(format!("{TRACE}{id}"))
    }

    /// False once someone has cleared the cache.
    pub fn is_intact(&self) -> bool {
        self.baseline.exists()
    }

    /// Collects garbage, and empties the shelves that were used least recently, until `wanted` bytes fit.
    /// `live` is what this workspace needs in all. Copies may be added and saved while the lock is held.
    pub fn make_room(&self, wanted: u64, live: u64, limit: u64) -> io::Result<Option<Lock>> {
        if wanted > 0 {
            if self.shelf.size() > 2 * live + limit / 50 {
                self.shelf.collect()?;
            }
            let shelves = fs::read_dir(&self.shelves)?.flatten().map(|entry| entry.path());
            let shelves = shelves.filter(|path| path.file_name().is_some_and(|name| name.len() == SHELF_NAME_LENGTH));
            let mut shelves: Vec<_> = shelves.map(Shelf).filter_map(|shelf| Some((shelf.used()?, shelf))).collect();
            shelves.sort_by_key(|(used, _)| *used);
            let mut total = shelves.iter().map(|(_, shelf)| shelf.size()).fold(wanted, u64::saturating_add);
            for (used, shelf) in shelves {
                if total > limit || used.elapsed().is_ok_and(|age| age > UNUSED) {
                    total = total.saturating_sub(shelf.collect()?);
                }
            }
            if total > limit {
                return Ok(None);
            }
            // Copies must never be what fills the disk.
            if fs4::available_space(&self.shelves).is_ok_and(|free| free / 2 < wanted) {
                return Err(io::Error::new(
                    io::ErrorKind::StorageFull,
                    tr!("the disk is nearly full", "磁盘空间即将用尽"),
                ));
            }
        }
        self.shelf.reserve(wanted).map(Some)
    }

    /// Writes in place, which is far quicker than replacing; the checksum exposes a torn write.
    pub fn save(&self, tree: &Folder) -> io::Result<()> {
        let bytes = seal(tree)?;
        let mut file = private_file().open(&self.baseline)?;
        file.write_all(&bytes).and_then(|()| file.set_len(bytes.len() as u64)).inspect_err(|_| {
            // It no longer protects its copies from collection, so start afresh next time.
            let _ = fs::remove_file(&self.baseline);
        })
    }

    /// Timestamps come from a clock that moves in ticks. Once it has passed `moment`, a file's times tell
    /// whether it was made before or after.
    pub fn wait_for_file_clock(&self, moment: Time) -> io::Result<()> {
        let mut file = self.slot.file();
        for _ in 0..50 {
            file.rewind()?;
            file.write_all(b"\n")?;
            if time(file.metadata()?.modified()?) > moment {
                break;
            }
            thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

pub fn size_on_disk(bytes: u64) -> u64 {
    bytes.next_multiple_of(BLOCK)
}

struct Shelf(PathBuf);

impl Shelf {
    fn reserve(&self, bytes: u64) -> io::Result<Lock> {
        let lock = Lock::shared(&self.0.join("lock"))?;
        private_file().append(true).open(self.sizes())?.write_all(&bytes.to_le_bytes())?;
        Ok(lock)
    }

    /// At least what the copies take.
    fn size(&self) -> u64 {
        let sizes = fs::read(self.sizes()).unwrap_or_default();
        sizes.as_chunks().0.iter().map(|size| u64::from_le_bytes(*size)).fold(0, u64::saturating_add)
    }

    fn used(&self) -> Option<SystemTime> {
        fs::metadata(self.sizes()).ok()?.modified().ok()
    }

    /// Deletes all that no running process needs, unless one is adding copies. Returns the bytes freed.
    fn collect(&self) -> io::Result<u64> {
        let Some(_lock) = Lock::exclusive_if_free(&self.0.join("lock"))? else { return Ok(0) };
        let mut needed = HashSet::new();
        for number in self.slots() {
            let baseline = self.baseline(number);
            if Lock::exclusive_if_free(&self.slot(number))?.is_none() {
                needed.extend(load(&baseline).unwrap_or_default().records().filter_map(|record| record.copy));
            } else if baseline.exists() {
                fs::remove_file(baseline)?;
            }
        }
        let traces = fs::read_dir(&self.0)?.flatten().filter(|it| it.file_name().to_string_lossy().starts_with(TRACE));
        for trace in traces {
            let written = trace.metadata().and_then(|metadata| metadata.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > UNUSED)) {
                fs::remove_file(trace.path())?;
            }
            needed.extend(tree_in(&trace.path()).unwrap_or_default().records().filter_map(|record| record.copy));
        }
        let (before, mut after) = (self.size(), 0);
        self.copies().retain(|id, metadata| {
            let keep = Hash::from_hex(id).is_ok_and(|hash| needed.contains(hash.as_bytes()));
            after += if keep { size_on_disk(metadata.len()) } else { 0 };
            keep
        })?;
        private_file().truncate(true).open(self.sizes())?.write_all(&after.to_le_bytes())?;
        Ok(before.saturating_sub(after))
    }

    fn slots(&self) -> impl Iterator<Item = usize> {
        (0..).take_while(|&number| self.slot(number).exists())
    }

    fn slot(&self, number: usize) -> PathBuf {
        self.0.join(format!("slot-{number}"))
    }

    fn baseline(&self, number: usize) -> PathBuf {
        self.0.join(format!("baseline-{number}"))
    }

    fn sizes(&self) -> PathBuf {
        self.0.join("sizes")
    }

    fn copies(&self) -> Blobs {
        Blobs::open(self.0.join("copies"))
    }
}

fn load(baseline: &Path) -> Option<Folder> {
    unseal(&fs::read(baseline).ok()?)
}

/// Its bytes, and their checksum.
pub fn seal(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = postcard::to_allocvec(value).map_err(io::Error::other)?;
    bytes.extend(blake3::derive_key(FORMAT, &bytes));
    Ok(bytes)
}

pub fn unseal<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, checksum) = bytes.split_last_chunk()?;
    (blake3::derive_key(FORMAT, value) == *checksum).then(|| postcard::from_bytes(value).ok())?
}
