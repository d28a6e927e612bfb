//! The commands whose changes are not in the journal yet, and the files that undo does not cover.

use std::path::{Path, PathBuf};

use rusqlite::params;

use crate::{Result, Store, now, path_at, text};

pub struct CommandRow {
    pub id: String,
    pub root: PathBuf,
    /// As JSON.
    pub origin: String,
    pub started_at: i64,
}

impl Store {
    pub fn add_command(&self, command: &CommandRow) -> Result<()> {
        let CommandRow { id, root, origin, started_at } = command;
        let sql = "INSERT INTO commands VALUES (?, ?, ?, ?, ?, NULL)";
        self.execute(sql, params![id, self.owner_id()?, text(root), origin, started_at]).map(drop)
    }

    /// Those whose process has died, oldest first.
    pub fn interrupted_commands(&self) -> Result<Vec<CommandRow>> {
        let sql = "SELECT owner, id, root, origin, started_at FROM commands WHERE news IS NULL ORDER BY started_at";
        let rows = self.all(sql, [], |row| {
            let (id, root, origin, started_at) = (row.get(1)?, path_at(row, 2)?, row.get(3)?, row.get(4)?);
            Ok((row.get::<_, String>(0)?, CommandRow { id, root, origin, started_at }))
        })?;
        let mut interrupted = Vec::new();
        for (owner, command) in rows {
            interrupted.extend((!self.is_alive(&owner)?).then_some(command));
        }
        Ok(interrupted)
    }

    /// `news` is kept for [`Self::take_command_news`].
    pub fn end_command(&self, id: &str, news: Option<&str>) -> Result<()> {
        match news {
            Some(news) => self.execute("UPDATE commands SET news = ? WHERE id = ? AND news IS NULL", [news, id]),
            None => self.execute("DELETE FROM commands WHERE id = ?", [id]),
        }
        .map(drop)
    }

    pub fn take_command_news(&self, root: &Path) -> Result<Vec<String>> {
        let sql = "DELETE FROM commands WHERE root = ? AND news IS NOT NULL RETURNING news";
        self.all(sql, [text(root)], |row| row.get(0))
    }

    /// Those noted under `root`, with whether a command made each.
    pub fn gaps(&self, root: &Path) -> Result<Vec<(PathBuf, bool)>> {
        let sql = "SELECT path, made FROM gaps WHERE substr(path, 1, length(?1)) = ?1";
        self.all(sql, [text(root)], |row| Ok((path_at(row, 0)?, row.get(1)?)))
    }

    /// A path that is noted already stays as it is.
    pub fn note_gaps<'a>(&self, paths: impl Iterator<Item = &'a PathBuf>, made: bool) -> Result<()> {
        let mut connection = self.connection.lock();
        let transaction = connection.transaction()?;
        for path in paths {
            let sql = "INSERT OR IGNORE INTO gaps VALUES (?, ?, ?)";
            transaction.prepare_cached(sql)?.execute(params![text(path), made, now()])?;
        }
        Ok(transaction.commit()?)
    }
}
