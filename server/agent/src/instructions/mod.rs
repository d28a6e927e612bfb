//! Rules, skills and prompt commands, as a turn meets them. They are read afresh for each turn.

pub(crate) mod notes;
mod rules;
mod skills;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use emendo_config::{Choices, Config, Project};
use emendo_instructions::{Entry, Places, Rules, Skill, Source};
use emendo_locale::tr;
use emendo_plugins::Plugins;
use emendo_protocol::Attached as Item;
use emendo_tools::Context;
use parking_lot::Mutex;

use crate::history::Conversation;
use crate::turn::Turn;
use crate::{Agent, Result};

/// What the user has been told about them, so that each thing is said once.
pub(crate) type Said = Mutex<HashSet<String>>;

/// What one turn has read.
pub(crate) struct Book {
    rules: Rules,
    skills: Vec<Entry<Skill>>,
    /// The files that the session has worked on.
    touched: BTreeSet<PathBuf>,
    /// The rules that hold, by name: for one of those files, or because they were asked for.
    holding: HashSet<String>,
    /// The notes of skills that were loaded, until they join the conversation.
    loaded: Vec<String>,
}

impl Book {
    fn new(places: Places, skills: Vec<Entry<Skill>>) -> Book {
        let (touched, holding, loaded) = Default::default();
        Book { rules: Rules::read(places), skills, touched, holding, loaded }
    }
}

impl Agent {
    /// Outside a turn, where nobody is asked to trust the project.
    pub(crate) fn places(&self) -> Result<Places> {
        let config = self.addon_settings()?;
        let choices = Choices::read(&config.paths).ok();
        let plugins = choices.as_ref().map(|choices| Plugins::read(&config, choices)).unwrap_or_default();
        Ok(self.places_with(&config, &plugins, &choices.unwrap_or_default()))
    }

    pub(crate) fn places_with(&self, config: &Config, plugins: &Plugins, choices: &Choices) -> Places {
        Places::new(config, self.workspace.roots(), plugins.folders(), choices.clone())
    }

    /// For the user, if they have refused to trust the project.
    pub(crate) fn refusal_remark(&self, config: &Config) -> Option<String> {
        (Project::last_answer(&self.workspace.root(), &config.paths) == Some(false)).then(|| {
            tr!(
                "You do not trust this project, so its rules, skills and commands are left out. `emendo trust` changes that.",
                "你未信任此项目，因此不使用它的规则、技能和命令。可用 `emendo trust` 更改。"
            )
        })
    }
}

impl Turn {
    pub(crate) fn open_book(&self, context: &Context) {
        let places = self.agent.places_with(&context.config, &context.addons.plugins, &context.addons.choices);
        let skills = places.skills();
        let installed = skills
            .iter()
            .filter(|skill| skill.usable().is_some() && matches!(skill.source, Source::User | Source::Plugin(_)));
        context.permissions.open_skills(installed.filter_map(Entry::folder).map(emendo_workspace::real_path).collect());
        skills.iter().filter(|skill| skill.is_on).filter_map(Entry::fault).for_each(|fault| self.say_once(fault));
        self.course.lock().book = Some(Book::new(places, skills));
    }

    /// Adds what the model has not been told, or was told in other words. Returns what to show the user of that.
    pub(crate) fn instruct(
        &self,
        conversation: &mut Conversation<'_>,
        context: &Context,
        window: usize,
    ) -> Result<Vec<Item>> {
        let Some(mut book) = self.course.lock().book.take() else { return Ok(Vec::new()) };
        let told = notes::latest(&conversation.messages);
        let mut news = self.rule_notes(&mut book, &told, context, window);
        news.extend(book.catalogue(context, window, told.contains_key(notes::CATALOGUE)).map(|note| (note, None)));
        news.extend(book.loaded.drain(..).map(|note| (note, None)));
        self.course.lock().book = Some(book);
        news.retain_mut(|(note, _)| {
            // As it would be stored.
            self.agent.store.hide_keys(note);
            notes::label(note).and_then(|label| told.get(label)) != Some(&note.as_str())
        });
        news.iter().try_for_each(|(note, _)| conversation.note(note))?;
        Ok(news.into_iter().filter_map(|(_, item)| item).collect())
    }

    fn say_once(&self, text: String) {
        if self.agent.said.lock().insert(text.clone()) {
            self.notice(text);
        }
    }
}
