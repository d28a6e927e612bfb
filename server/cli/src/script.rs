//! Slash commands as subcommands and flags. Only their result goes to standard output.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use emendo_protocol::{Effect, InputParams, PickOption, Request};

use crate::args::Start;
use crate::frame::align;
use crate::markdown::paint_markdown;
use crate::style::{self, BOLD, DIM, PLAIN, paint};
use crate::terminal::{Terminal, answer};

/// What a command's effects come to, where nobody can be asked.
#[derive(Default)]
pub struct Outcome {
    shown: String,
    options: Vec<PickOption>,
    session: Option<String>,
    file: Option<PathBuf>,
    pub has_turn: bool,
}

impl Terminal {
    /// The session that the flags ask for, with its model set. `None` leaves it to the first message to make one.
    pub async fn prepare(
        &self,
        Start { mut session, latest, model, think, agent, private }: Start,
    ) -> Result<Option<String>> {
        if latest {
            session = self.command("/resume".into(), None).await?.session;
        }
        if private {
            session = self.command("/private".into(), session).await?.session;
        }
        let (model, think) = (model.map(|name| format!("/model {name}")), think.map(|level| format!("/think {level}")));
        for command in agent.map(|name| format!("/agents {name}")).into_iter().chain(model).chain(think) {
            session = self.command(command, session).await?.session;
        }
        Ok(session)
    }

    pub async fn sessions(&self, words: &[String]) -> Result<ExitCode> {
        let outcome = self.command(format!("/sessions {}", words.join(" ")), None).await?;
        let cells = |option: &PickOption| {
            vec![paint(BOLD, argument(option)), paint(PLAIN, &option.label), paint(DIM, &option.detail)]
        };
        outcome.report(align(&outcome.options.iter().map(cells).collect::<Vec<_>>()))
    }

    pub async fn models(&self) -> Result<ExitCode> {
        let outcome = self.command("/model".into(), None).await?;
        // The other options are things to do, such as typing a name.
        let models = outcome.options.iter().filter(|option| option.label == argument(option));
        let cells = |option: &PickOption| vec![paint(BOLD, &option.label), paint(DIM, &option.detail)];
        outcome.report(align(&models.map(cells).collect::<Vec<_>>()))
    }

    pub async fn export(
        &self,
        session: Option<String>,
        format: Option<String>,
        path: Option<&Path>,
    ) -> Result<ExitCode> {
        let session = Some(self.session_or_latest(session).await?);
        let command = format!("/export {} {}", format.unwrap_or_default(), path.map(quoted).unwrap_or_default());
        self.command(command, session).await?.report_file()
    }

    pub async fn import(&self, file: &Path) -> Result<ExitCode> {
        let outcome = self.command(format!("/import {}", quoted(file)), None).await?;
        outcome.report(outcome.session.clone())
    }

    pub async fn command(&self, text: String, session: Option<String>) -> Result<Outcome> {
        let request = Request::Command(InputParams { text, session_id: session.clone(), ..InputParams::default() });
        let mut outcome = Outcome { session, ..Outcome::default() };
        for effect in answer!(Effects, self.request(request).await?).effects {
            match effect {
                Effect::Show { text } => outcome.shown += &paint_markdown(&text),
                Effect::Pick { options, .. } => outcome.options = options,
                Effect::OpenSession { session_id } => outcome.session = session_id,
                Effect::OpenFile { uri } => outcome.file = Some(emendo_workspace::named_path(&uri)?),
                Effect::Turn { .. } => outcome.has_turn = true,
                _ => {}
            }
        }
        Ok(outcome)
    }
}

impl Outcome {
    pub fn report_file(&self) -> Result<ExitCode> {
        self.report(self.file.iter().map(|file| paint(PLAIN, &file.to_string_lossy())))
    }

    fn report(&self, lines: impl IntoIterator<Item = String>) -> Result<ExitCode> {
        anstream::stderr().write_all(self.shown.as_bytes())?;
        lines.into_iter().try_for_each(|line| style::print(&(line + "\n")))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// What the option's command acts on.
fn argument(option: &PickOption) -> &str {
    option.command.split_once(' ').map_or("", |(_, argument)| argument)
}

/// So that no part of it is taken for a format or a mention.
fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.display())
}
