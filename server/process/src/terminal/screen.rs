//! Turns what is written to a terminal into plain lines. Only the cursor's own line can be redrawn.

use std::mem;

use anstyle_parse::{Params, Perform};

use crate::capture::Capture;

/// A longer line is passed on in pieces.
const WIDEST: usize = 4096;

#[derive(Default)]
pub struct Screen {
    unread: Capture,
    line: Vec<char>,
    column: usize,
    /// What of the line is in `unread` already, or has been read.
    passed_on: String,
    /// The visible characters since they were last taken.
    printed: String,
    /// The program waits to be told where the cursor is, as Windows' console does when it starts.
    pub asked_for_cursor: bool,
}

impl Screen {
    pub fn line(&self) -> String {
        self.line.iter().collect()
    }

    pub fn take_printed(&mut self) -> String {
        mem::take(&mut self.printed)
    }

    pub fn take_unread(&mut self) -> String {
        self.pass_on();
        mem::take(&mut self.unread).text()
    }

    fn pass_on(&mut self) {
        let line = self.line();
        if line.is_empty() {
            return;
        }
        match line.strip_prefix(&self.passed_on) {
            Some(added) => self.unread.push(added),
            None => self.unread.push(&format!("\n{line}")),
        }
        self.passed_on = line;
    }

    fn end_line(&mut self, ending: &str) {
        self.pass_on();
        self.unread.push(ending);
        self.line.clear();
        self.passed_on.clear();
        self.column = 0;
    }
}

impl Perform for Screen {
    fn print(&mut self, character: char) {
        if self.column >= WIDEST {
            self.end_line("");
        }
        self.line.resize(self.line.len().max(self.column + 1), ' ');
        self.line[self.column] = character;
        self.column += 1;
        self.printed.extend((!character.is_whitespace()).then_some(character));
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' => self.end_line("\n"),
            b'\r' => self.column = 0,
            b'\t' => self.print('\t'),
            0x08 => self.column = self.column.saturating_sub(1),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, _: &[u8], _: bool, action: u8) {
        let parameter = |place| parameters.iter().nth(place).map_or(0, |values| usize::from(values[0]));
        let count = parameter(0).max(1);
        match (action, parameter(0)) {
            (b'C', _) => self.column += count,
            (b'D', _) => self.column = self.column.saturating_sub(count),
            (b'G', _) => self.column = count - 1,
            (b'K' | b'J', 0) => self.line.truncate(self.column),
            (b'K', _) => self.line.clear(),
            // Windows' console starts new lines this way.
            (b'H' | b'f', _) => {
                if !self.line.is_empty() {
                    self.end_line("\n");
                }
                self.column = parameter(1).saturating_sub(1);
            }
            (b'n', 6) => self.asked_for_cursor = true,
            _ => {}
        }
        self.column = self.column.min(WIDEST);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is read after each piece.
    fn readings<const N: usize>(pieces: [&str; N]) -> [String; N] {
        let (mut parser, mut screen): (anstyle_parse::Parser, Screen) = Default::default();
        pieces.map(|piece| {
            piece.bytes().for_each(|byte| parser.advance(&mut screen, byte));
            screen.take_unread()
        })
    }

    #[test]
    fn escape_codes_go_even_when_split() {
        assert_eq!(readings(["\x1b]0;title\x07\x1b[1;3", "1m红\x1b[0m\r\n"]), ["", "红\n"]);
        assert_eq!(readings(["a\x1b[2Cb\x1b[5;1Hc"]), ["a  b\nc"]);
    }

    #[test]
    fn a_redrawn_line_is_read_as_it_ends_up() {
        assert_eq!(readings(["10%\r50%\r\x1b[Kdone\r\nab\x08 \x08c"]), ["done\nac"]);
        assert_eq!(readings(["10%", "\r50%", "\r50%"]), ["10%", "\n50%", ""]);
    }

    #[test]
    fn nothing_is_read_twice() {
        assert_eq!(readings(["> ", "\x1b[1G\x1b[0J> 1+1\r\n2\r\n> "]), ["> ", "1+1\n2\n> "]);
        let long = "字".repeat(2 * WIDEST + 1);
        assert_eq!(readings([&long, "\r\n"]), [long.as_str(), "\n"]);
    }
}
