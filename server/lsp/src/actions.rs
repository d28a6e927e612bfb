//! Code actions, and the requests that their commands stand for.

use emendo_protocol::{HunkState, Request};
use emendo_workspace::{Workspace, path_of};
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::CodeActionParams;
use tower_lsp_server::jsonrpc::{Error, Result};

use crate::server::{from_json, range_from};

pub(crate) const COMMANDS: [&str; 6] =
    ["emendo.edit", "emendo.chat", "emendo.plan", "emendo.apply", "emendo.keep", "emendo.undo"];

pub(crate) fn offered(workspace: &Workspace, params: &CodeActionParams) -> Vec<Value> {
    let (uri, range) = (&params.text_document.uri.0, range_from(params.range));
    let Ok(path) = path_of(uri) else { return Vec::new() };
    let mut actions = Vec::new();
    let mut offer = |title: &str, kind: &str, command: &str, argument: Value| {
        let title = format!("Emendo: {title}");
        actions.push(json!({"title": title, "kind": kind, "command": {"title": title, "command": command, "arguments": [argument]}}));
    };

    let hunks = workspace.pending_at(&path, range);
    if !hunks.is_empty() {
        let ids = json!({"hunkIds": hunks.iter().map(|hunk| &hunk.id).collect::<Vec<_>>()});
        offer("Keep this change", "quickfix", "emendo.keep", ids.clone());
        offer("Undo this change", "quickfix", "emendo.undo", ids.clone());
        if hunks.iter().any(|hunk| hunk.state == HunkState::Proposed) {
            offer("Apply this change", "quickfix", "emendo.apply", ids);
        }
    }
    if range.start != range.end {
        let selection = json!({"uri": uri, "range": range});
        offer("Edit the selection", "refactor.rewrite", "emendo.edit", selection.clone());
        offer("Ask about the selection", "refactor", "emendo.chat", selection.clone());
        offer("Plan a change to the selection", "refactor", "emendo.plan", selection);
    }
    // An editor that runs some kinds on every save must not be given others.
    if let Some(only) = json!(params.context.only).as_array() {
        let is_within = |kind: &str, wanted: &Value| {
            format!("{kind}.").starts_with(&format!("{}.", wanted.as_str().unwrap_or_default()))
        };
        actions
            .retain(|action| only.iter().any(|wanted| is_within(action["kind"].as_str().unwrap_or_default(), wanted)));
    }
    actions
}

/// Plain LSP cannot ask the user for words, so a command with no `text` has its own.
pub(crate) fn request(command: &str, argument: Value) -> Result<Request> {
    let text = |usual: &str| argument["text"].as_str().unwrap_or(usual).to_owned();
    let selection = argument.get("uri").map(|_| &argument);
    let params = match command {
        // Such an editor cannot draw a proposal either, so the edit is made and can be undone.
        "emendo.edit" => {
            json!({"uri": argument["uri"], "range": argument["range"], "review": "after", "instruction": text("Fix any mistakes in this code.")})
        }
        "emendo.chat" => json!({"selection": selection, "mode": "ask", "text": text("Explain this code.")}),
        "emendo.plan" => json!({"selection": selection, "text": text("Plan how to improve this code.")}),
        _ if COMMANDS.contains(&command) => argument.clone(),
        _ => return Err(Error::invalid_params(format!("Emendo has no command {command}."))),
    };
    from_json(json!({"method": command.replace('.', "/"), "params": params}))
}
