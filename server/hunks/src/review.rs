//! Showing hunks, and moving them between states.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use emendo_edit::Splice;
use emendo_protocol::HunkState;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::weave::{Extents, HunkIds, Kind, Record, keeps_lines_whole};
use crate::{HunkId, Origin, Weave, unified_diff};

#[derive(Debug, Clone, PartialEq)]
pub struct HunkView {
    pub id: HunkId,
    pub state: HunkState,
    pub origin: Arc<Origin>,
    /// Bytes of the current text.
    pub range: Range<usize>,
    pub old: String,
    pub new: String,
    pub conflict: bool,
}

/// What a check of many hunks would otherwise work out again for each.
pub(crate) struct Survey {
    pub extents: Extents,
    /// The later hunks that require each hunk to be on or off.
    pub needed_by: FxHashMap<HunkId, HunkIds>,
    pub latest_batch: u32,
    /// The first span that has no line ending.
    open_ended: usize,
}

impl Weave {
    /// The chosen hunks, in file order.
    pub fn views(&self, chosen: impl Fn(HunkId, HunkState, &Origin) -> bool) -> Vec<HunkView> {
        let survey = self.survey();
        let offsets = self.offsets(&|id| self.is_on(id));
        let mut views: Vec<(usize, HunkView)> = Vec::new();
        for (&id, Record { state, origin, over, .. }) in &self.hunks {
            let state = *state;
            if !chosen(id, state, origin) {
                continue;
            }
            let extent = survey.extents.get(&id).cloned().unwrap_or_default();
            let spans = &self.spans[extent.clone()];
            let old = spans.iter().filter(|span| span.removed_by.contains(&id)).map(|span| &span.text[..]).collect();
            let new = spans.iter().filter(|span| span.added_by == Some(id)).map(|span| &span.text[..]).collect();
            let conflict = if !over.is_empty() && self.with_prerequisites(&[id]).len() > 1 {
                self.is_disturbed(id, &survey.extents)
            } else {
                !self.can_flip(id, &survey)
            };
            let range = offsets[extent.start]..offsets[extent.end];
            views.push((extent.start, HunkView { id, state, origin: origin.clone(), range, old, new, conflict }));
        }
        views.sort_by_key(|(place, view)| (*place, view.id));
        views.into_iter().map(|(_, view)| view).collect()
    }

    /// The hunks whose lines the user has left alone.
    pub fn intact(&self) -> FxHashSet<HunkId> {
        let extents = self.extents();
        self.hunks.keys().copied().filter(|&id| !self.is_disturbed(id, &extents)).collect()
    }

    /// What the hunks change, as a unified diff.
    pub fn diff(&self, ids: &[HunkId]) -> String {
        let ids: FxHashSet<HunkId> = ids.iter().copied().collect();
        let text = |chosen_on| self.text_with(&|id| if ids.contains(&id) { chosen_on } else { self.is_on(id) });
        unified_diff(&text(false), &text(true))
    }

    /// The text without the hunks and with them. Later hunks in the same lines are in neither.
    pub fn sides(&self, ids: &[HunkId]) -> [String; 2] {
        let chosen = self.with_prerequisites(ids);
        let mut later = BTreeSet::new();
        for (id, record) in self.hunks.iter().filter(|(id, _)| chosen.last().is_some_and(|last| last < id)) {
            if record.over.iter().any(|over| over.1 && (chosen.contains(&over.0) || later.contains(&over.0))) {
                later.insert(*id);
            }
        }
        let stays = |id| self.is_on(id) && !later.contains(&id);
        [false, true].map(|on| self.text_with(&|id| if chosen.contains(&id) { on } else { stays(id) }))
    }

    /// Moves hunks to `state`, and returns those that had to be left alone.
    /// Applying a proposal applies the proposals that it builds on.
    pub fn set(&mut self, ids: &[HunkId], state: HunkState) -> Vec<HunkId> {
        let survey = self.survey();
        let turns_on = state.is_on();
        let known: Vec<HunkId> = ids.iter().copied().filter(|id| self.hunks.contains_key(id)).collect();
        let order: Vec<HunkId> = if turns_on {
            self.with_prerequisites(&known).into_iter().collect()
        } else {
            BTreeSet::from_iter(known).into_iter().rev().collect()
        };
        let batch = survey.latest_batch + 1;
        let mut conflicts = Vec::new();
        for id in order {
            let flips = self.is_on(id) != turns_on;
            if flips && !self.can_flip(id, &survey) {
                conflicts.push(id);
                continue;
            }
            let record = self.hunks.get_mut(&id).expect("only known hunks are in the order");
            record.state = state;
            if flips {
                record.batch = batch;
            }
            match record.kind {
                Kind::Create if flips => self.exists = turns_on || !self.is_blank(&|id| self.is_on(id)),
                Kind::Delete if flips => self.exists = !turns_on,
                _ => {}
            }
        }
        conflicts
    }

    /// The edits that turn the text of `earlier` into this one's. Only states may differ between the two.
    pub fn splices_from(&self, earlier: &Weave) -> Vec<Splice> {
        let mut splices: Vec<Splice> = Vec::new();
        let offsets = earlier.offsets(&|id| earlier.is_on(id));
        for (span, place) in self.spans.iter().zip(offsets.windows(2)) {
            let range = place[0]..place[1];
            let shows = span.shows(&|id| self.is_on(id));
            if shows != range.is_empty() {
                continue;
            }
            let text = if shows { span.text.as_str() } else { "" };
            match splices.last_mut() {
                Some(last) if last.range.end == range.start => {
                    last.range.end = range.end;
                    last.text += text;
                }
                _ => splices.push(Splice { range, text: text.to_owned() }),
            }
        }
        splices
    }

    pub(crate) fn survey(&self) -> Survey {
        let mut needed_by: FxHashMap<HunkId, HunkIds> = FxHashMap::default();
        for (&id, record) in &self.hunks {
            for (earlier, _) in &record.over {
                needed_by.entry(*earlier).or_default().push(id);
            }
        }
        let open_ended = self.spans.iter().take_while(|span| span.text.ends_with('\n')).count();
        let latest_batch = self.hunks.values().map(|record| record.batch).max().unwrap_or(0);
        Survey { extents: self.extents(), needed_by, latest_batch, open_ended }
    }

    /// Whether the user has changed the hunk's lines, or written between them.
    pub(crate) fn is_disturbed(&self, id: HunkId, extents: &Extents) -> bool {
        let spans = &self.spans[extents.get(&id).cloned().unwrap_or_default()];
        self.hunks[&id].adrift
            || spans.iter().any(|span| match span.erased {
                Some(_) => span.owners().any(|owner| owner == id),
                None => span.typed.is_some_and(|typed| typed > id),
            })
    }

    fn can_flip(&self, id: HunkId, survey: &Survey) -> bool {
        let record = &self.hunks[&id];
        let now = |other| self.is_on(other);
        let then = |other| self.is_on(other) != (other == id);
        let file_allows = match (record.kind, record.is_on()) {
            (Kind::Edit, _) => self.exists,
            (Kind::Create, true) => true,
            (Kind::Create, false) | (Kind::Delete, true) => self.is_blank(&now),
            (Kind::Delete, false) => self.is_blank(&then),
        };
        file_allows
            && !self.is_disturbed(id, &survey.extents)
            && !survey.needed_by.get(&id).is_some_and(|later| later.iter().any(|&later| now(later)))
            && (record.is_on() || record.over.iter().all(|&(earlier, wanted)| now(earlier) == wanted))
            && keeps_lines_whole(&self.spans[survey.open_ended..], &then)
    }

    fn is_blank(&self, on: &impl Fn(HunkId) -> bool) -> bool {
        !self.spans.iter().any(|span| span.shows(on))
    }

    fn with_prerequisites(&self, ids: &[HunkId]) -> BTreeSet<HunkId> {
        let is_proposed = |id: &HunkId| self.hunks[id].state == HunkState::Proposed;
        let mut all = BTreeSet::new();
        let mut queue = ids.to_vec();
        while let Some(id) = queue.pop() {
            if all.insert(id) && is_proposed(&id) {
                queue.extend(self.hunks[&id].over.iter().filter(|over| over.1).map(|over| over.0).filter(is_proposed));
            }
        }
        all
    }
}
