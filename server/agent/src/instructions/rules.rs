//! Which rules the model is given, and in what words.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use emendo_instructions::{Entry, Rule, When};
use emendo_locale::{Phrase, count, tr};
use emendo_protocol::{Attached as Item, Location};
use emendo_tools::{Context, clip};

use super::notes::{RULE, WITHDRAWN, label_of};
use super::{Book, trust};
use crate::attach::notation::{SIGNS, starts, word};
use crate::chat::Task;
use crate::compact::size;
use crate::turn::Turn;

/// Rules take no more of the window than one part in so many.
const WINDOW_PARTS: usize = 6;
/// Of a small model's request.
const SMALL_TOKENS: usize = 140;
const MAX_MENTIONS: usize = 100;

impl Book {
    /// Takes in the file that the user is looking at, and the rules that they name.
    pub(super) fn hear(&mut self, task: &Task) {
        let file = task.selection.as_ref().and_then(|selection| emendo_workspace::path_of(&selection.uri).ok());
        file.iter().for_each(|file| self.touch(file));
        let words = task.text.split(SIGNS).skip(1).take(MAX_MENTIONS).flat_map(|rest| starts(word(rest)));
        let words: HashSet<String> = words.map(str::to_lowercase).collect();
        let named = self.rules.all.iter().filter(|entry| words.contains(&entry.short_name()));
        self.holding.extend(named.map(|entry| entry.name.clone()));
    }

    pub(super) fn touch(&mut self, path: &Path) {
        if !self.touched.contains(path) {
            self.touched.insert(path.to_owned());
            self.rules.reach(path);
            let holds = |entry: &&Entry<Rule>| entry.usable().is_some_and(|rule| self.rules.holds(rule, Some(path)));
            self.holding.extend(self.rules.all.iter().filter(holds).map(|entry| entry.name.clone()));
        }
    }

    /// The more general first, and the same words only once.
    fn wanted(&self, mut holds: impl FnMut(&Entry<Rule>, &Rule) -> bool) -> Vec<(&Entry<Rule>, &Rule)> {
        let mut known = HashSet::new();
        let usable = self.rules.all.iter().filter_map(|entry| Some((entry, entry.usable()?)));
        usable
            .filter(|(entry, rule)| !rule.text.is_empty() && (self.rules.holds(rule, None) || holds(entry, rule)))
            .filter(|(_, rule)| matches!(rule.when, When::Files(_)) || known.insert((&rule.folder, &rule.text)))
            .collect()
    }
}

impl Turn {
    /// A note for each rule that holds, and for each that has ceased to. What `told` has stays, while its file does.
    pub(super) fn rule_notes(
        &self,
        book: &mut Book,
        told: &HashMap<&str, &str>,
        context: &Context,
        window: usize,
    ) -> Vec<(String, Option<Item>)> {
        let mut told_names: Vec<&str> =
            told.keys().filter_map(|label| label.strip_prefix(RULE)?.strip_suffix('`')).collect();
        told_names.sort_unstable();
        told_names.iter().for_each(|name| book.rules.reach(&context.workspace.root().join(name)));
        self.report_faults(book);
        let wanted = book
            .wanted(|entry, _| book.holding.contains(&entry.name) || told.contains_key(&*label_of(RULE, &entry.name)));
        let mut room = size::bytes(window / WINDOW_PARTS);
        let mut notes: Vec<_> = wanted.iter().map(|(entry, rule)| self.rule_note(entry, rule, room * 2 / 3)).collect();
        // One that the model has keeps its room, so that no newcomer has it sent again.
        let mut order: Vec<usize> = (0..notes.len()).collect();
        order.sort_by_key(|&index| {
            (told.get(&*label_of(RULE, &wanted[index].0.name)) != Some(&&*notes[index]), notes[index].len())
        });
        let mut short = Vec::new();
        for index in order {
            let (entry, rule) = wanted[index];
            if notes[index].len() > room {
                notes[index] =
                    Some(self.rule_note(entry, rule, 0)).filter(|note| note.len() <= room).unwrap_or_default();
            }
            room -= notes[index].len();
            if !notes[index].ends_with(&rule.text) {
                short.push(entry.path.clone());
            }
        }
        if !short.is_empty() {
            short.sort();
            let names = context.workspace.names(&short, 5);
            self.say_once(tr!(
                "The rules are too long for this model's window, so it is not given all of {names}. Shorten them, or switch some off with /rules.",
                "规则对此模型的上下文窗口来说太长，因此未完整发送 {names}。请精简规则，或用 /rules 停用一部分。"
            ));
        }
        let kept: HashSet<String> = wanted.iter().map(|(entry, _)| label_of(RULE, &entry.name)).collect();
        let gone = told_names.iter().map(|name| label_of(RULE, name)).filter(|label| !kept.contains(label));
        let given = wanted.iter().zip(notes).filter(|(_, note)| !note.is_empty()).map(|((entry, _), note)| {
            let detail = tr!("rule, {}", "规则，{}", count(note.lines().count() - 1, Phrase("line", "行")));
            let location = Some(Location { uri: context.workspace.uri(&entry.path), range: Default::default() });
            (note, Some(Item { label: entry.name.clone(), detail, location }))
        });
        gone.map(|label| (label + WITHDRAWN, None)).chain(given).collect()
    }

    /// With no more than `bytes` of its text.
    fn rule_note(&self, entry: &Entry<Rule>, rule: &Rule, bytes: usize) -> String {
        let workspace = &self.agent.workspace;
        let globs = if let When::Files(globs) = &rule.when {
            format!(" matching {}", globs.patterns.join(", "))
        } else {
            String::new()
        };
        let folder = rule.folder.as_ref().filter(|folder| **folder != workspace.root());
        let folder = folder.map(|folder| format!(" in {}/", workspace.name(folder))).unwrap_or_default();
        let scope =
            if globs.is_empty() && folder.is_empty() { String::new() } else { format!(" for files{folder}{globs}") };
        let (label, text) = (label_of(RULE, &entry.name), clip(&rule.text, bytes));
        let rest = if text.len() < rule.text.len() {
            format!("\n[Cut short. Read {} for the rest.]", workspace.name(&entry.path))
        } else {
            String::new()
        };
        format!("{label}. Follow this version{scope}, unless the user or a nearer rule says otherwise:]\n{text}{rest}")
    }

    /// A search need not attach a rule, least of all one that is off or not trusted.
    pub(crate) fn is_rule(&self, path: &Path) -> bool {
        self.course.lock().book.as_ref().is_some_and(|Book { rules, .. }| {
            rules.all.iter().map(|entry| &entry.path).chain(&rules.withheld).any(|known| known == path)
        })
    }

    fn report_faults(&self, book: &Book) {
        for entry in book.rules.all.iter().filter(|entry| entry.is_on) {
            let remarks = entry.usable().into_iter().flat_map(|rule| &rule.remarks);
            let remarks = remarks.map(|remark| tr!("{}: {remark}", "{}：{remark}", entry.name));
            entry.fault().into_iter().chain(remarks).for_each(|text| self.say_once(text));
        }
    }

    /// For a request that stands alone: the rules for a file that fit whole, of which the nearer have first claim.
    /// Half a rule can mislead, and such a model cannot read the rest.
    pub(crate) fn rules_for(&self, path: Option<&Path>, model: &emendo_model::Model) -> String {
        let book = self.course.lock().book.take().or_else(|| Some(Book::new(self.agent.places().ok()?, Vec::new())));
        let Some(mut book) = book else { return String::new() };
        path.iter().for_each(|path| book.rules.reach(path));
        self.report_faults(&book);
        if book.awaits_trust() {
            self.say_once(trust::remark(None));
        }
        let is_small = model.is_small || !model.provider.calls_tools();
        let mut room = if is_small { SMALL_TOKENS } else { model.context_window as usize / WINDOW_PARTS };
        let mut wanted = book.wanted(|entry, rule| match rule.when {
            When::Asked => book.holding.contains(&entry.name),
            _ => book.rules.holds(rule, path),
        });
        wanted.sort_by_key(|(_, rule)| !book.rules.holds(rule, None));
        let mut text = String::new();
        for (entry, rule) in wanted.into_iter().rev() {
            let tokens = if is_small { crate::small::tokens(&rule.text) } else { size::of_text(&rule.text) };
            if let Some(left) = room.checked_sub(tokens + 1) {
                (room, text) = (left, format!("{}\n{text}", rule.text));
            } else {
                self.say_once(tr!(
                    "{} is too long for this model, and is left out. A rule of a few lines fits.",
                    "{} 对此模型来说太长，未发送。只有几行的规则才放得下。",
                    entry.name
                ));
            }
        }
        self.course.lock().book = Some(book);
        self.agent.store.hide_keys(&mut text);
        if text.is_empty() { text } else { format!("Keep to these rules:\n{text}\n") }
    }
}
