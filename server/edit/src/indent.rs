//! Carrying the model's indentation over to the file's.

use similar::DiffTag;

use crate::code::first_word;
use crate::lines::{self, Line, width};
use crate::locate::Site;
use crate::quote::Quote;
use crate::shape::{self, Style};

/// A change in what indentation is made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Restyle {
    Keep,
    /// This many spaces become a tab.
    Tabs(usize),
    /// A tab becomes this many spaces.
    Spaces(usize),
    Scale {
        from: usize,
        to: usize,
    },
}

impl Restyle {
    fn apply(self, indent: &str) -> String {
        match self {
            Self::Tabs(size) if !indent.contains('\t') => {
                "\t".repeat(indent.len() / size) + &indent[..indent.len() % size]
            }
            Self::Spaces(size) => indent.replace('\t', &" ".repeat(size)),
            Self::Scale { from, to } if !indent.contains('\t') => {
                " ".repeat(indent.len() / from * to + indent.len() % from)
            }
            _ => indent.to_owned(),
        }
    }

    /// The ways in which the model's `sent` lines may differ from the file's `real` ones, likeliest first.
    pub fn likely(sent: &[Line], new: &[Line], real: &[Line], style: Style) -> Vec<Self> {
        let has = |lines: &[Line], start| lines.iter().any(|line| !line.is_blank() && line.body.starts_with(start));
        let unit = shape::unit(sent.iter().chain(new).map(|line| line.body));
        // Where nothing quoted is indented, only a plain block shows that the model indents otherwise than the file.
        let is_block = !has(real, "\t")
            && !has(real, "  ")
            && new.iter().take_while(|line| line.indent().len() < 2 && line.indent() != "\t").last().is_some_and(
                |line| {
                    let keywords = ["def", "class", "if", "for", "while", "with", "try", "async"];
                    line.body.ends_with(['{', '('])
                        || (line.body.ends_with(':') && keywords.contains(&first_word(line.body)))
                },
            );
        let sends_tabs = has(sent, "\t") || has(new, "\t");
        let sizes = |first: Option<usize>| first.into_iter().chain([4, 2, 8]);
        let mut likely = Vec::new();
        if !sends_tabs && (has(real, "\t") || (is_block && style.tabs)) {
            likely.extend(sizes(unit).map(Self::Tabs));
        } else if sends_tabs && !has(real, "\t") && (has(real, "  ") || (is_block && style.spaces)) {
            let quotes_spaces = has(sent, "  ");
            likely.extend(sizes(Some(style.unit)).filter(|_| !quotes_spaces).map(Self::Spaces));
        }
        likely.push(Self::Keep);
        likely.extend([(2, 4), (4, 2)].map(|(from, to)| Self::Scale { from, to }));
        likely
    }
}

/// One rule for every line: restyle its indent, then swap one margin for another.
#[derive(Clone)]
pub struct Shift {
    restyle: Restyle,
    remove: String,
    add: String,
}

impl Shift {
    pub fn restyling(restyle: Restyle) -> Self {
        Self { restyle, remove: String::new(), add: String::new() }
    }

    /// The rule that turns the indent `sent` into `real`.
    pub fn between(restyle: Restyle, sent: &str, real: &str) -> Self {
        let sent = restyle.apply(sent);
        let shared = sent.bytes().rev().zip(real.bytes().rev()).take_while(|(a, b)| a == b).count();
        Self { restyle, remove: sent[..sent.len() - shared].into(), add: real[..real.len() - shared].into() }
    }

    pub fn moves(&self) -> bool {
        self.remove != self.add
    }

    /// `None` for a line that is further out than the margin.
    pub fn apply(&self, indent: &str) -> Option<String> {
        Some(self.add.clone() + self.restyle.apply(indent).strip_prefix(&self.remove)?)
    }

    /// The indent of each line. Empty lines stay empty.
    pub fn lay(&self, lines: &[Line]) -> Option<Vec<String>> {
        let stays = |line: &Line| line.body.is_empty() || (line.is_blank() && !self.remove.is_empty());
        lines
            .iter()
            .map(|line| if stays(line) { Some(line.indent().into()) } else { self.apply(line.indent()) })
            .collect()
    }

    /// The likeliest rule that explains every pair of a sent and a real indent.
    fn fit(pairs: &[(&str, &str)], likely: &[Restyle], sent_unit: Option<usize>, style: Style) -> Option<Self> {
        let Some(&(sent, real)) = pairs.iter().min_by_key(|(sent, _)| sent.len()) else {
            return Some(Self::restyling(likely[0]));
        };
        let fitting = likely.iter().map(|&restyle| Self::between(restyle, sent, real));
        let fitting =
            fitting.filter(|shift| pairs.iter().all(|(sent, real)| shift.apply(sent).as_deref() == Some(real)));
        let aligns_with_spaces = pairs.iter().any(|(sent, real)| sent.ends_with("  ") && real.ends_with(sent));
        fitting.min_by_key(|shift| match shift.restyle {
            Restyle::Keep if aligns_with_spaces && shift.add.starts_with('\t') => -1,
            Restyle::Tabs(size) if sent_unit == Some(size) => 0,
            Restyle::Spaces(size) if style.unit == size => 0,
            Restyle::Tabs(_) | Restyle::Spaces(_) => 1 + i32::from(shift.moves()),
            Restyle::Keep if !shift.moves() => 3,
            Restyle::Scale { from, to } if sent_unit == Some(from) && style.unit == to && !shift.moves() => 4,
            Restyle::Keep => 5,
            Restyle::Scale { .. } => 6,
        })
    }
}

/// How badly `indents` suit `lines` and the file's line after them.
pub fn awkwardness(indents: &[String], lines: &[Line], below: Option<Line>, style: Style) -> usize {
    let laid = indents.iter().zip(lines).map(|(indent, line)| (width(indent), line.content()));
    shape::awkwardness(laid.chain(below.map(|line| (width(line.indent()), line.content()))), style.unit)
}

/// The indent that each line of `new` takes at `site`, or `None` if that cannot be told.
pub fn for_edit(text: &str, site: &Site, quote: &Quote, style: Style) -> Option<Vec<String>> {
    let new = &quote.new[..];
    let quoted: Vec<_> = site.quoted(quote).filter(|(i, ..)| !site.cut || *i > 0).collect();
    let pairs: Vec<_> = quoted.iter().map(|(_, sent, real)| (sent.indent(), real.indent())).collect();
    let likely = Restyle::likely(&quote.old, new, &site.lines[usize::from(site.cut)..], style);
    let unit = shape::unit(quote.old.iter().chain(new).map(|line| line.body));
    let fit = |pairs: &[(&str, &str)]| Shift::fit(pairs, &likely, unit, style);
    // A first line that lost its indent, or that starts within a line, does not follow the rule of the rest.
    let apart = |shift: &Shift| {
        let Some((first, rest)) = new.split_first() else { return Some(Vec::new()) };
        let lead = match pairs.first() {
            Some((sent, real)) if !site.cut && !first.is_blank() => {
                real.to_string() + first.indent().strip_prefix(sent).unwrap_or_default()
            }
            _ => first.indent().into(),
        };
        Some([vec![lead], shift.lay(rest)?].concat())
    };
    if site.cut {
        return fit(&pairs).and_then(|shift| apart(&shift));
    }
    let starts_short =
        quoted.first().is_some_and(|(i, sent, real)| *i == 0 && real.indent().len() > sent.indent().len());
    let whole = fit(&pairs);
    if whole.as_ref().is_none_or(Shift::moves) && is_true_already(site, quote) {
        return Shift::restyling(Restyle::Keep).lay(new);
    }
    let rest = || fit(&pairs[1..]).and_then(|shift| apart(&shift));
    if starts_short && pairs.len() > 1 && pairs[1..].iter().all(|(sent, real)| sent == real) {
        return rest();
    }
    let is_flat = quote.old.iter().chain(new).all(|line| line.indent().is_empty());
    if is_flat && (whole.is_none() || (whole.as_ref().is_some_and(Shift::moves) && shape::has_block(new))) {
        return line_by_line(site, quote, style, None);
    }
    match whole.and_then(|shift| shift.lay(new)) {
        // One quoted line cannot tell whether the lines after it moved with it.
        Some(shifted) if pairs.len() == 1 && starts_short && new.len() > 1 => {
            let below = quote.old_text.ends_with('\n').then_some(site.range.end);
            let below = lines::next_filled(text, below.unwrap_or_else(|| end_of_short_line(text, site.range.end)));
            let options = [rest()?, shifted];
            let [literal, moved] = [0, 1].map(|option| awkwardness(&options[option], new, below, style));
            let juts_out = !new[1].is_blank()
                && width(&options[0][1]) < width(&options[0][0])
                && !shape::toggles_string(new[0].body);
            let moves = moved < literal || (moved == literal && (juts_out || quote.old_text.ends_with('\n')));
            options.into_iter().nth(usize::from(moves))
        }
        Some(shifted) => Some(shifted),
        None => {
            let alone = (starts_short && pairs[0].0.is_empty()).then(rest).flatten();
            alone.or_else(|| line_by_line(site, quote, style, Some(likely[0])))
        }
    }
}

/// The start of the next line if `at` ends this one, and otherwise a place with no line after it.
fn end_of_short_line(text: &str, at: usize) -> usize {
    if text[at..].starts_with(['\r', '\n']) { lines::end(text, at) } else { text.len() }
}

/// Whether `new` has the file's own indentation, though `old` does not.
fn is_true_already(site: &Site, quote: &Quote) -> bool {
    let (Some(real), Some(new)) = (site.lines.iter().find(|l| !l.is_blank()), quote.new.iter().find(|l| !l.is_blank()))
    else {
        return false;
    };
    let kept = lines::kept(&site.lines, &quote.new, Line::content);
    real.indent() == new.indent()
        && site.quoted(quote).all(|(i, sent, real)| quote.changed[i] || sent.indent() == real.indent())
        && !kept.is_empty()
        && kept.iter().all(|&(i, k)| site.lines[i].indent() == quote.new[k].indent())
}

/// Where no one rule fits, each change is indented by the lines around it. `restyle` is `None` if all indents were lost.
fn line_by_line(site: &Site, quote: &Quote, style: Style, restyle: Option<Restyle>) -> Option<Vec<String>> {
    let quoted: Vec<_> = site.quoted(quote).collect();
    let mut indents: Vec<String> = quote.new.iter().map(|line| line.indent().into()).collect();
    for op in quote.ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
        let (added, removed) = (&quote.new[op.new_range()], op.old_range());
        let [from, to] = [removed.start, removed.end].map(|bound| quoted.partition_point(|(i, ..)| *i < bound));
        let laid = match restyle {
            _ if added.iter().all(Line::is_blank) => continue,
            Some(restyle) => {
                let around = if from < to { from..to } else { from.saturating_sub(1)..quoted.len().min(to + 1) };
                let pairs: Vec<_> =
                    quoted[around].iter().map(|(_, sent, real)| (sent.indent(), real.indent())).collect();
                Shift::fit(&pairs, &[restyle], None, style)?.lay(added)?
            }
            None => {
                let real = |row: usize| quoted.get(row).map(|(.., real)| *real);
                let replaced: Vec<_> = (from..to).filter_map(real).collect();
                by_blocks(added, from.checked_sub(1).and_then(real), &replaced, real(to), style)?
            }
        };
        indents.splice(op.new_range(), laid);
    }
    Some(indents)
}

/// Indents lines that have no indentation, by the blocks that they open and close. The result must lead to `below`.
fn by_blocks(
    added: &[Line],
    above: Option<Line>,
    replaced: &[Line],
    below: Option<Line>,
    style: Style,
) -> Option<Vec<String>> {
    let form = |line: &Line| (shape::opens(line.body), shape::closes(line.body));
    let filled = || added.iter().filter(|line| !line.is_blank());
    let mut indents: Vec<String> = if filled().map(form).eq(replaced.iter().map(form)) && replaced.len() == 1 {
        vec![replaced[0].indent().into()]
    } else {
        let level = style.level();
        let after = |(indent, above): (&str, &str), line: &str| match (shape::opens(above), shape::closes(line)) {
            _ if shape::continues(above, line) => None,
            (true, false) => Some(indent.to_owned() + &level),
            (false, true) => indent.strip_suffix(&level).map(str::to_owned),
            _ => Some(indent.to_owned()),
        };
        // The same reasoning must give the lines that are there the indents that they have.
        let walk = |lines: &mut dyn Iterator<Item = &Line>| {
            let mut last = (above?.indent().to_owned(), above?.body.to_owned());
            let mut indents = Vec::new();
            for line in lines {
                last = (after((&last.0, &last.1), line.body)?, line.body.to_owned());
                indents.push(last.0.clone());
            }
            (after((&last.0, &last.1), below?.body)? == below?.indent()).then_some(indents)
        };
        if !walk(&mut replaced.iter())?.iter().eq(replaced.iter().map(Line::indent)) {
            return None;
        }
        walk(&mut filled())?
    };
    indents.reverse();
    Some(
        added
            .iter()
            .map(|line| if line.is_blank() { String::new() } else { indents.pop().unwrap_or_default() })
            .collect(),
    )
}
