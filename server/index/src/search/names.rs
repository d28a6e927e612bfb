//! The definitions and modules that a query names.

use std::collections::BTreeMap;

use emendo_syntax::Kind;
use foldhash::{HashMap, HashSet};

use super::evidence::{Evidence, Mark, Signal};
use super::question::{Name, Question};
use crate::names::split_extension;
use crate::segment::{Segment, SymbolRow};
use crate::words::{Term, whole_term};
use crate::{FileId, Role, View};

/// A name that more files define says too little to be sent unasked.
const MOST_SURE_DEFINERS: f32 = 3.0;

struct Meant {
    file: FileId,
    symbol: SymbolRow,
    /// How likely it is, beside its namesakes.
    share: f32,
    is_qualified: bool,
    is_exact: bool,
}

pub(super) fn weigh(view: &View, question: &Question, rarity: &HashMap<Term, f32>, evidence: &mut Evidence) {
    let said: HashSet<&str> = question.names.iter().map(Name::own).collect();
    let qualifiers: HashSet<&str> = question.names.iter().filter_map(Name::qualifier).collect();
    // The same name after other qualifiers says nothing new of a file.
    let mut strongest = BTreeMap::<(FileId, &str), f32>::new();
    for name in &question.names {
        weigh_module(view, name, evidence);
        let meant = meant(view, name, &said);
        let mut shares = BTreeMap::<FileId, f32>::new();
        for one in &meant {
            let share = shares.entry(one.file).or_default();
            *share = share.max(if view.role(one.file) == Role::Source { one.share } else { one.share / 4.0 });
        }
        let definers = shares.values().sum::<f32>();
        let rarity = rarity.get(&whole_term(name.own())).copied().unwrap_or_default();
        for Meant { file, symbol, share, is_qualified, is_exact } in meant {
            let likelihood = share / definers.max(1.0).powf(0.7);
            let best = strongest.entry((file, name.own())).or_default();
            *best = best.max(likelihood * rarity * (f32::from(name.is_code) + f32::from(name.is_in_title)));
            if question.is_lookup && is_exact && (is_qualified || question.names.len() == 1) {
                evidence.raise(file, Signal::LookedUp, share);
            }
            let of_use = match name.is_code {
                true if qualifiers.contains(name.own()) => 0.3,
                true => 1.0,
                false => 0.3 * rarity,
            };
            let (line, weight) = (symbol.line, likelihood.max(share / 2.0) * of_use);
            let is_sure = name.is_code && is_exact && definers.max(1.0) / share <= MOST_SURE_DEFINERS;
            evidence.marks.push(Mark { file, line, symbol: Some(symbol), weight, is_sure });
        }
    }
    strongest.into_iter().for_each(|((file, _), worth)| evidence.add(file, Signal::Defines, worth));
}

fn meant(view: &View, name: &Name, said: &HashSet<&str>) -> Vec<Meant> {
    let qualifier = name.qualifier();
    let one = |(file, segment, symbol): (FileId, &Segment, SymbolRow)| {
        let owner = segment.name(symbol).rsplit('.').nth(1).filter(|_| symbol.kind() != Kind::Section);
        let is_exact = segment.short_name(symbol) == name.own();
        let is_qualified = qualifier.is_some_and(|qualifier| match owner {
            Some(owner) => owner.eq_ignore_ascii_case(qualifier),
            None => split_extension(view.name(file)).0.rsplit('/').take(2).any(|name| name == qualifier),
        });
        let of_kind = match symbol.kind() {
            Kind::Type => 1.0,
            Kind::Function if owner.is_none() => 1.0,
            Kind::Function => 0.8,
            Kind::Value if owner.is_none() => 0.8,
            _ => 0.4,
        };
        let of_owner = match owner {
            _ if is_qualified => 8.0,
            Some(owner) if said.contains(owner) => 3.0,
            _ => 1.0,
        };
        let share = of_kind * of_owner * if is_exact { 1.0 } else { 0.3 };
        Meant { file, symbol, share, is_qualified: of_owner > 1.0, is_exact }
    };
    let mut meant: Vec<Meant> = view.namesakes(name.own()).map(one).collect();
    let most = meant.iter().map(|one| one.share).fold(1.0, f32::max);
    meant.iter_mut().for_each(|one| one.share /= most);
    meant
}

/// As in `shop.cart.total`, `shop::cart` or the frames of Java and Rust.
fn weigh_module(view: &View, name: &Name, evidence: &mut Evidence) {
    let endings = (0..name.parts.len() - 1).map(|first| name.parts[first..].join("/"));
    let Some(files) = endings.map(|ending| view.modules().ending_in(&ending)).find(|files| !files.is_empty()) else {
        return;
    };
    files.iter().for_each(|&(file, _)| evidence.raise(file, Signal::Module, 1.0 / files.len() as f32));
}
