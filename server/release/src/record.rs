//! What the feed said last, in a file that all of the user's windows share.

use std::io::{self, Read, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Release;

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub feed: String,
    /// In seconds since 1970.
    pub asked_at: u64,
    pub latest: Option<Release>,
    /// Those who have had the notice of `latest`.
    pub told: Vec<String>,
}

impl Record {
    /// Reads, changes and writes it under a lock. One that is damaged, or is of another feed, starts afresh.
    pub fn update<T>(path: &Path, feed: &str, change: impl FnOnce(&mut Record) -> T) -> io::Result<T> {
        emendo_store::make_private_folder(path.parent().unwrap_or(path))?;
        let lock = emendo_store::Lock::exclusive(path)?;
        let mut file = lock.file();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let stored = serde_json::from_slice::<Record>(&bytes).ok().filter(|record| record.feed == feed);
        let mut record = stored.clone().unwrap_or_else(|| Record { feed: feed.into(), ..Record::default() });
        let outcome = change(&mut record);
        if stored.as_ref() != Some(&record) {
            file.set_len(0)?;
            file.rewind()?;
            file.write_all(&serde_json::to_vec(&record)?)?;
        }
        Ok(outcome)
    }
}
