//! What a file is, going by its path.

use std::path::Path;

pub(crate) use emendo_index::Family;
use emendo_index::Role;

use crate::words::listed;

/// In lower case, and empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn is_source(path: &Path) -> bool {
    Family::of(path).is_some()
}

pub(crate) fn is_markdown(path: &Path) -> bool {
    listed("md markdown mdx", &extension(path))
}

/// `inside` is the path from the workspace's folder.
pub(crate) fn is_document(inside: &Path) -> bool {
    let extension = extension(inside);
    is_markdown(inside)
        || listed("rst adoc", &extension)
        || (extension == "txt" && has_part(inside, "doc docs documentation readme") && !has_part(inside, "cmakelists"))
}

/// Whether a folder on the path, or the file without its extension, has one of these names, in any case.
pub(crate) fn has_part(inside: &Path, names: &str) -> bool {
    let path = inside.with_extension("");
    // The parts of a package such as `com.example` mean nothing of the kind.
    let mut parts = path.iter().map(|part| part.to_string_lossy().to_lowercase()).take_while(|part| part != "com");
    parts.any(|part| listed(names, &part))
}

/// `inside` is the path from the workspace's folder. The file need not exist.
pub(crate) fn role(inside: &Path) -> Role {
    Role::of(&inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), "")
}

pub fn is_test(inside: &Path) -> bool {
    role(inside) == Role::Test
}

/// Someone else's code, or a tool's output.
pub fn is_foreign(inside: &Path) -> bool {
    matches!(role(inside), Role::Vendored | Role::Generated)
}
