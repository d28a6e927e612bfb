//! References and calls, in both directions.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use emendo_syntax::{Kind, Reference};
use rayon::prelude::*;

use crate::code::Code;
use crate::family::{Family, is_test};
use crate::locate::Located;
use crate::meaning::{Meaning, Namesakes, Reading};
use crate::source::{Definition, Source};
use crate::spelling::{Receiver, alias, aliased, receiver};
use crate::words::{has_word, occurrences};

/// Of a long line, how much is kept on each side of the name.
const REACH_BYTES: usize = 100;

/// One line on which a definition is used.
pub struct Use {
    pub path: PathBuf,
    pub line: u32,
    pub text: String,
    pub is_call: bool,
    /// More than its name says that it means the definition.
    pub is_sure: bool,
    /// The function or type that it is in.
    pub holder: Option<Definition>,
}

#[derive(Default)]
pub struct Uses {
    /// The sure ones first, and then by path and line.
    pub uses: Vec<Use>,
    /// How many uses of the name mean something else.
    pub others: usize,
}

/// What a function calls under one name.
pub struct Callee {
    pub name: String,
    /// Of the first such call.
    pub line: u32,
    /// Empty if the workspace does not define it.
    pub definitions: Vec<Definition>,
    pub is_sure: bool,
}

/// What the name at a place can mean, and whether that rests on more than the name.
pub fn definitions_at(code: &Code, located: &Located) -> (Vec<Definition>, bool) {
    if let Some(definition) = located.definition() {
        return (vec![definition], true);
    }
    meant(code, &located.source, located.range.clone(), &mut HashMap::new())
}

/// `known` keeps the definitions of each name that has been looked up.
fn meant<'a>(
    code: &Code,
    source: &'a Source,
    range: Range<usize>,
    known: &mut HashMap<&'a str, Namesakes>,
) -> (Vec<Definition>, bool) {
    let (text, family) = (&source.text, Family::of(&source.path));
    let is_bare = receiver(text, range.start, family) == Receiver::None;
    let range = is_bare.then(|| aliased(text, &text[range.clone()])).flatten().unwrap_or(range);
    let name = &text[range.clone()];
    let namesakes = known.entry(name).or_insert_with(|| Namesakes::new(code, name, family));
    if namesakes.is_empty() {
        return (Vec::new(), false);
    }
    let Meaning { definitions, is_sure } = Reading::new(code, source, namesakes).meaning(&range);
    let definitions =
        definitions.first().filter(|_| is_sure).map(|first| namesakes.alike(first)).unwrap_or(definitions);
    let in_tests = |path: &Path| is_test(code.inside(path));
    let may_be_it = |found: &&Definition| is_sure || in_tests(&source.path) || !in_tests(&found.path);
    (definitions.into_iter().filter(may_be_it).filter(|found| code.may_read(&found.path)).cloned().collect(), is_sure)
}

/// The uses of a definition. Those of a constructor are those of its type.
pub fn uses_of(code: &Code, target: &Definition) -> Uses {
    let is_target = |found: &Definition| match target.is_constructor() {
        true => {
            found.symbol.kind == Kind::Type
                && Some(&*found.symbol.name) == target.symbol.name.rsplit_once('.').map(|it| it.0)
        }
        false => found.is_same_thing(target),
    };
    let judge = |meaning: Meaning| meaning.definitions.iter().any(|found| is_target(found)).then_some(meaning.is_sure);
    search(code, target.symbol.short_name(), &target.path, &judge)
}

/// The uses of a name that the workspace does not define, in files like the one where it was found.
pub fn uses_by_name(code: &Code, Located { source, range, .. }: &Located) -> Uses {
    search(code, &source.text[range.clone()], &source.path, &|meaning| (!meaning.is_sure).then_some(false))
}

/// `judge` says whether a use is one that is wanted, and if so whether it is sure.
fn search(code: &Code, short: &str, home: &Path, judge: &(dyn Fn(Meaning) -> Option<bool> + Sync)) -> Uses {
    let family = Family::of(home);
    let namesakes = Namesakes::new(code, short, family);
    let mut files = code.files_with(short);
    files.retain(|path| Family::of(path) == family && (family.is_some() || path.extension() == home.extension()));
    let in_file = |path: &PathBuf| {
        let source = code.with_symbols(path, code.text(path).filter(|text| has_word(text, short))?);
        Some(uses_in(&source, short, &Reading::new(code, &source, &namesakes), judge))
    };
    let mut all = Uses::default();
    for found in files.par_iter().filter_map(in_file).collect::<Vec<_>>() {
        all.uses.extend(found.uses);
        all.others += found.others;
    }
    all.uses.sort_by_key(|found| !found.is_sure);
    all
}

fn uses_in(source: &Source, short: &str, reading: &Reading, judge: &dyn Fn(Meaning) -> Option<bool>) -> Uses {
    let text = &source.text;
    let parsed = emendo_syntax::references_to(&source.path, text, &source.symbols, &spellings(text, short));
    let is_parsed = parsed.is_some();
    let (mut found, mut aliases) = (Uses::default(), HashMap::new());
    for Reference { range, is_call } in parsed.unwrap_or_else(|| unparsed(text, short)) {
        let word = &text[range.clone()];
        let verdict = match aliases.get(word) {
            _ if word == short => judge(reading.meaning(&range)),
            Some(&is_sure) if !text[..range.start].ends_with('.') => Some(is_sure),
            _ => continue,
        };
        let Some(is_sure) = verdict.map(|is_sure| is_sure && is_parsed) else {
            found.others += 1;
            continue;
        };
        aliases.extend(alias(text, &range).map(|alias| (alias, is_sure)));
        let line = source.line_at(range.start);
        if let Some(last) = found.uses.last_mut().filter(|last| last.line == line) {
            (last.is_call, last.is_sure) = (last.is_call || is_call, last.is_sure || is_sure);
            continue;
        }
        let holder = source.holders(range.start).find(|holder| matches!(holder.kind, Kind::Function | Kind::Type));
        // Outside any function, it is a prototype that a macro has hidden from the grammar.
        let is_call = is_call && (holder.is_some() || Family::of(&source.path) != Some(Family::C));
        let holder = holder.map(|holder| source.definition(holder));
        let text = excerpt(source, line, range.start).to_owned();
        found.uses.push(Use { path: source.path.clone(), line, text, is_call, is_sure, holder });
    }
    found
}

/// The name, and each that an import may give it.
fn spellings<'a>(text: &'a str, short: &'a str) -> Vec<&'a str> {
    let (mut names, mut next) = (vec![short], 0);
    while let Some(&name) = names.get(next) {
        next += 1;
        for other in text.match_indices(name).filter_map(|(at, _)| alias(text, &(at..at + name.len()))) {
            names.extend((!names.contains(&other)).then_some(other));
        }
    }
    names
}

/// For a file that has no grammar, or is too large to parse.
fn unparsed(text: &str, short: &str) -> Vec<Reference> {
    let ranges = occurrences(text, short).map(|at| at..at + short.len());
    ranges.map(|range| Reference { is_call: text[range.end..].starts_with('('), range }).collect()
}

/// A line, or of a long one the part nearest to the byte `at` of the file.
pub fn excerpt(source: &Source, line: u32, at: usize) -> &str {
    let (span, text) = (source.span(line, line), &source.text);
    let start = text.ceil_char_boundary(span.start.max(at.saturating_sub(REACH_BYTES)));
    text[start..text.floor_char_boundary(span.end.min(start + 2 * REACH_BYTES)).max(start)].trim()
}

/// In the order of their first calls. `None` if the file cannot be parsed.
pub fn callees(code: &Code, caller: &Definition) -> Option<Vec<Callee>> {
    let source = code.source(&caller.path)?;
    let mut calls = emendo_syntax::references(&source.path, &source.text)?;
    calls.retain(|call| call.is_call && caller.symbol.range.contains(&call.range.start));
    let (mut known, mut callees) = (HashMap::new(), Vec::<Callee>::new());
    for Reference { range, .. } in calls {
        let name = &source.text[range.clone()];
        let (definitions, is_sure) = meant(code, &source, range.clone(), &mut known);
        match callees.iter_mut().find(|known| known.name == name && known.definitions == definitions) {
            Some(known) => known.is_sure |= is_sure,
            None => callees.push(Callee { name: name.into(), line: source.line_at(range.start), definitions, is_sure }),
        }
    }
    Some(callees)
}
