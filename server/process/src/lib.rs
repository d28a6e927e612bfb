//! Child processes: shell commands that cannot hang a turn, and read-only git queries.

mod capture;
mod environment;
mod git;
mod run;
mod sandbox;
mod script;
mod shell;
mod terminal;

pub use environment::describe_environment;
pub use git::git;
pub use run::{Ending, Output, ShellCommand, run};
pub use sandbox::{Confinement, guard_own_memory, read_only_sandbox, workspace_sandbox};
pub use script::{script_command, script_extension};
pub use shell::{is_powershell, shell_name};
pub use terminal::{Reading, Terminal};

/// The process creation flag that keeps a console window from flashing up.
#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
