//! Edits that need no locating: a model's version of some lines or of a whole file, and more text for its end.

use std::ops::Range;

use similar::DiffTag;

use crate::indent::{self, Restyle, Shift};
use crate::lines::{self, Line, width, without_bom};
use crate::locate::Site;
use crate::quote::{self, Quote};
use crate::refusal::Excerpt;
use crate::render::Output;
use crate::shape::{self, Style};
use crate::{Refusal, Splice, placeholder};

/// Replaces whole lines by a model's version of them, indented and ended as the file's are.
///
/// The splice covers all of `lines`. Blank lines at their edges stay, unless `new` is blank, which deletes them all.
pub fn rewrite(text: &str, lines: Range<usize>, new: &str) -> Result<Splice, Refusal> {
    let start = lines.start.max(lines::bom_len(text));
    let range = start..lines.end.max(start);
    let old_text = &text[range.clone()];
    let new_text = lines::with_lf(without_bom(new));
    let new_text = quote::numbered_alone(old_text, &new_text).map_or(new_text, Into::into);
    let (all_old, new) = (lines::split(old_text), lines::split(&new_text));
    let (inner, new) = (lines::filled(&all_old), &new[lines::filled(&new)]);
    if new.is_empty() {
        return Ok(Splice { range, text: String::new() });
    }
    let old = &all_old[inner.clone()];
    placeholder::check(old, new)?;
    let indents = indents(text, &range, old, new)
        .ok_or_else(|| Refusal::Indentation(Excerpt::new(text, range.clone(), range.start, "")))?;
    let bodies: Vec<_> = indents.into_iter().zip(new).map(|(indent, line)| indent + line.content()).collect();
    let new: Vec<_> = bodies.iter().map(|body| Line { body, ending: "" }).collect();
    let final_newline =
        old_text.ends_with('\n') || (old_text.is_empty() && (range.end < text.len() || ends_line(text)));
    let write = |key: fn(&str) -> &str| {
        let mut output = Output::new(lines::ending_at(text, range.start).unwrap_or("\n"));
        output.keep(&all_old[..inner.start]);
        carry_over(&mut output, old, &new, key);
        output.keep(&all_old[inner.end.max(usize::from(old.is_empty())).min(all_old.len())..]);
        output.finish(final_newline)
    };
    // Models drop trailing spaces without meaning to, unless that is all they do.
    let written =
        Some(write(str::trim_end)).filter(|written| written != old_text).unwrap_or_else(|| write(|body| body));
    Ok(Splice { range, text: written })
}

/// What a file becomes when `content` is written over it: its BOM stays, and each unchanged line keeps its ending.
pub fn overwrite(text: &str, content: &str) -> Result<String, Refusal> {
    let (bom, content) = (&text[..lines::bom_len(text)], without_bom(content));
    let content = quote::numbered_alone(text, content).map_or(std::borrow::Cow::from(content), Into::into);
    let (old, new) = (lines::split(without_bom(text)), lines::split(&content));
    placeholder::check(&old, &new)?;
    let Some(ending) = lines::ending_at(text, 0) else { return Ok([bom, &content].concat()) };
    let mut output = Output::new(ending);
    carry_over(&mut output, &old, &new, |body| body);
    Ok(bom.to_owned() + &output.finish(text.ends_with('\n')))
}

/// Adds `content` at the end of the file, starting on a line of its own.
pub fn append(text: &str, content: &str) -> Splice {
    let content = without_bom(content);
    let ending = lines::ending_at(text, text.len()).or(lines::ending_at(content, 0)).unwrap_or("\n");
    let is_apart = ends_line(text) || content.is_empty() || content.starts_with(['\r', '\n']);
    let added = [if is_apart { "" } else { "\n" }, &lines::with_lf(content)].concat();
    Splice { range: text.len()..text.len(), text: added.replace('\n', ending) }
}

fn ends_line(text: &str) -> bool {
    text.ends_with('\n') || without_bom(text).is_empty()
}

/// Writes `new`, with the bytes of `old` for each line that has the same key there.
fn carry_over<'a>(output: &mut Output<'a>, old: &[Line<'a>], new: &[Line<'a>], key: fn(&str) -> &str) {
    for op in lines::diff(old, new, |line| key(line.body)) {
        let replaced = &old[op.old_range()];
        if op.tag() == DiffTag::Equal {
            output.keep(replaced);
            continue;
        }
        for (k, line) in new[op.new_range()].iter().enumerate() {
            replaced.get(k).inspect(|line| output.follow(line));
            output.add("", line.body);
        }
    }
}

/// The indent that each line of `new` takes in the place of `old`. Neither starts or ends with a blank line.
fn indents(text: &str, range: &Range<usize>, old: &[Line], new: &[Line]) -> Option<Vec<String>> {
    let style = Style::near(text, range.start);
    let Some(first) = old.first() else {
        return Shift::restyling(Restyle::likely(&[], new, &[], style)[0]).lay(new);
    };
    let kept = lines::kept(old, new, |line| line.body.trim());
    let is_flat = new.iter().all(|line| line.indent().is_empty());
    if is_flat && kept.iter().any(|&(i, _)| old[i].indent() != old[kept[0].0].indent()) && shape::has_block(new) {
        return unflattened(text, range, old, new, style);
    }

    let (real_margin, sent_margin) = (margin(old), margin(new));
    let restyle = match [old, new].map(|lines| shape::unit(lines.iter().map(|line| line.body))) {
        // The model's habit, unless all that it did was to change the step.
        [Some(to), Some(from)] if to != from && kept.len() < new.iter().filter(|line| !line.is_blank()).count() => {
            let scale = Restyle::Scale { from, to };
            let fits = |restyle| {
                let shift = Shift::between(restyle, new[0].indent(), first.indent());
                kept.iter().all(|&(i, k)| shift.apply(new[k].indent()).as_deref() == Some(old[i].indent()))
            };
            (fits(scale) && (!fits(Restyle::Keep) || scale.is_called_for(new, style))).then_some(scale)
        }
        _ => None,
    };
    let restyle = restyle.unwrap_or_else(|| Restyle::likely(&[], new, old, style)[0]);
    let still = Shift::restyling(restyle);
    let as_sent = still.lay(new)?;
    let is_level = still.apply(sent_margin)? == real_margin && !new[0].indent().is_empty();
    if as_sent[0] == first.indent() || is_level {
        return Some(as_sent);
    }
    let shifts = [(new[0].indent(), first.indent()), (sent_margin, real_margin)];
    let mut options: Vec<_> =
        shifts.iter().filter_map(|(sent, real)| Shift::between(restyle, sent, real).lay(new)).collect();
    // A reply that was trimmed has lost the indent of its first line alone.
    if new[0].indent().is_empty() {
        options.push([&[first.indent().to_owned()], &as_sent[1..]].concat());
    }
    let below = lines::next_filled(text, range.end);
    options.into_iter().min_by_key(|indents| {
        let outside =
            indents.iter().zip(new).any(|(indent, line)| !line.is_blank() && width(indent) < width(real_margin));
        let moved = kept.iter().filter(|&&(i, k)| old[i].indent() != indents[k]).count();
        let second_moved = old.get(1).map(Line::indent) != indents.get(1).map(String::as_str);
        (2 * (indent::awkwardness(indents, new, below, style) + usize::from(outside)) + moved.min(3), second_moved)
    })
}

/// The least indentation of these lines.
fn margin<'a>(lines: &[Line<'a>]) -> &'a str {
    lines
        .iter()
        .filter(|line| !line.is_blank())
        .map(Line::indent)
        .min_by_key(|indent| width(indent))
        .unwrap_or_default()
}

/// Indents a version that lost all its indentation, as an edit of the same lines without theirs.
fn unflattened(text: &str, range: &Range<usize>, old: &[Line], new: &[Line], style: Style) -> Option<Vec<String>> {
    let flat = |lines: &[Line]| lines.iter().flat_map(|line| [line.body.trim(), "\n"]).collect::<String>();
    let (old_text, new_text) = (flat(old), flat(new));
    let quote = Quote::new(&old_text, &new_text);
    let site =
        Site { range: range.clone(), lines: old.to_vec(), pairs: (0..old.len()).map(Some).collect(), cut: false };
    let mut indents = indent::for_edit(text, &site, &quote, style)?;
    for op in quote.ops.iter().filter(|op| op.tag() == DiffTag::Equal) {
        indents.splice(op.new_range(), old[op.old_range()].iter().map(|line| line.indent().to_owned()));
    }
    Some(indents)
}
