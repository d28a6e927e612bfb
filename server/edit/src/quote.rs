//! What a model sent as `old` and `new`, and what it may have meant by it.

use similar::{DiffOp, DiffTag};

use crate::Refusal;
use crate::code::{is_comment, is_word};
use crate::lines::{self, Line};

/// How many lines on the end of a string is looked for, where undoing escapes may have broken one.
const MOST_BREAKS: usize = 32;

/// An edit, with LF endings, and the lines that it changes. The others are context.
pub struct Quote<'a> {
    pub old_text: &'a str,
    pub new_text: &'a str,
    pub old: Vec<Line<'a>>,
    pub new: Vec<Line<'a>>,
    pub ops: Vec<DiffOp>,
    /// For each line of `old`, whether the edit removes or rewrites it.
    pub changed: Vec<bool>,
}

impl<'a> Quote<'a> {
    pub fn new(old_text: &'a str, new_text: &'a str) -> Self {
        let (old, new) = (lines::split(old_text), lines::split(new_text));
        let ops = lines::diff(&old, &new, |line| line.body);
        let changed = ops.iter().flat_map(|op| op.old_range().map(|_| op.tag() != DiffTag::Equal)).collect();
        Self { old_text, new_text, old, new, ops, changed }
    }

    /// Whether the edit changes any of these lines of `old`, or inserts between two of them.
    pub fn touches(&self, first: usize, last: usize) -> bool {
        let mut changes = self.ops.iter().filter(|op| op.tag() != DiffTag::Equal).map(DiffOp::old_range);
        changes.any(|range| range.start <= last && range.end > first)
    }
}

/// One way to take an edit.
pub struct Reading {
    pub old: String,
    pub new: String,
    /// Line numbers were taken off, so `old` starts where a line does.
    pub numbered: bool,
    /// Escapes were undone in `new`, and some may have been the code's own.
    pub unescaped: bool,
}

impl Reading {
    pub fn quote(&self) -> Result<Quote<'_>, Refusal> {
        let quote = Quote::new(&self.old, &self.new);
        if self.unescaped && is_misread(&quote) { Err(Refusal::Escaped) } else { Ok(quote) }
    }
}

/// The edit as sent, and then with the accidents of copying undone.
pub fn readings(old: &str, new: &str) -> Vec<Reading> {
    let plain = |text| lines::with_lf(lines::without_bom(text)).into_owned();
    let (old, new) = (plain(old), plain(new));
    // Whoever escapes every quote mark, or a backslash that ends a line, has escaped the code's backslashes too.
    let is_thorough =
        || [r#"\""#, r"\\\n"].iter().any(|mark| new.contains(mark)) && decode(&new).is_some() && decode(&old).is_some();
    let undone = unescaped(&old, &new).map(|(old, undone)| (undone != new && !is_thorough(), old, undone));
    let new = numbered_alone(&old, &new).unwrap_or(new);
    let mut readings = Vec::new();
    for (unescaped, old, new) in [Some((false, old, new)), undone].into_iter().flatten() {
        let stripped = Numbering::of(&old).map(|found| (found.strip(&old), found.strip(&new)));
        readings.push(Reading { old, new, numbered: false, unescaped });
        readings.extend(stripped.map(|(old, new)| Reading { old, new, numbered: true, unescaped }));
    }
    readings
}

/// `new` without its line numbers, if `old` has none and the two have a line in common only then.
pub fn numbered_alone(old: &str, new: &str) -> Option<String> {
    let stripped = Numbering::of(new)?.strip(new);
    let old: std::collections::HashSet<_> = old.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let shares = |text: &str| text.lines().any(|line| old.contains(line.trim()));
    (new.lines().count() > 1 && shares(&stripped) && !shares(new)).then_some(stripped)
}

/// The line numbers before quoted lines.
struct Numbering {
    separator: &'static str,
    first: usize,
    count: usize,
}

impl Numbering {
    const SEPARATORS: [&'static str; 12] = ["\t", "→", " | ", "| ", " |", "|", " │ ", "│", ": ", ":", "  ", " "];

    /// Finds numbers that count up by one. The first line may have been copied without its own.
    fn of(text: &str) -> Option<Self> {
        Self::SEPARATORS.into_iter().find_map(|separator| {
            let numbers = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
            let mut firsts = numbers.filter_map(|(row, line)| match Self::split(line, separator) {
                Some((number, _)) => Some(number.checked_sub(row)),
                None => (row > 0).then_some(None),
            });
            let first = firsts.next()??;
            firsts.all(|other| other == Some(first)).then(|| Self { separator, first, count: text.lines().count() })
        })
    }

    fn split<'a>(line: &'a str, separator: &str) -> Option<(usize, &'a str)> {
        let line = line.trim_start_matches(' ');
        let line = line.strip_prefix('L').unwrap_or(line);
        let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit()).unwrap_or(line.len()));
        let text = rest.strip_prefix(separator).or_else(|| (rest == separator.trim_end()).then_some(""))?;
        Some((digits.parse().ok()?, text))
    }

    /// Takes off the numbers that could be ours. Added lines often come without one.
    fn strip(&self, text: &str) -> String {
        let last = self.first.saturating_add(self.count + text.lines().count());
        let stripped = lines::each(text).flat_map(|line| match Self::split(line.body, self.separator) {
            Some((number, rest)) if (self.first.saturating_sub(self.count)..=last).contains(&number) => {
                [rest, line.ending]
            }
            _ => [line.body, line.ending],
        });
        stripped.collect()
    }
}

/// The edit with one level of backslash escapes undone, if `old` has any.
fn unescaped(old: &str, new: &str) -> Option<(String, String)> {
    if !old.contains('\\') {
        return None;
    }
    let is_spared = new.trim_end().contains('\n') && !old.trim_end().contains('\n');
    let (undone, undone_new) = match (decode(old), decode(new)) {
        (Some(old), Some(new)) => (old, new),
        (Some(old), None) if is_spared => (old, String::new()),
        _ => (break_lines(old), break_lines(new)),
    };
    (undone != old).then(|| (undone, if is_spared { new.to_owned() } else { undone_new }))
}

/// Reads `text` as the inside of a string literal, if it is a valid one.
fn decode(text: &str) -> Option<String> {
    let (mut decoded, mut chars) = (String::with_capacity(text.len()), text.chars());
    while let Some(c) = chars.next() {
        match c {
            '"' => return None,
            '\\' => match chars.next()? {
                'n' => decoded.push('\n'),
                't' => decoded.push('\t'),
                'r' if chars.as_str().starts_with("\\n") => {}
                escaped @ ('"' | '\'' | '\\') => decoded.push(escaped),
                _ => return None,
            },
            _ => decoded.push(c),
        }
    }
    Some(decoded)
}

/// Undoes only the escapes that stand for line breaks and indentation. The rest are the code's own.
fn break_lines(text: &str) -> String {
    let text = text.replace("\\r\\n", "\n").replace("\\n", "\n");
    let lines = text.split_inclusive('\n').map(|line| {
        let content = line.trim_start_matches("\\t");
        "\t".repeat((line.len() - content.len()) / 2) + content
    });
    lines.collect()
}

/// Whether undoing escapes may have broken a line at a `\n` of the code's own, or failed to break one.
fn is_misread(quote: &Quote) -> bool {
    let is_open = |line: &str, mark: char| {
        line.replace(&mark.to_string().repeat(3), "").replace(&format!("\\{mark}"), "").matches(mark).count() % 2 == 1
    };
    let added = quote.ops.iter().filter(|op| op.tag() != DiffTag::Equal).flat_map(DiffOp::new_range);
    added.filter(|&k| !quote.new[k].is_blank()).any(|k| {
        let line = quote.new[k].body;
        let splits_string = ['"', '\''].into_iter().any(|mark| {
            let rest = quote.new[k + 1..].iter().take(MOST_BREAKS).find_map(|next| next.body.split_once(mark));
            // A lifetime or an apostrophe has a letter after it, which the end of a string has not.
            let is_apostrophe = |rest: &str| mark == '\'' && (rest.starts_with(is_word) || is_comment(line));
            is_open(line, mark) && rest.is_some_and(|(_, rest)| !is_apostrophe(rest))
        });
        splits_string || line.ends_with([' ', '\\']) || (line.contains("\\n") && !line.contains(['"', '\'', '`', '/']))
    })
}
