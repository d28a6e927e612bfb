//! The files that can be imported, by their paths and by the names of their packages.

use foldhash::HashMap;

use super::aliases::{self, Aliases, Settings};
use super::stored::is_manifest;
use crate::names::{is_among, split_extension, split_folder};
use crate::words::hash;
use crate::{Family, FileId, Role, View};

/// A file of this name stands for its folder.
const FOLDER_FILES: &str = "__init__ index mod init";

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
    pub(super) aliases: Aliases,
}

/// The path, and then what is left without each of its first names.
pub(super) fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

impl Modules {
    pub(super) fn new(view: &View) -> Modules {
        let (mut modules, mut settings) = (Modules::default(), Vec::new());
        for file in view.files() {
            let (part, row) = view.row(file);
            let name = part.segment.path(row);
            let (stem, extension) = split_extension(name);
            let family = Family::importing(extension);
            modules.families.push(family);
            if is_manifest(name) && row.role() != Some(Role::Test) {
                modules.packages.extend(part.segment.imports(row).map(|package| (package.to_owned(), file)));
            }
            if aliases::may_be_settings(name) {
                settings.extend(Settings::read(part.segment.imports(row)).map(|read| (file, read)));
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
        modules.aliases = Aliases::new(view, settings, &modules.packages);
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
