//! The files that Emendo changed, and the undos that can be taken back.

use std::path::{Path, PathBuf};

use rusqlite::{TransactionBehavior, params};

use crate::{Result, Store, now, path_at, text};

pub struct FileRow {
    pub id: i64,
    /// Rises with each write, so a process can tell that another has changed the entry.
    pub revision: i64,
    /// Left out if the caller has this revision.
    pub body: Option<String>,
}

#[derive(Clone, Copy)]
pub enum FileScope<'a> {
    Session(&'a str),
    Turn(&'a str),
    /// Files with hunks that await review.
    Pending,
}

pub struct UndoRow {
    pub number: i64,
    pub session: String,
    pub body: String,
}

impl Store {
    /// `known` is the id and revision that the caller already has.
    pub fn file(&self, path: &Path, known: (i64, i64)) -> Result<Option<FileRow>> {
        let sql = "SELECT id, revision, iif(id = ? AND revision = ?, NULL, body) FROM files WHERE path = ?";
        self.one(sql, params![known.0, known.1, text(path)], |row| {
            Ok(FileRow { id: row.get(0)?, revision: row.get(1)?, body: row.get(2)? })
        })
    }

    pub fn file_path(&self, id: i64) -> Result<Option<PathBuf>> {
        self.one("SELECT path FROM files WHERE id = ?", [id], |row| path_at(row, 0))
    }

    /// Stores a file's entry, as changed by `turn` if one is given. Returns its id and new revision.
    pub fn put_file(&self, path: &Path, body: &str, pending: bool, turn: Option<&str>) -> Result<(i64, i64)> {
        let sql = "INSERT INTO files (path, revision, pending, updated_at, body) VALUES (?1, 1, ?2, ?3, ?4)
            ON CONFLICT (path) DO UPDATE SET revision = revision + 1, pending = ?2, updated_at = ?3, body = ?4
            RETURNING id, revision";
        let mut connection = self.connection.lock();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let (id, revision) = transaction
            .prepare_cached(sql)?
            .query_row(params![text(path), pending, now(), body], |row| Ok((row.get(0)?, row.get(1)?)))?;
        if let Some(turn) = turn {
            let sql = "INSERT OR REPLACE INTO file_turns (file_id, turn_id) VALUES (?, ?)";
            transaction.prepare_cached(sql)?.execute(params![id, turn])?;
        }
        transaction.commit()?;
        Ok((id, revision))
    }

    /// Moves the entries of a file, or of all the files in a folder.
    pub fn rename_files(&self, from: &Path, to: &Path) -> Result<()> {
        let sql = "UPDATE OR REPLACE files SET path = ?2 || substr(path, length(?1) + 1), revision = revision + 1
            WHERE path = ?1 OR substr(path, 1, length(?1) + 1) = ?1 || ?3";
        self.execute(sql, params![text(from), text(to), std::path::MAIN_SEPARATOR_STR]).map(drop)
    }

    pub fn files(&self, scope: FileScope) -> Result<Vec<PathBuf>> {
        let changed = "SELECT DISTINCT path FROM file_turns JOIN files ON files.id = file_id
            LEFT JOIN turns ON turns.id = turn_id";
        let read = |row: &rusqlite::Row| path_at(row, 0);
        match scope {
            FileScope::Session(id) => self.all(&format!("{changed} WHERE session_id = ? ORDER BY path"), [id], read),
            FileScope::Turn(id) => self.all(&format!("{changed} WHERE turn_id = ? ORDER BY path"), [id], read),
            FileScope::Pending => self.all("SELECT path FROM files WHERE pending ORDER BY path", [], read),
        }
    }

    /// The turns that ran in `workspace` or changed a file under it, the latest change first.
    pub fn changing_turns(&self, workspace: &Path) -> Result<Vec<String>> {
        let sql = "SELECT turn_id FROM file_turns JOIN files ON files.id = file_id
            LEFT JOIN turns ON turns.id = turn_id LEFT JOIN sessions ON sessions.id = session_id
            WHERE workspace = ?1 OR substr(path, 1, length(?1) + 1) = ?1 || ?2
            GROUP BY turn_id ORDER BY max(file_turns.number) DESC";
        self.all(sql, params![text(workspace), std::path::MAIN_SEPARATOR_STR], |row| row.get(0))
    }

    /// The latest turns of `workspace` with a file whose entry has been stored at or after the time `since`.
    pub fn turns_reviewed_since(&self, workspace: &Path, since: i64, most: u32) -> Result<Vec<String>> {
        let sql = "SELECT turn_id FROM files CROSS JOIN file_turns ON files.id = file_id
            JOIN turns ON turns.id = turn_id JOIN sessions ON sessions.id = session_id
            WHERE files.updated_at >= ?2 AND workspace = ?1 AND NOT private
            GROUP BY turn_id ORDER BY turns.number DESC LIMIT ?3";
        self.all(sql, params![text(workspace), since, most], |row| row.get(0))
    }

    /// Drops what is older than `before`, then the oldest files past `most_bytes`.
    pub fn prune(&self, before: i64, most_bytes: i64) -> Result<()> {
        let sql = "DELETE FROM files WHERE updated_at < ? OR id IN (SELECT id FROM
            (SELECT id, sum(octet_length(body)) OVER (ORDER BY updated_at DESC, id) AS total FROM files) WHERE total > ?)";
        self.execute(sql, [before, most_bytes])?;
        self.execute("DELETE FROM undos WHERE created_at < ?", [before])?;
        self.execute("DELETE FROM folders WHERE made_at < ?", [before])?;
        self.execute("DELETE FROM commands WHERE started_at < ?", [before])?;
        self.execute("DELETE FROM gaps WHERE noted_at < ?", [before])?;
        self.execute("DELETE FROM writes WHERE written_at < ?", [before])?;
        let sql = "DELETE FROM seen WHERE session_id NOT IN (SELECT session_id FROM turns WHERE started_at >= ?)";
        self.execute(sql, [before]).map(drop)
    }

    /// The entries whose bodies start with `start` or hold `part`.
    pub fn file_bodies(&self, start: &str, part: &str) -> Result<Vec<String>> {
        self.all("SELECT body FROM files WHERE instr(body, ?) = 1 OR instr(body, ?)", [start, part], |row| row.get(0))
    }

    pub fn add_undo(&self, workspace: &Path, session: &str, body: &str) -> Result<()> {
        let sql = "INSERT INTO undos (workspace, session_id, created_at, body) VALUES (?, ?, ?, ?)";
        self.execute(sql, params![text(workspace), session, now(), body]).map(drop)
    }

    pub fn last_undo(&self, workspace: &Path, session: Option<&str>) -> Result<Option<UndoRow>> {
        let sql = "SELECT number, session_id, body FROM undos
            WHERE iif(?2 IS NULL, workspace = ?1, session_id = ?2) ORDER BY number DESC LIMIT 1";
        self.one(sql, params![text(workspace), session], |row| {
            Ok(UndoRow { number: row.get(0)?, session: row.get(1)?, body: row.get(2)? })
        })
    }

    pub fn remove_undo(&self, number: i64) -> Result<()> {
        self.execute("DELETE FROM undos WHERE number = ?", [number]).map(drop)
    }
}
