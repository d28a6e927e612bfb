//! PPTX, and the charts and SmartArt that Word shares with it.

use std::collections::BTreeMap;

use emendo_locale::one_line;
use roxmltree::Node;

use crate::Result;
use crate::markdown::{plain, table, wrapped};
use crate::package::{Links, Package, Walk};

const MAX_DEPTH: usize = 8;

pub fn markdown(bytes: &[u8]) -> Result<String> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?.unwrap_or_default();
    let links = package.links(&main)?;
    package.read(&main, |package, root| {
        let parts = root.at("sldIdLst").into_iter().flat_map(|list| list.each("sldId"));
        let slides = (1..).zip(parts.filter_map(|id| links.target(id, "id")));
        slides.map(|(number, part)| slide(package, part, number)).collect()
    })
}

fn slide(package: &mut Package, part: &str, number: usize) -> Result<String> {
    let links = package.links(part)?;
    let mut blocks = package.read(part, |package, root| {
        let title =
            root.within("sp").find(|shape| is_title(*shape)).map(|shape| one_line(&text(shape, &Links::default())));
        let title = title.filter(|title| !title.is_empty()).map(|title| format!(": {title}")).unwrap_or_default();
        let hidden = if matches!(root.get("show"), Some("0" | "false")) { " (hidden)" } else { "" };
        let mut blocks = vec![format!("# Slide {number}{title}{hidden}")];
        shapes(package, &links, root, &mut blocks);
        Ok(blocks)
    })?;
    let notes: String = package.read_if(links.of_kind("notesSlide").next(), |_, root| {
        let bodies = root.within("sp").filter(|shape| placeholder(*shape) == Some("body"));
        Ok(bodies.map(|shape| text(shape, &Links::default())).collect())
    })?;
    blocks.extend((!notes.trim().is_empty()).then(|| format!("Notes: {}", plain(&notes))));
    blocks.retain(|block| !block.trim().is_empty());
    Ok(blocks.iter().map(|block| format!("{}\n\n", block.trim_end())).collect())
}

fn placeholder<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    Some(shape.at("nvSpPr/nvPr/ph")?.get("type").unwrap_or("obj"))
}

fn is_title(shape: Node) -> bool {
    matches!(placeholder(shape), Some("title" | "ctrTitle"))
}

fn shapes(package: &mut Package, links: &Links, node: Node, blocks: &mut Vec<String>) {
    for child in node.children() {
        match child.name() {
            "sp" if is_title(child) || matches!(placeholder(child), Some("sldNum" | "dt" | "ftr")) => {}
            "sp" => blocks.push(body(child, links)),
            "pic" => blocks.push(picture(child.at("nvPicPr/cNvPr").and_then(|about| about.get("descr")))),
            "tbl" => {
                let row = |row: Node| row.each("tc").map(|cell| text(cell, links)).collect();
                blocks.push(table(&child.each("tr").map(row).collect::<Vec<Vec<_>>>()));
            }
            "chart" | "relIds" => blocks.extend(graphic(package, links, child)),
            "Fallback" => {}
            _ => shapes(package, links, child, blocks),
        }
    }
}

/// Its paragraphs, with bullets. Those of a content placeholder have them unless they say otherwise.
fn body(shape: Node, links: &Links) -> String {
    let (mut lines, mut counts) = (String::new(), [0; MAX_DEPTH + 1]);
    for node in shape.within("p") {
        let said = plain(&paragraph(node, links));
        let depth = node.at("pPr").and_then(|look| look.get("lvl")?.parse().ok()).unwrap_or(0).min(MAX_DEPTH);
        if said.is_empty() {
            continue;
        }
        let has_bullet = node.at("pPr/buChar").is_some()
            || (matches!(placeholder(shape), Some("body" | "obj")) && node.at("pPr/buNone").is_none());
        let first =
            node.at("pPr/buAutoNum").map(|rule| rule.get("startAt").and_then(|at| at.parse::<u16>().ok()).unwrap_or(1));
        let mark = match first {
            Some(first) => format!("{}. ", usize::from(first) + counts[depth]),
            None => if has_bullet { "- " } else { "" }.into(),
        };
        counts[depth] = if first.is_some() { counts[depth] + 1 } else { 0 };
        counts[depth + 1..].fill(0);
        lines += &format!("{}{mark}{said}\n", "   ".repeat(if mark.is_empty() { 0 } else { depth }));
    }
    lines
}

fn text(node: Node, links: &Links) -> String {
    node.within("p").map(|node| paragraph(node, links) + "\n").collect()
}

fn paragraph(node: Node, links: &Links) -> String {
    let run = |run: Node| {
        let said: String = run.within("t").map(Walk::all_text).collect();
        let style = |name| run.at("rPr").and_then(|style| style.get(name));
        let mark = match style("baseline").and_then(|shift| shift.trim_end_matches('%').parse::<i32>().ok()) {
            _ if style("strike").is_some_and(|strike| strike != "noStrike") => "~~",
            Some(1..) => "^",
            Some(..=-1) => "~",
            _ => "",
        };
        let said = wrapped(&said, mark, mark);
        match run.at("rPr/hlinkClick").and_then(|link| links.target(link, "id")) {
            _ if run.name() == "br" => "\n".into(),
            Some(address) if address.contains(':') => wrapped(&said, "[", &format!("]({address})")),
            _ => said,
        }
    };
    node.children().map(run).collect()
}

pub fn picture(about: Option<&str>) -> String {
    match one_line(about.unwrap_or_default()) {
        about if about.is_empty() => "[Picture]".into(),
        about => format!("[Picture: {about}]"),
    }
}

/// A chart as the table of its data, or SmartArt as a list.
pub fn graphic(package: &mut Package, links: &Links, node: Node) -> Option<String> {
    if let Some(part) = links.target(node, "dm") {
        let items = |root: Node| {
            let said = root.within("pt").map(|point| one_line(&text(point, &Links::default())));
            said.filter(|said| !said.is_empty()).map(|said| format!("- {said}")).collect::<Vec<_>>().join("\n")
        };
        return package.read(part, |_, root| Ok(items(root))).ok();
    }
    package.read(links.target(node, "id")?, |_, root| Ok(chart(root))).ok()
}

fn chart(root: Node) -> String {
    let mut heading = vec![String::new()];
    let mut rows = BTreeMap::<usize, Vec<String>>::new();
    for series in root.within("ser") {
        heading.push(series.each("tx").flat_map(|name| name.within("v")).map(Walk::all_text).collect());
        for (column, names) in [(0, ["cat", "xVal"]), (heading.len() - 1, ["val", "yVal"])] {
            for point in names.into_iter().filter_map(|name| series.at(name)).flat_map(|data| data.within("pt")) {
                let row = rows.entry(point.get("idx").and_then(|at| at.parse().ok()).unwrap_or(0)).or_default();
                row.resize(row.len().max(column + 1), String::new());
                row[column] = point.all_text();
            }
        }
    }
    let title = root.at("chart/title").map(|title| one_line(&text(title, &Links::default()))).unwrap_or_default();
    let rows: Vec<_> = [heading].into_iter().chain(rows.into_values()).collect();
    format!("[Chart{}{title}]\n\n{}", if title.is_empty() { "" } else { ": " }, table(&rows).trim_end())
}
