//! Hunks as the doors show them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use emendo_hunks::{HunkView, between, changed_words};
use emendo_locale::Phrase;
use emendo_protocol::{ChangedWords, FileChanges, Hunk, HunkFilter, HunkStack, HunkState, Range};
use ropey::Rope;

use crate::choice::hunk_name;
use crate::entry::Entry;
use crate::live::is_opaque;
use crate::positions::range_of;
use crate::reform::Reform;
use crate::{Error, Result, State, Workspace};

/// Of a file's hunks, so much text has its words compared. Later hunks get their turn as earlier ones are decided.
const COMPARED_BYTES: usize = 32 << 10;

impl Workspace {
    pub fn changes(&self, filter: &HunkFilter) -> Result<Vec<FileChanges>> {
        let choice = self.choose(filter)?;
        let mut files = Vec::new();
        for path in choice.files.keys() {
            self.keep_committed(path, true);
            let state = &mut *self.state.lock();
            let entry = match self.reviewable(state, path) {
                Ok(entry) => entry,
                // A file that has become a folder, say, must not hide the others.
                Err(Error::File { .. }) => continue,
                Err(error) => return Err(error),
            };
            let views = entry.weave.views(|id, state, origin| choice.takes(path, id, state, origin));
            if !views.is_empty() {
                let diff = self.diff_of(entry, &views);
                files.push(FileChanges { diff: Some(diff), ..self.describe(state, path, views) });
            }
        }
        Ok(files)
    }

    /// The states of each turn's hunks as the journal has them, which takes no look at the files or at git.
    pub fn hunk_states(&self, turns: &[String]) -> Result<Vec<Vec<HunkState>>> {
        let mut paths = BTreeSet::new();
        for turn in turns {
            paths.extend(self.store.files(emendo_store::FileScope::Turn(turn))?);
        }
        let places: HashMap<&str, usize> = turns.iter().map(String::as_str).zip(0..).collect();
        let mut states = vec![Vec::new(); turns.len()];
        for path in paths {
            for (_, state, origin) in self.stored_entry(&path)?.weave.states() {
                places.get(&*origin.turn).inspect(|&&place| states[place].push(state));
            }
        }
        Ok(states)
    }

    /// The hunks that await review on some lines of an open file.
    pub fn pending_at(&self, path: &Path, range: Range) -> Vec<Hunk> {
        let state = &mut *self.state.lock();
        let Some(Ok(entry)) = state.published.contains_key(path).then(|| self.reviewable(state, path)) else {
            return Vec::new();
        };
        let views = entry.weave.views(|_, state, _| state.is_pending());
        let lines = |range: Range| {
            (range.start.line, range.end.line.saturating_sub(u32::from(range.end.character == 0)).max(range.start.line))
        };
        let mut hunks = self.describe(state, path, views).hunks;
        hunks.retain(|hunk| lines(hunk.range).0 <= lines(range).1 && lines(range).0 <= lines(hunk.range).1);
        hunks
    }

    /// What undoing would do to each file, and which hunks it would leave alone.
    pub fn preview_undo(&self, hunk_ids: Vec<String>) -> Result<(Vec<FileChanges>, Vec<String>)> {
        let filter = HunkFilter { hunk_ids: Some(hunk_ids), ..HunkFilter::default() };
        let (mut files, mut conflicts) = (Vec::new(), Vec::new());
        for (path, ids) in self.choose(&filter)?.files {
            let state = &mut *self.state.lock();
            let entry = self.reviewable(state, &path)?;
            let mut undone = entry.weave.clone();
            let refused = undone.set(&Vec::from_iter(ids.iter().copied()), HunkState::Undone);
            conflicts.extend(refused.iter().map(|&id| hunk_name(entry.id, id)));
            let views = entry.weave.views(|id, state, _| ids.contains(&id) && undone.state(id) != Some(state));
            let (now, then) = (entry.weave.content().unwrap_or_default(), undone.content().unwrap_or_default());
            if !views.is_empty() {
                files.push(FileChanges {
                    diff: Some(self.text_diff(&now, &then)),
                    ..self.describe(state, &path, views)
                });
            }
        }
        Ok((files, conflicts))
    }

    /// Hunks of a file's entry, as the doors show them.
    pub(crate) fn describe(&self, state: &mut State, path: &Path, views: Vec<HunkView>) -> FileChanges {
        let uri = state.uri(path);
        let entry = state.entries.entry(path.to_owned()).or_default();
        let buffer = entry.follows.as_ref().and_then(|uri| state.buffers.get(uri));
        let rope = buffer
            .map_or_else(|| Rope::from_str(&entry.weave.content().unwrap_or_default()), |buffer| buffer.rope.clone());
        let binary = ends(&views).map(|_| true);
        let [removed, added] = self.line_counts(&views);
        let is_shown = buffer.is_some() && binary.is_none();
        let (mut to_compare, mut stacks) =
            if is_shown { (COMPARED_BYTES, entry.weave.stacks(&views)) } else { Default::default() };
        let mut compare = |old: &str, new: &str| {
            to_compare = to_compare.checked_sub(old.len() + new.len())?;
            changed_words(old, new).map(|[old, new]| ChangedWords { old, new })
        };
        let hunk = |view: HunkView| {
            let lines = || [view.old, view.new].map(|text| self.readable(&text));
            let [old_text, new_text] = entry.reforms.get(&view.id).map_or_else(lines, Reform::texts);
            let is_drawn = view.state.is_pending() && !view.conflict && !entry.reforms.contains_key(&view.id);
            let words = is_drawn.then(|| compare(&old_text, &new_text)).flatten();
            let stack = stacks.remove(&view.id).map(|stack| HunkStack {
                ids: stack.ids.iter().map(|id| hunk_name(entry.id, *id)).collect(),
                range: range_of(&rope, &stack.range),
                words: (!stack.conflict).then(|| compare(&stack.old, &stack.new)).flatten(),
                old_text: stack.old,
                new_text: stack.new,
                conflict: stack.conflict,
            });
            Hunk {
                id: hunk_name(entry.id, view.id),
                state: view.state,
                range: range_of(&rope, &view.range),
                old_text,
                new_text,
                session_id: view.origin.session.to_string(),
                turn_id: view.origin.turn.to_string(),
                step_id: view.origin.step.clone(),
                conflict: view.conflict,
                words,
                stack,
            }
        };
        let (version, hunks) = (buffer.map(|buffer| buffer.version), views.into_iter().map(hunk).collect());
        FileChanges { uri, path: self.name(path), version, binary, hunks, added, removed, diff: None }
    }

    pub(crate) fn readable(&self, text: &str) -> String {
        self.text_for(text).unwrap_or_else(|| NOT_TEXT.to_string())
    }

    /// How many lines are removed, and how many added.
    fn line_counts(&self, views: &[HunkView]) -> [u32; 2] {
        let add = |[removed, added]: [u32; 2], old: &str, new: &str| {
            [removed + old.lines().count() as u32, added + new.lines().count() as u32]
        };
        let Some([old, new]) = ends(views) else {
            return views.iter().fold([0, 0], |counts, view| add(counts, &view.old, &view.new));
        };
        let (old, new) = self.text_for(old).zip(self.text_for(new)).unwrap_or_default();
        between(&old, &new).into_iter().fold([0, 0], |counts, edit| add(counts, &old[edit.range], &edit.text))
    }

    fn diff_of(&self, entry: &Entry, views: &[HunkView]) -> String {
        let reforms = views.iter().filter_map(|view| entry.reforms.get(&view.id)).map(Reform::texts);
        let reforms: String = reforms.map(|[old, new]| format!("-{old}+{new}")).collect();
        if let Some([old, new]) = ends(views) {
            return reforms + &self.text_diff(old, new);
        }
        reforms + &entry.weave.diff(&views.iter().map(|view| view.id).collect::<Vec<_>>())
    }

    fn text_diff(&self, old: &str, new: &str) -> String {
        let texts = self.text_for(old).zip(self.text_for(new));
        texts.map_or_else(|| NOT_TEXT.to_string(), |(old, new)| crate::unified_diff(&old, &new))
    }
}

/// Of a file that is not text: what it was before the first of these hunks, and is after the last.
pub(crate) fn ends(views: &[HunkView]) -> Option<[&str; 2]> {
    let whole = || views.iter().filter(|view| is_opaque(&view.old) || is_opaque(&view.new));
    Some([&whole().min_by_key(|view| view.id)?.old, &whole().max_by_key(|view| view.id)?.new])
}

const NOT_TEXT: Phrase = Phrase("(not text)\n", "（非文本）\n");

fn readable_diff(old: &str, new: &str) -> String {
    if is_opaque(old) || is_opaque(new) { NOT_TEXT.to_string() } else { crate::unified_diff(old, new) }
}

impl crate::Edited {
    pub fn diff(&self) -> String {
        let after = self.formatted.as_ref().or(self.after.as_ref());
        readable_diff(self.before.as_deref().unwrap_or_default(), after.map_or("", String::as_str))
    }
}
