//! Hunks that the user has committed count as kept.

use std::path::Path;
use std::time::{Duration, Instant};

use emendo_protocol::HunkState;

use crate::Workspace;
use crate::encoding::{Known, decode};

/// While the user types, git is asked no more often than this.
const RECHECK: Duration = Duration::from_secs(3);

impl Workspace {
    /// Where git or the journal cannot say, the hunks stay as they are.
    pub(crate) fn keep_committed(&self, path: &Path, now: bool) {
        if self.mark_committed(path, now).is_some() {
            let _ = self.publish(path);
        }
    }

    fn mark_committed(&self, path: &Path, now: bool) -> Option<()> {
        let oldest = {
            let state = &mut *self.state.lock();
            self.load_entry(state, path).ok()?;
            let entry = state.entry(path);
            let applied = entry.weave.states().filter(|(_, state, _)| *state == HunkState::Applied);
            let oldest = applied.map(|(.., origin)| origin.time).min()?;
            (now || entry.commits_checked.is_none_or(|checked| checked.elapsed() > RECHECK)).then_some(())?;
            entry.commits_checked = Some(Instant::now());
            oldest
        };
        let repository = path.ancestors().skip(1).find(|folder| folder.join(".git").exists())?;
        let git = |args: &[&str]| emendo_process::git(repository, args);
        let head = String::from_utf8_lossy(&git(&["cat-file", "commit", "HEAD"])?).into_owned();
        let committer = head.lines().find(|line| line.starts_with("committer "))?;
        let committed_at = committer.rsplit(' ').nth(1)?.parse().ok().filter(|&time| time >= oldest)?;
        let name = path.strip_prefix(repository).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        let bytes = git(&["cat-file", "blob", &format!("HEAD:{name}")]);
        let just_committed =
            git(&["log", "--walk-reflogs", "-1", "--format=%gs"]).is_some_and(|last| last.starts_with(b"commit"));
        // A mode or an encoding does not show in the text, so a hunk that changes one goes by the file's last commit.
        let has_reforms = !self.state.lock().entry(path).reforms.is_empty();
        let file_committed_at = has_reforms.then(|| git(&["log", "-1", "--format=%ct", "--", &name])).flatten();
        let file_committed_at =
            file_committed_at.and_then(|time| str::from_utf8(&time).ok()?.trim().parse::<i64>().ok());

        let _lock = self.store.try_lock_path(path).ok()??;
        let state = &mut *self.state.lock();
        let entry = self.reviewable(state, path).ok()?;
        let text = entry.weave.content();
        let mut committed = match bytes {
            Some(bytes) => Some(decode(&bytes, Known { charset: entry.form.charset, text: text.as_deref() })?.text),
            // Only a deletion is committed by a file's absence.
            None => text.is_none().then_some(None)?,
        };
        // With `core.autocrlf`, git stores LF.
        if let Some(lf) =
            committed.as_mut().filter(|lf| !lf.contains('\r') && text.is_some_and(|text| text.contains("\r\n")))
        {
            *lf = lf.replace('\n', "\r\n");
        }
        let mut at_head = entry.weave.clone();
        at_head.follow(committed.as_deref());
        // With the whole file committed, so are the hunks that the user rewrote. After a switch, they are another branch's.
        let intact = (at_head != entry.weave || !just_committed).then(|| at_head.intact());
        let in_head = at_head.states().filter(|&(id, state, origin)| {
            [Some(state), entry.weave.state(id)] == [Some(HunkState::Applied); 2]
                && origin.time <= committed_at
                && (!entry.reforms.contains_key(&id) || file_committed_at.is_some_and(|time| origin.time < time))
                && intact.as_ref().is_none_or(|intact| intact.contains(&id))
        });
        let ids: Vec<_> = in_head.map(|(id, ..)| id).collect();
        (!ids.is_empty()).then_some(())?;
        entry.drop_alternatives();
        entry.weave.set(&ids, HunkState::Kept);
        self.store_entry(entry, path, None, None).ok()
    }
}
