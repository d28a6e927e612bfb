//! Mermaid's words, gaps and quoted text, and errors that name their line.

use regex::{Captures, Regex};

use crate::Error;

macro_rules! pattern {
    ($pattern:literal) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(super) use pattern;

#[derive(Default)]
pub(super) struct Scanner<'a> {
    source: &'a str,
    /// What has not been read yet.
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, rest: source.trim_start() }
    }

    pub fn error(&self, problem: &str) -> Error {
        let number = self.source[..self.source.len() - self.rest.len()].matches('\n').count();
        let line = self.source.lines().nth(number).unwrap_or_default().trim();
        format!("Line {} of the diagram: {problem}: {}", number + 1, &line[..line.floor_char_boundary(200)]).into()
    }

    /// Returns whether anything is left.
    pub fn skip_gaps(&mut self) -> bool {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
            let end = match self.rest {
                rest if rest.starts_with("%%{") => "}%%",
                rest if rest.starts_with("%%") => "\n",
                rest => return !rest.is_empty(),
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    pub fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.skip_spaces();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub fn take(&mut self, pattern: &Regex) -> Option<Captures<'a>> {
        self.skip_spaces();
        let found = pattern.captures(self.rest)?;
        self.rest = &self.rest[found[0].len()..];
        Some(found)
    }

    /// It can hold a lone `-`, `.` or `/`.
    pub fn word(&mut self) -> &'a str {
        self.take(pattern!(r"^\w+(?:[-./]\w+)*")).map_or("", |found| found.get_match().as_str())
    }

    pub fn remainder(&mut self) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(['\n', ';']).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken.trim()
    }
}

/// Without quotes and emphasis, and with line breaks and entities made real.
pub(super) fn plain_text(written: &str) -> String {
    let written = written.trim();
    let text = written.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(written);
    let text =
        text.strip_prefix('`').and_then(|text| text.strip_suffix('`')).map_or(text.into(), |it| it.replace("**", ""));
    let real = |found: &Captures| match found.get(2).map(|name| name.as_str()) {
        None => if found.get(1).is_some() { "\n" } else { "" }.to_owned(),
        Some(name) => {
            let known = [("quot", '"'), ("lt", '<'), ("gt", '>'), ("amp", '&'), ("nbsp", ' ')];
            let named = known.iter().find(|entity| entity.0 == name).map(|entity| entity.1);
            named.or_else(|| char::from_u32(name.parse().ok()?)).map_or(found[0].into(), String::from)
        }
    };
    pattern!(r"(<br */?>|\\n)|</?(?:b|i|em|strong|small)>|(?:&#|[#&])([a-z0-9]+);")
        .replace_all(&text, real)
        .into_owned()
}
