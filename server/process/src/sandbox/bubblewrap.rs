//! The workspace and offline sandboxes of Linux: namespaces and mounts by bubblewrap, and a seccomp filter.

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{fs, thread};

use emendo_locale::tr;
use seccompiler::BpfProgram;

use super::mounts::{Access, Mounts};
use super::placeholder::Placeholder;
use super::{append, seccomp, unenforceable};
use crate::programs;

/// `--die-with-parent` is left out: it fires when the spawning thread ends, and leaves no time to clean up.
/// The sandbox's first process stays in the command's session, and takes all others with it when that is killed.
const ISOLATION: &str = "--unshare-user --unshare-pid --unshare-net";
const READ_ONLY: &str =
    "--unshare-ipc --cap-drop ALL --ro-bind / / --dev /dev --proc /proc --perms 1777 --tmpfs /dev/shm";
const AS_IT_IS: &str = "--dev-bind / / --proc /proc";
const DEATH_PATIENCE: Duration = Duration::from_secs(2);

/// The system's own comes first, because AppArmor lets only that one make namespaces.
static PROGRAM: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| which::which("/usr/bin/bwrap").ok().or_else(|| programs::find("bwrap")));

pub struct Container {
    /// bubblewrap's reports, in JSON.
    status: UnixStream,
    reported: String,
    placeholders: Vec<Placeholder>,
}

pub fn wrap(command: &Command, mounts: Mounts, on_terminal: bool) -> io::Result<(Command, Container)> {
    contain(command, READ_ONLY, mounts, seccomp::workspace()?, on_terminal)
}

/// Leaves a command its files, and a loopback of its own for a network.
pub fn cut_off(command: &Command, on_terminal: bool) -> io::Result<(Command, Container)> {
    contain(command, AS_IT_IS, Mounts::default(), seccomp::own_network()?, on_terminal)
}

fn contain(
    command: &Command,
    root: &str,
    mounts: Mounts,
    calls: &BpfProgram,
    on_terminal: bool,
) -> io::Result<(Command, Container)> {
    let program = PROGRAM.as_ref().filter(|program| !programs::is_in_workspace(program)).ok_or_else(|| {
        unenforceable(tr!(
            "bubblewrap is not installed outside the workspace. Install your system's `bubblewrap` package",
            "工作区之外没有安装 bubblewrap。请安装系统的 `bubblewrap` 软件包"
        ))
    })?;
    let mut wrapper = Command::new(program);
    // It runs unconfined, so no relative library path may lead it into the workspace.
    wrapper.current_dir("/").args(ISOLATION.split(' ')).args(root.split(' '));
    for (path, access) in &mounts.places {
        match access {
            Access::Writable => wrapper.arg("--bind").args([path, path]),
            Access::ReadOnly => wrapper.arg("--ro-bind").args([path, path]),
            Access::Hidden if path.is_dir() => {
                wrapper.args(["--perms", "0000", "--tmpfs"]).arg(path).arg("--remount-ro").arg(path)
            }
            // Such a mount lets no device be opened.
            Access::Hidden => wrapper.args(["--ro-bind", "/dev/null"]).arg(path),
        };
    }
    let (status, reporter) = UnixStream::pair()?;
    status.set_nonblocking(true)?;
    pass(&mut wrapper, "--json-status-fd", reporter.into());
    pass(&mut wrapper, "--seccomp", filter(calls)?);
    wrapper.arg("--chdir").arg(path::absolute(command.get_current_dir().unwrap_or(Path::new(".")))?).arg("--");
    if on_terminal {
        // Were bubblewrap on the terminal too, Ctrl-C would end it.
        wrapper.args(["setsid", "-c"]);
    }
    append(&mut wrapper, command);
    Ok((wrapper, Container { status, reported: String::new(), placeholders: mounts.placeholders }))
}

fn filter(calls: &BpfProgram) -> io::Result<OwnedFd> {
    let mut bytes = Vec::new();
    for step in calls {
        bytes.extend(step.code.to_ne_bytes().into_iter().chain([step.jt, step.jf]).chain(step.k.to_ne_bytes()));
    }
    // It is smaller than the smallest pipe.
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(&bytes)?;
    Ok(reader.into())
}

/// Lets this child alone inherit the descriptor.
fn pass(wrapper: &mut Command, option: &str, descriptor: OwnedFd) {
    wrapper.arg(option).arg(descriptor.as_raw_fd().to_string());
    // SAFETY: the closure owns the descriptor, and makes one system call.
    unsafe {
        wrapper.pre_exec(move || match libc::fcntl(descriptor.as_raw_fd(), libc::F_SETFD, 0) {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        });
    }
}

impl Container {
    /// An exit code is reported only for a command that was started.
    pub fn failed_to_start(&mut self) -> bool {
        self.report("exit-code").is_none()
    }

    fn report(&mut self, key: &str) -> Option<u64> {
        // It stops with an error when there is no more for now.
        let _ = self.status.read_to_string(&mut self.reported);
        self.reported.lines().find_map(|line| serde_json::from_str::<serde_json::Value>(line).ok()?[key].as_u64())
    }

    /// The first process of a namespace becomes a zombie only when all the others are gone.
    fn await_death(&mut self) -> bool {
        let Some(first) = self.report("child-pid") else { return true };
        let start = Instant::now();
        while fs::read_to_string(format!("/proc/{first}/status")).is_ok_and(|status| !status.contains("\nState:\tZ")) {
            if start.elapsed() > DEATH_PATIENCE {
                return false;
            }
            thread::sleep(Duration::from_micros(200));
        }
        true
    }
}

impl Drop for Container {
    /// A process that outlived a placeholder could make the real thing.
    fn drop(&mut self) {
        if !self.placeholders.is_empty() && !self.await_death() {
            self.placeholders.drain(..).for_each(Placeholder::abandon);
        }
    }
}
