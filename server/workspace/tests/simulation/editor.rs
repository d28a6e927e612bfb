//! An editor with one buffer, a user who types in it, and every bad habit that real editors have.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use emendo_protocol::{GuardedEdit, Range};
use emendo_workspace::{Editor, TextChange, Workspace, byte_range, lsp_range};
use parking_lot::Mutex;

/// Lines are `u7 x3 x9`: who made the line and its number, then what the user typed on it.
/// The agent's lines start with `a`. No word occurs twice.
pub struct Desk {
    pub rng: fastrand::Rng,
    pub workspace: Weak<Workspace>,
    pub path: PathBuf,
    pub uri: String,
    pub text: String,
    pub open: bool,
    pub ending: &'static str,
    /// The user also types in and between the agent's lines.
    pub rough: bool,
    /// The editor takes every edit, and the user keeps still meanwhile.
    pub calm: bool,
    /// The user's lines as they last left them, whether or not a hunk hides them.
    pub user_lines: BTreeSet<String>,
    pub deleted: BTreeSet<String>,
    /// Pairs of the user's lines that have been seen in this order.
    pub order: HashSet<(String, String)>,
    /// An edit that was called applied, and may yet be.
    pub overdue: Option<(i32, Vec<GuardedEdit>)>,
    /// The text before the agent's last edit, until anything else changes it.
    pub undo_to: Option<String>,
    pub version: i32,
    pub unsent: Vec<TextChange>,
    pub words: u32,
}

pub fn id(line: &str) -> String {
    line.split_whitespace().next().unwrap_or_default().to_owned()
}

impl Desk {
    pub fn word(&mut self, kind: char) -> String {
        self.words += 1;
        format!("{kind}{}", self.words)
    }

    pub fn lines(&self) -> Vec<String> {
        self.text.lines().map(String::from).collect()
    }

    pub fn offset(&self, line: usize) -> usize {
        self.text.split_inclusive('\n').take(line).map(str::len).sum()
    }

    pub fn change(&mut self, bytes: std::ops::Range<usize>, text: &str) {
        let range = lsp_range(&self.text, &bytes);
        self.text.replace_range(bytes, text);
        self.undo_to = None;
        if self.open {
            self.version += 1;
            self.unsent.push(TextChange { range: Some(range), text: text.into() });
        } else {
            std::fs::write(&self.path, &self.text).unwrap();
        }
        let users: Vec<String> = self.text.lines().filter(|line| line.starts_with('u')).map(id).collect();
        self.order.extend(users.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())));
    }

    pub fn flush(&mut self) {
        if let Some(workspace) = self.workspace.upgrade().filter(|_| !self.unsent.is_empty()) {
            workspace.did_change(&self.uri, self.version, std::mem::take(&mut self.unsent));
        }
    }

    pub fn save(&mut self) {
        self.flush();
        std::fs::write(&self.path, &self.text).unwrap();
        self.workspace.upgrade().unwrap().did_save(&self.uri);
    }

    pub fn type_something(&mut self) {
        let lines = self.lines();
        let row = self.rng.usize(..=lines.len());
        let is_agents = |row: usize| lines.get(row).is_some_and(|line| line.starts_with('a'));
        let (start, end) = (self.offset(row), self.offset(row) + lines.get(row).map_or(0, String::len));
        match self.rng.u8(..6) {
            0..3 if row < lines.len() => {
                let word = format!(" {}中", self.word('x'));
                for (at, character) in word.char_indices() {
                    self.change(end + at..end + at, &character.to_string());
                }
                if is_agents(row) && !self.rough {
                    self.change(end..end + word.len(), "");
                } else {
                    self.user_lines.remove(&lines[row]);
                    self.user_lines.insert(lines[row].clone() + &word);
                }
            }
            3 if row < lines.len() && (self.rough || !is_agents(row)) && self.open => {
                self.deleted.extend(self.user_lines.take(&lines[row]));
                self.change(start..self.offset(row + 1), "");
            }
            _ if self.rough || row == 0 || !is_agents(row - 1) || !is_agents(row) => {
                let line = self.word('u');
                if row > 0 && self.rng.bool() {
                    let above = start - self.ending.len();
                    self.change(above..above, self.ending);
                    self.change(start..start, &line);
                } else {
                    self.change(start..start, &format!("{line}{}", self.ending));
                }
                self.user_lines.insert(line);
            }
            _ => {}
        }
    }

    pub fn make(&mut self, version: i32, edits: &[GuardedEdit]) -> bool {
        if version != self.version || !self.open {
            return false;
        }
        let before = self.text.clone();
        let bytes = |range: Range| byte_range(&before, range);
        for edit in edits.iter().rev() {
            assert_eq!(before[bytes(edit.range)], edit.expected_text);
            self.change(bytes(edit.range), &edit.new_text);
        }
        self.undo_to = Some(before);
        true
    }
}

pub struct MoodyEditor {
    pub desk: Arc<Mutex<Desk>>,
    pub is_extension: bool,
}

#[async_trait::async_trait]
impl Editor for MoodyEditor {
    async fn apply(&self, _: &str, version: i32, edits: Vec<GuardedEdit>) -> bool {
        let mut desk = self.desk.lock();
        let mood = if desk.calm { u8::MAX } else { desk.rng.u8(..20) };
        if mood < 4 {
            desk.type_something();
        }
        let answer = match mood {
            4 => false,
            5 => {
                desk.overdue = Some((version, edits));
                true
            }
            // Neovim skips a stale edit and calls it applied.
            _ => desk.make(version, &edits) || mood == 0,
        };
        if matches!(mood, 6 | 7) {
            desk.type_something();
        }
        if desk.rng.bool() {
            desk.flush();
        } else {
            let desk = self.desk.clone();
            tokio::spawn(async move {
                tokio::time::sleep(Duration::from_millis(150)).await;
                desk.lock().flush();
            });
        }
        answer
    }

    fn manages_files(&self) -> bool {
        self.is_extension
    }

    async fn save(&self, _: &str, _: Option<i32>) -> bool {
        let mut desk = self.desk.lock();
        if !desk.calm && desk.rng.u8(..5) == 0 {
            desk.type_something();
        }
        desk.save();
        true
    }

    async fn reload(&self, _: &str) {
        panic!("nothing but the editor writes an open file, so it is never stale");
    }
}
