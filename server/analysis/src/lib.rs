//! Questions about the code that the index and tree-sitter can answer. All of it blocks, so run it off the runtime.

mod code;
mod dependencies;
mod docs;
mod family;
mod lineage;
mod links;
mod locate;
mod meaning;
mod mentions;
mod name;
mod nesting;
mod place;
mod source;
mod spelling;
#[cfg(test)]
mod tests;
mod unused;
mod uses;
mod words;

pub use code::Code;
pub use dependencies::{Dependencies, Dependency, dependencies};
pub use docs::{Checked, Cited, Gone, Missing, Stale, check_docs, cite, link, outdated_by, removed_definitions};
pub use family::{is_foreign, is_source, is_test};
pub use links::links;
pub use locate::{Located, Named, Unlocated, at_definition, locate_name, locate_use};
pub use source::{Definition, Source, sole};
pub use unused::{Disuse, unused};
pub use uses::{Callee, Use, Uses, callees, definitions_at, excerpt, uses_by_name, uses_of};
