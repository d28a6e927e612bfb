//! `process`: a dev server, a REPL or anything else that goes on running, on a terminal of its own.

mod running;

use std::time::{Duration, Instant};

use emendo_locale::{Phrase, tr};
use emendo_permissions::{Clearance, Job};
use emendo_process::{Confinement, Ending, Reading, Terminal, shows_denial};
pub use running::Processes;
use running::Running;
use serde::Deserialize;
use serde_json::Value;

use crate::command::{cannot_confine, describe, second_try, stays_stopped};
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, fail, parse};

const MAX_PROCESSES: usize = 8;
const DEFAULT_WAIT_SECONDS: f64 = 3.0;
const MAX_WAIT_SECONDS: f64 = 300.0;

pub struct Process;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Arguments {
    Start { command: String, wait: Option<f64>, outside: Option<bool> },
    Write { id: String, input: String, wait: Option<f64> },
    Read { id: String, wait: Option<f64> },
    Stop { id: String },
    List,
}

#[async_trait::async_trait]
impl Tool for Process {
    fn info(&self) -> &'static Info {
        &Info {
            name: "process",
            description: "A long-lived or interactive process (dev server, watcher, REPL) in the background, on a terminal.",
            parameters: &[
                ("action", "string", "start, write, read, stop or list"),
                ("command?", "string", "to start"),
                ("id?", "string", ""),
                ("input?", "string", "to write; end a line with \\n"),
                ("wait?", "integer", "seconds to wait for output"),
                ("outside?", "boolean", "start it outside the sandbox, for a server that must be reached"),
            ],
            group: Group::Shell,
            verb: Phrase("Process:", "进程："),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let processes = &context.shared.processes;
        match parse(arguments)? {
            Arguments::Start { command, wait, outside } => start(command, wait, outside == Some(true), context).await,
            Arguments::Write { id, input, wait } => {
                let running = processes.find(&id, context)?;
                context.permissions.input(&id, &running.command, &running.clearance, &input).await?;
                let write = async {
                    running.terminal.write(&input)?;
                    read(&id, &running, wait, context).await
                };
                let (text, output) = context.covered(&input, &running.clearance, write).await?;
                Ok(Output { text: text? + &output.text, ..output })
            }
            Arguments::Read { id, wait } => Ok(read(&id, &*processes.find(&id, context)?, wait, context).await?.into()),
            Arguments::Stop { id } => {
                let running = processes.find(&id, context)?;
                let last = running.terminal.read(Duration::ZERO).await.text;
                let note = processes.end(&id).await;
                Ok(format!("{last}\n{note}(process {id} is stopped)").trim_start().to_owned().into())
            }
            Arguments::List => Ok(processes.list(context).into()),
        }
    }
}

async fn start(command: String, wait: Option<f64>, outside: bool, context: &Context) -> Result<Output, ToolError> {
    let processes = &context.shared.processes;
    if processes.count_running() >= MAX_PROCESSES {
        return fail(format!(
            "{MAX_PROCESSES} processes are running already. Stop one first.\n{}",
            processes.list(context)
        ));
    }
    let job = Job::Process(command.clone());
    let clearance = if outside { context.clear_without_auto(&job).await? } else { context.clear(&job).await? };
    let (mut output, was_stopped) = launch(&command, clearance, wait, context).await?;
    if was_stopped {
        match context.permissions.command_outside_sandbox(&job).await {
            Ok(outside) => output = second_try(output, launch(&command, outside, wait, context).await?.0),
            Err(denied) => output.text += &stays_stopped(&denied),
        }
    }
    Ok(output)
}

/// Also returns whether the `auto` sandbox seems to have stopped it.
async fn launch(
    command: &str,
    clearance: Clearance,
    wait: Option<f64>,
    context: &Context,
) -> Result<(Output, bool), ToolError> {
    let confinement = &clearance.confinement;
    let start = async {
        let (permissions, watched) = (context.permissions.clone(), confinement.clone());
        let tripwire = tokio::task::spawn_blocking(move || permissions.tripwire(&watched)).await?;
        let (folder, hidden) = (context.workspace.root(), context.config.secret_variables());
        let terminal = match Terminal::start(command, &folder, &hidden, confinement) {
            Err(error) if cannot_confine(&error, &clearance) => return Ok(Err(error)),
            terminal => terminal?,
        };
        let running = Running::new(context.session(), command, clearance.clone(), terminal, tripwire);
        let id = context.shared.processes.add(running.clone());
        Ok::<_, ToolError>(Ok(report(&id, first_reading(&running, patience(wait)), context).await?))
    };
    let (started, mut output) = context.covered(command, &clearance, start).await?;
    let Reading { text, ending, .. } = match started? {
        Ok(reading) => reading,
        Err(error) => return Ok((format!("(Not run: {error})\n").into(), true)),
    };
    let is_auto = matches!(confinement, Confinement::Workspace { .. });
    let was_stopped = is_auto && ending.is_some_and(|it| it != Ending::Exited(0)) && shows_denial(&text, confinement);
    output.text.insert_str(0, &text);
    if ending.is_none() && clearance.writes && !confinement.can_be_reached() {
        output.remark = Some(tr!("in a sandbox, where nothing can connect to it", "在沙箱中运行，外部无法连接"));
        output.text += "(It runs in a sandbox: no browser, fetch or other command can connect to it. ";
        output.text += if context.permissions.settings.network {
            "For a server, stop it and start it with outside: true, which asks the user.)\n"
        } else {
            "The user has switched the network off, so start a server and its client in one command.)\n"
        };
    }
    Ok((output, was_stopped))
}

fn patience(wait: Option<f64>) -> Duration {
    Duration::from_secs_f64(wait.unwrap_or(DEFAULT_WAIT_SECONDS).clamp(0.0, MAX_WAIT_SECONDS))
}

/// A process that the `auto` sandbox has refused something gets the rest of the wait to give up.
async fn first_reading(running: &Running, wait: Duration) -> Reading {
    let (deadline, confinement) = (Instant::now() + wait, &running.clearance.confinement);
    let mut reading = running.terminal.read(wait).await;
    let was_refused = matches!(confinement, Confinement::Workspace { .. }) && shows_denial(&reading.text, confinement);
    while was_refused && !running.terminal.has_ended() && Instant::now() < deadline {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    if was_refused {
        let more = running.terminal.read(Duration::ZERO).await;
        reading = Reading { text: reading.text + &more.text, ..more };
    }
    reading
}

async fn read(id: &str, running: &Running, wait: Option<f64>, context: &Context) -> Result<String, ToolError> {
    Ok(report(id, running.terminal.read(patience(wait)), context).await?.text)
}

/// Shows the reading to the user, and words its text for the model.
async fn report(id: &str, reading: impl Future<Output = Reading>, context: &Context) -> Result<Reading, ToolError> {
    let processes = &context.shared.processes;
    let Ok(reading) = context.unless_cancelled(reading).await else {
        processes.end(id).await;
        return Err(ToolError::Interrupted(
            Output::from(format!("Cancelled by the user, which stopped process {id}.")).into(),
        ));
    };
    let text = &reading.text;
    context.permissions.user.show_output(&context.call, text);
    let (note, state) = match reading.ending {
        Some(ending) => (processes.end(id).await, format!("has ended: {}", describe(ending))),
        None if reading.asks_password => {
            (String::new(), "wants a password, which you cannot give; stop it, and ask the user to run it".into())
        }
        None => (String::new(), "is running".into()),
    };
    let text = format!("{}\n{note}(process {id} {state})\n", text.trim_end()).trim_start_matches('\n').to_owned();
    Ok(Reading { text, ..reading })
}
