//! The line editor. Its history is in memory only.

use std::io::{ErrorKind, IsTerminal};

use rustyline::error::ReadlineError;
use rustyline::history::{History, MemHistory};
use rustyline::{
    Behavior, Cmd, ConditionalEventHandler, Config, Event, EventContext, EventHandler, KeyCode, KeyEvent, Modifiers,
    Movement, RepeatCount,
};

use crate::console;
use crate::style::{self, BOLD, ERROR, inert, paint};

/// On these, rustyline edits nothing and writes the prompt to standard output.
const PLAIN_TERMINALS: [&str; 3] = ["dumb", "cons25", "emacs"];

pub struct Editor(rustyline::Editor<(), MemHistory>);

/// What a key does, given the text so far. `None` leaves it its usual meaning.
fn when(choose: impl Fn(&str) -> Option<Cmd> + Send + Sync + 'static) -> EventHandler {
    EventHandler::Conditional(Box::new(Binding(choose)))
}

struct Binding<F>(F);

impl<F: Fn(&str) -> Option<Cmd> + Send + Sync> ConditionalEventHandler for Binding<F> {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        self.0(context.line())
    }
}

impl Editor {
    /// `None` if the terminal does not allow editing.
    pub fn open() -> Option<Self> {
        let term = std::env::var("TERM").unwrap_or_default();
        if PLAIN_TERMINALS.iter().any(|plain| plain.eq_ignore_ascii_case(&term)) {
            return None;
        }
        let behavior = match std::io::stdout().is_terminal() {
            true => Behavior::Stdio,
            false => console::can_be_opened().then_some(Behavior::PreferTerm)?,
        };
        let config = Config::builder().behavior(behavior).bracketed_paste(true).build();
        let mut editor = rustyline::Editor::with_history(config, MemHistory::new()).ok()?;
        editor.bind_sequence(
            KeyEvent::ctrl('C'),
            when(|text| (!text.is_empty()).then_some(Cmd::Kill(Movement::WholeBuffer))),
        );
        editor.bind_sequence(KeyEvent(KeyCode::Tab, Modifiers::NONE), Cmd::Insert(1, "\t".into()));
        #[cfg(windows)]
        editor.bind_sequence(
            KeyEvent(KeyCode::Enter, Modifiers::NONE),
            when(|_| console::is_pasting().then_some(Cmd::Newline)),
        );
        #[cfg(unix)]
        {
            let settings = console::Settings::save()?;
            let suspend = move |_: &str| {
                settings.suspend();
                Some(Cmd::Repaint)
            };
            editor.bind_sequence(KeyEvent::ctrl('Z'), when(suspend));
        }
        Some(Self(editor))
    }

    /// One with the same history, but without the keys that this one has read ahead.
    pub fn afresh(mut self) -> Option<Self> {
        let mut fresh = Self::open()?;
        std::mem::swap(fresh.0.history_mut(), self.0.history_mut());
        Some(fresh)
    }

    pub fn remember(&mut self, text: &str) {
        // Only a history on disk can fail.
        let _ = self.0.history_mut().add(text);
    }

    /// Blocks. `None` on Ctrl+C or Ctrl+D with nothing typed, or if the terminal has gone.
    pub fn read(&mut self, prompt: &str) -> Option<String> {
        let plain = format!("{} ", inert(prompt));
        let is_coloured = anstream::stderr().current_choice() != anstream::ColorChoice::Never;
        let styled = if is_coloured { paint(BOLD, prompt) + " " } else { plain.clone() };
        loop {
            match self.0.readline(&(&plain, &styled)) {
                Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                    console::discard_typed_ahead();
                    style::say(ERROR, "That was not UTF-8, so it was not sent. Set the terminal to UTF-8.");
                }
                text => return text.ok(),
            }
        }
    }
}
