//! Keeps the start and the end of any amount of output.

use std::collections::VecDeque;

const HEAD: usize = 10_000;
const TAIL: usize = 20_000;
/// Kept beyond each limit, so that a character cut in two is never shown.
const MARGIN: usize = 4;
/// How much more is left out to cut between lines.
const LINE: usize = 500;

#[derive(Default)]
pub struct Capture {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Capture {
    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(HEAD + MARGIN - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(TAIL + MARGIN);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    pub fn text(&self) -> String {
        let bytes: Vec<u8> = self.head.iter().chain(&self.tail).copied().collect();
        let text = String::from_utf8_lossy(&bytes);
        if text.len() <= HEAD + TAIL {
            return text.into_owned();
        }
        let head = &text[..text.floor_char_boundary(HEAD)];
        let head = head.rsplit_once('\n').filter(|(_, cut)| cut.len() < LINE).map_or(head, |(lines, _)| lines);
        let tail = &text[text.ceil_char_boundary(text.len() - TAIL)..];
        let tail = tail.split_once('\n').filter(|(cut, _)| cut.len() < LINE).map_or(tail, |(_, lines)| lines);
        let left_out = self.dropped + (text.len() - head.len() - tail.len()) as u64;
        format!("{head}\n[... about {left_out} bytes left out ...]\n{tail}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captured(bytes: &[u8], piece: usize) -> String {
        let mut capture = Capture::default();
        bytes.chunks(piece).for_each(|piece| capture.push(piece));
        capture.text()
    }

    #[test]
    fn output_within_the_limit_is_whole_however_it_arrives() {
        let text = "中".repeat((HEAD + TAIL) / 3);
        for piece in [1, 7, 65536] {
            assert_eq!(captured(text.as_bytes(), piece), text);
        }
    }

    #[test]
    fn a_cut_spares_characters_and_says_how_much_is_left_out() {
        for shift in 0..4 {
            let text = format!("{0}{1}{0}", "a".repeat(shift), "😀".repeat(20_000));
            let shown = captured(text.as_bytes(), 4093);
            let [head, marker, tail] = shown.lines().collect::<Vec<_>>()[..] else { panic!("one marker") };
            assert!(text.starts_with(head) && text.ends_with(tail));
            let left_out: usize = marker.split(' ').find_map(|word| word.parse().ok()).unwrap();
            assert!(left_out.abs_diff(text.len() - head.len() - tail.len()) < 20, "{marker}");
        }
    }

    #[test]
    fn binary_output_stays_within_the_limit() {
        assert!(captured(&[0xff; 25_000], 4096).len() < HEAD + TAIL + 50);
    }
}
