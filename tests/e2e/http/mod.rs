//! `emendo serve`.

mod client;
mod host;

use std::net::TcpStream;

use self::client::{STREAM, Server};
use crate::support::*;

#[test]
fn a_chat_answers_with_its_reply_and_its_hunks_can_be_undone() {
    let project = Project::shapes();
    project.reply([fix(0)]);
    project.reply([with(say("改好了。"), json!({"step": 1}))]);
    let server = Server::start(&project, &[]);
    let report = server.post("chat", json!({"text": "go"}));
    assert_eq!([&report["status"], &report["text"]], ["end", "改好了。"]);
    assert!(list(&report["events"]).iter().any(|event| event["type"] == "tool_status_end"));
    let session = json!({"sessionId": report["sessionId"]});
    assert_eq!(server.post("changes", session.clone())["files"][0]["hunks"][0]["state"], "applied");
    assert_eq!(server.post("undo", session.clone())["moved"], 1);
    assert_eq!(project.read("a.py"), SHAPES);

    for text in ["second", "third"] {
        server.post("chat", with(session.clone(), json!({"text": text})));
    }
    let page = |more| server.post("history", with(session.clone(), more));
    let texts = |page: &Value| list(&page["turns"]).iter().map(|turn| string(&turn["text"])).collect::<Vec<_>>();
    let latest = page(json!({"limit": 2}));
    assert_eq!((texts(&latest), &latest["earlier"]), (vec!["second".into(), "third".into()], &json!(1)));
    let first = page(json!({"limit": 2, "before": latest["turns"][0]["turnId"]}));
    assert_eq!((texts(&first), &first["earlier"]), (vec!["go".into()], &json!(0)));
    assert_eq!(server.post("sessions", json!({}))["sessions"][0]["id"], report["sessionId"]);
    assert_eq!(server.get("health")["sessions"], 1);
    assert_eq!(server.post("stats", json!({}))["periods"][0]["undone"], 1);
}

#[test]
fn a_broken_stream_resumes_by_seq() {
    let project = Project::shapes();
    project.reply([held(say("one two three four"), 3)]);
    let server = Server::start(&project, &[]);
    let mut events = server.chat_stream(json!({"text": "go"})).events_until("assistant_text_delta");
    let (turn, seq) = (string(&events[0]["turnId"]), events.last().unwrap()["seq"].clone());
    project.model.open("held");
    let rest = server.send(&format!("GET /v1/turns/{turn}"), &format!("{STREAM}Last-Event-ID: {seq}\r\n"), "");
    events.extend(rest.events());
    let polled = list(&server.get("events?after=0")["events"]);
    assert_eq!(polled[..events.len()], events);
    assert_eq!(Turn::new(events).text_of("assistant_text_delta"), "one two three four");
    assert_has(server.send("GET /v1/events?after=999999", STREAM, "").json(410), "earlier run");
}

#[test]
fn a_turn_that_needs_approval_answers_early() {
    let project = Project::shapes();
    project.reply([write("../outside.txt", "x")]);
    let server = Server::start(&project, &[]);
    let report = server.post("chat", json!({"text": "go"}));
    assert_eq!(report["status"], "waiting");
    assert_eq!(server.get("approvals")["questions"], report["questions"]);
    server.post("answer", json!({"id": report["questions"][0]["id"], "choice": "allow"}));
    let rest = server.get(&format!("turns/{}?after={}", string(&report["turnId"]), report["seq"]));
    assert_eq!([&rest["status"], &rest["text"]], ["end", "ok"]);
    assert!(project.exists("../outside.txt"));

    project.reply([write("../other.txt", "x")]);
    assert_eq!(server.post("chat?approvals=decline", json!({"text": "go"}))["status"], "end");
    assert!(!project.exists("../other.txt"));
}

#[test]
fn a_plan_is_proposed_and_run() {
    let project = Project::shapes();
    project.reply([call("plan", json!({"title": "Mend", "steps": [{"id": "a", "title": "Mend area"}]}))]);
    let server = Server::start(&project, &[]);
    let session = json!({"sessionId": server.post("plan", json!({"text": "go"}))["sessionId"]});
    assert_eq!(server.post("history", session.clone())["plan"]["status"], "proposed");
    project.reply([fix(0)]);
    assert_eq!(server.post("runPlan", session.clone())["status"], "end");
    assert_eq!(
        (project.read("a.py"), &server.post("history", session)["plan"]["status"]),
        (fixed(&[0]), &json!("done"))
    );
}

#[test]
fn a_queued_message_is_followed_whether_or_not_it_gets_its_turn() {
    let project = Project::shapes();
    project.reply([held(say("first"), 3)]);
    project.reply([say("second")]);
    let server = Server::start(&project, &[]);
    let session = server.post("chat?wait=false", json!({"text": "go"}))["sessionId"].clone();
    let [kept, withdrawn] =
        ["kept", "withdrawn"].map(|text| server.chat_stream(json!({"text": text, "sessionId": session})));
    server.post("withdraw", json!({"sessionId": session}));
    project.model.open("held");
    assert_eq!(Turn::new(kept.events()).text_of("assistant_text_delta"), "second");
    assert_eq!(withdrawn.events(), [Value::Null; 0]);
}

#[test]
fn tools_and_servers_are_listed() {
    let project = Project::shapes();
    let servers = json!({"mcpServers": {"gone": {"command": "no-such-program-here"}}});
    std::fs::write(project.home.join("mcp.json"), servers.to_string()).unwrap();
    let server = Server::start(&project, &[]);
    let listed = server.post("tools", json!({}));
    assert!(list(&listed["tools"]).iter().any(|tool| tool["name"] == "edit" && tool["enabled"] == true));
    assert_eq!(listed["servers"], json!([{"name": "gone", "state": "idle", "message": ""}]));
    assert_has(&server.post("tools", json!({"server": "gone"}))["servers"][0]["message"], "no-such-program-here");
}

#[test]
fn strangers_and_mistakes_are_refused() {
    let project = Project::shapes();
    let server = Server::start(&project, &["--origin", "http://localhost:5173/"]);
    let (host, token) =
        (format!("Host: {}\r\n", server.address), format!("Authorization: Bearer {}\r\n", server.token));
    let health = |headers: &str| server.raw("GET /v1/health", headers, "");
    let from = |origin: &str| health(&format!("{host}{token}Origin: {origin}\r\n"));
    assert_eq!([health(&host).status, health(&format!("{host}Authorization: Bearer x\r\n")).status], [401; 2]);
    assert_eq!(
        ["GET /openapi.json", "GET /nothing", "GET /"].map(|line| server.raw(line, &host, "").status),
        [401, 401, 200]
    );
    assert_eq!([health(&token).status, health(&format!("Host: localhost.example.com\r\n{token}")).status], [403; 2]);
    assert_eq!(["http://example.com", "null", "http://localhost:1"].map(|origin| from(origin).status), [403; 3]);
    assert_eq!(from(&format!("http://{}", server.address)).status, 200);
    assert_has(from("http://localhost:5173").head, "access-control-allow-origin: http://localhost:5173");
    assert_eq!(server.raw("OPTIONS /v1/chat", &format!("{host}Origin: http://localhost:5173\r\n"), "").status, 204);

    let chat = |body, status| server.send("POST /v1/chat", "", body).json(status);
    assert_has(chat("{", 400), "not JSON");
    assert_has(chat(r#"{"text": "go", "Mode": "ask"}"#, 400), "Mode");
    assert_has(chat(r#"{"text": "go", "mode": "fly"}"#, 400), "params.mode");
    assert_has(chat(r#"{"text": "go", "sessionId": "x"}"#, 422), "There is no session x");
    let huge = format!("{}Content-Length: 99000000\r\n", server.credentials());
    assert_has(server.raw("POST /v1/chat", &huge, "").json(413), "32 MiB");
    assert_eq!(["GET /v1/chat", "GET /v1/turns/x"].map(|line| server.send(line, "", "").status), [405, 404]);
    assert!(project.model.requests().is_empty());
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "a process there has 256 descriptors")]
fn connections_are_limited() {
    let project = Project::shapes();
    let server = Server::start(&project, &[]);
    let _open: Vec<_> = (0..256).map(|_| TcpStream::connect(&server.address).unwrap()).collect();
    assert_has(server.send("GET /v1/health", "", "").json(429), "256 connections");
}

#[cfg(unix)]
#[test]
fn a_chosen_token_is_checked_and_kept_from_commands() {
    let (project, token) = (Project::shapes(), "a-token-of-my-own-choosing");
    let with_token = |token| {
        let mut command = project.command(&["serve", "--port", "0"]);
        command.env("EMENDO_TOKEN", token);
        command
    };
    assert_has(Ran::of(with_token("short").spawn().unwrap()).exits(1).stderr, "at least 16");
    let mut server = Server::of(&mut with_token(token));
    assert_eq!(std::mem::replace(&mut server.token, token.into()), "");
    project.reply([shell("echo \"[$EMENDO_TOKEN]\"")]);
    server.post("chat?approvals=approve", json!({"text": "go"}));
    assert_has(project.last_told("tool"), "[]");
}

#[test]
fn a_session_that_nobody_attends_is_released_and_can_go_on() {
    let project = Project::shapes();
    project.reply([write("../outside.txt", "x")]);
    let server = Server::start(&project, &["--idle", "1"]);
    let mut all = server.send("GET /v1/events", STREAM, "");
    let session = string(&server.post("chat", json!({"text": "go"}))["sessionId"]);
    assert_eq!(all.events_until("assistant_done").pop().unwrap()["stopReason"], "cancelled");
    let is_released = |_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        server.get("health")["sessions"] == 0
    };
    assert!((0..300).any(is_released));
    server.send(&format!("GET /v1/events?sessionId={session}&after=0"), "", "").json(410);
    assert_eq!(server.post("chat", json!({"text": "again", "sessionId": session}))["text"], "ok");
}

#[cfg(target_os = "linux")]
#[test]
fn released_sessions_give_their_memory_back() {
    let project = Project::shapes();
    let server = Server::start(&project, &["--idle", "2"]);
    let heap = || process_figure(server.child.id(), "RssAnon");
    let followed = |text: &str| {
        project.reply([with(say(text), json!({"step": 2000}))]);
        let session = string(&server.post("chat", json!({"text": "go"}))["sessionId"]);
        server.send(&format!("GET /v1/events?sessionId={session}"), STREAM, "")
    };
    drop(followed("ok"));
    let before = heap();
    let followers = Vec::from_iter((0..60).map(|_| followed(&"word ".repeat(40_000))));
    assert!(heap() > before + (8 << 10));
    drop(followers);
    assert_heap_falls_to(server.child.id(), before + (6 << 10));
}

/// All are in mid-reply at once, and every second client loses its connection there.
#[test]
fn a_hundred_sessions_lose_no_event() {
    let project = Project::shapes();
    let words = |number: usize| (0..60).map(|word| format!("{number}:{word} ")).collect::<String>();
    for number in 0..100 {
        project.reply([json!({"when": format!("<{number}>")}), held(say(&words(number)), 30)]);
    }
    let server = Server::start(&project, &[]);
    let start = |number| {
        let mut stream = server.chat_stream(json!({"text": format!("<{number}>")}));
        (stream.events_until("assistant_text_delta"), (number % 2 == 0).then_some(stream))
    };
    let started: Vec<_> = (0..100).map(start).collect();
    assert_eq!(server.get("health")["working"], 100);
    project.model.open("held");
    for (number, (mut events, stream)) in started.into_iter().enumerate() {
        let again = format!("GET /v1/turns/{}?after={}", string(&events[0]["turnId"]), events.last().unwrap()["seq"]);
        events.extend(stream.unwrap_or_else(|| server.send(&again, STREAM, "")).events());
        assert_eq!(Turn::new(events).text_of("assistant_text_delta"), words(number));
    }
    #[cfg(target_os = "linux")]
    {
        let peak = process_figure(server.child.id(), "VmHWM");
        assert!(peak < 200 << 10, "{peak} KiB");
    }
}
