//! One memory: all that is known of it, and what can be done to it.

use emendo_locale::{Phrase, tr};
use emendo_memory::{Ending, Entry, Kind, Outcome, Source};
use emendo_protocol::Effect;

use super::{Call, Effects, about, input, option, show};
use crate::session::text::{code, escaped};
use crate::{Result, refuse};

const VERBS: [&str; 9] = ["show", "edit", "pin", "unpin", "on", "off", "user", "project", "forget"];

fn id(word: &str) -> Option<i64> {
    input::keyword(word).trim_start_matches('#').parse().ok()
}

pub(super) fn is_meant(verb: &str, rest: &str) -> bool {
    VERBS.contains(&verb) || rest.is_empty() && id(verb).is_some()
}

pub(super) fn manage(call: &Call, rest: &str) -> Effects {
    let (agent, (verb, _)) = (&call.agent, input::first_word(&call.text));
    let (number, text) = input::first_word(rest);
    let (verb, number) = if id(&verb).is_some() { ("show".into(), verb) } else { (verb, number) };
    let Some(entry) = id(&number).map(|id| agent.memory(|memory| memory.entry(id))).transpose()?.flatten() else {
        return refuse(tr!(
            "Give the number of one of this project's memories, as in `/memory {verb} 12`. /memory lists them.",
            "请给出此项目中某条记忆的编号，如 `/memory {verb} 12`。可用 /memory 查看列表。"
        ));
    };
    let (id, mut text) = (entry.id, text.to_owned());
    agent.store.hide_keys(&mut text);
    match &*verb {
        "show" => return Ok(vec![show(described(call, &entry)?), menu(&entry)]),
        "edit" if text.is_empty() => {
            let (prompt, command) = (tr!("Memory {id}", "记忆 {id}"), format!("/memory edit {id}"));
            return Ok(vec![Effect::Ask { prompt, value: entry.text, command, secret: false }]);
        }
        _ => {}
    }
    let changed = agent.memory(|memory| {
        match &*verb {
            "edit" => memory.edit(&entry, &text),
            "pin" | "unpin" => memory.pin(&entry, verb == "pin"),
            "on" | "off" => memory.switch(&entry, verb == "on"),
            "user" | "project" => memory.share(&entry, verb == "user"),
            _ => memory.forget(&entry),
        }?;
        memory.entry(id)
    })?;
    Ok(vec![show(match changed {
        Some(entry) => format!("{} ({})", escaped(&entry.text), about(&entry)),
        None => tr!("Forgot memory {id}.", "已忘记记忆 {id}。"),
    })])
}

fn menu(entry: &Entry) -> Effect {
    let pin =
        if entry.is_pinned { (Phrase("Unpin", "取消置顶"), "unpin") } else { (Phrase("Pin", "置顶"), "pin") };
    let switch =
        if entry.is_live() { (Phrase("Switch off", "停用"), "off") } else { (Phrase("Switch on", "启用"), "on") };
    let scope = match entry.is_global {
        true => (Phrase("Keep to this project", "仅用于此项目"), "project"),
        false => (Phrase("Use in all projects", "用于所有项目"), "user"),
    };
    let actions = [(Phrase("Edit", "编辑"), "edit"), pin, switch, scope, (Phrase("Forget", "忘记"), "forget")];
    let actions = actions.into_iter().filter(|action| *action != scope || entry.kind != Kind::Episode);
    let options = actions.map(|(label, verb)| option(label, "", format!("/memory {verb} {}", entry.id))).collect();
    Effect::Pick { title: tr!("Memory {}", "记忆 {}", entry.id), options }
}

fn described(call: &Call, entry: &Entry) -> Result<String> {
    let (outcome, replaced) = call.agent.memory(|memory| Ok((memory.outcome(entry)?, memory.replaced_by(entry)?)))?;
    let source = match entry.source {
        Source::User => Phrase("Your words", "你的原话"),
        Source::Observed => Phrase("Seen by Emendo", "Emendo 观察所得"),
        Source::Inferred => Phrase("Inferred", "推断所得"),
    };
    let (date, times, context) = (super::stats::date(entry.said_at, "%Y-%m-%d"), entry.times, escaped(&entry.context));
    let context = (!context.is_empty()).then(|| match entry.kind {
        Kind::Episode => tr!("Done: {context}", "所做的事：{context}"),
        Kind::Strategy => tr!("For: {context}", "适用于：{context}"),
        Kind::Fact | Kind::Lesson => tr!("Corrects the work on: {context}", "纠正的是：{context}"),
    });
    let lines = [
        Some(about(entry)),
        Some(if times > 1 {
            tr!("{source}, {times} times, last on {date}", "{source}，共 {times} 次，最近一次在 {date}")
        } else {
            tr!("{source}, on {date}", "{source}，{date}")
        }),
        entry.is_standing.then(|| tr!("Recalled whatever the message is about", "无论消息内容如何都会回忆起")),
        context,
        outcome.map(told),
        entry
            .triple
            .as_ref()
            .map(|it| format!("{} → {} → {}", code(&it.subject), escaped(it.relation_shown()), code(&it.object))),
        entry.replaced_by.map(|id| tr!("Replaced by memory {id}", "已被记忆 {id} 取代")),
    ];
    let replaced =
        replaced.iter().map(|old| tr!("Replaces memory {}: {}", "取代了记忆 {}：{}", old.id, escaped(&old.text)));
    let lines: String = lines.into_iter().flatten().chain(replaced).map(|line| format!("\n- {line}")).collect();
    Ok(format!("**{}**\n{lines}", escaped(&entry.text)))
}

fn told(Outcome { ending, errors, passed, was_corrected, hunks }: Outcome) -> String {
    let parts = [
        Some(match ending {
            Ending::Done => tr!("Finished", "已完成"),
            Ending::Cancelled => tr!("Stopped by you", "被你停止"),
            Ending::Limit => tr!("Stopped at a limit", "因达到上限而停止"),
            Ending::Error => tr!("Ended in an error", "因出错而结束"),
        }),
        passed.map(|passed| if passed { tr!("check passed", "检查通过") } else { tr!("check failed", "检查未通过") }),
        (errors > 0).then(|| tr!("failed calls: {errors}", "{errors} 次调用失败")),
        (hunks.all > 0).then(|| {
            tr!("hunks: {}, {} kept, {} undone", "{} 个修改块，保留 {}，撤销 {}", hunks.all, hunks.kept, hunks.undone)
        }),
        was_corrected.then(|| tr!("corrected by you", "被你纠正过")),
    ];
    crate::slash::joined(parts.into_iter().flatten())
}
