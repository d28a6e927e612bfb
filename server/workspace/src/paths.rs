//! One spelling for each file, whatever the editor or the model calls it.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use emendo_locale::{Phrase, tr};
use url::Url;

use crate::{Error, Problem, Result, Workspace, platform};

/// More links than this in a row are a loop.
const MAX_LINKS: usize = 40;

/// An absolute path with its symlinks resolved and its letter case as on disk, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    follow_links(path, MAX_LINKS)
}

fn follow_links(path: &Path, links_left: usize) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return spelled_as_on_disk(real);
    }
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else { return path.to_owned() };
    let parent = follow_links(parent, links_left);
    if last == Component::ParentDir {
        return parent.parent().unwrap_or(&parent).to_owned();
    }
    let joined = parent.join(last);
    // A link to a file that does not exist yet still decides where a write goes.
    match std::fs::read_link(&joined) {
        Ok(target) if links_left > 0 => follow_links(&parent.join(target), links_left - 1),
        _ => dunce::canonicalize(&joined).unwrap_or(joined),
    }
}

/// Windows and macOS have done this already. Linux has not, for a disk that ignores case, as Windows' do under WSL.
fn spelled_as_on_disk(path: PathBuf) -> PathBuf {
    let other_case = |name: &OsStr| {
        if name.to_ascii_lowercase() == name { name.to_ascii_uppercase() } else { name.to_ascii_lowercase() }
    };
    let lettered = path.ancestors().find_map(|path| {
        Some((path, path.file_name().map(other_case)?)).filter(|(path, other)| path.file_name() != Some(other))
    });
    if platform::RESOLVES_CASE || !lettered.is_some_and(|(path, other)| path.with_file_name(other).exists()) {
        return path;
    }
    respelled(&path)
}

/// Each name as its folder lists it. Where several differ only in case, the exact one counts.
fn respelled(path: &Path) -> PathBuf {
    let folded = |name: &OsStr| name.to_string_lossy().to_lowercase();
    path.iter().fold(PathBuf::new(), |folder, name| {
        let names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
        let alike = names.filter(|entry| folded(entry) == folded(name)).max_by_key(|entry| entry == name);
        folder.join(alike.as_deref().unwrap_or(name))
    })
}

/// Editors spell a drive as `c%3A` or `C:`.
fn normalise_drive(uri: &str) -> String {
    let drive = uri.strip_prefix("file:///").and_then(|path| path.split_at_checked(1)).and_then(|(letter, rest)| {
        let rest = [":", "%3A", "%3a"].iter().find_map(|colon| rest.strip_prefix(colon))?;
        Some(format!("file:///{}:{rest}", letter.to_ascii_uppercase()))
    });
    drive.unwrap_or_else(|| uri.to_owned())
}

pub fn path_of(uri: &str) -> Result<PathBuf> {
    named_path(uri).map(|path| real_path(&path))
}

/// The path as the editor has it, symlinks and all.
pub fn named_path(uri: &str) -> Result<PathBuf> {
    let url = Url::parse(&normalise_drive(uri)).ok().filter(|url| url.scheme() == "file");
    url.and_then(|url| url.to_file_path().ok()).ok_or_else(|| Error::NotAFile(uri.into()))
}

impl Workspace {
    pub fn roots(&self) -> Vec<PathBuf> {
        self.roots.read().clone()
    }

    /// The folder that relative paths and commands start from.
    pub fn root(&self) -> PathBuf {
        self.roots.read()[0].clone()
    }

    /// The last folder is never removed.
    pub fn change_roots(&self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        added.iter().for_each(|root| emendo_process::avoid_programs_in(root));
        let mut roots = self.roots.write();
        let kept = roots.iter().filter(|root| !removed.contains(root) && !added.contains(root)).cloned();
        let changed: Vec<PathBuf> = kept.chain(added.iter().cloned()).collect();
        if !changed.is_empty() {
            *roots = changed;
        }
    }

    /// The file that a user or a model means by `name`.
    pub fn resolve(&self, name: impl AsRef<Path>) -> PathBuf {
        real_path(&self.meant_by(name.as_ref()))
    }

    /// Backslashes part the folders of a relative name on every system, unless a file or folder has one in its name.
    fn meant_by(&self, name: &Path) -> PathBuf {
        let parted = name.ancestors().filter(|name| name.to_string_lossy().contains('\\')).last();
        match parted.filter(|parted| cfg!(unix) && name.is_relative() && !self.absolute(parted).exists()) {
            Some(_) => self.absolute(Path::new(&name.to_string_lossy().replace('\\', "/"))),
            None => self.absolute(name),
        }
    }

    pub(crate) fn absolute(&self, name: &Path) -> PathBuf {
        let in_home = name.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        in_home.unwrap_or_else(|| self.root().join(name))
    }

    /// As [`Self::resolve`], but a symlink is itself and not its target.
    pub fn resolve_entry(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.meant_by(name.as_ref());
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(file)) if path.is_symlink() => real_path(parent).join(file),
            _ => real_path(&path),
        }
    }

    /// The path from the workspace folder that holds it.
    pub fn inside<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        self.roots.read().iter().find_map(|root| path.strip_prefix(root).ok())
    }

    /// The name to show, which [`Self::resolve`] takes back.
    pub fn name(&self, path: &Path) -> String {
        match path.strip_prefix(self.root()) {
            Ok(relative) if relative.as_os_str().is_empty() => ".".into(),
            Ok(relative) => relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            Err(_) => path.display().to_string(),
        }
    }

    /// A list of the first few names, for a sentence.
    pub fn names(&self, paths: &[PathBuf], most: usize) -> String {
        let names: Vec<String> = paths.iter().take(most).map(|path| self.name(path)).collect();
        let names = names.join(Phrase(", ", "、").get());
        match paths.len().saturating_sub(most) {
            0 => names,
            more => tr!("{names} and {more} more", "{names} 及另外 {more} 个"),
        }
    }

    /// The editor's own spelling, if the file is open.
    pub fn uri(&self, path: &Path) -> String {
        self.state.lock().uri(path)
    }

    pub fn fault(&self, path: &Path, problem: impl Into<Problem>) -> Error {
        Error::File { name: self.name(path), problem: problem.into() }
    }
}

impl crate::State {
    pub(crate) fn uri(&self, path: &Path) -> String {
        let on_disk = || Url::from_file_path(path).map(String::from).unwrap_or_default();
        self.buffer_of(path).map_or_else(on_disk, |(uri, _)| uri.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_spellings_of_a_windows_uri_are_one_file() {
        let vscode = path_of("file:///c%3A/My%20Code/%E4%B8%AD%E6%96%87.py").unwrap();
        assert_eq!(vscode, path_of("file:///C:/My Code/中文.py").unwrap());
        assert!(vscode.ends_with("My Code/中文.py"));
        assert!(path_of("untitled:Untitled-1").is_err() && path_of("git:/a.py").is_err());
    }

    #[test]
    fn a_drive_is_the_same_in_either_case_and_with_its_colon_escaped_or_not() {
        for drive in ["c%3A", "c%3a", "C%3A", "c:", "C:"] {
            assert_eq!(named_path(&format!("file:///{drive}/a%20b")).unwrap(), named_path("file:///C:/a b").unwrap());
        }
        assert_ne!(named_path("file:///d%3A/a").unwrap(), named_path("file:///C:/a").unwrap());
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_name_takes_the_case_that_its_folder_lists() {
        let folder = tempfile::tempdir().unwrap();
        let root = real_path(folder.path());
        std::fs::create_dir(root.join("Src")).unwrap();
        for name in ["Src/Été.py", "Src/twin", "Src/TWIN"] {
            std::fs::write(root.join(name), "").unwrap();
        }
        for (given, real) in [("SRC/été.PY", "Src/Été.py"), ("src/TWIN", "Src/TWIN"), ("src/twin", "Src/twin")] {
            assert_eq!(respelled(&root.join(given)), root.join(real));
        }
        assert_eq!(respelled(&root.join("src/New.py")), root.join("Src/New.py"));
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_even_to_files_that_do_not_exist() {
        let folder = tempfile::tempdir().unwrap();
        let root = real_path(folder.path());
        std::fs::create_dir(root.join("project")).unwrap();
        std::os::unix::fs::symlink("../outside", root.join("project/link")).unwrap();
        std::os::unix::fs::symlink("loop", root.join("loop")).unwrap();
        assert_eq!(real_path(&root.join("project/link")), root.join("outside"));
        assert_eq!(real_path(&root.join("project/new/../link/a")), root.join("outside/a"));
        assert_eq!(real_path(&root.join("loop")), root.join("loop"));
    }
}
