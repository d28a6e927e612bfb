//! One run of a case: its preparation, the part that is timed, and the tidying up.

use super::api::Api;
use super::cases::Case;
use super::clock::Cost;
use super::samples::{plan, source};
use super::terminal::Terminal;
use super::world::{LINES, TURNS, World};
use crate::support::*;

pub const HUNKS: usize = 250;
pub const STEPS: usize = 5;

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Through {
    Lsp,
    Http,
    Terminal,
    /// A process for each command.
    Shell,
}

pub enum Door<'a> {
    Api(Api<'a>),
    Terminal(Terminal),
    Shell(&'a Project),
}

impl<'a> Door<'a> {
    pub fn open(world: &'a World, through: Through) -> Self {
        match through {
            Through::Lsp => Self::Api(Api::lsp(&world.project)),
            Through::Http => Self::Api(Api::http(&world.project)),
            Through::Terminal => Self::Terminal(Terminal::start(&world.project)),
            Through::Shell => Self::Shell(&world.project),
        }
    }

    pub fn server(&self) -> Option<u32> {
        match self {
            Self::Api(api) => Some(api.server()),
            Self::Terminal(terminal) => Some(terminal.screen.id()),
            Self::Shell(_) => None,
        }
    }

    /// With a first turn, so that what a session does once is no cost of a case.
    pub fn begin_session(&mut self) {
        match self {
            Self::Shell(project) => drop(project.emendo(&["run", "Hello"]).exits(0)),
            _ => {
                self.slash("/new");
                self.turn("/agent Hello");
            }
        }
    }

    /// A message, or a command that starts a turn.
    pub fn turn(&mut self, text: &str) {
        match self {
            Self::Api(api) if text.starts_with('/') => api.slash(text),
            Self::Api(api) => api.say(text),
            Self::Terminal(terminal) => terminal.say(text),
            Self::Shell(project) => {
                let (mode, text) = text.strip_prefix("/plan ").map_or(("agent", text), |text| ("plan", text));
                assert_lacks(project.emendo(&["run", "--yes", "-c", "--mode", mode, text]).exits(0).stderr, "✗");
            }
        }
    }

    /// A command that starts no turn.
    pub fn slash(&mut self, text: &str) {
        match self {
            Self::Api(api) => api.slash(text),
            Self::Terminal(terminal) => terminal.press(&format!("{text}\r")),
            Self::Shell(project) => drop(project.emendo_with_input(&["-c"], &format!("{text}\n")).exits(0)),
        }
    }
}

pub struct Trial<'a, 'b> {
    pub world: &'a World,
    pub project: &'a Project,
    pub door: &'b mut Door<'a>,
    pub number: usize,
    cost: Option<Cost>,
}

impl<'a, 'b> Trial<'a, 'b> {
    pub fn run(case: &Case, world: &'a World, door: &'b mut Door<'a>) -> Cost {
        world.script([]);
        let mut trial = Self { world, project: &world.project, door, number: world.number(), cost: None };
        (case.run)(&mut trial);
        if trial.project.exists("work") {
            trial.door.slash("/keep");
            std::fs::remove_dir_all(trial.project.path("work")).unwrap();
        }
        if let Door::Api(api) = trial.door {
            api.forget_events();
        }
        trial.cost.expect("a part that is timed")
    }

    pub fn time<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outcome, cost) = Cost::of(self.door.server(), || work(self));
        self.cost = Some(cost);
        outcome
    }

    /// For work that was repeated, because once is too quick to time.
    pub fn share_among(&mut self, count: u32) {
        self.cost = self.cost.map(|Cost { wall, cpu }| Cost { wall: wall / count, cpu: cpu / count });
    }

    pub fn api(&mut self) -> &mut Api<'a> {
        let Door::Api(api) = self.door else { panic!("this door takes no requests") };
        api
    }

    pub fn editor(&self) -> &Editor<'a> {
        let Door::Api(api) = &*self.door else { panic!("this door has no editor") };
        api.editor()
    }

    pub fn scaled(&self, usual: usize) -> usize {
        usual * self.world.scale
    }

    /// A name that no trial has used, in a folder that is removed afterwards.
    pub fn path(&self, name: &str) -> String {
        std::fs::create_dir_all(self.project.path("work")).unwrap();
        format!("work/{}{name}", self.number)
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        self.project.write(&self.path(name), content);
        self.path(name)
    }

    pub fn long_file(&self) -> String {
        self.file(".py", source(self.scaled(LINES)))
    }

    /// Of 20 files.
    pub fn folder(&self) -> String {
        (0..self.scaled(20)).for_each(|number| drop(self.file(&format!("/file{number}.py"), source(100))));
        self.path("")
    }

    /// A turn in which the model gives this reply.
    pub fn act(&mut self, reply: Value) {
        self.world.script([reply]);
        self.door.turn("Go on");
    }

    /// A call that changes every function of a new file.
    pub fn change_all(&self, hunks: usize) -> Value {
        let path = self.file(".py", source(self.scaled(hunks) * 4));
        call("edit", json!({"path": path, "old": "return", "new": "yield", "all": true}))
    }

    /// Leaves [`HUNKS`] to review, and names their file.
    pub fn make_hunks(&mut self) -> String {
        self.act(self.change_all(HUNKS));
        self.path(".py")
    }

    pub fn propose_plan(&mut self) {
        self.world.script([plan(self.scaled(STEPS))]);
        self.door.turn("/plan Plan it");
    }

    pub fn open_long_session(&mut self) {
        self.door.slash(&format!("/resume {}", self.world.long_session));
    }

    /// For a case that changes the session.
    pub fn fork_long_session(&mut self) {
        self.open_long_session();
        self.door.slash(&format!("/fork {}", self.scaled(TURNS)));
    }
}
