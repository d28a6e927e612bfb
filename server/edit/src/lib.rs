//! Locating the edits that models send, with no I/O. An edit lands where it was meant, or is refused.
//!
//! All offsets are bytes. A text may have a BOM, mixed line endings and no final newline: bytes outside the change are
//! never altered.

mod code;
mod flat;
mod indent;
mod key;
mod lines;
mod locate;
mod merge;
mod near;
mod placeholder;
mod quote;
mod refusal;
mod render;
mod replace;
mod rewrite;
mod shape;
mod steps;

use std::ops::Range;

pub use locate::MOST_CHANGED;
pub use merge::{Outlined, merge};
pub use refusal::{Excerpt, Refusal};
pub use replace::{find, replace};
pub use rewrite::{append, overwrite, rewrite};

/// The text that takes the place of a range.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

/// `text` after `splices`, which must be sorted and disjoint.
pub fn apply(text: &str, splices: &[Splice]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut at = 0;
    for splice in splices {
        result.push_str(&text[at..splice.range.start]);
        result.push_str(&splice.text);
        at = splice.range.end;
    }
    result + &text[at..]
}
