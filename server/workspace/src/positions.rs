//! The one place where LSP positions meet offsets. Positions out of bounds are clamped.

use std::ops;

use emendo_protocol::{Position, Range};
use ropey::Rope;

fn char_at(rope: &Rope, position: Position) -> usize {
    let Some(line) = rope.get_line(position.line as usize) else { return rope.len_chars() };
    let ending = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\r' | '\n')).count();
    let line = line.slice(..line.len_chars() - ending);
    let column = line.utf16_cu_to_char((position.character as usize).min(line.len_utf16_cu()));
    rope.line_to_char(position.line as usize) + column
}

pub(crate) fn chars_in(rope: &Rope, range: Range) -> ops::Range<usize> {
    let (start, end) = (char_at(rope, range.start), char_at(rope, range.end));
    start.min(end)..start.max(end)
}

pub(crate) fn bytes_of(rope: &Rope, chars: &ops::Range<usize>) -> ops::Range<usize> {
    rope.char_to_byte(chars.start)..rope.char_to_byte(chars.end)
}

pub(crate) fn range_of(rope: &Rope, bytes: &ops::Range<usize>) -> Range {
    let position = |byte| {
        let line = rope.byte_to_line(byte);
        let units = |byte| rope.char_to_utf16_cu(rope.byte_to_char(byte));
        // Hunks are whole lines, and there can be thousands.
        let follows_newline = byte > 0 && rope.byte(byte - 1) == b'\n';
        let character = if follows_newline { 0 } else { units(byte) - units(rope.line_to_byte(line)) };
        Position { line: line as u32, character: character as u32 }
    };
    Range { start: position(bytes.start), end: position(bytes.end) }
}

pub fn byte_range(text: &str, range: Range) -> ops::Range<usize> {
    let rope = Rope::from_str(text);
    bytes_of(&rope, &chars_in(&rope, range))
}

pub fn lsp_range(text: &str, bytes: &ops::Range<usize>) -> Range {
    range_of(&Rope::from_str(&text[..bytes.end]), bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str, line: u32, character: u32) -> &str {
        let position = Position { line, character };
        &text[byte_range(text, Range { start: position, end: position }).start..]
    }

    /// Any dependency can switch ropey's Unicode line breaks back on.
    #[test]
    fn lines_end_only_where_lsp_says() {
        assert_eq!(at("a\u{2028}b\u{c}c\r\nd\re\nf", 3, 0), "f");
    }

    #[test]
    fn columns_count_utf16_and_are_clamped() {
        let text = "😀μ中x\r\ny";
        assert_eq!([at(text, 0, 4), at(text, 0, 1), at(text, 0, 99), at(text, 9, 0)], ["x\r\ny", text, "\r\ny", ""]);
        assert_eq!(lsp_range(text, &(9..9)).start, Position { line: 0, character: 4 });
    }
}
