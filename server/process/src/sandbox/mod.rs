//! What a command may do, and the operating system's means of holding it to that.

#[cfg(target_os = "linux")]
mod bubblewrap;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(target_os = "linux")]
mod placeholder;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod route;
mod sealed;
#[cfg(any(target_os = "macos", all(target_os = "linux", test)))]
mod seatbelt;
#[cfg(target_os = "linux")]
mod seccomp;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use emendo_locale::{Phrase, tr};
use tempfile::TempDir;

pub use sealed::{Listening, sealed, unsealed};

#[cfg(any(target_os = "linux", target_os = "macos"))]
const PROXY_VARIABLES: [&str; 3] = ["http_proxy", "https_proxy", "all_proxy"];

/// `ReadOnly` and `Workspace` have a private temporary folder, named by `TMPDIR`, and no network or Unix sockets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Confinement {
    None,
    /// Anything but the outside network. It can be enforced wherever `ReadOnly` can, on Linux without bubblewrap at the
    /// cost of loopback.
    Offline,
    ReadOnly,
    /// Paths are absolute. Where lists overlap, `hidden` wins over `protected`, and that over `writable`.
    Workspace {
        writable: Vec<PathBuf>,
        /// Read-only, and cannot be made, renamed or replaced, whether or not they exist.
        protected: Vec<PathBuf>,
        /// Existing files and folders that cannot be read.
        hidden: Vec<PathBuf>,
    },
}

impl Confinement {
    /// Whether the user and other commands can connect to a server that runs in it.
    pub fn can_be_reached(&self) -> bool {
        *self == Confinement::None || (cfg!(target_os = "macos") && *self == Confinement::Offline)
    }
}

/// What a confined command needs while it runs. Drop it once the command's processes have been killed.
#[derive(Default)]
pub struct Sandbox {
    #[cfg(target_os = "linux")]
    container: Option<bubblewrap::Container>,
    temporary: Option<TempDir>,
}

impl Sandbox {
    /// Asked after a failure: whether that was the sandbox's own, before the command could run.
    pub fn failed_to_start(&mut self) -> bool {
        cfg_select! {
            target_os = "linux" => self.container.as_mut().is_some_and(bubblewrap::Container::failed_to_start),
            _ => false,
        }
    }

    /// Whether the confined command makes the terminal its controlling one by itself.
    #[cfg(unix)]
    pub fn takes_terminal(&self) -> bool {
        cfg_select! {
            target_os = "linux" => self.container.is_some(),
            _ => false,
        }
    }
}

/// The name of what enforces [`Confinement::ReadOnly`], or why nothing does. The first call tries it out.
pub fn read_only_sandbox() -> Result<&'static str, String> {
    static PROBED: LazyLock<Result<(), String>> = LazyLock::new(|| probe(&Confinement::ReadOnly));
    PROBED.clone().map(|()| {
        if cfg!(target_os = "macos") {
            "Seatbelt"
        } else {
            Phrase("Landlock and seccomp", "Landlock 和 seccomp").get()
        }
    })
}

/// The same for [`Confinement::Workspace`].
pub fn workspace_sandbox() -> Result<&'static str, String> {
    static PROBED: LazyLock<Result<(), String>> =
        LazyLock::new(|| probe(&Confinement::Workspace { writable: vec![], protected: vec![], hidden: vec![] }));
    PROBED.clone().map(|()| if cfg!(target_os = "macos") { "Seatbelt" } else { "bubblewrap" })
}

/// On Linux, keeps processes without root's rights from reading this one's environment and memory.
pub fn guard_own_memory() {
    // SAFETY: takes no pointers. Children get the flag back when they start a program.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
    }
}

/// `command` has its arguments, folder and variables, and nothing else. `terminal` is the device that it will run on.
pub fn confine(command: Command, confinement: &Confinement, terminal: Option<&Path>) -> io::Result<(Command, Sandbox)> {
    let available = match confinement {
        Confinement::None => return Ok((command, Sandbox::default())),
        Confinement::Offline | Confinement::ReadOnly => read_only_sandbox(),
        Confinement::Workspace { writable, .. } => {
            writable.iter().for_each(|folder| crate::avoid_programs_in(folder));
            workspace_sandbox()
        }
    };
    available.map_err(unenforceable)?;
    enforce(command, confinement, terminal)
}

fn enforce(mut command: Command, confinement: &Confinement, terminal: Option<&Path>) -> io::Result<(Command, Sandbox)> {
    let mut sandbox = Sandbox::default();
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    if *confinement == Confinement::Offline {
        // A proxy on this machine would be a way out.
        for name in PROXY_VARIABLES {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        #[cfg(target_os = "linux")]
        if workspace_sandbox().is_ok() {
            let (command, container) = bubblewrap::cut_off(&command, terminal.is_some())?;
            sandbox.container = Some(container);
            return Ok((command, sandbox));
        }
        let command = cfg_select! {
            target_os = "linux" => seccomp::cut_off(command)?,
            _ => seatbelt::cut_off(&command),
        };
        return Ok((command, sandbox));
    }
    let temporary = sandbox.temporary.insert(private_folder()?).path().canonicalize()?;
    command.env("TMPDIR", &temporary);
    cfg_select! {
        target_os = "linux" => {
            if let Confinement::Workspace { writable, protected, hidden } = confinement {
                let mounts = mounts::plan(&[writable, &[temporary][..]].concat(), protected, hidden)?;
                let (command, container) = bubblewrap::wrap(&command, mounts, terminal.is_some())?;
                sandbox.container = Some(container);
                return Ok((command, sandbox));
            }
            landlock::restrict(&mut command, &temporary, terminal)?;
            Ok((command, sandbox))
        }
        target_os = "macos" => Ok((seatbelt::wrap(&command, confinement, &temporary, terminal)?, sandbox)),
        _ => {
            let _ = (confinement, terminal);
            Err(unenforceable(if cfg!(windows) {
                tr!("Emendo has no sandbox for Windows. It has one under WSL 2", "Emendo 在 Windows 上没有沙箱，在 WSL 2 中才有")
            } else {
                tr!("Emendo has a sandbox for Linux and macOS only", "Emendo 只在 Linux 和 macOS 上有沙箱")
            }))
        }
    }
}

/// Shows that a program runs in the sandbox, and that its write is stopped.
fn probe(confinement: &Confinement) -> Result<(), String> {
    let attempt = || {
        let outside = private_folder()?;
        let forbidden = outside.path().join("written");
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#"echo ran; : > "$0""#]).arg(&forbidden).current_dir("/");
        let (mut command, _sandbox) = enforce(command, confinement, None)?;
        let output = command.env_clear().stdin(Stdio::null()).output()?;
        if forbidden.exists() {
            return Err(unenforceable(tr!("the sandbox let a write through", "沙箱未能阻止写入")));
        }
        if output.stdout == b"ran\n" {
            return Ok(());
        }
        let advice = if cfg!(target_os = "linux") && *confinement != Confinement::ReadOnly {
            tr!(
                "It takes bubblewrap 0.5 or later and unprivileged user namespaces, which a container or AppArmor may forbid",
                "它需要 bubblewrap 0.5 或更高版本以及非特权用户命名空间，而容器或 AppArmor 可能禁止后者"
            )
        } else {
            tr!("Emendo may itself be running in one", "Emendo 自身可能正运行在沙箱中")
        };
        let cause = String::from_utf8_lossy(&output.stderr);
        Err(unenforceable(tr!(
            "the sandbox does not start ({}). {advice}",
            "沙箱无法启动（{}）。{advice}",
            cause.trim()
        )))
    };
    attempt().map_err(|error| error.to_string())
}

fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("emendo-").tempdir()
}

fn unenforceable(reason: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, reason.to_string())
}

/// Has `wrapper` run `command`, with its variables.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn append(wrapper: &mut Command, command: &Command) {
    wrapper.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => wrapper.env(name, value),
            None => wrapper.env_remove(name),
        };
    }
}
