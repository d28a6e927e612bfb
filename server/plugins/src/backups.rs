//! The earlier states of one of the user's plugins. Each state is copied when first seen, as no change by hand gives warning.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::file_name;
use crate::folder::{self, GIT};

/// Besides the copy of the plugin as it is.
const KEPT: usize = 10;
/// The file with the stamp of the state that was last seen.
const SEEN: &str = "seen";

/// Its folder holds a folder for each, named by its time.
pub(crate) struct Backups(pub PathBuf);

impl Backups {
    /// In milliseconds since 1970, the latest first.
    pub fn times(&self) -> Vec<u64> {
        let mut times: Vec<u64> = folder::entries(&self.0).filter_map(|path| file_name(&path).parse().ok()).collect();
        times.sort_unstable_by(|a, b| b.cmp(a));
        times
    }

    pub fn at(&self, time: u64) -> PathBuf {
        self.0.join(time.to_string())
    }

    /// Copies the plugin, unless the latest is just like it.
    pub fn keep(&self, plugin: &Path) -> io::Result<()> {
        let (stamp, seen) = (folder::stamp(plugin)?, self.0.join(SEEN));
        if fs::read_to_string(&seen).is_ok_and(|seen| seen == stamp) {
            return Ok(());
        }
        if !self.times().first().is_some_and(|latest| folder::are_same(&self.at(*latest), plugin)) {
            let next = self.next()?;
            let scratch = tempfile::tempdir_in(&self.0)?;
            folder::copy(plugin, scratch.path())?;
            fs::rename(scratch.path(), next)?;
            self.prune()?;
        }
        fs::write(seen, stamp)
    }

    /// Moves the plugin here, whatever its size, and returns where.
    pub fn take(&self, plugin: &Path) -> io::Result<PathBuf> {
        let next = self.next()?;
        fs::write(self.0.join(SEEN), "")?;
        fs::rename(plugin, &next).map(|()| next)
    }

    /// Removes the oldest, and a plain copy of the latest.
    pub fn prune(&self) -> io::Result<()> {
        if let [latest, before, ..] = self.times().into_iter().map(|time| self.at(time)).collect::<Vec<_>>().as_slice()
            && !latest.is_symlink()
            && !before.join(GIT).exists()
            && folder::are_same(latest, before)
        {
            fs::remove_dir_all(before)?;
        }
        self.times().into_iter().skip(KEPT + 1).try_for_each(|time| fs::remove_dir_all(self.at(time)))
    }

    fn next(&self) -> io::Result<PathBuf> {
        fs::create_dir_all(&self.0)?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        Ok(self.at(self.times().first().map_or(now, |latest| now.max(latest + 1))))
    }
}
