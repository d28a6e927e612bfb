//! The words that differ between the two sides of a hunk.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

/// Between the first word that differs and the last. It bounds the time, since this runs as the user types.
const MAX_WORDS: usize = 500;
/// Where more of both sides than this has changed, marking words only adds noise.
const MAX_CHANGED_PERCENT: usize = 70;

/// For the old text and the new: a line, and the UTF-16 units from and to. `None` if there is nothing worth marking.
pub fn changed_words(old: &str, new: &str) -> Option<[Vec<[u32; 3]>; 2]> {
    let [old_words, new_words] = [old, new].map(words);
    let head = old_words.iter().zip(&new_words).take_while(|(a, b)| a == b).count();
    let (old_rest, new_rest) = (&old_words[head..], &new_words[head..]);
    let tail = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    let middles = [old_rest, new_rest].map(|rest| &rest[..rest.len() - tail]);
    if old.is_empty() || new.is_empty() || middles.iter().any(|middle| middle.len() > MAX_WORDS) {
        return None;
    }
    let (mut changed, mut at) = ([Vec::new(), Vec::new()], [old_words[..head].concat().len(); 2]);
    for op in similar::capture_diff_slices(Algorithm::Myers, middles[0], middles[1]) {
        for (side, range) in [op.old_range(), op.new_range()].into_iter().enumerate() {
            let end = at[side] + middles[side][range].iter().map(|word| word.len()).sum::<usize>();
            changed[side].extend((op.tag() != DiffTag::Equal && at[side] < end).then_some(at[side]..end));
            at[side] = end;
        }
    }
    let is_rewritten = |text: &str, changed: &[Range<usize>]| {
        changed.iter().map(Range::len).sum::<usize>() * 100 > text.trim_end().len() * MAX_CHANGED_PERCENT
    };
    let marks = [marks(old, &changed[0], new), marks(new, &changed[1], old)];
    let is_noise = is_rewritten(old, &changed[0]) && is_rewritten(new, &changed[1]);
    (!is_noise && marks.iter().any(|marks| !marks.is_empty())).then_some(marks)
}

/// Runs of ASCII letters and digits, runs of blanks, and any other character alone, since Chinese has no spaces.
fn words(mut text: &str) -> Vec<&str> {
    let kinds: [fn(char) -> bool; 2] = [|c| c.is_ascii_alphanumeric() || c == '_', |c| c == ' ' || c == '\t'];
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let run = kinds.iter().find(|is_of| is_of(first)).map(|is_of| text.find(|c| !is_of(c)).unwrap_or(text.len()));
        let (word, rest) = text.split_at(run.unwrap_or(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Cuts the `changed` bytes of a text into lines.
fn marks(text: &str, changed: &[Range<usize>], other: &str) -> Vec<[u32; 3]> {
    let (mut marks, mut start) = (Vec::new(), 0);
    for (whole, number) in text.split_inclusive('\n').zip(0..) {
        let (line, mut spans) = (whole.trim_end_matches(['\r', '\n']), Vec::<Range<usize>>::new());
        for range in changed.iter().filter(|range| range.start < start + line.len() && start < range.end) {
            let span = range.start.saturating_sub(start)..(range.end - start).min(line.len());
            match spans.last_mut() {
                // Two changes with one character between them read better as one.
                Some(last) if span.start <= last.end + 1 => last.end = span.end,
                _ => spans.push(span),
            }
        }
        start += whole.len();
        let indent = indentation(line);
        // A line that is wholly new or gone has its colour already.
        spans.retain(|span| span.start > indent.len() || span.end < line.len());
        // The diff may match a new line's indentation in place of the next line's, which then passes for changed.
        if let Some(first) = spans.first_mut().filter(|_| other.lines().any(|line| indentation(line) == indent)) {
            first.start = first.start.max(indent.len());
        }
        let column = |offset: usize| line[..offset].encode_utf16().count() as u32;
        let spans = spans.iter().filter(|span| span.start < span.end);
        marks.extend(spans.map(|span| [number, column(span.start), column(span.end)]));
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(old: &str, new: &str) -> Option<[String; 2]> {
        let [old_marks, new_marks] = changed_words(old, new)?;
        Some([(old, old_marks), (new, new_marks)].map(|(text, marks)| {
            let words = marks.iter().map(|mark| {
                let [line, from, to] = mark.map(|number| number as usize);
                let units: Vec<u16> = text.lines().nth(line).unwrap().encode_utf16().collect();
                String::from_utf16(&units[from..to]).unwrap()
            });
            words.collect::<Vec<_>>().join("|")
        }))
    }

    #[test]
    fn words_and_chinese_characters_are_marked_in_utf16_with_any_line_ending() {
        for end in ["\n", "\r\n", ""] {
            let [old, new] = ["旧的, second", "新的, third"].map(|words| format!("call(😀, {words}, same){end}"));
            assert_eq!(marked(&old, &new).unwrap(), ["旧|second", "新|third"]);
        }
        assert_eq!(marked("f(a.b) + rest\n", "f(c.d) + rest\n").unwrap(), ["a.b", "c.d"]);
    }

    #[test]
    fn indentation_is_marked_only_if_it_changed_and_a_new_line_is_not() {
        assert_eq!(marked("  show(price)\n", "  cost = 2\n  show(cost)\n").unwrap(), ["price", "cost"]);
        assert_eq!(marked("  deeper()\n", "    deeper()\n").unwrap(), ["  ", "    "]);
    }

    #[test]
    fn a_rewrite_an_insertion_and_a_long_change_have_no_marks() {
        assert_eq!(marked("wholly other\n", "nothing-alike\n"), None);
        assert_eq!(marked("", "new\n"), None);
        assert_eq!(marked(&"call(a, b)\n".repeat(100), &"call(a, c)\n".repeat(100)), None);
    }
}
