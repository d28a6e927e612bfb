//! The lines of a hit that are worth showing.

use emendo_syntax::with_line_feeds;

use super::Hit;
use super::question::{Question, shortened};
use crate::words::{Lexicon, words};

const LINE_BYTES: usize = 160;

/// At most so many lines of the file's `text`, in order and with their numbers: the one that the query gives by
/// number, the one with the hit's name, and those that share most with the query.
pub fn excerpt(text: &str, hit: &Hit, query: &str, most: usize) -> Vec<(u32, String)> {
    let text = with_line_feeds(text);
    let (question, mut lexicon) = (Question::new(&shortened(query)), Lexicon::default());
    let lines = (1..).zip(text.lines()).skip(hit.line.saturating_sub(1) as usize);
    let lines = lines.take_while(|(number, _)| *number <= hit.last_line).filter(|(_, line)| !line.trim().is_empty());
    let mut ranked = Vec::new();
    for (number, line) in lines {
        let (mut asked, mut first, mut terms) = (Vec::new(), None, Vec::new());
        for word in words(line) {
            terms.clear();
            lexicon.add(&line[word.clone()], &mut terms);
            asked.extend(
                terms.iter().filter_map(|term| question.terms.binary_search_by_key(term, |asked| asked.term).ok()),
            );
            first = first.or((!asked.is_empty()).then_some(word.start));
        }
        asked.sort_unstable();
        asked.dedup();
        let start = line.ceil_char_boundary(first.filter(|&at| at > LINE_BYTES - 40).map_or(0, |at| at - 40));
        let shown = line[start..line.floor_char_boundary(start + LINE_BYTES)].trim_end();
        let rank = (hit.named_line == Some(number), number == hit.line && !hit.name.is_empty(), asked.len());
        ranked.push((std::cmp::Reverse(rank), number, shown));
    }
    ranked.sort_unstable();
    let mut shown: Vec<_> = ranked.into_iter().take(most).map(|(_, number, line)| (number, line.to_owned())).collect();
    shown.sort_unstable();
    shown
}
