//! All that differs between systems.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

/// Whether resolving a path also gives its letter case as on disk.
pub const RESOLVES_CASE: bool = !cfg!(target_os = "linux");

#[cfg(unix)]
mod system {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};

    use super::*;

    pub const HAS_MODES: bool = true;

    pub fn mode(metadata: &Metadata) -> Option<u32> {
        Some(metadata.mode() & 0o7777)
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }

    pub fn create(path: &Path, mode: Option<u32>) -> io::Result<File> {
        File::options().write(true).create_new(true).mode(mode.unwrap_or(0o666)).open(path)
    }

    pub fn symlink(target: &[u8], path: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(std::ffi::OsStr::from_bytes(target), path)
    }
}

#[cfg(windows)]
mod system {
    use super::*;

    pub const HAS_MODES: bool = false;

    pub fn mode(_: &Metadata) -> Option<u32> {
        None
    }

    pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn create(path: &Path, _: Option<u32>) -> io::Result<File> {
        fs::File::create_new(path)
    }

    pub fn symlink(target: &[u8], path: &Path) -> io::Result<()> {
        std::os::windows::fs::symlink_file(&*String::from_utf8_lossy(target), path)
    }
}

pub use system::*;

/// Gives `draft` the owner, extended attributes and access list of `old`. False if it cannot take its place.
#[cfg(target_os = "linux")]
pub fn stand_in(draft: &Path, old: &Path) -> bool {
    use std::os::unix::fs::{MetadataExt, chown};

    /// They vouch for the old content, and a write in place drops or renews them too.
    const OF_THE_CONTENT: [&str; 3] = ["security.capability", "security.ima", "security.evm"];
    let names =
        |path| xattr::list(path).into_iter().flatten().filter(|name| !OF_THE_CONTENT.iter().any(|it| name == it));
    // The draft's own names count too: it may have inherited an access list from its folder.
    let copy = |name| match xattr::get(old, &name)? {
        value if value == xattr::get(draft, &name)? => Ok(()),
        Some(value) => xattr::set(draft, name, &value),
        None => xattr::remove(draft, name),
    };
    old.metadata().is_ok_and(|old| old.nlink() == 1 && chown(draft, Some(old.uid()), Some(old.gid())).is_ok())
        && names(old).chain(names(draft)).try_for_each(copy).is_ok()
}

/// Elsewhere only the file itself keeps its access list.
#[cfg(not(target_os = "linux"))]
pub fn stand_in(_: &Path, _: &Path) -> bool {
    false
}
