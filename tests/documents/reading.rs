//! Reading files that LibreOffice wrote.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use zip::write::SimpleFileOptions;

use crate::support::*;

const REPORT: &str = r#"<html><head><meta charset="utf-8"></head><body><h1>Pump manual</h1>
<p>The impeller must be <b>greased</b> every week, and the seals must be checked for wear at the same time.</p>
<h2>额定参数</h2><p>水泵的工作温度不得超过八十度。</p>
<table border="1" width="100%"><tr><th>Model</th><th>Flow</th><th>Weight</th></tr>
<tr><td>Alpha</td><td>120</td><td>31</td></tr><tr><td>Beta</td><td>340</td><td>58</td></tr></table>
<h2 style="page-break-before: always">Servicing</h2><ol><li>Drain the casing</li><li>Remove the cover</li></ol></body></html>"#;
const SALES: &str = "item,price,count,total,day\n苹果,2.5,4,=B2*C2,2024-02-29\npear,0.1,3,=B3*C3,2024-03-01\n";
const DECK: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
 xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:d="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"
 xmlns:s="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0" office:version="1.2"
 office:mimetype="application/vnd.oasis.opendocument.presentation"><office:body><office:presentation>
<d:page><d:frame s:width="9cm" s:height="2cm"><d:text-box><t:p>Roadmap</t:p></d:text-box></d:frame></d:page>
<d:page><d:frame s:width="9cm" s:height="2cm"><d:text-box><t:p>三月发布</t:p></d:text-box></d:frame></d:page>
</office:presentation></office:body></office:document>"#;

/// Made once, since LibreOffice takes seconds to start.
static SAMPLES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("samples");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let run = |command: &mut Command| assert!(command.current_dir(&folder).output().unwrap().status.success());
    let profile = format!("-env:UserInstallation={}", url::Url::from_file_path(folder.join("profile")).unwrap());
    let convert =
        |to: &str, from: &[&str]| run(Command::new("soffice").args([&profile, "--convert-to", to]).args(from));
    for (name, text) in [("report.html", REPORT), ("sales.csv", SALES), ("deck.fodp", DECK)] {
        fs::write(folder.join(name), text).unwrap();
    }
    ["docx", "doc", "pdf"].iter().for_each(|to| convert(to, &["--infilter=HTML (StarWriter)", "report.html"]));
    ["xlsx", "xls"].iter().for_each(|to| convert(to, &["--infilter=CSV:44,34,76", "sales.csv"]));
    ["pptx", "ppt"].iter().for_each(|to| convert(to, &["deck.fodp"]));
    run(Command::new("pdftoppm").args("-jpeg -gray -r 200 -singlefile report.pdf page".split(' ')));
    let scan = r#"<html><body><img src="page.jpg" width="640" height="905"></body></html>"#;
    fs::write(folder.join("scan.html"), scan).unwrap();
    convert("pdf", &["--infilter=HTML (StarWriter)", "scan.html"]);
    folder
});

fn project(names: &[&str]) -> Project {
    let project = Project::new(&[]);
    names.iter().for_each(|name| project.write(name, fs::read(SAMPLES.join(name)).expect(name)));
    project
}

fn part(path: &str, symbol: &str) -> Value {
    call("read", json!({"path": path, "symbol": symbol}))
}

#[track_caller]
fn assert_has_all(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert_has(text.replace("**", ""), part));
}

#[test]
fn a_report_has_its_headings_tables_and_lists_in_each_format() {
    let names = ["report.docx", "report.doc", "report.pdf", "report.html"];
    let project = project(&names);
    project.write("report.html", REPORT.replace(" style=\"page-break-before: always\"", ""));
    project.act(names.map(read)).ended(&["done"; 4]);
    for told in project.told("tool") {
        assert_has_all(&told, &["# Pump manual", "额定参数", "八十度", "1. Drain the casing", "2. Remove the cover"]);
        assert_has(told.replace(' ', ""), "|Beta|340|58|");
    }
}

#[test]
fn a_page_slide_or_section_can_be_read_or_mentioned_alone() {
    let project = project(&["report.docx", "report.pdf", "deck.pptx", "deck.ppt"]);
    let outline = call_tool("outline", json!({"path": "report.docx"}));
    let parts = [("report.docx", "servicing"), ("report.pdf", "page 2"), ("deck.pptx", "2"), ("deck.ppt", "slide 2")];
    project.act(parts.map(|(path, name)| part(path, name)).into_iter().chain([outline, part("report.pdf", "9")]));
    let told = project.told("tool");
    for (told, wanted) in told.iter().zip(["Drain", "Drain", "三月发布", "三月发布"]) {
        assert!(told.contains(wanted) && !told.contains("impeller") && !told.contains("Roadmap"), "{told}");
    }
    assert_has(&told[4], " 额定参数");
    assert_has(&told[5], "has 2 pages");
    project.emendo(&["run", "see @report.docx#额定参数 and @deck.pptx#slide-2."]).exits(0);
    let sent = project.last_told("user");
    assert!(sent.contains("八十度") && sent.contains("三月发布") && !sent.contains("Roadmap"), "{sent}");
}

#[test]
fn a_workbook_gives_values_formulas_or_both_and_can_be_queried() {
    for name in ["sales.xlsx", "sales.xls"] {
        let project = project(&[name]);
        let with = |cells| call_tool("read_document", json!({"path": name, "part": "sales", "cells": cells}));
        let query = call_tool("sql", json!({"database": name, "query": "SELECT sum(total), max(day) FROM sales"}));
        project.act([read(name), with("formulas"), with("both"), query]);
        let rows = [
            "| 2 | 苹果 | 2.5 | 4 | 10 | 2024-02-29 |",
            "| 3 | `=B3*C3` |",
            "| 0.3 `=B3*C3` |",
            "| 10.3 | 2024-03-01 |",
        ];
        project.told("tool").iter().zip(rows).for_each(|(told, row)| assert_has(told, row));
    }
}

#[test]
fn a_scan_is_read_by_ocr_and_a_page_can_be_seen() {
    let project = project(&["scan.pdf"]);
    project.configure("[providers.compatible]\nimages = true");
    project.act([read("scan.pdf"), call_tool("read_document", json!({"path": "scan.pdf", "picture": true}))]);
    assert_has_all(&project.told("tool")[0], &["read by OCR", "impeller must be greased", "工作温度"]);
    assert_has(project.all_sent(), "data:image/");
}

#[test]
fn chinese_in_a_predefined_encoding_is_decoded_and_not_guessed() {
    let content = "BT /F 12 Tf 72 700 Td <5d4c51655b574f53> Tj ET";
    let font = [
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[6 0 R]>>",
        "<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>",
    ];
    let project = Project::new(&[("a.pdf", &pdf(content, &font))]);
    project.act([read("a.pdf")]);
    assert_eq!(project.last_told("tool"), "1\t[Page 1]\n2\t\n3\t嵌入字体\n");
}

#[test]
fn a_missing_program_is_named_and_the_file_is_read_once_it_is_there() {
    let project = project(&["scan.pdf", "report.doc", "report.pdf"]);
    project.reply(["scan.pdf", "report.doc", "report.pdf"].map(read));
    Ran::of(project.command(&["run", "go"]).env("PATH", "").spawn().unwrap()).exits(0);
    let wanted = ["apt install tesseract-ocr", "apt install libreoffice", "impeller"];
    project.told("tool").iter().zip(wanted).for_each(|(told, words)| assert_has(told, words));
    project.act([read("scan.pdf")]);
    assert_has(project.last_told("tool"), "impeller");
}

/// As on a kernel that has no Landlock.
fn without_sandbox(project: &Project, arguments: &[&str]) -> Ran {
    let step = |code: u32, k, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, libc::SYS_landlock_create_ruleset as u32, 1),
        step(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0),
        step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let mut command = project.command(arguments);
    // SAFETY: the closure makes two system calls, and the filter outlives them.
    unsafe {
        command.pre_exec(move || {
            let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize);
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER as usize, &raw const filter);
            Ok(())
        })
    };
    Ran::of(command.spawn().unwrap()).exits(0)
}

#[test]
fn with_no_sandbox_a_program_runs_only_once_the_user_allows_it() {
    let project = project(&["report.doc", "scan.pdf", "deck.pptx"]);
    without_sandbox(&project, &["index"]);
    let found = without_sandbox(&project, &["search", "impeller Roadmap"]).stdout;
    assert!(found.contains("deck.pptx") && !found.contains("report.doc") && !found.contains("scan.pdf"), "{found}");
    project.reply(["report.doc", "scan.pdf"].map(read));
    without_sandbox(&project, &["run", "go"]);
    let wanted = ["Open report.doc with no sandbox?", "which was not run"];
    project.told("tool").iter().zip(wanted).for_each(|(told, words)| assert_has(told, words));
    project.reply([read("report.doc")]);
    without_sandbox(&project, &["run", "--yes", "go"]);
    assert_has(project.last_told("tool"), "impeller");
    assert_has(without_sandbox(&project, &["search", "impeller"]).stdout, "report.doc");
}

#[test]
fn a_file_that_a_document_links_to_stays_out_of_its_text() {
    let project = Project::new(&[("notes.txt", "private words\n")]);
    let linked = format!(
        r#"<?xml version="1.0"?><office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:x="http://www.w3.org/1999/xlink" xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0" office:version="1.2"
 office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text><t:p>Cover</t:p>
<t:section t:name="s"><t:section-source x:href="{}" t:filter-name="Text"/><t:p>saved</t:p></t:section>
</office:text></office:body></office:document>"#,
        project.uri("notes.txt")
    );
    project.write("linked.odt", linked);
    project.act([read("linked.odt")]);
    assert_has(project.last_told("tool"), "\tCover");
    assert_lacks(project.last_told("tool"), "private");
}

#[test]
fn search_finds_documents_at_the_lines_that_read_shows() {
    let project = project(&["report.docx", "sales.xlsx", "deck.pptx"]);
    project.emendo(&["index"]).exits(0);
    for (query, name) in [("impeller seals", "report.docx"), ("苹果", "sales.xlsx"), ("三月发布", "deck.pptx")] {
        let found = project.emendo(&["search", "--json", "--limit", "1", query]).stdout;
        let hit: Value = serde_json::from_str(&found).expect(query);
        assert_eq!(hit["path"], name);
        project.act([call("read", json!({"path": name, "offset": hit["line"], "limit": 1}))]);
        assert_has(project.last_told("tool"), &string(&hit["text"]));
    }
    project.write("report.docx", project.bytes("deck.pptx"));
    project.emendo(&["index"]).exits(0);
    assert_lacks(project.emendo(&["search", "impeller"]).stdout, "report.docx");
}

#[test]
fn damaged_and_oversized_files_cost_one_call_each() {
    let project = project(&["report.docx", "report.pdf", "sales.xls"]);
    for name in ["report.docx", "report.pdf", "sales.xls"] {
        project.write(&format!("cut.{name}"), &project.bytes(name)[..700]);
    }
    project.write("empty.pptx", "");
    File::create(project.path("huge.pdf")).unwrap().set_len(201 << 20).unwrap();
    let mut sample = zip::ZipArchive::new(File::open(project.path("report.docx")).unwrap()).unwrap();
    let mut deep = zip::ZipWriter::new(File::create(project.path("deep.docx")).unwrap());
    deep.raw_copy_file(sample.by_name("_rels/.rels").unwrap()).unwrap();
    deep.start_file("word/document.xml", SimpleFileOptions::default()).unwrap();
    deep.write_all(("<a>".repeat(300_000) + &"</a>".repeat(300_000)).as_bytes()).unwrap();
    deep.finish().unwrap();
    let cases = [
        ("cut.report.docx", "damaged"),
        ("cut.report.pdf", "damaged"),
        ("cut.sales.xls", "damaged"),
        ("empty.pptx", "is empty"),
        ("huge.pdf", "200 MiB"),
        ("deep.docx", "damaged"),
        ("report.docx", "impeller"),
    ];
    let editor = Editor::start(&project, Kind::Plain, &[]);
    editor.act(cases.map(|(name, _)| read(name)));
    project.told("tool").iter().zip(cases).for_each(|(told, (_, words))| assert_has(told, words));
}
