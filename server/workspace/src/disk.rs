//! Reading a file, and replacing it all at once.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::encoding::{Charset, Known, decode, is_binary};
use crate::{Problem, platform};

pub const MAX_FILE_BYTES: u64 = 32 << 20;
const SNIFFED_BYTES: u64 = 16 << 10;

/// What a file is besides its text, kept so that a deleted one comes back the same.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Form {
    pub charset: Charset,
    pub mode: Option<u32>,
}

pub(crate) struct DiskFile {
    /// A symlink's are its target.
    pub bytes: Vec<u8>,
    pub symlink: bool,
    pub mode: Option<u32>,
}

/// Enough to tell that another program has written a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stamp(Option<(u64, Option<SystemTime>)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(fs::symlink_metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok())))
    }
}

/// `None` if no file is there, as when a folder has taken its place.
pub(crate) fn read(path: &Path) -> Result<Option<DiskFile>, Problem> {
    let metadata = match fs::symlink_metadata(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        metadata => metadata?,
    };
    if metadata.is_symlink() {
        let bytes = fs::read_link(path)?.into_os_string().into_encoded_bytes();
        Ok(Some(DiskFile { bytes, symlink: true, mode: None }))
    } else if metadata.is_dir() {
        Ok(None)
    } else if !metadata.is_file() {
        Err(Problem::Special)
    } else if metadata.len() > MAX_FILE_BYTES {
        Err(Problem::TooLarge)
    } else {
        Ok(Some(DiskFile { bytes: fs::read(path)?, symlink: false, mode: platform::mode(&metadata) }))
    }
}

/// A file's text straight from the disk, for searching many files. `None` if it has none.
pub fn read_text(path: &Path) -> Option<String> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::with_capacity(SNIFFED_BYTES as usize));
    // Most binary files give themselves away at once.
    if (&file).take(SNIFFED_BYTES).read_to_end(&mut bytes).ok()? as u64 == SNIFFED_BYTES {
        (!is_binary(&bytes) && file.metadata().ok()?.len() <= MAX_FILE_BYTES).then_some(())?;
        file.read_to_end(&mut bytes).ok()?;
    }
    text_of(&bytes)
}

/// Bytes in any encoding that a file may have. `None` if they are not text.
pub fn text_of(bytes: &[u8]) -> Option<String> {
    Some(decode(bytes, Known::default())?.text)
}

pub(crate) fn check_writable(path: &Path) -> Result<(), Problem> {
    let read_only = fs::symlink_metadata(path).is_ok_and(|metadata| metadata.permissions().readonly());
    if read_only { Err(Problem::ReadOnly) } else { Ok(()) }
}

pub(crate) enum Replaced {
    Done,
    /// The file is no longer as expected.
    Overtaken,
    /// A new file could not have its hard links, owner, attributes or access list.
    Irreplaceable,
}

/// Writes beside the file and renames, so that a crash or a full disk leaves it whole.
pub(crate) fn replace(path: &Path, new: &DiskFile, expected: Stamp) -> io::Result<Replaced> {
    if let Some(parent) = path.parent().filter(|_| expected.0.is_none()) {
        fs::create_dir_all(parent)?;
    }
    let draft = draft_path(path);
    remove_draft(path);
    let landed = write_draft(&draft, path, new).and_then(|can_stand_in| match can_stand_in {
        _ if Stamp::of(path) != expected => Ok(Replaced::Overtaken),
        true => fs::rename(&draft, path).map(|()| Replaced::Done),
        false => Ok(Replaced::Irreplaceable),
    });
    remove_draft(path);
    landed
}

pub(crate) fn remove(path: &Path, expected: Stamp) -> io::Result<bool> {
    if Stamp::of(path) == expected { fs::remove_file(path).map(|()| true) } else { Ok(false) }
}

/// Clears up after a process that was killed while it wrote. Only for one who holds the path's lock.
pub(crate) fn remove_draft(path: &Path) {
    let _ = fs::remove_file(draft_path(path));
}

fn draft_path(path: &Path) -> PathBuf {
    // Cut, so that a name near the length limit still fits; the sum keeps long namesakes apart.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let sum = name.bytes().fold(0u32, |sum, byte| sum.rotate_left(5) ^ u32::from(byte));
    path.with_file_name(format!(".{}.{sum:x}.emendo-draft", &name[..name.floor_char_boundary(100)]))
}

/// Returns whether the draft can take the file's place.
fn write_draft(draft: &Path, path: &Path, new: &DiskFile) -> io::Result<bool> {
    if new.symlink {
        return platform::symlink(&new.bytes, draft).map(|()| true);
    }
    let replaces_a_file = fs::symlink_metadata(path).is_ok_and(|old| old.is_file());
    let mut file = match platform::create(draft, new.mode) {
        // A file can be writable in a folder that is not.
        Err(error) if replaces_a_file && error.kind() == io::ErrorKind::PermissionDenied => return Ok(false),
        file => file?,
    };
    if replaces_a_file && !platform::stand_in(draft, path) {
        return Ok(false);
    }
    file.write_all(&new.bytes)?;
    // Some file systems, such as a Windows drive under WSL, have no modes to set.
    Ok(new.mode.is_none_or(|mode| platform::set_mode(draft, mode).is_ok()) || !replaces_a_file)
}
