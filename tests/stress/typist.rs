//! The user's typing, and the check that all of it is there.
//!
//! A file has headings, the user's lines and the model's lines. The model is never to touch the first two.

use std::ops::Range;

use crate::support::*;

pub const FILES: [&str; 6] = ["a.py", "b.py", "src/c.py", "src/d.txt", "笔记/e.md", "f.txt"];
pub const PARTS: usize = 4;
/// Begins each of the model's lines.
pub const MODELS: &str = "slot";
const MOST_LINES: usize = 24;
const KEYS: [&str; 10] = ["a", "e", "t", "_", "1", " x", "é", "中", "文", "🙂"];

pub fn heading(part: usize) -> String {
    format!("# part {part} of the file")
}

pub fn first_text(name: &str) -> String {
    (0..=PARTS).map(|part| heading(part) + ending(name)).collect()
}

fn ending(name: &str) -> &'static str {
    if name == "f.txt" { "\r\n" } else { "\n" }
}

/// In such a file the user also types between the model's lines, which makes conflicts.
pub fn is_rough(name: &str) -> bool {
    name.starts_with("src/")
}

/// The buffer's text if the file is open, else the disk's.
pub fn live_text(project: &Project, editor: &Editor, name: &str) -> String {
    if editor.is_open(name) { editor.text(name) } else { project.read(name) }
}

/// Each line without its ending, and where it starts.
fn rows(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.lines().map(move |line| (line.as_ptr() as usize - text.as_ptr() as usize, line))
}

pub struct Typist {
    random: fastrand::Rng,
    /// For each file, the lines that are not the model's.
    lines: Vec<Vec<String>>,
    pub file: usize,
    /// The line of that file that is being typed.
    line: Option<usize>,
    pub keystrokes: usize,
}

impl Typist {
    pub fn new(random: fastrand::Rng) -> Self {
        let lines = FILES.iter().map(|name| first_text(name).lines().map(String::from).collect()).collect();
        Self { random, lines, file: 0, line: None, keystrokes: 0 }
    }

    pub fn turn_to(&mut self, file: usize) {
        (self.file, self.line) = (file, None);
    }

    pub fn press(&mut self, editor: &Editor) {
        self.keystrokes += 1;
        editor.change(FILES[self.file], |text| {
            self.check(self.file, text);
            self.keystroke(text)
        });
    }

    fn keystroke(&mut self, text: &str) -> (Range<usize>, String) {
        let (name, lines) = (FILES[self.file], &mut self.lines[self.file]);
        let starts: Vec<usize> = rows(text).filter(|row| !row.1.starts_with(MODELS)).map(|row| row.0).collect();
        if let Some(index) = self.line.filter(|_| self.random.u8(..12) > 0) {
            let (line, key) = (&mut lines[index], KEYS[self.random.usize(..KEYS.len())]);
            let end = starts[index] + line.len();
            if !line.ends_with(':') && self.random.u8(..8) == 0 {
                return (end - line.pop().unwrap().len_utf8()..end, String::new());
            }
            *line += key;
            return (end..end, key.into());
        }
        if lines.len() > MOST_LINES {
            let typed = Vec::from_iter((0..lines.len()).filter(|&index| !lines[index].starts_with('#')));
            let index = typed[self.random.usize(..typed.len())];
            self.line = None;
            return (starts[index]..starts[index] + lines.remove(index).len() + ending(name).len(), String::new());
        }
        let places = Vec::from_iter(rows(text).skip(1).filter(|row| is_rough(name) || !row.1.starts_with(MODELS)));
        let place = places[self.random.usize(..places.len())].0;
        let (index, line) = (starts.partition_point(|&start| start < place), format!("typed{}:", self.keystrokes));
        lines.insert(index, line.clone());
        self.line = Some(index);
        (place..place, line + ending(name))
    }

    /// Nothing of the user's is lost, doubled, moved or brought back, and nothing else has crept in.
    pub fn check(&self, file: usize, text: &str) {
        let (name, found) = (FILES[file], Vec::from_iter(text.lines().filter(|line| !line.starts_with(MODELS))));
        assert!(found == self.lines[file], "typed text is lost from {name}: {:#?} became\n{text}", self.lines[file]);
        assert_eq!(text.matches(ending(name)).count(), text.lines().count(), "the endings of {name} in {text:?}");
    }

    /// Deletes the model's lines from an open file.
    pub fn clear_up(&self, editor: &Editor, name: &str) {
        while editor.text(name).contains(MODELS) {
            editor.change(name, |text| {
                let (start, line) = rows(text).find(|row| row.1.starts_with(MODELS)).unwrap();
                (start..start + line.len() + ending(name).len(), String::new())
            });
        }
    }
}
