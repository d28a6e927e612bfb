//! The weave's data, and the ways to walk it. It is stored as it is serialised here.
//!
//! A weave is copied at each keystroke and each edit. Its parts are inline or shared, so that a copy is two blocks of
//! memory rather than several for each hunk, which would leave the heap full of holes.

use std::ops::Range;
use std::sync::Arc;

use ecow::EcoString;
use emendo_protocol::HunkState;
use litemap::LiteMap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

/// Ids rise, so they also serve as a clock.
pub type HunkId = u32;
pub(crate) type HunkIds = SmallVec<[HunkId; 4]>;
pub(crate) type Requirements = SmallVec<[(HunkId, bool); 2]>;
type Records = LiteMap<HunkId, Record>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Weave {
    pub(crate) spans: Vec<Span>,
    #[serde(serialize_with = "as_map", deserialize_with = "sharing_origins")]
    pub(crate) hunks: Records,
    pub(crate) next_id: HunkId,
    pub(crate) exists: bool,
}

/// Whole lines with one history.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub text: EcoString,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added_by: Option<HunkId>,
    #[serde(default, skip_serializing_if = "SmallVec::is_empty")]
    pub removed_by: HunkIds,
    /// When the user wrote these lines, if they are in or beside a hunk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed: Option<HunkId>,
    /// When the user deleted these lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub erased: Option<HunkId>,
    /// The user wrote other lines in their place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rewritten: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub state: HunkState,
    pub kind: Kind,
    pub origin: Arc<Origin>,
    /// The first hunk of the edit that made this one.
    pub edit: HunkId,
    /// Shared by the hunks that were last applied or undone together.
    pub batch: u32,
    /// Earlier hunks in the same lines, and whether each must be on or off for this one to be on.
    pub over: Requirements,
    /// The lines around it are gone, so its place is no longer known.
    pub adrift: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Edit,
    Create,
    Delete,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub session: EcoString,
    pub turn: EcoString,
    /// The step of a plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// When the turn began, in seconds since 1970.
    pub time: i64,
}

/// For each hunk, the spans from its first to its last.
pub(crate) type Extents = FxHashMap<HunkId, Range<usize>>;

/// `LiteMap` would write an empty map as a list.
fn as_map<S: Serializer>(hunks: &Records, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(hunks)
}

fn sharing_origins<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Records, D::Error> {
    let mut hunks = Records::deserialize(deserializer)?;
    let mut latest: Option<&Arc<Origin>> = None;
    for (_, record) in &mut hunks {
        if let Some(same) = latest.filter(|latest| **latest == record.origin) {
            record.origin = same.clone();
        }
        latest = Some(&record.origin);
    }
    Ok(hunks)
}

impl Span {
    pub fn plain(text: impl Into<EcoString>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn owners(&self) -> impl Iterator<Item = HunkId> {
        self.added_by.into_iter().chain(self.removed_by.iter().copied())
    }

    pub fn is_owned(&self) -> bool {
        self.owners().next().is_some()
    }

    /// Whether the hunks leave these lines in the text, whatever the user did to them.
    pub fn is_due(&self, on: &impl Fn(HunkId) -> bool) -> bool {
        self.added_by.is_none_or(on) && !self.removed_by.iter().any(|&id| on(id))
    }

    pub fn shows(&self, on: &impl Fn(HunkId) -> bool) -> bool {
        self.erased.is_none() && self.is_due(on)
    }

    fn with_text(&self, text: &str) -> Self {
        Self { text: text.into(), removed_by: self.removed_by.clone(), ..*self }
    }
}

impl Record {
    pub fn is_on(&self) -> bool {
        self.state.is_on()
    }

    pub fn flip(&mut self) {
        self.state = if self.is_on() { HunkState::Undone } else { HunkState::Applied };
    }
}

pub(crate) fn shown_text(spans: &[Span], on: &impl Fn(HunkId) -> bool) -> String {
    spans.iter().filter(|span| span.shows(on)).map(|span| span.text.as_str()).collect()
}

/// A line with no ending must stay last, or it would run into the next.
pub(crate) fn keeps_lines_whole(spans: &[Span], on: &impl Fn(HunkId) -> bool) -> bool {
    spans.iter().rev().filter(|span| span.shows(on)).skip(1).all(|span| span.text.ends_with('\n'))
}

impl Weave {
    /// The file's text, or `None` if there is no file.
    pub fn content(&self) -> Option<String> {
        self.exists.then(|| self.text())
    }

    /// Whether [`Self::content`] is `content`.
    pub fn holds(&self, content: Option<&str>) -> bool {
        let mut shown = self.spans.iter().filter(|span| span.shows(&|id| self.is_on(id)));
        self.exists == content.is_some()
            && shown.try_fold(content.unwrap_or_default(), |rest, span| rest.strip_prefix(&*span.text)) == Some("")
    }

    /// Whether it has no hunks.
    pub fn is_empty(&self) -> bool {
        self.hunks.is_empty()
    }

    /// Whether undoing its hunks could remove the file.
    pub fn made_the_file(&self) -> bool {
        self.hunks.values().any(|record| record.kind == Kind::Create && record.is_on())
    }

    pub fn state(&self, id: HunkId) -> Option<HunkState> {
        self.hunks.get(&id).map(|record| record.state)
    }

    /// Every hunk's id, state and origin, oldest first.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = (HunkId, HunkState, &Origin)> {
        self.hunks.iter().map(|(&id, record)| (id, record.state, &*record.origin))
    }

    /// All the text that is held, the hidden lines included.
    pub fn all_lines(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().flat_map(|span| span.text.lines())
    }

    /// Drops hunks for good, leaving the text as it is.
    pub fn forget(&mut self, doomed: impl Fn(HunkId, &Origin) -> bool) {
        let going = self.states().filter(|&(id, _, origin)| doomed(id, origin));
        let gone: FxHashMap<HunkId, bool> = going.map(|(id, state, _)| (id, state.is_on())).collect();
        self.hunks.retain(|id, _| !gone.contains_key(id));
        for (_, record) in &mut self.hunks {
            record.adrift |= record.over.iter().any(|(id, wanted)| gone.get(id).is_some_and(|on| on != wanted));
            record.over.retain(|(id, _)| !gone.contains_key(id));
        }
        for span in &mut self.spans {
            let never_added = span.added_by.is_some_and(|id| gone.get(&id) == Some(&false));
            if never_added || span.removed_by.iter().any(|id| gone.get(id) == Some(&true)) {
                span.erased = Some(0);
            }
            span.added_by.take_if(|id| gone.contains_key(id));
            span.removed_by.retain(|id| !gone.contains_key(id));
        }
        self.compact();
    }

    pub(crate) fn is_on(&self, id: HunkId) -> bool {
        self.hunks[&id].is_on()
    }

    pub(crate) fn text(&self) -> String {
        self.text_with(&|id| self.is_on(id))
    }

    pub(crate) fn text_with(&self, on: &impl Fn(HunkId) -> bool) -> String {
        shown_text(&self.spans, on)
    }

    /// Where each span starts in the text, and last of all the text's length.
    pub(crate) fn offsets(&self, on: &impl Fn(HunkId) -> bool) -> Vec<usize> {
        let mut offsets = vec![0];
        for span in &self.spans {
            offsets.push(offsets[offsets.len() - 1] + if span.shows(on) { span.text.len() } else { 0 });
        }
        offsets
    }

    pub(crate) fn extents(&self) -> Extents {
        let mut extents = Extents::with_capacity_and_hasher(self.hunks.len(), Default::default());
        for (index, span) in self.spans.iter().enumerate() {
            for id in span.owners() {
                extents.entry(id).or_insert(index..index).end = index + 1;
            }
        }
        extents
    }

    /// Splits spans so that each range of the text is a run of spans, and returns those runs.
    /// An empty range gets the place, among the hidden spans there, that cuts into the fewest hunks that matter.
    pub(crate) fn isolate(&mut self, ranges: &[Range<usize>], shown: &[bool]) -> Vec<Range<usize>> {
        let mut cuts = ranges.iter().flat_map(|range| [range.start, range.end]).peekable();
        let (mut spans, mut offsets) = (Vec::with_capacity(self.spans.len() + 2 * ranges.len()), vec![0]);
        let mut start = 0;
        for (span, &shown) in std::mem::take(&mut self.spans).into_iter().zip(shown) {
            let end = start + if shown { span.text.len() } else { 0 };
            let mut from = start;
            while let Some(cut) = cuts.next_if(|&cut| cut < end) {
                if cut > from {
                    spans.push(span.with_text(&span.text[from - start..cut - start]));
                    offsets.push(cut);
                    from = cut;
                }
            }
            spans.push(if from == start { span } else { span.with_text(&span.text[from - start..]) });
            offsets.push(end);
            start = end;
        }
        self.spans = spans;

        let mut depth = vec![0i64; self.spans.len() + 1];
        for (id, extent) in self.extents() {
            let harm = match self.hunks[&id].state {
                HunkState::Applied | HunkState::Kept => 1 << 40,
                HunkState::Proposed => 1 << 20,
                HunkState::Undone => 1,
            };
            depth[extent.start + 1] += harm;
            depth[extent.end] -= harm;
        }
        for index in 1..depth.len() {
            depth[index] += depth[index - 1];
        }
        let first_at = |offset| offsets.partition_point(|&at| at < offset);
        let last_at = |offset| offsets.partition_point(|&at| at <= offset) - 1;
        let run = |range: &Range<usize>| {
            if !range.is_empty() {
                return last_at(range.start)..first_at(range.end);
            }
            let places = (first_at(range.start)..=last_at(range.start)).rev();
            let place = places.min_by_key(|&index| depth[index]).expect("every range starts at a cut");
            place..place
        };
        ranges.iter().map(run).collect()
    }

    pub(crate) fn visibility(&self, on: &impl Fn(HunkId) -> bool) -> Vec<bool> {
        self.spans.iter().map(|span| span.shows(on)).collect()
    }

    /// Puts each new span before the span that has its index. The indices must be in order.
    pub(crate) fn insert_spans(&mut self, new: Vec<(usize, Span)>) {
        let all = Vec::with_capacity(self.spans.len() + new.len());
        let mut new = new.into_iter().peekable();
        for (index, span) in std::mem::replace(&mut self.spans, all).into_iter().enumerate() {
            while let Some((_, inserted)) = new.next_if(|(at, _)| *at == index) {
                self.spans.push(inserted);
            }
            self.spans.push(span);
        }
        self.spans.extend(new.map(|(_, span)| span));
    }

    /// Drops and joins spans that no hunk needs, so that typing does not grow the weave.
    pub(crate) fn compact(&mut self) {
        self.spans.retain(|span| !span.text.is_empty() && (span.is_owned() || span.erased.is_none()));
        for run in self.spans.chunk_by_mut(|a, b| a.is_owned() == b.is_owned()).filter(|run| !run[0].is_owned()) {
            let head = run.iter().take_while(|span| span.typed.is_some()).count();
            let tail = run[head..].iter().rev().take_while(|span| span.typed.is_some()).count();
            let far_from_hunks = head..run.len() - tail;
            for span in &mut run[far_from_hunks] {
                span.typed = None;
            }
        }
        self.spans.dedup_by(|span, kept| {
            let joins = !span.is_owned() && !kept.is_owned() && span.typed.is_some() == kept.typed.is_some();
            if joins {
                kept.text.push_str(&span.text);
                kept.typed = kept.typed.max(span.typed);
            }
            joins
        });
    }
}
