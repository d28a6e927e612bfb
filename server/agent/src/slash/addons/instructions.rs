//! `/rules`, `/skills` and `/commands`.

use std::fs;
use std::io::Write;

use emendo_config::{Project, addon_name};
use emendo_instructions::{Entry, Kind, Places, Rule, Rules, Skill, Source, When};
use emendo_locale::{Phrase, count, os_error, tr};
use emendo_protocol::Effect;
use emendo_workspace::real_path;

use super::{DETAIL_CHARACTERS, Manager, actions, ask, joined, report, state_word, toggle, word};
use crate::compact::size;
use crate::instructions::trust;
use crate::session::text::{block, code, escaped, line};
use crate::slash::{Effects, input, option, own, show};
use crate::{Error, refuse};

const VERBS: [&str; 6] = ["menu", "show", "on", "off", "edit", "run"];
const MAX_NAME_BYTES: usize = 64;

/// What the manager shows of any of them.
struct Shown {
    /// When it is used, and what for.
    about: String,
    text: String,
    remarks: Vec<String>,
    /// What runs it, if the user can.
    command: Option<String>,
}

pub(super) fn command(manager: &Manager, kind: Kind) -> Effects {
    let Manager { call, config, addons } = manager;
    let (places, (first, rest)) =
        (call.agent.places_with(config, &addons.plugins, &addons.choices), input::first_word(&call.text));
    let (verb, name) = match &*first {
        "new" => return create(manager, kind, &places, rest),
        // They are read afresh at each use.
        "" | "list" | "reload" => ("menu", ""),
        verb if VERBS.contains(&verb) => (verb, input::path(rest)),
        _ => ("menu", input::path(&call.text)),
    };
    // Those that await trust can be read first.
    let places = places.unless_refused();
    let entries = if kind == Kind::Rule { rules(manager, places, name) } else { skills(&places, kind) };
    if name.is_empty() {
        return Ok(list(manager, kind, &entries, verb));
    }
    let entry = find(&entries, kind, name)?;
    match (verb, entry.usable().and_then(|shown| shown.command.as_ref())) {
        ("show", _) => Ok(vec![inspect(manager, entry)]),
        ("on" | "off", _) => manager.switch(entry.key.clone(), &entry.name, verb == "on"),
        ("edit", _) if entry.source == Source::Shipped => refuse(tr!(
            "It is part of Emendo. `/{} new user {name}` makes one that replaces it.",
            "它是 Emendo 自带的。可用 `/{} new user {name}` 新建一个来取代它。",
            kind.folder()
        )),
        ("edit", _) => Ok(vec![manager.open(&entry.path)]),
        ("run", Some(command)) => Ok(vec![Effect::draft(command.clone())]),
        _ => Ok(vec![menu(entry)]),
    }
}

fn rules(manager: &Manager, places: Places, name: &str) -> Vec<Entry<Shown>> {
    let (mut rules, workspace) = (Rules::read(places), &manager.call.agent.workspace);
    rules.reach_all();
    // One in an ignored folder is not listed, but can be named.
    rules.reach(&workspace.root().join(name));
    let shown = |entry: Entry<Rule>| {
        let mention = format!("@{}", entry.short_name());
        entry.map(|rule| {
            let folder = rule.folder.filter(|folder| *folder != workspace.root()).map(|folder| workspace.name(&folder));
            let folder = folder.map(|folder| tr!("in {folder}/", "用于 {folder}/"));
            let when = match rule.when {
                When::Always if folder.is_some() => String::new(),
                When::Always => tr!("always", "始终生效"),
                When::Files(globs) => globs.patterns.join(", "),
                When::Asked if rule.description.is_empty() => tr!("when you write {mention}", "写 {mention} 时生效"),
                When::Asked => tr!("when the model picks it, or {mention}", "由模型选用，或写 {mention}"),
            };
            let tokens = count(size::of_text(&rule.text), Phrase("token", "token"));
            let about = joined(folder.into_iter().chain([when, tokens, rule.description]));
            Shown { about, text: rule.text, remarks: rule.remarks, command: None }
        })
    };
    rules.all.into_iter().map(shown).collect()
}

fn skills(places: &Places, kind: Kind) -> Vec<Entry<Shown>> {
    let shown = |entry: Entry<Skill>| {
        let (about, command) = (entry.help(), format!("/{} ", own::typed_name(&entry.name)));
        let files = Some(entry.resources()).filter(|files| !files.is_empty());
        entry.map(|Skill { text, mut remarks, for_user, .. }| {
            remarks.extend(files.map(|files| tr!("Its files: {}", "它的文件：{}", files.join(", "))));
            Shown { about, text, remarks, command: for_user.then_some(command) }
        })
    };
    places.skills().into_iter().filter(|entry| entry.kind == kind).map(shown).collect()
}

/// By its name, or by its file's if no other has that.
fn find<'e>(entries: &'e [Entry<Shown>], kind: Kind, name: &str) -> crate::Result<&'e Entry<Shown>> {
    let typed = input::keyword(name.trim_start_matches('/')).replace('\\', "/");
    let is_short_for = |entry: &&Entry<Shown>| {
        [entry.path.file_stem(), entry.path.file_name()].iter().flatten().any(|own| own.eq_ignore_ascii_case(&typed))
    };
    let whole = entries
        .iter()
        .find(|entry| entry.name == name)
        .or_else(|| entries.iter().find(|entry| entry.name.to_lowercase() == typed));
    let (name, manager) = (line(name, DETAIL_CHARACTERS), kind.folder());
    match (whole, &entries.iter().filter(is_short_for).collect::<Vec<_>>()[..]) {
        (Some(entry), _) | (None, &[entry]) => Ok(entry),
        (None, []) => refuse(tr!(
            "There is no {} {name}. /{manager} lists them.",
            "没有 {name} 这个{}。可用 /{manager} 查看。",
            kind.word()
        )),
        _ => refuse(tr!(
            "Several are called {name}. Pick one with /{manager}.",
            "有多个同名的 {name}。请用 /{manager} 选择。"
        )),
    }
}

fn summary(entry: &Entry<Shown>) -> String {
    let about =
        entry.content.as_ref().map_or_else(|why| tr!("broken: {why}", "有误：{why}"), |shown| shown.about.clone());
    joined([state_word(entry.is_on), entry.source.word().to_string(), about])
}

fn list(manager: &Manager, kind: Kind, entries: &[Entry<Shown>], verb: &str) -> Vec<Effect> {
    let start = format!("/{}", kind.folder());
    let offer = |entry: &Entry<Shown>| {
        option(
            line(&entry.name, DETAIL_CHARACTERS),
            line(&summary(entry), DETAIL_CHARACTERS),
            format!("{start} {verb} {}", entry.name),
        )
    };
    let new = option(tr!("New {}…", "新建{}…", kind.word()), "", format!("{start} new"));
    let (agent, config) = (&manager.call.agent, &manager.config);
    let waiting = format!(".emendo/{}", kind.folder());
    let untrusted = (config.project.is_none() && agent.workspace.root().join(&waiting).is_dir()).then(|| {
        tr!(
            "Those in {waiting} are left out until you trust the project: `emendo trust`.",
            "信任此项目（`emendo trust`）之后，才会使用 {waiting} 中的内容。"
        )
    });
    let has_own = entries.iter().any(|entry| matches!(entry.source, Source::Project(_)));
    let answer = Some(agent.trust_answer(config)).filter(|answer| answer.map_or(has_own, |trusts| !trusts));
    let faults = entries.iter().filter(|entry| entry.is_on).filter_map(Entry::fault).map(|fault| escaped(&fault));
    let title = match kind {
        Kind::Rule => tr!("Rules", "规则"),
        Kind::Skill => tr!("Skills", "技能"),
        Kind::Command => tr!("Prompt commands", "提示词命令"),
    };
    let pick = Effect::Pick { title, options: entries.iter().map(offer).chain([new]).collect() };
    faults.chain(answer.map(trust::remark).or(untrusted)).map(show).chain([pick]).collect()
}

fn menu(entry: &Entry<Shown>) -> Effect {
    let entries = [
        (entry.usable().is_some_and(|shown| shown.command.is_some()), (tr!("Use it", "使用"), "run")),
        (true, (tr!("Show", "查看"), "show")),
        (true, toggle(entry.is_on)),
        (entry.source != Source::Shipped, (tr!("Edit", "编辑"), "edit")),
    ];
    let action = actions(entry.kind.folder(), &entry.name);
    let options = entries.into_iter().filter(|entry| entry.0).map(|(_, (label, verb))| action(label, verb));
    Effect::Pick { title: line(&entry.name, DETAIL_CHARACTERS), options: options.collect() }
}

fn inspect(manager: &Manager, entry: &Entry<Shown>) -> Effect {
    let mut head = format!("**{}** · {}", escaped(&entry.name), escaped(&summary(entry)));
    if entry.source != Source::Shipped {
        head += &format!("\n\n{}", code(&entry.path.to_string_lossy()));
    }
    let shown = entry.content.iter();
    let remarks = shown.clone().flat_map(|shown| &shown.remarks).map(|remark| format!("- {}", escaped(remark)));
    let text = shown.map(|shown| block("markdown", &manager.without_keys(shown.text.clone())));
    report(head, [(tr!("Notes", "备注"), remarks.collect()), (tr!("Text", "正文"), text.collect())])
}

/// `new project|user NAME WORDS`, asking for whatever is missing.
fn create(manager: &Manager, kind: Kind, places: &Places, text: &str) -> Effects {
    let ((owner, rest), folder, root) = (input::first_word(text), kind.folder(), manager.call.agent.workspace.root());
    let (typed, words) = word(rest);
    let (name, start) = (addon_name(&input::keyword(typed)), format!("/{folder} new {owner}"));
    let base = match &*owner {
        "project" => root.join(".emendo").join(folder),
        "user" => places.own(folder),
        _ => {
            let choices = [
                (tr!("For this project", "用于此项目"), "project"),
                (tr!("For all your projects", "用于你的所有项目"), "user"),
            ];
            let options = choices
                .map(|(label, owner)| option(label, "", format!("/{folder} new {owner} {text}").trim_end().into()));
            return Ok(vec![Effect::Pick { title: tr!("New {}", "新建{}", kind.word()), options: options.into() }]);
        }
    };
    let path = if kind == Kind::Skill { base.join(&name).join("SKILL.md") } else { base.join(format!("{name}.md")) };
    let (question, content) = match kind {
        Kind::Rule => (tr!("What should it say?", "规则的内容"), format!("---\nglobs:\n---\n{words}\n")),
        Kind::Command => (
            tr!(
                "Its prompt, with $ARGUMENTS for what you type after it",
                "提示词，其中 $ARGUMENTS 代表命令后输入的内容"
            ),
            format!("{words}\n"),
        ),
        Kind::Skill => (
            tr!("What does it do, and when should the model use it?", "它做什么，模型应在何时使用它？"),
            format!("---\nname: {name}\ndescription: {}\n---\n{words}\n", serde_json::json!(line(words, usize::MAX))),
        ),
    };
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        return Ok(vec![ask(tr!("Its name, in one short word", "名称（一个简短的词）"), start)]);
    } else if path.exists() {
        return refuse(tr!(
            "{} exists. `/{folder} edit {name}` opens it.",
            "{} 已存在。可用 `/{folder} edit {name}` 打开。",
            path.display()
        ));
    } else if owner == "project" && real_path(&path) != path {
        return refuse(tr!(
            "{} leads through a link, so nothing was written.",
            "{} 的路径中含有链接，因此未写入。",
            path.display()
        ));
    } else if words.is_empty() {
        return Ok(vec![ask(question, format!("{start} {name}"))]);
    }
    let (agent, config) = (&manager.call.agent, &manager.config);
    let has_nothing_untrusted =
        || agent.trust_answer(config).unwrap_or_else(|| agent.project_instructions(config).is_empty());
    let was_trusted = config.project.is_some() || (Project::read(&root)?.is_empty() && has_nothing_untrusted());
    let made = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::File::create_new(&path)?.write_all(content.as_bytes()));
    made.map_err(|error| {
        Error::Refused(tr!("Cannot create {}: {}.", "无法创建 {}：{}。", path.display(), os_error(&error)))
    })?;
    let shown = code(&manager.call.agent.workspace.name(&path));
    if owner == "project" && !was_trusted {
        return Ok(vec![show(tr!(
            "Wrote {shown}. It counts once you trust the project: `emendo trust`.",
            "已写入 {shown}。信任此项目（`emendo trust`）后生效。"
        ))]);
    } else if owner == "project" {
        // The user's own words are no reason to ask them again.
        Project::read(&root)?.decide(&manager.config.paths, true)?;
    }
    Ok(vec![show(tr!(
        "Wrote {shown}, which counts from your next message. `/{folder} edit {name}` opens it.",
        "已写入 {shown}，从下一条消息起生效。可用 `/{folder} edit {name}` 打开。"
    ))])
}
