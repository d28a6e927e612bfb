//! Data from a CSV file.

use emendo_data::notation::{self, Mark};
use emendo_documents::{Delimited, delimited};
use serde_json::{Number, Value};

use crate::{Result, refuse};

const MAX_CELLS: usize = 1_000_000;

pub struct Table {
    /// The first is the heading.
    pub rows: Vec<Vec<Value>>,
    pub notes: Vec<String>,
    mark: Mark,
}

impl Table {
    /// A field is a number only if nothing is lost by that: "007", "+86", "$5" and an 18-digit id stay text.
    pub fn read(text: &str) -> Result<Self> {
        let Delimited { delimiter, titles, rows, flaw } = delimited(text);
        if let Some(flaw) = flaw {
            refuse!("{flaw}");
        }
        if rows.iter().map(Vec::len).sum::<usize>() > MAX_CELLS {
            refuse!("The file has over {MAX_CELLS} cells. Filter or sum it first.");
        }
        let fields = || rows.iter().skip(1).flatten().map(String::as_str);
        let evident = notation::evident_mark(fields());
        let mark = evident.unwrap_or(if delimiter == b';' { Mark::Comma } else { Mark::Point });
        let is_bare =
            |field: &str| field.trim_start_matches('-').chars().all(|c| c.is_ascii_digit() || ".,".contains(c));
        let numbers: Vec<&str> = fields().filter(|field| is_bare(field) && mark.number(field).is_some()).collect();
        let mut notes = Vec::from_iter(notation::of_column(&numbers, 0, mark).doubt);
        notes
            .extend(titles.first().map(|title| format!("The lines above the table were left out, from {title:?} on.")));
        let mut are_labels = Vec::new();
        for (column, name) in rows.first().into_iter().flatten().enumerate() {
            let cells = rows.iter().skip(1).filter_map(|row| row.get(column));
            let given: Vec<&str> = cells.map(String::as_str).filter(|cell| !cell.is_empty()).collect();
            let are_versions = notation::are_versions(name, &given);
            notes.extend(are_versions.then(|| format!("{name} {}.", notation::VERSIONS)));
            are_labels.push(are_versions || notation::are_months(given.into_iter()));
        }
        let could_count = |row: usize, column: usize| row > 0 && are_labels.get(column) != Some(&true);
        let value =
            |could_count: bool, field: &String| match number(mark, field).filter(|_| could_count && is_bare(field)) {
                Some(number) => Value::Number(number),
                None if field.is_empty() => Value::Null,
                None => field.as_str().into(),
            };
        let rows = rows.iter().enumerate().map(|(at, row)| {
            row.iter().enumerate().map(|(column, field)| value(could_count(at, column), field)).collect()
        });
        Ok(Self { rows: rows.collect(), notes, mark })
    }

    /// Also of "12%", "¥30" and "(7.5)".
    pub(crate) fn amount(&self, cell: &Value) -> Option<Number> {
        cell.as_number().cloned().or_else(|| number(self.mark, cell.as_str()?.trim_end_matches('%')))
    }
}

fn number(mark: Mark, text: &str) -> Option<Number> {
    let number = mark.number(text).filter(|_| text.contains(char::is_numeric))?;
    if number.fract() == 0.0 && number.abs() < 1e15 { Some((number as i64).into()) } else { Number::from_f64(number) }
}

/// As it would be read out, with no quotes.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_are_read_as_their_file_writes_them_and_ids_stay_text() {
        let table = Table::read("Report\n\nid;2027;tel\n007;1.200;+86\n;;\n110101199003074518;-3,5;1e5\n").unwrap();
        let expected = json!([["id", "2027", "tel"], ["007", 1200, "+86"], ["110101199003074518", -3.5, "1e5"]]);
        assert_eq!((json!(table.rows), table.notes.len()), (expected, 1));
        assert_eq!(json!(Table::read("month,n\n2024.10,1.50\n").unwrap().rows[1]), json!(["2024.10", 1.5]));
    }

    #[test]
    fn versions_stay_apart_and_prices_stay_numbers() {
        let table =
            Table::read("a,b,c,API version,d,e\n1.10,1.10,1.10,1.10,1.10,1.10\n1.1,1.9,1.2.3,2,1.90,1.1\n,,,,,3.00\n")
                .unwrap();
        assert_eq!((json!(table.rows[1]), table.notes.len()), (json!(["1.10", "1.10", "1.10", "1.10", 1.1, 1.1]), 4));
    }
}
