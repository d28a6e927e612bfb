//! VSDX: each page's shapes, and what its connectors join.

use std::collections::{BTreeMap, HashMap};

use emendo_locale::one_line;
use roxmltree::Node;

use crate::Result;
use crate::markdown::table;
use crate::package::{Package, Walk};

pub fn markdown(bytes: &[u8]) -> Result<String> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?.unwrap_or_default();
    let links = package.links(&main)?;
    let masters: HashMap<String, String> = package.read_if(links.of_kind("masters").next(), |_, root| {
        Ok(root.each("Master").filter_map(|master| Some((master.get("ID")?.into(), name(master)?.into()))).collect())
    })?;
    let list = links.of_kind("pages").next().unwrap_or("visio/pages/pages.xml");
    let links = package.links(list)?;
    package.read(list, |package, root| {
        let read = |(number, node): (usize, Node)| {
            let part = node.at("Rel").and_then(|link| links.target(link, "id"));
            let body = package.read_if(part, |_, root| Ok(page(root, &masters)))?;
            Ok(format!("# Page {number}: {}\n\n{body}", one_line(name(node).unwrap_or_default())))
        };
        (1..).zip(root.each("Page")).map(read).collect()
    })
}

fn name<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.get("Name").or(node.get("NameU"))
}

fn own_text(shape: Node) -> String {
    shape.at("Text").map(|text| one_line(&text.all_text())).unwrap_or_default()
}

/// A stencil's shape is often a group, whose label is on one of its members.
fn label(shape: Node) -> String {
    shape.within("Shape").map(own_text).find(|text| !text.is_empty()).unwrap_or_default()
}

/// What Visio calls shape data.
fn data(shape: Node) -> String {
    let cell = |row: Node, name| row.each("Cell").find(|cell| cell.get("N") == Some(name))?.get("V").map(String::from);
    let field = |row: Node| {
        let value = cell(row, "Value").filter(|value| !value.is_empty())?;
        Some(format!("{}: {value}", cell(row, "Label").as_deref().or(row.get("N"))?))
    };
    let sections = shape.each("Section").filter(|section| section.get("N") == Some("Property"));
    sections.flat_map(|section| section.each("Row")).filter_map(field).collect::<Vec<_>>().join("; ")
}

fn page(root: Node, masters: &HashMap<String, String>) -> String {
    let shapes: HashMap<&str, Node> =
        root.within("Shape").filter_map(|shape| Some((shape.get("ID")?, shape))).collect();
    let mut connectors = BTreeMap::<(usize, &str), [Option<&str>; 2]>::new();
    for glue in root.within("Connect") {
        let end = ["BeginX", "EndX"].iter().position(|cell| glue.get("FromCell") == Some(cell));
        if let (Some(end), Some(connector)) = (end, glue.get("FromSheet")) {
            connectors.entry((connector.len(), connector)).or_default()[end] = glue.get("ToSheet");
        }
    }
    let heading = |names: &[&str]| vec![names.iter().map(|name| name.to_string()).collect::<Vec<_>>()];
    let mut listed = heading(&["Id", "Shape", "Text", "Data"]);
    for shape in root.within("Shape") {
        let (id, master) = (shape.get("ID").unwrap_or_default(), shape.get("Master").and_then(|id| masters.get(id)));
        let (text, data) = (own_text(shape), data(shape));
        if !connectors.contains_key(&(id.len(), id)) && (master.is_some() || !text.is_empty() || !data.is_empty()) {
            listed.push(vec![
                id.into(),
                master.map(|name| &**name).or(name(shape)).unwrap_or_default().into(),
                text,
                data,
            ]);
        }
    }
    if listed[1..].iter().all(|row| row[3].is_empty()) {
        listed.iter_mut().for_each(|row| row.truncate(3));
    }
    let text_of = |id: &str| shapes.get(id).copied().map(label).unwrap_or_default();
    let end = |id: Option<&str>| id.map(|id| format!("{} ({id})", text_of(id))).unwrap_or_default();
    let mut joined = heading(&["From", "To", "Connector"]);
    joined.extend(connectors.iter().map(|((_, id), [from, to])| vec![end(*from), end(*to), text_of(id)]));
    [listed, joined].iter().filter(|rows| rows.len() > 1).map(|rows| table(rows) + "\n").collect()
}
