//! Definitions, imports and syntax errors from tree-sitter. All offsets are bytes.

mod abridge;
mod compare;
mod errors;
mod guard;
mod imports;
mod language;
mod memory;
mod outline;
mod query;
mod sections;
mod symbol;
mod tags;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

pub use abridge::references_to;
pub use compare::{Difference, Place, Version, compare};
pub use errors::{SyntaxError, is_checked_code, new_errors};
use language::{Language, Role};
pub use language::{MOST_BYTES, MOST_TIME};
pub use symbol::SymbolError;
pub use tags::{Kind, Reference, Symbol, Tags, may_have_tags, references, tags};

/// The outline of a text.
pub struct Parsed {
    language: &'static str,
    text: String,
    entries: Vec<outline::Entry>,
    imports: Vec<Range<usize>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    /// Qualified, as in `Class.method`. A Rust `impl` block is `impl Type` or `impl Trait for Type`.
    pub name: String,
    /// Whole lines, with decorators, attributes and `export`, but without the comments above.
    pub range: Range<usize>,
}

/// The definitions that can be edited by name. `None` if the text is not code in a known language, is over
/// [`MOST_BYTES`], takes over [`MOST_TIME`] or too much memory, or nests more deeply than its grammar can follow.
pub fn parse(path: &Path, text: &str) -> Option<Parsed> {
    let language = Language::of(path, text).filter(|language| language.role == Role::Code)?;
    let tree = language.parse(text)?;
    let (entries, imports) = outline::read(outline::Captured::new(language, &tree, text), text);
    Some(Parsed { language: language.name, text: text.to_owned(), entries, imports })
}

/// The name of a programming language, as a code fence spells it. Documents and data have none.
pub fn language_name(path: &Path) -> Option<&'static str> {
    Language::by_name(path).filter(|language| language.role == Role::Code).map(|language| language.name)
}

/// A text with no line feed may end its lines with carriage returns, as the old Mac OS did. This puts line feeds in
/// their place, which keeps every offset. [`tags`] and [`references`] count the lines of what it returns.
pub fn with_line_feeds<'a>(text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let text = text.into();
    if !text.contains('\n') && text.contains('\r') { text.replace('\r', "\n").into() } else { text }
}

impl Parsed {
    /// In file order, outer ones first. One that shares a line with other code is left out.
    pub fn definitions(&self) -> Vec<Definition> {
        self.entries.iter().map(|entry| entry.definition.clone()).collect()
    }

    /// The whole lines of each import that is outside every definition.
    pub fn imports(&self) -> Vec<Range<usize>> {
        self.imports.clone()
    }

    /// The innermost definition that holds `range`.
    pub fn enclosing(&self, range: Range<usize>) -> Option<Definition> {
        let holds = |outer: &Range<usize>| outer.contains(&range.start) && range.end <= outer.end;
        self.entries.iter().map(|entry| &entry.definition).rfind(|definition| holds(&definition.range)).cloned()
    }
}
