//! PDF and Office files. A thread converts them, and each joins the index at the first refresh after its turn.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use emendo_documents::{Cache, is_document};
use emendo_locale::{Phrase, count, tr};
use parking_lot::{Condvar, Mutex};

use crate::names::path_under;
use crate::refresh::in_thread;
use crate::source::{Folder, Listed, Source, Text};
use crate::{FileId, Index, Result, View};

/// How long a refresh waits for documents that it has just found.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct Backlog {
    queue: Mutex<Queue>,
    emptied: Condvar,
}

#[derive(Default)]
struct Queue {
    /// The smallest first.
    waiting: BinaryHeap<(Reverse<u32>, PathBuf)>,
    is_running: bool,
    /// With their stamps, so that a cache that cannot be written does not have them converted for ever.
    taken: HashSet<(PathBuf, u64)>,
}

/// A folder whose documents are read as Markdown.
pub(crate) struct WithDocuments {
    folder: Folder,
    root: PathBuf,
    is_workspace: bool,
    cache: Arc<Cache>,
    backlog: Arc<Backlog>,
}

impl Index {
    pub fn documents(&self) -> Cache {
        Cache::new(&self.cache_folder)
    }

    /// The Markdown that a hit's lines count in, if the file is a document.
    pub fn document_text(&self, path: &Path) -> Option<String> {
        is_document(path).then(|| self.documents().text(path))?
    }

    /// Waits until each document that a refresh has found is converted. False if none needed that.
    pub async fn read_documents(&self) -> Result<bool> {
        let backlog = self.backlog.clone();
        in_thread(move || {
            let mut queue = backlog.queue.lock();
            backlog.emptied.wait_while(&mut queue, |queue| queue.is_running);
            Ok(!queue.taken.is_empty())
        })
        .await
    }

    /// For the user, if a search has had to leave some out.
    pub(crate) fn unread_documents(&self) -> Option<String> {
        let queue = self.backlog.queue.lock();
        let unread = count(queue.waiting.len() + 1, Phrase("document", "个文档"));
        queue.is_running.then(|| tr!("Not searched yet: {unread}.", "尚有 {unread}未搜索。"))
    }

    /// One of the workspace's, or else one of outside documentation.
    pub(crate) fn folder(&self, root: &Path, is_workspace: bool) -> WithDocuments {
        let (folder, cache) = (Folder::new(root, is_workspace), self.documents().into());
        WithDocuments { folder, root: root.into(), is_workspace, cache, backlog: self.backlog.clone() }
    }
}

impl View {
    /// What was indexed of a file, if it is a document.
    pub(crate) fn document(&self, file: FileId) -> Option<Text> {
        let (path, cache_folder) = (self.path(file), self.0.shelves[self.shelf(file)].folder.ancestors().nth(2)?);
        is_document(&path).then(|| Cache::new(cache_folder).text(&path))?.map(Text::new)
    }
}

impl WithDocuments {
    fn path(&self, name: &str) -> PathBuf {
        path_under(&self.root, name)
    }

    fn convert(&self, unread: Vec<(PathBuf, &Listed)>) {
        // Outside documentation is listed only for a search, which may be one of several at once.
        let is_awaited = !self.is_workspace && !unread.is_empty();
        let (mut queue, mut has_new) = (self.backlog.queue.lock(), false);
        for (path, file) in unread {
            if queue.taken.insert((path.clone(), file.stamp)) {
                queue.waiting.push((Reverse(file.bytes), path));
                has_new = true;
            }
        }
        if has_new && !std::mem::replace(&mut queue.is_running, true) {
            let (backlog, cache) = (self.backlog.clone(), self.cache.clone());
            std::thread::spawn(move || {
                while let Some(path) = backlog.next() {
                    // `read` says why one cannot be converted.
                    let _ = cache.read_blocking(&path);
                }
            });
        }
        self.backlog.emptied.wait_while_for(&mut queue, |queue| (has_new || is_awaited) && queue.is_running, PATIENCE);
    }
}

impl Backlog {
    fn next(&self) -> Option<PathBuf> {
        let mut queue = self.queue.lock();
        let next = queue.waiting.pop();
        queue.is_running = next.is_some();
        self.emptied.notify_all();
        next.map(|(_, path)| path)
    }
}

impl Source for WithDocuments {
    fn list(&self) -> Result<Vec<Listed>> {
        let (mut documents, mut listed): (Vec<_>, Vec<_>) =
            self.folder.list()?.into_iter().partition(|file| is_document(Path::new(&file.name)));
        // Office's lock files have the name of the document that is open.
        documents.retain(|file| !file.name.rsplit('/').next().is_some_and(|name| name.starts_with("~$")));
        let placed = documents.iter().map(|file| (self.path(&file.name), file));
        self.convert(placed.filter(|(path, _)| self.cache.revision(path).is_none()).collect());
        for file in documents {
            // One is read again when its conversion is there, or has been made anew with more programs.
            let stamp = self.cache.revision(&self.path(&file.name)).unwrap_or(1);
            listed.push(Listed { stamp: if file.stamp == 0 { 0 } else { stamp | 1 }, ..file });
        }
        Ok(listed)
    }

    fn text(&self, name: &str) -> Option<Text> {
        match is_document(Path::new(name)) {
            true => Some(Text { read_as: Some("document.md"), ..Text::new(self.cache.text(&self.path(name))?) }),
            false => self.folder.text(name),
        }
    }

    fn is_secret(&self, name: &str) -> bool {
        self.folder.is_secret(name)
    }
}
