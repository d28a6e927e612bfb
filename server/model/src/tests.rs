//! Hand-made replies, each read whole, a byte at a time, and cut in two at every byte.

use emendo_protocol::Usage;
use serde_json::{Value, json};

use emendo_config::Wire;

use crate::about::pricing::Pricing;
use crate::lines::{Lines, MAX_EVENT_BYTES};
use crate::reply::Reply;
use crate::*;

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../tests/canned/replies.rs"]
mod replies;

#[derive(Debug, Default, PartialEq)]
struct Heard {
    text: String,
    reasoning: String,
    /// Id, name and arguments.
    calls: Vec<[String; 3]>,
    seal: Option<Seal>,
    usage: Vec<Usage>,
    outcome: Option<Result<Finish, ErrorKind>>,
}

fn read<'a>(wire: Wire, pieces: impl IntoIterator<Item = &'a [u8]>) -> Heard {
    let tools =
        [ToolSpec { name: "read", description: "", parameters: json!({"properties": {"n": {"type": "integer"}}}) }];
    let calls = vec![ToolCall { id: "earlier".into(), name: "read".into(), arguments: "{}".into() }];
    let messages = [Message::assistant("", calls)];
    let mut heard = Heard::default();
    let mut on = |delta| match delta {
        Delta::Text(text) => heard.text += &text,
        Delta::Reasoning(text) => heard.reasoning += &text,
        Delta::CallStart { id, name } => heard.calls.push([id, name, String::new()]),
        Delta::CallArguments { index, text } => heard.calls[index][2] += &text,
        Delta::Usage(usage) => heard.usage.push(usage),
        Delta::Seal(seal) => heard.seal = Some(seal),
        Delta::Restart => (heard.text, heard.reasoning) = Default::default(),
        other => panic!("{other:?}"),
    };
    let mut reply = Reply::new(&Prompt { tools: &tools, messages: &messages, ..Prompt::default() }, &mut on);
    let (mut lines, mut reader) = (Lines::default(), wire::reader(wire));
    let mut pieces = pieces.into_iter().chain([&b"\n"[..]]);
    let read = pieces.try_for_each(|piece| lines.push(piece, |line| reader.line(line, &mut reply)));
    let read = read.and_then(|()| reader.end(&mut reply));
    heard.outcome = Some(reply.close(read, "p/m", wire, &Pricing::Unknown).map_err(|failure| failure.kind));
    heard
}

fn hear(wire: Wire, body: &str) -> Heard {
    let body = body.as_bytes();
    let whole = read(wire, [body]);
    assert_eq!(read(wire, body.chunks(1)), whole);
    for at in 0..body.len() {
        assert_eq!(read(wire, [&body[..at], &body[at..]]), whole, "cut at {at}");
    }
    whole
}

fn events(deltas: impl IntoIterator<Item = Value>, finish: &str) -> String {
    let chunks = deltas.into_iter().map(|delta| json!({"delta": delta})).chain([json!({"finish_reason": finish})]);
    chunks.map(|choice| format!("data: {}\n\n", json!({"choices": [choice]}))).collect()
}

/// `text` as the model's words, in every division into three deltas.
fn hear_words(text: &str, finish: &str) -> Heard {
    let say =
        |parts: [&str; 3]| read(Wire::Chat, [events(parts.map(|part| json!({"content": part})), finish).as_bytes()]);
    let whole = say([text, "", ""]);
    for (a, _) in text.char_indices() {
        for (b, _) in text.char_indices().filter(|&(b, _)| b >= a) {
            assert_eq!(say([&text[..a], &text[a..b], &text[b..]]), whole, "cut at {a} and {b}");
        }
    }
    whole
}

fn hear_calls(fragments: &[(Option<i64>, &str, &str, &str)], finish: &str) -> Heard {
    let deltas = fragments.iter().map(|(index, id, name, arguments)| {
        json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]})
    });
    hear(Wire::Chat, &events(deltas, finish))
}

#[test]
fn framing_of_every_kind_is_read() {
    let heard = hear(
        Wire::Chat,
        concat!(
            "\u{feff}: keep-alive\r\n\r\n",
            "data: {\"choices\":[],\"usage\":null,\"error\":null}\r\n\r\n",
            "event: ping\ndata: pong\n\nid: 4\n",
            "data:{\"choices\":[{\"delta\":{\"content\":null,\"reasoning\":\"嗯\",\"reasoning_content\":\"嗯\"}}]}\n",
            "data: {\"choices\":[{\"delta\":{\"content\":\"你好\"},\"finish_reason\":\"\"}]}\n\n",
            "data: {\"choices\":\ndata: [{\"delta\":{\"content\":[{\"type\":\"text\",\"text\":\"🙂\"}]},\"finish_reason\":\"new\"}]}\n\n",
            "data: {\"usage\":{\"prompt_tokens\":9,\"completion_tokens\":4,\"prompt_cache_hit_tokens\":2,\"cost\":0.5}}\n\n",
            "data: [DONE]",
        ),
    );
    assert_eq!((&*heard.text, &*heard.reasoning, heard.outcome), ("你好🙂", "嗯", Some(Ok(Finish::Stop))));
    let usage = Usage { input_tokens: 9, cached_tokens: 2, output_tokens: 4, reasoning_tokens: 0, cost: Some(0.5) };
    assert_eq!(heard.usage, [usage]);
}

#[test]
fn cached_tokens_are_found_wherever_they_are_reported() {
    for chunk in [
        json!({"usage": {"prompt_tokens_details": {"cached_tokens": 7}}}),
        json!({"usage": {"prompt_tokens_details": null}, "timings": {"cache_n": 7}}),
    ] {
        assert_eq!(hear(Wire::Chat, &format!("data: {chunk}\n\ndata: [DONE]")).usage[0].cached_tokens, 7);
    }
}

#[test]
fn a_server_that_does_not_stream_is_understood() {
    let body = json!({"choices": [{"message": {"content": "hi"}, "finish_reason": "length"}]});
    let heard = hear(Wire::Chat, &format!("\n\n{body:#}"));
    assert_eq!((&*heard.text, heard.outcome), ("hi", Some(Ok(Finish::Length))));
    assert_eq!(heard.usage, [Usage::default()]);
}

#[test]
fn failures_inside_a_success_are_found() {
    let start = events([json!({"content": "a"})], "");
    for (body, kind) in [
        (start.clone(), ErrorKind::Interrupted),
        (format!("{start}data: {{\"choi"), ErrorKind::Interrupted),
        (format!("{start}data: {{oops}}\n\ndata: [DONE]\n\n"), ErrorKind::Malformed),
        (format!("{start}event: error\ndata: {{\"message\":\"overloaded\"}}\n\n"), ErrorKind::Busy),
        (format!("{start}{{\"error\":\"no\"}}"), ErrorKind::Rejected),
        (events([], "stop") + "data: {\"error\":{\"code\":402}}\n\n", ErrorKind::Quota),
        (events([], "insufficient_system_resource"), ErrorKind::Interrupted),
        ("{\n \"error\": {\"code\": \"invalid_api_key\"}\n}".into(), ErrorKind::Key),
        ("<!doctype html>\n<p>Welcome".into(), ErrorKind::Malformed),
        (String::new(), ErrorKind::Interrupted),
    ] {
        assert_eq!(hear(Wire::Chat, &body).outcome, Some(Err(kind)), "{body}");
    }
}

#[test]
fn an_endless_event_is_refused() {
    let megabyte = "x".repeat(1 << 20);
    for piece in [megabyte.clone(), format!("data: {megabyte}\n")] {
        let pieces = std::iter::repeat_n(piece.as_bytes(), (MAX_EVENT_BYTES >> 20) + 1);
        let mut seen = 0;
        let heard = read(Wire::Chat, pieces.cycle().inspect(|_| seen += 1));
        assert_eq!((heard.outcome, seen), (Some(Err(ErrorKind::Malformed)), 17));
    }
}

#[test]
fn think_tags_count_only_around_the_start() {
    for (words, reasoning, text) in [
        ("\n<think>a < b 想</think>\n\n  x <y>", "a < b 想", "  x <y>"),
        ("<think>cut </thi", "cut </thi", ""),
        ("    <thing>", "", "    <thing>"),
        ("use <think>a</think>", "", "use <think>a</think>"),
        (" <thi", "", " <thi"),
        ("</think>\n\nSo.", "", "So."),
        ("想 `a` > b\n</think>\n\nSo.\n</think>", "", "So.\n</think>"),
        ("split(\"</think>\")\n</think>", "", "split(\"</think>\")\n</think>"),
        ("```\n</think>\n```", "", "```\n</think>\n```"),
        ("a <think>\n</think>", "", "a <think>\n</think>"),
    ] {
        let heard = hear_words(words, "stop");
        assert_eq!((&*heard.reasoning, &*heard.text), (reasoning, text));
    }
}

#[test]
fn a_call_left_in_the_text_is_recovered_only_when_it_is_surely_one() {
    let call = r#"<tool_call>{"name":"read","arguments":{"p":"</tool_call>"}} </tool_call>"#;
    let heard = hear_words(&format!("Look.\n{call}\n"), "stop");
    assert_eq!(heard.text, "Look.\n");
    assert_eq!(heard.calls, [["call_1", "read", r#"{"p":"</tool_call>"}"#]]);
    for (words, finish) in [
        (format!("```\n{call}\n```"), "stop"),
        (call.replace("read", "rm"), "stop"),
        (call[..40].into(), "stop"),
        (call.into(), "length"),
    ] {
        let heard = hear_words(&words, finish);
        assert_eq!((heard.text, heard.calls.len()), (words, 0));
    }
}

#[test]
fn written_calls_are_recovered_in_every_form() {
    let xml = "<function=read>\n<parameter=p>\n  7\n</parameter>\n<parameter=n>\n7\n</parameter>\n</function>";
    let object = r#"{"name": "read", "arguments": {"p":"  7","n":7}}"#;
    for words in [
        format!("<tool_call>\n{xml}\n</tool_call>"),
        format!("{xml}\n</tool_call>"),
        format!("[TOOL_REQUEST]{object}[END_TOOL_REQUEST]"),
        format!("<tool_call>{}", object.replace("arguments", "parameters")),
        format!("\n{object}\n"),
        format!("<think>So:<tool_call>{object}</tool_call>"),
    ] {
        let heard = hear_words(&words, "stop");
        assert_eq!(heard.text, "");
        assert_eq!(heard.calls, [["call_1", "read", r#"{"p":"  7","n":7}"#]], "{words}");
    }
    for words in
        [format!("{object} is a call"), format!("Write {object}"), "{\"na".into(), xml.replace("</function>", "")]
    {
        let heard = hear_words(&words, "stop");
        assert_eq!((heard.text, heard.calls.len()), (words, 0));
    }
    for after in ["<tool_call>{object}</tool_call> or not", "<tool_call>{object}</tool_call></think>No."] {
        assert_eq!(hear_words(&format!("<think>{}", after.replace("{object}", object)), "stop").calls.len(), 0);
    }
}

#[test]
fn servers_that_nobody_recorded_are_read() {
    let call = |id: &str, name: &str, arguments: &str| json!({"tool_calls": [{"index": 0, "id": id, "type": "function", "function": {"name": name, "arguments": arguments}}]});
    let bare = |arguments: &str| json!({"tool_calls": [{"index": 0, "function": {"arguments": arguments}}]});
    let whole = || call("x", "read", r#"{"p":1}"#);
    for (server, before, deltas) in [
        (
            "DeepSeek, queued",
            ": keep-alive\n\n: keep-alive\n\n\n",
            vec![json!({"reasoning_content": "hm", "content": null}), whole()],
        ),
        (
            "GLM's tool_stream",
            "",
            vec![json!({"reasoning_content": "hm"}), call("x", "read", "{\"p"), bare("\":1"), bare("}")],
        ),
        (
            "vLLM",
            "",
            vec![
                json!({"reasoning": "hm"}),
                json!({"tool_calls": [{"index": 0, "id": "x", "function": {"name": "read"}}]}),
                bare("{\"p\":1}"),
            ],
        ),
        (
            "LM Studio",
            "",
            vec![json!({"reasoning": "hm", "tool_calls": []}), call("x", "read", ""), bare("{\"p\":1}"), json!({})],
        ),
    ] {
        let heard = hear(Wire::Chat, &format!("{before}{}", events(deltas, "tool_calls")));
        assert_eq!((&*heard.reasoning, heard.outcome), ("hm", Some(Ok(Finish::Stop))), "{server}");
        assert_eq!(heard.calls, [["x", "read", r#"{"p":1}"#]], "{server}");
    }
}

#[test]
fn every_wire_reads_the_same_however_it_is_cut() {
    for wire in Wire::ALL {
        let body = replies::calling(wire.as_str());
        let heard = read(wire, [body.as_bytes()]);
        assert_eq!(
            (&*heard.text, &*heard.calls[0][2], heard.seal.is_some()),
            ("Look.", replies::ARGUMENTS, wire != Wire::Ollama)
        );
        assert_eq!(read(wire, body.replace('\n', "\r\n").as_bytes().chunks(1)), heard);
        // Wherever it breaks off before its call is whole, it has failed and is not sealed.
        for end in (0..body.rfind("a.py").unwrap()).step_by(7) {
            let heard = read(wire, [&body.as_bytes()[..end]]);
            assert!(matches!(heard.outcome, Some(Err(_))) && heard.seal.is_none(), "{wire:?} {end}");
        }
    }
}

#[test]
fn a_whole_reply_is_read_on_every_wire() {
    let call = json!({"type": "function_call", "call_id": "x", "name": "read", "arguments": "{\"p\":1}"});
    let said = json!({"type": "message", "content": [{"type": "output_text", "text": "hi"}]});
    let blocks =
        json!([{"type": "text", "text": "hi"}, {"type": "tool_use", "id": "x", "name": "read", "input": {"p": 1}}]);
    let parts = json!([{"text": "hi"}, {"functionCall": {"id": "x", "name": "read", "args": {"p": 1}}}]);
    for (wire, body) in [
        (Wire::Responses, json!({"status": "completed", "output": [said, call]})),
        (Wire::Messages, json!({"content": blocks, "stop_reason": "tool_use"})),
        (Wire::Gemini, json!([{"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]}])),
    ] {
        let heard = hear(wire, &format!("{body:#}"));
        assert_eq!((&*heard.text, heard.outcome), ("hi", Some(Ok(Finish::Stop))), "{wire:?}");
        assert_eq!(heard.calls, [["x", "read", r#"{"p":1}"#]]);
    }
}

#[test]
fn arguments_that_lost_a_piece_never_run() {
    let body = replies::calling("responses").replace(r#""delta":"{\"pat""#, r#""delta":"{\"pt""#);
    assert_eq!(read(Wire::Responses, [body.as_bytes()]).outcome, Some(Err(ErrorKind::Interrupted)));
}

#[test]
fn calls_survive_the_faults_of_relays() {
    let (one, two) = (r#"{"p":"\"}"}"#, r#"{"p":{"q":2}}"#);
    let ((a, b), (c, d)) = (one.split_at(7), two.split_at(4));
    let (first, second, none) = (Some(0), Some(1), None);
    for fragments in [
        &[(first, "x", "read", a), (second, "y", "read", c), (first, "", "", b), (second, "", "", d)][..],
        &[(second, "x", "read", one), (Some(2), "y", "read", two)],
        &[(first, "x", "read", a), (first, "", "", b), (first, "y", "read", c), (first, "", "", d)],
        &[(none, "x", "read", a), (none, "y", "read", c), (none, "x", "", b), (none, "y", "", d)],
        &[(first, "x", "read", a), (first, "x", "read", b), (second, "y", "read", c), (second, "", "read", d)],
        &[(first, "x", "", a), (first, "", "read", b), (second, "y", "read", two)],
        &[(first, "x", "read", a), (first, "", "", b), (first, "x", "read", one), (second, "y", "read", two)],
        &[(first, "x", "read", &one.repeat(2)), (second, "y", "read", two)],
    ] {
        assert_eq!(hear_calls(fragments, "stop").calls, [["x", "read", one], ["y", "read", two]], "{fragments:?}");
    }
    let unnamed = hear_calls(&[(none, "", "read", one), (none, "", "read", two)], "stop");
    assert_eq!(unnamed.calls, [["call_1", "read", one], ["call_2", "read", two]]);
}

#[test]
fn ids_are_unique_in_the_conversation() {
    let heard = hear_calls(
        &[(Some(0), "call_2", "a", ""), (Some(1), "earlier", "b", ""), (Some(2), "call_2", "c", "")],
        "stop",
    );
    assert_eq!(heard.calls, [["call_2", "a", "{}"], ["call_3", "b", "{}"], ["call_4", "c", "{}"]]);
}

#[test]
fn doubtful_arguments_never_look_whole() {
    let glued = hear_calls(&[(Some(0), "x", "read", r#"{"p":1}"#), (Some(0), "", "", r#"{"p":2}"#)], "stop");
    assert_eq!(glued.calls, [["x", "read", r#"{"p":1}{"p":2}"#]]);
    let cut = hear_calls(&[(Some(0), "x", "read", ""), (Some(1), "y", "read", "")], "length");
    assert_eq!(cut.calls, [["x", "read", "{}"], ["y", "read", ""]]);
    assert_eq!(hear_calls(&[(Some(0), "x", "", "{}")], "stop").outcome, Some(Err(ErrorKind::Malformed)));
}

#[test]
fn ollama_replies_are_read() {
    let call = r#"{"function":{"name":"read","arguments":{"z":"文","a":1}}}"#;
    let start = format!(
        "{{\"message\":{{\"thinking\":\"想\"}}}}\r\n\n{{\"message\":{{\"content\":\"好\",\"tool_calls\":[{call},{call}]}}}}\n"
    );
    let heard = hear(
        Wire::Ollama,
        &format!(r#"{start}{{"done":true,"done_reason":"length","prompt_eval_count":5,"eval_count":2}}"#),
    );
    assert_eq!((&*heard.reasoning, &*heard.text, heard.outcome), ("想", "好", Some(Ok(Finish::Length))));
    assert_eq!(heard.calls, [["call_1", "read", r#"{"z":"文","a":1}"#], ["call_2", "read", r#"{"z":"文","a":1}"#]]);
    assert_eq!(heard.usage, [Usage { input_tokens: 5, output_tokens: 2, ..Usage::default() }]);
    assert_eq!(hear(Wire::Ollama, &start).outcome, Some(Err(ErrorKind::Interrupted)));
    let overflow = format!(r#"{start}{{"error":"the input length exceeds the context length"}}"#);
    assert_eq!(hear(Wire::Ollama, &overflow).outcome, Some(Err(ErrorKind::Overflow)));
}

#[test]
fn stored_messages_keep_their_spelling() {
    let stored = r#"[{"role":"user","text":"a"},{"role":"assistant","text":"","reasoning":"r","calls":[{"id":"1","name":"n","arguments":"{"}]},{"role":"tool","call_id":"1","name":"n","text":"t"},{"role":"assistant","text":"b"}]"#;
    assert_eq!(serde_json::to_string(&serde_json::from_str::<Vec<Message>>(stored).unwrap()).unwrap(), stored);
}

#[test]
fn fuzzed_replies_read_the_same_in_any_pieces() {
    let wires = [Wire::Chat, Wire::Responses, Wire::Messages, Wire::Gemini, Wire::Ollama];
    for (wire, name) in wires.into_iter().zip(replies::WIRES) {
        let error = json!({"type": "error", "error": {"code": 429, "message": "Try again in 20s. Limit 8192 tokens"}});
        let samples =
            [replies::calling(name), replies::saying(name), replies::events([error]) + &replies::saying(name)];
        fuzzer::fuzz(400, &samples, move |body, random| {
            let whole = read(wire, [body.as_bytes()]);
            assert_eq!(read(wire, body.as_bytes().chunks(random.usize(1..200))), whole);
            for (at, [id, name, _]) in whole.calls.iter().enumerate() {
                assert!(!id.is_empty() && !name.is_empty() && whole.calls[..at].iter().all(|call| call[0] != *id));
            }
        });
    }
}

#[test]
fn fuzzed_tags_in_the_text_read_the_same_in_any_pieces() {
    let samples = [
        "<think>\nhm\n</think>\n\nLook. <tool_call>\n{\"name\": \"read\", \"arguments\": {\"n\": 1}}\n</tool_call>",
        "Use `<tool_call>`.\n<function=read>\n<parameter=n>\n12\n</parameter>\n</function>\n</tool_call>",
        "{\"name\": \"read\", \"parameters\": \"{}\"} [TOOL_REQUEST]{\"name\":\"read\",\"arguments\":{}}[END_TOOL_REQUEST]",
        "I wonder.\n</think>\n\nThe answer.",
    ];
    fuzzer::fuzz(1000, &samples, |text, random| {
        let say = |parts: Vec<&str>| {
            read(Wire::Chat, [events(parts.into_iter().map(|part| json!({"content": part})), "stop").as_bytes()])
        };
        assert_eq!(say(fuzzer::pieces(random, text)), say(vec![text]));
    });
}

#[test]
fn fuzzed_error_bodies_keep_their_status() {
    let samples = [
        r#"{"error":{"code":"context_length_exceeded","message":"maximum context length is 8192 tokens, not 9000"}}"#,
        r#"[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","details":[{"retryDelay":"37s"}]}}]"#,
        r#"{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":\"余额不足\"}"}}}"#,
        "<html><head><title>502 Bad Gateway</title></head><body>nginx</body></html>",
    ];
    fuzzer::fuzz(500, &samples, |body, random| {
        let status = random.choice([400, 401, 404, 413, 429, 500]).unwrap();
        let detail = error::Failure::of_response(status, body.as_bytes(), None).detail;
        assert!(detail.starts_with(&format!("HTTP {status}")), "{detail:?}");
    });
}
