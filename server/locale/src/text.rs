//! Other people's text, made fit for one line.

/// With one space for each run of spaces, line breaks and control characters, and none at the ends.
pub fn one_line(text: &str) -> String {
    words(text).collect::<Vec<_>>().join(" ")
}

/// As [`one_line`], and with an ellipsis if it is longer than `most` characters.
pub fn short_line(text: &str, most: usize) -> String {
    let mut characters: Vec<char> =
        words(text).flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(most.saturating_add(1)).collect();
    if characters.len() > most {
        characters.truncate(most - 1);
        characters.push('…');
    }
    String::from_iter(characters)
}

/// Whether it shows as nothing, and so can hide text or turn it round.
pub fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
            | '\u{fffe}'..='\u{ffff}' | '\u{e0000}'..='\u{e007f}'
    )
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_no_breaks_and_keeps_to_its_length() {
        assert_eq!(one_line("\ta\r\n\u{2028}b\0c "), "a b c");
        assert_eq!([short_line(" 一二\u{1b}\n三四 ", 5), short_line("一二三四五六", 5)], ["一二 三四", "一二三四…"]);
    }
}
