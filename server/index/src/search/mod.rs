//! One ranked search over code and documents. Files are ranked by a weighted sum of signals, and then the places in
//! the best of them.

mod evidence;
mod excerpt;
mod hits;
mod names;
mod places;
mod question;
mod text;

use std::path::PathBuf;

use self::evidence::{Evidence, Mark, Signal};
pub use self::excerpt::excerpt;
pub use self::places::{Place, line_number};
use self::question::Question;
use crate::{Role, View};

/// How much more a path, or a trace's innermost frame, counts in a query that is little else.
const EMPHASIS: f32 = 4.0;
/// So many of the best files lend weight to what they import.
const LENDERS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    pub text: &'a str,
    pub limit: usize,
    /// What the user is working on.
    pub focus: &'a [PathBuf],
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub path: PathBuf,
    /// Counted from 1.
    pub line: u32,
    pub last_line: u32,
    /// The definition or section. Empty for text outside any.
    pub name: String,
    /// The line in it that the query gives by number, as a stack trace does.
    pub named_line: Option<u32>,
    pub score: f32,
    /// The query names this symbol or path, or holds rare words of it, so it is worth sending unasked.
    pub is_strong: bool,
}

/// What is known beyond the query's text.
#[derive(Default)]
pub(crate) struct Leaning {
    /// Chunks whose meaning is near: the part, the chunk, and how near, up to 1.
    pub near: Vec<(usize, u32, f32)>,
    /// Kinds of file that count in full.
    pub roles: &'static [Role],
}

impl View {
    /// The best first. It asks no model.
    pub fn search(&self, query: Query) -> Vec<Hit> {
        self.search_leaning(query, &Leaning::default())
    }

    pub(crate) fn search_leaning(&self, query: Query, leaning: &Leaning) -> Vec<Hit> {
        let text = question::shortened(query.text);
        let question = Question::new(&text);
        if question.terms.is_empty() {
            return Vec::new();
        }
        let mut evidence = Evidence::new(self);
        let mut matches = text::weigh(self, &question, &mut evidence);
        names::weigh(self, &question, &matches.rarity, &mut evidence);
        self.weigh_places(&text, &question, &mut evidence);
        let best_by_words = matches.best();
        for &(part, chunk, nearness) in &leaning.near {
            if let Some(file) = self.0.parts[part].file_of_chunk(chunk) {
                evidence.raise(file, Signal::Meaning, nearness);
                matches.chunks[part][chunk as usize].score += nearness * best_by_words;
            }
        }
        // These only help a file that matches.
        let mut found: Vec<_> =
            evidence.ranked(self, &question, leaning.roles).into_iter().map(|(file, _)| file).collect();
        let lenders: Vec<_> = found.iter().take(LENDERS).map(|&file| self.imports(file)).collect();
        found.sort_unstable();
        for (imports, place) in lenders.iter().zip(1..) {
            for &file in imports.iter().filter(|file| found.binary_search(file).is_ok()) {
                evidence.add(file, Signal::Imported, 1.0 / (place as f32 * (imports.len() as f32).sqrt()));
            }
        }
        for file in
            query.focus.iter().filter_map(|path| self.file(path)).filter(|file| found.binary_search(file).is_ok())
        {
            evidence.raise(file, Signal::Focus, 1.0);
        }

        evidence.marks.sort_by_key(|mark| (mark.file, mark.line));
        let (best, mut hits) = (matches.best(), Vec::new());
        for (file, score) in evidence.ranked(self, &question, leaning.roles).into_iter().take(query.limit) {
            let marks = &evidence.marks[evidence.marks.partition_point(|mark| mark.file < file)..];
            let marks = &marks[..marks.partition_point(|mark| mark.file == file)];
            let in_file = hits::hits_in(self, file, &matches.chunks[self.part(file)], best, marks);
            hits.extend(in_file.into_iter().take(query.limit).map(|hit| Hit { score: hit.score * score, ..hit }));
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(query.limit);
        hits
    }

    fn weigh_places(&self, text: &str, question: &Question, evidence: &mut Evidence) {
        let places = self.places(text);
        let frames: f32 = places.iter().filter(|place| place.line.is_some()).map(|place| place.certainty).sum();
        let is_trace = 3.0 * frames >= text.lines().filter(|line| !line.trim().is_empty()).count() as f32;
        let emphasis = if question.is_short || is_trace { EMPHASIS } else { 1.0 };
        for Place { file, line, certainty, depth, .. } in places {
            let emphasis = if depth == 0 || line.is_none() { emphasis } else { 1.0 };
            let weight = line.map_or(0.0, |_| certainty / (1.0 + depth as f32));
            match line {
                Some(_) => evidence.raise(file, Signal::Frame, emphasis * weight),
                None => evidence.raise(file, Signal::Named, emphasis * certainty),
            }
            let (line, is_sure) = (line.unwrap_or_default(), certainty == 1.0);
            evidence.marks.push(Mark { file, line, symbol: None, weight: emphasis.sqrt() * weight, is_sure });
        }
    }
}
