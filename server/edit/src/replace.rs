//! Replacing quoted text. Matching goes from exact to loose, and stops at the first way that matches at all.

use std::cell::LazyCell;
use std::ops::Range;

use memchr::memmem;

use crate::code::is_telling;
use crate::key::{self, Keyed};
use crate::lines::{self, without_bom};
use crate::locate::{self, Site};
use crate::near::Near;
use crate::quote::{self, Quote, Reading};
use crate::refusal::Excerpt;
use crate::shape::Style;
use crate::{Refusal, Splice, indent, placeholder, render};

/// A longer `old` is not searched for slips, which takes a diff of all of it. Blank lines do not count.
const MOST_NEAR_LINES: usize = 500;

/// Replaces `old` by `new` at the one place that it quotes, or at `all` of them. The splices are sorted and disjoint.
pub fn replace(text: &str, old: &str, new: &str, all: bool) -> Result<Vec<Splice>, Refusal> {
    // A quote that stops between a line's CR and its LF would leave the LF alone.
    let splits_ending =
        |quoted: &&str| !quoted.is_empty() && text.contains("\r\n") && !text.replace("\r\n", "").contains(['\r', '\n']);
    let (old, new) = match old.strip_suffix('\r').filter(splits_ending) {
        Some(old) => (old, new.strip_suffix('\r').unwrap_or(new)),
        None => (old, new),
    };
    let mut splices = replace_in(without_bom(text), &quote::readings(old, new), all)?;
    for Splice { range, .. } in &mut splices {
        *range = after_bom(text, range);
    }
    Ok(splices)
}

/// The one place that `old` quotes, or else the one that is clearly nearest. Good for a preview, not for writing.
pub fn find(text: &str, old: &str) -> Option<Range<usize>> {
    let body = without_bom(text);
    let readings = quote::readings(old, "");
    let file = LazyCell::new(|| Keyed::new(body));
    for reading in readings.iter().filter(|reading| !reading.old.is_empty()) {
        let mut found = locate::exact(body, &reading.old, false);
        if found.is_empty() {
            found = locate::loose(&file, &Keyed::new(&reading.old), false);
        }
        if let Some(first) = found.first() {
            return (found.len() == 1).then(|| after_bom(text, first));
        }
    }
    let old = &readings.last()?.old;
    let keyed = Keyed::new(old);
    let near = Near::new(&file, &keyed);
    let site = near.site(near.nearest()?, &Quote::new(old, old))?;
    near.rivals().next().is_none().then(|| after_bom(text, &site.range))
}

fn after_bom(text: &str, range: &Range<usize>) -> Range<usize> {
    range.start + lines::bom_len(text)..range.end + lines::bom_len(text)
}

fn replace_in(text: &str, readings: &[Reading], all: bool) -> Result<Vec<Splice>, Refusal> {
    let Reading { old, new, .. } = &readings[0];
    if old == new {
        return Err(Refusal::NoChange);
    }
    if old.is_empty() {
        return if text.is_empty() {
            Ok(vec![Splice { range: 0..0, text: new.clone() }])
        } else {
            Err(Refusal::EmptyOld)
        };
    }
    let file = LazyCell::new(|| Keyed::new(text));
    let readings: Vec<_> = readings.iter().filter(|reading| !reading.old.is_empty()).collect();
    let mut keyed = Vec::new();
    for reading in &readings {
        let fits = |range: &Range<usize>| !reading.numbered || starts_line(text, range.start);
        let mut found = locate::exact(text, &reading.old, all);
        Refusal::check_places(if all { found.len() } else { 1 }, &reading.new)?;
        if found.iter().any(fits) {
            found.retain(fits);
            return land_exact(text, &reading.quote()?, &one_or_all(text, found, all)?);
        }
        let old = Keyed::new(&reading.old);
        found = locate::loose(&file, &old, all);
        Refusal::check_places(if all { found.len() } else { 1 }, &reading.new)?;
        found.retain(fits);
        if !found.is_empty() {
            return land_loose(&file, &old, &reading.quote()?, &one_or_all(text, found, all)?);
        }
        keyed.push(old);
    }
    let mut refusal = Refusal::NotFound;
    for (reading, old) in readings.iter().zip(&keyed).rev() {
        let outcome = if old.rows() > MOST_NEAR_LINES {
            Err(first_difference(&file, old).unwrap_or(Refusal::NotFound))
        } else {
            reading.quote().map_err(|_| Refusal::NotFound).and_then(|quote| land_near(&file, old, &quote, all))
        };
        match outcome {
            Err(found @ Refusal::Differs { .. }) if refusal == Refusal::NotFound => refusal = found,
            Err(Refusal::NotFound | Refusal::Differs { .. }) => {}
            outcome => return outcome,
        }
    }
    Err(refusal)
}

fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

fn one_or_all(text: &str, found: Vec<Range<usize>>, all: bool) -> Result<Vec<Range<usize>>, Refusal> {
    if all || found.len() == 1 {
        Ok(found)
    } else {
        Err(Refusal::ambiguous(text, found.iter().map(|range| range.start)))
    }
}

fn land_exact(text: &str, quote: &Quote, found: &[Range<usize>]) -> Result<Vec<Splice>, Refusal> {
    let (old, new) = (quote.old_text, quote.new_text);
    if !old.contains('\n') && !new.contains('\n') {
        placeholder::check(&quote.old, &quote.new)?;
        return Ok(found.iter().map(|range| Splice { range: range.clone(), text: new.into() }).collect());
    }
    // An insertion leaves `old` in the file, so sending it again would match again.
    if let ([range], Some((before, after))) = (found, new.split_once(old)) {
        let around = text.floor_char_boundary(range.start.saturating_sub(2 * before.len()))
            ..text.ceil_char_boundary(range.end + 2 * after.len());
        let is_fresh = |line: &str| is_telling(line) && quote.old.iter().take(64).all(|other| other.body != line);
        let adds_lines = [before, after].iter().any(|added| added.contains('\n') && added.lines().any(is_fresh));
        if adds_lines && lines::with_lf(&text[around]).contains(new) {
            return Err(Refusal::AlreadyApplied { line: lines::number(text, range.start) });
        }
    }
    land(text, quote, found.iter().map(|range| Site::exact(text, range.clone(), quote)))
}

fn land_loose(file: &Keyed, old: &Keyed, quote: &Quote, found: &[Range<usize>]) -> Result<Vec<Splice>, Refusal> {
    let text = file.text;
    let rows: Vec<_> = (0..old.rows()).map(|row| (row, row)).collect();
    let sites = || found.iter().map(|range| Site::loose(text, range.clone(), quote, &rows));
    sites().try_for_each(|site| check_spacing(text, &site, quote))?;
    if let [range] = found {
        let new = Keyed::new(quote.new_text);
        let holds_old = new.rows() > old.rows() && memmem::find(&new.keys, &old.keys).is_some();
        let covers = |applied: &Range<usize>| applied.start <= range.start && range.end <= applied.end;
        // An insertion or a change of white space leaves `old` to be matched again.
        let applied = match holds_old && new.inner().len() > old.inner().len() + 4 {
            true => locate::loose(file, &new, false),
            false if new.rows() >= old.rows() => locate::exact(text, quote.new_text, false),
            false => Vec::new(),
        };
        if applied.iter().any(covers) {
            return Err(Refusal::AlreadyApplied { line: lines::number(text, range.start) });
        }
        // The model may have indented rightly, and meant a twin that has changed a little since.
        if let Some(twin) = Near::new(file, old).level_twin() {
            return Err(Refusal::ambiguous(text, [range.start, file.start(twin.pairs[0].file)].into_iter()));
        }
    }
    land(text, quote, sites())
}

/// Where a long `old` parts from the place that starts most like it.
fn first_difference(file: &Keyed, old: &Keyed) -> Option<Refusal> {
    const HEAD: usize = 32;
    const AROUND: usize = 6;
    let head = Keyed::new(&old.text[..old.start(HEAD)]);
    let start = Near::new(file, &head).nearest()?.pairs[0];
    let last = file.rows() - 1;
    let real = |row: usize| (start.file + row).saturating_sub(start.old).min(last);
    let row = (0..old.rows()).find(|&row| old.key(row) != file.key(real(row))).unwrap_or(old.rows() - 1);
    let end = lines::end(file.text, file.start(real(row + AROUND)));
    let shown = file.start(real(row.saturating_sub(AROUND)))..end;
    Some(Refusal::differs(file.text, shown, file.start(real(row)), old.line(row)))
}

fn land_near(file: &Keyed, old: &Keyed, quote: &Quote, all: bool) -> Result<Vec<Splice>, Refusal> {
    let text = file.text;
    let new = Keyed::new(quote.new_text);
    // Finding `new` proves nothing if it is short, or is only what a deletion leaves of `old`.
    if new.inner().len() >= 8
        && memmem::find(old.inner(), new.inner()).is_none()
        && let [applied] = &locate::loose(file, &new, false)[..]
    {
        return Err(Refusal::AlreadyApplied { line: lines::number(text, applied.start) });
    }
    let near = Near::new(file, old);
    let best = near.nearest().ok_or(Refusal::NotFound)?;
    let Some(site) = near.site(best, quote).filter(|_| !all) else {
        let last = best.pairs[best.pairs.len() - 1];
        let differing = best
            .pairs
            .iter()
            .enumerate()
            .find(|&(count, pair)| !pair.same || pair.old != count || pair.file != best.pairs[0].file + count);
        let (count, _) = differing.unwrap_or((best.pairs.len() - 1, &last));
        let (sent, real) = (old.line(count), file.start(best.pairs[0].file + count));
        let shown = file.start(best.pairs[0].file)..lines::end(text, file.start(last.file));
        return Err(Refusal::differs(text, shown, real, sent));
    };
    if near.rivals().next().is_some() {
        let places = [best].into_iter().chain(near.rivals()).map(|place| file.start(place.pairs[0].file));
        return Err(Refusal::ambiguous(text, places));
    }
    check_spacing(text, &site, quote)?;
    land(text, quote, [site].into_iter())
}

/// Keys ignore all white space, but a line to be changed must agree where it has meaning.
fn check_spacing(text: &str, site: &Site, quote: &Quote) -> Result<(), Refusal> {
    let mut changed = site.quoted(quote).filter(|(i, ..)| quote.changed[*i]);
    let Some((i, sent, _)) = changed.find(|(_, sent, real)| !key::same_spacing(sent.body, real.body)) else {
        return Ok(());
    };
    let above: usize = site.lines[..site.pairs[i].unwrap_or(0)].iter().map(lines::Line::size).sum();
    Err(Refusal::differs(text, site.range.clone(), site.range.start + above, sent.body))
}

fn land<'a>(text: &'a str, quote: &Quote, sites: impl Iterator<Item = Site<'a>>) -> Result<Vec<Splice>, Refusal> {
    placeholder::check(&quote.old, &quote.new)?;
    let mut sites = sites.peekable();
    let first = sites.peek().map_or(0, |site| site.range.start);
    let style = Style::near(text, first);
    let usual_ending = lines::ending_at(text, first).unwrap_or("\n");
    let mut splices: Vec<Splice> = Vec::new();
    for site in sites {
        let indents = indent::for_edit(text, &site, quote, style)
            .ok_or_else(|| Refusal::Indentation(Excerpt::new(text, site.range.clone(), site.range.start, "")))?;
        let ending = lines::ending_near(text, site.range.start).unwrap_or(usual_ending);
        let splice = render::render(text, &site, quote, &indents, ending);
        if let Some(last) = splices.last().filter(|last| last.range.end > splice.range.start) {
            return Err(Refusal::ambiguous(text, [last.range.start, splice.range.start].into_iter()));
        }
        if text[splice.range.clone()] != splice.text {
            splices.push(splice);
        }
    }
    if splices.is_empty() { Err(Refusal::AlreadyApplied { line: lines::number(text, first) }) } else { Ok(splices) }
}
