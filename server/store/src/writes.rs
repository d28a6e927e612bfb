//! What Emendo did on disk: when it wrote each file, the folders that it made, and the writes in place under way.

use std::path::{Path, PathBuf};

use rusqlite::params;

use crate::{Result, Store, now, path_at, text};

impl Store {
    pub fn note_folder(&self, path: &Path) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO folders VALUES (?, ?)", params![text(path), now()]).map(drop)
    }

    pub fn made_folder(&self, path: &Path) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM folders WHERE path = ?", [text(path)], |_| Ok(()))?.is_some())
    }

    pub fn forget_folder(&self, path: &Path) -> Result<()> {
        self.execute("DELETE FROM folders WHERE path = ?", [text(path)]).map(drop)
    }

    pub fn note_write(&self, path: &Path) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO writes VALUES (?, ?)", params![text(path), now()]).map(drop)
    }

    pub fn written_at(&self, path: &Path) -> Result<Option<i64>> {
        self.one("SELECT written_at FROM writes WHERE path = ?", [text(path)], |row| row.get(0))
    }

    pub fn note_overwrite(&self, path: &Path, old: &str, new: &str) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO overwrites VALUES (?, ?, ?)", params![text(path), old, new]).map(drop)
    }

    /// The blobs of the old and the new version.
    pub fn overwrite(&self, path: &Path) -> Result<Option<[String; 2]>> {
        self.one("SELECT old, new FROM overwrites WHERE path = ?", [text(path)], |row| Ok([row.get(0)?, row.get(1)?]))
    }

    pub fn overwritten_files(&self) -> Result<Vec<PathBuf>> {
        self.all("SELECT path FROM overwrites", [], |row| path_at(row, 0))
    }

    pub fn forget_overwrite(&self, path: &Path) -> Result<()> {
        self.execute("DELETE FROM overwrites WHERE path = ?", [text(path)]).map(drop)
    }
}
