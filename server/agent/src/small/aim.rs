//! Decides where a change goes. What the message points at comes first, then what the user is looking at, then the search.

use emendo_locale::tr;
use emendo_protocol::Selection;
use emendo_tools::Context;
use emendo_workspace::{byte_range, named_path, path_of};

use super::earlier::Earlier;
use super::intent::{Intent, asks_for_definition, asks_for_file, points_back};
use super::part::{Kind, Part, is_code, is_test, last_name};
use super::search::{Found, Hit, load};
use super::steps::Step;
use super::words::{self, has_any, is_among, mentions, names, places};

const MAX_CANDIDATES: usize = 4;
/// A message with no more terms than this, such as "make it round down", has no subject of its own.
const BARE_TERMS: usize = 3;
/// A type this short is rewritten whole, when the message names it and none of its members.
const SHORT_TYPE_BYTES: usize = 1200;

pub(super) enum Aim {
    Steps(Vec<Step>),
    /// For the model to choose from, or to turn down.
    Among(Vec<Part>),
    Nowhere,
    Refused(String),
}

pub(super) struct Clues<'a> {
    pub words: &'a str,
    pub intent: Intent,
    pub selected: Vec<Part>,
    pub under_cursor: Option<Part>,
    pub earlier: Earlier,
}

/// The parts that are selected, and the one at or after the cursor.
pub(super) fn at(context: &Context, selection: &Selection) -> (Vec<Part>, Option<Part>) {
    let is_secret = named_path(&selection.uri).is_ok_and(|path| context.permissions.files().is_secret(&path));
    let source = path_of(&selection.uri).ok().filter(|_| !is_secret).and_then(|path| load(context, &path));
    let Some(source) = source else { return Default::default() };
    let (range, mut parts) = (byte_range(&source.text, selection.range), source.parts());
    parts.retain(|part| part.kind != Kind::Owner);
    let under_cursor = parts.iter().find(|part| range.start < part.range.end).or(parts.last()).cloned();
    parts.retain(|part| !range.is_empty() && part.range.start < range.end && range.start < part.range.end);
    (parts, under_cursor)
}

impl Clues<'_> {
    pub fn aim(&self, found: &Found, context: &Context) -> Aim {
        let (hits, traced) = (self.hits(found), traced(found));
        let one_of = |mut parts: Vec<Part>| match parts.len() {
            0 => Aim::Nowhere,
            1 => Aim::Steps(vec![Step::rewrite(parts.remove(0))]),
            _ => Aim::Among(shortlist(parts)),
        };
        if self.earlier.is_this_turn {
            return one_of(traced.into_iter().chain(self.earlier.parts.clone()).fold(Vec::new(), with));
        }
        let (named, is_addition) = (self.named(found), self.is_addition(found));
        let is_wanted = |at: usize| asks_for_file(&self.words[..at]) || (is_addition && found.named.is_empty());
        if let Some((_, name)) = found.missing.iter().find(|(at, _)| is_wanted(*at)) {
            return Aim::Steps(vec![Step::Create { path: context.workspace.resolve(name), like: named }]);
        } else if let Some(empty) = found.named.iter().find(|named| named.source.text.trim().is_empty()) {
            return Aim::Steps(vec![Step::Create { path: empty.source.path.clone(), like: named }]);
        } else if let Some(why) = unreachable_file(found).filter(|_| found.named.is_empty() && named.is_empty()) {
            return Aim::Refused(why);
        } else if is_addition && let Some(step) = self.addition(found, &hits) {
            return Aim::Steps(vec![step]);
        }
        let listed = self.listed(found);
        if listed.len() > 1 {
            Aim::Steps(listed.into_iter().map(Step::rewrite).collect())
        } else if !traced.is_empty() {
            one_of(traced.into_iter().rev().chain(named).fold(Vec::new(), with))
        } else if !named.is_empty() {
            one_of(hits.into_iter().map(|hit| hit.part).filter(|part| named.contains(part)).collect())
        } else if let Some(owner) = self.named_type(found).filter(|owner| self.is_whole_type(owner, &hits)) {
            one_of(vec![owner])
        } else if !found.named.is_empty() {
            one_of(hits.into_iter().map(|hit| hit.part).collect())
        } else if !self.selected.is_empty() {
            one_of(hits.into_iter().map(|hit| hit.part).filter(|part| self.selected.contains(part)).collect())
        } else {
            let mut likely: Vec<Part> = hits.into_iter().filter(|hit| hit.score > 0.0).map(|hit| hit.part).collect();
            if let Some(subject) = self.subject(&likely) {
                // A passage goes by its file's name, which the model says whichever part it means.
                likely.retain(|part| part.kind != Kind::Passage);
                return one_of(likely.into_iter().fold(vec![subject], with));
            }
            let at_hand = self.at_hand();
            if likely.is_empty() && points_back(self.words) && words::terms(self.words).len() <= BARE_TERMS {
                return one_of(at_hand);
            }
            likely.truncate(MAX_CANDIDATES - at_hand.len().min(2));
            let parts = if points_back(self.words) { [at_hand, likely] } else { [likely, at_hand] }.concat();
            if parts.is_empty() { Aim::Nowhere } else { Aim::Among(shortlist(parts)) }
        }
    }

    /// What to show with a question, the likeliest first.
    pub fn relevant(&self, found: &Found) -> Vec<Part> {
        let hits = self.hits(found).into_iter().filter(|hit| hit.is_telling || found.names_file_of(&hit.part));
        let at_hand = if points_back(self.words) && found.named.is_empty() { self.at_hand() } else { Vec::new() };
        let pointed = [self.named(found), traced(found), self.selected.clone(), at_hand].concat();
        pointed.into_iter().chain(hits.take(8).map(|hit| hit.part)).fold(Vec::new(), with)
    }

    /// "This" is what the cursor is in, and "it" what the last turn was about.
    fn at_hand(&self) -> Vec<Part> {
        match &self.under_cursor {
            Some(part) if self.earlier.parts.is_empty() || has_any(self.words, "this here 这") => vec![part.clone()],
            _ => self.earlier.parts.clone(),
        }
    }

    /// The function whose plain name opens the message. A later "it" means that, wherever the cursor is.
    fn subject(&self, likely: &[Part]) -> Option<Part> {
        let first = self.words.split_whitespace().next()?;
        likely.iter().find(|part| part.is_function() && part.short_name() == first).cloned()
    }

    /// Within the files that the message names, if it names any.
    fn hits(&self, found: &Found) -> Vec<Hit> {
        let mut hits = found.ranked(self.words);
        let is_pointed_at = |part: &Part| found.names_file_of(part) || self.is_named(part);
        hits.retain(|hit| found.named.is_empty() || is_pointed_at(&hit.part));
        hits
    }

    fn is_named(&self, part: &Part) -> bool {
        let name = part.short_name();
        // A passage of a long function goes by its name. One between the members of a type does not.
        let is_own = || {
            part.kind == Kind::Definition
                || (part.kind == Kind::Passage && part.owner().is_none_or(|owner| owner.name != part.name))
        };
        places(self.words, name).any(|at| words::is_code(self.words, at, name)) && is_own()
    }

    /// The definitions that the message names as code. Of several with one name, those that it says more about.
    fn named(&self, found: &Found) -> Vec<Part> {
        let all: Vec<&Part> =
            found.parts.iter().filter(|part| mentions(self.words, part.short_name()) && self.is_named(part)).collect();
        let detail = |part: &Part| {
            let owner = part.name.rsplit('.').nth(1).is_some_and(|owner| mentions(self.words, owner));
            let is_open = self.under_cursor.as_ref().is_some_and(|open| open.source.path == part.source.path);
            (found.names_file_of(part), owner, is_open, !is_test(&part.source.name))
        };
        let is_best = |part: &&Part| {
            all.iter().all(|other| other.short_name() != part.short_name() || detail(other) <= detail(part))
        };
        all.iter().copied().filter(is_best).cloned().collect()
    }

    /// The functions in a list such as "open, read and close", all of which are to change.
    fn listed(&self, found: &Found) -> Vec<Part> {
        let only = |name: &str| {
            let mut parts = found.parts.iter().filter(|part| part.is_function() && part.short_name() == name);
            parts.next().filter(|_| parts.next().is_none())
        };
        let functions: Vec<(usize, &str, &Part)> =
            names(self.words).filter_map(|(at, word)| Some((at, word, only(word)?))).collect();
        let mut listed = Vec::new();
        for pair in functions.windows(2) {
            let between = self.words[pair[0].0 + pair[0].1.len()..pair[1].0].replace(['`', '(', ')', ' '], "");
            let is_called = has_any(&self.words[..pair[0].0], "call calls use uses using 调用 使用");
            if is_among("and ,and , 、 和 与 及", &between) && !is_called {
                listed = [pair[0].2.clone(), pair[1].2.clone()].into_iter().fold(listed, with);
            }
        }
        listed
    }

    fn named_type(&self, found: &Found) -> Option<Part> {
        let is_named = |part: &&Part| part.is_type() && mentions(self.words, part.short_name());
        let types =
            found.parts.iter().filter(is_named).filter(|part| part.short_name().starts_with(char::is_uppercase));
        types
            .min_by_key(|part| (!found.names_file_of(part), part.kind != Kind::Owner, part.name.contains(" for ")))
            .cloned()
    }

    fn is_whole_type(&self, owner: &Part, hits: &[Hit]) -> bool {
        let is_about_member = |hit: &Hit| {
            let own = words::terms(hit.part.short_name());
            hit.part.is_function() && owner.holds(&hit.part) && !own.is_disjoint(&words::terms(self.words))
        };
        self.intent == Intent::Order && owner.range.len() <= SHORT_TYPE_BYTES && !hits.iter().any(is_about_member)
    }

    /// It asks for a definition, or spells out the signature of one that there is not.
    fn is_addition(&self, found: &Found) -> bool {
        let is_new = |&(at, name): &(usize, &str)| {
            self.words[at + name.len()..].starts_with('(')
                && found.parts.iter().all(|part| !mentions(part.text(), name))
        };
        let is_wanted = has_any(self.words, "add write create implement need needs want 加 写 实现 需要");
        asks_for_definition(self.words)
            || (is_wanted && self.named(found).is_empty() && names(self.words).any(|name| is_new(&name)))
    }

    /// New code goes after the last function of its type or file.
    fn addition(&self, found: &Found, hits: &[Hit]) -> Option<Step> {
        let named_type = self.named_type(found).filter(|_| !has_any(self.words, "test tests 测试"));
        let is_function = |hit: &&Hit| hit.part.is_function() && (hit.is_telling || found.names_file_of(&hit.part));
        let best = hits.iter().find(is_function).map(|hit| hit.part.clone());
        let in_named_file = || found.named.iter().flat_map(|named| named.source.parts()).next_back();
        let near = match found.named.is_empty() {
            true => {
                self.under_cursor.clone().filter(|_| points_back(self.words)).or(best).or_else(|| self.at_hand().pop())
            }
            false => best.filter(|best| found.names_file_of(best)).or_else(in_named_file),
        };
        let is_method = has_any(self.words, "method 方法");
        let owner = match named_type {
            Some(owner) if owner.kind == Kind::Owner => Some(owner),
            Some(short) if is_method => return Some(Step::rewrite(short)),
            _ => near.as_ref().filter(|near| is_method || near.source.name.ends_with(".java")).and_then(Part::owner),
        };
        let near = owner.clone().or(near)?;
        let is_peer = |part: &Part| match &owner {
            Some(owner) => owner.holds(part) && part.name.matches('.').count() == owner.name.matches('.').count() + 1,
            None => !part.name.contains('.') && !is_among("main tests", part.short_name()),
        };
        let parts = near.source.parts();
        let peers = parts.iter().filter(|part| part.kind != Kind::Passage && is_peer(part));
        match peers.max_by_key(|part| part.is_function() || part.is_type()) {
            Some(neighbour) => Some(Step::Add { neighbour: neighbour.clone() }),
            None => Some(Step::rewrite(near)),
        }
    }
}

fn with(mut parts: Vec<Part>, part: Part) -> Vec<Part> {
    if !parts.contains(&part) {
        parts.push(part);
    }
    parts
}

fn shortlist(parts: Vec<Part>) -> Vec<Part> {
    parts.into_iter().fold(Vec::new(), with).into_iter().take(MAX_CANDIDATES).collect()
}

/// The parts at the lines that the message gives. A test that fails is seldom what is wrong.
fn traced(found: &Found) -> Vec<Part> {
    let mut traced = Vec::new();
    for named in found.named.iter().filter(|named| !named.lines.is_empty() && !is_test(&named.source.name)) {
        let parts = named.source.parts();
        for line in &named.lines {
            let at: usize = named.source.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
            let holder = parts.iter().find(|part| part.kind != Kind::Owner && part.extent().contains(&at));
            traced.extend(holder.filter(|part| !is_test(&part.name)).cloned());
        }
    }
    traced
}

/// With the file that it names out of reach, a change would land somewhere else.
fn unreachable_file(found: &Found) -> Option<String> {
    if let Some(name) = found.withheld.first() {
        return Some(tr!(
            "{name} may hold secrets, so it is not shown to the model, and nothing was changed. Select the lines, and use an inline edit.",
            "{name} 可能含有机密，不会发送给模型，因此未做任何修改。请选中相关行，再使用行内编辑。"
        ));
    }
    let (_, name) = found.missing.iter().find(|(_, name)| is_code(name.as_ref()))?;
    Some(tr!(
        "There is no file {name}, so nothing was changed. Check the name, or say \"Create {name}\".",
        "没有 {name} 这个文件，因此未做任何修改。请检查文件名，或者说“新建 {name}”。"
    ))
}

/// A name for each part that no other has.
pub(super) fn labels(parts: &[Part]) -> Vec<String> {
    let plain = |part: &Part| match part.kind {
        Kind::Passage => part.source.name.rsplit('/').next().unwrap_or_default().to_owned(),
        _ => last_name(&part.name).to_owned(),
    };
    let label = |(index, part): (usize, &Part)| match parts.iter().filter(|other| plain(other) == plain(part)).count() {
        1 => plain(part),
        _ => format!("{}#{}", plain(part), index + 1),
    };
    parts.iter().enumerate().map(label).collect()
}

/// The label that comes first in the reply. One in backticks beats one that may be a plain word.
pub(super) fn chosen(reply: &str, labels: &[String]) -> Option<usize> {
    let first = |label: &str| places(reply, label).map(|at| (!reply[..at].ends_with(['`', '*']) && at > 0, at)).min();
    let (place, index) = labels.iter().enumerate().filter_map(|(index, label)| Some((first(label)?, index))).min()?;
    let turned_down = ["NONE", "None"].into_iter().filter_map(|none| places(reply, none).next()).min();
    turned_down.is_none_or(|at| place.1 < at).then_some(index)
}

pub(super) fn lost(considered: &[Part], found: &Found) -> String {
    let mut text = tr!(
        "I could not tell where this change belongs, so nothing was changed. Name the file or the function, or select the code.",
        "无法确定应该修改哪里，因此未做任何修改。请说出文件名或函数名，或选中相关代码。"
    );
    if !considered.is_empty() {
        let names = considered.iter().map(Part::title).collect::<Vec<_>>().join(&tr!(", ", "、"));
        text += &tr!(" The nearest: {names}.", "最接近的有：{names}。");
    }
    text.extend(found.gaps.iter().map(|gap| format!("\n{gap}")));
    text
}
