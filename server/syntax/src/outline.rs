//! From the captures of an outline query to definitions in whole lines.

use std::cmp::Reverse;
use std::ops::Range;

use tree_sitter::{Node, Query, QueryCursor, StreamingIterator, Tree};

use crate::Definition;

/// Nothing deeper in the tree is looked at, which bounds the work on generated data.
const DEEPEST: u32 = 64;
/// A definition with more than this beside it on a line is in minified code.
const LONGEST_MARGIN: usize = 500;

pub struct Entry {
    pub definition: Definition,
    /// Where the comments above it start, or else its range does.
    pub comments: usize,
    /// Where its first line after the attributes starts.
    pub header: usize,
    /// Whether a comment stands among its attributes.
    pub is_interleaved: bool,
    /// What its members' names start with. That is its own name, unless it is an implementation.
    pub scope: String,
    pub has_error: bool,
}

struct Found<'a> {
    node: Node<'a>,
    name: String,
    scope: String,
}

/// An attribute or a comment.
struct Extra {
    range: Range<usize>,
    is_attribute: bool,
}

/// The definitions and the imports.
pub fn read(query: &Query, tree: &Tree, text: &str) -> (Vec<Entry>, Vec<Range<usize>>) {
    let (mut found, mut extras, mut imports) = (Vec::new(), Vec::new(), Vec::new());
    let mut cursor = QueryCursor::new();
    let mut matches = cursor.set_max_start_depth(Some(DEEPEST)).matches(query, tree.root_node(), text.as_bytes());
    while let Some(matched) = matches.next() {
        let node = |name| matched.nodes_for_capture_index(query.capture_index_for_name(name)?).next();
        let source = |node: Node| text.get(node.byte_range()).unwrap_or_default();
        let name = || node("name").or_else(|| node("declarator").map(declared)).map(|name| qualified(source(name)));
        if let Some(extra) = node("attribute").or_else(|| node("comment")) {
            extras.push(Extra { range: span(text, extra), is_attribute: node("attribute").is_some() });
        } else if let Some(import) = node("import") {
            let range = span(text, import);
            imports.extend(line_start(text, range.start).zip(line_end(text, range.end)).map(|(start, end)| start..end));
        } else if let Some((definition, name)) = node("definition").zip(name()) {
            let name = node("owner").map_or(name.clone(), |owner| format!("{}.{name}", qualified(source(owner))));
            found.push(Found { node: definition, scope: name.clone(), name });
        } else if let Some((implementation, name)) = node("implementation").zip(name()) {
            let scope = name.rsplit('.').next().unwrap_or_default().to_owned();
            let of = node("trait").map(|name| format!("{} for ", source(name))).unwrap_or_default();
            found.push(Found { node: implementation, name: format!("impl {of}{scope}"), scope });
        }
    }
    extras.sort_by_key(|extra| extra.range.end);
    found.sort_by_key(|found| (found.node.start_byte(), Reverse(found.node.end_byte())));
    imports.sort_by_key(|range| range.start);
    imports.dedup();

    let mut entries: Vec<Entry> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for mut entry in found.into_iter().filter_map(|found| place(text, found, &extras)) {
        let is_import = imports.binary_search_by_key(&entry.header, |range| range.start).is_ok();
        if is_import || entries.last().is_some_and(|last| last.header == entry.header) {
            continue;
        }
        while open.pop_if(|outer| entries[*outer].definition.range.end <= entry.header).is_some() {}
        if let Some(outer) = open.last().map(|&outer| &entries[outer].scope) {
            entry.definition.name = format!("{outer}.{}", entry.definition.name);
            entry.scope = format!("{outer}.{}", entry.scope);
        }
        open.push(entries.len());
        entries.push(entry);
    }
    // A definition that starts earlier and ends later holds the import. Outer ones come first, so keep the furthest end.
    let (mut outer, mut reach) = (entries.iter().map(|entry| &entry.definition.range).peekable(), 0);
    imports.retain(|import| {
        while let Some(range) = outer.next_if(|range| range.start < import.start) {
            reach = reach.max(range.end);
        }
        reach <= import.start
    });
    (entries, imports)
}

/// The lines of a definition and of what belongs to it. `None` if they hold other code too.
fn place(text: &str, found: Found, extras: &[Extra]) -> Option<Entry> {
    let range = span(text, found.node);
    let end = line_end(text, range.end)?;
    let after = text[range.end..end].trim_start_matches([';', ',', ' ', '\t']).trim();
    // Some grammars put the attributes inside the definition.
    let mut first = range.start;
    let ending_after = |at: usize| extras[extras.partition_point(|extra| extra.range.end <= at)..].iter();
    while let Some(extra) = ending_after(first).take(32).rfind(|extra| extra.range.start == first) {
        first = text.len() - text[extra.range.end..].trim_start().len();
    }
    let header = line_start(text, first).filter(|_| first < range.end)?;
    let before = text[header..first].trim_start();
    let is_led_by_keywords = !before.contains([';', '{', '}', '(', ',', '=', '/', ':'])
        || before.starts_with(['@', '#'])
        || before.starts_with("template");
    if !is_led_by_keywords || !(after.is_empty() || ["//", "/*", "#", "--"].iter().any(|mark| after.starts_with(mark)))
    {
        return None;
    }

    let (mut start, mut comments, mut is_interleaved, mut at) = (header, header, false, header);
    for extra in extras[..extras.partition_point(|extra| extra.range.end <= header)].iter().rev() {
        if extra.range.end > at {
            continue;
        }
        let between = &text[extra.range.end..at];
        let is_apart =
            between.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n').is_some_and(|rest| rest.contains('\n'));
        let is_about_file = ["//!", "/*!", "#!"].iter().any(|mark| text[extra.range.clone()].starts_with(mark));
        if !between.trim_start().is_empty() || (!extra.is_attribute && (is_apart || is_about_file)) {
            break;
        }
        let line = line_start(text, extra.range.start)?;
        at = extra.range.start;
        if extra.is_attribute {
            is_interleaved |= comments < start;
            (start, comments, at) = (line, line, line);
        } else if text[line..at].trim().is_empty() {
            (comments, at) = (line, line);
        }
    }
    // In Python, comments at the end of a body may be left outside it.
    let margin = |line: &str| line.len() - line.trim_start().len();
    let is_inside = |line: &&str| line.trim_start().starts_with("# ") && margin(line) > margin(&text[header..end]);
    let end = end + text[end..].split_inclusive('\n').take_while(is_inside).map(str::len).sum::<usize>();
    let definition = Definition { name: found.name, range: start..end };
    Some(Entry { definition, comments, header, is_interleaved, scope: found.scope, has_error: found.node.has_error() })
}

/// A node's range, without the line ending that some take in.
fn span(text: &str, node: Node) -> Range<usize> {
    let start = text.floor_char_boundary(node.start_byte());
    start..start + text[start..text.floor_char_boundary(node.end_byte())].trim_end().len()
}

fn line_start(text: &str, at: usize) -> Option<usize> {
    let from = text.floor_char_boundary(at.saturating_sub(LONGEST_MARGIN));
    let bom = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8().min(at) } else { 0 };
    text[from..at].rfind('\n').map(|found| from + found + 1).or((from == 0).then_some(bom))
}

fn line_end(text: &str, at: usize) -> Option<usize> {
    let to = text.floor_char_boundary(at + LONGEST_MARGIN);
    text[at..to].find('\n').map(|found| at + found + 1).or((to == text.len()).then_some(to))
}

/// The name inside a C declarator, such as `f` in `*(*f)(int)`.
fn declared(mut node: Node) -> Node {
    while node.kind().ends_with("declarator")
        && let Some(inner) = node.child_by_field_name("declarator").or_else(|| node.named_child(0))
    {
        node = inner;
    }
    node
}

/// A name or a type as a dotted path, without generics, pointers or quotes.
pub fn qualified(name: &str) -> String {
    // C++ operators are made of the very marks that are dropped.
    let is_operator =
        |at: &usize| !name[at + "operator".len()..].starts_with(|c: char| c.is_alphanumeric() || "_.:".contains(c));
    let (path, operator) = name.split_at(name.rfind("operator").filter(is_operator).unwrap_or(name.len()));
    let mut depth = 0usize;
    let outside = path.chars().filter(|&c| {
        depth += usize::from("<[".contains(c));
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(">]".contains(c)));
        is_outside && !"*&()'\"`".contains(c)
    });
    let plain = outside.collect::<String>().replace("::", ".").replace(':', ".").replace(".prototype", "");
    // Of `&'a mut Type` or `def name`, the last word.
    match plain.split_whitespace().next_back() {
        None if operator.is_empty() => name.to_owned(),
        last => last.unwrap_or_default().to_owned() + &operator.replace(' ', ""),
    }
}
