//! `/mcp prompt SERVER NAME argument=value...`, or `/mcp__SERVER__NAME` for short.

use std::sync::Arc;
use std::time::Duration;

use emendo_locale::{SLASHES, tr};
use emendo_mcp::{PREFIX, Prompt, Server, State};
use emendo_protocol::{Completion, Completions, Effect};
use emendo_tools::Addons;
use serde_json::{Map, Value};

use super::{DETAIL_CHARACTERS, Manager, ask, joined};
use crate::session::text::line;
use crate::slash::{Effects, complete, option};
use crate::{Agent, refuse};

const COMPLETION_PATIENCE: Duration = Duration::from_millis(300);

/// The long form of a prompt's command, if `text` is one.
pub(in crate::slash) fn spell_out(text: &str) -> Option<String> {
    let named = text.trim_start().strip_prefix(SLASHES)?.strip_prefix(PREFIX)?;
    let (name, rest) = super::word(named);
    Some(format!("/mcp prompt {} {rest}", name.replacen("__", " ", 1)))
}

/// `None` unless such a command is being typed. It starts no server: one that is not running is a single entry.
pub(in crate::slash) async fn complete_prompt(agent: &Arc<Agent>, text: &str, session: &str) -> Option<Completions> {
    let text = text.trim_start();
    let typed =
        text.strip_prefix(SLASHES).filter(|typed| typed.starts_with("mcp_") && !typed.contains(char::is_whitespace))?;
    let addons = Addons::read(&agent.addon_settings().ok()?, &agent.workspace.root(), &agent.tools, session);
    let item = |name: String, detail: String| Completion { label: name.clone(), detail, insert: name };
    let of_server = |server: Arc<Server>| async move {
        let start = format!("/{PREFIX}{}", server.name());
        if server.state() == State::Running
            && let Ok(Ok(prompts)) = tokio::time::timeout(COMPLETION_PATIENCE, server.prompts()).await
        {
            let offer = |prompt: &Prompt| {
                item(format!("{start}__{}", prompt.name), line(&prompt.description, DETAIL_CHARACTERS))
            };
            return prompts.iter().map(offer).collect();
        }
        vec![item(start, tr!("Lists this server's prompts", "列出此服务器的提示词"))]
    };
    let items =
        futures::future::join_all(addons.servers.on.into_iter().map(of_server).collect::<Vec<_>>()).await.concat();
    Some(Completions { replaces: text.into(), items: complete::ranked(typed, items) })
}

/// The server's text goes into the input, where the user reads it before it is sent as theirs.
pub(super) async fn command(manager: &Manager, server: &Server, text: &str) -> Effects {
    let (prompts, name) = (server.prompts().await.map_err(|why| manager.refusal(why))?, server.name());
    if prompts.is_empty() {
        return refuse(tr!("{name} has no prompts.", "{name} 没有提示词。"));
    } else if text.is_empty() {
        let offer = |prompt: &Prompt| {
            option(
                &prompt.name,
                line(&prompt.description, DETAIL_CHARACTERS),
                format!("/mcp prompt {name} {}", prompt.name),
            )
        };
        return Ok(vec![Effect::Pick {
            title: tr!("Choose a prompt", "选择提示词"),
            options: prompts.iter().map(offer).collect(),
        }]);
    }
    // A name may have spaces.
    let named = prompts.iter().filter_map(|prompt| Some((prompt, text.strip_prefix(&prompt.name)?)));
    let named = named.filter(|(_, rest)| rest.chars().next().is_none_or(char::is_whitespace));
    let Some((prompt, rest)) = named.min_by_key(|(_, rest)| rest.len()) else {
        return refuse(tr!(
            "{name} has no such prompt. /mcp show {name} lists them.",
            "{name} 没有这个提示词。可用 /mcp show {name} 查看。"
        ));
    };
    let given = arguments(prompt, rest);
    if let Some(missing) =
        prompt.arguments.iter().find(|argument| argument.required && !given.contains_key(&argument.name))
    {
        let question = joined([missing.name.clone(), line(&missing.description, DETAIL_CHARACTERS)]);
        return Ok(vec![ask(question, format!("/mcp prompt {name} {text} {}=", missing.name))]);
    }
    let answer = server.prompt(&prompt.name, given).await.map_err(|why| manager.refusal(why))?;
    Ok(vec![Effect::draft(answer.text)])
}

/// A value runs up to the next argument's name. What comes before any name is the first argument's.
fn arguments(prompt: &Prompt, text: &str) -> Map<String, Value> {
    let mut values: Vec<(&str, String)> =
        prompt.arguments.iter().take(1).map(|first| (&*first.name, String::new())).collect();
    for word in text.split_inclusive(char::is_whitespace) {
        let named = word.split_once('=').filter(|(name, _)| prompt.arguments.iter().any(|known| known.name == *name));
        match (named, values.last_mut()) {
            (Some((name, value)), _) => values.push((name, value.into())),
            (None, Some((_, value))) => *value += word,
            (None, None) => {}
        }
    }
    values
        .iter()
        .filter(|(_, value)| !value.trim().is_empty())
        .map(|(name, value)| (name.to_string(), value.trim().into()))
        .collect()
}
