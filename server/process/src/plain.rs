//! Takes the escape codes out of a command's output, as it arrives in pieces.

use std::borrow::Cow;

use anstyle_parse::{Parser, Perform};

const ESCAPE: char = '\x1b';

/// No code reaches past its line, so a stray byte cannot swallow the rest of the output.
#[derive(Default)]
pub struct Plain {
    /// From a line's first escape to its end.
    parser: Option<Parser>,
}

struct Kept(String);

impl Plain {
    pub fn strip<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        if self.parser.is_none() && !text.contains(ESCAPE) {
            return text.into();
        }
        let mut kept = Kept(String::new());
        for piece in text.split_inclusive('\n') {
            let line = piece.strip_suffix('\n').unwrap_or(piece);
            let parser = self.parser.get_or_insert_default();
            line.bytes().for_each(|byte| parser.advance(&mut kept, byte));
            if line.len() < piece.len() {
                kept.0.push('\n');
                self.parser = None;
            }
        }
        kept.0.into()
    }
}

impl Perform for Kept {
    fn print(&mut self, character: char) {
        self.0.push(character);
    }

    fn execute(&mut self, byte: u8) {
        self.0.push(byte.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_go_wherever_the_output_is_split() {
        let text = "\x1b[1;31m红\x1b[0m\ta\r\n\x1b]8;;x\x07link\x1b]8;;\x1b\\\n\x1b]unended\nkept";
        for (at, _) in text.char_indices() {
            let mut plain = Plain::default();
            assert_eq!([&text[..at], &text[at..]].map(|piece| plain.strip(piece)).concat(), "红\ta\r\nlink\n\nkept");
        }
    }
}
