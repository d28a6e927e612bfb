//! Rules, skills and prompt commands, as a turn meets them. They are read afresh for each turn.

pub(crate) mod notes;
mod rules;
mod skills;
pub(crate) mod trust;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use emendo_config::{Choices, Config};
use emendo_instructions::{Entry, Places, Rules, Skill, Source};
use emendo_plugins::Plugins;
use emendo_protocol::Attached as Item;
use emendo_tools::Context;
use parking_lot::Mutex;

use crate::history::Conversation;
use crate::turn::Turn;
use crate::{Agent, Result};

#[derive(Default)]
pub(crate) struct State {
    /// What the user has been told about them, so that each thing is said once.
    said: Mutex<HashSet<String>>,
    /// The user has told their editor that they trust the folder.
    editor_trusts: AtomicBool,
}

/// What one turn has read.
#[derive(Clone)]
pub(crate) struct Book {
    rules: Rules,
    skills: Arc<[Entry<Skill>]>,
    /// The files that the session has worked on.
    touched: BTreeSet<PathBuf>,
    /// The rules that hold, by name: for one of those files, or because they were asked for.
    holding: HashSet<String>,
    /// The notes of skills that were loaded, until they join the conversation.
    loaded: Vec<String>,
    has_sought_trust: bool,
}

impl Book {
    fn new(places: Places, skills: Vec<Entry<Skill>>) -> Book {
        let (touched, holding, loaded) = Default::default();
        Book { rules: Rules::read(places), skills: skills.into(), touched, holding, loaded, has_sought_trust: false }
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
        Places::new(config, self.workspace.roots(), plugins.folders(), choices.clone(), self.trust_answer(config))
    }
}

impl Turn {
    pub(crate) async fn open_book(&self, context: &Context) {
        let places = self.agent.places_with(&context.config, &context.addons.plugins, &context.addons.choices);
        // A rule grants nothing, so it can do no more in such a turn than any file that the model reads.
        let places = if context.permissions.user.approves_all() { places.unless_refused() } else { places };
        let book = self.shared_book(places);
        let installed = book
            .skills
            .iter()
            .filter(|skill| skill.usable().is_some() && matches!(skill.source, Source::User | Source::Plugin(_)));
        context.permissions.open_skills(installed.filter_map(Entry::folder).map(emendo_workspace::real_path).collect());
        self.course.lock().book = Some(book);
        self.seek_trust(context).await;
    }

    /// What another task of its batch has read, unless the user's trust has changed since.
    fn shared_book(&self, places: Places) -> Book {
        let batch = self.own_batch();
        let mut shared = batch.book.lock();
        shared.take_if(|book| book.rules.places.trust != places.trust);
        let read = || {
            let skills = self.read_skills(&places);
            Book::new(places, skills)
        };
        shared.get_or_insert_with(read).clone()
    }

    fn read_skills(&self, places: &Places) -> Vec<Entry<Skill>> {
        let skills = places.skills();
        skills.iter().filter(|skill| skill.is_on).filter_map(Entry::fault).for_each(|fault| self.say_once(fault));
        skills
    }

    /// Adds what the model has not been told, or was told in other words. Returns what to show the user of that.
    pub(crate) async fn instruct(
        &self,
        conversation: &mut Conversation<'_>,
        context: &Context,
        window: usize,
    ) -> Result<Vec<Item>> {
        let Some(mut book) = self.course.lock().book.take() else { return Ok(Vec::new()) };
        context.seen.lock().paths().for_each(|path| book.touch(path));
        self.course.lock().book = Some(book);
        self.seek_trust(context).await;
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
        if self.agent.instructions.said.lock().insert(text.clone()) {
            self.notice(text);
        }
    }
}
