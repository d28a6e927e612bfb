//! Looks at the folders that the rules depend on.

use std::path::{Path, PathBuf};

use emendo_workspace::real_path;

/// A search of a workspace folder stops here.
pub(crate) const MAX_SEARCHED: usize = 100_000;
const UNSEARCHED: [&str; 5] = [".git", "node_modules", "target", ".venv", "__pycache__"];

/// With its symlinks resolved, like the paths that it is compared with.
pub(crate) fn home() -> Option<PathBuf> {
    std::env::home_dir().map(|home| real_path(&home))
}

/// Empty if the folder cannot be read.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The files and folders under `root`, without symlinks and what package managers and compilers put there.
pub(crate) fn search(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_searched = |entry: &ignore::DirEntry| {
        let is_unsearched = |parent: &Path| UNSEARCHED.iter().any(|name| parent.ends_with(name));
        entry.depth() == 1 || !entry.path().parent().is_some_and(is_unsearched)
    };
    let walk = ignore::WalkBuilder::new(root).standard_filters(false).filter_entry(is_searched).build();
    walk.flatten().skip(1).filter(|entry| !entry.path_is_symlink()).map(ignore::DirEntry::into_path)
}
