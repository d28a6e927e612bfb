//! Which files need approval.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use emendo_locale::{Phrase, tr};
use emendo_workspace::{Secrets, plain_names, real_path};

use crate::dependencies::Dependencies;
use crate::folders::home;
use crate::question::Need;
use crate::{Denied, Kind, Permissions};

/// Git, a shell, an editor or an assistant acts on what these say without being asked to.
const RUNNING_NAMES: &str = ".git .githooks .husky .pre-commit-config.yaml .emendo .emendoignore .mcp.json .claude \
    .cursor .vscode .idea .zed .helix .devcontainer .nvim.lua .nvimrc .exrc .lazy.lua .dir-locals.el .envrc";
/// The same, in a home folder.
const HOME_NAMES: &str = ".gitconfig .bashrc .bash_profile .profile .zshrc .zprofile .zshenv .vimrc";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Concern {
    Outside,
    Secret,
    Runs,
}

/// Judges many paths against the rules as they are now. Paths must have their symlinks resolved.
pub struct Files<'a> {
    pub(crate) permissions: &'a Permissions,
    secrets: Secrets,
    roots: Vec<PathBuf>,
    session_folder: PathBuf,
    /// Emendo's settings, and its data, which holds every project's conversations.
    own: [PathBuf; 3],
    behind_secret_links: OnceLock<Vec<PathBuf>>,
}

/// What must not be made in a folder, whether or not it is there now.
pub(crate) fn running_paths(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_home = home().is_some_and(|home| home == folder);
    RUNNING_NAMES
        .split_whitespace()
        .chain(HOME_NAMES.split_whitespace().filter(move |_| is_home))
        .map(|name| folder.join(name))
}

pub(crate) fn is_running_name(name: &OsStr) -> bool {
    makes_something_run(Path::new(name))
}

fn makes_something_run(path: &Path) -> bool {
    static KNOWN: LazyLock<HashSet<&str>> =
        LazyLock::new(|| [RUNNING_NAMES, HOME_NAMES].into_iter().flat_map(str::split_whitespace).collect());
    plain_names(path).any(|name| KNOWN.contains(&*name) || name.ends_with(".code-workspace"))
}

impl Files<'_> {
    fn inside<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        self.roots.iter().find_map(|root| path.strip_prefix(root).ok())
    }

    fn concern(&self, path: &Path, access: Access) -> Option<Concern> {
        let by_place = self.concern_by_place(path, access);
        if by_place == Some(Concern::Secret) {
            return by_place;
        }
        self.hard_link(path).filter(|concern| *concern == Concern::Secret || access == Access::Write).or(by_place)
    }

    /// A project can lie in Emendo's own folder, and is then still the user's.
    pub(crate) fn is_own(&self, path: &Path) -> bool {
        self.own.iter().any(|own| {
            path.starts_with(own) && !self.roots.iter().any(|root| root.starts_with(own) && path.starts_with(root))
        })
    }

    /// Leaves hard links aside.
    pub(crate) fn concern_by_place(&self, path: &Path, access: Access) -> Option<Concern> {
        let inside = self.inside(path);
        let is_dependency = || {
            let found = || Dependencies::of(&self.permissions.workspace.roots());
            self.permissions.dependencies.get_or_init(found).hold(path)
        };
        let is_of_a_skill = || {
            self.permissions.skill_folders().any(|folder| path.starts_with(folder))
                && !self.secrets.include(path)
                && !self.is_behind_a_secret_link(path)
        };
        if access == Access::Read && (path.starts_with(&self.session_folder) || is_of_a_skill()) {
            None
        } else if self.secrets.include(path) || self.is_own(path) || self.is_behind_a_secret_link(path) {
            Some(Concern::Secret)
        } else if access == Access::Write && makes_something_run(inside.unwrap_or(path)) {
            Some(Concern::Runs)
        } else if inside.is_some() || (access == Access::Read && is_dependency()) {
            None
        } else {
            Some(Concern::Outside)
        }
    }

    /// Where a project's `.env` is a symlink, what it leads to is the secret.
    fn is_behind_a_secret_link(&self, path: &Path) -> bool {
        let targets = self.behind_secret_links.get_or_init(|| {
            let top = self.roots.iter().flat_map(|root| root.read_dir()).flatten().flatten();
            let links = top.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
            let secret = links.map(|link| link.path()).filter(|link| self.secrets.include(link));
            let holds_a_root = |target: &PathBuf| self.roots.iter().any(|root| root.starts_with(target));
            secret
                .map(|link| real_path(&link))
                .filter(|target| (target.is_file() || target.is_dir()) && !holds_a_root(target))
                .collect()
        });
        targets.iter().any(|target| path.starts_with(target))
    }

    /// Whether it needs no approval of any kind.
    pub fn is_free(&self, path: &Path, access: Access) -> bool {
        self.concern(path, access).is_none()
    }

    pub fn is_secret(&self, path: &Path) -> bool {
        self.concern(path, Access::Read) == Some(Concern::Secret)
    }

    /// Quicker than [`Self::is_secret`], but blind to hard links.
    pub fn has_secret_path(&self, path: &Path) -> bool {
        self.concern_by_place(path, Access::Read) == Some(Concern::Secret)
    }

    pub fn makes_something_run(&self, path: &Path) -> bool {
        makes_something_run(self.inside(path).unwrap_or(path))
    }

    /// Whether approval of the folder `outer` leaves nothing to ask about `path` in it.
    pub fn is_covered_by(&self, outer: &Path, path: &Path, access: Access) -> bool {
        self.concern(path, access).is_none_or(|concern| Some(concern) == self.concern(outer, access))
    }

    pub(crate) fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    pub(crate) fn own(&self) -> &[PathBuf] {
        &self.own
    }

    /// A folder that the user allowed covers its plain files. Any other file must have been allowed by name.
    pub(crate) fn is_cleared(&self, path: &Path, access: Access, granted: &[String]) -> bool {
        let Some(concern) = self.concern(path, access) else { return true };
        granted
            .iter()
            .any(|pattern| path == Path::new(pattern) || (concern == Concern::Outside && path.starts_with(pattern)))
    }
}

impl Permissions {
    pub fn files(&self) -> Files<'_> {
        let paths = &self.paths;
        Files {
            permissions: self,
            secrets: Secrets::default(),
            behind_secret_links: OnceLock::new(),
            roots: [self.workspace.roots(), self.settings.roots.clone()].concat(),
            session_folder: self.session_folder(),
            own: [&paths.config_file, &paths.data_dir, &paths.cache_dir].map(|path| real_path(path)),
        }
    }

    pub(crate) fn granted_paths(&self, access: Access) -> Result<Vec<String>, Denied> {
        Ok(self.grants.patterns(if access == Access::Read { &[Kind::Read, Kind::Write] } else { &[Kind::Write] })?)
    }

    /// `link` is the name that the file was reached by: one called `.env` is as secret as what it points to.
    /// `change` says what will be done to it, and is only worked out for the user to read.
    pub async fn file(
        &self,
        path: &Path,
        link: &Path,
        access: Access,
        change: impl FnOnce() -> String,
    ) -> Result<(), Denied> {
        let files = self.files();
        let by_name = || {
            files.concern(link, access).filter(|concern| *concern != Concern::Outside).map(|concern| (link, concern))
        };
        let Some((judged, concern)) = files.concern(path, access).map(|concern| (path, concern)).or_else(by_name)
        else {
            return Ok(());
        };
        let is_granted = || Ok(files.is_cleared(judged, access, &self.granted_paths(access)?));
        if is_granted()? {
            return Ok(());
        }
        let (verb, kind) = match access {
            Access::Read => (Phrase("Read", "读取"), Kind::Read),
            Access::Write => (Phrase("Change", "修改"), Kind::Write),
        };
        let why = match concern {
            Concern::Outside => Phrase("is outside the workspace", "工作区之外"),
            Concern::Secret => Phrase("may hold secrets", "可能含有机密"),
            Concern::Runs => Phrase("can make programs run, or change what they may do", "能让程序运行或改变其权限"),
        };
        let noun = if path.is_dir() { Phrase("folder", "文件夹") } else { Phrase("file", "文件") };
        let mut title = tr!("{verb} a {noun} that {why}?", "{verb}{why}的{noun}？");
        if let Some(original) =
            files.original(judged).filter(|_| files.concern_by_place(judged, access) != Some(concern))
        {
            title += &tr!(" It is a hard link to {}.", "它是 {} 的硬链接。", self.workspace.name(&original.path));
        }
        title.extend(files.secrets.fault_above(judged).map(|fault| format!(" {fault}")));
        let detail = format!("{}\n{}", self.workspace.name(path), change()).trim_end().to_owned();
        let patterns = pattern_for(judged, concern).into_iter().collect();
        let need = Need { title, detail, kind, patterns, offers_saving: false };
        self.ask_about(&judged.to_string_lossy(), need, is_granted).await.map(drop)
    }
}

/// The folder of a plain file outside, so that its neighbours are not asked about too. Never a home or a whole disk.
fn pattern_for(path: &Path, concern: Concern) -> Option<String> {
    let home = home();
    let is_vast =
        |folder: &Path| folder.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(folder));
    let folder = path.parent().filter(|folder| concern == Concern::Outside && !path.is_dir() && !is_vast(folder));
    Some(folder.unwrap_or(path)).filter(|pattern| !is_vast(pattern))?.to_str().map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_run_are_known_in_any_case_and_in_nested_projects() {
        assert!(
            ["lib/.Git/hooks/pre-push", ".vscode./tasks.json"].iter().all(|name| makes_something_run(Path::new(name)))
        );
        assert!(![".gitignore", "src/git/mod.rs"].iter().any(|name| makes_something_run(Path::new(name))));
    }
}
