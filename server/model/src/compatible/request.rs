//! A prompt as a Chat Completions request.

use serde::Serialize;
use serde_json::{Value, json};

use crate::dialect::{Dialect, Replay};
use crate::request::{FunctionTool, to_json};
use crate::{Message, Prompt, ToolCall};

pub(super) fn body(model: &str, prompt: &Prompt<'_>, dialect: Dialect) -> Vec<u8> {
    to_json(&Request {
        model,
        stream: true,
        stream_options: dialect.stream_options.then(|| json!({"include_usage": true})),
        temperature: prompt.temperature,
        max_tokens: prompt.max_output_tokens.filter(|_| !dialect.completion_tokens),
        max_completion_tokens: prompt.max_output_tokens.filter(|_| dialect.completion_tokens),
        tool_stream: (dialect.tool_stream && !prompt.tools.is_empty()).then_some(true),
        tools: prompt.function_tools(),
        messages: prompt.spell(|content| Entry::System { content }, |message| entry(message, dialect)),
    })
}

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_stream: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<FunctionTool<'a>>,
    /// Last, so that each request extends the one before.
    messages: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Entry<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
    },
    Assistant {
        content: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

fn entry(message: &Message, dialect: Dialect) -> Entry<'_> {
    match message {
        Message::User { text, .. } => Entry::User { content: text },
        Message::Tool { call_id, text, .. } => Entry::Tool { tool_call_id: call_id, content: text },
        Message::Assistant { text, reasoning, calls, .. } => {
            let replay = match dialect.reasoning {
                Replay::Never => false,
                Replay::WithCalls => !calls.is_empty() && !reasoning.is_empty(),
                Replay::Always => true,
            };
            Entry::Assistant {
                content: (!text.trim().is_empty()).then_some(text),
                reasoning_content: replay.then_some(reasoning),
                tool_calls: calls.iter().map(|made| call(made, dialect)).collect(),
            }
        }
    }
}

fn call(call: &ToolCall, dialect: Dialect) -> Call<'_> {
    let waiver = || json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
    Call {
        id: &call.id,
        function: Function { name: &call.name, arguments: call.object().get() },
        extra_content: dialect.signature_waiver.then(waiver),
    }
}
