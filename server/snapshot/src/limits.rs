//! How much is covered, and why a command is not.

use std::io;
use std::path::PathBuf;

const MB: u64 = 1_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Files and folders in a workspace. An ignored folder counts as one.
    pub entries: usize,
    /// A larger file is not copied.
    pub file_bytes: u64,
    /// The copied files of one workspace.
    pub workspace_bytes: u64,
    /// The copies of all workspaces.
    pub store_bytes: u64,
    /// The contents held by one [`Changes`](crate::Changes).
    pub changes_bytes: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            entries: 200_000,
            file_bytes: 10 * MB,
            workspace_bytes: 1000 * MB,
            store_bytes: 3000 * MB,
            changes_bytes: 128 * MB,
        }
    }
}

/// Why a command's changes cannot be undone.
#[derive(Debug, thiserror::Error)]
pub enum Uncovered {
    #[error(
        "the workspace has more than {limit} files and folders; open a smaller folder, or list folders in .gitignore"
    )]
    TooManyFiles { limit: usize },
    #[error("the workspace has more than {} MB of files; open a smaller folder, or list folders in .gitignore", limit / MB)]
    TooManyBytes { limit: u64 },
    #[error("the copies of all open workspaces would take more than {} MB; close one of them", limit / MB)]
    StoreFull { limit: u64 },
    #[error("cannot keep copies in {}: {cause}; that folder needs free space and write access", folder.display())]
    Store { folder: PathBuf, cause: io::Error },
    #[error("cannot read {}: {cause}", folder.display())]
    Unreadable { folder: PathBuf, cause: io::Error },
    #[error("copying the workspace was stopped")]
    Stopped,
    #[error("the workspace was not copied before the command")]
    NoBaseline,
}
