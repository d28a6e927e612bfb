//! One sheet's XML: where its cells are, and putting new ones in.

use std::collections::BTreeMap;

use roxmltree::Node;

use super::cell::{Cell, Content, date_format};
use super::formats::Formats;
use super::place::{Area, Place};
use crate::xml::{self, Edits, attribute, child, children};
use crate::{Result, refuse};

pub(super) fn is_true(value: &str) -> bool {
    matches!(value, "1" | "true")
}

/// Row by row.
pub(super) fn all_cells<'a, 'i>(sheet: Node<'a, 'i>) -> impl Iterator<Item = (Place, Node<'a, 'i>)> {
    rows(sheet).into_iter().flat_map(|(number, row)| cells(number, row))
}

/// With their numbers. A row or cell with no address follows the one before it.
fn rows<'a, 'i>(sheet: Node<'a, 'i>) -> BTreeMap<u32, Node<'a, 'i>> {
    let mut next = 0u32;
    let numbered = |row| {
        let number = attribute(row, "r").and_then(|number| number.parse::<u32>().ok()?.checked_sub(1)).unwrap_or(next);
        next = number.saturating_add(1);
        (number, row)
    };
    child(sheet, "sheetData").into_iter().flat_map(|data| children(data, "row")).map(numbered).collect()
}

fn cells<'a, 'i>(number: u32, row: Node<'a, 'i>) -> BTreeMap<Place, Node<'a, 'i>> {
    let mut next = 0;
    let placed = |cell| {
        let column = attribute(cell, "r").and_then(Place::parse).map_or(next, |place| place.column);
        next = column + 1;
        (Place { row: number, column }, cell)
    };
    children(row, "c").map(placed).collect()
}

pub(super) struct Patcher<'a, 'i> {
    pub formats: Formats<'a, 'i>,
    pub counts_from_1904: bool,
    pub replaced_formulas: Vec<Place>,
}

impl Patcher<'_, '_> {
    pub fn sheet(&mut self, text: &str, new: &BTreeMap<Place, Cell>) -> Result<String> {
        let tree = xml::parse(text)?;
        let root = tree.root_element();
        let (data, rows) = (child(root, "sheetData").ok_or("The sheet is damaged.")?, rows(root));
        check_ties(root, new)?;
        let (x, mut edits, mut last_rows) = (xml::prefix(data), Edits::default(), String::new());
        for in_row in Vec::from_iter(new).chunk_by(|a, b| a.0.row == b.0.row) {
            let number = in_row[0].0.row;
            let row = rows.get(&number).copied();
            let (old, mut last_cells) = (row.map(|row| cells(number, row)).unwrap_or_default(), String::new());
            for &(&place, cell) in in_row {
                let written = self.cell(x, place, cell, style_at(root, row, old.get(&place).copied(), place))?;
                match old.range(place..).next() {
                    Some((at, old)) if *at == place => {
                        self.replaced_formulas.extend(child(*old, "f").map(|_| place));
                        edits.replace(*old, written);
                    }
                    Some((_, next)) => edits.insert_before(*next, written),
                    None => last_cells += &written,
                }
            }
            let whole = || format!("<{x}row r=\"{}\">{last_cells}</{x}row>", number + 1);
            match (row, rows.range(number..).next()) {
                (Some(row), _) => edits.append(row, &last_cells),
                (None, Some((_, next))) => edits.insert_before(*next, whole()),
                (None, None) => last_rows += &whole(),
            }
        }
        edits.append(data, &last_rows);
        if let Some(dimension) = child(root, "dimension")
            && let Some(area) = attribute(dimension, "ref").and_then(Area::parse)
        {
            edits.set(dimension, "ref", new.keys().fold(area, |area, place| area.with(*place)));
        }
        Ok(edits.apply(text))
    }

    fn cell(&mut self, x: &str, place: Place, cell: &Cell, mut style: usize) -> Result<String> {
        let mut format = cell.style.format.as_deref();
        let value = |value: f64| format!("<{x}v>{value}</{x}v>");
        let (kind, inside) = match &cell.content {
            Content::Empty => ("", String::new()),
            Content::Number(number) => ("", value(*number)),
            Content::Truth(truth) => (" t=\"b\"", value(u8::from(*truth).into())),
            Content::Formula(text) => ("", format!("<{x}f>{}</{x}f>", xml::escape(text))),
            Content::Text(text) => {
                (" t=\"inlineStr\"", format!("<{x}is><{x}t xml:space=\"preserve\">{}</{x}t></{x}is>", cell_text(text)))
            }
            Content::Date(days) => {
                format = format.or(self.formats.is_general(style).then(|| date_format(*days)));
                let days = days - if self.counts_from_1904 { 1462.0 } else { 0.0 };
                if days < 0.0 {
                    refuse!("{place}: this workbook's dates begin in 1904.");
                }
                ("", value(days))
            }
        };
        if let Some(code) = format {
            style = self.formats.with(style, code);
        }
        Ok(format!("<{x}c r=\"{place}\" s=\"{style}\"{kind}>{inside}</{x}c>"))
    }
}

/// Refuses a cell that others hang on, or that nobody would see.
fn check_ties(sheet: Node, new: &BTreeMap<Place, Cell>) -> Result<()> {
    for node in sheet.descendants().filter(|node| matches!(node.tag_name().name(), "mergeCell" | "f")) {
        let Some(area) = attribute(node, "ref").and_then(Area::parse).filter(|area| area.0 != area.1) else { continue };
        let inside: Vec<Place> =
            new.range(area.0..=area.1).map(|(place, _)| *place).filter(|place| area.holds(*place)).collect();
        let count = u64::from(area.1.row - area.0.row + 1) * u64::from(area.1.column - area.0.column + 1);
        let is_partly_changed = !inside.is_empty() && (inside.len() as u64) < count;
        let own = node.parent().and_then(|cell| attribute(cell, "r")).and_then(Place::parse).unwrap_or(area.0);
        match attribute(node, "t") {
            Some("shared") if is_partly_changed && inside.contains(&own) => {
                refuse!("{own} holds the formula that is filled into {area}. Give all of those cells.")
            }
            Some("array" | "dataTable") if is_partly_changed => {
                refuse!("{area} is one array formula. Give all of its cells.")
            }
            None if inside.iter().any(|place| *place != area.0 && !matches!(new[place].content, Content::Empty)) => {
                refuse!("The cells {area} are merged, and only {} shows. Change that one.", area.0)
            }
            _ => {}
        }
    }
    Ok(())
}

/// A new cell looks as its row or its column does.
fn style_at(sheet: Node, row: Option<Node>, old: Option<Node>, place: Place) -> usize {
    let is_column = |column: &Node| {
        let bound = |name| attribute(*column, name).and_then(|it| it.parse().ok()).unwrap_or(0);
        (bound("min")..=bound("max")).contains(&(place.column + 1))
    };
    let of_column = || attribute(children(child(sheet, "cols")?, "col").find(is_column)?, "style")?.parse().ok();
    let styled = old.or(row.filter(|row| attribute(*row, "customFormat").is_some_and(is_true)));
    styled.map_or_else(of_column, |node| attribute(node, "s")?.parse().ok()).unwrap_or(0)
}

/// A sheet writes what XML cannot hold as `_x0001_`, so text that looks like that is escaped too.
fn cell_text(text: &str) -> String {
    let written = |(at, c): (usize, char)| {
        let looks_escaped = text[at..].starts_with("_x") && text.as_bytes().get(at + 6) == Some(&b'_');
        if looks_escaped || c == '\r' || !xml::allows(c) { format!("_x{:04X}_", u32::from(c)) } else { c.into() }
    };
    xml::escape(&text.char_indices().map(written).collect::<String>())
}
