//! `/mcp`.

use std::sync::Arc;

use emendo_config::addon_name;
use emendo_locale::tr;
use emendo_mcp::{Server, State};
use emendo_protocol::{Effect, EventBody};
use emendo_tools::Offer;

use super::{Manager, actions, ask, item, joined, prompts, report, state_word, toggle, word};
use crate::session::text::{code, escaped};
use crate::slash::{Effects, input, option, show};
use crate::{Error, Result, refuse};

const VERBS: [&str; 10] = ["menu", "show", "on", "off", "log", "edit", "remove", "login", "logout", "prompt"];

pub(super) async fn command(manager: &Manager) -> Effects {
    let (first, after) = input::first_word(&manager.call.text);
    let ((name, rest), paths) = (word(after), &manager.config.paths);
    let (verb, name) = match (&*first, name) {
        ("add", _) => return add(manager, name, rest),
        ("reload", "") => {
            manager.call.agent.tools.servers.stop_all().await;
            let said = tr!("The servers start afresh when they are next needed.", "服务器将在下次需要时重新启动。");
            return Ok([manager.remarks(manager.addons.faults()), vec![show(said)]].concat());
        }
        ("edit", "") => {
            let file = emendo_mcp::user_file(paths);
            if !file.exists() {
                emendo_config::write_private(&file, "{\n  \"mcpServers\": {}\n}\n")?;
            }
            return Ok(vec![manager.open(&file)]);
        }
        ("" | "list", _) => return Ok(list(manager, "menu")),
        (verb, "") if VERBS.contains(&verb) => return Ok(list(manager, verb)),
        (name, "") => ("menu", name),
        named => named,
    };
    let (server, is_on) = find(manager, name)?;
    let (name, failed) = (server.name(), |why| manager.refusal(why));
    match verb {
        "menu" => Ok(vec![menu(server, is_on)]),
        "on" if server.is_disabled() => refuse(tr!(
            "Its own entry says that it is disabled. Take that out, with /mcp edit {name}.",
            "它的配置项中标明了停用。请用 /mcp edit {name} 删除该标记。"
        )),
        "on" | "off" => {
            let said = manager.switch(server.key(), name, verb == "on")?;
            if verb == "off" {
                server.stop().await;
            }
            Ok(said)
        }
        "log" => Ok(vec![manager.log(server.log())]),
        "remove" if server.file() == Some(&emendo_mcp::user_file(paths)) => {
            emendo_mcp::remove(paths, name).map_err(failed)?;
            server.stop().await;
            Ok(vec![show(tr!("Removed {}.", "已移除 {}。", code(name)))])
        }
        "edit" | "remove" if let Some(file) = server.file() => Ok(vec![manager.open(file)]),
        "edit" | "remove" => refuse(tr!(
            "{name} comes from the editor. Change it in the editor's settings, or use /mcp off {name}.",
            "{name} 由编辑器提供。请在编辑器的设置中修改，或使用 /mcp off {name}。"
        )),
        "logout" => {
            server.sign_out().await.map_err(failed)?;
            Ok(vec![show(tr!("Signed out of {}.", "已退出 {} 的登录。", code(name)))])
        }
        "show" | "reload" | "login" | "prompt" if !is_on => {
            refuse(tr!("{name} is off. /mcp on {name} switches it on.", "{name} 已停用。可用 /mcp on {name} 启用。"))
        }
        "show" | "reload" => {
            if verb == "reload" {
                server.stop().await;
            }
            Ok(vec![inspect(manager, server).await.map_err(failed)?])
        }
        "login" => sign_in(manager, server).await,
        "prompt" => prompts::command(manager, server, rest).await,
        _ => refuse(tr!(
            "/mcp takes add, reload, {}, and a server's name.",
            "/mcp 的参数为 add、reload、{}，加上服务器名称。",
            VERBS[1..].join(", ")
        )),
    }
}

fn all(manager: &Manager) -> impl Iterator<Item = (&Arc<Server>, bool)> {
    let servers = &manager.addons.servers;
    servers.on.iter().map(|server| (server, true)).chain(servers.off.iter().map(|server| (server, false)))
}

fn find<'a>(manager: &'a Manager, name: &str) -> Result<(&'a Arc<Server>, bool)> {
    let wanted = addon_name(&input::keyword(name));
    all(manager).find(|(server, _)| server.name() == wanted).ok_or_else(|| {
        Error::Refused(tr!(
            "There is no usable MCP server {name}. /mcp lists them, and says what is wrong with any.",
            "没有可用的 MCP 服务器 {name}。/mcp 会列出所有服务器及其问题。"
        ))
    })
}

fn list(manager: &Manager, verb: &str) -> Vec<Effect> {
    let describe = |(server, is_on): (&Arc<Server>, bool)| {
        let state = match server.state() {
            _ if !is_on => state_word(false),
            State::Idle => tr!("not started", "未启动"),
            State::Running => tr!("running", "运行中"),
            State::Failed(_) => tr!("failed", "出错"),
        };
        let detail = joined([state, server.owner().word().to_string(), manager.without_keys(server.shown().into())]);
        option(server.name(), detail, format!("/mcp {verb} {}", server.name()))
    };
    let mut options: Vec<_> = all(manager).map(describe).collect();
    options.push(option(tr!("Add a server…", "添加服务器…"), "", "/mcp add".into()));
    options.push(option(tr!("Edit your mcp.json", "编辑你的 mcp.json"), "", "/mcp edit".into()));
    let failures = all(manager).filter_map(|(server, _)| match server.state() {
        State::Failed(why) => Some(manager.without_keys(why)),
        _ => None,
    });
    let failures: Vec<String> = failures.collect();
    let mut effects = manager.remarks(manager.addons.servers.faults.iter().chain(&failures));
    effects.push(Effect::Pick { title: tr!("MCP servers", "MCP 服务器"), options });
    effects
}

fn menu(server: &Server, is_on: bool) -> Effect {
    let entries = [
        (is_on, (tr!("Show its tools, resources and prompts", "查看它的工具、资源和提示词"), "show")),
        (is_on, (tr!("Use a prompt", "使用提示词"), "prompt")),
        (true, toggle(is_on)),
        (is_on, (tr!("Restart", "重新启动"), "reload")),
        (is_on && !server.is_program(), (tr!("Sign in", "登录"), "login")),
        (!server.is_program(), (tr!("Sign out", "退出登录"), "logout")),
        (server.is_program(), (tr!("Show its log", "查看日志"), "log")),
        (true, (tr!("Edit", "编辑"), "edit")),
    ];
    let action = actions("mcp", server.name());
    let options = entries.into_iter().filter(|entry| entry.0).map(|(_, (label, verb))| action(label, verb)).collect();
    Effect::Pick { title: server.name().into(), options }
}

fn add(manager: &Manager, name: &str, line: &str) -> Effects {
    let name = addon_name(name);
    if name.is_empty() {
        return Ok(vec![ask(tr!("A name for the server", "服务器的名称"), "/mcp add")]);
    } else if line.is_empty() {
        return Ok(vec![ask(tr!("Its command line or address", "它的命令行或地址"), format!("/mcp add {name}"))]);
    } else if all(manager).any(|(server, _)| server.name() == name) {
        return refuse(tr!(
            "There is a server {name} already. /mcp edit {name} changes it.",
            "已有名为 {name} 的服务器。可用 /mcp edit {name} 修改。"
        ));
    }
    emendo_mcp::add(&manager.config.paths, &name, &words(line)).map_err(Error::Refused)?;
    Ok(vec![show(tr!(
        "Added {0}. `/mcp show {name}` tries it.",
        "已添加 {0}。可用 `/mcp show {name}` 试用。",
        code(&name)
    ))])
}

/// Quotes keep a word together. A backslash is part of a Windows path, and escapes nothing.
fn words(line: &str) -> Vec<String> {
    let mut quote = None;
    let words = line.split(|c: char| {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && c.is_whitespace()
    });
    let unquoted = |word: &str| match word.chars().find(|c| ['"', '\''].contains(c)) {
        Some(quote) => word.replace(quote, ""),
        None => word.into(),
    };
    words.filter(|word| !word.is_empty()).map(unquoted).collect()
}

async fn inspect(manager: &Manager, server: &Server) -> std::result::Result<Effect, String> {
    let tools = manager.tool_lines(Offer::of_server(server).await?);
    let resources = server.resources().await?.iter().map(|resource| item(&resource.uri, &resource.name)).collect();
    let prompts = server.prompts().await?.iter().map(|prompt| item(&prompt.name, &prompt.description)).collect();
    let head = format!("**{}** · {}", escaped(server.name()), code(&manager.without_keys(server.shown().into())));
    Ok(report(
        head,
        [(tr!("Tools", "工具"), tools), (tr!("Resources", "资源"), resources), (tr!("Prompts", "提示词"), prompts)],
    ))
}

async fn sign_in(manager: &Manager, server: &Arc<Server>) -> Effects {
    let (agent, name) = (&manager.call.agent, server.name().to_owned());
    let earlier = agent.addons.signing_in.lock().remove(&name);
    if let Some(earlier) = earlier {
        earlier.abort();
        // It may hold the port.
        let _ = earlier.await;
    }
    let sign_in = server.sign_in().await.map_err(|why| manager.refusal(why))?;
    let said = tr!(
        "Open this address to sign in to {}:\n\n<{}>",
        "请打开以下地址登录 {}：\n\n<{}>",
        code(&name),
        sign_in.address()
    );
    let (emitter, session) = (agent.emitter.clone(), manager.call.session.clone().unwrap_or_default());
    let done = tr!("Signed in to {name}.", "已登录 {name}。");
    let wait = async move {
        let text = sign_in.finish().await.err().unwrap_or(done);
        emitter.emit(&session, EventBody::Notice { text });
    };
    agent.addons.signing_in.lock().insert(name, tokio::spawn(wait));
    Ok(vec![show(said)])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_line_keeps_quoted_words_and_backslashes() {
        let words = super::words(r#""C:\Program Files\a.exe"  --root='my 项目' "it's" b"#);
        assert_eq!(words, [r"C:\Program Files\a.exe", "--root=my 项目", "it's", "b"]);
    }
}
