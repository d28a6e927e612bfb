//! Catching "the rest is unchanged" before it takes the place of that rest.
//!
//! The test is structural: a new comment stands where code vanishes. Wording only moves the threshold. An ellipsis or a
//! known phrase lowers it, and a comment that explains a removal is let through.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use similar::DiffTag;

use crate::Refusal;
use crate::code::{self, Bag, is_comment, is_telling, opening};
use crate::lines::{self, Line};
use crate::refusal::clip;

/// Starts of words that say that code is left out, parted by `|`.
const KEEPING: &str = "\
    unchanged|existing code|existing impl|existing method|existing func|existing logic|existing import|\
    existing content|keep existing|rest of|the rest|remaining code|remaining method|remaining func|\
    remains the same|remain the same|stays the same|stay the same|same as before|same as above|as before|omitted|\
    brevity|elided|snip|truncated|previous code|original code|other methods|other functions|code here|goes here|\
    no changes|not shown|不变|不變|省略|其余|其餘|原有|现有代码|同上|其他代码|変更なし|\
    既存|そのまま|생략|기존|나머지|sin cambios|resto del|inchangé|reste du|unverändert|\
    без изменений|остальн|inalterado|invariato";

/// Starts of words that say why code is gone.
const EXPLAINING: &str = "\
    remov|delet|dropped|no longer|deprecat|obsolete|moved|replaced|instead|not needed|no need|unnecessary|unused|\
    handled|handles|because|intentional|on purpose|nothing to|no-op|disabled|now|删除|刪除|移除|不再|\
    废弃|已移|移至|移到|改为|改由|无需|不需要|削除|不要|삭제|제거|eliminad|supprim|\
    entfernt|удал";

/// An unmarked comment is suspect once this many more lines of code vanish than appear.
const RUN: usize = 3;
/// How many new comments are each looked up in the whole of the old text.
const MOST_SUSPECTS: usize = 32;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mark {
    /// Any comment.
    Unmarked,
    /// A phrase or an ellipsis, which honest code has too.
    Hinted,
    /// Both, or an ellipsis before words.
    Plain,
}

fn mentions(text: &str, phrases: &str) -> bool {
    let text = text.to_lowercase();
    let starts_word = |phrase: &str| {
        text.match_indices(phrase)
            .any(|(at, _)| !phrase.starts_with(code::is_word) || !text[..at].ends_with(code::is_word))
    };
    phrases.split('|').any(starts_word)
}

/// How much a line looks like a placeholder. `None` for ordinary code.
fn mark(line: &str) -> Option<Mark> {
    const LONGEST: usize = 300;
    let line = line.trim();
    if line.len() > LONGEST {
        return None;
    }
    let (code, trailing) = code::split_comment(line);
    let dotted = |text: &str| text.replace(['…', '⋯'], "...").replace("。。。", "...").replace("· · ·", "...");
    // A note may come bare, or in brackets, as in a file of prose.
    let is_prose = !code.contains(['=', ';', '{', '"', '\'', '`', '_']) && !code.ends_with([',', ':', '(']);
    let is_bracketed = code.starts_with(['(', '[', '<', '（', '【']) && code.ends_with([')', ']', '>', '）', '】']);
    let bare = dotted(code.trim_matches(['(', '[', '<', '（', '【', ')', ']', '>', '）', '】', ',', ';']));
    let is_spread =
        bare.strip_prefix("...").is_some_and(|rest| rest.starts_with(|c| code::is_word(c) || "($[".contains(c)))
            && !bare.ends_with("...")
            && !(bare.contains(' ') && mentions(&bare, KEEPING));
    let is_note = !code.is_empty() && is_prose && !is_spread && (is_bracketed || bare.starts_with("..."));
    let text = match code::comment(trailing) {
        _ if is_note => bare + trailing,
        Some(text) => dotted(text.split("*/").next().unwrap_or(text).trim()),
        None => String::new(),
    };
    let inline = dotted(code);
    let has_hole = ["{ ... }", "{...}", "[...]", "/* ... */"].iter().any(|hole| inline.contains(hole))
        || inline.ends_with(": ...");
    let leads = text.trim_start_matches(['(', '[']).starts_with("...");
    let (dots, phrase) = (leads || text.ends_with("..."), mentions(&text, KEEPING));
    match (dots, phrase) {
        (true, _) if phrase || (leads && is_telling(&text)) => Some(Mark::Plain),
        _ if dots || phrase || has_hole => Some(Mark::Hinted),
        // A Markdown heading or bullet, or a line within a longer comment.
        _ if line.starts_with("##") || line.starts_with('*') => None,
        _ => (code.is_empty() && is_telling(&text)).then_some(Mark::Unmarked),
    }
}

/// Whether a line of a code block is marked as standing for code that is left out.
pub fn is_gap(line: &str) -> bool {
    let code = code::split_comment(line).0;
    mark(line) > Some(Mark::Unmarked) && (!is_telling(code) || code.starts_with(['.', '…', '(', '[', '<']))
}

/// Refuses if a line that `new` brings stands in for lines of `old`.
pub fn check(old: &[Line], new: &[Line]) -> Result<(), Refusal> {
    let hunks = hunks(old, new);
    let removed: HashSet<_> = hunks.iter().flat_map(|(removed, _)| trimmed(&old[removed.clone()])).collect();
    let added = || hunks.iter().flat_map(|(_, added)| trimmed(&new[added.clone()]));
    // A line that moved, or was commented out, has not vanished.
    let mut survivors: HashMap<&str, usize> = HashMap::new();
    for line in added().flat_map(|line| [Some(line), code::comment(line)]).flatten() {
        *survivors.entry(line).or_default() += 1;
    }
    let mut survives = |line: &str| survivors.get_mut(line).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    let refusal = |placeholder: &str, lost: &[&str]| {
        Err(Refusal::Placeholder { placeholder: clip(placeholder, 0), lost: lost.len(), first: clip(lost[0], 0) })
    };
    let depth = |lines: &[Line]| lines.iter().map(|line| code::depth(line.body)).sum::<isize>();
    let unbalances = LazyCell::new(|| depth(old) != depth(new));
    let mut all_lost = Vec::new();
    for (before, after) in &hunks {
        let mut lost: Vec<_> = trimmed(&old[before.clone()]).filter(|line| !survives(line)).collect();
        let lines: Vec<_> = new[after.clone()].iter().map(|line| line.body.trim()).collect();
        if let Some(placeholder) = displacing(&mut lost, &lines, |line| !removed.contains(line), || *unbalances) {
            return refusal(placeholder, &lost);
        }
        all_lost.extend(lost);
    }
    if all_lost.is_empty() {
        return Ok(());
    }
    // Where lines repeat or were reordered, the diff need not put a placeholder where the loss is.
    let lost: HashSet<_> = all_lost.iter().copied().collect();
    let [old, new] = [old, new].map(|lines| trimmed(lines).collect::<Vec<_>>());
    let brought: HashSet<_> = added().filter(|line| !removed.contains(line)).collect();
    let suspects = (0..new.len()).filter(|&k| brought.contains(new[k])).filter_map(|k| Some((k, mark(new[k])?)));
    for (k, mark) in
        suspects.filter(|&(k, mark)| mark > Mark::Unmarked || !mentions(new[k], EXPLAINING)).take(MOST_SUSPECTS)
    {
        let skipped = skipped_over(&old, &new[..k], &new[k + 1..]);
        let is_foreign = |line: &&&str| opening(line) != opening(new[k]) || !is_comment(line);
        let telling = skipped.iter().filter(|line| is_telling(line)).count();
        let gone: Vec<_> = skipped.iter().filter(|line| lost.contains(*line)).collect();
        // A long comment may be shortened, but then some word of it remains.
        let is_unrelated = || skipped.iter().take(64).all(|line| code::likeness(line, new[k]) == 0.0);
        let is_run = telling >= RUN
            && match mark {
                Mark::Unmarked if gone.len() * 2 < telling => false,
                Mark::Unmarked => gone.iter().any(is_foreign) || (telling >= 2 * RUN && is_unrelated()),
                _ => !gone.is_empty() || !is_telling(new[k]),
            };
        let is_reworded =
            || skipped.iter().take(64).any(|line| is_comment(line) && code::likeness(line, new[k]) >= 0.5);
        if is_run && !is_reworded() {
            return refusal(new[k], skipped);
        }
    }
    // Documentation may have a bare ellipsis in its examples.
    let has_examples = new.iter().any(|line| line.contains("```"));
    let is_bare = |line: &str| code::comment(line) == Some("...") && !has_examples;
    let is_stray = |line: &&str| {
        brought.contains(line) && (is_bare(line) || (mark(line) == Some(Mark::Plain) && mentions(line, KEEPING)))
    };
    let Some(stray) = added().find(is_stray) else { return Ok(()) };
    take_rewritten(&mut all_lost, &added().collect::<Vec<_>>(), |_| true);
    if all_lost.is_empty() { Ok(()) } else { refusal(stray, &all_lost) }
}

/// The lines of `old` between the one that `above` ends with and the one that `below` starts with.
fn skipped_over<'a>(old: &'a [&'a str], above: &[&str], below: &[&str]) -> &'a [&'a str] {
    fn agreement<'a>(ours: impl Iterator<Item = &'a &'a str>, theirs: impl Iterator<Item = &'a &'a str>) -> usize {
        let run = ours.zip(theirs).take(8).take_while(|(a, b)| a == b);
        run.map(|(line, _)| 1 + usize::from(is_telling(line))).sum()
    }
    let up = |at: usize| agreement(old[..at].iter().rev(), above.iter().rev());
    let down = |at: usize| agreement(old[at..].iter(), below.iter());
    let start = (0..=old.len()).max_by_key(|&at| up(at)).unwrap_or(0);
    let end = (start..=old.len()).rev().max_by_key(|&at| down(at)).unwrap_or(start);
    // A lone bracket is no anchor, unless it is all that there is.
    let is_anchored = |agreement: usize, lines: &[&str]| !lines.is_empty() && agreement >= lines.len().min(2);
    if is_anchored(up(start), above) && is_anchored(down(end), below) { &old[start..end] } else { &[] }
}

fn trimmed<'a>(lines: &'a [Line]) -> impl Iterator<Item = &'a str> {
    lines.iter().map(|line| line.body.trim()).filter(|line| !line.is_empty())
}

/// The one of a change's `lines` that stands in for what it lost. Lines that were only rewritten are taken out of `lost`.
fn displacing<'a>(
    lost: &mut Vec<&str>,
    lines: &[&'a str],
    is_new: impl Fn(&str) -> bool,
    unbalances: impl Fn() -> bool,
) -> Option<&'a str> {
    if lost.is_empty() {
        return None;
    }
    let marks: Vec<_> = lines.iter().map(|line| mark(line).filter(|_| is_new(line))).collect();
    if marks.iter().all(Option::is_none) {
        return None;
    }
    let is_content = |k: usize| is_new(lines[k]) && is_telling(lines[k]) && marks[k] < Some(Mark::Hinted);
    let vocabulary: HashSet<_> = lost.iter().flat_map(|line| long_words(line)).collect();
    let rewritten = take_rewritten(lost, lines, |k| is_new(lines[k]) && marks[k] < Some(Mark::Plain));
    let fresh: Vec<_> = (0..lines.len()).filter(|&k| is_content(k) && !rewritten.contains(&k)).collect();
    let fresh_code: Vec<_> = fresh.iter().copied().filter(|&k| !is_comment(lines[k])).collect();
    let telling = lost.iter().filter(|line| is_telling(line)).count();
    let lost_code = lost.iter().filter(|line| is_telling(line) && !is_comment(line)).count();
    // The lines of the comment that a line is part of.
    let parts = |k: usize| {
        let is_part = |j: &usize| is_comment(lines[*j]);
        let parts = (0..k).rev().take_while(is_part).take(4).chain((k..lines.len()).take_while(is_part).take(4));
        parts.filter(|&j| is_telling(lines[j])).collect::<Vec<_>>()
    };
    let gives_reason = |k| parts(k).iter().any(|j| !rewritten.contains(j) && mentions(lines[*j], EXPLAINING));
    let is_prose = |k| parts(k).len() > 3 || parts(k).iter().any(|j| rewritten.contains(j));
    // A comment that is shortened or reworded keeps some of its words. One that ends a change and has none is a note.
    let is_stray = |k: usize| {
        let (known, unknown): (Vec<_>, Vec<_>) = long_words(lines[k]).partition(|word| vocabulary.contains(word));
        lines[k + 1..].iter().all(|line| line.is_empty()) && 2 * known.len() < unknown.len().max(1)
    };
    let displaces = |k: usize| match marks[k] {
        _ if rewritten.contains(&k) && is_comment(lines[k]) => false,
        Some(Mark::Plain) => !lost.is_empty(),
        Some(Mark::Hinted) => {
            let next = || (k + 1..lines.len()).find(|&next| !is_comment(lines[next]));
            let heads_fresh = || next().is_some_and(|next| fresh_code.binary_search(&next).is_ok());
            telling >= fresh.len() + 2 || (lost.len() >= RUN && !heads_fresh())
        }
        // An honest comment is above the code that it is about, or takes the place of a comment of its kind.
        Some(Mark::Unmarked) if fresh_code.last().is_none_or(|&last| last < k) && !gives_reason(k) => {
            let foreign = lost.iter().take(64).filter(|line| opening(line) != opening(lines[k])).count();
            let is_run = lost_code >= fresh_code.len().min(RUN) + RUN;
            let is_run = is_run || (lost.len() >= RUN + fresh.len().min(RUN) && foreign >= RUN);
            (is_run && !is_prose(k))
                || (telling >= RUN && is_stray(k) && (telling >= RUN + fresh.len() || unbalances()))
        }
        _ => false,
    };
    (0..lines.len()).find(|&k| displaces(k)).map(|k| lines[k])
}

/// The words that say what a line is about.
fn long_words(line: &str) -> impl Iterator<Item = &str> {
    code::words(line).filter(|word| word.len() > 3 || !word.is_ascii())
}

/// The changed ranges of `old` and `new`. Blank lines, brackets and repeated lines do not part two changes.
fn hunks(old: &[Line], new: &[Line]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut hunks: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for op in lines::diff(old, new, |line| line.body.trim()).iter().filter(|op| op.tag() != DiffTag::Equal) {
        let (removed, added) = (op.old_range(), op.new_range());
        let parts = |last: &Range<usize>| {
            let around = || old[last.clone()].iter().rev().take(32).chain(old[removed.clone()].iter().take(32));
            trimmed(&old[last.end..removed.start])
                .any(|line| is_telling(line) && around().all(|other| other.body.trim() != line))
        };
        match hunks.last_mut() {
            Some(last) if !parts(&last.0) => {
                (last.0.end, last.1.end) = (removed.end, added.end);
            }
            _ => hunks.push((removed, added)),
        }
    }
    hunks
}

/// Takes out of `gone` the lines that one of `lines` is a new version of, and returns the indices of those versions.
fn take_rewritten(gone: &mut Vec<&str>, lines: &[&str], is_candidate: impl Fn(usize) -> bool) -> HashSet<usize> {
    const MOST_COMPARISONS: usize = 20_000;
    let mut rewritten = HashSet::new();
    if gone.len() * lines.len() > MOST_COMPARISONS {
        return rewritten;
    }
    let mut bags: Vec<_> = gone.iter().map(|line| Bag::new(line)).collect();
    for k in (0..lines.len()).filter(|&k| is_candidate(k)) {
        let bag = Bag::new(lines[k]);
        let is_version = |i: usize| bags[i].likeness(&bag) >= 0.6 && is_comment(gone[i]) == is_comment(lines[k]);
        if let Some(found) = (0..gone.len()).find(|&i| is_version(i)) {
            bags.remove(found);
            gone.remove(found);
            rewritten.insert(k);
        }
    }
    rewritten
}
