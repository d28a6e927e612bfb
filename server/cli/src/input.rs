//! What the user types, or a script pipes in its place.

use std::io::{IsTerminal, Write};

use crate::console::{self, Settings};
use crate::editor::Editor;
use crate::signals::Signals;
use crate::style;

#[derive(Default)]
pub struct Input {
    /// Opened by the first question.
    editor: Option<Editor>,
    pub signals: Signals,
}

pub fn is_attended() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// `None` at the end of input.
pub fn read_line() -> Option<String> {
    let mut line = Vec::new();
    std::io::BufRead::read_until(&mut std::io::stdin().lock(), b'\n', &mut line).ok().filter(|&length| length > 0)?;
    Some(String::from_utf8_lossy(&line).trim().to_owned())
}

/// In lower case, and with the full-width letters and digits of an input method as ASCII.
pub fn as_choice(answer: &str) -> String {
    let narrow = |c: char| match c {
        '！'..='～' => char::from(b'!' + (c as u32 - '！' as u32) as u8),
        _ => c,
    };
    let choice = answer.chars().map(narrow).collect::<String>().to_lowercase();
    if choice == "yes" { "y".into() } else { choice }
}

impl Input {
    /// `None` at the end of input, on Ctrl+C, or if the process is to end.
    pub async fn ask(&mut self, prompt: &str) -> Option<String> {
        if self.signals.is_ending {
            return None;
        }
        let mut editor = self.editor.take().or_else(|| is_attended().then(Editor::open)?);
        let (prompt, settings) = (prompt.to_owned(), editor.as_ref().and_then(|_| Settings::save()));
        let read = move || {
            let text = match &mut editor {
                Some(editor) => editor.read(&prompt).map(|text| text.trim().to_owned()),
                None => read_unedited(&prompt),
            };
            (editor, text)
        };
        tokio::select! {
            // Signals are caught before the terminal is changed.
            biased;
            () = self.signals.ending_or(tokio::signal::ctrl_c()) => {
                // A read cannot be cancelled, and would take the answer to any later question.
                self.signals.is_ending = true;
                settings.iter().for_each(Settings::restore);
                style::say(style::PLAIN, "");
                None
            }
            read = async { tokio::task::spawn_blocking(read).await } => {
                let text;
                (self.editor, text) = read.ok()?;
                text
            }
        }
    }

    /// As [`Self::ask`], but only what is typed after the question counts.
    pub async fn ask_afresh(&mut self, prompt: &str) -> Option<String> {
        self.editor = self.editor.take().and_then(Editor::afresh);
        console::discard_typed_ahead();
        self.ask(prompt).await
    }

    pub async fn confirm(&mut self, question: &str) -> Option<bool> {
        self.ask_afresh(&format!("{question} [y/N]")).await.map(|answer| as_choice(&answer) == "y")
    }

    /// Lets the Up key bring the text back.
    pub fn remember(&mut self, text: &str) {
        if let Some(editor) = &mut self.editor {
            editor.remember(text);
        }
    }
}

/// Blocks. `None` at the end of input.
pub fn read_unedited(prompt: &str) -> Option<String> {
    let _ = write!(anstream::stderr(), "{} ", style::paint(style::BOLD, prompt));
    let line = read_line();
    if line.is_none() || !is_attended() {
        style::say(style::PLAIN, "");
    }
    line
}
