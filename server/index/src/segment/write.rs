//! Makes a segment from texts.

use std::path::Path;

use emendo_syntax::{Kind, Symbol, Tags};
use parking_lot::Mutex;

use super::{ChunkRow, FORMAT, FileRow, HEADER_BYTES, KINDS, SymbolRow, TABLES, Table, TermRow, halves, letters};
use crate::chunks::{Chunk, chunks, content_hash};
use crate::names::split_extension;
use crate::role::is_minified;
use crate::source::{Listed, Text};
use crate::words::{Field, Lexicon, Term, definition_term, hash, phrases, words};
use crate::{Role, imports};

/// How many times over the words of a definition's or a section's name count in it.
const NAME_WEIGHT: usize = 2;
const LONGEST_NAME: usize = 300;
const LARGE_BYTES: usize = 512 << 10;

/// Threads take turns with large texts, whose trees would add up.
static LARGE_PARSE: Mutex<()> = Mutex::new(());

#[derive(Default)]
pub(crate) struct Writer {
    tables: [Vec<u8>; TABLES],
    /// Each term, what holds it, and how often.
    postings: Vec<(Term, u32, u32)>,
    lexicon: Lexicon,
}

impl Writer {
    /// A file with no text is noted too, so that it is not read again.
    pub fn add(&mut self, listed: &Listed, text: Option<&Text>) {
        let (path_start, path_end) = self.append(Table::Paths, &listed.name);
        let (stamp_low, stamp_high) = halves(listed.stamp);
        let (bytes, role) = (listed.bytes, u32::MAX);
        let mut row = FileRow { path_start, path_end, stamp_low, stamp_high, bytes, role, ..FileRow::default() };
        if let Some(text) = text {
            self.add_text(&mut row, &listed.name, text);
        }
        row.write(&mut self.tables[Table::Files as usize]);
    }

    fn add_text(&mut self, row: &mut FileRow, name: &str, Text { text, is_cut, read_as }: &Text) {
        let (file, role) = (self.count(Table::Files, FileRow::BYTES), Role::of(read_as.unwrap_or(name), text));
        let is_parsed = !is_cut && (role != Role::Generated || !is_minified(text));
        // A panic costs one file its definitions, and not the workspace its index.
        let parse = || {
            let _turn = (text.len() > LARGE_BYTES).then(|| LARGE_PARSE.lock());
            std::panic::catch_unwind(|| emendo_syntax::tags(Path::new(read_as.unwrap_or(name)), text))
        };
        let tags = is_parsed.then(parse).and_then(|parsed| parsed.ok()?);
        let Tags { symbols, mut imports } = tags.unwrap_or_default();
        imports.extend(imports::beyond_the_grammar(name, text));
        (row.role, row.is_cut) = (role as u32, u32::from(*is_cut));
        (row.imports_start, row.imports_end) = self.append(Table::Strings, &imports.join("\n"));
        row.first_symbol = self.count(Table::Symbols, SymbolRow::BYTES);
        row.symbols_end = row.first_symbol + symbols.len() as u32;
        symbols.iter().for_each(|symbol| self.add_symbol(file, symbol));

        let mut path_terms = self.lexicon.terms(split_extension(name).0);
        path_terms.iter_mut().for_each(|term| *term = Field::Path.of(*term));
        self.post(&mut path_terms, file);

        row.first_chunk = self.count(Table::Chunks, ChunkRow::BYTES);
        let (mut terms, mut wholes) = (Vec::new(), Vec::new());
        for Chunk { lines, bytes, symbol } in chunks(text, &symbols) {
            let text = &text[bytes];
            terms.clear();
            wholes.clear();
            wholes.extend(words(text).map(|word| self.lexicon.add(&text[word], &mut terms)));
            if terms.is_empty() {
                continue;
            }
            let owner = symbol.map(|symbol| &symbols[symbol]);
            if let Some(owner) = owner {
                let named = self.lexicon.terms(shortened(&owner.name));
                let has_name = (lines.start + 1..=lines.end).contains(&(owner.line as usize));
                (0..if has_name { NAME_WEIGHT } else { 1 }).for_each(|_| terms.extend(&named));
            }
            let (hash_low, hash_high) = halves(content_hash(owner.map_or("", |owner| &owner.name), text.lines()));
            let chunk = ChunkRow {
                file,
                terms: terms.len() as u32,
                first_line: lines.start as u32 + 1,
                last_line: lines.end as u32,
                symbol: symbol.map_or(0, |symbol| row.first_symbol + symbol as u32 + 1),
                hash_low,
                hash_high,
            };
            (row.chunks, row.terms) = (row.chunks + 1, row.terms + chunk.terms);
            if role == Role::Source {
                terms.extend(phrases(&wholes));
            }
            self.post(&mut terms, self.count(Table::Chunks, ChunkRow::BYTES));
            chunk.write(&mut self.tables[Table::Chunks as usize]);
        }
    }

    fn add_symbol(&mut self, file: u32, symbol: &Symbol) {
        let short = symbol.short_name();
        self.postings.push((definition_term(short), self.count(Table::Symbols, SymbolRow::BYTES), 1));
        let (name_start, name_end) = self.append(Table::Strings, &symbol.name);
        let kind = KINDS.iter().position(|&kind: &Kind| kind == symbol.kind).unwrap_or_default() as u32;
        let row = SymbolRow {
            file,
            name_start,
            short_start: name_end - short.len() as u32,
            name_end,
            letters: letters(&symbol.name),
            kind_and_depth: kind << 8 | u32::from(symbol.depth),
            start: symbol.range.start as u32,
            end: symbol.range.end as u32,
            line: symbol.line,
            last_line: symbol.last_line,
        };
        row.write(&mut self.tables[Table::Symbols as usize]);
    }

    fn post(&mut self, terms: &mut [Term], holder: u32) {
        terms.sort_unstable();
        self.postings.extend(terms.chunk_by(|a, b| a == b).map(|same| (same[0], holder, same.len() as u32)));
    }

    fn count(&self, table: Table, row_bytes: usize) -> u32 {
        (self.tables[table as usize].len() / row_bytes) as u32
    }

    fn append(&mut self, table: Table, text: &str) -> (u32, u32) {
        let table = &mut self.tables[table as usize];
        table.extend_from_slice(text.as_bytes());
        ((table.len() - text.len()) as u32, table.len() as u32)
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.postings.sort_unstable();
        for same in self.postings.chunk_by(|a, b| a.0 == b.0) {
            let (postings, mut last) = (&mut self.tables[Table::Postings as usize], 0);
            for &(_, holder, times) in same {
                write_number(postings, (holder - last) << 1 | u32::from(times > 1));
                if times > 1 {
                    write_number(postings, times);
                }
                last = holder;
            }
            let ((low, high), postings_end) = (halves(same[0].0), postings.len() as u32);
            TermRow { low, high, postings_end }.write(&mut self.tables[Table::Terms as usize]);
        }
        let mut bytes = [hash(FORMAT.as_bytes()).to_le_bytes(), [0; 8]].concat();
        let mut end = HEADER_BYTES;
        for table in &self.tables {
            end += table.len();
            bytes.extend((end as u64).to_le_bytes());
        }
        self.tables.iter().for_each(|table| bytes.extend_from_slice(table));
        let checksum = hash(&bytes[16..]);
        bytes[8..16].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }
}

fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_NAME)]
}

fn write_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
