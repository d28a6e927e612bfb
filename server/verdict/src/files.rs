//! What a command would reach through a path, from the folder that it runs in.

use std::env;
use std::path::{Component, Path, PathBuf};

use emendo_locale::tr;
use ignore::WalkBuilder;

use crate::inquiry::{Budget, Check, Doubt, quoted};
use crate::wildcard::{self, letters};
use crate::{Dialect, Scope, among};

/// To resolve a path takes time that grows with the square of this.
const MAX_PARTS: usize = 64;
/// Stands for a folder that is only known when the line runs.
pub const SOMEWHERE: &str = "/…/…/…/…";

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub scope: &'a dyn Scope,
    pub budget: &'a Budget,
    pub folder: &'a Path,
    pub dialect: Dialect,
}

impl Place<'_> {
    /// The absolute path that `name` opens. `None` if it is not a plain path, in which case nothing was touched:
    /// on Windows, a mere look at a network path logs in to its host.
    pub fn locate(&self, name: &str) -> Option<PathBuf> {
        let parts = name.matches(['/', '\\']).count() + self.folder.components().count();
        match self.dialect {
            _ if parts > MAX_PARTS => None,
            Dialect::Posix => Some(physical(&self.folder.join(name))),
            Dialect::PowerShell => {
                let name = name.replace('\\', "/");
                is_plain_on_windows(&name).then(|| lexical(&self.folder.join(name)))
            }
        }
    }

    pub fn may_read(&self, name: &str) -> bool {
        let is_stream = self.dialect == Dialect::Posix && among(name, "/dev/null /dev/stdin");
        is_stream || self.locate(name).is_some_and(|path| self.scope.may_read(&path))
    }

    pub fn read(&self, name: &str) -> Check {
        self.budget.spend(1)?;
        self.locate(name).inspect(|path| self.scope.note_read(path));
        if self.may_read(name) { Ok(()) } else { Err(exposes(name)) }
    }

    pub fn read_path(&self, path: &Path) -> Check {
        self.budget.spend(1)?;
        self.scope.note_read(path);
        if self.scope.may_read(path) {
            return Ok(());
        }
        Err(exposes(&path.strip_prefix(self.folder).unwrap_or(path).to_string_lossy()))
    }

    /// Names and sizes are no secret, so anything under a readable folder may be listed.
    pub fn list(&self, name: &str) -> Check {
        self.budget.spend(1)?;
        let is_inside =
            |path: PathBuf| resolved(&path).ancestors().any(|folder| folder.exists() && self.scope.may_read(folder));
        if self.locate(name).is_some_and(is_inside) {
            Ok(())
        } else {
            Err(Doubt::Exposes(tr!("looks outside the workspace at {}", "会查看工作区之外的 {}", quoted(name))))
        }
    }

    /// The folder that `name` is, if it is one.
    pub fn as_folder(&self, name: &str) -> Option<PathBuf> {
        self.locate(name).filter(|path| path.is_dir())
    }

    /// Checks each file of `walk` that the command `opens`. A symlink that is not followed is not opened.
    pub fn read_tree(&self, walk: &WalkBuilder, opens: impl Fn(&Path) -> bool) -> Check {
        for entry in walk.build() {
            self.budget.spend(1)?;
            // What cannot be walked cannot be read by the command either.
            let Ok(entry) = entry else { continue };
            if entry.file_type().is_some_and(|kind| !kind.is_dir() && !kind.is_symlink()) && opens(entry.path()) {
                self.read_path(entry.path())?;
            }
        }
        Ok(())
    }

    /// The part of an argument to an unknown program that names a secret or outside file.
    pub fn guarded_name<'t>(&self, argument: &'t str) -> Option<&'t str> {
        if self.dialect == Dialect::PowerShell && self.cmdlet_may_reach_out(argument) {
            return Some(argument);
        }
        let attached = argument.strip_prefix('-').filter(|flag| !flag.starts_with('-')).and_then(|flag| flag.get(1..));
        let is_drive = self.dialect == Dialect::PowerShell && has_drive(argument);
        let parts = argument.split(['=', ':', '@', ',']).filter(|_| !is_drive);
        // On Windows, most text with a colon is no path at all.
        let whole = (self.dialect == Dialect::Posix || is_drive || !argument.contains(':')).then_some(argument);
        let is_prose = argument.contains(char::is_whitespace);
        let name = whole.into_iter().chain(attached).chain(parts).find(|name| {
            let exists = || self.locate(name).is_some_and(|path| path.exists());
            let leaves = name.starts_with(['/', '\\']) || name.starts_with("..") || has_drive(name);
            let is_home = *name == "~" || name.starts_with("~/");
            let is_path = !name.is_empty() && (!is_prose || leaves || exists());
            is_path && (is_home || self.budget.spend(1).is_err() || !self.may_read(name))
        })?;
        // A piece of an address would mean nothing to the user.
        Some(if argument.contains("://") { argument } else { name })
    }

    /// A cmdlet expands wildcards by itself, and has drives that are not disks.
    fn cmdlet_may_reach_out(&self, argument: &str) -> bool {
        let is_provider =
            |(drive, _): (&str, _)| among(&drive.to_lowercase(), "cert env function hkcu hklm registry temp variable");
        let pattern: Vec<_> = letters(&argument.replace('\\', "/"), true).collect();
        let is_glob = wildcard::is_pattern(&pattern) && self.locate(argument).is_some();
        argument.split_once(':').is_some_and(is_provider)
            || (is_glob
                && !wildcard::expand(&pattern, *self).is_ok_and(|names| names.iter().all(|name| self.may_read(name))))
    }

    /// Fails if the search path finds `program` in the workspace, or anywhere else that the model can write.
    pub fn installed(&self, program: &str) -> Check {
        let endings: &[&str] = if cfg!(windows) { &[".ps1", ".com", ".exe", ".bat", ".cmd", ""] } else { &[""] };
        // What came with the project counts even where an edit of it would be asked.
        let is_own =
            |path: &Path| self.scope.may_write(path) || resolved(path).starts_with(resolved(self.scope.folder()));
        for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
            let folder = self.folder.join(folder);
            let files = endings.iter().map(|ending| folder.join(format!("{program}{ending}")));
            // Any of them counts, since an earlier one may not be executable.
            if files.filter(|file| file.is_file()).any(|file| is_own(&file) || is_own(&folder)) {
                return Err(Doubt::Acts(tr!(
                    "may run the workspace's own {}",
                    "可能运行工作区自带的 {}",
                    quoted(program)
                )));
            }
        }
        Ok(())
    }
}

pub fn exposes(name: &str) -> Doubt {
    Doubt::Exposes(tr!("may read {}", "可能读取 {}", quoted(name)))
}

/// A walk that skips nothing.
pub fn everything_under(folder: &Path, follows_links: bool) -> WalkBuilder {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).follow_links(follows_links);
    walk
}

pub fn has_drive(name: &str) -> bool {
    matches!(name.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Not a share, a provider such as `Env:`, a stream, or a name whose last dots and spaces Windows would drop.
fn is_plain_on_windows(name: &str) -> bool {
    let rest = if cfg!(windows) && has_drive(name) && name.len() > 2 { &name[2..] } else { name };
    let is_trimmed = |part: &str| among(part, ". .. ...") || !part.ends_with(['.', ' ']);
    !rest.starts_with("//") && !rest.starts_with("/??") && !rest.contains(':') && rest.split('/').all(is_trimmed)
}

/// Without `.` and `..`, as if there were no symlinks.
pub fn lexical(path: &Path) -> PathBuf {
    without_dots(path, |folder| folder)
}

/// Without `.` and `..`, where `..` leaves the folder that a symlink leads to.
pub fn physical(path: &Path) -> PathBuf {
    without_dots(path, |folder| dunce::canonicalize(&folder).unwrap_or(folder))
}

fn without_dots(path: &Path, before_leaving: impl Fn(PathBuf) -> PathBuf) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut folder, component| {
        if component == Component::ParentDir {
            folder = before_leaving(folder);
            folder.pop();
        } else {
            folder.push(component);
        }
        folder
    })
}

/// With symlinks resolved, as far as `path` exists.
pub fn resolved(path: &Path) -> PathBuf {
    let (mut existing, mut rest) = (PathBuf::new(), path.components());
    while let Some(next) = rest.clone().next().map(|next| existing.join(next)).filter(|next| next.exists()) {
        existing = next;
        rest.next();
    }
    dunce::canonicalize(&existing).unwrap_or(existing).components().chain(rest).collect()
}
