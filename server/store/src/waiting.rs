//! Messages that wait for a turn, so that they outlive their process. Adding the turn ends the wait.

use crate::{Result, Store};

#[derive(Debug, PartialEq)]
pub struct WaitingRow {
    pub id: String,
    pub mode: String,
    pub text: String,
}

impl Store {
    pub fn add_waiting(&self, session: &str, WaitingRow { id, mode, text }: &WaitingRow) -> Result<()> {
        let sql = "INSERT INTO waiting VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, [id, session, &self.owner_id()?, mode, text]).map(drop)
    }

    pub fn end_waiting(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM waiting WHERE id = ?", [id]).map(drop)
    }

    /// Those whose process has ended, oldest first. They become this one's, so that no two take the same.
    pub fn adopt_waiting(&self, session: &str) -> Result<Vec<WaitingRow>> {
        let sql = "SELECT owner, id, mode, text FROM waiting WHERE session_id = ? ORDER BY rowid";
        let rows = self.all(sql, [session], |row| {
            Ok((row.get::<_, String>(0)?, WaitingRow { id: row.get(1)?, mode: row.get(2)?, text: row.get(3)? }))
        })?;
        let mut adopted = Vec::new();
        for (owner, row) in rows {
            let sql = "UPDATE waiting SET owner = ? WHERE id = ? AND owner = ?";
            if !self.is_alive(&owner)? && self.execute(sql, [&self.owner_id()?, &row.id, &owner])? == 1 {
                adopted.push(row);
            }
        }
        Ok(adopted)
    }
}
