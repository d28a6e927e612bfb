//! Completing commands and their arguments.

use std::sync::Arc;
use std::time::Duration;

use emendo_config::Config;
use emendo_locale::{SLASHES, narrow};
use emendo_protocol::{Completion, Completions, InputParams};
use frizbee::{CaseMatching, Match, Matcher};

use super::input::{self, Input};
use super::table::{self, Completes};
use super::{Call, blocking, mentions, models, sessions, tasks};
use crate::session::export::FORMATS;
use crate::{Agent, Approvals, Result};

pub(super) const OFFERED: usize = 50;
/// No name that is being typed is longer.
const MAX_TYPED_BYTES: usize = 300;
const MODELS_FRESH_FOR: Duration = Duration::from_secs(300);
const MODELS_PATIENCE: Duration = Duration::from_millis(150);

impl Agent {
    pub(crate) async fn complete(
        self: Arc<Self>,
        InputParams { text, session_id, selection, mode }: InputParams,
    ) -> Result<Completions> {
        if let Some(prompts) =
            super::addons::complete_prompt(&self, &text, session_id.as_deref().unwrap_or_default()).await
        {
            return Ok(prompts);
        }
        if let Some(name) = text.trim_start().strip_prefix(SLASHES).filter(|name| is_name(name)) {
            let (agent, name) = (self.clone(), input::keyword(name));
            let items = blocking(move || Ok(commands(&agent, &name))).await?;
            if !items.is_empty() || matches!(input::split(&text), Some((_, ""))) {
                return Ok(Completions { replaces: text.trim_start().to_owned(), items });
            }
        }
        let (completes, typed) = match input::read(&text) {
            Input::Command(command, rest) => (command.completes, rest.trim_start()),
            _ => (Completes::Mentions, ""),
        };
        let word = input::keyword(typed);
        let items = match completes {
            _ if typed.contains(char::is_whitespace) => return Ok(mentions::complete(&self, &text).await),
            Completes::Mentions => return Ok(mentions::complete(&self, &text).await),
            Completes::Efforts => ranked(&word, models::efforts().map(|(word, meaning)| item(word, meaning)).collect()),
            Completes::Formats => ranked(&word, FORMATS.iter().map(|format| item(format.name, format.about)).collect()),
            Completes::Agents => {
                let personas = blocking(move || Ok(self.personas().usable)).await?;
                let named = personas.iter().map(|persona| item(&persona.name, &persona.description));
                ranked(&word, named.chain([item(tasks::AUTOMATIC, tasks::ROUTED)]).collect())
            }
            Completes::Models => {
                let list = async { Some(emendo_local::models(&Config::load().ok()?).await.0) };
                let listed = self.slash.models.get(MODELS_FRESH_FOR, MODELS_PATIENCE, list).await.unwrap_or_default();
                ranked(&word, listed.iter().map(|model| item(&model.name, &model.detail)).collect())
            }
            Completes::Sessions => {
                let call = Call {
                    agent: self,
                    session: session_id,
                    text: typed.to_owned(),
                    selection,
                    mode,
                    approvals: Approvals::Decline,
                };
                blocking(move || sessions_for(&call)).await?
            }
        };
        Ok(Completions { replaces: typed.to_owned(), items })
    }
}

fn is_name(text: &str) -> bool {
    text.chars().map(narrow).all(|c| c.is_alphanumeric() || "-_:.".contains(c))
}

fn commands(agent: &Agent, typed: &str) -> Vec<Completion> {
    let mut items: Vec<Completion> =
        table::commands().map(|command| item(&format!("/{}", command.name), command.help)).collect();
    items.extend(agent.own_commands().iter().map(|[name, _, help]| item(&format!("/{name}"), help)));
    if !typed.is_empty() {
        items = ranked(&format!("/{typed}"), items);
    }
    items
}

/// Recent sessions whose id starts so, and then those that say it.
fn sessions_for(call: &Call) -> Result<Vec<Completion>> {
    let mut found = sessions::find(call, "", OFFERED)?;
    found.retain(|session| session.id.starts_with(&call.text));
    let mut saying = sessions::find(call, &call.text, OFFERED)?;
    saying.retain(|session| !found.iter().any(|known| known.id == session.id));
    let items = found.into_iter().chain(saying).take(OFFERED).map(|session| {
        let option = sessions::describe(call, &session, "");
        Completion { label: option.label, detail: option.detail, insert: session.id }
    });
    Ok(items.collect())
}

fn item(word: &str, detail: impl ToString) -> Completion {
    Completion { label: word.into(), detail: detail.to_string(), insert: word.into() }
}

pub(super) fn ranked(typed: &str, items: Vec<Completion>) -> Vec<Completion> {
    let labels: Vec<&str> = items.iter().map(|item| item.label.as_str()).collect();
    matches(typed, &labels).iter().take(OFFERED).map(|found| items[found.index as usize].clone()).collect()
}

/// The best first, and equals in their order.
pub(super) fn matches(typed: &str, names: &[impl AsRef<str>]) -> Vec<Match> {
    if typed.len() > MAX_TYPED_BYTES {
        return Vec::new();
    }
    // The matcher is compiled anew for each type of name, at megabytes a time, so it is given only one.
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    Matcher::new(typed, &frizbee::Config::default().casing(CaseMatching::Ignore)).match_list(&names)
}
