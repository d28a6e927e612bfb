//! The repository map: the definitions that matter most, within a budget.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use emendo_syntax::Kind;
use foldhash::HashSet;

use crate::names::{name_under, split_extension, split_folder};
use crate::segment::SymbolRow;
use crate::view::Part;
use crate::words::{Lexicon, Term, definition_term, pieces, whole_term};
use crate::{FileId, Query, Role, View};

/// Names and paths take more tokens than prose does.
const BYTES_PER_TOKEN: usize = 3;
/// How much of its rank a file passes on to those that it refers to.
const DAMPING: f32 = 0.7;
const ROUNDS: usize = 12;
/// Uses of a name are counted up to so many.
const MOST_USES: usize = 200;

#[derive(Clone, Copy)]
pub struct MapRequest<'a> {
    /// `None` for all the workspace's folders.
    pub folder: Option<&'a Path>,
    pub tokens: usize,
    /// The files that the user is working on.
    pub focus: &'a [PathBuf],
    /// What the work is about.
    pub words: &'a str,
}

impl MapRequest<'_> {
    /// The size that suits most uses.
    pub const TOKENS: usize = 1000;
}

/// A file, or a definition in it, that could be shown.
struct Item {
    worth: f32,
    file: FileId,
    symbol: Option<SymbolRow>,
}

impl View {
    /// The folder's own folders with their numbers of files, then files under it with their definitions. It is empty
    /// if no file that `is_shown` lies there. Paths are spelt as `name` spells them.
    pub fn map(&self, request: MapRequest, name: &dyn Fn(&Path) -> String, is_shown: &dyn Fn(&Path) -> bool) -> String {
        let (mut room, mut map) = (request.tokens.saturating_mul(BYTES_PER_TOKEN), String::new());
        let (mut files, mut folders) = (Vec::new(), BTreeMap::<(usize, &str), usize>::new());
        for (shelf, root) in self.0.shelves.iter().map(|shelf| &shelf.origin).enumerate() {
            let start = match request.folder.filter(|folder| !root.starts_with(folder)) {
                None => String::new(),
                Some(folder) => match name_under(root, folder) {
                    Some(start) => start + "/",
                    None => continue,
                },
            };
            for file in self.files_from(shelf, &start) {
                let inner = self.name(file)[start.len()..].find('/').map(|end| &self.name(file)[..start.len() + end]);
                inner.inspect(|inner| *folders.entry((shelf, inner)).or_default() += 1);
                files.push((file, inner.is_none()));
            }
        }
        let spelt = |shelf: usize, folder: &str| {
            name(&self.0.shelves[shelf].origin.join(folder)).trim_end_matches('/').to_owned() + "/"
        };
        let mut folders: Vec<_> = folders.into_iter().collect();
        folders.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        for ((shelf, folder), count) in folders {
            let entry = format!("{} ({count}), ", spelt(shelf, folder));
            if map.len() + entry.len() > room / 4 {
                map += if room > 20 { "…, " } else { "" };
                break;
            }
            map += &entry;
        }
        if let Some(folders) = map.strip_suffix(", ") {
            map = format!("{folders}\n");
        }
        room = room.saturating_sub(map.len() + "…\n".len());

        let mut chosen = BTreeMap::<(usize, &str), BTreeMap<FileId, Vec<SymbolRow>>>::new();
        for Item { file, symbol, .. } in self.items(&files, request, is_shown) {
            let (shelf, (folder, file_name)) = (self.shelf(file), split_folder(self.name(file)));
            let known = chosen.get(&(shelf, folder));
            let shown = known.and_then(|files| files.get(&file));
            let cost = known.map_or_else(|| spelt(shelf, folder).len() + 1, |_| 0)
                + shown.map_or(file_name.len() + 3, |_| 0)
                + symbol.map_or(0, |symbol| self.label(file, symbol, shown.map_or(&[], |shown| shown)).len() + 4);
            if cost <= room {
                room -= cost;
                chosen.entry((shelf, folder)).or_default().entry(file).or_default().extend(symbol);
            }
        }
        let is_partial = chosen.values().map(BTreeMap::len).sum::<usize>() < files.len();
        for ((shelf, folder), files) in chosen {
            map += &(spelt(shelf, folder) + "\n");
            files.into_iter().for_each(|(file, symbols)| map += &self.line(file, symbols));
        }
        map + if is_partial { "…\n" } else { "" }
    }

    /// A member goes by its own name if its owner is shown.
    fn label(&self, file: FileId, symbol: SymbolRow, shown: &[SymbolRow]) -> &str {
        let segment = &self.row(file).0.segment;
        match self.owner_among(file, symbol, shown) {
            Some(_) => segment.short_name(symbol),
            None => segment.name(symbol),
        }
    }

    fn owner_among(&self, file: FileId, symbol: SymbolRow, shown: &[SymbolRow]) -> Option<usize> {
        let segment = &self.row(file).0.segment;
        let (owner, _) = segment.name(symbol).rsplit_once('.').filter(|_| symbol.kind() != Kind::Section)?;
        shown.iter().position(|shown| segment.name(*shown) == owner && !owner.contains('.'))
    }

    /// `  cart.py: Cart {add total}, checkout`
    fn line(&self, file: FileId, symbols: Vec<SymbolRow>) -> String {
        let mut groups = BTreeMap::<(u32, usize), Vec<(u32, &str)>>::new();
        for (index, &symbol) in symbols.iter().enumerate() {
            let owner = self.owner_among(file, symbol, &symbols);
            let (head, place) = (owner.unwrap_or(index), owner.map_or(0, |_| symbol.line));
            groups.entry((symbols[head].line, head)).or_default().push((place, self.label(file, symbol, &symbols)));
        }
        let group = |mut names: Vec<(u32, &str)>| {
            names.sort_unstable();
            let names: Vec<&str> = names.into_iter().map(|(_, name)| name).collect();
            if names.len() > 1 { format!("{} {{{}}}", names[0], names[1..].join(" ")) } else { names.concat() }
        };
        let groups: Vec<String> = groups.into_values().map(group).collect();
        let colon = if groups.is_empty() { "" } else { ": " };
        format!("  {}{colon}{}\n", split_folder(self.name(file)).1, groups.join(", "))
    }

    /// The worthiest first. Each of the `files` comes with whether it lies right in the folder.
    fn items(&self, files: &[(FileId, bool)], request: MapRequest, is_shown: &dyn Fn(&Path) -> bool) -> Vec<Item> {
        let ranks = self.ranks(request);
        let worth =
            |&(file, is_direct): &(FileId, bool)| (ranks[file.index()] * if is_direct { 3.0 } else { 1.0 }, file);
        let mut files: Vec<(f32, FileId)> = files.iter().map(worth).collect();
        files.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut lexicon, mut items, mut weighed) = (Lexicon::default(), Vec::new(), Vec::new());
        let asked: HashSet<Term> = lexicon.terms(request.words).into_iter().collect();
        // No more than these could fit, and only half as many with their definitions.
        let most = request.tokens / 6 + 1;
        let shown = files.into_iter().filter(|(_, file)| is_shown(&self.path(*file)));
        for (place, (rank, file)) in shown.take(most).enumerate() {
            // Ranks differ a thousandfold, and the first file must not take all the room.
            let worth = rank.sqrt();
            let (part, row) = self.row(file);
            let mut seen = HashSet::default();
            let symbols = part.segment.symbols(row).filter(|symbol| seen.insert(part.segment.name(*symbol)));
            let weigh = |symbol: SymbolRow| {
                let (name, short) = (part.segment.name(symbol), part.segment.short_name(symbol));
                let of_kind = match (symbol.kind(), name == short) {
                    // A constructor says nothing that its class does not.
                    (Kind::Function, false) if name.rsplit('.').nth(1) == Some(short) => return None,
                    (Kind::Type, true) => 1.0,
                    (Kind::Function, true) => 0.7,
                    (Kind::Function | Kind::Type, false) => 0.3,
                    (Kind::Value | Kind::Module, true) => 0.2,
                    (Kind::Section, _) if symbol.depth() < 2 && name.len() <= 60 => return Some((0.3, None, symbol)),
                    _ => return None,
                };
                let is_asked = !asked.is_empty() && lexicon.terms(short).iter().any(|term| asked.contains(term));
                let standing = if is_asked {
                    3.0
                } else if short.starts_with('_') {
                    0.1
                } else {
                    1.0
                };
                Some((of_kind * standing, Some(whole_term(short)), symbol))
            };
            let symbols = symbols.take(if place > most / 2 { 0 } else { MOST_USES });
            weighed.push((worth, file, symbols.filter_map(weigh).collect::<Vec<_>>()));
        }
        let names = weighed.iter().flat_map(|(.., symbols)| symbols).filter_map(|(_, term, _)| *term);
        let uses = self.gather(names, MOST_USES, Part::file_of_chunk);
        for (worth, file, symbols) in weighed {
            items.push(Item { worth: worth * 0.2, file, symbol: None });
            let segment = &self.row(file).0.segment;
            let by_use = |(weight, term, symbol): (f32, Option<Term>, SymbolRow)| {
                (weight * term.map_or(1.0, |term| renown(segment.short_name(symbol), uses[&term].len())), symbol)
            };
            let mut symbols: Vec<(f32, SymbolRow)> = symbols.into_iter().map(by_use).collect();
            symbols.sort_by(|a, b| b.0.total_cmp(&a.0));
            items.extend(symbols.into_iter().zip(2..).map(|((weight, symbol), place)| Item {
                worth: worth * weight * 2.0 / place as f32,
                file,
                symbol: Some(symbol),
            }));
        }
        items.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        items
    }

    /// PageRank over references, in which the reader starts mostly from what the user is working on.
    fn ranks(&self, request: MapRequest) -> Vec<f32> {
        let standing = |file: FileId| match self.role(file) {
            Role::Source => 1.0,
            Role::Document if split_extension(self.name(file)).0.eq_ignore_ascii_case("readme") => 1.0,
            Role::Other | Role::Document | Role::Data | Role::Example => 0.1,
            Role::Test => 0.05,
            Role::Vendored | Role::Translation | Role::Generated => 0.002,
        };
        let mut starts: Vec<f32> = self.files().map(standing).collect();
        let all: f32 = starts.iter().sum();
        let hits = self.search(Query { text: request.words, limit: 20, focus: request.focus });
        let found = hits.iter().zip(2..).map(|(hit, place)| (&hit.path, 1.0 / place as f32));
        for (path, share) in request.focus.iter().map(|path| (path, 1.0 / request.focus.len() as f32)).chain(found) {
            self.file(path).inspect(|file| starts[file.index()] += all * share);
        }
        let (references, mut ranks) = (self.references(), starts.clone());
        for _ in 0..ROUNDS {
            let mut next = starts.clone();
            for (rank, referred) in ranks.iter().zip(&references) {
                // A lone import is not given all.
                referred.iter().for_each(|file| next[file.index()] += DAMPING * rank / (referred.len() + 1) as f32);
            }
            ranks = next;
        }
        // What is borrowed or generated may be used everywhere, and is still not where the work is.
        self.files()
            .zip(ranks)
            .map(|(file, rank)| if self.role(file) > Role::Example { rank / 5.0 } else { rank })
            .collect()
    }

    /// What each file imports. Many languages need no import within a package, so a file that nothing imports counts
    /// as referred to by those that have the name of its main definition.
    fn references(&self) -> Vec<Vec<FileId>> {
        let graph = self.graph();
        let is_unimported =
            |file: &FileId| self.role(*file) == Role::Source && graph.importers[file.index()].is_empty();
        let mains = self.files().filter(is_unimported).filter_map(|file| Some((file, self.main_name(file)?)));
        let mut mains: Vec<(FileId, &str)> = mains.collect();
        let definer = |part: &Part, symbol| part.id(part.segment.symbol_row(symbol).file);
        let definers = self.gather(mains.iter().map(|(_, name)| definition_term(name)), usize::MAX, definer);
        let is_alone =
            |(file, name): &(FileId, &str)| definers[&definition_term(name)].iter().all(|definer| definer == file);
        mains.retain(is_alone);
        let mains: Vec<(FileId, Term)> = mains.into_iter().map(|(file, name)| (file, whole_term(name))).collect();
        let users = self.gather(mains.iter().map(|(_, term)| *term), usize::MAX, Part::file_of_chunk);
        let mut references = graph.imports.clone();
        for (file, term) in mains {
            // The chunks of one file come together.
            let users = users[&term].chunk_by(PartialEq::eq).map(|same| same[0]).filter(|&user| user != file);
            users.for_each(|user| references[user.index()].push(file));
        }
        references
    }

    /// That of the longest definition whose name is more than one word.
    fn main_name(&self, file: FileId) -> Option<&str> {
        let (Part { segment, .. }, row) = self.row(file);
        let is_telling = |symbol: &SymbolRow| {
            matches!(symbol.kind(), Kind::Type | Kind::Function) && pieces(segment.short_name(*symbol)).len() > 1
        };
        let main = segment.symbols(row).filter(is_telling).max_by_key(|it| it.last_line.saturating_sub(it.line))?;
        Some(segment.short_name(main))
    }
}

/// From 0 to 1: how widely a name is used. One plain word is used in other senses too.
fn renown(name: &str, uses: usize) -> f32 {
    let is_plain = pieces(name).len() < 2 && !name.starts_with(char::is_uppercase);
    (2.0 + uses as f32).ln() / (2.0 + MOST_USES as f32).ln() * if is_plain { 0.7 } else { 1.0 }
}
