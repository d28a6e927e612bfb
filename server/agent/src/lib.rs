//! Sessions, the turn loop and the request dispatcher. Every door holds one [`Agent`].

mod access;
mod activity;
mod approval;
mod block;
mod chat;
mod echo;
mod events;
mod fence;
mod history;
mod inline;
mod prompt;
mod reply;
mod review;
mod session;
mod slash;
mod small;
mod turn;
mod usage;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use emendo_config::{Config, Paths};
use emendo_protocol::{ApplyParams, Changes, ChatParams, EventBody, Mode, Request, Response};
use emendo_store::Store;
use emendo_workspace::{Action, Workspace};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub use approval::Approvals;
pub use events::Events;

pub type Result<T> = std::result::Result<T, Error>;

/// Each is worded for the user.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(String),
    #[error("Emendo failed on this request, which is a bug. Your files and history are safe.")]
    Panicked,
    #[error("A stored conversation cannot be read: {0}. Start a new session.")]
    Stored(#[from] serde_json::Error),
    #[error(transparent)]
    Config(#[from] emendo_config::ConfigError),
    #[error(transparent)]
    Connection(#[from] emendo_local::Error),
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
    /// Dropped after a model's error, so that mended settings are read afresh.
    connection: tokio::sync::Mutex<Option<Arc<emendo_local::Connection>>>,
    /// By session.
    running: Mutex<HashMap<String, CancellationToken>>,
    turn_ended: tokio::sync::Notify,
    slash: slash::State,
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
        let agent = Self {
            workspace: Workspace::new(roots, store.clone(), paths.cache_dir, Box::new(listener)),
            store,
            emitter,
            questions: Default::default(),
            tools: Arc::default(),
            offline,
            connection: tokio::sync::Mutex::default(),
            running: Mutex::default(),
            turn_ended: tokio::sync::Notify::new(),
            slash: slash::State::default(),
        };
        Ok((Arc::new(agent), events))
    }

    pub fn workspace(&self) -> &Arc<Workspace> {
        &self.workspace
    }

    /// Whatever reads positions in a buffer does so in this call, before the user can type again.
    /// The rest runs to its end even if the answer is dropped, so that no edit is left half-way.
    pub fn handle(
        self: &Arc<Self>,
        request: Request,
        approvals: Approvals,
    ) -> impl Future<Output = Result<Response>> + use<> {
        let agent = self.clone();
        let start = std::panic::AssertUnwindSafe(move || match request {
            Request::Chat(params) => ready(agent.start_chat(params, approvals).map(Response::Turn)),
            Request::Plan(params) => {
                ready(agent.start_chat(ChatParams { mode: Some(Mode::Plan), ..params }, approvals).map(Response::Turn))
            }
            Request::Edit(params) => ready(agent.start_inline_edit(params).map(Response::Turn)),
            Request::Apply(ApplyParams { code: Some(code), filter }) => {
                ready(agent.start_block(code, filter).map(Response::Turn))
            }
            Request::Apply(params) => spawn(async move { agent.review(params.filter, Action::Apply).await }),
            Request::Keep(filter) => spawn(async move { agent.review(filter, Action::Keep).await }),
            Request::Undo(filter) => spawn(async move { agent.review(filter, Action::Undo).await }),
            Request::Redo(params) => spawn(async move { agent.redo(params).await }),
            Request::Rewind(params) => spawn(async move { agent.rewind(params).await }),
            Request::History(params) => ready(agent.history(&params.session_id).map(Response::History)),
            Request::Changes(filter) => spawn(async move {
                agent.check_session(filter.session_id.as_deref())?;
                Ok(Response::Changes(Changes { files: agent.workspace.changes(&filter)? }))
            }),
            Request::Answer(params) => ready(agent.questions.answer(params).map(|()| Response::Done)),
            Request::Permissions(params) => ready(agent.permissions(params)),
            Request::Trust(params) => ready(agent.trust(params)),
            Request::Keys(params) => spawn(async move { agent.keys(params).await }),
            Request::Command(input) => spawn(async move {
                Ok(Response::Effects(emendo_protocol::Effects { effects: agent.command(input, approvals).await? }))
            }),
            Request::Complete(input) => spawn(async move { agent.complete(input).await.map(Response::Completions) }),
            Request::Withdraw(_) => ready(Ok(Response::Done)),
            Request::Cancel(params) => {
                agent.running.lock().get(&params.session_id).inspect(|cancel| cancel.cancel());
                ready(Ok(Response::Done))
            }
        });
        std::panic::catch_unwind(start).unwrap_or_else(|_| ready(Err(Error::Panicked)))
    }

    /// Cancels every turn, and gives each a moment to store where it stopped.
    pub async fn stop(&self) {
        self.running.lock().values().for_each(CancellationToken::cancel);
        let all_ended = async {
            loop {
                let ended = self.turn_ended.notified();
                if self.running.lock().is_empty() {
                    break;
                }
                ended.await;
            }
        };
        let _ = tokio::time::timeout(Duration::from_secs(3), all_ended).await;
        self.tools.processes.stop_all();
        self.workspace.close();
        if let Ok(mut connection) = self.connection.try_lock() {
            connection.take();
        }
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
