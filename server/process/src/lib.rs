//! Child processes: shell commands that cannot hang a turn, terminals, the sandbox, and read-only git queries.
//! What else differs between systems is here too.

mod capture;
mod encoding;
mod environment;
mod finish;
mod git;
mod group;
mod heap;
mod identity;
mod lease;
mod log;
mod outside;
mod piped;
mod plain;
mod programs;
mod recording;
mod run;
mod sandbox;
mod script;
#[cfg(unix)]
mod session;
mod shell;
mod signals;
pub mod stdio;
mod symptoms;
mod terminal;
mod worker;

use std::time::Duration;

pub use environment::describe_environment;
pub use finish::{Finished, finish};
pub use git::{git, git_blobs};
pub use heap::{keep_heap_small, release_memory_soon};
pub use identity::{FileId, Identity};
pub use lease::Lease;
pub use log::Log;
pub use outside::Outside;
pub use piped::{Piped, Program};
pub use programs::{avoid_programs_in, is_in_workspace};
pub use run::{Ending, Output, ShellCommand, run};
pub use sandbox::{Confinement, Listening, guard_own_memory, read_only_sandbox, sealed, unsealed, workspace_sandbox};
pub use script::{script_command, script_extension};
pub use shell::{is_powershell, shell_name};
pub use signals::Signals;
pub use symptoms::shows_denial;
pub use terminal::{Reading, Terminal};
pub use worker::{Failure, Work, isolated, work_if_asked};

/// For helpers such as `tee` to finish after the shell has.
const LINGER: Duration = Duration::from_millis(100);
/// For programs to clean up when asked to stop, and for the last output to arrive.
const GRACE: Duration = Duration::from_millis(500);

/// The process creation flag that keeps a console window from flashing up.
#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
