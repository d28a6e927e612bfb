//! `/memory`, `/remember`, `/private` and `/stats`.

mod one;
mod stats;
mod transfer;

use emendo_config::Config;
use emendo_locale::{Phrase, tr};
use emendo_memory::{Entry, Kind, Memory};
use emendo_protocol::{Effect, PickOption};

use super::table::Handler::{Async, Blocking};
use super::table::{Command, NONE, command};
use super::{Call, Effects, ask, blocking, choose, input, option, show};
use crate::memory::words;
use crate::session::text::{escaped, line};
use crate::{Result, refuse};

const LISTED: u32 = 200;
const FOUND: usize = 30;
const LABEL_CHARACTERS: usize = 90;
/// Each with the word that lists them.
const KINDS: [(Kind, &str, Phrase); 4] = [
    (Kind::Lesson, "lessons", Phrase("Lessons", "教训")),
    (Kind::Fact, "facts", Phrase("Facts", "事实")),
    (Kind::Strategy, "strategies", Phrase("Strategies", "策略")),
    (Kind::Episode, "episodes", Phrase("Episodes", "经历")),
];

pub(super) static COMMANDS: &[Command] = &[
    command(
        "memory",
        Phrase("[WORDS|ID|graph|export|import|on|off]", "[关键词|ID|graph|export|import|on|off]"),
        Phrase("Search, edit, pin or forget what has been learnt", "搜索、编辑、置顶或忘记已学到的内容"),
        Async(|call| Box::pin(manage(call))),
    ),
    command(
        "remember",
        Phrase("[--user] TEXT", "[--user] 内容"),
        Phrase("Remember this; with --user, in all projects", "记住此内容；加 --user 则适用于所有项目"),
        Blocking(remember),
    ),
    command(
        "private",
        NONE,
        Phrase("Have this session write no memory", "让当前会话不写入任何记忆"),
        Blocking(private),
    ),
    command(
        "stats",
        NONE,
        Phrase("Show how tasks have gone, and your preferences", "显示任务的趋势和你的工作偏好"),
        Blocking(stats::stats),
    ),
];

async fn manage(call: Call) -> Effects {
    let (verb, rest) = input::first_word(&call.text);
    let (rest, is_alone) = (rest.to_owned(), rest.is_empty());
    let run = |work: fn(&Call, &str) -> Effects| {
        let rest = rest.clone();
        move |call: Call| blocking(move || call.agent.settle_memory().and_then(|()| work(&call, &rest)))
    };
    match &*verb {
        "" => run(overview)(call).await,
        "graph" => run(transfer::graph)(call).await,
        "export" => run(transfer::export)(call).await,
        "import" => run(transfer::import)(call).await,
        "recalled" if is_alone => run(recalled)(call).await,
        "on" | "off" if is_alone => blocking(move || switch(&call, verb == "on")).await,
        "forget" if input::keyword(&rest).split(' ').next() == Some("all") => run(forget_all)(call).await,
        "reload" if is_alone => reload(&call),
        "search" if is_alone => Ok(vec![ask(tr!("Search memory for", "搜索记忆"), "/memory search")]),
        "search" => search(&call, &rest).await,
        _ if is_alone && KINDS.iter().any(|kind| kind.1 == verb) => run(list)(call).await,
        _ if one::is_meant(&verb, &rest) => run(one::manage)(call).await,
        _ => search(&call, &call.text).await,
    }
}

fn overview(call: &Call, _: &str) -> Effects {
    let (agent, config) = (&call.agent, Config::load()?);
    let action = |label: String, verb: &str| option(label, "", format!("/memory {verb}"));
    let mut options = vec![action(tr!("Search…", "搜索…"), "search")];
    for (kind, verb, label) in KINDS {
        let count = agent.memory(|memory| memory.count(kind))?;
        options.extend((count > 0).then(|| option(label, count, format!("/memory {verb}"))));
    }
    let is_on = !agent.memory(Memory::is_off)?;
    options.extend([
        action(tr!("Recalled in this session", "本会话中回忆起的内容"), "recalled"),
        option(tr!("Remember something…", "记住一件事…"), "", "/remember".into()),
        action(tr!("Draw the graph of facts", "绘制事实关系图"), "graph"),
        action(tr!("Export the graph for Neo4j", "导出关系图供 Neo4j 使用"), "export"),
        action(tr!("Learn from past sessions", "从以往的会话中学习"), "import"),
        match is_on {
            true => action(tr!("Switch memory off in this project", "在此项目中停用记忆"), "off"),
            false => action(tr!("Switch memory on in this project", "在此项目中启用记忆"), "on"),
        },
        action(tr!("Reload", "重新加载"), "reload"),
        action(tr!("Forget all of this project's…", "忘记此项目的全部记忆…"), "forget all"),
    ]);
    let title = match () {
        () if !config.memory.enabled => tr!("Memory (off in config.toml)", "记忆（已在 config.toml 中停用）"),
        () if !is_on => tr!("Memory (off)", "记忆（已停用）"),
        () if is_private(call)? => tr!("Memory (this session writes none)", "记忆（当前会话不写入）"),
        () => tr!("Memory", "记忆"),
    };
    Ok(vec![Effect::Pick { title, options }])
}

fn is_private(call: &Call) -> Result<bool> {
    Ok(call.session.as_deref().map(|session| call.agent.store.is_private(session)).transpose()? == Some(true))
}

/// "12 · lesson · weight 1.41 · pinned".
fn about(entry: &Entry) -> String {
    let marks = [
        (entry.is_pinned, Phrase("pinned", "已置顶")),
        (entry.is_global, Phrase("all projects", "所有项目")),
        (entry.is_off, Phrase("off", "已停用")),
        (entry.replaced_by.is_some(), Phrase("replaced", "已被取代")),
    ];
    let marks = marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1.to_string());
    let weight = tr!("weight {:.2}", "权重 {:.2}", entry.weight);
    super::joined([entry.id.to_string(), words::kind(entry.kind).to_string(), weight].into_iter().chain(marks))
}

fn pick(title: String, entries: &[Entry], if_none: String) -> Vec<Effect> {
    let listed = |entry: &Entry| {
        let is_for = entry.kind == Kind::Strategy && !entry.context.is_empty();
        let label = if is_for {
            format!("{} → {}", line(&entry.context, LABEL_CHARACTERS / 2), entry.text)
        } else {
            entry.text.clone()
        };
        option(line(&label, LABEL_CHARACTERS), about(entry), format!("/memory show {}", entry.id))
    };
    let options: Vec<PickOption> = entries.iter().map(listed).collect();
    vec![if options.is_empty() { show(if_none) } else { Effect::Pick { title, options } }]
}

fn list(call: &Call, _: &str) -> Effects {
    let asked = KINDS.into_iter().find(|kind| kind.1 == input::keyword(&call.text));
    let (kind, _, title) = asked.unwrap_or(KINDS[0]);
    let entries = call.agent.memory(|memory| memory.list(kind, LISTED))?;
    Ok(pick(title.to_string(), &entries, tr!("There are none yet.", "目前还没有。")))
}

fn recalled(call: &Call, _: &str) -> Effects {
    let entries = call.agent.memory(|memory| memory.recalled_in(call.session.as_deref().unwrap_or_default()))?;
    let none = match is_private(call)? {
        true => tr!(
            "A private session keeps no list. Each message shows its own.",
            "私密会话不保留此列表，每条消息会各自显示。"
        ),
        false => tr!("Nothing has been recalled in this session.", "本会话还没有回忆起任何内容。"),
    };
    Ok(pick(tr!("Recalled in this session", "本会话中回忆起的内容"), &entries, none))
}

async fn search(call: &Call, text: &str) -> Effects {
    let (agent, mut text) = (&call.agent, text.to_owned());
    agent.store.hide_keys(&mut text);
    agent.settle_memory()?;
    let (near, fault) = match agent.near_in_meaning(&Config::load()?, &text).await {
        Ok(near) => (near, None),
        Err(fault) => (Vec::new(), Some(show(escaped(&fault.to_string())))),
    };
    let found = agent.memory(|memory| memory.search(&text, &near, FOUND))?;
    let (entries, text) = (Vec::from_iter(found.into_iter().map(|found| found.entry)), line(&text, 40));
    let none = tr!("No memory has to do with “{}”.", "没有与“{}”有关的记忆。", escaped(&text));
    Ok(fault.into_iter().chain(pick(tr!("Memories of “{text}”", "与“{text}”有关的记忆"), &entries, none)).collect())
}

fn switch(call: &Call, is_on: bool) -> Effects {
    call.agent.memory(|memory| memory.set_off(!is_on))?;
    Ok(vec![show(match is_on {
        true if !Config::load()?.memory.enabled => tr!(
            "Memory stays off until you remove `enabled = false` under `[memory]` in config.toml.",
            "删除 config.toml 中 `[memory]` 下的 `enabled = false` 之后，记忆才会启用。"
        ),
        true => tr!("Memory is on in this project.", "已在此项目中启用记忆。"),
        false => tr!(
            "Memory is off in this project: nothing is learnt or recalled. What is stored stays.",
            "已在此项目中停用记忆：不再学习或回忆，已保存的内容保持不变。"
        ),
    })])
}

fn reload(call: &Call) -> Effects {
    call.agent.reload_memory();
    call.agent.settle_memory()?;
    call.agent.embed_memories(&Config::load()?);
    Ok(vec![show(tr!("Memory has been opened again.", "已重新打开记忆。"))])
}

fn forget_all(call: &Call, rest: &str) -> Effects {
    if !rest.ends_with("--yes") {
        let title = tr!(
            "Forget all that was learnt in this project? It cannot be undone",
            "要忘记在此项目中学到的全部内容吗？此操作无法撤销"
        );
        let options =
            [(tr!("Keep it", "保留"), "/memory"), (tr!("Forget it all", "全部忘记"), "/memory forget all --yes")];
        return Ok(vec![Effect::Pick {
            title,
            options: options.map(|(label, command)| option(label, "", command.into())).into(),
        }]);
    }
    let count = call.agent.memory(Memory::forget_all)?;
    Ok(vec![show(tr!(
        "Memories forgotten: {count}. Those for all projects stay.",
        "已忘记 {count} 条记忆，适用于所有项目的记忆保持不变。"
    ))])
}

fn check_writable(call: &Call) -> Result<()> {
    if is_private(call)? {
        refuse(tr!(
            "This session is private, so it writes no memory. Start another with /new.",
            "这是私密会话，不会写入记忆。请用 /new 新建会话。"
        ))
    } else if !call.agent.is_memory_on(&Config::load()?)? {
        refuse(tr!("Memory is off. `/memory on` switches it on.", "记忆已停用，可用 `/memory on` 启用。"))
    } else {
        Ok(())
    }
}

fn remember(call: &Call) -> Effects {
    check_writable(call)?;
    let (first, rest) = input::first_word(&call.text);
    let (is_global, mut text) = if first == "--user" { (true, rest.to_owned()) } else { (false, call.text.clone()) };
    if text.is_empty() {
        return Ok(vec![ask(
            tr!("What to remember", "要记住的内容"),
            if is_global { "/remember --user" } else { "/remember" },
        )]);
    }
    call.agent.store.hide_keys(&mut text);
    let learnt = call.agent.memory(|memory| memory.remember(&text, is_global))?;
    let newer = || tr!("A newer memory says otherwise, so this was not stored.", "有更新的记忆与之矛盾，因此未保存。");
    Ok(vec![show(escaped(&learnt.as_ref().map_or_else(newer, words::learnt)))])
}

fn private(call: &Call) -> Effects {
    let agent = &call.agent;
    let forgotten = call.session.as_ref().map(|_| agent.forget_session(&call.current()?.id)).transpose()?;
    let mut said = tr!(
        "This session is private from now on: it can recall, but writes no memory. `/new` starts one that does.",
        "此会话从现在起为私密会话：可以回忆，但不会写入记忆。用 `/new` 可新建普通会话。"
    );
    if let Some(count) = forgotten.filter(|count| *count > 0) {
        said += &tr!(" Memories forgotten that it had left: {count}.", "它此前留下的 {count} 条记忆已被忘记。");
    }
    choose(call, said, |session| agent.store.make_private(session))
}
