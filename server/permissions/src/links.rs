//! A hard link is as guarded as the file's other names.
//!
//! pnpm, cargo, uv and conda link thousands of ordinary files, so being a link means nothing by itself.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use emendo_process::{FileId, Identity};
use emendo_workspace::real_path;
use parking_lot::Mutex;

use crate::files::Concern;
use crate::folders::{MAX_SEARCHED, entries, home, search};
use crate::{Access, Files};

/// Of a secret folder in the home folder. Docker's holds whole images.
const MAX_IN_SECRET_FOLDER: usize = 1000;

/// The guarded files that have several names. They are looked for when the first hard link is met.
#[derive(Default)]
pub(crate) struct HardLinks(Mutex<Option<HashMap<FileId, Original>>>);

#[derive(Clone)]
pub(crate) struct Original {
    pub path: PathBuf,
    concern: Concern,
}

impl HardLinks {
    /// For when a command may make new ones.
    pub fn forget(&self) {
        *self.0.lock() = None;
    }
}

fn linked(path: &Path) -> Option<Identity> {
    Identity::of(path).filter(|identity| identity.names > 1)
}

impl Files<'_> {
    pub(crate) fn hard_link(&self, path: &Path) -> Option<Concern> {
        self.original(path).map(|original| original.concern)
    }

    /// The guarded file that `path` is another name of.
    pub(crate) fn original(&self, path: &Path) -> Option<Original> {
        let id = linked(path)?.id;
        self.permissions.hard_links.0.lock().get_or_insert_with(|| self.originals()).get(&id).cloned()
    }

    fn originals(&self) -> HashMap<FileId, Original> {
        let mut places: Vec<PathBuf> = home().iter().chain(self.own()).flat_map(|folder| entries(folder)).collect();
        for folder in entries(&home().unwrap_or_default()).iter().filter(|path| self.has_secret_path(path)) {
            places.extend(search(folder).take(MAX_IN_SECRET_FOLDER));
        }
        places.extend(self.own().iter().cloned());
        for root in self.roots() {
            places.extend(search(root).take(MAX_SEARCHED).chain(entries(&root.join(".git/hooks"))));
            places.push(root.join(".git/config"));
        }
        let mut originals = HashMap::new();
        for path in places {
            let Some(identity) = linked(&if path.is_symlink() { real_path(&path) } else { path.clone() }) else {
                continue;
            };
            match self.concern_by_place(&path, Access::Write) {
                // A store that merges equal files makes all empty ones one.
                Some(concern @ Concern::Secret) if identity.length > 0 => {
                    originals.insert(identity.id, Original { path, concern });
                }
                Some(concern @ Concern::Runs) => _ = originals.entry(identity.id).or_insert(Original { path, concern }),
                _ => {}
            }
        }
        originals
    }
}
