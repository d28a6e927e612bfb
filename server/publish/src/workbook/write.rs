//! A new workbook.

use rust_xlsxwriter::{Color, DocProperties, ExcelDateTime, Format, FormatAlign, FormatBorder, Workbook, Worksheet};
use serde::Deserialize;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::cell::{Cell, Content, Style, date, date_format};
use super::place::{Area, Place};
use crate::{Made, Result, refuse};

const MAX_CELLS: usize = 1_000_000;
/// In characters. Longer text wraps.
const MAX_WIDTH: usize = 60;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    name: Option<String>,
    #[serde(default)]
    pub rows: Vec<Vec<Value>>,
    /// A file whose rows the caller puts first.
    pub csv: Option<String>,
    /// Whether the first row names the columns. It does unless told.
    header: Option<bool>,
    #[serde(default)]
    columns: Vec<Option<Style>>,
    #[serde(default)]
    merge: Vec<String>,
}

pub fn write(sheets: &[Sheet]) -> Result<Made> {
    if sheets.is_empty() || sheets.iter().flat_map(|sheet| &sheet.rows).map(Vec::len).sum::<usize>() > MAX_CELLS {
        refuse!("A workbook needs a sheet, and takes {MAX_CELLS} cells at most.");
    }
    let (mut workbook, mut notes) = (Workbook::new(), Vec::new());
    workbook
        .set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_timestamp(crate::made_at())?));
    for sheet in sheets {
        let worksheet = workbook.add_worksheet();
        sheet.name.as_ref().map(|name| worksheet.set_name(name)).transpose()?;
        fill(worksheet, sheet, &mut notes)?;
    }
    Ok(Made { bytes: workbook.save_to_buffer()?, notes })
}

fn fill(worksheet: &mut Worksheet, sheet: &Sheet, notes: &mut Vec<String>) -> Result<()> {
    // With a result of 0, LibreOffice would show that and not calculate.
    worksheet.set_formula_result_default("");
    let mut merged = Vec::new();
    for name in &sheet.merge {
        let area = Area::parse(name)
            .filter(|it| u64::from(it.1.row - it.0.row + 1) * u64::from(it.1.column - it.0.column + 1) <= 10_000);
        let area @ Area(first, last) =
            area.ok_or_else(|| format!("{name} is not a range like A1:C1, of up to 10,000 cells."))?;
        worksheet.merge_range(first.row, first.column as u16, last.row, last.column as u16, "", &Format::new())?;
        merged.push(area);
    }
    let has_header = sheet.header.unwrap_or(true) && !sheet.rows.is_empty();
    let (mut widths, plain) = (vec![6; sheet.rows.iter().map(Vec::len).max().unwrap_or(0)], Style::default());
    let style_of = |column: usize| sheet.columns.get(column).and_then(Option::as_ref).unwrap_or(&plain);
    for (row, values) in sheet.rows.iter().enumerate() {
        for (column, value) in values.iter().enumerate() {
            let place = Place { row: row as u32, column: column as u32 };
            if !place.exists() {
                refuse!("A sheet has 1,048,576 rows and 16,384 columns.");
            }
            let is_header = has_header && row == 0;
            let merge = merged.iter().find(|area| area.holds(place));
            let mut write = || {
                let cell = Cell::of(value)?;
                if let Some(area) = merge.filter(|area| area.0 != place && !value.is_null() && *value != "") {
                    refuse!("It would be hidden in the merged cells {area}. Make it null.");
                } else if cell.looks_like_a_formula() && notes.is_empty() {
                    notes.push(super::note_on_text(&place.to_string()));
                }
                put(worksheet, place, cell, if is_header { None } else { Some(style_of(column)) })
            };
            let width = write().map_err(|error| format!("{}!{place}: {error}", worksheet.name()))?;
            if merge.is_none() {
                // A header also holds its filter's button.
                widths[column] = widths[column].max(width + if is_header { 4 } else { 0 });
            }
        }
    }
    let room =
        |column: usize| style_of(column).width.unwrap_or(widths[column].min(MAX_WIDTH) as f64 + 2.0).clamp(1.0, 255.0);
    for column in 0..widths.len() {
        worksheet.set_column_width(column as u16, room(column))?;
    }
    if has_header {
        worksheet.set_row_height(0, 22)?;
    }
    // LibreOffice does not make a row taller for its wrapped text.
    for (row, values) in (0..).zip(&sheet.rows) {
        let lines_of = |(column, value): (usize, &Value)| {
            let text = value.get("value").unwrap_or(value).as_str()?;
            let is_wrapped = is_long(text) || value["wrap"].as_bool().or(style_of(column).wrap) == Some(true);
            let is_merged = merged.iter().any(|area| area.holds(Place { row, column: column as u32 }));
            let lines = text.lines().map(|line| (line.width() as f64 * 1.1 / room(column)).ceil().max(1.0));
            (is_wrapped && !is_merged).then(|| lines.sum::<f64>())
        };
        if let Some(lines) = values.iter().enumerate().filter_map(lines_of).reduce(f64::max) {
            worksheet.set_row_height(row, (16.0 * lines + 2.0).min(409.0))?;
        }
    }
    if has_header && !widths.is_empty() {
        worksheet.set_freeze_panes(1, 0)?.set_repeat_rows(0, 0)?;
        if merged.is_empty() {
            worksheet.autofilter(0, 0, sheet.rows.len() as u32 - 1, widths.len() as u16 - 1)?;
        }
    }
    if widths.iter().map(|width| width.min(&MAX_WIDTH) + 2).sum::<usize>() > 100 {
        worksheet.set_landscape();
    }
    worksheet.set_print_fit_to_pages(1, 0);
    Ok(())
}

/// `column` is `None` in the header. Gives the width that the cell needs.
fn put(
    sheet: &mut Worksheet,
    place: Place,
    Cell { mut content, style }: Cell,
    column: Option<&Style>,
) -> Result<usize> {
    let mut format = match column {
        Some(column) => styled(Format::new().set_align(FormatAlign::VerticalCenter), column)?,
        None => {
            let format = Format::new().set_bold().set_font_color(0x1F3A5F).set_background_color(0xEAF1FA);
            let format = format.set_border_bottom(FormatBorder::Thin).set_border_bottom_color(0x2F6DB5);
            format.set_align(FormatAlign::Center).set_align(FormatAlign::VerticalCenter)
        }
    };
    format = styled(format, &style)?;
    let code = style.format.as_ref().or(column.and_then(|column| column.format.as_ref()));
    if let Content::Text(text) = &content
        && let Some(days) = code.filter(|code| code.to_lowercase().contains("yy")).and_then(|_| date(text))
    {
        content = Content::Date(days);
    }
    let (row, column, decoration) = (place.row, place.column as u16, code.map_or(0, |code| code.width().min(12)));
    Ok(match content {
        Content::Empty => sheet.write_blank(row, column, &format).map(|_| 0)?,
        Content::Truth(truth) => sheet.write_boolean_with_format(row, column, truth, &format).map(|_| 5)?,
        Content::Formula(text) => {
            sheet.write_formula_with_format(row, column, &*text, &format).map(|_| 10 + decoration / 2)?
        }
        Content::Number(number) => {
            sheet.write_number_with_format(row, column, number, &format)?;
            let digits = if code.is_some() { format!("{number:.0}").len() * 4 / 3 } else { number.to_string().len() };
            digits.min(20) + decoration / 2 + 1
        }
        Content::Date(days) => {
            let code = code.map_or(date_format(days), String::as_str);
            sheet.write_number_with_format(row, column, days, &format.set_num_format(code)).map(|_| code.width() + 1)?
        }
        Content::Text(text) => {
            let width = text.lines().map(UnicodeWidthStr::width).max().unwrap_or(0);
            if is_long(&text) {
                format = format.set_text_wrap();
            }
            // So that it also stays text when someone edits the cell.
            if text.starts_with(['=', '+', '-', '@']) {
                format = format.set_quote_prefix();
            }
            sheet.write_string_with_format(row, column, text, &format).map(|_| width)?
        }
    })
}

fn is_long(text: &str) -> bool {
    text.width() > MAX_WIDTH || text.contains('\n')
}

fn styled(mut format: Format, style: &Style) -> Result<Format> {
    let colour = |text: &String| {
        let digits = Some(text.trim_start_matches('#')).filter(|digits| digits.len() == 6);
        digits
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .map(Color::RGB)
            .ok_or("A colour is like #2F6DB5.")
    };
    if let Some(code) = &style.format {
        format = format.set_num_format(code);
    }
    if let Some(text) = &style.color {
        format = format.set_font_color(colour(text)?);
    }
    if let Some(text) = &style.fill {
        format = format.set_background_color(colour(text)?);
    }
    format = match style.align.as_deref() {
        None => format,
        Some("left") => format.set_align(FormatAlign::Left),
        Some("center") => format.set_align(FormatAlign::Center),
        Some("right") => format.set_align(FormatAlign::Right),
        Some(_) => refuse!("`align` is left, center or right."),
    };
    let switch = |format, wanted, on: fn(Format) -> Format, off: fn(Format) -> Format| match wanted {
        Some(true) => on(format),
        Some(false) => off(format),
        None => format,
    };
    format = switch(format, style.bold, Format::set_bold, Format::unset_bold);
    format = switch(format, style.italic, Format::set_italic, Format::unset_italic);
    Ok(switch(format, style.wrap, Format::set_text_wrap, Format::unset_text_wrap))
}
