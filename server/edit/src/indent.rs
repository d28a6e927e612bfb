//! Carrying the model's indentation over to the file's.

use similar::DiffTag;

use crate::code::{depth, first_word};
use crate::flat;
use crate::lines::{self, Line, width};
use crate::locate::Site;
use crate::quote::Quote;
use crate::shape::{self, Style};
use crate::steps::Steps;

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

    fn steps(self, lines: &[Line]) -> Steps {
        Steps::of(lines.iter().map(|line| (self.apply(line.indent()), line.content())))
    }

    /// Whether `new` steps into its blocks as the file does only once it is restyled.
    pub fn is_called_for(self, new: &[Line], style: Style) -> bool {
        let foreign = |restyle: Self| restyle.steps(new).foreign_to(style.steps);
        foreign(Self::Keep) > 0 && foreign(self) == 0 && !has_own_width(new)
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

/// Whether some of these lines are a list item or a fenced block, which scaling would spoil.
fn has_own_width(lines: &[Line]) -> bool {
    lines.iter().any(|line| line.content().starts_with("- ") || line.body.starts_with("```"))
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

    /// The likeliest rule that explains every pair of a sent and a real indent. Where several do, `new` must come out
    /// with the steps that the file takes.
    fn fit(pairs: &[(&str, &str)], likely: &[Restyle], quote: &Quote, style: Style) -> Option<Self> {
        let Some(&(sent, real)) = pairs.iter().min_by_key(|(sent, _)| sent.len()) else {
            return Some(Self::restyling(likely[0]));
        };
        let fitting = likely.iter().map(|&restyle| Self::between(restyle, sent, real));
        let fitting =
            fitting.filter(|shift| pairs.iter().all(|(sent, real)| shift.apply(sent).as_deref() == Some(real)));
        let foreign = |restyle: Restyle| restyle.steps(&quote.new).foreign_to(style.steps);
        let is_flush = pairs.iter().all(|(sent, _)| sent.is_empty());
        let fits_unscaled = fitting.clone().any(|shift| shift.restyle == Restyle::Keep);
        let agrees = pairs.iter().all(|(sent, real)| sent == real);
        let has_width = |shift: &Self| match shift.restyle {
            Restyle::Scale { .. } if agrees && !is_flush => false,
            // Lines at one level fit any width.
            Restyle::Scale { from, to } if fits_unscaled => {
                let is_plain = !is_flush && !shift.moves() && style.unit == to && !has_own_width(&quote.new);
                (is_plain || shift.restyle.is_called_for(&quote.new, style))
                    && shift.remove.is_empty()
                    && pairs.iter().all(|(sent, _)| sent.len() % from < 2)
            }
            _ => true,
        };
        let fitting: Vec<_> = fitting.filter(has_width).collect();
        if fitting.len() < 2 {
            return fitting.into_iter().next();
        }
        let is_aligned = |line: &Line| line.indent().len() % 2 == 1 || line.indent().len() > 8;
        let aligns_with_spaces = pairs.iter().any(|(sent, real)| sent.ends_with("  ") && real.ends_with(sent))
            || (is_flush
                && Restyle::Keep.steps(&quote.new).only_hangs()
                && (style.steps.aligns_with_spaces() || quote.new.iter().any(is_aligned)));
        let unit = shape::unit(quote.old.iter().chain(&quote.new).map(|line| line.body));
        fitting.into_iter().min_by_key(|shift| match shift.restyle {
            Restyle::Keep if aligns_with_spaces && shift.add.starts_with('\t') => (0, 0),
            Restyle::Tabs(size) if unit == Some(size) => (0, 1),
            Restyle::Spaces(size) if style.unit == size => (0, 1),
            Restyle::Tabs(_) | Restyle::Spaces(_) => (0, 2 + u8::from(shift.moves())),
            Restyle::Keep => (foreign(Restyle::Keep), if shift.moves() { 6 } else { 4 }),
            Restyle::Scale { from, .. } => {
                // Models shift lines by four columns, seldom by two.
                let is_likely = if from == 2 { unit == Some(2) } else { real.len() % 4 == 2 };
                (foreign(shift.restyle), if is_likely && !shift.moves() { 5 } else { 7 })
            }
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
    let fit = |pairs: &[(&str, &str)]| Shift::fit(pairs, &likely, quote, style);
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
    let rest = || fit(&pairs[1..]).and_then(|shift| apart(&shift));
    let moves = whole.as_ref().is_none_or(Shift::moves);
    let is_first_apart = starts_short && moves && pairs.len() > 1 && pairs[1..].iter().all(|(sent, real)| sent == real);
    if quote.old.iter().chain(new).all(|line| line.indent().is_empty()) {
        let is_literal = pairs.len() == 1
            && !quote.old_text.ends_with('\n')
            && new.iter().any(|line| shape::toggles_string(line.body));
        let is_lost = match &whole {
            Some(_) if moves => !is_literal && !flat::is_level(site, quote),
            None if !is_first_apart || quote.touches(0, quoted[1].0) => true,
            _ => flat::lacks_indentation(text, site, quote, style),
        };
        if is_lost {
            return flat::indents(text, site, quote, style);
        }
    } else if moves && is_true_already(site, quote) {
        // A part of a larger change may really move its lines by just as much as `old` lost.
        let depth = |lines: &[Line]| lines.iter().map(|line| depth(line.body)).sum::<isize>();
        let is_sure = is_first_apart || whole.is_none() || depth(&quote.old) == depth(new);
        return Shift::restyling(Restyle::Keep).lay(new).filter(|_| is_sure);
    }
    if is_first_apart {
        return rest();
    }
    match whole.and_then(|shift| shift.lay(new)) {
        // One quoted line cannot tell whether the lines after it moved with it.
        Some(shifted) if pairs.len() == 1 && starts_short && new.len() > 1 => {
            let below = lines::line_below(text, site.range.end);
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
            alone.or_else(|| line_by_line(site, quote, style, likely[0]))
        }
    }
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

/// Where no one rule fits, each change is indented by the lines around it.
fn line_by_line(site: &Site, quote: &Quote, style: Style, restyle: Restyle) -> Option<Vec<String>> {
    let quoted: Vec<_> = site.quoted(quote).collect();
    let mut indents: Vec<String> = quote.new.iter().map(|line| line.indent().into()).collect();
    for op in quote.ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
        let (added, removed) = (&quote.new[op.new_range()], op.old_range());
        if added.iter().all(Line::is_blank) {
            continue;
        }
        let [from, to] = [removed.start, removed.end].map(|bound| quoted.partition_point(|(i, ..)| *i < bound));
        let around = if from < to { from..to } else { from.saturating_sub(1)..quoted.len().min(to + 1) };
        let pairs: Vec<_> = quoted[around].iter().map(|(_, sent, real)| (sent.indent(), real.indent())).collect();
        indents.splice(op.new_range(), Shift::fit(&pairs, &[restyle], quote, style)?.lay(added)?);
    }
    Some(indents)
}
