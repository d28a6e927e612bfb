//! Applying a code block from a chat by its structure. Whatever is in doubt is refused, and left to a model.

mod gaps;
mod imports;
mod items;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use items::{Item, Kind, Source};

use crate::code;
use crate::indent::{Restyle, Shift};
use crate::key::key;
use crate::lines::{self, without_bom};
use crate::render::trimmed;
use crate::shape::Style;
use crate::{Refusal, Splice, placeholder, rewrite};

/// A definition in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outlined {
    /// Qualified, as in `Class.method`.
    pub name: String,
    /// Whole lines, with decorators and attributes but without the comments above.
    pub range: Range<usize>,
}

/// Merges `block` into `text`: its definitions replace their namesakes or are added, its imports join the file's, and a
/// gap marked `...` keeps the file's code. Nothing that the block leaves unnamed is deleted.
///
/// Outlines are in file order, outer definitions first. The splices are sorted and disjoint, and there are none if the
/// file has it all already.
pub fn merge(
    text: &str,
    outline: &[Outlined],
    block: &str,
    block_outline: &[Outlined],
) -> Result<Vec<Splice>, Refusal> {
    let file = Source { text, outline };
    let block_outline = Source { text: block, outline: block_outline }.outline_with_members_of(file);
    let block = Source { text: block, outline: &block_outline };
    let mut merger = Merger { file, block, splices: Vec::new() };
    let [ours, theirs] = [file, block].map(|source| lines::bom_len(source.text)..source.text.len());
    if without_bom(text).trim().is_empty() {
        let gap = lines::each(block.text).find(|line| placeholder::is_gap(line.body));
        gap.map_or(Ok(()), |line| Err(Refusal::unplaced("the file has no code for a gap to keep", line.body)))?;
        merger.splices.push(rewrite(text, ours, block.text)?);
    } else {
        merger.scope(None, ours, theirs)?;
    }
    let mut splices: Vec<_> = merger.splices.into_iter().map(|splice| trimmed(text, splice)).collect();
    splices.retain(|splice| text[splice.range.clone()] != splice.text);
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut joined: Vec<Splice> = Vec::new();
    for splice in splices {
        match joined.last_mut() {
            Some(last) if last.range.end > splice.range.start => {
                return Err(Refusal::unplaced("it changes one place twice", &splice.text));
            }
            Some(last) if last.range.end == splice.range.start => {
                last.range.end = splice.range.end;
                last.text += &splice.text;
            }
            _ => joined.push(splice),
        }
    }
    Ok(joined)
}

struct Merger<'a> {
    file: Source<'a>,
    block: Source<'a>,
    splices: Vec<Splice>,
}

impl<'a> Merger<'a> {
    /// Merges the range `theirs` of the block into the range `ours` of the file: the body of `parent`, or all of it.
    fn scope(&mut self, parent: Option<&Item>, ours: Range<usize>, theirs: Range<usize>) -> Result<(), Refusal> {
        let (present, sent) = (self.file.items(ours.clone()), self.block.items(theirs.clone()));
        let has_definitions = sent.iter().any(|item| item.kind == Kind::Definition);
        let known = LazyCell::new(|| present.iter().map(|other| key(other.code())).collect::<HashSet<_>>());
        let is_known = |item: &Item| known.contains(&key(item.code()));
        let statements = || sent.iter().filter(|item| item.kind == Kind::Statement);
        if statements().any(|item| !is_known(item)) || (!has_definitions && statements().next().is_some()) {
            let (within, merged) = gaps::fill_excerpt(&self.file.text[ours.clone()], &self.block.text[theirs])?;
            self.splices.push(rewrite(self.file.text, ours.start + within.start..ours.start + within.end, &merged)?);
            return Ok(());
        }
        let imports: Vec<_> = sent.iter().filter(|item| item.kind == Kind::Import).collect();
        if imports.is_empty() && !has_definitions && parent.is_none() {
            return Err(Refusal::unplaced("it has no definition or import", self.block.text));
        }
        self.splices.extend(imports::merge(self.file.text, &present, &imports, ours.start)?);

        let places = sent.iter().map(|item| self.namesake(item, &present, parent.is_none()));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        for (index, item) in sent.iter().enumerate().filter(|(_, item)| item.kind == Kind::Definition) {
            if let Some(place) = &places[index] {
                self.definition(place, item)?;
                continue;
            }
            let before = (0..index).rev().take_while(|&i| sent[i].kind != Kind::Gap).find_map(|i| places[i].as_ref());
            let after = (index..sent.len()).take_while(|&i| sent[i].kind != Kind::Gap).find_map(|i| places[i].as_ref());
            let last = || present.iter().rfind(|other| other.kind == Kind::Definition && !other.is_trailer());
            let (neighbour, follows) = match (before, after) {
                (Some(before), _) => (before, true),
                (None, Some(after)) => (after, false),
                (None, None) => {
                    let last = last().or(present.iter().rfind(|other| parent.is_some() || !other.is_trailer()));
                    (last.ok_or_else(|| Refusal::unplaced("nothing shows where this goes", item.header()))?, true)
                }
            };
            let is_member = item.takes_receiver() || (parent.is_none() && !lines::indent(item.header()).is_empty());
            if is_member && lines::indent(neighbour.header()).is_empty() {
                return Err(Refusal::unplaced("nothing shows which type this belongs to", item.header()));
            }
            self.insert(item, neighbour, follows, &present)?;
        }
        Ok(())
    }

    /// The file's definition that `item` is a version of. At the top of a block, a member may come without its type.
    fn namesake(&self, item: &Item, present: &[Item<'a>], is_top: bool) -> Result<Option<Item<'a>>, Refusal> {
        if item.kind != Kind::Definition {
            return Ok(None);
        }
        let is_named = |other: &Item| match is_top {
            true => other.name == item.name,
            false => other.name.rsplit('.').next() == item.name.rsplit('.').next(),
        };
        let mut named: Vec<_> = present.iter().filter(|other| is_named(other)).cloned().collect();
        let may_be_member = item.takes_receiver() || !lines::indent(item.header()).is_empty();
        if is_top && (named.is_empty() || may_be_member) {
            let members = self.file.members(item.name);
            // A function at the margin may be a new one that only shares a method's name.
            if !may_be_member && members.iter().any(Item::takes_receiver) {
                return Err(Refusal::unplaced("this could be a new function or a method", item.header()));
            }
            if item.takes_receiver() {
                named.retain(Item::takes_receiver);
            }
            named.extend(members);
        }
        if named.len() > 1 {
            let narrow = |named: &mut Vec<Item>, test: &dyn Fn(&Item) -> bool| {
                if named.len() > 1 && named.iter().any(test) {
                    named.retain(test);
                }
            };
            let owner = |other: &Item| other.name == named[0].name;
            if named.iter().all(owner) {
                narrow(&mut named, &|other| key(other.header()) == key(item.header()));
                narrow(&mut named, &|other| key(other.attributes()) == key(item.attributes()));
                let members = self.block.inner(&item.range);
                narrow(&mut named, &|other| self.file.inner(&other.range).iter().any(|name| members.contains(name)));
            }
        }
        match named.len() {
            0 | 1 => Ok(named.pop()),
            _ => Err(Refusal::unplaced("the file has several definitions of this name", item.header())),
        }
    }

    /// Replaces `ours` by `theirs`, or merges them member by member if `theirs` shows only some.
    fn definition(&mut self, ours: &Item<'a>, theirs: &Item<'a>) -> Result<(), Refusal> {
        if !theirs.comments.is_empty() {
            let text = self.relaid(theirs.comments, lines::indent(theirs.header()), lines::indent(ours.header()))?;
            // A remark does not replace documentation.
            let is_same_kind = code::opening(theirs.comments.trim_start()) == code::opening(ours.comments.trim_start());
            let end = if is_same_kind { ours.range.start } else { ours.start() };
            self.splices.push(Splice { range: ours.start()..end, text });
        }
        let (present, sent) = (self.file.inner(&ours.range), self.block.inner(&theirs.range));
        let has_gap = lines::each(theirs.code()).any(|line| gaps::is_gap_in(line.body, ours.code()));
        let is_partial =
            !ours.is_function() && !present.is_empty() && (has_gap || present.iter().any(|name| !sent.contains(name)));
        let (range, code) = match (is_partial && !sent.is_empty(), is_partial && !has_gap) {
            (true, _) => {
                let (our_body, their_body) = (ours.body(), theirs.body());
                self.scope(Some(ours), our_body.clone(), their_body.clone())?;
                (ours.range.start..our_body.start, self.block.text[theirs.range.start..their_body.start].into())
            }
            (_, true) => {
                return Err(Refusal::unplaced("this leaves out definitions that are inside it", theirs.header()));
            }
            _ if has_gap => {
                let [present, sent] = [ours, theirs].map(|item| &item.code()[item.attributes().len()..]);
                (ours.range.clone(), theirs.attributes().to_owned() + &gaps::fill(present, sent)?)
            }
            _ => (ours.range.clone(), theirs.code().to_owned()),
        };
        // Attributes are replaced only by attributes, so none is lost or doubled.
        let keeps_attributes = theirs.attributes().is_empty();
        let start = range.start + if keeps_attributes { ours.attributes().len() } else { 0 };
        self.splices.push(rewrite(self.file.text, start..range.end, &code)?);
        Ok(())
    }

    /// Adds a new definition next to `neighbour`, as far from it as the file keeps its definitions.
    fn insert(&mut self, item: &Item, neighbour: &Item, follows: bool, present: &[Item]) -> Result<(), Refusal> {
        let text = self.file.text;
        if let Some(gap) = lines::each(item.code()).find(|line| placeholder::is_gap(line.body)) {
            return Err(Refusal::unplaced("a new definition has a gap", gap.body));
        }
        let blanks_above =
            |item: &Item| lines::each(&item.text[..item.start()]).rev().take_while(|l| l.is_blank()).count();
        let is_short = |item: &Item| item.code().lines().count() == 1;
        let peers = present.iter().filter(|other| other.kind == Kind::Definition && !is_short(other));
        let spacing = [neighbour].into_iter().chain(peers).map(blanks_above).find(|&count| count > 0).unwrap_or(1);
        let ending = lines::ending_at(text, neighbour.range.start).unwrap_or("\n");
        let apart = ending.repeat(if is_short(item) && is_short(neighbour) { blanks_above(item) } else { spacing });
        let code = &self.block.text[item.start()..item.range.end];
        let code = self.relaid(code, lines::indent(item.header()), lines::indent(neighbour.header()))?;
        let (at, added) = match (follows, neighbour.code().ends_with('\n')) {
            (false, _) => (neighbour.start(), code + &apart),
            (true, true) => (neighbour.range.end, apart + &code),
            (true, false) => (neighbour.range.end, [ending, &apart, code.trim_end()].concat()),
        };
        self.splices.push(Splice { range: at..at, text: added });
        Ok(())
    }

    /// Whole lines of the block, moved from one margin to another, with the file's indentation and endings.
    fn relaid(&self, code: &str, from: &str, to: &str) -> Result<String, Refusal> {
        let (text, new) = (self.file.text, lines::split(code));
        let real = [lines::Line { body: &[to, "x"].concat(), ending: "" }];
        let restyle = Restyle::likely(&[], &new, &real, Style::near(text, 0))[0];
        let indents = Shift::between(restyle, from, to).lay(&new);
        let indents = indents.ok_or_else(|| Refusal::unplaced("its indentation is uneven", code))?;
        let ending = lines::ending_at(text, 0).unwrap_or("\n");
        Ok(indents.iter().zip(&new).flat_map(|(indent, line)| [indent, line.content(), ending]).collect())
    }
}
