//! Converting line endings, which must not count as rewriting every line.

use serde::{Deserialize, Serialize};

use crate::Weave;

/// How each line of a text ends: runs of lines, and whether they end in CRLF.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Endings(Vec<(usize, bool)>);

impl Endings {
    pub fn of(text: &str) -> Self {
        let lines = text.split_inclusive('\n');
        let mut runs: Vec<(usize, bool)> = Vec::new();
        for crlf in lines.filter(|line| line.ends_with('\n')).map(|line| line.ends_with("\r\n")) {
            match runs.last_mut() {
                Some((length, kind)) if *kind == crlf => *length += 1,
                _ => runs.push((1, crlf)),
            }
        }
        Self(runs)
    }

    /// Whether they are CRLF, if there are any and all are alike.
    pub fn uniform(&self) -> Option<bool> {
        if let [(_, crlf)] = self.0[..] { Some(crlf) } else { None }
    }

    pub fn apply(&self, text: &str) -> String {
        convert(text, &mut self.each())
    }

    /// The last run never ends.
    fn each(&self) -> impl Iterator<Item = bool> {
        let last = self.0.last().is_some_and(|run| run.1);
        self.0.iter().flat_map(|&(length, crlf)| std::iter::repeat_n(crlf, length)).chain(std::iter::repeat(last))
    }
}

fn convert(text: &str, endings: &mut impl Iterator<Item = bool>) -> String {
    let mut converted = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let Some(line) = line.strip_suffix('\n') else { return converted + line };
        converted += line.strip_suffix('\r').unwrap_or(line);
        converted += if endings.next() == Some(true) { "\r\n" } else { "\n" };
    }
    converted
}

impl Weave {
    /// Gives the text these endings. Hidden lines take that of the line after them.
    pub fn set_endings(&mut self, endings: &Endings) {
        let shown = self.visibility(&|id| self.is_on(id));
        let mut endings = endings.each().peekable();
        for (span, shown) in self.spans.iter_mut().zip(shown) {
            let mut next = std::iter::repeat(endings.peek() == Some(&true));
            span.text = if shown { convert(&span.text, &mut endings) } else { convert(&span.text, &mut next) }.into();
        }
    }
}
