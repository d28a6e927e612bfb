//! `/plugins`.

use std::sync::Arc;

use emendo_config::{Choices, Owner, addon_name};
use emendo_locale::tr;
use emendo_mcp::Server;
use emendo_plugins::{Plugin, Shelf, manifest_in};
use emendo_protocol::Effect;
use emendo_tools::Offer;

use super::buttons::as_option;
use super::{DETAIL_CHARACTERS, Manager, actions, ask, item, joined, report, state_word, toggle, word};
use crate::session::text::{code, escaped, line};
use crate::slash::{Effects, input, option, show};
use crate::{Error, refuse};

const VERBS: [&str; 9] = ["menu", "show", "on", "off", "set", "log", "edit", "remove", "restore"];
const EXAMPLE: &str = "weather";

pub(super) fn command(manager: &Manager) -> Effects {
    let effects = carry_out(manager);
    // It may have changed them.
    manager.call.agent.buttons();
    effects
}

fn carry_out(manager: &Manager) -> Effects {
    let (first, after) = input::first_word(&manager.call.text);
    let ((name, rest), shelf) = (word(after), Shelf::of(&manager.config.paths));
    shelf.keep_up(&manager.addons.plugins.own());
    let (verb, name) = match (&*first, name) {
        ("install", _) => return install(manager, &shelf, input::path(after)),
        // They are read afresh at each use.
        ("" | "list" | "reload", _) => return Ok(list(manager, "menu")),
        (verb, "") if VERBS.contains(&verb) => return Ok(list(manager, verb)),
        (name, "") => ("menu", name),
        named => named,
    };
    let name = &addon_name(&input::keyword(name));
    let found = all(manager).find(|(plugin, _)| plugin.name == *name);
    let own = shelf.find(name).filter(|_| found.is_none_or(|(plugin, _)| plugin.owner == Owner::User));
    // These also serve for a plugin that is broken.
    match (verb, own) {
        ("restore", _) if !name.is_empty() => return restore(&shelf, name, rest),
        ("remove", Some(_)) => {
            shelf.remove(name).map_err(Error::Refused)?;
            let said = tr!(
                "Removed {0}. `/plugins restore {name}` brings it back.",
                "已移除 {0}。可用 `/plugins restore {name}` 恢复。",
                code(name)
            );
            return Ok(vec![show(said)]);
        }
        ("edit", Some(folder)) => {
            let said = shelf.back_up(name).map_or_else(|why| escaped(&why), |()| kept(name));
            return Ok(vec![show(said), manager.open(&manifest_in(&folder))]);
        }
        ("menu", Some(_)) if found.is_none() => {
            let entries = [
                (tr!("Edit", "编辑"), "edit"),
                (tr!("Restore a backup", "恢复备份"), "restore"),
                (tr!("Remove", "移除"), "remove"),
            ];
            let action = actions("plugins", name);
            return Ok(vec![Effect::Pick {
                title: name.clone(),
                options: entries.map(|(label, verb)| action(label, verb)).into(),
            }]);
        }
        _ => {}
    }
    let Some((plugin, is_on)) = found else {
        let fault = manager.addons.plugins.faults.iter().find(|(faulty, _)| faulty == name).map(|(_, why)| why.clone());
        return refuse(fault.unwrap_or_else(|| {
            tr!("There is no plugin {name}. /plugins lists them.", "没有 {name} 这个插件。可用 /plugins 查看。")
        }));
    };
    match verb {
        "menu" => Ok(vec![menu(plugin, is_on)]),
        "show" => {
            let fault = shelf.back_up(name).err().filter(|_| plugin.owner == Owner::User);
            let fault = fault.map(|why| show(tr!("It has no backup. {}", "它没有备份。{}", escaped(&why))));
            Ok([inspect(manager, plugin, is_on)].into_iter().chain(fault).collect())
        }
        "on" | "off" => manager.switch(plugin.key(), name, verb == "on"),
        "set" => set(manager, plugin, rest),
        "log" => Ok(vec![manager.log(&plugin.log)]),
        "edit" => Ok(vec![manager.open(&manifest_in(&plugin.folder))]),
        "remove" => refuse(tr!(
            "It is one of the project's files. /plugins off {name} switches it off.",
            "它属于项目的文件。可用 /plugins off {name} 停用。"
        )),
        _ => refuse(tr!(
            "/plugins takes install, {}, and a plugin's name.",
            "/plugins 的参数为 install、{}，加上插件名称。",
            VERBS[1..].join(", ")
        )),
    }
}

fn all(manager: &Manager) -> impl Iterator<Item = (&Arc<Plugin>, bool)> {
    let plugins = &manager.addons.plugins;
    plugins.on.iter().map(|plugin| (plugin, true)).chain(plugins.off.iter().map(|plugin| (plugin, false)))
}

fn summary(plugin: &Plugin, is_on: bool) -> String {
    let description = line(&plugin.manifest.description, DETAIL_CHARACTERS);
    joined([state_word(is_on), plugin.owner.word().to_string(), plugin.manifest.version.clone(), description])
}

fn list(manager: &Manager, verb: &str) -> Vec<Effect> {
    let describe = |(plugin, is_on): (&Arc<Plugin>, bool)| {
        option(&plugin.name, summary(plugin, is_on), format!("/plugins {verb} {}", plugin.name))
    };
    let mut options: Vec<_> = all(manager).map(describe).collect();
    let broken = manager.addons.plugins.faults.iter();
    options.extend(broken.map(|(name, _)| option(name, tr!("broken", "无法使用"), format!("/plugins {verb} {name}"))));
    options.push(option(tr!("Install from a folder…", "从文件夹安装…"), "", "/plugins install".into()));
    if all(manager).all(|(plugin, _)| plugin.name != EXAMPLE) {
        let label = tr!("Install the example, a weather lookup", "安装示例插件：天气查询");
        options.push(option(label, tr!("It needs Python", "需要 Python"), format!("/plugins install {EXAMPLE}")));
    }
    let mut effects = manager.remarks(manager.addons.plugins.faults.iter().map(|(_, why)| why));
    effects.push(Effect::Pick { title: tr!("Plugins", "插件"), options });
    effects
}

fn menu(plugin: &Plugin, is_on: bool) -> Effect {
    let (name, is_own) = (&plugin.name, plugin.owner == Owner::User);
    let buttons = plugin.manifest.buttons.iter().filter(|_| is_on).map(|button| as_option(button.shown()));
    let entries = [
        (true, (tr!("Show what it adds", "查看它提供的功能"), "show")),
        (true, toggle(is_on)),
        (!plugin.settings.is_empty(), (tr!("Change a setting", "修改设置"), "set")),
        (true, (tr!("Show its log", "查看日志"), "log")),
        (true, (tr!("Edit", "编辑"), "edit")),
        (is_own, (tr!("Restore a backup", "恢复备份"), "restore")),
        (is_own, (tr!("Remove", "移除"), "remove")),
    ];
    let action = actions("plugins", name);
    let entries = entries.into_iter().filter(|entry| entry.0).map(|(_, (label, verb))| action(label, verb));
    Effect::Pick { title: name.clone(), options: buttons.chain(entries).collect() }
}

fn setting(plugin: &Plugin, name: &str) -> String {
    let (value, setting) = (&plugin.settings[name], &plugin.manifest.settings[name]);
    joined([
        if setting.secret && !value.is_empty() { "•••".into() } else { value.clone() },
        setting.description.clone(),
    ])
}

fn inspect(manager: &Manager, plugin: &Plugin, is_on: bool) -> Effect {
    let hooks = plugin.manifest.hooks.iter().map(|hook| item(&hook.on.name(), &super::hooks::about(hook)));
    let buttons = plugin.manifest.buttons.iter().map(|button| button.shown()).map(|it| item(&it.label, &it.detail));
    let is_its = |server: &&Arc<Server>| server.file().is_some_and(|file| file.starts_with(&plugin.folder));
    let servers = manager.addons.servers.on.iter().chain(&manager.addons.servers.off).filter(is_its);
    let servers = servers.map(|server| item(server.name(), &manager.without_keys(server.shown().into())));
    let names_in = |kind: &str| {
        let entries = plugin.folder.join(kind).read_dir().into_iter().flatten().flatten();
        let mut names: Vec<String> = entries.map(|entry| item(&entry.file_name().to_string_lossy(), "")).collect();
        names.sort();
        names
    };
    let settings = plugin.settings.keys().map(|name| item(name, &setting(plugin, name)));
    let folder = code(&plugin.folder.to_string_lossy());
    report(
        format!("**{}** · {}\n\n{folder}", escaped(&plugin.name), escaped(&summary(plugin, is_on))),
        [
            (tr!("Tools", "工具"), manager.tool_lines(Offer::of_plugin(plugin))),
            (tr!("Hooks", "钩子"), hooks.collect()),
            (tr!("Settings", "设置"), settings.collect()),
            (tr!("Buttons", "按钮"), buttons.collect()),
            (tr!("MCP servers", "MCP 服务器"), servers.collect()),
            (tr!("Commands", "命令"), names_in("commands")),
            (tr!("Skills", "技能"), names_in("skills")),
            (tr!("Agents", "智能体"), names_in("agents")),
            (left_out(), plugin.manifest.left_out.iter().map(|part| item(part, "")).collect()),
        ],
    )
}

fn set(manager: &Manager, plugin: &Plugin, text: &str) -> Effects {
    let ((name, value), start) = (word(text), format!("/plugins set {}", plugin.name));
    let Some(wanted) = plugin.manifest.settings.get(name) else {
        if plugin.settings.is_empty() {
            return refuse(tr!("{} has no settings.", "{} 没有设置项。", plugin.name));
        }
        let options =
            plugin.settings.keys().map(|name| option(name, setting(plugin, name), format!("{start} {name}"))).collect();
        return Ok(vec![Effect::Pick { title: tr!("Choose a setting", "选择设置项"), options }]);
    };
    if value.is_empty() {
        let (prompt, secret) = (joined([name.into(), wanted.description.clone()]), wanted.secret);
        let value = if secret { String::new() } else { plugin.settings[name].clone() };
        return Ok(vec![Effect::Ask { prompt, value, command: format!("{start} {name}"), secret }]);
    }
    Choices::change(&manager.config.paths, |choices| {
        choices.settings.entry(plugin.key()).or_default().insert(name.into(), value.into());
    })?;
    Ok(vec![show(tr!("{} is set.", "已设置 {}。", code(name)))])
}

fn left_out() -> String {
    tr!("Left out, since Emendo does not support it", "Emendo 不支持，因此未使用")
}

fn kept(name: &str) -> String {
    tr!(
        "`/plugins restore {name}` brings back what it was before.",
        "可用 `/plugins restore {name}` 恢复到之前的版本。"
    )
}

fn installed(name: &str, has_replaced: bool) -> Effects {
    let said = tr!(
        "{0} is installed. `/plugins show {name}` lists what it adds.",
        "已安装 {0}。可用 `/plugins show {name}` 查看它提供的功能。",
        code(name)
    );
    Ok(vec![show([said].into_iter().chain(has_replaced.then(|| kept(name))).collect::<Vec<_>>().join("\n\n"))])
}

fn install(manager: &Manager, shelf: &Shelf, path: &str) -> Effects {
    let source = match path {
        "" => return Ok(vec![ask(tr!("The plugin's folder", "插件所在的文件夹"), "/plugins install")]),
        EXAMPLE => shelf.weather(&manager.config),
        _ => shelf.copy_of(&manager.config, &manager.call.agent.workspace.resolve(path)),
    };
    let source = source.map_err(Error::Refused)?;
    let (name, unused) = (source.plugin.name.clone(), source.plugin.manifest.left_out.join(", "));
    let mut effects = installed(&name, shelf.install(source).map_err(Error::Refused)?)?;
    effects.extend((!unused.is_empty()).then(|| show(tr!("{}: {}", "{}：{}", left_out(), code(&unused)))));
    Ok(effects)
}

fn restore(shelf: &Shelf, name: &str, time: &str) -> Effects {
    let backups = shelf.backups(name);
    if let Some(time) = time.parse().ok().filter(|time| backups.contains(time)) {
        return installed(name, shelf.restore(name, time).map_err(Error::Refused)?);
    } else if backups.is_empty() {
        return refuse(tr!("There is no earlier state of {name} to restore.", "{name} 没有可恢复的早期版本。"));
    }
    let offer = |time: &u64| {
        let made =
            chrono::DateTime::from_timestamp_millis(*time as i64).unwrap_or_default().with_timezone(&chrono::Local);
        option(made.format("%Y-%m-%d %H:%M:%S"), "", format!("/plugins restore {name} {time}"))
    };
    Ok(vec![Effect::Pick {
        title: tr!("Restore {name} as it was at", "把 {name} 恢复到"),
        options: backups.iter().map(offer).collect(),
    }])
}
