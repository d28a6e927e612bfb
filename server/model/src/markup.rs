//! Reasoning and tool calls that a server left in the text, between tags.

use std::mem;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Delta, ToolSpec};

const THINK: &str = "<think>";
const THINK_END: &str = "</think>";
const CALL: &str = "<tool_call>";
const CALL_END: &str = "</tool_call>";

/// Sorts streamed text into text, reasoning and calls, holding back only what may be part of a tag.
pub(crate) struct Markup<'a> {
    tools: &'a [ToolSpec],
    state: State,
    held: String,
    /// An odd number of backticks has passed, so a tag here is only quoted.
    in_code: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Only here does `<think>` count. Later it is something that the model writes about.
    Start,
    Thinking,
    AfterThinking,
    Text,
    /// All from the first call on is held, as only the end shows whether these are calls.
    Calls,
}

#[derive(Deserialize)]
pub(crate) struct WrittenCall {
    pub name: String,
    pub arguments: Box<RawValue>,
}

impl<'a> Markup<'a> {
    pub fn new(tools: &'a [ToolSpec]) -> Markup<'a> {
        Markup { tools, state: State::Start, held: String::new(), in_code: false }
    }

    pub fn push(&mut self, text: String, on: &mut dyn FnMut(Delta)) {
        if self.held.is_empty() {
            self.held = text;
        } else {
            self.held.push_str(&text);
        }
        while !self.held.is_empty()
            && let Some(next) = self.advance(on)
        {
            self.state = next;
        }
    }

    /// Releases what is held: as calls if `recover` is set and they are all valid, else as it came.
    pub fn finish(&mut self, recover: bool, on: &mut dyn FnMut(Delta)) -> Vec<WrittenCall> {
        if let Some((calls, prose)) = (recover && self.state == State::Calls).then(|| self.written_calls()).flatten() {
            self.held = if prose.trim().is_empty() { String::new() } else { prose };
            self.release(self.held.len(), on);
            return calls;
        }
        self.release(self.held.len(), on);
        Vec::new()
    }

    /// Passes on what it can, and gives the next state if this one is over.
    fn advance(&mut self, on: &mut dyn FnMut(Delta)) -> Option<State> {
        match self.state {
            State::Start => match self.held.trim_start() {
                start if start.starts_with(THINK) => {
                    self.held = start[THINK.len()..].into();
                    Some(State::Thinking)
                }
                start => (!THINK.starts_with(start)).then_some(State::Text),
            },
            State::Thinking => self.release_until(THINK_END, on).then(|| {
                self.held.drain(..THINK_END.len());
                State::AfterThinking
            }),
            State::AfterThinking => {
                // Spaces stay, as they may be the indentation of code.
                self.held = self.held.trim_start_matches(['\r', '\n']).into();
                (!self.held.is_empty()).then_some(State::Text)
            }
            State::Text if self.tools.is_empty() => {
                self.release(self.held.len(), on);
                None
            }
            State::Text => self.release_until(CALL, on).then(|| {
                if !self.in_code {
                    return State::Calls;
                }
                self.release(CALL.len(), on);
                State::Text
            }),
            State::Calls => None,
        }
    }

    /// Releases the text before `tag`, or before what could become it. True if the tag is there.
    fn release_until(&mut self, tag: &str, on: &mut dyn FnMut(Delta)) -> bool {
        let mut starts = memchr::memchr_iter(b'<', self.held.as_bytes());
        let start = starts.find(|&at| self.held[at..].starts_with(tag) || tag.starts_with(&self.held[at..]));
        self.release(start.unwrap_or(self.held.len()), on);
        self.held.starts_with(tag)
    }

    fn release(&mut self, length: usize, on: &mut dyn FnMut(Delta)) {
        if length == 0 {
            return;
        }
        let rest = self.held.split_off(length);
        let text = mem::replace(&mut self.held, rest);
        if self.state == State::Thinking {
            return on(Delta::Reasoning(text));
        }
        self.in_code ^= text.bytes().filter(|&byte| byte == b'`').count() % 2 == 1;
        on(Delta::Text(text));
    }

    /// The held calls and the prose between them, if each is valid and names an offered tool.
    fn written_calls(&self) -> Option<(Vec<WrittenCall>, String)> {
        let (mut calls, mut prose, mut rest) = (Vec::new(), String::new(), self.held.as_str());
        while let Some((before, body)) = rest.split_once(CALL) {
            // The JSON decides where a call ends, since its strings may hold the tags.
            let mut values = serde_json::Deserializer::from_str(body).into_iter::<WrittenCall>();
            let call = values.next()?.ok().filter(|call| self.tools.iter().any(|tool| tool.name == call.name))?;
            rest = body[values.byte_offset()..].trim_start().strip_prefix(CALL_END)?;
            prose.push_str(before);
            calls.push(call);
        }
        Some((calls, prose + rest))
    }
}
