//! A chat turn: what the model is given before its first request.

use std::ops::ControlFlow;
use std::sync::Arc;

use emendo_local::Connection;
use emendo_model::Message;
use emendo_permissions::{Party, Permissions};
use emendo_protocol::{Attachment, ChatParams, EventBody, Mode, Review, Selection, StopReason, TurnKind, TurnStarted};
use emendo_store::MessageKind;
use emendo_tools::{Addons, Context};

use crate::activity::Activity;
use crate::approval::Asker;
use crate::attach::Attached;
use crate::history::Conversation;
use crate::running::Queued;
use crate::turn::{NewTurn, Turn, check_text, stored_name};
use crate::{Agent, Approvals, Result, attach, prompt};

/// What a turn with tools is asked to do, and may do.
pub(crate) struct Task {
    pub text: String,
    /// Goes before the text.
    pub notes: Vec<String>,
    pub selection: Option<Selection>,
    pub images: Vec<Attachment>,
    pub mode: Mode,
    pub review: Review,
    pub approvals: Approvals,
    /// The user did not send it: a task in the background has ended.
    pub is_wake: bool,
    /// It runs in ask mode, while the session stays in the mode that the user chose.
    pub only_reads: bool,
}

/// What a turn with tools works with.
pub(crate) struct Desk<'a> {
    pub model: Arc<Connection>,
    pub context: Context,
    pub conversation: Conversation<'a>,
    pub activity: Activity<'a>,
    pub has_spoken: bool,
}

impl Task {
    pub fn new(text: String, mode: Mode, review: Review, approvals: Approvals) -> Self {
        let (notes, images) = (Vec::new(), Vec::new());
        Self { text, notes, selection: None, images, mode, review, approvals, is_wake: false, only_reads: false }
    }
}

/// A server may say only at its first request that the model cannot call tools.
pub(crate) fn is_small(model: &Connection) -> bool {
    model.model.is_small || !model.model.provider.calls_tools()
}

impl Agent {
    pub(crate) fn start_chat(self: &Arc<Self>, params: ChatParams, approvals: Approvals) -> Result<TurnStarted> {
        let ChatParams { text, session_id, mode, review, selection, images, steer } = params;
        let (mode, review, images) =
            (mode.unwrap_or_default(), review.unwrap_or(Review::After), images.unwrap_or_default());
        check_text(&text)?;
        attach::check_count(images.len())?;
        let note = selection.as_ref().map(|selection| prompt::selection_note(&self.workspace, selection));
        let notes = note.transpose()?.flatten().into_iter().collect();
        let task = Task { notes, selection, images, ..Task::new(text, mode, review, approvals) };
        self.send(session_id, task, steer == Some(true))
    }

    /// Starts a turn for the task, or has it wait for the one that is running.
    pub(crate) fn send(self: &Arc<Self>, session: Option<String>, task: Task, steer: bool) -> Result<TurnStarted> {
        let task = match &session {
            Some(session) => match self.enqueue(session, task, steer)? {
                ControlFlow::Break(queued) => return Ok(queued),
                ControlFlow::Continue(task) => task,
            },
            None => task,
        };
        let new = NewTurn { session, kind: TurnKind::Chat, mode: task.mode, text: task.text.clone() };
        self.start_turn(new, move |turn| async move { turn.chat(task).await })
    }

    /// A turn that starts with no message, as when a task ends, keeps to it.
    pub fn choose_mode(&self, session: &str, mode: Mode) -> Result<()> {
        Ok(self.store.set_mode(session, Some(&stored_name(mode)))?)
    }

    /// That of the session's latest message, unless the user has chosen another since.
    pub(crate) fn latest_mode(&self, session: &str) -> Result<Option<Mode>> {
        Ok(self.store.latest_mode(session)?.map(|mode| serde_json::from_value(mode.into())).transpose()?)
    }
}

impl Turn {
    /// A message that never reaches the conversation goes back to the user, and leaves no trace in the history.
    pub(crate) async fn chat(&self, task: Task) -> Result<StopReason> {
        let text = (!task.is_wake).then(|| task.text.clone());
        let stopped = if task.is_wake { self.wake(task).await } else { self.work(task).await };
        if !self.agent.store.has_messages(&self.origin.turn)? {
            text.into_iter().for_each(|text| self.emit(EventBody::MessageReturned { text }));
            self.agent.store.set_rewound(&serde_json::to_string(&[&self.origin.turn])?, true)?;
        }
        stopped
    }

    pub(crate) async fn work(&self, mut task: Task) -> Result<StopReason> {
        self.agent.clear_findings(&self.origin.session);
        let Some(mut desk) = self.open_desk(&mut task).await? else { return Ok(StopReason::Cancelled) };
        // A prompt file takes the text's place, and is not the user's own words.
        let typed = task.text.clone();
        self.invoke(&mut task, &desk.model, &desk.context).await?;
        task.notes.extend(self.persona_note(Some(&task), &desk));
        let (Attached { notes, images }, mut items) =
            self.gather(&task, &desk.model, &desk.context, &desk.conversation.messages).await?;
        self.hear(&typed, &desk.context, &desk.conversation);
        items.extend(self.recall_memories(&task.text, &mut desk).await);
        let text = [&task.notes[..], &notes, std::slice::from_ref(&task.text)].concat().join("\n\n");
        if !is_small(&desk.model) {
            let window = desk.model.model.context_window as usize;
            items.extend(self.instruct(&mut desk.conversation, &desk.context, window).await?);
        }
        desk.conversation.add(Message::User { text, images })?;
        self.show_attached(items);
        if is_small(&desk.model) {
            // It is not sent the conversation, so what was said of its images goes with its words.
            task.text.extend(notes.iter().flat_map(|note| ["\n\n", note]));
        } else {
            self.take_up_unfinished(&desk.context);
        }
        let stopped = self.answer_user(&task, &mut desk).await;
        if matches!(stopped, Ok(StopReason::Limit)) {
            self.leave_unfinished(&desk.context);
        }
        self.close_desk(desk)?;
        stopped
    }

    async fn answer_user(&self, task: &Task, desk: &mut Desk<'_>) -> Result<StopReason> {
        let stopped = self.answer(task, desk).await?;
        if stopped != StopReason::End || self.course.lock().has_proposed {
            Ok(stopped)
        } else if task.mode == Mode::Plan && is_small(&desk.model) {
            self.take_listed_plan(&task.text, &desk.conversation).map(|()| stopped)
        } else if desk.context.config.agent.second_opinion {
            self.hear_second_opinion(task, desk).await
        } else {
            Ok(stopped)
        }
    }

    /// Adds to the task's notes what the model must hear first. `None` if the turn is cancelled.
    pub(crate) async fn open_desk(&self, task: &mut Task) -> Result<Option<Desk<'_>>> {
        let (agent, session) = (&self.agent, &self.origin.session);
        let persona = match &self.job {
            Some(job) => Some(job.persona.clone()),
            None => agent.chosen_persona(session)?,
        };
        let mode = if task.only_reads { Mode::Ask } else { task.mode };
        task.mode = persona.as_ref().map_or(mode, |persona| persona.narrow(mode));
        self.course.lock().persona = persona;
        if task.mode == Mode::Agent && agent.workspace.has_editor() {
            agent.workspace.prepare_cover();
        }
        let Some(model) = self.connect().await? else { return Ok(None) };
        let is_known = self.meter.lock().session.latest.as_ref().is_some_and(|latest| latest.model == model.model.name);
        if !is_known && self.job.is_none() {
            agent.announce(session)?;
        }
        let context = self.context(task, &model).await?;
        let conversation = Conversation::resume(self)?;
        self.open_book(&context).await;
        task.notes.extend(self.meet_addons(&context, &conversation).await?);
        task.notes.splice(..0, prompt::mode_note(task.mode, &conversation.messages));
        let news = context.news().map(|news| format!("[Since your last turn the user changed or undid this:]\n{news}"));
        task.notes.extend(news);
        Ok(Some(Desk { model, context, conversation, activity: Activity::new(self), has_spoken: false }))
    }

    pub(crate) fn close_desk(&self, desk: Desk<'_>) -> Result<()> {
        desk.activity.summarise();
        self.agent.store_seen(&self.origin.session, &desk.context.seen.lock())
    }

    pub(crate) async fn context(&self, task: &Task, model: &Connection) -> Result<Context> {
        let agent = &self.agent;
        let user = Arc::new(Asker { turn: self.clone(), approvals: task.approvals });
        let mut config = match self.job.as_ref().and_then(|job| job.rights.config.as_deref()) {
            Some(inherited) => inherited.clone(),
            None => self.settings(&*user).await?,
        };
        self.course.lock().approvals = task.approvals;
        let persona = self.course.lock().persona.clone();
        config.agent.max_rounds =
            persona.as_ref().and_then(|persona| persona.max_rounds).unwrap_or(config.agent.max_rounds);
        // Other work may be half done while a task runs, so the project's check is left to its parent.
        config.agent.check.take_if(|_| self.job.is_some());
        let session = self.principal().origin.session.to_string();
        let party = Party { session, mode: task.mode, user, cancel: self.cancel.clone() };
        let permissions = Permissions::new(agent.workspace.clone(), agent.store.clone(), &config, party);
        if let Some(status) = Some(permissions.grants.status()?).filter(|status| !status.is_empty()) {
            permissions.user.show_status(status);
        }
        let (author, seen) = (self.author(task.review), agent.load_seen(&self.origin.session)?);
        let read = || Addons::read(&config, &agent.workspace.root(), &agent.tools, &author.origin.session).into();
        let (addons, shared) = (self.own_batch().addons.get_or_init(read).clone(), agent.tools.clone());
        let mut context = Context::new(author, permissions, config, addons, shared, seen, Arc::new(self.clone()));
        context.tools = persona.and_then(|persona| persona.tools);
        Ok(context.fitting(model.model.context_window))
    }

    /// Adds what has come for the model meanwhile: the user's steering, directives, and the reports of tasks.
    pub(crate) async fn take_steering(
        &self,
        model: &Connection,
        conversation: &mut Conversation<'_>,
        context: &Context,
    ) -> Result<()> {
        for directive in self.job.iter().flat_map(|job| job.take_directives()) {
            conversation.add_as(MessageKind::Steering, Message::user(directive))?;
        }
        self.agent.tasks.take_reports(&self.origin.session).iter().try_for_each(|report| conversation.note(report))?;
        while let Some(Queued { id, mut task, .. }) = self.agent.take_steering(&self.origin.session) {
            let text = task.text.clone();
            let gathered = async {
                self.invoke(&mut task, model, context).await?;
                self.gather(&task, model, context, &conversation.messages).await
            };
            match gathered.await {
                Ok((Attached { notes, images }, items)) => {
                    self.hear(&text, context, conversation);
                    task.notes.iter().chain(&notes).try_for_each(|note| conversation.note(note))?;
                    conversation.add_as(MessageKind::Steering, Message::User { text: task.text.clone(), images })?;
                    self.emit(EventBody::Steered { text });
                    self.show_attached(items);
                }
                Err(error) => {
                    // The files that it mentions were read, and never sent.
                    context.seen.lock().forget_texts();
                    self.notice(error.to_string());
                    self.emit(EventBody::MessageReturned { text });
                }
            }
            self.agent.forget_waiting(&id);
        }
        Ok(())
    }
}
