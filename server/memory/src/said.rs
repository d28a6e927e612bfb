//! What a message says that is meant to last: rules, facts and corrections, in English and Chinese.

use emendo_locale::{is_invisible, one_line};

use crate::secrets::{hidden, holds_secret};
use crate::terms::{is_telling, terms};
use crate::{Draft, Kind, MAX_TEXT_BYTES, Source, Triple};

/// Only so much of a message is looked at.
const READ_BYTES: usize = 2000;
const MOST_STATEMENTS: usize = 5;

// In these lists, `|` parts the phrases.
const FILLERS: &str = "please|also|and|but|so|oh|ok|okay|btw|by the way|actually|请|另外|还有|对了|而且";
/// Each is a correction only if a mark follows it.
const REFUSALS: &str =
    "no|nope|wrong|not like that|not that|that's wrong|that is wrong|this is wrong|不|不对|错了|不是|不是这样|不行";
const REPROACHES: &str = "that's not|that is not|this is not|that's wrong|i said|i told you|i meant|i asked|you forgot|you broke|\
    you missed|you should have|you shouldn't|you should not|我说的是|我说过|我的意思是|你忘了|你漏了|你搞错|你改错|你不应该|你不该";
const BANS: &str = "don't|do not|stop using|avoid|不要|别用|别改|别加|别再|不许";
const NO_BANS: &str = "don't worry|don't forget|don't know|do not worry|do not forget|不要紧";
const RULES: &str = "always|never|prefer|next time|i prefer|i always|i never|we always|we never|we prefer|we use|we don't|we do not|\
    we no longer|this project uses|this repo uses|the project uses|you should always|you should never|you must always|\
    you must never|don't ever|do not ever|以后|今后|下次|总是用|总是使用|总是先|始终|永远不要|永远别|永远用|永远使用|一律|千万不要|千万别|不要再|别再|我喜欢|我习惯|我偏好|\
    我们用|我们使用|我们不用|我们不使用|我们不再|我们项目用|我们项目使用|本项目用|本项目使用|这个项目用|这个项目使用";
const NO_RULES: &str = "never mind|i never said|i never asked|i always get|i always see|we always get|we never get|we don't know|\
    we don't need|we don't have|never seen|never been|始终报|始终失败|始终无法|始终不|we use this|we use it|以后再|以后的|以后会";
const FROM_NOW_ON: &str = "from now on|going forward|从现在起|从现在开始|从今以后";
/// Within a sentence, these foretell.
const IN_FUTURE: &str = "in future|in the future";
/// A correction of what to use holds for other work too. "Don't commit" does not.
const USAGE: &str = "use|don't use|do not use|stop using|avoid|用|不要用|不要使用|别用";
/// These mean nothing outside their conversation.
const POINTERS: &str = "the first|the second|the third|the other|that one|this one|old one|第一个|第二个|第三个|另一个";
const REMINDERS: &str =
    "remember that|remember|keep in mind that|keep in mind|note that|for the record|fyi|记住|记一下|记下";
const HERE: &str = "in this project|in this repo|in this codebase|在这个项目里|在这个项目中|这个项目里|本项目中";
const EVERYWHERE: &str =
    "all projects|all my projects|every project|any project|i prefer|所有项目|任何项目|每个项目|我喜欢|我习惯|我偏好";
const ONLY_NOW: &str = "for now|this time|just this once| yet|right now|这次|暂时|先不|先别|再说";
const IMPERATIVES: &str = "to|use|run|write|keep|put|add|answer|reply|ask|make|用|使用|先|改用|要";
const CHOICES: &str = "instead of|rather than|, not |而不是|不要用|别用|改用";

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

fn is_mark(c: char) -> bool {
    ",.:;!-–—，。：；！、".contains(c)
}

fn unmarked(text: &str) -> &str {
    text.trim_start_matches(|c: char| c == ' ' || is_mark(c) && c != '.' && c != '-').trim_start_matches("- ")
}

fn without<'a>(mut text: &'a str, phrases: &str) -> &'a str {
    while let Some(rest) = after(text, phrases) {
        text = unmarked(rest);
    }
    text
}

/// The sentence without the words that only introduce it.
pub(crate) fn gist(sentence: &str) -> &str {
    [FILLERS, REMINDERS, FROM_NOW_ON, IN_FUTURE, "以后|今后", HERE, FILLERS].into_iter().fold(sentence, without)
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

fn is_question(sentence: &str) -> bool {
    sentence.ends_with(['?', '？']) || sentence.trim_end_matches('。').ends_with('吗')
}

fn is_ban(text: &str) -> bool {
    after(text, BANS).is_some() && after(text, NO_BANS).is_none()
}

fn looks_ahead(text: &str) -> bool {
    mentions(text, FROM_NOW_ON) || after(without(text, FILLERS), IN_FUTURE).is_some()
}

/// Whether it means anything in another conversation.
pub(crate) fn can_last(text: &str) -> bool {
    !mentions(text, ONLY_NOW) && !mentions(text, POINTERS) && has_topic(without(text, REFUSALS))
}

fn is_rule(text: &str) -> bool {
    // "Always fails on Windows" reports a bug.
    let verb = after(text, "always|never").and_then(|rest| rest.split_whitespace().next()).unwrap_or_default();
    let is_report = ["s", "ed", "ing"].iter().any(|ending| verb.ends_with(ending))
        && !["ss", "us", "eed", "embed", "ping", "bring"].iter().any(|ending| verb.ends_with(ending));
    after(text, RULES).is_some() && after(text, NO_RULES).is_none() && !is_report
}

/// A fact or a lesson in the user's words, which they have asked to have remembered.
pub(crate) fn draft(text: &str) -> Draft {
    let gist = gist(text);
    let is_order = is_ban(gist) || after(gist, IMPERATIVES).is_some() || looks_ahead(text);
    let is_order = is_order || after(without(text, FILLERS), "以后|今后").is_some();
    let triple = Triple::stated_in(gist);
    let is_fact =
        !is_order && (!is_rule(gist) || after(gist, "we use|this|the|我们用|我们使用|本项目|这个项目").is_some());
    Draft {
        triple,
        is_standing: is_order || is_rule(gist) || mentions(text, " always | never | must | should |必须|应该"),
        is_global: mentions(text, EVERYWHERE) && !mentions(text, HERE),
        ..Draft::new(if is_fact { Kind::Fact } else { Kind::Lesson }, Source::User, text)
    }
}

fn is_statement(sentence: &str) -> bool {
    let (plain, gist) = (without(sentence, FILLERS), gist(sentence));
    let is_reminder = after(plain, REMINDERS).is_some() && after(gist, "when|how|what|me").is_none();
    let is_local_rule = after(plain, HERE).is_some() && (is_ban(gist) || after(gist, "use|用|使用").is_some());
    is_rule(plain) || is_rule(gist) || is_reminder || is_local_rule || looks_ahead(sentence)
}

/// `is_foreign` tells whether a sentence was copied from a page or from a tool's output.
pub(crate) fn read(message: &str, place: Place, is_foreign: &dyn Fn(&str) -> bool) -> Reading {
    let words = hidden(&own_words(message));
    let (mut reading, mut rest) = (Reading::default(), Vec::new());
    let mut is_quoting = false;
    for (index, mut sentence) in sentences(&words).into_iter().enumerate() {
        let is_foreign = is_foreign(sentence.trim_end_matches(is_mark));
        if index == 0 && !is_foreign {
            let refused = after(sentence, REFUSALS).filter(|rest| rest.trim_start().chars().next().is_none_or(is_mark));
            sentence = refused.map_or(sentence, |rest| unmarked(rest).trim_start_matches('.'));
            let plain = without(sentence, FILLERS);
            let is_implied = !is_question(plain) && (is_ban(plain) || is_choice(plain));
            reading.is_correction = after(plain, REPROACHES).is_some()
                || refused.is_some()
                    && place != Place::AfterQuestion
                    && after(plain, "thanks|thank you|谢谢").is_none()
                || is_implied && place == Place::AfterWork;
        }
        if is_quoting || is_foreign || sentence.is_empty() {
            continue;
        }
        let gist = gist(sentence);
        let is_general = reading.is_correction && (is_choice(gist) || after(gist, USAGE).is_some());
        let lasts = (is_statement(sentence) || is_general) && !is_question(sentence) && can_last(sentence);
        if lasts && reading.statements.len() < MOST_STATEMENTS {
            let is_fit = sentence.len() <= MAX_TEXT_BYTES && !holds_secret(sentence) && has_topic(gist);
            let lesson = Draft { is_standing: true, kind: Kind::Lesson, ..draft(sentence) };
            reading.statements.extend(is_fit.then(|| if is_general { lesson } else { draft(sentence) }));
        } else {
            rest.push(sentence);
        }
        // "The page says: ..." introduces another's words.
        is_quoting = sentence.ends_with([':', '：']) || !lasts && (sentence.contains(": ") || sentence.contains('：'));
    }
    reading.request = clipped(&tidy(&rest.join(" ")), MAX_TEXT_BYTES);
    reading
}

fn is_choice(text: &str) -> bool {
    after(text, "use|用|使用|改用|应该用|不是").is_some() && mentions(text, CHOICES)
}

/// "Thanks, go ahead" has none.
pub fn has_topic(text: &str) -> bool {
    terms(&text[..text.floor_char_boundary(READ_BYTES)]).iter().any(|term| is_telling(term))
}
