//! Charts from data.

mod axis;
mod draw;
mod pie;

use emendo_data::notation::is_total;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::picture::COLOURS;
use crate::table::plain;
use crate::{Picture, Result, Table, refuse};

const MAX_POINTS: usize = 20_000;
const MAX_BARS: usize = 200;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[serde(alias = "column")]
    Bar,
    Line,
    Area,
    Scatter,
    Pie,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Chart {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    title: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    x_title: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    y_title: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    stacked: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    horizontal: bool,
    #[serde(default)]
    labels: Vec<Value>,
    #[serde(default)]
    series: Vec<Series>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Series {
    #[serde(default)]
    name: String,
    /// `None` is a gap.
    #[serde(alias = "data")]
    values: Vec<Option<serde_json::Number>>,
}

impl Series {
    fn value(&self, index: usize) -> Option<f64> {
        self.values[index].as_ref()?.as_f64()
    }
}

/// The rows above a closing total, and its label. Lines with no numbers may follow it, such as who made the table.
fn without_total<'a>(rows: &'a [Vec<Value>], table: &Table) -> (&'a [Vec<Value>], Option<&'a str>) {
    let last = rows.iter().rposition(|row| row.iter().any(|cell| table.amount(cell).is_some())).unwrap_or(0);
    let label = rows.get(last).and_then(|row| row.iter().find(|cell| !cell.is_null())?.as_str());
    let total = label.filter(|label| last > 0 && is_total(label));
    (if total.is_some() { &rows[..last] } else { rows }, total)
}

impl Chart {
    /// Takes the labels from the first of `columns`, and a series from each other. With none named: the table's first
    /// column, and every other that has numbers. Says which it took.
    pub fn fill(&mut self, table: &Table, columns: &[String]) -> Result<String> {
        let number = |cell: &Value| table.amount(cell);
        let Some((head, rows)) = table.rows.split_first() else { refuse!("The data file is empty.") };
        let names: Vec<String> = head.iter().map(|name| plain(name).trim().to_owned()).collect();
        let (rows, total) = without_total(rows, table);
        let cells = |column: usize| rows.iter().map(move |row| row.get(column).unwrap_or(&Value::Null));
        let find = |wanted: &String| {
            let found = names.iter().position(|name| name.eq_ignore_ascii_case(wanted.trim()));
            found.ok_or_else(|| format!("There is no column {wanted:?}. The columns are: {}.", names.join(", ")))
        };
        let mut chosen = columns.iter().map(find).collect::<std::result::Result<Vec<_>, _>>()?;
        let first = chosen.first().copied().unwrap_or(0);
        if chosen.len() < 2 {
            let others = (0..names.len()).filter(|at| *at != first && cells(*at).any(|cell| number(cell).is_some()));
            chosen = [first].into_iter().chain(others).collect();
        }
        self.labels = cells(first).cloned().collect();
        self.series.clear();
        for &column in &chosen[1..] {
            let name = &names[column];
            let value = |(row, cell): (usize, &Value)| match number(cell) {
                None if !plain(cell).trim().is_empty() => refuse!("Row {}: {cell} in {name} is not a number.", row + 2),
                value => Ok(value),
            };
            let values = cells(column).enumerate().map(value).collect::<Result<_>>()?;
            self.series.push(Series { name: name.clone(), values });
        }
        let series: Vec<_> = chosen[1..].iter().map(|column| &*names[*column]).collect();
        let left_out = total.map(|label| format!(" The last row, {label:?}, sums the others and is left out."));
        Ok(format!(
            "Plotted {} by {}, in {} rows.{}",
            series.join(", "),
            names[first],
            rows.len(),
            left_out.unwrap_or_default()
        ))
    }

    /// Of a total that is drawn beside its parts, or on top of them.
    pub fn warning(&self) -> Option<String> {
        let stacked = self.series.iter().filter(|_| self.stacked).map(|series| &*series.name);
        let total = self.labels.iter().filter_map(Value::as_str).chain(stacked).find(|name| is_total(name))?;
        Some(format!("{total:?} is drawn with the rest. If it is their sum, they count twice: leave it out."))
    }

    /// The spec with its data, a line for each series.
    pub fn source(&self) -> Result<String> {
        let field = |(name, value): (&String, &Value)| match value.as_array().filter(|_| name == "series") {
            Some(all) => {
                let lines: Vec<_> = all.iter().map(|series| format!("    {series}")).collect();
                format!("  \"series\": [\n{}\n  ]", lines.join(",\n"))
            }
            None => format!("  \"{name}\": {value}"),
        };
        let fields: Vec<_> = serde_json::to_value(self)?.as_object().into_iter().flatten().map(field).collect();
        Ok(format!("{{\n{}\n}}\n", fields.join(",\n")))
    }

    pub fn draw(&self) -> Result<Picture> {
        self.check()?;
        Ok(if self.kind == Kind::Pie { pie::draw(self) } else { draw::draw(self) })
    }

    fn check(&self) -> Result<()> {
        let (count, series) = (self.labels.len(), self.series.len());
        if count == 0 || series == 0 {
            refuse!("A chart needs `labels` and at least one series of numbers.");
        } else if let Some(odd) = self.series.iter().find(|series| series.values.len() != count) {
            refuse!("Series {:?} has {} values for {count} labels. Use null for a gap.", odd.name, odd.values.len());
        } else if series > COLOURS.len() || count * series > MAX_POINTS {
            refuse!("A chart takes {} series and {MAX_POINTS} values at most. Sum or sample them.", COLOURS.len());
        }
        let values: Vec<f64> = self.series.iter().flat_map(|it| (0..count).filter_map(|at| it.value(at))).collect();
        let is_extreme = |value: f64| value.abs() > 1e100 || (value != 0.0 && value.abs() < 1e-100);
        match self.kind {
            _ if values.is_empty() => refuse!("Every value is empty."),
            _ if values.iter().copied().chain(self.labels.iter().filter_map(Value::as_f64)).any(is_extreme) => {
                refuse!("A value is beyond 1e±100. Change its unit.")
            }
            Kind::Line | Kind::Scatter | Kind::Pie if self.stacked => refuse!("Only bar and area charts are stacked."),
            kind if kind != Kind::Bar && self.horizontal => refuse!("Only a bar chart is horizontal."),
            Kind::Bar if count > MAX_BARS => refuse!("Over {MAX_BARS} labels are too many for bars. Use a line."),
            Kind::Scatter if !self.labels.iter().all(Value::is_number) => {
                refuse!("The labels of a scatter chart are its x values, and must be numbers.")
            }
            Kind::Area if self.stacked && values.iter().any(|value| *value < 0.0) => {
                refuse!("Stacked areas cannot show negative values. Use stacked bars.")
            }
            Kind::Pie if series > 1 || count > COLOURS.len() => {
                refuse!("A pie takes one series of up to {} values. Use bars.", COLOURS.len())
            }
            Kind::Pie if values.iter().any(|value| *value < 0.0) || values.iter().all(|value| *value == 0.0) => {
                refuse!("A pie cannot show negative values, or only zeros. Use bars.")
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_closing_total_is_left_out_and_any_other_is_warned_of() {
        let mut chart: Chart = serde_json::from_value(json!({"type": "pie"})).unwrap();
        let mut fill =
            |csv| (chart.fill(&Table::read(csv).unwrap(), &[]).unwrap(), json!(chart.labels), chart.warning());
        let (said, labels, warning) = fill("city,n\n北京,1\n上海,2\n合 计,3\n制表人：张三\n");
        assert!(said.contains("\"合 计\", sums the others"), "{said}");
        assert_eq!((labels, warning), (json!(["北京", "上海"]), None));
        assert!(fill("city,n\nTotal,3\nRome,1\nOslo,2\n").2.unwrap().contains("\"Total\""));
    }
}
