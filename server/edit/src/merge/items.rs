//! A text as a list of definitions, imports, gaps and other statements.

use std::ops::Range;

use super::Outlined;
use crate::code::{self, depth, first_word, is_comment};
use crate::lines::{self, width};
use crate::placeholder::is_gap;
use crate::shape;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    pub outline: &'a [Outlined],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Definition,
    Import,
    Gap,
    Statement,
}

#[derive(Clone)]
pub struct Item<'a> {
    pub kind: Kind,
    /// Empty unless this is a definition.
    pub name: &'a str,
    /// The whole text that `range` is in.
    pub text: &'a str,
    pub range: Range<usize>,
    /// The comment lines just above.
    pub comments: &'a str,
}

impl<'a> Source<'a> {
    /// The outermost items in `range`. Comments that are above nothing are left out.
    pub fn items(&self, range: Range<usize>) -> Vec<Item<'a>> {
        let (mut items, mut at) = (Vec::new(), range.start);
        while at < range.end {
            let line = &self.text[at..lines::end(self.text, at)];
            let mut starting = self.outline[self.outline.partition_point(|other| other.range.start < at)..].iter();
            let definition = starting.next().filter(|found| found.range.start == at && found.range.end <= range.end);
            let (kind, end) = match definition {
                Some(found) if found.range.end > at => (Some(Kind::Definition), found.range.end),
                _ if is_gap(line) => (Some(Kind::Gap), at + line.len()),
                _ if line.trim().is_empty() || is_comment(line) => (None, at + line.len()),
                _ if is_import(line) => (Some(Kind::Import), at + balanced(&self.text[at..range.end]).len()),
                _ => (Some(Kind::Statement), at + line.len()),
            };
            items.extend(kind.map(|kind| self.item(kind, definition.map_or("", |found| &found.name), at..end)));
            at = end;
        }
        items
    }

    fn item(&self, kind: Kind, name: &'a str, range: Range<usize>) -> Item<'a> {
        let before = &self.text[lines::bom_len(self.text).min(range.start)..range.start];
        let is_about_it = |line: &lines::Line| {
            is_comment(line.body)
                && !is_gap(line.body)
                && !is_file_name(line.body)
                && !line.content().starts_with(['"', '\''])
        };
        let size: usize = lines::each(before).rev().take_while(is_about_it).map(|line| line.size()).sum();
        Item { kind, name, text: self.text, range, comments: &before[before.len() - size..] }
    }

    /// The outline, with the methods of `file` that stand here without their class, which few grammars can read.
    pub fn outline_with_members_of(&self, file: Source) -> Vec<Outlined> {
        let mut outline = self.outline.to_vec();
        let (mut reach, mut decorated) = (0, None);
        for item in self.items(lines::bom_len(self.text)..self.text.len()) {
            let start = item.range.start;
            if item.kind != Kind::Statement || start < reach {
                continue;
            }
            let code = balanced(&self.text[start..]);
            reach = start + code.len();
            if code.trim_start().starts_with('@') {
                decorated = decorated.or(Some(start));
                continue;
            }
            let start = decorated.take().unwrap_or(start);
            let lead = code.split(['(', '<']).next().unwrap_or_default().trim();
            let name = lead.rsplit(' ').next().unwrap_or_default();
            let is_plain = lead.chars().all(|c| code::is_word(c) || " #*$".contains(c));
            let has_body =
                code.lines().next_back().is_some_and(|last| last.trim_end().trim_end_matches(',').ends_with('}'));
            if is_plain && has_body && file.members(name).iter().any(Item::is_function) {
                outline.push(Outlined { name: name.into(), range: start..reach });
            }
        }
        outline.sort_by_key(|found| found.range.start);
        outline
    }

    /// The definitions called `name` that are inside others.
    pub fn members(&self, name: &str) -> Vec<Item<'a>> {
        let is_member = |other: &&Outlined| other.name.strip_suffix(name).is_some_and(|owner| owner.ends_with('.'));
        let members = self.outline.iter().filter(is_member);
        members.map(|found| self.item(Kind::Definition, &found.name, found.range.clone())).collect()
    }

    /// The unqualified names of the definitions inside `range`.
    pub fn inner(&self, range: &Range<usize>) -> Vec<&'a str> {
        let after = &self.outline[self.outline.partition_point(|other| other.range.start <= range.start)..];
        let inside = after.iter().take_while(|other| other.range.end <= range.end);
        inside.filter_map(|other| other.name.rsplit('.').next()).collect()
    }
}

impl<'a> Item<'a> {
    pub fn code(&self) -> &'a str {
        &self.text[self.range.clone()]
    }

    /// Where it starts, with its comments.
    pub fn start(&self) -> usize {
        self.range.start - self.comments.len()
    }

    /// Its decorator, annotation or attribute lines.
    pub fn attributes(&self) -> &'a str {
        let (code, mut len) = (self.code(), 0);
        loop {
            let next = balanced(&code[len..]);
            let start = next.trim_start();
            let is_attribute = start.starts_with('@') || start.starts_with("#[") || (len > 0 && is_comment(start));
            if !is_attribute || len + next.len() == code.len() {
                return &code[..len];
            }
            len += next.len();
        }
    }

    /// The first line after the attributes.
    pub fn header(&self) -> &'a str {
        self.code()[self.attributes().len()..].lines().next().unwrap_or_default()
    }

    /// The lines between the one that opens it and the one that closes it, if one does.
    pub fn body(&self) -> Range<usize> {
        let mut start = self.range.start + self.attributes().len();
        for line in lines::each(&self.text[start..self.range.end]) {
            start += line.size();
            if code::split_comment(line.body).0.ends_with(['{', ':']) {
                break;
            }
        }
        let last = lines::each(&self.text[start..self.range.end]).next_back();
        let is_outer = |line: &lines::Line| width(line.indent()) <= width(lines::indent(self.header()));
        start
            ..self.range.end
                - last.filter(|line| shape::closes(line.body) && is_outer(line)).map_or(0, |line| line.size())
    }

    /// Whether it is a function. What is defined inside one is only part of its code.
    pub fn is_function(&self) -> bool {
        let is_type = |word| ["class", "record", "impl", "struct", "trait", "mod"].contains(&word);
        self.header().contains('(') && !code::words(self.header().split('{').next().unwrap_or_default()).any(is_type)
    }

    /// Whether its first parameter says that it is a method.
    pub fn takes_receiver(&self) -> bool {
        let parameters = self.code()[self.attributes().len()..].split_once('(').filter(|_| self.header().contains('('));
        let first =
            parameters.and_then(|(_, rest)| code::words(rest.split([',', ')']).next()?).find(|word| *word != "mut"));
        let is_call = self.header().split('(').next().is_some_and(|before| before.contains('='));
        matches!(first, Some("self" | "cls")) && !is_call
    }

    /// Whether it is something that stays at the end of a file, such as tests or exports.
    pub fn is_trailer(&self) -> bool {
        let header = self.header();
        self.attributes().contains("cfg(test)")
            || ["module.exports", "export default", "return ", "#endif"].iter().any(|start| header.starts_with(start))
    }
}

/// The first lines of `text`, up to the one that closes every bracket.
fn balanced(text: &str) -> &str {
    let (mut len, mut open) = (0, 0);
    for line in lines::each(text) {
        (len, open) = (len + line.size(), open + depth(line.body));
        if open <= 0 {
            break;
        }
    }
    &text[..len]
}

fn is_import(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches("pub(crate) ").trim_start_matches("pub ");
    let rest = &line[first_word(line).len()..];
    match first_word(line) {
        "import" | "use" | "using" => rest.starts_with(' '),
        "from" => rest.contains(" import "),
        _ => line.starts_with("#include"),
    }
}

/// Whether a comment only names the file, as those at the top of a code block do.
fn is_file_name(line: &str) -> bool {
    let text = code::comment(line).unwrap_or_default();
    let name = text.split_once(": ").map_or(text, |(_, name)| name);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    !name.contains(' ') && (1..=4).contains(&extension.len()) && extension.chars().all(|c| c.is_ascii_alphabetic())
}
