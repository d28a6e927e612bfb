//! Emendo in the terminal.

mod access;
mod args;
mod chat;
mod console;
mod doctor;
mod edit;
mod editor;
mod input;
mod piped;
mod question;
mod render;
mod review;
mod setup;
mod signals;
mod style;
mod terminal;

use std::process::ExitCode;

use emendo_protocol::{ChatParams, HunkFilter, RedoParams, Request};

pub use args::{Arguments, Command};

use crate::terminal::Terminal;

/// The usual status of a program stopped with Ctrl+C.
const INTERRUPTED: u8 = 130;

/// Runs any command but `lsp`, which is another door.
pub async fn run(Arguments { command, session, offline }: Arguments) -> ExitCode {
    let outcome = match command {
        Some(_) if session.is_some() => Err(anyhow::anyhow!("Put --session after the command.")),
        Some(Command::Doctor) => doctor::run().await,
        Some(Command::Setup(arguments)) => setup::run(arguments).await,
        Some(Command::Demo { yes }) => edit::demo(yes).await,
        command => in_workspace(command, session, offline).await,
    };
    outcome.unwrap_or_else(|error| {
        style::say(style::ERROR, &error.to_string());
        ExitCode::FAILURE
    })
}

async fn in_workspace(command: Option<Command>, session: Option<String>, offline: bool) -> anyhow::Result<ExitCode> {
    let mut terminal = Terminal::open(std::env::current_dir()?, offline)?;
    let outcome = match command {
        Some(Command::Run { mode, yes, json, stdin, session, prompt }) => {
            let params = ChatParams {
                text: piped::append_to(prompt.join(" "), stdin).await?,
                session_id: session,
                mode: Some(mode.into()),
                ..ChatParams::default()
            };
            (terminal.yes, terminal.json) = (yes, json);
            terminal.turn(Request::Chat(params)).await.map(|turn| turn.status())
        }
        Some(Command::Edit { yes, place, instruction }) => {
            terminal.yes = yes;
            terminal.edit(&place, instruction.join(" ")).await
        }
        Some(Command::Apply { block: Some(file), yes, .. }) => {
            terminal.yes = yes;
            terminal.apply_block(&file).await
        }
        Some(Command::Changes(hunks)) => terminal.show_changes(terminal.filter(hunks)).await.map(|_| ExitCode::SUCCESS),
        Some(Command::Keep(hunks)) => terminal.review(Request::Keep(terminal.filter(hunks))).await,
        Some(Command::Apply { hunks, .. }) => terminal.review(review::apply(terminal.filter(hunks))).await,
        Some(Command::Undo { hunks, all }) => {
            let filter = terminal.filter(hunks);
            let last_turn = Some(!all && filter == HunkFilter::default());
            terminal.review(Request::Undo(HunkFilter { last_turn, ..filter })).await
        }
        Some(Command::Redo) => terminal.review(Request::Redo(RedoParams::default())).await,
        Some(Command::Permissions { revoke, session }) => terminal.permissions(session, revoke).await,
        Some(Command::Trust { yes, revoke }) => terminal.trust(yes, revoke).await,
        Some(Command::Key { id, remove }) => terminal.key(id, remove).await,
        _ => terminal.chat(session).await,
    };
    terminal.agent.stop().await;
    outcome
}
