//! The managers of MCP servers, plugins, hooks, tools, rules, skills and commands. Each takes a verb, and then a name.

mod buttons;
mod hooks;
mod instructions;
mod plugins;
mod prompts;
mod servers;
mod tools;

use std::path::Path;

use emendo_config::{Choices, Config, Project, Switch};
use emendo_instructions::Kind;
use emendo_locale::{Phrase, tr};
use emendo_process::Log;
use emendo_protocol::{Effect, PickOption};
use emendo_tools::{Addons, Offer};

pub(super) use self::prompts::{complete_prompt, spell_out};
use super::table::Handler::{Async, Blocking};
use super::table::{Command, NONE, command};
use super::{Call, ask, joined, option, show};
use crate::session::text::{block, code, escaped, line};
use crate::{Error, Result};

const DETAIL_CHARACTERS: usize = 100;
const VERB_AND_NAME: Phrase = Phrase("[VERB NAME]", "[操作 名称]");

pub(super) static COMMANDS: &[Command] = &[
    command(
        "mcp",
        VERB_AND_NAME,
        Phrase("Manage MCP servers", "管理 MCP 服务器"),
        Async(|call| Box::pin(async move { servers::command(&Manager::new(call)?).await })),
    ),
    command(
        "plugins",
        VERB_AND_NAME,
        Phrase("Manage plugins and their hooks", "管理插件及其钩子"),
        Async(|call| Box::pin(super::blocking(move || plugins::command(&Manager::new(call)?)))),
    ),
    command(
        "hooks",
        VERB_AND_NAME,
        Phrase("List the hooks, or switch one off", "列出钩子，或停用某个钩子"),
        Async(|call| Box::pin(super::blocking(move || hooks::command(&Manager::new(call)?)))),
    ),
    command(
        "buttons",
        NONE,
        Phrase("Press a plugin's button, or one on its card", "使用插件的按钮或卡片上的操作"),
        Blocking(buttons::command),
    ),
    command(
        "tools",
        VERB_AND_NAME,
        Phrase("Switch a tool off, or mark it read-only", "停用某个工具，或将其标记为只读"),
        Async(|call| Box::pin(async move { tools::command(&Manager::new(call)?).await })),
    ),
    command(
        "rules",
        VERB_AND_NAME,
        Phrase("Manage rules, such as AGENTS.md", "管理 AGENTS.md 等规则"),
        Blocking(|call| instructions::command(&Manager::new(call.clone())?, Kind::Rule)),
    ),
    command(
        "skills",
        VERB_AND_NAME,
        Phrase("Manage skills", "管理技能"),
        Blocking(|call| instructions::command(&Manager::new(call.clone())?, Kind::Skill)),
    ),
    command(
        "commands",
        VERB_AND_NAME,
        Phrase("Manage your prompt commands", "管理你的提示词命令"),
        Blocking(|call| instructions::command(&Manager::new(call.clone())?, Kind::Command)),
    ),
];

/// One use of a manager, with what is installed now.
struct Manager {
    call: Call,
    config: Config,
    addons: Addons,
}

impl Manager {
    fn new(call: Call) -> Result<Manager> {
        let (agent, config) = (&call.agent, call.agent.addon_settings()?);
        let addons =
            Addons::read(&config, &agent.workspace.root(), &agent.tools, call.session.as_deref().unwrap_or_default());
        agent.hide_addon_keys(&addons);
        Ok(Manager { call, config, addons })
    }

    fn set(&self, switch: Switch, key: String, is_set: bool) -> Result<()> {
        Ok(Choices::change(&self.config.paths, |choices| choices.set(switch, key, is_set))?)
    }

    fn switch(&self, key: String, name: &str, is_on: bool) -> Result<Vec<Effect>> {
        self.set(Switch::Off, key, !is_on)?;
        let name = code(name);
        Ok(vec![show(if is_on {
            tr!("{name} is on, from your next message.", "{name} 已启用，从下一条消息起生效。")
        } else {
            tr!("{name} is off, from your next message.", "{name} 已停用，从下一条消息起生效。")
        })])
    }

    /// What is broken, and whether the project has more that awaits trust.
    fn remarks<'a>(&self, faults: impl Iterator<Item = &'a String>) -> Vec<Effect> {
        let is_untrusted = self.config.project.is_none()
            && Project::read(&self.call.agent.workspace.root()).is_ok_and(|project| !project.is_empty());
        let untrusted = is_untrusted.then(|| {
            tr!(
                "This project's own servers and plugins are left out until you trust it: `emendo trust`.",
                "信任此项目（`emendo trust`）之后，才会使用它自带的服务器和插件。"
            )
        });
        faults.map(|fault| escaped(fault)).chain(untrusted).map(show).collect()
    }

    fn log(&self, log: &Log) -> Effect {
        let tail = self.without_keys(log.tail());
        show(if tail.is_empty() {
            tr!("Its log is empty.", "它的日志为空。")
        } else {
            format!("{}\n\n{}", code(&log.0.to_string_lossy()), block("", &tail))
        })
    }

    fn open(&self, path: &Path) -> Effect {
        Effect::OpenFile { uri: self.call.agent.workspace.uri(path) }
    }

    fn without_keys(&self, mut text: String) -> String {
        self.call.agent.store.hide_keys(&mut text);
        text
    }

    fn refusal(&self, why: String) -> Error {
        Error::Refused(self.without_keys(why))
    }

    /// "off · read-only · Adds two numbers".
    fn about(&self, tool: &Offer) -> String {
        let off = self.addons.is_off(&tool.name).then(|| state_word(false));
        let read_only = self.addons.is_read_only(&tool.name).then(|| tr!("read-only", "只读"));
        joined(off.into_iter().chain(read_only).chain([line(&tool.description, DETAIL_CHARACTERS)]))
    }

    fn tool_lines(&self, tools: impl IntoIterator<Item = Offer>) -> Vec<String> {
        tools.into_iter().map(|tool| item(&tool.name, &self.about(&tool))).collect()
    }
}

fn state_word(is_on: bool) -> String {
    if is_on { tr!("on", "已启用") } else { tr!("off", "已停用") }
}

fn item(name: &str, about: &str) -> String {
    format!("- {} {}", code(name), escaped(&line(about, 2 * DETAIL_CHARACTERS))).trim_end().into()
}

/// Leaves out the sections that are empty.
fn report(head: String, sections: impl IntoIterator<Item = (String, Vec<String>)>) -> Effect {
    let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    show(sections.fold(head, |text, (title, lines)| format!("{text}\n\n**{title}**\n\n{}", lines.join("\n"))))
}

/// The options of one thing's menu.
fn actions<'a>(manager: &'a str, name: &'a str) -> impl Fn(String, &str) -> PickOption + 'a {
    move |label, verb| option(label, "", format!("/{manager} {verb} {name}"))
}

fn toggle(is_on: bool) -> (String, &'static str) {
    if is_on { (tr!("Switch off", "停用"), "off") } else { (tr!("Switch on", "启用"), "on") }
}

/// The first word as it was typed, and the rest.
fn word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(first, rest)| (first, rest.trim()))
}
