//! The syntax errors that an edit brought.

use std::path::Path;

use tree_sitter::{Node, Tree};

use crate::language::Language;
use crate::symbol::clip;

const MOST_REPORTED: usize = 5;
/// A file with more errors than this is in a dialect that the grammar does not know.
const MOST_COMPARED: usize = 2000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

/// The first few errors that `after` has and `before` did not. There are none for a text that cannot be parsed.
pub fn new_errors(path: &Path, before: &str, after: &str) -> Vec<SyntaxError> {
    compare(path, before, after).unwrap_or_default()
}

fn compare(path: &Path, before: &str, after: &str) -> Option<Vec<SyntaxError>> {
    let language = Language::of(path)?;
    let tree = language.parse(after).filter(|tree| tree.root_node().has_error())?;
    let (mut new, mut old) = (errors(&tree, after)?, errors(&language.parse(before)?, before)?);
    // An old error is known by its line's text, wherever that has moved, or else by its message.
    let mut forgive = |is_same: &dyn Fn(&Fault, &Fault) -> bool| {
        new.retain(|fault| old.iter().position(|other| is_same(fault, other)).map(|found| old.remove(found)).is_none());
    };
    forgive(&|a, b| a.line == b.line && a.error.message == b.error.message);
    forgive(&|a, b| a.line == b.line);
    forgive(&|a, b| a.error.message == b.error.message && a.error.line == b.error.line);
    new.dedup_by_key(|fault| fault.error.line);
    Some(new.into_iter().take(MOST_REPORTED).map(|fault| fault.error).collect())
}

struct Fault<'a> {
    error: SyntaxError,
    line: &'a str,
}

/// The innermost errors, in file order. `None` if there are too many.
fn errors<'a>(tree: &Tree, text: &'a str) -> Option<Vec<Fault<'a>>> {
    let lines: Vec<_> = text.lines().collect();
    let (mut faults, mut cursor) = (Vec::new(), tree.walk());
    let mut pending: Vec<_> = [tree.root_node()].into_iter().filter(Node::has_error).collect();
    while let Some(node) = pending.pop() {
        let inner: Vec<_> = node.children(&mut cursor).filter(Node::has_error).collect();
        if inner.is_empty() {
            let row = node.start_position().row;
            let error = SyntaxError { line: row + 1, message: message(node, text) };
            faults.push(Fault { error, line: lines.get(row).map_or("", |line| line.trim()) });
        }
        pending.extend(inner.into_iter().rev());
    }
    (faults.len() <= MOST_COMPARED).then_some(faults)
}

fn message(node: Node, text: &str) -> String {
    let source = text.get(node.byte_range()).unwrap_or_default().trim();
    match (node.is_missing(), source.contains('\n')) {
        (true, _) if node.is_named() => format!("missing {}", node.kind().replace('_', " ")),
        (true, _) => format!("missing `{}`", node.kind()),
        (_, true) => format!("cannot parse the {} lines that start with `{}`", source.lines().count(), clip(source)),
        (_, false) => format!("cannot parse `{}`", clip(source)),
    }
}
