//! Child processes: shell commands that cannot hang a turn, and read-only git queries.

mod capture;
mod git;
mod run;
mod shell;

pub use git::git;
pub use run::{Ending, Output, ShellCommand, run};
pub use shell::shell_name;

/// The process creation flag that keeps a console window from flashing up.
#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
