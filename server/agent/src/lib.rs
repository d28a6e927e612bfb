//! Sessions, the turn loop and the request dispatcher. Every door holds one [`Agent`].

mod access;
mod activity;
mod addons;
mod approval;
mod aside;
mod attach;
mod block;
mod calls;
mod chat;
mod coach;
mod compact;
mod connect;
mod docs;
pub mod door;
mod echo;
mod events;
mod fence;
mod finish;
mod history;
mod inline;
mod instructions;
mod memory;
mod opinion;
mod persona;
mod plan;
mod prompt;
mod question;
mod recall;
mod reply;
mod request;
mod review;
mod revise;
mod rounds;
mod running;
mod session;
mod slash;
mod small;
mod task;
mod title;
mod tool_calls;
mod turn;
mod unsent;
mod usage;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use emendo_config::{Config, Paths};
use emendo_index::Index;
use emendo_locale::tr;
use emendo_protocol::{ApplyParams, Changes, ChatParams, Effects, EventBody, Links, Mode, Request, Response};
use emendo_store::Store;
use emendo_workspace::{Action, Workspace};
use futures::FutureExt;

pub use approval::Approvals;
pub use events::Events;
pub use slash::code::CodeAction;
pub use slash::slash_commands;

pub type Result<T> = std::result::Result<T, Error>;

/// Each is worded for the user.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(String),
    #[error("{}", tr!(
        "Emendo failed on this request, which is a bug. Your files and history are safe.",
        "Emendo 处理此请求时出错，这是程序缺陷。你的文件和历史记录不受影响。"
    ))]
    Panicked,
    #[error("{}", tr!(
        "A stored conversation cannot be read: {}. Start a new session.",
        "无法读取已保存的对话：{}。请新建会话。",
        _0
    ))]
    Stored(#[from] serde_json::Error),
    #[error(transparent)]
    Config(#[from] emendo_config::ConfigError),
    #[error(transparent)]
    Connection(#[from] emendo_local::Error),
    #[error(transparent)]
    Index(#[from] emendo_index::Error),
    #[error(transparent)]
    Memory(#[from] emendo_memory::Error),
    #[error(transparent)]
    Model(#[from] emendo_model::ModelError),
    #[error(transparent)]
    Store(#[from] emendo_store::StoreError),
    #[error(transparent)]
    Workspace(#[from] emendo_workspace::Error),
}

pub struct Agent {
    store: Arc<Store>,
    workspace: Arc<Workspace>,
    emitter: Arc<events::Emitter>,
    questions: approval::Questions,
    tools: Arc<emendo_tools::Shared>,
    /// Tools may not use the network, whatever the settings say.
    offline: bool,
    connections: connect::Connections,
    running: running::Running,
    /// Shared by undos and rewinds. A redo takes it alone, so that it means the one before it even if that is not over.
    reviewing: tokio::sync::RwLock<()>,
    titles: title::Titles,
    unfinished: finish::Unfinished,
    slash: slash::State,
    dictation: emendo_voice::Dictation,
    reader: emendo_voice::Reader,
    voice_sign: Arc<emendo_voice::Sign>,
    /// Held while a plan is read, changed and written back.
    planning: parking_lot::Mutex<()>,
    tasks: task::Tasks,
    findings: opinion::Findings,
    addons: addons::State,
    instructions: instructions::State,
    memory: memory::State,
}

impl Agent {
    /// `roots` are the workspace's folders, and must not be empty.
    pub fn start(roots: &[PathBuf], offline: bool) -> Result<(Arc<Self>, Events)> {
        let paths = Paths::locate()?;
        let store = Arc::new(Store::open(&paths.data_dir)?);
        emendo_process::guard_own_memory();
        roots.iter().for_each(|root| emendo_process::avoid_programs_in(root));
        // Faulty settings are reported by the first turn.
        store.keep_out(Config::load().map(|config| config.key_values()).unwrap_or_default());
        let (emitter, events) = events::channel();
        let for_workspace = emitter.clone();
        let listener = move |session: &str, file| for_workspace.emit(session, EventBody::ChangesUpdated(file));
        let workspace = Workspace::new(roots, store.clone(), paths.cache_dir.clone(), Box::new(listener));
        let for_index = emitter.clone();
        let progress =
            move |text, percent| for_index.emit("", EventBody::Progress { id: "index".into(), text, percent });
        let index = Index::new(workspace.clone(), paths.cache_dir, Box::new(progress));
        let for_voice = emitter.clone();
        let agent = Self {
            workspace,
            store,
            emitter,
            questions: Default::default(),
            tools: Arc::new(emendo_tools::Shared::new(index)),
            offline,
            connections: Default::default(),
            running: Default::default(),
            reviewing: Default::default(),
            titles: Default::default(),
            unfinished: Default::default(),
            slash: slash::State::default(),
            dictation: Default::default(),
            reader: Default::default(),
            voice_sign: emendo_voice::Sign::new(move |event| for_voice.emit("", event)),
            planning: Default::default(),
            tasks: Default::default(),
            findings: Default::default(),
            addons: Default::default(),
            instructions: Default::default(),
            memory: Default::default(),
        };
        Ok((Arc::new(agent), events))
    }

    pub fn is_offline(&self) -> bool {
        self.offline
    }

    /// Sends a notice that belongs to no session.
    pub fn notify(&self, text: String) {
        self.emitter.emit("", EventBody::Notice { text });
    }

    pub fn workspace(&self) -> &Arc<Workspace> {
        &self.workspace
    }

    pub fn index(&self) -> &Arc<Index> {
        &self.tools.index
    }

    /// Whatever reads positions in a buffer does so in this call, before the user can type again.
    /// The rest runs to its end even if the answer is dropped, so that no edit is left half-way.
    pub fn handle(
        self: &Arc<Self>,
        request: Request,
        approvals: Approvals,
    ) -> impl Future<Output = Result<Response>> + use<> {
        if matches!(request, Request::Chat(_) | Request::Plan(_) | Request::Cancel(_)) {
            self.reader.silence();
        }
        let agent = self.clone();
        let start = std::panic::AssertUnwindSafe(move || match request {
            Request::Chat(params) => ready(agent.start_chat(params, approvals).map(Response::Turn)),
            Request::Plan(params) => {
                ready(agent.start_chat(ChatParams { mode: Some(Mode::Plan), ..params }, approvals).map(Response::Turn))
            }
            Request::RunPlan(params) => ready(agent.run_plan(params, approvals).map(Response::Turn)),
            Request::Edit(params) => ready(agent.start_inline_edit(params).map(Response::Turn)),
            Request::Revise(params) => ready(agent.revise(params)),
            Request::Apply(ApplyParams { code: Some(code), filter }) => {
                ready(agent.start_block(code, filter).map(Response::Turn))
            }
            Request::Apply(params) => {
                spawn(async move { agent.review(params.filter, Action::Apply).await.map(Response::Reviewed) })
            }
            Request::Keep(filter) => {
                spawn(async move { agent.review(filter, Action::Keep).await.map(Response::Reviewed) })
            }
            Request::Undo(filter) => {
                spawn(async move { agent.review(filter, Action::Undo).await.map(Response::Reviewed) })
            }
            Request::Redo(params) => spawn(async move { agent.redo(params).await.map(Response::Reviewed) }),
            Request::Rewind(params) => spawn(async move { agent.rewind(params).await.map(Response::Rewound) }),
            Request::History(params) => ready(agent.history(params).map(|page| Response::History(page.into()))),
            Request::Sessions(params) => ready(agent.sessions(params).map(Response::Sessions)),
            Request::Stats(_) => spawn(slash::blocking(move || agent.memory_stats().map(Response::Stats))),
            Request::Tools(params) => spawn(async move { agent.list_tools(params).await.map(Response::Tools) }),
            Request::Changes(filter) => spawn(async move {
                agent.check_author(filter.session_id.as_deref())?;
                Ok(Response::Changes(Changes { files: agent.workspace.changes(&agent.within_plan(filter)?)? }))
            }),
            Request::Sides(filter) => spawn(async move { agent.sides(filter).map(Response::Sides) }),
            Request::Answer(params) => ready(agent.questions.answer(params).map(|()| Response::Done)),
            Request::Permissions(params) => ready(agent.permissions(params).map(Response::Items)),
            Request::Trust(params) => spawn(slash::blocking(move || agent.trust(params))),
            Request::Keys(params) => spawn(async move { agent.keys(params).await }),
            Request::Command(input) => {
                spawn(async move { Ok(Response::Effects(Effects { effects: agent.command(input, approvals).await? })) })
            }
            Request::Complete(input) => spawn(async move { agent.complete(input).await.map(Response::Completions) }),
            Request::Links(params) => spawn(async move {
                Ok(Response::Links(Links {
                    links: emendo_analysis::links(agent.index(), &agent.workspace, &params.text).await,
                }))
            }),
            Request::Buttons(_) => spawn(async move { Ok(Response::Buttons(agent.buttons())) }),
            Request::Model(_) => spawn(async {
                let model = emendo_local::ready_model(&Config::load()?).await?.to_string();
                Ok(Response::Model(emendo_protocol::ReadyModel { model }))
            }),
            Request::Withdraw(params) => ready(agent.withdraw(params).map(|()| Response::Done)),
            Request::Cancel(params) => {
                if !agent.running.cancel(&params.session_id) {
                    agent.tasks.cancel_of(&params.session_id);
                }
                ready(Ok(Response::Done))
            }
        });
        let answer = std::panic::catch_unwind(start).unwrap_or_else(|_| ready(Err(Error::Panicked)));
        answer.inspect(|_| emendo_process::release_memory_soon())
    }

    /// Takes in a plan that the user has edited, and moves findings with their lines.
    pub fn did_save(&self, uri: &str) {
        if let Ok(path) = emendo_workspace::path_of(uri) {
            self.plan_saved(&path);
            self.move_findings();
        }
    }

    /// Returns once the session has no turn running, and no task that could start one.
    pub async fn settled(&self, session: &str) {
        self.running.until(|| !self.is_running(session) && !self.tasks.are_running(Some(session))).await;
    }

    /// Cancels every turn and task, and gives each a moment to store where it stopped.
    pub async fn stop(&self) {
        self.reader.switch_off();
        self.tasks.close();
        self.running.close();
        let _ = tokio::time::timeout(Duration::from_secs(3), self.idle()).await;
        self.stop_addons().await;
        self.tools.processes.stop_all();
        self.workspace.close();
        self.connections.clear();
    }
}

type Answer = futures::future::BoxFuture<'static, Result<Response>>;

fn ready(response: Result<Response>) -> Answer {
    Box::pin(std::future::ready(response))
}

fn spawn(work: impl Future<Output = Result<Response>> + Send + 'static) -> Answer {
    let task = tokio::spawn(work);
    Box::pin(async { task.await.unwrap_or(Err(Error::Panicked)) })
}

fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Refused(message.into()))
}
