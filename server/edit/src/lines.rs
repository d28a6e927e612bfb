//! Lines and their endings.

use std::borrow::Cow;
use std::hash::Hash;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};
use similar::{Algorithm, DiffOp, DiffTag};

/// How far to look around a place for the file's habits.
const NEIGHBOURHOOD: usize = 2048;

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub body: &'a str,
    /// Empty on a last line that has none.
    pub ending: &'a str,
}

impl<'a> Line<'a> {
    pub fn indent(&self) -> &'a str {
        indent(self.body)
    }

    pub fn content(&self) -> &'a str {
        &self.body[self.indent().len()..]
    }

    pub fn is_blank(&self) -> bool {
        self.body.trim().is_empty()
    }

    pub fn size(&self) -> usize {
        self.body.len() + self.ending.len()
    }
}

pub fn each(text: &str) -> impl DoubleEndedIterator<Item = Line<'_>> {
    text.split_inclusive('\n').map(|line| {
        let body = line.strip_suffix('\n').map_or(line, |rest| rest.strip_suffix('\r').unwrap_or(rest));
        Line { body, ending: &line[body.len()..] }
    })
}

pub fn split(text: &str) -> Vec<Line<'_>> {
    each(text).collect()
}

pub fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The size of an indent in columns, good for comparing one with another.
pub fn width(indent: &str) -> usize {
    indent.bytes().map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

pub fn bom_len(text: &str) -> usize {
    text.len() - without_bom(text).len()
}

pub fn with_lf(text: &str) -> Cow<'_, str> {
    if memchr(b'\r', text.as_bytes()).is_some() { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// Where the line that holds `at` starts.
pub fn start(text: &str, at: usize) -> usize {
    memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |found| found + 1)
}

/// Where the line after the one that holds `at` starts.
pub fn end(text: &str, at: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |found| at + found + 1)
}

/// The number, from 1, of the line that holds `at`.
pub fn number(text: &str, at: usize) -> usize {
    memchr_iter(b'\n', &text.as_bytes()[..at]).count() + 1
}

/// The ending of the line that holds `at`, or else of the one before.
pub fn ending_at(text: &str, at: usize) -> Option<&'static str> {
    let newline = memrchr(b'\n', &text.as_bytes()[..end(text, at)])?;
    Some(if text[..newline].ends_with('\r') { "\r\n" } else { "\n" })
}

/// The ending of the line that holds `at`, unless that line is very long.
pub fn ending_near(text: &str, at: usize) -> Option<&'static str> {
    ending_at(&text[at..text.floor_char_boundary(at + NEIGHBOURHOOD)], 0)
}

pub fn neighbourhood(text: &str, at: usize) -> &str {
    let from = text.floor_char_boundary(at.saturating_sub(NEIGHBOURHOOD));
    &text[from..text.floor_char_boundary(at + NEIGHBOURHOOD)]
}

/// The first line from `at` on that is not blank, if it is near.
pub fn next_filled(text: &str, at: usize) -> Option<Line<'_>> {
    each(&text[at..text.floor_char_boundary(at + NEIGHBOURHOOD)]).find(|line| !line.is_blank())
}

/// The first line after a range that ends at `at`, unless the range ends within a line.
pub fn line_below(text: &str, at: usize) -> Option<Line<'_>> {
    let is_whole = text[..at].ends_with('\n') || text[at..].starts_with(['\r', '\n']);
    next_filled(text, at).filter(|_| is_whole)
}

/// The lines of `lines` from the first that is not blank to the last.
pub fn filled(lines: &[Line]) -> Range<usize> {
    let first = lines.iter().position(|line| !line.is_blank()).unwrap_or(0);
    first..lines.iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1)
}

pub fn diff<'a, K: Eq + Hash>(old: &[Line<'a>], new: &[Line<'a>], key: impl Fn(&Line<'a>) -> K) -> Vec<DiffOp> {
    similar::capture_diff_slices_by_key(Algorithm::Myers, old, new, key)
}

/// The rows in `old` and in `new` of each line that they share and that is not blank.
pub fn kept<'a, K: Eq + Hash>(old: &[Line<'a>], new: &[Line<'a>], key: impl Fn(&Line<'a>) -> K) -> Vec<(usize, usize)> {
    let equal = diff(old, new, key).into_iter().filter(|op| op.tag() == DiffTag::Equal);
    equal.flat_map(|op| op.old_range().zip(op.new_range())).filter(|&(i, _)| !old[i].is_blank()).collect()
}
