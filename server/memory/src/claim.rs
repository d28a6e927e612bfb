//! What a sentence claims, as far as it takes to see that two are the same or cannot both hold.

use emendo_locale::Language;

use crate::phrases::after;
use crate::statement::gist;
use crate::terms::{Terms, key, overlap, terms};

const LONGEST_NAME: usize = 60;
const MOST_WORDS: usize = 6;
const PROJECT: &str = "project";
const USES: &str = "uses";
/// Leads from a purpose to what serves it.
const DONE_WITH: &str = "is done with";
pub(crate) const CHECKED_BY: &str = "is checked by";
pub(crate) const PREFERS: &str = "prefers";

/// Each relation, its spellings, and whether a subject has only one object in it.
const RELATIONS: &[(&str, &str, bool)] = &[
    ("depends on", " depends on | depend on | needs | requires |依赖于|依赖", false),
    ("is owned by", " is owned by | are owned by | is maintained by |归属于", true),
    (CHECKED_BY, " is checked by | is tested with | are tested with | is tested by |的检查命令是", true),
    ("is written in", " is written in | are written in |的语言是", true),
    (
        "is in",
        " is in | are in | lives in | live in | is stored in | are stored in | is kept in | are kept in |位于|放在|保存在",
        true,
    ),
    ("runs on", " runs on | run on | is deployed on | is deployed to |运行在|部署在", true),
    ("listens on", " listens on |监听", true),
    ("calls", " calls | talks to |调用", false),
    ("reads from", " reads from |读取", false),
    ("writes to", " writes to |写入", false),
    ("owns", " owns | maintains |负责", false),
    (USES, " uses | use |使用|用的是", false),
    (DONE_WITH, " is done with |采用", true),
    ("is", " is | are |是", true),
];
const REJECTING: &str = "instead of|rather than|not|never|don't|doesn't|isn't|no longer|stop|avoid|over|而不是|不是|不要|不再|不用|不使用|别用|别再|禁止";
const ACCEPTING: &str = ",|;|but|，|；|而是|改用";
const PURPOSES: &str = "for|when|in";

#[derive(Debug, Clone, PartialEq, serde::Deserialize)]
pub struct Triple {
    pub subject: String,
    pub relation: String,
    pub object: String,
}

impl Triple {
    pub fn new(subject: &str, relation: &str, object: &str) -> Triple {
        Triple { subject: subject.into(), relation: relation.into(), object: object.into() }
    }

    /// `None` unless the sentence is as plain as "billing depends on Stripe" or "use tabs for indentation".
    pub(crate) fn stated_in(sentence: &str) -> Option<Triple> {
        let parts = parts(sentence);
        // What is said before any "not".
        let claimed = parts.iter().take_while(|(role, _)| *role != Role::Rejected).last()?.1;
        let sentence = &sentence[..claimed.as_ptr() as usize - sentence.as_ptr() as usize + claimed.len()];
        let sentence = sentence.split([';', '，', '；']).next()?.split(", ").next()?;
        let choosing = "use|always use|we use|we always use|this project uses|this repo uses|the project uses|用|使用|改用|一律用|都用|我们用|我们使用|本项目使用|这个项目用";
        if let Some(chosen) = after(sentence, choosing) {
            return match chosen.split_once(" for ") {
                Some((tool, purpose)) => Triple::named(purpose, DONE_WITH, tool),
                None => Triple::named(PROJECT, USES, chosen),
            };
        }
        let lower = sentence.to_ascii_lowercase();
        let spellings =
            RELATIONS.iter().flat_map(|(name, spellings, _)| spellings.split('|').map(move |as_| (name, as_)));
        let found = spellings.filter_map(|(name, spelling)| Some((lower.find(spelling)?, spelling.len(), name)));
        let (at, length, relation) = found.min_by_key(|&(at, length, _)| (at, usize::MAX - length))?;
        Triple::named(&sentence[..at], relation, &sentence[at + length..])
    }

    pub(crate) fn named(subject: &str, relation: &str, object: &str) -> Option<Triple> {
        let name = |text: &str| {
            let text = text.trim().trim_end_matches(['.', '!', '。', '！']).trim_matches(['`', '"', '“', '”', ' ']);
            let text = after(text, "the|our|a|an").filter(|rest| rest.starts_with(' ')).unwrap_or(text);
            let text = text.trim_start().trim_start_matches("我们的");
            let is_name = text.len() <= LONGEST_NAME && text.split(' ').count() <= MOST_WORDS;
            (is_name && (text == PROJECT || !terms(text).is_empty())).then(|| text.trim().replace('`', ""))
        };
        Some(Triple { subject: name(subject)?, relation: relation.into(), object: name(object)? })
    }

    /// In Chinese between two Chinese names, or for a Chinese reader.
    pub fn relation_shown(&self) -> &str {
        let is_chinese =
            emendo_locale::current() == Language::Chinese || !self.subject.is_ascii() && !self.object.is_ascii();
        let known = RELATIONS.iter().find(|relation| is_chinese && relation.0 == self.relation);
        known.and_then(|relation| relation.1.split('|').find(|spelling| !spelling.is_ascii())).unwrap_or(&self.relation)
    }

    pub(crate) fn keys(&self) -> [String; 2] {
        [key(&self.subject), key(&self.object)]
    }

    /// Every choice is the project's, so that node joins facts that have nothing to do with each other.
    pub(crate) fn is_hub(key: &str) -> bool {
        key == PROJECT
    }

    fn rivals(&self, other: &Triple) -> bool {
        let ([subject, object], [other_subject, other_object]) = (self.keys(), other.keys());
        let has_one = match &*self.relation {
            // "The default branch is main" names a value, and "auth is slow" does not.
            "is" => subject.contains(' ') || !subject.is_ascii(),
            PREFERS => true,
            name => RELATIONS.iter().any(|relation| relation.0 == name && relation.2),
        };
        has_one && self.relation == other.relation && subject == other_subject && object != other_object
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Wanted,
    Rejected,
    Purpose,
}

/// "Use | pnpm | instead of | npm | for | installs", without the words between the parts.
fn parts(sentence: &str) -> Vec<(Role, &str)> {
    let (mut parts, mut role, mut start) = (Vec::new(), Role::Wanted, 0);
    for (at, c) in sentence.char_indices() {
        let is_in_word =
            c.is_ascii_alphabetic() && sentence[..at].ends_with(|c: char| c.is_ascii_graphic() && c != ',');
        let turns = [(Role::Rejected, REJECTING), (Role::Wanted, ACCEPTING), (Role::Purpose, PURPOSES)];
        let turn = || turns.into_iter().find_map(|(role, words)| Some((role, after(&sentence[at..], words)?)));
        if let Some((next, rest)) = (at >= start && !is_in_word).then(turn).flatten() {
            parts.push((role, &sentence[start..at]));
            (role, start) = (next, sentence.len() - rest.len());
        }
    }
    parts.push((role, &sentence[start..]));
    parts
}

pub(crate) struct Claim<'a> {
    wanted: Terms,
    rejected: Terms,
    purpose: Terms,
    triple: Option<&'a Triple>,
}

impl<'a> Claim<'a> {
    pub fn of(text: &str, triple: Option<&'a Triple>) -> Claim<'a> {
        let parts = parts(gist(text));
        let with = |role: Role| parts.iter().filter(|part| part.0 == role).flat_map(|part| terms(part.1)).collect();
        Claim { wanted: with(Role::Wanted), rejected: with(Role::Rejected), purpose: with(Role::Purpose), triple }
    }

    pub fn repeats(&self, other: &Claim) -> bool {
        let is_close = |(a, b): (&Terms, &Terms)| a == b || overlap(a, b) >= 0.85;
        let is_worded_alike = self.beside(other).into_iter().all(is_close);
        match self.triple.zip(other.triple) {
            Some((a, b)) => a.keys() == b.keys() && a.relation == b.relation,
            None => is_worded_alike,
        }
    }

    pub fn contradicts(&self, older: &Claim) -> bool {
        if self.triple.zip(older.triple).is_some_and(|(new, old)| new.rivals(old)) {
            return true;
        }
        let is_same_matter = self.purpose == older.purpose;
        let is_other_choice = !self.rejected.is_empty()
            && self.rejected == older.rejected
            && !self.wanted.is_empty()
            && !older.wanted.is_empty()
            && self.wanted.is_disjoint(&older.wanted);
        (is_same_matter || self.purpose.is_empty()) && self.rules_out(older)
            || is_same_matter && (older.rules_out(self) || is_other_choice)
            || self.renumbers(older)
    }

    /// "The API uses Valkey, not Redis" rules out "the API uses Redis".
    fn rules_out(&self, other: &Claim) -> bool {
        !self.rejected.is_empty()
            && self.rejected.is_subset(&other.wanted)
            && other.wanted.difference(&self.rejected).all(|term| self.wanted.contains(term))
    }

    /// The same words with another number. "Node 2 is down" is about another node, though.
    fn renumbers(&self, other: &Claim) -> bool {
        let is_number = |term: &String| term.bytes().all(|byte| byte.is_ascii_digit());
        let is_same_subject = self.triple.zip(other.triple).is_none_or(|(a, b)| a.keys()[0] == b.keys()[0]);
        let pairs = self.beside(other);
        is_same_subject
            && pairs.iter().all(|(a, b)| a.symmetric_difference(b).all(is_number))
            && pairs.iter().any(|(a, b)| !a.is_subset(b) && !b.is_subset(a))
    }

    fn beside<'b>(&'b self, other: &'b Claim) -> [(&'b Terms, &'b Terms); 3] {
        [(&self.wanted, &other.wanted), (&self.rejected, &other.rejected), (&self.purpose, &other.purpose)]
    }
}
