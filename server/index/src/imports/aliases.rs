//! The short names that `paths` and `baseUrl` in a `tsconfig.json` or `jsconfig.json` give to modules.

use std::cmp::Reverse;

use jsonc_parser::{JsonValue, ParseOptions, parse_to_value};

use crate::names::split_folder;

/// Each import is compared with each of them.
const MOST_ALIASES: usize = 2000;

/// A pattern and what it stands for, from the folder of its settings. Each may have one `*`.
pub(super) struct Alias {
    pattern: String,
    target: String,
}

pub(super) fn is_settings(name: &str) -> bool {
    let name = split_folder(name).1;
    name.ends_with(".json") && (name.starts_with("tsconfig.") || name.starts_with("jsconfig."))
}

/// A file's aliases, as lines that are stored in the place of its imports.
pub(super) fn stored(name: &str, text: &str) -> Vec<String> {
    let options = || match parse_to_value(text, &ParseOptions::default()) {
        Ok(Some(JsonValue::Object(mut settings))) => settings.take_object("compilerOptions"),
        _ => None,
    };
    let Some(mut options) = is_settings(name).then(options).flatten() else { return Vec::new() };
    let (base, mut aliases) = (options.take_string("baseUrl"), Vec::new());
    for (pattern, targets) in options.take_object("paths").into_iter().flatten() {
        let JsonValue::Array(targets) = targets else { continue };
        aliases.extend(targets.into_iter().filter_map(|target| match target {
            JsonValue::String(target) => Some((pattern.clone(), target)),
            _ => None,
        }));
    }
    // The parser keeps no order among patterns.
    aliases.sort_by(|a, b| a.0.cmp(&b.0));
    aliases.truncate(MOST_ALIASES);
    aliases.extend(base.is_some().then(|| ("*".into(), "*".into())));
    let base = base.unwrap_or_default();
    let lines = aliases.into_iter().map(|(pattern, target)| format!("{pattern}\t{base}/{target}").replace('\\', "/"));
    lines.filter(|line| !line.contains('\n')).collect()
}

impl Alias {
    pub fn read(line: &str) -> Option<Alias> {
        line.split_once('\t').map(|(pattern, target)| Alias { pattern: pattern.into(), target: target.into() })
    }
}

/// The paths that an import may stand for, in the order in which the compiler prefers them.
pub(super) fn expansions(aliases: &[Alias], import: &str) -> Vec<String> {
    let expand = |Alias { pattern, target }: &Alias| match pattern.split_once('*') {
        None => (pattern == import).then(|| (usize::MAX, target.clone())),
        Some((start, end)) => {
            let rest = import.strip_prefix(start)?.strip_suffix(end)?;
            Some((start.len(), target.replacen('*', rest, 1)))
        }
    };
    let mut found: Vec<_> = aliases.iter().filter_map(expand).collect();
    found.sort_by_key(|(matched, _)| Reverse(*matched));
    found.into_iter().map(|(_, path)| path).collect()
}
