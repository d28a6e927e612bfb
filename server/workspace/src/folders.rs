//! Folders come and go with the files that Emendo puts in them.

use std::path::Path;

use crate::{Result, Workspace, disk};

impl Workspace {
    /// Records the folders that writing `path` will make.
    pub(crate) fn note_missing_folders(&self, path: &Path) -> Result<()> {
        let mut missing = path.ancestors().skip(1).take_while(|folder| folder.symlink_metadata().is_err());
        Ok(missing.try_for_each(|folder| self.store.note_folder(folder))?)
    }

    /// Records the nearest `count` folders above `path`, which a command made.
    pub(crate) fn note_new_folders(&self, path: &Path, count: usize) -> Result<()> {
        Ok(path.ancestors().skip(1).take(count).try_for_each(|folder| self.store.note_folder(folder))?)
    }

    /// Removes the empty folders above `path` that Emendo made.
    pub(crate) fn remove_made_folders(&self, path: &Path) -> Result<()> {
        let mut gone = Vec::new();
        for folder in path.ancestors().skip(1) {
            if !self.store.made_folder(folder)? || (folder.exists() && std::fs::remove_dir(folder).is_err()) {
                break;
            }
            gone.push(folder);
        }
        // Only now, and outermost first: after a kill, the inner records must still lead to the outer folders.
        Ok(gone.into_iter().rev().try_for_each(|folder| self.store.forget_folder(folder))?)
    }

    /// Removes the folders from `file` up to `top` that its going has left empty. Bringing it back makes them again.
    pub fn remove_emptied_folders(&self, file: &Path, top: &Path) {
        let roots = self.roots();
        let within = |folder: &&Path| folder.starts_with(top) && !roots.iter().any(|root| root == folder);
        let _ = file.ancestors().skip(1).take_while(within).try_for_each(std::fs::remove_dir);
    }

    /// Clears up after a process that was killed while it wrote `path`.
    pub(crate) fn sweep(&self, path: &Path) {
        if let Ok(Some(_lock)) = self.store.try_lock_path(path) {
            disk::remove_draft(path);
            let _ = self.restore_if_cut(path);
            let _ = self.remove_made_folders(path);
        }
    }
}
