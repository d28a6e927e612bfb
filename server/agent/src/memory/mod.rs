//! Where turns meet memory: recall before the first request, and learning from the message and from what came of it.
//!
//! A fault here is told once, and never fails a turn.

mod meaning;
mod reflect;
pub(crate) mod stats;
pub(crate) mod words;

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;

use emendo_config::Config;
use emendo_memory::{Call, Ending, Episode, Heard, Hunks, Memory, Moment, Origin, Question, Source};
use emendo_model::Message;
use emendo_protocol::{Attached, EventBody, HunkState, StopReason, ToolStatus};
use emendo_store::FileScope;
use emendo_tools::{Called, Context, Fault, Registry};
use parking_lot::Mutex;
use serde_json::Value;

use crate::chat::{Desk, is_small};
use crate::compact::size;
use crate::history::Conversation;
use crate::turn::Turn;
use crate::{Agent, Result};

/// So many of the latest turns have their hunks counted again when one of their files changes.
const TURNS_SETTLED: u32 = 32;
const SMALL_MODEL_BYTES: usize = 400;
const FOUND_BY_TOOL: usize = 5;

#[derive(Default)]
pub(crate) struct State {
    /// Opened at the first need.
    open: Mutex<Option<Memory>>,
    /// The faults that the user has been told of.
    told: Mutex<HashSet<String>>,
    meaning: meaning::State,
    /// The process lives on after a turn, so a model can reflect meanwhile.
    pub reflects: AtomicBool,
}

/// What is gathered during a turn, for its episode.
#[derive(Default)]
pub(crate) struct Trace {
    /// `None` if the turn is not to be remembered.
    heard: Option<Heard>,
    calls: Vec<Call>,
    check: Option<String>,
    /// What a small model is told, which is sent no conversation.
    pub for_small_model: String,
}

impl Agent {
    pub(crate) fn memory<T>(&self, work: impl FnOnce(&Memory) -> emendo_memory::Result<T>) -> Result<T> {
        let mut open = self.memory.open.lock();
        let mut memory = open.take().map_or_else(|| Memory::open(self.store.folder(), &self.workspace.root()), Ok)?;
        memory.now = emendo_store::now();
        Ok(work(open.insert(memory))?)
    }

    pub(crate) fn has_memory(&self) -> bool {
        Memory::exists_in(self.store.folder())
    }

    /// The next use opens it again, and tries the embedding model again.
    pub(crate) fn reload_memory(&self) {
        self.memory.open.lock().take();
        self.memory.told.lock().clear();
        self.memory.meaning.wake();
    }

    pub(crate) fn is_memory_on(&self, config: &Config) -> Result<bool> {
        Ok(config.memory.enabled && !(self.has_memory() && self.memory(Memory::is_off)?))
    }

    /// Returns how many memories went.
    pub(crate) fn forget_session(&self, session: &str) -> Result<usize> {
        if self.has_memory() { self.memory(|memory| memory.forget_session(session)) } else { Ok(0) }
    }

    /// Rewound messages teach nothing. A broken memory is no reason to refuse the rewind.
    pub(crate) fn unsay(&self, turns: &[String]) {
        if self.has_memory() {
            let _ = self.memory(|memory| turns.iter().try_for_each(|turn| memory.unsay(turn)));
        }
    }

    /// Counts what has been kept or undone since the last time, by whatever means and in whichever process.
    pub(crate) fn settle_memory(&self) -> Result<()> {
        let (since, now) = (self.memory(Memory::settled_at)?, emendo_store::now());
        let turns = self.store.turns_reviewed_since(&self.workspace.root(), since, TURNS_SETTLED)?;
        self.settle_turns(turns, Some(now))
    }

    fn settle_turns(&self, turns: Vec<String>, at: Option<i64>) -> Result<()> {
        let counts = self.workspace.hunk_states(&turns)?.into_iter().map(|states| {
            let count = |state: HunkState| states.iter().filter(|own| **own == state).count() as u32;
            Hunks { all: states.len() as u32, kept: count(HunkState::Kept), undone: count(HunkState::Undone) }
        });
        let counted: Vec<_> = turns.into_iter().zip(counts).collect();
        if counted.is_empty() { Ok(()) } else { self.memory(|memory| memory.settle(&counted, at)) }
    }
}

impl Turn {
    fn memory_origin(&self) -> Origin {
        let origin = &self.principal().origin;
        Origin { session: origin.session.to_string(), turn: origin.turn.to_string() }
    }

    pub(crate) fn is_private(&self) -> Result<bool> {
        Ok(self.agent.store.is_private(&self.principal().origin.session)?)
    }

    fn writes_memory(&self, config: &Config) -> Result<bool> {
        Ok(!self.is_private()? && self.agent.is_memory_on(config)?)
    }

    fn tolerating<T: Default>(&self, outcome: Result<T>) -> T {
        outcome.unwrap_or_else(|fault| {
            if self.agent.memory.told.lock().insert(fault.to_string()) {
                self.notice(fault.to_string());
            }
            T::default()
        })
    }

    /// Learns from the user's message, which is about to join the conversation.
    pub(crate) fn hear(&self, text: &str, context: &Context, conversation: &Conversation) {
        if self.is_chat() {
            self.tolerating(self.try_hearing(text, context, conversation));
        }
    }

    fn try_hearing(&self, text: &str, context: &Context, conversation: &Conversation) -> Result<()> {
        if !self.writes_memory(&context.config)? {
            return Ok(());
        }
        let (mut text, messages) = (text.to_owned(), &conversation.messages);
        self.agent.store.hide_keys(&mut text);
        let under_way = self.course.lock().trace.heard.as_ref().map(|heard| heard.request.clone());
        let moment = match &under_way {
            Some(request) => Moment::During(request),
            None if messages.is_empty() => Moment::Opening,
            None => Moment::After(conversation.last_reply()),
        };
        let is_foreign = |sentence: &str| {
            messages.iter().any(|message| matches!(message, Message::Tool { text, .. } if text.contains(sentence)))
        };
        let heard = match Heard::plain(&text, moment) {
            Some(heard) => heard,
            None => self.agent.memory(|memory| memory.hear(&text, &self.memory_origin(), moment, &is_foreign))?,
        };
        heard.learnt.iter().for_each(|learnt| self.notice(words::learnt(learnt)));
        self.begin_episode(heard, context);
        Ok(())
    }

    /// The turn is to be remembered for this, unless it is for something else already.
    pub(crate) fn begin_episode(&self, heard: Heard, context: &Context) {
        let trace = &mut self.course.lock().trace;
        trace.check.clone_from(&context.config.agent.check);
        trace.heard.get_or_insert(heard);
    }

    /// Adds a note of the memories that bear on `text`, if there are any. Returns what to show the user.
    pub(crate) async fn recall_memories(&self, text: &str, desk: &mut Desk<'_>) -> Vec<Attached> {
        let recalled = self.try_recalling(text, desk).await;
        self.tolerating(recalled)
    }

    async fn try_recalling(&self, text: &str, desk: &mut Desk<'_>) -> Result<Vec<Attached>> {
        let (agent, config, origin) = (&self.agent, desk.context.config.clone(), self.memory_origin());
        if config.memory.tokens == 0 || !agent.has_memory() || !agent.is_memory_on(&config)? {
            return Ok(Vec::new());
        }
        agent.settle_memory()?;
        let (mut text, is_small) = (text.to_owned(), is_small(&desk.model));
        agent.store.hide_keys(&mut text);
        let near = self.cancel.run_until_cancelled(agent.near_in_meaning(&config, &text)).await;
        let near = self.tolerating(near.unwrap_or(Ok(Vec::new())));
        let messages = if is_small { &[][..] } else { &desk.conversation.messages };
        let is_known = |line: &str| {
            text.contains(line)
                || messages.iter().any(|message| matches!(message, Message::User { text, .. } if text.contains(line)))
        };
        let bytes =
            size::bytes(config.memory.tokens as usize).min(if is_small { SMALL_MODEL_BYTES } else { usize::MAX });
        let question = Question { text: &text, session: &origin.session, near: &near, bytes, is_known: &is_known };
        let mut recalled = agent.memory(|memory| memory.recall(&question))?;
        // A small model would take a record of earlier work for the task.
        recalled.retain(|found| !is_small || found.entry.source == Source::User);
        if recalled.is_empty() {
            return Ok(Vec::new());
        } else if !self.is_private()? {
            agent.memory(|memory| memory.note_recalled(&origin.turn, &recalled))?;
        }
        let mut note = emendo_memory::note(&recalled);
        if is_small {
            agent.store.hide_keys(&mut note);
            self.course.lock().trace.for_small_model = note + "\n\n";
        } else {
            desk.conversation.note(&note)?;
        }
        Ok(recalled.iter().map(words::attached).collect())
    }

    /// For the `recall` tool. Empty if nothing is found.
    pub(crate) fn search_memory(&self, query: &str) -> String {
        let search = || {
            if !self.agent.has_memory() || !self.agent.is_memory_on(&Config::load()?)? {
                return Ok(Vec::new());
            }
            self.agent.memory(|memory| memory.search(query, &[], FOUND_BY_TOOL))
        };
        let mut found = self.tolerating(search());
        found.retain(|found| found.entry.is_live() && !found.entry.is_from(&self.principal().origin.session));
        emendo_memory::note(&found)
    }

    pub(crate) fn trace_call(&self, name: &str, arguments: &Value, called: &Called) {
        let (tool, arguments) = Registry::unwrap(name, arguments);
        let mut command = arguments["command"].as_str().filter(|_| tool == "shell").map(|line| line.trim().to_owned());
        command.iter_mut().for_each(|command| self.agent.store.hide_keys(command));
        let is_refused = called.output.fault == Some(Fault::Declined);
        // With nobody to ask, a refusal says nothing of the user.
        let was_declined = is_refused && self.course.lock().approvals != crate::Approvals::Decline;
        let (command, has_failed) = match called.output.fault {
            _ if called.status == ToolStatus::Cancelled || (is_refused && !was_declined) => (None, false),
            None => (command, false),
            Some(Fault::Command | Fault::Timeout) => (command, true),
            Some(_) => (None, true),
        };
        self.principal().course.lock().trace.calls.push(Call { command, has_failed, was_declined });
    }

    pub(crate) fn end_episode(&self, last: &EventBody) {
        let trace = std::mem::take(&mut self.course.lock().trace);
        let ending = match last {
            EventBody::AssistantDone { stop_reason: StopReason::End } => Ending::Done,
            EventBody::AssistantDone { stop_reason: StopReason::Cancelled } => Ending::Cancelled,
            EventBody::AssistantDone { stop_reason: StopReason::Limit } => Ending::Limit,
            _ => Ending::Error,
        };
        let record = |heard: &Heard| {
            // The user may have made the session private meanwhile.
            if !self.writes_memory(&Config::load()?)? {
                return Ok(());
            }
            let (agent, origin) = (&self.agent, &self.memory_origin());
            let files = agent.store.files(FileScope::Turn(&origin.turn))?;
            let changed: &Vec<String> = &files.iter().map(|path| agent.workspace.name(path)).collect();
            let episode =
                Episode { origin, heard, calls: &trace.calls, changed, check: trace.check.as_deref(), ending };
            agent.memory(|memory| memory.record(&episode))?;
            // Its hunks may have been counted while it ran, before there was a turn to count them for.
            if changed.is_empty() { Ok(()) } else { agent.settle_turns(vec![origin.turn.to_string()], None) }
        };
        self.tolerating(trace.heard.as_ref().map_or(Ok(()), record));
    }
}
