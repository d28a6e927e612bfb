//! Runs requests for a user at a terminal, or for a script.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use emendo_agent::{Agent, Approvals, Events};
use emendo_protocol::{Event, EventBody, Request, Response, SessionParams, StopReason, TurnStarted};

use crate::input::{Input, is_attended};
use crate::render::Renderer;
use crate::{question, style};

pub struct Terminal {
    pub agent: Arc<Agent>,
    events: Events,
    pub input: Input,
    /// Approve without asking.
    pub yes: bool,
    pub json: bool,
    /// What is unusual about the session's approvals, for the prompt.
    pub status: String,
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
        Ok(Self { agent, events, input: Input::default(), yes: false, json: false, status: String::new() })
    }

    pub async fn request(&self, request: Request) -> Result<Response> {
        let approvals = match (self.yes, is_attended()) {
            (true, _) => Approvals::Approve,
            (false, true) => Approvals::Ask,
            (false, false) => Approvals::Decline,
        };
        Ok(self.agent.handle(request, approvals).await?)
    }

    /// Starts a turn and draws it to its end. Ctrl+C cancels it, as does a signal to end.
    pub async fn turn(&mut self, request: Request) -> Result<Finished> {
        let mut ctrl_c = std::pin::pin!(tokio::signal::ctrl_c());
        let Response::Turn(turn) = self.request(request).await? else { bail!("That request starts no turn.") };
        let cancel = Request::Cancel(SessionParams { session_id: turn.session_id.clone() });
        let (mut renderer, mut cancelled) = (Renderer::new(), false);
        loop {
            let batch = tokio::select! {
                batch = self.events.next_batch() => batch,
                () = self.input.signals.ending_or(&mut ctrl_c), if !cancelled => {
                    cancelled = true;
                    self.request(cancel.clone()).await?;
                    continue;
                }
            };
            for event in batch {
                self.show(&event, &mut renderer)?;
                match event.body {
                    EventBody::PermissionRequest { id, title, detail, choices } => {
                        let answer = self.choose(id, &choices, question::reminder(&title, &detail)).await;
                        self.request(answer.map_or_else(|| cancel.clone(), Request::Answer)).await?;
                    }
                    EventBody::PermissionStatus { text } => self.status = text,
                    EventBody::AssistantDone { stop_reason } => return Ok(Finished { turn, stop: Some(stop_reason) }),
                    EventBody::AssistantError { message } => {
                        style::say(style::ERROR, &message);
                        return Ok(Finished { turn, stop: None });
                    }
                    _ => {}
                }
            }
        }
    }

    /// Takes in the events that a request outside any turn has caused.
    pub fn catch_up(&mut self) {
        for event in self.events.waiting() {
            if let EventBody::PermissionStatus { text } = event.body {
                self.status = text;
            }
        }
    }

    fn show(&self, event: &Event, renderer: &mut Renderer) -> Result<()> {
        if self.json {
            writeln!(std::io::stdout(), "{}", serde_json::to_string(event)?)?;
        }
        if !self.json || matches!(event.body, EventBody::PermissionRequest { .. }) {
            renderer.draw(&event.body)?;
        }
        Ok(())
    }
}
