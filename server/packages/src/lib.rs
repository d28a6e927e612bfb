//! Finds a dependency's source and docs, at the version that is installed.
//!
//! It reads lock files and package metadata. It never uses the network or runs a program.

mod cargo;
mod go;
mod jvm;
mod nuget;
mod package;
mod python;
mod scripting;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use nuget::documented_members;
pub use package::Package;

/// Projects are looked for two levels down, in this many folders at most.
const MOST_FOLDERS: usize = 300;

/// Each gives what the project in one folder has installed under a name.
const ECOSYSTEMS: [fn(&Query) -> Vec<Package>; 8] =
    [cargo::find, scripting::npm, python::find, go::find, jvm::find, nuget::find, scripting::gem, scripting::composer];

struct Query<'a> {
    folder: &'a Path,
    name: &'a str,
    version: Option<&'a str>,
    variables: &'a Variables<'a>,
}

/// Gives the value of an environment variable.
pub type Variables<'a> = dyn Fn(&str) -> Option<PathBuf> + 'a;

/// What the projects at, below or above `start` have installed as `name` or `name@version`, the nearest first.
pub fn find(start: &Path, name: &str, variables: &Variables) -> Vec<Package> {
    let (name, version) = match name.trim().rsplit_once('@') {
        Some((name, version)) if !name.is_empty() => (name, Some(version.trim_start_matches('v'))),
        _ => (name.trim(), None),
    };
    if !is_plain(name) || !version.is_none_or(is_plain) {
        return Vec::new();
    }
    let children = subfolders(start);
    let below = children.iter().cloned().chain(children.iter().flat_map(|child| subfolders(child)));
    let folders = [start.to_owned()]
        .into_iter()
        .chain(below.take(MOST_FOLDERS))
        .chain(start.ancestors().skip(1).map(PathBuf::from));
    let (folders, mut found): (Vec<PathBuf>, _) = (folders.collect(), Vec::new());
    for folder in &folders {
        found.extend(ECOSYSTEMS.iter().flat_map(|find| find(&Query { folder, name, version, variables })));
    }
    let query = Query { folder: start, name, version, variables };
    match python::find_in_active(&query) {
        Some(active) => found.extend(active),
        // A project with an environment of its own does not see the system's packages.
        None if found.is_empty() && folders.iter().all(|folder| python::environment_in(folder).is_none()) => {
            found = python::find_in_system(&query);
        }
        None => {}
    }
    let mut seen = HashSet::new();
    found.retain(|package| {
        version.is_none_or(|version| version == package.version.trim_start_matches('v'))
            && seen.insert((package.ecosystem, package.name.clone(), package.version.clone()))
    });
    found
}

/// Whether it stays below a folder that it is joined to, and is no pattern.
fn is_plain(name: &str) -> bool {
    let is_drive = name.as_bytes().get(1) == Some(&b':');
    !is_drive
        && !name.contains(['\\', '*', '\0'])
        && name.split(['/', ':']).all(|part| !["", ".", ".."].contains(&part))
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let is_output = |name: &str| name.starts_with('.') || ["node_modules", "vendor", "target", "build"].contains(&name);
    let is_project = |path: &PathBuf| path.is_dir() && !path.is_symlink() && !is_output(&file_name(path));
    entries(folder).into_iter().filter(is_project).take(MOST_FOLDERS).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What exists at `pattern` below `base`. A part that ends in `*` stands for every name that starts so.
fn expand(base: &Path, pattern: &str) -> Vec<PathBuf> {
    pattern.split('/').fold(vec![base.to_owned()], |paths, part| match part.strip_suffix('*') {
        Some(start) => {
            paths.iter().flat_map(|path| entries(path)).filter(|path| file_name(path).starts_with(start)).collect()
        }
        None => paths.iter().map(|path| path.join(part)).filter(|path| path.exists()).collect(),
    })
}

/// Opening a pipe or a device could block for ever.
fn read(path: &Path) -> Option<String> {
    let text = path.is_file().then(|| emendo_workspace::read_text(path))??;
    Some(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

impl Query<'_> {
    /// The text of a file in the project's folder, or none.
    fn text(&self, name: &str) -> String {
        read(&self.folder.join(name)).unwrap_or_default()
    }

    fn variable(&self, name: &str) -> Option<PathBuf> {
        let value = (self.variables)(name)?;
        std::env::split_paths(&value).next().filter(|folder| folder.is_absolute())
    }

    fn home(&self) -> Option<PathBuf> {
        self.variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
    }

    /// The folder that a variable names, or else its usual place in the home folder.
    fn store(&self, variable: &str, usual: &str) -> Option<PathBuf> {
        self.variable(variable).or_else(|| Some(self.home()?.join(usual)))
    }
}
