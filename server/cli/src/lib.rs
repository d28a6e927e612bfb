//! Emendo in the terminal.

mod access;
mod args;
mod chat;
mod demo;
mod diff;
mod docs;
mod doctor;
mod edit;
mod explore;
mod flow;
mod frame;
mod input;
mod markdown;
mod piped;
mod plan;
mod question;
mod render;
mod review;
mod screen;
mod script;
mod setup;
mod style;
mod terminal;
mod thought;
mod usage;
mod walk;
mod work;

use std::process::ExitCode;

use emendo_locale::tr;
use emendo_protocol::{Attachment, ChatParams, HunkFilter, RedoParams, Request};

pub use args::{Arguments, Command};

use crate::args::Start;
use crate::terminal::Terminal;

/// The usual status of a program stopped with Ctrl+C.
const INTERRUPTED: u8 = 130;

/// Runs any command but `lsp` and `acp`, which are other doors.
pub async fn run(Arguments { command, start, offline, plain }: Arguments) -> ExitCode {
    if plain {
        screen::keep_plain();
    }
    let outcome = match command {
        Some(_) if start != Start::default() => Err(anyhow::anyhow!(tr!(
            "Put --session, --continue, --model, --think, --agent and --private after the command.",
            "请把 --session、--continue、--model、--think、--agent 和 --private 放在命令之后。"
        ))),
        Some(Command::Help { command }) => usage::help(command),
        Some(Command::Serve(options)) => emendo_http::serve(options, offline).await.map(|()| ExitCode::SUCCESS),
        Some(Command::Host { yes }) => emendo_http::host(yes, offline).await.map(|()| ExitCode::SUCCESS),
        Some(Command::Completions { shell }) => usage::completions(shell),
        Some(Command::Doctor) => doctor::run(offline).await,
        Some(Command::Setup(arguments)) => setup::run(arguments).await,
        Some(Command::Demo { yes }) => demo::run(yes).await,
        command => in_workspace(command, start, offline).await,
    };
    outcome.unwrap_or_else(|error| {
        style::say(style::ERROR, &error.to_string());
        ExitCode::FAILURE
    })
}

async fn in_workspace(command: Option<Command>, start: Start, offline: bool) -> anyhow::Result<ExitCode> {
    let mut terminal = Terminal::open(std::env::current_dir()?, offline)?;
    let outcome = match command {
        Some(Command::Run { mode, yes, json, stdin, image, start, prompt }) => {
            let attach = |path: &std::path::PathBuf| Attachment { path: path.to_string_lossy().into(), data: None };
            let params = ChatParams {
                text: piped::append_to(prompt.join(" "), stdin).await?,
                session_id: terminal.prepare(start).await?,
                images: Some(image.iter().map(attach).collect()),
                mode: Some(mode.into()),
                ..ChatParams::default()
            };
            (terminal.yes, terminal.json) = (yes, json);
            terminal.run(params).await
        }
        Some(Command::Edit { yes, place, instruction }) => {
            terminal.yes = yes;
            terminal.edit(&place, instruction.join(" ")).await
        }
        Some(Command::Apply { block: Some(file), yes, .. }) => {
            terminal.yes = yes;
            terminal.apply_block(&file).await
        }
        Some(Command::Changes(hunks)) => {
            terminal.show_changes(terminal.filter(hunks).await?).await.map(|_| ExitCode::SUCCESS)
        }
        Some(Command::Review(hunks)) => {
            let filter = terminal.filter(hunks).await?;
            terminal.review_each(filter).await
        }
        Some(Command::Keep(hunks)) => terminal.review(Request::Keep(terminal.filter(hunks).await?)).await,
        Some(Command::Apply { hunks, .. }) => terminal.review(review::apply(terminal.filter(hunks).await?)).await,
        Some(Command::Undo { hunks, all }) => {
            let filter = terminal.filter(hunks).await?;
            let last_turn = Some(!all && filter == HunkFilter::default());
            terminal.review(Request::Undo(HunkFilter { last_turn, ..filter })).await
        }
        Some(Command::Redo) => terminal.review(Request::Redo(RedoParams::default())).await,
        Some(Command::Permissions { revoke, session }) => terminal.permissions(session, revoke).await,
        Some(Command::Trust { yes, revoke }) => terminal.trust(yes, revoke).await,
        Some(Command::Key { id, remove }) => terminal.key(id, remove).await,
        Some(Command::Sessions { words }) => terminal.sessions(&words).await,
        Some(Command::Export { session, format, path }) => terminal.export(session, format, path.as_deref()).await,
        Some(Command::Import { file }) => terminal.import(&file).await,
        Some(Command::Plan(arguments)) => terminal.plan(arguments).await,
        Some(Command::Explore(command)) => explore::run(&mut terminal, command).await,
        Some(Command::Docs(command)) => docs::run(&mut terminal, command).await,
        Some(Command::Models) => terminal.models().await,
        _ => terminal.chat(start).await,
    };
    terminal.agent.stop().await;
    outcome
}
