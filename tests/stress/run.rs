//! The server's lives, a keystroke at a time, and the audits between them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::hunks::{Checked, Hunks};
use crate::ledger::Ledger;
use crate::model::Model;
use crate::support::*;
use crate::typist::{FILES, MODELS, Typist, first_text, live_text};
use crate::user::User;
use crate::{report, setting};

const LONGEST_SHORT_LIFE: Duration = Duration::from_secs(15);
const TRACED: usize = 10_000;

pub struct Run<'a> {
    pub project: &'a Project,
    pub editor: Editor<'a>,
    pub random: fastrand::Rng,
    pub typist: Typist,
    pub user: User,
    pub ledger: Ledger,
    pub hunks: Hunks,
    /// An edit of the server's that the editor is slow to make.
    pub late: Option<Value>,
    /// Silence for this long is a hang.
    pub patience: Duration,
    /// Those that the run can go on from. They fail it at its end.
    faults: Vec<String>,
    /// The time between keystrokes, which paces all that the user does.
    keystroke: Duration,
    audit_every: Duration,
    model: Arc<Mutex<Model>>,
    began: Instant,
    audited: Instant,
    counts: BTreeMap<&'static str, usize>,
    trace: VecDeque<(Duration, Value)>,
}

pub fn project() -> Project {
    let project = Project::new(&[("made/README", "What the model makes.\n")]);
    FILES.iter().for_each(|name| project.write(name, first_text(name)));
    project.configure("[providers.compatible]\ncontext_window = 24000\nstall_timeout = 2\nretries = 2");
    project.commit();
    project
}

impl<'a> Run<'a> {
    pub fn new(project: &'a Project, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let model = Arc::new(Mutex::new(Model::new(random.fork())));
        let shared = model.clone();
        project.model.improvise(move |request| shared.lock().unwrap().reply(request));
        Self {
            project,
            editor: Editor::start(project, Kind::Extension, &FILES[..3]),
            typist: Typist::new(random.fork()),
            random,
            user: User::default(),
            ledger: Ledger::default(),
            hunks: Hunks::default(),
            late: None,
            patience: Editor::HANG,
            faults: Vec::new(),
            keystroke: Duration::from_millis(setting("STRESS_PACE_MS", 40)),
            audit_every: Duration::from_secs(setting("STRESS_AUDIT_SECONDS", 100)),
            model,
            began: Instant::now(),
            audited: Instant::now(),
            counts: BTreeMap::new(),
            trace: VecDeque::new(),
        }
    }

    pub fn short_lives(&mut self, length: Duration) {
        let end = Instant::now() + length;
        while Instant::now() < end {
            let death = Instant::now() + LONGEST_SHORT_LIFE.min(length).mul_f64(self.random.f64());
            self.work_until(|_| Instant::now() > death.min(end));
            let kind = [Kind::Extension, Kind::Extension, Kind::Plain, Kind::Careless][self.random.usize(..4)];
            self.kill(if Instant::now() < end { kind } else { Kind::Extension });
        }
    }

    pub fn long_life(&mut self, length: Duration) {
        let end = Instant::now() + length;
        #[cfg(target_os = "linux")]
        let mut gauge = crate::gauge::Gauge::new(self.editor.server_id());
        self.work_until(|_| {
            #[cfg(target_os = "linux")]
            gauge.read_each(length / 200);
            Instant::now() > end
        });
        #[cfg(target_os = "linux")]
        {
            report(&format!("One life of {} s, by fifths: {}", length.as_secs(), gauge.summary()));
            // A shorter life is all warming up.
            if length >= Duration::from_secs(300) {
                self.faults.extend(gauge.rises().iter().map(|what| format!("the {what} kept rising")));
            }
        }
    }

    pub fn work_until(&mut self, mut is_over: impl FnMut(&Self) -> bool) {
        while !is_over(self) {
            self.act();
            self.tick();
            if self.audited.elapsed() > self.audit_every {
                self.audit();
                report(&self.tally());
            }
        }
    }

    pub fn kill(&mut self, next: Kind) {
        // So that kills fall anywhere between keystrokes.
        std::thread::sleep(self.keystroke.mul_f64(self.random.f64()));
        self.editor.kill_server();
        self.listen();
        self.record(json!({"killed": format!("{next:?} is next")}));
        self.count("kills", 1);
        self.count("turns killed", self.ledger.running.len());
        let unsent = self.ledger.note_kill();
        self.count("waiting messages met by kills", unsent);
        self.late = None;
        (0..self.random.u8(..10)).for_each(|_| self.typist.press(&self.editor));
        self.editor.restart_server(next);
    }

    pub fn send(&mut self, method: &'static str, params: Value) {
        self.count(method, 1);
        self.record(json!({"sent": method, "params": params}));
        self.ledger.note_request(self.editor.send(method, params.clone()), method, params);
    }

    fn tick(&mut self) {
        std::thread::sleep(self.keystroke);
        self.typist.press(&self.editor);
        self.late = self.late.take().or_else(|| self.editor.take_held());
        if let Some(request) = self.late.take_if(|_| self.random.u8(..4) == 0) {
            self.editor.serve(&request);
            self.count("late edits", 1);
            self.late = self.editor.take_held();
        }
        self.listen();
        self.attend();
        assert!(self.editor.has_server(), "the server has died");
        self.ledger.check_nothing_hangs(self.patience);
        let texts = self.check_typing();
        let mut model = self.model();
        model.texts = texts;
        assert!(model.invalid_request.is_none(), "a provider would reject {:?}", model.invalid_request);
    }

    fn check_typing(&self) -> Vec<String> {
        let texts = FILES.map(|name| live_text(self.project, &self.editor, name));
        texts.iter().enumerate().for_each(|(file, text)| self.typist.check(file, text));
        texts.into()
    }

    fn listen(&mut self) {
        for message in self.editor.take_messages() {
            let event = &message["params"];
            if message["method"] == "emendo/event" {
                self.ledger.note_event(event);
                self.user.note_event(event);
                match event["type"].as_str().unwrap() {
                    "turn_started" => self.count("turns", 1),
                    "tool_status_end" => {
                        self.count(if event["status"] == "done" { "calls done" } else { "calls not done" }, 1);
                        self.hunks.note_call(event);
                    }
                    "changes_updated" | "tool_output" | "edit_preview" | "usage" => continue,
                    _ => {}
                }
            } else if message.get("method").is_none() {
                self.ledger.note_answer(&message);
            }
            for text in [&event["message"], &event["output"], &message["error"]["message"]] {
                assert!(!text.as_str().is_some_and(|text| text.contains("is a bug")), "the server panicked: {message}");
            }
            self.record(message);
        }
    }

    /// Lets every turn and task end.
    pub fn settle(&mut self) {
        self.model().is_calm = true;
        let began = Instant::now();
        loop {
            self.tick();
            assert!(began.elapsed() < self.patience * 2, "the server hangs: it owes {}", self.ledger.awaited());
            let is_busy = |session: &String| {
                let history = self.editor.ask("emendo/history", json!({"sessionId": session, "limit": 1}));
                history["running"] == true || list(&history["tasks"]).iter().any(|task| task["status"] == "running")
            };
            if !self.ledger.is_waiting() && self.late.is_none() && !self.ledger.touched.iter().any(is_busy) {
                break;
            }
        }
        self.editor.stop_holding();
        self.listen();
    }

    pub fn audit(&mut self) {
        self.settle();
        for session in std::mem::take(&mut self.ledger.touched) {
            self.ledger.check_history(&session, &self.editor);
        }
        self.ledger.check_database(self.project);
        let Checked { hunks, undone, faults } = self.hunks.check(self.project, &self.editor, &self.ledger.sessions());
        if !faults.is_empty() {
            self.listen();
            eprintln!("{}\n{}", faults.join("\n"), self.save_trace());
        }
        self.faults.extend(faults);
        for (file, text) in self.check_typing().into_iter().enumerate() {
            if text.contains(MODELS) {
                self.turn_to(file);
                self.typist.clear_up(&self.editor, FILES[file]);
            }
        }
        self.counts.insert("hunks", hunks);
        self.count("hunks undone by audits", undone);
        self.count("audits", 1);
        self.record(json!("audited"));
        (self.model().is_calm, self.audited) = (false, Instant::now());
    }

    pub fn conclude(&mut self) {
        self.ledger.reopen();
        self.audit();
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
    }

    fn model(&self) -> MutexGuard<'_, Model> {
        self.model.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn count(&mut self, what: &'static str, more: usize) {
        *self.counts.entry(what).or_default() += more;
    }

    fn record(&mut self, what: Value) {
        if self.trace.len() == TRACED {
            self.trace.pop_front();
        }
        self.trace.push_back((self.began.elapsed(), what));
    }

    /// Returns a sentence that says where.
    pub fn save_trace(&self) -> String {
        let path = self.project.home.join(format!("trace-{}.jsonl", self.began.elapsed().as_secs()));
        let lines = self.trace.iter().map(|(time, what)| format!("{}\n", json!([time.as_millis(), what])));
        std::fs::write(&path, String::from_iter(lines)).unwrap();
        format!("The latest messages are in {}", path.display())
    }

    pub fn tally(&self) -> String {
        let mut counts = self.counts.clone();
        counts.extend(&self.model().counts);
        counts.extend([("keystrokes", self.typist.keystrokes), ("stored messages", self.ledger.stored_messages())]);
        let counts = Vec::from_iter(counts.iter().map(|(what, count)| format!("{count} {what}")));
        format!("{} s: {}", self.began.elapsed().as_secs(), counts.join(", "))
    }
}
