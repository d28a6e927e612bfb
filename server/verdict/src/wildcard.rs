//! Wildcards. Where shells, locales or programs differ, a pattern matches whatever any of them would.

use std::fs;

use emendo_locale::tr;

use crate::Dialect;
use crate::files::Place;
use crate::inquiry::{Check, Doubt};

/// A character, and whether it is unquoted and so may be special.
pub type Letter = (char, bool);

pub fn letters(text: &str, special: bool) -> impl Iterator<Item = Letter> {
    text.chars().map(move |c| (c, special))
}

pub fn text(letters: &[Letter]) -> String {
    letters.iter().map(|&(c, _)| c).collect()
}

pub fn is_pattern(letters: &[Letter]) -> bool {
    let bracket = letters.iter().position(|&letter| letter == ('[', true));
    letters.iter().any(|letter| matches!(letter, ('*' | '?', true)))
        || bracket.is_some_and(|at| letters[at..].contains(&(']', true)))
}

#[derive(PartialEq)]
enum Part {
    Exactly(char),
    OneOf(String),
    AnyOne,
    AnyRun,
}

/// A pattern for one name.
pub struct Wildcard(Vec<Part>);

impl Wildcard {
    pub fn of(pattern: &str) -> Self {
        Self::new(&letters(pattern, true).collect::<Vec<_>>())
    }

    fn new(mut rest: &[Letter]) -> Self {
        let mut parts = Vec::new();
        while let [first, after @ ..] = rest {
            rest = after;
            parts.push(match first {
                ('*', true) => Part::AnyRun,
                ('?', true) => Part::AnyOne,
                ('[', true) => {
                    let end = rest.iter().position(|&letter| letter == (']', true));
                    let set = text(&rest[..end.unwrap_or(0)]);
                    if set.trim_start_matches(['!', '^']).is_empty() || set.contains('[') {
                        // Where such a set ends is a matter of dialect.
                        parts.push(Part::AnyRun);
                        break;
                    }
                    rest = &rest[set.chars().count() + 1..];
                    if set.chars().all(|c| c.is_ascii_alphanumeric()) { Part::OneOf(set) } else { Part::AnyOne }
                }
                &(c, _) => Part::Exactly(c),
            });
        }
        parts.dedup_by(|a, b| *a == Part::AnyRun && *b == Part::AnyRun);
        Self(parts)
    }

    pub fn matches(&self, name: &str) -> bool {
        // In the C locale, `?` is one byte of a character.
        let by_byte = !name.is_ascii();
        let name: Vec<char> = name.chars().collect();
        let (mut part, mut at, mut retry) = (0, 0, None);
        loop {
            let fits = match (self.0.get(part), name.get(at)) {
                (None, None) => return true,
                (Some(any), _) if *any == Part::AnyRun || (by_byte && *any == Part::AnyOne) => {
                    part += 1;
                    retry = Some((part, at + 1));
                    continue;
                }
                (Some(Part::Exactly(expected)), Some(c)) => expected == c,
                (Some(Part::OneOf(set)), Some(&c)) => set.contains(c),
                (Some(Part::AnyOne), Some(_)) => true,
                _ => false,
            };
            match retry {
                _ if fits => (part, at) = (part + 1, at + 1),
                Some((after_run, from)) if from <= name.len() => {
                    (part, at, retry) = (after_run, from, Some((after_run, from + 1)));
                }
                _ => return false,
            }
        }
    }
}

/// The existing paths that `pattern` may stand for, written as it writes them.
pub fn expand(pattern: &[Letter], place: Place) -> Check<Vec<String>> {
    let mut paths = vec![String::new()];
    for (index, component) in pattern.split(|&(c, _)| c == '/').enumerate() {
        if index > 0 {
            paths.iter_mut().for_each(|path| path.push('/'));
        }
        place.budget.spend(paths.len())?;
        let mut longer = Vec::new();
        for path in &paths {
            let names = if is_pattern(component) { matches_in(path, component, place)? } else { vec![text(component)] };
            longer.extend(names.iter().map(|name| format!("{path}{name}")));
        }
        paths = longer;
    }
    paths.retain(|path| place.folder.join(path).symlink_metadata().is_ok());
    paths.sort();
    Ok(paths)
}

fn matches_in(folder: &str, pattern: &[Letter], place: Place) -> Check<Vec<String>> {
    place.list(folder)?;
    let Ok(entries) = fs::read_dir(place.folder.join(folder)) else { return Ok(Vec::new()) };
    let written = text(pattern);
    let is_posix = place.dialect == Dialect::Posix;
    let wildcard = if is_posix { Wildcard::new(pattern) } else { Wildcard::of(&written.to_lowercase()) };
    let matches = |name: &str| match is_posix {
        true => (written.starts_with('.') || !name.starts_with('.')) && wildcard.matches(name),
        false => wildcard.matches(&name.to_lowercase()),
    };
    // Before bash 5.2, `.*` matches `..`.
    let mut names: Vec<String> =
        [".", ".."].into_iter().filter(|name| is_posix && matches(name)).map(Into::into).collect();
    for entry in entries.flatten() {
        place.budget.spend(1 + written.len() / 64)?;
        let name = entry.file_name();
        let shown = name.to_string_lossy();
        // A pattern that matches nothing stands for itself.
        if matches(&shown) || shown == written {
            let name = name.to_str().ok_or_else(|| {
                Doubt::Exposes(tr!("matches a name that is not Unicode", "匹配到非 Unicode 的文件名"))
            })?;
            names.push(name.into());
        }
    }
    Ok(names)
}
