//! One file's hunks in memory, following its text.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use emendo_edit::Splice;
use emendo_hunks::{HunkId, Origin, Weave};
use emendo_protocol::HunkState;
use ropey::Rope;

use crate::disk::Form;
use crate::encoding::same_lines;
use crate::journal::KEPT_FOR;
use crate::reform::Reform;

/// In one file, besides those of the running turn.
const MAX_HUNKS: usize = 2000;
const MAX_EARLIER: usize = 4;

#[derive(Default)]
pub(crate) struct Entry {
    /// Both are 0 until the entry is stored.
    pub id: i64,
    pub revision: i64,
    pub weave: Weave,
    pub form: Form,
    /// What the hunks without lines do.
    pub reforms: BTreeMap<HunkId, Reform>,
    /// The buffer whose text the weave has, if it has a buffer's.
    pub follows: Option<String>,
    /// What the weave becomes once the editor has made an edit that was sent to it, and its text.
    pub awaited: Option<(Weave, String)>,
    /// The hunks of such an edit, as it was stored. The process that sent it may have died before it was made.
    pub unconfirmed: BTreeSet<HunkId>,
    /// Nobody waits for that edit any more. It can still arrive, but only as the buffer's next change.
    pub overdue: bool,
    /// The weave before each recent change that upset a hunk. If the text comes back, so does the weave.
    pub earlier: Vec<Weave>,
    /// The weave before the file was found cut short, as it is for a moment while an editor saves it.
    pub before_cut: Option<Weave>,
    /// The user has typed since the entry was stored.
    pub unstored: bool,
    /// The user has undone or redone a hunk since then, which a diff may not find again after more typing.
    pub flipped: bool,
    pub commits_checked: Option<Instant>,
}

fn states(weave: &Weave) -> impl Iterator<Item = HunkState> {
    weave.states().map(|(_, state, _)| state)
}

impl Entry {
    pub fn has_proposals(&self, session: &str) -> bool {
        self.weave.states().any(|(_, state, origin)| state == HunkState::Proposed && origin.session == session)
    }

    /// A text that `is_cut` counts only until the next is found.
    pub fn follow(&mut self, text: Option<&str>, is_cut: bool) {
        if let Some(text) = text.filter(|_| !is_cut && !self.unconfirmed.is_empty()) {
            let weave = self.before_cut.as_mut().unwrap_or(&mut self.weave);
            weave.doubt(&std::mem::take(&mut self.unconfirmed), text);
        }
        if !self.weave.holds(text) {
            if let Some(weave) = self.before_cut.take() {
                self.weave = weave;
            }
            self.before_cut = (is_cut || text == Some("")).then(|| self.weave.clone());
            if let Some(text) = text.filter(|_| self.has_converted_endings()) {
                self.match_endings(text);
            }
            self.follow_by(|weave| weave.follow(text));
        }
    }

    /// Follows the buffer to `rope`, by `splice` if that is the one change.
    pub fn follow_buffer(&mut self, rope: &Rope, mut splice: Option<Splice>) {
        (self.unstored, self.before_cut) = (true, None);
        let landed = self.awaited.take_if(|(_, text)| rope == text || same_lines(text, &rope.to_string()));
        // A reload with other endings is no rewrite of every line.
        if self.has_converted_endings() && self.match_endings(&rope.to_string()) {
            splice = None;
        }
        self.flipped |= match (landed, splice) {
            (Some((weave, _)), _) => {
                self.weave = weave;
                self.weave.follow(Some(&rope.to_string()));
                true
            }
            _ if self.weave.is_empty() => {
                self.follows = None;
                false
            }
            (None, Some(splice)) => self.follow_by(|weave| weave.follow_splice(splice)),
            (None, None) => self.follow_by(|weave| weave.follow(Some(&rope.to_string()))),
        };
    }

    /// Returns whether a hunk changed state.
    fn follow_by(&mut self, change: impl FnOnce(&mut Weave)) -> bool {
        let before = self.weave.clone();
        change(&mut self.weave);
        let text = (!self.earlier.is_empty()).then(|| self.weave.content());
        if let Some(index) = text.and_then(|text| self.earlier.iter().rposition(|weave| weave.holds(text.as_deref()))) {
            self.weave = self.earlier.remove(index);
        }
        let flipped = !states(&self.weave).eq(states(&before));
        if self.awaited.is_none() && (flipped || !before.intact().is_subset(&self.weave.intact())) {
            self.earlier.drain(..(self.earlier.len() + 1).saturating_sub(MAX_EARLIER));
            self.earlier.push(before);
        }
        flipped
    }

    /// Emendo is about to change the hunks, so no other version of the weave holds any longer.
    pub fn drop_alternatives(&mut self) {
        self.earlier.clear();
        self.unconfirmed.clear();
        self.before_cut = None;
        self.give_up_overdue_edit();
    }

    pub fn give_up_overdue_edit(&mut self) {
        if std::mem::take(&mut self.overdue) {
            self.awaited = None;
        }
    }

    /// Drops the hunks that are too old or too many to be wanted.
    pub fn forget_old_hunks(&mut self, running: &Origin) {
        let earlier = || self.weave.states().filter(|(.., origin)| origin.turn != running.turn);
        let expired = earlier().take_while(|(.., origin)| origin.time + KEPT_FOR.as_secs() as i64 <= running.time);
        let last = expired.last().into_iter().chain(earlier().rev().nth(MAX_HUNKS)).map(|(id, ..)| id).max();
        if let Some(last) = last {
            self.weave.forget(|id, origin| id <= last && origin.turn != running.turn);
        }
        self.reforms.retain(|&id, _| self.weave.state(id).is_some());
    }
}
