//! Finds the uses of a few names without parsing the definitions that lack them.

use std::ops::Range;
use std::path::Path;

use crate::language::Language;
use crate::tags::references_in;
use crate::{Kind, MOST_BYTES, Reference, Symbol, references, with_line_feeds};

/// Those of [`references`] that spell one of `names`. `symbols` are the text's, as [`crate::tags`] gives them.
pub fn references_to(path: &Path, text: &str, symbols: &[Symbol], names: &[&str]) -> Option<Vec<Reference>> {
    let text = &*with_line_feeds(text);
    let mut found = in_parts(path, text, &kept(text, symbols, names)).or_else(|| references(path, text))?;
    found.retain(|found| names.contains(&&text[found.range.clone()]));
    Some(found)
}

/// What is left without the functions and types that have none of the names.
fn kept(text: &str, symbols: &[Symbol], names: &[&str]) -> Vec<Range<usize>> {
    let mut places: Vec<usize> = names.iter().flat_map(|name| text.match_indices(name)).map(|(at, _)| at).collect();
    places.sort_unstable();
    let (mut kept, mut from) = (Vec::new(), 0);
    for Symbol { range, kind, .. } in symbols {
        let has_name = places.get(places.partition_point(|&at| at < range.start)).is_some_and(|&at| at < range.end);
        let is_block = matches!(kind, Kind::Function | Kind::Type | Kind::Implementation | Kind::Module);
        // The text may have changed since its symbols were found.
        let is_whole = || text.get(range.clone()).is_some_and(|lines| lines.ends_with('\n'));
        if is_block && !has_name && from <= range.start && is_whole() {
            kept.push(from..range.start);
            from = range.end;
        }
    }
    kept.push(from..text.len());
    kept
}

/// `None` if the parts have a syntax error, which the cuts may have made.
fn in_parts(path: &Path, text: &str, parts: &[Range<usize>]) -> Option<Vec<Reference>> {
    let language = Language::of(path, text).filter(|_| parts.len() > 1 && text.len() <= MOST_BYTES)?;
    // How Kotlin's grammar reads an annotation depends on the definitions around it.
    (language.name != "kotlin").then_some(())?;
    let (mut joined, mut starts) = (String::new(), Vec::new());
    for part in parts {
        starts.push(joined.len());
        joined += &text[part.clone()];
    }
    let tree = language.parse(&joined).filter(|tree| !tree.root_node().has_error())?;
    let restored = |Reference { range, is_call }: Reference| {
        let index = starts.partition_point(|&start| start <= range.start) - 1;
        let start = parts[index].start + range.start - starts[index];
        (start + range.len() <= parts[index].end).then_some(Reference { range: start..start + range.len(), is_call })
    };
    references_in(language, &tree, &joined).into_iter().map(restored).collect()
}
