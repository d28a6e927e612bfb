//! What Emendo writes, as LibreOffice, poppler and Chromium see it.

use std::io::{Cursor, Read};
use std::net::TcpListener;

use crate::support::*;

const REPORT: &str = "\
# 订单系统设计

## 概述

**注意：**库存用 Vec<T> 保存于 C:\\a\\.env 和 __init__.py，见[流程](#流程)。

| 模块 | Cost |
|--|--:|
| 支付网关 | 1,200 |

```rust
fn main() { println!(\"--hello\"); }
```

## 流程

```mermaid
flowchart LR
  下单 --> 发货
```

![示意](图/dot.svg)
";
const DOT: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40"><circle cx="20" cy="20" r="9"/></svg>"#;

#[track_caller]
fn output_of(project: &Project, program: &str, arguments: &[&str]) -> String {
    let child = project.program(program).env("LC_ALL", "C.UTF-8").args(arguments).spawn().expect(program);
    Ran::of(child).exits(0).stdout
}

/// Into the folder `seen`.
fn convert(project: &Project, format: &str, files: &[&str]) {
    output_of(project, "soffice", &[&["--headless", "--convert-to", format, "--outdir", "seen"], files].concat());
}

/// Each page's text, without its spaces.
fn pages(project: &Project, pdf: &str) -> Vec<String> {
    let text = output_of(project, "pdftotext", &["-layout", pdf, "-"]).replace([' ', '\n'], "");
    text.split_terminator('\x0c').map(String::from).collect()
}

fn parts(file: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let part = |index| {
        let (mut part, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        part.read_to_end(&mut bytes).unwrap();
        (part.name().unwrap().into_owned(), bytes)
    };
    (0..zip::ZipArchive::new(Cursor::new(file)).unwrap().len()).map(part).collect()
}

fn all_text(file: &[u8]) -> String {
    parts(file).iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect()
}

fn sheet(path: &str, rows: Value, more: Value) -> Value {
    call_tool("write_workbook", with(json!({"path": path, "sheets": [{"name": "表 1", "rows": rows}]}), more))
}

#[test]
fn markdown_becomes_word_slides_and_pdf_and_a_flowchart_becomes_visio() {
    let points: String = (1..=14).map(|number| format!("- Point {number};\n")).collect();
    let project = Project::new(&[("docs/图/dot.svg", DOT), ("deck.md", &format!("# Talk\n\n## Many\n{points}"))]);
    project.write("docs/a.md", encoding_rs::GBK.encode(&REPORT.replace('\n', "\r\n")).0);
    let flow = "flowchart TD\n subgraph 仓库\n a{有货?} -->|是| b[(Stock & <more>)]\n end";
    project
        .act([
            call_tool("write_document", json!({"path": "out/a.docx", "source": "docs/a.md", "also": ["pdf"]})),
            call_tool("write_document", json!({"path": "out/deck.pptx", "source": "deck.md"})),
            call_tool("diagram", json!({"path": "out/flow.vsdx", "mermaid": flow, "also": ["drawio"]})),
        ])
        .ended(&["done"; 3]);
    convert(&project, "pdf", &["out/a.docx", "out/deck.pptx", "out/flow.vsdx"]);
    for pdf in ["out/a.pdf", "seen/a.pdf"] {
        let text = pages(&project, pdf).concat();
        for part in [
            "订单系统设计",
            "注意：库存用Vec<T>保存于C:\\a\\.env和__init__.py",
            "支付网关1,200",
            "println!(\"--hello\")",
            "示意",
        ] {
            assert_has(&text, part);
        }
        assert_lacks(&text, "flowchart");
    }
    assert_has(pages(&project, "out/a.pdf").concat(), "下单发货");
    assert_eq!(parts(&project.bytes("out/a.docx")).iter().filter(|part| part.0.ends_with(".png")).count(), 2);
    let slides = pages(&project, "seen/deck.pdf");
    assert!(slides.len() == 3 && slides[2].starts_with("Many") && slides[2].ends_with("Point14;"), "{slides:?}");
    for part in ["仓库", "有货?", "是", "Stock&<more>"] {
        assert_has(&pages(&project, "seen/flow.pdf")[0], part);
    }
    assert_has(project.read("out/flow.drawio"), r#"source="n1" target="n2""#);
    assert_eq!(project.read("out/flow.mmd").trim(), flow);
    project.undo();
    assert!(!project.exists("out"));
}

#[test]
fn an_ordinary_document_of_another_program_serves_as_the_reference() {
    let style = "<style>@page{size:14cm 20cm}h1{color:#aa0033}</style><h1>Old heading</h1><p>Old text";
    let project = Project::new(&[("house.html", style)]);
    convert(&project, "docx:MS Word 2007 XML", &["house.html"]);
    let markdown = "# One\n\n# Two\n\n| a | b |\n|-|-|\n| left | right |\n";
    let write = |reference| {
        call_tool("write_document", json!({"path": "a.docx", "markdown": markdown, "reference": reference}))
    };
    project.write("broken.docx", "not a document");
    project.act([write("broken.docx"), write("seen/house.docx")]).ended(&["failed", "done"]);
    assert_has(&project.told("tool")[0], "reference file cannot be used");
    let written = all_text(&project.bytes("a.docx"));
    assert_has(written.to_uppercase(), "AA0033");
    assert_has(&written, r#"w:styleId="Compact""#);
    assert_lacks(&written, "Old text");
}

#[test]
fn a_documents_text_reads_no_secret_and_reaches_no_server() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let project = Project::new(&[(".env", "TOPSECRET\n"), ("dot.svg", DOT)]);
    std::os::unix::fs::symlink(".env", project.path("logo.png")).unwrap();
    let (url, secret) = (format!("http://{}/a.png", server.local_addr().unwrap()), project.path(".env"));
    let (secret, address) = (secret.display(), project.uri(".env"));
    let markdown = format!(
        "---\nheader-includes: '`#read(\"{secret}\")`{{=typst}}'\nbibliography: {url}\n---\n\
        # A {{background-image=\"{url}\"}}\n\n![]({url}) ![](.env) ![](<{secret}>) <img src=\"{url}\">\n\n\\input{{{secret}}}\n\n\
        ```{{=typst}}\n#panic()\n```\n\n[Kept]{{typst:text:fill=\"panic()\"}} [lost](#nowhere)\n"
    );
    project.write(
        "s.html",
        format!(
            "<meta http-equiv=refresh content='0;url={address}'><link rel=preconnect href='{url}'><style>@import '{url}';</style>\
            <section>第一页<img src=dot.svg><img srcset='{url}'><iframe src='{address}'></iframe><object data='{address}'></object>\
            <script>document.write('RAN' + 'IT')</script></section><section>Second<aside class=notes>Say this</aside></section>"
        ),
    );
    project
        .act([
            call_tool("write_document", json!({"path": "a.pdf", "markdown": markdown, "also": ["docx", "pptx"]})),
            call_tool("write_document", json!({"path": "s.pdf", "pages": ["s.html"], "also": ["pptx"]})),
            call_tool("write_document", json!({"path": "b.docx", "markdown": "![](logo.png)"})),
        ])
        .ended(&["done", "done", "failed"]);
    let told = project.told("tool");
    assert_has(&told[0], &format!("{url} was left out"));
    assert_has(&told[2], "may hold secrets");
    assert_eq!(pages(&project, "s.pdf"), ["第一页", "Second"]);
    let deck = project.bytes("s.pptx");
    assert_eq!(parts(&deck).iter().filter(|part| part.0.ends_with(".png")).count(), 2);
    assert_has(all_text(&deck), "Say this");
    for text in
        [pages(&project, "a.pdf").concat(), all_text(&project.bytes("a.docx")), all_text(&project.bytes("a.pptx"))]
    {
        assert_has(&text, "Kept");
        assert_lacks(&text, "TOPSECRET");
    }
    assert!(server.accept().is_err(), "a program connected");
}

#[test]
fn a_workbook_is_written_and_patched_and_text_stays_text() {
    const CSV: &str = "csv:Text - txt - csv (StarCalc):44,34,76";
    let project = Project::new(&[("d.csv", "\u{feff}名称;数量\r\n=1+1;2\r\n007;3\r\n")]);
    let rows = json!([["合计", {"formula": "=SUM(B2:B3)", "format": "0.0"}, {"formula": "B4*2"}, {"formula": "6*7"}]]);
    let sheets = json!([{"name": "表 1", "csv": "d.csv", "rows": rows}]);
    project.act([call_tool("write_workbook", json!({"path": "a.xlsx", "sheets": sheets}))]).ended(&["done"]);
    assert_has(project.last_told("tool"), "A2 begins with = and was written as text");

    // LibreOffice stores the results, as a user's file has them.
    convert(&project, "xlsx", &["a.xlsx"]);
    let before = project.bytes("seen/a.xlsx");
    let cells = json!({"B2": 10, "C2": "=B2 <&>", "D2": {"date": "2027-01-31"}, "A6": [["新", {"formula": "CONCAT(A3,\"!\")"}]]});
    let patch = |cells| call_tool("patch_workbook", json!({"path": "seen/a.xlsx", "cells": cells}));
    project.act([patch(json!({"B2": {"formula": "SUM(1"}})), patch(cells)]).ended(&["failed", "done"]);
    let after = parts(&project.bytes("seen/a.xlsx"));
    let changed: Vec<_> = parts(&before).into_iter().filter(|part| !after.contains(part)).map(|part| part.0).collect();
    assert!(
        changed.iter().all(|name| ["workbook.xml", "styles.xml", "sheet1.xml"].iter().any(|it| name.ends_with(it)))
    );
    assert_has(all_text(&project.bytes("seen/a.xlsx")), "<v>42</v>");

    project.write("b.xlsx", project.bytes("seen/a.xlsx"));
    convert(&project, CSV, &["a.xlsx", "b.xlsx"]);
    assert_eq!(project.read("seen/a.csv"), "名称,数量,,\n=1+1,2,,\n007,3,,\n合计,5.0,10,42\n");
    assert_eq!(
        project.read("seen/b.csv"),
        "名称,数量,,\n=1+1,10,=B2 <&>,2027-01-31\n007,3,,\n合计,13.0,26,42\n,,,\n新,007!,,\n"
    );
    project.undo();
    assert_eq!(project.bytes("seen/a.xlsx"), before);
}

#[test]
fn no_cell_of_an_array_keeps_its_old_value_after_a_patch() {
    let cell = |value: u32| format!("<table:table-cell office:value-type='float' office:value='{value}'/>");
    let array = "<table:table-cell table:number-matrix-columns-spanned='1' table:number-matrix-rows-spanned='2' \
        table:formula='of:=[.A1:.A2]*111'/>";
    let names = ["office", "table"].map(|it| format!("xmlns:{it}='urn:oasis:names:tc:opendocument:xmlns:{it}:1.0'"));
    let book = format!(
        "<?xml version='1.0'?><office:document {} xmlns:of='urn:oasis:names:tc:opendocument:xmlns:of:1.2' \
        office:mimetype=\"application/vnd.oasis.opendocument.spreadsheet\"><office:body><office:spreadsheet><table:table>\
        <table:table-row>{}{array}</table:table-row><table:table-row>{}</table:table-row>\
        </table:table></office:spreadsheet></office:body></office:document>",
        names.join(" "),
        cell(1),
        cell(2)
    );
    let project = Project::new(&[("a.fods", &book)]);
    convert(&project, "xlsx", &["a.fods"]);
    let patch = call_tool("patch_workbook", json!({"path": "seen/a.xlsx", "cells": {"A2": 3}}));
    project.act([read("seen/a.xlsx"), patch, read("seen/a.xlsx")]).ended(&["done"; 3]);
    assert_has(&project.told("tool")[0], "222");
    assert_lacks(project.last_told("tool"), "222");
    convert(&project, "csv", &["seen/a.xlsx"]);
    assert_eq!(project.read("seen/a.csv"), "1,111\n3,333\n");
}

#[test]
fn a_chart_is_checked_drawn_and_drawn_again_from_its_source() {
    let project = Project::new(&[("d.csv", "月份,备注,销售额\n一月,a,\"1,200\"\n<二月>,b,\n三月,c,-300\n")]);
    let chart = |arguments| call_tool("chart", with(json!({"path": "c.svg", "type": "bar"}), arguments));
    project
        .act([
            chart(json!({"labels": ["a"], "series": [{"name": "n", "values": [1, 2]}]})),
            chart(json!({"csv": "d.csv", "columns": ["月份", "备注"]})),
            chart(json!({"csv": "d.csv", "also": ["png", "html"]})),
            chart(json!({"source": "c.chart.json", "type": "line"})),
            chart(json!({"source": "c.chart.json", "type": "line", "overwrite": true})),
        ])
        .ended(&["failed", "failed", "done", "failed", "done"]);
    let told = project.told("tool");
    assert_has(&told[0], "2 values for 1 labels");
    assert_has(&told[1], "Row 2");
    assert_has(&told[3], "c.svg exists");
    assert_has(project.read("c.chart.json"), r#"{"name":"销售额","values":[1200,null,-300]}"#);
    assert_has(project.read("c.html"), "&lt;二月&gt;");
    assert_has(project.read("c.svg"), "<polyline");
    assert_eq!(project.bytes("c.png")[16..20], 1600u32.to_be_bytes());
}

#[test]
fn the_codes_dependencies_and_other_kinds_of_mermaid_are_drawn() {
    let files =
        [("app/main.py", "import app.db.rows\n"), ("app/db/rows.py", "from app import util\n"), ("app/util.py", "")];
    let project = Project::new(&files);
    let sequence = "sequenceDiagram\n 用户->>Server: 登录";
    project
        .act([
            call_tool("diagram", json!({"path": "deps.svg", "code": "app"})),
            call_tool("diagram", json!({"path": "s.html", "mermaid": sequence})),
            call_tool("diagram", json!({"path": "e.svg", "mermaid": "erDiagram\n USER {\n string name PK\n }"})),
            call_tool("diagram", json!({"path": "t.svg", "mermaid": sequence, "also": ["vsdx"]})),
            call_tool("diagram", json!({"path": "t.svg", "nodes": [{"id": "a"}], "edges": [{"from": "a", "to": "b"}]})),
        ])
        .ended(&["done", "done", "done", "failed", "failed"]);
    assert_has(project.read("e.svg"), ">name: string<");
    let source = project.read("deps.mmd");
    assert!(source.ends_with("_n1[\"util.py\"]\n  _n2[\"main.py\"]\n  db --> _n1\n  _n2 --> db\n"), "{source}");
    assert_has(project.read("s.html"), "登录");
    assert!(!project.exists("t.svg") && !project.exists("t.mmd"));
}

#[test]
fn each_revision_is_a_version_and_a_users_own_edit_is_kept() {
    let project = Project::new(&[("notes.md", "mine\n")]);
    let revise = |number: u32, change: &str| {
        sheet("deliverables/预算.xlsx", json!([["n"], [number]]), json!({"change": change}))
    };
    project.act([revise(1, "First"), revise(1, "Nothing"), revise(2, "Doubled")]).ended(&["done"; 3]);
    assert_eq!(project.bytes("deliverables/versions/预算.v2.xlsx"), project.bytes("deliverables/预算.xlsx"));
    project.write("deliverables/预算.xlsx", "edited by hand");
    let before = project.tree();

    let save = call_tool("save_version", json!({"path": "notes.md", "change": "Notes"}));
    let overwrite = sheet("deliverables/versions/预算.v1.xlsx", json!([]), json!({"overwrite": true}));
    project.act([revise(3, "Tripled"), save, overwrite]).ended(&["done", "done", "failed"]);
    assert_eq!(project.read("deliverables/versions/预算.v3.xlsx"), "edited by hand");
    assert_eq!(project.read("deliverables/versions/notes.v1.md"), "mine\n");
    let index = project.read("deliverables/INDEX.md");
    assert_has(&index, "Latest: **v4** ([xlsx](versions/预算.v4.xlsx))");
    let changes: Vec<_> =
        index.lines().filter(|line| line.starts_with("| v")).filter_map(|row| row.split(" | ").nth(2)).collect();
    assert_eq!(changes, ["Tripled", "Changed outside the library", "Doubled", "First", "Notes"]);
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_generated_file_is_proposed_and_reviewed_as_its_text() {
    let project = Project::new(&[]);
    project.act([sheet("a.xlsx", json!([["fruit"], ["apple"]]), json!({}))]).ended(&["done"]);
    let (before, editor) = (project.bytes("a.xlsx"), Editor::start(&project, Kind::Extension, &[]));
    let patch = |cells| call_tool("patch_workbook", json!({"path": "a.xlsx", "cells": cells}));
    project.reply([patch(json!({"A2": "pear"})), patch(json!({"A3": "plum"}))]);
    let turn = editor.chat(json!({"review": "before"})).ended(&["done"; 2]);
    assert_eq!(project.bytes("a.xlsx"), before);
    let diff = string(&editor.request("emendo/changes", json!({"sessionId": turn.session}))["files"][0]["diff"]);
    for (sign, word) in [('-', "apple"), ('+', "pear"), ('+', "plum")] {
        assert!(diff.lines().any(|line| line.starts_with(sign) && line.contains(word)), "{diff}");
    }
    editor.review("keep", json!({"sessionId": turn.session}));
    assert_has(all_text(&project.bytes("a.xlsx")), "plum");
    editor.undo(&turn);
    assert_eq!(project.bytes("a.xlsx"), before);
}

#[test]
fn modes_permissions_and_missing_programs_stop_a_write() {
    let project = Project::new(&[]);
    project.reply([sheet("a.xlsx", json!([[1]]), json!({}))]);
    project.run(&["--mode", "ask", "--yes"]).ended(&["failed"]);
    project.reply([sheet("../a.xlsx", json!([[1]]), json!({}))]);
    project.run(&[]).ended(&["failed"]);
    project.reply([call_tool("write_document", json!({"path": "a.docx", "markdown": "Hi"}))]);
    Ran::of(project.command(&["run", "--json", "go"]).env("PATH", "").spawn().unwrap()).turn().ended(&["failed"]);
    assert_has(project.last_told("tool"), "pandoc is not on PATH");
    assert!(project.tree().is_empty() && !project.exists("../a.xlsx"));
}
