//! What LibreOffice does not write. `tests/documents` reads files that it does.

mod fuzz;

use std::io::{Cursor, Write};
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{block_on, delimited, markdown, numbers, part_lines};

/// Each link's id is its kind.
fn links(links: &[(&str, &str)]) -> String {
    let link =
        |(kind, target): &(&str, &str)| format!(r#"<Relationship Id="{kind}" Type="a/{kind}" Target="{target}"/>"#);
    links.iter().map(link).collect()
}

fn package(parts: &[(&str, &str)]) -> Vec<u8> {
    let (mut zip, main) = (ZipWriter::new(Cursor::new(Vec::new())), links(&[("officeDocument", parts[0].0)]));
    for (name, xml) in parts.iter().chain(&[("_rels/.rels", &*main)]) {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        write!(zip, "\u{feff}<root xmlns:r=\"r\">{xml}</root>").unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn read(name: &str, parts: &[(&str, &str)]) -> String {
    block_on(markdown(Path::new(name), &package(parts))).unwrap()
}

#[test]
fn word_has_its_clause_numbers_and_its_changes_accepted() {
    let clause = |depth, text| {
        format!(r#"<p><pPr><pStyle val="a{depth}"/><numPr><ilvl val="{depth}"/></numPr></pPr><r><t>{text}</t></r></p>"#)
    };
    let body = [clause(0, "总则"), clause(1, "范围"), clause(1, "术语"), clause(0, "要求"), clause(1, "性能")].concat()
        + r#"<p><r><t># of users: </t></r><del><r><delText>5</delText></r></del><ins><r><rPr><b/></rPr><t>1</t></r>
        <r><rPr><b/></rPr><t>0 </t></r></ins><r><footnoteReference id="2"/></r><r><rPr><vanish/></rPr><t>no</t></r>
        <r><AlternateContent><Choice><txbxContent><p><r><t>Box</t></r></p></txbxContent></Choice>
        <Fallback><txbxContent><p><r><t>Box</t></r></p></txbxContent></Fallback></AlternateContent></r></p>
        <tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><r><t>a|b</t></r></p></tc><tc><p><r><t>c</t></r></p></tc></tr>
        <tr><tc><p/></tc><sdt><sdtContent><tc><p><r><t>d</t><br/><t>e</t></r></p></tc></sdtContent></sdt>
        <tc><tcPr><vMerge/></tcPr><p/></tc></tr></tbl>"#;
    let styles = r#"<style styleId="a0"><name val="heading 1"/><basedOn val="a1"/><pPr><numPr><numId val="7"/></numPr></pPr></style>
        <style styleId="a1"><name val="条"/><basedOn val="a0"/><pPr><outlineLvl val="1"/></pPr></style>"#;
    let numbering = r#"<abstractNum abstractNumId="0"><lvl ilvl="0"><numFmt val="chineseCounting"/><lvlText val="第%1章"/></lvl>
        <lvl ilvl="1"><isLgl/><lvlText val="%1.%2"/></lvl></abstractNum><num numId="7"><abstractNumId val="0"/></num>"#;
    let text = read(
        "a.DOC",
        &[
            ("word/document.xml", &body),
            (
                "word/_rels/document.xml.rels",
                &links(&[("styles", "/word/S.xml"), ("numbering", "n.xml"), ("footnotes", "../f.xml")]),
            ),
            ("word/s.xml", styles),
            ("word/n.xml", numbering),
            ("f.xml", r#"<footnote id="2"><p><r><t>At peak.</t></r></p></footnote>"#),
        ],
    );
    let expected = "# 第一章 总则\n\n## 1.1 范围\n\n## 1.2 术语\n\n# 第二章 要求\n\n## 2.1 性能\n\n\\# of users: **10** [^2]\n\nBox\n\n\
        | a\\|b |  | c |\n|---|---|---|\n|  | d<br>e | c |\n\n[^2]: At peak.\n";
    assert_eq!(text, expected);
}

#[test]
fn symbols_powers_and_subscripts_keep_their_meaning() {
    let shifted = |how, text| format!(r#"<r><rPr><vertAlign val="{how}"/></rPr><t>{text}</t></r>"#);
    let symbol = |font, code| format!(r#"<r><sym font="{font}" char="{code}"/></r>"#);
    let runs = [
        symbol("Wingdings", "F0FE") + "<r><t> CO</t></r>" + &shifted("subscript", "2"),
        symbol("Symbol", "F0A3") + "<r><t>10</t></r>" + &shifted("superscript", "-6") + &symbol("Webdings", "F021"),
    ];
    let word = read("a.docx", &[("word/document.xml", &format!("<p>{}</p>", runs.concat()))]);
    assert_eq!(word, "☑ CO~2~≤10^-6^[Webdings character F021]\n");

    let runs = [("0", "10"), ("30000", "6"), ("0", " H"), ("-25%", "2")];
    let runs = runs.map(|(shift, text)| format!(r#"<r><rPr baseline="{shift}"/><t>{text}</t></r>"#)).concat();
    let slides = [
        ("ppt/p.xml", r#"<sldIdLst><sldId r:id="a"/></sldIdLst>"#),
        ("ppt/_rels/p.xml.rels", &links(&[("a", "1.xml")])),
        ("ppt/1.xml", &format!("<sp><p>{runs}</p></sp>")),
    ];
    assert_eq!(read("a.pptx", &slides), "# Slide 1\n\n10^6^ H~2~\n");
}

#[test]
fn slides_come_in_their_order_with_charts_and_notes() {
    let shape = |kind, text| {
        format!(r#"<sp><nvSpPr><nvPr><ph type="{kind}"/></nvPr></nvSpPr><p><r><t>{text}</t></r></p></sp>"#)
    };
    let series =
        r#"<ser><tx><v>Sales</v></tx><cat><pt idx="0"><v>Q1</v></pt></cat><val><pt idx="0"><v>7</v></pt></val></ser>"#;
    let text = read(
        "a.pptx",
        &[
            ("ppt/p.xml", r#"<sldIdLst><sldId id="1" r:id="b"/><sldId id="2" r:id="a"/></sldIdLst>"#),
            ("ppt/_rels/p.xml.rels", &links(&[("a", "1.xml"), ("b", "2.xml")])),
            ("ppt/1.xml", r#"<chart r:id="chart"/>"#),
            ("ppt/_rels/1.xml.rels", &links(&[("chart", "c.xml"), ("notesSlide", "n.xml")])),
            ("ppt/2.xml", &(shape("body", "Point") + &shape("title", "Plan") + &shape("sldNum", "1"))),
            ("ppt/c.xml", series),
            ("ppt/n.xml", &shape("body", "Smile")),
        ],
    );
    assert_eq!(
        text,
        "# Slide 1: Plan\n\n- Point\n\n# Slide 2\n\n[Chart]\n\n|  | Sales |\n|---|---|\n| Q1 | 7 |\n\nNotes: Smile\n"
    );
    let lines = |name| part_lines(&text, &numbers(name).unwrap());
    assert_eq!(["第1页", "Slides 2–9", "3"].map(lines), [Ok(0..4), Ok(4..13), Err(2)]);
}

#[test]
fn visio_has_its_shapes_and_what_joins_them() {
    let page = r#"<Shapes><Shape ID="1" NameU="Process"><Text><cp/>下单</Text></Shape><Shape ID="2"><Text>Pay</Text></Shape>
        <Shape ID="3"><Text>yes</Text></Shape></Shapes><Connects><Connect FromSheet="3" FromCell="EndX" ToSheet="2"/>
        <Connect FromSheet="3" FromCell="BeginX" ToSheet="1"/></Connects>"#;
    let text = read(
        "a.vsdx",
        &[
            ("visio/document.xml", ""),
            ("visio/pages/pages.xml", r#"<Page Name="Flow"><Rel r:id="page"/></Page>"#),
            ("visio/pages/_rels/pages.xml.rels", &links(&[("page", "1.xml")])),
            ("visio/pages/1.xml", page),
        ],
    );
    let expected = "# Page 1: Flow\n\n| Id | Shape | Text |\n|---|---|---|\n| 1 | Process | 下单 |\n| 2 |  | Pay |\n\n\
        | From | To | Connector |\n|---|---|---|\n| 下单 (1) | Pay (2) | yes |\n";
    assert_eq!(text, expected);
}

#[test]
fn any_table_survives_each_delimiter() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..500 {
        let (width, delimiter) = (random.usize(2..6), random.choice(*b",;\t|").unwrap());
        let cells = ["a", "1,5", "中 文", "x;y", "say \"hi\" now", "two\nlines"];
        let mut rows = vec![(0..width).map(|column| format!("c{column}")).collect::<Vec<_>>()];
        rows.extend((0..5).map(|_| (0..width).map(|_| random.choice(cells).unwrap().to_owned()).collect()));
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        assert_eq!(delimited(&text).rows, rows, "{text}");
    }
}
