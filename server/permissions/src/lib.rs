//! Decides what a tool may do, and asks the user. Every tool comes here for files, commands and the web.

mod addons;
mod commands;
mod databases;
mod dependencies;
mod documents;
mod files;
mod folders;
mod grants;
mod links;
mod question;
mod sandbox;
mod skills;
mod tripwire;
mod unsaved;
mod web;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use emendo_config::Paths;
use emendo_locale::tr;
use emendo_protocol::Mode;
use emendo_store::{Store, StoreError};
use emendo_workspace::Workspace;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub use commands::{Clearance, Job};
pub use files::{Access, Files};
pub use grants::{Grants, Kind};
pub use question::{Answer, Question, User};
pub use tripwire::Tripwire;
pub use web::WebGate;

/// Worded for the model. Only a refusal says something that the user does not know, and so is in their language.
#[derive(Debug, thiserror::Error)]
pub enum Denied {
    #[error("The user declined this. Do not try to get round that.")]
    Declined,
    #[error("The user declined this, and said: {0}")]
    Explained(String),
    #[error("Declined: nobody is here to answer \"{0}\" Go on without it, and tell the user.")]
    Unattended(String),
    #[error("{}", tr!("Refused: {}", "已拒绝：{}", .0))]
    Refused(String),
    #[error("Cancelled by the user.")]
    Cancelled,
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Denied {
    fn offline() -> Self {
        Self::Refused(tr!("the user has switched the network off for tools.", "用户已关闭工具的网络访问。"))
    }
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
    /// The folders of the user's skills, which are read unasked.
    skills: OnceLock<Vec<PathBuf>>,
    session: String,
    store: Arc<Store>,
    hard_links: links::HardLinks,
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
        let grants = Grants::new(store.clone(), workspace.root(), Some(session.clone()));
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
            skills: OnceLock::new(),
            session,
            store,
            hard_links: Default::default(),
            queue: Default::default(),
            checks: Mutex::default(),
        })
    }

    /// Holds this session's scripts and long outputs, which its model may read.
    pub fn session_folder(&self) -> PathBuf {
        emendo_workspace::real_path(&self.paths.cache_dir).join("commands").join(&self.session)
    }
}
