//! Ollama's own wire. Unlike its Chat Completions one, it can set the context window and forbid cutting the prompt.

use std::borrow::Cow;

use emendo_protocol::Usage;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::about::name::Family;
use crate::calls::Fragment;
use crate::error::Failure;
use crate::history::{Entry, Piece};
use crate::reply::{Reader, Reply, unreadable};
use crate::request::Request;
use crate::{Effort, Finish};

pub(super) fn body(request: &Request<'_>) -> Vec<u8> {
    let think = request.effort.map(|effort| match request.family {
        // It alone takes a level, and ignores a switch.
        Family::GptOss => Value::from(effort.as_str()),
        _ => Value::from(effort != Effort::Off),
    });
    let options = json!({
        "model": request.model,
        // With either of these on, Ollama silently drops the start of a long prompt.
        "truncate": false,
        "shift": false,
        "think": think,
        "options": {
            "num_ctx": request.window,
            "num_thread": request.threads,
            "num_predict": request.max_output,
            "temperature": request.temperature,
            "top_p": request.top_p,
        },
    });
    let system = request.system().map(|content| Message::System { content });
    let messages: Vec<_> = system.into_iter().chain(request.history.iter().map(message)).collect();
    request.body(options, &request.function_tools(), "messages", &messages)
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Message<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        images: Vec<&'a str>,
    },
    Assistant {
        content: Cow<'a, str>,
        thinking: &'a str,
        tool_calls: Vec<Call>,
    },
    Tool {
        content: &'a str,
        tool_name: &'a str,
        tool_call_id: &'a str,
    },
}

#[derive(Serialize, Deserialize)]
struct Call {
    #[serde(default)]
    id: String,
    function: Function,
}

#[derive(Serialize, Deserialize)]
struct Function {
    name: String,
    arguments: Option<Box<RawValue>>,
}

fn message<'a>(entry: &'a Entry<'a>) -> Message<'a> {
    match entry {
        Entry::User { text, images } => {
            Message::User { content: text, images: images.iter().map(|image| &*image.data).collect() }
        }
        Entry::Tool { id, name, text } => Message::Tool { content: text, tool_name: name, tool_call_id: id },
        Entry::Assistant { reasoning, pieces } => {
            let tool_calls = Piece::calls_of(pieces).map(|call| Call {
                id: call.id.to_string(),
                function: Function { name: call.name.to_string(), arguments: Some(call.arguments.to_owned()) },
            });
            Message::Assistant {
                content: Piece::text_of(pieces),
                thinking: reasoning,
                tool_calls: tool_calls.collect(),
            }
        }
    }
}

/// Reads a reply, which is one JSON object a line.
pub(super) struct Chunks;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    message: Content,
    done: bool,
    done_reason: String,
    prompt_eval_count: u32,
    eval_count: u32,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Content {
    content: Option<String>,
    thinking: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

impl Reader for Chunks {
    fn line(&mut self, line: &[u8], reply: &mut Reply<'_>) -> Result<(), Failure> {
        if reply.over || line.is_empty() {
            return Ok(());
        }
        let chunk: Chunk = serde_json::from_slice(line).map_err(|error| unreadable(&error))?;
        if let Some(error) = &chunk.error {
            return Err(Failure::of_event(error));
        }
        reply.reasoning(chunk.message.thinking);
        reply.text(chunk.message.content);
        for Call { id, function } in chunk.message.tool_calls.iter().flatten() {
            let arguments = function.arguments.as_deref().map_or("", RawValue::get);
            reply.whole_call(&Fragment { slot: None, id, name: &function.name, arguments }, Value::Null);
        }
        if chunk.done {
            let (input_tokens, output_tokens) = (chunk.prompt_eval_count, chunk.eval_count);
            reply.usage = Some(Usage { input_tokens, output_tokens, ..Usage::default() });
            reply.finish = Some(if chunk.done_reason == "length" { Finish::Length } else { Finish::Stop });
            reply.over = true;
        }
        Ok(())
    }
}
