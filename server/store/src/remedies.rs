//! What mended a tool's error, for the next time that it comes.

use std::path::Path;

use rusqlite::params;

use crate::{Result, Store, text};

/// In all workspaces together. The oldest go first.
const MAX_REMEDIES: u32 = 2000;

impl Store {
    pub fn set_remedy(&self, workspace: &Path, error: &str, session: &str, remedy: &str) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO remedies VALUES (?, ?, ?, ?)";
        self.execute(sql, params![text(workspace), error, session, remedy])?;
        let sql = "DELETE FROM remedies WHERE rowid <= (SELECT max(rowid) FROM remedies) - ?";
        self.execute(sql, [MAX_REMEDIES]).map(drop)
    }

    pub fn remedy(&self, workspace: &Path, error: &str) -> Result<Option<String>> {
        let sql = "SELECT remedy FROM remedies WHERE workspace = ? AND error = ?";
        self.one(sql, params![text(workspace), error], |row| row.get(0))
    }
}
