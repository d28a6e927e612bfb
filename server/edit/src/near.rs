//! Places that are nearly `old`: to land an edit whose context is misquoted, and to show the model what is there.

use std::collections::HashMap;

use memchr::memmem;

use crate::code::{self, is_comment, is_telling, likeness};
use crate::key::Keyed;
use crate::lines::{self, width};
use crate::locate::{self, Site};
use crate::quote::Quote;

/// How many of the likeliest places are compared line by line.
const CANDIDATES: usize = 6;
/// The most lines, on both sides together, that are skipped to get back in step.
const MOST_SKIPPED: usize = 6;
/// Past this many misquoted lines, `old` is not a quotation, however long it is.
const MOST_SLIPS: usize = 32;
/// A place is a rival unless it is at least this many whole lines further from `old` than the best.
const MARGIN: f32 = 0.75;

/// A place in the file, with its rows paired to those of `old`.
pub struct Candidate {
    pub pairs: Vec<Pair>,
    /// How many lines' worth of difference there is.
    distance: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Pair {
    pub old: usize,
    pub file: usize,
    pub same: bool,
}

pub struct Near<'a> {
    file: &'a Keyed<'a>,
    old: &'a Keyed<'a>,
    /// For each row of `old`, whether the file has it anywhere.
    present: Vec<bool>,
    /// Nearest first.
    pub candidates: Vec<Candidate>,
}

impl<'a> Near<'a> {
    pub fn new(file: &'a Keyed<'a>, old: &'a Keyed<'a>) -> Self {
        let mut near = Self { file, old, present: vec![false; old.rows()], candidates: Vec::new() };
        let mut votes = near.votes();
        for _ in 0..CANDIDATES {
            // Where two are level, the one nearer the top of the file is first.
            let best = votes.iter().enumerate().rev().max_by_key(|&(_, &count)| count).filter(|best| *best.1 > 0);
            let Some((diagonal, _)) = best else { break };
            let candidate = near.align(diagonal);
            candidate.pairs.iter().for_each(|pair| votes[pair.file + old.rows() - pair.old] = 0);
            let shares = |other: &Candidate| {
                let shared =
                    |pair: &Pair| other.pairs.binary_search_by_key(&(pair.old, pair.file), |p| (p.old, p.file));
                candidate.pairs.iter().filter(|pair| shared(pair).is_ok()).count() * 2 > candidate.pairs.len()
            };
            match near.candidates.iter_mut().find(|other| shares(other)) {
                Some(same) if same.distance > candidate.distance => *same = candidate,
                Some(_) => {}
                None => near.candidates.push(candidate),
            }
        }
        near.candidates.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        near
    }

    /// For each way to lay `old` along the file, how much agrees. Row `i` lies on row `j` at `j + old.rows() - i`.
    fn votes(&mut self) -> Vec<u32> {
        const MOST_REPEATS: usize = 4;
        let (file, old) = (self.file, self.old);
        let mut votes = vec![0; file.rows() + old.rows() + 1];
        let mut rows: HashMap<&[u8], Vec<usize>> = HashMap::new();
        // Spares hashing most of the file's lines.
        let mut sieve = [false; 4096];
        let mesh = |key: &[u8]| (key.len() * 131 + usize::from(key[0]) * 17 + usize::from(key[key.len() / 2])) % 4096;
        for i in 0..old.rows() {
            rows.entry(old.key(i)).or_default().push(i);
            sieve[mesh(old.key(i))] = true;
        }
        let weights: Vec<u32> = (0..old.rows()).map(|i| if is_telling(old.line(i)) { 8 } else { 1 }).collect();
        for j in (0..file.rows()).filter(|&j| sieve[mesh(file.key(j))]) {
            for &i in rows.get(file.key(j)).into_iter().flatten().take(MOST_REPEATS) {
                votes[j + old.rows() - i] += weights[i];
                self.present[i] = true;
            }
        }
        if !(0..old.rows()).any(|i| self.present[i] && weights[i] > 1) {
            self.vote_by_pieces(&mut votes);
        }
        votes
    }

    /// With no line in common, pieces of the longest line say where to look.
    fn vote_by_pieces(&self, votes: &mut [u32]) {
        const PIECE: usize = 6;
        const MOST_PIECES: usize = 8;
        const MOST_HITS: usize = 1000;
        let Some(i) = (0..self.old.rows()).max_by_key(|&i| self.old.key(i).len()) else { return };
        let key = self.old.key(i);
        for piece in key.chunks_exact(PIECE).step_by(key.len().div_ceil(PIECE * MOST_PIECES)) {
            for at in memmem::find_iter(&self.file.keys, piece).take(MOST_HITS) {
                votes[self.file.row_at(at).0 + self.old.rows() - i] += 2;
            }
        }
    }

    /// Pairs the rows, outwards from the longest one that agrees on this diagonal.
    fn align(&self, diagonal: usize) -> Candidate {
        let (file, old) = (self.file, self.old);
        let laid = (0..old.rows()).filter_map(|i| Some((i, (diagonal + i).checked_sub(old.rows())?)));
        let laid = laid.filter(|&(_, j)| j < file.rows());
        let seed = laid.max_by_key(|&(i, j)| (old.key(i) == file.key(j), old.key(i).len()));
        let (i, j) = seed.expect("a diagonal with a vote crosses the file");
        let mut pairs = self.walk((i, j), (|(i, j), (a, b)| Some((i.checked_sub(a)?, j.checked_sub(b)?))) as Step);
        pairs.reverse();
        pairs.push(Pair { old: i, file: j, same: old.key(i) == file.key(j) });
        pairs.extend(self.walk((i, j), |(i, j), (a, b)| Some((i + a, j + b))));
        let unpaired = old.rows() + (pairs[pairs.len() - 1].file + 1 - pairs[0].file) - 2 * pairs.len();
        let unlike = |pair: &Pair| (1.0 - likeness(old.line(pair.old), file.line(pair.file))).max(0.05);
        let differing = pairs.iter().filter(|pair| !pair.same).enumerate();
        let distance: f32 = differing.map(|(count, pair)| if count < MOST_SLIPS { unlike(pair) } else { 1.0 }).sum();
        Candidate { distance: distance + unpaired as f32, pairs }
    }

    fn walk(&self, mut at: (usize, usize), step: Step) -> Vec<Pair> {
        let inside = |at, by| step(at, by).filter(|&(i, j)| i < self.old.rows() && j < self.file.rows());
        let same = |&(i, j): &(usize, usize)| self.old.key(i) == self.file.key(j);
        let mut pairs = Vec::new();
        while let Some(next) = inside(at, (1, 1)) {
            let mut skips = (1..=MOST_SKIPPED).flat_map(|total| (0..=total).map(move |a| (a, total - a)));
            let is_replaced = || inside(next, (1, 1)).is_some_and(|after| same(&after));
            let resumes = |&by: &(usize, usize)| inside(next, by).is_some_and(|to| same(&to));
            let skip = if same(&next) || is_replaced() { None } else { skips.find(resumes) };
            at = match skip {
                Some((a, b)) if a == 0 || b == 0 => step(next, (a, b)).unwrap_or(next),
                _ => next,
            };
            pairs.push(Pair { old: at.0, file: at.1, same: same(&at) });
        }
        pairs
    }

    /// The nearest place, if it has enough in common with `old` to be worth showing.
    pub fn nearest(&self) -> Option<&Candidate> {
        let has_line =
            |best: &Candidate| best.pairs.iter().any(|pair| pair.same && is_telling(self.old.line(pair.old)));
        self.candidates.first().filter(|best| has_line(best) || best.distance < 0.7 * self.old.rows() as f32)
    }

    /// The other places that are about as near as the nearest.
    fn runners_up(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.iter().skip(1).filter(|other| other.distance < self.candidates[0].distance + MARGIN)
    }

    /// The runners-up that `old` could have meant. One that has every fault of the nearest, and more, is not among them.
    pub fn rivals(&self) -> impl Iterator<Item = &Candidate> {
        self.runners_up().filter(|other| {
            let best = &self.candidates[0];
            let is_shared = |(ours, theirs): (&Pair, &Pair)| {
                ours.old == theirs.old && (ours.same || self.file.key(ours.file) == self.file.key(theirs.file))
            };
            let is_plain = |place: &Candidate| {
                place.pairs.len() == self.old.rows() && place.pairs.windows(2).all(|two| two[1].file == two[0].file + 1)
            };
            let is_worse = other.distance > best.distance && best.pairs.iter().zip(&other.pairs).all(is_shared);
            !(is_worse && is_plain(best) && is_plain(other))
        })
    }

    /// A place that is indented just as `old` is and differs in one line, where the nearest is indented otherwise.
    pub fn level_twin(&self) -> Option<&Candidate> {
        let is_level = |place: &Candidate| {
            let indent = |keyed: &Keyed<'a>, row| lines::indent(keyed.line(row));
            place.pairs.iter().all(|pair| indent(self.old, pair.old) == indent(self.file, pair.file))
        };
        let is_twin = |place: &&Candidate| {
            let same = || place.pairs.iter().filter(|pair| pair.same);
            same().count() + 1 == self.old.rows()
                && same().filter(|pair| is_telling(self.old.line(pair.old))).count() >= 2
        };
        self.runners_up().filter(is_twin).find(|twin| is_level(twin) && !is_level(&self.candidates[0]))
    }

    /// The site of `candidate`, if it differs from `old` only by harmless slips in the context.
    pub fn site(&self, candidate: &Candidate, quote: &Quote) -> Option<Site<'a>> {
        let (file, old, pairs) = (self.file, self.old, &candidate.pairs);
        let (first, last) = (pairs[0], pairs[pairs.len() - 1]);
        let index = locate::filled(&quote.old);
        let is_open = |pair: Pair, op: Option<&similar::DiffOp>| {
            !pair.same && op.is_some_and(|op| op.tag() != similar::DiffTag::Equal)
        };
        // An end that is misquoted may be part of a line, and then what goes beyond it has no sure place.
        let ends_fit = first.old == 0 && last.old + 1 == old.rows();
        if !ends_fit || is_open(first, quote.ops.first()) || is_open(last, quote.ops.last()) {
            return None;
        }
        let evidence = pairs.iter().filter(|pair| pair.same && is_telling(old.line(pair.old))).count();
        let mut slips = 0;
        for (before, after) in pairs.iter().zip(&pairs[1..]) {
            let (invented, omitted) = (before.old + 1..after.old, before.file + 1..after.file);
            if invented.is_empty() && omitted.is_empty() {
                continue;
            }
            if slips > MOST_SLIPS
                || quote.touches(index[before.old], index[after.old])
                || invented.clone().any(|i| !is_comment(old.line(i)))
                || omitted.clone().any(|j| !is_comment(file.line(j)))
            {
                return None;
            }
            slips += 1;
        }
        for pair in pairs.iter().filter(|pair| !pair.same) {
            slips += 1;
            let line = index[pair.old];
            if slips > MOST_SLIPS || quote.changed[line] || !self.is_slip(pair, evidence, heads_change(quote, line)) {
                return None;
            }
        }
        if evidence == 0 || slips > (old.rows() / 3).max(1) {
            return None;
        }
        let end = file.start(last.file) + file.line(last.file).trim_end().len();
        let rows: Vec<_> = pairs.iter().map(|pair| (pair.old, pair.file - first.file)).collect();
        Some(Site::loose(file.text, file.start(first.file)..end, quote, &rows))
    }

    /// Whether a line of context is this line misquoted, rather than its counterpart in a sibling block.
    fn is_slip(&self, pair: &Pair, evidence: usize, heads_change: bool) -> bool {
        let (sent, real) = (self.old.line(pair.old), self.file.line(pair.file));
        let (sent_code, real_code) = (code::split_comment(sent).0, code::split_comment(real).0);
        let numbers = |line| code::words(line).filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let is_abridged = || {
            let mut rest = code::words(real);
            code::words(sent).all(|word| rest.any(|other| other == word))
        };
        if sent_code.is_empty() || real_code.is_empty() {
            let is_alike = is_abridged() || (likeness(sent, real) >= 0.6 && evidence >= 2 && !self.present[pair.old]);
            return sent_code == real_code && is_alike;
        }
        let bare =
            |code: &str| crate::key::key(code).replace(['\'', '`'], "\"").trim_end_matches([',', ';']).to_owned();
        if bare(sent_code) == bare(real_code) {
            return true;
        }
        // Twins differ by their numbers, their strings and the names that they use. A slip makes a name up.
        let strings = |line| code::quoted_chars(line).filter(|&(.., quoted)| quoted).map(|(_, c, _)| c);
        let is_made_up = |word: &str| code::words(real).any(|other| other == word) || !self.has_word(word);
        let is_misspelt = || {
            numbers(sent).eq(numbers(real))
                && strings(sent_code).eq(strings(real_code))
                && code::words(sent_code).all(is_made_up)
        };
        evidence >= 4
            && !heads_change
            && !self.present[pair.old]
            && likeness(sent, real) > 0.6
            && (is_abridged() || is_misspelt())
    }

    fn has_word(&self, word: &str) -> bool {
        let text = self.file.text;
        memmem::find_iter(text.as_bytes(), word)
            .any(|at| !text[..at].ends_with(code::is_word) && !text[at + word.len()..].starts_with(code::is_word))
    }
}

/// Moves a pair of rows by some rows each, in one direction.
type Step = fn((usize, usize), (usize, usize)) -> Option<(usize, usize)>;

/// Whether a line of `old` names a block that a change is in, or that it comes just before.
fn heads_change(quote: &Quote, line: usize) -> bool {
    let level = width(quote.old[line].indent());
    let mut below = quote.old.iter().enumerate().skip(line + 1).filter(|(_, line)| !line.is_blank());
    let end = below.find(|(_, line)| width(line.indent()) <= level).map_or(quote.old.len(), |(end, _)| end);
    let is_header = end > line + 1 || crate::shape::opens(quote.old[line].body);
    is_header && quote.touches(line.saturating_sub(1), end)
}
