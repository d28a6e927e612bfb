//! `emendo lsp` between an unruly model and an editor that never stops typing, and killed now and then.
//!
//! docs/stress.md has its settings.

#[cfg(target_os = "linux")]
mod gauge;
mod hunks;
mod ledger;
mod model;
mod planted;
mod run;
#[cfg_attr(unix, allow(dead_code, unused_imports))]
#[path = "../e2e/support/mod.rs"]
mod support;
mod typist;
mod user;

use std::time::Duration;

use crate::run::Run;

/// Prints past the test harness, which hides what a passing test prints.
fn report(text: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{text}");
}

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().expect(name))
}

#[test]
fn nothing_is_lost_and_nothing_hangs() {
    let (length, seed) = (Duration::from_secs(setting("STRESS_SECONDS", 12)), setting("STRESS_SEED", 1));
    let with_kills = length * setting("STRESS_KILLING_PERCENT", 50).min(100) as u32 / 100;
    let project = run::project();
    let mut run = Run::new(&project, seed);
    let checks = std::panic::AssertUnwindSafe(|| {
        run.short_lives(with_kills / 2);
        run.long_life(length - with_kills);
        run.short_lives(with_kills / 2);
        run.conclude();
    });
    let outcome = std::panic::catch_unwind(checks);
    report(&format!("Seed {seed}, {}", run.tally()));
    if let Err(failure) = outcome {
        report(&format!("The project and its data are kept. {}", run.save_trace()));
        drop(run);
        std::mem::forget(project);
        std::panic::resume_unwind(failure);
    }
}
