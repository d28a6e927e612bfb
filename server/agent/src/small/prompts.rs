//! What the model is asked. Besides the user's words and one part, a request stays within 560 tokens.

use std::fmt::Write;
use std::path::Path;

use emendo_protocol::Mode;
use emendo_tools::clip;

use super::Job;
use super::intent::{Intent, states_wish};
use super::part::{Kind, Part};
use super::search::Found;
use super::words::{is_among, mentions};
use crate::echo::{Surroundings, fitting};
use crate::prompt::fenced;

pub(super) const SYSTEM: &str = "You are a careful programmer.";
/// For all that is supplied: code, file names, the last exchange. The instructions take up to 130 more.
const SUPPLIED_TOKENS: usize = 420;
/// Of a longer definition that is only referred to, the first line is shown.
const REFERENCE_BYTES: usize = 320;
const LINES_AROUND: usize = 4;
const BYTES_AROUND: usize = 150;
const FENCE_TOKENS: usize = 6;

/// More than a tokenizer counts, whether of prose, dense code or Chinese.
pub(crate) fn tokens(text: &str) -> usize {
    let word = |word: &str| {
        word.len().div_ceil(5) + word.bytes().skip(1).filter(|byte| !byte.is_ascii_lowercase()).count() / 2
    };
    let words: usize = text.split(|c: char| !c.is_ascii_alphanumeric()).map(word).sum();
    let marks = text.chars().filter(|&c| !c.is_ascii_alphanumeric() && c != ' ' && c != '\r');
    words + marks.map(|c| if c.is_ascii() { 3 } else { 2 * c.len_utf8() }).sum::<usize>().div_ceil(4)
}

/// What is left of the tokens that may be supplied.
struct Room(usize);

impl Room {
    fn take(&mut self, text: &str) -> bool {
        self.0.checked_sub(tokens(text) + 1).map(|left| self.0 = left).is_some()
    }

    /// As many of the first lines as fit.
    fn take_start<'a>(&mut self, text: &'a str) -> &'a str {
        &text[..text.split_inclusive('\n').take_while(|line| self.take(line.trim_end())).map(str::len).sum()]
    }
}

pub(super) fn translation(words: &str) -> String {
    format!("{words}\n\nTranslate that into English. Reply with the translation only.")
}

pub(super) fn keywords(words: &str) -> String {
    format!(
        "Request: {words}\n\nGuess six names of functions or variables in the code that this is about. Reply with the names only, on one line."
    )
}

pub(super) fn surroundings(part: &Part) -> Surroundings<'_> {
    let (before, after) = (&part.source.text[..part.range.start], &part.source.text[part.range.end..]);
    let above = fitting(before.split_inclusive('\n').rev().take(LINES_AROUND), BYTES_AROUND);
    let below = fitting(after.split_inclusive('\n').take(LINES_AROUND), BYTES_AROUND);
    Surroundings { imports: String::new(), before: &before[before.len() - above..], after: &after[..below] }
}

impl Job<'_, '_, '_> {
    fn room(&self, note: &str) -> Room {
        Room(SUPPLIED_TOKENS.saturating_sub(tokens(&self.background) + tokens(note)))
    }

    fn request(&self, title: &str) -> String {
        let english = if self.english.is_empty() { String::new() } else { format!("\n(In English: {})", self.english) };
        format!("{}{title}: {}{english}\n\n", self.background, self.words)
    }

    pub(super) fn choice_prompt(&self, parts: &[Part], labels: &[String]) -> String {
        let (mut text, mut room, list) = (String::new(), self.room(&labels.join(", ")), labels.join(", "));
        for (index, (part, label)) in parts.iter().zip(labels).enumerate() {
            let heading = format!("{label}, in {}:", part.source.name);
            // The best stands where the part to rewrite would. The others share the room, and pass on what they leave.
            let share = if index == 0 { SUPPLIED_TOKENS / 2 } else { room.0 / (parts.len() - index) };
            let mut own = Room(share.saturating_sub(tokens(&heading) + FENCE_TOKENS));
            let _ = writeln!(text, "{heading}\n{}", fenced(&part.source.path, &flush(own.take_start(part.text()))));
            room.0 -= if index == 0 { 0 } else { share - own.0 };
        }
        format!(
            "{text}\n{}Which of these must be edited for the request: {list}? Reply with the name only, or NONE if the request is about other code.",
            self.request("Request")
        )
    }

    /// `note` says what else has been done, or what was wrong with the last reply.
    pub(super) fn rewrite_prompt(&self, part: &Part, found: &Found, note: &str) -> String {
        let (path, mut room) = (&part.source.path, self.room(note));
        let mut text = format!("File: {}\n\n", part.source.name);
        let subject = if part.kind == Kind::Passage {
            let Surroundings { before, after, .. } = surroundings(part);
            for (side, code) in [("before", before), ("after", after)] {
                if !code.trim().is_empty() && room.take(code) {
                    let _ = write!(text, "Code {side} it, for context only:\n{}\n\n", fenced(path, code));
                }
            }
            "the code".to_owned()
        } else {
            text += &self.references(part, found, &mut room);
            format!("`{}`", part.short_name())
        };
        let code = if part.kind == Kind::Passage { part.text().into() } else { flush(part.commented()) };
        // A model that starts with the code copies it as it is. And it takes a bare symptom for a wish.
        let (title, thought) = match Intent::of(&self.words) == Intent::Report && !states_wish(&self.words) {
            true => ("Bug report", format!("which expression in {subject} causes this, and why")),
            false => ("Request", format!("what must change in {subject}")),
        };
        format!(
            "{text}Code to change:\n{}\n\n{}{note}First say in one sentence {thought}. \
             Then give all of {subject}, corrected, in one code block, and stop.",
            fenced(path, &code),
            self.request(title)
        )
    }

    pub(super) fn addition_prompt(&self, neighbour: &Part, found: &Found, note: &str) -> String {
        let place = neighbour
            .owner()
            .map(|owner| format!(", in `{}`", owner.header().trim().trim_end_matches(['{', ':', ' '])));
        format!(
            "File: {}{}\n\n{}The new code goes after this:\n{}\n\n{}{note}Write only the new definition, in one code block, and stop.",
            neighbour.source.name,
            clip(&place.unwrap_or_default(), 100),
            self.references(neighbour, found, &mut self.room(note)),
            fenced(&neighbour.source.path, &flush(neighbour.text())),
            self.request("Request")
        )
    }

    pub(super) fn file_prompt(&self, path: &Path, like: &[Part], note: &str) -> String {
        let (mut text, _) = self.excerpts(like, note);
        text += &self.request("Request");
        let name = self.context.workspace.name(path);
        format!("{text}{note}Write the whole of the new file {name}, in one code block, and stop.")
    }

    /// With the parts that it shows.
    pub(super) fn answer_prompt<'p>(&self, parts: &'p [Part], found: &Found) -> (String, Vec<&'p Part>) {
        let (mut text, shown) = self.excerpts(parts, "");
        if shown.is_empty() && !found.files.is_empty() {
            text =
                format!("Some files of the project:\n{}\n", self.room("").take_start(&(found.files.join("\n") + "\n")));
        }
        let task = match self.context.permissions.mode {
            Mode::Plan => "Give a short numbered plan",
            _ => "Answer briefly",
        };
        let request = self.request("The user says");
        (format!("{text}{request}{task}, in the user's language. Do not guess at code that is not shown."), shown)
    }

    /// The first part, and as many more as fit.
    fn excerpts<'p>(&self, parts: &'p [Part], note: &str) -> (String, Vec<&'p Part>) {
        let (mut text, mut shown, mut room) = (String::new(), Vec::new(), self.room(note));
        for part in parts {
            let code = flush(part.commented());
            let excerpt =
                format!("{}, line {}:\n{}\n\n", part.source.name, part.line(), fenced(&part.source.path, &code));
            if shown.is_empty() || room.take(&excerpt) {
                text += &excerpt;
                shown.push(part);
            }
        }
        (text, shown)
    }

    /// What `part` or the request refers to, and the fields of its type.
    fn references(&self, part: &Part, found: &Found, room: &mut Room) -> String {
        let (own, owner) = (part.source.parts(), part.owner());
        let in_owner = |other: &Part| owner.as_ref().is_some_and(|owner| owner.holds(other));
        let is_state = |other: &&Part| match &owner {
            Some(owner) if in_owner(other) => {
                !other.is_function()
                    || is_among("__init__ constructor", other.short_name())
                    || other.short_name() == owner.short_name()
            }
            Some(owner) => other.is_type() && other.short_name() == owner.short_name(),
            None => false,
        };
        let is_used = |other: &&Part| {
            let name = other.short_name();
            let is_asked = mentions(&self.words, name) && super::words::terms(name).len() > 1;
            other.kind == Kind::Definition && name != part.short_name() && (mentions(part.text(), name) || is_asked)
        };
        let language = emendo_syntax::language_name(&part.source.path);
        let elsewhere = found.parts.iter().filter(|other| {
            other.source.path != part.source.path && emendo_syntax::language_name(&other.source.path) == language
        });
        let mut shown: Vec<(&Part, String)> = Vec::new();
        for other in own.iter().filter(is_state).chain(own.iter().chain(elsewhere).filter(is_used)) {
            let code = match other.text().len() <= REFERENCE_BYTES {
                true => flush(other.text()),
                false => format!("{} ...\n", other.header().trim()),
            };
            let is_new = !part.holds(other) && shown.iter().all(|(shown, _)| *shown != other);
            if other.kind == Kind::Definition && is_new && room.take(&code) {
                shown.push((other, code));
            }
        }
        let code: String = shown.into_iter().map(|(_, code)| code.trim_end().to_owned() + "\n").collect();
        match code.is_empty() {
            true => code,
            false => format!("Other code, for context only:\n{}\n\n", fenced(&part.source.path, &code)),
        }
    }
}

/// Without the margin that all its lines share.
fn flush(code: &str) -> String {
    let margin = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let least = code.lines().filter(|line| !line.trim().is_empty()).map(margin).min().unwrap_or(0);
    code.split_inclusive('\n').map(|line| &line[least.min(margin(line))..]).collect()
}
