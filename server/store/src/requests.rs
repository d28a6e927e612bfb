//! What each request to a model used.

use rusqlite::{Connection, Row, params};

use crate::{Result, Store};

const OF_SESSION: &str = "SELECT requests.* FROM turns CROSS JOIN requests ON turn_id = id WHERE session_id = ?";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RequestRow {
    pub turn: String,
    pub model: String,
    pub input_tokens: u32,
    pub cached_tokens: u32,
    pub output_tokens: u32,
    pub reasoning_tokens: u32,
    pub cost: Option<f64>,
    pub latency_ms: u32,
    pub context_tokens: u32,
    pub context_window: u32,
}

impl RequestRow {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            turn: row.get(1)?,
            model: row.get(2)?,
            input_tokens: row.get(3)?,
            cached_tokens: row.get(4)?,
            output_tokens: row.get(5)?,
            reasoning_tokens: row.get(6)?,
            cost: row.get(7)?,
            latency_ms: row.get(8)?,
            context_tokens: row.get(9)?,
            context_window: row.get(10)?,
        })
    }

    pub(crate) fn insert(&self, turn: &str, connection: &Connection) -> Result<()> {
        let Self { model, input_tokens: input, cached_tokens: cached, output_tokens: output, cost, .. } = self;
        let Self { reasoning_tokens: reasoning, latency_ms, context_tokens: filled, context_window: window, .. } = self;
        let values = params![turn, model, input, cached, output, reasoning, cost, latency_ms, filled, window];
        connection
            .prepare_cached("INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(values)?;
        Ok(())
    }
}

impl Store {
    pub fn add_request(&self, request: &RequestRow) -> Result<()> {
        request.insert(&request.turn, &self.connection.lock())
    }

    /// Says how full the window is after a compaction, until the next request does.
    pub fn set_context_tokens(&self, session: &str, tokens: u32) -> Result<()> {
        let sql = "UPDATE requests SET context_tokens = ? WHERE number =
            (SELECT max(requests.number) FROM turns JOIN requests ON turn_id = id
            WHERE session_id = ? AND context_window > 0)";
        self.execute(sql, params![tokens, session]).map(drop)
    }

    /// In order. Those of rewound turns were paid for too, so they are among them.
    pub fn each_request(&self, session: &str, mut visit: impl FnMut(RequestRow)) -> Result<()> {
        self.each(&format!("{OF_SESSION} ORDER BY 1"), [session], |row| RequestRow::read(row).map(&mut visit))
    }

    pub(crate) fn requests_of_turn(&self, turn: &str) -> Result<Vec<RequestRow>> {
        self.all("SELECT * FROM requests WHERE turn_id = ? ORDER BY number", [turn], RequestRow::read)
    }

    /// Visits those stored after the one with this number, each with its own. In no order, so none is held.
    pub fn each_request_after(&self, session: &str, number: i64, mut visit: impl FnMut(i64, RequestRow)) -> Result<()> {
        self.each(&format!("{OF_SESSION} AND requests.number > ?"), params![session, number], |row| {
            visit(row.get(0)?, RequestRow::read(row)?);
            Ok(())
        })
    }
}
