//! Packages with one mutated part, and mutated CSV.

use super::{links, package};
use crate::{Result, delimited, slides, visio, word};

const CHART: &str = r#"<chart><title><p><r><t>T</t></r></p></title></chart><ser><tx><v>S</v></tx>
    <cat><pt idx="0"><v>Q1</v></pt></cat><val><pt idx="1"><v>7</v></pt></val></ser>"#;

/// The first part is the main one. Whatever is read must not be out of proportion to the file.
fn fuzz_parts(read: fn(&[u8]) -> Result<String>, parts: &[(&'static str, &str)]) {
    assert!(read(&package(parts)).unwrap().contains("甲"));
    for (at, (_, xml)) in parts.iter().enumerate() {
        let owned = Vec::from_iter(parts.iter().map(|&(name, xml)| (name, xml.to_owned())));
        fuzzer::fuzz(5 + xml.len() as u64 / 15, &[xml], move |xml, _| {
            let mut parts = Vec::from_iter(owned.iter().map(|(name, xml)| (*name, &**xml)));
            parts[at].1 = xml;
            let (Ok(text) | Err(text)) = read(&package(&parts));
            assert!(text.len() < 1 << 20, "{} bytes", text.len());
        });
    }
}

#[test]
fn word() {
    let body = r#"<p><pPr><pStyle val="a"/><numPr><ilvl val="1"/><numId val="7"/></numPr></pPr><r><t>甲</t></r></p>
        <p><hyperlink r:id="chart"><r><rPr><b/></rPr><t> b </t><br/><sym font="Symbol" char="F0B0"/></r></hyperlink>
        <r><footnoteReference id="2"/><chart r:id="chart"/><txbxContent><p><r><t>`c</t></r></p></txbxContent></r>
        <oMath><f><num><t>1</t></num><den><d><e><t>x</t></e></d></den></f></oMath></p>
        <tbl><tr><trPr><gridBefore val="1"/></trPr><tc><tcPr><gridSpan val="2"/></tcPr><p><r><t>d|</t></r></p></tc></tr>
        <tr><sdt><tc><tcPr><vMerge/></tcPr><p/></tc></sdt></tr></tbl>"#;
    let styles = r#"<style styleId="a"><name val="heading 2"/><basedOn val="b"/></style>
        <style styleId="b"><name val="c"/><basedOn val="a"/><pPr><outlineLvl val="1"/></pPr></style>"#;
    let numbering = r#"<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="9"/><numFmt val="chineseCounting"/></lvl>
        <lvl ilvl="1"><start val="27"/><numFmt val="upperRoman"/><lvlText val="%1.%2"/></lvl></abstractNum>
        <num numId="7"><abstractNumId val="0"/><lvlOverride ilvl="1"><startOverride val="3"/></lvlOverride></num>"#;
    let related = [("styles", "s.xml"), ("numbering", "/w/n.xml"), ("footnotes", "../f.xml"), ("chart", "c.xml")];
    fuzz_parts(
        word::markdown,
        &[
            ("w/d.xml", body),
            ("w/_rels/d.xml.rels", &links(&related)),
            ("w/s.xml", styles),
            ("w/n.xml", numbering),
            ("w/c.xml", CHART),
            ("f.xml", r#"<footnote id="2"><p><r><t>e</t></r></p></footnote>"#),
        ],
    );
}

#[test]
fn slides() {
    let slide = r#"<sp><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr><p><r><t>甲</t></r></p></sp>
        <sp><p><pPr lvl="2"><buAutoNum startAt="3"/></pPr><r><rPr baseline="30000"><hlinkClick r:id="chart"/></rPr>
        <t>b </t></r><br/></p></sp><tbl><tr><tc><p><r><t>c</t></r></p></tc><tc/></tr><tr/></tbl>
        <pic><nvPicPr><cNvPr descr="d"/></nvPicPr></pic><chart r:id="chart"/><relIds r:dm="chart"/>"#;
    fuzz_parts(
        slides::markdown,
        &[
            ("p.xml", r#"<sldIdLst><sldId id="1" r:id="a"/></sldIdLst>"#),
            ("_rels/p.xml.rels", &links(&[("a", "1.xml")])),
            ("1.xml", slide),
            ("_rels/1.xml.rels", &links(&[("chart", "c.xml"), ("notesSlide", "1.xml")])),
            ("c.xml", CHART),
        ],
    );
}

#[test]
fn visio() {
    let page = r#"<Shapes><Shape ID="1" Master="2"><Text>甲</Text><Shapes><Shape ID="2"><Text>b</Text></Shape></Shapes>
        <Section N="Property"><Row N="c"><Cell N="Value" V="1"/></Row></Section></Shape><Shape ID="3"/></Shapes>
        <Connect FromSheet="3" FromCell="EndX" ToSheet="2"/><Connect FromSheet="3" FromCell="BeginX" ToSheet="1"/>"#;
    fuzz_parts(
        visio::markdown,
        &[
            ("visio/document.xml", ""),
            ("visio/pages/pages.xml", r#"<Page Name="Flow"><Rel r:id="page"/></Page>"#),
            ("visio/pages/_rels/pages.xml.rels", &links(&[("page", "1.xml")])),
            ("visio/pages/1.xml", page),
        ],
    );
}

#[test]
fn csv() {
    let samples =
        ["Title\n\n,a,b\nx,\"1,5\",\"say \"\"hi\"\"\nnow\"\ny,2,\n", "\u{feff}sep=;\r\n名;b\r\n1|2;3\t4\r\n\x1a"];
    fuzzer::fuzz(200, &samples, |text, _| {
        let table = delimited(text);
        assert!(table.rows.iter().all(|row| row.last().is_some_and(|cell| !cell.is_empty())));
        let rows = table.markdown().split('\n').filter(|line| line.starts_with('|')).count();
        assert!(table.rows.is_empty() || rows > table.rows.len(), "{}", table.markdown());
    });
}
