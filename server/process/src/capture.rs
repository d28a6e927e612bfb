//! Keeps the start and the end of any amount of text.

const HEAD: usize = 10_000;
const TAIL: usize = 20_000;
/// How much more is left out to cut between lines.
const LINE: usize = 500;

#[derive(Default)]
pub struct Capture {
    head: String,
    tail: String,
    length: u64,
}

impl Capture {
    pub fn push(&mut self, text: &str) {
        self.length += text.len() as u64;
        let room = if self.tail.is_empty() { HEAD - self.head.len() } else { 0 };
        let (head, tail) = text.split_at(text.floor_char_boundary(room));
        self.head.push_str(head);
        self.tail.push_str(tail);
        if self.tail.len() > 2 * TAIL {
            self.tail.drain(..self.tail.ceil_char_boundary(self.tail.len() - TAIL));
        }
    }

    /// Whether it would still be whole with `more` added.
    pub fn has_room_for(&self, more: &str) -> bool {
        self.length + more.len() as u64 <= (HEAD + TAIL) as u64
    }

    pub fn text(&self) -> String {
        let Capture { head, tail, length } = self;
        if self.has_room_for("") {
            return format!("{head}{tail}");
        }
        let head = head.rsplit_once('\n').filter(|(_, cut)| cut.len() < LINE).map_or(&**head, |(lines, _)| lines);
        let tail = last(tail, TAIL);
        let tail = tail.split_once('\n').filter(|(cut, _)| cut.len() < LINE).map_or(tail, |(_, lines)| lines);
        let left_out = length - (head.len() + tail.len()) as u64;
        format!("{head}\n[... about {left_out} bytes left out ...]\n{tail}")
    }
}

/// The whole characters in the last `bytes` bytes.
pub fn last(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captured(text: &str, piece: usize) -> String {
        let mut capture = Capture::default();
        let characters: Vec<char> = text.chars().collect();
        characters.chunks(piece).for_each(|piece| capture.push(&String::from_iter(piece)));
        capture.text()
    }

    #[test]
    fn output_within_the_limit_is_whole_however_it_arrives() {
        let text = format!("{}abc", "中".repeat((HEAD + TAIL) / 3 - 1));
        for piece in [1, 7, 65536] {
            assert_eq!(captured(&text, piece), text);
        }
    }

    #[test]
    fn a_cut_spares_characters_and_says_how_much_is_left_out() {
        for shift in 0..4 {
            let text = format!("{0}{1}{0}", "a".repeat(shift), "😀".repeat(20_000));
            let shown = captured(&text, 1021);
            let [head, marker, tail] = shown.lines().collect::<Vec<_>>()[..] else { panic!("one marker") };
            assert!(text.starts_with(head) && text.ends_with(tail));
            let left_out: usize = marker.split(' ').find_map(|word| word.parse().ok()).unwrap();
            assert_eq!(left_out, text.len() - head.len() - tail.len());
        }
    }
}
