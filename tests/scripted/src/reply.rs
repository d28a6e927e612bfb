//! A reply's steps, and the stream that they become.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::{STREAM_HEAD, respond, write_chunk};
use crate::stage::Stage;

const BYTES_PER_TOKEN: usize = 4;
const BURST_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
pub struct Reply(Vec<Step>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Step {
    text: Option<String>,
    reasoning: Option<String>,
    call: Option<String>,
    arguments: Value,
    step: Option<NonZeroUsize>,
    delay_ms: u64,
    burst: bool,
    hold_at: Option<usize>,
    gate: Option<String>,
    finish: Option<String>,
    status: Option<u16>,
    body: String,
    drop: bool,
    raw: Option<String>,
    when: Option<String>,
}

impl Reply {
    pub fn saying(text: &str) -> Reply {
        Reply(vec![Step { text: Some(text.into()), ..Step::default() }])
    }

    /// Whether it is meant for a model's reflection.
    pub fn is_reflection(&self) -> bool {
        self.0.iter().any(|step| step.when.as_deref() == Some("Episodes:"))
    }

    pub fn answers(&self, request: &Value) -> bool {
        let last = request["messages"].as_array().and_then(|messages| messages.last());
        let text = last.and_then(|message| message["content"].as_str()).unwrap_or_default();
        self.0.iter().flat_map(|step| &step.when).all(|wanted| text.contains(wanted))
    }

    /// An error means that the connection must close.
    pub fn play(&self, output: &mut impl Write, stage: &Stage, request_bytes: usize) -> io::Result<()> {
        if self.0.iter().all(|step| step.status.is_none()) {
            output.write_all(STREAM_HEAD)?;
        }
        let mut stream = Stream { output, stage, bytes: 0 };
        let mut calls = 0;
        for step in &self.0 {
            if let Some(text) = &step.text {
                stream.pace(step, text, |piece| json!({"role": "assistant", "content": piece}))?;
            } else if let Some(text) = &step.reasoning {
                stream.pace(step, text, |piece| json!({"role": "assistant", "reasoning_content": piece}))?;
            } else if let Some(name) = &step.call {
                let function = json!({"name": name, "arguments": ""});
                let head =
                    json!({"index": calls, "id": stage.next_call_id(), "type": "function", "function": function});
                stream.delta(json!({"role": "assistant", "tool_calls": [head]}), None)?;
                let delta = |piece: &str| json!({"tool_calls": [{"index": calls, "function": {"arguments": piece}}]});
                stream.pace(step, &spell_out(&step.arguments), delta)?;
                calls += 1;
            } else if let Some(gate) = &step.gate {
                stage.pass(gate)?;
            } else if let Some(status) = step.status {
                return respond(stream.output, status, &step.body);
            } else if let Some(raw) = &step.raw {
                write_chunk(stream.output, raw)?;
            } else if step.drop {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
        }
        let finish = self.0.iter().find_map(|step| step.finish.as_deref());
        stream.finish(finish.unwrap_or(if calls > 0 { "tool_calls" } else { "stop" }), request_bytes)
    }
}

struct Stream<'a, W> {
    output: &'a mut W,
    stage: &'a Stage,
    bytes: usize,
}

impl<W: Write> Stream<'_, W> {
    fn pace(&mut self, step: &Step, text: &str, delta: impl Fn(&str) -> Value) -> io::Result<()> {
        self.bytes += text.len();
        // Building each event anew would cost more than Emendo spends on reading it.
        let pattern = event(choices(delta("PIECE"), None), Value::Null);
        let (head, tail) = pattern.split_once("\"PIECE\"").expect("a delta holds its piece");
        let (before, after) = split(text, step.hold_at);
        for (part, gate) in [(before, step.gate.as_deref()), (after, None)] {
            let mut output = BufWriter::with_capacity(if step.burst { BURST_BYTES } else { 0 }, &mut *self.output);
            let mut rest = part;
            while !rest.is_empty() {
                if rest.len() < part.len() {
                    thread::sleep(Duration::from_millis(step.delay_ms));
                }
                let piece;
                (piece, rest) = split(rest, step.step.map(usize::from));
                write_chunk(&mut output, &[head, &serde_json::to_string(piece)?, tail].concat())?;
            }
            output.flush()?;
            if let Some(gate) = gate {
                self.stage.pass(gate)?;
            }
        }
        Ok(())
    }

    fn finish(mut self, reason: &str, request_bytes: usize) -> io::Result<()> {
        self.delta(json!({}), Some(reason))?;
        let [input, output] = [request_bytes, self.bytes].map(|bytes| bytes.div_ceil(BYTES_PER_TOKEN));
        self.event(
            json!([]),
            json!({"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output}),
        )?;
        write_chunk(self.output, "data: [DONE]\n\n")?;
        write_chunk(self.output, "")
    }

    fn delta(&mut self, delta: Value, finish: Option<&str>) -> io::Result<()> {
        self.event(choices(delta, finish), Value::Null)
    }

    fn event(&mut self, choices: Value, usage: Value) -> io::Result<()> {
        write_chunk(self.output, &event(choices, usage))
    }
}

fn event(choices: Value, usage: Value) -> String {
    let event = json!({
        "id": "scripted", "object": "chat.completion.chunk", "created": 1, "model": "scripted",
        "choices": choices, "usage": usage,
    });
    format!("data: {event}\n\n")
}

/// After so many characters, or at the end.
fn split(text: &str, characters: Option<usize>) -> (&str, &str) {
    text.split_at(characters.and_then(|count| text.char_indices().nth(count)).map_or(text.len(), |(at, _)| at))
}

fn choices(delta: Value, finish: Option<&str>) -> Value {
    json!([{"index": 0, "delta": delta, "finish_reason": finish}])
}

/// In whatever order a test wrote them, an edit's path streams before its new text.
fn spell_out(arguments: &Value) -> String {
    match arguments {
        Value::Null => "{}".into(),
        Value::String(raw) => raw.clone(),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| (*key != "path", matches!(key.as_str(), "new" | "content")));
            let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{}:{value}", json!(key))).collect();
            format!("{{{}}}", fields.join(","))
        }
        other => other.to_string(),
    }
}
