use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use scripted_model::ScriptedModel;
use serde_json::{Value, json};

struct Client(BufReader<TcpStream>);

impl Client {
    fn connect(url: &str) -> Client {
        let address = url.trim().trim_start_matches("http://").trim_end_matches("/v1");
        Client(BufReader::new(TcpStream::connect(address).unwrap()))
    }

    fn send(&mut self, request: &str, body: &str) {
        write!(self.0.get_mut(), "{request} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn ask(&mut self) {
        self.send("POST /v1/chat/completions", r#"{"model":"m"}"#);
    }

    fn events(&mut self) -> impl Iterator<Item = Value> {
        let data = (&mut self.0).lines().filter_map(|line| line.unwrap().strip_prefix("data: ").map(String::from));
        data.take_while(|data| data != "[DONE]").map(|data| serde_json::from_str(&data).unwrap())
    }

    fn rest(mut self) -> String {
        self.0.get_ref().shutdown(std::net::Shutdown::Write).unwrap();
        let mut rest = String::new();
        self.0.read_to_string(&mut rest).unwrap();
        rest
    }
}

fn strings(events: &[Value], field: &str) -> Vec<String> {
    events.iter().filter_map(|event| Some(event["choices"][0].pointer(field)?.as_str()?.into())).collect()
}

#[test]
fn replies_play_in_order_on_one_connection() {
    let model = ScriptedModel::start();
    model.push(json!([{"reasoning": "hm"}, {"text": "你好啊", "step": 2}, {"finish": "length"}]));
    let mut client = Client::connect(&model.url());
    client.ask();
    let events: Vec<_> = client.events().collect();
    assert_eq!(strings(&events, "/delta/reasoning_content"), ["hm"]);
    assert_eq!(strings(&events, "/delta/content"), ["你好", "啊"]);
    assert_eq!(strings(&events, "/finish_reason"), ["length"]);
    assert_eq!(events.last().unwrap()["usage"]["completion_tokens"], 3);

    client.ask();
    assert_eq!(strings(&client.events().collect::<Vec<_>>(), "/delta/content"), ["ok"]);
    assert_eq!(model.requests(), vec![json!({"model": "m"}); 2]);
}

#[test]
fn a_call_is_held_inside_its_arguments() {
    let model = ScriptedModel::start();
    model
        .push(json!([{"call": "edit", "arguments": {"new": "n", "old": "o", "path": "p"}, "holdAt": 12, "gate": "g"}]));
    let mut client = Client::connect(&model.url());
    client.ask();
    model.wait_at("g");
    model.open("g");
    let events: Vec<_> = client.events().collect();
    let pieces = strings(&events, "/delta/tool_calls/0/function/arguments");
    assert_eq!(pieces, ["", r#"{"path":"p","#, r#""old":"o","new":"n"}"#]);
    assert_eq!(strings(&events, "/finish_reason"), ["tool_calls"]);
}

#[test]
fn failures_can_be_scripted() {
    let model = ScriptedModel::start();
    model.push(json!([{"status": 401, "body": "bad key"}]));
    model.push(json!([{"text": "half"}, {"drop": true}]));
    let mut client = Client::connect(&model.url());
    client.ask();
    client.ask();
    let answers = client.rest();
    assert!(answers.starts_with("HTTP/1.1 401") && answers.contains("bad key"));
    assert!(answers.contains("half") && !answers.contains("[DONE]"));
}

#[test]
fn the_binary_is_steered_over_http_and_ends_with_its_input() {
    let program = env!("CARGO_BIN_EXE_scripted-model");
    let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let control = |request, body| {
        let mut client = Client::connect(&url);
        client.send(request, body);
        client.rest()
    };
    let held_reply = || {
        control("POST /script", r#"[[{"text": "early"}, {"gate": "g"}, {"text": "late"}]]"#);
        let mut client = Client::connect(&url);
        client.ask();
        client.events().next().unwrap();
        client
    };
    assert!(control("POST /script", r#"[[{"txet": "a"}]]"#).contains("unknown field `txet`"));

    let client = held_reply();
    control("POST /open/g", "");
    assert!(client.rest().contains("late"));
    assert!(control("GET /requests", "").ends_with(r#"[{"model":"m"}]"#));

    drop(child.stdin.take());
    assert!(child.wait().unwrap().success());
}
