//! Tries each limit of the manual, at it and past it, under a cap on memory and time.

mod documents;
mod files;
mod messages;
mod outside;
mod rig;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::Duration;

use self::rig::{MEMORY, Outcome, Rig, SECONDS};
use super::report::{heading, milliseconds, row};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
/// Well over the cap on memory, so a reader that takes in all of it fails.
const ENORMOUS: usize = 8 << 30;

struct Limit {
    /// It begins with the page that states it.
    name: &'static str,
    within: usize,
    past: Vec<usize>,
    /// What is said past the limit, and only there.
    sign: &'static str,
    attempt: fn(&Rig, usize) -> Outcome,
}

fn limit(name: &'static str, most: usize, sign: &'static str, attempt: fn(&Rig, usize) -> Outcome) -> Limit {
    Limit { name, within: most, past: vec![most + 1], sign, attempt }
}

impl Limit {
    fn and(mut self, size: usize) -> Self {
        self.past.push(size);
        self
    }

    /// For one that cannot be passed by a single unit.
    fn past(self, size: usize) -> Self {
        Self { past: vec![size], ..self }
    }

    /// For one that is stated as "about".
    fn roughly(self) -> Self {
        Self { within: self.within * 4 / 5, past: vec![self.within * 6 / 5], ..self }
    }

    /// The CPU time, and the line that has the sign.
    fn try_at(&self, size: usize) -> Result<(Duration, String), String> {
        let rig = Rig::new();
        let outcome = catch_unwind(AssertUnwindSafe(|| (self.attempt)(&rig, size))).map_err(|_| "see above")?;
        let (Ok(said) | Err(said)) = &outcome;
        match said.lines().find(|line| line.contains(self.sign)) {
            None if size == self.within && outcome.is_ok() => Ok((rig.cpu(), String::new())),
            Some(line) if size != self.within => Ok((rig.cpu(), format!("{line:.160}").replace('|', "\\|"))),
            _ => Err(format!("{said:.300} … {}", &said[said.floor_char_boundary(said.len().saturating_sub(300))..])),
        }
    }
}

pub fn run(words: &[String]) -> ExitCode {
    let mut limits =
        Vec::from_iter([messages::all(), files::all(), documents::all(), outside::all()].into_iter().flatten());
    limits.retain(|limit| words.is_empty() || words.iter().any(|word| limit.name.contains(word)));
    let legend = format!("Each run has {} GiB and {SECONDS} s. Times are CPU time, in milliseconds.", MEMORY >> 30);
    let mut page = heading("Limits", &legend, &["Limit", "Size", "At it", "Past it", "What is said past it"]);
    let mut faults = Vec::new();
    for limit in &limits {
        eprintln!("{}", limit.name);
        let mut said = String::new();
        let mut time = |size: &usize| match limit.try_at(*size) {
            Ok((cpu, line)) => {
                said = line;
                milliseconds(cpu)
            }
            Err(fault) => {
                faults.push(format!("“{}” failed at {size}: {fault}", limit.name));
                "failed".into()
            }
        };
        let (within, past) = (time(&limit.within), Vec::from_iter(limit.past.iter().map(time)).join(", "));
        page += &row([limit.name.into(), limit.within.to_string(), within, past, said]);
    }
    super::conclude(&page, &faults)
}
