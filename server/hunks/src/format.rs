//! Makes what a formatter changed on saving part of the edit that was saved.

use emendo_edit::Splice;
use emendo_protocol::HunkState;
use rustc_hash::FxHashSet;

use crate::{HunkId, Weave, diff};

impl Weave {
    /// Follows the text to `saved`. What is surely formatting joins the applied hunks `ids`; the user may have typed
    /// during the save, so the rest is theirs. Returns the hunks of the whole edit.
    pub fn follow_formatting(&mut self, ids: &[HunkId], saved: &str) -> Vec<HunkId> {
        let mut all = ids.to_vec();
        let ids: FxHashSet<HunkId> = ids.iter().copied().collect();
        let views = self.views(|id, _, _| ids.contains(&id) && self.is_on(id));
        if let Some(first) = views.first() {
            let text = self.text();
            let mut edits = diff::between(&text, saved);
            let (alone, only_moves_words) = (edits.len() == 1, same_words(&text, saved));
            edits.retain(|Splice { range, text: new }| {
                let old = &text[range.clone()];
                let in_edit = views.iter().any(|view| view.range.start <= range.start && range.end <= view.range.end);
                let could_be_typing =
                    is_one_insertion(old, new) && (alone || !in_edit) && !moves_lines(only_moves_words, old, new);
                (only_moves_words || same_words(old, new)) && !could_be_typing
            });
            let formatting = self.propose(&edits, &first.origin, false);
            self.set(&formatting, if first.state == HunkState::Kept { first.state } else { HunkState::Applied });
            for id in &formatting {
                self.hunks.get_mut(id).expect("just made").edit = self.hunks[&first.id].edit;
            }
            all.extend(self.fold(&formatting, |id, _, _| ids.contains(&id)).into_iter().filter(|id| !ids.contains(id)));
        }
        self.follow(Some(saved));
        all
    }
}

/// Formatters move, space and punctuate, but keep the letters and digits.
fn same_words(old: &str, new: &str) -> bool {
    let letters = |text: &str| {
        let mut letters: Vec<char> = text.chars().filter(|c| c.is_alphanumeric()).collect();
        letters.sort_unstable();
        letters
    };
    letters(old) == letters(new)
}

/// New words in one place, with none new in the file as a whole, came from another line.
fn moves_lines(only_moves_words: bool, old: &str, new: &str) -> bool {
    only_moves_words && !same_words(old, new)
}

fn is_one_insertion(old: &str, new: &str) -> bool {
    let head = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    new.len() > old.len() && new.as_bytes().ends_with(&old.as_bytes()[head..])
}
