//! The interactive chat: what is sent, and which session is shown.

mod draft;
mod effects;
mod footer;
mod keyboard;
mod keys;
mod live;
mod menu;
mod sessions;

use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::{Context, Result};
use emendo_locale::{Phrase, SLASHES, tr};
use emendo_protocol::{
    Attachment, ChatParams, Event, EventBody, HistoryParams, HunkFilter, InputParams, Mode, Request, StopReason,
};

use self::draft::Draft;
use self::effects::Dialog;
use self::keyboard::Keyboard;
use self::sessions::{Session, Sessions};
use crate::args::Start;
use crate::frame::Frame;
use crate::input::{as_choice, is_attended};
use crate::piped;
use crate::style::{self, BOLD, DIM, ERROR, PLAIN, paint};
use crate::terminal::{Terminal, answer};
use crate::walk::Walk;

/// Of a session that is opened. The earlier ones would only flood the screen.
const TURNS_SHOWN: u32 = 20;
/// So many earlier messages are there for Up and Ctrl+R.
const REMEMBERED: usize = 500;

struct Chat<'a> {
    terminal: &'a mut Terminal,
    /// `None` for a terminal or a pipe that gives whole lines.
    keyboard: Option<Keyboard>,
    /// `None` until the first message.
    current: Option<String>,
    sessions: Sessions,
    mode: Mode,
    /// Each session that it starts is private.
    is_private: bool,
    draft: Draft,
    /// It takes the next line.
    dialog: Option<Dialog>,
    /// What was being typed when a dialog or a question took the input.
    set_aside: Vec<String>,
    /// Those that have come, and have not been shown yet.
    unseen: Vec<Event>,
    /// It goes with the first message.
    piped: String,
    /// By file: how many hunks await review, as far as the events have told.
    pending_hunks: HashMap<String, usize>,
}

impl Terminal {
    pub async fn chat(&mut self, start: Start) -> Result<ExitCode> {
        let piped = piped::for_chat().await?;
        let (is_private, session) = (start.private, self.prepare(start).await?);
        if is_attended() {
            self.agent.name_sessions();
            self.agent.index().start();
            self.announce_release();
        }
        let mut chat = Chat {
            terminal: self,
            keyboard: None,
            current: None,
            sessions: Sessions::default(),
            mode: Mode::Agent,
            is_private,
            draft: Draft::default(),
            dialog: None,
            set_aside: Vec::new(),
            unseen: Vec::new(),
            piped,
            pending_hunks: HashMap::new(),
        };
        let root = chat.terminal.agent.workspace().root().display().to_string();
        let greeting = tr!(
            "Emendo in {root}. /help lists the commands, and /quit leaves.",
            "Emendo 的工作区是 {root}。/help 列出命令，/quit 退出。"
        );
        style::say(DIM, &greeting);
        chat.keyboard = Keyboard::open();
        if chat.keyboard.is_some() {
            (chat.terminal.renderer.frame, chat.terminal.renderer.is_chat) = (Some(Frame::default()), true);
            chat.terminal.agent.recent_messages(REMEMBERED)?.iter().for_each(|text| chat.draft.remember(text));
        }
        if session.is_some() {
            chat.open_session(session).await?;
        }
        let outcome = match chat.keyboard {
            Some(_) => live::run(&mut chat).await.map(|()| ExitCode::SUCCESS),
            None => chat.read_lines().await,
        };
        chat.say_goodbye();
        let status = outcome?;
        Ok(if self.input.signals.is_ending { ExitCode::from(crate::INTERRUPTED) } else { status })
    }

    fn announce_release(&self) {
        let agent = self.agent.clone();
        tokio::spawn(async move {
            if let Some(notice) = emendo_release::news("terminal", agent.is_offline()).await {
                agent.notify(notice);
            }
        });
    }
}

impl Chat<'_> {
    /// Each turn runs to its end before the next line is read. A script hears if any of them failed.
    async fn read_lines(&mut self) -> Result<ExitCode> {
        let mut status = ExitCode::SUCCESS;
        loop {
            let prompt = self.prompt();
            if let Some(Dialog::Review(_)) = self.dialog {
                style::say(DIM, &Walk::keys());
            }
            let line = match self.dialog {
                Some(Dialog::Ask { secret: true, .. }) if is_attended() => {
                    rpassword::prompt_password(prompt + " ").ok()
                }
                _ => self.terminal.input.ask(&prompt).await,
            };
            let Some(line) = line.filter(|line| !is_quit(line)) else { return Ok(status) };
            if let Err(error) = self.take_line(line).await {
                style::say(ERROR, &error.to_string());
            }
            self.catch_up();
            for event in std::mem::take(&mut self.unseen) {
                self.show(&event)?;
            }
            if let Some(session) = self
                .current
                .clone()
                .filter(|_| self.session().is_some_and(|session| session.is_running || session.has_tasks))
            {
                self.terminal.follow(&session, |event| self.sessions.note(event)).await?;
            }
            let last = self.session().and_then(|session| session.latest_turn.last());
            if !is_attended() && matches!(last, Some(EventBody::AssistantError { .. })) {
                status = ExitCode::FAILURE;
            }
        }
    }

    async fn take_line(&mut self, line: String) -> Result<()> {
        let command = match self.dialog.take() {
            Some(Dialog::Review(walk)) => return self.walk_on(walk, &line).await,
            _ if line.is_empty() => return Ok(()),
            None if is_own(&line, &["hunks"]) => return self.start_walk().await,
            Some(dialog) => dialog.command(&line).with_context(|| {
                tr!(
                    "“{line}” is not one of the choices, so nothing was done.",
                    "“{line}”不是其中的选项，因此未执行任何操作。"
                )
            })?,
            None if line.starts_with(SLASHES) => line,
            None => return self.send(line, None, false).await,
        };
        let response = self.terminal.request(Request::Command(self.input(command))).await?;
        self.carry_out(answer!(Effects, response).effects, false).await
    }

    /// Through all the hunks that await review.
    async fn start_walk(&mut self) -> Result<()> {
        if let Some(walk) = self.terminal.start_walk(HunkFilter::default()).await? {
            self.begin(Dialog::Review(walk));
        }
        Ok(())
    }

    async fn walk_on(&mut self, mut walk: Walk, typed: &str) -> Result<()> {
        self.dialog = self.terminal.walk_on(&mut walk, typed).await?.then_some(Dialog::Review(walk));
        Ok(())
    }

    fn input(&self, text: String) -> InputParams {
        InputParams { text, session_id: self.current.clone(), selection: None, mode: Some(self.mode) }
    }

    fn session(&self) -> Option<&Session> {
        self.sessions.0.get(self.current.as_ref()?)
    }

    fn is_running(&self) -> bool {
        self.session().is_some_and(|session| session.is_running)
    }

    fn prompt(&self) -> String {
        if let Some(dialog) = &self.dialog {
            return dialog.prompt();
        }
        let mode = match self.mode {
            Mode::Agent => Phrase("agent", "智能体"),
            Mode::Ask => Phrase("ask", "问答"),
            Mode::Plan => Phrase("plan", "计划"),
        };
        match self.session().map(|session| &session.status).filter(|status| !status.is_empty()) {
            Some(status) => tr!("{mode} ({})>", "{mode}（{}）>", status.to_lowercase()),
            None => format!("{mode}>"),
        }
    }

    /// A message that is refused goes back in the input.
    async fn send(&mut self, text: String, images: Option<Vec<Attachment>>, steer: bool) -> Result<()> {
        let (session_id, mode, steer) = (self.current.clone(), Some(self.mode), Some(steer));
        let params = ChatParams {
            text: piped::join(text.clone(), &self.piped),
            session_id,
            mode,
            images,
            steer,
            ..ChatParams::default()
        };
        let response = self.terminal.request(Request::Chat(params)).await;
        if response.is_err() && self.keyboard.is_some() {
            self.give_back(text)?;
        }
        self.current = Some(answer!(Turn, response?).session_id);
        self.piped.clear();
        Ok(())
    }

    fn give_back(&mut self, text: String) -> Result<()> {
        if self.keyboard.is_none() {
            self.terminal.renderer.line(DIM, &tr!("Your message was: {text}", "你的消息是：{text}"))?;
        } else {
            self.set_aside.push(text);
        }
        Ok(())
    }

    fn catch_up(&mut self) {
        let events = self.terminal.events.waiting();
        self.take_in(events);
    }

    fn take_in(&mut self, events: Vec<Event>) {
        if self.keyboard.is_some() && events.iter().any(|event| matches!(event.body, EventBody::AssistantDone { .. })) {
            self.terminal.agent.index().start();
        }
        for event in &events {
            self.sessions.note(event);
            if let EventBody::ChangesUpdated(file) = &event.body {
                self.pending_hunks.insert(file.uri.clone(), file.hunks.len());
            }
        }
        self.unseen.extend(events);
    }

    fn show(&mut self, event: &Event) -> Result<()> {
        if self.current.as_ref() == Some(&event.session_id) || event.session_id.is_empty() {
            return Ok(self.terminal.renderer.draw(&event.body)?);
        }
        let (id, name) = (&event.session_id, self.sessions.of(&event.session_id).name());
        let (style, news) = match event.body {
            EventBody::AssistantDone { stop_reason: StopReason::End } => {
                (DIM, tr!("“{name}” has finished. /resume {id} shows it.", "“{name}”已完成，可用 /resume {id} 查看。"))
            }
            EventBody::AssistantDone { .. } | EventBody::AssistantError { .. } => (
                ERROR,
                tr!("“{name}” has stopped. /resume {id} shows why.", "“{name}”已停止，可用 /resume {id} 查看原因。"),
            ),
            _ => return Ok(()),
        };
        Ok(self.terminal.renderer.line(style, &news)?)
    }

    /// Shows its history, and its latest turn as far as that has come.
    async fn open_session(&mut self, id: Option<String>) -> Result<()> {
        let Some(id) = id else {
            self.current = None;
            self.terminal.renderer.leave_session()?;
            return Ok(self.terminal.renderer.write(&heading(&tr!("New session", "新会话")))?);
        };
        let request =
            Request::History(HistoryParams { session_id: id.clone(), limit: Some(TURNS_SHOWN), before: None });
        let mut history = answer!(History, self.terminal.request(request).await?);
        if self.current.as_ref() != Some(&id) {
            self.mode = history.mode.unwrap_or(self.mode);
        }
        self.catch_up();
        // What they would draw is part of the history or of the latest turn.
        let is_question = |body: &EventBody| {
            matches!(
                body,
                EventBody::PermissionRequest { .. } | EventBody::Question { .. } | EventBody::PermissionResolved { .. }
            )
        };
        self.unseen.retain(|event| event.session_id != id || is_question(&event.body));

        let (session, renderer) = (self.sessions.of(&id), &mut self.terminal.renderer);
        let is_latest = history.turns.pop_if(|turn| Some(&*turn.turn_id) == session.latest_turn_id()).is_some();
        let replayed = if is_latest || session.is_running { &session.latest_turn[..] } else { &[] };
        renderer.leave_session()?;
        if !history.turns.is_empty() || !replayed.is_empty() {
            renderer.write(&heading(if history.session.title.is_empty() { &id } else { &history.session.title }))?;
        }
        let skipped = history.earlier;
        if skipped > 0 {
            renderer.line(
                DIM,
                &tr!("Earlier turns: {skipped}. /export has them.", "更早的 {skipped} 轮可用 /export 查看。"),
            )?;
        }
        for turn in &history.turns {
            renderer.message(&turn.text)?;
            turn.events.iter().try_for_each(|event| renderer.draw(event))?;
        }
        renderer.info = history.session.clone();
        replayed.iter().try_for_each(|event| renderer.draw(event))?;
        renderer.take_up(history.plan, history.tasks)?;
        (session.title, renderer.info) = (history.session.title.clone(), history.session);
        self.current = Some(id);
        Ok(())
    }

    /// Whatever was typed and not sent stays on the screen.
    fn say_goodbye(&mut self) {
        self.keyboard = None;
        self.catch_up();
        if matches!(self.dialog, Some(Dialog::Ask { secret: true, .. })) {
            self.draft.take_all();
        }
        let mut unsent = [std::mem::take(&mut self.set_aside), self.draft.take_all()].concat();
        for (_, session) in self.sessions.0.drain() {
            unsent.extend(session.returned.into_iter().chain(session.waiting.into_iter().map(|waiting| waiting.text)));
        }
        for text in unsent.iter().filter(|text| !text.trim().is_empty()) {
            style::say(PLAIN, &tr!("Not sent: {text}", "未发送：{text}"));
        }
        if let Some(session) = &self.current {
            style::say(DIM, &tr!("To go on: emendo --session {session}", "继续此会话：emendo --session {session}"));
        }
    }
}

fn is_quit(line: &str) -> bool {
    is_own(line, &["quit", "exit"])
}

/// Whether the line is one of these commands, which only the terminal has.
fn is_own(line: &str, names: &[&str]) -> bool {
    line.strip_prefix(SLASHES).is_some_and(|name| names.contains(&&*as_choice(name)))
}

fn heading(title: &str) -> String {
    format!("\n{}\n", paint(BOLD, &format!("{0} {title} {0}", crate::screen::mark("──", "--"))))
}
