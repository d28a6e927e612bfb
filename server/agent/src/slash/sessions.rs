//! Commands that list, open, rename, delete and fork sessions.

use emendo_locale::{Phrase, count, tr};
use emendo_protocol::{Effect, PickOption};
use emendo_store::{FoundSession, Passage};

use super::{Call, Effects, find_message, open, option, pick_message, show};
use crate::review::MESSAGE;
use crate::session::text::{code, line};
use crate::session::{self, TITLE_CHARACTERS};
use crate::{Result, refuse};

const LISTED: usize = 50;
const MAX_WORDS: usize = 20;
const SNIPPET_CHARACTERS: usize = 80;
const SNIPPET_LEAD: usize = 20;

pub(super) fn new(_: &Call) -> Effects {
    Ok(vec![Effect::OpenSession { session_id: None }])
}

pub(super) fn list(call: &Call) -> Effects {
    pick(call, &call.text, tr!("Open a session", "打开会话"), "resume")
}

pub(super) fn find(call: &Call, query: &str, most: usize) -> Result<Vec<FoundSession>> {
    let words: Vec<&str> =
        query.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    if words.len() > MAX_WORDS {
        return refuse(tr!("Search for at most {MAX_WORDS} words.", "一次最多搜索 {MAX_WORDS} 个词。"));
    }
    // Quotes are a habit from other searches, and a word is found within them all the same.
    let words = words
        .into_iter()
        .map(|word| Some(word.trim_matches(['"', '“', '”'])).filter(|bare| !bare.is_empty()).unwrap_or(word));
    Ok(call.agent.store.find_sessions(&call.agent.workspace.root(), &words.collect::<Vec<_>>(), most)?)
}

fn pick(call: &Call, query: &str, mut title: String, command: &str) -> Effects {
    let found = find(call, query, LISTED + 1)?;
    if found.is_empty() && query.is_empty() {
        return Ok(vec![show(tr!("This workspace has no sessions yet.", "此工作区还没有会话。"))]);
    } else if found.is_empty() {
        let query = code(&line(query, TITLE_CHARACTERS));
        return Ok(vec![show(tr!("No session of this workspace has {query}.", "此工作区没有包含 {query} 的会话。"))]);
    } else if found.len() > LISTED {
        title += &tr!(
            " (the newest {LISTED}; /sessions WORDS finds others)",
            "（最近 {LISTED} 个；可用 /sessions 关键词 查找其他会话）"
        );
    }
    Ok(vec![Effect::Pick {
        title,
        options: found.iter().take(LISTED).map(|found| describe(call, found, command)).collect(),
    }])
}

pub(super) fn describe(call: &Call, found: &FoundSession, command: &str) -> PickOption {
    let details = [
        (call.session.as_ref() == Some(&found.id)).then(|| tr!("current", "当前")),
        call.agent.is_running(&found.id).then(|| tr!("working", "运行中")),
        Some(age(emendo_store::now() - found.updated_at)),
        Some(count(found.messages as usize, MESSAGE)),
        found.passage.as_ref().map(snippet),
    ];
    let detail = super::joined(details.into_iter().flatten());
    option(session::name(&found.title, &found.opening), detail, format!("/{command} {}", found.id))
}

fn age(milliseconds: i64) -> String {
    let minutes = usize::try_from(milliseconds / 60_000).unwrap_or(0);
    let units = [(24 * 60, Phrase("day", "天")), (60, Phrase("hour", "小时")), (1, Phrase("minute", "分钟"))];
    match units.into_iter().find(|(length, _)| minutes >= *length) {
        Some((length, unit)) => tr!("{} ago", "{}前", count(minutes / length, unit)),
        None => tr!("just now", "刚刚"),
    }
}

fn snippet(Passage { text, at }: &Passage) -> String {
    let start = at.saturating_sub(SNIPPET_LEAD);
    let from_start: String = (start > 0).then_some('…').into_iter().chain(text.chars().skip(start)).collect();
    line(&from_start, SNIPPET_CHARACTERS)
}

pub(super) fn resume(call: &Call) -> Effects {
    if !call.text.is_empty() {
        return Ok(vec![open(call.agent.own_session(&call.words().join(" "))?.id)]);
    }
    match find(call, "", 2)?.into_iter().find(|found| call.session.as_ref() != Some(&found.id)) {
        Some(latest) => Ok(vec![open(latest.id)]),
        None => refuse(tr!("This workspace has no earlier session.", "此工作区没有更早的会话。")),
    }
}

pub(super) fn rename(call: &Call) -> Effects {
    let (session, mut title) = (call.current()?, call.text.clone());
    call.agent.store.hide_keys(&mut title);
    let title = line(&title, TITLE_CHARACTERS);
    if title.is_empty() {
        let prompt = tr!("The session's new title", "会话的新标题");
        return Ok(vec![Effect::Ask { prompt, value: session.title, command: "/rename".into(), secret: false }]);
    }
    call.agent.store.set_title(&session.id, &title)?;
    call.agent.announce(&session.id)?;
    Ok(vec![show(tr!("This session is now called {}.", "此会话已重命名为 {}。", code(&title)))])
}

pub(super) fn delete(call: &Call) -> Effects {
    let words = call.words();
    let (session, answer) = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] if call.session.is_some() => (call.current()?, None),
        [] | ["other"] => return pick(call, "", tr!("Delete which session?", "删除哪个会话？"), "delete"),
        [id, answer @ ("yes" | "no")] => (call.agent.own_session(id)?, Some(answer == "yes")),
        _ => (call.agent.own_session(&words.join(" "))?, None),
    };
    let (id, name) = (&session.id, call.agent.session_name(&session)?);
    match answer {
        None => {
            let for_good = tr!("For good. Your files and their hunks stay", "无法恢复。文件及其修改块不受影响");
            let options = vec![
                option(tr!("Cancel", "取消"), "", format!("/delete {id} no")),
                option(tr!("Delete", "删除"), for_good, format!("/delete {id} yes")),
                option(tr!("Choose another session", "选择其他会话"), "", "/delete other".into()),
            ];
            Ok(vec![Effect::Pick { title: tr!("Delete “{name}”?", "删除“{name}”？"), options }])
        }
        Some(false) => Ok(Vec::new()),
        Some(true) => {
            call.agent.delete_session(&session)?;
            let leave = (call.session.as_ref() == Some(id)).then_some(Effect::OpenSession { session_id: None });
            Ok(leave.into_iter().chain([show(tr!("Deleted {}.", "已删除 {}。", code(&name)))]).collect())
        }
    }
}

pub(super) fn fork(call: &Call) -> Effects {
    let (session, turns) = call.conversation()?;
    if call.text.is_empty() {
        let title = tr!("Fork after which message and its reply?", "在哪条消息及其回复之后分支？");
        return Ok(vec![pick_message(title, &turns, "fork")]);
    }
    let kept = find_message(&turns, &call.words().join(" "))? + 1;
    let (messages, back) = (count(kept, MESSAGE), code(&format!("/resume {}", session.id)));
    let said = tr!(
        "This is a fork with {messages}. Your files have not changed. {back} opens the original.",
        "这是包含 {messages}的分支，文件未作改动。可用 {back} 打开原会话。"
    );
    Ok(vec![open(call.agent.fork(&session, kept)?), show(said)])
}
