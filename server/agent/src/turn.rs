//! The life of a turn of any kind: one at a time in a session, and always with a last event.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use emendo_locale::tr;
use emendo_protocol::{EventBody, Mode, Review, StopReason, Todo, TurnKind, TurnStarted};
use emendo_store::TurnRow;
use emendo_workspace::{Author, Origin};
use futures::FutureExt;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::persona::Persona;
use crate::request::Meter;
use crate::running::{Queued, SessionLock};
use crate::task::Job;
use crate::{Agent, Approvals, Error, Result, refuse};

const MAX_TEXT_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(crate) struct Turn {
    pub agent: Arc<Agent>,
    pub origin: Origin,
    pub cancel: CancellationToken,
    pub meter: Arc<Mutex<Meter>>,
    pub todos: Arc<Mutex<Vec<Todo>>>,
    pub course: Arc<Mutex<Course>>,
    /// What it is doing for another session, if it is a sub-agent's.
    pub job: Option<Arc<Job>>,
    kind: TurnKind,
}

/// What a turn has settled as it goes.
#[derive(Default)]
pub(crate) struct Course {
    pub persona: Option<Persona>,
    /// The notes that say who the model is and which step it is on. They outlive a compaction.
    pub standing: [String; 2],
    pub approvals: Approvals,
    pub book: Option<crate::instructions::Book>,
    /// Set while it runs calls that start tasks together.
    pub batch: Option<Arc<crate::task::Batch>>,
    /// It has proposed a plan, which ends it.
    pub has_proposed: bool,
    /// Whether the hooks before a request have had their first run.
    pub has_requested: bool,
    /// How often a hook has kept it from ending.
    pub sent_back: usize,
    pub trace: crate::memory::Trace,
}

pub(crate) struct NewTurn {
    pub session: Option<String>,
    pub kind: TurnKind,
    pub mode: Mode,
    pub text: String,
}

/// An enum's name on the wire, which is also its name in the store.
pub(crate) fn stored_name(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

pub(crate) fn check_text(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return refuse(tr!("The message is empty. Say what you would like.", "消息为空。请说明你的需求。"));
    } else if text.len() > MAX_TEXT_BYTES {
        return refuse(tr!(
            "The message is over {} MiB. Put it in a file, and name that.",
            "消息超过 {} MiB。请把内容放进文件，再给出文件名。",
            MAX_TEXT_BYTES >> 20
        ));
    }
    Ok(())
}

impl Agent {
    /// Runs `work` as a turn, and then the messages that have come meanwhile.
    pub(crate) fn start_turn<F>(self: &Arc<Self>, new: NewTurn, work: impl FnOnce(Turn) -> F) -> Result<TurnStarted>
    where
        F: Future<Output = Result<StopReason>> + Send + 'static,
    {
        let NewTurn { session, kind, mode, text } = new;
        check_text(&text)?;
        let session = session.map_or_else(|| self.store.add_session(&self.workspace.root()), Ok)?;
        let mut lock = self.lock_session(&session)?;
        if kind == TurnKind::Chat {
            self.store.set_mode(&session, None)?;
        }
        let turn = self.open_turn(&lock, &session, emendo_store::new_id(), kind, mode, text)?;
        let started = TurnStarted { session_id: session.clone(), turn_id: turn.origin.turn.to_string() };
        let (agent, mut work) = (self.clone(), work(turn.clone()).boxed());
        tokio::spawn(async move {
            let mut current = turn.clone();
            while let Some(Queued { id, task, .. }) = lock.end_turn(current.last_event(work).await) {
                work = match agent.open_turn(&lock, &session, id, TurnKind::Chat, task.mode, task.text.clone()) {
                    Ok(next) => {
                        current = next.clone();
                        async move { next.chat(task).await }.boxed()
                    }
                    Err(error) => {
                        turn.emit(EventBody::MessageReturned { text: task.text });
                        std::future::ready(Err(error)).boxed()
                    }
                };
            }
            if kind == TurnKind::Chat {
                turn.name_session().await;
                current.digest().await;
            }
            emendo_process::release_memory_soon();
        });
        Ok(started)
    }

    fn open_turn(
        self: &Arc<Self>,
        lock: &SessionLock,
        session: &str,
        id: String,
        kind: TurnKind,
        mode: Mode,
        text: String,
    ) -> Result<Turn> {
        let (turn, text) = self.add_turn(session, id, kind, mode, text)?;
        lock.begin_turn(&turn.origin.turn, (kind == TurnKind::Chat).then_some(mode));
        turn.emit(EventBody::TurnStarted { turn_id: turn.origin.turn.to_string(), kind, text });
        Ok(Turn { cancel: lock.cancel.clone(), ..turn })
    }

    /// Stores a turn that holds no session and tells no door. Also returns its text as it is stored.
    pub(crate) fn add_turn(
        self: &Arc<Self>,
        session: &str,
        id: String,
        kind: TurnKind,
        mode: Mode,
        mut text: String,
    ) -> Result<(Turn, String)> {
        self.store.hide_keys(&mut text);
        let row = TurnRow { id: id.clone(), kind: stored_name(kind), mode: stored_name(mode), text };
        self.store.add_turn(session, &row)?;
        let origin = Origin { session: session.into(), turn: id.into(), step: None, time: emendo_store::now() / 1000 };
        let turn = Turn {
            agent: self.clone(),
            meter: Arc::new(Meter::new(&self.store, &origin)?.into()),
            origin,
            cancel: CancellationToken::new(),
            todos: Arc::default(),
            course: Arc::default(),
            job: None,
            kind,
        };
        Ok((turn, row.text))
    }

    pub(crate) fn check_session(&self, session: Option<&str>) -> Result<()> {
        match session {
            Some(session) if self.store.session(session)?.is_none() => refuse(tr!(
                "There is no session {session}. Leave it out to start a new one.",
                "没有会话 {session}。不指定会话即可新建一个。"
            )),
            _ => Ok(()),
        }
    }
}

impl Turn {
    /// The turn that the user knows this work by. A task's hunks, grants and usage are its parent's.
    pub fn principal(&self) -> &Turn {
        self.job.as_ref().map_or(self, |job| &job.parent)
    }

    pub fn author(&self, review: Review) -> Author {
        Author { origin: self.principal().origin.clone(), review, cancel: self.cancel.clone() }
    }

    pub fn for_job(self, job: Arc<Job>) -> Turn {
        Turn { cancel: job.cancel.clone(), job: Some(job), ..self }
    }

    pub fn emit(&self, body: EventBody) {
        self.keep_shown(&body);
        match &self.job {
            Some(job) => job.relay(body),
            None => {
                self.agent.reader.hear(&self.origin.session, &body);
                self.agent.emitter.emit(&self.origin.session, body);
            }
        }
    }

    pub fn is_chat(&self) -> bool {
        self.kind == TurnKind::Chat
    }

    fn keep_shown(&self, body: &EventBody) {
        if self.is_chat() {
            self.agent.keep_shown(&self.origin.turn, body);
        }
    }

    pub fn notice(&self, text: impl Into<String>) {
        self.emit(EventBody::Notice { text: text.into() });
    }

    pub async fn last_event(&self, work: impl Future<Output = Result<StopReason>>) -> EventBody {
        let outcome = AssertUnwindSafe(work).catch_unwind().await.unwrap_or(Err(Error::Panicked));
        if let Err(error) = self.agent.workspace.tidy() {
            self.notice(tr!("Old undo history was not cleared: {error}", "未能清理旧的撤销记录：{error}"));
        }
        self.agent.move_findings();
        let last = match outcome {
            Ok(stop_reason) => EventBody::AssistantDone { stop_reason },
            Err(error) => EventBody::AssistantError { message: error.to_string() },
        };
        self.end_episode(&last);
        self.keep_shown(&last);
        self.agent.reader.hear(&self.origin.session, &last);
        last
    }
}
