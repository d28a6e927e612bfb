//! Why an edit was not made, in words that let the model succeed next time.

use std::fmt;
use std::ops::Range;

use crate::lines;
use crate::locate::{MOST_CHANGED, MOST_PLACES};

const MOST_NEW_BYTES: usize = 32 << 20;
const MOST_LINES: usize = 24;
const MOST_LISTED: usize = 8;
const MOST_BYTES_A_LINE: usize = 200;

/// Its text is for the model, and is at most a few kilobytes.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "`old` is empty. Quote the text to replace; to insert, quote a line next to the place and repeat it in `new`."
    )]
    EmptyOld,
    #[error("`old` and `new` are the same but for line endings at most, so there is nothing to change.")]
    NoChange,
    #[error("`old` is not in the file, and nothing there is like it. Check the path, and read the file again.")]
    NotFound,
    #[error(
        "`old` does not match the file at line {line}, where you sent:\n{sent}\nThe file has:\n{nearest}\
         Copy `old` from these lines, without their numbers."
    )]
    Differs { line: usize, sent: String, nearest: Excerpt },
    #[error(
        "`old` fits {count}{} places, which start at:\n{starts}\
         Quote more of the lines around the one you mean, exactly, or set `all` to change every exact match.",
        if *count >= MOST_PLACES { " or more" } else { "" }
    )]
    Ambiguous { count: usize, starts: Excerpt },
    #[error(
        "That would change over {MOST_CHANGED} places, or add over {} MiB. Narrow `old`, or use a script.",
        MOST_NEW_BYTES >> 20
    )]
    TooMany,
    #[error(
        "`old` matches only if `\\n` is read as a line break, but `new` has backslashes of its own. Send real line breaks."
    )]
    Escaped,
    #[error("This edit seems to be already applied: the file has the `new` text at line {line}. Do not send it again.")]
    AlreadyApplied { line: usize },
    #[error("The indentation does not follow the file's, so the new lines have no sure place. Indent as it does:\n{0}")]
    Indentation(Excerpt),
    #[error(
        "`{placeholder}` looks like a placeholder, and would erase {lost} line(s), from `{first}` on. \
         Write them out in full, or edit only the lines that change. \
         To delete them on purpose, put nothing in their place, and add any comment in a second edit."
    )]
    Placeholder { placeholder: String, lost: usize, first: String },
    #[error("The code block has no sure place in the file: {reason} (`{line}`).")]
    Unplaced { reason: &'static str, line: String },
}

impl Refusal {
    /// Whether one edit may put `new` in this many places.
    pub fn check_places(count: usize, new: &str) -> Result<(), Self> {
        let is_too_much = count > MOST_CHANGED || (count > 1 && count.saturating_mul(new.len()) > MOST_NEW_BYTES);
        if is_too_much { Err(Self::TooMany) } else { Ok(()) }
    }

    pub(crate) fn ambiguous(text: &str, places: impl Iterator<Item = usize>) -> Self {
        let mut places: Vec<_> = places.collect();
        places.sort_unstable();
        let start = |&at: &usize| {
            let at = text.len() - text[at..].trim_start().len();
            let from = lines::start(text, at);
            (lines::number(text, at), clip(text[from..].lines().next().unwrap_or_default(), at - from))
        };
        Self::Ambiguous { count: places.len(), starts: Excerpt(places.iter().take(MOST_LISTED).map(start).collect()) }
    }

    /// `shown` is the nearest place, and `at` the start of the line there that is not `sent`.
    pub(crate) fn differs(text: &str, shown: Range<usize>, at: usize, sent: &str) -> Self {
        Self::Differs {
            line: lines::number(text, at),
            sent: clip(sent, 0),
            nearest: Excerpt::new(text, shown, at, sent),
        }
    }

    pub(crate) fn unplaced(reason: &'static str, line: &str) -> Self {
        Self::Unplaced { reason, line: clip(line.trim().lines().next().unwrap_or_default(), 0) }
    }
}

/// Lines of the file with their numbers, shown as `read` shows them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt(pub Vec<(usize, String)>);

impl Excerpt {
    /// The lines of `range` that are around `focus`. Of a long line, the part that starts as `sought` does is shown.
    pub(crate) fn new(text: &str, range: Range<usize>, focus: usize, sought: &str) -> Self {
        let from = lines::start(text, range.start);
        let first = lines::number(text, from);
        let skipped = lines::number(&text[from..], focus - from).saturating_sub(MOST_LINES / 2);
        let sought = sought.trim_start();
        let sought = &sought[..sought.floor_char_boundary(12)];
        let shown = text[from..lines::end(text, range.end.max(from + 1).min(text.len()) - 1)].lines().zip(first..);
        let clipped = |(line, number): (&str, usize)| (number, clip(line, line.find(sought).unwrap_or(0)));
        Self(shown.skip(skipped).take(MOST_LINES).map(clipped).collect())
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(number, line)| writeln!(f, "{number}\t{line}"))
    }
}

/// A line, or the part of a long one that is around `focus`.
pub(crate) fn clip(line: &str, focus: usize) -> String {
    if line.len() <= MOST_BYTES_A_LINE {
        return line.into();
    }
    let start = line.floor_char_boundary(focus.saturating_sub(MOST_BYTES_A_LINE / 4));
    let end = line.floor_char_boundary(start + MOST_BYTES_A_LINE);
    let mark = |is_cut| if is_cut { "[…]" } else { "" };
    [mark(start > 0), &line[start..end], mark(end < line.len())].concat()
}
