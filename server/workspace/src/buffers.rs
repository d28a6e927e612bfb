//! The editor's buffers. Nothing here waits, so changes are applied in the order that they were sent.

use std::path::{Path, PathBuf};

use emendo_edit::Splice;
use emendo_protocol::Range;
use emendo_store::Claim;
use ropey::Rope;

use crate::live::Standing;
use crate::positions::{bytes_of, chars_in};
use crate::through_editor::EDITOR_PATIENCE;
use crate::{State, Workspace, path_of};

/// A notification with more changes than this is cheaper to follow with one diff.
const MOST_FOLLOWED_SINGLY: usize = 32;

pub struct TextChange {
    /// `None` for the whole text.
    pub range: Option<Range>,
    pub text: String,
}

pub(crate) struct Buffer {
    pub path: PathBuf,
    pub rope: Rope,
    pub version: i32,
    /// The workspace's clock at the last change.
    pub changed_at: u64,
    /// It has not changed since it was last the same as the disk.
    pub untouched: bool,
    /// An edit is on its way to a polled editor, which may save it before its text comes back.
    pub is_being_written: bool,
    /// When the editor last saved it, and what it held.
    pub saved: Option<(i64, Rope)>,
}

impl State {
    /// A file can be open under two names, through a symlink. The one that changed last counts.
    pub(crate) fn buffer_of(&self, path: &Path) -> Option<(&String, &Buffer)> {
        let open = self.buffers.iter().filter(|(_, buffer)| buffer.path == path);
        open.max_by_key(|(_, buffer)| (!buffer.untouched, buffer.changed_at))
    }
}

impl Workspace {
    pub fn did_open(&self, uri: &str, version: i32, text: &str) {
        let Ok(path) = path_of(uri) else { return };
        let mut state = self.state.lock();
        state.opened.push(path.clone());
        state.clock += 1;
        let (rope, changed_at) = (Rope::from_str(text), state.clock);
        let buffer = Buffer {
            path: path.clone(),
            rope,
            version,
            changed_at,
            untouched: false,
            is_being_written: false,
            saved: None,
        };
        state.buffers.insert(uri.to_owned(), buffer);
        state.stop_following(&path);
        // Whether it is clean must be known before the disk can change. A fault shows when the file is used.
        let _ = self.live(&mut state, &path);
        self.queue(&mut state, path);
    }

    pub fn did_change(&self, uri: &str, version: i32, changes: Vec<TextChange>) {
        let state = &mut *self.state.lock();
        let Some(buffer) = state.buffers.get_mut(uri) else { return };
        state.clock += 1;
        (buffer.version, buffer.changed_at, buffer.untouched) = (version, state.clock, false);
        let mut entry = state.entries.get_mut(&buffer.path).filter(|entry| entry.follows.as_deref() == Some(uri));
        let singly = changes.len() <= MOST_FOLLOWED_SINGLY;
        for TextChange { range, text } in changes {
            let chars = range.map_or(0..buffer.rope.len_chars(), |range| chars_in(&buffer.rope, range));
            let bytes = bytes_of(&buffer.rope, &chars);
            buffer.rope.remove(chars.clone());
            buffer.rope.insert(chars.start, &text);
            if let Some(entry) = entry.as_mut().filter(|_| singly) {
                entry.follow_buffer(&buffer.rope, Some(Splice { range: bytes, text }));
            }
        }
        if let Some(entry) = entry {
            if !singly {
                entry.follow_buffer(&buffer.rope, None);
            }
            entry.give_up_overdue_edit();
        }
        let path = buffer.path.clone();
        self.set_claim(state, &path, true);
        self.queue(state, path);
    }

    pub fn did_save(&self, uri: &str) {
        let mut state = self.state.lock();
        let Some(buffer) = state.buffers.get_mut(uri) else { return };
        (buffer.saved, buffer.untouched) = (Some((emendo_store::now(), buffer.rope.clone())), false);
        let path = buffer.path.clone();
        // A fault in either shows when the file is next used.
        let _ = self.store.note_write(&path);
        // The hunks may have been looked at while the file was half written.
        let has_hunks = state.entries.get(&path).is_some_and(|entry| !entry.weave.is_empty());
        let _ = if has_hunks { self.synced(&mut state, &path) } else { self.live(&mut state, &path) };
        self.store_progress(&mut state, &path);
    }

    pub fn did_close(&self, uri: &str) {
        let mut state = self.state.lock();
        let Some(buffer) = state.buffers.remove(uri) else { return };
        self.store_progress(&mut state, &buffer.path);
        state.stop_following(&buffer.path);
        self.queue(&mut state, buffer.path);
    }

    /// The version and text of a file that is open.
    pub fn buffer(&self, path: &Path) -> Option<(i32, String)> {
        self.state.lock().buffer_of(path).map(|(_, buffer)| (buffer.version, buffer.rope.to_string()))
    }

    pub(crate) fn is_open(&self, path: &Path) -> bool {
        self.state.lock().buffer_of(path).is_some()
    }

    pub fn open_files(&self) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = self.state.lock().buffers.values().map(|buffer| buffer.path.clone()).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Open files whose text is not on disk.
    pub fn unsaved_files(&self) -> Vec<PathBuf> {
        let mut paths = self.open_files();
        let mut state = self.state.lock();
        paths.retain(|path| {
            state.claimed.contains(path)
                && self.live(&mut state, path).is_ok_and(|live| live.standing == Standing::Unsaved)
        });
        paths
    }

    pub fn can_save(&self) -> bool {
        self.editor.get().is_some_and(|editor| editor.manages_files())
    }

    /// Only for when the user has agreed, or the buffer at `version` holds no work of theirs.
    pub async fn save(&self, path: &Path, version: Option<i32>) -> bool {
        let Some(editor) = self.editor.get().filter(|editor| editor.manages_files()) else { return false };
        if let Some(parent) = path.parent() {
            // If this fails so does the save, which says so.
            let _ = std::fs::create_dir_all(parent);
        }
        let saved = tokio::time::timeout(EDITOR_PATIENCE, editor.save(&self.uri(path), version)).await;
        saved.unwrap_or(false)
    }

    /// Tells other processes whether the file has unsaved work here.
    pub(crate) fn set_claim(&self, state: &mut State, path: &Path, unsaved: bool) {
        if state.claimed.contains(path) == unsaved {
            return;
        }
        let claim = Claim::Unsaved(path);
        // After a fault the next keystroke tries again.
        if unsaved && self.store.claim(claim).is_ok() {
            state.claimed.insert(path.to_owned());
        } else if !unsaved && self.store.release(claim).is_ok() {
            state.claimed.remove(path);
        }
    }

    pub(crate) fn queue(&self, state: &mut State, path: PathBuf) {
        state.backlog.insert(path);
        self.backlog.notify_one();
        self.changed.notify_waiters();
    }
}
