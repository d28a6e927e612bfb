//! Looks at the folders that the rules depend on.

use std::path::{Path, PathBuf};

use emendo_workspace::real_path;

/// With its symlinks resolved, like the paths that it is compared with.
pub(crate) fn home() -> Option<PathBuf> {
    std::env::home_dir().map(|home| real_path(&home))
}

/// Empty if the folder cannot be read.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
