//! The syntax errors that an edit brought.

use std::path::Path;

use tree_sitter::{Node, Tree};

use crate::language::{Language, Role};
use crate::symbol::clip;
use crate::with_line_feeds;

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
    compare(path, &with_line_feeds(before), &with_line_feeds(after)).unwrap_or_default()
}

/// Whether it is code in which [`new_errors`] would find an error, if there were one.
pub fn is_checked_code(path: &Path, text: &str) -> bool {
    let language = checked_language(path, text).filter(|language| language.role == Role::Code);
    language.is_some_and(|language| language.parse(&with_line_feeds(text)).is_some())
}

/// Bash's grammar refuses about one real script in twelve.
fn checked_language(path: &Path, text: &str) -> Option<&'static Language> {
    Language::of(path, text).filter(|language| language.role != Role::Markup && language.name != "bash")
}

fn compare(path: &Path, before: &str, after: &str) -> Option<Vec<SyntaxError>> {
    let language = checked_language(path, after)?;
    let is_sound = |text| language.parse(text).is_some_and(|tree| !tree.root_node().has_error());
    // Data that did not parse before is in some dialect.
    if language.role != Role::Code
        && (is_template(after) || (language.name == "toml" && has_open_table(after)) || !is_sound(before))
    {
        return None;
    }
    // Whole top-level items that parse, put in place of others that do, break nothing. That spares parsing the file.
    // A piece of a PHP file parses as text to print, whatever it holds.
    let has_items = language.role == Role::Code && language.name != "php";
    if has_items && changed_items(before, after).is_some_and(|(old, new)| is_sound(new) && is_sound(old)) {
        return None;
    }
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

/// Whether Helm, Jinja, ERB or a build tool has yet to fill it in. GitHub's `${{ }}` is an ordinary YAML string.
fn is_template(data: &str) -> bool {
    let data = data.replace("${{", "x");
    let is_placeholder =
        |value: &str| value.trim_start().starts_with(['@', '%']) || value.trim_start().starts_with("${");
    ["{{", "{%", "{#", "<%"].iter().any(|mark| data.contains(mark))
        || data.lines().filter_map(|line| line.split_once([':', '='])).any(|(_, value)| is_placeholder(value))
}

/// TOML 1.1 lets an inline table span lines, and the grammar is older.
fn has_open_table(toml: &str) -> bool {
    toml.lines()
        .any(|line| line.matches('{').count() > line.matches('}').count() && line.trim_end().ends_with(['{', ',']))
}

/// The part of each text that differs, grown to unindented lines that follow a blank one. `None` if that is most of it.
fn changed_items<'a>(before: &'a str, after: &'a str) -> Option<(&'a str, &'a str)> {
    let head = before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
    let pairs = before.as_bytes()[head..].iter().rev().zip(after.as_bytes()[head..].iter().rev());
    let tail_start = after.len() - pairs.take_while(|(a, b)| a == b).count();
    let starts_item = |&at: &usize| {
        let above = &after.as_bytes()[..at];
        after.as_bytes()[at].is_ascii_alphabetic() && (above.ends_with(b"\n\n") || above.ends_with(b"\n\r\n"))
    };
    // The unchanged item on each side comes along, as the change may lean on it.
    let start = (0..head).rev().filter(starts_item).nth(1).unwrap_or(0);
    let end = (tail_start + 3..after.len()).filter(starts_item).nth(1).unwrap_or(after.len());
    (4 * (end - start) < after.len()).then(|| (&before[start..before.len() - (after.len() - end)], &after[start..end]))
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
        // Swift's grammar wants a `!` inside the empty tuple.
        if inner.is_empty() && !(node.is_missing() && node.kind() == "!") {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_misses_no_error_that_the_whole_file_has() {
        let items = [
            ("a.py", "def f(a):\n    if a:\n        return [a, '中']\n\n"),
            ("a.rs", "fn f(a: u8) {\n    g([a], \"中\");\n}\n\n"),
        ];
        for (name, item) in items {
            let (path, before) = (Path::new(name), item.repeat(20));
            for (at, character) in item.char_indices() {
                let broken = [&item[..at], &item[at + character.len_utf8()..]].concat();
                let after = [item.repeat(10), broken, item.repeat(9)].concat();
                assert!(changed_items(&before, &after).is_some());
                let has_error = Language::by_name(path).unwrap().parse(&after).unwrap().root_node().has_error();
                assert_eq!(!new_errors(path, &before, &after).is_empty(), has_error, "{name} without byte {at}");
            }
        }
    }
}
