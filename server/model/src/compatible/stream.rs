//! A Chat Completions reply, read from server-sent events.

use std::mem;

use emendo_protocol::Usage;
use serde::Deserialize;
use serde_json::Value;

use crate::Finish;
use crate::calls::Fragment;
use crate::error::{ErrorKind, Failure};
use crate::lines::append;
use crate::reply::{Reader, Reply, unreadable};

#[derive(Default)]
pub(crate) struct Events {
    /// The data so far of an event that spans lines.
    data: Vec<u8>,
    kind: Kind,
    seen_event: bool,
    /// A body that is not made of events: a whole reply, an error or a web page.
    plain: Vec<u8>,
}

#[derive(Default, PartialEq)]
enum Kind {
    #[default]
    Message,
    Error,
    Other,
}

impl Reader for Events {
    fn line(&mut self, line: &[u8], reply: &mut Reply<'_>) -> Result<(), Failure> {
        if reply.over {
            Ok(())
        } else if let Some(data) = line.strip_prefix(b"data:") {
            self.seen_event = true;
            self.data_line(data.trim_ascii(), reply)
        } else if let Some(name) = line.strip_prefix(b"event:") {
            self.kind = match name.trim_ascii() {
                b"" | b"message" => Kind::Message,
                b"error" => Kind::Error,
                _ => Kind::Other,
            };
            Ok(())
        } else if line.is_empty() {
            self.end_event(reply)
        } else if line.starts_with(b":") || (self.seen_event && !line.starts_with(b"{")) {
            Ok(())
        } else {
            append(&mut self.plain, line)
        }
    }

    fn end(&mut self, reply: &mut Reply<'_>) -> Result<(), Failure> {
        self.end_event(reply)?;
        if self.plain.is_empty() {
            return Ok(());
        }
        match serde_json::from_slice::<Chunk>(&self.plain) {
            Ok(chunk) if chunk.choices.is_some() || chunk.error.is_some() => chunk.read(reply),
            _ => Err(match serde_json::from_slice(&self.plain) {
                Ok(error) => Failure::of_event(&error),
                Err(error) if error.is_eof() => unreadable(&error),
                Err(_) => Failure::new(ErrorKind::Malformed, String::from_utf8_lossy(&self.plain)),
            }),
        }
    }
}

impl Events {
    fn data_line(&mut self, data: &[u8], reply: &mut Reply<'_>) -> Result<(), Failure> {
        if data == b"[DONE]" {
            reply.over = true;
            return self.end_event(reply);
        }
        // A whole chunk is read at once, since some relays send no blank line after it.
        if self.data.is_empty()
            && self.kind != Kind::Error
            && let Ok(Ok(chunk)) = str::from_utf8(data).map(serde_json::from_str::<Chunk>)
        {
            return chunk.read(reply);
        }
        append(&mut self.data, data)
    }

    fn end_event(&mut self, reply: &mut Reply<'_>) -> Result<(), Failure> {
        let (data, kind) = (mem::take(&mut self.data), mem::take(&mut self.kind));
        if kind == Kind::Error {
            let error = serde_json::from_slice(&data).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(&data)));
            return Err(Failure::of_event(&error));
        }
        match serde_json::from_slice::<Chunk>(&data) {
            Ok(chunk) => chunk.read(reply),
            // Skipping a broken chunk could drop part of an edit, so only foreign events are skipped.
            Err(_) if data.is_empty() || kind == Kind::Other => Ok(()),
            Err(error) => Err(unreadable(&error)),
        }
    }
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Value>,
    /// Where llama.cpp reports cached tokens.
    timings: Option<Value>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Content>,
    /// In place of `delta`, from a server that does not stream.
    message: Option<Box<Content>>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Content {
    content: Option<Value>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
struct Call {
    index: Option<i64>,
    id: Option<String>,
    function: Option<Function>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    arguments: Option<Value>,
}

impl Chunk {
    fn read(self, reply: &mut Reply<'_>) -> Result<(), Failure> {
        if let Some(usage) = &self.usage {
            reply.usage = Some(read_usage(usage, &self.timings.unwrap_or_default()));
        }
        if let Some(error) = &self.error {
            return Err(Failure::of_event(error));
        }
        let Some(choice) = self.choices.into_iter().flatten().next() else { return Ok(()) };
        if let Some(content) = choice.delta.or_else(|| choice.message.filter(|_| !reply.begun).map(|whole| *whole)) {
            content.read(reply);
        }
        let finish = match choice.finish_reason.as_deref() {
            None | Some("") => return Ok(()),
            Some("length" | "max_tokens" | "model_context_window_exceeded") => Finish::Length,
            Some("content_filter" | "sensitive") => Finish::Filtered,
            Some(reason @ ("error" | "abort" | "network_error" | "insufficient_system_resource")) => {
                return Err(Failure::new(ErrorKind::Interrupted, reason));
            }
            Some(_) => Finish::Stop,
        };
        // Reasons can repeat, and a later "stop" must not hide a cut.
        reply.finish = reply.finish.filter(|&earlier| earlier != Finish::Stop).or(Some(finish));
        Ok(())
    }
}

impl Content {
    fn read(self, reply: &mut Reply<'_>) {
        // Some servers send the same reasoning under both names.
        reply.reasoning(self.reasoning_content.filter(|text| !text.is_empty()).or(self.reasoning));
        reply.text(match self.content {
            Some(Value::String(text)) => Some(text),
            Some(Value::Array(parts)) => Some(parts.iter().filter_map(|part| part["text"].as_str()).collect()),
            _ => None,
        });
        reply.text(self.refusal);
        for call in self.tool_calls.into_iter().flatten() {
            let function = call.function.unwrap_or_default();
            let arguments = match function.arguments {
                Some(Value::String(text)) => text,
                object => object.map(|object| object.to_string()).unwrap_or_default(),
            };
            let (id, name) = (call.id.unwrap_or_default(), function.name.unwrap_or_default());
            reply.call_fragment(&Fragment { slot: call.index, id: &id, name: &name, arguments: &arguments });
        }
    }
}

fn read_usage(usage: &Value, timings: &Value) -> Usage {
    let count = |value: &Value| value.as_u64().and_then(|count| u32::try_from(count).ok()).unwrap_or(0);
    Usage {
        input_tokens: count(&usage["prompt_tokens"]),
        cached_tokens: count(&usage["prompt_tokens_details"]["cached_tokens"])
            .max(count(&usage["prompt_cache_hit_tokens"]))
            .max(count(&timings["cache_n"])),
        output_tokens: count(&usage["completion_tokens"]),
        reasoning_tokens: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
        cost: usage["cost"].as_f64(),
    }
}
