//! The text that is being typed.

use std::ops::Range;

use crossterm::event::KeyCode;
use unicode_segmentation::UnicodeSegmentation;

use super::keyboard::Key;

#[derive(Default)]
pub struct Draft {
    text: String,
    cursor: usize,
    killed: String,
    history: Vec<String>,
    /// While Up and Down walk through the history: a copy that takes the edits, ending in the new text, and the place.
    browsing: Option<(Vec<String>, usize)>,
}

impl Draft {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Empties it. New text that was left for an earlier message comes back.
    pub fn take(&mut self) -> String {
        let left = self.browsing.take().filter(|(entries, place)| place + 1 < entries.len());
        self.set(left.and_then(|(mut entries, _)| entries.pop()).unwrap_or_default())
    }

    /// Empties it, of new text that was left for an earlier message too.
    pub fn take_all(&mut self) -> Vec<String> {
        [self.take(), self.take()].into_iter().filter(|text| !text.is_empty()).collect()
    }

    /// Lets Up bring the text back.
    pub fn remember(&mut self, text: &str) {
        self.history.retain(|earlier| earlier != text);
        self.history.push(text.into());
    }

    /// The oldest first.
    pub fn history(&self) -> &[String] {
        &self.history
    }

    pub fn put_above(&mut self, text: &str) {
        let text = if self.is_empty() || text.is_empty() { text.to_owned() } else { format!("{text}\n") };
        self.text.insert_str(0, &text);
        self.cursor += text.len();
    }

    /// Replaces this many bytes before the cursor.
    pub fn replace(&mut self, length: usize, text: &str) {
        let start = self.cursor - length;
        self.text.replace_range(start..self.cursor, text);
        self.cursor = start + text.len();
    }

    pub fn clear(&mut self) {
        self.kill(0..self.text.len());
    }

    pub fn edit(&mut self, key: &Key) {
        let (before, after) = self.text.split_at(self.cursor);
        let left = self.cursor - before.graphemes(true).next_back().map_or(0, str::len);
        let right = self.cursor + after.graphemes(true).next().map_or(0, str::len);
        let word_start = || before.unicode_word_indices().next_back().map_or(0, |(start, _)| start);
        let word = || after.unicode_word_indices().next().map_or(after.len(), |(start, word)| start + word.len());
        let line = self.line_at(self.cursor);
        match key {
            Key::Text(text) => self.replace(0, text),
            Key::Named(KeyCode::Left) => self.cursor = left,
            Key::Named(KeyCode::Right) => self.cursor = right,
            Key::Named(KeyCode::Home) => self.cursor = line.start,
            Key::Named(KeyCode::End) => self.cursor = line.end,
            Key::Named(KeyCode::Up) if line.start > 0 => self.move_to_line(line.start - 1),
            Key::Named(KeyCode::Down) if line.end < self.text.len() => self.move_to_line(line.end + 1),
            Key::Named(KeyCode::Up) => self.browse(-1),
            Key::Named(KeyCode::Down) => self.browse(1),
            Key::Named(KeyCode::Backspace) => self.replace(self.cursor - left, ""),
            Key::Named(KeyCode::Delete) | Key::Ctrl('d') => self.text.replace_range(self.cursor..right, ""),
            Key::Alt('b') => self.cursor = word_start(),
            Key::Alt('f') => self.cursor += word(),
            Key::Alt('d') => self.kill(self.cursor..self.cursor + word()),
            Key::Ctrl('w') => self.kill(word_start()..self.cursor),
            Key::Ctrl('u') => self.kill(line.start..self.cursor),
            Key::Ctrl('k') => self.kill(self.cursor..line.end.max(right)),
            Key::Ctrl('y') => self.replace(0, &self.killed.clone()),
            _ => {}
        }
    }

    /// Returns the text that was there.
    fn set(&mut self, text: String) -> String {
        self.cursor = text.len();
        std::mem::replace(&mut self.text, text)
    }

    fn kill(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.cursor = range.start;
            self.killed = self.text.drain(range).collect();
        }
    }

    fn line_at(&self, place: usize) -> Range<usize> {
        let start = self.text[..place].rfind('\n').map_or(0, |end| end + 1);
        start..self.text[place..].find('\n').map_or(self.text.len(), |end| place + end)
    }

    fn move_to_line(&mut self, place: usize) {
        let column = self.text[self.line_at(self.cursor).start..self.cursor].graphemes(true).count();
        let line = self.line_at(place);
        self.cursor = line.start + self.text[line].graphemes(true).take(column).map(str::len).sum::<usize>();
    }

    fn browse(&mut self, step: isize) {
        let start = || ([&self.history[..], &[String::new()]].concat(), self.history.len());
        let (mut entries, mut place) = self.browsing.take().unwrap_or_else(start);
        if let Some(next) = place.checked_add_signed(step).filter(|&next| next < entries.len()) {
            entries[place] = self.set(entries[next].clone());
            place = next;
        }
        self.browsing = Some((entries, place));
    }
}

#[cfg(test)]
mod tests {
    use KeyCode::{Backspace, Down, Home, Left, Up};

    use super::*;

    fn typed(draft: &mut Draft, text: &str, keys: impl IntoIterator<Item = Key>) -> String {
        [Key::Text(text.into())].into_iter().chain(keys).for_each(|key| draft.edit(&key));
        format!("{}|{}", draft.before_cursor(), &draft.text[draft.cursor..])
    }

    #[test]
    fn keys_move_by_whole_characters_words_and_lines() {
        let edited = |text, keys: Vec<Key>| typed(&mut Draft::default(), text, keys);
        assert_eq!(edited("a👨‍👩‍👧e\u{301}", vec![Key::Named(Left), Key::Named(Backspace)]), "a|e\u{301}");
        assert_eq!(edited("你好吗\nab", vec![Key::Named(Up)]), "你好|吗\nab");
        assert_eq!(edited("one two", vec![Key::Ctrl('w'), Key::Named(Home), Key::Ctrl('y')]), "two|one ");
        assert_eq!(edited("a\nb", vec![Key::Named(Up), Key::Ctrl('k')]), "a|b");
    }

    #[test]
    fn new_text_survives_a_walk_through_the_history() {
        let mut draft = Draft::default();
        draft.remember("old");
        assert_eq!(typed(&mut draft, "new", [Up, Up].map(Key::Named)), "old|");
        assert_eq!(typed(&mut draft, "er", [Key::Named(Down)]), "new|");
        assert_eq!(typed(&mut draft, "", [Key::Named(Up)]), "older|");
        assert_eq!((draft.take(), draft.text()), ("older".into(), "new"));
        assert_eq!(typed(&mut draft, "", [Key::Named(Up), Key::Ctrl('u')]), "|");
        assert_eq!((draft.take_all(), draft.text()), (vec!["new".into()], ""));
    }
}
