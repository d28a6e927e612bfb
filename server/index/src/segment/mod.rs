//! A segment: the index of some files, which is never changed, and is read where it lies.
//!
//! After a header come tables of little-endian `u32` rows, then postings and strings. Damaged bytes give wrong answers
//! until [`Segment::is_intact`] is asked, but never a panic.

mod write;

use std::fs::File;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::OnceLock;

use emendo_syntax::{Kind, Symbol};
use memmap2::Mmap;

use crate::Role;
use crate::words::{Term, hash};
pub(crate) use write::Writer;

/// Change it with the layout, or with what is made of a text.
const FORMAT: &str = concat!("4 ", env!("CARGO_PKG_VERSION"));
const KINDS: [Kind; 7] =
    [Kind::Function, Kind::Type, Kind::Implementation, Kind::Module, Kind::Value, Kind::Section, Kind::Key];

#[derive(Clone, Copy)]
enum Table {
    Files,
    Paths,
    Symbols,
    Chunks,
    Terms,
    Postings,
    Strings,
}

const TABLES: usize = Table::Strings as usize + 1;
/// The hash of the format, the checksum, and where each table ends.
const HEADER_BYTES: usize = 8 * (2 + TABLES);

macro_rules! row {
    ($(#[$about:meta])* $name:ident { $($(#[$field_about:meta])* $field:ident),* $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Default)]
        pub(crate) struct $name {
            $($(#[$field_about])* pub $field: u32),*
        }

        impl $name {
            const BYTES: usize = size_of::<Self>();

            fn read(table: &[u8], index: u32) -> Self {
                let start = index as usize * Self::BYTES;
                let Some(row) = table.get(start..start + Self::BYTES) else { return Self::default() };
                let mut numbers = row.as_chunks().0.iter();
                Self { $($field: numbers.next().map_or(0, |bytes| u32::from_le_bytes(*bytes))),* }
            }

            fn write(self, table: &mut Vec<u8>) {
                $(table.extend_from_slice(&self.$field.to_le_bytes());)*
            }
        }
    };
}

row!(FileRow {
    path_start,
    path_end,
    stamp_low,
    stamp_high,
    bytes,
    /// Past the last role, if it is not text.
    role,
    /// 1 if only its start was read.
    is_cut,
    imports_start,
    imports_end,
    first_symbol,
    symbols_end,
    first_chunk,
    chunks,
    terms,
});
row!(SymbolRow {
    file,
    name_start,
    /// Where its own name starts, after what qualifies it.
    short_start,
    name_end,
    /// See [`letters`].
    letters,
    kind_and_depth,
    start,
    end,
    line,
    last_line,
});
row!(ChunkRow {
    file,
    terms,
    /// Counted from 1.
    first_line,
    last_line,
    /// Counted from 1, or 0 for none.
    symbol,
    hash_low,
    hash_high,
});
row!(
    /// In order of their hashes.
    TermRow { low, high, postings_end }
);

enum Bytes {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(bytes) => bytes,
            Self::Owned(bytes) => bytes,
        }
    }
}

pub(crate) struct Segment {
    bytes: Bytes,
    tables: [Range<usize>; TABLES],
    is_intact: OnceLock<bool>,
}

fn joined(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn term_of(row: &[u8; TermRow::BYTES]) -> Term {
    u64::from_le_bytes(row.as_chunks().0[0])
}

fn halves(number: u64) -> (u32, u32) {
    (number as u32, (number >> 32) as u32)
}

/// A bit for each letter that a name has, in either case.
pub(crate) fn letters(name: &str) -> u32 {
    name.bytes().filter(u8::is_ascii_alphabetic).fold(0, |bits, letter| bits | 1 << (letter & 31))
}

impl FileRow {
    pub fn stamp(self) -> u64 {
        joined(self.stamp_low, self.stamp_high)
    }

    pub fn role(self) -> Option<Role> {
        Role::ALL.get(self.role as usize).copied()
    }
}

impl SymbolRow {
    pub fn kind(self) -> Kind {
        KINDS[(self.kind_and_depth >> 8) as usize % KINDS.len()]
    }

    pub fn depth(self) -> u8 {
        self.kind_and_depth as u8
    }
}

impl ChunkRow {
    pub fn hash(self) -> u64 {
        joined(self.hash_low, self.hash_high)
    }
}

impl Segment {
    /// `None` if it is missing, cut short, or of another version.
    pub fn open(path: &Path) -> Option<Segment> {
        // SAFETY: a segment is written once under a new name, in a folder that only its owner can enter.
        Segment::of(Bytes::Mapped(unsafe { Mmap::map(&File::open(path).ok()?) }.ok()?))
    }

    pub fn new(bytes: Vec<u8>) -> Option<Segment> {
        Segment::of(Bytes::Owned(bytes))
    }

    fn of(bytes: Bytes) -> Option<Segment> {
        let header = bytes.get(..HEADER_BYTES)?.as_chunks().0;
        let number = |index: usize| u64::from_le_bytes(header[index]);
        let end = |table: usize| number(2 + table) as usize;
        let tables = std::array::from_fn(|table| table.checked_sub(1).map_or(HEADER_BYTES, end)..end(table));
        let is_whole = end(TABLES - 1) == bytes.len() && tables.iter().all(|table| table.start <= table.end);
        let is_usable = is_whole && number(0) == hash(FORMAT.as_bytes());
        is_usable.then(|| Segment { bytes, tables, is_intact: OnceLock::new() })
    }

    /// Reads all of it, the first time.
    pub fn is_intact(&self) -> bool {
        *self.is_intact.get_or_init(|| {
            let is_intact = self.bytes[8..16] == hash(&self.bytes[16..]).to_le_bytes();
            // Otherwise the whole index would stay in this process's memory, though a query reads little of it.
            #[cfg(unix)]
            if let Bytes::Mapped(bytes) = &self.bytes {
                // SAFETY: the pages are a file's that never changes, and come back the same when they are read.
                let _ = unsafe { bytes.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
            }
            is_intact
        })
    }

    fn table(&self, table: Table) -> &[u8] {
        &self.bytes[self.tables[table as usize].clone()]
    }

    fn slice(&self, table: Table, start: u32, end: u32) -> &[u8] {
        self.table(table).get(start as usize..end as usize).unwrap_or_default()
    }

    fn string(&self, table: Table, start: u32, end: u32) -> &str {
        str::from_utf8(self.slice(table, start, end)).unwrap_or_default()
    }

    pub fn files(&self) -> impl Iterator<Item = (u32, FileRow)> {
        (0..(self.table(Table::Files).len() / FileRow::BYTES) as u32).map(|index| (index, self.file(index)))
    }

    pub fn file(&self, index: u32) -> FileRow {
        FileRow::read(self.table(Table::Files), index)
    }

    pub fn path(&self, file: FileRow) -> &str {
        self.string(Table::Paths, file.path_start, file.path_end)
    }

    pub fn imports(&self, file: FileRow) -> impl Iterator<Item = &str> {
        self.string(Table::Strings, file.imports_start, file.imports_end).lines()
    }

    pub fn symbol_count(&self) -> u32 {
        (self.table(Table::Symbols).len() / SymbolRow::BYTES) as u32
    }

    pub fn symbols(&self, file: FileRow) -> impl Iterator<Item = SymbolRow> {
        (file.first_symbol..file.symbols_end.min(self.symbol_count())).map(|index| self.symbol_row(index))
    }

    pub fn symbol_row(&self, index: u32) -> SymbolRow {
        SymbolRow::read(self.table(Table::Symbols), index)
    }

    pub fn name(&self, symbol: SymbolRow) -> &str {
        self.string(Table::Strings, symbol.name_start, symbol.name_end)
    }

    pub fn short_name(&self, symbol: SymbolRow) -> &str {
        self.string(Table::Strings, symbol.short_start, symbol.name_end)
    }

    pub fn symbol(&self, row: SymbolRow) -> Symbol {
        Symbol {
            name: self.name(row).to_owned(),
            kind: row.kind(),
            depth: row.depth(),
            range: row.start as usize..row.end as usize,
            line: row.line,
            last_line: row.last_line,
        }
    }

    pub fn chunk_count(&self) -> u32 {
        (self.table(Table::Chunks).len() / ChunkRow::BYTES) as u32
    }

    pub fn chunks(&self, file: FileRow) -> impl Iterator<Item = (u32, ChunkRow)> {
        (file.first_chunk..self.chunk_count()).take(file.chunks as usize).map(|index| (index, self.chunk(index)))
    }

    /// The definition or section that it is part of.
    pub fn owner(&self, chunk: ChunkRow) -> Option<SymbolRow> {
        Some(self.symbol_row(chunk.symbol.checked_sub(1)?))
    }

    pub fn chunk(&self, index: u32) -> ChunkRow {
        ChunkRow::read(self.table(Table::Chunks), index)
    }

    /// In order, each chunk, file or symbol that has the term, and how often.
    pub fn postings(&self, term: Term) -> impl Iterator<Item = (u32, u32)> {
        self.postings_at(self.term_rows().binary_search_by_key(&term, term_of).ok())
    }

    /// Those of the sorted `terms` that it has, by their places there, each with its postings. It makes one pass, so
    /// even very many terms cost no more than the segment's size.
    pub fn postings_of(&self, terms: &[Term]) -> impl Iterator<Item = (usize, impl Iterator<Item = (u32, u32)>)> {
        let (rows, mut row) = (self.term_rows(), 0);
        terms.iter().enumerate().filter_map(move |(place, &term)| {
            let (rest, mut reach) = (&rows[row..], 1);
            while rest.get(reach).is_some_and(|row| term_of(row) < term) {
                reach *= 2;
            }
            row += rest[..reach.min(rest.len())].partition_point(|row| term_of(row) < term);
            (term_of(rows.get(row)?) == term).then(|| (place, self.postings_at(Some(row))))
        })
    }

    fn term_rows(&self) -> &[[u8; TermRow::BYTES]] {
        self.table(Table::Terms).as_chunks().0
    }

    fn postings_at(&self, row: Option<usize>) -> impl Iterator<Item = (u32, u32)> {
        let end = |row: usize| TermRow::read(self.table(Table::Terms), row as u32).postings_end;
        let slice = |row: usize| self.slice(Table::Postings, row.checked_sub(1).map_or(0, end), end(row));
        let mut bytes = row.map(slice).unwrap_or_default().iter();
        let mut number = move || {
            let mut number = 0u32;
            for shift in [0, 7, 14, 21, 28] {
                let byte = bytes.next()?;
                number |= u32::from(byte & 0x7f) << shift;
                if byte & 0x80 == 0 {
                    return Some(number);
                }
            }
            None
        };
        let mut holder = 0u32;
        std::iter::from_fn(move || {
            let step = number()?;
            holder = holder.wrapping_add(step >> 1);
            Some((holder, if step & 1 == 0 { 1 } else { number()? }))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Listed, Text};
    use crate::words::whole_term;

    #[test]
    fn terms_looked_up_together_have_the_postings_that_each_has_alone() {
        let (mut random, mut writer) = (fastrand::Rng::with_seed(1), Writer::default());
        let mut words = |count| (0..count).map(|_| format!("w{}", random.u16(..900))).collect::<Vec<_>>();
        for name in ["a", "b", "c"] {
            writer.add(&Listed::new(name.into(), 0, 1), Some(&Text::new(words(200).join("\n"))));
        }
        let segment = Segment::new(writer.finish()).unwrap();
        for count in [0, 1, 2, 30, 5000] {
            let mut terms: Vec<Term> = words(count).iter().map(|word| whole_term(word)).chain([0, Term::MAX]).collect();
            terms.sort_unstable();
            let alone = terms.iter().map(|&term| segment.postings(term).collect::<Vec<_>>()).enumerate();
            let alone: Vec<_> = alone.filter(|(_, postings)| !postings.is_empty()).collect();
            let together = segment.postings_of(&terms).map(|(place, postings)| (place, postings.collect::<Vec<_>>()));
            assert_eq!(together.collect::<Vec<_>>(), alone);
        }
    }
}
