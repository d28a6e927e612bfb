//! The hooks on a session's start, a request and a reply. They only ever add to the conversation.

use std::sync::Arc;

use emendo_local::Connection;
use emendo_locale::tr;
use emendo_model::Message;
use emendo_plugins::{Event, Verdict};
use emendo_tools::Context;
use serde_json::{Value, json};

use crate::history::Conversation;
use crate::reply::Reply;
use crate::turn::Turn;
use crate::{Result, refuse};

/// How often in a turn hooks can keep the model from ending it.
const MAX_SENT_BACK: usize = 3;

impl Turn {
    /// Returns what its hooks tell the model.
    pub(super) async fn start_session(&self, context: &Context, resumed: bool) -> Result<Vec<String>> {
        let (sessions, session) = (&self.agent.addons.sessions, &*self.origin.session);
        if sessions.lock().contains(session) {
            return Ok(Vec::new());
        }
        let verdict = self.hook(context, Event::SessionStart, || json!({"resumed": resumed})).await;
        if let Some(why) = verdict.blocked {
            return refuse(why);
        } else if !self.cancel.is_cancelled() {
            sessions.lock().insert(session.into());
        }
        Ok(verdict.context)
    }

    /// Its hooks see the messages that the model has not answered.
    pub(crate) async fn before_request(&self, conversation: &mut Conversation<'_>, context: &Context) -> Result<()> {
        let messages = &conversation.messages;
        let is_first = !std::mem::replace(&mut self.course.lock().has_requested, true);
        let event = || {
            let answered = messages.iter().rposition(|message| matches!(message, Message::Assistant { .. }));
            let shown = |message: &Message| match message {
                Message::Tool { name, text, .. } => json!({"role": "tool", "tool": name, "text": text}),
                Message::User { text, .. } | Message::Assistant { text, .. } => json!({"role": "user", "text": text}),
            };
            let messages: Value = messages[answered.map_or(0, |index| index + 1)..].iter().map(shown).collect();
            json!({"messages": messages, "first": is_first, "task": self.job.is_some()})
        };
        let verdict = self.hook(context, Event::BeforeRequest, event).await;
        if let Some(why) = verdict.blocked {
            return refuse(tr!(
                "{why}\nNothing was sent. /rewind takes the message back.",
                "{why}\n请求未发送。可用 /rewind 收回这条消息。"
            ));
        }
        verdict.context.iter().try_for_each(|note| conversation.note(note))
    }

    /// Once the reply's calls have their results. Returns whether a hook wants the model to go on.
    pub(crate) async fn after_reply(
        &self,
        reply: &mut Reply<'_>,
        model: &Arc<Connection>,
        conversation: &mut Conversation<'_>,
        context: &Context,
    ) -> Result<bool> {
        self.show_images(std::mem::take(&mut reply.images), model, conversation, context).await?;
        let (text, calls) = (&reply.text, &reply.calls);
        let event = || {
            let calls: Value = calls.iter().map(|streaming| &*streaming.call.name).collect();
            json!({"text": text, "calls": calls, "sent_back": self.course.lock().sent_back, "task": self.job.is_some()})
        };
        let verdict = self.hook(context, Event::AfterReply, event).await;
        reply.notes.iter().chain(&verdict.context).try_for_each(|note| conversation.note(note))?;
        let Some(why) = verdict.blocked else { return Ok(false) };
        self.notice(&why);
        conversation.note(&format!("[{why}]"))?;
        let mut course = self.course.lock();
        course.sent_back += usize::from(reply.calls.is_empty());
        Ok(course.sent_back <= MAX_SENT_BACK)
    }

    /// After a cancel it has nothing to say.
    async fn hook(&self, context: &Context, on: Event, event: impl FnOnce() -> Value) -> Verdict {
        let verdict = self.cancel.run_until_cancelled(context.hook(on, event)).await.flatten().unwrap_or_default();
        self.show_cards(&verdict.cards);
        verdict
    }
}
