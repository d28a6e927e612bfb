//! Listing sessions, and finding them by any part of any word.
//!
//! The index of trigrams only rules sessions out. The text of the others is then read, newest first, until there
//! are enough.

use std::collections::HashSet;
use std::path::Path;

use rusqlite::params;

use crate::{Result, Store, text};

/// Indexing more text than this anew would keep other writers waiting for seconds.
const MOST_BYTES_REINDEXED: i64 = 16 << 20;
/// Erasing a text in place costs about as much as indexing so many times its size.
const COST_OF_ERASING: i64 = 200;
/// A word in more places than this is found sooner by reading than through the index.
const COMMON: u32 = 10_000;
/// More of a word's trigrams would rule out little more.
const TRIGRAMS_ASKED: usize = 16;

#[derive(Debug, Clone, PartialEq)]
pub struct FoundSession {
    pub id: String,
    pub title: String,
    /// The start of the user's first message.
    pub opening: String,
    pub updated_at: i64,
    /// The user's.
    pub messages: u32,
    /// `None` if the title has all the words.
    pub passage: Option<Passage>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Passage {
    pub text: String,
    /// How many characters come before the word that was found.
    pub at: usize,
}

/// Character by character, so that positions stay as they are.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect()
}

impl Store {
    /// Leaves no trace of a session's text in the index.
    pub(super) fn erase_passages(&self, session: &str) -> Result<()> {
        let sizes = "SELECT coalesce(sum(octet_length(text)) FILTER (WHERE session_id = ?), 0),
            coalesce(sum(octet_length(text)), 0) FROM passages";
        let (own, all): (i64, i64) =
            self.one(sizes, [session], |row| Ok((row.get(0)?, row.get(1)?)))?.unwrap_or_default();
        if all - own >= MOST_BYTES_REINDEXED.min(own * COST_OF_ERASING) {
            // Other sessions and processes get to write in between.
            let some =
                "DELETE FROM passages WHERE number IN (SELECT number FROM passages WHERE session_id = ? LIMIT 8)";
            while self.execute(some, [session])? > 0 {
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
            return Ok(());
        }
        let mut connection = self.connection.lock();
        let transaction = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        transaction.execute_batch("INSERT INTO trigrams (trigrams, rank) VALUES ('secure-delete', 0)")?;
        transaction.execute("DELETE FROM passages WHERE session_id = ?", [session])?;
        // 'optimize' can keep the marks of deleted trigrams, and so the trigrams.
        transaction.execute_batch("INSERT INTO trigrams (trigrams) VALUES ('rebuild')")?;
        transaction.execute_batch("INSERT INTO trigrams (trigrams, rank) VALUES ('secure-delete', 1)")?;
        Ok(transaction.commit()?)
    }

    /// The newest sessions whose title and messages hold all of `words`, in any letter case.
    pub fn find_sessions(&self, workspace: &Path, words: &[&str], most: usize) -> Result<Vec<FoundSession>> {
        let words = words.iter().map(|word| folded(word)).map(|word| Ok((self.sessions_that_may_hold(&word)?, word)));
        let words: Vec<(Option<HashSet<String>>, String)> = words.collect::<Result<_>>()?;
        let sql = "SELECT id, title, updated_at FROM sessions WHERE workspace = ? AND NOT deleted
            AND id NOT IN (SELECT session_id FROM tasks)
            ORDER BY updated_at DESC, rowid DESC";
        let sessions: Vec<(String, String, i64)> = self.all(sql, [text(workspace)], |row| row.try_into())?;
        let mut found = Vec::new();
        for (id, title, updated_at) in sessions {
            if found.len() == most {
                break;
            }
            let in_title = folded(&title);
            let wanted: Vec<_> = words.iter().filter(|(_, word)| !in_title.contains(word)).collect();
            if wanted.iter().any(|(possible, _)| possible.as_ref().is_some_and(|possible| !possible.contains(&id))) {
                continue;
            }
            let passage = match &wanted.iter().map(|(_, word)| word.as_str()).collect::<Vec<_>>()[..] {
                [] => None,
                wanted => match self.passage_with(&id, wanted)? {
                    None => continue,
                    passage => passage,
                },
            };
            // With min(), SQLite takes the text from the row that has the minimum.
            let sql = "SELECT count(*), coalesce(substr(text, 1, 400), ''), min(number) FROM turns
                WHERE session_id = ? AND kind = 'chat' AND NOT rewound";
            let (messages, opening) = self.one(sql, [&id], |row| Ok((row.get(0)?, row.get(1)?)))?.unwrap_or_default();
            // An inline edit, or the choice of a model, makes a session with nothing to come back to.
            if messages > 0 || !title.is_empty() {
                found.push(FoundSession { id, title, opening, updated_at, messages, passage });
            }
        }
        Ok(found)
    }

    /// `None` if the word is too common to rule any out.
    fn sessions_that_may_hold(&self, word: &str) -> Result<Option<HashSet<String>>> {
        let characters: Vec<char> = word.chars().collect();
        let (places, key) = if characters.len() < 3 {
            let starting = "SELECT doc AS number FROM trigram_places WHERE term >= ?1 AND term <= ?1 || char(0x10FFFF)";
            (starting, word.to_owned())
        } else {
            let trigrams = characters.windows(3).step_by(characters.len().div_ceil(TRIGRAMS_ASKED));
            let quoted = trigrams.map(|trigram| format!("\"{}\" ", String::from_iter(trigram).replace('"', "\"\"")));
            ("SELECT rowid AS number FROM trigrams WHERE trigrams MATCH ?1", quoted.collect())
        };
        let sql = format!("SELECT session_id FROM ({places} LIMIT ?2) CROSS JOIN passages USING (number)");
        let sessions: Vec<String> = self.all(&sql, params![key, COMMON], |row| row.get(0))?;
        Ok((sessions.len() < COMMON as usize).then(|| HashSet::from_iter(sessions)))
    }

    /// Where the first word is, if the session has them all.
    fn passage_with(&self, session: &str, words: &[&str]) -> Result<Option<Passage>> {
        let sql = "SELECT passages.text FROM passages JOIN turns ON id = turn_id
            WHERE passages.session_id = ? AND NOT rewound ORDER BY passages.number";
        let mut texts: Vec<String> = self.all(sql, [session], |row| row.get(0))?;
        let plain: Vec<String> = texts.iter().map(|text| folded(text)).collect();
        let place = |word: &&str| {
            plain.iter().enumerate().find_map(|(index, text)| Some((index, text[..text.find(word)?].chars().count())))
        };
        let places: Option<Vec<_>> = words.iter().map(place).collect();
        Ok(places.map(|places| Passage { text: texts.swap_remove(places[0].0), at: places[0].1 }))
    }
}
