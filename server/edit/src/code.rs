//! What a line of code looks like, in any language. These are guesses, so callers weigh them or refuse.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Words past this many add nothing to a comparison of two lines.
const MOST_WORDS: usize = 200;

/// The text of a line that is only a comment, without its marks.
pub fn comment(line: &str) -> Option<&str> {
    let line = line.trim();
    let marked = ["{/*", "/*", "//", "<!--", "{# ", "(* ", "{- "].iter().find_map(|mark| line.strip_prefix(mark));
    // These also start code, such as `#include`, `--count` or `*pointer`.
    let spaced = || {
        let mark = line.chars().next().filter(|mark| "#*;%-".contains(*mark))?;
        let rest = line.trim_start_matches(mark);
        let is_code = rest.starts_with(|c: char| c.is_ascii_graphic() && !".:/".contains(c));
        (!is_code && (mark != '-' || line.starts_with("--"))).then_some(rest)
    };
    let quoted = || ["\"\"\"", "'''"].iter().find_map(|mark| line.strip_prefix(mark)?.strip_suffix(mark));
    let text = marked.or_else(spaced).or_else(quoted).or_else(|| line.strip_prefix("REM "))?;
    let closed = ["*/}", "*/", "-->", "#}", "*)", "-}"].iter().find_map(|mark| text.strip_suffix(mark));
    Some(closed.unwrap_or(text).trim_start_matches(['/', '*', '!']).trim())
}

pub fn is_comment(line: &str) -> bool {
    comment(line).is_some()
}

/// The marks that a line starts with, which tell one kind of comment from another.
pub fn opening(line: &str) -> &str {
    if line.starts_with("/*") || line.starts_with('*') {
        return "/*";
    }
    &line[..line.find(|c: char| !c.is_ascii_punctuation()).unwrap_or(line.len())]
}

/// Each character with its offset, and whether it is inside a string that starts and ends on this line.
pub fn quoted_chars(line: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let (mut open, mut escaped, mut previous) = (None, false, ' ');
    line.char_indices().map(move |(at, c)| {
        let inside = open.is_some();
        let rest = &line[at + c.len_utf8()..];
        // An apostrophe or a Rust lifetime opens nothing.
        let is_apostrophe = || {
            let next = rest.find('\'').map(|found| &rest[found + 1..]);
            "&<".contains(previous) || next.is_none_or(|after| after.starts_with(is_word))
        };
        match open {
            Some(quote) if c == quote && !escaped => open = None,
            None if (c == '\'' && !is_apostrophe()) || ("\"`".contains(c) && rest.contains(c)) => open = Some(c),
            _ => {}
        }
        (escaped, previous) = (c == '\\' && !escaped, c);
        (at, c, inside && open.is_some())
    })
}

/// A line's trimmed code, and the comment after it.
pub fn split_comment(line: &str) -> (&str, &str) {
    let line = line.trim();
    if is_comment(line) {
        return ("", line);
    }
    let starts_comment = |at: usize| [" //", " # ", " /*", " -- "].iter().any(|mark| line[at..].starts_with(mark));
    let found = quoted_chars(line).find(|&(at, c, quoted)| c == ' ' && !quoted && starts_comment(at));
    found.map_or((line, ""), |(at, ..)| (line[..at].trim_end(), &line[at + 1..]))
}

/// The brackets that a line opens, less those that it closes.
pub fn depth(line: &str) -> isize {
    let unquoted = quoted_chars(split_comment(line).0).filter(|&(.., quoted)| !quoted);
    unquoted.map(|(_, c, _)| isize::from("([{".contains(c)) - isize::from(")]}".contains(c))).sum()
}

pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Names and numbers. A letter outside ASCII is a word by itself, since Chinese has no spaces.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '_');
        let first = rest.chars().next()?;
        let len = if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let word;
        (word, rest) = rest.split_at(len);
        Some(word)
    })
}

pub fn first_word(line: &str) -> &str {
    let line = line.trim_start();
    &line[..line.find(|c| !is_word(c)).unwrap_or(line.len())]
}

/// Whether a line says anything by itself. A blank line or a closing bracket does not.
pub fn is_telling(line: &str) -> bool {
    words(line).next().is_some() && line.trim() != "end"
}

/// The hashes of a line's words, ready to be compared with those of many others.
pub struct Bag(Vec<u64>);

impl Bag {
    pub fn new(line: &str) -> Self {
        let hash = |word: &str| BuildHasherDefault::<DefaultHasher>::default().hash_one(word.to_ascii_lowercase());
        let mut words: Vec<_> = words(line).take(MOST_WORDS).map(hash).collect();
        words.sort_unstable();
        Self(words)
    }

    /// The share of their words that two lines have in common, from 0 to 1.
    pub fn likeness(&self, other: &Bag) -> f32 {
        let mut others = other.0.iter().peekable();
        let shared = self.0.iter().filter(|word| {
            while others.next_if(|other| other < word).is_some() {}
            others.next_if_eq(word).is_some()
        });
        2.0 * shared.count() as f32 / (self.0.len() + other.0.len()).max(1) as f32
    }
}

pub fn likeness(a: &str, b: &str) -> f32 {
    Bag::new(a).likeness(&Bag::new(b))
}
