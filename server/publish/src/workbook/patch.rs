//! Changes cells in a workbook. Every other part of the file is copied as it is.

use std::collections::BTreeMap;

use emendo_documents::{Links, links_part};
use roxmltree::Node;
use serde_json::{Map, Value};

use super::cell::{Cell, Content, Style};
use super::formats::Formats;
use super::place::{Area, Place};
use super::sheet::{Patcher, is_true};
use crate::package::Package;
use crate::xml::{self, Edits, attribute, child, children};
use crate::{Made, Result, refuse};

const MAX_CELLS: usize = 100_000;
/// What follows `calcPr` in a workbook part.
const AFTER_CALCULATION: &str = "oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr webPublishObjects extLst";

pub fn patch(bytes: &[u8], sheet: Option<&str>, cells: &Map<String, Value>) -> Result<Made> {
    let mut cells = spread(cells)?;
    let text_like_formula = cells.iter().find(|(_, cell)| cell.looks_like_a_formula());
    let mut notes = Vec::from_iter(text_like_formula.map(|(place, _)| super::note_on_text(&place.to_string())));
    qualify_functions(&mut cells)?;
    let mut package = Package::open(bytes)?;
    let book_part = package.main_part()?.ok_or("It is not a workbook.")?;
    let (book_text, related) = (package.text(&book_part)?, package.links(&book_part)?);
    let book = xml::parse(&book_text)?;
    let (mut parts, mut sheets) = (Vec::new(), Vec::new());
    for entry in child(book.root_element(), "sheets").into_iter().flat_map(|all| children(all, "sheet")) {
        if let Some(part) =
            related.target(entry, "id").filter(|part| related.of_kind("worksheet").any(|it| it == *part))
        {
            sheets.push((attribute(entry, "name").unwrap_or_default().to_owned(), package.text(part)?));
            parts.push(part);
        }
    }
    let is_meant = |name: &str| sheet.map_or(sheets.len() == 1, |sheet| sheet.to_lowercase() == name.to_lowercase());
    let Some(index) = sheets.iter().position(|sheet| is_meant(&sheet.0)) else {
        refuse!("Give `sheet` as one of: {}.", sheets.iter().map(|sheet| &*sheet.0).collect::<Vec<_>>().join(", "))
    };
    check_tables(&mut package, parts[index], &cells)?;

    let styles_part = related.of_kind("styles").next();
    let styles_text = styles_part.map_or(Ok("<styleSheet/>".into()), |part| package.text(part))?;
    let styles = xml::parse(&styles_text)?;
    let counts_from_1904 =
        child(book.root_element(), "workbookPr").and_then(|it| attribute(it, "date1904")).is_some_and(is_true);
    let mut patcher =
        Patcher { formats: Formats::new(styles.root_element()), counts_from_1904, replaced_formulas: Vec::new() };
    sheets[index].1 = patcher.sheet(&sheets[index].1, &cells)?;
    if let Some((part, text)) = styles_part.zip(patcher.formats.finish()?) {
        package.set(part, text);
    }
    if let Some(first) = patcher.replaced_formulas.first() {
        notes.push(format!("{} of the cells held a formula before, such as {first}.", patcher.replaced_formulas.len()));
        drop_calculation_order(&mut package, &book_part, &related)?;
    }
    let outdated = super::stale::drop_results(&mut sheets, (index, cells.keys().copied().collect()))?;
    if !outdated.is_empty() || cells.values().any(|cell| matches!(cell.content, Content::Formula(_))) {
        notes.push("New formulas, and those that use these cells, have no value until the workbook is opened.".into());
        package.set(&book_part, calculating_on_load(book.root_element()));
    }
    for index in outdated.into_iter().chain([index]) {
        package.set(parts[index], sheets[index].1.clone());
    }
    Ok(Made { bytes: package.finish()?, notes })
}

fn spread(given: &Map<String, Value>) -> Result<BTreeMap<Place, Cell>> {
    fn listed(value: &Value) -> &[Value] {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
    }
    let mut cells = BTreeMap::new();
    for (name, value) in given {
        let start =
            Place::parse(name).ok_or_else(|| format!("{name} is not a cell like B2. The sheet goes in `sheet`."))?;
        let rows = if listed(value).iter().any(Value::is_array) { listed(value) } else { std::slice::from_ref(value) };
        for (row, values) in (start.row..).zip(rows) {
            for (column, value) in (start.column..).zip(listed(values)) {
                let place = Place { row, column };
                if !place.exists() || cells.len() == MAX_CELLS {
                    refuse!("The cells from {name} run past the sheet's edge, or are over {MAX_CELLS}.");
                }
                let cell = Cell::of(value).map_err(|error| format!("{place}: {error}"))?;
                if cell.style != (Style { format: cell.style.format.clone(), ..Style::default() }) {
                    refuse!("{place}: a patched cell keeps its look. Only its `format` can be set.");
                }
                cells.insert(place, cell);
            }
        }
    }
    if cells.is_empty() { Err("Give the `cells` to change.".into()) } else { Ok(cells) }
}

/// A file names newer functions as `_xlfn.XLOOKUP`. The library knows which, and tells only by writing them.
fn qualify_functions(cells: &mut BTreeMap<Place, Cell>) -> Result<()> {
    let formulas = cells
        .values_mut()
        .filter_map(|cell| if let Content::Formula(text) = &mut cell.content { Some(text) } else { None });
    let (formulas, mut workbook) = (formulas.collect::<Vec<_>>(), rust_xlsxwriter::Workbook::new());
    if formulas.is_empty() {
        return Ok(());
    }
    let sheet = workbook.add_worksheet();
    for (row, formula) in (0..).zip(&formulas) {
        sheet.write_formula(row, 0, formula.as_str())?;
    }
    let text = Package::open(&workbook.save_to_buffer()?)?.text("xl/worksheets/sheet1.xml")?;
    let tree = xml::parse(&text)?;
    for (formula, written) in formulas.into_iter().zip(tree.descendants().filter(|node| node.tag_name().name() == "f"))
    {
        *formula = written.text().unwrap_or_default().into();
    }
    Ok(())
}

/// A table keeps its own copy of its headers, and Excel calls the file damaged if they differ.
fn check_tables(package: &mut Package, sheet: &str, cells: &BTreeMap<Place, Cell>) -> Result<()> {
    for table in package.links(sheet)?.of_kind("table") {
        let text = package.text(table)?;
        let tree = xml::parse(&text)?;
        let area = attribute(tree.root_element(), "ref").and_then(Area::parse);
        if let Some(area) = area.filter(|_| attribute(tree.root_element(), "headerRowCount") != Some("0"))
            && let Some(place) = cells.keys().find(|place| place.row == area.0.row && area.holds(**place))
        {
            refuse!("{place} names a column of the table {area}, and formulas may use that name. Rename it in Excel.");
        }
    }
    Ok(())
}

/// The list must name only cells with formulas. Excel makes it anew.
fn drop_calculation_order(package: &mut Package, book: &str, related: &Links) -> Result<()> {
    let Some(part) = related.of_kind("calcChain").next() else { return Ok(()) };
    package.remove(part);
    let names_it = |node: &Node| {
        attribute(*node, "Type").is_some_and(|kind| kind.ends_with("/calcChain"))
            || attribute(*node, "PartName").is_some_and(|name| name.eq_ignore_ascii_case(&format!("/{part}")))
    };
    for list in [&*links_part(book), "[Content_Types].xml"] {
        package.change(list, |text| {
            let (tree, mut edits) = (xml::parse(text)?, Edits::default());
            tree.descendants().filter(names_it).for_each(|node| edits.replace(node, ""));
            Ok(edits.apply(text))
        })?;
    }
    Ok(())
}

fn calculating_on_load(book: Node) -> String {
    let (mut edits, new) = (Edits::default(), format!("<{}calcPr fullCalcOnLoad=\"1\"/>", xml::prefix(book)));
    let later = book.children().find(|node| AFTER_CALCULATION.split(' ').any(|name| name == node.tag_name().name()));
    match (child(book, "calcPr"), later) {
        (Some(settings), _) => edits.set(settings, "fullCalcOnLoad", 1),
        (None, Some(later)) => edits.insert_before(later, new),
        (None, None) => edits.append(book, &new),
    }
    edits.apply(book.document().input_text())
}
