//! Runs one command line to its end.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::capture::Capture;
use crate::shell;

/// For helpers such as `tee` to finish after the shell has.
const LINGER: Duration = Duration::from_millis(100);
/// For programs to clean up when asked to stop, and for the last output to arrive.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct ShellCommand<'a> {
    pub line: &'a str,
    pub folder: &'a Path,
    pub timeout: Duration,
    /// Names of environment variables that the command does not inherit.
    pub hidden_variables: &'a [String],
    pub idle_timeout: Duration,
    pub confinement: &'a crate::Confinement,
    pub spill: Option<&'a Path>,
    pub on_output: &'a (dyn Fn(&str) + Send + Sync),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// Standard output and error as they were interleaved; past 30 KB, their start and end.
    pub text: String,
    pub ending: Ending,
    pub spilled: bool,
    pub sandbox_stopped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// By a signal that Emendo did not send.
    Killed,
    TimedOut,
    Idle,
    PasswordPrompt,
    Cancelled,
}

/// However it ends, and also if the future is dropped, the command's process group ends with it.
pub async fn run(command: ShellCommand<'_>, cancel: &CancellationToken) -> io::Result<Output> {
    if cancel.is_cancelled() {
        return Ok(Output { text: String::new(), ending: Ending::Cancelled, spilled: false, sandbox_stopped: false });
    }
    if *command.confinement != crate::Confinement::None {
        return Err(io::Error::other("no sandbox"));
    }
    let (reader, writer) = io::pipe()?;
    let pipe = Pipe::drain(reader)?;
    let mut group = Group::spawn(command, writer).map_err(|error| {
        let cause = format!("cannot start {} in {}: {error}", shell::shell_name(), command.folder.display());
        io::Error::new(error.kind(), cause)
    })?;

    let ending = tokio::select! {
        biased;
        status = group.shell_exit() => status?.code().map_or(Ending::Killed, Ending::Exited),
        () = cancel.cancelled() => Ending::Cancelled,
        () = sleep(command.timeout) => Ending::TimedOut,
    };
    if matches!(ending, Ending::Cancelled | Ending::TimedOut) {
        group.ask_to_stop();
        pipe.closed_within(GRACE).await;
    } else {
        pipe.closed_within(LINGER).await;
    }
    drop(group);
    pipe.closed_within(GRACE).await;
    Ok(Output { text: pipe.text(), ending, spilled: false, sandbox_stopped: false })
}

/// A shell and all that it started. Dropping it kills them.
struct Group(Box<dyn ChildWrapper>);

impl Group {
    fn spawn(command: ShellCommand<'_>, output: PipeWriter) -> io::Result<Group> {
        let mut shell = shell::command(command.line);
        shell.current_dir(command.folder).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        for name in command.hidden_variables {
            shell.env_remove(name);
        }
        let mut shell = CommandWrap::from(shell);
        // A new session has no controlling terminal, so nothing can prompt on /dev/tty.
        #[cfg(unix)]
        shell.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        {
            let mut flags = process_wrap::tokio::CreationFlags(Default::default());
            flags.0.0 = crate::CREATE_NO_WINDOW;
            shell.wrap(flags).wrap(process_wrap::tokio::JobObject);
        }
        shell.wrap(KillOnDrop).spawn().map(Group)
    }

    /// The wrapper's own `wait` would wait for background processes too.
    async fn shell_exit(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }

    /// Lets programs remove their lock files. A failure means that all have gone already.
    fn ask_to_stop(&mut self) {
        #[cfg(unix)]
        let _ = self.0.signal(libc::SIGTERM);
        #[cfg(windows)]
        let _ = self.0.start_kill();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.0.start_kill();
    }
}

/// The command's output. It is read on a thread of its own: a daemon that left the group can hold the
/// pipe open for ever, and must not keep the runtime from shutting down.
#[derive(Clone, Default)]
struct Pipe {
    capture: Arc<Mutex<Capture>>,
    closed: CancellationToken,
}

impl Pipe {
    fn drain(mut reader: PipeReader) -> io::Result<Pipe> {
        let pipe = Pipe::default();
        let mut sink = pipe.clone();
        thread::Builder::new().name("command output".into()).spawn(move || {
            let _closed = sink.closed.clone().drop_guard();
            io::copy(&mut reader, &mut sink)
        })?;
        Ok(pipe)
    }

    async fn closed_within(&self, patience: Duration) {
        let _ = timeout(patience, self.closed.cancelled()).await;
    }

    fn text(&self) -> String {
        self.capture.lock().unwrap_or_else(PoisonError::into_inner).text()
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.capture.lock().unwrap_or_else(PoisonError::into_inner).push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
