//! The vectors of one model for one workspace folder, by the hashes of the texts that they stand for.
//!
//! The file has their length, then for each a hash and a byte per dimension. It is only added to, or replaced.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use emendo_store::Lock;
use foldhash::HashSet;

use crate::words::hash;

const HASH_BYTES: usize = size_of::<u64>();

pub(super) struct Vectors {
    path: PathBuf,
}

/// The right to write them, which one process has at a time.
pub(super) struct Appender {
    _lock: Lock,
    path: PathBuf,
    length: usize,
    pub known: HashSet<u64>,
}

impl Vectors {
    pub fn new(shelf_folder: &Path, model: &str) -> Vectors {
        Vectors { path: shelf_folder.join("vectors").join(format!("{:016x}", hash(model.as_bytes()))) }
    }

    /// Shows each whole record, and returns the vectors' length.
    fn each(&self, mut see: impl FnMut(u64, &[u8])) -> Option<usize> {
        let (mut file, mut length) = (BufReader::with_capacity(1 << 16, File::open(&self.path).ok()?), [0; 2]);
        file.read_exact(&mut length).ok()?;
        let mut record = vec![0; HASH_BYTES + usize::from(u16::from_le_bytes(length))];
        while file.read_exact(&mut record).is_ok() {
            let (hash, vector) = record.split_first_chunk()?;
            see(u64::from_le_bytes(*hash), vector);
        }
        Some(record.len() - HASH_BYTES)
    }

    /// Tells each one's cosine with `query`. If they are of another length, the model has changed, and they go.
    pub fn compare(&self, query: &[f32], mut tell: impl FnMut(u64, f32)) {
        let query = rounded(query);
        let dot = |a: &[u8], b: &[u8]| {
            a.iter().zip(b).map(|(&a, &b)| i32::from(a as i8) * i32::from(b as i8)).sum::<i32>() as f32
        };
        let own = dot(&query, &query);
        let length = self.each(|hash, vector| {
            if vector.len() == query.len() {
                tell(hash, dot(&query, vector) / (own * dot(vector, vector)).sqrt().max(1.0));
            }
        });
        if length.is_some_and(|length| length != query.len()) {
            let _ = fs::remove_file(&self.path);
        }
    }

    /// `None` while another process writes them. Once most are no longer `wanted`, those are dropped.
    pub fn appender(self, wanted: &HashSet<u64>) -> io::Result<Option<Appender>> {
        emendo_store::make_private_folder(self.path.parent().unwrap_or(&self.path))?;
        let Some(lock) = Lock::exclusive_if_free(&self.path.with_extension("lock"))? else { return Ok(None) };
        let (mut known, mut records) = (HashSet::default(), 0);
        let length = self.each(|hash, _| {
            known.extend(wanted.get(&hash));
            records += 1;
        });
        let length = length.unwrap_or_default();
        let is_torn =
            fs::metadata(&self.path).is_ok_and(|file| file.len() != (2 + records * (HASH_BYTES + length)) as u64);
        if is_torn || records > 2 * known.len() + 1000 {
            let mut kept = (length as u16).to_le_bytes().to_vec();
            self.each(|hash, vector| {
                kept.extend(hash.to_le_bytes().iter().chain(vector).filter(|_| known.contains(&hash)))
            });
            fs::write(self.path.with_extension("draft"), kept)?;
            fs::rename(self.path.with_extension("draft"), &self.path)?;
        }
        Ok(Some(Appender { _lock: lock, path: self.path, length, known }))
    }
}

impl Appender {
    pub fn add(&mut self, hashes: &[u64], vectors: &[Vec<f32>]) -> io::Result<()> {
        let Some(length) = vectors.first().map(Vec::len) else { return Ok(()) };
        if length != self.length || !self.path.exists() {
            fs::write(&self.path, (length as u16).to_le_bytes())?;
            self.length = length;
        }
        let records =
            hashes.iter().zip(vectors).flat_map(|(hash, vector)| [hash.to_le_bytes().to_vec(), rounded(vector)]);
        File::options().append(true).open(&self.path)?.write_all(&records.flatten().collect::<Vec<u8>>())
    }
}

/// Only its direction matters, so its largest number becomes 127.
pub fn rounded(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, number| largest.max(number.abs()));
    vector.iter().map(|number| (number / largest * 127.0).round() as i8 as u8).collect()
}
