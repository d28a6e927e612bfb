//! A whole session as a value, for forks, exports and imports.

use std::path::Path;

use rusqlite::{TransactionBehavior, params};

use crate::{MessageKind, RequestRow, Result, SessionRow, Store, new_id, now, text};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SessionCopy {
    pub title: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub agent: Option<String>,
    pub is_private: bool,
    pub turns: Vec<TurnCopy>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TurnCopy {
    pub kind: String,
    pub mode: String,
    pub text: String,
    pub started_at: i64,
    pub plan: Option<String>,
    /// With checkpoints.
    pub messages: Vec<(MessageKind, String)>,
    pub requests: Vec<RequestRow>,
}

impl Store {
    /// Without the turns that were rewound. If a turn is named, the copy ends before it.
    pub fn copy_of(&self, session: &SessionRow, before: Option<&str>) -> Result<SessionCopy> {
        let sql = "SELECT id, kind, mode, text, started_at, plan FROM turns WHERE session_id = ?1 AND NOT rewound
            AND (?2 IS NULL OR number < (SELECT number FROM turns WHERE id = ?2)) ORDER BY number";
        let turns = self.all(sql, params![session.id, before], |row| {
            let (kind, mode, text, started_at) = (row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?);
            Ok((
                row.get::<_, String>(0)?,
                TurnCopy { kind, mode, text, started_at, plan: row.get(5)?, ..TurnCopy::default() },
            ))
        })?;
        let turns = turns.into_iter().map(|(id, turn)| {
            let messages =
                self.all("SELECT kind, body FROM messages WHERE turn_id = ? ORDER BY number", [&id], |row| {
                    Ok((
                        MessageKind::named(row.get_ref(0)?.as_str()?).ok_or(rusqlite::Error::InvalidQuery)?,
                        row.get(1)?,
                    ))
                })?;
            Ok(TurnCopy { messages, requests: self.requests_of_turn(&id)?, ..turn })
        });
        let SessionRow { title, model, effort, agent, .. } = session.clone();
        let is_private = self.is_private(&session.id)?;
        Ok(SessionCopy { title, model, effort, agent, is_private, turns: turns.collect::<Result<_>>()? })
    }

    /// Adds all of it or nothing, under new ids. Returns the session's.
    pub fn add_copy(&self, workspace: &Path, copy: &SessionCopy) -> Result<String> {
        let (session, now) = (new_id(), now());
        let mut connection = self.connection.lock();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let insert = |sql: &str, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
        insert(
            "INSERT INTO sessions (id, workspace, created_at, title, model, effort, agent, private)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![session, text(workspace), now, copy.title, copy.model, copy.effort, copy.agent, copy.is_private],
        )?;
        for turn in &copy.turns {
            let id = new_id();
            insert(
                "INSERT INTO turns (id, session_id, kind, mode, text, started_at, plan) VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![id, session, turn.kind, turn.mode, turn.text, turn.started_at, turn.plan],
            )?;
            // In one statement, since each has a journal of its own and writes out the search index.
            let messages = Vec::from_iter(turn.messages.iter().map(|(kind, body)| (kind.as_str(), body)));
            insert(
                "INSERT INTO messages (turn_id, kind, body)
                SELECT ?, value ->> 0, value ->> 1 FROM json_each(?) ORDER BY key",
                params![id, serde_json::json!(messages).to_string()],
            )?;
            for request in &turn.requests {
                request.insert(&id, &transaction)?;
            }
        }
        // It is the newest session, whatever times its turns claim.
        insert("UPDATE sessions SET updated_at = ? WHERE id = ?", params![now, session])?;
        transaction.commit()?;
        Ok(session)
    }
}
