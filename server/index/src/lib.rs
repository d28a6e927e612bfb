//! Symbols, search and the repository map.

mod archive;
mod chunks;
mod complete;
mod docs;
mod documents;
mod family;
mod imports;
mod map;
mod meaning;
mod names;
mod refresh;
mod role;
mod search;
mod segment;
mod shelf;
mod source;
mod view;
mod words;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emendo_workspace::Workspace;
use parking_lot::Mutex;

pub use docs::Passage;
pub use family::Family;
pub use map::MapRequest;
pub use meaning::{Found, rounded};
pub use role::Role;
pub use search::{Hit, Place, Query, excerpt, line_number};
pub use source::{MOST_FILE_BYTES, walk};
pub use view::{FileId, View};
pub use words::{Term, han_pieces, is_han, pieces, whole_term};

pub type Result<T> = std::result::Result<T, Error>;

/// Worded for the user.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// Hears how a build is going: words for the user, and a percentage that ends at 100.
pub type Listener = Box<dyn Fn(String, Option<u8>) + Send + Sync>;

pub struct Index {
    workspace: Arc<Workspace>,
    cache_folder: PathBuf,
    listener: Listener,
    /// The latest. It is locked only for a moment.
    view: Mutex<Option<View>>,
    /// Locked throughout a refresh.
    refreshed: Mutex<Option<refresh::Refreshed>>,
    background: Mutex<refresh::Background>,
    meaning: meaning::Meaning,
    backlog: Arc<documents::Backlog>,
}

impl Index {
    /// Reads nothing yet.
    pub fn new(workspace: Arc<Workspace>, cache_folder: PathBuf, listener: Listener) -> Arc<Self> {
        let (view, refreshed, background, meaning, backlog) = Default::default();
        Arc::new(Self { workspace, cache_folder, listener, view, refreshed, background, meaning, backlog })
    }

    /// Brings the index up to date in the background, for a process that will stay. Call it again when files may have
    /// changed: it never waits, and rests between refreshes.
    pub fn start(self: &Arc<Self>) {
        self.background.lock().runtime = Some(tokio::runtime::Handle::current());
        self.refresh_soon();
    }

    /// Up to date with the disk and the buffers. Waits for a build, which goes on if this is dropped.
    pub async fn fresh(self: &Arc<Self>) -> Result<View> {
        let (index, asked) = (self.clone(), Instant::now());
        refresh::in_thread(move || index.refresh(asked)).await
    }

    /// As [`Index::fresh`] if that takes no longer than `patience`, and else what is at hand.
    pub async fn fresh_within(self: &Arc<Self>, patience: Duration) -> Option<View> {
        let known = self.view.lock().clone();
        if known.is_none_or(|view| self.has_a_folder(&view))
            && let Ok(Ok(view)) = tokio::time::timeout(patience, self.fresh()).await
        {
            return Some(view);
        }
        self.at_hand()
    }

    /// A folder that is over the limit is not walked again and again.
    fn has_a_folder(&self, view: &View) -> bool {
        view.gaps().len() < self.workspace.roots().len()
    }

    /// What is at hand, which may be behind the disk. It neither builds nor walks, so a chat or a keystroke can use it.
    /// After [`Index::start`], it has the index catch up in the background.
    pub fn at_hand(self: &Arc<Self>) -> Option<View> {
        let roots = self.workspace.roots();
        let is_current = |view: &View| view.0.shelves.iter().all(|shelf| roots.contains(&shelf.origin));
        let known = self.view.lock().clone().filter(is_current);
        let view = known.or_else(|| {
            let (stored, mut view) = (self.stored()?, self.view.lock());
            // A refresh may have ended meanwhile.
            Some(view.take().filter(is_current).unwrap_or(stored)).inspect(|newest| *view = Some(newest.clone()))
        });
        if view.as_ref().is_none_or(|view| self.has_a_folder(view)) {
            self.refresh_soon();
        }
        view
    }
}
