//! One task while it runs.

use std::fmt::Write;
use std::sync::Arc;

use emendo_config::Config;
use emendo_locale::tr;
use emendo_model::{Message, ToolSpec};
use emendo_protocol::{EventBody, StopReason, TaskStatus, TurnKind};
use emendo_store::Claim;
use emendo_tools::{Changed, Context, Registry, clip};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::{Batch, Place, Record, Rights};
use crate::chat::Task;
use crate::persona::Persona;
use crate::turn::Turn;
use crate::{Result, refuse};

const BRIEFING: &str = "You are a sub-agent, working for another assistant who sees only your last reply. \
    Make that a full, short report. Others may be changing other files at the same time.";
const RESULT_BYTES: usize = 20_000;
const NAMES_SHOWN: usize = 20;

pub(crate) struct Job {
    pub parent: Turn,
    pub persona: Persona,
    pub rights: Rights,
    pub cancel: CancellationToken,
    pub(super) place: Place,
    pub(super) batch: Arc<Batch>,
    pub(super) record: Mutex<Record>,
    /// What it is doing now.
    pub(super) activity: Mutex<String>,
    /// `None` once it takes no more.
    directives: Mutex<Option<Vec<String>>>,
    changed: Mutex<Changed>,
    /// Shared by the session's tasks, so that only so many run at once.
    slots: Arc<Semaphore>,
}

/// A sub-agent has a context of its own, so its prompt can name its job and leave out the tools that it lacks.
pub(crate) fn equip(system: &mut String, tools: &mut Vec<ToolSpec>, instructions: &str, context: &Context) {
    let _ = write!(system, "\n{BRIEFING}\n{instructions}");
    tools.retain(|tool| tool.name != "plan" && Registry::is_among(tool.name, context.tools.as_deref()));
}

impl Job {
    pub(super) fn start(
        parent: &Turn,
        mut record: Record,
        persona: Persona,
        prompt: String,
        rights: Rights,
        place: Place,
    ) -> Result<Arc<Self>> {
        let (agent, session) = (&parent.agent, record.session.clone());
        let at_once = match &rights.config {
            Some(config) => config.agent.max_parallel,
            None => Config::load()?.agent.max_parallel,
        };
        let batch = parent.open_batch();
        let mut tasks = agent.tasks.state.lock();
        if tasks.is_closed
            || tasks.live.contains_key(&session)
            || agent.store.claimed_elsewhere(Claim::Session(&session))?
        {
            return refuse(tr!(
                "Task {} is running elsewhere, or Emendo is stopping.",
                "任务 {} 正在别处运行，或 Emendo 正在退出。",
                record.id
            ));
        }
        agent.store.claim(Claim::Session(&session))?;
        (record.status, record.result) = (TaskStatus::Running, String::new());
        agent.store.set_task(&session, &serde_json::to_string(&record)?)?;
        let sibling = tasks.live.values().find(|job| job.works_for(&parent.origin.session));
        let rights = rights.narrowed(&persona);
        let job = Arc::new(Self {
            parent: parent.clone(),
            persona: Persona { tools: rights.tools.clone(), ..persona },
            rights,
            cancel: if place == Place::Foreground { parent.cancel.child_token() } else { CancellationToken::new() },
            place,
            batch,
            record: record.into(),
            activity: tr!("Waiting for a free place", "等待空位").into(),
            directives: Some(Vec::new()).into(),
            changed: Mutex::default(),
            slots: sibling.map_or_else(|| Semaphore::new(at_once.get() as usize).into(), |job| job.slots.clone()),
        });
        tasks.live.insert(session, job.clone());
        drop(tasks);
        agent.running.note_change();
        agent.show_tasks(&parent.origin.session);
        tokio::spawn(job.clone().run(prompt));
        Ok(job)
    }

    pub(super) fn works_for(&self, session: &str) -> bool {
        self.parent.origin.session == session
    }

    pub fn record(&self) -> Record {
        self.record.lock().clone()
    }

    /// Waits for its end, and counts its changes as those of the turn that waits.
    pub async fn ended(&self, context: &Context) -> Record {
        self.parent.agent.task_ended(&self.record()).await;
        context.changed.lock().add(std::mem::take(&mut self.changed.lock()));
        self.record()
    }

    /// Whether it was in time.
    pub(super) fn direct(&self, text: &str) -> bool {
        self.directives
            .lock()
            .as_mut()
            .filter(|_| !self.cancel.is_cancelled())
            .map(|waiting| waiting.push(text.into()))
            .is_some()
    }

    pub fn take_directives(&self) -> Vec<String> {
        self.directives.lock().as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Passes on what the user must see of the task's own events.
    pub fn relay(&self, mut event: EventBody) {
        let Record { id: task, agent, .. } = self.record();
        match &mut event {
            EventBody::ToolStatusStart(call) | EventBody::ToolStatusUpdate(call) => {
                return self.show(std::mem::take(&mut call.label));
            }
            EventBody::PermissionRequest { title: text, .. }
            | EventBody::Question { title: text, .. }
            | EventBody::Notice { text } => {
                *text = tr!("Task {task} ({agent}): {text}", "任务 {task}（{agent}）：{text}");
            }
            // Two conversations can give their calls the same id.
            EventBody::EditPreview { id, .. } | EventBody::EditPreviewEnd { id } => *id = format!("{task}-{id}"),
            EventBody::PermissionResolved { .. } | EventBody::PermissionStatus { .. } | EventBody::Usage(_) => {}
            _ => return,
        }
        self.parent.agent.emitter.emit(&self.parent.origin.session, event);
    }

    fn show(&self, activity: String) {
        if std::mem::replace(&mut *self.activity.lock(), activity.clone()) != activity {
            self.parent.agent.show_tasks(&self.parent.origin.session);
        }
    }

    async fn run(self: Arc<Self>, mut prompt: String) {
        let slot = self.cancel.run_until_cancelled(self.slots.acquire()).await;
        let (status, mut result) = loop {
            self.show(tr!("Thinking", "思考中"));
            let ending = self.take_turn(prompt).await.unwrap_or_else(|error| (TaskStatus::Failed, error.to_string()));
            let mut directives = self.directives.lock();
            match directives.take().filter(|late| !late.is_empty() && !self.cancel.is_cancelled()) {
                Some(late) => (prompt, *directives) = (late.join("\n\n"), Some(Vec::new())),
                None => break ending,
            }
        };
        drop(slot);
        let agent = &self.parent.agent;
        let changed: Vec<_> = self.changed.lock().originals.keys().cloned().collect();
        if !changed.is_empty() {
            let names = agent.workspace.names(&changed, NAMES_SHOWN);
            result += &tr!("\n\n(It changed {names}.)", "\n\n（它修改了 {names}。）");
        }
        agent.store.hide_keys(&mut result);
        let record = Record { status, result: result.trim().into(), ..self.record() };
        *self.record.lock() = record.clone();
        // If these fail, the task reads as interrupted once this process has gone.
        let _ = serde_json::to_string(&record).map(|body| agent.store.set_task(&record.session, &body));
        let _ = agent.store.release(Claim::Session(&record.session));
        agent.show_tasks(&self.parent.origin.session);
        agent.report(&self);
        agent.tasks.state.lock().live.remove(&record.session);
        agent.running.note_change();
    }

    async fn take_turn(self: &Arc<Self>, prompt: String) -> Result<(TaskStatus, String)> {
        let Rights { mode, review, approvals, .. } = self.rights;
        let (id, session) = (emendo_store::new_id(), self.record().session);
        let (turn, prompt) = self.parent.agent.add_turn(&session, id, TurnKind::Chat, mode, prompt)?;
        let (turn, mut reply) = (turn.for_job(self.clone()), String::new());
        let work = async {
            let mut task = Task::new(prompt, mode, review, approvals);
            let Some(mut desk) = turn.open_desk(&mut task).await? else { return Ok(StopReason::Cancelled) };
            turn.show_attached(turn.recall_memories(&task.text, &mut desk).await);
            desk.conversation.add(Message::user([&task.notes[..], &[task.text.clone()]].concat().join("\n\n")))?;
            let stopped = turn.answer(&task, &mut desk).await;
            reply = clip(desk.conversation.last_reply(), RESULT_BYTES).to_owned();
            self.changed.lock().add(std::mem::take(&mut desk.context.changed.lock()));
            turn.close_desk(desk)?;
            stopped
        };
        Ok(match turn.last_event(work).await {
            EventBody::AssistantDone { stop_reason: StopReason::End } => (TaskStatus::Done, reply),
            EventBody::AssistantDone { stop_reason: StopReason::Limit } => (
                TaskStatus::Failed,
                tr!(
                    "It stopped at a limit. A directive lets it go on.\n\n{reply}",
                    "它因达到上限而停止。发送指令可让它继续。\n\n{reply}"
                ),
            ),
            EventBody::AssistantError { message } => (TaskStatus::Failed, message),
            _ => (TaskStatus::Cancelled, String::new()),
        })
    }
}
