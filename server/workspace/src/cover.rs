//! Turning what a command did to the workspace into hunks.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use emendo_edit::Splice;
use emendo_protocol::{HunkState, Review};
use emendo_snapshot::{Entry, FileChange, Snapshot};
use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;

use crate::disk::DiskFile;
use crate::encoding::same_lines;
use crate::live::{Body, Standing, body_of, is_opaque};
use crate::{Author, Change, Edited, Error, Result, Workspace};

/// By workspace folder.
pub(crate) type Baselines = HashMap<PathBuf, Snapshot>;

/// The state of the workspace before a command. Commands take turns, so that each gets only its own changes.
pub struct Cover {
    baselines: OwnedMutexGuard<Baselines>,
    covered: Vec<PathBuf>,
    /// What an undo could not take back.
    warnings: Vec<String>,
    started_at: i64,
}

impl Cover {
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

#[derive(Default)]
pub struct Covered {
    pub files: Vec<(PathBuf, Edited)>,
    pub warnings: Vec<String>,
}

impl Workspace {
    /// Takes the first baseline in the background, so that a command need not wait for it.
    pub fn prepare_cover(self: &Arc<Self>) {
        if self.baselines.try_lock().is_ok_and(|baselines| baselines.is_empty()) {
            tokio::spawn(self.clone().cover());
        }
    }

    /// What the user should know before approving a command.
    pub async fn cover_warnings(self: &Arc<Self>) -> Vec<String> {
        let known = self.cover_warnings.lock().clone();
        match known {
            Some(warnings) => warnings,
            None => self.clone().cover().await.warnings,
        }
    }

    pub async fn cover(self: Arc<Self>) -> Cover {
        let mut baselines = self.baselines.clone().lock_owned().await;
        let refresh = move || {
            let (roots, mut covered, mut warnings) = (self.roots(), Vec::new(), Vec::new());
            for root in roots.iter().filter(|root| !roots.iter().any(|outer| outer != *root && root.starts_with(outer)))
            {
                let new = || {
                    Snapshot::new(root.clone(), self.cache_folder.join("snapshots"))
                        .without(self.store.folder().to_owned())
                };
                match baselines.entry(root.clone()).or_insert_with(new).refresh(&self.closing) {
                    Ok(coverage) => {
                        covered.push(root.clone());
                        warnings
                            .extend(self.list("Changes to these large files could not be undone", &coverage.skipped));
                    }
                    Err(reason) => warnings.push(format!("What this command changes cannot be undone. {reason}")),
                }
            }
            *self.cover_warnings.lock() = Some(warnings.clone());
            Cover { baselines, covered, warnings, started_at: emendo_store::now() }
        };
        spawn_blocking(refresh).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }

    /// Journals what changed since `cover` was taken, and brings open buffers up to date.
    pub async fn uncover(&self, mut cover: Cover, author: &Author) -> Covered {
        let started_at = cover.started_at;
        let find = move || {
            let Cover { baselines, covered, .. } = &mut cover;
            covered.iter().filter_map(|root| Some(baselines.get_mut(root)?.changes())).collect::<Vec<_>>()
        };
        let found = spawn_blocking(find).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        let (mut covered, mut missed) = (Covered::default(), Vec::new());
        for changes in found {
            let changes = match changes {
                Ok(changes) => changes,
                Err(reason) => {
                    covered.warnings.push(format!("What this command changed cannot be undone. {reason}"));
                    continue;
                }
            };
            missed.extend(changes.uncovered);
            for change in changes.files {
                let path = change.path.clone();
                match self.absorb(change, started_at, author).await {
                    Ok(Absorbed::Hunks(edited)) => covered.files.push((path, edited)),
                    Ok(Absorbed::NotOurs) => {}
                    Ok(Absorbed::Missed) => missed.push(path),
                    Err(fault) => covered.warnings.push(format!("A change by this command cannot be undone: {fault}")),
                }
            }
        }
        covered.warnings.extend(self.list("This command's changes to these files cannot be undone", &missed));
        for path in self.open_files() {
            self.refresh(&path).await;
        }
        self.repository_changed();
        covered
    }

    async fn absorb(&self, change: FileChange, started_at: i64, author: &Author) -> Result<Absorbed> {
        let (path, origin) = (&change.path, &author.origin);
        if path.to_str().is_none() {
            return Ok(Absorbed::Missed);
        }
        let written_meanwhile = self.store.written_at(path)?.is_some_and(|time| time > started_at);
        let (before, after, form, standing) = {
            let state = &mut *self.state.lock();
            let saved =
                state.buffer_of(path).and_then(|(_, buffer)| buffer.saved.clone()).filter(|saved| saved.0 > started_at);
            if written_meanwhile && saved.is_none() {
                return Ok(Absorbed::NotOurs);
            }
            self.load_entry(state, path)?;
            let standing = self.live(state, path)?.standing;
            let entry = state.entry(path);
            let (known, mut form) = (entry.weave.content(), entry.form);
            let mut before = body_of(change.before.map(disk_file), known.as_deref(), &mut form);
            let old_charset = form.charset;
            let after = body_of(change.after.map(disk_file), None, &mut form);
            if let Some((_, saved)) = saved {
                before = Body::Text(saved.to_string());
            }
            match (&before, &after) {
                (Body::Text(old), Body::Text(new)) if written_meanwhile && same_lines(old, new) => {
                    return Ok(Absorbed::NotOurs);
                }
                // Hunks are text, and cannot take a file back to another encoding.
                (Body::Text(old), Body::Text(_))
                    if old_charset != form.charset && (old_charset.bom || form.charset.bom || !old.is_ascii()) =>
                {
                    return Ok(Absorbed::Missed);
                }
                _ => {}
            }
            let text = |body| self.journal_text(body).map_err(|error| self.fault(path, error));
            (text(before)?, text(after)?, form, standing)
        };
        if before == after {
            return Ok(Absorbed::Missed);
        }
        let edited = Edited { before: before.clone(), after: after.clone(), ..Edited::default() };
        let whole = |old: &str, new: String| vec![Splice { range: 0..old.len(), text: new }];
        if standing == Standing::Unsaved {
            let (base, new) = (before.unwrap_or_default(), after.unwrap_or_default());
            if is_opaque(&base) || is_opaque(&new) || new.is_empty() {
                return Ok(Absorbed::Missed);
            }
            let merge = |_: Option<&str>| {
                Ok::<_, Error>(Change::Rebased { base: base.clone(), splices: whole(&base, new.clone()) })
            };
            self.edit(path, &Author { review: Review::After, ..author.clone() }, merge).await?;
            return Ok(Absorbed::Hunks(edited));
        }
        let lock = self.lock(path).await?;
        {
            let state = &mut *self.state.lock();
            self.load_entry(state, path)?;
            let entry = state.entry(path);
            entry.follow(before.as_deref());
            entry.drop_alternatives();
            entry.forget_old_hunks(origin);
            let made = match (before, after) {
                (Some(old), Some(new)) => entry.weave.propose(&whole(&old, new), origin, false),
                (None, Some(new)) => entry.weave.propose_create(new, origin),
                (_, None) => entry.weave.propose_delete(origin),
            };
            entry.weave.set(&made, HunkState::Applied);
            (entry.form, entry.follows) = (form, None);
            self.store_entry(entry, path, None, Some(&origin.turn))?;
        }
        self.store.note_write(path)?;
        if edited.before.is_none() {
            self.note_new_folders(path, change.new_folders)?;
        }
        drop(lock);
        self.refresh(path).await;
        self.publish(path)?;
        Ok(Absorbed::Hunks(edited))
    }

    fn list(&self, heading: &str, paths: &[PathBuf]) -> Option<String> {
        (!paths.is_empty()).then(|| format!("{heading}: {}.", self.names(paths, 3)))
    }
}

enum Absorbed {
    Hunks(Edited),
    /// The user or another Emendo wrote it.
    NotOurs,
    Missed,
}

fn disk_file(entry: Entry) -> DiskFile {
    DiskFile {
        mode: (cfg!(unix) && !entry.symlink).then_some(entry.mode & 0o7777),
        symlink: entry.symlink,
        bytes: entry.bytes,
    }
}
