//! Times every request, tool and command of the real binary, at the usual size and at ten times it.
//!
//! `cargo bench -p emendo` runs it all, and `cargo bench -p emendo -- WORD...` the cases whose name or table has one of
//! the words. `--limits` tries the manual's limits instead. `EMENDO_BIN` names another binary to time.
//! It needs git, Python and prlimit.

#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../e2e/http/client.rs"]
mod http;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
#[allow(dead_code, unused_imports, reason = "the end-to-end tests use the rest")]
#[path = "../e2e/support/mod.rs"]
mod support;

use std::process::ExitCode;

#[cfg(target_os = "linux")]
fn main() -> ExitCode {
    let (flags, words): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    if flags.iter().any(|flag| flag == "--limits") { linux::limits::run(&words) } else { linux::run(&words) }
}

#[cfg(not(target_os = "linux"))]
fn main() -> ExitCode {
    eprintln!("This benchmark reads a server's CPU time and wake-ups from /proc, so it needs Linux.");
    ExitCode::FAILURE
}
