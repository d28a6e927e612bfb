//! Adding a code block's imports to a file's, without repeating any.

use std::collections::HashSet;

use super::items::{Item, Kind};
use crate::code::{self, first_word};
use crate::key::key;
use crate::lines;
use crate::{Refusal, Splice, rewrite};

/// `present` are the items of the part of `text` that starts at `start`.
pub fn merge(text: &str, present: &[Item], sent: &[&Item], start: usize) -> Result<Vec<Splice>, Refusal> {
    let imports: Vec<_> = present.iter().filter(|item| item.kind == Kind::Import).collect();
    let ending = lines::ending_at(text, start).unwrap_or("\n");
    let (mut splices, mut added) = (Vec::new(), Vec::new());
    let known: HashSet<_> = imports.iter().flat_map(|item| entries(item.code())).map(|entry| plain(&entry)).collect();
    let group = imports.iter().rfind(|item| is_group(item.code()));
    for entry in sent.iter().flat_map(|item| entries(item.code())).filter(|entry| !known.contains(&plain(entry))) {
        let taken = names(&entry);
        let overlaps = |item: &&&Item| {
            let other = names(item.code());
            taken.as_ref().zip(other).is_some_and(|(ours, other)| ours.0 == other.0 && !ours.1.is_disjoint(&other.1))
        };
        if let Some(item) = imports.iter().find(overlaps) {
            let [(_, wanted), (_, had)] = [&entry, item.code()].map(|code| names(code).unwrap_or_default());
            if wanted.is_superset(&had) && wanted != had {
                splices.push(rewrite(text, item.range.clone(), &entry)?);
            } else if !wanted.is_subset(&had) {
                return Err(Refusal::unplaced("an import partly repeats one of the file's", &entry));
            }
        } else if let Some(group) = group {
            let at = lines::start(text, group.range.start + group.code().trim_end().len());
            splices.push(Splice { range: at..at, text: ["\t", entry.trim_start_matches("import "), ending].concat() });
        } else {
            added.push(entry);
        }
    }
    if !added.is_empty() {
        let (at, margin) = match imports.last() {
            Some(last) => (last.range.end, lines::indent(last.code())),
            None => top(text, present, start),
        };
        let lines = added.iter().flat_map(|entry| entry.lines());
        let mut block: String = lines.flat_map(|line| [margin, line, ending]).collect();
        if at > start && !text[..at].ends_with('\n') {
            block = ending.to_owned() + block.trim_end();
        } else if imports.is_empty() {
            block += ending;
        }
        splices.push(Splice { range: at..at, text: block });
    }
    Ok(splices)
}

/// Where a first import goes, and its indent: after the opening comments, docstring and package line.
fn top<'a>(text: &str, present: &[Item<'a>], start: usize) -> (usize, &'a str) {
    let mut in_docstring = false;
    let mut is_preamble = |item: &&Item| {
        let (line, was_in_docstring) = (item.header().trim(), in_docstring);
        in_docstring ^= crate::shape::toggles_string(line) && (in_docstring || line.starts_with(['"', '\'']));
        let guards =
            ["#!", "#pragma once", "#ifndef", "#define", "'use ", "\"use "].iter().any(|mark| line.starts_with(mark));
        was_in_docstring || in_docstring || guards || first_word(line) == "package"
    };
    match present.iter().find(|item| !is_preamble(item)) {
        // Comments that open the file are about the file.
        Some(first) if first.start() == start && first.kind != Kind::Definition => (first.range.start, ""),
        Some(first) => (first.start(), lines::indent(first.header())),
        None => (present.last().map_or(text.len(), |last| last.range.end), ""),
    }
}

/// Go's `import ( ... )`.
fn is_group(code: &str) -> bool {
    code.trim_start().starts_with("import (") && code.trim_end().contains('\n')
}

/// The statement without its margin, or one statement for each line of a group.
fn entries(code: &str) -> Vec<String> {
    if is_group(code) {
        let specs = code.lines().map(|line| code::split_comment(line).0).filter(|spec| spec.ends_with('"'));
        return specs.map(|spec| format!("import {spec}")).collect();
    }
    let margin = lines::indent(code);
    vec![code.lines().map(|line| line.strip_prefix(margin).unwrap_or(line)).collect::<Vec<_>>().join("\n")]
}

fn plain(entry: &str) -> String {
    let code: String = entry.lines().map(|line| key(code::split_comment(line).0)).collect();
    code.replace('\'', "\"").replace(';', "")
}

/// The module that an import takes names from, and those names.
fn names(code: &str) -> Option<(String, HashSet<String>)> {
    let code = code.lines().map(|line| code::split_comment(line).0).collect::<Vec<_>>().join(" ");
    let (module, names) = match first_word(&code) {
        "from" => code.split_once(" import ")?,
        "import" => code.strip_prefix("import ")?.rsplit_once(" from ").map(|(names, module)| (module, names))?,
        _ => code.split_once("::{").or_else(|| code.rsplit_once("::"))?,
    };
    let names = names.split([',', '{', '}', '(', ')', ';']).map(key).filter(|name| !name.is_empty());
    Some((plain(module), names.collect()))
}
