//! Runs one command line to its end.

use std::io;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use emendo_locale::tr;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::group::Group;
use crate::recording::Recording;
use crate::shell::{self, Input};
use crate::{Confinement, GRACE, LINGER, symptoms};

/// How long what looks like a password prompt must stand before the command is ended.
const PROMPT_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub struct ShellCommand<'a> {
    pub line: &'a str,
    pub folder: &'a Path,
    pub timeout: Duration,
    /// How long it may go without output.
    pub idle_timeout: Duration,
    /// Names of environment variables that the command does not inherit.
    pub hidden_variables: &'a [String],
    pub confinement: &'a Confinement,
    /// Where the first 8 MB of the output go if [`Output::text`] has to be cut. Missing folders are made.
    pub spill: Option<&'a Path>,
    /// Gets the output as it comes, at most ten times a second. Of a flood it gets samples, and the end.
    pub on_output: &'a (dyn Fn(&str) + Send + Sync),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// Standard output and error as they were interleaved; past 30 KB, their start and end.
    pub text: String,
    pub ending: Ending,
    pub spilled: bool,
    /// It failed, and by its output the sandbox is the likely cause.
    pub sandbox_stopped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// By a signal that Emendo did not send.
    Killed,
    TimedOut,
    Idle,
    /// It was waiting for a password, or failed because it could not ask for one.
    PasswordPrompt,
    Cancelled,
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Ending {
        status.code().map_or(Ending::Killed, Ending::Exited)
    }
}

/// However it ends, and also if the future is dropped, what the command started ends with it.
/// A confinement that cannot be enforced is an error, and then nothing has run.
pub async fn run(command: ShellCommand<'_>, cancel: &CancellationToken) -> io::Result<Output> {
    if cancel.is_cancelled() {
        return Ok(Output { text: String::new(), ending: Ending::Cancelled, spilled: false, sandbox_stopped: false });
    }
    let cannot_start = |error| shell::cannot_start(error, command.folder);
    let shell = shell::command(command.line, command.folder, command.hidden_variables, Input::None);
    let (recording, pipe) = Recording::start(command.spill)?;
    let mut group = shell.and_then(|shell| Group::spawn(shell, command.confinement, pipe)).map_err(cannot_start)?;

    let mut ending = tokio::select! {
        biased;
        ending = group.exit() => ending?,
        () = cancel.cancelled() => Ending::Cancelled,
        () = sleep(command.timeout) => Ending::TimedOut,
        () = standing_prompt(&recording) => Ending::PasswordPrompt,
        () = recording.silence(command.idle_timeout) => Ending::Idle,
        never = recording.relay(command.on_output) => never,
    };
    if matches!(ending, Ending::Exited(_) | Ending::Killed) {
        recording.closed_within(LINGER).await;
    } else {
        group.ask_to_stop();
        recording.closed_within(GRACE).await;
    }
    let failed = matches!(ending, Ending::Exited(code) if code != 0);
    let never_ran = failed && group.sandbox.failed_to_start();
    drop(group);
    recording.closed_within(GRACE).await;

    let text = recording.text();
    if never_ran {
        return Err(cannot_start(io::Error::other(tr!(
            "the sandbox could not be set up: {}",
            "无法建立沙箱：{}",
            text.trim()
        ))));
    }
    recording.show_new(command.on_output);
    let sandbox_stopped = failed && symptoms::shows_denial(&text, command.confinement);
    if failed && symptoms::lacked_password(&text) {
        ending = Ending::PasswordPrompt;
    }
    Ok(Output { text, ending, spilled: recording.finish_spill(), sandbox_stopped })
}

async fn standing_prompt(recording: &Recording) {
    loop {
        recording.silence(PROMPT_PATIENCE).await;
        if symptoms::ends_in_password_prompt(&recording.text()) {
            return;
        }
        sleep(PROMPT_PATIENCE).await;
    }
}
