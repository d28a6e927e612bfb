//! What a tool works with during one turn.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_config::Config;
use emendo_index::Index;
use emendo_permissions::{Access, Permissions};
use emendo_protocol::Todo;
use emendo_web::Web;
use emendo_workspace::{Author, Workspace};
use parking_lot::Mutex;
use serde_json::Value;

use crate::process::Processes;
use crate::{Delegated, Fault, Output, Seen, ToolError, fail_as};

const MAX_RESULT_BYTES: usize = 50_000;

/// What tools keep from one turn to the next.
pub struct Shared {
    pub index: Arc<Index>,
    pub(crate) web: Web,
    pub processes: Arc<Processes>,
    pub servers: emendo_mcp::Servers,
}

impl Shared {
    pub fn new(index: Arc<Index>) -> Self {
        Self { index, web: Web::default(), processes: Arc::default(), servers: Default::default() }
    }
}

/// The conversation that a turn belongs to. `agent` implements it.
#[async_trait::async_trait]
pub trait Session: Send + Sync {
    /// What was said about `query`, in about `bytes` at most.
    fn recall(&self, query: &str, bytes: usize) -> Result<String, String>;

    fn set_todos(&self, items: Vec<Todo>);

    /// The agents that a task can be given to, a line each.
    fn agents(&self) -> String;

    /// The skills that can be loaded, a line each.
    fn skills(&self, query: &str) -> String;

    async fn carry_out(&self, tool: Delegated, arguments: Value, context: &Context) -> Result<Output, ToolError>;
}

/// Each call gets a copy, so that several can run at once.
#[derive(Clone)]
pub struct Context {
    pub workspace: Arc<Workspace>,
    pub author: Author,
    pub permissions: Arc<Permissions>,
    pub config: Arc<Config>,
    pub shared: Arc<Shared>,
    pub addons: Arc<crate::Addons>,
    pub seen: Arc<Mutex<Seen>>,
    pub changed: Arc<Mutex<Changed>>,
    /// The only tools that may be called, if an agent names them.
    pub tools: Option<Arc<[String]>>,
    pub(crate) conversation: Arc<dyn Session>,
    /// How many bytes a result that can be paged should keep to.
    pub room: usize,
    /// Each file as it was before the current reply first edited it.
    pub(crate) before_reply: Arc<Mutex<HashMap<PathBuf, String>>>,
    /// The id of the call.
    pub(crate) call: String,
}

/// What the turn has done to files.
#[derive(Default)]
pub struct Changed {
    pub count: usize,
    /// The first text files that it changed, each as it was before.
    pub originals: BTreeMap<PathBuf, String>,
    pub removed: BTreeSet<PathBuf>,
}

impl Changed {
    /// Takes in what a task has done since.
    pub fn add(&mut self, later: Changed) {
        self.count += later.count;
        self.removed.extend(later.removed);
        for (path, before) in later.originals {
            self.originals.entry(path).or_insert(before);
        }
    }
}

impl Context {
    pub fn new(
        author: Author,
        permissions: Arc<Permissions>,
        config: Config,
        addons: Arc<crate::Addons>,
        shared: Arc<Shared>,
        seen: Seen,
        conversation: Arc<dyn Session>,
    ) -> Self {
        Self {
            workspace: permissions.workspace.clone(),
            addons,
            author,
            permissions,
            config: config.into(),
            shared,
            seen: Arc::new(seen.into()),
            changed: Arc::default(),
            tools: None,
            conversation,
            room: MAX_RESULT_BYTES,
            before_reply: Arc::default(),
            call: String::new(),
        }
    }

    /// Keeps one result to about a third of a window of so many tokens.
    pub fn fitting(self, window: u32) -> Self {
        Self { room: MAX_RESULT_BYTES.min(window as usize), ..self }
    }

    /// The model is about to reply, so it has now seen every result so far.
    pub fn begin_reply(&self) {
        self.seen.lock().take_in();
        self.before_reply.lock().clear();
    }

    pub(crate) fn session(&self) -> &str {
        &self.author.origin.session
    }

    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, ToolError> {
        self.author.cancel.run_until_cancelled(work).await.ok_or(ToolError::Cancelled)
    }

    /// The file that the model means by `name`, once it may be read.
    pub async fn readable(&self, name: &str) -> Result<PathBuf, ToolError> {
        self.admit(self.workspace.resolve(name), name, Access::Read, String::new).await
    }

    /// The file that the model means by `name`, once it may be changed as `change` describes.
    pub(crate) async fn writable(&self, name: &str, change: impl FnOnce() -> String) -> Result<PathBuf, ToolError> {
        self.admit(self.workspace.resolve(name), name, Access::Write, change).await
    }

    pub(crate) async fn admit(
        &self,
        path: PathBuf,
        name: &str,
        access: Access,
        change: impl FnOnce() -> String,
    ) -> Result<PathBuf, ToolError> {
        if name.trim().is_empty() || name.contains(char::is_control) {
            return fail_as(Fault::Arguments, format!("{name:?} is not a path."));
        }
        self.permissions.file(&path, &self.workspace.resolve_entry(name), access, change).await?;
        self.unless_cancelled(self.workspace.poll(&path)).await?;
        Ok(path)
    }

    pub fn is_free(&self, path: &Path, access: Access) -> bool {
        self.permissions.files().is_free(path, access)
    }
}

/// Lines as a diff shows them, for the user to approve.
pub(crate) fn marked(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign}{line}\n")).collect()
}
