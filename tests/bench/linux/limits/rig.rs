//! A fresh project, in which Emendo runs under the caps.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::MIB;
use crate::linux::clock::Cost;
use crate::support::*;

pub const MEMORY: usize = 2 << 30;
pub const SECONDS: usize = 120;

/// All that was said to the user and the model. It is an error if the job was not done.
pub type Outcome = Result<String, String>;

pub struct Rig {
    pub project: Project,
    cpu: Cell<Duration>,
}

/// `head`, and then `filler` again and again, in exactly `size` bytes of ASCII.
pub fn filled(head: &str, filler: &str, size: usize) -> String {
    let mut text = head.to_owned() + &filler.repeat(size / filler.len() + 1);
    text.truncate(size);
    text
}

impl Rig {
    pub fn new() -> Self {
        Self { project: Project::shapes(), cpu: Cell::default() }
    }

    /// Of the latest run.
    pub fn cpu(&self) -> Duration {
        self.cpu.get()
    }

    /// As [`filled`]. One that is far too large for any limit is sparse after its start.
    pub fn file(&self, name: impl AsRef<Path>, head: &str, filler: &str, size: usize) {
        let path = self.project.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, filled(head, filler, if size > MEMORY { MIB } else { size })).unwrap();
        self.stretch(path, size);
    }

    /// With zeros.
    pub fn stretch(&self, name: impl AsRef<Path>, size: usize) {
        File::options().write(true).open(self.project.root.join(name)).unwrap().set_len(size as u64).unwrap();
    }

    pub fn files(&self, folder: &str, count: usize) {
        (0..count).for_each(|number| self.project.write(&format!("{folder}/{number}.py"), "def old(): pass\n"));
    }

    pub fn capped(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.program("prlimit");
        command.args([format!("--data={MEMORY}"), "--core=0".into(), format!("--cpu={SECONDS}")]);
        // No limit under test is to hide behind that of the context window.
        command.arg(Project::binary()).args(arguments).env("EMENDO_CONTEXT_WINDOW", "4000000");
        command
    }

    pub fn timed<T>(&self, work: impl FnOnce() -> T) -> T {
        let (outcome, cost) = Cost::of(None, work);
        self.cpu.set(cost.cpu);
        outcome
    }

    fn ran(&self, arguments: &[&str], mut input: impl Read + Send) -> Ran {
        let mut child = self.capped(arguments).stdin(Stdio::piped()).spawn().unwrap();
        let (mut stdin, id) = (child.stdin.take().unwrap(), child.id());
        let (running, ended) = std::sync::mpsc::channel::<()>();
        let ran = std::thread::scope(|scope| {
            // A refusal closes the pipe early.
            scope.spawn(move || drop(io::copy(&mut input, &mut stdin)));
            scope.spawn(move || {
                if ended.recv_timeout(Duration::from_secs(SECONDS as u64)).is_err() {
                    // SAFETY: the child is still being waited for, so the id is its own.
                    unsafe { libc::kill(id as _, libc::SIGKILL) };
                }
            });
            let ran = self.timed(|| Ran::of(child));
            let _ = running.send(());
            ran
        });
        assert!(matches!(ran.status, Some(0 | 1)), "it crashed or met a cap ({:?}): {:.500}", ran.status, ran.stderr);
        ran
    }

    pub fn piped(&self, arguments: &[&str], input: impl Read + Send) -> Outcome {
        let Ran { status, stdout, stderr } = self.ran(arguments, input);
        if status == Some(0) { Ok(stderr + &stdout) } else { Err(stderr + &stdout) }
    }

    pub fn emendo(&self, arguments: &[&str]) -> Outcome {
        self.piped(arguments, io::empty())
    }

    pub fn slash(&self, command: &str) -> Outcome {
        self.piped(&[], command.as_bytes())
    }

    /// A request through `emendo host`, to the end of any turn.
    pub fn host(&self, line: &str) -> Outcome {
        let said = self.piped(&["host"], line.as_bytes())?;
        if said.contains("\"error\":") || said.contains("assistant_error") { Err(said) } else { Ok(said) }
    }

    /// A turn of `emendo run` in which the model makes these calls.
    pub fn turn(&self, flags: &[&str], calls: impl IntoIterator<Item = Value>) -> Outcome {
        self.project.reply(calls);
        let shown = self.emendo(&[&["run", "go"], flags].concat())?;
        let said = format!("{}\n{shown}", self.project.told("tool").join("\n"));
        if shown.contains('✗') { Err(said) } else { Ok(said) }
    }

    pub fn call(&self, name: &str, arguments: Value) -> Outcome {
        self.turn(&["--yes"], [call(name, arguments)])
    }
}
