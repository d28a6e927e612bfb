//! One `session/prompt`: a message, a slash command, or the answer to what was last asked.

use std::sync::Arc;

use agent_client_protocol::v1::schema::{ContentBlock, CurrentModeUpdate, SessionUpdate, StopReason as Stopped};
use emendo_agent::door::markdown::{self, aside, block, escaped};
use emendo_locale::{SLASHES, narrowed, tr};
use emendo_protocol::{AnswerParams, Effect, HunkFilter, InputParams, PickOption, Request, Response, StopReason};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::content::Message;
use crate::session::{Expected, Session, Signal, State, mode_id};
use crate::{Result, failed};

impl Session {
    pub async fn prompt(self: &Arc<Self>, blocks: Vec<ContentBlock>, cancel: &CancellationToken) -> Result<Stopped> {
        let _one_at_a_time = self.prompting.lock().await;
        let (_working, (sender, mut signals)) = (self.project.work(&self.id), mpsc::unbounded_channel());
        self.state.lock().signals = Some(sender);
        // A command cannot be called off half-way, since it may yet start a turn. That turn is then stopped.
        let stopped = match self.begin(blocks, cancel).await {
            Ok(Some(turn)) => self.follow(&turn, &mut signals, cancel).await,
            other => other.map(|_| Stopped::EndTurn),
        };
        self.state.lock().signals = None;
        if cancel.is_cancelled() { Ok(Stopped::Cancelled) } else { stopped }
    }

    /// Returns the turn to wait for.
    async fn begin(&self, blocks: Vec<ContentBlock>, cancel: &CancellationToken) -> Result<Option<String>> {
        let workspace = self.project.agent.workspace();
        let mut message = Message::read(blocks, workspace)?;
        let poll = async {
            workspace.poll_unsaved().await;
            for path in &message.files {
                workspace.poll(path).await;
            }
        };
        if cancel.run_until_cancelled(poll).await.is_none() {
            return Ok(None);
        }
        let (expected, mode) = {
            let state = &mut *self.state.lock();
            (state.expects.take(), state.mode)
        };
        let text = message.text.trim();
        let text = match expected {
            Some(Expected::Words(answer)) => {
                let turn = self.state.lock().turn.as_ref().map(|(turn, _)| turn.clone());
                self.request(Request::Answer(AnswerParams { text: Some(text.into()), ..answer })).await?;
                return Ok(turn);
            }
            Some(Expected::Line(command)) if !text.starts_with(SLASHES) => format!("{command} {text}"),
            Some(Expected::Number(options)) => {
                let chosen =
                    narrowed(text).parse::<usize>().ok().and_then(|number| options.get(number.checked_sub(1)?));
                chosen.map_or(text, |option| &option.command).to_owned()
            }
            _ => text.to_owned(),
        };
        let (session_id, selection) = (Some(self.id.clone()), message.selection.take());
        let input = InputParams { text, session_id, selection, mode: Some(mode) };
        let Response::Effects(answer) = self.request(Request::Command(input)).await? else { return Ok(None) };
        let mut turn = None;
        for effect in answer.effects {
            turn = self.carry_out(effect, &mut message).await?.or(turn);
        }
        Ok(turn)
    }

    async fn carry_out(&self, effect: Effect, message: &mut Message) -> Result<Option<String>> {
        if let Effect::ShowStep { step_id } = effect {
            let filter =
                HunkFilter { session_id: Some(self.id.clone()), step_id: Some(step_id), ..HunkFilter::default() };
            if let Response::Changes(changes) = self.request(Request::Changes(filter)).await? {
                self.say(&mut self.state.lock(), &markdown::changes(&changes.files));
            }
            return Ok(None);
        }
        let state = &mut *self.state.lock();
        match effect {
            Effect::Send { text, images } => {
                message.enclosed.images.extend(images.unwrap_or_default());
                let started =
                    self.project.agent.chat_with(&self.id, text, state.mode, std::mem::take(&mut message.enclosed));
                return Ok(Some(started.map_err(failed)?.turn_id));
            }
            Effect::Turn { turn_id, .. } => return Ok(Some(turn_id)),
            Effect::Show { text } => self.say(state, &markdown::closed(&text)),
            Effect::Pick { title, options } => {
                self.say(state, &format!("**{}**", escaped(&title)));
                self.offer(state, options);
            }
            Effect::Ask { command, secret: true, .. } => self.say(state, &markdown::key_elsewhere(&command)),
            Effect::Ask { prompt, value, command, .. } => {
                let now = if value.is_empty() { String::new() } else { format!("\n\n{}", block("", &value)) };
                let how = aside(&tr!("Send it as your next message.", "请作为下一条消息发送。"));
                self.say(state, &format!("**{}**{now}\n\n{how}", escaped(&prompt)));
                state.expects = Some(Expected::Line(command));
            }
            Effect::OpenSession { session_id: Some(id) } if id == self.id => {}
            Effect::OpenSession { session_id } => {
                let advice = match session_id {
                    Some(_) => tr!(
                        "This thread stays as it is. Open the other session from the editor's history.",
                        "当前对话保持不变。请从编辑器的历史记录中打开另一个会话。"
                    ),
                    None => {
                        tr!("Start a new thread in the editor for a new session.", "如需新会话，请在编辑器中新建对话。")
                    }
                };
                self.say(state, &aside(&advice));
            }
            Effect::SetMode { mode } => {
                state.mode = mode;
                self.update(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(mode_id(mode))));
            }
            Effect::Draft { text, .. } => self.say(state, &block("", &text)),
            Effect::OpenFile { uri } => self.say(state, &tr!("Open <{uri}>", "请打开 <{uri}>")),
            Effect::ShowStep { .. } => {}
        }
        Ok(None)
    }

    /// Not as a permission request, which a client may answer by itself.
    fn offer(&self, state: &mut State, options: Vec<PickOption>) {
        let how = aside(&tr!("Send a number to choose.", "发送编号即可选择。"));
        self.say(state, &format!("{}\n\n{how}", markdown::numbered(&options)));
        state.expects = Some(Expected::Number(options));
    }

    /// What can be done about a plan that waits for the user.
    pub fn offer_plan(&self, state: &mut State) {
        use emendo_protocol::PlanStatus::{Paused, Proposed};
        let waiting =
            state.plan.as_ref().filter(|plan| matches!(plan.status, Proposed | Paused) && !plan.actions.is_empty());
        if let Some(actions) = waiting.map(|plan| plan.actions.clone()) {
            self.offer(state, actions);
        }
    }

    async fn follow(
        &self,
        own: &str,
        signals: &mut mpsc::UnboundedReceiver<Signal>,
        cancel: &CancellationToken,
    ) -> Result<Stopped> {
        let (mut is_stopping, mut was_returned) = (false, false);
        loop {
            let signal = tokio::select! {
                signal = signals.recv() => signal,
                () = cancel.cancelled(), if !is_stopping => {
                    is_stopping = true;
                    self.stop_turn();
                    continue;
                }
            };
            let outcome = match signal {
                Some(Signal::Ended { turn, outcome }) if turn == own || was_returned => outcome,
                Some(Signal::Ended { .. }) => continue,
                Some(Signal::Returned) => {
                    was_returned = true;
                    continue;
                }
                Some(Signal::NeedsWords) if is_stopping => continue,
                Some(Signal::NeedsWords) | None => Ok(StopReason::End),
            };
            return Ok(match outcome {
                Ok(StopReason::End) => Stopped::EndTurn,
                Ok(StopReason::Cancelled) => Stopped::Cancelled,
                Ok(StopReason::Limit) => Stopped::MaxTurnRequests,
                Err(message) => return Err(failed(message)),
            });
        }
    }
}
