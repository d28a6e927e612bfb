//! Definitions, imports and syntax errors from tree-sitter.

use std::ops::Range;
use std::path::Path;

pub struct Parsed;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    pub range: Range<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub line: usize,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("no such definition")]
pub struct SymbolError;

pub fn parse(_path: &Path, _text: &str) -> Option<Parsed> {
    None
}

impl Parsed {
    pub fn definitions(&self) -> Vec<Definition> {
        Vec::new()
    }

    pub fn imports(&self) -> Vec<Range<usize>> {
        Vec::new()
    }

    pub fn enclosing(&self, _range: Range<usize>) -> Option<Definition> {
        None
    }

    pub fn symbol(&self, _name: &str, _new: &str) -> Result<Range<usize>, SymbolError> {
        Err(SymbolError)
    }
}

pub fn new_errors(_path: &Path, _before: &str, _after: &str) -> Vec<SyntaxError> {
    Vec::new()
}

pub fn language_name(_path: &Path) -> Option<&'static str> {
    None
}
