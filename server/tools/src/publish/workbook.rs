//! `write_workbook` and `patch_workbook`.

use emendo_locale::Phrase;
use emendo_publish::workbook::{self, Sheet};
use emendo_publish::worker;
use emendo_workspace::Problem;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::deliver::Order;
use super::{CHANGE, OVERWRITE};
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, parse};

pub struct WriteWorkbook;
pub struct PatchWorkbook;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct New {
    sheets: Vec<Sheet>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Patch {
    sheet: Option<String>,
    cells: Map<String, Value>,
}

#[async_trait::async_trait]
impl Tool for WriteWorkbook {
    fn info(&self) -> &'static Info {
        &Info {
            name: "write_workbook",
            description: "Create an Excel spreadsheet (.xlsx). A sheet is {name, rows: [[cell]], csv?: a file with its first \
                rows, columns?: [style], merge?: [\"A1:C1\"], header?: false}. A cell is text, a number, a boolean, null, or \
                a style with one of value, formula (\"SUM(B2:B9)\") and date (\"2027-01-31\"). A string is never a formula. \
                A style is {format (\"#,##0.00\"), bold, italic, color, fill (\"#RRGGBB\"), align, wrap, width}.",
            parameters: &[
                ("path", "string", ""),
                ("sheets", r#"{"type":"array","items":{"type":"object"}}"#, ""),
                CHANGE,
                OVERWRITE,
            ],
            group: Group::Write,
            verb: Phrase("Writing the workbook", "生成工作簿"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, mut arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let mut order = Order::take(&mut arguments)?;
        let New { mut sheets } = parse(arguments)?;
        order.admit(&["xlsx"], None, context).await?;
        for sheet in &mut sheets {
            if let Some(name) = &sheet.csv {
                let (_, text) = context.input_text(name).await?;
                let table = context.computed(move || emendo_publish::Table::read(&text)).await?;
                sheet.rows.splice(..0, table.rows);
                order.notes.extend(table.notes);
            }
        }
        let made = context.computed(move || workbook::write(&sheets)).await?;
        order.files[0].new = made.bytes;
        order.notes.extend(made.notes);
        order.deliver(context).await
    }
}

#[async_trait::async_trait]
impl Tool for PatchWorkbook {
    fn info(&self) -> &'static Info {
        &Info {
            name: "patch_workbook",
            description: "Edit or update cells in an existing Excel spreadsheet (.xlsx, .xlsm), and leave the rest whole. A \
                cell is text, a number, a boolean, null to clear it, or {value | formula | date, format?}. A string is never \
                a formula. A list of rows fills the cells from its address on.",
            parameters: &[
                ("path", "string", ""),
                ("sheet?", "string", ""),
                ("cells", "object", r#"e.g. {"B2": 5, "C2": {"formula": "B2*2"}, "A9": [["x", 1], ["y", 2]]}"#),
                CHANGE,
            ],
            group: Group::Write,
            verb: Phrase("Changing cells in", "修改单元格"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, mut arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let mut order = Order::take(&mut arguments)?;
        let Patch { sheet, cells } = parse(arguments)?;
        order.overwrite = true;
        order.admit(&["xlsx", "xlsm"], None, context).await?;
        let file = &mut order.files[0];
        let old = file.old.clone().ok_or_else(|| context.workspace.fault(&file.path, Problem::Missing))?;
        let made = context.unless_cancelled(worker::patched(old, sheet, cells)).await??;
        (file.new, order.notes) = (made.bytes, made.notes);
        order.deliver(context).await
    }
}
