//! What else a change touches. A small model does not think of it, so the server looks.

use std::sync::Arc;

use emendo_edit::Splice;
use emendo_workspace::whole_lines;

use super::part::{Kind, Part, Source};
use super::steps::Step;
use super::words::{is_among, mentions, names, places};

/// The rewrites that follow from `old` becoming `new`. `parts` are those of the files at hand, as they are now.
pub(super) fn after_rewrite(old: &Part, new: &Part, parts: &[Part]) -> Vec<Step> {
    let others = parts.iter().filter(|part| part.kind != Kind::Owner && part.name != new.name);
    let step = |part: &Part, note: &str| Step::Rewrite { part: part.clone(), note: note.into() };
    let (was, name) = (old.short_name(), new.short_name());
    if was != name {
        let note = format!("`{was}` has been renamed `{name}` already. Only its uses here are left to change.\n");
        return others.filter(|part| mentions(part.text(), was)).map(|part| step(part, &note)).collect();
    }
    let had = cases(old);
    if let Some(case) = cases(new).into_iter().find(|case| !had.is_empty() && !had.contains(case)) {
        let note = format!("`{name}` has the case `{case}` already. Handle it here too.\n");
        let goes_through_cases = |part: &&Part| {
            had.iter().filter(|case| mentions(part.text(), case)).count() >= had.len().min(2)
                && !mentions(part.text(), case)
        };
        return others.filter(goes_through_cases).map(|part| step(part, &note)).collect();
    }
    let lacks_case = |enumeration: &Part| {
        let (known, owner) = (cases(enumeration), enumeration.short_name());
        let is_member = |&(at, word): &(usize, &str)| {
            let before = new.text()[..at].trim_end_matches([':', '.']);
            let is_own = before.ends_with("Self") && mentions(&old.name, owner);
            (before.ends_with(owner) || is_own) && before.len() < at && word.starts_with(char::is_uppercase)
        };
        let (_, case) =
            names(new.text()).filter(is_member).find(|(_, word)| !known.is_empty() && !known.contains(word))?;
        Some(step(enumeration, &format!("Other code handles `{case}` already. Only add it to `{owner}`.\n")))
    };
    others.filter_map(lacks_case).collect()
}

/// The members of an enum: the capitalised words that start its lines, or follow its commas.
fn cases(part: &Part) -> Vec<&str> {
    let text = part.text();
    let body = text.find(part.header()).unwrap_or(0);
    let is_case = |&(at, word): &(usize, &str)| {
        at > body
            && word.starts_with(char::is_uppercase)
            && text[..at].trim_end_matches([' ', '\t']).ends_with(['\n', ',', '{'])
    };
    let is_enum = part.kind == Kind::Definition
        && !part.is_function()
        && names(part.header()).any(|(_, word)| is_among("enum", word));
    names(text).filter(|_| is_enum).filter(is_case).map(|(_, word)| word).collect()
}

/// Lists a new definition wherever its neighbour is listed: among the file's exports, or in a header.
pub(super) fn listings(neighbour: &Part, new: &Part, parts: &[Part]) -> Vec<(Arc<Source>, Splice)> {
    let listing = |part: &Part| {
        let is_header = is_among("h hh hpp hxx", &part.source.path.extension().unwrap_or_default().to_string_lossy());
        let splice = match part.source.path == neighbour.source.path {
            true => export(part, neighbour.short_name(), new.short_name()),
            false => prototype(part, neighbour, new).filter(|_| is_header),
        };
        Some((part.source.clone(), splice?))
    };
    let lists = parts.iter().filter(|part| part.kind == Kind::Passage || part.name == "__all__");
    let mut listings: Vec<_> = lists.filter(|_| !neighbour.name.contains('.')).filter_map(listing).collect();
    listings.dedup_by(|a, b| a.0.path == b.0.path);
    listings
}

fn export(part: &Part, listed: &str, name: &str) -> Option<Splice> {
    let text = part.text();
    let start = ["module.exports = {", "export {", "__all__"].into_iter().find_map(|opening| text.find(opening))?;
    let at = places(text, listed).find(|&at| at > start).filter(|_| !mentions(text, name))?;
    let quote = &text[at - usize::from(text[..at].ends_with(['"', '\'']))..at];
    let end = at + listed.len() + quote.len();
    let line = whole_lines(text, at..at);
    let apart = match &text[line.start..at - quote.len()] {
        margin if margin.trim().is_empty() => [if text.contains("\r\n") { "\r\n" } else { "\n" }, margin].concat(),
        _ => " ".into(),
    };
    let is_entry = text.get(end..)?.trim_start().starts_with([',', '}', ']', ')']);
    let end = part.range.start + end;
    is_entry.then(|| Splice { range: end..end, text: format!(",{apart}{quote}{name}{quote}") })
}

fn prototype(part: &Part, neighbour: &Part, new: &Part) -> Option<Splice> {
    let text = part.text();
    let signature = new.text().split_once('{')?.0.split_whitespace().collect::<Vec<_>>().join(" ");
    let at =
        places(text, neighbour.short_name()).find(|at| text[at + neighbour.short_name().len()..].starts_with('('))?;
    let end = at + text[at..].find(';')? + 1;
    let end = part.range.start + end + text[end..].lines().next().map_or(0, str::len);
    let ending = if part.source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let is_wanted =
        new.is_function() && !mentions(&signature, "static") && !mentions(&part.source.text, new.short_name());
    is_wanted.then(|| Splice { range: end..end, text: format!("{ending}{signature};") })
}
