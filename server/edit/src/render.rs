//! Writing an edit into its site: context keeps the file's bytes, and new lines take its indentation and endings.

use std::borrow::Cow;
use std::collections::HashMap;

use similar::DiffTag;

use crate::code::{is_comment, likeness};
use crate::lines::Line;
use crate::locate::Site;
use crate::quote::Quote;
use crate::{Splice, key};

/// Lines on their way out. One without an ending takes that of the line before it.
pub struct Output<'a> {
    text: String,
    ending: &'a str,
    /// The length of `text` without its last ending.
    bodies_end: usize,
}

impl<'a> Output<'a> {
    pub fn new(ending: &'a str) -> Self {
        Self { text: String::new(), ending, bodies_end: 0 }
    }

    pub fn keep(&mut self, lines: &[Line<'a>]) {
        for line in lines {
            self.follow(line);
            self.add("", line.body);
        }
    }

    /// Makes the next lines end as this one does.
    pub fn follow(&mut self, line: &Line<'a>) {
        if !line.ending.is_empty() {
            self.ending = line.ending;
        }
    }

    pub fn add(&mut self, indent: &str, content: &str) {
        self.text.extend([indent, content]);
        self.bodies_end = self.text.len();
        self.text.push_str(self.ending);
    }

    pub fn finish(mut self, final_newline: bool) -> String {
        if !final_newline {
            self.text.truncate(self.bodies_end);
        }
        self.text
    }
}

/// `indents` has one for each line of `new`. `ending` serves if the site has none of its own.
pub fn render(text: &str, site: &Site, quote: &Quote, indents: &[String], ending: &str) -> Splice {
    let mut output = Output::new(ending);
    output.follow(&site.lines[0]);
    // A line that only moves, or changes its indent, still has the file's spelling.
    let respelt = site.quoted(quote).filter(|(i, sent, real)| quote.changed[*i] && sent.content() != real.content());
    let respelt: HashMap<_, _> = respelt.map(|(_, sent, real)| (sent.content(), real.content())).collect();
    let mut next = 0;
    for op in &quote.ops {
        let paired: Vec<_> = op.old_range().filter_map(|i| Some((i, site.pairs[i]?))).collect();
        if op.tag() == DiffTag::Equal {
            if let Some(&(_, last)) = paired.last() {
                output.keep(&site.lines[next..=last]);
                next = last + 1;
            }
            continue;
        }
        if let (Some(&(_, first)), Some(&(_, last))) = (paired.first(), paired.last()) {
            output.keep(&site.lines[next..first]);
            output.follow(&site.lines[first]);
            next = last + 1;
        } else if let Some(&below) = site.pairs[op.old_range().end..].iter().flatten().next()
            && below > next
            && leads_into(&quote.new[op.new_range()], &indents[op.new_range()], &site.lines[..=below], next)
        {
            output.keep(&site.lines[next..below]);
            next = below;
        }
        let typeset: Vec<_> = paired.iter().map(|&(i, j)| (quote.old[i].content(), site.lines[j].content())).collect();
        let typeset: Vec<_> =
            typeset.into_iter().filter(|(sent, real)| sent != real && !real.is_ascii()).take(16).collect();
        for k in op.new_range() {
            let content = quote.new[k].content();
            let spelt = respelt.get(content).map_or_else(|| with_typography(content, &typeset), |real| (*real).into());
            output.add(&indents[k], &spelt);
        }
    }
    output.keep(&site.lines[next..]);

    let mut range = site.range.clone();
    let (old, new) = (quote.old_text, quote.new_text);
    let lacks_ending = old.ends_with('\n') && !text[range.clone()].ends_with('\n');
    // A model that leaves the newline off `new` seldom means to join two lines.
    let joins = new.ends_with(' ') || old.strip_suffix('\n') == Some(new);
    let ends = new.ends_with('\n') || (text[range.clone()].ends_with('\n') && !joins);
    let written = output.finish(ends && !lacks_ending);
    if lacks_ending && written.is_empty() {
        let before = &text[..range.start];
        range.start = before.strip_suffix("\r\n").or(before.strip_suffix('\n')).unwrap_or(before).len();
    }
    trimmed(text, Splice { range, text: written })
}

/// Whether lines inserted where the model saw no blank line belong with the code after it, not before.
fn leads_into(added: &[Line], indents: &[String], lines: &[Line], next: usize) -> bool {
    let (Some(last), Some(indent)) = (added.last(), indents.first()) else { return false };
    let is_preamble = is_comment(last.body) || last.content().starts_with(['@', '#']);
    let is_level = |line: &Line| line.indent() == indent;
    is_preamble
        || last.is_blank()
        || (lines.last().is_some_and(is_level) && !lines[..next].last().is_some_and(is_level))
}

/// A rewritten line, with the file's quotes and dashes in the start and the end that did not change.
fn with_typography<'a>(content: &'a str, replaced: &[(&str, &str)]) -> Cow<'a, str> {
    let alike = replaced.iter().map(|pair| (likeness(pair.0, content), pair)).filter(|(likeness, _)| *likeness >= 0.5);
    let Some((_, &(sent, real))) = alike.max_by(|a, b| a.0.total_cmp(&b.0)) else { return content.into() };
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
    };
    let start = content[..shared(&mut sent.chars().zip(content.chars()))].trim_end().len();
    let end = shared(&mut sent[start..].chars().rev().zip(content[start..].chars().rev()));
    let end = content[content.len() - end..].trim_start().len();
    let [kept_start, kept_end] = [start, sent.len() - end].map(|at| key::key(&sent[..at]).len());
    let head = kept_start.checked_sub(1).map_or(0, |last| key::source(real, last).end);
    let tail = key::source(real, kept_end).start;
    let spelt = [&real[..head], &content[start..content.len() - end], real[tail..].trim_end()].concat();
    // An edge of the change may fall inside one character of the file's, such as an ellipsis.
    if key::key(&spelt) == key::key(content) { spelt.into() } else { content.into() }
}

/// The splice without the whole lines at either end that it leaves as they are.
pub fn trimmed(text: &str, splice: Splice) -> Splice {
    let (old, new) = (&text[splice.range.clone()], splice.text.as_str());
    let lines = |text| str::split_inclusive(text, '\n');
    let start: usize = lines(old).zip(lines(new)).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum();
    let (old, new) = (&old[start..], &new[start..]);
    let end: usize =
        lines(old).rev().zip(lines(new).rev()).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum();
    Splice { range: splice.range.start + start..splice.range.end - end, text: new[..new.len() - end].into() }
}
