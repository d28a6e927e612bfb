//! Interleaves typing, agent edits, late and refused edits, saves, restarts, keep, undo and redo.
//!
//! `SIMULATION_RUNS` sets how many seeds are run, and `SIMULATION_SEED` the first. `SIMULATION_TRACE` prints each step.

mod editor;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use editor::{Desk, MoodyEditor, id};
use emendo_edit::Splice;
use emendo_protocol::{Hunk, HunkFilter, HunkState, Review};
use emendo_store::{Store, TurnRow};
use emendo_workspace::{Action, Author, Change, Error, Origin, Problem, Workspace, real_path};
use parking_lot::Mutex;

const STEPS: usize = 30;

struct Run {
    desk: Arc<Mutex<Desk>>,
    store: Arc<Store>,
    workspace: Arc<Workspace>,
    session: String,
    rng: fastrand::Rng,
}

#[derive(Debug, Default)]
struct Tally {
    hunks: usize,
    conflicts: usize,
    exact_runs: usize,
}

fn list(hunks: &[Hunk]) -> String {
    hunks
        .iter()
        .map(|h| format!("{} {:?} {} {:?} -> {:?}\n", h.id, h.state, h.conflict, h.old_text, h.new_text))
        .collect()
}

impl Run {
    fn new(seed: u64, folder: &Path, store: Arc<Store>) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let path = folder.join(format!("{seed}.txt"));
        let workspace = Workspace::new(&[folder.to_owned()], store.clone(), folder.into(), Box::new(|_, _| ()));
        let mut desk = Desk {
            rng: rng.fork(),
            workspace: Arc::downgrade(&workspace),
            uri: workspace.uri(&path),
            path,
            text: String::new(),
            open: false,
            ending: if rng.bool() { "\n" } else { "\r\n" },
            rough: seed.is_multiple_of(3),
            calm: false,
            user_lines: BTreeSet::new(),
            deleted: BTreeSet::new(),
            order: Default::default(),
            overdue: None,
            undo_to: None,
            version: 0,
            unsent: Vec::new(),
            words: 0,
        };
        desk.user_lines = (0..rng.usize(3..10)).map(|_| desk.word('u')).collect();
        let text: String = desk.user_lines.iter().map(|line| line.clone() + desk.ending).collect();
        desk.change(0..0, &text);
        let session = store.add_session(folder).unwrap();
        let mut run = Self { desk: Arc::new(desk.into()), store, workspace, session, rng };
        run.restart();
        run.toggle_open();
        run
    }

    /// The editor keeps its unsaved text. Half of the time the server is killed, and stores nothing more.
    fn restart(&mut self) {
        if self.rng.bool() || self.desk.lock().rough {
            self.workspace.close();
        }
        let root = self.workspace.root();
        self.workspace =
            Workspace::new(std::slice::from_ref(&root), self.store.clone(), root.clone(), Box::new(|_, _| ()));
        self.workspace.attach(Arc::new(MoodyEditor { desk: self.desk.clone(), is_extension: self.rng.bool() }));
        let mut desk = self.desk.lock();
        (desk.workspace, desk.overdue) = (Arc::downgrade(&self.workspace), None);
        if desk.open {
            self.workspace.did_open(&desk.uri, desk.version, &desk.text);
        }
    }

    fn toggle_open(&self) {
        let mut desk = self.desk.lock();
        if desk.open {
            desk.save();
            self.workspace.did_close(&desk.uri);
        } else {
            desk.version += 1;
            self.workspace.did_open(&desk.uri, desk.version, &desk.text);
        }
        (desk.open, desk.undo_to) = (!desk.open, None);
    }

    fn filter(&self) -> HunkFilter {
        HunkFilter { session_id: Some(self.session.clone()), ..HunkFilter::default() }
    }

    fn hunks(&self) -> Vec<Hunk> {
        self.workspace.changes(&self.filter()).unwrap().into_iter().flat_map(|file| file.hunks).collect()
    }

    /// Replaces, deletes or adds lines in one or two places, which it finds by their text as a model's edit does.
    async fn agent_edit(&mut self) {
        let path = self.desk.lock().path.clone();
        let seen = self.workspace.read_for(&path, &self.session).unwrap().unwrap();
        let seen: Vec<&str> = seen.split_inclusive('\n').collect();
        let (mut edits, mut row) = (Vec::new(), 0);
        while row < seen.len() && edits.len() < 2 {
            let start = self.rng.usize(row..seen.len());
            row = (start + self.rng.usize(1..4)).min(seen.len());
            let mut desk = self.desk.lock();
            let kept = if self.rng.u8(..3) == 0 { seen[start] } else { "" };
            let added: String = (0..self.rng.usize(..4)).map(|_| desk.word('a') + desk.ending).collect();
            edits.push((seen[start..row].concat(), format!("{kept}{added}")));
        }
        let turn =
            TurnRow { id: emendo_store::new_id(), kind: String::new(), mode: String::new(), text: String::new() };
        self.store.add_turn(&self.session, &turn).unwrap();
        let origin = Origin { session: self.session.as_str().into(), turn: turn.id.into(), step: None, time: 0 };
        let plan = |text: Option<&str>| {
            let locate = |(old, new): &(String, String)| {
                let start = format!("\n{}", text?).find(&format!("\n{old}"))?;
                Some(Splice { range: start..start + old.len(), text: new.clone() })
            };
            Ok::<_, Error>(Change::Splices(edits.iter().filter_map(locate).collect()))
        };
        let review = if self.rng.u8(..5) == 0 { Review::Before } else { Review::After };
        match self.workspace.edit(&path, &Author { origin, review, cancel: Default::default() }, plan).await {
            Ok(_) | Err(Error::File { problem: Problem::Declined | Problem::Unconfirmed, .. }) => {}
            Err(error) => panic!("{error}"),
        }
    }

    async fn step(&mut self) {
        let kind = self.rng.u8(..24);
        match kind {
            0..7 => self.desk.lock().type_something(),
            7..14 => self.agent_edit().await,
            14..20 => {
                let action =
                    [Action::Keep, Action::Apply, Action::Apply, Action::Undo, Action::Undo][self.rng.usize(..5)];
                let some = self.hunks().into_iter().map(|hunk| hunk.id).filter(|_| self.rng.u8(..3) == 0).collect();
                let filter = HunkFilter { hunk_ids: Some(some).filter(|_| self.rng.u8(..4) > 0), ..self.filter() };
                let outcome = self.workspace.review(&filter, action).await.unwrap();
                if action == Action::Undo && self.rng.u8(..4) == 0 {
                    self.settle().await;
                    self.workspace.restore(&outcome.moved).await.unwrap();
                }
            }
            20 => Some(self.desk.lock()).filter(|desk| desk.open).into_iter().for_each(|mut desk| desk.save()),
            21 => {
                let mut desk = self.desk.lock();
                if let Some(text) = desk.undo_to.take() {
                    let whole = 0..desk.text.len();
                    desk.change(whole, &text);
                }
            }
            22 => self.toggle_open(),
            _ => {
                tokio::time::sleep(Duration::from_millis(1200)).await;
                self.restart();
            }
        }
        self.settle().await;
        if std::env::var_os("SIMULATION_TRACE").is_some() {
            let states: Vec<String> = self.hunks().iter().map(|hunk| format!("{} {:?}", hunk.id, hunk.state)).collect();
            let desk = self.desk.lock();
            eprintln!("step {kind}, open {}: {}\n    {}", desk.open, desk.lines().join("|"), states.join(", "));
        }
    }

    async fn settle(&mut self) {
        {
            let mut desk = self.desk.lock();
            if let Some((version, edits)) = desk.overdue.take() {
                desk.make(version, &edits);
            }
            desk.flush();
            if !desk.open {
                desk.text = std::fs::read_to_string(&desk.path).unwrap();
            }
        }
        tokio::time::sleep(Duration::from_millis(self.rng.u64(..100))).await;
    }

    /// Each of the user's lines is in the text, or was replaced by a hunk that shows it.
    fn assert_nothing_is_lost(&self) {
        let hunks = self.hunks();
        let desk = &mut *self.desk.lock();
        assert_eq!(self.workspace.read(&desk.path).unwrap().as_ref(), Some(&desk.text));
        let in_text = hunks.iter().filter(|hunk| matches!(hunk.state, HunkState::Applied | HunkState::Kept));
        let held: BTreeSet<&str> = desk.text.lines().chain(in_text.flat_map(|hunk| hunk.old_text.lines())).collect();
        // Deleting by hand just what an undone hunk deleted is redoing that hunk.
        desk.user_lines.extend(desk.deleted.extract_if(.., |line| held.contains(line.as_str())));
        for line in &desk.user_lines {
            assert!(held.contains(line.as_str()), "{line:?} is lost from {:?}\n{}", desk.text, list(&hunks));
        }
    }

    async fn undo_everything(&mut self, tally: &mut Tally) {
        self.desk.lock().calm = true;
        let outcome = self.workspace.review(&self.filter(), Action::Undo).await.unwrap();
        self.settle().await;
        self.assert_nothing_is_lost();
        let hunks = self.hunks();
        let desk = self.desk.lock();
        let lines = desk.lines();
        assert!(desk.rough || outcome.conflicts.is_empty(), "{outcome:?} in {lines:?}\n{}", list(&hunks));
        let standing = hunks.iter().filter(|hunk| outcome.conflicts.contains(&hunk.id));
        let excused: BTreeSet<&str> = standing.flat_map(|hunk| hunk.new_text.lines()).collect();
        for line in lines.iter().filter(|line| !desk.user_lines.contains(*line)) {
            assert!(excused.contains(line.as_str()), "{line:?} is left in {lines:?}\n{}", list(&hunks));
        }
        let place = |wanted: &String| lines.iter().position(|line| id(line) == *wanted);
        for (first, second) in &desk.order {
            assert!(
                place(first).zip(place(second)).is_none_or(|(a, b)| a < b),
                "{first} is after {second} in {lines:?}"
            );
        }
        assert_eq!(BTreeSet::from_iter(&lines).len(), lines.len(), "a line is doubled in {lines:?}");
        if outcome.conflicts.is_empty() {
            assert_eq!(BTreeSet::from_iter(lines), desk.user_lines);
            tally.exact_runs += 1;
        }
        tally.hunks += hunks.len();
        tally.conflicts += outcome.conflicts.len();
    }
}

#[test]
fn no_typing_is_lost_and_undoing_everything_leaves_the_users_work() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |value| value.parse::<u64>().unwrap());
    let (first, runs) = (setting("SIMULATION_SEED", 0), setting("SIMULATION_RUNS", 300));
    let mut tally = Tally::default();
    for seeds in Vec::from_iter(first..first + runs).chunks(100) {
        let scratch = tempfile::tempdir().unwrap();
        let folder = real_path(scratch.path());
        let store = Arc::new(Store::open(&folder.join("home")).unwrap());
        for &seed in seeds {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
            let run = std::panic::AssertUnwindSafe(|| {
                runtime.block_on(async {
                    let mut run = Run::new(seed, &folder, store.clone());
                    for _ in 0..STEPS {
                        run.step().await;
                        run.assert_nothing_is_lost();
                    }
                    run.undo_everything(&mut tally).await;
                });
            });
            assert!(std::panic::catch_unwind(run).is_ok(), "seed {seed} failed");
        }
    }
    eprintln!("{runs} runs: {tally:?}");
}
