use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::patch::patch;
use super::place::Place;
use super::sheet::all_cells;
use crate::package::{Package, pack};
use crate::xml;

/// As other libraries write one: with a prefix, a link in another letter case, and cells that have no address.
fn workbook(data: &str, after: &str) -> Vec<u8> {
    let relation = |id: &str, kind: &str, target: &str| {
        format!("<Relationship Id=\"{id}\" Type=\"t/{kind}\" Target=\"{target}\"/>")
    };
    let sheet = |data: &str, after: &str| {
        format!("<x:worksheet xmlns:x=\"n\"><x:sheetData>{data}</x:sheetData>{after}</x:worksheet>")
    };
    let related = [("a", "worksheet", "/xl/a.xml"), ("b", "worksheet", "%42.xml"), ("c", "calcChain", "chain.xml")];
    let other = "<x:row><x:c><x:f>'It''s'!B1+1</x:f><x:v>901</x:v></x:c><x:c><x:f>'It''s'!Z9</x:f><x:v>902</x:v></x:c>\
        <x:c><x:f>Total*2</x:f><x:v>903</x:v></x:c></x:row>";
    pack(&[
        ("[Content_Types].xml", "<Types><Override PartName=\"/xl/chain.xml\"/></Types>".into()),
        ("_rels/.rels", format!("<R>{}</R>", relation("w", "officeDocument", "xl/w.xml"))),
        (
            "xl/w.xml",
            "<workbook xmlns:r=\"r\"><sheets><sheet name=\"It's\" r:id=\"a\"/><sheet name=\"Other\" r:id=\"b\"/></sheets></workbook>"
                .into(),
        ),
        (
            "xl/_rels/w.xml.rels",
            format!("<R>{}</R>", related.map(|(id, kind, target)| relation(id, kind, target)).concat()),
        ),
        ("xl/a.xml", sheet(data, after)),
        ("xl/b.xml", sheet(other, "")),
        ("xl/chain.xml", "<calcChain/>".into()),
    ])
    .unwrap()
}

fn patched(file: &[u8], cells: Value) -> Result<Vec<u8>, String> {
    patch(file, Some("it's"), cells.as_object().unwrap()).map(|made| made.bytes).map_err(|error| error.to_string())
}

fn part(file: &[u8], name: &str) -> String {
    Package::open(file).unwrap().text(name).unwrap_or_default()
}

#[test]
fn patches_in_any_order_leave_cells_in_order_and_as_last_given() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        let mut file = workbook("<x:row r=\"2\"/><x:row><x:c><x:v>1</x:v></x:c><x:c><x:v>2</x:v></x:c></x:row>", "");
        let mut expected =
            BTreeMap::from([("A3", "1"), ("B3", "2")].map(|(at, it)| (Place::parse(at).unwrap(), it.to_owned())));
        for _ in 0..3 {
            let cell = |_| (Place { row: random.u32(..6), column: random.u32(..4) }, format!("=<{}&", random.u8(..)));
            let new: BTreeMap<_, _> = (0..4).map(cell).collect();
            file = patched(&file, new.iter().map(|(place, text)| (place.to_string(), json!(text))).collect()).unwrap();
            expected.extend(new);
        }
        let text = part(&file, "xl/a.xml");
        let tree = xml::parse(&text).unwrap();
        let found: Vec<_> = all_cells(tree.root_element()).collect();
        assert!(found.is_sorted_by_key(|(_, cell)| cell.range().start) && !text.contains(":f>"), "{text}");
        let value = |cell: roxmltree::Node| cell.descendants().find_map(|node| node.text()).unwrap().to_owned();
        assert_eq!(found.into_iter().map(|(place, cell)| (place, value(cell))).collect::<BTreeMap<_, _>>(), expected);
    }
}

#[test]
fn only_results_that_may_be_outdated_are_dropped_and_tied_cells_are_refused() {
    let data = "<x:row><x:c r=\"B1\"><x:f t=\"shared\" ref=\"B1:B2\" si=\"0\">A1*2</x:f><x:v>801</x:v></x:c></x:row>\
        <x:row><x:c r=\"B2\"><x:f t=\"shared\" si=\"0\"/><x:v>802</x:v></x:c></x:row>";
    let file = workbook(data, "<x:mergeCells><x:mergeCell ref=\"D1:E1\"/></x:mergeCells>");
    let results = |cells| {
        let file = patched(&file, cells).unwrap();
        let sheets = part(&file, "xl/a.xml") + &part(&file, "xl/b.xml");
        ["801", "802", "901", "902", "903"].into_iter().filter(|result| sheets.contains(result)).collect::<Vec<_>>()
    };
    assert_eq!(results(json!({"A2": 5})), ["801", "901", "902"]);
    assert_eq!(results(json!({"A1": 5})), ["902"]);
    for (cells, error) in
        [(json!({"B1": 1}), "filled into B1:B2"), (json!({"E1": 1}), "merged"), (json!({"A0": 1}), "not a cell")]
    {
        assert!(patched(&file, cells).unwrap_err().contains(error), "{error}");
    }
    let without = patched(&file, json!({"B1": [[1], [2]]})).unwrap();
    let lists =
        ["xl/chain.xml", "[Content_Types].xml", "xl/_rels/w.xml.rels"].map(|name| part(&without, name)).concat();
    assert!(!lists.to_lowercase().contains("chain"), "{lists}");
    assert!(patched(&file[..file.len() / 2], json!({"A1": 1})).unwrap_err().contains("damaged"));
}

#[test]
fn every_cell_of_an_outdated_array_or_data_table_loses_its_result() {
    let data = "<x:row><x:c r=\"C1\"><x:f t=\"array\" ref=\"C1:C2\">A1:A2*2</x:f><x:v>801</x:v></x:c>\
        <x:c><x:f t=\"dataTable\" ref=\"D1:E1\" r1=\"A1\"/><x:v>802</x:v></x:c><x:c><x:v>803</x:v></x:c></x:row>\
        <x:row><x:c r=\"C2\"><x:v>804</x:v></x:c><x:c><x:v>805</x:v></x:c><x:c><x:f>C2+1</x:f><x:v>806</x:v></x:c></x:row>";
    let results = |cells| {
        let sheet = part(&patched(&workbook(data, ""), cells).unwrap(), "xl/a.xml");
        Vec::from_iter((801..=806).filter(|result| sheet.contains(&result.to_string())))
    };
    assert_eq!(results(json!({"A2": 5})), [805]);
    assert_eq!(results(json!({"A3": 5})), [801, 804, 805, 806]);
}
