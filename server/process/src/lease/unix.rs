//! A lease is the writing end of a named pipe. A watcher reads the pipe, and sees its end once no writer is left.

use std::fs;
use std::io;
use std::path::Path;

use nix::sys::stat::Mode;
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};

const PIPE: &str = "users.pipe";

/// Becomes the server, beside a watcher that stops the whole process group. The watcher closes
/// the pipe first, so that nobody joins a server that is stopping.
const WATCHED: &str = r#"exec 3<&0 </dev/null; { read -r _ <&3; exec 3<&-; kill 0; } & exec "$0" "$@" 3<&-"#;

pub struct Lease {
    _writer: pipe::Sender,
}

impl Lease {
    /// Fails if no watcher has the pipe open.
    pub fn join(folder: &Path) -> io::Result<Lease> {
        Ok(Lease { _writer: pipe::OpenOptions::new().open_sender(folder.join(PIPE))? })
    }

    pub fn spawn(folder: &Path, program: &Path, configure: impl FnOnce(&mut Command)) -> io::Result<(Lease, Child)> {
        let path = folder.join(PIPE);
        // A new pipe, since the watcher of a crashed server may still hold the old one.
        if path.exists() {
            fs::remove_file(&path)?;
        }
        nix::unistd::mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        let reader = pipe::OpenOptions::new().open_receiver(&path)?.into_blocking_fd()?;
        let lease = Lease::join(folder)?;
        let mut command = Command::new("/bin/sh");
        configure(command.args(["-c", WATCHED]).arg(program));
        Ok((lease, command.stdin(reader).process_group(0).spawn()?))
    }
}
