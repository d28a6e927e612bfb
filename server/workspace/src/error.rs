//! What can go wrong with a file, in words for the user and the model alike.

use std::io;

use emendo_store::StoreError;

use crate::MAX_FILE_BYTES;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{name} {problem}")]
    File { name: String, problem: Problem },
    #[error("{0} is not a file on this machine. Save it as a file first.")]
    NotAFile(String),
    #[error("There is no hunk {0}. List the changes again.")]
    UnknownHunk(String),
    #[error("There is no turn {0}. List the changes again.")]
    UnknownTurn(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("does not exist.")]
    Missing,
    #[error("already exists.")]
    Exists,
    #[error("is a folder, a pipe or a device, and not a file.")]
    Special,
    #[error("is a binary file, and cannot be read or edited as text.")]
    Binary,
    #[error("mixes encodings, so an edit would change other bytes too. Save it as UTF-8 first.")]
    MixedEncodings,
    #[error("is over the limit of {} MiB for one file. Work on it with a command.", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("is read-only, and was left as it is. Make it writable first.")]
    ReadOnly,
    #[error(
        "is in {encoding}, which cannot hold {character:?}. Leave that character out, or save the file as UTF-8 first."
    )]
    Unencodable { encoding: &'static str, character: char },
    #[error("is open in the editor in the wrong encoding, and saving it would destroy text. Reopen it as {0}.")]
    Misread(&'static str),
    #[error("has unsaved work in another editor window. Save it there first, or make the change from that window.")]
    UnsavedElsewhere,
    #[error("has unsaved work in the editor. Save it first.")]
    Unsaved,
    #[error("kept changing while Emendo tried to edit it, and was left as it is. Try again.")]
    Busy,
    #[error("was left as it is, because the editor turned the edit down.")]
    Declined,
    #[error(
        "does not show the edit as it was sent, though the editor may have made it. Look at the file before going on."
    )]
    Unconfirmed,
    #[error("cannot be brought back: its copy has been cleared away to make room.")]
    Expired,
    #[error("has a journal entry that cannot be read: {0}")]
    Journal(#[from] serde_json::Error),
    #[error("could not be written, and is as it was: the disk is full. Free some space and try again.")]
    DiskFull,
    #[error("could not be read or written: {0}")]
    Io(io::Error),
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Io(error),
        }
    }
}
