//! `emendo host`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::*;

#[test]
fn a_program_chats_and_answers_in_lines() {
    let project = Project::shapes();
    project.reply([write("../outside.txt", "x")]);
    let mut child = project.command(&["host"]).stdin(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let mut messages = output.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    writeln!(input, "{}", json!({"id": "a", "method": "emendo/chat", "params": {"text": "go"}})).unwrap();
    assert!(messages.find(|message| message["id"] == "a").unwrap()["result"]["turnId"].is_string());
    let asked = messages.find(|message| message["params"]["type"] == "permission_request").unwrap();
    let params = json!({"id": asked["params"]["id"], "choice": "allow"});
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 2, "method": "emendo/answer", "params": params})).unwrap();
    drop(input);
    assert!(messages.any(|message| message["params"]["stopReason"] == "end"));
    assert!(child.wait().unwrap().success() && project.exists("../outside.txt"));
}

#[test]
fn bad_lines_get_errors_and_the_end_of_input_declines() {
    let project = Project::shapes();
    project.reply([write("../outside.txt", "x")]);
    let input = [
        "\u{feff}{\"id\": 1, \"method\": \"emendo/sessions\"}",
        "",
        "{oops",
        "[]",
        r#"{"id": 2, "method": "emendo/nothing"}"#,
        r#"{"id": 3, "method": "emendo/chat", "params": {"text": 5}}"#,
        r#"{"id": 4, "method": "emendo/chat", "params": {"text": " "}}"#,
        r#"{"id": 5, "method": "emendo/chat", "params": {"text": "go"}}"#,
    ];
    let ran = project.emendo_with_input(&["host"], &input.join("\r\n")).exits(0);
    let messages: Vec<Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let codes: Vec<i64> = messages.iter().filter_map(|message| message["error"]["code"].as_i64()).collect();
    assert_eq!(codes, [-32700, -32600, -32601, -32602, -32803]);
    assert_eq!(messages[0]["result"], json!({"sessions": []}));
    assert_eq!(messages.last().unwrap()["params"]["stopReason"], "end");
    assert!(!project.exists("../outside.txt"));
}

#[test]
fn the_model_decides_its_own_question_once_the_input_has_ended() {
    let project = Project::shapes();
    project.reply([call("ask", json!({"question": "Which?", "options": ["a", "b"]}))]);
    let ran = project.emendo_with_input(&["host"], r#"{"id": 1, "method": "emendo/chat", "params": {"text": "go"}}"#);
    assert_has(ran.exits(0).stdout, r#""stopReason":"end""#);
    assert_has(&project.messages().last().unwrap()["content"], "Nobody is here to answer");
}
