//! Each file as the model last saw it, so that nothing the user has written since is overwritten or goes unsaid.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use emendo_edit::Splice;
use emendo_workspace::{Edited, line_edits, rebase, unified_diff};
use serde::{Deserialize, Serialize};

use crate::{Context, Fault, ToolError, clip, fail_as};
use emendo_permissions::Access;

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
    /// What the model knew when it wrote the current reply, with its own changes since.
    known: BTreeMap<PathBuf, Sight>,
    /// What this reply's results show. It cannot vouch for a call that was written before the model saw it.
    shown: BTreeMap<PathBuf, Sight>,
    changed: BTreeSet<PathBuf>,
}

const ALL: usize = usize::MAX;

impl Sight {
    fn new(text: Option<&str>, knows_all: bool) -> Self {
        Self { text: text.map(str::to_owned), lines_known: if knows_all { ALL } else { 0 } }
    }

    /// Takes in one change, and none of what the user wrote unseen around it.
    fn advance(&mut self, before: Option<&str>, after: Option<&str>, knows_change: bool) {
        let knows_all = knows_change && (self.lines_known == ALL || before.is_none_or(|text| text.trim().is_empty()));
        *self = match (self.text.as_deref(), before, after) {
            (Some(seen), Some(before), Some(after)) if seen != before => {
                let change = Splice { range: 0..before.len(), text: after.to_owned() };
                Self::new(Some(&emendo_edit::apply(seen, &rebase(before, &[change], seen).splices)), knows_all)
            }
            _ => Self::new(after, knows_all),
        };
    }
}

impl Seen {
    pub fn new(files: impl IntoIterator<Item = (PathBuf, Sight)>) -> Self {
        Self { known: files.into_iter().collect(), ..Self::default() }
    }

    /// The files that the model has read or changed.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.known.keys().chain(self.shown.keys()).map(PathBuf::as_path)
    }

    /// What needs storing.
    pub fn changed(&self) -> impl Iterator<Item = (&Path, &Sight)> {
        self.changed.iter().filter_map(|path| Some((path.as_path(), self.latest(path)?)))
    }

    /// The files' texts have left the model's sight, so it must read one again before it replaces it.
    pub fn forget_texts(&mut self) {
        for (path, sight) in self.known.iter_mut().chain(&mut self.shown).filter(|(_, sight)| sight.lines_known > 0) {
            sight.lines_known = 0;
            self.changed.insert(path.clone());
        }
    }

    pub(crate) fn take_in(&mut self) {
        self.known.append(&mut self.shown);
    }

    fn latest(&self, path: &Path) -> Option<&Sight> {
        self.shown.get(path).or_else(|| self.known.get(path))
    }

    fn show(&mut self, path: &Path, sight: Sight) {
        self.shown.insert(path.to_owned(), sight);
        self.changed.insert(path.to_owned());
    }

    pub(crate) fn known_text(&self, path: &Path) -> Option<&str> {
        self.known.get(path)?.text.as_deref()
    }

    pub(crate) fn knows_all(&self, path: &Path, text: &str) -> bool {
        let is_whole = |sight: &Sight| sight.lines_known == ALL && sight.text.as_deref() == Some(text);
        text.trim().is_empty() || self.known.get(path).is_some_and(is_whole)
    }

    /// A result shows these lines, counted from 0. What the user has changed elsewhere is still unseen.
    pub(crate) fn read(&mut self, path: &Path, text: &str, lines: Range<usize>) {
        self.glimpse(path, text);
        let (old, known) =
            self.latest(path).and_then(|sight| Some((sight.text.as_deref()?, sight.lines_known))).unwrap_or((text, 0));
        let counted = emendo_syntax::with_line_feeds(text);
        let same = emendo_syntax::with_line_feeds(old)
            .lines()
            .zip(counted.lines())
            .take_while(|(old, new)| old == new)
            .count();
        let known = if known == ALL { ALL } else { known.min(same) };
        let known = if lines.start <= known { known.max(lines.end) } else { known };
        let [start, end] =
            [lines.start, lines.end].map(|line| counted.split_inclusive('\n').take(line).map(str::len).sum::<usize>());
        let mut unseen = if old == text {
            Vec::new()
        } else {
            line_edits(text, &[Splice { range: 0..text.len(), text: old.to_owned() }])
        };
        unseen.retain(|Splice { range, .. }| match range.is_empty() {
            true => !(start..=end).contains(&range.start),
            false => range.end <= start || end <= range.start,
        });
        let lines_known = if known >= counted.lines().count() { ALL } else { known };
        self.show(path, Sight { text: Some(emendo_edit::apply(text, &unseen)), lines_known });
    }

    /// The model is working on the file. If it has never read it, what the user writes from now on is news to it.
    pub(crate) fn glimpse(&mut self, path: &Path, text: &str) {
        self.known.entry(path.to_owned()).or_insert_with(|| Sight::new(Some(text), false));
    }

    /// The model made a change. If it did so through a command, it does not know the new text.
    pub(crate) fn advance(&mut self, path: &Path, edited: &Edited, knows_change: bool) {
        if !edited.is_text() {
            return;
        }
        let (before, after) = (edited.before.as_deref(), edited.after.as_deref());
        let known = self.known.entry(path.to_owned()).or_insert_with(|| Sight::new(before, false));
        for sight in std::iter::once(known).chain(self.shown.get_mut(path)) {
            sight.advance(before, after, knows_change);
        }
        self.changed.insert(path.to_owned());
    }

    /// A result says what a formatter did, in full or in part.
    pub(crate) fn show_formatting(&mut self, path: &Path, before: &str, after: &str, in_full: bool) {
        if let Some(mut sight) = self.latest(path).cloned() {
            sight.advance(Some(before), Some(after), in_full);
            self.show(path, sight);
        }
    }

    /// The diff from what the model knows to `text`, for a result to show. `None` if there is no news.
    fn catch_up(&mut self, path: &Path, text: Option<&str>, room: usize) -> Option<String> {
        let Sight { text: old, lines_known } = self.known.get(path).filter(|sight| sight.text.as_deref() != text)?;
        let diff = match (old, text) {
            (Some(old), Some(text)) => unified_diff(old, text),
            (Some(_), None) => "(deleted)\n".into(),
            (None, _) => "(it exists again)\n".into(),
        };
        self.show(path, Sight::new(text, *lines_known == ALL && old.is_some() && diff.len() <= room));
        Some(if diff.len() <= room {
            diff
        } else {
            format!("{}\n(more has changed: read the file)\n", clip(&diff, room))
        })
    }

    /// Refuses edits that would undo or replace something written since the model saw the file.
    pub(crate) fn spare_users_lines(&mut self, path: &Path, text: &str, splices: &[Splice]) -> Result<(), ToolError> {
        let Some(old) = self.known.get(path).and_then(|sight| sight.text.as_ref()).filter(|old| *old != text) else {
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
            Some(diff) => fail_as(
                Fault::Stale,
                format!(
                    "Not changed: the file has changed since you saw it, most likely by the user. Keep that change, and try again.\n{diff}"
                ),
            ),
            None => {
                fail_as(Fault::Stale, "Not changed: you have not seen all of this file. Read it first, or use edit.")
            }
        }
    }
}

impl Context {
    /// What has changed, by typing or undoing, in the files that the model knows.
    pub fn news(&self) -> Option<String> {
        let mut seen = self.seen.lock();
        let mut news = String::new();
        for path in seen.known.keys().cloned().collect::<Vec<_>>() {
            let Ok(text) = self.workspace.read_for(&path, self.session()) else { continue };
            // Approval to read a file once does not cover what is written in it later.
            let room = if !self.is_free(&path, Access::Read) { 0 } else { DIFF_BYTES.saturating_sub(news.len()) };
            if let Some(diff) = seen.catch_up(&path, text.as_deref(), room) {
                news += &format!("{}:\n{diff}", self.workspace.name(&path));
            }
        }
        (!news.is_empty()).then_some(news)
    }
}
