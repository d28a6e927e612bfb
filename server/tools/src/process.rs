//! `process`: a dev server, a REPL or anything else that goes on running, on a terminal of its own.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use emendo_locale::Phrase;
use emendo_permissions::{Clearance, Job};
use emendo_process::{Reading, Terminal};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use crate::command::describe;
use crate::{Context, Group, Info, Output, Tool, ToolError, fail, parse};

const MAX_PROCESSES: usize = 8;
const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
const DEFAULT_WAIT_SECONDS: f64 = 3.0;
const MAX_WAIT_SECONDS: f64 = 300.0;

pub struct Process;

/// By id. Dropping one ends it.
#[derive(Default)]
pub struct Processes(Mutex<BTreeMap<String, Arc<Running>>>);

struct Running {
    session: String,
    command: String,
    clearance: Clearance,
    terminal: Terminal,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Arguments {
    Start { command: String, wait: Option<f64> },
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
            ],
            group: Group::Shell,
            verb: Phrase("Process:", "进程："),
            writes: true,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let processes = &context.shared.processes;
        match parse(arguments)? {
            Arguments::Start { command, wait } => start(command, wait, context).await,
            Arguments::Write { id, input, wait } => {
                let running = processes.find(&id, context)?;
                context.permissions.input(&id, &running.command, &input).await?;
                let write = async {
                    running.terminal.write(&input)?;
                    read(&id, &running, wait, context).await
                };
                let (text, output) = context.covered(&running.clearance, write).await?;
                Ok(Output { text: text? + &output.text, ..output })
            }
            Arguments::Read { id, wait } => Ok(read(&id, &*processes.find(&id, context)?, wait, context).await?.into()),
            Arguments::Stop { id } => {
                let last = processes.find(&id, context)?.terminal.read(Duration::ZERO).await.text;
                processes.0.lock().remove(&id);
                Ok(format!("{last}\n(process {id} is stopped)").trim_start().to_owned().into())
            }
            Arguments::List => Ok(processes.list(context).into()),
        }
    }
}

async fn start(command: String, wait: Option<f64>, context: &Context) -> Result<Output, ToolError> {
    let processes = &context.shared.processes;
    if processes.0.lock().values().filter(|running| !running.terminal.has_ended()).count() >= MAX_PROCESSES {
        return fail(format!(
            "{MAX_PROCESSES} processes are running already. Stop one first.\n{}",
            processes.list(context)
        ));
    }
    let clearance = context.clear(&Job::Process(command.clone())).await?;
    let launch = async {
        let (folder, hidden) = (context.workspace.root(), context.config.secret_variables());
        let terminal = Terminal::start(&command, &folder, &hidden, &clearance.confinement)?;
        let running =
            Arc::new(Running { session: context.session().into(), command, clearance: clearance.clone(), terminal });
        // Never used twice, since leave to type into a process outlasts it.
        let id = format!("p{}", &emendo_store::new_id()[..6]);
        processes.0.lock().insert(id.clone(), running.clone());
        tokio::spawn(end_when_idle(Arc::downgrade(processes), id.clone()));
        read(&id, &running, wait, context).await
    };
    let (text, output) = context.covered(&clearance, launch).await?;
    Ok(Output { text: text? + &output.text, ..output })
}

async fn read(id: &str, running: &Running, wait: Option<f64>, context: &Context) -> Result<String, ToolError> {
    let wait = Duration::from_secs_f64(wait.unwrap_or(DEFAULT_WAIT_SECONDS).clamp(0.0, MAX_WAIT_SECONDS));
    let Ok(Reading { text, ending, asks_password }) = context.unless_cancelled(running.terminal.read(wait)).await
    else {
        context.shared.processes.0.lock().remove(id);
        return Err(ToolError::Interrupted(format!("Cancelled by the user, which stopped process {id}.").into()));
    };
    context.permissions.user.show_output(&context.call, &text);
    let state = match ending {
        Some(ending) => {
            context.shared.processes.0.lock().remove(id);
            format!("has ended: {}", describe(ending))
        }
        None if asks_password => "wants a password, which you cannot give; stop it, and ask the user to run it".into(),
        None => "is running".into(),
    };
    Ok(format!("{}\n(process {id} {state})\n", text.trim_end()).trim_start_matches('\n').to_owned())
}

async fn end_when_idle(processes: Weak<Processes>, id: String) {
    let mut wait = IDLE_LIMIT;
    while !wait.is_zero() {
        tokio::time::sleep(wait).await;
        let Some(processes) = processes.upgrade() else { return };
        let mut all = processes.0.lock();
        wait = all.get(&id).map_or(Duration::ZERO, |running| IDLE_LIMIT.saturating_sub(running.terminal.idle_for()));
        if wait.is_zero() {
            all.remove(&id);
        }
    }
}

impl Processes {
    pub fn stop_all(&self) {
        self.0.lock().clear();
    }

    fn find(&self, id: &str, context: &Context) -> Result<Arc<Running>, ToolError> {
        let found = self.0.lock().get(id).filter(|running| running.session == context.session()).cloned();
        found.map_or_else(
            || fail(format!("There is no process {id}: it has ended, or was idle too long.\n{}", self.list(context))),
            Ok,
        )
    }

    fn list(&self, context: &Context) -> String {
        let all = self.0.lock();
        let own = all.iter().filter(|(_, running)| running.session == context.session());
        let lines = own.map(|(id, running)| {
            format!("{id}: {}{}\n", running.command, if running.terminal.has_ended() { " (ended)" } else { "" })
        });
        Some(lines.collect::<String>())
            .filter(|lines| !lines.is_empty())
            .unwrap_or_else(|| "This session has no processes.".into())
    }
}
