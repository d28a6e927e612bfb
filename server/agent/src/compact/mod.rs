//! Keeps a conversation inside the model's window. Each compaction spoils the provider's cache, so it frees a lot.

mod shrink;
pub(crate) mod size;
mod summary;

use std::sync::Arc;

use emendo_local::Connection;
use emendo_locale::tr;
use emendo_model::{Finish, Message, ModelError, Prompt};
use emendo_protocol::{Mode, StopReason, TurnKind, TurnStarted};
use emendo_tools::Seen;
use parking_lot::Mutex;

pub(crate) use self::summary::transcribe;
use crate::history::Conversation;
use crate::instructions::notes;
use crate::turn::{NewTurn, Turn};
use crate::{Agent, Result, prompt, refuse, usage};

/// The reply is left a fifth of the window, up to this.
const MAX_REPLY_TOKENS: usize = 32_000;
const MAX_SUMMARY_TOKENS: usize = 3000;
/// Images stay for so many turns after their own.
const IMAGE_TURNS: u32 = 2;
/// Overflow errors in a row that are answered by compacting again.
const MAX_OVERFLOWS: usize = 4;

/// Sizes are in guessed tokens, of which `scale` real ones make one.
pub(crate) struct Budget<'a> {
    turn: &'a Turn,
    model: Arc<Connection>,
    mode: Mode,
    seen: &'a Mutex<Seen>,
    /// Real tokens. It shrinks if the server refuses less.
    pub window: usize,
    scale: f64,
    /// The system prompt and the tools.
    fixed: usize,
    overflows: usize,
}

impl<'a> Budget<'a> {
    pub fn new(turn: &'a Turn, model: Arc<Connection>, frame: &Prompt<'_>, mode: Mode, seen: &'a Mutex<Seen>) -> Self {
        let (window, fixed) = (model.model.context_window as usize, size::of_prompt(frame));
        Self { turn, model, mode, seen, window, scale: 1.0, fixed, overflows: 0 }
    }

    /// Goes on from the provider's count at the end of the last turn.
    pub fn scaled_by(mut self, messages: &[Message]) -> Self {
        let counted = messages.iter().rposition(|message| matches!(message, Message::Assistant { .. })).unwrap_or(0);
        let latest =
            self.turn.meter.lock().session.latest.clone().filter(|latest| latest.model == self.model.model.name);
        let guessed = self.fixed + size::of_messages(messages.get(..=counted).unwrap_or_default());
        let scale = latest.map(|latest| f64::from(latest.context_tokens) / guessed as f64);
        // Any further off, it is the count of something else, as after a rewind.
        self.scale = scale.filter(|scale| (0.5..1.6).contains(scale)).unwrap_or(1.0);
        self
    }

    /// Learns from the provider's count of a request that has just been answered.
    pub fn calibrate(&mut self, sent: &[Message], finish: &Result<Option<Finish>>) {
        let counted = self.turn.meter.lock().session.latest.as_ref().map_or(0, |request| request.input_tokens);
        if matches!(finish, Ok(Some(_))) {
            self.overflows = 0;
            if counted > 0 {
                self.scale = (f64::from(counted) / (self.fixed + size::of_messages(sent)) as f64).clamp(0.5, 3.0);
            }
        }
    }

    /// What the messages may take.
    fn room(&self) -> usize {
        let for_prompt = self.window - (self.window / 5).min(MAX_REPLY_TOKENS);
        ((for_prompt as f64 / self.scale) as usize).saturating_sub(self.fixed)
    }

    fn real_size(&self, messages: &[Message]) -> u64 {
        ((self.fixed + size::of_messages(messages)) as f64 * self.scale) as u64
    }

    pub fn drop_old_images(&self, conversation: &mut Conversation<'_>) -> Result<()> {
        let messages = &conversation.messages;
        let has_images =
            |index: &usize| matches!(&messages[*index], Message::User { images, .. } if !images.is_empty());
        let mut with_images = (0..messages.len()).rev().filter(has_images).peekable();
        let mut recent = 0;
        if with_images.peek().is_some() && self.model.model.sees_images() {
            // A turn that failed counts too, or an image that the server refuses would fail every later one.
            recent = self.turn.agent.store.messages_with_images(&self.turn.origin.session, IMAGE_TURNS + 1)?;
        }
        if let Some(last_old) = with_images.nth(recent as usize) {
            let mut messages = messages.clone();
            shrink::drop_images(&mut messages[..=last_old]);
            conversation.replace(messages)?;
        }
        Ok(())
    }

    /// Compacts if the next request would not fit. If that would gain nothing, the server has the last word.
    pub async fn fit(&mut self, conversation: &mut Conversation<'_>) -> Result<()> {
        if size::of_messages(&conversation.messages) > self.room() {
            self.compact(conversation, None).await?;
        }
        Ok(())
    }

    /// The server has refused the conversation as too long, so its window is smaller than was thought.
    pub async fn recover(&mut self, conversation: &mut Conversation<'_>, error: &ModelError) -> Result<()> {
        self.overflows += 1;
        self.window = self.window.min(self.real_size(&conversation.messages) as usize);
        if self.overflows <= MAX_OVERFLOWS && self.compact(conversation, None).await? || self.turn.cancel.is_cancelled()
        {
            return Ok(());
        }
        let cause = &error.cause;
        refuse(tr!(
            "{cause} Compacting cannot make it fit. Send less at once, or choose a model with a larger window.",
            "{cause}压缩后仍然放不下。请减少一次发送的内容，或换用上下文窗口更大的模型。"
        ))
    }

    /// Returns whether it made the conversation smaller. With a `focus`, the user has asked for it.
    async fn compact(&self, conversation: &mut Conversation<'_>, focus: Option<&str>) -> Result<bool> {
        let (before, room) = (size::of_messages(&conversation.messages), self.room());
        let mut messages = conversation.messages.clone();
        let recent = shrink::recent_start(&messages, if focus.is_some() { 0 } else { room / 4 });
        shrink::shrink_old(&mut messages[..recent]);
        if size::of_messages(&messages[recent..]) > room * 2 / 3 {
            shrink::squeeze(&mut messages[recent..], room / 2);
        }
        if focus.is_some() || size::of_messages(&messages) > room * 3 / 5 {
            let summary_tokens = (room / 10).clamp(100, MAX_SUMMARY_TOKENS);
            let words = self.kept_words(&messages[recent..], room / 5)?;
            let lasting = notes::lasting(&messages, recent, room / 3);
            // A summary costs a request, so it must promise to be well under what it replaces.
            let least_gain = before / 10 + if focus.is_some() { 0 } else { summary_tokens };
            if size::of_messages(&messages[..recent]) > size::of_text(&words) + size::of_messages(&lasting) + least_gain
            {
                self.turn.notice(tr!("Summarising the conversation so far…", "正在总结之前的对话…"));
                let old = &conversation.messages[..recent];
                let Some(summary) = self.summarise(old, summary_tokens, focus).await? else {
                    return Ok(false);
                };
                let (text, images) = (
                    format!("{words}\n\nSummary:\n{summary}"),
                    if focus.is_some() { Vec::new() } else { latest_images(old, room) },
                );
                messages.splice(..recent, lasting.into_iter().chain([Message::User { text, images }]));
            }
        }
        if size::of_messages(&messages) >= before - before / 10 {
            return Ok(false);
        }
        let [from, to] = [&conversation.messages, &messages].map(|messages| usage::tokens(self.real_size(messages)));
        shrink::drop_pointers(&mut messages);
        // Stored first, so that a crash cannot leave the model free to replace a file that it no longer sees.
        self.seen.lock().forget_texts();
        self.turn.agent.store_seen(&self.turn.origin.session, &self.seen.lock())?;
        conversation.replace(messages)?;
        self.turn.notice(tr!(
            "Compacted the conversation from about {from} to {to} tokens. The model can still search all of it.",
            "对话已从约 {from} token 压缩到 {to} token。模型仍可搜索全部内容。"
        ));
        Ok(true)
    }
}

/// The work in hand may rest on them, so they outlive a summary if there is room.
fn latest_images(old: &[Message], room: usize) -> Vec<emendo_model::Image> {
    let images = old.iter().rev().find_map(|message| match message {
        Message::User { images, .. } if !images.is_empty() => Some(images.clone()),
        _ => None,
    });
    images.filter(|images| images.len() * size::IMAGE_TOKENS < room / 10).unwrap_or_default()
}

impl Agent {
    pub(crate) fn start_compact(self: &Arc<Self>, session: String, focus: String) -> Result<TurnStarted> {
        let text = format!("/compact {focus}").trim_end().to_owned();
        let new = NewTurn { session: Some(session), kind: TurnKind::Compact, mode: Mode::Agent, text };
        self.start_turn(new, |turn| async move { turn.compact(focus.trim()).await })
    }
}

impl Turn {
    async fn compact(&self, focus: &str) -> Result<StopReason> {
        let (agent, session) = (&self.agent, &self.origin.session);
        let Some(model) = self.connect().await? else { return Ok(StopReason::Cancelled) };
        let (system, tools) = (prompt::system(&agent.workspace), prompt::tools());
        let frame = Prompt { system: &system, tools: &tools, ..Prompt::default() };
        let (mut conversation, seen) = (Conversation::resume(self)?, Mutex::new(agent.load_seen(session)?));
        let budget = Budget::new(self, model, &frame, Mode::Agent, &seen).scaled_by(&conversation.messages);
        if budget.compact(&mut conversation, Some(focus)).await? {
            agent.store.set_context_tokens(session, budget.real_size(&conversation.messages) as u32)?;
            agent.announce(session)?;
        } else if self.cancel.is_cancelled() {
            return Ok(StopReason::Cancelled);
        } else {
            self.notice(tr!("The conversation is too short to gain from compacting.", "对话很短，无需压缩。"));
        }
        Ok(StopReason::End)
    }
}
