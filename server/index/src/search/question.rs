//! What a query asks for: its terms, the names that it may mean as code, and the kinds of file that it is after.

use foldhash::HashMap;

use crate::Role;
use crate::names::is_among;
use crate::words::{Term, han_pieces, hash, is_han, phrases, pieces, whole_term, words};

/// Of a longer query, the start and the end are read.
const MOST_BYTES: usize = 16 << 10;
/// Too common in questions to say where anything is.
const COMMON: &str = "a about after again all also am an and any are as at be because been before being but by can \
    cannot could did do does doesn don for from had has have here how i if in into is isn it its just like m me my \
    no not of on one only or our out please s seems should so some such t than thanks that the their them then \
    there these they this those to too up us ve very was we were what when where which while who why will with \
    would you your hi hello";
const COMMON_HAN: &str =
    "的 了 是 在 吗 呢 吧 啊 请 我 你 这 那 和 与 把 被 怎么 如何 什么 哪里 哪个 为什么 一下 一个 代码";
const ROLE_WORDS: [(Role, &str); 6] = [
    (Role::Test, "test tests spec specs fixture 测试 用例"),
    (Role::Document, "doc docs documentation readme guide manual tutorial changelog 文档 说明 手册 指南"),
    (Role::Data, "config configuration json yaml toml xml 配置"),
    (Role::Example, "example examples sample demo benchmark 示例 例子"),
    (Role::Translation, "translation translations translated i18n 翻译 译文"),
    (Role::Generated, "generated lockfile 生成"),
];

#[derive(Default)]
pub(crate) struct Question {
    pub terms: Vec<Asked>,
    pub phrases: Vec<Term>,
    pub names: Vec<Name>,
    pub roles: Vec<Role>,
    /// A few words, as opposed to a report.
    pub is_short: bool,
    /// It is nothing but a name or a path.
    pub is_lookup: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Asked {
    pub term: Term,
    /// How often the query has it. One character of Chinese counts for less.
    pub times: f32,
    /// The same, in the first line.
    pub in_title: f32,
}

/// An identifier, with those before it that qualify it.
pub(crate) struct Name {
    pub parts: Vec<String>,
    /// As `pageCount`, `run()` and `Job.run` are, and "run" is not.
    pub is_code: bool,
    pub is_in_title: bool,
}

pub(crate) fn shortened(text: &str) -> String {
    match text.trim() {
        text if text.len() <= MOST_BYTES => text.to_owned(),
        text => {
            let (head, tail) = (MOST_BYTES / 2, text.len() - MOST_BYTES / 2);
            format!("{}\n{}", &text[..text.floor_char_boundary(head)], &text[text.ceil_char_boundary(tail)..])
        }
    }
}

impl Question {
    pub fn new(text: &str) -> Question {
        // Python says last what went wrong.
        let title = match text.starts_with("Traceback") {
            true => text.rfind('\n').unwrap_or_default()..text.len(),
            false => 0..text.find('\n').unwrap_or(text.len()),
        };
        let all: Vec<_> = words(text).collect();
        let is_common = |word: &str| is_among(COMMON, word) || is_among(COMMON_HAN, word);
        let keeps_common = all.iter().all(|word| is_common(&text[word.clone()]));
        let is_short = all.len() <= 16 && !text.contains('\n');
        let is_lookup = !text.contains(char::is_whitespace);
        let mut question = Question { is_short, is_lookup, ..Question::default() };
        let (mut terms, mut wholes) = (HashMap::<Term, Asked>::default(), Vec::new());
        let (mut names, mut chain) = (HashMap::<Vec<&str>, Name>::default(), Vec::new());
        for (index, range) in all.iter().enumerate() {
            let (word, is_in_title) = (&text[range.clone()], title.contains(&range.start));
            let mut ask = |piece: &str, term: Term, weight: f32| {
                if keeps_common || !is_common(piece) {
                    let asked = terms.entry(term).or_insert(Asked { term, times: 0.0, in_title: 0.0 });
                    asked.times += weight;
                    asked.in_title += if is_in_title { weight } else { 0.0 };
                }
            };
            let (is_chinese, pieces) = (word.starts_with(is_han), pieces(word));
            wholes.push(if is_chinese { hash(word.as_bytes()) } else { whole_term(word) });
            if is_chinese {
                let weight = |piece: &str| if piece == word || piece.chars().count() > 1 { 1.0 } else { 0.2 };
                han_pieces(word).for_each(|piece| ask(piece, hash(piece.as_bytes()), weight(piece)));
            } else {
                ask(word, wholes[index], 1.0);
                let telling = pieces.iter().filter(|piece| pieces.len() > 1 && piece.len() > 1);
                telling.for_each(|piece| ask(piece, whole_term(piece), 1.0));
            }

            let gap = index.checked_sub(1).map_or("", |before| &text[all[before].end..range.start]);
            if !matches!(gap, "." | "::" | "#" | "->" | "\\" | "()." | "$") || chain.len() >= 12 {
                chain.clear();
            }
            chain.push(word);
            let (before, after) = (&text[..range.start], &text[range.end..]);
            let is_amid_chinese = before.trim_end().ends_with(is_han) || after.trim_start().starts_with(is_han);
            let is_code = pieces.len() > 1
                || word.contains('_')
                || chain.len() > 1
                || before.ends_with(['`', '@'])
                || after.starts_with('(')
                || (is_amid_chinese && !is_chinese)
                || all.len() == 1;
            if (is_code || !is_common(word)) && !word.starts_with(|c: char| c.is_ascii_digit()) {
                let parts = chain.iter().map(|part| part.to_string()).collect();
                let name = names.entry(chain.clone()).or_insert(Name { parts, is_code, is_in_title });
                (name.is_code, name.is_in_title) = (name.is_code || is_code, name.is_in_title || is_in_title);
            }
        }
        // In order, so that sums are rounded alike in every run.
        question.terms.extend(terms.into_values());
        question.terms.sort_by_key(|asked| asked.term);
        question.names.extend(names.into_values());
        question.names.sort_by(|a, b| a.parts.cmp(&b.parts));
        question.phrases.extend(phrases(&wholes));
        question.phrases.sort_unstable();
        question.phrases.dedup();
        let title = &text[title];
        let is_said = |cue: &str| match cue.is_ascii() {
            true => words(title).any(|word| title[word].eq_ignore_ascii_case(cue)),
            false => title.contains(cue),
        };
        question
            .roles
            .extend(ROLE_WORDS.iter().filter(|(_, cues)| cues.split(' ').any(is_said)).map(|(role, _)| *role));
        question
    }
}

impl Name {
    pub fn qualifier(&self) -> Option<&str> {
        self.parts.iter().rev().nth(1).map(String::as_str)
    }

    pub fn own(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }
}
