//! Paths that stand in Markdown outside code. As markup, `C:\a\.env` loses a backslash and `__init__.py` turns bold.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

/// The same Markdown, in which each such path reads as it was written.
pub fn with_paths_escaped(markdown: &str) -> String {
    let (mut escaped, mut copied) = (String::new(), 0);
    let end = markdown.len()..markdown.len();
    for span in literal_spans(markdown).into_iter().chain([end]) {
        let mut prose = &markdown[copied.min(span.start)..span.start];
        while let Some(start) = prose.find(is_in_path) {
            let end = prose[start..].find(|c| !is_in_path(c)).map_or(prose.len(), |length| start + length);
            escaped += &prose[..start];
            escape(&prose[start..end], prose[end..].starts_with('|'), &mut escaped);
            prose = &prose[end..];
        }
        escaped.extend([prose, &markdown[copied.max(span.start)..copied.max(span.end)]]);
        copied = copied.max(span.end);
    }
    escaped
}

/// Where a backslash would be shown, or would break a formula or a link's label. In order.
fn literal_spans(markdown: &str) -> Vec<Range<usize>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_MATH | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let events = Parser::new_ext(markdown, options).into_offset_iter();
    let mut spans: Vec<_> = events.reference_definitions().iter().map(|(_, link)| link.span.clone()).collect();
    let is_literal = |event: &Event| match event {
        Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => *link_type != LinkType::Inline,
        Event::Start(tag) => matches!(tag, Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::MetadataBlock(_)),
        // `$HOME/$USER` is no formula.
        Event::InlineMath(formula) => !formula.ends_with('/'),
        event => matches!(event, Event::Code(_) | Event::InlineHtml(_) | Event::DisplayMath(_)),
    };
    spans.extend(events.filter(|(event, _)| is_literal(event)).map(|(_, span)| span));
    spans.sort_by_key(|span| span.start);
    spans
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || r"_-./\:%~*$".contains(c)
}

/// Whether its backslashes part folders, and are not Markdown's escapes.
fn is_windows_path(word: &str) -> bool {
    let parts: Vec<&str> =
        word.split(r"\\").flat_map(|part| part.match_indices('\\').map(|(at, _)| &part[at + 1..])).collect();
    let is_name = |rest: &&str| rest.strip_prefix('.').unwrap_or(rest).starts_with(char::is_alphanumeric);
    let has_drive = word.trim_start_matches('*').split_once(":\\").is_some_and(|(drive, rest)| {
        let mut letters = drive.chars().rev().take_while(char::is_ascii_alphabetic);
        letters.next().is_some() && letters.next().is_none() && !rest.starts_with('\\')
    });
    has_drive || parts.iter().any(|rest| is_name(rest) || rest.starts_with("__") || rest.starts_with("*."))
}

fn escape(word: &str, is_before_bar: bool, escaped: &mut String) {
    if !word.contains(['\\', '_', '*', '$']) {
        return escaped.push_str(word);
    }
    let is_windows = is_windows_path(word);
    let has_extension = word.split('.').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()));
    // Python's special names too.
    let name = word.trim_end_matches(['.', ':']);
    let is_special = name.len() > 4 && name.is_ascii() && name.starts_with("__") && name.ends_with("__");
    let is_path = is_windows || has_extension || is_special || word.contains('/');
    for (at, c) in word.char_indices() {
        let (before, after) = (&word[..at], &word[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' => is_windows && !(after.is_empty() && is_before_bar),
            _ if !is_windows && before.ends_with('\\') => false,
            '_' => is_path && !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '$' => before.ends_with(['/', '\\']),
            '*' => is_wildcard(before, after),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
}

fn is_wildcard(before: &str, after: &str) -> bool {
    let after = after.trim_start_matches('*');
    let goes_on = after.starts_with(['/', '\\'])
        || after.strip_prefix(['.', '_']).is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    goes_on && before.trim_end_matches('*').ends_with(['/', '\\', '_'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(markdown: &str) -> String {
        let text = |event| match event {
            Event::Text(text) | Event::Code(text) => text.into_string(),
            Event::InlineMath(formula) => format!("<{formula}>"),
            Event::Start(Tag::Strong | Tag::Emphasis) => "!".into(),
            _ => String::new(),
        };
        Parser::new_ext(&with_paths_escaped(markdown), Options::ENABLE_MATH).map(text).collect()
    }

    #[test]
    fn a_path_keeps_every_character() {
        for text in [
            r"C:\proj\.env, D:\_a\ and src\.git",
            r"见C:\_项目\.env和\\server\share\*.txt",
            "__init__.py, pkg/__main__.py, a/_b_/c and __name__.",
            "src/**/*.py and tests/*_test.py, test_*.py or a/*.js",
            "$HOME/$USER/a",
        ] {
            assert_eq!(read(text), text);
        }
    }

    #[test]
    fn markup_escapes_code_and_formulas_stay_what_they_are() {
        for (markdown, text) in [
            (r"**C:\proj\.env** _so_ *a.py* **src/**.", r"!C:\proj\.env !so !a.py !src/."),
            (r"C:\\proj\\.env \_\_init\_\_.py a\_b 1\. \*", r"C:\proj\.env __init__.py a_b 1. *"),
            ("`C:\\a\\.b` $\\alpha_{a/b}$\n\n```\n__a__.py\n```", "C:\\a\\.b <\\alpha_{a/b}>__a__.py\n"),
            ("<http://a/_b_> [__a__.py](a/__a__.py)", "http://a/_b_ __a__.py"),
        ] {
            assert_eq!(read(markdown), text);
        }
    }
}
