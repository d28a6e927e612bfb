//! The simple rules that reflect on each turn: on its message as it begins, and on its deeds as it ends.

use rusqlite::params;

use crate::claim::CHECKED_BY;
use crate::phrases::after;
use crate::said::{self, Place, clipped, has_topic, own_words, tidy};
use crate::secrets::{hidden, holds_secret};
use crate::temper::Signals;
use crate::{Draft, Ending, Kind, Learnt, Memory, Result, Source, Triple, terms};

const FILES_NAMED: usize = 4;
const LONGEST_NAME: usize = 100;
/// So much of a request goes with what was learnt from it.
const CONTEXT_BYTES: usize = 120;
/// Any of these among a command's first words makes it a check.
const CHECKS: &str = "test|tests|pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|nextest|check|clippy|lint|eslint|ruff|\
    mypy|pyright|tsc|typecheck|vet|verify|build|make";
const NO_CHECKS: &str = "echo|printf|cat|ls|cd|rm|mv|cp|mkdir|touch|grep|rg|find|head|tail|sed|git|curl|wget|sudo";

#[derive(Debug, Clone)]
pub struct Origin {
    pub session: String,
    pub turn: String,
}

/// What came of a message.
#[derive(Debug, Default)]
pub struct Heard {
    pub learnt: Vec<Learnt>,
    /// What the turn is to do, which after a correction is what the last one was.
    pub request: String,
    signals: Signals,
    /// Of a message that is yet to be marked as heard.
    hash: Option<i64>,
}

pub struct Call {
    /// What it ran, if it is a shell's.
    pub command: Option<String>,
    pub has_failed: bool,
    pub was_declined: bool,
}

pub struct Episode<'a> {
    pub origin: &'a Origin,
    pub heard: &'a Heard,
    pub calls: &'a [Call],
    /// The names of the files that it changed.
    pub changed: &'a [String],
    /// The project's own check, if it has one.
    pub check: Option<&'a str>,
    pub ending: Ending,
}

/// A message of the user's, from a conversation that is over.
#[derive(Debug, PartialEq)]
pub struct PastMessage {
    pub text: String,
    pub at: Option<i64>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Imported {
    pub messages: usize,
    /// Those that had been learnt from before.
    pub known: usize,
    /// Facts and lessons.
    pub learnt: usize,
}

/// When a message comes.
#[derive(Clone, Copy)]
pub enum Moment<'a> {
    Opening,
    /// After this reply.
    After(&'a str),
    /// During the work on this request.
    During(&'a str),
}

impl Moment<'_> {
    fn place(self) -> Place {
        match self {
            Moment::Opening => Place::Opening,
            Moment::After(reply) if reply.trim_end().ends_with(['?', '？']) => Place::AfterQuestion,
            Moment::After(_) | Moment::During(_) => Place::AfterWork,
        }
    }
}

impl Heard {
    /// `None` if the message teaches something, and so must go to [`Memory::hear`].
    pub fn plain(message: &str, moment: Moment) -> Option<Heard> {
        let reading = said::read(message, moment.place(), &|_| false);
        let teaches = reading.is_correction
            || !reading.statements.is_empty()
            || Signals::in_message(message) != Signals::default();
        (!teaches).then(|| Heard { request: reading.request, hash: Some(hash_of(message)), ..Heard::default() })
    }
}

fn hash_of(message: &str) -> i64 {
    terms::hash(&hidden(&own_words(message)))
}

impl Memory {
    /// `is_foreign` tells whether a tool has returned a sentence.
    pub fn hear(
        &self,
        message: &str,
        origin: &Origin,
        moment: Moment,
        is_foreign: &dyn Fn(&str) -> bool,
    ) -> Result<Heard> {
        let (reading, signals) = (said::read(message, moment.place(), is_foreign), Signals::in_message(message));
        self.atomically(|| {
            self.note_heard(hash_of(message))?;
            let earlier = match moment {
                Moment::During(request) => request.to_owned(),
                Moment::After(_) if reading.is_correction => self.correct_last_turn(&origin.session)?,
                _ => String::new(),
            };
            let mut heard = self.take_in(reading, &earlier, Some(origin), self.now)?;
            heard.learnt.extend(self.infer_preferences(signals, origin)?);
            Ok(Heard { signals, ..heard })
        })
    }

    /// Returns what that turn was asked.
    fn correct_last_turn(&self, session: &str) -> Result<String> {
        let sql = "SELECT id FROM turns WHERE session = ? ORDER BY number DESC LIMIT 1";
        let Some(last) = self.one(sql, [session], |row| row.get::<_, String>(0))? else { return Ok(String::new()) };
        self.execute("UPDATE turns SET corrected = 1 WHERE id = ?", [&last])?;
        self.reward(&last)?;
        Ok(self
            .entries("turn = ? AND kind = 'episode'", [&last])?
            .pop()
            .map(|episode| episode.text)
            .unwrap_or_default())
    }

    /// False if it has been heard before.
    fn note_heard(&self, hash: i64) -> Result<bool> {
        Ok(self.execute("INSERT OR IGNORE INTO heard VALUES (?, ?)", [self.project, hash])? > 0)
    }

    fn take_in(&self, reading: said::Reading, earlier: &str, origin: Option<&Origin>, at: i64) -> Result<Heard> {
        let said::Reading { mut request, mut statements, is_correction } = reading;
        if is_correction {
            let is_lesson = !earlier.is_empty() && said::can_last(&request) && !holds_secret(&request);
            if is_lesson && statements.is_empty() {
                // It was meant for that work, so it comes back as a record and not as an order.
                statements.push(Draft::new(Kind::Lesson, Source::Observed, &request));
            }
            let lessons = statements.iter_mut().filter(|draft| draft.kind == Kind::Lesson && !draft.is_global);
            lessons.for_each(|lesson| lesson.context = clipped(earlier, CONTEXT_BYTES));
            if !earlier.is_empty() {
                request = earlier.into();
            }
        }
        let learnt = statements.iter().filter_map(|draft| self.learn(draft, origin, at).transpose());
        Ok(Heard { learnt: learnt.collect::<Result<_>>()?, request, ..Heard::default() })
    }

    pub fn record(&self, episode: &Episode) -> Result<()> {
        let Episode { origin, heard, calls, changed, check, ending } = *episode;
        let count = |is_one: fn(&Call) -> bool| calls.iter().filter(|call| is_one(call)).count() as u32;
        let mut checks = calls.iter().filter(|call| !call.was_declined).filter_map(|call| {
            let command = call.command.as_deref().filter(|command| Some(*command) == check || is_check(command))?;
            Some((command, !call.has_failed))
        });
        let last_check = checks.next_back();
        let (Signals([brevity, caution, initiative]), passed) = (heard.signals, last_check.map(|check| check.1));
        let (errors, declined) = (count(|call| call.has_failed && !call.was_declined), count(|call| call.was_declined));
        self.atomically(|| {
            self.execute(
                "INSERT OR IGNORE INTO turns (id, scope, session, at, ending, calls, errors, passed, declined, brevity,
                    caution, initiative) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    origin.turn,
                    self.project,
                    origin.session,
                    self.now,
                    ending,
                    count(|_| true),
                    errors,
                    passed,
                    declined,
                    brevity,
                    caution,
                    initiative
                ],
            )?;
            heard.hash.map(|hash| self.note_heard(hash)).transpose()?;
            if has_topic(&heard.request) {
                let check = last_check.filter(|(command, _)| is_plain(command, 8));
                self.learn_from_deeds(origin, &heard.request, changed, check)?;
            }
            self.reward(&origin.turn)?;
            self.prune()
        })
    }

    fn learn_from_deeds(
        &self,
        origin: &Origin,
        request: &str,
        changed: &[String],
        check: Option<(&str, bool)>,
    ) -> Result<()> {
        let named: Vec<&String> = changed.iter().filter(|name| is_plain(name, 2)).take(FILES_NAMED).collect();
        let more = (changed.len() > named.len()).then(|| format!("{} more", changed.len() - named.len()));
        let files = named.iter().map(|name| format!("`{name}`")).chain(more).collect::<Vec<_>>().join(", ");
        let learn = |draft: Draft| self.learn(&draft, Some(origin), self.now);
        let changes = (!changed.is_empty()).then(|| format!("changed {files}"));
        let deeds: Vec<String> =
            changes.into_iter().chain(check.map(|(command, _)| format!("ran `{command}`"))).collect();
        learn(Draft { context: deeds.join(", "), ..Draft::new(Kind::Episode, Source::Observed, request) })?;
        if !named.is_empty() {
            let then = check.map(|(command, _)| format!(", then check with `{command}`")).unwrap_or_default();
            let strategy = Draft::new(Kind::Strategy, Source::Observed, &format!("Edit {files}{then}"));
            if let Some(learnt) = learn(Draft { context: clipped(request, CONTEXT_BYTES), ..strategy })? {
                self.credit(&origin.turn, learnt.entry.id, 1.0, false)?;
            }
        }
        for (name, (command, _)) in named.iter().filter_map(|name| Some((name, check.filter(|check| check.1)?))) {
            let fact = Draft::new(Kind::Fact, Source::Observed, &format!("`{name}` {CHECKED_BY} `{command}`"));
            learn(Draft { triple: Some(Triple::new(name, CHECKED_BY, command)), ..fact })?;
        }
        Ok(())
    }

    /// Learns from one conversation, but for the messages that have been learnt from before.
    pub fn import(&self, messages: &[PastMessage], session: Option<&str>, imported: &mut Imported) -> Result<()> {
        let origin = session.map(|session| Origin { session: session.into(), turn: String::new() });
        self.atomically(|| {
            let mut earlier = String::new();
            for (index, PastMessage { text, at }) in messages.iter().enumerate() {
                let reading = said::read(text, if index == 0 { Place::Opening } else { Place::AfterWork }, &|_| false);
                let at = at.unwrap_or(self.now).clamp(0, self.now);
                let request = (!reading.is_correction).then(|| reading.request.clone());
                imported.messages += 1;
                if self.note_heard(hash_of(text))? {
                    let heard = self.take_in(reading, &earlier, origin.as_ref(), at)?;
                    imported.learnt += heard.learnt.iter().filter(|learnt| learnt.is_new).count();
                    if let Some(request) = request.as_ref().filter(|request| has_topic(request)) {
                        self.insert(&Draft::new(Kind::Episode, Source::Observed, request), origin.as_ref(), at)?;
                    }
                } else {
                    imported.known += 1;
                }
                earlier = request.unwrap_or(earlier);
            }
            Ok(())
        })
    }
}

fn is_check(command: &str) -> bool {
    let last = command.rsplit("&&").next().unwrap_or_default().trim();
    let mut words = last.split_whitespace().take(4).flat_map(|word| word.split(['/', '.', ':', '_']));
    after(last, NO_CHECKS).is_none() && words.any(|word| CHECKS.split('|').any(|check| check == word))
}

/// The model chose it, perhaps misled by what it had read. So it is kept only if it is too short and plain to hold an order.
fn is_plain(name: &str, most_words: usize) -> bool {
    name.len() <= LONGEST_NAME
        && name.split(' ').count() <= most_words
        && name.chars().all(|c| c.is_alphanumeric() || " -_./\\:=@+&[]".contains(c))
        && name.chars().filter(|c| !c.is_ascii()).count() <= 12
        && !name.contains("://")
        && tidy(name) == name
        && !holds_secret(name)
}
