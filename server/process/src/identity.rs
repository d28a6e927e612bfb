//! What tells a file from others, whatever it is called.

use std::path::Path;

/// The same for all hard links to a file: its disk, and its number there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(u64, u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    pub id: FileId,
    pub names: u64,
    pub length: u64,
    /// In nanoseconds since 1970. On Unix no program can set it back.
    pub changed_at: i128,
}

impl Identity {
    /// Of a symbolic link itself.
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Identity> {
        use std::os::unix::fs::MetadataExt;

        let file = path.symlink_metadata().ok()?;
        let changed_at = i128::from(file.ctime()) * 1_000_000_000 + i128::from(file.ctime_nsec());
        let names = if file.is_dir() { 1 } else { file.nlink() };
        Some(Identity { id: FileId(file.dev(), file.ino()), names, length: file.len(), changed_at })
    }

    /// Of plain files only, since it has to open them.
    #[cfg(windows)]
    pub fn of(path: &Path) -> Option<Identity> {
        let metadata = path.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
        let file = winapi_util::file::information(std::fs::File::open(path).ok()?).ok()?;
        let changed_at = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos() as i128;
        let id = FileId(file.volume_serial_number(), file.file_index());
        Some(Identity { id, names: file.number_of_links(), length: metadata.len(), changed_at })
    }
}
