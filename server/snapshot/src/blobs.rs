//! Copies of files, named by their content.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use blake3::Hash;
use emendo_locale::tr;
use emendo_store::{Lock, make_private_folder, private_file};
use tempfile::NamedTempFile;

/// Whoever has just put a blob may not have recorded its id yet.
const RECENT: Duration = Duration::from_secs(60 * 60);

/// A folder of copies that several processes can share. A kill never leaves half a copy under an id.
#[derive(Clone, Debug)]
pub struct Blobs {
    folder: PathBuf,
}

impl Blobs {
    /// Does no I/O.
    pub fn open(folder: PathBuf) -> Blobs {
        Blobs { folder }
    }

    /// Returns the id, once the bytes are on the disk.
    pub fn put(&self, bytes: &[u8]) -> io::Result<String> {
        make_private_folder(&self.folder)?;
        let _lock = Lock::shared(&self.folder.join("lock"))?;
        let hash = blake3::hash(bytes);
        if self.read(&hash).is_err() {
            self.write(&hash, bytes)?;
        }
        let file = private_file().open(self.path(&hash))?;
        file.set_modified(SystemTime::now())?;
        file.sync_data()?;
        Ok(hash.to_string())
    }

    /// A copy that was damaged is an error.
    pub fn get(&self, id: &str) -> io::Result<Vec<u8>> {
        let hash = Hash::from_hex(id).map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
        self.read(&hash)
    }

    /// Keeps a document's text beside its copy, for as long as that stays.
    pub fn put_text(&self, id: &str, text: &str) -> io::Result<()> {
        let hash = Hash::from_hex(id).map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
        let mut file = NamedTempFile::new_in(self.group(&hash))?;
        file.write_all(text.as_bytes())?;
        file.persist(self.path(&hash).with_extension("text")).map(drop).map_err(|failure| failure.error)
    }

    pub fn text(&self, id: &str) -> Option<String> {
        fs::read_to_string(self.path(&Hash::from_hex(id).ok()?).with_extension("text")).ok()
    }

    /// Deletes the copies that are not in `keep`, then the oldest past `most_bytes`. Those of the last hour all stay.
    pub fn collect(&self, keep: &HashSet<String>, most_bytes: u64) -> io::Result<()> {
        if !self.folder.exists() {
            return Ok(());
        }
        let _lock = Lock::exclusive(&self.folder.join("lock"))?;
        let recent = SystemTime::now() - RECENT;
        let put_at = |metadata: &Metadata| metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        let mut kept = Vec::new();
        self.retain(|id, metadata| {
            let stays = keep.contains(id.trim_end_matches(".text")) || put_at(metadata) > recent;
            kept.extend(stays.then(|| (put_at(metadata), metadata.len())));
            stays
        })?;
        kept.sort_by(|a, b| b.cmp(a));
        let mut total = 0;
        let first_too_many = kept.into_iter().find(|(_, length)| {
            total += length;
            total > most_bytes
        });
        first_too_many.map_or(Ok(()), |(time, _)| self.retain(|_, metadata| put_at(metadata) > time.min(recent)))
    }

    /// A quicker `put` for a cache: no lock, and no wait for the disk.
    pub(crate) fn cache(&self, bytes: &[u8]) -> io::Result<Hash> {
        let hash = blake3::hash(bytes);
        if !fs::metadata(self.path(&hash)).is_ok_and(|copy| copy.len() == bytes.len() as u64) {
            self.write(&hash, bytes)?;
        }
        Ok(hash)
    }

    pub(crate) fn read(&self, hash: &Hash) -> io::Result<Vec<u8>> {
        let path = self.path(hash);
        let bytes = fs::read(&path)?;
        if blake3::hash(&bytes) != *hash {
            return Err(io::Error::new(io::ErrorKind::InvalidData, tr!("{} is damaged", "{} 已损坏", path.display())));
        }
        Ok(bytes)
    }

    /// `keep` is also asked about what killed writers left behind.
    pub(crate) fn retain(&self, mut keep: impl FnMut(&str, &Metadata) -> bool) -> io::Result<()> {
        for group in (0..16).filter_map(|digit| fs::read_dir(self.folder.join(format!("{digit:x}"))).ok()) {
            for entry in group {
                let entry = entry?;
                if !keep(&entry.file_name().to_string_lossy(), &entry.metadata()?) {
                    fs::remove_file(entry.path())?;
                }
            }
        }
        Ok(())
    }

    fn write(&self, hash: &Hash, bytes: &[u8]) -> io::Result<()> {
        let group = self.group(hash);
        let create = || NamedTempFile::new_in(&group);
        let mut file = create().or_else(|_| make_private_folder(&group).and_then(|()| create()))?;
        file.as_file_mut().write_all(bytes)?;
        match file.persist(self.path(hash)) {
            // Windows cannot replace the same copy while another writer has it open.
            Err(failure) if self.read(hash).is_err() => Err(failure.error),
            _ => Ok(()),
        }
    }

    fn group(&self, hash: &Hash) -> PathBuf {
        self.folder.join(&hash.to_hex()[..1])
    }

    fn path(&self, hash: &Hash) -> PathBuf {
        self.group(hash).join(hash.to_hex().as_str())
    }
}
