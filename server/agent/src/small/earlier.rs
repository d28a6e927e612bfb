//! What a follow-up leans on: the last exchange, and the code that it was about.

use emendo_model::{Message, ToolCall};
use emendo_tools::{Context, clip};
use serde_json::Value;

use super::intent::{Intent, is_pointer};
use super::part::{Kind, Part};
use super::search::load;
use crate::Result;
use crate::history::Conversation;
use crate::turn::Turn;

const REQUEST_BYTES: usize = 200;
const REPLY_BYTES: usize = 250;
const MAX_PARTS: usize = 4;

#[derive(Default)]
pub(super) struct Earlier {
    request: String,
    reply: String,
    /// What was changed, or else what was read.
    pub parts: Vec<Part>,
    /// The changes are this turn's own, and a check has found fault with them.
    pub is_this_turn: bool,
    has_calls: bool,
}

impl Earlier {
    pub fn of(turn: &Turn, conversation: &Conversation, context: &Context) -> Result<Self> {
        let is_this_turn = context.changed.lock().count > 0;
        let turns = turn.agent.chat_turns(&turn.origin.session)?;
        let request = turns.into_iter().rfind(|row| row.id != turn.origin.turn).filter(|_| !is_this_turn);
        let mut earlier =
            Self { request: request.map(|row| row.text).unwrap_or_default(), is_this_turn, ..Self::default() };
        let is_users = |message: &&Message| matches!(message, Message::User { .. });
        let mut calls = Vec::new();
        for message in conversation.messages.iter().rev().skip_while(is_users) {
            match message {
                // A repair may have changed nothing, and is then still about what came before it.
                Message::User { .. } if !is_this_turn || calls.iter().any(|call: &&ToolCall| call.name != "read") => {
                    break;
                }
                Message::Assistant { text, calls: made, .. } => {
                    if earlier.reply.is_empty() && !is_this_turn {
                        earlier.reply = text.clone();
                    }
                    calls.extend(made.iter().rev());
                }
                _ => {}
            }
        }
        earlier.has_calls = !calls.is_empty();
        if calls.iter().any(|call| call.name != "read") {
            calls.retain(|call| call.name != "read");
        }
        for part in calls.into_iter().rev().take(2 * MAX_PARTS).filter_map(|call| part_of(call, context)) {
            if earlier.parts.len() < MAX_PARTS && !earlier.parts.contains(&part) {
                earlier.parts.push(part);
            }
        }
        Ok(earlier)
    }

    /// The whole request, where `text` only tells the place that the last one left in doubt.
    pub fn completed(&self, text: &str) -> String {
        let was_left_undone = !self.request.is_empty() && !self.has_calls && Intent::of(&self.request).is_change();
        match was_left_undone && is_pointer(text) && Intent::of(text) == Intent::Report {
            true => format!("{}\n`{}`", self.request, text.trim().trim_matches('`')),
            false => text.into(),
        }
    }

    pub fn summary(&self) -> String {
        if self.request.is_empty() {
            return String::new();
        }
        let (request, reply) = (clip(&self.request, REQUEST_BYTES), clip(&self.reply, REPLY_BYTES));
        format!("Earlier, the user said: {request}\nYou replied: {reply}\n\n")
    }
}

/// The part that a call read or wrote, as it is now.
fn part_of(call: &ToolCall, context: &Context) -> Option<Part> {
    let arguments: Value = serde_json::from_str(&call.arguments).ok()?;
    let source = load(context, &context.workspace.resolve(arguments["path"].as_str()?))?;
    let text = &source.text;
    let (old, new) = (arguments["old"].as_str().unwrap_or_default(), arguments["new"].as_str());
    let at = match (new.or(arguments["content"].as_str()), arguments["offset"].as_u64()) {
        (Some(new), _) => {
            let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
            // The change may have been undone.
            text.find(new).or_else(|| text.find(old))? + same.min(new.trim_end().len().saturating_sub(1))
        }
        (None, line) => text.split_inclusive('\n').take((line? as usize).saturating_sub(1)).map(str::len).sum(),
    };
    source.parts().into_iter().find(|part| part.kind != Kind::Owner && at < part.range.end)
}
