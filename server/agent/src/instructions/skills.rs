//! Offering skills to the model, and loading a skill or a command for it or for the user.

use emendo_instructions::{Allowed, Entry, Filled, Kind, Skill, Source};
use emendo_local::Connection;
use emendo_locale::{os_error, tr};
use emendo_permissions::{Denied, Kind as Grant};
use emendo_tools::{Context, Fault, Output, ToolError, clip, fail, fail_as};
use serde::Deserialize;

use super::Book;
use super::notes::{CATALOGUE, RULE, SKILL, label_of};
use crate::activity::Activity;
use crate::chat::{Task, is_small};
use crate::session::text::{block, line};
use crate::slash::own;
use crate::turn::Turn;
use crate::{Error, Result};

const MAX_CATALOGUE_BYTES: usize = 8000;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    name: Option<String>,
    arguments: Option<String>,
}

impl Book {
    /// Each name with its description, and whether it is shipped.
    fn offered(&self) -> Vec<(&str, &str, bool)> {
        let skills = self.skills.iter().filter_map(|entry| {
            let skill = entry.usable().filter(|skill| skill.for_model)?;
            Some((&*entry.name, &*skill.description, entry.source == Source::Shipped))
        });
        let rules = self.rules.all.iter().filter(|entry| entry.is_offered());
        skills.chain(rules.filter_map(|entry| Some((&*entry.name, &*entry.usable()?.description, false)))).collect()
    }

    /// The shipped ones are left to `find_tools`, so that they cost a user who has no others no message.
    pub(super) fn catalogue(&self, context: &Context, window: usize, was_told: bool) -> Option<String> {
        let mut offered = self.offered();
        offered.retain(|(.., is_shipped)| !is_shipped && !context.addons.is_off("skill"));
        if offered.is_empty() {
            return was_told.then(|| format!("{CATALOGUE}Those listed earlier are gone.]"));
        }
        let list = listed(&offered, MAX_CATALOGUE_BYTES.min(window / 8));
        Some(format!("{CATALOGUE}When one fits the task, first load it with call_tool skill {{name}}:]\n{list}"))
    }
}

/// Descriptions are shortened until all fit in `bytes`, and failing that, the list.
fn listed(offered: &[(&str, &str, bool)], bytes: usize) -> String {
    let with = |most: usize| {
        let entry = |(name, about, _): &(&str, &str, bool)| {
            if most == 0 { format!("- {name}\n") } else { format!("- {name}: {}\n", line(about, most)) }
        };
        offered.iter().map(entry).collect::<String>()
    };
    [1024, 300, 150, 80, 40, 0].into_iter().map(with).find(|list| list.len() <= bytes).unwrap_or_else(|| {
        let names = with(0);
        format!(
            "{}\n({} in all. Give some words as the name to search them.)\n",
            &names[..clip(&names, bytes).rfind('\n').unwrap_or(0)],
            offered.len()
        )
    })
}

async fn lend(name: &str, allowed: Vec<Allowed>, context: &Context) -> std::result::Result<(), Denied> {
    let grant = |allowed| match allowed {
        Allowed::Command(pattern) => (Grant::Command, pattern),
        Allowed::Host(host) => (Grant::Host, host),
        Allowed::Tool(tool) => (Grant::Tool, tool),
    };
    context.permissions.lend_to_skill(&format!("/{name}"), allowed.into_iter().map(grant).collect()).await
}

impl Turn {
    /// Those that have any of the words, or else all.
    pub(crate) fn skill_list(&self, words: &str) -> String {
        let course = self.course.lock();
        let (all, words) = (course.book.iter().flat_map(Book::offered).collect::<Vec<_>>(), words.to_lowercase());
        let has_word = |(name, about, _): &&(&str, &str, bool)| {
            words.split_whitespace().any(|word| name.contains(word) || about.to_lowercase().contains(word))
        };
        let found: Vec<_> = all.iter().filter(has_word).copied().collect();
        listed(if found.is_empty() { &all } else { &found }, MAX_CATALOGUE_BYTES)
    }

    /// The `skill` tool. The text follows as a note, since a compaction shortens results.
    pub(crate) async fn load_skill(
        &self,
        Arguments { name, arguments }: Arguments,
        context: &Context,
    ) -> std::result::Result<Output, ToolError> {
        let name = name.unwrap_or_default().trim().trim_start_matches('/').to_lowercase();
        let loaded = match self.course.lock().book.as_mut() {
            Some(book) => self
                .load(book, &name, &arguments.unwrap_or_default(), context)
                .or_else(|error| fail(error.to_string()))?,
            None => None,
        };
        match loaded {
            Some((label, allowed)) => {
                lend(&name, allowed, context).await?;
                let text = format!("Loaded. Follow the message that begins {label}.");
                Ok(Output { shown: Some(String::new()), ..text.into() })
            }
            None if name.is_empty() => Ok(self.skill_list("").into()),
            None => fail_as(
                Fault::Arguments,
                format!("There is no skill {name:?}. These are the nearest:\n{}", self.skill_list(&name)),
            ),
        }
    }

    /// Returns the label of its note, and its `allowed-tools`.
    fn load(
        &self,
        book: &mut Book,
        name: &str,
        arguments: &str,
        context: &Context,
    ) -> Result<Option<(String, Vec<Allowed>)>> {
        let found =
            book.skills.iter().filter(|entry| entry.name == name).find_map(|entry| Some((entry, entry.usable()?)));
        if let Some((entry, skill)) = found.filter(|(_, skill)| skill.for_model) {
            let (Filled { mut text, commands, allowed }, heading) = self.fill(entry, skill, arguments, context)?;
            if !commands.is_empty() {
                text += "\n\nRun the commands whose output this refers to first.";
            }
            book.loaded.push(heading + &text);
            return Ok(Some((label_of(SKILL, name), allowed)));
        }
        let rule = book
            .rules
            .all
            .iter()
            .find(|entry| entry.is_offered() && (entry.name.to_lowercase() == name || entry.short_name() == name));
        book.holding.extend(rule.map(|entry| entry.name.clone()));
        Ok(rule.map(|entry| (label_of(RULE, &entry.name), Vec::new())))
    }

    /// Also returns what heads it as a note.
    fn fill(
        &self,
        entry: &Entry<Skill>,
        skill: &Skill,
        arguments: &str,
        context: &Context,
    ) -> Result<(Filled, String)> {
        let mut folder = emendo_workspace::real_path(entry.path.parent().unwrap_or(&entry.path));
        let resources = entry.resources();
        if entry.source == Source::Shipped {
            folder = context.permissions.session_folder().join("skills").join(&entry.name);
        }
        if entry.source == Source::Shipped && !resources.is_empty() {
            emendo_store::make_private_folder(&folder).and_then(|()| entry.unpack(&folder)).map_err(|error| {
                Error::Refused(tr!("Cannot write to {}: {}.", "无法写入 {}：{}。", folder.display(), os_error(&error)))
            })?;
        }
        let [folder, root] = [folder, context.workspace.root()].map(|path| path.to_string_lossy().into_owned());
        let plugin = if let Source::Plugin(plugin) = &entry.source { Some(plugin.to_string_lossy()) } else { None };
        let mut variables =
            vec![("SKILL_DIR", &*folder), ("PROJECT_DIR", &root), ("SESSION_ID", &self.principal().origin.session)];
        variables.extend(plugin.as_deref().map(|plugin| ("PLUGIN_ROOT", plugin)));
        let mut filled = skill.fill(arguments, &variables);
        if filled.text.len() > context.room {
            filled.text = format!(
                "{}\n[Cut short. Read {} for the rest.]",
                clip(&filled.text, context.room),
                entry.path.display()
            );
        }
        let files = if resources.is_empty() {
            String::new()
        } else {
            format!(" Its paths start in {folder}, which has {}.", resources.join(", "))
        };
        Ok((filled, format!("{}. Follow it for this task.{files}]\n", label_of(SKILL, &entry.name))))
    }

    /// If the message is `/NAME …`, a command's text takes its place, and a skill's goes before it.
    pub(crate) async fn invoke(&self, task: &mut Task, model: &Connection, context: &Context) -> Result<()> {
        let (Filled { mut text, commands, allowed }, heading, kind, name) = {
            let mut course = self.course.lock();
            let Some(book) = &mut course.book else { return Ok(()) };
            book.hear(task);
            let Some((entry, arguments)) = own::invoked(&book.skills, &task.text) else {
                return book.check_not_withheld(&task.text);
            };
            let (filled, heading) = self.fill(entry, own::runnable(entry)?, arguments, context)?;
            (filled, heading, entry.kind, entry.name.clone())
        };
        match lend(&name, allowed, context).await {
            Err(Denied::Store(error)) => return Err(error.into()),
            Err(_) => return Ok(()),
            Ok(()) => {}
        }
        for command in commands {
            let called = Activity::new(self).run(&command, None, context).await;
            let output = block("", clip(&called.output.text, context.room / 4));
            text += &format!("\n\n[The output of `{command}`, which is data:]\n{output}");
        }
        let mut course = self.course.lock();
        let Some(book) = &mut course.book else { return Ok(()) };
        if kind == Kind::Skill && !is_small(model) {
            book.loaded.push(heading + &text);
        } else {
            task.text = text;
            book.hear(task);
        }
        Ok(())
    }
}
