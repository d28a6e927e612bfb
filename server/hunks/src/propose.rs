//! Making hunks. They all start as proposals, which leave the text as it is.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use emendo_edit::Splice;
use emendo_protocol::HunkState;
use rustc_hash::FxHashSet;
use smallvec::smallvec;

use crate::weave::{Kind, Record, Requirements, Span};
use crate::{Clash, HunkId, Origin, Weave, line_edits};

impl Weave {
    /// The file as a session's model sees it: with that session's proposals in place.
    pub fn content_for(&self, session: &str) -> Option<String> {
        self.with_proposals(session).map_or_else(|| self.content(), |weave| weave.content())
    }

    /// Proposes a change to [`Self::content_for`] the origin's session, or to the text itself if not `on_proposals`.
    pub fn propose(&mut self, splices: &[Splice], origin: &Origin, on_proposals: bool) -> Vec<HunkId> {
        let on = self.hunks_on(on_proposals.then_some(&origin.session));
        let edits = line_edits(&self.text_with(&|id| on.contains(&id)), splices);
        self.record(edits, Kind::Edit, origin, &on)
    }

    pub fn propose_create(&mut self, text: String, origin: &Origin) -> Vec<HunkId> {
        let on = self.hunks_on(Some(&origin.session));
        self.record(vec![Splice { range: 0..0, text }], Kind::Create, origin, &on)
    }

    pub fn propose_delete(&mut self, origin: &Origin) -> Vec<HunkId> {
        let on = self.hunks_on(Some(&origin.session));
        let everything = 0..self.text_with(&|id| on.contains(&id)).len();
        self.record(vec![Splice { range: everything, text: String::new() }], Kind::Delete, origin, &on)
    }

    /// A hunk for a change that the caller keeps track of, such as one to the file's mode.
    pub fn propose_lineless(&mut self, origin: &Origin) -> HunkId {
        let on = self.hunks_on(Some(&origin.session));
        self.record(vec![Splice { range: 0..0, text: String::new() }], Kind::Edit, origin, &on)[0]
    }

    /// Keeps a change that collided with the user's, so that it can be seen though never applied.
    pub fn note_clash(&mut self, clash: Clash, origin: &Origin) -> HunkId {
        let shown = self.visibility(&|id| self.is_on(id));
        let place = self.isolate(std::slice::from_ref(&(clash.at..clash.at)), &shown)[0].start;
        let id = self.next_id;
        self.next_id += 1;
        let over = Requirements::new();
        let (state, origin) = (HunkState::Proposed, self.shared(origin));
        self.hunks.insert(id, Record { state, kind: Kind::Edit, origin, edit: id, batch: 0, over, adrift: true });
        let old = Span { removed_by: smallvec![id], erased: Some(0), ..Span::plain(clash.old) };
        self.insert_spans(vec![(place, old), (place, Span { added_by: Some(id), ..Span::plain(clash.new) })]);
        self.compact();
        id
    }

    /// Makes each of `ids` part of the one hunk that it rewrites, where `may_join` allows. Returns the hunks that
    /// now hold their lines.
    pub fn fold(&mut self, ids: &[HunkId], may_join: impl Fn(HunkId, HunkState, &Origin) -> bool) -> Vec<HunkId> {
        let mut holders = BTreeSet::new();
        for &id in ids {
            let target = self.fold_target(id).filter(|target| {
                let record = &self.hunks[target];
                may_join(*target, record.state, &record.origin)
            });
            holders.insert(target.unwrap_or(id));
            let Some(target) = target else { continue };
            self.hunks.remove(&id);
            self.spans.retain(|span| !(span.added_by == Some(target) && span.removed_by.contains(&id)));
            for span in &mut self.spans {
                for owner in span.added_by.iter_mut().chain(&mut span.removed_by).filter(|owner| **owner == id) {
                    *owner = target;
                }
            }
        }
        holders.into_iter().collect()
    }

    fn fold_target(&self, id: HunkId) -> Option<HunkId> {
        let record = &self.hunks[&id];
        let [(target, true)] = record.over[..] else { return None };
        let builds_on_it = |other: &Record| other.edit != record.edit && other.over.iter().any(|over| over.0 == target);
        let under = &self.hunks[&target];
        let alike = record.kind == Kind::Edit && under.kind != Kind::Delete && under.is_on() == record.is_on();
        (alike && !self.hunks.values().any(builds_on_it)).then_some(target)
    }

    fn with_proposals(&self, session: &str) -> Option<Weave> {
        let own = self.states().filter(|(_, state, origin)| *state == HunkState::Proposed && origin.session == session);
        let ids: Vec<HunkId> = own.map(|(id, ..)| id).collect();
        (!ids.is_empty()).then(|| {
            let mut weave = self.clone();
            weave.set(&ids, HunkState::Applied);
            weave
        })
    }

    fn hunks_on(&self, session: Option<&str>) -> FxHashSet<HunkId> {
        let with_proposals = session.and_then(|session| self.with_proposals(session));
        let hunks = &with_proposals.as_ref().unwrap_or(self).hunks;
        hunks.iter().filter(|(_, record)| record.is_on()).map(|(&id, _)| id).collect()
    }

    fn record(&mut self, edits: Vec<Splice>, kind: Kind, origin: &Origin, on: &FxHashSet<HunkId>) -> Vec<HunkId> {
        let is_on = |id| on.contains(&id);
        let ranges: Vec<Range<usize>> = edits.iter().map(|edit| edit.range.clone()).collect();
        let runs = self.isolate(&ranges, &self.visibility(&is_on));
        let shown = self.visibility(&is_on);
        let (first_id, origin) = (self.next_id, self.shared(origin));
        let mut added = Vec::new();
        for ((edit, run), under) in edits.into_iter().zip(&runs).zip(self.hunks_under(&runs, kind)) {
            let id = self.next_id;
            self.next_id += 1;
            for index in run.clone().filter(|&index| shown[index]) {
                self.spans[index].removed_by.push(id);
            }
            added.push((run.end, Span { added_by: Some(id), ..Span::plain(edit.text) }));
            let (over, origin) = (self.requirements(under, &is_on), origin.clone());
            self.hunks.insert(
                id,
                Record { state: HunkState::Proposed, kind, origin, edit: first_id, batch: 0, over, adrift: false },
            );
        }
        self.insert_spans(added);
        self.compact();
        (first_id..self.next_id).collect()
    }

    /// A turn's edits of a file usually follow one another, and can then have one origin between them.
    fn shared(&self, origin: &Origin) -> Arc<Origin> {
        let latest = self.hunks.last().map(|(_, record)| &record.origin);
        latest.filter(|latest| ***latest == *origin).map_or_else(|| Arc::new(origin.clone()), Arc::clone)
    }

    /// For each run of spans, the hunks that a change there builds on or displaces.
    fn hunks_under(&self, runs: &[Range<usize>], kind: Kind) -> Vec<BTreeSet<HunkId>> {
        if kind != Kind::Edit {
            return vec![self.hunks.keys().copied().collect()];
        }
        let existence = self.hunks.iter().rev().find(|(_, record)| record.kind != Kind::Edit).map(|(&id, _)| id);
        let mut under = vec![BTreeSet::from_iter(existence); runs.len()];
        for (id, extent) in self.extents() {
            let first = runs.partition_point(|run| run.end <= extent.start);
            for index in (first..runs.len()).take_while(|&index| runs[index].start < extent.end) {
                under[index].insert(id);
            }
        }
        under
    }

    /// Leaves out what other requirements imply, so that a line edited many times costs no more each time.
    fn requirements(&self, under: BTreeSet<HunkId>, is_on: &impl Fn(HunkId) -> bool) -> Requirements {
        let mut implied = FxHashSet::default();
        let mut over = Requirements::new();
        for id in under.into_iter().rev() {
            if !implied.contains(&id) {
                over.push((id, is_on(id)));
            }
            if is_on(id) {
                implied.extend(self.hunks[&id].over.iter().map(|(earlier, _)| *earlier));
            }
        }
        over
    }
}
