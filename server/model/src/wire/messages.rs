//! Anthropic's Messages wire.

use std::collections::BTreeMap;

use emendo_protocol::Usage;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::events::Listener;
use super::{count, extend};
use crate::about::name::Family;
use crate::calls::Fragment;
use crate::error::{ErrorKind, Failure};
use crate::history::{Entry, Piece};
use crate::reply::Reply;
use crate::request::{CacheMarker, Request};
use crate::{Effort, Finish};

/// This wire demands a cap. Older models count it against the window.
const USUAL_CAP: u32 = 32_000;
const SHORT_CAP: u32 = 4_096;
const SMALLEST_BUDGET: u32 = 1_024;

pub(super) fn body(request: &Request<'_>) -> Vec<u8> {
    let (dialect, marker) = (request.dialect, request.cache_marker());
    let usual = if dialect.short_replies { SHORT_CAP } else { USUAL_CAP.min(request.window / 2) };
    let cap = request.max_output.unwrap_or(usual);
    let (thinking, effort) = thinking(request, cap);
    // Sampling is fixed while the model thinks.
    let samples = thinking.is_null() || thinking["type"] == "disabled";
    let options = json!({
        "model": request.model,
        "stream": true,
        "max_tokens": cap,
        "system": request.system().map(|text| [Marked { block: Block::Text { text }, cache_control: marker }]),
        "thinking": thinking,
        "output_config": {"effort": effort},
        "temperature": request.temperature.filter(|_| samples),
        "top_p": request.top_p.filter(|_| samples),
    });
    let tools = request.tools.iter().map(|tool| Tool {
        name: tool.name,
        description: tool.description,
        input_schema: &tool.parameters,
        eager_input_streaming: dialect.tool_stream.then_some(true),
    });
    let mut turns = turns(&request.history);
    // The server looks only 20 blocks back from a marker, so the end of the request before is marked too.
    for turn in turns.iter_mut().rev().filter(|turn| turn.role == "user").take(2) {
        turn.content.last_mut().into_iter().for_each(|last| last.cache_control = marker);
    }
    request.body(options, &tools.collect::<Vec<_>>(), "messages", &turns)
}

/// The `thinking` option, and the effort that goes with it.
fn thinking(request: &Request<'_>, cap: u32) -> (Value, Option<&'static str>) {
    let version = match request.family {
        Family::Claude(version) => version,
        _ => (0, 0),
    };
    let display = (request.dialect.summary && version >= (4, 7)).then_some("summarized");
    let adaptive = json!({"type": "adaptive", "display": display});
    let budget = request.thinking_budget().unwrap_or_default().min(cap / 4 * 3);
    match request.effort {
        // These think unasked, but show none of it.
        None if version >= (5, 0) && display.is_some() => (adaptive, None),
        None => (Value::Null, None),
        Some(Effort::Off) => (json!({"type": "disabled"}), None),
        Some(effort) if version >= (4, 6) => (adaptive, Some(effort.as_str())),
        Some(_) if budget < SMALLEST_BUDGET || began_without_thinking(&request.history) => (Value::Null, None),
        Some(_) => (json!({"type": "enabled", "budget_tokens": budget}), None),
    }
}

/// With a budget, thinking cannot be switched on in the midst of a run of calls.
fn began_without_thinking(history: &[Entry<'_>]) -> bool {
    let replies = history.iter().rev().filter_map(|entry| match entry {
        Entry::Assistant { pieces, .. } => Some(pieces),
        _ => None,
    });
    let mut run = replies.take_while(|pieces| Piece::calls_of(pieces).next().is_some()).peekable();
    run.peek().is_some() && run.all(|pieces| Piece::thoughts_of(pieces).next().is_none())
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    eager_input_streaming: Option<bool>,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: &'static str,
    content: Vec<Marked<'a>>,
}

#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    block: Block<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheMarker>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Image {
        source: Source<'a>,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: &'a str,
    },
    #[serde(untagged)]
    Thinking(&'a Map<String, Value>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

/// Entries of one side share a turn, as the results of calls made together must.
fn turns<'a>(history: &'a [Entry<'a>]) -> Vec<Turn<'a>> {
    let mut turns = Vec::<Turn<'a>>::new();
    for entry in history {
        let (role, blocks): (_, Vec<_>) = match entry {
            Entry::User { text, images } => {
                let images = images.iter().map(|image| Source { media_type: &image.media_type, data: &image.data });
                let text = (!text.is_empty()).then_some(Block::Text { text });
                ("user", images.map(|source| Block::Image { source }).chain(text).collect())
            }
            Entry::Tool { id, text, .. } => ("user", vec![Block::ToolResult { tool_use_id: id, content: text }]),
            Entry::Assistant { pieces, .. } => {
                let blocks = Piece::concluded(pieces).iter().filter_map(|piece| match piece {
                    Piece::Thought(block) => block.as_object().map(Block::Thinking),
                    Piece::Text { text, .. } => Some(Block::Text { text }),
                    Piece::Call(call) => Some(Block::ToolUse { id: &call.id, name: &call.name, input: call.arguments }),
                });
                ("assistant", blocks.collect())
            }
        };
        let content = blocks.into_iter().map(|block| Marked { block, cache_control: None });
        match turns.last_mut() {
            Some(last) if last.role == role => last.content.extend(content),
            _ => turns.push(Turn { role, content: content.collect() }),
        }
    }
    turns
}

/// Reads a reply, which is a list of blocks. llama.cpp starts one before the last has stopped.
#[derive(Default)]
pub(super) struct Blocks {
    /// The place in the layout of each block of thinking.
    thoughts: BTreeMap<i64, usize>,
    /// Later counts replace earlier ones, each for itself.
    usage: Map<String, Value>,
}

#[derive(Deserialize)]
pub(super) struct Event {
    #[serde(rename = "type", default)]
    kind: String,
    #[serde(default)]
    index: i64,
    delta: Option<Change>,
    content_block: Option<Value>,
    message: Option<Value>,
    usage: Option<Value>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Change {
    text: Option<String>,
    thinking: Option<String>,
    signature: Option<String>,
    partial_json: Option<String>,
    stop_reason: Option<String>,
}

impl Listener for Blocks {
    type Event = Event;

    fn hear(&mut self, event: Event, reply: &mut Reply<'_>) -> Result<(), Failure> {
        if let Some(error) = &event.error {
            return Err(Failure::of_event(error));
        }
        let change = event.delta.unwrap_or_default();
        match &*event.kind {
            "message_start" => self.add_usage(&event.message.unwrap_or_default()["usage"], reply),
            "content_block_start" => self.start(event.index, event.content_block.unwrap_or_default(), reply),
            "content_block_delta" => {
                if let Some(block) = self.thoughts.get(&event.index).and_then(|&place| reply.layout.thought(place)) {
                    change.thinking.iter().for_each(|more| extend(block, "thinking", more));
                    change.signature.iter().for_each(|more| extend(block, "signature", more));
                }
                reply.reasoning(change.thinking);
                reply.text(change.text);
                if let Some(arguments) = &change.partial_json {
                    reply.call_fragment(
                        &Fragment { slot: Some(event.index), arguments, ..Fragment::default() },
                        Value::Null,
                    );
                }
            }
            "message_delta" => {
                self.add_usage(&event.usage.unwrap_or_default(), reply);
                reply.finish = match change.stop_reason.as_deref() {
                    None => reply.finish,
                    Some("max_tokens") => Some(Finish::Length),
                    Some("refusal") => Some(Finish::Filtered),
                    Some("model_context_window_exceeded") => return Err(Failure::new(ErrorKind::Overflow, "")),
                    Some(reason @ "schema_enforcement_failed") => {
                        return Err(Failure::new(ErrorKind::Interrupted, reason));
                    }
                    Some(_) => Some(Finish::Stop),
                };
            }
            "message_stop" => reply.over = true,
            _ => {}
        }
        Ok(())
    }

    fn of_whole(body: &Value) -> Vec<Value> {
        let Some(blocks) = body["content"].as_array() else { return Vec::new() };
        let start = |(index, block)| json!({"type": "content_block_start", "index": index, "content_block": block});
        let end =
            json!({"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": body["usage"]});
        blocks.iter().enumerate().map(start).chain([end]).collect()
    }

    fn owns(name: &[u8]) -> bool {
        name.starts_with(b"content_block") || name.starts_with(b"message")
    }
}

impl Blocks {
    fn start(&mut self, index: i64, block: Value, reply: &mut Reply<'_>) {
        let text = |field: &str| block[field].as_str().unwrap_or_default();
        match text("type") {
            "text" => {
                reply.layout.start_text();
                reply.text(Some(text("text").into()));
            }
            "thinking" | "redacted_thinking" => {
                reply.reasoning(Some(text("thinking").into()));
                self.thoughts.insert(index, reply.layout.add_thought(block));
            }
            "tool_use" => {
                let whole =
                    block["input"].as_object().filter(|input| !input.is_empty()).map(|_| block["input"].to_string());
                let arguments = whole.as_deref().unwrap_or_default();
                reply.call_fragment(
                    &Fragment { slot: Some(index), id: text("id"), name: text("name"), arguments },
                    Value::Null,
                );
            }
            _ => {}
        }
    }

    fn add_usage(&mut self, usage: &Value, reply: &mut Reply<'_>) {
        let Some(counts) = usage.as_object() else { return };
        // Relays fill in zeros for what they said earlier.
        self.usage.extend(counts.clone().into_iter().filter(|(_, value)| !value.is_null() && *value != 0));
        let field = |name: &str| self.usage.get(name).unwrap_or(&Value::Null);
        let (read, written) = (count(field("cache_read_input_tokens")), count(field("cache_creation_input_tokens")));
        reply.cache_written = written;
        reply.usage = Some(Usage {
            input_tokens: count(field("input_tokens")).saturating_add(read).saturating_add(written),
            cached_tokens: read,
            output_tokens: count(field("output_tokens")),
            reasoning_tokens: count(&field("output_tokens_details")["thinking_tokens"]),
            cost: field("cost").as_f64(),
        });
    }
}
