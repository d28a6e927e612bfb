//! The `auto` sandbox protects only the paths that it was given. This finds the files that make something run which a
//! command made anywhere else, in ignored folders too, and sets them aside. Nothing is deleted.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_locale::tr;
use emendo_process::{Confinement, Identity};
use emendo_workspace::plain_names;

use crate::Permissions;
use crate::files::is_running_name;

/// No program acts on a file with this extension.
const HELD: &str = "held";
const NAMES_SHOWN: usize = 5;
/// Besides its hooks, the files in a `.git` that can name a program, or another repository to take settings from.
const GIT_ACTS_ON: [&str; 4] = ["config", "config.worktree", "commondir", "git-rebase-todo"];
/// The settings that `git init`, `clone` and `commit` leave, without the name of a remote or branch.
const PLAIN_SETTINGS: &str = "core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase \
    core.precomposeunicode core.symlinks core.autocrlf extensions.objectformat extensions.refstorage user.name user.email \
    commit.gpgsign remote.url remote.fetch branch.remote branch.merge";

pub struct Tripwire {
    permissions: Arc<Permissions>,
    roots: Vec<PathBuf>,
    /// The sandbox keeps a command from these, so a change to them is the user's.
    guarded: HashSet<PathBuf>,
    known: HashSet<Identity>,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Project,
    Git,
    /// Any other folder that makes something run.
    Running,
}

impl Permissions {
    /// Notes what is there now. `None` unless it is the `auto` sandbox. Like all of [`Tripwire`], it blocks.
    pub fn tripwire(self: &Arc<Self>, confinement: &Confinement) -> Option<Tripwire> {
        let Confinement::Workspace { writable, protected, hidden } = confinement else { return None };
        let guarded = protected.iter().chain(hidden).cloned().collect();
        let mut tripwire =
            Tripwire { permissions: self.clone(), roots: writable.clone(), guarded, known: HashSet::new() };
        tripwire.accept();
        Some(tripwire)
    }
}

impl Tripwire {
    /// Takes what is there now for the user's.
    pub fn accept(&mut self) {
        self.known = self.suspects().iter().filter_map(|path| Identity::of(path)).collect();
    }

    pub fn is_tripped(&self) -> bool {
        !self.culprits().is_empty()
    }

    /// Tells the user what it did, and returns a note for the model.
    pub fn set_aside(self) -> String {
        let Permissions { workspace, user, .. } = &*self.permissions;
        let (held, left): (Vec<_>, Vec<_>) = self.culprits().into_iter().partition(|path| hold(path));
        if !left.is_empty() {
            user.tell(tr!(
                "A command left {}, which Emendo could not check or set aside. Look before you open it: it may make programs run.",
                "命令留下了 {}，Emendo 无法检查或停用。它可能让程序运行，打开前请先查看。",
                workspace.names(&left, NAMES_SHOWN)
            ));
        }
        if held.is_empty() {
            return String::new();
        }
        let names = workspace.names(&held, NAMES_SHOWN);
        user.tell(tr!(
            "A command wrote {names}, which can make programs run, so `.{HELD}` was added to the name. Take that off if you want the file.",
            "命令写入了能让程序运行的 {names}，因此已在文件名后加上 `.{HELD}`。如需使用，请去掉该后缀。"
        ));
        format!("({names} can make programs run, so .{HELD} was added to the name. Use write, which asks the user.)\n")
    }

    fn culprits(&self) -> Vec<PathBuf> {
        let mut paths = self.suspects();
        paths.retain(|path| {
            let Some(identity) = Identity::of(path).filter(|identity| !self.known.contains(identity)) else {
                return false;
            };
            // By an approved edit, an undo, or a save in the editor.
            let written_at = self.permissions.store.written_at(path).ok().flatten();
            written_at.is_none_or(|time| i128::from(time) < identity.changed_at / 1_000_000)
                && !has_plain_settings(path)
        });
        paths.sort();
        paths.dedup();
        paths
    }

    /// The files that make something run, and the folders that cannot be searched for them.
    fn suspects(&self) -> Vec<PathBuf> {
        let mut folders: Vec<_> = self.roots.iter().map(|root| (root.clone(), Within::Project)).collect();
        let mut found = Vec::new();
        while let Some((folder, within)) = folders.pop() {
            let entries = match folder.read_dir() {
                Ok(entries) => entries.flatten(),
                Err(error) => {
                    found.extend((error.kind() != ErrorKind::NotFound).then_some(folder));
                    continue;
                }
            };
            for (entry, kind) in entries.filter_map(|entry| entry.file_type().ok().map(|kind| (entry, kind))) {
                let name = entry.file_name();
                let inner = match within {
                    Within::Running => within,
                    _ if !is_running_name(&name) => within,
                    _ if kind.is_dir() && is_among(&name, &[".git"]) => Within::Git,
                    _ => Within::Running,
                };
                let is_suspect = || match inner {
                    Within::Project => false,
                    _ if Path::new(&name).extension().is_some_and(|extension| extension == HELD) => false,
                    Within::Git => kind.is_symlink() || git_acts_on(&folder, &name),
                    Within::Running => true,
                };
                let is_history = inner == Within::Git && folder.ends_with(".git") && is_among(&name, &["refs", "logs"]);
                if is_history && kind.is_dir()
                    || !kind.is_dir() && !is_suspect()
                    || self.guarded.contains(&entry.path())
                {
                    continue;
                } else if kind.is_dir() {
                    folders.push((entry.path(), inner));
                } else {
                    found.push(entry.path());
                }
            }
        }
        found
    }
}

fn is_among(name: &OsStr, names: &[&str]) -> bool {
    plain_names(Path::new(name)).any(|name| names.contains(&&*name))
}

fn git_acts_on(folder: &Path, name: &OsStr) -> bool {
    let is_sample = Path::new(name).extension().is_some_and(|extension| extension == "sample");
    is_among(name, &GIT_ACTS_ON)
        || (!is_sample && folder.file_name().is_some_and(|folder| is_among(folder, &["hooks"])))
}

/// Whether it is a repository's `config`, and names no program. Tests and scaffolding make such repositories.
fn has_plain_settings(path: &Path) -> bool {
    let is_plain = |key: &str| {
        let plain =
            key.split('.').next().zip(key.rsplit('.').next()).map(|(section, name)| format!("{section}.{name}"));
        plain.is_some_and(|plain| PLAIN_SETTINGS.split_whitespace().any(|known| known == plain))
    };
    let keys = || {
        let question = ["config", "--list", "--name-only", "-z", "--file"].map(OsStr::new);
        // From the top of the disk, where no repository is for git to open.
        emendo_process::git(path.ancestors().last()?, &[&question[..], &[path.as_os_str()]].concat())
    };
    path.ends_with(".git/config")
        && path.symlink_metadata().is_ok_and(|file| file.is_file())
        && keys().is_some_and(|keys| String::from_utf8_lossy(&keys).split_terminator('\0').all(is_plain))
}

/// Whether that worked. Nothing is overwritten.
fn hold(path: &Path) -> bool {
    let names = std::iter::successors(Some(path.to_owned()), |name| Some(name.with_added_extension(HELD)));
    let free = names.skip(1).find(|name| name.symlink_metadata().is_err());
    path.symlink_metadata().is_ok_and(|file| !file.is_dir())
        && free.is_some_and(|free| std::fs::rename(path, free).is_ok())
}
