//! Formulas whose stored results a patch has outdated. LibreOffice and most readers would go on showing those.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use roxmltree::Node;

use super::place::{Area, Place};
use super::sheet::all_cells;
use crate::Result;
use crate::xml::{self, Edits, attribute, child};

/// After so many, the rest count as outdated.
const MAX_ROUNDS: usize = 30;
/// A string, an error, a number, or a name with its sheet and perhaps a bracket.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#""[^"]*"|#[A-Z/0]+[!?]?|(?:('(?:[^']|'')+'|[\w.:]+)!)?([$\w.]+(?::[$\w.]+)?)(\(|\[)?|([\[:#])"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// A range on the sheet of that index.
type Input = (usize, Area);

struct Formula {
    sheet: usize,
    /// The cells that hold its results: more than its own, for an array or a data table.
    fills: Vec<Place>,
    /// `None` if they cannot be told, as with a name or `INDIRECT`.
    inputs: Option<Vec<Input>>,
}

/// Takes each sheet's name and XML, and drops from that the results that may depend on the `changed` cells of one.
/// Returns the indices of the sheets that lost any.
pub(super) fn drop_results(sheets: &mut [(String, String)], changed: (usize, Vec<Place>)) -> Result<Vec<usize>> {
    let names: Vec<String> = sheets.iter().map(|sheet| sheet.0.to_lowercase()).collect();
    let mut waiting = Vec::new();
    for (sheet, (_, text)) in sheets.iter().enumerate().filter(|(_, sheet)| has_formulas(&sheet.1)) {
        waiting.extend(formulas(xml::parse(text)?.root_element(), sheet, &names));
    }
    // By column first, since most ranges are tall.
    let mut outdated: BTreeSet<_> = changed.1.iter().map(|place| (changed.0, place.column, place.row)).collect();
    let mut lost = vec![BTreeSet::new(); sheets.len()];
    for round in 0..=MAX_ROUNDS {
        let count = waiting.len();
        waiting.retain(|Formula { sheet, fills, inputs }| {
            let is_touched = |(sheet, Area(first, last)): &Input| match last.column - first.column {
                0..64 => (first.column..=last.column)
                    .any(|at| outdated.range((*sheet, at, first.row)..=(*sheet, at, last.row)).next().is_some()),
                _ => outdated.range((*sheet, first.column, 0)..=(*sheet, last.column, u32::MAX)).next().is_some(),
            };
            let is_outdated = round == MAX_ROUNDS || inputs.as_ref().is_none_or(|inputs| inputs.iter().any(is_touched));
            if is_outdated {
                outdated.extend(fills.iter().map(|place| (*sheet, place.column, place.row)));
                lost[*sheet].extend(fills.iter().copied());
            }
            !is_outdated
        });
        if waiting.len() == count {
            break;
        }
    }
    let mut touched = Vec::new();
    for (sheet, (_, text)) in sheets.iter_mut().enumerate().filter(|(sheet, _)| !lost[*sheet].is_empty()) {
        let (tree, mut edits) = (xml::parse(text)?, Edits::default());
        for (_, cell) in all_cells(tree.root_element()).filter(|(place, _)| lost[sheet].contains(place)) {
            child(cell, "v").inspect(|result| edits.replace(*result, ""));
        }
        touched.extend((!edits.is_empty()).then_some(sheet));
        *text = edits.apply(text);
    }
    Ok(touched)
}

fn has_formulas(sheet: &str) -> bool {
    ["<f>", "<f ", ":f>", ":f "].iter().any(|tag| sheet.contains(tag))
}

fn formulas(root: Node, sheet: usize, names: &[String]) -> Vec<Formula> {
    let (mut found, mut shared) = (Vec::new(), std::collections::HashMap::new());
    let by_column = LazyCell::new(|| BTreeSet::from_iter(all_cells(root).map(|(place, _)| (place.column, place.row))));
    for (place, cell) in all_cells(root) {
        let Some(formula) = child(cell, "f") else { continue };
        let kind = attribute(formula, "t");
        let written = formula.text().filter(|text| !text.is_empty());
        let (text, origin) = match (attribute(formula, "si").filter(|_| kind == Some("shared")), written) {
            (Some(id), Some(text)) => *shared.entry(id).or_insert((Some(text), place)),
            (Some(id), None) => shared.get(id).copied().unwrap_or((None, place)),
            (None, text) => (text, place),
        };
        let mut fills = vec![place];
        let spread = attribute(formula, "ref").filter(|_| matches!(kind, Some("array" | "dataTable")));
        if let Some(Area(first, last)) = spread.and_then(Area::parse) {
            let within = (first.column..=last.column).flat_map(|at| by_column.range((at, first.row)..=(at, last.row)));
            fills.extend(within.map(|&(column, row)| Place { row, column }));
        }
        found.push(Formula { sheet, fills, inputs: text.and_then(|text| inputs(text, sheet, names, origin, place)) });
    }
    found
}

/// Of a formula that was written at `origin` and filled to `place`.
fn inputs(formula: &str, sheet: usize, names: &[String], origin: Place, place: Place) -> Option<Vec<Input>> {
    let mut inputs = Vec::new();
    for token in TOKEN.captures_iter(formula) {
        token.get(4).is_none().then_some(())?;
        let Some(word) = token.get(2).map(|word| word.as_str().to_ascii_uppercase()) else { continue };
        match token.get(3).map(|bracket| bracket.as_str()) {
            Some("(")
                if !["INDIRECT", "OFFSET"].contains(&&*word)
                    && !word.contains(':')
                    && !word.contains("ANCHORARRAY") =>
            {
                continue;
            }
            Some(_) => return None,
            None if word.parse::<f64>().is_ok() || word == "TRUE" || word == "FALSE" => continue,
            None => {}
        }
        let mut area = Area::parse(&word).filter(|_| word.contains(':') || Place::parse(&word).is_some())?;
        // It covers the range both where it was and where it has moved to, so `$` need not be looked at.
        for corner in [area.0, area.1].into_iter().filter(|_| place != origin) {
            let (row, column) = (corner.row.saturating_add(place.row), corner.column.saturating_add(place.column));
            area =
                area.with(Place { row: row.saturating_sub(origin.row), column: column.saturating_sub(origin.column) });
        }
        let named = token.get(1).map(|name| name.as_str().trim_matches('\'').replace("''", "'").to_lowercase());
        inputs.push((named.map_or(Some(sheet), |name| names.iter().position(|known| *known == name))?, area));
    }
    Some(inputs)
}
