//! Taking over from a process that was killed during a command.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use emendo_hunks::Origin;
use emendo_locale::{Phrase, tr};
use emendo_snapshot::{Snapshot, Trace};
use emendo_store::CommandRow;

use crate::{Covered, Result, Workspace};

const LATE: Phrase = Phrase(
    "These files were written afterwards, perhaps by you, so undo leaves them alone",
    "以下文件在那之后被写入过（可能是你写的），因此撤销不会改动它们",
);

/// A command whose changes are not in the journal yet.
pub(crate) struct Running {
    workspace: Arc<Workspace>,
    id: String,
    trace: Option<Trace>,
}

impl Running {
    /// After a fault the command is still covered, as long as this process lives.
    pub fn note(
        workspace: &Arc<Workspace>,
        root: &Path,
        snapshot: &Snapshot,
        origin: &Origin,
        started_at: i64,
    ) -> Option<Self> {
        let id = emendo_store::new_id();
        let running = Self { workspace: workspace.clone(), trace: Some(snapshot.trace(&id).ok()?), id: id.clone() };
        let origin = serde_json::to_string(origin).ok()?;
        workspace.store.add_command(&CommandRow { id, root: root.to_owned(), origin, started_at }).ok()?;
        Some(running)
    }

    pub fn stop(&mut self) {
        self.trace.iter_mut().for_each(Trace::stop);
    }

    pub fn finish(mut self) {
        self.forget();
    }

    fn forget(&mut self) {
        if let Some(trace) = self.trace.take()
            && self.workspace.store.end_command(&self.id, None).is_ok()
        {
            trace.remove();
        }
    }
}

impl Drop for Running {
    /// Either the command was cancelled before it began, or Emendo is quitting and leaves it to the next start.
    fn drop(&mut self) {
        if !self.workspace.closing.load(Relaxed) {
            self.forget();
        }
    }
}

impl Workspace {
    /// Mends what killed processes left half done. What fails stays for the next try.
    pub(crate) fn recover(&self) {
        self.restore_cut_files();
        for command in self.store.interrupted_commands().unwrap_or_default() {
            if self.inside(&command.root).is_some() {
                let _ = self.recover_command(command);
            }
        }
    }

    fn recover_command(&self, CommandRow { id, root, origin, started_at }: CommandRow) -> Result<()> {
        let origin: Origin = serde_json::from_str(&origin).map_err(|error| self.fault(&root, error))?;
        let (changes, trace) = match self.snapshot(root).recover(&id) {
            // Another process is recovering it.
            Ok(None) => return Ok(()),
            Ok(Some((changes, trace))) => (Ok(changes), Some(trace)),
            Err(reason) => (Err(reason), None),
        };
        let mut covered = Covered::default();
        let changes = covered.sift(changes);
        for change in changes.files {
            covered.add(change.path.clone(), self.absorb_late(change, started_at, &origin));
        }
        covered.name_missed(self);
        let heading = tr!("Emendo was stopped during a command.", "Emendo 曾在命令运行期间被终止。");
        let details: Vec<String> = covered.warnings.into_iter().chain(self.list(LATE, &changes.late)).collect();
        let news = (!details.is_empty()).then(|| format!("{heading} {}", details.join(" ")));
        self.store.end_command(&id, news.as_deref())?;
        trace.into_iter().for_each(Trace::remove);
        covered.files.into_iter().for_each(|(path, _)| self.queue(&mut self.state.lock(), path));
        Ok(())
    }

    /// What the user has yet to hear of commands that were recovered.
    pub(crate) fn take_news(&self) -> Vec<String> {
        self.roots().iter().flat_map(|root| self.store.take_command_news(root).unwrap_or_default()).collect()
    }
}
