//! An editor that reports nothing by itself: it gives a file's text when asked, and takes a whole new one.
//!
//! A file has a buffer here only while it is known to be unsaved, or is about to be edited.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use emendo_edit::Splice;
use emendo_protocol::GuardedEdit;
use parking_lot::Mutex;

use crate::disk::Stamp;
use crate::encoding::same_lines;
use crate::{Editor, TextChange, Workspace, byte_range, path_of, read_text};

const LOOK_EVERY: Duration = Duration::from_millis(500);

#[async_trait::async_trait]
pub trait EditorFiles: Send + Sync {
    /// `None` if the editor has no text for it, so that the disk's counts.
    async fn read(&self, path: &Path) -> Option<String>;

    fn can_write(&self) -> bool;

    async fn write(&self, path: &Path, text: String) -> bool;
}

pub struct Polled {
    workspace: Weak<Workspace>,
    files: Box<dyn EditorFiles>,
    /// Held from a read to the write that rests on it.
    turn: tokio::sync::Mutex<()>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// Of the latest buffer, so that none repeats.
    version: i32,
    /// What the disk has held since the editor last agreed with it. Such a text is not the user's work, only late.
    saved: HashMap<PathBuf, HashSet<u64>>,
    unsaved: HashSet<PathBuf>,
    /// Files with an edit that the editor took and did not save, each as it then was on disk.
    edited: HashMap<PathBuf, Stamp>,
}

/// The same for texts that have the [`same_lines`].
fn print(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.trim_start_matches('\u{feff}').lines().for_each(|line| line.hash(&mut hasher));
    hasher.finish()
}

impl Workspace {
    pub fn attach_polled(self: &Arc<Self>, files: Box<dyn EditorFiles>) {
        let (turn, known) = Default::default();
        self.attach(Arc::new(Polled { workspace: Arc::downgrade(self), files, turn, known }));
    }

    fn polled(&self) -> Option<&Polled> {
        self.editor.get()?.polled()
    }

    /// Call before reading a file. It asks an editor that must be asked for its text, and lets a save end.
    pub async fn poll(&self, path: &Path) {
        self.poll_for(path, false).await;
        if self.is_open(path) {
            // A fault shows in the read.
            drop(self.live_and_whole(path).await);
        }
    }

    pub(crate) async fn poll_for(&self, path: &Path, is_edited: bool) {
        if let Some(polled) = self.polled() {
            let _turn = polled.turn.lock().await;
            polled.take_in(self, path, is_edited).await;
        }
    }

    /// Asks again about the files that were unsaved when last seen.
    pub async fn poll_unsaved(&self) {
        let Some(polled) = self.polled() else { return };
        let unsaved = polled.known.lock().unsaved.clone();
        for path in unsaved {
            self.poll(&path).await;
        }
    }

    /// Nothing says when the user saves, so between turns a file stays claimed as unsaved only for its hunks' sake,
    /// and only until it changes on disk.
    pub fn stop_polling(self: &Arc<Self>) {
        let Some(polled) = self.polled() else { return };
        for path in self.open_files() {
            let (workspace, uri) = (self.clone(), self.uri(&path));
            let stamp = polled.known.lock().edited.get(&path).copied();
            let Some(stamp) = stamp.filter(|stamp| *stamp == Stamp::of(&path)) else {
                self.did_close(&uri);
                continue;
            };
            let version = self.version_of(&uri);
            tokio::spawn(async move {
                while workspace.version_of(&uri) == version {
                    if Stamp::of(&path) != stamp {
                        return workspace.did_close(&uri);
                    }
                    tokio::time::sleep(LOOK_EVERY).await;
                }
            });
        }
    }

    /// A command has replaced this text on disk.
    pub(crate) fn note_replaced(&self, path: &Path, text: Option<&str>) {
        if let Some((polled, text)) = self.polled().zip(text) {
            polled.known.lock().saved.entry(path.to_owned()).or_default().insert(print(text));
        }
    }

    fn version_of(&self, uri: &str) -> Option<i32> {
        self.state.lock().buffers.get(uri).map(|buffer| buffer.version)
    }

    fn set_being_written(&self, uri: &str, is_being_written: bool) {
        if let Some(buffer) = self.state.lock().buffers.get_mut(uri) {
            buffer.is_being_written = is_being_written;
        }
    }

    fn buffered(&self, uri: &str) -> Option<(i32, String)> {
        self.state.lock().buffers.get(uri).map(|buffer| (buffer.version, buffer.rope.to_string()))
    }
}

impl Polled {
    async fn take_in(&self, workspace: &Workspace, path: &Path, is_edited: bool) {
        let is_text = !path.exists() || (path.is_file() && read_text(path).is_some());
        let text = if is_text { self.files.read(path).await } else { None };
        self.hold(workspace, path, text, is_edited);
    }

    fn hold(&self, workspace: &Workspace, path: &Path, text: Option<String>, is_edited: bool) {
        let disk = path.is_file().then(|| read_text(path)).flatten();
        let (uri, mut known) = (workspace.uri(path), self.known.lock());
        let saved = known.saved.entry(path.to_owned()).or_default();
        let on_disk = disk.as_deref().unwrap_or_default();
        let is_clean = text.as_deref().is_some_and(|text| same_lines(text, on_disk));
        if is_clean {
            saved.clear();
        }
        let is_unsaved = text.as_deref().is_some_and(|text| {
            let is_misread = text.contains('\u{fffd}') && !on_disk.contains('\u{fffd}');
            !is_clean && !is_misread && !saved.contains(&print(text))
        });
        if is_unsaved {
            // The editor has moved on, so one of those texts would now be the user's doing.
            saved.clear();
            known.unsaved.insert(path.to_owned());
        } else {
            saved.insert(print(on_disk));
            known.unsaved.remove(path);
            known.edited.remove(path);
        }
        match text.filter(|_| is_unsaved || (is_clean && is_edited && disk.is_some() && self.files.can_write())) {
            None => workspace.did_close(&uri),
            Some(text) if workspace.buffered(&uri).is_some_and(|(_, held)| held == text) => {}
            Some(text) => {
                known.version += 1;
                workspace.did_open(&uri, known.version, &text);
            }
        }
    }

    /// Writes what `change` makes of the buffer, unless the user has typed since `version`.
    async fn rewrite(&self, uri: &str, version: Option<i32>, change: impl FnOnce(&str) -> String) -> Option<()> {
        let (workspace, path, _turn) = (self.workspace.upgrade()?, path_of(uri).ok()?, self.turn.lock().await);
        self.files.can_write().then_some(())?;
        // There is no version to send, so the text is read at the last moment.
        self.take_in(&workspace, &path, true).await;
        let (_, before) = workspace.buffered(uri).filter(|(now, _)| version.is_none_or(|version| version == *now))?;
        let (after, stamp) = (change(&before), Stamp::of(&path));
        workspace.set_being_written(uri, true);
        let says_written = self.files.write(&path, after.clone()).await;
        let now = self.files.read(&path).await;
        let is_written = match &now {
            Some(now) => *now == after || (says_written && *now != before),
            None => says_written,
        };
        if is_written {
            let mut known = self.known.lock();
            known.version += 1;
            known.edited.insert(path.clone(), stamp);
            workspace.did_change(uri, known.version, vec![TextChange { range: None, text: after }]);
        }
        workspace.set_being_written(uri, false);
        // A formatter's changes cannot be told from typing, so they count as the user's.
        self.hold(&workspace, &path, now, true);
        is_written.then_some(())
    }

    fn is_saved(&self, uri: &str) -> bool {
        path_of(uri).is_ok_and(|path| !self.known.lock().unsaved.contains(&path))
    }
}

#[async_trait::async_trait]
impl Editor for Polled {
    async fn apply(&self, uri: &str, version: i32, edits: Vec<GuardedEdit>) -> bool {
        let change = |text: &str| {
            let splice = |edit: GuardedEdit| Splice { range: byte_range(text, edit.range), text: edit.new_text };
            emendo_edit::apply(text, &edits.into_iter().map(splice).collect::<Vec<_>>())
        };
        self.rewrite(uri, Some(version), change).await.is_some()
    }

    fn manages_files(&self) -> bool {
        true
    }

    /// An editor that saves what it is given has saved an edit already.
    async fn save(&self, uri: &str, version: Option<i32>) -> bool {
        if version.is_none() {
            self.rewrite(uri, None, str::to_owned).await;
        }
        let Some(workspace) = self.workspace.upgrade().filter(|_| self.is_saved(uri)) else { return false };
        workspace.did_save(uri);
        true
    }

    async fn reload(&self, uri: &str) {
        if let Some((workspace, path)) = self.workspace.upgrade().zip(path_of(uri).ok()) {
            workspace.poll(&path).await;
        }
    }

    fn polled(&self) -> Option<&Polled> {
        Some(self)
    }
}
