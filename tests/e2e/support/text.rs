//! LSP positions, worked out apart from the server's own code.

use std::ops::Range;

use super::{Value, json};

pub fn lines(first: usize, end: usize) -> Value {
    json!({"start": {"line": first, "character": 0}, "end": {"line": end, "character": 0}})
}

#[track_caller]
pub fn range_of(text: &str, part: &str) -> Value {
    lsp_range(text, find_once(text, part))
}

#[track_caller]
pub(super) fn find_once(text: &str, part: &str) -> Range<usize> {
    assert_eq!(text.matches(part).count(), 1, "{part:?} must occur once in:\n{text}");
    let start = text.find(part).unwrap();
    start..start + part.len()
}

pub(super) fn lsp_range(text: &str, bytes: Range<usize>) -> Value {
    let position = |before: &str| {
        let line = before.rsplit('\n').next().unwrap();
        json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
    };
    json!({"start": position(&text[..bytes.start]), "end": position(&text[..bytes.end])})
}

pub(super) fn byte_range(text: &str, range: &Value) -> Range<usize> {
    let offset = |position: &Value| {
        let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let units: Vec<u16> = text[start..].lines().next().unwrap_or_default().encode_utf16().take(column).collect();
        start + String::from_utf16(&units).expect("a position between characters").len()
    };
    offset(&range["start"])..offset(&range["end"])
}

/// A PDF of one page. The objects of its font `/F` are numbered from 5.
pub fn pdf(content: &str, font: &[&str]) -> String {
    let page = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        &format!("<</Length {}>>stream\n{content}\nendstream", content.len()),
    ];
    let (mut pdf, mut places, count) = (String::from("%PDF-1.4\n"), String::new(), page.len() + font.len());
    for (number, object) in (1..).zip(page.iter().chain(font)) {
        places += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (count + 1, pdf.len());
    pdf + &format!("xref\n1 {count}\n{places}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n")
}
