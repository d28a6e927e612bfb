//! What has been found out about one line so far, and the bound on finding out.

use std::cell::Cell;
use std::path::Path;

use emendo_locale::{Phrase, tr};

use crate::files::Place;
use crate::pattern::Command;
use crate::{Dialect, Scope, posix, powershell};

/// A step is about the work of looking at one file.
const MAX_STEPS: usize = 50_000;
const MAX_DEPTH: usize = 16;

pub struct Inquiry<'a> {
    pub scope: &'a dyn Scope,
    pub concerns: Vec<Concern>,
    /// Completes "This command would".
    pub refusal: Option<String>,
    pub budget: Budget,
    depth: usize,
}

/// A reason to ask.
pub struct Concern {
    pub reason: String,
    /// What a pattern may match. Without it, only approval of the whole line will do.
    pub command: Option<Command>,
    /// It is about what is read, not about what is done.
    pub exposes: bool,
    pub only_runs: bool,
}

/// Why one command is not free.
pub enum Doubt {
    /// It is a program that is not known to be read-only, and no more can be said.
    Runs(String),
    /// It does something that is not known to be read-only.
    Acts(String),
    /// It reaches further than its words show, so no wide pattern covers it.
    Exposes(String),
}

pub type Check<T = ()> = Result<T, Doubt>;

#[derive(Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn spend(&self, steps: usize) -> Check {
        self.0.set(self.0.get().saturating_add(steps));
        if self.is_spent() { Err(Doubt::Exposes(TOO_MUCH.to_string())) } else { Ok(()) }
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() > MAX_STEPS
    }
}

pub const MAX_FOLDERS: usize = 8;
pub const TOO_MANY_FOLDERS: Phrase = Phrase("changes folder too often to follow", "切换文件夹过于频繁，无法跟踪");
pub const UNKNOWN_FOLDER: Phrase =
    Phrase("changes to a folder that is only known when it runs", "会切换到运行时才能确定的文件夹");
const TOO_MUCH: Phrase = Phrase("reaches too many files or commands to check", "涉及的文件或命令太多，无法检查");

impl<'a> Inquiry<'a> {
    pub fn of(line: &str, dialect: Dialect, scope: &'a dyn Scope) -> Self {
        let mut inquiry = Self { scope, concerns: Vec::new(), refusal: None, budget: Budget::default(), depth: 0 };
        inquiry.require(inquiry.place(scope.folder(), dialect).list("."));
        inquiry.script(line, dialect, scope.folder());
        // Work was skipped, so no list of commands is complete.
        if inquiry.budget.is_spent() {
            inquiry.ask(TOO_MUCH);
        }
        inquiry
    }

    pub fn script(&mut self, text: &str, dialect: Dialect, folder: &Path) {
        if self.descend() {
            match dialect {
                Dialect::Posix => posix::judge(self, text, folder),
                Dialect::PowerShell => powershell::judge(self, text, folder),
            }
            self.ascend();
        }
    }

    /// Enters a nested construct, unless that is too deep. If it does, [`Self::ascend`] must follow.
    pub fn descend(&mut self) -> bool {
        if self.depth == MAX_DEPTH {
            self.ask(tr!("is nested too deeply to check", "嵌套过深，无法检查"));
            return false;
        }
        self.depth += 1;
        true
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn place<'b>(&'b self, folder: &'b Path, dialect: Dialect) -> Place<'b> {
        Place { scope: self.scope, budget: &self.budget, folder, dialect }
    }

    /// Whether patterns could let the commands so far run unasked and change files, such as a folder to be entered.
    pub fn may_change_files_unasked(&self) -> bool {
        !self.concerns.is_empty() && self.concerns.iter().all(|concern| concern.command.is_some())
    }

    /// Records something that no pattern covers.
    pub fn ask(&mut self, reason: impl ToString) {
        self.concerns.push(Concern { reason: reason.to_string(), command: None, exposes: false, only_runs: false });
    }

    /// Records a failed check that no pattern covers.
    pub fn require(&mut self, check: Check) {
        if let Err(doubt) = check {
            self.doubt(doubt, None);
        }
    }

    pub fn doubt(&mut self, doubt: Doubt, command: Option<Command>) {
        let (exposes, only_runs) = (matches!(doubt, Doubt::Exposes(_)), matches!(doubt, Doubt::Runs(_)));
        let (Doubt::Runs(reason) | Doubt::Acts(reason) | Doubt::Exposes(reason)) = doubt;
        self.concerns.push(Concern { reason, command, exposes, only_runs });
    }

    pub fn refuse(&mut self, harm: Option<String>) {
        self.refusal = self.refusal.take().or(harm);
    }
}

pub fn runs(program: &str) -> Doubt {
    Doubt::Runs(tr!("runs {}", "会运行 {}", quoted(program)))
}

/// `text` as one short line in backticks, for a reason.
pub fn quoted(text: &str) -> String {
    const MAX_CHARS: usize = 80;
    let mut shown: String = text.chars().take(MAX_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(MAX_CHARS).is_some() {
        shown.push('…');
    }
    let longest_run = shown.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{gap}{shown}{gap}{fence}")
}
