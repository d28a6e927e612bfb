//! Keep, undo, rewind and redo, and the sentence that says what each did.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use emendo_locale::{Language, Phrase, count, tr};
use emendo_protocol::{HunkFilter, HunkState, RedoParams, Reviewed, RewindParams, Rewound, Sides};
use emendo_workspace::{Action, Moved, Outcome};
use serde::{Deserialize, Serialize};

use crate::{Agent, Result, refuse};

pub(crate) const MESSAGE: Phrase = Phrase("message", "条消息");
const HUNK: Phrase = Phrase("hunk", "个修改块");
const FILE: Phrase = Phrase("file", "个文件");
const UNDID: Phrase = Phrase("Undid", "已撤销");

/// What it takes to take an undo back. It is stored as it is serialised here.
#[derive(Serialize, Deserialize)]
struct Undone {
    hunks: Vec<Moved>,
    turns: Vec<String>,
}

impl Agent {
    pub(crate) async fn review(&self, filter: HunkFilter, action: Action) -> Result<Reviewed> {
        self.check_author(filter.session_id.as_deref())?;
        let _reviewing = self.reviewing.read().await;
        let filter = self.within_plan(filter)?;
        let outcome = self.workspace.review(&filter, action).await?;
        let (done, verb) = match action {
            Action::Apply => (Phrase("Applied", "已应用"), Phrase("apply", "应用")),
            Action::Keep => (Phrase("Kept", "已保留"), Phrase("keep", "保留")),
            Action::Undo => (UNDID, Phrase("undo", "撤销")),
        };
        if let Some(first) = outcome.moved.first().filter(|_| action == Action::Undo) {
            self.remember(&first.session, Undone { hunks: outcome.moved.clone(), turns: Vec::new() })?;
        }
        let message =
            account(done, &outcome).unwrap_or_else(|| tr!("There is nothing to {verb}.", "没有可{verb}的修改。"));
        let mut undone = self.follow_review(&outcome)?;
        // Later steps may have kept this one from being undone whole.
        if let Some((session, step)) = filter.session_id.zip(filter.step_id).filter(|_| action == Action::Undo) {
            undone.insert(session, vec![step]);
        }
        let builders = undone.iter().map(|(session, steps)| self.warn_of_builders(session, steps));
        let message = sentences([Ok(Some(message))].into_iter().chain(builders).collect::<Result<Vec<_>>>()?);
        Ok(Reviewed { moved: outcome.moved.len() as u32, conflicts: outcome.conflicts, message })
    }

    pub(crate) fn sides(&self, filter: HunkFilter) -> Result<Sides> {
        if filter.uri.is_none() {
            return refuse(tr!("Name the file with `uri`.", "请用 `uri` 指明文件。"));
        }
        self.check_author(filter.session_id.as_deref())?;
        Ok(self.workspace.sides(&self.within_plan(filter)?)?)
    }

    pub(crate) async fn rewind(self: Arc<Self>, params: RewindParams) -> Result<Rewound> {
        let RewindParams { session_id, turn_id, files, preview } = params;
        let _reviewing = self.reviewing.read().await;
        let _lock = self.lock_session(&session_id)?;
        self.check_no_tasks(&session_id)?;
        let mut turns = self.store.turns(&session_id)?;
        let Some(first) = turns.iter().position(|turn| turn.id == turn_id) else {
            return refuse(tr!("That message is not in this conversation.", "这条消息不在当前对话中。"));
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
        let messages = count(turns.len(), MESSAGE);
        if preview == Some(true) {
            let undone = count(changed.iter().map(|file| file.hunks.len()).sum(), HUNK);
            let effect = if changed.is_empty() {
                tr!("changes no file", "不改动任何文件")
            } else {
                tr!("undoes {undone} in {}", "并撤销 {}中的 {undone}", count(changed.len(), FILE))
            };
            let message = sentences([
                Some(tr!("This takes back {messages} and {effect}.", "将收回 {messages}，{effect}。")),
                (!conflicts.is_empty()).then(|| left_alone(conflicts.len())),
            ]);
            return Ok(Rewound { text, images: Vec::new(), files: changed, conflicts, message });
        }
        let images = self.images_of(&turn_id)?;
        let outcome =
            self.workspace.review(&HunkFilter { hunk_ids: Some(hunks), ..HunkFilter::default() }, Action::Undo).await?;
        self.store.set_rewound(&serde_json::to_string(&turns)?, true)?;
        self.unsay(&turns);
        self.tasks.take_reports(&session_id);
        // What the model read in those turns is gone from its memory.
        self.store.clear_seen(&session_id)?;
        self.remember(&session_id, Undone { hunks: outcome.moved.clone(), turns })?;
        self.follow_review(&outcome)?;
        let message = sentences([Some(tr!("Took back {messages}.", "已收回 {messages}。")), account(UNDID, &outcome)]);
        Ok(Rewound { text, images, files: changed, conflicts: outcome.conflicts, message })
    }

    pub(crate) async fn redo(self: Arc<Self>, RedoParams { session_id }: RedoParams) -> Result<Reviewed> {
        let _alone = self.reviewing.write().await;
        let Some(row) = self.store.last_undo(&self.workspace.root(), session_id.as_deref())? else {
            return Ok(Reviewed {
                message: tr!("There is nothing to redo.", "没有可重做的操作。"),
                ..Reviewed::default()
            });
        };
        let Undone { hunks, mut turns } = serde_json::from_str(&row.body)?;
        if self.store.is_deleted(&row.session)? {
            turns.clear();
        }
        let _lock = (!turns.is_empty()).then(|| self.lock_session(&row.session)).transpose()?;
        let outcome = self.workspace.restore(&hunks).await?;
        let conversation = match turns.first() {
            Some(first) if self.store.has_chat_after(first)? => Some(tr!(
                "The conversation has gone on since, so it stays as it is.",
                "对话此后已经继续，因此保持不变。"
            )),
            Some(_) => {
                self.store.set_rewound(&serde_json::to_string(&turns)?, false)?;
                Some(tr!("Brought back {}.", "已恢复 {}。", count(turns.len(), MESSAGE)))
            }
            None => None,
        };
        self.follow_review(&outcome)?;
        // A file that could not be written may be writable at the next try.
        if outcome.faults.is_empty() {
            self.store.remove_undo(row.number)?;
        }
        let message = Some(sentences([conversation, account(Phrase("Redid", "已重做"), &outcome)]))
            .filter(|message| !message.is_empty());
        let message = message
            .unwrap_or_else(|| tr!("What the last undo took away is back already.", "上次撤销的内容已经恢复了。"));
        Ok(Reviewed { moved: outcome.moved.len() as u32, conflicts: outcome.conflicts, message })
    }

    /// The hunks of a deleted session can still be reviewed.
    pub(crate) fn check_author(&self, session: Option<&str>) -> Result<()> {
        match session {
            Some(session) if self.store.is_deleted(session)? => Ok(()),
            _ => self.check_session(session),
        }
    }

    /// Brings plans and findings into line with hunks that have moved. Returns the steps that are now undone, by session.
    pub(crate) fn follow_review(&self, outcome: &Outcome) -> Result<BTreeMap<String, Vec<String>>> {
        self.move_findings();
        let sessions: BTreeSet<&String> = outcome.moved.iter().map(|moved| &moved.session).collect();
        sessions.into_iter().map(|session| Ok((session.clone(), self.follow_hunks(session)?))).collect()
    }

    fn remember(&self, session: &str, undone: Undone) -> Result<()> {
        Ok(self.store.add_undo(&self.workspace.root(), session, &serde_json::to_string(&undone)?)?)
    }
}

/// `None` if nothing happened.
fn account(done: Phrase, outcome: &Outcome) -> Option<String> {
    let files = match &outcome.files[..] {
        [] => None,
        [name] => Some(name.clone()),
        many => Some(count(many.len(), FILE)),
    };
    let moved =
        files.map(|files| tr!("{done} {} in {files}.", "{done} {}（{files}）。", count(outcome.moved.len(), HUNK)));
    let rewritten = (outcome.rewritten > 0).then(|| left_alone(outcome.rewritten));
    let faults = outcome.faults.iter().take(3).map(|fault| Some(fault.to_string()));
    Some(sentences([moved, rewritten].into_iter().chain(faults))).filter(|message| !message.is_empty())
}

fn left_alone(hunks: usize) -> String {
    tr!(
        "Left alone: {} whose lines you or a later change rewrote.",
        "有 {}未改动：其所在的行已被你或之后的修改改写。",
        count(hunks, HUNK)
    )
}

pub(crate) fn sentences(parts: impl IntoIterator<Item = Option<String>>) -> String {
    let gap = if emendo_locale::current() == Language::Chinese { "" } else { " " };
    parts.into_iter().flatten().collect::<Vec<_>>().join(gap)
}
