//! Sessions and the edit journal in SQLite, shared by every Emendo process of one user.

mod claims;
mod commands;
mod grants;
mod journal;
mod keys;
mod messages;
mod plans;
mod private;
mod remedies;
mod requests;
mod sessions;
mod tasks;
#[cfg(test)]
mod tests;
mod waiting;
mod writes;

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use emendo_locale::{os_error, tr};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Params, Row};
use rusqlite_migration::{M, Migrations};

pub use claims::Claim;
pub use commands::CommandRow;
pub use grants::GrantRow;
pub use journal::*;
pub use keys::HIDDEN_KEY;
pub use messages::{MessageKind, MessageRow};
pub use private::{Lock, make_private_folder, private_file};
pub use requests::RequestRow;
pub use sessions::*;
pub use tasks::TaskRow;
pub use waiting::WaitingRow;

/// A released migration never changes: add another.
const MIGRATIONS: &[M] = &[M::up(concat!(
    include_str!("../migrations/001/sessions.sql"),
    include_str!("../migrations/001/requests.sql"),
    include_str!("../migrations/001/journal.sql"),
    include_str!("../migrations/001/grants.sql"),
))];
const DATABASE: &str = "emendo.db";

pub type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{}", tr!(
        "Emendo's database cannot be used: {}. Check the free space in its data folder, or run `emendo doctor`.",
        "无法使用 Emendo 的数据库：{}。请检查数据文件夹的剩余空间，或运行 `emendo doctor`。",
        _0
    ))]
    Sql(#[from] rusqlite::Error),
    #[error("{}", tr!(
        "Emendo's data folder cannot be used: {}. Set EMENDO_HOME to a folder that you can write to.",
        "无法使用 Emendo 的数据文件夹：{}。请把 EMENDO_HOME 设为可写的文件夹。",
        os_error(_0)
    ))]
    Io(#[from] io::Error),
    #[error("{}", tr!(
        "{} was written by a newer Emendo. Upgrade Emendo, or set EMENDO_HOME to another folder.",
        "{} 由更新版本的 Emendo 写出。请升级 Emendo，或把 EMENDO_HOME 设为其他文件夹。",
        _0.display()
    ))]
    TooNew(PathBuf),
    #[error("{}", tr!(
        "{} cannot be opened: {}. It has been left as it is. Move it away to start with an empty history.",
        "无法打开 {}：{}。该文件未作改动。把它移走即可从空白历史开始。",
        _0.display(),
        _1
    ))]
    Unreadable(PathBuf, String),
}

pub struct Store {
    connection: Mutex<Connection>,
    folder: PathBuf,
    owner: Mutex<Option<claims::Owner>>,
    keys: Mutex<Vec<String>>,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        make_private_folder(&folder.join("locks"))?;
        // SQLite does not wait for a rival when it first turns on its log, and two must not both migrate.
        let _opening = Lock::exclusive(&folder.join("locks/opening"))?;
        let path = folder.join(DATABASE);
        if !path.exists() {
            private_file().open(&path)?;
        }
        Ok(Self {
            connection: Mutex::new(connect(&path)?),
            folder: folder.to_owned(),
            owner: Mutex::new(None),
            keys: Mutex::default(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.lock().prepare_cached(sql)?.execute(params)?)
    }

    fn one<T>(&self, sql: &str, params: impl Params, read: fn(&Row) -> rusqlite::Result<T>) -> Result<Option<T>> {
        Ok(self.connection.lock().prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: fn(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(sql, params, |row| read(row).map(|row| rows.push(row)))?;
        Ok(rows)
    }

    /// Holds no row longer than its visit, during which the store cannot be used.
    fn each(&self, sql: &str, params: impl Params, visit: impl FnMut(&Row) -> rusqlite::Result<()>) -> Result<()> {
        Ok(self.connection.lock().prepare_cached(sql)?.query_map(params, visit)?.collect::<rusqlite::Result<_>>()?)
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let unreadable = |error: &dyn std::error::Error| StoreError::Unreadable(path.to_owned(), error.to_string());
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    connection.set_prepared_statement_cache_capacity(48);
    // SQLite moves rows about, so without secure_delete old copies of a deleted session would stay in the file.
    // The system caches the pages too, so a larger cache would only make the heap grow with the database.
    let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
        PRAGMA journal_size_limit = 8000000; PRAGMA secure_delete = ON; PRAGMA cache_size = -512;";
    connection.execute_batch(settings).map_err(|error| unreadable(&error))?;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize > MIGRATIONS.len() {
        return Err(StoreError::TooNew(path.to_owned()));
    }
    Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(|error| unreadable(&error))?;
    Ok(connection)
}

/// Milliseconds since 1970.
pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
}

/// An id that is short enough to type.
pub fn new_id() -> String {
    std::iter::repeat_with(|| fastrand::digit(36)).take(12).collect()
}

fn text(path: &Path) -> std::borrow::Cow<'_, str> {
    path.to_string_lossy()
}

fn path_at(row: &Row, column: usize) -> rusqlite::Result<PathBuf> {
    row.get::<_, String>(column).map(PathBuf::from)
}
