//! Starts a command on a pseudo-console, in a job.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::process::Command;
use std::{env, io, ptr};

use portable_pty::{Child, CommandBuilder, PtyPair};
use windows_sys::Win32::System::JobObjects::{AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject};

use crate::{Confinement, Ending, sandbox};

pub struct Leader(Box<dyn Child + Send + Sync>);

/// Dropping it kills the processes. If Emendo dies, their console closes, which ends them too.
pub struct Processes(OwnedHandle);

pub fn spawn(command: Command, confinement: &Confinement, pty: &PtyPair) -> io::Result<(Leader, Processes)> {
    let (command, _) = sandbox::confine(command, confinement, None)?;
    let mut builder = CommandBuilder::new(command.get_program());
    builder.args(command.get_args());
    builder.cwd(command.get_current_dir().unwrap_or(".".as_ref()));
    // It starts with the registry's variables, which may hold a key, and another `PATH` than Emendo's.
    builder.env_clear();
    env::vars_os().for_each(|(name, value)| builder.env(name, value));
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => builder.env(name, value),
            None => builder.env_remove(name),
        }
    }
    // SAFETY: both arguments may be null.
    let job = unsafe { CreateJobObjectW(ptr::null(), ptr::null()) };
    if job.is_null() {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is open, and nothing else owns it.
    let processes = Processes(unsafe { OwnedHandle::from_raw_handle(job) });
    let mut child = pty.slave.spawn_command(builder).map_err(io::Error::other)?;
    // SAFETY: both handles are open.
    if child.as_raw_handle().is_none_or(|process| unsafe { AssignProcessToJobObject(job, process) } == 0) {
        let error = io::Error::last_os_error();
        child.kill()?;
        return Err(error);
    }
    Ok((Leader(child), processes))
}

impl Leader {
    pub fn wait(mut self) -> Ending {
        self.0.wait().map_or(Ending::Killed, |status| Ending::Exited(status.exit_code() as i32))
    }
}

impl Processes {
    pub fn ask_to_stop(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.ask_to_stop();
    }
}
