//! Lays out a permission request so that no part of it can scroll away unnoticed, and reads its answer.

use emendo_locale::{Phrase, tr};
use emendo_protocol::{AnswerParams, Choice};

use crate::input::as_choice;
use crate::style::{BOLD, WARNING, paint};

pub const PROMPT: Phrase = Phrase("Your answer [y/N]", "请选择 [y/N]");

const LETTERS: [(&str, &str); 6] =
    [("allow", "y"), ("session", "s"), ("always", "a"), ("everything", "e"), ("decline", "n"), ("explain", "r")];
/// One line of up to this many characters stays in view above the choices.
const SHORT: usize = 120;
const EXCERPT: usize = 60;

#[derive(Clone)]
pub struct Question {
    pub id: String,
    pub title: String,
    pub detail: String,
    pub choices: Vec<Choice>,
}

impl Question {
    /// The whole of it, with each run of blank lines as a count.
    pub fn painted(&self) -> String {
        let is_blank = |line: &str| line.trim().is_empty();
        let lines: Vec<&str> = self.detail.lines().collect();
        let runs = lines.chunk_by(|one, next| is_blank(one) && is_blank(next)).map(|run| match run {
            [line] => format!("  {line}"),
            _ => tr!("⋮ {} blank lines", "⋮ {} 个空行", run.len()),
        });
        runs.fold(paint(WARNING, &self.title) + "\n", |painted, line| painted + &paint(BOLD, &line) + "\n")
    }

    /// For just above the prompt, unless the detail is short: what is asked, its size, and how it starts.
    pub fn reminder(&self) -> Option<String> {
        let size = match (self.detail.lines().count(), self.detail.chars().count()) {
            (..=1, ..=SHORT) => return None,
            (..=1, characters) => tr!("{characters} characters", "{characters} 个字符"),
            (lines, characters) => tr!("{lines} lines, {characters} characters", "{lines} 行，{characters} 个字符"),
        };
        let (title, first) = (excerpt(&self.title), excerpt(self.detail.trim_start().lines().next().unwrap_or("")));
        Some(tr!("{title} ({size} in all)\nIt starts: {first}", "{title}（共 {size}）\n开头是：{first}"))
    }

    pub fn menu(&self) -> String {
        self.lettered().map(|(letter, choice)| format!("  {letter}) {}", choice.label)).collect::<Vec<_>>().join("\n")
    }

    /// Enter alone declines.
    pub fn chosen(&self, typed: &str) -> Option<&Choice> {
        let typed = as_choice(if typed.is_empty() { "n" } else { typed });
        self.lettered().find(|(letter, _)| *letter == typed).map(|(_, choice)| choice)
    }

    pub fn answer(&self, choice: Option<&Choice>, text: Option<String>) -> AnswerParams {
        AnswerParams { id: self.id.clone(), choice: choice.map_or("decline", |choice| &choice.id).into(), text }
    }

    fn lettered(&self) -> impl Iterator<Item = (&str, &Choice)> {
        self.choices.iter().filter_map(|choice| Some((LETTERS.iter().find(|known| known.0 == choice.id)?.1, choice)))
    }
}

fn excerpt(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(EXCERPT) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words,
    }
}
