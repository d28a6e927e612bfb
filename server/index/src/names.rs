//! A file's name in the index: its path from the folder, with forward slashes on every system.

use std::path::{MAIN_SEPARATOR, MAIN_SEPARATOR_STR, Path, PathBuf};

pub(crate) fn name_under(root: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(root).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/"))
}

pub(crate) fn path_under(root: &Path, name: &str) -> PathBuf {
    root.join(name.replace('/', MAIN_SEPARATOR_STR))
}

/// A path's folder and its last name.
pub(crate) fn split_folder(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// A path without its extension, and the extension.
pub(crate) fn split_extension(name: &str) -> (&str, &str) {
    let parts = name.rsplit_once('.');
    parts.filter(|(stem, rest)| !rest.contains('/') && !stem.is_empty() && !stem.ends_with('/')).unwrap_or((name, ""))
}

/// Whether a list with spaces between its entries has this one, in any letter case.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}
