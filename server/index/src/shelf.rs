//! The stored index of one folder or archive: segments, and a manifest that says which of their files still count.
//!
//! Writers take turns under a lock that dies with its process. Readers need none, since the manifest is replaced all
//! at once and names only whole segments.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use emendo_locale::{os_error, tr};
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::segment::{Segment, Writer};
use crate::source::{Listed, Source};
use crate::words::hash;
use crate::{Error, Result};

const MANIFEST: &str = "manifest";
const LOCK: &str = "lock";
/// The text of one segment. It bounds the memory that each thread needs.
const MOST_BATCH_BYTES: u64 = 4 << 20;
const LEAST_BATCH_BYTES: u64 = 512 << 10;
/// What opening a file costs, in bytes of text.
const BYTES_PER_FILE: u64 = 1 << 10;
const MOST_THREADS: usize = 4;
const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Hears the percentage of a build that is long enough to be shown.
pub(crate) type Progress<'a> = &'a (dyn Fn(u8) + Sync);

#[derive(Clone)]
pub(crate) struct Shelf {
    pub origin: PathBuf,
    pub folder: PathBuf,
    pub held: Vec<Held>,
}

#[derive(Clone)]
pub(crate) struct Held {
    name: String,
    pub segment: Arc<Segment>,
    /// The files that have changed or gone since, in order.
    pub dead: Vec<u32>,
}

fn cost(bytes: u32) -> u64 {
    u64::from(bytes) + BYTES_PER_FILE
}

impl Held {
    pub fn in_memory(segment: Segment) -> Held {
        Held { name: String::new(), segment: Arc::new(segment), dead: Vec::new() }
    }

    pub fn is_live(&self, file: u32) -> bool {
        self.dead.binary_search(&file).is_err()
    }

    fn cost(&self, of_live: bool) -> u64 {
        self.segment.files().filter(|(file, _)| self.is_live(*file) == of_live).map(|(_, row)| cost(row.bytes)).sum()
    }
}

impl Shelf {
    /// `kind` keeps apart the indexes that are made of one folder in different ways.
    pub fn new(cache_folder: &Path, kind: &str, origin: &Path) -> Shelf {
        let name = format!("{kind}-{:016x}", hash(origin.as_os_str().as_encoded_bytes()));
        Shelf { origin: origin.to_owned(), folder: cache_folder.join("index").join(name), held: Vec::new() }
    }

    /// Takes what is stored, less the segments that cannot be opened. False if nothing is.
    pub fn load(&mut self) -> bool {
        let manifest = fs::read_to_string(self.folder.join(MANIFEST)).unwrap_or_default();
        let mut lines = manifest.lines();
        let is_stored = lines.next() == Some(&self.heading());
        let held = |line: &str| {
            let mut words = line.split(' ');
            let name = words.next().filter(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
            let open = self.held.iter().find(|held| held.name == name).map(|held| held.segment.clone());
            let segment = open.or_else(|| Segment::open(&self.folder.join(name)).map(Arc::new))?;
            let dead: Vec<u32> = words.map(|number| number.parse().ok()).collect::<Option<_>>()?;
            dead.is_sorted().then(|| Held { name: name.into(), segment, dead })
        };
        self.held = lines.filter(|_| is_stored).filter_map(held).collect();
        is_stored
    }

    fn heading(&self) -> String {
        self.origin.to_string_lossy().replace(['\n', '\r'], " ")
    }

    pub fn is_same(&self, other: &Shelf) -> bool {
        let contents = |held: &Held| (Arc::as_ptr(&held.segment), held.dead.len());
        self.origin == other.origin && self.held.iter().map(contents).eq(other.held.iter().map(contents))
    }

    /// Returns how many files it read.
    pub fn update(&mut self, source: &dyn Source, progress: Progress) -> Result<usize> {
        let listed = source.list()?;
        if self.load() && self.compare(&listed, source).is_none() {
            return Ok(0);
        }
        self.write(&listed, source, progress).map_err(|error| {
            let (folder, error) = (self.folder.display(), os_error(&error));
            Error(tr!("Cannot write the index in {folder}: {error}", "无法在 {folder} 写入索引：{error}"))
        })
    }

    /// Marks what is outdated, and gives the files that are lacking. `None` if all is as it should be.
    fn compare<'a>(&mut self, listed: &'a [Listed], source: &dyn Source) -> Option<Vec<&'a Listed>> {
        let mut lacking: HashMap<&str, &Listed> = listed.iter().map(|file| (file.name.as_str(), file)).collect();
        let mut is_changed = false;
        self.held.retain_mut(|held| {
            let (segment, mut dead, mut taken) = (&held.segment, Vec::new(), Vec::new());
            let mut is_kept = segment.is_intact();
            for (file, row) in segment.files().filter(|(file, _)| segment.is_intact() && held.is_live(*file)) {
                let name = segment.path(row);
                match lacking.get(name) {
                    Some(now) if now.stamp != 0 && now.stamp == row.stamp() => taken.extend(lacking.remove(name)),
                    // Nothing may stay of a file that has become secret.
                    None if source.is_secret(name) => is_kept = false,
                    _ => dead.push(file),
                }
            }
            is_changed |= !is_kept || !dead.is_empty();
            held.dead.extend(dead);
            held.dead.sort_unstable();
            if !is_kept {
                lacking.extend(taken.into_iter().map(|file| (file.name.as_str(), file)));
            }
            is_kept
        });
        (is_changed || !lacking.is_empty()).then(|| lacking.into_values().collect())
    }

    /// Drops the segments that are mostly dead, and small ones while they are no larger than what is to be read
    /// anyway. So their number stays low, and a file is read again only a few times.
    fn give_up_segments(&mut self, mut pending: u64) {
        self.held.sort_by_cached_key(|held| (held.cost(true), held.name.clone()));
        self.held.retain(|held| {
            let live = held.cost(true);
            let is_given_up = live <= held.cost(false) || (live <= 2 * pending && live < LEAST_BATCH_BYTES / 2);
            pending += if is_given_up { live } else { 0 };
            !is_given_up
        });
    }

    fn write(&mut self, listed: &[Listed], source: &dyn Source, progress: Progress) -> io::Result<usize> {
        emendo_store::make_private_folder(&self.folder)?;
        let _lock = emendo_store::Lock::exclusive(&self.folder.join(LOCK))?;
        // Another process may have done the work meanwhile.
        self.load();
        let total = |files: &[&Listed]| files.iter().map(|file| cost(file.bytes)).sum::<u64>();
        let lacking = self.compare(listed, source).unwrap_or_default();
        self.give_up_segments(total(&lacking));
        let mut lacking = self.compare(listed, source).unwrap_or_default();
        lacking.sort_unstable_by_key(|file| &file.name);

        let (all, batches) = (total(&lacking), batches(&lacking, total(&lacking)));
        let (threads, is_long) = (batches.len().min(thread_count()), all > 2 * LEAST_BATCH_BYTES);
        if is_long {
            progress(0);
        }
        let (folder, queue, state) =
            (self.folder.clone(), Mutex::new(batches.into_iter()), Mutex::new((&mut *self, 0)));
        let work = || -> io::Result<()> {
            while let Some(batch) = { queue.lock().next() } {
                let held = write_segment(&folder, batch, source)?;
                let (shelf, done) = &mut *state.lock();
                shelf.held.push(held);
                // After a kill, the build goes on from here.
                shelf.write_manifest()?;
                *done += total(batch);
                if is_long && *done < all {
                    progress((100 * *done / all) as u8);
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        self.write_manifest()?;
        self.remove_unlisted();
        Ok(lacking.len())
    }

    fn write_manifest(&self) -> io::Result<()> {
        let mut manifest = self.heading() + "\n";
        for held in &self.held {
            manifest += &held.name;
            manifest.extend(held.dead.iter().map(|file| format!(" {file}")));
            manifest += "\n";
        }
        let draft = self.folder.join("draft");
        fs::write(&draft, manifest)?;
        fs::rename(draft, self.folder.join(MANIFEST))
    }

    /// Windows refuses while another process has one open. A later build tries again.
    fn remove_unlisted(&self) {
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name != MANIFEST && name != LOCK && self.held.iter().all(|held| name != *held.name) {
                // Folders stay: they hold vectors.
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Keeps it from being cleared.
    pub fn mark_used(&self) {
        let _ = File::options()
            .write(true)
            .open(self.folder.join(LOCK))
            .and_then(|lock| lock.set_modified(SystemTime::now()));
    }
}

/// Clears the indexes of folders that are gone, or were not opened for a month.
pub(crate) fn clear_old(cache_folder: &Path) {
    for folder in cache_folder.join("index").read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        let Ok(lock) = File::options().write(true).open(folder.join(LOCK)) else { continue };
        let used = lock.metadata().and_then(|lock| lock.modified());
        let is_old = used.is_ok_and(|used| used.elapsed().is_ok_and(|unused| unused > KEPT_UNUSED));
        let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
        let origin = manifest.lines().next().filter(|origin| !origin.contains(char::REPLACEMENT_CHARACTER));
        let is_gone = origin.is_some_and(|origin| !Path::new(origin).exists());
        if (is_old || is_gone) && lock.try_lock().is_ok() {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

fn thread_count() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS))
}

/// Enough of them that the threads end at about the same time.
fn batches<'a>(files: &'a [&'a Listed], total: u64) -> Vec<&'a [&'a Listed]> {
    let (most, mut filled) = ((total / 32).clamp(LEAST_BATCH_BYTES, MOST_BATCH_BYTES), 0);
    let is_last = |file: &&Listed| {
        filled = if filled >= most { 0 } else { filled } + cost(file.bytes);
        filled >= most
    };
    files.split_inclusive(is_last).collect()
}

fn write_segment(folder: &Path, batch: &[&Listed], source: &dyn Source) -> io::Result<Held> {
    let (name, mut writer) = (emendo_store::new_id(), Writer::default());
    batch.iter().for_each(|file| writer.add(file, source.text(&file.name).as_ref()));
    fs::write(folder.join(&name), writer.finish())?;
    let segment = Segment::open(&folder.join(&name)).ok_or(io::ErrorKind::InvalidData)?;
    Ok(Held { name, segment: Arc::new(segment), dead: Vec::new() })
}
