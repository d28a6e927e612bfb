//! From text to terms. Unlike the index's, they are stored for years, so they are words and not hashes.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use emendo_index::{han_pieces, is_han, pieces};
use emendo_locale::narrow;
use rust_stemmers::{Algorithm, Stemmer};

pub(crate) type Terms = BTreeSet<String>;

const LONGEST_WORD: usize = 60;
/// These say nothing of what a text is about.
const GRAMMAR: &str = "a an the this that these those it its i me my we us our you your they them their is are was were be \
    been am do does did don doesn didn isn aren t s ll re ve m d to of in on at by for from with as and or but so if then than \
    not no never always please can could would should must will shall may have has had use uses used using prefer instead \
    rather now future remember here there just also too very ok okay yes hi hello hey thanks thank go ahead continue project repo";
/// These tell two memories apart, but are no reason to recall one.
const EVERYDAY: &str = "what which who why how when where about into all any some more one new before after again up out add \
    make change fix update file code need want get let like look show tell try work help run thing way good done py rs ts js \
    文件 代码 修改 添加 修复 问题 什么 怎么 如何 哪里 需要 可以 帮忙 一个";
const HAN_GRAMMAR: &str = "从现在起 从现在开始 以后 今后 记住 总是 始终 永远 一律 我们 这个 那个 本项目 项目 一下 使用 改用 应该 继续 你好 \
    谢谢 好的 帮我 的 了 是 在 请 把 我 你 吧 吗 呢 啊 和 也 都 就";

static EMPTY: LazyLock<HashSet<&str>> = LazyLock::new(|| GRAMMAR.split_whitespace().collect());
static WEAK: LazyLock<Terms> = LazyLock::new(|| terms(EVERYDAY));

pub(crate) fn terms(text: &str) -> Terms {
    in_order(text).into_iter().collect()
}

pub(crate) fn is_telling(term: &str) -> bool {
    !WEAK.contains(term)
}

/// The same for "the auth service", `AuthService` and "auth services".
pub(crate) fn key(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).flat_map(pieces).filter(|piece| !piece.is_empty());
    let words = words.map(str::to_lowercase).filter(|word| word != "the").map(stem);
    words.collect::<Vec<_>>().join(" ")
}

pub(crate) fn joined(terms: &Terms) -> String {
    terms.iter().map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// The share of all their terms that both have.
pub(crate) fn overlap(a: &Terms, b: &Terms) -> f64 {
    a.intersection(b).count() as f64 / a.union(b).count().max(1) as f64
}

/// FNV-1a, which is the same in every version and on every system.
pub(crate) fn hash(text: &str) -> i64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
        as i64
}

/// With repeats.
pub(crate) fn in_order(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().map(narrow).collect();
    let class = |c: char| (is_han(c), c.is_alphanumeric() || c == '_');
    let mut terms = Vec::new();
    for run in characters.chunk_by(|a, b| class(*a) == class(*b)) {
        match class(run[0]) {
            (true, true) => add_chinese(String::from_iter(run), &mut terms),
            (false, true) if run.len() <= LONGEST_WORD => add_word(&String::from_iter(run), &mut terms),
            _ => {}
        }
    }
    terms
}

fn add_word(word: &str, terms: &mut Vec<String>) {
    let pieces = pieces(word);
    let parts = pieces.iter().filter(|piece| pieces.len() > 1 && piece.len() > 1).map(|piece| piece.to_lowercase());
    let words = [pieces.concat().to_lowercase()].into_iter().chain(parts);
    terms.extend(words.filter(|word| !word.is_empty() && !EMPTY.contains(&**word)).map(stem));
}

fn stem(word: String) -> String {
    match word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        true => Stemmer::create(Algorithm::English).stem(&word).into_owned(),
        false => word,
    }
}

/// Each pair of characters between the words of grammar.
fn add_chinese(run: String, terms: &mut Vec<String>) {
    let run = HAN_GRAMMAR.split_whitespace().fold(run, |run, word| run.replace(word, " "));
    for mut part in run.split_whitespace() {
        part = part.trim_start_matches(['要', '再']);
        if !["用户", "用例", "用法", "用途"].iter().any(|word| part.starts_with(word)) {
            part = part.trim_start_matches('用');
        }
        let length = part.chars().count().min(2);
        terms.extend(han_pieces(part).filter(|piece| piece.chars().count() == length).map(String::from));
    }
}
