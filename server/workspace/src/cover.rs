//! Before a command, saying what undo cannot cover. After it, journalling what it changed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use emendo_hunks::Origin;
use emendo_locale::{Phrase, tr};
use emendo_snapshot::{Changes, Snapshot, Uncovered};
use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;

use crate::absorb::{Absorbed, join_aliases};
use crate::named::Named;
use crate::recover::Running;
use crate::saving::SAVE_TIME;
use crate::{Author, Edited, Result, Workspace, real_path};

const AT_RISK: Phrase = Phrase(
    "Undo does not cover these files, which are ignored, large or too deep",
    "以下文件被忽略、过大或层级过深，对它们的改动无法撤销",
);
const MISSED: Phrase =
    Phrase("This command's changes to these files cannot be undone", "此命令对以下文件的改动无法撤销");

/// By workspace folder.
pub(crate) type Baselines = HashMap<PathBuf, Snapshot>;

/// What a baseline leaves out.
#[derive(Clone, Default)]
pub(crate) struct Gaps {
    /// Why whole folders of the workspace are not covered.
    refusals: Vec<String>,
    at_risk: Vec<PathBuf>,
}

/// The state of the workspace before a command. Commands take turns, so that each gets only its own changes.
pub struct Cover {
    baselines: OwnedMutexGuard<Baselines>,
    covered: Vec<PathBuf>,
    gaps: Gaps,
    /// What an undo could not take back.
    warnings: Vec<String>,
    started_at: i64,
    running: Vec<Running>,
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
    missed: Vec<PathBuf>,
}

impl Covered {
    pub(crate) fn add(&mut self, path: PathBuf, absorbed: Result<Absorbed>) {
        match absorbed {
            Ok(Absorbed::Hunks(edited)) => self.files.push((path, edited)),
            Ok(Absorbed::NotOurs) => {}
            Ok(Absorbed::Missed) => self.missed.push(path),
            Err(fault) => self
                .warnings
                .push(tr!("A change by this command cannot be undone: {fault}", "此命令的一处改动无法撤销：{fault}")),
        }
    }

    /// Notes what was not covered, and returns the rest.
    pub(crate) fn sift(&mut self, changes: std::result::Result<Changes, Uncovered>) -> Changes {
        let mut changes = changes.unwrap_or_else(|reason| {
            self.warnings
                .push(tr!("What this command changed cannot be undone. {reason}", "此命令的改动无法撤销。{reason}"));
            Changes::default()
        });
        join_aliases(&mut changes, real_path);
        self.missed.append(&mut changes.uncovered);
        changes
    }

    pub(crate) fn name_missed(&mut self, workspace: &Workspace) {
        self.warnings.extend(workspace.list(MISSED, &self.missed));
    }
}

impl Workspace {
    /// Takes the first baseline in the background, so that a command need not wait for it.
    pub fn prepare_cover(self: &Arc<Self>) {
        if self.baselines.try_lock().is_ok_and(|baselines| baselines.is_empty()) {
            tokio::spawn(self.clone().baseline());
        }
    }

    /// What the user should know before approving a command line.
    pub async fn cover_warnings(self: &Arc<Self>, line: &str) -> Vec<String> {
        let known = self.gaps.lock().clone();
        let gaps = match known {
            Some(gaps) => gaps,
            None => self.clone().baseline().await.gaps,
        };
        self.warnings(&gaps, &self.named_in(line))
    }

    /// Call just before `line` runs. Should Emendo be killed meanwhile, its changes become those of `origin`.
    pub async fn cover(self: Arc<Self>, origin: Origin, line: String) -> Cover {
        self.poll_unsaved().await;
        let mut cover = self.clone().baseline().await;
        blocking(move || {
            let named = self.named_in(&line);
            cover.warnings = self.take_news();
            cover.warnings.extend(self.warnings(&cover.gaps, &named));
            for (root, snapshot) in cover.baselines.iter_mut().filter(|(root, _)| cover.covered.contains(root)) {
                snapshot.watch(named.paths.clone());
                cover.running.extend(Running::note(&self, root, snapshot, &origin, cover.started_at));
            }
            cover
        })
        .await
    }

    async fn baseline(self: Arc<Self>) -> Cover {
        let mut baselines = self.baselines.clone().lock_owned().await;
        blocking(move || {
            self.recover();
            // Before the scan, which may read a file that is then saved, or is half saved.
            let started_at = finished_millisecond();
            let (roots, mut covered, mut gaps) = (self.roots(), Vec::new(), Gaps::default());
            for root in roots.iter().filter(|root| !roots.iter().any(|outer| outer != *root && root.starts_with(outer)))
            {
                let snapshot = baselines.entry(root.clone()).or_insert_with(|| self.snapshot(root.clone()));
                match snapshot.refresh(&self.closing) {
                    Ok(()) => {
                        covered.push(root.clone());
                        gaps.at_risk.extend(snapshot.at_risk());
                    }
                    Err(reason) => gaps.refusals.push(tr!(
                        "What this command changes cannot be undone. {reason}",
                        "此命令将做的改动无法撤销。{reason}"
                    )),
                }
            }
            *self.gaps.lock() = Some(gaps.clone());
            let (warnings, running) = Default::default();
            Cover { baselines, covered, gaps, warnings, started_at, running }
        })
        .await
    }

    pub(crate) fn snapshot(&self, root: PathBuf) -> Snapshot {
        Snapshot::new(root, self.cache_folder.join("snapshots")).without(self.store.folder().to_owned())
    }

    /// A file without a copy is named before the first command, and then only before those that name it.
    fn warnings(&self, gaps: &Gaps, named: &Named) -> Vec<String> {
        let known = self.known_gaps();
        // A build names its own output each time.
        let is_threatened = |path: &PathBuf| named.reaches(path) && (named.removes() || known.get(path) != Some(&true));
        let (mut at_risk, others): (Vec<_>, Vec<_>) = gaps.at_risk.iter().cloned().partition(is_threatened);
        at_risk.extend(others.into_iter().filter(|path| !known.contains_key(path)));
        gaps.refusals.iter().cloned().chain(self.list(AT_RISK, &at_risk)).collect()
    }

    /// With whether a command made each. After a fault the user is only told again.
    fn known_gaps(&self) -> HashMap<PathBuf, bool> {
        self.roots().iter().flat_map(|root| self.store.gaps(root).unwrap_or_default()).collect()
    }

    /// Journals what changed since `cover` was taken, and brings open buffers up to date.
    pub async fn uncover(&self, mut cover: Cover, author: &Author) -> Covered {
        cover.running.iter_mut().for_each(Running::stop);
        let (Cover { gaps, started_at, running, baselines, .. }, found, at_risk) = blocking(move || {
            let (mut found, mut at_risk) = (Vec::new(), Vec::new());
            for (_, snapshot) in cover.baselines.iter_mut().filter(|(root, _)| cover.covered.contains(root)) {
                found.push(snapshot.changes());
                at_risk.extend(snapshot.at_risk());
            }
            (cover, found, at_risk)
        })
        .await;
        let known = self.known_gaps();
        for (paths, made) in [(&gaps.at_risk, false), (&at_risk, true)] {
            let _ = self.store.note_gaps(paths.iter().filter(|path| !known.contains_key(*path)), made);
        }
        *self.gaps.lock() = Some(Gaps { at_risk, ..gaps });

        let mut covered = Covered::default();
        for changes in found {
            let changes = covered.sift(changes);
            // What one command makes, as a build does, another may clear away.
            let is_output = |path: &PathBuf| path.ancestors().any(|path| known.get(path) == Some(&true));
            covered.missed.extend(changes.lost.into_iter().filter(|path| !is_output(path)));
            if changes.files.iter().any(|change| self.state.lock().may_be_saving(change)) {
                tokio::time::sleep(SAVE_TIME).await;
            }
            for change in changes.files {
                let path = change.path.clone();
                covered.add(path, self.absorb(change, started_at, author).await);
            }
        }
        // Only now, or the next command would take these for writes that were made while it ran.
        drop(baselines);
        running.into_iter().for_each(Running::finish);
        covered.name_missed(self);
        for path in self.open_files() {
            self.refresh(&path).await;
        }
        self.repository_changed();
        covered
    }

    pub(crate) fn list(&self, heading: Phrase, paths: &[PathBuf]) -> Option<String> {
        (!paths.is_empty()).then(|| tr!("{heading}: {}.", "{heading}：{}。", self.names(paths, 3)))
    }
}

/// The time, once the clock has moved past it. A write stamped with it is then surely over before the scan.
fn finished_millisecond() -> i64 {
    let time = emendo_store::now();
    while emendo_store::now() == time {
        std::thread::sleep(Duration::from_micros(100));
    }
    time
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

#[cfg(test)]
mod tests {
    use emendo_protocol::Review;

    use super::*;

    /// With `a.txt` open, and a line in its buffer that is not saved.
    fn with_unsaved_work() -> (tempfile::TempDir, Arc<Workspace>, PathBuf, Author) {
        let scratch = tempfile::tempdir().unwrap();
        let [root, data, cache] = ["project", "data", "cache"].map(|name| real_path(scratch.path()).join(name));
        let (path, store) = (root.join("a.txt"), Arc::new(emendo_store::Store::open(&data).unwrap()));
        std::fs::create_dir(&root).unwrap();
        std::fs::write(&path, "old\n").unwrap();
        let workspace = Workspace::new(&[root], store, cache, Box::new(|_, _| ()));
        workspace.did_open(&workspace.uri(&path), 1, "old\nmine\n");
        let origin = Origin { session: "session".into(), turn: "turn".into(), step: None, time: 0 };
        (scratch, workspace, path, Author { origin, review: Review::After, cancel: Default::default() })
    }

    #[test]
    fn a_save_while_the_baseline_is_taken_is_not_the_commands() {
        let (_scratch, workspace, path, author) = with_unsaved_work();
        let runtime = tokio::runtime::Runtime::new().unwrap();
        // This holds the baseline up once it has read the files.
        let gaps = workspace.gaps.lock();
        let cover = runtime.spawn(workspace.clone().cover(author.origin.clone(), "true".into()));
        std::thread::sleep(Duration::from_millis(300));
        std::fs::write(&path, "old\nmine\n").unwrap();
        workspace.did_save(&workspace.uri(&path));
        drop(gaps);
        let covered = runtime.block_on(async { workspace.uncover(cover.await.unwrap(), &author).await });
        assert!(covered.files.is_empty() && covered.warnings.is_empty());
    }

    #[test]
    fn a_save_during_the_scan_is_always_stamped_later_than_its_start() {
        assert!((0..20).all(|_| finished_millisecond() < emendo_store::now()));
    }

    #[tokio::test(start_paused = true)]
    async fn a_save_that_is_half_done_or_not_yet_reported_when_the_command_ends_is_not_the_commands() {
        for (written, was_saved) in [("", false), ("old\nmine\n", false), ("", true), ("old\n", true)] {
            let (_scratch, workspace, path, author) = with_unsaved_work();
            if was_saved {
                std::fs::write(&path, "old\nmine\n").unwrap();
                workspace.did_save(&workspace.uri(&path));
            }
            let cover = workspace.clone().cover(author.origin.clone(), "true".into()).await;
            std::fs::write(&path, written).unwrap();
            let finish_saving = async {
                tokio::time::sleep(SAVE_TIME / 2).await;
                // The store's clock is not paused, and has to move on.
                std::thread::sleep(Duration::from_millis(2));
                std::fs::write(&path, "old\nmine\n").unwrap();
                workspace.did_save(&workspace.uri(&path));
            };
            let (covered, ()) = tokio::join!(workspace.uncover(cover, &author), finish_saving);
            assert!(covered.files.is_empty() && covered.warnings.is_empty(), "{written:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_save_that_the_scan_saw_is_not_the_commands_when_more_saves_follow() {
        let (_scratch, workspace, path, author) = with_unsaved_work();
        let uri = workspace.uri(&path);
        let save = |version, text: &str| {
            workspace.did_change(&uri, version, vec![crate::TextChange { range: None, text: text.into() }]);
            std::fs::write(&path, text).unwrap();
            workspace.did_save(&uri);
        };
        let cover = workspace.clone().cover(author.origin.clone(), "true".into()).await;
        save(2, "first\n");
        let save_on = async {
            tokio::time::sleep(SAVE_TIME / 2).await;
            save(3, "second\n");
            std::fs::write(&path, "").unwrap();
        };
        let (covered, ()) = tokio::join!(workspace.uncover(cover, &author), save_on);
        assert!(covered.files.is_empty() && covered.warnings.is_empty());
    }
}
