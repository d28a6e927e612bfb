//! CSV and its kin, as spreadsheets and people save them.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};
use emendo_locale::tr;

use crate::markdown::{plain, table};

/// Of two that fit as well, the later is taken.
const DELIMITERS: [u8; 4] = [b'|', b',', b';', b'\t'];
const SAMPLE_ROWS: usize = 100;
/// A row that leaves more columns empty is a note at the right, such as the table's unit.
const MAX_CORNER_COLUMNS: usize = 2;

pub struct Delimited {
    pub delimiter: u8,
    /// Titles above the table.
    pub titles: Vec<String>,
    /// The first is the heading. None is empty, and none ends in an empty cell.
    pub rows: Vec<Vec<String>>,
    /// Why the rows cannot be taken as data.
    pub flaw: Option<String>,
}

pub fn delimited(text: &str) -> Delimited {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a');
    // As it is copied from a chat.
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
    let text = fenced.unwrap_or(text);
    // Excel's way to name it.
    let (delimiter, text) = match text.as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', named, b'\r' | b'\n', ..] => (*named, &text[6..]),
        _ => (DELIMITERS.into_iter().max_by_key(|&delimiter| fit(text, delimiter)).unwrap_or(b','), text),
    };
    let mut rows: Vec<Vec<String>> = records(text, delimiter).filter_map(cells).collect();
    let filled = |row: &Vec<String>| (0..row.len()).filter(|&column| !row[column].is_empty()).collect();
    let heading = Delimited::heading_row(rows.iter().map(filled));
    let titles = rows.drain(..heading).map(|row| row.join(" ")).collect();
    let is_unclosed =
        |cell: &&String| cell.contains('\n') && text.matches('"').count() % 2 == 1 && !text.trim_end().ends_with('"');
    let flaw = rows.last().and_then(|row| row.last()).filter(is_unclosed).map(|cell| {
        let start: String = cell.lines().next().unwrap_or_default().chars().take(40).collect();
        tr!(
            "The quotation mark before {start:?} is never closed, so the rest of the file is one cell. Close it or take it out.",
            "{start:?} 之前的引号没有闭合，文件的其余部分因此成了一个单元格。请补上或去掉该引号。"
        )
    });
    Delimited { delimiter, titles, rows, flaw }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader =
        ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().flatten()
}

fn cells(record: StringRecord) -> Option<Vec<String>> {
    let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().replace("\r\n", "\n")).collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
    Some(cells)
}

/// The percentage of the first rows that it splits alike. With nothing to split, a comma wins.
fn fit(text: &str, delimiter: u8) -> usize {
    let (mut widths, mut rows) = (BTreeMap::<usize, usize>::new(), 0);
    for row in records(text, delimiter).take(SAMPLE_ROWS) {
        rows += 1;
        *widths.entry(row.len()).or_default() += usize::from(row.len() > 1);
    }
    (100 * widths.into_values().max().unwrap_or(0) / rows.max(1)).max(usize::from(delimiter == b','))
}

impl Delimited {
    /// Given the columns that each row fills. A title fills one, or far fewer than the rows of the table.
    pub fn heading_row(filled: impl Iterator<Item = Vec<usize>>) -> usize {
        let rows: Vec<Vec<usize>> = filled.take(SAMPLE_ROWS).collect();
        let mut counts: Vec<usize> = rows.iter().map(Vec::len).collect();
        counts.sort_unstable();
        let usual = counts.get(counts.len() * 3 / 4).copied().unwrap_or(0);
        let full = rows.iter().position(|row| 2 * row.len() > usual).unwrap_or(0);
        // A heading may leave the corner above the rows' names empty.
        let has_corner = |above: &usize| {
            let (above, full) = (&rows[*above], &rows[full]);
            above.first() > full.first()
                && above.last() == full.last()
                && full.len() <= above.len() + MAX_CORNER_COLUMNS
        };
        full.checked_sub(1).filter(has_corner).unwrap_or(full)
    }

    pub fn markdown(&self) -> String {
        self.flaw.iter().chain(&self.titles).map(|title| plain(title) + "\n\n").chain([table(&self.rows)]).collect()
    }
}
