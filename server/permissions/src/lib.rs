//! Decides what a tool may do, and asks the user. Every tool comes here for files, commands and the web.

mod commands;
mod dependencies;
mod files;
mod folders;
mod grants;
mod question;
mod sandbox;
mod web;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use emendo_config::Paths;
use emendo_protocol::Mode;
use emendo_store::{Store, StoreError};
use emendo_workspace::Workspace;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub use commands::{Clearance, Job};
pub use files::{Access, Files};
pub use grants::{Grants, Kind};
pub use question::{Answer, Question, User};
pub use web::WebGate;

/// Each is worded for the model.
#[derive(Debug, thiserror::Error)]
pub enum Denied {
    #[error("The user declined this. Do not try to get round that.")]
    Declined,
    #[error("The user declined this, and said: {0}")]
    Explained(String),
    #[error("Declined: nobody is here to answer \"{0}\" Go on without it, and tell the user.")]
    Unattended(String),
    #[error("Refused: {0}")]
    Refused(String),
    #[error("Cancelled by the user.")]
    Cancelled,
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The rules for one turn.
pub struct Permissions {
    pub workspace: Arc<Workspace>,
    pub grants: Grants,
    pub settings: emendo_config::Permissions,
    pub paths: Paths,
    pub mode: Mode,
    pub user: Arc<dyn User>,
    cancel: CancellationToken,
    dependencies: OnceLock<dependencies::Dependencies>,
    session: String,
    queue: question::Queue,
    /// Command lines that run unasked in this turn.
    checks: Mutex<Vec<String>>,
}

/// Whom a turn works for.
pub struct Party {
    pub session: String,
    pub mode: Mode,
    pub user: Arc<dyn User>,
    pub cancel: CancellationToken,
}

impl Permissions {
    pub fn new(
        workspace: Arc<Workspace>,
        store: Arc<Store>,
        config: &emendo_config::Config,
        party: Party,
    ) -> Arc<Self> {
        let Party { session, mode, user, cancel } = party;
        let mut settings = config.permissions.clone();
        settings.roots.iter_mut().for_each(|root| *root = emendo_workspace::real_path(root));
        let grants = Grants::new(store, workspace.root(), Some(session.clone()));
        let paths = config.paths.clone();
        Arc::new(Self {
            workspace,
            grants,
            settings,
            paths,
            mode,
            user,
            cancel,
            dependencies: OnceLock::new(),
            session,
            queue: Default::default(),
            checks: Mutex::default(),
        })
    }

    /// Holds this session's scripts and long outputs, which its model may read.
    pub fn session_folder(&self) -> PathBuf {
        emendo_workspace::real_path(&self.paths.cache_dir).join("commands").join(&self.session)
    }
}
