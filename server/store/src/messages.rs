//! What is said in a session. Messages are only ever added.

use rusqlite::{Row, params};

use crate::{Result, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MessageKind {
    /// The message that began a turn, a reply or a call's result.
    Message,
    /// From Emendo to the model, in the user's role.
    Note,
    /// From the user, during a turn.
    Steering,
    /// An array of messages that the model is sent in place of all earlier ones.
    Checkpoint,
    /// An event that the user saw, and the model is not sent.
    Shown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct MessageRow {
    pub turn: String,
    pub kind: MessageKind,
    pub body: String,
}

const OF_SESSION: &str = "FROM turns JOIN messages ON turn_id = id WHERE session_id = ?1 AND NOT rewound";

impl MessageKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Message => "message",
            Self::Note => "note",
            Self::Steering => "steering",
            Self::Checkpoint => "checkpoint",
            Self::Shown => "shown",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Message, Self::Note, Self::Steering, Self::Checkpoint, Self::Shown]
            .into_iter()
            .find(|kind| kind.as_str() == name)
    }
}

fn message_row(row: &Row) -> rusqlite::Result<MessageRow> {
    let kind = MessageKind::named(row.get_ref(1)?.as_str()?).ok_or(rusqlite::Error::InvalidQuery)?;
    Ok(MessageRow { turn: row.get(0)?, kind, body: row.get(2)? })
}

impl Store {
    pub fn add_message(&self, turn: &str, kind: MessageKind, body: &str) -> Result<()> {
        let sql = "INSERT INTO messages (turn_id, kind, body) VALUES (?, ?, ?)";
        self.execute(sql, params![turn, kind.as_str(), body]).map(drop)
    }

    pub fn has_messages(&self, turn: &str) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM messages WHERE turn_id = ? AND kind != 'shown'", [turn], |_| Ok(()))?.is_some())
    }

    /// All that was said in a turn, in order, without checkpoints.
    pub fn messages(&self, turn: &str) -> Result<Vec<MessageRow>> {
        let sql = "SELECT turn_id, kind, body FROM messages WHERE turn_id = ?
            AND kind NOT IN ('checkpoint', 'shown') ORDER BY number";
        self.all(sql, [turn], message_row)
    }

    /// What the user saw of a turn, in order. Results are left to the events that showed them.
    pub fn transcript(&self, turn: &str) -> Result<Vec<MessageRow>> {
        let sql = "SELECT turn_id, kind, body FROM messages WHERE turn_id = ?
            AND (kind IN ('steering', 'shown') OR kind = 'message' AND body ->> 'role' != 'tool') ORDER BY number";
        self.all(sql, [turn], message_row)
    }

    /// How many messages of the latest chat turns have images.
    pub fn messages_with_images(&self, session: &str, turns: u32) -> Result<u32> {
        let sql = "SELECT count(*) FROM messages WHERE kind IN ('message', 'steering', 'note') AND turn_id IN
            (SELECT id FROM turns WHERE session_id = ? AND kind = 'chat' AND NOT rewound ORDER BY number DESC LIMIT ?)
            AND json_type(body, '$.images') IS NOT NULL";
        Ok(self.one(sql, params![session, turns], |row| row.get(0))?.unwrap_or_default())
    }

    pub fn messages_of_kind(&self, session: &str, kind: MessageKind) -> Result<Vec<MessageRow>> {
        let sql =
            format!("SELECT turn_id, messages.kind, body {OF_SESSION} AND messages.kind = ?2 ORDER BY messages.number");
        self.all(&sql, [session, kind.as_str()], message_row)
    }

    /// What the model is sent: the last checkpoint, if there is one, and all that follows.
    pub fn context(&self, session: &str) -> Result<Vec<MessageRow>> {
        // Sought from the end, so that no message before it is read.
        let sql = format!(
            "SELECT turn_id, messages.kind, body {OF_SESSION} AND messages.kind != 'shown' AND messages.number >=
                coalesce((SELECT messages.number {OF_SESSION} AND messages.kind = 'checkpoint'
                    ORDER BY turns.number DESC, messages.number DESC LIMIT 1), 0)
            ORDER BY messages.number"
        );
        self.all(&sql, [session], message_row)
    }
}
