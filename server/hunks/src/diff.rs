//! Line diffs.

use std::fmt::Write;
use std::ops::Range;
use std::time::{Duration, Instant};

use emendo_edit::Splice;
use similar::{Algorithm, DiffTag};

/// Past this a diff gets coarser, and stays correct.
const DIFF_TIME: Duration = Duration::from_millis(500);
const CONTEXT_LINES: usize = 3;

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |at| offset + at + 1)
}

fn starts_line(text: &str, offset: usize) -> bool {
    offset == 0 || text.as_bytes()[offset - 1] == b'\n'
}

/// Grows a range to whole lines. One that ends at the start of a line does not take that line.
pub fn whole_lines(text: &str, range: Range<usize>) -> Range<usize> {
    let end = if !range.is_empty() && starts_line(text, range.end) { range.end } else { line_end(text, range.end) };
    line_start(text, range.start)..end
}

/// The same change as `splices`, in whole lines, and trimmed to the lines that differ.
pub fn line_edits(text: &str, splices: &[Splice]) -> Vec<Splice> {
    let deadline = Instant::now() + DIFF_TIME;
    let mut edits = Vec::new();
    let mut splices = splices.iter().peekable();
    while let Some(first) = splices.next() {
        let start = line_start(text, first.range.start);
        let mut new = [&text[start..first.range.start], &first.text].concat();
        let mut end = first.range.end;
        // Kept while it holds, or each splice in a long line would search the rest of it.
        let mut end_of_line = 0;
        loop {
            let is_whole = starts_line(text, end) && (new.is_empty() || new.ends_with('\n'));
            if !is_whole && end >= end_of_line {
                end_of_line = line_end(text, end);
            }
            let stop = if is_whole { end } else { end_of_line };
            let reaches = |next: &&Splice| {
                next.range.start < stop || (next.range.start == stop && line_start(text, stop) < stop.max(end + 1))
            };
            let Some(next) = splices.next_if(reaches) else {
                new += &text[end..stop];
                end = stop;
                break;
            };
            new += &text[end..next.range.start];
            new += &next.text;
            end = next.range.end;
        }
        diff_lines(&text[start..end], &new, start, deadline, &mut edits);
    }
    edits
}

/// The lines that differ between two texts.
pub fn between(old: &str, new: &str) -> Vec<Splice> {
    let mut edits = Vec::new();
    diff_lines(old, new, 0, Instant::now() + DIFF_TIME, &mut edits);
    edits
}

fn diff_lines(old: &str, new: &str, offset: usize, deadline: Instant, edits: &mut Vec<Splice>) {
    let old_lines: Vec<&str> = old.split_inclusive('\n').collect();
    let new_lines: Vec<&str> = new.split_inclusive('\n').collect();
    let head = old_lines.iter().zip(&new_lines).take_while(|(a, b)| a == b).count();
    let tail = old_lines[head..].iter().rev().zip(new_lines[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let mut at = offset + length(&old_lines[..head]);
    let (old_lines, new_lines) = (&old_lines[head..old_lines.len() - tail], &new_lines[head..new_lines.len() - tail]);
    for op in similar::capture_diff_slices_deadline(Algorithm::Patience, old_lines, new_lines, Some(deadline)) {
        let end = at + length(&old_lines[op.old_range()]);
        if op.tag() != DiffTag::Equal {
            let text = new_lines[op.new_range()].concat();
            match edits.last_mut() {
                Some(last) if last.range.end == at => {
                    last.range.end = end;
                    last.text += &text;
                }
                _ => edits.push(Splice { range: at..end, text }),
            }
        }
        at = end;
    }
}

/// A unified diff without a file header, for people and models to read.
pub fn unified_diff(old: &str, new: &str) -> String {
    let count = |text: &str| text.split_inclusive('\n').count();
    let length = |lines: &mut dyn Iterator<Item = &str>| lines.take(CONTEXT_LINES).map(str::len).sum::<usize>();
    let edits = between(old, new);
    let mut out = String::new();
    let (mut seen, mut old_line, mut new_line) = (0, 1, 1);
    for group in edits.chunk_by(|a, b| count(&old[a.range.end..b.range.start]) <= 2 * CONTEXT_LINES) {
        let (first, last) = (group[0].range.start, group[group.len() - 1].range.end);
        let mut at = first - length(&mut old[..first].split_inclusive('\n').rev());
        let skipped = count(&old[seen..at]);
        seen = last + length(&mut old[last..].split_inclusive('\n'));
        let mut rows = Vec::new();
        for edit in group {
            rows.extend([(' ', &old[at..edit.range.start]), ('-', &old[edit.range.clone()]), ('+', &edit.text)]);
            at = edit.range.end;
        }
        rows.push((' ', &old[at..seen]));
        let without = |sign| rows.iter().filter(|row| row.0 != sign).map(|row| count(row.1)).sum::<usize>();
        let (old_count, new_count) = (without('+'), without('-'));
        let start = |line: usize, count: usize| line + skipped - usize::from(count == 0);
        let _ = writeln!(
            out,
            "@@ -{},{old_count} +{},{new_count} @@",
            start(old_line, old_count),
            start(new_line, new_count)
        );
        for (sign, lines) in rows {
            for line in lines.lines() {
                let _ = writeln!(out, "{sign}{line}");
            }
        }
        old_line += skipped + old_count;
        new_line += skipped + new_count;
    }
    out
}
