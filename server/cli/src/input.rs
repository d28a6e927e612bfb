//! Whole lines: the answer to a single question, or what a script pipes in.

use std::io::{BufRead, IsTerminal, Read, Write};

use emendo_locale::narrowed;
use emendo_process::Signals;

use crate::style;

/// Well past the longest message, so that the agent refuses whatever is cut here.
const MAX_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Input {
    pub signals: Signals,
}

pub fn is_attended() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// `None` at the end of input.
pub fn read_line() -> Option<String> {
    let (mut input, mut line) = (std::io::stdin().lock(), Vec::new());
    (&mut input).take(MAX_BYTES as u64).read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
    let text = String::from_utf8_lossy(&line);
    if line.len() < MAX_BYTES || line.ends_with(b"\n") {
        return Some(text.trim().to_owned());
    }
    input.skip_until(b'\n').ok()?;
    Some(text.into_owned())
}

/// In lower case, and with the full-width letters and digits of an input method as ASCII.
pub fn as_choice(answer: &str) -> String {
    match narrowed(answer).to_lowercase().as_str() {
        "yes" | "是" => "y".into(),
        "no" | "否" => "n".into(),
        choice => choice.into(),
    }
}

impl Input {
    /// `None` at the end of input, on Ctrl+C, or if the process is to end.
    pub async fn ask(&mut self, prompt: &str) -> Option<String> {
        if self.signals.is_ending {
            return None;
        }
        let prompt = prompt.to_owned();
        tokio::select! {
            // Signals are caught before the prompt shows.
            biased;
            () = self.signals.ending_or(tokio::signal::ctrl_c()) => {
                // A read cannot be cancelled, and would take the answer to any later question.
                self.signals.is_ending = true;
                style::say(style::PLAIN, "");
                None
            }
            read = async { tokio::task::spawn_blocking(move || prompt_for_line(&prompt)).await } => read.ok()?,
        }
    }

    /// As [`Self::ask`], but only what is typed after the question counts.
    pub async fn ask_afresh(&mut self, prompt: &str) -> Option<String> {
        discard_typed_ahead();
        self.ask(prompt).await
    }

    pub async fn confirm(&mut self, question: &str) -> Option<bool> {
        self.ask_afresh(&format!("{question} [y/N]")).await.map(|answer| as_choice(&answer) == "y")
    }
}

/// Blocks. `None` at the end of input.
pub fn prompt_for_line(prompt: &str) -> Option<String> {
    let _ = write!(anstream::stderr(), "{} ", style::paint(style::BOLD, prompt));
    let line = read_line();
    if line.is_none() || !is_attended() {
        style::say(style::PLAIN, "");
    }
    line
}

#[cfg(unix)]
fn discard_typed_ahead() {
    let _ = rustix::termios::tcflush(std::io::stdin(), rustix::termios::QueueSelector::IFlush);
}

#[cfg(windows)]
fn discard_typed_ahead() {
    use std::os::windows::io::AsRawHandle;
    // SAFETY: the handle is this process's standard input, and the call only fails if that is no console.
    unsafe { windows_sys::Win32::System::Console::FlushConsoleInputBuffer(std::io::stdin().as_raw_handle()) };
}
