//! Applied hunks that rewrite one another, seen as one change: the original lines against the latest.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use emendo_protocol::HunkState;

use crate::weave::Span;
use crate::{HunkId, HunkView, Weave};

#[derive(Debug, PartialEq)]
pub struct StackView {
    pub ids: BTreeSet<HunkId>,
    /// Bytes of the current text.
    pub range: Range<usize>,
    pub old: String,
    pub new: String,
    /// The hunks cannot be undone, even together.
    pub conflict: bool,
}

impl Weave {
    /// The stacks among `views`, each under the id of its latest hunk. One that the user has rewritten is under none.
    pub fn stacks(&self, views: &[HunkView]) -> BTreeMap<HunkId, StackView> {
        let applied = BTreeSet::from_iter(views.iter().filter(|it| it.state == HunkState::Applied).map(|it| it.id));
        let beneath = |id: &HunkId| self.hunks[id].over.iter().filter(|over| over.1 && applied.contains(&over.0));
        if applied.iter().flat_map(beneath).next().is_none() {
            return BTreeMap::new();
        }
        let (survey, offsets) = (self.survey(), self.offsets(&|id| self.is_on(id)));
        let disturbed = BTreeSet::from_iter(applied.iter().filter(|&&id| self.is_disturbed(id, &survey.extents)));
        let above = |id: &HunkId| survey.needed_by.get(id).into_iter().flatten().filter(|&&later| self.is_on(later));
        let stack = |ids: BTreeSet<HunkId>| {
            let extents = ids.iter().filter_map(|id| survey.extents.get(id)).cloned();
            let extent = extents.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
            let text = |is_new: bool| {
                let is_of_side = |span: &&Span| {
                    span.added_by.is_some_and(|id| ids.contains(&id)) == is_new
                        && span.removed_by.iter().any(|id| ids.contains(id)) != is_new
                };
                self.spans[extent.clone()].iter().filter(is_of_side).map(|span| &span.text[..]).collect()
            };
            let (range, old, new) = (offsets[extent.start]..offsets[extent.end], text(false), text(true));
            let conflict = ids.iter().any(|id| disturbed.contains(id) || above(id).any(|later| !ids.contains(later)));
            Some((*ids.last()?, StackView { ids, range, old, new, conflict }))
        };
        let (mut left, mut stacks) = (applied.clone(), BTreeMap::new());
        while let Some(top) = left.pop_last() {
            let (mut ids, mut queue) = (BTreeSet::new(), vec![top]);
            while let Some(id) = queue.pop() {
                ids.insert(id);
                let under = beneath(&id).map(|over| &over.0).filter(|under| !disturbed.contains(under));
                let linked = under.chain(above(&id).filter(|_| !disturbed.contains(&id)));
                queue.extend(linked.filter(|other| left.remove(other)));
            }
            stacks.extend(Some(ids).filter(|ids| ids.len() > 1).and_then(stack));
        }
        stacks
    }
}

#[cfg(test)]
mod tests {
    use emendo_edit::{Splice, apply};

    use super::*;
    use crate::Origin;

    #[test]
    fn a_stack_shows_what_undoing_it_brings_back() {
        let origin = Origin { session: "s".into(), turn: "t".into(), step: None, time: 0 };
        let (mut random, mut seen) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..300 {
            let mut weave = Weave::default();
            weave.follow(Some("a0\na1\na2\na3\na4\na5\na6\na7\n"));
            for letter in 'b'..'h' {
                let lines = weave.text().len() / 3;
                let start = random.usize(..=lines);
                let range = 3 * start..3 * lines.min(start + random.usize(..3));
                let text = (0..random.u8(..3)).map(|number| format!("{letter}{number}\n")).collect();
                let made = weave.propose(&[Splice { range, text }], &origin, false);
                weave.set(&made, HunkState::Applied);
            }
            for StackView { ids, range, old, new, conflict } in weave.stacks(&weave.views(|_, _, _| true)).into_values()
            {
                let (mut undone, text) = (weave.clone(), weave.text());
                assert!(!conflict && undone.set(&Vec::from_iter(ids), HunkState::Undone).is_empty());
                assert_eq!(text[range.clone()], new);
                assert_eq!(apply(&text, &[Splice { range, text: old }]), undone.text());
                seen += 1;
            }
        }
        assert!(seen > 100);
    }
}
