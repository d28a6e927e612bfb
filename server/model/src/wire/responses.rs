//! OpenAI's Responses wire. Nothing is stored on the server, so reasoning goes back in its encrypted form.

use emendo_protocol::Usage;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::count;
use super::events::Listener;
use crate::Finish;
use crate::calls::Fragment;
use crate::error::{ErrorKind, Failure};
use crate::history::{Entry, Piece};
use crate::reply::Reply;
use crate::request::Request;

const SMALLEST_CAP: u32 = 16;

pub(super) fn body(request: &Request<'_>) -> Vec<u8> {
    let dialect = request.dialect;
    let reasons = request.family.is_openai_reasoner() || request.effort_word().is_some();
    let options = json!({
        "model": request.model,
        "stream": true,
        "store": false,
        "instructions": request.system(),
        "include": dialect.encrypted_reasoning.then_some(["reasoning.encrypted_content"]),
        "reasoning": {"effort": request.effort_word(), "summary": (reasons && dialect.summary).then_some("auto")},
        "temperature": request.temperature,
        "top_p": request.top_p,
        "max_output_tokens": request.max_output.map(|cap| cap.max(SMALLEST_CAP)),
        "prompt_cache_key": request.cache_key(),
    });
    let tools = request.tools.iter().map(|tool| Tool { tool, strict: false });
    let input: Vec<_> = request.history.iter().flat_map(input).collect();
    request.body(options, &tools.collect::<Vec<_>>(), "input", &input)
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    tool: &'a crate::ToolSpec,
    /// By default every argument would be required.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Input<'a> {
    Message {
        role: &'static str,
        content: Vec<Content<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
    #[serde(untagged)]
    Reasoning(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content<'a> {
    InputText { text: &'a str },
    InputImage { image_url: String, detail: &'static str },
    OutputText { text: &'a str, annotations: [(); 0] },
}

fn input<'a>(entry: &'a Entry<'a>) -> Vec<Input<'a>> {
    match entry {
        Entry::User { text, images } => {
            let images = images.iter().map(|image| Content::InputImage { image_url: image.data_url(), detail: "auto" });
            let content = images.chain((!text.is_empty()).then_some(Content::InputText { text })).collect();
            vec![Input::Message { role: "user", content, id: None, phase: None }]
        }
        Entry::Tool { id, text, .. } => vec![Input::FunctionCallOutput { call_id: id, output: text }],
        Entry::Assistant { pieces, .. } => {
            let pieces = Piece::concluded(pieces);
            // An id ties an item to its reasoning, and is refused without it.
            let has_reasoning = Piece::thoughts_of(pieces).next().is_some();
            let id = |mark: &'a Value| mark["id"].as_str().filter(|_| has_reasoning);
            let items = pieces.iter().map(|piece| match piece {
                Piece::Thought(item) => Input::Reasoning(item),
                Piece::Text { text, mark } => Input::Message {
                    role: "assistant",
                    content: vec![Content::OutputText { text, annotations: [] }],
                    id: id(mark),
                    phase: mark["phase"].as_str(),
                },
                Piece::Call(call) => Input::FunctionCall {
                    call_id: &call.id,
                    name: &call.name,
                    arguments: call.arguments.get(),
                    id: id(call.mark),
                },
            });
            items.collect()
        }
    }
}

/// Reads a reply, which is a list of items.
#[derive(Default)]
pub(super) struct Items {
    calls: Vec<Call>,
    /// Text has streamed since the last message was done.
    spoke: bool,
    thought: bool,
    any_done: bool,
}

struct Call {
    item_id: String,
    call_id: String,
    output_index: Option<i64>,
    streamed: String,
}

#[derive(Deserialize)]
pub(super) struct Event {
    #[serde(rename = "type", default)]
    kind: String,
    delta: Option<Value>,
    item_id: Option<String>,
    output_index: Option<i64>,
    item: Option<Value>,
    response: Option<Value>,
    error: Option<Value>,
    code: Option<Value>,
    message: Option<Value>,
}

impl Listener for Items {
    type Event = Event;

    fn hear(&mut self, event: Event, reply: &mut Reply<'_>) -> Result<(), Failure> {
        if let Some(error) = &event.error {
            return Err(Failure::of_event(error));
        }
        let delta = match event.delta {
            Some(Value::String(text)) => Some(text),
            _ => None,
        };
        let item = event.item.unwrap_or_default();
        match event.kind.strip_prefix("response.").unwrap_or(&event.kind) {
            "output_text.delta" | "refusal.delta" => {
                self.spoke = true;
                reply.text(delta);
            }
            "reasoning_summary_part.added" if self.thought => reply.reasoning(Some("\n\n".into())),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                self.thought = true;
                reply.reasoning(delta);
            }
            "output_item.added" if item["type"] == "message" => reply.layout.start_text(),
            "output_item.added" if item["type"] == "function_call" => drop(self.call(&item, event.output_index, reply)),
            "function_call_arguments.delta" => {
                let id = event.item_id.unwrap_or_default();
                // llama.cpp gives no index, and the call's id for the item's. Some relays change ids as they go.
                let by_id =
                    self.calls.iter().rposition(|call| !id.is_empty() && [&call.item_id, &call.call_id].contains(&&id));
                let at = by_id.or_else(|| self.calls.iter().rposition(|call| call.output_index == event.output_index));
                at.zip(delta).into_iter().for_each(|(at, delta)| self.add_arguments(at, &delta, reply));
            }
            "output_item.done" => self.done(item, event.output_index, reply)?,
            kind @ ("completed" | "incomplete" | "failed") => {
                self.end(kind, event.response.unwrap_or_default(), reply)?
            }
            "error" => return Err(Failure::of_event(&json!({"code": event.code, "message": event.message}))),
            _ => {}
        }
        Ok(())
    }

    fn of_whole(body: &Value) -> Vec<Value> {
        let kind = format!("response.{}", body["status"].as_str().unwrap_or("completed"));
        body["output"].is_array().then(|| json!({"type": kind, "response": body})).into_iter().collect()
    }

    fn owns(name: &[u8]) -> bool {
        name.starts_with(b"response.")
    }
}

impl Items {
    /// The place of the call that `item` is, which starts now unless it has.
    fn call(&mut self, item: &Value, output_index: Option<i64>, reply: &mut Reply<'_>) -> usize {
        let text = |field: &str| item[field].as_str().unwrap_or_default();
        let is_same = |call: &Call| {
            call.call_id == text("call_id") && (call.output_index == output_index || output_index.is_none())
        };
        let at = self.calls.iter().rposition(is_same).unwrap_or_else(|| {
            let (item_id, call_id) = (text("id").into(), text("call_id").into());
            self.calls.push(Call { item_id, call_id, output_index, streamed: String::new() });
            self.calls.len() - 1
        });
        let fragment = Fragment { slot: Some(at as i64), id: text("call_id"), name: text("name"), arguments: "" };
        reply.call_fragment(&fragment, item.get("id").map(|id| json!({"id": id})).unwrap_or_default());
        at
    }

    fn add_arguments(&mut self, at: usize, arguments: &str, reply: &mut Reply<'_>) {
        self.calls[at].streamed.push_str(arguments);
        reply.call_fragment(&Fragment { slot: Some(at as i64), arguments, ..Fragment::default() }, Value::Null);
    }

    /// Takes what a finished item holds beyond what has streamed.
    fn done(&mut self, mut item: Value, output_index: Option<i64>, reply: &mut Reply<'_>) -> Result<(), Failure> {
        self.any_done = true;
        match item["type"].as_str() {
            Some("reasoning") if item["encrypted_content"].as_str().is_some_and(|blob| !blob.is_empty()) => {
                // The server refuses its own status as input.
                item.as_object_mut().map(|fields| fields.remove("status"));
                reply.layout.add_thought(item);
            }
            Some("message") => {
                if !std::mem::take(&mut self.spoke) {
                    let parts = item["content"].as_array().into_iter().flatten();
                    reply.text(Some(
                        parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str())).collect(),
                    ));
                }
                reply.layout.mark_text(json!({"id": item["id"], "phase": item["phase"]}));
            }
            Some("function_call") => {
                let (at, whole) =
                    (self.call(&item, output_index, reply), item["arguments"].as_str().unwrap_or_default());
                let streamed = &self.calls[at].streamed;
                match whole.strip_prefix(streamed.as_str()) {
                    Some(rest) => self.add_arguments(at, rest, reply),
                    None if whole.is_empty() || crate::calls::same_json(whole, streamed) => {}
                    // A piece was lost on the way, and the rest could still parse as another edit.
                    None => return Err(Failure::new(ErrorKind::Interrupted, "")),
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, kind: &str, response: Value, reply: &mut Reply<'_>) -> Result<(), Failure> {
        if let Some(usage) = response.get("usage").filter(|usage| usage.is_object()) {
            reply.cache_written = count(&usage["input_tokens_details"]["cache_write_tokens"]);
            reply.usage = Some(Usage {
                input_tokens: count(&usage["input_tokens"]),
                cached_tokens: count(&usage["input_tokens_details"]["cached_tokens"]),
                output_tokens: count(&usage["output_tokens"]),
                reasoning_tokens: count(&usage["output_tokens_details"]["reasoning_tokens"]),
                cost: usage["cost"].as_f64(),
            });
        }
        if kind == "failed" {
            return Err(Failure::of_event(&response["error"]));
        }
        if !self.any_done {
            for item in response["output"].as_array().into_iter().flatten() {
                self.done(item.clone(), None, reply)?;
            }
        }
        reply.finish = Some(match response["incomplete_details"]["reason"].as_str() {
            Some("content_filter") => Finish::Filtered,
            reason if reason.is_some() || kind == "incomplete" => Finish::Length,
            _ => Finish::Stop,
        });
        reply.over = true;
        Ok(())
    }
}
