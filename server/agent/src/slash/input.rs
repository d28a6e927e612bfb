//! Telling a command from a message, however it was typed.

use std::path::Path;

use emendo_locale::{SLASHES, narrow};

use super::table::{Command, commands};

pub(super) enum Input<'a> {
    /// With all that follows its name.
    Command(&'static Command, &'a str),
    Unknown(String),
    Message,
}

pub(super) fn keyword(word: &str) -> String {
    word.chars().map(|c| narrow(c).to_ascii_lowercase()).collect()
}

/// The name after the slash, and the rest.
pub(super) fn split(input: &str) -> Option<(String, &str)> {
    let after = input.trim_start().strip_prefix(SLASHES)?;
    let rest = after.trim_start_matches(|c| narrow(c).is_ascii_alphabetic());
    Some((keyword(&after[..after.len() - rest.len()]), rest))
}

pub(super) fn read(input: &str) -> Input<'_> {
    let Some((mut name, rest)) = split(input) else { return Input::Message };
    if name.is_empty() && rest.trim().is_empty() {
        name = "help".into();
    }
    let next = rest.chars().next().map(narrow);
    let stands_alone = next.is_none_or(char::is_whitespace);
    match commands().find(|command| command.name == name) {
        // Chinese needs no space before it.
        Some(command) if stands_alone || next.is_some_and(|c| !c.is_ascii()) => Input::Command(command, rest),
        // The root itself exists too, so a slash and a space begin a message.
        None if stands_alone && !Path::new("/").join(&name).exists() => Input::Unknown(name),
        _ => Input::Message,
    }
}

/// The first word as a keyword, and the rest as it is.
pub(super) fn first_word(text: &str) -> (String, &str) {
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (keyword(first), rest.trim_start())
}

/// A path as it is pasted, dropped or completed.
pub(super) fn path(text: &str) -> &str {
    let text = text.strip_prefix('@').unwrap_or(text);
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”')];
    quotes.into_iter().find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_commands_keep_their_argument() {
        fuzzer::fuzz(
            500,
            &["/undo all", " ／ＭＯＤＥＬ\u{3000}a/b", "、compact只留结论", "/export @“a b.md”"],
            |input, _| {
                if let Input::Command(command, rest) = read(input) {
                    let typed = keyword(input.strip_suffix(rest).unwrap());
                    assert!(typed.ends_with(command.name) || command.name == "help");
                    assert!(rest.contains(path(first_word(rest.trim()).1)));
                }
            },
        );
    }
}
