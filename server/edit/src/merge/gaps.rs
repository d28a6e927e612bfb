//! Filling the gaps in a code block with the file's own lines.

use std::collections::HashMap;
use std::ops::Range;

use crate::Refusal;
use crate::code::{depth, is_telling, likeness};
use crate::indent::{Restyle, Shift};
use crate::key::key;
use crate::lines::{self, Line};
use crate::placeholder::is_gap;
use crate::shape::Style;

/// From this likeness on, a line of the block is taken for a new version of one of the file's.
const ALIKE: f32 = 0.6;
/// The most lines that an excerpt may drop between two lines that it shares with the file, with no gap marked.
const MOST_DROPPED: usize = 2;

/// Whether a line of the block is a gap, and not one that `present` really has.
pub fn is_gap_in(line: &str, present: &str) -> bool {
    is_gap(line) && present.lines().all(|other| other.trim() != line.trim())
}

/// The definition `sent`, with each gap replaced by the lines of `present` that it stands for.
pub fn fill(present: &str, sent: &str) -> Result<String, Refusal> {
    let (ours, theirs) = (lines::split(present), lines::split(sent));
    let mut anchors = anchors(&ours, &theirs)?;
    if anchors.first() != Some(&(0, 0)) {
        anchors.retain(|&(i, k)| i > 0 && k > 0);
        anchors.insert(0, (0, 0));
    }
    let filled = stitch(present, &ours, &theirs, &anchors, usize::MAX)?;
    check_balance(present, filled)
}

/// Places some lines that start and end with ones that `present` has. Returns what they replace, and with what.
pub fn fill_excerpt(present: &str, sent: &str) -> Result<(Range<usize>, String), Refusal> {
    let (ours, theirs) = (lines::split(present), lines::split(sent));
    let is_shown = |line: &Line| !line.is_blank() && !is_gap_in(line.body, present);
    let unplaced = || Refusal::unplaced("its statements do not start and end with lines that the file has", sent);
    let shown = theirs.iter().position(is_shown).zip(theirs.iter().rposition(is_shown)).ok_or_else(unplaced)?;
    let theirs = &theirs[shown.0..=shown.1];
    let anchors = anchors(&ours, theirs)?;
    let (&(first, lead), &(last, end)) = anchors.first().zip(anchors.last()).ok_or_else(unplaced)?;
    let (start, stop) = (first.checked_sub(lead).ok_or_else(unplaced)?, last + theirs.len() - end);
    let is_same =
        |ours: &[Line], theirs: &[Line]| ours.iter().map(|l| key(l.body)).eq(theirs.iter().map(|l| key(l.body)));
    if stop > ours.len()
        || !is_same(&ours[start..first], &theirs[..lead])
        || !is_same(&ours[last..stop], &theirs[end..])
    {
        return Err(unplaced());
    }
    let mut anchors: Vec<_> = anchors.into_iter().map(|(i, k)| (i - start, k)).collect();
    if lead > 0 {
        anchors.insert(0, (0, 0));
    }
    let offset = |row: usize| ours[..row].iter().map(Line::size).sum::<usize>();
    let range = offset(start)..offset(stop);
    let filled = stitch(present, &ours[start..stop], theirs, &anchors, MOST_DROPPED)?;
    Ok((range.clone(), check_balance(&present[range], filled)?))
}

/// The rows of the lines that each side has just once.
fn anchors(ours: &[Line], theirs: &[Line]) -> Result<Vec<(usize, usize)>, Refusal> {
    let unique = |lines: &[Line]| {
        let mut rows = HashMap::new();
        for (row, line) in lines.iter().enumerate().filter(|(_, line)| is_telling(line.body)) {
            rows.entry(key(line.body)).and_modify(|found| *found = None).or_insert(Some(row));
        }
        rows
    };
    let present = unique(ours);
    let mut anchors: Vec<_> = unique(theirs).iter().filter_map(|(key, &k)| (*present.get(key)?).zip(k)).collect();
    anchors.sort_unstable();
    match anchors.windows(2).find(|pair| pair[0].1 > pair[1].1) {
        Some(pair) => Err(Refusal::unplaced("its lines are in another order than the file's", theirs[pair[1].1].body)),
        None => Ok(anchors),
    }
}

/// Goes from anchor to anchor. The result is indented as `ours` is. The first anchor is both sides' first line.
fn stitch(
    present: &str,
    ours: &[Line],
    theirs: &[Line],
    anchors: &[(usize, usize)],
    most_dropped: usize,
) -> Result<String, Refusal> {
    let restyles = Restyle::likely(&[], theirs, ours, Style::near(present, 0));
    let shifts = restyles.into_iter().map(|restyle| Shift::between(restyle, theirs[0].indent(), ours[0].indent()));
    let fits = |shift: &Shift, &(i, k): &(usize, usize)| {
        theirs.get(k).is_none_or(|line| shift.apply(line.indent()).as_deref() == Some(ours[i].indent()))
    };
    let shifts: Vec<_> = shifts.collect();
    let shift = shifts.iter().find(|shift| anchors.iter().all(|anchor| fits(shift, anchor))).unwrap_or(&shifts[0]);
    let mut filled = String::new();
    let write = |filled: &mut String, lines: &[Line]| {
        let indents = shift.lay(lines).ok_or_else(|| Refusal::unplaced("its indentation is uneven", lines[0].body))?;
        filled.extend(indents.iter().zip(lines).flat_map(|(indent, line)| [indent, line.content(), "\n"]));
        Ok(())
    };
    let ends = anchors.iter().skip(1).copied().chain([(ours.len(), theirs.len())]);
    for (&(i, k), (next_i, next_k)) in anchors.iter().zip(ends) {
        write(&mut filled, &theirs[k..=k])?;
        let (hidden, shown) = (&ours[i + 1..next_i], &theirs[k + 1..next_k]);
        let is_gap = |line: &Line| is_gap_in(line.body, present);
        let Some((first, last)) = shown.iter().position(is_gap).zip(shown.iter().rposition(is_gap)) else {
            if hidden.len().saturating_sub(shown.len()) > most_dropped {
                return Err(Refusal::unplaced("it leaves out lines after this one without saying so", theirs[k].body));
            }
            write(&mut filled, shown)?;
            continue;
        };
        if let Some(line) = shown[first..last].iter().find(|line| !line.is_blank() && !is_gap(line)) {
            return Err(Refusal::unplaced("nothing shows where this goes between two gaps", line.body));
        }
        if !fits(shift, &(i, k)) || !fits(shift, &(next_i, next_k)) {
            return Err(Refusal::unplaced("the lines in this gap may have to move in or out", shown[first].body));
        }
        let (before, after) = (&shown[..first], &shown[last + 1..]);
        let kept = kept(hidden, before, after, next_i == ours.len())?;
        write(&mut filled, before)?;
        filled.extend(kept.iter().flat_map(|line| [line.body, "\n"]));
        write(&mut filled, after)?;
    }
    Ok(filled)
}

/// Of the file's `hidden` lines, those that a gap stands for: all but the ones that are shown `before` and `after` it.
fn kept<'a, 'b>(
    hidden: &'b [Line<'a>],
    before: &[Line],
    after: &[Line],
    is_last: bool,
) -> Result<&'b [Line<'a>], Refusal> {
    let is_version = |(ours, theirs): &(&Line, &Line)| {
        key(ours.body) == key(theirs.body) || likeness(ours.body, theirs.body) >= ALIKE
    };
    // A bracket that new code ends with is its own, though the file has one there too.
    let trusted = |shown: &[Line], count: usize, matched: &[Line]| {
        count == shown.len() || matched.iter().any(|line| is_telling(line.body)) || matched.iter().all(Line::is_blank)
    };
    let front = hidden.iter().zip(before).take_while(is_version).count();
    let front = if trusted(before, front, &before[..front]) { front } else { 0 };
    let back = hidden[front..].iter().rev().zip(after.iter().rev()).take_while(is_version).count();
    let back = if trusted(after, back, &after[after.len() - back..]) { back } else { back.min(usize::from(is_last)) };
    let kept = &hidden[front..hidden.len() - back];

    // Lines that the gap has too may be those, with what comes between deleted.
    for shown in [&before[..front], &after[after.len() - back..]] {
        let is_copy = |run: &[Line]| run.iter().zip(shown).all(|(a, b)| a.body.trim() == b.body.trim());
        if let Some(line) = shown.iter().find(|line| is_telling(line.body))
            && kept.windows(shown.len()).any(is_copy)
        {
            return Err(Refusal::unplaced("the gap next to this has the same lines", line.body));
        }
    }
    let fresh = [&before[front..], &after[..after.len() - back]].concat();
    let is_doubtful = |line: &&Line| kept.iter().take(2000).any(|other| likeness(other.body, line.body) >= ALIKE);
    if let Some(line) = fresh.iter().take(100).find(is_doubtful) {
        return Err(Refusal::unplaced("this could be a new line, or a new version of one in the gap", line.body));
    }
    // Code after a final `return` would never run, so it was meant to go before it or to replace it.
    let added = after[..after.len() - back].iter().find(|line| is_telling(line.body));
    let last = kept.iter().rfind(|line| !line.is_blank());
    let is_result = |line: &Line| match crate::code::first_word(line.body) {
        "return" | "raise" | "throw" => true,
        _ => {
            is_last
                && back > 0
                && is_telling(line.body)
                && kept.iter().any(|l| l.body.ends_with(';'))
                && !line.body.ends_with([';', ','])
        }
    };
    match added.zip(last) {
        Some((added, last)) if is_result(last) => {
            Err(Refusal::unplaced("this would come after the result", added.body))
        }
        _ => Ok(kept),
    }
}

fn check_balance(present: &str, filled: String) -> Result<String, Refusal> {
    let [before, after] = [present, &filled].map(|text| text.lines().map(depth).sum::<isize>());
    if before == after {
        Ok(filled)
    } else {
        Err(Refusal::unplaced("its brackets do not pair with those in its gaps", present))
    }
}
