//! What a tool works with during one turn.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_config::Config;
use emendo_permissions::{Access, Permissions};
use emendo_web::Web;
use emendo_workspace::{Author, Workspace};
use parking_lot::Mutex;

use crate::process::Processes;
use crate::{Seen, ToolError, fail};

/// What tools keep from one turn to the next.
#[derive(Default)]
pub struct Shared {
    pub(crate) web: Web,
    pub processes: Arc<Processes>,
}

pub struct Context {
    pub workspace: Arc<Workspace>,
    pub author: Author,
    pub permissions: Arc<Permissions>,
    pub config: Config,
    pub shared: Arc<Shared>,
    pub seen: Mutex<Seen>,
    /// Each file as it was before the current reply first edited it.
    pub(crate) before_reply: Mutex<HashMap<PathBuf, String>>,
    /// The id of the call that is running.
    pub(crate) call: Mutex<String>,
}

impl Context {
    pub fn new(author: Author, permissions: Arc<Permissions>, config: Config, shared: Arc<Shared>, seen: Seen) -> Self {
        let (workspace, seen) = (permissions.workspace.clone(), Mutex::new(seen));
        Self {
            workspace,
            author,
            permissions,
            config,
            shared,
            seen,
            before_reply: Mutex::default(),
            call: Mutex::default(),
        }
    }

    /// The model is about to reply, so it has now seen every result so far.
    pub fn begin_reply(&self) {
        self.seen.lock().take_in();
        self.before_reply.lock().clear();
    }

    pub(crate) fn session(&self) -> &str {
        &self.author.origin.session
    }

    pub(crate) async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, ToolError> {
        self.author.cancel.run_until_cancelled(work).await.ok_or(ToolError::Cancelled)
    }

    /// The file that the model means by `name`, once it may be read.
    pub(crate) async fn readable(&self, name: &str) -> Result<PathBuf, ToolError> {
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
            return fail(format!("{name:?} is not a path."));
        }
        self.permissions.file(&path, &self.workspace.resolve_entry(name), access, change).await?;
        Ok(path)
    }

    pub(crate) fn is_free(&self, path: &Path, access: Access) -> bool {
        self.permissions.files().is_free(path, access)
    }
}

/// Lines as a diff shows them, for the user to approve.
pub(crate) fn marked(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign}{line}\n")).collect()
}
