//! Runs steps, and reports how each went and how long it took.

use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Steps(Vec<Step>);

struct Step {
    name: String,
    time: Duration,
    failure: Option<String>,
}

impl Steps {
    pub fn attempt<T>(&mut self, name: &str, work: impl FnOnce() -> Result<T, String>) -> Option<T> {
        eprintln!("\n==> {name}");
        let start = Instant::now();
        let result = work();
        let step = Step { name: name.into(), time: start.elapsed(), failure: result.as_ref().err().cloned() };
        step.print();
        self.0.push(step);
        result.ok()
    }

    pub fn run(&mut self, name: &str, command: &mut Command) -> Option<()> {
        self.attempt(name, || execute(command))
    }

    pub fn report(&self) -> ExitCode {
        let total: Duration = self.0.iter().map(|step| step.time).sum();
        eprintln!("\n==> Summary, after {} s", total.as_secs());
        self.0.iter().for_each(Step::print);
        if self.0.iter().all(|step| step.failure.is_none()) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

impl Step {
    fn print(&self) {
        let (name, seconds) = (&self.name, self.time.as_secs_f64());
        match &self.failure {
            None => eprintln!("ok     {seconds:6.1} s  {name}"),
            Some(failure) => eprintln!("FAILED {seconds:6.1} s  {name}: {failure}"),
        }
    }
}

pub fn execute(command: &mut Command) -> Result<(), String> {
    let program = command.get_program().display().to_string();
    let status = command.stdin(Stdio::null()).status().map_err(|error| format!("cannot run {program}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{program} ended with {status}")) }
}

/// What it prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().display().to_string();
    let ran = command.stdin(Stdio::null()).output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if ran.status.success() {
        Ok(String::from_utf8_lossy(&ran.stdout).into())
    } else {
        Err(format!("{program} ended with {}: {}", ran.status, String::from_utf8_lossy(&ran.stderr).trim()))
    }
}
