//! Runs requests for a user at a terminal, or for a script.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use emendo_agent::{Agent, Approvals, Events};
use emendo_locale::tr;
use emendo_protocol::{
    ChatParams, Event, EventBody, PlanStatus, Request, Response, SessionParams, StopReason, TurnStarted,
};
use futures::future::OptionFuture;
use tokio::time::sleep_until;

use crate::frame::Frame;
use crate::input::{Input, is_attended};
use crate::question::Question;
use crate::render::Renderer;
use crate::screen;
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
        status(self.stop)
    }
}

pub fn status(stop: Option<StopReason>) -> ExitCode {
    match stop {
        Some(StopReason::End) => ExitCode::SUCCESS,
        Some(StopReason::Cancelled) => ExitCode::from(crate::INTERRUPTED),
        Some(StopReason::Limit) | None => ExitCode::FAILURE,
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

    /// `emendo run`.
    pub async fn run(&mut self, params: ChatParams) -> Result<ExitCode> {
        let finished = self.turn(Request::Chat(params)).await?;
        if self.renderer.work.plan.as_ref().is_some_and(|plan| plan.status == PlanStatus::Proposed) {
            let command = format!("emendo plan run --session {}", finished.turn.session_id);
            style::say(DIM, &tr!("To run it: {command}", "运行此计划：{command}"));
        }
        Ok(finished.status())
    }

    /// Draws the running turn to its end, and then its tasks and the turns that they wake.
    /// Ctrl+C cancels it all, as does a signal to end. `None` after an error.
    pub async fn follow(&mut self, session: &str, note: impl FnMut(&Event)) -> Result<Option<StopReason>> {
        self.open_frame();
        let stop = self.draw_to_end(session, note).await;
        self.renderer.close_frame()?;
        stop
    }

    fn open_frame(&mut self) {
        self.renderer.frame = (!self.json && screen::is_full()).then(Frame::default);
    }

    async fn draw_to_end(&mut self, session: &str, mut note: impl FnMut(&Event)) -> Result<Option<StopReason>> {
        let (mut ctrl_c, mut cancelled) = (std::pin::pin!(tokio::signal::ctrl_c()), false);
        let (mut stop, mut is_settled) = (Some(StopReason::End), false);
        while !is_settled {
            let batch = tokio::select! {
                // Signals are caught before anything shows.
                biased;
                () = self.input.signals.ending_or(&mut ctrl_c), if !cancelled => {
                    (cancelled, stop) = (true, Some(StopReason::Cancelled));
                    self.cancel(session).await?;
                    continue;
                }
                batch = self.events.next_batch() => batch,
                Some(()) = OptionFuture::from(self.renderer.next_tick().map(sleep_until)) => Vec::new(),
                () = self.agent.settled(session) => {
                    is_settled = true;
                    self.events.waiting()
                }
            };
            for event in batch {
                note(&event);
                self.show(&event)?;
                match event.body {
                    EventBody::AssistantDone { stop_reason } => stop = Some(stop_reason),
                    EventBody::AssistantError { .. } => stop = None,
                    body => {
                        let Some(question) = Question::of(body).filter(|_| !cancelled) else { continue };
                        self.renderer.close_frame()?;
                        let answer = self.choose(&question).await?;
                        self.open_frame();
                        match answer {
                            // Its task may have been cancelled meanwhile.
                            Some(answer) => drop(self.request(answer).await),
                            None => self.cancel(session).await?,
                        }
                        continue;
                    }
                }
                if stop != Some(StopReason::End) {
                    // With no turn running, this cancels the tasks.
                    self.cancel(session).await?;
                }
            }
            self.renderer.redraw()?;
        }
        Ok(stop)
    }

    fn show(&mut self, event: &Event) -> Result<()> {
        // Indexing belongs to no session, and a script has no use for it.
        if event.session_id.is_empty() {
            return Ok(());
        } else if self.json {
            writeln!(std::io::stdout(), "{}", serde_json::to_string(event)?)?;
        }
        if !self.json || matches!(event.body, EventBody::AssistantError { .. }) {
            self.renderer.draw(&event.body)?;
        }
        Ok(())
    }

    /// Any answer but a letter declines a permission request. `None` at the end of input, or on Ctrl+C.
    async fn choose(&mut self, question: &Question) -> Result<Option<Request>> {
        self.renderer.write(&question.painted())?;
        style::say(DIM, &question.menu());
        question.reminder().inspect(|reminder| style::say(WARNING, reminder));
        let Some(typed) = self.input.ask_afresh(question.prompt()).await else { return Ok(None) };
        if let Some(answer) = question.in_own_words(&typed) {
            return Ok(Some(Request::Answer(answer)));
        }
        let choice = question.chosen(&typed);
        let text = match choice.and_then(|choice| choice.prompt.as_ref()) {
            Some(prompt) => self.input.ask(prompt).await.map(Some),
            None => Some(None),
        };
        Ok(text.map(|text| Request::Answer(question.answer(choice, text))))
    }
}
