//! `shell`: runs a command that the user has approved, and journals what it changed.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use emendo_process::{Ending, ShellCommand};
use serde::Deserialize;
use serde_json::Value;

use crate::{Answer, Context, Info, Output, Question, Tool, ToolError, fail, parse};

const DEFAULT_SECONDS: f64 = 120.0;
const MAX_SECONDS: f64 = 3600.0;
const NAMES_SHOWN: usize = 10;
/// Of the files that a command changed, how many the model hears of if the user undoes them.
const FILES_WATCHED: usize = 50;

pub struct Shell;

#[derive(Deserialize)]
struct Arguments {
    command: String,
    timeout: Option<f64>,
}

#[async_trait::async_trait]
impl Tool for Shell {
    fn info(&self) -> &'static Info {
        &Info {
            name: "shell",
            description: "Run a command in the project folder, with no input.",
            parameters: &[("command", "string", ""), ("timeout?", "integer", "seconds")],
            group: "Shell",
            verb: "Running",
            writes: true,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { command, timeout } = parse(arguments)?;
        let workspace = &context.workspace;
        wait_for_review(context).await?;
        let warned = context.unless_cancelled(workspace.cover_warnings()).await?;
        let answer = ask(&command, &warned, context).await?;

        let cover = context.unless_cancelled(workspace.clone().cover()).await?;
        let unheard = cover.warnings().iter().filter(|warning| answer == Answer::Approved || !warned.contains(warning));
        unheard.for_each(|warning| context.user.tell(warning.clone()));
        let unsaved = workspace.unsaved_files();
        let seconds = timeout.filter(|&seconds| seconds > 0.0).unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
        let (folder, timeout) = (workspace.root(), Duration::from_secs_f64(seconds));
        let shell_command = ShellCommand {
            line: &command,
            folder: &folder,
            timeout,
            hidden_variables: &context.hidden_variables,
            idle_timeout: timeout,
            confinement: &emendo_process::Confinement::None,
            spill: None,
            on_output: &|_| {},
        };
        let ran = emendo_process::run(shell_command, &context.author.cancel).await;
        let covered = workspace.uncover(cover, &context.author).await;
        covered.warnings.into_iter().for_each(|warning| context.user.tell(warning));

        let ran = ran?;
        let mut output = Output::from(ran.text);
        for (path, edited) in &covered.files {
            output.add_diff(&workspace.name(path), &edited.diff());
        }
        for (path, edited) in covered.files.iter().take(FILES_WATCHED) {
            context.seen.lock().advance(path, edited, false);
        }
        let text = &mut output.text;
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        let _ = match ran.ending {
            Ending::Exited(0) if !text.is_empty() => Ok(()),
            Ending::Exited(code) => writeln!(text, "(exit status {code})"),
            Ending::Killed => writeln!(text, "(ended by a signal)"),
            Ending::PasswordPrompt => writeln!(text, "(it asked for a password)"),
            Ending::TimedOut | Ending::Idle => {
                writeln!(text, "(stopped after {seconds} seconds; give a longer timeout if it needs one)")
            }
            Ending::Cancelled => writeln!(text, "(cancelled by the user)"),
        };
        let changed: Vec<PathBuf> = covered.files.into_iter().map(|(path, _)| path).collect();
        for (about, paths) in [("It changed", changed), ("It did not see the user's unsaved changes in", unsaved)] {
            if !paths.is_empty() {
                let _ = writeln!(text, "({about} {})", names(&paths, context));
            }
        }
        if matches!(ran.ending, Ending::Cancelled) { Err(ToolError::Interrupted(output)) } else { Ok(output) }
    }
}

/// A command sees only the disk, where proposed hunks are not.
async fn wait_for_review(context: &Context) -> Result<(), ToolError> {
    let undecided = context.workspace.undecided(context.session())?;
    if undecided.is_empty() {
        return Ok(());
    }
    let names = names(&undecided, context);
    if !context.user.can_review() {
        return fail(format!("Not run: the user has yet to review your changes to {names}. End your turn."));
    }
    context.user.tell(format!("A command is waiting until you keep or undo the changes proposed in {names}."));
    Ok(context.unless_cancelled(context.workspace.decided(context.session())).await??)
}

async fn ask(command: &str, warnings: &[String], context: &Context) -> Result<Answer, ToolError> {
    let workspace = &context.workspace;
    let unsaved = workspace.unsaved_files();
    let mut title = [&["Run this command?".into()], warnings].concat().join(" ");
    if !unsaved.is_empty() {
        let _ = write!(title, " It will not see unsaved changes in {}.", names(&unsaved, context));
    }
    let offers_saving = !unsaved.is_empty() && workspace.can_save();
    let answer = context.approve(Question { title, detail: command.to_owned(), offers_saving }).await?;
    if answer == Answer::SaveAndAllow {
        for path in &unsaved {
            if !workspace.save(path, None).await {
                return fail(format!("Not run: {} could not be saved.", workspace.name(path)));
            }
        }
    }
    Ok(answer)
}

fn names(paths: &[PathBuf], context: &Context) -> String {
    context.workspace.names(paths, NAMES_SHOWN)
}
