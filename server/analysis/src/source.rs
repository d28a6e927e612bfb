//! One file's text and what it defines.

use std::ops::Range;
use std::path::{Path, PathBuf};

use emendo_syntax::{Kind, Symbol, with_line_feeds};

use crate::family::{Family, extension};
use crate::nesting::Nesting;
use crate::words::occurrences;

pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// In file order, outer ones first.
    pub symbols: Vec<Symbol>,
    line_starts: Vec<usize>,
    nesting: Nesting,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    pub path: PathBuf,
    pub symbol: Symbol,
}

/// Whether code can refer to it by its name.
pub(crate) fn is_referable(symbol: &Symbol) -> bool {
    matches!(symbol.kind, Kind::Function | Kind::Type | Kind::Value | Kind::Module)
}

pub(crate) fn symbols_of(path: &Path, text: &str) -> Vec<Symbol> {
    emendo_syntax::tags(path, text).unwrap_or_default().symbols
}

impl Source {
    pub(crate) fn new(path: &Path, text: String, symbols: Vec<Symbol>) -> Self {
        let text = with_line_feeds(text).into_owned();
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path: path.to_owned(), text, nesting: Nesting::of(&symbols), symbols, line_starts }
    }

    pub fn parse(path: &Path, text: String) -> Self {
        let symbols = symbols_of(path, &text);
        Self::new(path, text, symbols)
    }

    /// Lines are counted from 1.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of these lines, as far as they exist.
    pub(crate) fn span(&self, first: u32, last: u32) -> Range<usize> {
        let start = |index: u32| self.line_starts.get(index as usize).copied().unwrap_or(self.text.len());
        let from = start(first.saturating_sub(1));
        from..start(last).max(from)
    }

    pub fn lines(&self, first: u32, last: u32) -> &str {
        &self.text[self.span(first, last)]
    }

    /// The symbols around a place, the innermost first.
    pub fn holders(&self, offset: usize) -> impl Iterator<Item = &Symbol> {
        self.nesting.around(&self.symbols, offset)
    }

    /// The innermost symbol that has `symbol` in it.
    pub(crate) fn parent(&self, symbol: &Symbol) -> Option<&Symbol> {
        self.holders(symbol.range.start).find(|holder| holder.depth < symbol.depth)
    }

    /// Where the name stands in its definition.
    pub fn name_of(&self, symbol: &Symbol) -> Option<Range<usize>> {
        let (span, name) = (self.span(symbol.line, symbol.line), symbol.short_name());
        let line = &self.text[span.clone()];
        // A receiver or a return type can be spelt the same.
        let is_called = |&at: &usize| symbol.kind == Kind::Function && line[at + name.len()..].starts_with(['(', '<']);
        let at = span.start + occurrences(line, name).find(is_called).or_else(|| occurrences(line, name).next())?;
        Some(at..at + name.len())
    }

    pub(crate) fn definition(&self, symbol: &Symbol) -> Definition {
        Definition { path: self.path.clone(), symbol: symbol.clone() }
    }
}

impl Definition {
    /// The short name of what qualifies it.
    pub(crate) fn owner(&self) -> Option<&str> {
        self.symbol.name.rsplit('.').nth(1)
    }

    /// A function that has its type's name.
    pub(crate) fn is_constructor(&self) -> bool {
        self.symbol.kind == Kind::Function
            && self.owner() == Some(self.symbol.short_name())
            && Family::of(&self.path).is_some_and(Family::implies_self)
    }

    /// Rust's `mod name;`, which often has the name of a function in that module.
    pub(crate) fn declares_module(&self) -> bool {
        self.symbol.kind == Kind::Module && self.symbol.line == self.symbol.last_line
    }

    /// Overloads are one thing, and so are a declaration in a header and its definition.
    pub fn is_same_thing(&self, other: &Self) -> bool {
        let is_header = |path: &Path| Family::of(path) == Some(Family::C) && extension(path).starts_with('h');
        self.symbol.name == other.symbol.name
            && (self.path == other.path
                || (Family::of(&self.path) == Family::of(&other.path)
                    && is_header(&self.path) != is_header(&other.path)))
    }
}

/// The first, if the others are the same thing.
pub fn sole(definitions: &[Definition]) -> Option<&Definition> {
    definitions.first().filter(|first| definitions.iter().all(|other| first.is_same_thing(other)))
}
