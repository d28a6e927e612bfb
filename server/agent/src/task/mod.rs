//! Tasks: work that a sub-agent does in a conversation of its own, for the session that started it.

mod batch;
mod job;
mod list;
mod tool;
mod wake;

use std::collections::HashMap;
use std::sync::Arc;

use emendo_config::Config;
use emendo_locale::tr;
use emendo_protocol::{Mode, Review, TaskStatus};
use emendo_tools::Context;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub(crate) use self::batch::Batch;
pub(crate) use self::job::{Job, equip};
pub(crate) use self::list::status_word;
use self::wake::Report;
use crate::persona::Persona;
use crate::session::text::line;
use crate::turn::{Turn, check_text};
use crate::{Agent, Approvals, Result, refuse};

/// Running or waiting for their turn, in one session.
const MAX_LIVE: usize = 50;
const TITLE_CHARACTERS: usize = 60;

#[derive(Default)]
pub(crate) struct Tasks {
    state: Mutex<State>,
    showing: Mutex<()>,
}

/// Never locked before the running sessions are.
#[derive(Default)]
struct State {
    /// By their own sessions.
    live: HashMap<String, Arc<Job>>,
    /// What each session's model has yet to hear.
    reports: HashMap<String, Vec<Report>>,
    is_closed: bool,
}

/// The most that a task may do, which is what its parent may.
#[derive(Clone)]
pub(crate) struct Rights {
    pub mode: Mode,
    pub review: Review,
    pub approvals: Approvals,
    pub tools: Option<Arc<[String]>>,
    /// `None` if the user starts the task, which then reads the settings itself.
    pub config: Option<Arc<Config>>,
}

/// It is stored as it is serialised here.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(skip)]
    pub session: String,
    #[serde(skip)]
    pub id: String,
    pub agent: String,
    pub title: String,
    pub status: TaskStatus,
    /// Its report, or why it has none.
    pub result: String,
    /// That of the turn that started it. No later directive adds to its rights.
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// Its parent waits for it, and stops it when stopped.
    Foreground,
    Background,
}

impl Rights {
    pub fn of(context: &Context, approvals: Approvals) -> Self {
        let (mode, review) = (context.permissions.mode, context.author.review);
        Self { mode, review, approvals, tools: context.tools.clone(), config: Some(context.config.clone()) }
    }

    /// Takes away what an agent's file does not give.
    fn narrowed(self, persona: &Persona) -> Self {
        let mode = if persona.narrow(self.mode) == Mode::Agent { Mode::Agent } else { Mode::Ask };
        let tools = match (self.tools, &persona.tools) {
            (Some(given), Some(own)) => Some(own.iter().filter(|tool| given.contains(tool)).cloned().collect()),
            (given, own) => given.or(own.clone()),
        };
        Self { mode, tools, ..self }
    }

    fn cover(&self, other: &Self) -> bool {
        let has_tools =
            |own: &Arc<[String]>| other.tools.as_ref().is_some_and(|used| used.iter().all(|tool| own.contains(tool)));
        (self.mode == Mode::Agent || other.mode != Mode::Agent) && self.tools.as_ref().is_none_or(has_tools)
    }
}

impl Tasks {
    /// Of one session, or of any.
    pub fn are_running(&self, session: Option<&str>) -> bool {
        self.state.lock().live.values().any(|job| session.is_none_or(|session| job.works_for(session)))
    }

    pub fn cancel_of(&self, session: &str) {
        self.state.lock().live.values().filter(|job| job.works_for(session)).for_each(|job| job.cancel.cancel());
    }

    /// Cancels them all, and lets none start or wake a session.
    pub fn close(&self) {
        let mut state = self.state.lock();
        state.is_closed = true;
        state.live.values().for_each(|job| job.cancel.cancel());
    }

    fn live(&self, task: &Record) -> Option<Arc<Job>> {
        self.state.lock().live.get(&task.session).cloned()
    }
}

impl Turn {
    /// `title` is what lists show.
    pub(crate) fn start_task(
        &self,
        persona: Persona,
        title: &str,
        prompt: String,
        rights: Rights,
        place: Place,
    ) -> Result<Arc<Job>> {
        let (agent, parent) = (&self.agent, &self.origin.session);
        check_text(&prompt)?;
        agent.check_room(parent)?;
        let row = agent.own_session(parent)?;
        let session = agent.store.add_session(&row.workspace)?;
        agent.store.set_effort(&session, row.effort.as_deref())?;
        let model = persona.model.clone().map_or_else(|| agent.chosen_model(row), |own| Ok(Some(own)))?;
        agent.store.set_model(&session, model.as_deref())?;
        let mut title = title.trim().lines().next().unwrap_or_default().to_owned();
        agent.store.hide_keys(&mut title);
        let mut record = Record {
            session,
            id: String::new(),
            agent: persona.name.clone(),
            title: line(&title, TITLE_CHARACTERS),
            status: TaskStatus::Running,
            result: String::new(),
            mode: rights.mode,
        };
        agent.store.add_task(&record.session, parent, &self.origin.turn, &serde_json::to_string(&record)?)?;
        record.id = agent
            .stored_tasks(parent)?
            .into_iter()
            .find(|task| task.session == record.session)
            .map(|task| task.id)
            .unwrap_or_default();
        Job::start(self, record, persona, prompt, rights, place)
    }

    /// A running task hears it before its next request. One that has ended takes its conversation up again.
    pub(crate) async fn direct_task(
        &self,
        task: Record,
        text: String,
        rights: Rights,
        place: Place,
    ) -> Result<Arc<Job>> {
        let (agent, id) = (&self.agent, &task.id);
        check_text(&text)?;
        if let Some(job) = agent.tasks.live(&task) {
            if !rights.cover(&job.rights) {
                return refuse(tr!(
                    "Task {id} may do more than this mode or agent may, so it takes no directive from here. Switch to agent mode, or cancel it.",
                    "任务 {id} 的权限高于当前模式或智能体，因此不能从这里向它发指令。请切换到智能体模式，或取消该任务。"
                ));
            } else if job.direct(&text) {
                return Ok(job);
            }
            agent.task_ended(&task).await;
        }
        agent.check_room(&self.origin.session)?;
        let mode = if task.mode == Mode::Agent { rights.mode } else { task.mode };
        let persona = agent.persona(&task.agent)?;
        Job::start(self, task, persona, text, Rights { mode, ..rights }, place)
    }
}

impl Agent {
    fn check_room(&self, session: &str) -> Result<()> {
        if self.tasks.state.lock().live.values().filter(|job| job.works_for(session)).count() >= MAX_LIVE {
            return refuse(tr!(
                "{MAX_LIVE} tasks are under way already. Wait for some, or cancel them.",
                "已有 {MAX_LIVE} 个任务在进行。请等待或取消其中一些。"
            ));
        }
        Ok(())
    }

    pub(crate) fn check_no_tasks(&self, session: &str) -> Result<()> {
        if self.stored_tasks(session)?.iter().any(|task| task.status == TaskStatus::Running) {
            return refuse(tr!(
                "A task of this session is still working. Wait for it, or cancel it with /tasks.",
                "此会话还有任务在运行。请等待它结束，或用 /tasks 取消。"
            ));
        }
        Ok(())
    }

    pub(crate) async fn task_ended(&self, task: &Record) {
        self.running.until(|| self.tasks.live(task).is_none()).await;
    }

    pub(crate) async fn cancel_task(&self, task: &Record) -> Result<()> {
        let Some(job) = self.tasks.live(task) else {
            return refuse(tr!("Task {} is not running here.", "任务 {} 未在此处运行。", task.id));
        };
        job.cancel.cancel();
        self.task_ended(task).await;
        Ok(())
    }
}
