//! Sessions and their turns.

mod copy;
mod search;

use std::path::{Path, PathBuf};

use rusqlite::{TransactionBehavior, params};

pub use self::copy::{SessionCopy, TurnCopy};
pub use self::search::{FoundSession, Passage};
use crate::{Result, Store, new_id, now, path_at, text};

#[derive(Debug, Clone, PartialEq)]
pub struct TurnRow {
    pub id: String,
    pub kind: String,
    pub mode: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SessionRow {
    pub id: String,
    pub workspace: PathBuf,
    pub title: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub agent: Option<String>,
}

impl Store {
    pub fn add_session(&self, workspace: &Path) -> Result<String> {
        let id = new_id();
        self.execute(
            "INSERT INTO sessions (id, workspace, created_at, updated_at) VALUES (?1, ?2, ?3, ?3)",
            params![id, text(workspace), now()],
        )?;
        Ok(id)
    }

    pub fn session(&self, session: &str) -> Result<Option<SessionRow>> {
        let sql = "SELECT id, workspace, title, model, effort, agent FROM sessions WHERE id = ? AND NOT deleted";
        self.one(sql, [session], |row| {
            let (id, workspace) = (row.get(0)?, path_at(row, 1)?);
            Ok(SessionRow {
                id,
                workspace,
                title: row.get(2)?,
                model: row.get(3)?,
                effort: row.get(4)?,
                agent: row.get(5)?,
            })
        })
    }

    /// Does nothing to a session that has a title, which the user may have given it meanwhile.
    pub fn suggest_title(&self, session: &str, title: &str) -> Result<()> {
        let sql = "UPDATE sessions SET title = ? WHERE id = ? AND title = '' AND NOT deleted";
        self.execute(sql, [title, session]).map(drop)
    }

    pub fn set_title(&self, session: &str, title: &str) -> Result<()> {
        self.execute("UPDATE sessions SET title = ? WHERE id = ? AND NOT deleted", [title, session]).map(drop)
    }

    pub fn set_model(&self, session: &str, model: Option<&str>) -> Result<()> {
        self.execute("UPDATE sessions SET model = ? WHERE id = ?", params![model, session]).map(drop)
    }

    pub fn set_effort(&self, session: &str, effort: Option<&str>) -> Result<()> {
        self.execute("UPDATE sessions SET effort = ? WHERE id = ?", params![effort, session]).map(drop)
    }

    pub fn set_agent(&self, session: &str, agent: Option<&str>) -> Result<()> {
        self.execute("UPDATE sessions SET agent = ? WHERE id = ?", params![agent, session]).map(drop)
    }

    pub fn set_mode(&self, session: &str, mode: Option<&str>) -> Result<()> {
        self.execute("UPDATE sessions SET mode = ?1 WHERE id = ?2 AND mode IS NOT ?1", params![mode, session]).map(drop)
    }

    /// For good. The remedies that it has found go too.
    pub fn make_private(&self, session: &str) -> Result<()> {
        self.execute("UPDATE sessions SET private = 1 WHERE id = ?", [session])?;
        let sql = "DELETE FROM remedies WHERE session_id = ?1 OR session_id IN (SELECT session_id FROM tasks WHERE parent_id = ?1)";
        self.execute(sql, [session]).map(drop)
    }

    pub fn is_private(&self, session: &str) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM sessions WHERE id = ? AND private", [session], |_| Ok(()))?.is_some())
    }

    /// Erases all that was said. The ids that hunks name stay, so that those can still be kept and undone.
    pub fn delete_session(&self, session: &str) -> Result<()> {
        self.tasks(session)?.iter().try_for_each(|task| self.delete_session(&task.session))?;
        self.erase_passages(session)?;
        let mut connection = self.connection.lock();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for sql in [
            "DELETE FROM messages WHERE turn_id IN (SELECT id FROM turns WHERE session_id = ?)",
            "DELETE FROM requests WHERE turn_id IN (SELECT id FROM turns WHERE session_id = ?)",
            "DELETE FROM tasks WHERE parent_id = ?",
            "DELETE FROM waiting WHERE session_id = ?",
            "DELETE FROM seen WHERE session_id = ?",
            "DELETE FROM remedies WHERE session_id = ?",
            "DELETE FROM grants WHERE session_id = ?",
            "DELETE FROM turns WHERE session_id = ? AND NOT EXISTS (SELECT 1 FROM file_turns WHERE turn_id = turns.id)",
            "UPDATE turns SET text = '', plan = NULL, rewound = 1 WHERE session_id = ?",
            "UPDATE sessions SET title = '', model = NULL, effort = NULL, agent = NULL, mode = NULL, deleted = 1 WHERE id = ?",
        ] {
            transaction.execute(sql, [session])?;
        }
        transaction.commit()?;
        // The log still holds the pages as they were.
        Ok(connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }

    pub fn is_deleted(&self, session: &str) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM sessions WHERE id = ? AND deleted", [session], |_| Ok(()))?.is_some())
    }

    pub fn add_turn(&self, session: &str, turn: &TurnRow) -> Result<()> {
        let sql = "INSERT INTO turns (id, session_id, kind, mode, text, started_at) VALUES (?, ?, ?, ?, ?, ?)";
        self.execute(sql, params![turn.id, session, turn.kind, turn.mode, turn.text, now()]).map(drop)
    }

    pub fn has_turn(&self, turn: &str) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM turns WHERE id = ?", [turn], |_| Ok(()))?.is_some())
    }

    /// In order, without those that were rewound.
    pub fn turns(&self, session: &str) -> Result<Vec<TurnRow>> {
        let sql = "SELECT id, kind, mode, text FROM turns WHERE session_id = ? AND NOT rewound ORDER BY number";
        self.all(sql, [session], |row| {
            Ok(TurnRow { id: row.get(0)?, kind: row.get(1)?, mode: row.get(2)?, text: row.get(3)? })
        })
    }

    /// The kind, the text and the start of each of [`Self::turns`].
    pub fn turn_texts(&self, session: &str) -> Result<Vec<(String, String, i64)>> {
        let sql = "SELECT kind, text, started_at FROM turns WHERE session_id = ? AND NOT rewound ORDER BY number";
        self.all(sql, [session], |row| row.try_into())
    }

    /// That of the latest chat turn, unless the user has chosen another since.
    pub fn latest_mode(&self, session: &str) -> Result<Option<String>> {
        let sql = "SELECT coalesce(sessions.mode, (SELECT turns.mode FROM turns
            WHERE session_id = ?1 AND kind = 'chat' AND NOT rewound ORDER BY number DESC LIMIT 1)) FROM sessions WHERE id = ?1";
        Ok(self.one(sql, [session], |row| row.get(0))?.flatten())
    }

    /// `turns` is a JSON array of ids.
    pub fn set_rewound(&self, turns: &str, rewound: bool) -> Result<()> {
        let sql = "UPDATE turns SET rewound = ? WHERE id IN (SELECT value FROM json_each(?))";
        self.execute(sql, params![rewound, turns]).map(drop)
    }

    /// Whether the conversation has gone on past `turn`.
    pub fn has_chat_after(&self, turn: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM turns AS later JOIN turns AS this USING (session_id)
            WHERE this.id = ? AND later.number > this.number AND later.kind = 'chat' AND NOT later.rewound";
        Ok(self.one(sql, [turn], |_| Ok(()))?.is_some())
    }

    pub fn seen(&self, session: &str) -> Result<Vec<(PathBuf, String)>> {
        self.all("SELECT path, body FROM seen WHERE session_id = ?", [session], |row| {
            Ok((path_at(row, 0)?, row.get(1)?))
        })
    }

    pub fn set_seen(&self, session: &str, path: &Path, body: &str) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)", params![session, text(path), body]).map(drop)
    }

    pub fn clear_seen(&self, session: &str) -> Result<()> {
        self.execute("DELETE FROM seen WHERE session_id = ?", [session]).map(drop)
    }
}
