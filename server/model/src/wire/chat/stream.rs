//! A Chat Completions reply, read from server-sent events.

use emendo_protocol::Usage;
use serde::Deserialize;
use serde_json::Value;

use crate::Finish;
use crate::calls::Fragment;
use crate::error::{ErrorKind, Failure};
use crate::reply::Reply;
use crate::wire::events::Listener;
use crate::wire::{count, extend};

#[derive(Default)]
pub(in crate::wire) struct Chunks {
    /// The place in the layout of OpenRouter's latest reasoning detail.
    detail: Option<usize>,
}

#[derive(Deserialize)]
pub(in crate::wire) struct Chunk {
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
    reasoning_details: Option<Vec<Value>>,
    refusal: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
struct Call {
    index: Option<i64>,
    id: Option<String>,
    function: Option<Function>,
    /// Where Gemini puts its signature.
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    arguments: Option<Value>,
}

impl Listener for Chunks {
    type Event = Chunk;

    fn hear(&mut self, chunk: Chunk, reply: &mut Reply<'_>) -> Result<(), Failure> {
        if let Some(usage) = &chunk.usage {
            let written = &usage["prompt_tokens_details"]["cache_write_tokens"];
            reply.cache_written = count(written).max(count(&usage["cache_creation_input_tokens"]));
            reply.usage = Some(read_usage(usage, &chunk.timings.unwrap_or_default()));
        }
        if let Some(error) = &chunk.error {
            return Err(Failure::of_event(error));
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        if let Some(mut content) = choice.delta.or_else(|| choice.message.filter(|_| !reply.begun).map(|whole| *whole))
        {
            content.reasoning_details.take().into_iter().flatten().for_each(|detail| self.add_detail(detail, reply));
            content.read(reply);
        }
        let finish = match choice.finish_reason.as_deref() {
            None | Some("") => return Ok(()),
            Some("length" | "max_tokens") => Finish::Length,
            Some("model_context_window_exceeded") => return Err(Failure::new(ErrorKind::Overflow, "")),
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

    fn of_whole(body: &Value) -> Vec<Value> {
        body["choices"].is_array().then(|| body.clone()).into_iter().collect()
    }
}

impl Chunks {
    /// Joins the fragments of a text or a summary, whose signature comes last. An encrypted detail is whole.
    fn add_detail(&mut self, detail: Value, reply: &mut Reply<'_>) {
        let continued = self.detail.and_then(|place| reply.layout.thought(place)).filter(|last| {
            let is_signed = last["signature"].as_str().is_some_and(|signature| !signature.is_empty());
            let is_same = last["type"] == detail["type"] && last["index"] == detail["index"];
            is_same
                && detail["type"] != "reasoning.encrypted"
                && !(is_signed && detail["text"].as_str().is_some_and(|text| !text.is_empty()))
        });
        match (continued, detail) {
            (Some(last @ Value::Object(_)), Value::Object(fields)) => {
                for (field, value) in fields {
                    match value {
                        Value::String(more) if field == "text" || field == "summary" => extend(last, &field, &more),
                        value if !value.is_null() && value != "" => last[field] = value,
                        _ => {}
                    }
                }
            }
            (_, detail) => self.detail = Some(reply.layout.add_thought(detail)),
        }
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
            let fragment = Fragment { slot: call.index, id: &id, name: &name, arguments: &arguments };
            reply.call_fragment(&fragment, call.extra_content.unwrap_or_default());
        }
    }
}

fn read_usage(usage: &Value, timings: &Value) -> Usage {
    // Gemini and xAI count reasoning only in the total.
    let beyond_input = count(&usage["total_tokens"]).saturating_sub(count(&usage["prompt_tokens"]));
    Usage {
        input_tokens: count(&usage["prompt_tokens"]),
        cached_tokens: count(&usage["prompt_tokens_details"]["cached_tokens"])
            .max(count(&usage["prompt_cache_hit_tokens"]))
            .max(count(&usage["cached_tokens"]))
            .max(count(&timings["cache_n"])),
        output_tokens: count(&usage["completion_tokens"]).max(beyond_input),
        reasoning_tokens: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
        cost: usage["cost"].as_f64(),
    }
}
