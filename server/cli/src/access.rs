//! Answering permission requests, and the commands for permissions, trust and keys.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Result, bail};
use emendo_protocol::{AnswerParams, Choice, KeysParams, PermissionsParams, Request, Response, Trust, TrustParams};

use crate::input::{as_choice, is_attended, read_line};
use crate::style::{self, BOLD, DIM, PLAIN, WARNING, paint};
use crate::terminal::Terminal;

/// The letter for each choice. Any other answer declines.
const LETTERS: [(&str, &str); 6] =
    [("allow", "y"), ("session", "s"), ("always", "a"), ("everything", "e"), ("decline", "n"), ("explain", "r")];

impl Terminal {
    /// `None` at the end of input, or on Ctrl+C.
    pub async fn choose(&mut self, id: String, choices: &[Choice], reminder: Option<String>) -> Option<AnswerParams> {
        let lettered: Vec<(&str, &Choice)> = choices
            .iter()
            .filter_map(|choice| Some((LETTERS.iter().find(|known| known.0 == choice.id)?.1, choice)))
            .collect();
        for (letter, choice) in &lettered {
            style::say(DIM, &format!("  {letter}) {}", choice.label));
        }
        if let Some(reminder) = reminder {
            style::say(WARNING, &reminder);
        }
        let typed = as_choice(&self.input.ask_afresh("Your answer [y/N]").await?);
        let chosen = lettered.iter().find(|(letter, _)| *letter == typed).map(|(_, choice)| choice);
        let text = match chosen.and_then(|choice| choice.prompt.as_ref()) {
            Some(prompt) => Some(self.input.ask(prompt).await?),
            None => None,
        };
        Some(AnswerParams { id, choice: chosen.map_or("decline", |choice| &choice.id).into(), text })
    }

    pub async fn permissions(&mut self, session_id: Option<String>, revoke: Vec<String>) -> Result<ExitCode> {
        self.show_items(Request::Permissions(PermissionsParams { session_id, revoke: Some(revoke) })).await
    }

    pub async fn key(&mut self, id: Option<String>, remove: bool) -> Result<ExitCode> {
        let key = match &id {
            None => None,
            Some(_) if remove => Some(String::new()),
            Some(id) => {
                let typed = if std::io::stdin().is_terminal() {
                    rpassword::prompt_password(format!("Key for {id}: "))?
                } else {
                    read_line().unwrap_or_default()
                };
                if typed.trim().is_empty() {
                    bail!("No key was given, so nothing was changed. `--remove` removes one.");
                }
                Some(typed)
            }
        };
        self.show_items(Request::Keys(KeysParams { id, key })).await
    }

    pub async fn trust(&mut self, yes: bool, revoke: bool) -> Result<ExitCode> {
        let mut trust = self.request_trust(TrustParams { trusted: revoke.then_some(false), fingerprint: None }).await?;
        if !revoke && !trust.trusted && !trust.detail.is_empty() {
            style::say(PLAIN, &trust.detail);
            if !yes && !is_attended() {
                bail!("There is no terminal to ask on. To trust these files, run `emendo trust --yes`.");
            }
            if yes || self.input.confirm("Trust this project?").await == Some(true) {
                trust = self
                    .request_trust(TrustParams { trusted: Some(true), fingerprint: Some(trust.fingerprint) })
                    .await?;
            }
        }
        style::print(&paint(PLAIN, &(trust.message + "\n")))?;
        Ok(ExitCode::SUCCESS)
    }

    async fn request_trust(&self, params: TrustParams) -> Result<Trust> {
        let Response::Trust(trust) = self.request(Request::Trust(params)).await? else {
            bail!("No answer about trust came back.")
        };
        Ok(trust)
    }

    async fn show_items(&self, request: Request) -> Result<ExitCode> {
        let Response::Items(list) = self.request(request).await? else { bail!("No list came back.") };
        style::print(&paint(PLAIN, &(list.message + "\n")))?;
        for item in list.items {
            let label = if item.label == item.id { String::new() } else { format!("{}  ", item.label) };
            style::print(&format!(
                "  {}  {}{}\n",
                paint(BOLD, &item.id),
                paint(PLAIN, &label),
                paint(DIM, &item.detail)
            ))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
