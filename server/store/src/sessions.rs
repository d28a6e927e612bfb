//! Conversations. Messages are only ever added.

use std::path::{Path, PathBuf};

use rusqlite::params;

use crate::{Result, Store, new_id, now, path_at, text};

#[derive(Debug, Clone, PartialEq)]
pub struct TurnRow {
    pub id: String,
    pub kind: String,
    pub mode: String,
    pub text: String,
}

impl Store {
    pub fn add_session(&self, workspace: &Path) -> Result<String> {
        let id = new_id();
        self.execute("INSERT INTO sessions VALUES (?, ?, ?)", params![id, text(workspace), now()])?;
        Ok(id)
    }

    pub fn session_workspace(&self, session: &str) -> Result<Option<PathBuf>> {
        self.one("SELECT workspace FROM sessions WHERE id = ?", [session], |row| path_at(row, 0))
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

    pub fn add_message(&self, turn: &str, body: &str) -> Result<()> {
        self.execute("INSERT INTO messages (turn_id, body) VALUES (?, ?)", [turn, body]).map(drop)
    }

    /// Each message's turn and body, in order.
    pub fn messages(&self, session: &str) -> Result<Vec<(String, String)>> {
        let sql = "SELECT turn_id, body FROM turns JOIN messages ON turn_id = id
            WHERE session_id = ? AND NOT rewound ORDER BY turns.number, messages.number";
        self.all(sql, [session], |row| Ok((row.get(0)?, row.get(1)?)))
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
