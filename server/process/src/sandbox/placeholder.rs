//! A mount needs something to stand on, so an empty folder stands in for a protected path that does not exist.
//!
//! Removing it would lift the mount in every sandbox. So each holds a shared lock on it, and the last one removes it.
//! The sticky bit tells it from the user's folders, also for a process that finds one left by a crash.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

const STICKY: u32 = 0o1000;
const MODE: u32 = STICKY | 0o700;
const ATTEMPTS: usize = 100;

pub struct Placeholder {
    path: PathBuf,
    lock: File,
}

impl Placeholder {
    /// `None` if something of the user's is there.
    pub fn hold(path: &Path) -> io::Result<Option<Placeholder>> {
        for _ in 0..ATTEMPTS {
            match Placeholder::try_to_hold(path) {
                // Its last holder has just removed it.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                result => return result,
            }
        }
        Err(ErrorKind::NotFound.into())
    }

    fn try_to_hold(path: &Path) -> io::Result<Option<Placeholder>> {
        match DirBuilder::new().mode(MODE).create(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let found = path.symlink_metadata()?;
                if !found.is_dir() || found.mode() & 0o1777 != MODE {
                    return Ok(None);
                }
            }
            result => result?,
        }
        let lock = File::open(path)?;
        lock.lock_shared()?;
        if lock.metadata()?.ino() != path.symlink_metadata()?.ino() {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(Some(Placeholder { path: path.into(), lock }))
    }

    pub fn abandon(mut self) {
        self.path.clear();
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        let is_last = self.lock.unlock().is_ok() && self.lock.try_lock().is_ok();
        let is_same = self.lock.metadata().is_ok_and(|held| held.nlink() > 0);
        if is_last
            && is_same
            && fs::remove_dir(&self.path).is_err_and(|error| error.kind() == ErrorKind::DirectoryNotEmpty)
        {
            // The user has put something in it, so it is theirs now.
            let parent = self.path.parent().and_then(|parent| parent.metadata().ok());
            let _ = self.lock.set_permissions(Permissions::from_mode(parent.map_or(MODE, |it| it.mode()) & 0o2775));
        }
        // A child that is being forked shares the descriptor, so closing it is not enough.
        let _ = self.lock.unlock();
    }
}
