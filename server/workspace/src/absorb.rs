//! Turning what a command did to one file into hunks.

use std::path::{Path, PathBuf};

use emendo_edit::Splice;
use emendo_hunks::Origin;
use emendo_protocol::{HunkState, Review};
use emendo_snapshot::{Changes, Entry, FileChange};

use crate::disk::{self, DiskFile, Form};
use crate::encoding::same_lines;
use crate::live::{Body, Standing, body_of, is_opaque};
use crate::reform::Reform;
use crate::{Author, Change, Edited, Error, Problem, Result, Workspace, platform};

pub(crate) enum Absorbed<T = Edited> {
    Hunks(T),
    /// The user or another Emendo wrote it.
    NotOurs,
    Missed,
}

/// A change in the journal's terms.
struct Found {
    before: Option<String>,
    after: Option<String>,
    form: Form,
    reforms: Vec<Reform>,
    /// The file is open, with work that the command did not see.
    unsaved: bool,
    new_folders: usize,
}

impl Workspace {
    pub(crate) async fn absorb(&self, change: FileChange, started_at: i64, author: &Author) -> Result<Absorbed> {
        let path = &change.path.clone();
        let found = match self.weigh(change, started_at)? {
            Absorbed::Hunks(found) if found.unsaved => return self.merge(path, found, author).await,
            Absorbed::Hunks(found) => found,
            Absorbed::NotOurs => return Ok(Absorbed::NotOurs),
            Absorbed::Missed => return Ok(Absorbed::Missed),
        };
        self.note_replaced(path, found.before.as_deref());
        let recoded = found.reforms.iter().any(|reform| !matches!(reform, Reform::Mode(_)));
        let lock = self.lock(path).await?;
        let edited = self.journal(path, found, &author.origin)?;
        drop(lock);
        self.catch_up(path, recoded).await;
        self.publish(path)?;
        Ok(Absorbed::Hunks(edited))
    }

    /// As [`Self::absorb`], but it waits for nothing and changes no buffer.
    pub(crate) fn absorb_late(&self, change: FileChange, started_at: i64, origin: &Origin) -> Result<Absorbed> {
        let path = &change.path.clone();
        let _lock = self.store.try_lock_path(path)?.ok_or_else(|| self.fault(path, Problem::Busy))?;
        Ok(match self.weigh(change, started_at)? {
            Absorbed::Hunks(found) if !found.unsaved => Absorbed::Hunks(self.journal(path, found, origin)?),
            Absorbed::NotOurs => Absorbed::NotOurs,
            _ => Absorbed::Missed,
        })
    }

    fn weigh(&self, change: FileChange, started_at: i64) -> Result<Absorbed<Found>> {
        let path = &change.path;
        if path.to_str().is_none() {
            return Ok(Absorbed::Missed);
        }
        let written_meanwhile = self.store.written_at(path)?.is_some_and(|time| time > started_at);
        let state = &mut *self.state.lock();
        let saved =
            state.buffer_of(path).and_then(|(_, buffer)| buffer.saved.clone()).filter(|saved| saved.0 > started_at);
        if written_meanwhile && saved.is_none() {
            return Ok(Absorbed::NotOurs);
        }
        self.load_entry(state, path)?;
        let live = self.live(state, path)?;
        // The disk holds the user's save, whatever the scan saw before it or during it.
        if saved.as_ref().zip(live.saved).is_some_and(|((_, saved), on_disk)| same_lines(&saved.to_string(), &on_disk))
        {
            return Ok(Absorbed::NotOurs);
        }
        // Another save has come since the scan, or is under way, so nothing of what the scan saw is left.
        let is_as_scanned =
            |now: Option<DiskFile>| now.map(|now| now.bytes).as_ref() == change.after.as_ref().map(|it| &it.bytes);
        if saved.is_some() && !disk::read(path).is_ok_and(is_as_scanned) {
            return Ok(Absorbed::NotOurs);
        }
        let unsaved = live.standing == Standing::Unsaved;
        let entry = state.entry(path);
        let (known, mut form) = (entry.weave.content(), entry.form);
        let mut before = body_of(change.before.map(disk_file), known.as_deref(), &mut form);
        let old_form = form;
        let old_text = if let Body::Text(text) = &before { Some(&text[..]) } else { None };
        let after = body_of(change.after.map(disk_file), old_text, &mut form);
        if let Some((_, saved)) = saved {
            before = Body::Text(saved.to_string());
        }
        let endings = match (&before, &after) {
            (Body::Text(old), Body::Text(new)) if written_meanwhile && same_lines(old, new) => {
                return Ok(Absorbed::NotOurs);
            }
            (Body::Text(old), Body::Text(new)) => Reform::of_endings(old, new),
            _ => None,
        };
        let text = |body| self.journal_text(body).map_err(|error| self.fault(path, error));
        let (before, after) = (text(before)?, text(after)?);
        let mut reforms = entry.reforms_between([old_form, form], before.as_deref());
        reforms.extend(endings);
        if before == after && reforms.is_empty() {
            return Ok(Absorbed::Missed);
        }
        Ok(Absorbed::Hunks(Found { before, after, form, reforms, unsaved, new_folders: change.new_folders }))
    }

    /// The caller holds the path's lock.
    fn journal(&self, path: &Path, found: Found, origin: &Origin) -> Result<Edited> {
        let Found { before, after, form, reforms, new_folders, .. } = found;
        let state = &mut *self.state.lock();
        self.load_entry(state, path)?;
        let entry = state.entry(path);
        entry.follow(before.as_deref(), false);
        entry.drop_alternatives();
        entry.forget_old_hunks(origin);
        // Only a file that exists has a form.
        let (first, last) = if before.is_some() { (reforms, Vec::new()) } else { (Vec::new(), reforms) };
        first.into_iter().for_each(|reform| entry.add_reform(reform, origin));
        let made = match (entry.weave.content(), after.clone()) {
            (Some(old), Some(new)) => entry.weave.propose(&whole(&old, new), origin, false),
            (None, Some(new)) => entry.weave.propose_create(new, origin),
            (_, None) => entry.weave.propose_delete(origin),
        };
        entry.weave.set(&made, HunkState::Applied);
        last.into_iter().for_each(|reform| entry.add_reform(reform, origin));
        (entry.form, entry.follows) = (form, None);
        self.store_entry(entry, path, None, Some(&origin.turn))?;
        self.store.note_write(path)?;
        if before.is_none() {
            self.note_new_folders(path, new_folders)?;
        }
        Ok(Edited { before, after, ..Edited::default() })
    }

    /// Brings the change into a buffer with unsaved work. That keeps its encoding and endings, for its next save.
    async fn merge(&self, path: &Path, found: Found, author: &Author) -> Result<Absorbed> {
        let Found { before, after, reforms, .. } = found;
        let (base, mut new) = (before.clone().unwrap_or_default(), after.clone().unwrap_or_default());
        let mut changes_mode = false;
        for reform in reforms {
            match reform {
                Reform::Mode(_) => {
                    let _lock = self.lock(path).await?;
                    let state = &mut *self.state.lock();
                    self.synced(state, path)?;
                    let entry = state.entry(path);
                    entry.drop_alternatives();
                    entry.add_reform(reform, &author.origin);
                    self.store_entry(entry, path, None, Some(&author.origin.turn))?;
                    changes_mode = true;
                }
                Reform::Endings([endings, _]) => new = endings.apply(&new),
                Reform::Charset(_) => {}
            }
        }
        if base == new && changes_mode {
            self.publish(path)?;
        } else if base == new || is_opaque(&base) || is_opaque(&new) || new.is_empty() {
            return Ok(Absorbed::Missed);
        } else {
            let merge = |_: Option<&str>| {
                Ok::<_, Error>(Change::Rebased { base: base.clone(), splices: whole(&base, new.clone()) })
            };
            self.edit(path, &Author { review: Review::After, ..author.clone() }, merge).await?;
        }
        Ok(Absorbed::Hunks(Edited { before, after, ..Edited::default() }))
    }
}

/// After a rename, the old name can still lead to the file: it differs only in letter case, or a link stands in
/// for its folder. Undoing the pair would then delete the file and bring nothing back, so only its edits count.
pub(crate) fn join_aliases(changes: &mut Changes, real_path: impl Fn(&Path) -> PathBuf) {
    let Changes { files, uncovered, .. } = changes;
    for gone in 0..files.len() {
        if files[gone].after.is_some() || files[gone].before.is_none() {
            continue;
        }
        let real = real_path(&files[gone].path);
        let made = files.binary_search_by(|change| change.path.cmp(&real));
        if let Some(made) = made.ok().filter(|&made| files[made].before.is_none() && files[made].after.is_some()) {
            files[made].before = files[gone].before.take();
            uncovered.push(files[gone].path.clone());
        }
    }
    files.retain(|change| change.before != change.after);
}

fn whole(old: &str, new: String) -> Vec<Splice> {
    vec![Splice { range: 0..old.len(), text: new }]
}

fn disk_file(entry: Entry) -> DiskFile {
    DiskFile {
        mode: (platform::HAS_MODES && !entry.symlink).then_some(entry.mode & 0o7777),
        symlink: entry.symlink,
        bytes: entry.bytes,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_case_is_ignored_a_change_of_case_deletes_nothing() {
        let change = |path: &str, before: Option<&str>, after: Option<&str>| {
            let entry = |text: &str| Entry { bytes: text.into(), mode: 0o644, symlink: false };
            FileChange { path: path.into(), before: before.map(entry), after: after.map(entry), new_folders: 0 }
        };
        let files = vec![
            change("A", None, Some("1")),
            change("B", None, Some("edited")),
            change("a", Some("1"), None),
            change("b", Some("2"), None),
            change("c", Some("3"), None),
        ];
        let mut changes = Changes { files, ..Changes::default() };
        join_aliases(&mut changes, |path| path.as_os_str().to_ascii_uppercase().into());
        assert_eq!(changes.files, [change("B", Some("2"), Some("edited")), change("c", Some("3"), None)]);
        assert_eq!(changes.uncovered, ["a", "b"].map(PathBuf::from));
    }
}
