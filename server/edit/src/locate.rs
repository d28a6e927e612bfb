//! Finding `old` in a text: exactly, and then whatever its white space and typography.

use std::ops::Range;

use memchr::memmem::{self, Finder};

use crate::code::is_word;
use crate::key::{self, Keyed};
use crate::lines::{self, Line};
use crate::quote::Quote;

/// Places past this many are not counted, when one was wanted.
pub const MOST_PLACES: usize = 50;
/// Of one edit in one file. Each place can become a hunk.
pub const MOST_CHANGED: usize = 100_000;

/// Where `needle` starts in `haystack`, at least `stride` apart. Without one, overlapping places count, up to a limit.
fn occurrences<'a>(haystack: &'a [u8], needle: &'a [u8], stride: Option<usize>) -> impl Iterator<Item = usize> + 'a {
    const HEAD: usize = 256;
    // Preparing a search for a long needle costs more than checking the few places that start as it does.
    let head = &needle[..needle.len().min(HEAD)];
    let starts = &haystack[..(haystack.len() + head.len()).saturating_sub(needle.len())];
    let is_rare = needle.len() > HEAD && memmem::find_iter(starts, head).nth(8).is_none();
    let (finder, searched) = if is_rare { (Finder::new(head), starts) } else { (Finder::new(needle), haystack) };
    let mut from = 0;
    let found = std::iter::from_fn(move || {
        loop {
            let at = from + finder.find(searched.get(from..)?)?;
            if haystack[at..].starts_with(needle) {
                from = at + stride.unwrap_or(1);
                return Some(at);
            }
            from = at + 1;
        }
    });
    found.take(stride.map_or(MOST_PLACES, |_| MOST_CHANGED + 1))
}

/// The places that hold `old`, which has LF endings, whatever the text's endings are.
pub fn exact(text: &str, old: &str, all: bool) -> Vec<Range<usize>> {
    let plain = if old.contains('\n') { lines::with_lf(text) } else { text.into() };
    let found = occurrences(plain.as_bytes(), old.as_bytes(), all.then_some(old.len()));
    let found = found.map(|at| at..at + old.len());
    if plain.len() == text.len() {
        return found.collect();
    }
    let crlf = Finder::new("\r\n");
    let shortened: Vec<_> = crlf.find_iter(text.as_bytes()).enumerate().map(|(count, at)| at - count).collect();
    let original = |offset: usize| offset + shortened.partition_point(|&newline| newline < offset);
    found.map(|range| original(range.start)..original(range.end)).collect()
}

/// The places whose keys are `old`'s, each from its first visible character to its last.
pub fn loose(file: &Keyed, old: &Keyed, all: bool) -> Vec<Range<usize>> {
    if old.rows() == 0 {
        return Vec::new();
    }
    // Indentation before the first line, or a newline after the last, says that the line is whole.
    let whole_start = old.start(0) > 0 || !["", " "].contains(&lines::indent(old.text));
    let whole_end = old.text[old.start(old.rows() - 1)..].contains('\n');
    let needle = &old.keys[usize::from(!whole_start)..old.keys.len() - usize::from(!whole_end)];
    let mut cursor = Cursor { file, row: usize::MAX, key: 0, at: 0 };
    // Two places may share the newline between them.
    let found = occurrences(&file.keys, needle, all.then_some(needle.len() - usize::from(whole_end)));
    let found: Vec<_> = found
        .map(|at| {
            let first = at + usize::from(whole_start);
            cursor.source(first).start..cursor.source(first + old.inner().len() - 1).end
        })
        .collect();
    let splits_word = |at: usize| file.text[..at].ends_with(is_word) && file.text[at..].starts_with(is_word);
    // A list that was cut short must not pass for a whole one.
    if found.len() == if all { MOST_CHANGED + 1 } else { MOST_PLACES } {
        return found;
    }
    found.into_iter().filter(|range| !splits_word(range.start) && !splits_word(range.end)).collect()
}

/// Maps offsets in the keys to the text, without going over a long line again for each.
struct Cursor<'a> {
    file: &'a Keyed<'a>,
    row: usize,
    /// An offset in the row's key, and the offset in the text that it comes from.
    key: usize,
    at: usize,
}

impl Cursor<'_> {
    fn source(&mut self, offset: usize) -> Range<usize> {
        let (row, offset) = self.file.row_at(offset);
        if row != self.row || offset < self.key {
            (self.row, self.key, self.at) = (row, 0, self.file.start(row));
        }
        let rest = &self.file.text[self.at..];
        let found = key::source(rest, offset - self.key);
        let range = self.at + found.start..self.at + found.end;
        (self.key, self.at) = (self.key + key::key(&rest[..found.start]).len(), range.start);
        range
    }
}

/// The part of a text that an edit replaces, line against line.
pub struct Site<'a> {
    pub range: Range<usize>,
    pub lines: Vec<Line<'a>>,
    /// For each line of `old`, the one of `lines` that it quotes.
    pub pairs: Vec<Option<usize>>,
    /// The first line starts after other text, so it has no indentation of its own.
    pub cut: bool,
}

impl<'a> Site<'a> {
    pub fn exact(text: &'a str, mut range: Range<usize>, quote: &Quote) -> Self {
        let cut = widen(text, &mut range, quote, !quote.old[0].is_blank());
        let lines = lines::split(&text[range.clone()]);
        Self { range, lines, pairs: (0..quote.old.len()).map(Some).collect(), cut }
    }

    /// A site from the first line that is not blank to the last. `rows` pairs those lines, counted without the blanks.
    pub fn loose(text: &'a str, mut range: Range<usize>, quote: &Quote, rows: &[(usize, usize)]) -> Self {
        let old = &quote.old;
        let quoted = filled(old);
        let (first, last) = (quoted[0], quoted[quoted.len() - 1]);
        let cut = widen(text, &mut range, quote, true);
        if cut && !old[first].indent().is_empty() {
            range.start = text[..range.start].trim_end_matches([' ', '\t']).len();
        }
        let after = text[range.end..].trim_start_matches([' ', '\t']);
        if !old[last].ending.is_empty() {
            range.end = lines::end(text, range.end);
        } else if old[last].body.ends_with(' ') || after.is_empty() || after.starts_with(['\r', '\n']) {
            range.end = text.len() - after.len();
        }
        if !cut {
            range.start -= blank_size(lines::each(&text[..range.start]).rev(), first);
        }
        let closed = old[last + 1..].iter().filter(|line| !line.ending.is_empty()).count();
        range.end += blank_size(lines::each(&text[range.end..]), closed);

        let lines = lines::split(&text[range.clone()]);
        let present = filled(&lines);
        let mut pairs = vec![None; old.len()];
        let mut next = (0, 0);
        let anchors = rows.iter().map(|&(quote_row, site_row)| (quoted[quote_row], present[site_row]));
        for (i, j) in anchors.chain([(old.len(), lines.len())]) {
            let blanks = (next.0..i).rev().filter(|&i| old[i].is_blank());
            for (i, j) in blanks.zip((next.1..j).rev().filter(|&j| lines[j].is_blank())) {
                pairs[i] = Some(j);
            }
            if let Some(pair) = pairs.get_mut(i) {
                *pair = Some(j);
            }
            next = (i + 1, j + 1);
        }
        Self { range, lines, pairs, cut }
    }

    /// Each line of `old` that is not blank: its index, the line, and the file's version of it.
    pub fn quoted<'q>(&self, quote: &Quote<'q>) -> impl Iterator<Item = (usize, Line<'q>, Line<'a>)> {
        let paired = self.pairs.iter().enumerate().filter_map(|(i, j)| Some((i, quote.old[i], self.lines[(*j)?])));
        paired.filter(|(_, sent, _)| !sent.is_blank())
    }
}

/// The indices of the lines that have a key.
pub fn filled(lines: &[Line]) -> Vec<usize> {
    (0..lines.len()).filter(|&i| key::source(lines[i].body, 0).start < lines[i].body.len()).collect()
}

fn blank_size<'a>(lines: impl Iterator<Item = Line<'a>>, most: usize) -> usize {
    lines.take(most).take_while(Line::is_blank).map(|line| line.size()).sum()
}

/// Takes the indentation before `range` into it, if wanted. Returns whether the range still starts within a line.
fn widen(text: &str, range: &mut Range<usize>, quote: &Quote, wanted: bool) -> bool {
    let before = text[..range.start].trim_end_matches([' ', '\t']);
    // What follows on the line needs the indentation, if nothing is put before it.
    let is_inherited = !quote.old_text.ends_with('\n')
        && quote.new_text.trim().is_empty()
        && !text[range.end..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
    if wanted && !is_inherited && (before.is_empty() || before.ends_with('\n')) {
        range.start = before.len();
    }
    range.start > 0 && !text[..range.start].ends_with('\n')
}
