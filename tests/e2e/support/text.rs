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
