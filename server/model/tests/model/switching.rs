//! Random conversations in which every wire takes turns: each request is valid, and extends that wire's last.

use crate::*;

/// What a request says, part by part, each with its role and without cache markers.
fn parts(body: &Value) -> Vec<(String, Value)> {
    let entries = ["messages", "input", "contents"].iter().find_map(|name| body[name].as_array()).unwrap();
    let mut parts = Vec::new();
    for entry in entries {
        let inner = entry["parts"].as_array().or(entry["content"].as_array().filter(|_| body["system"].is_array()));
        for mut part in inner.cloned().unwrap_or_else(|| vec![entry.clone()]) {
            part.as_object_mut().unwrap().remove("cache_control");
            parts.push((entry["role"].as_str().unwrap_or_default().into(), part));
        }
    }
    parts
}

/// Every value of a field with one of these names, at any depth.
fn all<'a>(value: &'a Value, names: &[&str]) -> Vec<&'a Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| all(item, names)).collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, field)| if names.contains(&&**name) { vec![field] } else { all(field, names) })
            .collect(),
        _ => Vec::new(),
    }
}

fn assert_valid(wire: &str, body: &Value) {
    let blank = |text: &&Value| text.as_str().is_some_and(|text| text.trim().is_empty());
    assert!(!all(body, &["text", "output"]).iter().any(blank), "{body}");
    assert!(all(body, &["cache_control"]).len() <= 4);
    let is_plain =
        |text: &Value| text.as_str().unwrap().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    assert!(all(body, &["name"]).into_iter().all(is_plain), "{body}");
    let answered = all(body, &["tool_call_id", "tool_use_id", "call_id"]);
    assert!(answered.iter().all(|id| id.as_str().unwrap().len() <= 40 && (wire == "chat" || is_plain(id))), "{body}");
    match wire {
        "messages" => {
            let turns = body["messages"].as_array().unwrap();
            assert!(turns.iter().zip(["user", "assistant"].iter().cycle()).all(|(turn, role)| turn["role"] == *role));
            for pair in turns.windows(2) {
                let (asked, next) = (all(&pair[0], &["id"]), pair[1]["content"].as_array().unwrap());
                assert_eq!(asked, next.iter().map_while(|block| block.get("tool_use_id")).collect::<Vec<_>>());
            }
        }
        "gemini" => {
            for pair in body["contents"].as_array().unwrap().windows(2) {
                let calls = all(&pair[0], &["functionCall"]).len();
                assert_eq!(calls, all(&pair[1], &["functionResponse"]).len());
                assert!(calls == 0 || pair[1]["parts"].as_array().unwrap().len() == calls);
                assert_eq!(all(&pair[0], &["thoughtSignature"]).len(), calls.min(1));
            }
        }
        "responses" => assert!(answered.chunks(2).all(|pair| pair[0] == pair[1])),
        _ => assert_eq!(all(body, &["id"]), answered),
    }
}

#[tokio::test]
async fn any_history_is_valid_on_any_wire_and_is_only_ever_extended() {
    let mut models = Vec::new();
    for wire in WIRES {
        let server = Canned::chatting(vec![response(200, "", &replies::calling(wire))]);
        models.push((wire, speaking(wire, &server, "").await, server));
    }
    for seed in 0..6 {
        let (mut random, mut messages) = (fastrand::Rng::with_seed(seed), Vec::new());
        let (mut last, mut own_seals) = ([(); 5].map(|()| Vec::new()), [0; 5]);
        for round in 0..14 {
            let odd = ToolCall {
                id: format!("{round}|{}", "长".repeat(20)),
                name: "no such.tool".into(),
                arguments: "[".into(),
            };
            let result = Message::Tool { call_id: odd.id.clone(), name: odd.name.clone(), text: String::new() };
            messages.extend(match random.u8(..5) {
                0 => vec![Message::user("go"), Message::user(" ")],
                1 => vec![
                    Message::assistant("\n", Vec::new()),
                    Message::User { text: String::new(), images: vec![picture()] },
                ],
                2 => vec![Message::assistant("a", Vec::new()), Message::assistant(" ", vec![odd]), result],
                3 if round > 0 => Vec::new(),
                _ => vec![Message::user("继续")],
            });
            let at = random.usize(..models.len());
            let (wire, model, server) = &models[at];
            let heard = ask(model, &messages).await;
            let body = last_body(server);
            assert_valid(wire, &body);
            assert_eq!(body.to_string().matches(SEAL).count(), own_seals[at], "{wire}, seed {seed}");
            assert!(parts(&body).starts_with(&last[at]), "{wire}, seed {seed}");
            last[at] = parts(&body);
            own_seals[at] += usize::from(heard.seal.is_some());
            messages.extend(heard.messages());
        }
    }
}

#[tokio::test]
async fn a_seal_that_the_server_refuses_stays_out_and_later_ones_go_back() {
    for (wire, complaint) in [
        ("messages", "Invalid `signature` in `thinking` block. The block is bound to a different conversation"),
        ("responses", "The encrypted content for item rs could not be verified"),
        ("gemini", "Corrupted thought signature"),
    ] {
        let calling = |seal| response(200, "", &replies::calling(wire).replace(SEAL, seal));
        let server = Canned::chatting(vec![calling("OLD"), error(400, complaint), calling("NEW"), ok(wire)]);
        let (model, mut messages) = (speaking(wire, &server, "").await, vec![Message::user("go")]);
        for _ in 0..3 {
            messages.extend(ask(&model, &messages).await.messages());
        }
        let seals: Vec<_> =
            server.chats().iter().map(|sent| (sent.body.contains("OLD"), sent.body.contains("NEW"))).collect();
        assert_eq!(seals, [(false, false), (true, false), (false, false), (false, true)], "{wire}");
    }
}
