//! The files and lines that a query names, in prose, in a compiler's message or in a stack trace.

use foldhash::HashMap;

use crate::names::split_folder;
use crate::words::{is_han, words};
use crate::{FileId, View};

/// What stands between a path and its line, in the traces of Python, PHP, C#, and all the others.
const LINE_MARKS: [&str; 10] = ["\", line ", " on line ", ":line ", ": line ", " line ", " 第 ", "第", ":", "(", "#l"];
const LONGEST_PATH: usize = 300;

/// A file that a text names.
pub struct Place {
    pub file: FileId,
    /// Where its name ends in the text.
    pub end: usize,
    pub(super) line: Option<u32>,
    /// 1 if no other file could be meant.
    pub(super) certainty: f32,
    /// How many frames of the workspace are nearer to the fault, if it has a line.
    pub(super) depth: usize,
}

struct Mention<'a> {
    folder: &'a str,
    line: Option<u32>,
    end: usize,
    /// Python lists the innermost frame last.
    is_python: bool,
    /// How much of a path it spells out at most, and the files of which it does.
    best: ((usize, usize, bool), Vec<FileId>),
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || "_-./@+".contains(c)
}

/// From what follows a path: `:12`, `", line 12` or `(12,3)`.
pub fn line_number(after: &str) -> Option<u32> {
    let mark =
        LINE_MARKS.iter().find(|mark| after.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark)))?;
    after[mark.len()..].split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

impl View {
    /// In the order in which the text names them.
    pub fn places(&self, text: &str) -> Vec<Place> {
        let text = text.to_ascii_lowercase().replace('\\', "/");
        let (mut mentions, mut by_name) = (Vec::new(), HashMap::<&str, Vec<usize>>::default());
        for end in words(&text).map(|word| word.end) {
            let (before, after) = (&text[text.ceil_char_boundary(end.saturating_sub(LONGEST_PATH))..end], &text[end..]);
            let goes_on = after.starts_with('/')
                || after.trim_start_matches(['.', '-']).starts_with(|c: char| c.is_ascii_alphanumeric());
            let path = &before[before.trim_end_matches(is_in_path).len()..];
            let (folder, name) = split_folder(path);
            if goes_on || !(path.contains(['.', '/', '@']) || name.ends_with("file")) {
                continue;
            }
            // Chinese has no space before a name, and may be part of it.
            let joints = name.char_indices().filter(|(_, c)| is_han(*c) || *c == '@').map(|(at, c)| at + c.len_utf8());
            for start in std::iter::once(0).chain(joints) {
                by_name.entry(&name[start..]).or_default().push(mentions.len());
            }
            let (line, is_python) = (line_number(after), after.starts_with(LINE_MARKS[0]));
            mentions.push(Mention { folder, line, end, is_python, best: Default::default() });
        }
        let mut lower = String::new();
        for file in self.files().take_while(|_| !by_name.is_empty()) {
            let (folder, name) = split_folder(self.name(file));
            name.clone_into(&mut lower);
            lower.make_ascii_lowercase();
            for &mention in by_name.get(lower.as_str()).into_iter().flatten() {
                mentions[mention].consider(file, folder, name);
            }
        }
        mentions.retain(|mention| !mention.best.1.is_empty());
        let frames = mentions.iter().filter(|mention| mention.line.is_some()).count();
        let (mut places, mut before) = (Vec::new(), 0);
        for Mention { line, end, is_python, best: (_, files), .. } in mentions {
            let depth = if is_python && line.is_some() { frames - before - 1 } else { before };
            let certainty = 1.0 / files.len() as f32;
            places.extend(files.into_iter().map(|file| Place { file, end, line, certainty, depth }));
            before += usize::from(line.is_some());
        }
        places
    }
}

impl Mention<'_> {
    fn consider(&mut self, file: FileId, folder: &str, name: &str) {
        let names = |path| str::rsplit(path, '/').filter(|name| !matches!(*name, "" | "." | ".."));
        let is_same = |(given, own): &(&str, &str)| {
            given.eq_ignore_ascii_case(own) || given.rsplit(|c| is_han(c) || c == '@').next() == Some(own)
        };
        let shared = names(self.folder).zip(names(folder)).take_while(is_same).count();
        let is_whole = shared == names(folder).count();
        // `/usr/lib/json/decoder.py` is not `audio/decoder.py`, but an installed `shop/cart.py` is `src/shop/cart.py`.
        if shared == 0 && !is_whole && names(self.folder).next().is_some() {
            return;
        }
        let rank = (name.len(), shared, is_whole);
        if rank > self.best.0 {
            self.best = (rank, Vec::new());
        }
        if rank == self.best.0 {
            self.best.1.push(file);
        }
    }
}
