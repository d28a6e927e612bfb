//! Telling the doors where a file's pending hunks are.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::{Result, Secrets, Workspace, withheld};

/// Typing is gathered for this long before it is looked at.
const PAUSE: Duration = Duration::from_millis(80);
/// Once typing has stopped for this long, the hunks' places are stored, so that a crash does not blur them.
const REST: Duration = Duration::from_secs(1);

impl Workspace {
    pub(crate) fn publish(&self, path: &Path) -> Result<()> {
        let state = &mut *self.state.lock();
        self.load_entry(state, path)?;
        if state.entry(path).flipped {
            self.store_progress(state, path);
        }
        if state.entry(path).weave.is_empty() && !state.published.contains_key(path) {
            return self.live(state, path).map(drop);
        }
        let views = self.reviewable(state, path)?.weave.views(|_, state, _| state.is_pending());
        let latest = views.iter().max_by_key(|view| view.id).map(|view| view.origin.session.to_string());
        let earlier = match &latest {
            Some(session) => state.published.insert(path.to_owned(), session.clone()),
            None => state.published.remove(path),
        };
        if let Some(session) = latest.or(earlier) {
            let mut file = self.describe(state, path, views);
            // Only an editor that shows the file needs its text. Elsewhere events can end up in a log.
            let withholds = file.version.is_none() && Secrets::default().include(path);
            for hunk in &mut file.hunks {
                for text in [&mut hunk.old_text, &mut hunk.new_text] {
                    if withholds && !text.is_empty() {
                        *text = withheld().into();
                    } else if file.version.is_none() {
                        self.store.hide_keys(text);
                    }
                }
            }
            (self.listener)(&session, file);
        }
        self.changed.notify_waiters();
        Ok(())
    }

    /// Looks again at every file with pending hunks, as after a commit or a branch switch.
    pub fn repository_changed(&self) {
        let state = &mut *self.state.lock();
        state.backlog.extend(state.published.keys().cloned());
        state.entries.values_mut().for_each(|entry| entry.commits_checked = None);
        self.backlog.notify_one();
    }

    pub(crate) async fn follow_editor(self: Arc<Self>) {
        loop {
            if tokio::time::timeout(REST, self.backlog.notified()).await.is_err() {
                self.store_all_progress();
                self.backlog.notified().await;
            }
            tokio::time::sleep(PAUSE).await;
            let workspace = self.clone();
            let catch_up = async move {
                let opened = std::mem::take(&mut workspace.state.lock().opened);
                workspace.follow_renames(&opened);
                let paths = std::mem::take(&mut workspace.state.lock().backlog);
                for path in paths {
                    workspace.keep_committed(&path, false);
                    // Nobody asked, so a fault waits until the file is used.
                    let _ = workspace.publish(&path);
                }
            };
            // In a task of its own, so that a panic costs one round.
            let _ = tokio::spawn(catch_up).await;
        }
    }
}
