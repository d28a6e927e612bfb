//! Hunks that follow a text as it changes, with no I/O.
//!
//! A [`Weave`] holds a file's lines in order, the hidden ones included: those that an applied hunk removed, and those
//! that a proposed or undone hunk would add. Each run of lines knows the hunks that add and remove it. Applying or
//! undoing a hunk only changes what is visible, so no position is ever rebased and any order gives the same text.

mod diff;
mod endings;
mod follow;
mod format;
mod heal;
mod propose;
mod rebase;
mod review;
mod stack;
#[cfg(test)]
mod tests;
mod weave;
mod words;

pub use diff::{between, line_edits, unified_diff, whole_lines};
pub use endings::Endings;
pub use rebase::{Clash, Rebased, rebase};
pub use review::HunkView;
pub use stack::StackView;
pub use weave::{HunkId, Origin, Weave};
pub use words::changed_words;
