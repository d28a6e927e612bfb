//! Keep, undo, rewind and redo, and the sentence that says what each did.

use std::sync::Arc;

use emendo_protocol::{HunkFilter, HunkState, RedoParams, Response, Reviewed, RewindParams, Rewound};
use emendo_workspace::{Action, Moved, Outcome};
use serde::{Deserialize, Serialize};

use crate::{Agent, Result, refuse};

/// What it takes to take an undo back. It is stored as it is serialised here.
#[derive(Serialize, Deserialize)]
struct Undone {
    hunks: Vec<Moved>,
    turns: Vec<String>,
}

impl Agent {
    pub(crate) async fn review(&self, filter: HunkFilter, action: Action) -> Result<Response> {
        self.check_session(filter.session_id.as_deref())?;
        let outcome = self.workspace.review(&filter, action).await?;
        let (done, verb) = match action {
            Action::Apply => ("Applied", "apply"),
            Action::Keep => ("Kept", "keep"),
            Action::Undo => ("Undid", "undo"),
        };
        if let Some(first) = outcome.moved.first().filter(|_| action == Action::Undo) {
            self.remember(&first.session, Undone { hunks: outcome.moved.clone(), turns: Vec::new() })?;
        }
        let message = account(done, &outcome).unwrap_or_else(|| format!("There is nothing to {verb}."));
        Ok(Response::Reviewed(Reviewed { conflicts: outcome.conflicts, message }))
    }

    pub(crate) async fn rewind(self: Arc<Self>, params: RewindParams) -> Result<Response> {
        let RewindParams { session_id, turn_id, files, preview } = params;
        let _lock = self.lock_session(&session_id)?;
        let mut turns = self.store.turns(&session_id)?;
        let Some(first) = turns.iter().position(|turn| turn.id == turn_id) else {
            return refuse("That message is not in this conversation.");
        };
        let turns = turns.split_off(first);
        let (text, turns): (String, Vec<String>) =
            (turns[0].text.clone(), turns.into_iter().map(|turn| turn.id).collect());
        let mut hunks = Vec::new();
        if files == Some(true) {
            let changes = self
                .workspace
                .changes(&HunkFilter { session_id: Some(session_id.clone()), ..HunkFilter::default() })?;
            let standing =
                changes.into_iter().flat_map(|file| file.hunks).filter(|hunk| hunk.state != HunkState::Undone);
            hunks.extend(standing.filter(|hunk| turns.contains(&hunk.turn_id)).map(|hunk| hunk.id));
        }
        let (changed, conflicts) = self.workspace.preview_undo(hunks.clone())?;
        let messages = count(turns.len(), "message");
        if preview == Some(true) {
            let undone = count(changed.iter().map(|file| file.hunks.len()).sum(), "hunk");
            let effect = if changed.is_empty() {
                "changes no file".into()
            } else {
                format!("undoes {undone} in {}", count(changed.len(), "file"))
            };
            let spared = if conflicts.is_empty() { String::new() } else { format!(" {}", left_alone(conflicts.len())) };
            let message = format!("This takes back {messages} and {effect}.{spared}");
            return Ok(Response::Rewound(Rewound { text, files: changed, conflicts, message }));
        }
        let outcome =
            self.workspace.review(&HunkFilter { hunk_ids: Some(hunks), ..HunkFilter::default() }, Action::Undo).await?;
        self.store.set_rewound(&serde_json::to_string(&turns)?, true)?;
        // What the model read in those turns is gone from its memory.
        self.store.clear_seen(&session_id)?;
        self.remember(&session_id, Undone { hunks: outcome.moved.clone(), turns })?;
        let message = sentences([Some(format!("Took back {messages}.")), account("Undid", &outcome)]);
        Ok(Response::Rewound(Rewound { text, files: changed, conflicts: outcome.conflicts, message }))
    }

    pub(crate) async fn redo(self: Arc<Self>, RedoParams { session_id }: RedoParams) -> Result<Response> {
        let Some(row) = self.store.last_undo(&self.workspace.root(), session_id.as_deref())? else {
            return Ok(Response::Reviewed(Reviewed {
                conflicts: Vec::new(),
                message: "There is nothing to redo.".into(),
            }));
        };
        let Undone { hunks, turns } = serde_json::from_str(&row.body)?;
        let _lock = (!turns.is_empty()).then(|| self.lock_session(&row.session)).transpose()?;
        let outcome = self.workspace.restore(&hunks).await?;
        let conversation = match turns.first() {
            Some(first) if self.store.has_chat_after(first)? => {
                Some("The conversation has gone on since, so it stays as it is.".into())
            }
            Some(_) => {
                self.store.set_rewound(&serde_json::to_string(&turns)?, false)?;
                Some(format!("Brought back {}.", count(turns.len(), "message")))
            }
            None => None,
        };
        // A file that could not be written may be writable at the next try.
        if outcome.faults.is_empty() {
            self.store.remove_undo(row.number)?;
        }
        let message = Some(sentences([conversation, account("Redid", &outcome)])).filter(|message| !message.is_empty());
        let message = message.unwrap_or_else(|| "What the last undo took away is back already.".into());
        Ok(Response::Reviewed(Reviewed { conflicts: outcome.conflicts, message }))
    }

    fn remember(&self, session: &str, undone: Undone) -> Result<()> {
        Ok(self.store.add_undo(&self.workspace.root(), session, &serde_json::to_string(&undone)?)?)
    }
}

/// `None` if nothing happened.
fn account(done: &str, outcome: &Outcome) -> Option<String> {
    let files = match &outcome.files[..] {
        [] => None,
        [name] => Some(name.clone()),
        many => Some(count(many.len(), "file")),
    };
    let moved = files.map(|files| format!("{done} {} in {files}.", count(outcome.moved.len(), "hunk")));
    let rewritten = (outcome.rewritten > 0).then(|| left_alone(outcome.rewritten));
    let faults = outcome.faults.iter().take(3).map(|fault| Some(fault.to_string()));
    Some(sentences([moved, rewritten].into_iter().chain(faults))).filter(|message| !message.is_empty())
}

fn left_alone(hunks: usize) -> String {
    format!("Left alone: {} whose lines you or a later change rewrote.", count(hunks, "hunk"))
}

fn sentences(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
