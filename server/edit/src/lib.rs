//! Locating the edits that models send, with no I/O. All offsets are bytes.

use std::ops::Range;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outlined {
    pub name: String,
    pub range: Range<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(&'static str);

pub fn apply(text: &str, splices: &[Splice]) -> String {
    let (mut out, mut at) = (String::new(), 0);
    for splice in splices {
        out.push_str(&text[at..splice.range.start]);
        out.push_str(&splice.text);
        at = splice.range.end;
    }
    out + &text[at..]
}

pub fn replace(text: &str, old: &str, new: &str, all: bool) -> Result<Vec<Splice>, Refusal> {
    let splices: Vec<_> =
        text.match_indices(old).map(|(at, _)| Splice { range: at..at + old.len(), text: new.into() }).collect();
    match splices.len() {
        0 => Err(Refusal("`old` is not in the file")),
        2.. if !all => Err(Refusal("`old` matches more than once")),
        _ => Ok(splices),
    }
}

pub fn find(text: &str, old: &str) -> Option<Range<usize>> {
    text.find(old).map(|at| at..at + old.len())
}

pub fn rewrite(_text: &str, lines: Range<usize>, new: &str) -> Result<Splice, Refusal> {
    Ok(Splice { range: lines, text: new.into() })
}

pub fn overwrite(_text: &str, content: &str) -> Result<String, Refusal> {
    Ok(content.into())
}

pub fn append(text: &str, content: &str) -> Splice {
    Splice { range: text.len()..text.len(), text: content.into() }
}

pub fn merge(_text: &str, _outline: &[Outlined], _block: &str, _named: &[Outlined]) -> Result<Vec<Splice>, Refusal> {
    Err(Refusal("the block's place is unclear"))
}
