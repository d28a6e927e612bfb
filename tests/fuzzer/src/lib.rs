//! Runs a check on mutations of sample texts, and reports the shortest text that it finds for each way to fail.
//!
//! `FUZZ_TIMES` multiplies the number of cases, and `FUZZ_SEED` chooses others: see docs/stress.md.

mod mutate;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub use fastrand::Rng;
pub use mutate::{mutate, part, pieces};

/// One case that takes this long is a hang, however busy the machine is.
const PATIENCE: Duration = Duration::from_secs(60);
const MOST_SHRINKING_STEPS: usize = 1500;

/// Where a panic was, and what it said.
type Fault = (String, String);

thread_local! {
    static IS_FUZZING: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: Cell<Option<Fault>> = const { Cell::new(None) };
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

/// How many cases to run, where an ordinary test run has `usual`.
pub fn cases(usual: u64) -> u64 {
    usual * setting("FUZZ_TIMES").unwrap_or(1)
}

/// `check` gets each text with a generator for whatever else it has to choose, and panics if a law is broken.
pub fn fuzz(usual: u64, samples: &[impl AsRef<str>], check: impl Fn(&str, &mut Rng) + Send + 'static) {
    let samples: Vec<String> = samples.iter().map(|sample| sample.as_ref().into()).collect();
    let (first, count, began) = (setting("FUZZ_SEED").unwrap_or(0) << 32, cases(usual), Instant::now());
    let (announce, announced) = mpsc::sync_channel(1024);
    let worker = std::thread::spawn(move || {
        keep_panics_quiet();
        let mut found = BTreeMap::new();
        for seed in first..first + count {
            let mut random = Rng::with_seed(seed);
            let text = mutate(&mut random, &samples);
            let attempt = |text: &str| {
                let _ = announce.send(text.to_owned());
                panic::catch_unwind(AssertUnwindSafe(|| check(text, &mut random.clone()))).err()?;
                LAST_PANIC.take()
            };
            if let Some(fault) = attempt(&text) {
                found.entry(fault.0.clone()).or_insert_with(|| shrink(text, fault, attempt));
            }
        }
        Vec::from_iter(found.into_values())
    });
    let mut current = String::new();
    loop {
        match announced.recv_timeout(PATIENCE) {
            Ok(text) => current = text,
            Err(RecvTimeoutError::Timeout) => panic!("it hangs on {current:?}"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    if count > usual {
        let (thread, seconds) = (std::thread::current(), began.elapsed().as_secs());
        // Past the test harness, which hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "{}: {count} cases in {seconds} s", thread.name().unwrap_or_default());
    }
    let found = worker.join().unwrap();
    assert!(found.is_empty(), "{}", found.join("\n\n"));
}

/// On this thread alone. Shrinking would print thousands.
fn keep_panics_quiet() {
    static HOOK: Once = Once::new();
    IS_FUZZING.set(true);
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_FUZZING.get() {
                return usual(info);
            }
            let place = info.location().map(ToString::to_string).unwrap_or_default();
            LAST_PANIC.set(Some((place, info.payload_as_str().unwrap_or_default().into())));
        }));
    });
}

/// Cuts ever smaller parts out of the text while it fails in the same place, and describes what is left.
fn shrink(mut text: String, mut fault: Fault, attempt: impl Fn(&str) -> Option<Fault>) -> String {
    let (mut length, mut start) = (text.len() / 2, 0);
    for _ in 0..MOST_SHRINKING_STEPS {
        if start >= text.len() {
            (length, start) = (length / 2, 0);
        }
        if length == 0 {
            break;
        }
        let end = text.ceil_char_boundary(start + length);
        let shorter = [&text[..start], &text[end..]].concat();
        match attempt(&shorter).filter(|other| other.0 == fault.0) {
            Some(same) => (text, fault) = (shorter, same),
            None => start = end,
        }
    }
    format!("{text:?}\nfails at {}: {:.1500}", fault.0, fault.1)
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "\"中\"\nfails at")]
    fn a_planted_fault_is_found_and_shrunk() {
        super::fuzz(2000, &["only ASCII, at first"], |text, _| assert!(!text.contains('中')));
    }
}
