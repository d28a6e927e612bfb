//! The lines that a path, a symbol or a heading stands for.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use emendo_analysis::{Code, Named, locate_name};
use emendo_index::{FileId, View};
use emendo_protocol::{Position, Range};
use emendo_syntax::{Kind, Symbol, with_line_feeds};
use emendo_workspace::Workspace;

use super::notation::{part, starts};
use crate::Agent;

/// For the index, when the user has named something that only it can find.
const INDEX_PATIENCE: Duration = Duration::from_secs(20);
/// A line brings the definition around it, if that is no longer than this.
const MAX_ENCLOSING_LINES: usize = 200;
const LINES_AROUND: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Place {
    /// Of a file or folder, as the user would write it.
    pub name: String,
    pub part: Part,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    Whole,
    Lines(Lines),
    /// With what is around it.
    Line(usize),
    /// A definition or a section, whose name this starts with.
    Named(String),
}

/// Counted from 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Lines {
    pub first: usize,
    pub last: usize,
}

impl Lines {
    /// `None` for a bare cursor.
    pub fn selected(Range { start, end }: Range) -> Option<Self> {
        let (start, end) = if end.line < start.line { (end, start) } else { (start, end) };
        let (first, last) = (start.line as usize + 1, end.line as usize + usize::from(end.character > 0));
        (start != end).then_some(Self { first, last: last.max(first) })
    }

    /// With the comments above it.
    pub fn of(symbol: &Symbol, text: &str) -> Self {
        Self { first: text[..symbol.range.start].matches('\n').count() + 1, last: symbol.last_line as usize }
    }

    pub fn around(line: usize, text: &str) -> Self {
        let last = (line + LINES_AROUND).min(text.lines().count());
        Self { first: if last < line { line } else { line.saturating_sub(LINES_AROUND).max(1) }, last: last.max(line) }
    }

    pub fn count(self) -> usize {
        self.last + 1 - self.first
    }

    pub fn contains(self, line: usize) -> bool {
        (self.first..=self.last).contains(&line)
    }

    pub fn range(self) -> Range {
        let position = |line: usize| Position { line: line as u32, character: 0 };
        Range { start: position(self.first - 1), end: position(self.last) }
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last { write!(f, "{}", self.first) } else { write!(f, "{}-{}", self.first, self.last) }
    }
}

pub(crate) fn exists(workspace: &Workspace, name: &str) -> bool {
    let path = workspace.resolve(name);
    path.exists() || workspace.open_files().contains(&path)
}

impl Part {
    /// None for a whole file or an unknown name, and several for namesakes.
    pub(super) fn lines(&self, path: &Path, text: &str) -> Vec<Lines> {
        let text = &*with_line_feeds(text);
        match self {
            Self::Whole => Vec::new(),
            Self::Lines(lines) => vec![*lines],
            Self::Line(line) => {
                let lines = enclosing(path, text, *line).map(|symbol| Lines::of(&symbol, text));
                let lines = lines.filter(|lines| (2..=MAX_ENCLOSING_LINES).contains(&lines.count()));
                vec![lines.unwrap_or_else(|| Lines::around(*line, text))]
            }
            Self::Named(word) => named(path, text, word).iter().map(|symbol| Lines::of(symbol, text)).collect(),
        }
    }
}

/// The innermost definition or section that holds the line.
pub(crate) fn enclosing(path: &Path, text: &str, line: usize) -> Option<Symbol> {
    let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    emendo_syntax::tags(path, text)?
        .symbols
        .into_iter()
        .rfind(|symbol| symbol.range.start <= start && line <= symbol.last_line as usize)
}

/// The definitions or sections whose name `word` starts with.
pub(crate) fn named(path: &Path, text: &str, word: &str) -> Vec<Symbol> {
    let tags = emendo_syntax::tags(path, text).unwrap_or_default();
    starts(word).map(|name| tags.named(name)).find(|found| !found.is_empty()).into_iter().flatten().cloned().collect()
}

/// How a mention names a definition or a section.
pub(crate) fn spelling(symbol: &Symbol) -> String {
    match symbol.kind {
        Kind::Section => {
            let words = symbol.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            words.collect::<Vec<_>>().join("-").to_lowercase()
        }
        _ => symbol.name.clone(),
    }
}

/// Keeps those that pass, if any does.
fn prefer<T>(found: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if found.iter().any(&test) {
        found.retain(test);
    }
}

/// `name` may have either kind of slash.
fn files_ending_in(view: &View, name: &str, is_same: fn(&str, &str) -> bool) -> Vec<FileId> {
    let tail = name.replace('\\', "/");
    let has_tail = |file: &FileId| {
        let path = view.name(*file);
        let parts = path.len().checked_sub(tail.len()).and_then(|at| path.split_at_checked(at));
        parts.is_some_and(|(start, end)| (start.is_empty() || start.ends_with('/')) && is_same(end, &tail))
    };
    if name.contains('.') { view.files().filter(has_tail).collect() } else { Vec::new() }
}

impl Agent {
    /// The start of `word` that names a symbol or a file in some folder, and all that have that name.
    pub(crate) async fn look_up<'a>(
        &self,
        word: &'a str,
        view: &mut Option<Option<View>>,
        current: Option<&Path>,
    ) -> Option<(&'a str, Vec<Place>)> {
        if view.is_none() {
            *view = Some(self.index().fresh_within(INDEX_PATIENCE).await);
        }
        let view = view.as_ref()?.as_ref()?;
        let code = Code::new(view.clone(), &self.workspace);
        let places = |name: &str| {
            let files = |is_same| {
                let files = files_ending_in(view, name, is_same).into_iter();
                files.map(|file| (view.path(file), part(&word[name.len()..]).0)).collect::<Vec<_>>()
            };
            let mut found = files(|a, b| a == b);
            if found.is_empty() {
                let mut defined = match locate_name(&code, Named { symbol: name, ..Named::default() }) {
                    Ok(only) => only.definition().into_iter().collect(),
                    Err(several) => several.rivals,
                };
                prefer(&mut defined, |found| Some(&*found.path) == current);
                prefer(&mut defined, |found| found.symbol.name == name);
                found.extend(defined.into_iter().map(|found| (found.path, Part::Named(found.symbol.name))));
                found.dedup();
            }
            // `Response.json` is a method sooner than it is `response.json`.
            if found.is_empty() {
                found = files(str::eq_ignore_ascii_case);
            }
            found.into_iter().map(|(path, part)| Place { name: self.workspace.name(&path), part }).collect::<Vec<_>>()
        };
        starts(word).map(|name| (name, places(name))).find(|(_, found)| !found.is_empty())
    }
}
