//! Messages that wait for a turn, so that they outlive their process. Adding the turn ends the wait.

use rusqlite::params;

use crate::{Result, Store, now};

#[derive(Debug, PartialEq)]
pub struct WaitingRow {
    pub id: String,
    pub mode: String,
    pub text: String,
    pub images: String,
}

impl Store {
    pub fn add_waiting(&self, session: &str, WaitingRow { id, mode, text, images }: &WaitingRow) -> Result<()> {
        let sql = "INSERT INTO waiting VALUES (?, ?, ?, ?, ?, ?)";
        self.execute(sql, [id, session, &self.owner_id()?, mode, text, images]).map(drop)
    }

    pub fn end_waiting(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM waiting WHERE id = ?", [id]).map(drop)
    }

    /// Makes a chat turn of each whose process has ended, and returns their ids, oldest first. No two take the same.
    pub fn adopt_waiting(&self, session: &str) -> Result<Vec<String>> {
        let sql = "SELECT owner, id FROM waiting WHERE session_id = ? ORDER BY rowid";
        let mut adopted = Vec::new();
        for (owner, id) in self.all::<(String, String)>(sql, [session], |row| row.try_into())? {
            let sql = "INSERT INTO turns (id, session_id, kind, mode, text, started_at, unsent_images)
                SELECT id, session_id, 'chat', mode, text, ?, images FROM waiting WHERE id = ?";
            if !self.is_alive(&owner)? && self.execute(sql, params![now(), id])? == 1 {
                adopted.push(id);
            }
        }
        Ok(adopted)
    }

    /// `None` unless the turn was made of a message that was left waiting.
    pub fn unsent_images(&self, turn: &str) -> Result<Option<String>> {
        Ok(self.one("SELECT unsent_images FROM turns WHERE id = ?", [turn], |row| row.get(0))?.flatten())
    }
}
