//! Workbooks. A string is always text: only `{"formula": …}` makes a formula.

mod cell;
mod formats;
mod patch;
mod place;
mod sheet;
mod stale;
mod write;

pub(crate) use patch::patch;
pub use write::{Sheet, write};

fn note_on_text(place: &str) -> String {
    format!("{place} begins with = and was written as text. For a formula, give {{\"formula\": \"…\"}}.")
}

#[cfg(test)]
mod tests;
