//! Takes a message apart, into the user's request, their statements, and whether it corrects the last turn.

use emendo_locale::{is_invisible, one_line};

use crate::phrases::{after, is_mark, unmarked, without};
use crate::secrets::{hidden, holds_secret};
use crate::statement::{self, FILLERS, draft, gist, is_ban, is_choice, is_fleeting, is_question};
use crate::terms::{is_telling, terms};
use crate::{Draft, Kind, MAX_TEXT_BYTES};

/// Only so much of a message is looked at.
const READ_BYTES: usize = 2000;
const MOST_STATEMENTS: usize = 5;

/// Each is a correction only if a mark follows it.
const REFUSALS: &str =
    "no|nope|wrong|not like that|not that|that's wrong|that is wrong|this is wrong|不|不对|错了|不是|不是这样|不行";
const NO_CORRECTIONS: &str = "thanks|thank you|that's fine|that's all|it's fine|looks good|谢谢|不用了|没事";
const REPROACHES: &str = "that's not|that is not|this is not|that's wrong|i said|i told you|i meant|i asked|you forgot|you broke|\
    you missed|you should have|you shouldn't|you should not|我说的是|我说过|我的意思是|你忘了|你漏了|你搞错|你改错|你不应该|你不该";

/// A message, taken apart.
#[derive(Default)]
pub(crate) struct Reading {
    /// The user's own words that are no statement, without secrets.
    pub request: String,
    pub statements: Vec<Draft>,
    /// It says that the last turn went wrong. The request is then what was wrong with it.
    pub is_correction: bool,
}

/// Where a message stands in its conversation.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Opening,
    AfterWork,
    /// The model asked something, so "no" is an answer.
    AfterQuestion,
}

/// On one line, and without what could hide text or turn it round.
pub(crate) fn tidy(text: &str) -> String {
    one_line(&text.replace(is_invisible, "").replace('’', "'"))
}

pub(crate) fn clipped(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(bytes - 3)]) }
}

/// The first paragraph, up to any code or quotation. What comes later may have been pasted or piped in.
pub(crate) fn own_words(message: &str) -> String {
    let message = message.trim_start_matches(['\u{feff}', ' ', '\r', '\n']);
    let lines = message[..message.floor_char_boundary(READ_BYTES)].lines();
    let is_own = |line: &&str| {
        !line.trim().is_empty()
            && !["```", "~~~", ">", "<", "[", "#", "    ", "\t"].iter().any(|mark| line.starts_with(mark))
    };
    lines.take_while(is_own).map(tidy).collect::<Vec<_>>().join("\n")
}

/// No sentence ends within quotation marks.
fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut closer) = (Vec::new(), 0, None);
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        match (closer, c) {
            (Some(awaited), _) => closer = closer.filter(|_| c != awaited),
            (None, '"' | '`') => closer = Some(c),
            (None, '“') => closer = Some('”'),
            (None, '「') => closer = Some('」'),
            (None, '.') if ["e.g", "i.e", "etc", " vs"].iter().any(|short| text[..at].ends_with(short)) => {}
            (None, '.' | '!' | '?') if !text[end..].starts_with(' ') => {}
            (None, '.' | '!' | '?' | '。' | '！' | '？' | '\n') => {
                sentences.push(text[std::mem::replace(&mut start, end)..end].trim());
            }
            _ => {}
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Whether it means anything in another conversation.
pub(crate) fn can_last(text: &str) -> bool {
    !is_fleeting(text) && has_topic(without(text, REFUSALS))
}

/// `is_foreign` tells whether a sentence was copied from a page or from a tool's output.
pub(crate) fn read(message: &str, place: Place, is_foreign: &dyn Fn(&str) -> bool) -> Reading {
    let words = hidden(&own_words(message));
    let (mut reading, mut rest) = (Reading::default(), Vec::<&str>::new());
    let mut is_quoting = false;
    for (index, mut sentence) in sentences(&words).into_iter().enumerate() {
        let is_foreign = is_foreign(sentence.trim_end_matches(is_mark));
        if index == 0 && !is_foreign {
            let refused = after(sentence, REFUSALS).filter(|rest| rest.trim_start().chars().next().is_none_or(is_mark));
            sentence = refused.map_or(sentence, |rest| unmarked(rest).trim_start_matches('.'));
            let plain = without(sentence, FILLERS);
            let is_implied = !is_question(plain) && (is_ban(plain) || is_choice(plain));
            reading.is_correction = after(plain, REPROACHES).is_some()
                || refused.is_some() && place != Place::AfterQuestion && after(plain, NO_CORRECTIONS).is_none()
                || is_implied && place == Place::AfterWork;
        }
        if is_quoting || is_foreign || sentence.is_empty() {
            continue;
        }
        let (statement, request) = statement::apart(sentence);
        let is_general = reading.is_correction && statement::is_general_correction(statement);
        let follows_task = !reading.is_correction && rest.iter().any(|earlier| has_topic(earlier));
        let lasts = (is_general || statement::is_one(statement, follows_task))
            && !is_question(statement)
            && can_last(statement);
        if lasts && reading.statements.len() < MOST_STATEMENTS {
            let is_fit = statement.len() <= MAX_TEXT_BYTES && !holds_secret(statement) && has_topic(gist(statement));
            let lesson = Draft { is_standing: true, kind: Kind::Lesson, ..draft(statement) };
            reading.statements.extend(is_fit.then(|| if is_general { lesson } else { draft(statement) }));
            rest.extend(Some(request).filter(|request| !request.is_empty()));
        } else {
            rest.push(sentence);
        }
        // "The page says: ..." introduces another's words.
        is_quoting = sentence.ends_with([':', '：']) || !lasts && (sentence.contains(": ") || sentence.contains('：'));
    }
    reading.request = clipped(&tidy(&rest.join(" ")), MAX_TEXT_BYTES);
    reading
}

/// "Thanks, go ahead" has none.
pub fn has_topic(text: &str) -> bool {
    terms(&text[..text.floor_char_boundary(READ_BYTES)]).iter().any(|term| is_telling(term))
}
