//! What the workspace needs from an editor. A door implements it.

use emendo_protocol::{Diagnostic, GuardedEdit};

#[async_trait::async_trait]
pub trait Editor: Send + Sync {
    /// Whether the editor says that it made the edits. Some say so when they did not.
    async fn apply(&self, uri: &str, version: i32, edits: Vec<GuardedEdit>) -> bool;

    /// Whether [`Self::save`] and [`Self::reload`] can be asked for. Plain LSP has neither.
    fn manages_files(&self) -> bool;

    /// Given a version, saves only if the user has typed nothing since.
    async fn save(&self, uri: &str, version: Option<i32>) -> bool;

    async fn reload(&self, uri: &str);

    /// The errors that its other language servers report, if it can say.
    async fn errors(&self) -> Option<Vec<Diagnostic>> {
        None
    }
}
