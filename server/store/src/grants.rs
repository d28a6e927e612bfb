//! What the user has allowed, for a session or for a whole project.

use std::path::Path;

use rusqlite::params;

use crate::{Result, Store, text};

pub struct GrantRow {
    pub number: i64,
    pub for_session: bool,
    pub kind: String,
    pub pattern: String,
}

impl Store {
    pub fn grants(&self, workspace: &Path, session: Option<&str>) -> Result<Vec<GrantRow>> {
        let sql = "SELECT number, session_id != '', kind, pattern FROM grants
            WHERE workspace = ? AND session_id IN ('', ?) ORDER BY number";
        self.all(sql, params![text(workspace), session], |row| {
            Ok(GrantRow { number: row.get(0)?, for_session: row.get(1)?, kind: row.get(2)?, pattern: row.get(3)? })
        })
    }

    /// A pattern that holds a key is not kept.
    pub fn add_grant(&self, workspace: &Path, session: Option<&str>, kind: &str, pattern: &str) -> Result<()> {
        if !self.holds_key(pattern) {
            let sql = "INSERT OR IGNORE INTO grants (workspace, session_id, kind, pattern) VALUES (?, ?, ?, ?)";
            self.execute(sql, params![text(workspace), session.unwrap_or_default(), kind, pattern])?;
        }
        Ok(())
    }

    pub fn remove_grant(&self, number: i64) -> Result<()> {
        self.execute("DELETE FROM grants WHERE number = ?", [number]).map(drop)
    }
}
