//! Gives a session its title, once its first turn is over.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use emendo_config::Config;
use emendo_local::Connection;
use emendo_model::{Effort, Message, Prompt};
use emendo_tools::clip;
use parking_lot::Mutex;

use crate::chat::is_small;
use crate::session::text;
use crate::turn::Turn;
use crate::{Agent, Result};

const SYSTEM: &str = "Name this conversation in six words at most, in the language of the message. \
    Do not answer the message. Reply with only the name.";
const MESSAGE_BYTES: usize = 1500;
const TITLE_CHARS: usize = 60;
/// Room for a model that cannot be told not to think.
const REPLY_TOKENS: u32 = 500;

#[derive(Default)]
pub(crate) struct Titles {
    are_wanted: AtomicBool,
    /// The sessions whose title is being asked for.
    underway: Mutex<HashSet<String>>,
}

impl Agent {
    /// For a door that lives on after a turn: the model then names sessions, and reflects now and then.
    /// Until then, each session is named by its first words.
    pub fn name_sessions(&self) {
        self.titles.are_wanted.store(true, Ordering::Relaxed);
        self.memory.reflects.store(true, Ordering::Relaxed);
    }
}

impl Turn {
    /// A session that gets no title here is listed by its first message.
    pub async fn name_session(&self) {
        let (titles, session) = (&self.agent.titles, &*self.origin.session);
        if titles.are_wanted.load(Ordering::Relaxed) && titles.underway.lock().insert(session.into()) {
            let _ = self.try_naming().await;
            titles.underway.lock().remove(session);
        }
    }

    async fn try_naming(&self) -> Result<()> {
        let (agent, session) = (&self.agent, &self.origin.session);
        let has_replied = self.meter.lock().turn.requests > 0;
        if !has_replied || agent.store.session(session)?.is_none_or(|row| !row.title.is_empty()) {
            return Ok(());
        }
        let Some(first) = agent.chat_turns(session)?.into_iter().next() else { return Ok(()) };
        let model = agent.connection(Some(session)).await?;
        let mut title = None;
        // A small model's names are no better than the user's first words.
        if Config::load()?.agent.titles && !is_small(&model) {
            title = self.ask_for_title(&model, &first.text).await;
        }
        agent.store.suggest_title(session, &title.or_else(|| as_title(&first.text)).unwrap_or_default())?;
        agent.announce(session)
    }

    async fn ask_for_title(&self, model: &Connection, message: &str) -> Option<String> {
        let messages = [Message::user(clip(message, MESSAGE_BYTES))];
        let (effort, max_output_tokens) = (Some(Effort::Off), Some(REPLY_TOKENS));
        let prompt = Prompt { system: SYSTEM, messages: &messages, effort, max_output_tokens, ..Prompt::default() };
        as_title(&self.ask_aside(model, &prompt).await.0?)
    }
}

/// The first line with words in it, without the marks that models put around a name.
fn as_title(text: &str) -> Option<String> {
    let is_mark = |c: char| c.is_whitespace() || "#*`\"'“”「」《》.。".contains(c);
    let line = text.lines().map(|line| line.trim_matches(is_mark)).find(|line| !line.is_empty())?;
    Some(text::line(line, TITLE_CHARS))
}
