//! Commands that show, keep and undo hunks, and rewind or retry a message.

use emendo_locale::{Phrase, tr};
use emendo_protocol::{Effect, FileChanges, Hunk, HunkFilter, HunkState, RedoParams, Reviewed, RewindParams};
use emendo_workspace::Action;

use super::{Call, Effects, find_message, open, option, pick_message, show};
use crate::refuse;
use crate::session::text::{block, code, escaped};

const FILES_SHOWN: usize = 100;
const DIFF_LINES_SHOWN: usize = 400;

fn named_hunks(call: &Call) -> HunkFilter {
    HunkFilter { hunk_ids: Some(call.words()).filter(|ids| !ids.is_empty()), ..HunkFilter::default() }
}

pub(super) fn changes(call: &Call) -> Effects {
    let files = call.agent.workspace.changes(&named_hunks(call))?;
    if files.is_empty() {
        return Ok(vec![show(tr!("There are no changes to review.", "没有待审阅的修改。"))]);
    }
    Ok(vec![show(diffs(&files, |file| file.hunks.iter().map(list_item).collect()))])
}

fn diffs(files: &[FileChanges], below: impl Fn(&FileChanges) -> String) -> String {
    let shown = files.iter().take(FILES_SHOWN).map(|file| {
        let mut lines = file.diff.as_deref().unwrap_or_default().lines();
        let mut diff: Vec<String> = lines.by_ref().take(DIFF_LINES_SHOWN).map(String::from).collect();
        diff.extend(
            Some(lines.count())
                .filter(|more| *more > 0)
                .map(|more| tr!("… lines left out: {more}", "… 另有 {more} 行未显示")),
        );
        let diff =
            if diff.is_empty() { tr!("(an empty file)", "（空文件）") } else { block("diff", &diff.join("\n")) };
        format!("{}\n\n{diff}\n\n{}", code(&file.path), below(file)).trim_end().to_owned()
    });
    let more = files.len().saturating_sub(FILES_SHOWN);
    let more = (more > 0).then(|| tr!("Files left out: {more}.", "另有 {more} 个文件未显示。"));
    shown.chain(more).collect::<Vec<_>>().join("\n\n")
}

fn list_item(hunk: &Hunk) -> String {
    let state = match hunk.state {
        HunkState::Proposed => Phrase("proposed", "已提议"),
        HunkState::Applied => Phrase("applied", "已应用"),
        HunkState::Kept => Phrase("kept", "已保留"),
        HunkState::Undone => Phrase("undone", "已撤销"),
    };
    let conflict = if hunk.conflict { tr!(", since rewritten", "，之后被改写") } else { String::new() };
    let (id, line) = (&hunk.id, hunk.range.start.line + 1);
    tr!("- hunk {id} at line {line}: {state}{conflict}\n", "- 修改块 {id}，第 {line} 行：{state}{conflict}\n")
}

pub(super) async fn keep(call: Call) -> Effects {
    reviewed(call.agent.review(named_hunks(&call), Action::Keep).await?)
}

pub(super) async fn apply(call: Call) -> Effects {
    reviewed(call.agent.review(named_hunks(&call), Action::Apply).await?)
}

pub(super) async fn undo(call: Call) -> Effects {
    let filter = HunkFilter { last_turn: Some(call.text.is_empty()), ..named_hunks(&call) };
    reviewed(call.agent.review(filter, Action::Undo).await?)
}

pub(super) async fn redo(call: Call) -> Effects {
    let turns = || call.session.as_deref().map(|session| call.agent.store.turns(session)).transpose();
    let before = turns()?;
    let said = reviewed(call.agent.clone().redo(RedoParams::default()).await?)?;
    let changed = if turns()? == before { None } else { call.session };
    Ok(changed.map(open).into_iter().chain(said).collect())
}

pub(super) fn reviewed(reviewed: Reviewed) -> Effects {
    let mut said = escaped(&reviewed.message);
    if !reviewed.conflicts.is_empty() {
        said += &tr!(" (Hunks: {})", "（修改块：{}）", reviewed.conflicts.join(", "));
    }
    Ok(vec![show(said)])
}

pub(super) async fn rewind(call: Call) -> Effects {
    let ((session, turns), words) = (call.conversation()?, call.words());
    let (message, files) = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => {
            return Ok(vec![pick_message(
                tr!("Go back to before which message?", "回退到哪条消息之前？"),
                &turns,
                "rewind",
            )]);
        }
        [message] => (message, None),
        [message, what @ ("chat" | "both")] => (message, Some(what == "both")),
        [_, "no"] => return Ok(Vec::new()),
        _ => {
            return refuse(tr!(
                "/rewind takes a message's number, and then chat or both.",
                "/rewind 的参数是消息编号，其后可跟 chat 或 both。"
            ));
        }
    };
    let turn = &turns[find_message(&turns, message)?].id;
    let params = RewindParams {
        session_id: session.id.clone(),
        turn_id: turn.clone(),
        files: files.or(Some(true)),
        preview: Some(files.is_none()),
    };
    let rewound = call.agent.clone().rewind(params).await?;
    let said = escaped(&rewound.message);
    if files.is_some() {
        let images = Some(rewound.images).filter(|images| !images.is_empty());
        return Ok(vec![open(session.id), show(said), Effect::Draft { text: rewound.text, images }]);
    }
    let choice = |label: String, word: &str| option(label, "", format!("/rewind {turn} {word}"));
    let options = [
        Some(choice(tr!("The chat alone", "仅回退对话"), "chat")),
        (!rewound.files.is_empty()).then(|| choice(tr!("Both chat and files", "回退对话和文件"), "both")),
        Some(choice(tr!("Cancel", "取消"), "no")),
    ];
    let preview = format!("{}\n\n{said}", diffs(&rewound.files, |_| String::new()));
    let pick = Effect::Pick {
        title: tr!("Rewind what?", "要回退什么？"),
        options: options.into_iter().flatten().collect(),
    };
    Ok(vec![show(preview.trim_start().to_owned()), pick])
}

pub(super) async fn retry(call: Call) -> Effects {
    let (session, turns) = call.conversation()?;
    let index = if call.text.is_empty() { turns.len() - 1 } else { find_message(&turns, &call.words().join(" "))? };
    let (store, turn_id) = (&call.agent.store, turns[index].id.clone());
    // A message that was never sent has no bearing on the others, nor they on it.
    if !store.has_messages(&turn_id)? {
        let _lock = call.agent.lock_session(&session.id)?;
        let images = Some(call.agent.images_of(&turn_id)?).filter(|images| !images.is_empty());
        store.set_rewound(&serde_json::to_string(&[turn_id])?, true)?;
        return Ok(vec![open(session.id), Effect::Send { text: turns[index].text.clone(), images }]);
    }
    let mut unsent = Vec::new();
    for turn in &turns[index..] {
        unsent.extend((!store.has_messages(&turn.id)?).then_some(&turn.id));
    }
    let params = RewindParams { session_id: session.id.clone(), turn_id, files: None, preview: None };
    let rewound = call.agent.clone().rewind(params).await?;
    store.set_rewound(&serde_json::to_string(&unsent)?, false)?;
    let images = Some(rewound.images).filter(|images| !images.is_empty());
    Ok(vec![open(session.id), Effect::Send { text: rewound.text, images }])
}
