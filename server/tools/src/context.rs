//! What a tool works with during one turn.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use emendo_protocol::Mode;
use emendo_workspace::{Author, Workspace};
use parking_lot::Mutex;

use crate::{Seen, ToolError};

pub struct Context {
    pub workspace: Arc<Workspace>,
    pub author: Author,
    pub mode: Mode,
    pub user: Arc<dyn User>,
    /// Environment variables that commands must not see.
    pub hidden_variables: Vec<String>,
    pub seen: Mutex<Seen>,
    /// Each file as it was before the current reply first edited it.
    pub before_reply: Mutex<HashMap<PathBuf, String>>,
}

pub struct Question {
    pub title: String,
    /// Exactly what will happen.
    pub detail: String,
    /// Also offer to save the unsaved files first.
    pub offers_saving: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Answer {
    Allow,
    SaveAndAllow,
    /// The user approved everything beforehand, and has not seen the question.
    Approved,
    Decline,
    /// There is nobody to ask.
    Unattended,
}

#[async_trait::async_trait]
pub trait User: Send + Sync {
    /// Dropping the future withdraws the question.
    async fn ask(&self, question: Question) -> Answer;

    fn tell(&self, text: String);

    /// Whether someone can review hunks while the turn runs.
    fn can_review(&self) -> bool;
}

impl Context {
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
}
