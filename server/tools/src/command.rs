//! What every way of running a command shares: approval, the sandbox, and the journal of what it changed.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use emendo_locale::tr;
use emendo_permissions::{Clearance, Denied, Job};
use emendo_process::{Confinement, Ending, ShellCommand};
use emendo_protocol::HunkFilter;
use emendo_workspace::{Action, Cover, Edited};
use tokio::task::spawn_blocking;

use crate::{Context, Fault, Output, ToolError, fail};

const DEFAULT_SECONDS: f64 = 600.0;
/// A command that prints nothing for this long is stopped, unless the model gave it a timeout.
const IDLE_SECONDS: f64 = 120.0;
const MAX_SECONDS: f64 = 3600.0;
const NAMES_SHOWN: usize = 10;
/// Of the files that a command changed, how many the model hears of if the user undoes them.
const FILES_WATCHED: usize = 50;
const SILENT_WAIT: Duration = Duration::from_secs(2);
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

impl Context {
    pub(crate) async fn clear(&self, job: &Job) -> Result<Clearance, ToolError> {
        self.wait_for_review().await?;
        Ok(self.permissions.command(job).await?)
    }

    /// As [`Self::clear`], but never into the `auto` sandbox.
    pub(crate) async fn clear_without_auto(&self, job: &Job) -> Result<Clearance, ToolError> {
        self.wait_for_review().await?;
        Ok(self.permissions.command_without_auto(job).await?)
    }

    /// Runs `line` for `job` to its end. If the `auto` sandbox stops it, the user can let it run outside.
    pub(crate) async fn run_job(
        &self,
        job: &Job,
        clearance: Clearance,
        line: &str,
        seconds: Option<f64>,
    ) -> Result<Output, ToolError> {
        let (mut output, stopped) = self.run_once(job, &clearance, line, seconds).await?;
        match (stopped, &clearance.confinement) {
            (false, _) => {}
            (true, Confinement::Workspace { .. }) => match self.permissions.command_outside_sandbox(job).await {
                Ok(outside) => output = second_try(output, self.run_once(job, &outside, line, seconds).await?.0),
                Err(denied) => output.text += &stays_stopped(&denied),
            },
            (true, Confinement::ReadOnly) => {
                output.text += "(It ran in a sandbox that allows no writing and no network.)\n"
            }
            (true, _) => output.text += "(The user has switched the network off for tools.)\n",
        }
        Ok(output)
    }

    /// Also returns whether the sandbox seems to have stopped it.
    async fn run_once(
        &self,
        job: &Job,
        clearance: &Clearance,
        line: &str,
        seconds: Option<f64>,
    ) -> Result<(Output, bool), ToolError> {
        let given = seconds.filter(|&seconds| seconds > 0.0).map(|seconds| seconds.min(MAX_SECONDS));
        let (total, idle) = (given.unwrap_or(DEFAULT_SECONDS), given.map_or(IDLE_SECONDS, |_| MAX_SECONDS));
        let spill = self.session_file("txt")?;
        let command = ShellCommand {
            line,
            folder: &self.workspace.root(),
            timeout: Duration::from_secs_f64(total),
            idle_timeout: Duration::from_secs_f64(idle),
            hidden_variables: &self.config.secret_variables(),
            confinement: &clearance.confinement,
            spill: Some(&spill),
            on_output: &|text| self.permissions.user.show_output(&self.call, text),
        };
        let (ran, mut output) =
            self.covered(job.text(), clearance, emendo_process::run(command, &self.author.cancel)).await?;
        let ran = match ran {
            Err(error) if cannot_confine(&error, clearance) => {
                return Ok((format!("(Not run: {error})\n").into(), true));
            }
            ran => ran?,
        };
        let mut text = ran.text;
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        if ran.spilled {
            let _ = writeln!(text, "(More of the output is in {})", spill.display());
        }
        let _ = match ran.ending {
            Ending::Exited(0) if !text.is_empty() => Ok(()),
            Ending::TimedOut => {
                writeln!(text, "(stopped after {total} seconds; give a longer timeout if it needs one)")
            }
            Ending::Idle => writeln!(
                text,
                "(stopped after {idle} silent seconds; give a timeout, or start a server with the process tool)"
            ),
            ending => writeln!(text, "({})", describe(ending)),
        };
        if ran.ending == Ending::PasswordPrompt {
            self.permissions.user.tell(tr!(
                "The command wants a password, which Emendo cannot give. Run it in your own terminal.",
                "此命令需要密码，Emendo 无法提供。请在你自己的终端中运行。"
            ));
        }
        output.text.insert_str(0, &text);
        output.remark = match ran.ending {
            Ending::Exited(0) | Ending::Cancelled | Ending::PasswordPrompt => None,
            Ending::Exited(code) => Some(tr!("exit status {code}", "退出码 {code}")),
            Ending::Killed => Some(tr!("ended by a signal", "被信号终止")),
            Ending::TimedOut | Ending::Idle => Some(tr!("stopped for taking too long", "因超时而停止")),
        };
        output.fault = match ran.ending {
            Ending::Exited(0) | Ending::Cancelled => None,
            Ending::TimedOut | Ending::Idle => Some(Fault::Timeout),
            _ => Some(Fault::Command),
        };
        if ran.ending == Ending::Cancelled {
            Err(ToolError::Interrupted(output.into()))
        } else {
            Ok((output, ran.sandbox_stopped))
        }
    }

    /// Does `work`, and makes hunks of what changed meanwhile. The output has their diff, and notes for the model.
    pub(crate) async fn covered<T>(
        &self,
        line: &str,
        clearance: &Clearance,
        work: impl Future<Output = T>,
    ) -> Result<(T, Output), ToolError> {
        let (workspace, user) = (&self.workspace, &self.permissions.user);
        let heard =
            if clearance.warned { self.unless_cancelled(workspace.cover_warnings(line)).await? } else { Vec::new() };
        let cover = if clearance.writes { Some(self.unless_cancelled(self.take_cover(line)).await?) } else { None };
        cover
            .iter()
            .flat_map(|cover| cover.warnings())
            .filter(|warning| !heard.contains(warning))
            .for_each(|warning| user.tell(warning.clone()));
        let unsaved = self.permissions.unsaved_work();
        let paused = if clearance.writes { self.shared.processes.pause_watches().await } else { Default::default() };
        let (permissions, confinement) = (self.permissions.clone(), clearance.confinement.clone());
        let tripwire = spawn_blocking(move || permissions.tripwire(&confinement)).await?;
        let value = work.await;
        let covered = match cover {
            Some(cover) => workspace.uncover(cover, &self.author).await,
            None => Default::default(),
        };
        covered.warnings.into_iter().for_each(|warning| user.tell(warning));

        let mut output = Output::default();
        for (path, edited) in &covered.files {
            self.add_diff(&mut output, path, edited);
        }
        for (path, edited) in covered.files.iter().take(FILES_WATCHED) {
            self.seen.lock().advance(path, edited, false);
        }
        if let Some(tripwire) = tripwire {
            let undone = self.undo_files_that_run(&covered.files, &mut output).await;
            output.text += &spawn_blocking(move || tripwire.set_aside()).await?;
            undone?;
        } else {
            paused.accept_changes().await;
        }
        let changed: Vec<PathBuf> = covered.files.into_iter().map(|(path, _)| path).collect();
        for (about, paths) in [("It changed", changed), ("It did not see the user's unsaved changes in", unsaved)] {
            if !paths.is_empty() {
                let _ = writeln!(output.text, "({about} {})", workspace.names(&paths, NAMES_SHOWN));
            }
        }
        Ok((value, output))
    }

    async fn take_cover(&self, line: &str) -> Cover {
        let mut cover = std::pin::pin!(self.workspace.clone().cover(self.author.origin.clone(), line.to_owned()));
        if let Ok(cover) = tokio::time::timeout(SILENT_WAIT, &mut cover).await {
            return cover;
        }
        self.permissions.user.tell(tr!(
            "Waiting for another chat's command to end, or for the copy that undo needs.",
            "正在等待另一个会话的命令结束，或等待生成撤销所需的副本。"
        ));
        cover.await
    }

    /// The sandbox can guard only the paths that it was given, so such a file made in a subfolder is taken back.
    /// What the journal does not cover is left to the tripwire.
    async fn undo_files_that_run(&self, changed: &[(PathBuf, Edited)], output: &mut Output) -> Result<(), ToolError> {
        let files = self.permissions.files();
        for (path, _) in changed.iter().filter(|(path, _)| files.makes_something_run(path)) {
            let (turn_id, uri) = (Some(self.author.origin.turn.to_string()), Some(self.workspace.uri(path)));
            self.workspace.review(&HunkFilter { turn_id, uri, ..HunkFilter::default() }, Action::Undo).await?;
            let name = self.workspace.name(path);
            let _ = writeln!(
                output.text,
                "({name} can make programs run, so the command's change to it was undone. Use write, which asks the user.)"
            );
            self.permissions.user.tell(tr!(
                "{name} can make programs run, so the command's change to it was undone.",
                "{name} 能让程序运行，因此已撤销命令对它的修改。"
            ));
        }
        Ok(())
    }

    /// A free name in the session's folder. Making that folder clears away those of sessions long past.
    pub(crate) fn session_file(&self, extension: &str) -> std::io::Result<PathBuf> {
        let folder = self.permissions.session_folder();
        if !folder.exists() {
            for old in folder.parent().into_iter().flat_map(|all| all.read_dir()).flatten().flatten() {
                if old
                    .metadata()
                    .and_then(|metadata| metadata.modified())
                    .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
                {
                    let _ = std::fs::remove_dir_all(old.path());
                }
            }
            emendo_store::make_private_folder(&folder)?;
        }
        Ok(folder.join(emendo_store::new_id()).with_extension(extension.trim_start_matches('.')))
    }

    /// A command sees only the disk, where proposed hunks are not.
    pub(crate) async fn wait_for_review(&self) -> Result<(), ToolError> {
        let undecided = self.workspace.undecided(self.session())?;
        if undecided.is_empty() {
            return Ok(());
        }
        let (names, user) = (self.workspace.names(&undecided, NAMES_SHOWN), &self.permissions.user);
        if !user.can_review() {
            return fail(format!("Not run: the user has yet to review your changes to {names}. End your turn."));
        }
        user.tell(tr!(
            "A command is waiting until you keep or undo the changes proposed in {names}.",
            "有一条命令在等待你保留或撤销 {names} 中提议的修改。"
        ));
        Ok(self.unless_cancelled(self.workspace.decided(self.session())).await??)
    }
}

/// Some workspaces cannot be put in the `auto` sandbox, such as one whose `.vscode` is a link.
pub(crate) fn cannot_confine(error: &std::io::Error, clearance: &Clearance) -> bool {
    error.kind() == std::io::ErrorKind::Unsupported && matches!(clearance.confinement, Confinement::Workspace { .. })
}

/// What a run outside the sandbox gave, with the changes of both runs.
pub(crate) fn second_try(stopped: Output, again: Output) -> Output {
    Output { diff: stopped.diff.into_iter().chain(again.diff.clone()).reduce(|all, more| all + &more), ..again }
}

pub(crate) fn stays_stopped(denied: &Denied) -> String {
    format!("(The sandbox stopped it. As for running it outside: {denied})\n")
}

/// For the model.
pub(crate) fn describe(ending: Ending) -> String {
    match ending {
        Ending::Exited(code) => format!("exit status {code}"),
        Ending::Killed => "ended by a signal".into(),
        Ending::TimedOut | Ending::Idle => "stopped for taking too long".into(),
        Ending::Cancelled => "cancelled by the user".into(),
        Ending::PasswordPrompt => "it wants a password, which you cannot give; ask the user to run it".into(),
    }
}
