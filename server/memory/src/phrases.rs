//! Finding phrases in English and Chinese. In a list of them, `|` parts one from the next.

/// What follows the longest of the phrases that begins `text`, in any letter case.
pub(crate) fn after<'a>(text: &'a str, phrases: &str) -> Option<&'a str> {
    let rest = |phrase: &str| {
        let (start, rest) = text.split_at_checked(phrase.len())?;
        let is_whole =
            !phrase.is_ascii() || !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "_-'(".contains(c));
        (start.eq_ignore_ascii_case(phrase) && is_whole).then_some(rest)
    };
    phrases.split('|').filter_map(rest).min_by_key(|rest| rest.len())
}

pub(crate) fn mentions(text: &str, phrases: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    phrases.split('|').any(|phrase| lower.contains(phrase))
}

pub(crate) fn is_mark(c: char) -> bool {
    ",.:;!-–—，。：；！、".contains(c)
}

pub(crate) fn unmarked(text: &str) -> &str {
    text.trim_start_matches(|c: char| c == ' ' || is_mark(c) && c != '.' && c != '-').trim_start_matches("- ")
}

pub(crate) fn without<'a>(mut text: &'a str, phrases: &str) -> &'a str {
    while let Some(rest) = after(text, phrases) {
        text = unmarked(rest);
    }
    text
}

/// As [`mentions`], but an English phrase must be whole words, and not part of a name such as `this.run`.
pub(crate) fn has_words(text: &str, phrases: &str) -> bool {
    let is_inside_word = |at: usize, c: char| {
        c.is_ascii() && text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || "_-./`".contains(c))
    };
    let goes_on = |rest: &str| rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let mut starts = text.char_indices().filter(|&(at, c)| !is_inside_word(at, c));
    starts.any(|(at, _)| after(&text[at..], phrases).is_some_and(|rest| !goes_on(rest)))
}

/// The first clause, and the rest without the mark between them.
pub(crate) fn clause(text: &str) -> (&str, &str) {
    let end = [", ", "; ", " - ", "，", "；", "—"].iter().filter_map(|mark| text.find(mark)).min();
    end.map_or((text, ""), |end| (&text[..end], unmarked(&text[end..])))
}
