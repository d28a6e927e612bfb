//! Starts a command on a pseudo-terminal. portable-pty's own way has no place for a sandbox.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use emendo_locale::tr;
use portable_pty::PtyPair;

use crate::sandbox::{self, Sandbox};
use crate::session::Session;
use crate::{Confinement, Ending};

pub struct Leader(Child);

/// Dropping it kills the processes, and then takes down the sandbox.
pub struct Processes {
    session: Session,
    _sandbox: Sandbox,
}

pub fn spawn(command: Command, confinement: &Confinement, pty: &PtyPair) -> io::Result<(Leader, Processes)> {
    let path =
        pty.master.tty_name().ok_or_else(|| io::Error::other(tr!("the terminal has no name", "终端没有名称")))?;
    let device = File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open(&path)?;
    let (mut command, sandbox) = sandbox::confine(command, confinement, Some(&path))?;
    command.stdin(device.try_clone()?).stdout(device.try_clone()?).stderr(device);
    let takes_terminal = sandbox.takes_terminal();
    // SAFETY: the closure makes only system calls, which take no pointers.
    unsafe {
        command.pre_exec(move || {
            // They are ignored if Emendo was started in the background.
            for signal in [libc::SIGINT, libc::SIGQUIT, libc::SIGHUP] {
                libc::signal(signal, libc::SIG_DFL);
            }
            let failed = libc::setsid() == -1 || !takes_terminal && libc::ioctl(0, libc::TIOCSCTTY as _, 0) == -1;
            if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
        });
    }
    let child = command.spawn()?;
    let session = Session::led_by(child.id());
    Ok((Leader(child), Processes { session, _sandbox: sandbox }))
}

impl Leader {
    pub fn wait(mut self) -> Ending {
        self.0.wait().map_or(Ending::Killed, Ending::from)
    }
}

impl Processes {
    pub fn ask_to_stop(&self) {
        self.session.ask_to_stop();
    }
}
