//! Keeps processes out of each other's way, with locks that die with their process.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Lock, Result, Store, new_id, text};

const PATH_LOCKS: u32 = 4093;

#[derive(Clone, Copy)]
pub enum Claim<'a> {
    /// A session with a turn running.
    Session(&'a str),
    /// A file with unsaved work in an editor.
    Unsaved(&'a Path),
}

pub(crate) struct Owner {
    id: String,
    path: PathBuf,
    _lock: Lock,
}

impl Drop for Owner {
    fn drop(&mut self) {
        // A lock file that stays behind is unlocked, which means the same.
        let _ = fs::remove_file(&self.path);
    }
}

impl Claim<'_> {
    fn key(self) -> String {
        match self {
            Self::Session(id) => format!("session:{id}"),
            Self::Unsaved(path) => format!("unsaved:{}", text(path)),
        }
    }
}

impl Store {
    pub fn claim(&self, claim: Claim) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO claims VALUES (?, ?)", [claim.key(), self.owner_id()?]).map(drop)
    }

    pub fn release(&self, claim: Claim) -> Result<()> {
        self.execute("DELETE FROM claims WHERE key = ? AND owner = ?", [claim.key(), self.owner_id()?]).map(drop)
    }

    /// Whether another living process holds the claim.
    pub fn claimed_elsewhere(&self, claim: Claim) -> Result<bool> {
        let own = self.owner.lock().as_ref().map(|owner| owner.id.clone()).unwrap_or_default();
        self.is_claimed_but_by(claim, own)
    }

    /// Whether any living process holds the claim, this one included.
    pub fn is_claimed(&self, claim: Claim) -> Result<bool> {
        self.is_claimed_but_by(claim, String::new())
    }

    fn is_claimed_but_by(&self, claim: Claim, left_out: String) -> Result<bool> {
        let sql = "SELECT owner FROM claims WHERE key = ? AND owner != ?";
        for owner in self.all(sql, [claim.key(), left_out], |row| row.get::<_, String>(0))? {
            if self.is_alive(&owner)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Clears away the claims of one that is not.
    pub(crate) fn is_alive(&self, owner: &str) -> Result<bool> {
        let path = self.owner_path(owner);
        let is_own = self.owner.lock().as_ref().is_some_and(|own| own.id == owner);
        // Shared, so that two who ask at once do not take each other for the owner.
        if is_own || Lock::shared_if_free(&path)?.is_none() {
            return Ok(true);
        }
        self.execute("DELETE FROM claims WHERE owner = ?", [owner])?;
        let _ = fs::remove_file(path);
        Ok(false)
    }

    /// The right to change one file and its journal entry. `None` if another holds it.
    /// Paths share a fixed set of locks, so hold only one at a time.
    pub fn try_lock_path(&self, path: &Path) -> Result<Option<Lock>> {
        // Spelled out, because every version of Emendo must choose the same lock.
        let hash = text(path).bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        Ok(Lock::exclusive_if_free(&self.folder.join(format!("locks/path-{}", hash % PATH_LOCKS)))?)
    }

    fn owner_path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("locks/owner-{id}"))
    }

    pub(crate) fn owner_id(&self) -> Result<String> {
        let mut owner = self.owner.lock();
        if let Some(owner) = &*owner {
            return Ok(owner.id.clone());
        }
        let id = new_id();
        let path = self.owner_path(&id);
        let lock = Lock::exclusive(&path)?;
        *owner = Some(Owner { id: id.clone(), path, _lock: lock });
        Ok(id)
    }
}
