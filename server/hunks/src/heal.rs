//! Gives lines back to their hunk once the user's changes to them cancel out, or amount to undoing it.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::review::Survey;
use crate::weave::{Span, keeps_lines_whole, shown_text};
use crate::{HunkId, Weave};

impl Weave {
    pub(crate) fn heal(&mut self) {
        // Each mend takes away a mark of the user's, so this ends.
        while self.heal_once() {
            self.compact();
        }
    }

    fn heal_once(&mut self) -> bool {
        let survey = self.survey();
        let mut order = self.touched(&survey);
        // From the end, so that a mend moves no span that is still to be looked at.
        order.sort_by_key(|id| std::cmp::Reverse((survey.extents[id].end, *id)));
        let whole = self.spans.len();
        let mut intact = whole;
        for id in order {
            if self.hunks[&id].adrift || survey.extents[&id].end > intact {
                continue;
            }
            let mended = self.mend(id, &BTreeSet::new(), &survey, intact).or_else(|| {
                let flips = self.flipping_together(&[id], &survey)?;
                self.mend(id, &flips, &survey, intact)
            });
            intact = mended.unwrap_or(intact);
        }
        intact < whole
    }

    /// Hunks that the user has written in or beside, and those that build on them.
    fn touched(&self, survey: &Survey) -> Vec<HunkId> {
        let mut touched = Vec::new();
        for (&id, record) in &self.hunks {
            let Some(extent) = survey.extents.get(&id) else { continue };
            let builds_on_touched = record.over.iter().any(|over| touched.binary_search(&over.0).is_ok());
            if (builds_on_touched && !record.is_on())
                || self.is_disturbed(id, &survey.extents)
                || self.with_typed_neighbours(id, extent.clone(), survey) != *extent
            {
                touched.push(id);
            }
        }
        touched
    }

    /// A kill can come before the latest hunks reach the file. Their lines are then found again by a diff, which cannot
    /// know their place among other hunks' hidden lines, so for those hunks a neighbour may lie beyond such lines.
    fn with_typed_neighbours(&self, id: HunkId, run: Range<usize>, survey: &Survey) -> Range<usize> {
        let is_latest = self.hunks[&id].batch == survey.latest_batch;
        let is_in_reach = |index: &usize| !is_latest || self.spans[*index].shows(&|id| self.is_on(id));
        let is_typed = |index: &usize| !self.spans[*index].is_owned() && self.spans[*index].typed.is_some();
        let before = (0..run.start).rev().find(is_in_reach).filter(is_typed);
        let after = (run.end..self.spans.len()).find(is_in_reach).filter(is_typed);
        before.unwrap_or(run.start)..after.map_or(run.end, |index| index + 1)
    }

    /// If the text at the hunk is what it would be with `flips` flipped and the user's hands off, makes it so.
    /// Looks at no span from `limit` on. Returns the first span that changed.
    fn mend(&mut self, id: HunkId, flips: &BTreeSet<HunkId>, survey: &Survey, limit: usize) -> Option<usize> {
        let extents = flips.iter().chain([&id]).filter_map(|id| survey.extents.get(id));
        let extent = extents.cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
        let window = self.with_typed_neighbours(id, extent.clone(), survey);
        if window.end > limit || (flips.is_empty() && !self.is_disturbed(id, &survey.extents)) {
            return None;
        }
        let since = flips.first().copied().unwrap_or(id).min(id);
        let is_new = |mark: Option<HunkId>| mark.is_some_and(|time| time > since);
        let now = |id| self.is_on(id);
        let then = |id| self.is_on(id) != flips.contains(&id);
        let mut mended: Vec<Span> = self.spans[extent.clone()].iter().filter(|span| span.is_owned()).cloned().collect();
        // Lines of the user's that a later hunk holds cannot be given to this one.
        if mended.iter().any(|span| is_new(span.typed)) {
            return None;
        }
        let mut marks_cleared = mended.len() < extent.len();
        for span in &mut mended {
            marks_cleared |= span.erased.take_if(|time| *time > since).is_some();
            span.rewritten &= span.erased.is_some();
        }
        let wanted = shown_text(&mended, &then);
        let (before, after) = (&self.spans[window.start..extent.start], &self.spans[extent.end..window.end]);
        let inside = shown_text(&self.spans[extent.clone()], &now);
        let found = shown_text(&self.spans[window.clone()], &now);
        let inside_start = shown_text(before, &now).len();
        // Only lines typed since the hunk was made can be its lines.
        let usable = |side: &[Span]| {
            side.iter().filter(|span| !span.is_owned() && is_new(span.typed)).map(|span| span.text.len()).sum::<usize>()
        };
        let room = inside_start - usable(before)..inside_start + inside.len() + usable(after);
        let start = if wanted.is_empty() {
            let is_rewritten = self.spans[extent.clone()].iter().any(|span| span.rewritten && is_new(span.erased));
            (inside.is_empty() && !is_rewritten).then_some(inside_start)?
        } else {
            let line_starts = std::iter::once(0).chain(found.match_indices('\n').map(|(at, _)| at + 1));
            line_starts.filter(|start| room.contains(start)).find(|&start| {
                let end = start + wanted.len();
                let covers_inside = inside.is_empty() || (start <= inside_start && inside_start + inside.len() <= end);
                let ends_a_line = wanted.ends_with('\n') || end == found.len();
                covers_inside && ends_a_line && end <= room.end && found[start..].starts_with(&wanted)
            })?
        };
        let absorbs = wanted.len() > inside.len();
        if !keeps_lines_whole(&mended, &then) || !(marks_cleared || absorbs) {
            return None;
        }
        let typed = before.iter().chain(after).filter(|span| !span.is_owned()).filter_map(|span| span.typed).min();
        let left_over = |text: &str| Span { typed, ..Span::plain(text) };
        let hidden = |side: &[Span]| Vec::from_iter(side.iter().filter(|span| span.is_owned()).cloned());
        let (head, tail) = (left_over(&found[..start]), left_over(&found[start + wanted.len()..]));
        let mended = [vec![head], hidden(before), mended, hidden(after), vec![tail]].concat();
        self.spans.splice(window.clone(), mended);
        self.flip(flips);
        Some(window.start)
    }
}
