//! A CSV file or a workbook as tables in memory, so that SQL can ask about it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use emendo_documents::{Delimited, Sheet, Value, delimited, is_delimited, is_workbook, read_bytes};
use emendo_locale::tr;
use rusqlite::types::Value as Stored;
use rusqlite::{Connection, params_from_iter};

use crate::notation::{self, Mark, Reading};
use crate::{Dialect, Result, quoted, said};

const CSV_TABLE: &str = "data";
const INTEGERS: &str = "whole numbers are INTEGER, so divide as a * 1.0 / b";

type Rows = Vec<Vec<Value>>;

/// `None` for any other file. `notes` gets what was assumed.
pub fn tables(path: &Path, scratch: &Path, notes: &mut Vec<String>) -> Result<Option<Connection>> {
    let (tables, usual): (Vec<(String, Rows)>, _) = if is_delimited(path) {
        let text = emendo_workspace::text_of(&read_bytes(path)?);
        let text = text.ok_or_else(|| tr!("The file is not text.", "该文件不是文本。"))?;
        let Delimited { delimiter, rows, flaw, .. } = delimited(&text);
        flaw.map_or(Ok(()), Err)?;
        let rows = rows.into_iter().map(|row| row.into_iter().map(Value::Text).collect()).collect();
        // Spreadsheets use semicolons where the comma is the decimal mark.
        (vec![(CSV_TABLE.into(), rows)], if delimiter == b';' { Mark::Comma } else { Mark::Point })
    } else if is_workbook(path) {
        (emendo_documents::sheets(path, scratch)?.into_iter().map(|sheet| rows_of(sheet, notes)).collect(), Mark::Point)
    } else {
        return Ok(None);
    };
    let (connection, mut names) = (Connection::open_in_memory().map_err(said)?, Vec::new());
    connection.execute_batch("BEGIN").map_err(said)?;
    for (name, rows) in tables.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        names.push(quoted(&name, Dialect::Sqlite));
        add(&connection, &name, rows, usual, notes).map_err(said)?;
    }
    connection.execute_batch("COMMIT").map_err(said)?;
    notes.push(format!("loaded into SQLite as {}", names.join(", ")));
    Ok(Some(connection))
}

/// From its heading on, without empty rows and columns.
fn rows_of(mut sheet: Sheet, notes: &mut Vec<String>) -> (String, Rows) {
    if let count @ 1.. = sheet.valueless_formulas() {
        notes.push(format!(
            "{count} formulas in {} have no saved value and count as NULL, so totals may be wrong until a spreadsheet program has saved the file",
            sheet.name
        ));
    }
    sheet.repeat_merged_labels();
    let mut rows = BTreeMap::<u32, BTreeMap<u32, Value>>::new();
    for ((row, column), value) in sheet.values {
        let value = if let Value::Text(text) = value { Value::Text(text.trim().into()) } else { value };
        rows.entry(row).or_default().insert(column, value);
    }
    let heading = Delimited::heading_row(rows.values().map(|row| row.keys().map(|&column| column as usize).collect()));
    let columns: BTreeSet<u32> = rows.values().skip(heading).flat_map(BTreeMap::keys).copied().collect();
    let filled = |mut row: BTreeMap<u32, Value>| columns.iter().map(|at| row.remove(at).unwrap_or_default()).collect();
    (sheet.name, rows.into_values().skip(heading).map(filled).collect())
}

fn add(
    connection: &Connection,
    table: &str,
    mut rows: Rows,
    usual: Mark,
    notes: &mut Vec<String>,
) -> rusqlite::Result<()> {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    rows.iter_mut().for_each(|row| row.resize(width, Value::Empty));
    let is_number = |value: &Value| Mark::Point.number(&value.to_string()).is_some();
    let heading = if rows[0].iter().all(is_number) { vec![Value::Empty; width] } else { rows.remove(0) };
    let texts = |column: usize| {
        rows.iter().filter_map(move |row| match &row[column] {
            Value::Text(text) => Some(&**text),
            _ => None,
        })
    };
    let usual = notation::evident_mark((0..width).flat_map(texts)).unwrap_or(usual);
    let (mut taken, mut definitions, mut readings) = (HashSet::new(), Vec::new(), Vec::new());
    let mut has_integers = false;
    for (column, title) in heading.iter().enumerate() {
        let mut name = title.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        while name.is_empty() || !taken.insert(name.to_lowercase()) {
            name = format!("{}_{}", if name.is_empty() { "column" } else { &name }, column + 1);
        }
        let numbers = rows.iter().filter(|row| matches!(row[column], Value::Number(_))).count();
        let texts: Vec<&str> = texts(column).collect();
        let reading = match numbers == 0 && notation::are_versions(&name, &texts) {
            true => Reading { mark: None, doubt: Some(notation::VERSIONS.into()) },
            false => notation::of_column(&texts, numbers, usual),
        };
        let forms = notation::date_forms(&texts);
        notes.extend(
            (forms.len() > 1)
                .then(|| format!("{name}: is text, since its dates could have the day or the month first")),
        );
        notes.extend(reading.doubt.map(|doubt| format!("{name}: {doubt}")));
        let is_whole = |row: &Vec<Value>| !matches!(stored(row[column].clone(), (reading.mark, None)), Stored::Real(number) if number.fract() != 0.0);
        let kind = reading.mark.map_or("TEXT", |_| if rows.iter().all(is_whole) { "INTEGER" } else { "REAL" });
        has_integers |= kind == "INTEGER";
        definitions.push(format!("{} {kind}", quoted(&name, Dialect::Sqlite)));
        readings.push((reading.mark, forms.first().copied().filter(|_| forms.len() == 1)));
    }
    if has_integers && !notes.iter().any(|note| note == INTEGERS) {
        notes.push(INTEGERS.into());
    }
    // Under a total there may be a line or two that say who made the table.
    let mut labels =
        rows.iter().rev().take(3).filter_map(|row| row.iter().map(Value::to_string).find(|cell| !cell.is_empty()));
    if let Some(label) = labels.find(|label| notation::is_total(label)) {
        notes.push(format!("a row at the end of {table} is {label:?}. It counts as data unless a query leaves it out"));
    }
    let table = quoted(table, Dialect::Sqlite);
    connection.execute_batch(&format!("CREATE TABLE {table} ({})", definitions.join(", ")))?;
    let mut insert = connection.prepare(&format!("INSERT INTO {table} VALUES ({})", vec!["?"; width].join(", ")))?;
    for row in rows {
        insert.execute(params_from_iter(
            row.into_iter().zip(&readings).map(|(value, reading)| stored(value, *reading)),
        ))?;
    }
    Ok(())
}

fn stored(value: Value, (mark, date_form): (Option<Mark>, Option<&str>)) -> Stored {
    match (value, mark) {
        (Value::Empty, _) => Stored::Null,
        (Value::Text(text), _) if text.is_empty() => Stored::Null,
        (Value::Number(number), Some(_)) => Stored::Real(number),
        (Value::Text(text), Some(mark)) => mark.number(&text).map_or(Stored::Null, Stored::Real),
        (Value::Text(text), None) => Stored::Text(
            date_form.map_or_else(|| notation::iso_date(&text), |form| notation::date_as(form, &text)).unwrap_or(text),
        ),
        (number, None) => Stored::Text(number.to_string()),
    }
}
