//! The index at one moment: the segments of every folder, and the unsaved buffers over them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use emendo_syntax::{Kind, Symbol};
use foldhash::{HashMap, HashSet};

use crate::Role;
use crate::imports::{Graph, Modules};
use crate::names::{name_under, path_under};
use crate::segment::{FileRow, Segment, SymbolRow};
use crate::shelf::{Held, Shelf};
use crate::words::{Term, definition_term, han_pieces, is_han, whole_term, words};

/// The index at one moment, with unsaved buffers. It leaves out ignored and secret files.
#[derive(Clone)]
pub struct View(pub(crate) Arc<Contents>);

/// A file, within one [`View`]. They are in order of their paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(crate) u32);

pub(crate) struct Contents {
    pub shelves: Vec<Shelf>,
    pub unsaved: Vec<Unsaved>,
    pub parts: Vec<Part>,
    /// Each one's part, and its number there.
    files: Vec<(u32, u32)>,
    pub chunks: usize,
    pub terms: usize,
    /// Why a workspace folder is not in it.
    pub gaps: Vec<String>,
    pub modules: OnceLock<Modules>,
    pub graph: OnceLock<Graph>,
}

/// A buffer, as a segment of one file.
#[derive(Clone)]
pub(crate) struct Unsaved {
    pub shelf: usize,
    pub held: Held,
}

pub(crate) struct Part {
    pub shelf: usize,
    pub segment: Arc<Segment>,
    /// By their numbers in the segment.
    files: Vec<Option<FileId>>,
}

impl Part {
    /// `None` if the file no longer counts.
    pub fn id(&self, file: u32) -> Option<FileId> {
        *self.files.get(file as usize)?
    }

    pub fn file_of_chunk(&self, chunk: u32) -> Option<FileId> {
        self.id(self.segment.chunk(chunk).file)
    }
}

impl FileId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The innermost folder that holds the path.
pub(crate) fn shelf_of(shelves: &[Shelf], path: &Path) -> Option<usize> {
    let holders = shelves.iter().enumerate().filter(|(_, shelf)| path.starts_with(&shelf.origin));
    holders.max_by_key(|(_, shelf)| shelf.origin.as_os_str().len()).map(|(index, _)| index)
}

impl Default for View {
    fn default() -> View {
        View::new(Vec::new(), Vec::new(), Vec::new())
    }
}

impl View {
    pub(crate) fn new(shelves: Vec<Shelf>, unsaved: Vec<Unsaved>, gaps: Vec<String>) -> View {
        let (mut parts, mut files, mut chunks, mut terms) = (Vec::new(), Vec::new(), 0, 0);
        for (index, shelf) in shelves.iter().enumerate() {
            let inner = shelves.iter().filter_map(|inner| name_under(&shelf.origin, &inner.origin));
            let inner: Vec<String> = inner.filter(|name| !name.is_empty()).map(|name| name + "/").collect();
            let buffers = unsaved.iter().filter(|unsaved| unsaved.shelf == index).map(|unsaved| &unsaved.held);
            let mut found = Vec::new();
            for held in buffers.chain(&shelf.held) {
                let Held { segment, .. } = held;
                for (file, row) in segment.files().filter(|(file, row)| row.role().is_some() && held.is_live(*file)) {
                    found.push((segment.path(row), parts.len() as u32, file, row.chunks, row.terms));
                }
                parts.push(Part { shelf: index, segment: segment.clone(), files: vec![None; segment.files().count()] });
            }
            found.retain(|(name, ..)| inner.iter().all(|inner| !name.starts_with(inner)));
            // A buffer comes before its file, and so hides it.
            found.sort_by_key(|(name, ..)| *name);
            found.dedup_by_key(|(name, ..)| *name);
            for (_, part, file, its_chunks, its_terms) in found {
                parts[part as usize].files[file as usize] = Some(FileId(files.len() as u32));
                files.push((part, file));
                (chunks, terms) = (chunks + its_chunks as usize, terms + its_terms as usize);
            }
        }
        let (modules, graph) = Default::default();
        View(Arc::new(Contents { shelves, unsaved, parts, files, chunks, terms, gaps, modules, graph }))
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.0.files.len() as u32).map(FileId)
    }

    /// For the user: why a workspace folder is left out, if one is.
    pub fn gaps(&self) -> &[String] {
        &self.0.gaps
    }

    pub(crate) fn row(&self, file: FileId) -> (&Part, FileRow) {
        let (part, file) = self.0.files[file.index()];
        let part = &self.0.parts[part as usize];
        (part, part.segment.file(file))
    }

    /// From its own workspace folder, with forward slashes.
    pub fn name(&self, file: FileId) -> &str {
        let (part, row) = self.row(file);
        part.segment.path(row)
    }

    pub(crate) fn part(&self, file: FileId) -> usize {
        self.0.files[file.index()].0 as usize
    }

    pub(crate) fn shelf(&self, file: FileId) -> usize {
        self.0.parts[self.part(file)].shelf
    }

    pub fn path(&self, file: FileId) -> PathBuf {
        path_under(&self.0.shelves[self.shelf(file)].origin, self.name(file))
    }

    pub fn role(&self, file: FileId) -> Role {
        self.row(file).1.role().unwrap_or(Role::Other)
    }

    pub fn file(&self, path: &Path) -> Option<FileId> {
        let shelf = shelf_of(&self.0.shelves, path)?;
        self.file_named(shelf, &name_under(&self.0.shelves[shelf].origin, path)?)
    }

    pub(crate) fn file_named(&self, shelf: usize, name: &str) -> Option<FileId> {
        self.files_from(shelf, name).next().filter(|&file| self.name(file) == name)
    }

    /// Those whose names start so.
    pub(crate) fn files_from(&self, shelf: usize, start: &str) -> impl Iterator<Item = FileId> {
        let first = self.0.files.partition_point(|&(part, file)| {
            let Part { shelf: its_shelf, segment, .. } = &self.0.parts[part as usize];
            (*its_shelf, segment.path(segment.file(file))) < (shelf, start)
        });
        let rest = (first as u32..self.0.files.len() as u32).map(FileId);
        rest.take_while(move |&file| self.shelf(file) == shelf && self.name(file).starts_with(start))
    }

    pub fn symbols(&self, file: FileId) -> Vec<Symbol> {
        let (Part { segment, .. }, row) = self.row(file);
        segment.symbols(row).map(|symbol| segment.symbol(symbol)).collect()
    }

    /// Whether nothing had changed when the later of the two was asked for.
    pub fn is(&self, other: &View) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn symbol_count(&self) -> usize {
        self.files().map(|file| self.row(file).1).map(|row| (row.first_symbol..row.symbols_end).len()).sum()
    }

    /// Those whose qualified name is `name`, or ends in a dot and `name`.
    pub fn definitions(&self, name: &str) -> Vec<(FileId, Symbol)> {
        // A heading is not qualified, whatever dots it has.
        let shorts = [name.rsplit_once('.').map(|(_, short)| short), Some(name)];
        let is_meant = |(_, segment, row): &(FileId, &Segment, SymbolRow)| {
            let rest = segment.name(*row).strip_suffix(name);
            rest.is_some_and(|rest| rest.is_empty() || (rest.ends_with('.') && row.kind() != Kind::Section))
        };
        let found = shorts.into_iter().flatten().flat_map(|short| self.namesakes(short)).filter(is_meant);
        let mut found: Vec<_> = found.map(|(file, segment, row)| (file, segment.symbol(row))).collect();
        found.sort_by_key(|(file, symbol)| (*file, symbol.line));
        found
    }

    /// The symbols whose own name is this, in any letter case.
    pub(crate) fn namesakes(&self, short: &str) -> impl Iterator<Item = (FileId, &Segment, SymbolRow)> + use<'_> {
        let term = definition_term(short);
        self.0.parts.iter().flat_map(move |part| {
            let rows = part.segment.postings(term).map(|(symbol, _)| part.segment.symbol_row(symbol));
            rows.filter_map(|row| Some((part.id(row.file)?, &*part.segment, row)))
        })
    }

    /// Every file that has this identifier anywhere, and perhaps a few that do not.
    pub fn files_with(&self, identifier: &str) -> Vec<FileId> {
        let terms = words(identifier).map(|word| &identifier[word]).flat_map(|word| match word.starts_with(is_han) {
            true => han_pieces(word).map(whole_term).collect(),
            false => vec![whole_term(word)],
        });
        let holders = terms.map(|term| self.holders(term).collect::<HashSet<FileId>>());
        let Some(holders) = holders.reduce(|a, b| &a & &b) else { return self.files().collect() };
        self.files().filter(|&file| holders.contains(&file) || self.row(file).1.is_cut == 1).collect()
    }

    /// How many have it.
    pub fn files_with_term(&self, term: Term) -> usize {
        self.holders(term).collect::<HashSet<FileId>>().len()
    }

    /// For each of many terms, what `found` makes of its first postings, up to `most` results.
    pub(crate) fn gather<T>(
        &self,
        terms: impl Iterator<Item = Term>,
        most: usize,
        found: impl Fn(&Part, u32) -> Option<T>,
    ) -> HashMap<Term, Vec<T>> {
        let mut terms: Vec<Term> = terms.collect();
        terms.sort_unstable();
        terms.dedup();
        let mut lists: Vec<Vec<T>> = terms.iter().map(|_| Vec::new()).collect();
        for part in &self.0.parts {
            for (place, postings) in part.segment.postings_of(&terms) {
                let room = most - lists[place].len();
                lists[place].extend(postings.filter_map(|(holder, _)| found(part, holder)).take(room));
            }
        }
        terms.into_iter().zip(lists).collect()
    }

    /// The file of each chunk that has the term.
    fn holders(&self, term: Term) -> impl Iterator<Item = FileId> {
        let parts = self.0.parts.iter();
        parts.flat_map(move |part| part.segment.postings(term).filter_map(|(chunk, _)| part.file_of_chunk(chunk)))
    }
}
