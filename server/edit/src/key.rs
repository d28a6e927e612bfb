//! Keys: text without its white space and with typography made plain, which is what a model quotes reliably.

use std::ops::Range;

use memchr::memchr_iter;

use crate::code::{is_word, quoted_chars};

/// What a character adds to a key, which is never longer than the character.
fn fold(c: char, buffer: &mut [u8; 4]) -> &str {
    match c {
        '\0'..=' ' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{fe0f}' | '\u{ad}' => "",
        _ if c.is_whitespace() => "",
        '‘' | '’' | '‚' | '‛' | '′' => "'",
        '“' | '”' | '„' | '‟' | '″' | '«' | '»' => "\"",
        '\u{2010}'..='\u{2015}' | '−' => "-",
        '…' => "...",
        '→' => "->",
        '。' => ".",
        '、' => ",",
        // The full-width forms of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8).encode_utf8(buffer),
        _ => c.encode_utf8(buffer),
    }
}

/// Whether a byte may start a character outside ASCII that `fold` changes. Chinese letters do not.
fn may_fold(byte: u8) -> bool {
    matches!(byte, 0xc2 | 0xe1..=0xe3 | 0xef)
}

pub fn key(line: &str) -> String {
    let mut key = String::with_capacity(line.len());
    line.chars().for_each(|c| key.push_str(fold(c, &mut [0; 4])));
    key
}

/// The range of the character that gives `line`'s key its byte at `offset`.
pub fn source(line: &str, offset: usize) -> Range<usize> {
    let mut len = 0;
    let found = line.char_indices().find(|&(_, c)| {
        len += fold(c, &mut [0; 4]).len();
        len > offset
    });
    found.map_or(line.len()..line.len(), |(at, c)| at..at + c.len_utf8())
}

/// Whether two lines with one key also agree on the spaces that have meaning: in strings and between words.
pub fn same_spacing(a: &str, b: &str) -> bool {
    fn meaningful(line: &str) -> String {
        let mut plain = String::with_capacity(line.len());
        for c in line.trim().chars() {
            plain.push_str(if c.is_whitespace() { " " } else { "" });
            plain.push_str(fold(c, &mut [0; 4]));
        }
        let parts_words = |at: usize| plain[..at].ends_with(is_word) && plain[at..].trim_start().starts_with(is_word);
        quoted_chars(&plain).filter(|&(at, c, quoted)| c != ' ' || quoted || parts_words(at)).map(|c| c.1).collect()
    }
    a.trim() == b.trim() || meaningful(a) == meaningful(b)
}

/// The keys of a text's lines, for searching. Blank lines have no row.
pub struct Keyed<'a> {
    pub text: &'a str,
    /// Every row's key, with a newline before and after each.
    pub keys: Vec<u8>,
    rows: Vec<Row>,
}

struct Row {
    key: usize,
    line: usize,
}

impl<'a> Keyed<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut keys = vec![b'\n'; text.len() + 2];
        let (mut rows, mut len, mut start) = (Vec::new(), 1, 0);
        for end in memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            let (mut rest, key) = (text[start..end].trim_ascii_start(), len);
            let is_ascii = rest.is_ascii();
            loop {
                let plain = if is_ascii { None } else { rest.bytes().position(may_fold) }.unwrap_or(rest.len());
                // Without a branch, as this loop is most of the cost of a loose match.
                for &byte in &rest.as_bytes()[..plain] {
                    keys[len] = byte;
                    len += usize::from(byte > b' ');
                }
                let Some(c) = rest[plain..].chars().next() else { break };
                for &byte in fold(c, &mut [0; 4]).as_bytes() {
                    keys[len] = byte;
                    len += 1;
                }
                rest = &rest[plain + c.len_utf8()..];
            }
            if len > key {
                rows.push(Row { key, line: start });
                keys[len] = b'\n';
                len += 1;
            }
            start = end + 1;
        }
        keys.truncate(len);
        Self { text, keys, rows }
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn key(&self, row: usize) -> &[u8] {
        let next = self.rows.get(row + 1).map_or(self.keys.len(), |next| next.key);
        &self.keys[self.rows[row].key..next - 1]
    }

    /// Where a row's line starts in the text.
    pub fn start(&self, row: usize) -> usize {
        self.rows[row].line
    }

    /// A row's line, without its ending.
    pub fn line(&self, row: usize) -> &'a str {
        self.text[self.start(row)..].lines().next().unwrap_or_default()
    }

    /// The row that holds an offset into `keys`, and the offset within its key.
    pub fn row_at(&self, offset: usize) -> (usize, usize) {
        let row = self.rows.partition_point(|row| row.key <= offset) - 1;
        (row, offset - self.rows[row].key)
    }

    /// All the keys as one needle, without the outer newlines.
    pub fn inner(&self) -> &[u8] {
        self.keys.trim_ascii()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_keys_every_character_as_key_does() {
        let text: String = ('\0'..='\u{1ffff}').filter(|&c| c != '\n').collect();
        assert!(Keyed::new(&text).key(0) == key(&text).as_bytes());
    }
}
