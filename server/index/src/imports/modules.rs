//! The files that can be imported, by their paths and by the names of their packages.

use foldhash::HashMap;

use super::aliases::{self, Alias};
use super::stored::is_manifest;
use crate::names::{is_among, split_extension, split_folder};
use crate::words::hash;
use crate::{FileId, Role, View};

/// A file of this name stands for its folder.
const FOLDER_FILES: &str = "__init__ index mod init";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Family {
    Python,
    Web,
    Rust,
    Go,
    C,
    Jvm,
    CSharp,
    Php,
    Lua,
    Ruby,
    Shell,
}

const FAMILIES: [(Family, &str); 11] = [
    (Family::Python, "py pyi pyw"),
    (Family::Web, "ts tsx mts cts js jsx mjs cjs vue svelte css scss less html htm json"),
    (Family::Rust, "rs"),
    (Family::Go, "go"),
    (Family::C, "h hh hpp hxx c cc cpp cxx inc inl"),
    (Family::Jvm, "java kt kts scala"),
    (Family::CSharp, "cs"),
    (Family::Php, "php"),
    (Family::Lua, "lua"),
    (Family::Ruby, "rb"),
    (Family::Shell, "sh bash"),
];

/// Finds files by how their paths end.
#[derive(Default)]
pub(crate) struct Modules {
    pub(super) families: Vec<Option<Family>>,
    /// By the hash of each ending of a path without its extension, with the length of what comes before it. Each list
    /// is in the order of its files.
    by_ending: HashMap<u64, Vec<(FileId, usize)>>,
    /// The same by the whole path.
    by_path: HashMap<u64, Vec<FileId>>,
    /// Each package's manifest, by the package's name.
    pub(super) packages: HashMap<String, FileId>,
    /// By their shelf and the hash of their folder.
    pub(super) aliases: HashMap<(usize, u64), Vec<Alias>>,
}

/// The path, and then what is left without each of its first names.
pub(super) fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

impl Modules {
    pub(super) fn new(view: &View) -> Modules {
        let known = FAMILIES.iter().flat_map(|(family, list)| list.split(' ').map(|extension| (extension, *family)));
        let (known, mut modules): (HashMap<&str, Family>, _) = (known.collect(), Modules::default());
        for file in view.files() {
            let (part, row) = view.row(file);
            let name = part.segment.path(row);
            let (stem, extension) = split_extension(name);
            let family = known.get(&*extension.to_ascii_lowercase()).copied();
            modules.families.push(family);
            if is_manifest(name) && row.role() != Some(Role::Test) {
                modules.packages.extend(part.segment.imports(row).map(|package| (package.to_owned(), file)));
            }
            if aliases::is_settings(name) {
                let aliases = modules.aliases.entry((part.shelf, hash(split_folder(name).0.as_bytes()))).or_default();
                aliases.extend(part.segment.imports(row).filter_map(Alias::read));
            }
            match family {
                None => {}
                // Code that is built on Windows spells its headers in any letter case.
                Some(Family::C) => modules.add(file, &stem.to_ascii_lowercase()),
                Some(_) => {
                    let stem = stem.strip_suffix(".d").unwrap_or(stem);
                    let (folder, last) = split_folder(stem);
                    modules.add(file, stem);
                    if is_among(FOLDER_FILES, last) {
                        modules.add(file, folder);
                    }
                }
            }
        }
        modules
    }

    fn add(&mut self, file: FileId, path: &str) {
        self.by_path.entry(hash(path.as_bytes())).or_default().push(file);
        for ending in endings(path) {
            self.by_ending.entry(hash(ending.as_bytes())).or_default().push((file, path.len() - ending.len()));
        }
    }

    pub(super) fn at(&self, path: &str) -> &[FileId] {
        self.by_path.get(&hash(path.as_bytes())).map_or(&[], Vec::as_slice)
    }

    pub fn ending_in(&self, ending: &str) -> &[(FileId, usize)] {
        self.by_ending.get(&hash(ending.as_bytes())).map_or(&[], Vec::as_slice)
    }
}
