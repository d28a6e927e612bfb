//! The median time of a verdict.

#![allow(clippy::print_stdout)]

#[path = "../tests/verdict/scratch.rs"]
mod scratch;

use std::hint::black_box;
use std::time::Instant;

use emendo_verdict::Dialect::{Posix, PowerShell};
use emendo_verdict::judge;

fn main() {
    let scratch = scratch::Scratch::new();
    for (dialect, line) in [
        (Posix, "ls -la src"),
        (Posix, "cd src && cat main.rs | head -20"),
        (Posix, "cargo test -p a 2>&1 | tail -20"),
        (Posix, "rg -n main"),
        (Posix, "git log --oneline -5"),
        (Posix, "git diff"),
        (PowerShell, "Get-Content README.md | Select-Object -First 5"),
    ] {
        let time = |_| {
            let start = Instant::now();
            black_box(judge(line, dialect, &scratch));
            start.elapsed()
        };
        let mut times: Vec<_> = (0..101).map(time).collect();
        times.sort();
        println!("{:>10.2?}  {line}", times[50]);
    }
}
