//! The limits on documents and data, read and written.

use super::rig::{Outcome, Rig, filled};
use super::{ENORMOUS, KIB, Limit, MIB, limit};
use crate::linux::samples::repeated;
use crate::support::*;

/// Writes a Word file whose main part has this many bytes.
const WORD: &str = r#"
import sys, zipfile
head = '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'
tail, paragraph = '</w:body></w:document>', '<w:p><w:r><w:t>' + 'Words. ' * 140 + '</w:t></w:r></w:p>'
room = int(sys.argv[1]) - len(head + tail)
with zipfile.ZipFile('a.docx', 'w', zipfile.ZIP_DEFLATED, compresslevel=1) as file:
    kind = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument'
    link = f'<Relationship Id="r" Type="{kind}" Target="word/document.xml"/>'
    file.writestr('_rels/.rels', f'<Relationships>{link}</Relationships>')
    file.writestr('word/document.xml', head + (paragraph * (room // len(paragraph))).ljust(room) + tail)
"#;

pub fn all() -> Vec<Limit> {
    [reading(), writing()].into_iter().flatten().collect()
}

fn wide_table(rig: &Rig, size: usize) {
    rig.file("a.csv", "id,note\n", &format!("1,{}\n", "words ".repeat(160)), size);
}

fn reading() -> Vec<Limit> {
    vec![
        limit("documents.md: bytes of CSV", 32 * MIB, "32 MiB", |rig, size| {
            wide_table(rig, size);
            rig.call("read_document", json!({"path": "a.csv"}))
        })
        .and(ENORMOUS),
        limit("documents.md: bytes of HTML", 32 * MIB, "32 MiB", |rig, size| {
            rig.file("a.html", "<html>", &format!("<p>{}</p>\n", "words ".repeat(160)), size);
            rig.call("read_document", json!({"path": "a.html"}))
        }),
        limit("documents.md: bytes of a part of a DOCX", 128 * MIB, "128 MiB", |rig, size| {
            Ran::of(rig.project.program("python3").args(["-c", WORD, &size.to_string()]).spawn().unwrap()).exits(0);
            rig.call("read_document", json!({"path": "a.docx"}))
        }),
        limit("documents.md: bytes of a file", 200 * MIB, "200 MiB", |rig, size| {
            let objects = "1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
                3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj\ntrailer<</Root 1 0 R>>\n";
            rig.file("a.pdf", &format!("%PDF-1.4\n{objects}"), "\n", size);
            rig.call("read_document", json!({"path": "a.pdf"}))
        })
        .and(ENORMOUS),
        limit("data.md: bytes of a file to load", 200 * MIB, "200 MiB", |rig, size| {
            wide_table(rig, size);
            rig.call("sql", json!({"database": "a.csv", "query": "select count(*) from data", "timeout": 100}))
        })
        .and(ENORMOUS),
        limit("data.md: rows of a result", 1_000, "first 1000 rows", |rig, count| {
            rig.project.write("a.csv", format!("id\n{}", "1\n".repeat(count)));
            rig.call("sql", json!({"database": "a.csv", "query": "select * from data", "limit": count}))
        }),
        limit("data.md: rows for statistics", 1_000_000, "first 1000000 rows", |rig, count| {
            rig.project.write("a.csv", format!("id\n{}", "1\n".repeat(count)));
            rig.call("statistics", json!({"database": "a.csv", "timeout": 100}))
        }),
    ]
}

fn chart(rig: &Rig, kind: &str, labels: usize, series: usize) -> Outcome {
    let series = (0..series).map(|name| json!({"name": name.to_string(), "values": Value::from_iter(1..=labels)}));
    let labels = Value::from_iter((0..labels).map(|label| format!("at {label}")));
    rig.call("chart", json!({"path": "a.svg", "type": kind, "labels": labels, "series": Value::from_iter(series)}))
}

fn diagram(rig: &Rig, mermaid: String) -> Outcome {
    rig.project.write("b.mmd", mermaid);
    rig.call("diagram", json!({"path": "a.svg", "source": "b.mmd"}))
}

/// Edges that cross all over, among this many nodes.
fn tangle(nodes: usize, edges: usize) -> String {
    repeated(edges, |edge| format!("n{} --> n{}\n", edge % nodes, (edge * 7 + edge / nodes * 31 + 1) % nodes))
}

fn writing() -> Vec<Limit> {
    vec![
        limit("deliverables.md: rows of ten cells in a new workbook", 100_000, "1000000 cells", |rig, count| {
            rig.project.write("a.csv", "1,2,3,4,5,6,7,8,9,ten\n".repeat(count));
            rig.call("write_workbook", json!({"path": "a.xlsx", "sheets": [{"name": "Data", "csv": "a.csv"}]}))
        })
        .and(1_500_000),
        limit("deliverables.md: rows of ten cells in a patch", 10_000, "over 100000", |rig, count| {
            let sheets = json!([{"name": "Data", "rows": [["a"]]}]);
            rig.call("write_workbook", json!({"path": "a.xlsx", "sheets": sheets}))?;
            rig.call("patch_workbook", json!({"path": "a.xlsx", "cells": {"A2": vec![[1; 10]; count]}}))
        }),
        limit("deliverables.md: values of a chart", 20_000, "20000 values", |rig, count| chart(rig, "line", count, 1)),
        limit("deliverables.md: series", 12, "12 series", |rig, count| chart(rig, "line", 3, count)),
        limit("deliverables.md: labels for bars", 200, "200 labels", |rig, count| chart(rig, "bar", count, 12)),
        limit("deliverables.md: labels for a pie", 12, "12 values", |rig, count| chart(rig, "pie", count, 1)),
        limit("deliverables.md: nodes", 200, "200 nodes", |rig, count| {
            diagram(rig, format!("flowchart TD\n{}", tangle(count, count)))
        }),
        limit("deliverables.md: edges", 400, "400 edges", |rig, count| {
            diagram(rig, format!("flowchart TD\n{}", tangle(200, count)))
        }),
        limit("deliverables.md: edges of a state diagram", 120, "120 links", |rig, count| {
            diagram(rig, format!("stateDiagram-v2\n{}", tangle(60, count)))
        }),
        limit("deliverables.md: bytes of a diagram", 64 * KIB, "64 KiB", |rig, size| {
            diagram(rig, filled("flowchart TD\na --> b\n", "\n", size))
        }),
        limit("deliverables.md: nested subgraphs", 8, "8 deep", |rig, depth| {
            let opened = repeated(depth, |level| format!("subgraph s{level}\n"));
            diagram(rig, format!("flowchart TD\n{opened}a\n{}", "end\n".repeat(depth)))
        })
        .and(3_000),
    ]
}
