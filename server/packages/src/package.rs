//! An installed package, and the files in it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use emendo_workspace::{MAX_FILE_BYTES, real_path, text_of};
use zip::ZipArchive;

use crate::{entries, file_name};

const MOST_FILES: usize = 20_000;

pub struct Package {
    /// `Cargo`, `npm`, `Python`, `Go`, `Maven`, `NuGet`, `RubyGems` or `Composer`.
    pub ecosystem: &'static str,
    pub name: String,
    pub version: String,
    /// A folder or a source jar, with symlinks resolved. `None` if the version is known but its source is not here.
    pub location: Option<PathBuf>,
    /// Its files, where it shares the folder with other packages.
    pub(crate) listed: Option<Vec<String>>,
    archive: Option<ZipArchive<BufReader<File>>>,
}

impl Package {
    pub(crate) fn new(ecosystem: &'static str, name: &str, version: &str, location: Option<PathBuf>) -> Self {
        let location = location.filter(|path| path.is_dir() || path.is_file()).map(|path| real_path(&path));
        Self { ecosystem, name: name.into(), version: version.into(), location, listed: None, archive: None }
    }

    /// Paths from its location, the shallow ones first. Hidden files and the packages that it holds are left out.
    pub fn files(&mut self) -> Vec<String> {
        let mut files = match (self.listed.clone(), self.location.clone()) {
            (Some(listed), _) => listed,
            (None, Some(folder)) if folder.is_dir() => walk(&folder),
            _ => self.archive().map(|archive| archive_files(archive)).unwrap_or_default(),
        };
        files.sort_by_cached_key(|file| (file.matches('/').count(), file.clone()));
        files.truncate(MOST_FILES);
        files
    }

    /// Which of its `files` introduces it.
    pub fn readme(files: &[String]) -> Option<&String> {
        let is_readme = |file: &&String| !file.contains('/') && file.to_lowercase().starts_with("readme");
        // A translation has a longer name.
        let readme = files.iter().filter(is_readme).min_by_key(|file| file.len());
        readme.or_else(|| files.iter().find(|file| file.ends_with(".dist-info/METADATA") || *file == "doc.go"))
    }

    /// What on the disk is read for one of its files, with symlinks resolved.
    pub fn path_of(&self, file: &str) -> Option<PathBuf> {
        self.location.as_ref().map(|place| if place.is_dir() { real_path(&place.join(file)) } else { place.clone() })
    }

    /// The text of one of its files.
    pub fn read(&mut self, file: &str) -> Option<String> {
        if self.location.as_ref()?.is_dir() {
            return crate::read(&self.path_of(file)?);
        }
        let mut bytes = Vec::new();
        self.archive()?.by_name(file).ok()?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).ok()?;
        text_of(&bytes).filter(|_| bytes.len() as u64 <= MAX_FILE_BYTES)
    }

    fn archive(&mut self) -> Option<&mut ZipArchive<BufReader<File>>> {
        if self.archive.is_none() {
            self.archive = ZipArchive::new(BufReader::new(File::open(self.location.as_ref()?).ok()?)).ok();
        }
        self.archive.as_mut()
    }
}

fn archive_files(archive: &ZipArchive<BufReader<File>>) -> Vec<String> {
    archive.file_names().flatten().map(String::from).filter(|name| !name.ends_with('/')).collect()
}

fn walk(root: &Path) -> Vec<String> {
    let (mut files, mut folders) = (Vec::new(), VecDeque::from([String::new()]));
    while let Some(folder) = folders.pop_front().filter(|_| files.len() < MOST_FILES) {
        for path in entries(&root.join(&folder)) {
            let name = file_name(&path);
            if name.starts_with('.') || ["node_modules", "__pycache__"].contains(&&*name) {
                continue;
            } else if path.is_file() {
                files.push(format!("{folder}{name}"));
            } else if !path.is_symlink() {
                folders.push_back(format!("{folder}{name}/"));
            }
        }
    }
    files
}
