//! The last rows of the screen, which are drawn again and again below text that stays.

use std::io::{self, Write};

use anstream::adapter::strip_str;
use unicode_width::UnicodeWidthStr;

use crate::flow;
use crate::style::inert;

/// For a terminal that does not tell its own.
const USUAL_SIZE: (u16, u16) = (80, 24);

#[derive(Default)]
pub struct Frame {
    /// Whole lines, painted, that go above the rows at the next drawing.
    unwritten: String,
    /// How many times some have been added.
    pub additions: usize,
    /// Counted from the first of the rows.
    cursor_row: usize,
    /// The last line that was added has text.
    is_crowded: bool,
}

#[derive(Default)]
pub struct Rows {
    /// None is wider than the screen.
    pub painted: Vec<String>,
    /// The row and the column.
    pub cursor: (usize, usize),
}

/// Columns and rows.
pub fn size() -> (usize, usize) {
    let size = crossterm::terminal::size().ok().filter(|&(columns, rows)| columns > 1 && rows > 0);
    let (columns, rows) = size.unwrap_or(USUAL_SIZE);
    (columns.into(), rows.into())
}

impl Frame {
    pub fn add(&mut self, painted: &str) {
        self.unwritten += painted;
        self.additions += 1;
        let end = strip_str(&painted[painted.floor_char_boundary(painted.len().saturating_sub(32))..]).to_string();
        if !end.is_empty() {
            self.is_crowded = end != "\n" && !end.ends_with("\n\n");
        }
    }

    /// Leaves one empty line below what has been added.
    pub fn part(&mut self) {
        if self.is_crowded {
            self.add("\n");
        }
    }

    /// With no rows, it leaves the cursor on an empty line for whatever comes next.
    pub fn draw(&mut self, Rows { painted, cursor: (row, column) }: Rows) -> io::Result<()> {
        // Rows that scrolled off the top could never be wiped.
        let height = size().1;
        let first = painted.len().saturating_sub(height).min(row);
        let rows = &painted[first..painted.len().min(first + height)];
        let is_coloured = crate::screen::is_coloured();
        let shown = |text: String| if is_coloured { text } else { strip_str(&text).to_string() };
        let up = |count: usize| if count == 0 { String::new() } else { format!("\x1b[{count}A") };

        // The first row is wiped on its own, or at the top of the screen tmux would save the rows to its history.
        let mut drawing = format!("\x1b[?2026h\r{}\x1b[K\x1b[C\x1b[J\r", up(self.cursor_row));
        drawing += &shown(std::mem::take(&mut self.unwritten));
        // Wrapping is off, so that a terminal that measures a character otherwise cannot add a row.
        drawing += &format!("\x1b[?7l{}\x1b[?7h", shown(rows.join("\n")));
        self.cursor_row = row - first;
        drawing += &format!("{}\x1b[{}G\x1b[?2026l", up(rows.len().saturating_sub(self.cursor_row + 1)), column + 1);
        io::stderr().write_all(drawing.as_bytes())
    }

    pub fn clear_screen(&mut self) {
        self.cursor_row = 0;
        let _ = io::stderr().write_all(b"\x1b[H\x1b[2J");
    }
}

/// The text as one row of at most this width.
pub fn fit(text: &str, width: usize) -> String {
    let line = inert(text).replace(['\n', '\t'], " ");
    if line.width() <= width { line } else { flow::anywhere(&line, width.saturating_sub(1)).swap_remove(0) + "…" }
}

/// Unlike `{:width$}`, this counts columns, of which a Chinese character takes two. Colours take none.
pub fn pad(painted: &str, width: usize) -> String {
    format!("{painted}{}", " ".repeat(width.saturating_sub(columns(painted))))
}

pub fn columns(painted: &str) -> usize {
    strip_str(painted).to_string().width()
}

/// Lines in which the painted cells stand below each other.
pub fn align(rows: &[Vec<String>]) -> Vec<String> {
    let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| columns(cell)).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).filter(|(_, width)| **width > 0).map(|(cell, &width)| pad(cell, width));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_character_takes_two_columns_and_is_never_split() {
        assert_eq!(flow::anywhere("ab你好\n\nc", 5), ["ab你", "好", "", "c"]);
        assert_eq!([fit("你好吗", 6), fit("你好吗", 5), fit("a\nb", 3)], ["你好吗", "你好…", "a b"]);
        let rows = [["模型", "a"], ["\x1b[1mkey\x1b[0m", "b"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(align(&rows), ["模型  a", "\x1b[1mkey\x1b[0m   b"]);
    }
}
