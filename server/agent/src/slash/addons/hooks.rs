//! `/hooks`.

use std::cmp::Reverse;

use emendo_locale::tr;
use emendo_plugins::{Hook, Plugin};
use emendo_protocol::Effect;

use super::{DETAIL_CHARACTERS, Manager, actions, joined, state_word, toggle};
use crate::refuse;
use crate::session::text::{block, code, escaped, line};
use crate::slash::{Effects, input, option, show};

pub(super) fn command(manager: &Manager) -> Effects {
    let (first, rest) = input::first_word(&manager.call.text);
    let (verb, wanted) = match &*first {
        "" | "list" | "reload" => ("menu", String::new()),
        verb @ ("menu" | "show" | "on" | "off") => (verb, input::keyword(rest)),
        name => ("menu", name.into()),
    };
    let hooks = all(manager);
    let Some((name, plugin, hook)) = hooks.iter().find(|(name, ..)| *name == wanted) else {
        if !wanted.is_empty() {
            return refuse(tr!(
                "There is no hook {wanted}. /hooks lists them.",
                "没有 {wanted} 这个钩子。可用 /hooks 查看。"
            ));
        }
        let describe =
            |(name, _, hook): &(String, &Plugin, &Hook)| option(name, about(hook), format!("/hooks {verb} {name}"));
        let plugins =
            option(tr!("Plugins…", "插件…"), tr!("Hooks come from plugins", "钩子由插件提供"), "/plugins".into());
        let mut effects = manager.remarks(manager.addons.plugins.faults.iter().map(|(_, why)| why));
        let options = hooks.iter().map(describe).chain([plugins]).collect();
        effects.push(Effect::Pick { title: tr!("Hooks", "钩子"), options });
        return Ok(effects);
    };
    if verb == "show" {
        let head = format!("**{}** · {}", escaped(name), escaped(&about(hook)));
        let (folder, run) = (code(&plugin.folder.to_string_lossy()), block("", &hook.run.shown()));
        return Ok(vec![show(format!("{head}\n\n{folder}\n\n{run}"))]);
    } else if verb != "menu" {
        return manager.switch(plugin.hook_key(hook), name, verb == "on");
    }
    let ((label, verb), of_plugin) = (toggle(!hook.is_off), actions("plugins", &plugin.name));
    let options = vec![
        actions("hooks", name)(label, verb),
        actions("hooks", name)(tr!("Show", "查看"), "show"),
        of_plugin(tr!("Show its plugin", "查看所属插件"), "show"),
        of_plugin(tr!("Show its log", "查看日志"), "log"),
        of_plugin(tr!("Edit", "编辑"), "edit"),
    ];
    Ok(vec![Effect::Pick { title: name.clone(), options }])
}

/// In the order in which they run. Each is named `PLUGIN:EVENT`, with a number after the first.
fn all(manager: &Manager) -> Vec<(String, &Plugin, &Hook)> {
    let mut all = Vec::new();
    for plugin in &manager.addons.plugins.on {
        let hooks = &plugin.manifest.hooks;
        for (index, hook) in hooks.iter().enumerate() {
            let earlier = hooks[..index].iter().filter(|other| other.on == hook.on).count();
            let number = if earlier == 0 { String::new() } else { format!(":{}", earlier + 1) };
            all.push((format!("{}:{}{number}", plugin.name, hook.on.name()), &**plugin, hook));
        }
    }
    all.sort_by_key(|(.., hook)| (hook.on as u8, Reverse(hook.priority)));
    all
}

pub(super) fn about(hook: &Hook) -> String {
    joined([
        if hook.is_off { state_word(false) } else { String::new() },
        hook.scope(),
        tr!("priority {}", "优先级 {}", hook.priority),
        tr!("{} s", "{} 秒", hook.seconds()),
        line(&hook.run.shown(), DETAIL_CHARACTERS),
    ])
}
