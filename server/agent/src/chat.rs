//! The turn loop: ask the model, run its calls, and go round until it has nothing more to call.

use std::sync::Arc;

use emendo_local::Connection;
use emendo_model::{Finish, Message, Prompt, ToolCall};
use emendo_permissions::{Party, Permissions};
use emendo_protocol::{ChatParams, Mode, Review, StopReason, ToolStatus, TurnKind, TurnStarted};
use emendo_tools::{Called, Context, Registry};
use serde_json::Value;

use crate::activity::Activity;
use crate::approval::Asker;
use crate::history::Conversation;
use crate::reply::Reply;
use crate::turn::{NewTurn, Turn, stored_name};
use crate::{Agent, Approvals, Result, prompt, refuse};

const MAX_ROUNDS: usize = 200;
/// Rounds in a row in which every call failed.
const MAX_FAILED_ROUNDS: usize = 8;
const CUT_OFF: &str = "Not run: the call was cut off by the limit on your reply. \
    Make smaller edits, or write the start of the file and add the rest with the append tool.";

/// What a turn with tools is asked to do, and may do.
pub(crate) struct Task {
    pub text: String,
    /// Goes before the text.
    pub notes: Vec<String>,
    pub selection: Option<emendo_protocol::Selection>,
    pub mode: Mode,
    pub review: Review,
    pub approvals: Approvals,
}

impl Agent {
    pub(crate) fn start_chat(self: &Arc<Self>, params: ChatParams, approvals: Approvals) -> Result<TurnStarted> {
        let ChatParams { text, session_id, mode, review, selection, .. } = params;
        let (mode, review) = (mode.unwrap_or_default(), review.unwrap_or(Review::After));
        let earlier = session_id.as_deref().map(|session| self.chat_turns(session)).transpose()?.unwrap_or_default();
        let mut notes = Vec::new();
        // Said again in each turn that only reads, as the last one may have failed before the model heard it.
        if mode != Mode::Agent || earlier.iter().rev().take(2).any(|turn| turn.mode != stored_name(mode)) {
            notes.push(prompt::mode_note(mode).to_owned());
        }
        notes.extend(
            selection
                .as_ref()
                .map(|selection| prompt::selection_note(&self.workspace, selection))
                .transpose()?
                .flatten(),
        );
        if mode == Mode::Agent && self.workspace.has_editor() {
            self.workspace.prepare_cover();
        }
        let new = NewTurn { session: session_id, kind: TurnKind::Chat, mode, text: text.clone() };
        self.start_turn(new, move |turn| async move {
            turn.work(Task { text, notes, selection, mode, review, approvals }).await
        })
    }
}

impl Turn {
    pub(crate) async fn work(&self, task: Task) -> Result<StopReason> {
        let Task { text, mut notes, selection, mode, review, approvals } = task;
        let Some(model) = self.connect().await? else { return Ok(StopReason::Cancelled) };
        let (agent, session) = (&self.agent, &self.origin.session);
        let user = Arc::new(Asker { agent: agent.clone(), session: session.clone(), approvals });
        let config = self.settings(&*user).await?;
        let party = Party { session: session.clone(), mode, user, cancel: self.cancel.clone() };
        let permissions = Permissions::new(agent.workspace.clone(), agent.store.clone(), &config, party);
        if let Some(status) = Some(permissions.grants.status()?).filter(|status| !status.is_empty()) {
            permissions.user.show_status(status);
        }
        let context =
            Context::new(self.author(review), permissions, config, agent.tools.clone(), agent.load_seen(session)?);
        let mut conversation = Conversation::resume(self)?;
        notes.extend(
            context.news().map(|news| format!("[Since your last turn the user changed or undid this:]\n{news}")),
        );
        notes.push(text.clone());
        conversation.add(Message::user(notes.join("\n\n")))?;

        let mut activity = Activity::new(self);
        let stopped = if model.model.is_small {
            let wish = crate::small::Wish { text: &text, selection: selection.as_ref() };
            self.work_small(wish, &model, &mut conversation, &context, &mut activity).await
        } else {
            self.rounds(&model, &mut conversation, &context, &mut activity).await
        };
        activity.summarise();
        agent.store_seen(session, &context.seen.lock())?;
        stopped
    }

    pub(crate) async fn rounds(
        &self,
        model: &Connection,
        conversation: &mut Conversation<'_>,
        context: &Context,
        activity: &mut Activity<'_>,
    ) -> Result<StopReason> {
        let (system, tools) = (prompt::system(&context.workspace), prompt::tools());
        let (mut failed_rounds, mut has_spoken) = (0, false);
        for _ in 0..MAX_ROUNDS {
            context.begin_reply();
            let mut reply = Reply::new(self, context, has_spoken);
            let messages = &conversation.messages;
            let prompt = Prompt { system: &system, tools: &tools, messages, ..Prompt::default() };
            let finish = self.request(model, &prompt, |delta| reply.take(delta)).await;
            has_spoken |= !reply.text.is_empty();
            if let Some(message) = reply.message() {
                conversation.add(message)?;
            }

            let mut any_worked = false;
            for index in 0..reply.calls.len() {
                let call = reply.calls[index].call.clone();
                let cut_off = matches!(finish, Ok(Some(Finish::Length))) && index + 1 == reply.calls.len();
                let (arguments, mut called) = match finish {
                    Ok(Some(Finish::Stop | Finish::Length)) => run(&call, cut_off, context, activity).await,
                    _ => (Value::Null, not_run(ToolStatus::Cancelled, "Not run: the reply was interrupted.")),
                };
                // A tool may have fetched a key from the keychain.
                self.agent.store.keep_out(context.config.key_values());
                for text in called.output.diff.iter_mut().chain([&mut called.output.text]) {
                    self.agent.store.hide_keys(text);
                }
                any_worked |= called.status == ToolStatus::Done;
                reply.end_preview(index);
                activity.end(&call, arguments, &called);
                conversation.add(Message::Tool { call_id: call.id, name: call.name, text: called.output.text })?;
            }

            failed_rounds = if any_worked { 0 } else { failed_rounds + 1 };
            match finish? {
                None => return Ok(StopReason::Cancelled),
                Some(Finish::Filtered) => {
                    return refuse("The provider's content filter stopped the reply. Try other words.");
                }
                Some(Finish::Length) if reply.calls.is_empty() => {
                    return self.stop_at_limit("The reply reached the model's limit on length.");
                }
                Some(_) if reply.calls.is_empty() => {
                    if !has_spoken && activity.is_empty() {
                        self.notice("The model gave an empty reply. Try again, or try another model.");
                    }
                    return Ok(StopReason::End);
                }
                Some(_) if self.cancel.is_cancelled() => return Ok(StopReason::Cancelled),
                Some(_) if failed_rounds == MAX_FAILED_ROUNDS => {
                    return self.stop_at_limit(&format!(
                        "Stopped, because the model's calls failed {MAX_FAILED_ROUNDS} times in a row."
                    ));
                }
                Some(_) => {}
            }
        }
        self.stop_at_limit(&format!("Stopped after {MAX_ROUNDS} requests to the model."))
    }

    fn stop_at_limit(&self, why: &str) -> Result<StopReason> {
        self.notice(format!("{why} Say \"continue\" to go on."));
        Ok(StopReason::Limit)
    }
}

async fn run(call: &ToolCall, cut_off: bool, context: &Context, activity: &Activity<'_>) -> (Value, Called) {
    let json = if call.arguments.trim().is_empty() && !cut_off { "{}" } else { &call.arguments };
    match serde_json::from_str::<serde_json::Map<_, _>>(json).map(Value::Object) {
        Ok(arguments) => {
            activity.run(call, &arguments);
            let called = Registry::call(&call.id, &call.name, arguments.clone(), context).await;
            (arguments, called)
        }
        Err(_) if cut_off => (Value::Null, not_run(ToolStatus::Failed, CUT_OFF)),
        Err(error) => (
            Value::Null,
            not_run(ToolStatus::Failed, &format!("Not run: the arguments are not a JSON object: {error}.")),
        ),
    }
}

fn not_run(status: ToolStatus, why: &str) -> Called {
    Called { status, output: why.to_owned().into() }
}
