//! The sessions that are at work in this process, and the messages that wait for them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use emendo_locale::tr;
use emendo_protocol::{EventBody, Mode, StopReason, TurnStarted, Waiting, WithdrawParams};
use emendo_store::Claim;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::chat::Task;
use crate::{Agent, Result, refuse};

const MAX_WAITING: usize = 50;

#[derive(Default)]
pub(crate) struct Running {
    sessions: Mutex<HashMap<String, Busy>>,
    changed: Notify,
    is_closed: AtomicBool,
}

#[derive(Default)]
struct Busy {
    cancel: CancellationToken,
    /// Its id, and its mode if it is a chat. `None` while the session is held for something else, such as a rewind.
    turn: Option<(String, Option<Mode>)>,
    waiting: Vec<Queued>,
}

pub(crate) struct Queued {
    /// Of the turn that it will start.
    pub id: String,
    pub task: Task,
    steer: bool,
}

/// The sole right to add to a session, among all processes.
pub(crate) struct SessionLock {
    agent: Arc<Agent>,
    /// `None` once it is given up.
    session: Option<String>,
    pub cancel: CancellationToken,
}

impl Running {
    /// Whether there was anything to cancel.
    pub fn cancel(&self, session: &str) -> bool {
        self.sessions.lock().get(session).inspect(|busy| busy.cancel.cancel()).is_some()
    }

    /// Cancels every turn, as the process ends.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        self.sessions.lock().values().for_each(|busy| busy.cancel.cancel());
    }

    /// Wakes those who wait in [`Self::until`].
    pub fn note_change(&self) {
        self.changed.notify_waiters();
    }

    /// `holds` is tried again whenever a turn or a task starts or ends.
    pub async fn until(&self, holds: impl Fn() -> bool) {
        loop {
            let changed = self.changed.notified();
            if holds() {
                return;
            }
            changed.await;
        }
    }
}

impl Busy {
    fn listed(&self) -> Vec<Waiting> {
        let shown =
            |Queued { id, task, steer }: &Queued| Waiting { id: id.clone(), text: task.text.clone(), steer: *steer };
        self.waiting.iter().map(shown).collect()
    }
}

impl Agent {
    fn is_idle(&self) -> bool {
        let has_turns = !self.running.sessions.lock().is_empty();
        !has_turns && !self.tasks.are_running(None)
    }

    /// Returns once no turn and no task is running.
    pub async fn idle(&self) {
        self.running.until(|| self.is_idle()).await;
    }

    pub(crate) async fn busy(&self) {
        self.running.until(|| !self.is_idle()).await;
    }

    /// The turn that this process is running in the session.
    pub(crate) fn running_turn(&self, session: &str) -> Option<String> {
        Some(self.running.sessions.lock().get(session)?.turn.as_ref()?.0.clone())
    }

    /// Whether this process is running a turn of the session.
    pub(crate) fn is_running(&self, session: &str) -> bool {
        self.running_turn(session).is_some()
    }

    pub(crate) fn waiting(&self, session: &str) -> Vec<Waiting> {
        self.running.sessions.lock().get(session).map(Busy::listed).unwrap_or_default()
    }

    pub(crate) fn lock_session(self: &Arc<Self>, session: &str) -> Result<SessionLock> {
        self.own_session(session)?;
        let cancel = match self.running.sessions.lock().entry(session.to_owned()) {
            Entry::Vacant(place) => place.insert(Busy::default()).cancel.clone(),
            Entry::Occupied(_) => {
                return refuse(tr!(
                    "This session is still working. Wait for it, or stop it.",
                    "此会话仍在运行。请等待它结束，或先停止它。"
                ));
            }
        };
        self.running.note_change();
        let lock = SessionLock { agent: self.clone(), session: Some(session.to_owned()), cancel };
        self.store.claim(Claim::Session(session))?;
        if self.store.claimed_elsewhere(Claim::Session(session))? {
            return refuse(tr!(
                "This session is running in another window or terminal. Wait for it, or stop it there.",
                "此会话正在另一个窗口或终端中运行。请等待它结束，或在那里停止它。"
            ));
        }
        self.recover_unsent(session)?;
        Ok(lock)
    }

    /// Gives the task back unless the session has a turn for it to wait for.
    pub(crate) fn enqueue(&self, session: &str, task: Task, steer: bool) -> Result<ControlFlow<TurnStarted, Task>> {
        let mut sessions = self.running.sessions.lock();
        let Some(busy) = sessions.get_mut(session) else { return Ok(ControlFlow::Continue(task)) };
        let Some((running, mode)) = busy.turn.clone() else { return Ok(ControlFlow::Continue(task)) };
        if busy.waiting.len() == MAX_WAITING {
            return refuse(tr!(
                "{MAX_WAITING} messages are waiting already. Withdraw some, or wait for them.",
                "已有 {MAX_WAITING} 条消息在等待。请撤回一些，或等待它们发出。"
            ));
        }
        // A turn keeps its mode, so a message meant for another needs a turn of its own.
        let (id, steer) = (emendo_store::new_id(), steer && mode == Some(task.mode));
        let turn_id = if steer { running } else { id.clone() };
        self.store_waiting(session, &id, &task)?;
        busy.waiting.push(Queued { id, task, steer });
        self.show_queue(session, busy);
        Ok(ControlFlow::Break(TurnStarted { session_id: session.into(), turn_id }))
    }

    pub(crate) fn withdraw(&self, WithdrawParams { session_id, id }: WithdrawParams) -> Result<()> {
        let is_meant = |queued: &Queued| id.as_ref().is_none_or(|id| *id == queued.id);
        let Some(queued) = self.take_waiting(&session_id, |waiting| waiting.iter().rposition(is_meant)) else {
            return refuse(tr!(
                "No such message is waiting. It may have been sent already.",
                "没有这样的等待中消息，它可能已经发出。"
            ));
        };
        self.forget_waiting(&queued.id);
        self.emitter.emit(&session_id, EventBody::MessageReturned { text: queued.task.text });
        Ok(())
    }

    /// The oldest message that is meant for the running turn.
    pub(crate) fn take_steering(&self, session: &str) -> Option<Queued> {
        self.take_waiting(session, |waiting| waiting.iter().position(|queued| queued.steer))
    }

    fn take_waiting(&self, session: &str, which: impl FnOnce(&[Queued]) -> Option<usize>) -> Option<Queued> {
        let mut sessions = self.running.sessions.lock();
        let busy = sessions.get_mut(session)?;
        let queued = busy.waiting.remove(which(&busy.waiting)?);
        self.show_queue(session, busy);
        Some(queued)
    }

    fn show_queue(&self, session: &str, busy: &Busy) {
        self.emitter.emit(session, EventBody::QueueUpdated { messages: busy.listed() });
    }
}

impl SessionLock {
    /// From now on, messages wait for this turn. `mode` is `None` if none can join it.
    pub fn begin_turn(&self, id: &str, mode: Option<Mode>) {
        let mut sessions = self.agent.running.sessions.lock();
        if let Some(busy) = self.session.as_ref().and_then(|session| sessions.get_mut(session)) {
            busy.turn = Some((id.into(), mode));
        }
    }

    /// Sends a turn's last event, and keeps the session only if a message or a finished task waits to start the next turn.
    /// It is one step, so that no message slips between the two and a door can go on as soon as it hears.
    pub fn end_turn(&mut self, last: EventBody) -> Option<Queued> {
        let (agent, session) = (self.agent.clone(), self.session.clone()?);
        let mut sessions = agent.running.sessions.lock();
        let busy = sessions.get_mut(&session)?;
        let goes_on = last == EventBody::AssistantDone { stop_reason: StopReason::End } && !self.cancel.is_cancelled();
        let mut next = None;
        if !busy.waiting.is_empty() {
            if goes_on {
                next = Some(busy.waiting.remove(0));
            } else {
                if !agent.running.is_closed.load(Ordering::Relaxed) {
                    busy.waiting.iter().for_each(|queued| agent.forget_waiting(&queued.id));
                }
                let texts: Vec<String> = busy.waiting.drain(..).map(|queued| queued.task.text).collect();
                agent.emitter.emit(&session, EventBody::MessageReturned { text: texts.join("\n\n") });
            }
            agent.show_queue(&session, busy);
        }
        if goes_on && next.is_none() {
            next = agent.waking(&session).map(|task| Queued { id: emendo_store::new_id(), task, steer: false });
        }
        if next.is_none() {
            self.release(&mut sessions);
        }
        agent.emitter.emit(&session, last);
        next
    }

    fn release(&mut self, sessions: &mut HashMap<String, Busy>) {
        if let Some(session) = self.session.take() {
            // A claim that cannot be released still ends with this process.
            let _ = self.agent.store.release(Claim::Session(&session));
            sessions.remove(&session);
            self.agent.running.note_change();
        }
    }
}

impl Drop for SessionLock {
    fn drop(&mut self) {
        let agent = self.agent.clone();
        self.release(&mut agent.running.sessions.lock());
    }
}
