//! An editor's save takes a moment, in which the file is empty, cut short or gone. That is no change to act on.

use std::path::Path;
use std::time::Duration;

use emendo_snapshot::FileChange;
use parking_lot::MutexGuard;
use tokio::time::{Instant, sleep};

use crate::encoding::same_lines;
use crate::live::{Body, Live};
use crate::{Result, State, Workspace};

/// How long a save may take, up to the editor's word of it.
pub(crate) const SAVE_TIME: Duration = Duration::from_millis(250);
const LOOK_EVERY: Duration = Duration::from_millis(5);

/// How much longer a save could take, if one began when the file was last written or removed.
pub(crate) fn time_left_to_save(path: &Path) -> Option<Duration> {
    let metadata = path.metadata().ok().or_else(|| path.parent()?.metadata().ok())?;
    SAVE_TIME.checked_sub(metadata.modified().ok()?.elapsed().ok()?)
}

impl State {
    /// Whether a change that was found on disk could be a save that the editor has yet to report.
    pub(crate) fn may_be_saving(&self, change: &FileChange) -> bool {
        let [before, after] = [&change.before, &change.after].map(|side| side.as_ref().map_or(&[][..], |it| &it.bytes));
        self.buffer_of(&change.path).is_some_and(|(_, buffer)| {
            // Either scan may have met the save, of a buffer with no new work too.
            let is_restored = || crate::text_of(after).is_some_and(|text| same_lines(&text, &buffer.rope.to_string()));
            !buffer.untouched || (before != after && (before.starts_with(after) || is_restored()))
        })
    }

    pub(crate) fn is_half_saved(&self, path: &Path, live: &Live) -> bool {
        let on_disk = match &live.body {
            Body::Text(text) if !live.standing.in_buffer() => Some(&text[..]),
            Body::Missing => None,
            _ => return false,
        };
        let weave = self.entries.get(path).map(|entry| entry.before_cut.as_ref().unwrap_or(&entry.weave));
        let weave = weave.filter(|weave| !weave.is_empty());
        // Emendo and its commands cut files short too, and the weave knows of that.
        if weave.is_some_and(|weave| weave.holds(on_disk)) {
            return false;
        }
        let whole = self.buffer_of(path).map(|(_, buffer)| buffer.rope.to_string()).or_else(|| weave?.content());
        whole.is_some_and(|whole| !whole.is_empty() && whole.starts_with(on_disk.unwrap_or_default()))
            && time_left_to_save(path).is_some()
    }
}

impl Workspace {
    /// As [`Self::live`], once any save that is under way has ended. The entry is loaded.
    pub(crate) async fn live_and_whole(&self, path: &Path) -> Result<(MutexGuard<'_, State>, Live)> {
        let deadline = Instant::now() + SAVE_TIME;
        loop {
            {
                let mut state = self.state.lock();
                self.load_entry(&mut state, path)?;
                let live = self.live(&mut state, path)?;
                if !state.is_half_saved(path, &live) || Instant::now() > deadline {
                    return Ok((state, live));
                }
            }
            sleep(LOOK_EVERY).await;
        }
    }
}
