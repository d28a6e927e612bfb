//! Workbooks. A sheet is a table with its row numbers and column letters, so that formulas can be followed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};
use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, open_workbook_auto_from_rs};
use emendo_locale::one_line;
use serde::{Deserialize, Serialize};

use crate::convert::{MAX_TEXT_BYTES, modern};
use crate::markdown::cell;
use crate::programs::Programs;
use crate::{Result, damaged, locked};

const MAX_MERGES_LISTED: usize = 50;

#[derive(Clone, Copy, Default, Hash, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cells {
    #[default]
    Values,
    Formulas,
    Both,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Empty,
    Number(f64),
    /// Dates are text, in ISO 8601.
    Text(String),
}

pub struct Sheet {
    pub name: String,
    /// By row and column, counted from 0. Only those that hold something.
    pub values: BTreeMap<(u32, u32), Value>,
    formulas: BTreeMap<(u32, u32), String>,
    merged: Vec<Dimensions>,
    is_hidden: bool,
}

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

/// For a worker: a bad file can exhaust the process.
pub fn sheets(path: &Path, scratch: &Path) -> Result<Vec<Sheet>> {
    read(&mut open(&modern(path, Programs { scratch, has_consent: false })?.1)?)
}

pub fn markdown(bytes: &[u8], cells: Cells) -> Result<String> {
    let (mut book, mut text) = (open(bytes)?, String::new());
    read(&mut book)?.iter().for_each(|sheet| sheet.write(cells, &mut text));
    if cells != Cells::Values {
        let names = book.defined_names().iter().filter(|(name, _)| !name.starts_with("_xl"));
        text.extend(names.map(|(name, range)| format!("[The name {name} stands for {range}]\n")));
    }
    Ok(text)
}

fn open(bytes: &[u8]) -> Result<Book<'_>> {
    open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|error| match Xls::new(Cursor::new(bytes)) {
        Err(XlsError::Password) => locked(),
        _ => damaged(error),
    })
}

fn read(book: &mut Book) -> Result<Vec<Sheet>> {
    let listed = book.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let read = |listed: calamine::Sheet| {
        let (values, formulas, merged) = Default::default();
        let is_hidden = listed.visible != SheetVisible::Visible;
        let mut sheet = Sheet { name: listed.name, values, formulas, merged, is_hidden };
        sheet.fill(book).map(|()| sheet).map_err(damaged)
    };
    listed.map(read).collect()
}

impl Sheet {
    /// How many formulas have no saved value. One that gives empty text is among them.
    pub fn valueless_formulas(&self) -> usize {
        self.formulas.keys().filter(|place| !self.values.contains_key(place)).count()
    }

    /// Gives each row the label that is merged over it. A number is not repeated, as it would be summed twice.
    pub fn repeat_merged_labels(&mut self) {
        let rows: BTreeSet<u32> = self.values.keys().map(|place| place.0).collect();
        for range in self.merged.iter().filter(|range| range.start.0 < range.end.0 && range.start.1 == range.end.1) {
            if let Some(label @ Value::Text(_)) = self.values.get(&range.start).cloned() {
                let below = rows.range(range.start.0 + 1..=range.end.0);
                self.values.extend(below.map(|&row| ((row, range.start.1), label.clone())));
            }
        }
    }

    fn fill(&mut self, book: &mut Book) -> std::result::Result<(), calamine::Error> {
        // Cell by cell: as a range, one stray cell in a far corner would take gigabytes.
        if let Sheets::Xlsx(book) = book {
            let mut cells = book.worksheet_cells_reader(&self.name)?;
            while let Some(cell) = cells.next_cell_with_formula()? {
                self.set(cell.pos, cell.value.into());
                self.formulas.extend(cell.formula.filter(|text| !text.is_empty()).map(|text| (cell.pos, text)));
            }
            drop(cells);
            self.merged = book.merge_cells_by_sheet_name(&self.name).unwrap_or_default();
            return Ok(());
        }
        let place = |start: Option<(u32, u32)>, row, column| {
            let (top, left) = start.unwrap_or_default();
            (top + row as u32, left + column as u32)
        };
        let values = book.worksheet_range(&self.name)?;
        values
            .used_cells()
            .for_each(|(row, column, value)| self.set(place(values.start(), row, column), value.clone()));
        let formulas = book.worksheet_formula(&self.name).unwrap_or_default();
        for (row, column, formula) in formulas.used_cells() {
            let formula = formula.trim_start_matches("of:").trim_start_matches('=');
            self.formulas.insert(place(formulas.start(), row, column), formula.into());
        }
        Ok(())
    }

    fn set(&mut self, place: (u32, u32), data: Data) {
        let value = match data {
            Data::Empty => return,
            Data::String(text) if text.trim().is_empty() => return,
            Data::Int(number) => Value::Number(number as f64),
            Data::Float(number) => Value::Number(number),
            Data::Bool(truth) => Value::Text(truth.to_string().to_uppercase()),
            Data::DateTime(time) => Value::Text(moment(time)),
            other => Value::Text(other.to_string()),
        };
        self.values.insert(place, value);
    }

    fn write(&self, cells: Cells, text: &mut String) {
        let _ =
            write!(text, "# {}\n\n{}", one_line(&self.name), if self.is_hidden { "[A hidden sheet]\n\n" } else { "" });
        let used = || self.values.keys().chain(self.formulas.keys()).copied();
        let (rows, columns): (BTreeSet<u32>, BTreeSet<u32>) = used().unzip();
        if rows.is_empty() {
            return text.push_str("[Empty]\n\n");
        }
        let letters: String = columns.iter().map(|&column| format!(" {} |", letters(column))).collect();
        let _ = writeln!(text, "| |{letters}\n{}|", "|---".repeat(columns.len() + 1));
        for row in rows {
            let _ = write!(text, "| {} |", u64::from(row) + 1);
            for place in columns.iter().map(|&column| (row, column)) {
                let shown = match (self.values.get(&place), self.formulas.get(&place), cells) {
                    (None, None, _) => String::new(),
                    (Some(value), None, _) | (Some(value), _, Cells::Values) => value.to_string(),
                    (Some(value), Some(formula), Cells::Both) => format!("{value} `={formula}`"),
                    // A workbook that a script wrote has no values for its formulas yet.
                    (_, Some(formula), _) => format!("`={formula}`"),
                };
                let _ = write!(text, " {} |", cell(&shown));
            }
            text.push('\n');
            if text.len() > MAX_TEXT_BYTES {
                return;
            }
        }
        if !self.merged.is_empty() {
            let (shown, rest) = self.merged.split_at(self.merged.len().min(MAX_MERGES_LISTED));
            let shown =
                Vec::from_iter(shown.iter().map(|range| format!("{}:{}", address(range.start), address(range.end))));
            let _ = writeln!(text, "\n[Merged: {}{}]", shown.join(", "), if rest.is_empty() { "" } else { ", …" });
        }
        text.push('\n');
    }
}

/// Numbers have the 15 digits that Excel shows.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => f.write_str(text),
            Self::Number(number) => match format!("{number:.14e}").parse().unwrap_or(*number) {
                number if number == 0.0 || (1e-7..1e21).contains(&number.abs()) => write!(f, "{number}"),
                number => write!(f, "{number:e}"),
            },
        }
    }
}

fn moment(time: calamine::ExcelDateTime) -> String {
    let (days, seconds) = (time.as_f64(), (time.as_f64().abs() * 86_400.0).round() as u64);
    if time.is_duration() || days < 1.0 {
        let sign = if days < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let clock =
        if seconds.is_multiple_of(86_400) { String::new() } else { format!(" {hour:02}:{minute:02}:{second:02}") };
    format!("{year:04}-{month:02}-{day:02}{clock}")
}

fn letters(column: u32) -> String {
    let before = (column / 26).checked_sub(1).map(letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

fn address((row, column): (u32, u32)) -> String {
    format!("{}{}", letters(column), u64::from(row) + 1)
}
