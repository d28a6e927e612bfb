//! What the user does to memories: write one down, list, edit, pin, switch off and forget.

use emendo_locale::tr;
use rusqlite::params;

use crate::said::tidy;
use crate::secrets::holds_secret;
use crate::statement::draft;
use crate::terms::terms;
use crate::{Draft, Entry, Error, Kind, Learnt, MAX_TEXT_BYTES, Memory, Result, Source};

fn checked(text: &str) -> Result<String> {
    let text = tidy(text);
    let fault = if text.len() > MAX_TEXT_BYTES {
        tr!(
            "A memory has at most {MAX_TEXT_BYTES} bytes. Put longer guidance in AGENTS.md.",
            "一条记忆最多 {MAX_TEXT_BYTES} 字节。更长的说明请写进 AGENTS.md。"
        )
    } else if holds_secret(&text) {
        tr!(
            "That seems to hold a key or a password, so it was not stored. Say where the secret is kept instead.",
            "其中似乎含有密钥或密码，因此未保存。请改为说明它存放在哪里。"
        )
    } else if terms(&text).is_empty() {
        tr!("That has no word to be found by. Say more.", "其中没有可供检索的词语，请写得具体一些。")
    } else {
        return Ok(text);
    };
    Err(Error::Refused(fault))
}

impl Memory {
    pub fn remember(&self, text: &str, is_global: bool) -> Result<Option<Learnt>> {
        self.learn(&Draft { is_global, ..draft(&checked(text)?) }, None, self.now)
    }

    /// The text is the user's own from now on.
    pub fn edit(&self, entry: &Entry, text: &str) -> Result<()> {
        let (text, &Entry { kind, is_global, is_standing, .. }) = (checked(text)?, entry);
        let new = match kind {
            Kind::Episode => Draft::new(kind, entry.source, &text),
            Kind::Strategy => Draft::new(kind, Source::User, &text),
            Kind::Fact | Kind::Lesson => draft(&text),
        };
        let is_standing = is_standing || new.is_standing;
        self.atomically(|| {
            self.reword(entry, &Draft { context: entry.context.clone(), is_global, is_standing, ..new })?;
            self.renew(entry)
        })?;
        self.erase_copies()
    }

    /// Its weight is at least that of a new one, and it no longer goes with the session that taught it.
    fn renew(&self, entry: &Entry) -> Result<()> {
        let sql = "UPDATE memories SET strength = max(strength, ?), session = NULL,
            turn = iif(kind = 'episode', turn, NULL) WHERE id = ?";
        self.execute(sql, params![entry.kind.strength_at(self.now), entry.id]).map(drop)
    }

    pub fn pin(&self, entry: &Entry, is_pinned: bool) -> Result<()> {
        let sql = "UPDATE memories SET pinned = ?1, replaced_by = iif(?1, NULL, replaced_by) WHERE id = ?2";
        self.execute(sql, params![is_pinned, entry.id])?;
        self.renew(entry)
    }

    /// To switch one on also brings it back if it was replaced.
    pub fn switch(&self, entry: &Entry, is_on: bool) -> Result<()> {
        let sql = "UPDATE memories SET off = NOT ?1, replaced_by = iif(?1, NULL, replaced_by) WHERE id = ?2";
        self.execute(sql, params![is_on, entry.id])?;
        if is_on { self.renew(entry) } else { Ok(()) }
    }

    /// To all the user's projects, or to this one alone.
    pub fn share(&self, entry: &Entry, is_global: bool) -> Result<()> {
        if entry.kind == Kind::Episode {
            return Err(Error::Refused(tr!("An episode stays with its project.", "经历只属于它所在的项目。")));
        }
        self.execute("UPDATE memories SET scope = ? WHERE id = ?", [self.scope(is_global), entry.id]).map(drop)
    }

    /// With the memories that it replaced.
    pub fn forget(&self, entry: &Entry) -> Result<()> {
        self.execute("DELETE FROM memories WHERE id = ?", [entry.id])?;
        self.erase_copies()
    }

    /// All of this project's, with its statistics. Returns how many memories went.
    pub fn forget_all(&self) -> Result<usize> {
        let forgotten = self.atomically(|| {
            self.execute("DELETE FROM credits WHERE turn IN (SELECT id FROM turns WHERE scope = ?)", [self.project])?;
            self.execute("DELETE FROM turns WHERE scope = ?", [self.project])?;
            self.execute("DELETE FROM heard WHERE scope = ?", [self.project])?;
            self.execute("DELETE FROM memories WHERE scope = ?", [self.project])
        })?;
        self.erase_copies().map(|()| forgotten)
    }

    /// What only this session taught, unless the user has pinned or edited it. Returns how many memories went.
    pub fn forget_session(&self, session: &str) -> Result<usize> {
        let forgotten = self.atomically(|| {
            self.execute("DELETE FROM credits WHERE turn IN (SELECT id FROM turns WHERE session = ?)", [session])?;
            self.execute("DELETE FROM turns WHERE session = ?", [session])?;
            self.take_back("session = ?", session)
        })?;
        self.erase_copies().map(|()| forgotten)
    }

    /// What the user said in a message that they have taken back. What was done stays, to be judged by its hunks.
    pub fn unsay(&self, turn: &str) -> Result<()> {
        self.atomically(|| self.take_back("turn = ? AND kind IN ('fact', 'lesson')", turn).map(drop))
    }

    /// What they replaced holds again.
    fn take_back(&self, condition: &str, value: &str) -> Result<usize> {
        let ids = format!("SELECT id FROM memories WHERE {condition}");
        self.execute(&format!("UPDATE memories SET replaced_by = NULL WHERE replaced_by IN ({ids})"), [value])?;
        self.execute(&format!("DELETE FROM memories WHERE {condition}"), [value])
    }

    /// The picture and the database's log still hold what has been erased.
    fn erase_copies(&self) -> Result<()> {
        let _ = std::fs::remove_file(&self.picture_path);
        Ok(self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }

    pub fn count(&self, kind: Kind) -> Result<usize> {
        let sql = "SELECT count(*) FROM memories WHERE scope IN (?, 0) AND kind = ? AND replaced_by IS NULL";
        Ok(self.one(sql, params![self.project, kind], |row| row.get::<_, u32>(0))?.unwrap_or_default() as usize)
    }

    /// The pinned first, then the weightiest.
    pub fn list(&self, kind: Kind, most: u32) -> Result<Vec<Entry>> {
        let sql = "scope IN (?, 0) AND kind = ? AND replaced_by IS NULL ORDER BY pinned DESC, strength DESC LIMIT ?";
        self.entries(sql, params![self.project, kind, most])
    }

    pub fn recalled_in(&self, session: &str) -> Result<Vec<Entry>> {
        let sql = "id IN (SELECT memory FROM turns JOIN credits ON turn = turns.id WHERE session = ? AND was_recalled)";
        self.entries(sql, [session])
    }

    pub fn replaced_by(&self, entry: &Entry) -> Result<Vec<Entry>> {
        self.entries("replaced_by = ? AND +scope IN (?, 0)", [entry.id, self.project])
    }
}
