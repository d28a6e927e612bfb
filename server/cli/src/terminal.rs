//! Runs requests for a user at a terminal, or for a script.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use emendo_agent::{Agent, Approvals, Events};
use emendo_protocol::{Event, EventBody, Request, Response, SessionParams, StopReason, TurnStarted};

use crate::input::{Input, is_attended};
use crate::question::{self, Question};
use crate::render::Renderer;
use crate::style::{self, DIM, WARNING};

/// What is inside the answer, which has the one kind that its request gets.
macro_rules! answer {
    ($kind:ident, $response:expr) => {
        match $response {
            emendo_protocol::Response::$kind(answer) => answer,
            other => unreachable!("{other:?} is not {}", stringify!($kind)),
        }
    };
}
pub(crate) use answer;

pub struct Terminal {
    pub agent: Arc<Agent>,
    pub events: Events,
    pub input: Input,
    pub renderer: Renderer,
    /// Approve without asking.
    pub yes: bool,
    pub json: bool,
}

pub struct Finished {
    pub turn: TurnStarted,
    /// `None` after an error, which has been shown.
    pub stop: Option<StopReason>,
}

impl Finished {
    pub fn status(&self) -> ExitCode {
        match self.stop {
            Some(StopReason::End) => ExitCode::SUCCESS,
            Some(StopReason::Cancelled) => ExitCode::from(crate::INTERRUPTED),
            Some(StopReason::Limit) | None => ExitCode::FAILURE,
        }
    }
}

impl Terminal {
    pub fn open(folder: PathBuf, offline: bool) -> Result<Self> {
        let (agent, events) = Agent::start(&[folder], offline)?;
        Ok(Self { agent, events, input: Input::default(), renderer: Renderer::new(), yes: false, json: false })
    }

    pub fn request(&self, request: Request) -> impl Future<Output = Result<Response>> + use<> {
        let approvals = match (self.yes, is_attended()) {
            (true, _) => Approvals::Approve,
            (false, true) => Approvals::Ask,
            (false, false) => Approvals::Decline,
        };
        let answer = self.agent.handle(request, approvals);
        async { Ok(answer.await?) }
    }

    pub async fn cancel(&self, session: &str) -> Result<()> {
        self.request(Request::Cancel(SessionParams { session_id: session.into() })).await.map(drop)
    }

    /// Starts a turn and draws it to its end.
    pub async fn turn(&mut self, request: Request) -> Result<Finished> {
        let turn = answer!(Turn, self.request(request).await?);
        let stop = self.follow(&turn.session_id, |_| {}).await?;
        Ok(Finished { turn, stop })
    }

    /// Draws the running turn to its end. Ctrl+C cancels it, as does a signal to end. `None` after an error.
    pub async fn follow(&mut self, session: &str, mut note: impl FnMut(&Event)) -> Result<Option<StopReason>> {
        let (mut ctrl_c, mut cancelled) = (std::pin::pin!(tokio::signal::ctrl_c()), false);
        loop {
            let batch = tokio::select! {
                // Signals are caught before anything shows.
                biased;
                () = self.input.signals.ending_or(&mut ctrl_c), if !cancelled => {
                    cancelled = true;
                    self.cancel(session).await?;
                    continue;
                }
                batch = self.events.next_batch() => batch,
            };
            let mut stop = None;
            for event in batch {
                note(&event);
                self.show(&event)?;
                match event.body {
                    EventBody::PermissionRequest { id, title, detail, choices } => {
                        match self.choose(&Question { id, title, detail, choices }).await? {
                            Some(answer) => drop(self.request(answer).await?),
                            None => self.cancel(session).await?,
                        }
                    }
                    EventBody::AssistantDone { stop_reason } => stop = Some(Some(stop_reason)),
                    EventBody::AssistantError { .. } => stop = Some(None),
                    _ => {}
                }
            }
            if let Some(stop) = stop {
                return Ok(stop);
            }
        }
    }

    fn show(&mut self, event: &Event) -> Result<()> {
        if self.json {
            writeln!(std::io::stdout(), "{}", serde_json::to_string(event)?)?;
        }
        if !self.json || matches!(event.body, EventBody::AssistantError { .. }) {
            self.renderer.draw(&event.body)?;
        }
        Ok(())
    }

    /// Any answer but a letter declines. `None` at the end of input, or on Ctrl+C.
    async fn choose(&mut self, question: &Question) -> Result<Option<Request>> {
        self.renderer.write(&question.painted())?;
        style::say(DIM, &question.menu());
        question.reminder().inspect(|reminder| style::say(WARNING, reminder));
        let Some(typed) = self.input.ask_afresh(question::PROMPT.get()).await else { return Ok(None) };
        let choice = question.chosen(&typed);
        let text = match choice.and_then(|choice| choice.prompt.as_ref()) {
            Some(prompt) => self.input.ask(prompt).await.map(Some),
            None => Some(None),
        };
        Ok(text.map(|text| Request::Answer(question.answer(choice, text))))
    }
}
