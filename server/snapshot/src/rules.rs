//! Which files are left out.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob, gitconfig_excludes_path};

use crate::ignored::Kind;
use crate::repository::Repository;

/// Never anyone's own work, unless git tracks something in them.
const DEPENDENCY_FOLDERS: &[&str] = &[
    "node_modules",
    "bower_components",
    "__pycache__",
    ".venv",
    ".tox",
    ".gradle",
    ".next",
    ".nuxt",
    ".terraform",
    ".hg",
    ".svn",
    ".jj",
];
/// Files that mark their folder as one of those.
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
/// These can hold sources too, so in a repository its ignore files decide.
const BUILD_FOLDERS: &[&str] = &["target", "build", "dist", "out", "obj", "vendor"];

/// Ignored folders with these names are not worth a warning either.
const OUTPUT_FOLDERS: &str = "bin gen generated coverage htmlcov logs log tmp temp cache .cache .turbo .parcel-cache \
    .svelte-kit .output .angular .dart_tool .nyc_output .idea .vs _build _site debug release test-results pods";

/// Whether a folder in which git tracks nothing is a cache, or was installed.
pub fn holds_dependencies(folder: &Path) -> bool {
    DEPENDENCY_FOLDERS.contains(&name_of(folder)) || MARKERS.iter().any(|marker| folder.join(marker).exists())
}

pub fn is_named_like_output(folder: &Path) -> bool {
    let name = name_of(folder).to_lowercase();
    BUILD_FOLDERS.iter().copied().chain(OUTPUT_FOLDERS.split(' ')).any(|known| known == name)
        || name.starts_with("cmake-build")
        || name.ends_with(".egg-info")
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

/// The rules in force in one folder.
#[derive(Clone, Default)]
pub struct Rules {
    /// Later ones win.
    files: Vec<Arc<Gitignore>>,
    repository: Option<Arc<Repository>>,
    /// The folder itself is ignored, and was entered only for the sake of some files in it.
    pub ignored: bool,
    /// It is marked as a cache, or lies in one.
    pub cache: bool,
}

impl Rules {
    /// An outer repository's rules stop at the top of an inner one.
    pub fn of_repository(repository: Arc<Repository>, cache: &IgnoreFiles) -> Rules {
        let files = [gitconfig_excludes_path(), Some(repository.exclude_file.clone())];
        let files = files.into_iter().filter_map(|file| cache.load(&repository.top, file?)).collect();
        Rules { files, repository: Some(repository), ignored: false, cache: false }
    }

    /// Adds the rules of `folder`. `has` tells whether a name is in it.
    pub fn enter(&mut self, folder: &Path, has: impl Fn(&str) -> bool, cache: &IgnoreFiles) {
        let names = [".gitignore", ".ignore"].into_iter().filter(|name| has(name));
        self.files.extend(names.filter_map(|name| cache.load(folder, folder.join(name))));
    }

    pub fn is_marked_as_cache(&self, folder: &Path, has: impl Fn(&str) -> bool) -> bool {
        MARKERS.into_iter().any(has) && !self.tracks(folder)
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        if self.ignored {
            return true;
        }
        match self.verdict(path, is_folder) {
            Some(verdict) => verdict.is_ignore(),
            None => is_folder && self.is_usually_generated(path),
        }
    }

    /// What an ignored file is. `at_root` if it lies directly in the workspace.
    pub fn kind_of(&self, file: &Path, at_root: bool, has: impl Fn(&str) -> bool) -> Kind {
        if self.ignored {
            return Kind::Generated;
        }
        let pattern = self.verdict(file, false).and_then(|it| Some(it.inner()?.original())).unwrap_or_default();
        let folder = file.parent().map(name_of).unwrap_or_default();
        // `dist/*` is another way to ignore a folder. `.vscode/*` is the usual way to keep one's settings private.
        let takes_all = matches!(pattern.rsplit('/').next(), Some("*" | "**")) && folder != ".vscode";
        match Kind::of(&file.file_name().unwrap_or_default().to_string_lossy(), pattern, has) {
            Kind::Unknown if !at_root && (takes_all || BUILD_FOLDERS.contains(&folder)) => Kind::Generated,
            kind => kind,
        }
    }

    pub fn tracks(&self, path: &Path) -> bool {
        self.repository.as_ref().is_some_and(|repository| repository.tracks(path))
    }

    fn verdict(&self, path: &Path, is_folder: bool) -> Option<Match<&Glob>> {
        self.files.iter().rev().map(|file| file.matched(path, is_folder)).find(|verdict| !verdict.is_none())
    }

    fn is_usually_generated(&self, folder: &Path) -> bool {
        let name = name_of(folder);
        (DEPENDENCY_FOLDERS.contains(&name) && !self.tracks(folder))
            || (BUILD_FOLDERS.contains(&name) && self.repository.is_none())
    }
}

/// Compiled ignore files, by the folder that they rule and their path. Compiling costs more than a scan.
#[derive(Default)]
pub struct IgnoreFiles(Mutex<HashMap<[PathBuf; 2], Compiled>>);

#[derive(Clone)]
struct Compiled {
    source: blake3::Hash,
    patterns: Arc<Gitignore>,
}

impl IgnoreFiles {
    fn load(&self, folder: &Path, file: PathBuf) -> Option<Arc<Gitignore>> {
        let source = blake3::hash(&file.is_file().then(|| fs::read(&file).ok())??);
        let cache = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = [folder.into(), file];
        if let Some(compiled) = cache().get(&key).filter(|compiled| compiled.source == source) {
            return Some(Arc::clone(&compiled.patterns));
        }
        let mut builder = GitignoreBuilder::new(folder);
        builder.case_insensitive(cfg!(any(windows, target_os = "macos"))).ok()?;
        // Like git, pass over a line that makes no sense.
        builder.add(&key[1]);
        let patterns = Arc::new(builder.build().ok()?);
        cache().insert(key, Compiled { source, patterns: Arc::clone(&patterns) });
        Some(patterns)
    }
}
