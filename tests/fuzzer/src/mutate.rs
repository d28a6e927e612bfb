//! Changes to a text that leave enough of its structure for a parser to get deep into it.

use std::ops::Range;

use fastrand::Rng;

const MOST_BYTES: usize = 8 << 10;
/// Signs that parsers look for, and characters whose width, case or class is not what it seems.
const AWKWARD: &str = "\n¦\n\n¦\r\n¦\r¦\t¦ ¦    ¦\0¦\u{1b}[2J¦\u{feff}¦\u{a0}¦\u{3000}¦\u{2028}¦\u{85}¦\u{202e}¦\u{301}¦中¦🙂¦é¦İ¦ß¦\u{212a}¦\
    ：¦，¦。¦“¦”¦１¦٣¦\"¦'¦`¦```¦\\¦/¦(¦)¦[¦]¦{¦}¦<¦>¦&¦|¦;¦:¦,¦.¦...¦-¦---¦*¦#¦$¦%¦@¦=¦_¦~¦&#27;¦\\u0000¦\\ud83d¦null";
const NUMBERS: &str = "0 1 -1 9 10 255 256 65536 2147483647 2147483648 4294967295 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 99999999999999999999999 0.5 1e308 -1e308 1e-320 1e999 NaN";

/// One of the samples, with a few changes.
pub fn mutate(random: &mut Rng, samples: &[impl AsRef<str>]) -> String {
    let sample = |random: &mut Rng| samples[random.usize(..samples.len())].as_ref();
    let mut text = sample(random).to_owned();
    for _ in 0..[1, 1, 2, 3, 5, 12][random.usize(..6)] {
        let donor = sample(random);
        let (range, new) = change(random, &text, donor);
        text.replace_range(range, &new);
        text.truncate(text.floor_char_boundary(MOST_BYTES));
    }
    text
}

/// Some of the text, and more often a little than a lot.
pub fn part<'a>(random: &mut Rng, text: &'a str) -> &'a str {
    &text[span(random, text)]
}

/// The text as a stream might deliver it.
pub fn pieces<'a>(random: &mut Rng, mut text: &'a str) -> Vec<&'a str> {
    let (mut pieces, longest) = (Vec::new(), [1, 8, 200][random.usize(..3)].max(text.len() / 100));
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(random.usize(1..=longest)));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

fn change(random: &mut Rng, text: &str, donor: &str) -> (Range<usize>, String) {
    let kind = [words, lines, groups, numbers, |_: &str| Vec::new()][random.usize(..5)];
    let mut choose = |text: &str| random.choice(kind(text)).unwrap_or_else(|| span(random, text));
    let (range, given) = (choose(text), &donor[choose(donor)]);
    let mut one_of = |list: &str, gap| random.choice(Vec::from_iter(list.split(gap))).unwrap().to_owned();
    let (awkward, number, own) = (one_of(AWKWARD, '¦'), one_of(NUMBERS, ' '), &text[range.clone()]);
    match random.u8(..20) {
        _ if own.parse::<u64>().is_ok() && random.bool() => (range, number),
        0..3 => (range, String::new()),
        3..7 => (range, given.into()),
        7..10 => (range.end..range.end, given.into()),
        10..12 => (range.start..range.start, awkward),
        12..14 => (range.end..range.end, awkward),
        14 => (range, awkward),
        15 => (range, own.to_uppercase()),
        16 | 17 => (range, own.repeat(2)),
        18 => (range, own.repeat(random.usize(..300).min(MOST_BYTES / 4 / own.len().max(1)))),
        _ => (range.end..text.len(), String::new()),
    }
}

fn span(random: &mut Rng, text: &str) -> Range<usize> {
    let (start, longest) = (random.usize(..=text.len()), [2, 10, 60, 400][random.usize(..4)]);
    text.floor_char_boundary(start)..text.ceil_char_boundary(start + random.usize(..longest))
}

fn ranges<'a>(text: &'a str, parts: impl Iterator<Item = &'a str>) -> Vec<Range<usize>> {
    let start = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
    parts.filter(|part| !part.is_empty()).map(|part| start(part)..start(part) + part.len()).collect()
}

fn words(text: &str) -> Vec<Range<usize>> {
    ranges(text, text.split(|c: char| !c.is_alphanumeric() && c != '_'))
}

fn numbers(text: &str) -> Vec<Range<usize>> {
    ranges(text, text.split(|c: char| !c.is_ascii_digit()))
}

fn lines(text: &str) -> Vec<Range<usize>> {
    ranges(text, text.split_inclusive('\n'))
}

/// Pairs of brackets and XML elements, with what they hold.
fn groups(text: &str) -> Vec<Range<usize>> {
    let (mut open, mut groups) = (Vec::new(), Vec::new());
    for (at, byte) in text.bytes().enumerate() {
        let end = match (byte, text.as_bytes().get(at + 1)) {
            (b'<', Some(b'/')) => text[at..].find('>').map(|length| at + length + 1),
            (b'/', Some(b'>')) => Some(at + 2),
            (b')' | b']' | b'}', _) => Some(at + 1),
            (b'(' | b'[' | b'{' | b'<', _) => {
                open.push(at);
                None
            }
            _ => None,
        };
        groups.extend(end.and_then(|end| Some(open.pop()?..end)));
    }
    groups
}
