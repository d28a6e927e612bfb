//! Each file as the model last saw it, so that nothing the user has written since is overwritten or goes unsaid.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use emendo_edit::Splice;
use emendo_workspace::{line_edits, unified_diff};
use serde::{Deserialize, Serialize};

use crate::permission::Access;
use crate::{Context, ToolError, clip, fail};

/// Of the user's changes, how much the model is shown at once.
const DIFF_BYTES: usize = 6000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sight {
    /// `None` if there was no such file.
    text: Option<String>,
    /// How many lines from the top the model knows. It may replace the file once that is all of them.
    lines_known: usize,
}

#[derive(Default)]
pub struct Seen {
    files: BTreeMap<PathBuf, Sight>,
    changed: BTreeSet<PathBuf>,
}

const ALL: usize = usize::MAX;

impl Seen {
    pub fn new(files: impl IntoIterator<Item = (PathBuf, Sight)>) -> Self {
        Self { files: files.into_iter().collect(), changed: BTreeSet::new() }
    }

    /// What needs storing.
    pub fn changed(&self) -> impl Iterator<Item = (&Path, &Sight)> {
        self.changed.iter().map(|path| (path.as_path(), &self.files[path]))
    }

    fn set(&mut self, path: &Path, text: Option<&str>, lines_known: usize) {
        self.files.insert(path.to_owned(), Sight { text: text.map(str::to_owned), lines_known });
        self.changed.insert(path.to_owned());
    }

    fn lines_known(&self, path: &Path, text: Option<&str>) -> usize {
        self.files.get(path).filter(|sight| sight.text.as_deref() == text).map_or(0, |sight| sight.lines_known)
    }

    pub(crate) fn knows_all(&self, path: &Path, text: &str) -> bool {
        text.trim().is_empty() || self.lines_known(path, Some(text)) == ALL
    }

    /// The model has been shown these lines, counted from 0.
    pub(crate) fn read(&mut self, path: &Path, text: &str, lines: Range<usize>) {
        let known = self.lines_known(path, Some(text));
        let known = if lines.start <= known { known.max(lines.end) } else { known };
        self.set(path, Some(text), if known >= text.lines().count() { ALL } else { known });
    }

    /// The model is working on the file. If it has never read it, what the user writes from now on is news to it.
    pub(crate) fn glimpse(&mut self, path: &Path, text: &str) {
        if !self.files.contains_key(path) {
            self.set(path, Some(text), 0);
        }
    }

    /// The model made this change, or has been shown it.
    pub(crate) fn advance(&mut self, path: &Path, before: Option<&str>, after: Option<&str>) {
        let knew_all = before.is_none_or(|before| self.knows_all(path, before));
        self.set(path, after, if knew_all { ALL } else { 0 });
    }

    /// A command changed the file: the model knows that, but not the new text.
    pub(crate) fn lose_sight(&mut self, path: &Path, text: Option<&str>) {
        self.set(path, text, 0);
    }

    /// The diff from what the model saw to `text`, which then counts as seen. `None` if there is no news.
    fn catch_up(&mut self, path: &Path, text: Option<&str>, room: usize) -> Option<String> {
        let Sight { text: old, lines_known } = self.files.get(path).filter(|sight| sight.text.as_deref() != text)?;
        let diff = match (old, text) {
            (Some(old), Some(text)) => unified_diff(old, text),
            (Some(_), None) => "(deleted)\n".into(),
            (None, _) => "(it exists again)\n".into(),
        };
        let knows_all = *lines_known == ALL && old.is_some() && diff.len() <= room;
        self.set(path, text, if knows_all { ALL } else { 0 });
        Some(if diff.len() <= room {
            diff
        } else {
            format!("{}\n(more has changed: read the file)\n", clip(&diff, room))
        })
    }

    /// Refuses edits that would undo or replace something written since the model saw the file.
    pub(crate) fn spare_users_lines(&mut self, path: &Path, text: &str, splices: &[Splice]) -> Result<(), ToolError> {
        let Some(old) = self.files.get(path).and_then(|sight| sight.text.as_ref()).filter(|old| *old != text) else {
            return Ok(());
        };
        let users = line_edits(text, &[Splice { range: 0..text.len(), text: old.clone() }]);
        let collides = |model: &Splice| {
            users.iter().any(|user| {
                let overlaps = user.range.start < model.range.end && model.range.start < user.range.end;
                let touches = user.range.start <= model.range.end && model.range.start <= user.range.end;
                overlaps || (touches && user.range.is_empty() && model.text.contains(&user.text))
            })
        };
        if line_edits(text, splices).iter().any(collides) { self.refuse_as_stale(path, text) } else { Ok(()) }
    }

    pub(crate) fn refuse_as_stale<T>(&mut self, path: &Path, text: &str) -> Result<T, ToolError> {
        match self.catch_up(path, Some(text), DIFF_BYTES) {
            Some(diff) => fail(format!(
                "Not changed: the user has changed the file since you saw it. Keep their change, and try again.\n{diff}"
            )),
            None => fail("Not changed: you have not seen all of this file. Read it first, or use edit."),
        }
    }
}

impl Context {
    /// What has changed, by typing or undoing, in the files that the model knows.
    pub fn news(&self) -> Option<String> {
        let mut seen = self.seen.lock();
        let mut news = String::new();
        for path in seen.files.keys().cloned().collect::<Vec<_>>() {
            let Ok(text) = self.workspace.read_for(&path, &self.origin.session) else { continue };
            // Approval to read a file once does not cover what is written in it later.
            let room =
                if self.concern(&path, Access::Read).is_some() { 0 } else { DIFF_BYTES.saturating_sub(news.len()) };
            if let Some(diff) = seen.catch_up(&path, text.as_deref(), room) {
                news += &format!("{}:\n{diff}", self.workspace.name(&path));
            }
        }
        (!news.is_empty()).then_some(news)
    }
}
