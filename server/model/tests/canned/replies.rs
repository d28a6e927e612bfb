//! Hand-made replies in every wire. Each thinks "hm", says "Look." and reads `a.py`, with `SEAL` to be sent back.

use serde_json::{Value, json};

pub const WIRES: [&str; 5] = ["chat", "responses", "messages", "gemini", "ollama"];
pub const SEAL: &str = "c2VhbA+/=";
/// In the model's order, which is not the alphabet's.
pub const ARGUMENTS: &str = r#"{"path":"a.py","limit":9}"#;

/// Server-sent events, named if they have a type.
pub fn events(events: impl IntoIterator<Item = Value>) -> String {
    let name = |event: &Value| event["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
    events.into_iter().map(|event| format!("{}data: {event}\n\n", name(&event))).collect()
}

pub fn calling(wire: &str) -> String {
    let (head, tail) = ARGUMENTS.split_at(5);
    let body = match wire {
        "chat" => {
            let detail = |field: &str, value| json!([{"type": "reasoning.text", "index": 0, field: value}]);
            let call = |call| json!({"tool_calls": [call]});
            let deltas = [
                json!({"reasoning": "h", "reasoning_details": detail("text", "h")}),
                json!({"reasoning": "m", "reasoning_details": detail("text", "m")}),
                json!({"reasoning_details": detail("signature", SEAL), "content": "Look."}),
                call(json!({"index": 0, "id": "functions.read:0", "function": {"name": "read", "arguments": head}})),
                call(json!({"index": 0, "function": {"arguments": tail}})),
            ];
            events(deltas.map(|delta| json!({"choices": [{"delta": delta}]}))) + &chat_end()
        }
        "responses" => {
            let item = |stage: &str, index, item| json!({"type": format!("response.output_item.{stage}"), "output_index": index, "item": item});
            let delta =
                |kind: &str, id, text| json!({"type": format!("response.{kind}.delta"), "item_id": id, "delta": text});
            let call = |arguments| json!({"type": "function_call", "id": "fc", "call_id": "c", "name": "read", "arguments": arguments});
            events([
                item("added", 0, json!({"type": "reasoning", "id": "rs", "encrypted_content": "partial"})),
                delta("reasoning_summary_text", "rs", "hm"),
                item("done", 0, json!({"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": SEAL})),
                item("added", 1, json!({"type": "message", "id": "msg"})),
                delta("output_text", "msg", "Look."),
                item("done", 1, json!({"type": "message", "id": "msg", "phase": "commentary"})),
                item("added", 2, call("")),
                delta("function_call_arguments", "fc", head),
                item("done", 2, call(ARGUMENTS)),
                responses_end(),
            ])
        }
        "messages" => {
            let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
            let delta = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
            messages([
                start(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
                delta(0, json!({"thinking": "hm"})),
                start(1, json!({"type": "text", "text": ""})),
                delta(1, json!({"text": "Look."})),
                start(2, json!({"type": "redacted_thinking", "data": "hidden"})),
                start(3, json!({"type": "tool_use", "id": "c", "name": "read"})),
                delta(3, json!({"partial_json": head})),
                delta(0, json!({"signature": SEAL})),
                delta(3, json!({"partial_json": tail})),
            ])
        }
        "gemini" => {
            let parts = |parts| json!({"candidates": [{"content": {"parts": parts}}]});
            let call = json!({"functionCall": {"name": "read", "args": "OBJECT"}, "thoughtSignature": SEAL});
            events([
                parts(json!([{"text": "hm", "thought": true}])),
                parts(json!([{"text": "Look."}, call])),
                gemini_end(),
            ])
        }
        _ => {
            let call = json!({"function": {"name": "read", "arguments": "OBJECT"}});
            format!(
                "{}\n{OLLAMA_END}",
                json!({"message": {"thinking": "hm", "content": "Look.", "tool_calls": [call]}})
            )
        }
    };
    body.replace("\"OBJECT\"", ARGUMENTS)
}

/// Says "ok".
pub fn saying(wire: &str) -> String {
    match wire {
        "chat" => events([json!({"choices": [{"delta": {"content": "ok"}}]})]) + &chat_end(),
        "responses" => events([json!({"type": "response.output_text.delta", "delta": "ok"}), responses_end()]),
        "messages" => messages([json!({"type": "content_block_delta", "delta": {"text": "ok"}})]),
        "gemini" => events([json!({"candidates": [{"content": {"parts": [{"text": "ok"}]}}]}), gemini_end()]),
        _ => format!("{}\n{OLLAMA_END}", json!({"message": {"content": "ok"}})),
    }
}

// Each counts 1,000 tokens in and 100 out. Where the wire can tell, 600 were read from the cache and 300 written.

const OLLAMA_END: &str = r#"{"done":true,"prompt_eval_count":1000,"eval_count":100}"#;

fn chat_end() -> String {
    let cache = json!({"cached_tokens": 600, "cache_write_tokens": 300});
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": cache});
    events([json!({"choices": [{"finish_reason": "stop"}], "usage": usage})]) + "data: [DONE]\n\n"
}

fn responses_end() -> Value {
    let cache = json!({"cached_tokens": 600, "cache_write_tokens": 300});
    let usage = json!({"input_tokens": 1000, "output_tokens": 100, "input_tokens_details": cache});
    json!({"type": "response.completed", "response": {"usage": usage}})
}

fn messages(blocks: impl IntoIterator<Item = Value>) -> String {
    let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 600, "cache_creation_input_tokens": 300});
    let end = json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 100}});
    let start = json!({"type": "message_start", "message": {"usage": usage}});
    events([start].into_iter().chain(blocks).chain([end, json!({"type": "message_stop"})]))
}

fn gemini_end() -> Value {
    let usage = json!({"promptTokenCount": 1000, "cachedContentTokenCount": 600, "candidatesTokenCount": 60, "thoughtsTokenCount": 40});
    json!({"candidates": [{"finishReason": "STOP"}], "usageMetadata": usage})
}
