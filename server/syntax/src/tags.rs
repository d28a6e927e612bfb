//! What a file defines, imports and refers to.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use tree_sitter::Tree;

use crate::language::{Language, Role};
use crate::outline::{Captured, Found, LONGEST_NAME, qualified};
use crate::{sections, with_line_feeds};

/// A text whose lines are longer than this on average is minified, or is data.
const MINIFIED_LINE: usize = 2000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tags {
    /// In file order, outer ones first.
    pub symbols: Vec<Symbol>,
    /// What is imported or included, as it is written: `os.path`, `..models.User`, `./util`, `crate::a::b`.
    pub imports: Vec<String>,
}

/// A definition, or a section of a document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbol {
    /// Qualified, as in `Class.method`. A section has its heading's own text.
    pub name: String,
    pub kind: Kind,
    /// How many symbols hold it.
    pub depth: u8,
    /// Whole lines, with the comments and attributes above. A section holds its subsections.
    pub range: Range<usize>,
    /// The line with its name and its last line, counted from 1.
    pub line: u32,
    pub last_line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Function,
    /// A class, struct, enum, trait, interface or alias.
    Type,
    /// A block of members for a type that is defined elsewhere.
    Implementation,
    Module,
    /// A constant, variable or field.
    Value,
    Section,
    /// A key of a data file, a CSS rule, or an HTML element with an id.
    Key,
}

/// A name that is used, outside comments and strings. The name in a definition is not one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub range: Range<usize>,
    pub is_call: bool,
}

impl Symbol {
    /// Without what qualifies it.
    pub fn short_name(&self) -> &str {
        match self.kind {
            Kind::Section => &self.name,
            // A selector is not a path.
            Kind::Key if self.name.starts_with(['.', '#', '@']) => &self.name,
            _ => self.name.rsplit('.').next().unwrap_or_default(),
        }
    }
}

impl Tags {
    /// The symbols that best fit a name: a whole one, else the ending of one, else a title in any case.
    /// `Type::method` is `Type.method`, and `name:LINE` picks among namesakes.
    pub fn named(&self, given: &str) -> Vec<&Symbol> {
        let by_line = || {
            let (name, line) = given.trim().rsplit_once(':')?;
            let (line, mut found): (u32, _) = (line.parse().ok()?, self.called(name));
            found.retain(|symbol| symbol.line == line);
            Some(found)
        };
        Some(self.called(given.trim())).filter(|found| !found.is_empty()).or_else(by_line).unwrap_or_default()
    }

    fn called(&self, name: &str) -> Vec<&Symbol> {
        let dotted = qualified(&name.replace('#', "."));
        let words = |text: &str| text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect::<String>();
        let title = words(name);
        let is_path = |symbol: &Symbol| symbol.kind != Kind::Section;
        let ends_with =
            |symbol: &Symbol, end: &str| symbol.name.strip_suffix(end).is_some_and(|rest| rest.ends_with('.'));
        let tests: [&dyn Fn(&Symbol) -> bool; 4] = [
            &|symbol| symbol.name == name,
            &|symbol| is_path(symbol) && symbol.name == dotted,
            &|symbol| is_path(symbol) && (ends_with(symbol, name) || ends_with(symbol, &dotted)),
            &|symbol| !is_path(symbol) && !title.is_empty() && words(&symbol.name) == title,
        ];
        let mut found =
            tests.into_iter().map(|test| self.symbols.iter().filter(|symbol| test(symbol)).collect::<Vec<_>>());
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }
}

/// Whether [`tags`] may know a file of this name. One without an extension may be a script.
pub fn may_have_tags(path: &Path) -> bool {
    path.extension().is_none() || Language::by_name(path).is_some() || sections::is_plain_text(path)
}

/// Where the lines of a text end.
pub(crate) struct Lines {
    /// Where the first starts, which is after any byte order mark.
    start: usize,
    ends: Vec<usize>,
}

impl Lines {
    fn of(text: &str) -> Self {
        let ends = text.match_indices('\n').map(|(at, _)| at + 1).chain([text.len()]);
        Self { start: text.len() - text.trim_start_matches('\u{feff}').len(), ends: ends.collect() }
    }

    /// From 1.
    pub fn number(&self, at: usize) -> u32 {
        self.ends[..self.ends.len() - 1].partition_point(|&end| end <= at) as u32 + 1
    }

    pub fn start_of(&self, at: usize) -> usize {
        (self.number(at) as usize).checked_sub(2).map_or(self.start, |above| self.ends[above])
    }

    pub fn end_of(&self, at: usize) -> usize {
        self.ends[self.number(at) as usize - 1]
    }
}

/// For code, documents and data. `None` if the language is unknown, or the text is minified or past the
/// limits of [`crate::parse`].
pub fn tags(path: &Path, text: &str) -> Option<Tags> {
    let text = &*with_line_feeds(text);
    let Some(language) = Language::of(path, text) else {
        let symbols = || sections::nest(text, &Lines::of(text), sections::underlined(text), Vec::new());
        return sections::is_plain_text(path).then(|| Tags { symbols: symbols(), imports: Vec::new() });
    };
    let lines = Lines::of(text);
    // Nothing would come of it, and its tree can be a hundred times its size. Prose has long lines too.
    let is_minified = text.len() > 32 << 10 && text.len() / lines.ends.len() > MINIFIED_LINE;
    if is_minified && !["markdown", "html"].contains(&language.name) {
        return None;
    }
    let tree = language.parse(text)?;
    let captured = Captured::new(language, &tree, text);
    let mut symbols = symbols(language, &captured, text, &lines);
    if !captured.headings.is_empty() {
        symbols = sections::nest(text, &lines, captured.headings, symbols);
    }
    let (mut imports, mut seen) = (captured.paths, HashSet::new());
    imports.retain(|path| seen.insert(path.clone()));
    Some(Tags { symbols, imports })
}

fn symbols(language: &Language, captured: &Captured, text: &str, lines: &Lines) -> Vec<Symbol> {
    let mut symbols: Vec<Symbol> = Vec::new();
    // What holds the next symbol, with its qualified scope.
    let mut open: Vec<(&Found, String)> = Vec::new();
    for found in &captured.found {
        let Some(mut range) = captured.lines(text, found) else { continue };
        if ["yaml", "toml"].contains(&language.name) {
            range = with_own_comments(text, range);
        }
        while open.pop_if(|(outer, _)| outer.node.end_byte() <= found.node.start_byte()).is_some() {}
        // `var a, b int` and `typedef struct a {} b` each give two names to one thing.
        let is_twin = open.last().is_some_and(|(outer, _)| {
            outer.node == found.node
                || (found.kind == Kind::Type && found.node.end_byte() <= outer.name_node.start_byte())
        });
        let holders = &open[..open.len() - usize::from(is_twin)];
        let scope = holders.last().filter(|_| language.role != Role::Markup).map(|(_, scope)| scope);
        let qualify = |name: &str| scope.map_or_else(|| name.to_owned(), |scope| format!("{scope}.{name}"));
        let (name, scope) = (qualify(&found.name), qualify(&found.scope));
        if name.len() > LONGEST_NAME || (is_twin && symbols.last().is_some_and(|last| last.name == name)) {
            continue;
        }
        let (line, last_line) = (lines.number(found.name_node.start_byte()), lines.number(range.end.saturating_sub(1)));
        symbols.push(Symbol { name, kind: found.kind, depth: holders.len() as u8, range, line, last_line });
        if !is_twin {
            open.push((found, scope));
        }
    }
    symbols
}

/// The grammars of YAML and TOML count the comments above a key as the end of the key before it.
fn with_own_comments(text: &str, range: Range<usize>) -> Range<usize> {
    let margin = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let is_comment = |line: &&str| line.trim_start().starts_with('#') && margin(line) <= margin(&text[range.clone()]);
    let above = text[..range.start].trim_start_matches('\u{feff}').split_inclusive('\n').rev().take_while(is_comment);
    let rest = text[range.clone()].split_once('\n').unwrap_or_default().1;
    let below = rest.split_inclusive('\n').rev().take_while(|line| is_comment(line) || line.trim().is_empty());
    range.start - above.map(str::len).sum::<usize>()..range.end - below.map(str::len).sum::<usize>()
}

/// In file order. `None` if there is no grammar for the text, or it is past the limits of [`crate::parse`].
pub fn references(path: &Path, text: &str) -> Option<Vec<Reference>> {
    let text = &*with_line_feeds(text);
    let language = Language::of(path, text)?;
    Some(references_in(language, &language.parse(text)?, text))
}

pub(crate) fn references_in(language: &Language, tree: &Tree, text: &str) -> Vec<Reference> {
    let captured = Captured::new(language, tree, text);
    // Of `Shape::area`, only the last word is being defined.
    let is_defined = |found: &&Found| found.kind != Kind::Implementation && captured.lines(text, found).is_some();
    let defined: HashSet<usize> =
        captured.found.iter().filter(is_defined).map(|found| found.name_node.end_byte()).collect();
    let mut references = Vec::new();
    language.references().run(tree, text, usize::MAX, |matched| {
        for &(capture, node) in &matched.0 {
            let (range, is_call) = (node.byte_range(), capture == "call");
            match capture {
                "call" | "reference" if !defined.contains(&range.end) => references.push(Reference { range, is_call }),
                "code" if !defined.contains(&range.end) => references.extend(names_in(text, range)),
                _ => {}
            }
        }
    });
    references.retain(|found| text.get(found.range.clone()).is_some_and(|name| name.contains(char::is_alphabetic)));
    references.sort_by_key(|found| (found.range.start, !found.is_call));
    references.dedup_by_key(|found| found.range.start);
    references
}

/// The names in code that the grammar leaves unparsed, such as the body of a C macro.
fn names_in(text: &str, range: Range<usize>) -> Vec<Reference> {
    let (mut rest, mut names) = (text.get(range.clone()).unwrap_or_default(), Vec::new());
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let start = range.end - rest.len();
        let length = if is_word(first) {
            rest.find(|c| !is_word(c))
        } else if "\"'".contains(first) {
            let mut is_escaped = false;
            let ends = |c| {
                let is_end = c == first && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                is_end
            };
            rest[1..].find(ends).map(|at| at + 2)
        } else {
            Some(first.len_utf8())
        };
        rest = &rest[length.unwrap_or(rest.len())..];
        if is_word(first) && !first.is_numeric() {
            names.push(Reference { range: start..range.end - rest.len(), is_call: rest.starts_with('(') });
        }
    }
    names
}
