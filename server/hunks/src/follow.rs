//! Following changes that Emendo did not make: typing, the editor's undo, another program.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use emendo_edit::Splice;

use crate::review::Survey;
use crate::weave::{Kind, Record, Span, keeps_lines_whole};
use crate::{HunkId, Weave, diff, line_edits};

/// Lines with fewer letters and digits than this, such as `}`, are found all over a file.
const DISTINCTIVE: usize = 4;
/// Of the lines that replace a hunk's neighbour, how many are searched for its likeness.
const MAX_COMPARED: usize = 50;

impl Weave {
    /// Follows the file to `content`, when how it got there is not known.
    pub fn follow(&mut self, content: Option<&str>) {
        let (old, new) = (self.text(), content.unwrap_or_default());
        if self.hunks.is_empty() {
            self.spans = vec![Span::plain(new)];
            self.compact();
        } else if old != new {
            self.follow_lines(&old, diff::between(&old, new));
        }
        if self.exists != content.is_some() {
            self.exists = content.is_some();
            self.follow_empty_file();
        }
    }

    /// For an edit that flipped `ids` and may never have reached the file. They flip back if that is nearer to `text`.
    pub fn doubt(&mut self, ids: &BTreeSet<HunkId>, text: &str) {
        let extents = self.extents();
        let ids: BTreeSet<HunkId> = ids.iter().copied().filter(|id| extents.contains_key(id)).collect();
        let distance = |from: String| -> usize {
            diff::between(&from, text).iter().map(|edit| edit.range.len() + edit.text.len()).sum()
        };
        if self.exists && distance(self.text_with(&|id| self.is_on(id) != ids.contains(&id))) < distance(self.text()) {
            self.flip(&ids);
        }
    }

    /// Follows one change whose place is known.
    pub fn follow_splice(&mut self, splice: Splice) {
        let old = self.text();
        self.exists |= !splice.text.is_empty();
        self.follow_lines(&old, line_edits(&old, &[splice]));
    }

    /// A hunk that creates or deletes an empty file has no lines to go by.
    fn follow_empty_file(&mut self) {
        let extents = self.extents();
        let Some((id, record)) = self.hunks.iter_mut().next_back() else { return };
        if record.kind != Kind::Edit
            && !extents.contains_key(id)
            && record.is_on() != (self.exists == (record.kind == Kind::Create))
        {
            record.flip();
        }
    }

    fn follow_lines(&mut self, old: &str, edits: Vec<Splice>) {
        if edits.is_empty() || self.follow_flip(old, &edits) {
            return;
        }
        let edits: Vec<Splice> = edits.into_iter().flat_map(|edit| line_by_line(old, edit)).collect();
        let ranges: Vec<Range<usize>> = edits.iter().map(|edit| edit.range.clone()).collect();
        let adrift = self.losing_their_place(old, &edits);
        let runs = self.isolate(&ranges, &self.visibility(&|id| self.is_on(id)));
        let shown = self.visibility(&|id| self.is_on(id));
        let now = Some(self.next_id);
        let mut typed = Vec::new();
        for (edit, run) in edits.into_iter().zip(runs) {
            for index in run.clone().filter(|&index| shown[index]) {
                let span = &mut self.spans[index];
                (span.erased, span.rewritten) = (now, !edit.text.is_empty());
            }
            typed.push((run.end, Span { typed: now, ..Span::plain(edit.text) }));
        }
        self.insert_spans(typed);
        self.compact();
        let were_on: BTreeSet<HunkId> = self.hunks.keys().copied().filter(|&id| self.is_on(id)).collect();
        self.heal();
        for id in adrift {
            // Inside another hunk, the neighbours come and go with that hunk.
            let carried = self.hunks[&id].over.iter().any(|(under, _)| self.is_on(*under) != were_on.contains(under));
            self.hunks.get_mut(&id).expect("healing removes no hunk").adrift |= !carried;
        }
    }

    /// Recognises a change that is exactly some hunks undone or redone, as the editor's own undo makes.
    /// A diff alone could pair equal lines differently from the hunks.
    fn follow_flip(&mut self, old: &str, edits: &[Splice]) -> bool {
        let new = emendo_edit::apply(old, edits);
        let survey = self.survey();
        let offsets = self.offsets(&|id| self.is_on(id));
        let changed = edits[0].range.start..=edits[edits.len() - 1].range.end;
        let is_near =
            |extent: &Range<usize>| offsets[extent.start] <= *changed.end() && *changed.start() <= offsets[extent.end];
        let near: Vec<HunkId> =
            self.hunks.keys().rev().copied().filter(|id| survey.extents.get(id).is_some_and(is_near)).collect();
        let grouped = |key: fn(&Record) -> u32| {
            let mut groups: BTreeMap<(u32, bool), Vec<HunkId>> = BTreeMap::new();
            for id in &near {
                groups.entry((key(&self.hunks[id]), self.is_on(*id))).or_default().push(*id);
            }
            groups.into_values().rev().filter(|group| group.len() > 1 || edits.len() > 1)
        };
        let alone = near.iter().filter(|_| edits.len() == 1).map(|&id| vec![id]);
        let flips = grouped(|record| record.batch).chain(alone).chain(grouped(|record| record.edit)).find_map(|ids| {
            let flips = self.flipping_together(&ids, &survey)?;
            let on = |id| self.is_on(id) != flips.contains(&id);
            let touched: BTreeSet<usize> =
                flips.iter().filter_map(|id| survey.extents.get(id)).flat_map(Range::clone).collect();
            let lost: usize = touched.iter().map(|&index| offsets[index + 1] - offsets[index]).sum();
            let spans = touched.iter().map(|&index| &self.spans[index]);
            let gained: usize = spans.filter(|span| span.shows(&on)).map(|span| span.text.len()).sum();
            let fits = old.len() - lost + gained == new.len()
                && !flips.iter().any(|&id| self.is_disturbed(id, &survey.extents))
                && self.text_with(&on) == new
                && keeps_lines_whole(&self.spans, &on);
            fits.then_some(flips)
        });
        flips.map(|flips| self.flip(&flips)).is_some()
    }

    /// The hunks that must flip for `ids` to, or `None` if others stand in the way.
    pub(crate) fn flipping_together(&self, ids: &[HunkId], survey: &Survey) -> Option<BTreeSet<HunkId>> {
        let turns_on = !self.is_on(ids[0]);
        let mut flips = BTreeSet::new();
        let mut queue = ids.to_vec();
        while let Some(id) = queue.pop() {
            if !flips.insert(id) {
                continue;
            }
            let later = survey.needed_by.get(&id).into_iter().flatten().copied().filter(|&later| self.is_on(later));
            if turns_on {
                let over = &self.hunks[&id].over;
                if later.count() > 0 || over.iter().any(|&(earlier, wanted)| !wanted && self.is_on(earlier)) {
                    return None;
                }
                queue.extend(
                    over.iter().filter(|&&(earlier, wanted)| wanted && !self.is_on(earlier)).map(|over| over.0),
                );
            } else {
                queue.extend(later);
            }
        }
        let excluded =
            |id: &HunkId| self.hunks[id].over.iter().any(|(earlier, wanted)| !wanted && flips.contains(earlier));
        (!turns_on || !flips.iter().any(excluded)).then_some(flips)
    }

    pub(crate) fn flip(&mut self, ids: &BTreeSet<HunkId>) {
        for id in ids {
            self.hunks.get_mut(id).expect("only known hunks flip").flip();
        }
    }

    /// Hunks inside a block that is replaced, and those with no distinctive line that lose both neighbours.
    fn losing_their_place(&self, old: &str, edits: &[Splice]) -> Vec<HunkId> {
        let offsets = self.offsets(&|id| self.is_on(id));
        let edit_at = |byte| {
            edits.get(edits.partition_point(|edit| edit.range.end <= byte)).filter(|edit| edit.range.contains(&byte))
        };
        let is_going = |byte: usize| {
            edit_at(byte).is_some_and(|edit| {
                let byte = old.floor_char_boundary(byte);
                let line = &old[diff::whole_lines(old, byte..byte)];
                !edit.text.lines().take(MAX_COMPARED).any(|new| resembles(line, new))
            })
        };
        let loses_place = |extent: &Range<usize>| {
            let (start, end) = (offsets[extent.start], offsets[extent.end]);
            let is_swallowed = || edit_at(start - 1).is_some_and(|edit| end < edit.range.end);
            let is_common = || old[start..end].chars().filter(|c| c.is_alphanumeric()).nth(DISTINCTIVE - 1).is_none();
            start > 0 && (is_swallowed() || (is_going(start - 1) && is_going(end) && is_common()))
        };
        self.extents().into_iter().filter(|(_, extent)| loses_place(extent)).map(|(id, _)| id).collect()
    }
}

/// Splits an edit that only touches up each line, so that the hunks between those lines keep their places.
fn line_by_line(old: &str, edit: Splice) -> Vec<Splice> {
    let (old_lines, new_lines) = (old[edit.range.clone()].split_inclusive('\n'), edit.text.split_inclusive('\n'));
    let pairs = old_lines.clone().zip(new_lines.clone());
    if old_lines.count() != new_lines.count()
        || !pairs.clone().all(|(old, new)| old.trim() == new.trim() || resembles(old, new))
    {
        return vec![edit];
    }
    let split = |start: &mut usize, (old, new): (&str, &str)| {
        let range = std::mem::replace(start, *start + old.len())..*start;
        Some(Splice { range, text: new.to_owned() })
    };
    pairs.scan(edit.range.start, split).collect()
}

/// Whether `new` is `old` touched up: most of `old` is still at its start and end.
fn resembles(old: &str, new: &str) -> bool {
    let (old, new) = (old.trim(), new.trim());
    let head = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let tail = old.bytes().rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b).count();
    old.contains(char::is_alphanumeric) && 3 * (head + tail) >= 2 * old.len()
}
