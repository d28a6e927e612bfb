//! Moves stored data to another project folder and to the present, whatever its schema.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use crate::support::*;

/// The folder that holds a project and its home.
pub struct Place(String);

impl Place {
    pub fn of(project: &Project) -> Self {
        Self(project.root.parent().unwrap().to_str().unwrap().into())
    }

    pub fn nowhere() -> Self {
        Self("/fixture".into())
    }

    pub fn replace(&self, text: &str, other: &Place) -> String {
        text.replace(&self.0, &other.0)
    }

    /// How memory names the project. It is part of the format, so it is worked out apart from the server's code.
    fn scope(&self) -> i64 {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        (format!("{}/my 项目", self.0).bytes().fold(0xcbf2_9ce4_8422_2325, step) >> 24) as i64 + 1
    }
}

/// No server may be running.
pub fn copy_data(from: &Path, to: &Path) {
    for name in ["emendo.db", "emendo.db-wal", "memory.db", "memory.db-wal", "blobs"] {
        copy(&from.join(name), &to.join(name));
    }
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::read_dir(from).unwrap().flatten().for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
    } else if from.exists() {
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::copy(from, to).unwrap();
    }
}

pub fn relocate(folder: &Path, from: &Place, to: &Place) {
    let databases = ["emendo.db", "memory.db"].map(|name| Connection::open(folder.join(name)).unwrap());
    // Old hunks and weak memories are dropped in time, which would fail the test some day.
    let sql = "SELECT max(0, unixepoch() * 1000 - max(updated_at)) FROM sessions";
    let age: i64 = databases[0].query_row(sql, [], |row| row.get(0)).unwrap();
    for database in databases {
        let sql = "SELECT t.name, c.name, c.type FROM pragma_table_list t, pragma_table_info(t.name) c
            WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'";
        let mut listing = database.prepare(sql).unwrap();
        let columns = listing.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap);
        for (table, column, kind) in Vec::<(String, String, String)>::from_iter(columns) {
            let change = match &*column {
                "scope" => format!("{} WHERE scope = {}", to.scope(), from.scope()),
                time if time == "at" || time.ends_with("_at") => format!("{column} + {age}"),
                _ if kind == "TEXT" => {
                    format!("replace({column}, '{0}', '{1}') WHERE instr({column}, '{0}')", from.0, to.0)
                }
                _ => continue,
            };
            database.execute(&format!("UPDATE {table} SET {column} = {change}"), []).unwrap();
        }
        database.execute_batch("VACUUM").unwrap();
    }
}
