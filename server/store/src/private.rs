//! Files, folders and locks that only their owner can open: conversations, copies and outputs hold the user's code.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::Path;

pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)
}

/// Opens a file for reading and writing, creating it if need be.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false);
    options
}

/// An OS lock, which dies with its process.
pub struct Lock(File);

impl Lock {
    pub fn shared(path: &Path) -> io::Result<Lock> {
        let file = private_file().open(path)?;
        file.lock_shared().map(|()| Lock(file))
    }

    pub fn exclusive(path: &Path) -> io::Result<Lock> {
        let file = private_file().open(path)?;
        file.lock().map(|()| Lock(file))
    }

    pub fn exclusive_if_free(path: &Path) -> io::Result<Option<Lock>> {
        Lock::if_free(path, File::try_lock)
    }

    pub(crate) fn shared_if_free(path: &Path) -> io::Result<Option<Lock>> {
        Lock::if_free(path, File::try_lock_shared)
    }

    pub fn file(&self) -> &File {
        &self.0
    }

    fn if_free(path: &Path, attempt: fn(&File) -> Result<(), TryLockError>) -> io::Result<Option<Lock>> {
        let file = private_file().open(path)?;
        match attempt(&file) {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough while a child that is being started still shares the descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use crate::Store;

    #[test]
    fn a_path_is_free_once_its_lock_is_dropped_though_the_descriptor_is_shared() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let try_lock = || store.try_lock_path("a".as_ref()).unwrap();
        let lock = try_lock().unwrap();
        let _inherited = lock.file().try_clone().unwrap();
        assert!(try_lock().is_none());
        drop(lock);
        assert!(try_lock().is_some());
    }
}
