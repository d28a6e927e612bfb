//! Carries a change from the text that it was made for over to a text that has moved on.

use emendo_edit::Splice;
use emendo_protocol::HunkState;

use crate::diff::line_start;
use crate::{Origin, Weave};

pub struct Rebased {
    /// The parts that still fit, as edits of the current text.
    pub splices: Vec<Splice>,
    pub clashes: Vec<Clash>,
}

/// A part whose lines have changed meanwhile.
#[derive(Debug, PartialEq)]
pub struct Clash {
    /// The start of a line in the current text.
    pub at: usize,
    pub old: String,
    pub new: String,
}

/// Parts that are in `current` already are left out.
pub fn rebase(base: &str, splices: &[Splice], current: &str) -> Rebased {
    let mut weave = Weave::default();
    weave.follow(Some(base));
    let ids = weave.propose(splices, &Origin { session: "".into(), turn: "".into(), step: None, time: 0 }, false);
    weave.follow(Some(current));
    let mut applied = weave.clone();
    let conflicts = applied.set(&ids, HunkState::Applied);
    let clashing = weave.views(|id, _, _| conflicts.binary_search(&id).is_ok());
    Rebased {
        splices: applied.splices_from(&weave),
        clashes: clashing
            .into_iter()
            .map(|view| Clash { at: line_start(current, view.range.start), old: view.old, new: view.new })
            .collect(),
    }
}
