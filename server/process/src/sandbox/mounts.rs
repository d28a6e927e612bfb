//! Turns the lists of a workspace confinement into mounts on a read-only file system.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use emendo_locale::tr;

use super::placeholder::Placeholder;
use super::route::Route;
use super::unenforceable;

/// bubblewrap reads the table of mounts again for each one.
const MOST_MOUNTS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Writable,
    ReadOnly,
    Hidden,
}

#[derive(Default)]
pub struct Mounts {
    /// A folder comes before what is in it.
    pub places: BTreeMap<PathBuf, Access>,
    pub placeholders: Vec<Placeholder>,
}

pub fn plan(writable: &[PathBuf], protected: &[PathBuf], hidden: &[PathBuf]) -> io::Result<Mounts> {
    let existing = |paths: &[PathBuf]| paths.iter().filter_map(|path| path.canonicalize().ok()).collect::<Vec<_>>();
    let mut mounts = Mounts::default();
    mounts.places.extend(existing(writable).into_iter().map(|path| (path, Access::Writable)));
    let mut routes = protected.iter().map(|path| Route::of(path)).collect::<io::Result<Vec<_>>>()?;
    routes.sort_by(|a, b| a.end.cmp(&b.end));
    for route in &routes {
        mounts.protect(&route.end).map_err(|error| {
            unenforceable(tr!(
                "the sandbox cannot protect {}: {error}",
                "沙箱无法保护 {}：{error}",
                route.end.display()
            ))
        })?;
    }
    for path in existing(hidden) {
        mounts.restrict(&path, Access::Hidden);
    }
    if let Some(link) = routes.iter().flat_map(|route| &route.links).find(|link| mounts.is_writable(link)) {
        return Err(unenforceable(tr!(
            "the sandbox cannot keep the symbolic link {} from being replaced. Put what it leads to in its place",
            "沙箱无法防止符号链接 {} 被替换。请用它指向的内容取代它",
            link.display()
        )));
    }
    if mounts.places.len() > MOST_MOUNTS {
        return Err(unenforceable(tr!(
            "the sandbox can protect or hide at most {MOST_MOUNTS} paths",
            "沙箱最多只能保护或隐藏 {MOST_MOUNTS} 个路径"
        )));
    }
    Ok(mounts)
}

impl Mounts {
    fn access(&self, path: &Path) -> Option<Access> {
        path.ancestors().filter_map(|place| self.places.get(place)).copied().max()
    }

    fn is_writable(&self, path: &Path) -> bool {
        self.access(path) == Some(Access::Writable)
    }

    /// The first part of the path that is missing, or is no folder, is protected in its place.
    fn protect(&mut self, path: &Path) -> io::Result<()> {
        let places: Vec<&Path> = path.ancestors().collect();
        for place in places.into_iter().rev() {
            let is_inside = place.parent().is_some_and(|parent| self.is_writable(parent));
            let placeholder = if is_inside && self.is_writable(place) { Placeholder::hold(place)? } else { None };
            if placeholder.is_some() || place == path || !place.is_dir() {
                self.placeholders.extend(placeholder);
                self.places
                    .retain(|inner, access| *access != Access::Writable || inner == place || !inner.starts_with(place));
                if self.is_writable(place) {
                    self.restrict(place, Access::ReadOnly);
                }
                break;
            }
        }
        Ok(())
    }

    fn restrict(&mut self, path: &Path, access: Access) {
        if self.access(path) >= Some(access) {
            return;
        }
        self.places.retain(|inner, _| !inner.starts_with(path));
        self.places.insert(path.into(), access);
        // A folder that is a mount cannot be renamed, which would carry the path away and free its name.
        for folder in path.ancestors().skip(1) {
            if self.is_writable(folder) {
                self.places.insert(folder.into(), Access::Writable);
            }
        }
    }
}
