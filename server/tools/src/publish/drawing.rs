//! `chart` and `diagram`. Each keeps its source beside what it draws.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use emendo_analysis::Code;
use emendo_locale::Phrase;
use emendo_publish::chart::Chart;
use emendo_publish::diagram::{Edge, Graph};
use emendo_publish::{Picture, Table, worker};
use serde::Deserialize;
use serde_json::Value;

use super::deliver::Order;
use super::{ALSO, CHANGE, OVERWRITE, STRINGS};
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, fail, fail_as, parse};

const OBJECTS: &str = r#"{"type":"array","items":{"type":"object"}}"#;
const MAX_PARTS: usize = 100;
/// Past this many, the edges of a dependency graph hide each other.
const CLEAR_EDGES: usize = 30;

pub struct DrawChart;
pub struct DrawDiagram;

#[derive(Deserialize)]
struct ChartArguments {
    source: Option<String>,
    csv: Option<String>,
    #[serde(default)]
    columns: Vec<String>,
    #[serde(flatten)]
    spec: serde_json::Map<String, Value>,
}

#[derive(Deserialize)]
struct DiagramArguments {
    mermaid: Option<String>,
    source: Option<String>,
    code: Option<String>,
    #[serde(flatten)]
    graph: Graph,
}

#[async_trait::async_trait]
impl Tool for DrawChart {
    fn info(&self) -> &'static Info {
        &Info {
            name: "chart",
            description: "Plot data as a bar, line, area, scatter or pie chart: an .svg, .png or offline .html image. Its spec \
                is kept beside it, as NAME.chart.json.",
            parameters: &[
                ("path", "string", ""),
                ("type?", "string", "bar, line, area, scatter or pie"),
                ("title?", "string", ""),
                ("labels?", r#"{"type":"array","items":{}}"#, "categories, or x values"),
                ("series?", OBJECTS, "[{name, values: [number or null]}]"),
                ("csv?", "string", "or a file with the data"),
                ("columns?", STRINGS, "of that file: the labels, then each series"),
                ("source?", "string", "or a .chart.json to start from"),
                ("x_title?", "string", "of the labels"),
                ("y_title?", "string", "of the values"),
                ("stacked?", "boolean", ""),
                ("horizontal?", "boolean", ""),
                ALSO,
                CHANGE,
                OVERWRITE,
            ],
            group: Group::Write,
            verb: Phrase("Drawing the chart", "绘制图表"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, mut arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let mut order = Order::take(&mut arguments)?;
        let ChartArguments { source, csv, columns, mut spec } = parse(arguments)?;
        if let Some(name) = source {
            let kept = serde_json::from_str(&context.input_text(&name).await?.1);
            let given = std::mem::replace(
                &mut spec,
                kept.or_else(|error| fail(format!("{name} is no chart's spec: {error}.")))?,
            );
            spec.extend(given);
        }
        let mut chart: Chart = parse(spec.into())?;
        let data = if let Some(name) = csv { Some(context.input_text(&name).await?.1) } else { None };
        let draw = move || {
            let mut notes = Vec::new();
            if let Some(table) = data.as_deref().map(Table::read).transpose()? {
                notes.push(chart.fill(&table, &columns)?);
                notes.extend(table.notes);
            }
            notes.extend(chart.warning());
            Ok((chart.draw()?, chart.source()?, notes))
        };
        let (picture, source, notes) = context.computed(draw).await?;
        order.notes = notes;
        order.admit(&["svg", "png", "html"], Some("chart.json"), context).await?;
        for file in &mut order.files {
            file.new = shown(&picture, &file.extension, &source, context).await?;
        }
        order.deliver(context).await
    }
}

#[async_trait::async_trait]
impl Tool for DrawDiagram {
    fn info(&self) -> &'static Info {
        &Info {
            name: "diagram",
            description: "Draw a diagram from Mermaid (flowchart, sequence, class, state, ER, gantt, mindmap), from nodes and \
                edges, or of a folder's architecture: an .svg, .png or offline .html image, and a flowchart also for \
                draw.io (.drawio) and Visio (.vsdx). Its source is kept beside it, as NAME.mmd.",
            parameters: &[
                ("path", "string", ""),
                ("mermaid?", "string", ""),
                ("source?", "string", "or a .mmd file"),
                ("nodes?", OBJECTS, "or [{id, label?, shape?: rect|rounded|stadium|diamond|database|circle, group?}]"),
                ("edges?", OBJECTS, "[{from, to, label?, dashed?}]"),
                ("code?", "string", "or a folder, to draw how its files and subfolders depend on each other"),
                ("title?", "string", "with nodes or code"),
                ("direction?", "string", "with nodes or code: TD or LR"),
                ALSO,
                CHANGE,
                OVERWRITE,
            ],
            group: Group::Write,
            verb: Phrase("Drawing the diagram", "绘制示意图"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, mut arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let mut order = Order::take(&mut arguments)?;
        let DiagramArguments { mermaid, source, code, mut graph } = parse(arguments)?;
        let mut origin = None;
        let text = match (mermaid, source, code, graph.nodes.is_empty() && graph.edges.is_empty()) {
            (Some(text), None, None, true) => {
                text.trim().trim_start_matches("```mermaid").trim_matches('`').trim().to_owned() + "\n"
            }
            (None, Some(name), None, true) => origin.insert(context.input_text(&name).await?).1.clone(),
            (None, None, Some(folder), true) => {
                let folder = context.readable(&folder).await?;
                graph.edges = context.analyse(move |code| dependencies(code, &folder)).await??;
                if graph.edges.len() > CLEAR_EDGES {
                    let count;
                    (count, graph) = context.computed(move || Ok((graph.reduce(), graph))).await?;
                    order.notes.push(format!("{count} edges are left out, because longer paths imply them."));
                }
                graph.mermaid()?
            }
            (None, None, None, false) => graph.mermaid()?,
            _ => {
                return fail_as(Fault::Arguments, "Give one of `mermaid`, `source`, `code`, and `nodes` with `edges`.");
            }
        };
        let diagram = context.unless_cancelled(worker::diagram(&text)).await??;
        order.admit(&["svg", "png", "html", "drawio", "vsdx"], Some("mmd"), context).await?;
        for file in &mut order.files {
            file.new = match &*file.extension {
                "drawio" => diagram.drawio()?.into(),
                "vsdx" => diagram.visio()?,
                "mmd" if origin.as_ref().is_some_and(|(path, _)| *path == file.path) => {
                    file.old.clone().unwrap_or_default()
                }
                extension => shown(&diagram.picture, extension, &text, context).await?,
            };
        }
        order.deliver(context).await
    }
}

async fn shown(picture: &Picture, extension: &str, source: &str, context: &Context) -> Result<Vec<u8>, ToolError> {
    Ok(match extension {
        "svg" => picture.svg.clone().into(),
        "html" => picture.html().into(),
        "png" => context.unless_cancelled(picture.png()).await??,
        _ => source.into(),
    })
}

/// Between the files and folders that are right inside `folder`.
fn dependencies(code: &Code, folder: &Path) -> Result<Vec<Edge>, ToolError> {
    let part_of = |path: &Path| Some(PathBuf::from(path.strip_prefix(folder).ok()?.iter().next()?));
    let sources = code.files().iter().filter(|path| emendo_analysis::is_source(path) && code.may_read(path));
    let parts: BTreeSet<PathBuf> = sources.filter_map(|path| part_of(path)).collect();
    if parts.len() > MAX_PARTS {
        return fail(format!("The folder has over {MAX_PARTS} files and folders with code. Choose a smaller one."));
    }
    let mut edges = Vec::new();
    for part in &parts {
        let used = emendo_analysis::dependencies(code, &folder.join(part)).used;
        for other in used.iter().filter_map(|used| part_of(&used.path)).collect::<BTreeSet<_>>() {
            edges.push(Edge { from: part.display().to_string(), to: other.display().to_string(), ..Edge::default() });
        }
    }
    if edges.is_empty() {
        return fail("Nothing in that folder imports anything else in it. Choose the folder that holds the modules.");
    }
    Ok(edges)
}
