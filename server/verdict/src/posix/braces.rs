//! Brace expansion: `{a,b}` and `{1..3}`.

use crate::inquiry::Budget;
use crate::wildcard::{Letter, letters, text};

const MAX_WORDS: usize = 1024;

/// `None` if there are too many words, or the braces are of a kind that is not worked out here.
pub fn expand(word: &[Letter], budget: &Budget) -> Option<Vec<Vec<Letter>>> {
    let (mut done, mut pending) = (Vec::new(), vec![word.to_vec()]);
    while let Some(word) = pending.pop() {
        let Some((open, close)) = first_pair(&word) else {
            done.push(word);
            continue;
        };
        let members = members(&word[open + 1..close]);
        let Some(members) = members else {
            // As in `HEAD@{1}` and `{}`. What bash makes of such a pair beside a list depends on its version.
            let rest = &word[open..];
            if rest.contains(&(',', true)) || (text(rest).contains("..") && !is_revision_range(&word)) {
                return None;
            }
            done.push(word);
            continue;
        };
        budget.spend(members.len() * (1 + word.len() / 64)).ok()?;
        pending.extend(members.iter().rev().map(|member| [&word[..open], member, &word[close + 1..]].concat()));
        if done.len() + pending.len() > MAX_WORDS {
            return None;
        }
    }
    Some(done)
}

/// As in `@{u}..HEAD`: the dots are after the only closing brace.
fn is_revision_range(word: &[Letter]) -> bool {
    text(word).split_once('}').is_some_and(|(before, after)| !before.contains("..") && !after.contains('}'))
}

/// From the first opening brace to its match, or else to the last closing one.
fn first_pair(word: &[Letter]) -> Option<(usize, usize)> {
    let open = word.iter().position(|&letter| letter == ('{', true))?;
    let mut depth = 0;
    let matching = word[open..].iter().position(|&letter| {
        depth += nesting(letter);
        depth == 0
    });
    let length = matching.or_else(|| word[open..].iter().rposition(|&letter| letter == ('}', true)))?;
    Some((open, open + length))
}

fn nesting(letter: Letter) -> i32 {
    i32::from(letter == ('{', true)) - i32::from(letter == ('}', true))
}

fn members(inside: &[Letter]) -> Option<Vec<Vec<Letter>>> {
    let mut depth = 0;
    let is_separator = |&letter: &Letter| {
        depth += nesting(letter);
        depth == 0 && letter == (',', true)
    };
    let list: Vec<_> = inside.split(is_separator).map(Vec::from).collect();
    if list.len() > 1 {
        return (depth == 0).then_some(list);
    }
    let range = text(inside);
    let number = |digits: &str| digits.parse::<u16>().ok().filter(|number| number.to_string() == digits);
    let (first, last) = range.split_once("..")?;
    let (first, last) = (number(first)?, number(last)?);
    (first <= last)
        .then(|| (first..=last).take(MAX_WORDS + 1).map(|n| letters(&n.to_string(), false).collect()).collect())
}
