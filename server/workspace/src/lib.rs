//! Files and buffers as one view, with review and undo. Nothing else writes a user's file.

mod absorb;
mod buffers;
mod choice;
mod committed;
mod cover;
mod disk;
mod edit;
mod editor;
mod encoding;
mod entry;
mod error;
mod folders;
mod in_place;
mod journal;
mod land;
mod listing;
mod live;
mod named;
mod paths;
mod platform;
mod polled;
mod positions;
mod publish;
mod recover;
mod reform;
mod renames;
mod review;
mod saving;
mod secrets;
mod sides;
mod through_editor;
mod whole;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use emendo_protocol::FileChanges;
use emendo_snapshot::Blobs;
use emendo_store::Store;
use parking_lot::{Mutex, RwLock};
use tokio::sync::Notify;

pub use buffers::TextChange;
pub use cover::{Cover, Covered};
pub use disk::{MAX_FILE_BYTES, read_text, text_of};
pub use edit::{Author, Change, Edited};
pub use editor::Editor;
pub use emendo_hunks::{Origin, line_edits, rebase, unified_diff, whole_lines};
pub use error::{Error, Problem};
pub use paths::{named_path, path_of, real_path};
pub use polled::{EditorFiles, Polled};
pub use positions::{byte_range, lsp_range};
pub use review::{Action, Moved, Outcome};
pub use secrets::{Secrets, plain_names, withheld};
pub use whole::Whole;

pub type Result<T> = std::result::Result<T, Error>;

/// Hears of a file's pending hunks, and of the session that they last concerned.
pub type Listener = Box<dyn Fn(&str, FileChanges) + Send + Sync>;

/// All paths that it takes and gives have their symlinks resolved: see [`Workspace::resolve`].
pub struct Workspace {
    roots: RwLock<Vec<PathBuf>>,
    store: Arc<Store>,
    blobs: Blobs,
    cache_folder: PathBuf,
    editor: OnceLock<Arc<dyn Editor>>,
    listener: Listener,
    /// Never held across an `await`, so that the editor's notifications are applied as they arrive.
    state: Mutex<State>,
    /// Wakes those who wait for a buffer or a hunk to change.
    changed: Notify,
    /// Wakes the task that catches up after typing.
    backlog: Notify,
    baselines: Arc<tokio::sync::Mutex<cover::Baselines>>,
    /// Those of the last baseline, to be had while a command holds it.
    gaps: Mutex<Option<cover::Gaps>>,
    closing: AtomicBool,
}

#[derive(Default)]
struct State {
    /// By URI, as the editor spells it.
    buffers: HashMap<String, buffers::Buffer>,
    entries: HashMap<PathBuf, entry::Entry>,
    /// Files that other processes have been told are unsaved here.
    claimed: HashSet<PathBuf>,
    /// Files that changed in the editor and have not been looked at since.
    backlog: HashSet<PathBuf>,
    /// Files that were opened since then. Each may be one with hunks, under a new name.
    opened: Vec<PathBuf>,
    /// Files whose pending hunks the listener knows, with their session.
    published: HashMap<PathBuf, String>,
    /// Counts changes to buffers.
    clock: u64,
}

impl Workspace {
    /// `roots` must not be empty. It first mends what a killed process left half done.
    pub fn new(roots: &[PathBuf], store: Arc<Store>, cache_folder: PathBuf, listener: Listener) -> Arc<Self> {
        let workspace = Arc::new(Self {
            roots: RwLock::new(roots.iter().map(|root| real_path(root)).collect()),
            blobs: Blobs::open(store.folder().join("blobs")),
            store,
            cache_folder,
            editor: OnceLock::new(),
            listener,
            state: Mutex::default(),
            changed: Notify::new(),
            backlog: Notify::new(),
            baselines: Arc::default(),
            gaps: Mutex::default(),
            closing: AtomicBool::new(false),
        });
        workspace.recover();
        workspace
    }

    /// Edits open files through `editor` from now on.
    pub fn attach(self: &Arc<Self>, editor: Arc<dyn Editor>) {
        if self.editor.set(editor).is_ok() {
            tokio::spawn(self.clone().follow_editor());
        }
    }

    pub fn editor(&self) -> Option<&Arc<dyn Editor>> {
        self.editor.get()
    }

    pub fn has_editor(&self) -> bool {
        self.editor.get().is_some()
    }

    /// Stops background work, and stores where typing has moved the hunks to.
    pub fn close(&self) {
        self.closing.store(true, std::sync::atomic::Ordering::Relaxed);
        self.store_all_progress();
    }
}
