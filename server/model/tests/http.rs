mod canned;

use canned::{Canned, response};
use emendo_config::Config;
use emendo_model::*;
use serde_json::{Value, json};

const KEY: &str = "sk-very-secret";
const WORD: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"ok\"}}]}\n\n";
const OLLAMA_DONE: &str = r#"{"message":{"content":"ok"},"done":true}"#;

fn ok() -> String {
    let body = format!("{WORD}data: [DONE]\n\n");
    format!("HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n", body.len())
}

fn error(status: u16, message: &str) -> String {
    response(status, "retry-after: 0\r\n", &json!({"error": {"message": message}}).to_string())
}

fn config(variables: &[(&str, &str)]) -> Config {
    let home = tempfile::tempdir().unwrap();
    Config::load_in(variables.iter().copied().chain([("EMENDO_HOME", home.path().to_str().unwrap())]).collect())
        .unwrap()
}

async fn open_with(variables: &[(&str, &str)]) -> Result<Model, ModelError> {
    let config = config(variables);
    open(&config, config.model.as_ref().unwrap(), Server::Configured).await
}

async fn model(name: &str, server: &Canned) -> Model {
    let url = format!("{}/v1", server.url);
    open_with(&[("EMENDO_MODEL", name), ("EMENDO_BASE_URL", &url), ("EMENDO_API_KEY", KEY)]).await.unwrap()
}

fn history() -> Vec<Message> {
    let calls = vec![ToolCall { id: "1".into(), name: "read".into(), arguments: r#"{"path":"cut"#.into() }];
    vec![
        Message::user("go"),
        Message::Assistant { text: String::new(), reasoning: "hm".into(), calls, seal: None },
        Message::Tool { call_id: "1".into(), name: "read".into(), text: "no".into() },
        Message::Assistant { text: String::new(), reasoning: String::new(), calls: Vec::new(), seal: None },
    ]
}

/// The outcome, and the notices on the way.
async fn ask(provider: &dyn Provider, messages: &[Message]) -> (Result<Finish, ModelError>, Vec<String>) {
    let tools = [ToolSpec { name: "read", description: "d", parameters: json!({"type": "object"}) }];
    let prompt = Prompt {
        system: "s",
        tools: &tools,
        messages,
        temperature: Some(0.5),
        max_output_tokens: Some(9),
        ..Prompt::default()
    };
    let mut notices = Vec::new();
    let mut on = |delta| {
        if let Delta::Notice(text) = delta {
            notices.push(text);
        }
    };
    (provider.stream(&prompt, &mut on).await, notices)
}

fn last_body(server: &Canned) -> Value {
    serde_json::from_str(&server.requests().last().unwrap().body).unwrap()
}

#[tokio::test]
async fn requests_extend_each_other_on_one_connection() {
    let server = Canned::playing(vec![ok()]);
    let model = model("compatible/m", &server).await;
    for length in [1, 4] {
        ask(&*model.provider, &history()[..length]).await.0.unwrap();
    }
    let [first, second] = &server.requests()[..] else { panic!("expected two requests") };
    assert!(second.body.starts_with(first.body.strip_suffix("]}").unwrap()));
    assert_eq!((&*second.path, second.connection), ("/v1/chat/completions", first.connection));
    assert!(second.headers.contains(&format!("authorization: bearer {KEY}")));
    let call = json!({"type": "function", "id": "1", "function": {"name": "read", "arguments": "{}"}});
    let expected = json!({
        "model": "m", "stream": true, "stream_options": {"include_usage": true}, "temperature": 0.5, "max_tokens": 9,
        "tools": [{"type": "function", "function": {"name": "read", "description": "d", "parameters": {"type": "object"}}}],
        "messages": [
            {"role": "system", "content": "s"},
            {"role": "user", "content": "go"},
            {"role": "assistant", "content": null, "reasoning_content": "hm", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "no"},
        ],
    });
    assert_eq!(last_body(&server), expected);
}

#[tokio::test]
async fn passing_faults_are_retried_with_a_notice() {
    let inside = response(200, "", "data: {\"error\":{\"type\":\"overloaded_error\"}}\n\n");
    let server = Canned::playing(vec![inside, error(429, "slow down"), error(503, "loading"), ok()]);
    let (finish, notices) = ask(&*model("compatible/m", &server).await.provider, &history()).await;
    assert_eq!((finish.unwrap(), notices.len()), (Finish::Stop, 3));
    assert!(notices[1].contains("slow down") && notices[1].ends_with("in 0.0 s."), "{notices:?}");
}

#[tokio::test]
async fn failures_are_explained_and_retried_only_where_that_can_help() {
    let cut = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 999\r\n\r\n{WORD}");
    let far_off = "retry-after-ms: 0\r\nretry-after: Fri, 31 Dec 9999 23:59:59 GMT\r\n";
    for (answer, kind, requests, words) in [
        (error(401, &format!("Incorrect key: {KEY}\n\u{1b}[2J")), ErrorKind::Key, 1, "EMENDO_API_KEY"),
        (response(400, "", r#"[{"error":{"details":[{"reason":"API_KEY_INVALID"}]}}]"#), ErrorKind::Key, 1, "key"),
        (error(429, "insufficient_quota"), ErrorKind::Quota, 1, "credit"),
        (response(429, "", r#"{"error": {"code": "1113", "message": "余额不足"}}"#), ErrorKind::Quota, 1, "余额不足"),
        (error(400, "The maximum context length is 9"), ErrorKind::Overflow, 1, "new session"),
        (response(404, "", "<h1>Not Found</h1>"), ErrorKind::NotFound, 1, "/v1"),
        (response(307, "location: /elsewhere\r\n", ""), ErrorKind::NotFound, 1, "HTTP 307"),
        (error(400, "nonsense"), ErrorKind::Rejected, 1, "nonsense"),
        (error(500, "oops"), ErrorKind::Busy, 4, "oops"),
        (response(429, far_off, ""), ErrorKind::Busy, 1, "Try again in"),
        (response(429, "", r#"{"error":{"details":[{"retryDelay":"90.5s"}]}}"#), ErrorKind::Busy, 1, "in 90 s"),
        (cut, ErrorKind::Interrupted, 1, "broke off"),
    ] {
        let server = Canned::playing(vec![answer]);
        let error = ask(&*model("compatible/m", &server).await.provider, &history()).await.0.unwrap_err();
        assert_eq!((error.kind, server.requests().len()), (kind, requests), "{error}");
        let shown = error.to_string();
        assert!(shown.contains(words) && !shown.contains(KEY) && !shown.contains('\u{1b}'), "{shown}");
    }
}

#[tokio::test]
async fn what_a_server_complains_of_is_changed_once_and_for_all() {
    for (status, complaint, gone) in [
        (500, "tools param requires --jinja flag", "\"tools\""),
        (400, "m does not support tools", "\"tools\""),
        (400, "Unsupported value: 'temperature'", "temperature"),
        (422, "stream_options: extra inputs are not permitted", "stream_options"),
        (400, "'max_tokens' is not supported. Use 'max_completion_tokens'", "max_tokens"),
        (400, "property 'reasoning_content' is unsupported", "reasoning_content"),
    ] {
        let server =
            Canned::start(move |request| if request.body.contains(gone) { error(status, complaint) } else { ok() });
        let model = model("compatible/m", &server).await;
        let mut notices = 0;
        for _ in 0..2 {
            let (finish, said) = ask(&*model.provider, &history()).await;
            finish.unwrap();
            notices += said.len();
        }
        let lost_tools = gone == "\"tools\"";
        assert_eq!(
            (server.requests().len(), notices, model.provider.calls_tools()),
            (3, lost_tools.into(), !lost_tools)
        );
    }
}

#[tokio::test]
async fn vendors_get_their_dialect() {
    for (name, pointer, value) in [
        ("openai/m", "/max_completion_tokens", json!(9)),
        ("glm/m", "/tool_stream", json!(true)),
        ("deepseek/m", "/messages/2/reasoning_content", json!("hm")),
        (
            "gemini/m",
            "/messages/2/tool_calls/0/extra_content/google/thought_signature",
            json!("skip_thought_signature_validator"),
        ),
    ] {
        let server = Canned::playing(vec![ok()]);
        ask(&*model(name, &server).await.provider, &history()).await.0.unwrap();
        assert_eq!(last_body(&server).pointer(pointer), Some(&value), "{name}");
    }
}

#[tokio::test]
async fn a_vendors_key_goes_to_no_other_server() {
    let server = Canned::playing(vec![ok()]);
    for name in ["openai/m", "compatible/m"] {
        let variables = [("EMENDO_MODEL", name), ("EMENDO_BASE_URL", &server.url), ("OPENAI_API_KEY", KEY)];
        ask(&*open_with(&variables).await.unwrap().provider, &history()).await.0.unwrap();
        assert!(!server.requests().last().unwrap().headers.contains("authorization"));
    }
    let found = |variables| model_for_key(&config(variables)).map(|(name, _)| name.to_string());
    assert_eq!(found(&[("OPENAI_API_KEY", KEY)]).unwrap(), "openai/gpt-5.2");
    assert_eq!(found(&[("OPENAI_API_KEY", KEY), ("OPENAI_BASE_URL", "https://relay.example/v1")]), None);
}

#[tokio::test]
async fn a_stored_key_is_sent_to_its_own_server_alone() {
    keyring_core::set_default_store(keyring_core::mock::Store::new().unwrap());
    let home = tempfile::tempdir().unwrap();
    let at = |model, server: &Canned| {
        let home = home.path().to_str().unwrap();
        let variables = [("EMENDO_HOME", home), ("EMENDO_MODEL", model), ("EMENDO_BASE_URL", &server.url)];
        Config::load_in(variables.into_iter().collect()).unwrap()
    };
    for (model, id) in [("compatible/m", "compatible"), ("ollama/m", "ollama")] {
        let [own, other] = [(); 2].map(|()| Canned::playing(vec![error(401, KEY)]));
        at(model, &own).set_key(id, KEY).unwrap();
        for (server, gets_key) in [(&own, true), (&other, false)] {
            let config = at(model, server);
            let model = open(&config, config.model.as_ref().unwrap(), Server::Configured).await.unwrap();
            let error = ask(&*model.provider, &history()).await.0.unwrap_err();
            assert!(error.remedy.contains(&format!("`emendo key {id}`")), "{error}");
            assert_eq!(error.cause.contains("[key]"), gets_key, "{error}");
            assert!(server.requests().iter().all(|request| request.headers.contains(KEY) == gets_key));
        }
    }

    let found = |variables: &[(&str, &str)]| {
        let config = Config::load_in(
            variables.iter().copied().chain([("EMENDO_HOME", home.path().to_str().unwrap())]).collect(),
        );
        config.as_ref().unwrap().set_key("anthropic", KEY).unwrap();
        model_for_key(&config.unwrap()).map(|(name, source)| format!("{} {source}", name.provider.as_str())).unwrap()
    };
    assert_eq!(found(&[]), "anthropic in the keychain");
    assert_eq!(found(&[("ZAI_API_KEY", KEY)]), "glm from ZAI_API_KEY");
}

#[tokio::test]
async fn incomplete_settings_name_what_is_missing() {
    for (variables, words) in [
        (&[("EMENDO_MODEL", "compatible/m")][..], "EMENDO_BASE_URL"),
        (&[("EMENDO_MODEL", "deepseek/m")], "DEEPSEEK_API_KEY is not set"),
        (&[("EMENDO_MODEL", "deepseek/m"), ("DEEPSEEK_API_KEY", "sk-\u{200b}1")], "Copy the key again"),
    ] {
        let error = open_with(variables).await.err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[tokio::test]
async fn ollama_is_told_the_window_and_never_to_cut() {
    let server = Canned::serving(&[
        ("/api/show", r#"{"model_info":{"general.architecture":"x","x.context_length":8192}}"#),
        ("/api/version", r#"{"version":"0.9.6"}"#),
        ("/api/chat", OLLAMA_DONE),
    ]);
    let model = model("ollama/m", &server).await;
    let (finish, notices) = ask(&*model.provider, &history()).await;
    assert_eq!((finish.unwrap(), model.context_window), (Finish::Stop, 8192));
    assert!(notices[0].contains("0.9.6 silently cuts"));
    let body = last_body(&server);
    assert_eq!((&body["truncate"], &body["shift"]), (&json!(false), &json!(false)));
    assert_eq!(body["options"], json!({"num_ctx": 8192, "num_predict": 9, "temperature": 0.5}));
    assert_eq!(body["messages"][2]["tool_calls"], json!([{"id": "1", "function": {"name": "read", "arguments": {}}}]));
    assert_eq!(body["messages"][3], json!({"role": "tool", "content": "no", "tool_name": "read", "tool_call_id": "1"}));
}

#[test]
fn loopback_is_recognised_in_every_spelling() {
    let local = |host| http::is_loopback(&format!("http://{host}:1").parse().unwrap());
    assert!(["LOCALHOST", "a.localhost", "127.1.2.3", "[::1]", "0.0.0.0"].into_iter().all(local));
    assert!(!["localhost.example", "notlocalhost", "192.0.2.1"].into_iter().any(local));
}
