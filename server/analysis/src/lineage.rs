//! What a type inherits from, as far as its header says.

use emendo_syntax::Kind;

use crate::code::{Code, narrow};
use crate::family::Family;
use crate::source::{Definition, Source};
use crate::words::{listed, offset_in, unbracketed, words};

const MAX_TYPES: usize = 40;
const HEADER_LINES: u32 = 6;
const KEYWORDS: &str = "extends implements with public protected private virtual final override object metaclass \
    ABC ABCMeta Generic";

#[derive(Default)]
pub(crate) struct Lineage {
    /// The type itself and then its ancestors, the nearest first.
    pub types: Vec<Definition>,
    /// Some ancestor is not in the workspace, so it may have any member.
    pub has_outsider: bool,
}

impl Lineage {
    pub fn of(code: &Code, starts: Vec<Definition>) -> Self {
        let (mut lineage, mut next) = (Self { types: starts, has_outsider: false }, 0);
        while let Some(heir) = lineage.types.get(next).cloned() {
            next += 1;
            let Some(source) = code.source(&heir.path) else { continue };
            for base in bases(&source, &heir) {
                let mut found = types_called(code, &base, &source);
                found.retain(|found| *found != heir);
                lineage.has_outsider |= found.is_empty() || lineage.types.len() + found.len() > MAX_TYPES;
                found.retain(|found| !lineage.types.contains(found));
                found.truncate(MAX_TYPES.saturating_sub(lineage.types.len()));
                lineage.types.extend(found);
            }
        }
        lineage
    }
}

/// The types that `name` can mean in this file.
pub(crate) fn types_called(code: &Code, name: &str, source: &Source) -> Vec<Definition> {
    let key = (name.to_owned(), source.path.clone());
    if let Some(known) = code.types.lock().get(&key) {
        return known.clone();
    }
    let mut found = code.called(name);
    found.retain(|found| found.symbol.kind == Kind::Type && Family::of(&found.path) == Family::of(&source.path));
    if found.len() > 1 && !narrow(&mut found, |found| found.path == source.path) {
        let imports = code.imports(&source.path);
        let _ = narrow(&mut found, |found| imports.contains(&found.path))
            || narrow(&mut found, |found| !crate::family::is_test(code.inside(&found.path)));
    }
    code.types.lock().insert(key, found.clone());
    found
}

fn bases(source: &Source, heir: &Definition) -> Vec<String> {
    let (Some(family), Some(name)) = (Family::of(&source.path), source.name_of(&heir.symbol)) else {
        return Vec::new();
    };
    let last = heir.symbol.last_line.min(heir.symbol.line + HEADER_LINES);
    let rest = &source.text[name.end..source.span(heir.symbol.line, last).end.max(name.end)];
    let until = |ends: &[char]| rest.split(ends).next().unwrap_or_default();
    let header = match family {
        Family::Python => unbracketed(until(&[':']), "[", "]"),
        Family::Ruby => until(&['\n', ';', '#']).to_owned(),
        Family::Rust | Family::Go | Family::Lua | Family::Shell | Family::Other => return Vec::new(),
        _ => unbracketed(until(&['{', ';', '=']), "<(", ">)"),
    };
    let is_qualifier = |word: &str| header[offset_in(&header, word) + word.len()..].starts_with(['.', ':', '\\']);
    let named = words(&header).take_while(|word| !listed("where permits", word));
    named.filter(|word| !listed(KEYWORDS, word) && !is_qualifier(word)).map(String::from).collect()
}
