//! Converted text, kept so that reading on, mentions and the index convert a file once and agree on its lines.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use emendo_process::Outside;

use crate::convert::in_worker;
use crate::{Options, Result, block_on, io_fault};

const KEPT: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Cache {
    folder: PathBuf,
    /// What a conversion gives depends on which programs there are.
    installed: OnceLock<[bool; 3]>,
}

impl Cache {
    pub fn new(cache_folder: &Path) -> Cache {
        Cache { folder: cache_folder.join("documents"), installed: OnceLock::new() }
    }

    /// A file that failed before is tried again.
    pub async fn read(&self, path: &Path, options: Options) -> Result<String> {
        match self.stored(path, &options) {
            Some(text) => Ok(text),
            None => self.convert(path, options, false).await,
        }
    }

    /// Converts it anew. With the user's consent, outside programs run even where there is no sandbox.
    pub async fn convert(&self, path: &Path, options: Options, has_consent: bool) -> Result<String> {
        let (entry, stamp) = (self.entry(path, &options), self.stamp(path).map_err(io_fault)?);
        let converted = in_worker(path, options, has_consent).await;
        // Without a cache, reading is only slower.
        let _ = self.store(&entry, stamp, converted.as_deref().ok());
        converted
    }

    pub fn read_blocking(&self, path: &Path) -> Result<String> {
        block_on(self.read(path, Options::default()))
    }

    /// Converts nothing.
    pub fn text(&self, path: &Path) -> Option<String> {
        self.stored(path, &Options::default())
    }

    /// Changes with the text. `None` until the file, as it is now, has been converted or has failed to be.
    pub fn revision(&self, path: &Path) -> Option<u64> {
        let (stamp, _, entry) = self.open(path, &Options::default())?;
        Some(hash((stamp, entry.get_ref().metadata().ok()?.len())))
    }

    fn stored(&self, path: &Path, options: &Options) -> Option<String> {
        io::read_to_string(self.open(path, options).filter(|(_, is_read, _)| *is_read)?.2).ok()
    }

    /// An entry's first line has the file's stamp, and says whether its text follows.
    fn open(&self, path: &Path, options: &Options) -> Option<(u64, bool, BufReader<File>)> {
        let (mut entry, mut first) = (BufReader::new(File::open(self.entry(path, options)).ok()?), String::new());
        entry.read_line(&mut first).ok()?;
        let (stamp, is_read) = first.trim_end().split_once(' ')?;
        let (stamp, is_read) = (stamp.parse().ok()?, is_read.parse().ok()?);
        (stamp == self.stamp(path).ok()?).then_some((stamp, is_read, entry))
    }

    fn store(&self, entry: &Path, stamp: u64, text: Option<&str>) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // It is made for its owner alone.
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        write!(draft, "{stamp} {}\n{}", text.is_some(), text.unwrap_or_default())?;
        draft.persist(entry)?;
        static CLEARED: OnceLock<()> = OnceLock::new();
        CLEARED.get_or_init(|| self.clear_old());
        Ok(())
    }

    fn clear_old(&self) {
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|about| about.modified());
            if written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age > KEPT)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn entry(&self, path: &Path, options: &Options) -> PathBuf {
        self.folder.join(format!("{:016x}", hash((path, options))))
    }

    fn stamp(&self, path: &Path) -> io::Result<u64> {
        let about = fs::metadata(path)?;
        let programs = [Outside::LIBREOFFICE, Outside::TESSERACT, Outside::PDFTOPPM];
        let installed = self.installed.get_or_init(|| programs.map(|program| program.find().is_ok()));
        // Tools that restore a file's time cannot restore this one.
        let changed = cfg_select! {
            unix => (std::os::unix::fs::MetadataExt::ctime(&about), std::os::unix::fs::MetadataExt::ctime_nsec(&about)),
            _ => about.created().ok(),
        };
        Ok(hash((about.len(), about.modified()?, changed, installed, env!("CARGO_PKG_VERSION"))))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
