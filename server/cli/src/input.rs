//! Lines typed by the user.

use std::io::{IsTerminal, Write};

use tokio::task::JoinHandle;

use crate::style;

#[derive(Default)]
pub struct Input {
    /// A read cannot be cancelled, so one that is given up on serves the next prompt.
    reading: Option<JoinHandle<Option<String>>>,
}

pub fn is_attended() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

pub fn prompt(text: &str) {
    let _ = write!(anstream::stderr(), "{} ", style::paint(style::BOLD, text));
}

/// `None` at the end of input.
pub fn read_line() -> Option<String> {
    let mut line = Vec::new();
    std::io::BufRead::read_until(&mut std::io::stdin().lock(), b'\n', &mut line).ok().filter(|&length| length > 0)?;
    Some(String::from_utf8_lossy(&line).trim().to_owned())
}

pub fn is_yes(answer: &str) -> bool {
    matches!(answer.to_lowercase().as_str(), "y" | "yes")
}

impl Input {
    /// `None` at the end of input, or on Ctrl+C.
    pub async fn ask(&mut self, text: &str) -> Option<String> {
        prompt(text);
        let reading = self.reading.get_or_insert_with(|| tokio::task::spawn_blocking(read_line));
        let line = tokio::select! {
            line = reading => {
                self.reading = None;
                line.ok().flatten()
            }
            _ = tokio::signal::ctrl_c() => None,
        };
        if line.is_none() || !is_attended() {
            style::say(style::PLAIN, "");
        }
        line
    }

    /// As [`Self::ask`], but only what is typed after the question counts.
    pub async fn ask_afresh(&mut self, text: &str) -> Option<String> {
        self.reading.take_if(|reading| reading.is_finished());
        discard_typed_ahead();
        self.ask(text).await
    }

    pub async fn confirm(&mut self, question: &str) -> Option<bool> {
        self.ask_afresh(&format!("{question} [y/N]")).await.map(|answer| is_yes(&answer))
    }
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
