//! Slash commands and completions.

mod addons;
mod cached;
mod chat;
pub(crate) mod code;
mod commit;
mod complete;
mod connect;
mod docs;
mod input;
mod memory;
mod mentions;
mod models;
pub(crate) mod own;
mod plans;
mod review;
mod sessions;
mod table;
mod tasks;
mod transfer;
mod usage;
mod voice;

use std::sync::Arc;

use emendo_locale::tr;
use emendo_protocol::{Effect, InputParams, Mode, PickOption, Selection, TurnStarted};
use emendo_store::{SessionRow, TurnRow};

use self::cached::Cached;
use self::input::Input;
use self::table::{Handler, commands};
use crate::review::MESSAGE;
use crate::session::{TITLE_CHARACTERS, text};
use crate::{Agent, Approvals, Error, Result, refuse};

/// What completions keep between keystrokes.
#[derive(Default)]
pub(crate) struct State {
    files: Cached<mentions::Listing>,
    models: Cached<Vec<emendo_local::Listed>>,
}

type Effects = Result<Vec<Effect>>;

/// One use of a command.
#[derive(Clone)]
struct Call {
    agent: Arc<Agent>,
    session: Option<String>,
    /// What follows the command's name, trimmed.
    text: String,
    selection: Option<Selection>,
    mode: Option<Mode>,
    approvals: Approvals,
}

impl Agent {
    pub(crate) async fn command(self: Arc<Self>, mut input: InputParams, approvals: Approvals) -> Effects {
        input.text = addons::spell_out(&input.text).unwrap_or(input.text);
        let (command, text) = match input::read(&input.text) {
            Input::Command(command, text) => (command, text.trim().to_owned()),
            Input::Message if input::split(&input.text).is_none() => {
                return Ok(vec![Effect::send(input.text)]);
            }
            Input::Unknown(_) | Input::Message => return blocking(move || self.other_command(input.text)).await,
        };
        if command.arguments.0.is_empty() && !text.is_empty() {
            let name = command.name;
            return refuse(tr!("/{name} takes nothing after it. Send it alone.", "/{name} 不接受参数，请单独发送。"));
        }
        let call = Call {
            agent: self,
            session: input.session_id,
            text,
            selection: input.selection,
            mode: input.mode,
            approvals,
        };
        match command.handler {
            Handler::Blocking(run) => blocking(move || run(&call)).await,
            Handler::Async(run) => run(call).await,
        }
    }

    /// A skill, a prompt file, a slip, or a message that starts with a slash.
    fn other_command(&self, text: String) -> Effects {
        let skills = self.skills();
        match (own::invoked(&skills, &text), input::read(&text)) {
            (Some((entry, _)), _) => own::runnable(entry).map(|_| ())?,
            (None, Input::Unknown(name)) => return refuse(unknown(&name, skills.iter().map(|skill| &*skill.name))),
            (None, _) => {}
        }
        Ok(vec![Effect::send(text)])
    }
}

/// Each command's name, its arguments (empty if it takes none) and its help.
pub fn slash_commands() -> impl Iterator<Item = [&'static str; 3]> {
    commands().map(|command| [command.name, command.arguments.get(), command.help.get()])
}

fn unknown<'a>(name: &str, own: impl Iterator<Item = &'a str>) -> String {
    let distance = |known: &str| if known.starts_with(name) { 0 } else { strsim::osa_distance(name, known) };
    let nearest = commands()
        .map(|command| -> &'a str { command.name })
        .chain(own)
        .map(|known| (distance(known), known))
        .min_by_key(|near| near.0);
    match nearest.filter(|(distance, _)| *distance <= name.len().div_ceil(3)) {
        Some((_, near)) => tr!(
            "There is no command /{name}. Did you mean /{near}? /help lists them.",
            "没有 /{name} 这个命令。你是想用 /{near} 吗？可用 /help 查看全部命令。"
        ),
        None => tr!(
            "There is no command /{name}. /help lists them. To send it as a message, put it in quotes.",
            "没有 /{name} 这个命令，可用 /help 查看全部命令。若要作为消息发送，请加上引号。"
        ),
    }
}

impl Call {
    /// The arguments as keywords, numbers or ids.
    fn words(&self) -> Vec<String> {
        self.text.split_whitespace().map(input::keyword).collect()
    }

    fn current(&self) -> Result<SessionRow> {
        match &self.session {
            Some(id) => self.agent.own_session(id),
            None => refuse(tr!(
                "There are no messages yet. Send one, or open a session with /sessions.",
                "还没有消息。请先发送一条，或用 /sessions 打开一个会话。"
            )),
        }
    }

    /// The one that the user has chosen.
    fn mode(&self) -> Result<Mode> {
        let latest = self.session.as_deref().map(|session| self.agent.latest_mode(session)).transpose()?.flatten();
        Ok(self.mode.or(latest).unwrap_or_default())
    }

    /// The current session, or a new one with the effect that opens it.
    fn current_or_new(&self) -> Result<(String, Option<Effect>)> {
        if self.session.is_some() {
            return Ok((self.current()?.id, None));
        }
        let session = self.agent.store.add_session(&self.agent.workspace.root())?;
        Ok((session.clone(), Some(open(session))))
    }

    /// The current session, with the user's messages in it, of which there is at least one.
    fn conversation(&self) -> Result<(SessionRow, Vec<TurnRow>)> {
        let session = self.current()?;
        let turns = self.agent.chat_turns(&session.id)?;
        if turns.is_empty() {
            return refuse(tr!("There are no messages yet.", "还没有消息。"));
        }
        Ok((session, turns))
    }
}

/// The index of a message, given by its number or by its turn's id.
fn find_message(turns: &[TurnRow], word: &str) -> Result<usize> {
    let numbered = word.parse::<usize>().ok().filter(|number| (1..=turns.len()).contains(number));
    numbered.map(|number| number - 1).or_else(|| turns.iter().position(|turn| turn.id == word)).ok_or_else(|| {
        let (word, messages) = (text::line(word, 20), emendo_locale::count(turns.len(), MESSAGE));
        let last = turns.len();
        Error::Refused(tr!(
            "There is no message {word}: this session has {messages}. Give a number from 1 to {last}.",
            "没有第 {word} 条消息：此会话共有 {messages}。请给出 1 到 {last} 之间的编号。"
        ))
    })
}

/// The latest first. Options name turns by id, which a message sent meanwhile cannot shift.
fn pick_message(title: String, turns: &[TurnRow], command: &str) -> Effect {
    let options = turns.iter().enumerate().rev().map(|(index, turn)| {
        let detail = tr!("message {}", "第 {} 条消息", index + 1);
        option(text::line(&turn.text, TITLE_CHARACTERS), detail, format!("/{command} {}", turn.id))
    });
    Effect::Pick { title, options: options.collect() }
}

fn show(text: String) -> Effect {
    Effect::Show { text }
}

/// The door sends `command` with the answer after it.
fn ask(prompt: String, command: impl Into<String>) -> Effect {
    Effect::Ask { prompt, value: String::new(), command: command.into(), secret: false }
}

fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

fn follow(TurnStarted { session_id, turn_id }: TurnStarted) -> Effect {
    Effect::Turn { session_id, turn_id }
}

/// Changes the current session, or a new one if there is none.
fn choose(call: &Call, said: String, change: impl FnOnce(&str) -> emendo_store::Result<()>) -> Effects {
    let (session, opening) = call.current_or_new()?;
    change(&session)?;
    call.agent.announce(&session)?;
    Ok(opening.into_iter().chain([show(said)]).collect())
}

fn marked(detail: impl ToString, is_current: bool) -> String {
    joined(is_current.then(|| tr!("current", "当前")).into_iter().chain([detail.to_string()]))
}

fn open(session: String) -> Effect {
    Effect::OpenSession { session_id: Some(session) }
}

fn option(label: impl ToString, detail: impl ToString, command: String) -> PickOption {
    PickOption { label: label.to_string(), detail: detail.to_string(), command }
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or(Err(Error::Panicked))
}
