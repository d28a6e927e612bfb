//! What Emendo learns from one session to the next. See docs/memory.md.
//!
//! Only the user's own words (`said`) become lessons. What a turn did (`episode`) is kept as names and numbers, and
//! nothing that a tool returned or a model replied is kept at all.

mod claim;
mod entry;
mod episode;
mod graph;
mod learn;
mod manage;
mod meaning;
mod phrases;
mod picture;
mod recall;
mod reflect;
mod reward;
mod said;
mod secrets;
mod statement;
mod stats;
mod temper;
mod terms;
mod transcript;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use emendo_locale::{os_error, tr};
use rusqlite::{Connection, OptionalExtension, Params, Row, Transaction, TransactionBehavior, params};
use rusqlite_migration::{M, Migrations};

pub use claim::Triple;
pub use entry::{Entry, Kind, Source};
pub use episode::{Call, Episode, Heard, Imported, Moment, Origin, PastMessage};
pub use graph::cypher;
pub use learn::{Draft, Learnt, MAX_TEXT_BYTES};
pub use meaning::Unembedded;
pub use picture::picture;
pub use recall::{Question, Recalled, Why, note};
pub use reflect::{Reflection, Spent};
pub use reward::{Ending, Hunks, Outcome};
pub use said::has_topic;
pub use transcript::messages_in;

/// A released migration never changes: add another.
const MIGRATIONS: &[M] = &[M::up(include_str!("schema.sql"))];
const DATABASE: &str = "memory.db";
/// The scope of what holds in all projects.
const USER: i64 = 0;
pub const DAY: i64 = 24 * 60 * 60 * 1000;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(String),
    #[error("{}", tr!(
        "Memory cannot be used: {}. Check the free space in Emendo's data folder.",
        "无法使用记忆：{}。请检查 Emendo 数据文件夹的剩余空间。",
        _0
    ))]
    Sql(#[from] rusqlite::Error),
    #[error("{}", tr!(
        "{} cannot be opened: {}. It has been left as it is. Move it away to start with an empty memory.",
        "无法打开 {}：{}。该文件未作改动。把它移走即可从空白记忆开始。",
        _0.display(),
        _1
    ))]
    Unreadable(PathBuf, String),
}

/// The memories of one project, and those of its user.
pub struct Memory {
    connection: Connection,
    project: i64,
    /// Where the picture of the graph goes. It is removed whenever a memory is erased.
    pub picture_path: PathBuf,
    /// The time by which weights are reckoned, in milliseconds since 1970.
    pub now: i64,
}

/// The numbers that are kept for each project.
#[derive(Debug, Clone, Copy)]
enum Mark {
    Off,
    SettledAt,
    PrunedAt,
    /// The last episode that a model has reflected on.
    Reflected,
    Reflections,
    ReflectionTokens,
    ReflectionMicrodollars,
    UnpricedReflections,
}

impl Memory {
    pub fn exists_in(folder: &Path) -> bool {
        folder.join(DATABASE).exists()
    }

    pub fn open(folder: &Path, project: &Path) -> Result<Memory> {
        let path = folder.join(DATABASE);
        let connection = connect(folder, &path).map_err(|why| Error::Unreadable(path, why))?;
        // Short, since it begins each term in the index, and never that of the user.
        let project = (terms::hash(&project.to_string_lossy()) as u64 >> 24) as i64 + 1;
        Ok(Memory { connection, project, picture_path: folder.join("memory-graph.svg"), now: emendo_store::now() })
    }

    /// Whether the user has switched memory off in this project.
    pub fn is_off(&self) -> Result<bool> {
        Ok(self.mark(Mark::Off)? != 0)
    }

    pub fn set_off(&self, is_off: bool) -> Result<()> {
        self.set_mark(Mark::Off, is_off.into())
    }

    /// All of it or nothing, with one write to the disk.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let value = work()?;
        transaction.commit()?;
        Ok(value)
    }

    fn mark(&self, mark: Mark) -> Result<i64> {
        let sql = "SELECT value FROM marks WHERE scope = ? AND name = ?";
        Ok(self.one(sql, params![self.project, format!("{mark:?}")], |row| row.get(0))?.unwrap_or_default())
    }

    fn set_mark(&self, mark: Mark, value: i64) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO marks VALUES (?, ?, ?)";
        self.execute(sql, params![self.project, format!("{mark:?}"), value]).map(drop)
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }
}

fn connect(folder: &Path, path: &Path) -> std::result::Result<Connection, String> {
    let mut file = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    file.read(true).append(true).create(true);
    // SQLite does not wait for a rival when it first turns on its log, and two must not both migrate.
    let opening = emendo_store::make_private_folder(&folder.join("locks"))
        .and_then(|()| emendo_store::Lock::exclusive(&folder.join("locks/memory")));
    let _opening = opening.map_err(|error| os_error(&error))?;
    if !path.exists() {
        file.open(path).map_err(|error| os_error(&error))?;
    }
    let said = |error: rusqlite::Error| error.to_string();
    let mut connection = Connection::open(path).map_err(said)?;
    connection.busy_timeout(Duration::from_secs(2)).map_err(said)?;
    connection.set_prepared_statement_cache_capacity(48);
    // Without secure_delete, what is forgotten would stay in the file. The system caches the pages too.
    let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
        PRAGMA journal_size_limit = 4000000; PRAGMA secure_delete = ON; PRAGMA cache_size = -512;";
    connection.execute_batch(settings).map_err(said)?;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(said)?;
    if version as usize > MIGRATIONS.len() {
        return Err(tr!("a newer Emendo wrote it", "它由更新版本的 Emendo 写出"));
    }
    Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(|error| error.to_string())?;
    Ok(connection)
}

/// An enum that is stored by name.
macro_rules! stored_names {
    ($name:ident { $($variant:ident => $text:literal),* }) => {
        impl rusqlite::ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                Ok(match self { $(Self::$variant => $text),* }.into())
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                match value.as_str()? {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(rusqlite::types::FromSqlError::InvalidType),
                }
            }
        }
    };
}

use stored_names;
