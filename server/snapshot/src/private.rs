//! Files that only their owner can read: copies may hold secrets.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::path::Path;

/// Opens a file for writing, creating it if need be.
pub fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false);
    options
}

/// An OS lock, which dies with its process.
pub struct Lock(pub File);

impl Lock {
    pub fn shared(path: &Path) -> io::Result<Lock> {
        let file = options().open(path)?;
        file.lock_shared()?;
        Ok(Lock(file))
    }

    pub fn exclusive(path: &Path) -> io::Result<Lock> {
        let file = options().open(path)?;
        file.lock()?;
        Ok(Lock(file))
    }

    pub fn exclusive_if_free(path: &Path) -> io::Result<Option<Lock>> {
        let file = options().open(path)?;
        match file.try_lock() {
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
