//! How each wire spells a request.

use crate::*;

/// The second request of a conversation that starts with an image and the wire's reply with a call.
async fn second_request(wire: &str) -> (Value, canned::Request) {
    let server = Canned::chatting(vec![response(200, "", &replies::calling(wire)), ok(wire)]);
    let model = speaking(wire, &server, "local = false\ntemperature = 0.2\ntop_p = 0.9\nmax_output_tokens = 99").await;
    let mut messages = vec![Message::User { text: "go".into(), images: vec![picture()] }];
    let heard = ask(&model, &messages).await;
    assert_eq!((&*heard.reasoning, &*heard.text, &*heard.calls[0].arguments), ("hm", "Look.", ARGUMENTS));
    assert_eq!((heard.usage.input_tokens, heard.usage.output_tokens), (1000, 100));
    messages.extend(heard.messages());
    assert_eq!(ask(&model, &messages).await.text, "ok");
    let [first, second] = &server.chats()[..] else { panic!("expected two requests") };
    assert_eq!(first.connection, second.connection);
    assert!(second.body.replace('\\', "").contains(ARGUMENTS), "{}", second.body);
    (last_body(&server), second.clone())
}

fn function_tools() -> Value {
    json!([{"type": "function", "function": {"name": "read", "description": "d", "parameters": {"type": "object"}}}])
}

#[tokio::test]
async fn chat() {
    let (body, request) = second_request("chat").await;
    assert!(
        request.path == "/v1/chat/completions" && request.headers.contains(&format!("authorization: bearer {KEY}"))
    );
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,UElY"}});
    let call =
        json!({"type": "function", "id": "functions.read:0", "function": {"name": "read", "arguments": ARGUMENTS}});
    let details = json!([{"type": "reasoning.text", "index": 0, "text": "hm", "signature": SEAL}]);
    let expected = json!({
        "model": "chat", "stream": true, "stream_options": {"include_usage": true},
        "temperature": 0.2, "top_p": 0.9, "max_tokens": 99, "tools": function_tools(),
        "messages": [
            {"role": "system", "content": "s"},
            {"role": "user", "content": [image, {"type": "text", "text": "go"}]},
            {"role": "assistant", "content": "Look.", "reasoning_details": details, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "functions.read:0", "content": "found"},
        ],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn responses() {
    let (body, request) = second_request("responses").await;
    assert_eq!(request.path, "/v1/responses");
    assert_eq!(body["prompt_cache_key"].as_str().map(str::len), Some(16));
    let image = json!({"type": "input_image", "image_url": "data:image/png;base64,UElY", "detail": "auto"});
    let said = json!([{"type": "output_text", "text": "Look.", "annotations": []}]);
    let expected = json!({
        "model": "responses", "stream": true, "store": false, "instructions": "s", "include": ["reasoning.encrypted_content"],
        "temperature": 0.2, "top_p": 0.9, "max_output_tokens": 99, "prompt_cache_key": body["prompt_cache_key"],
        "tools": [{"type": "function", "name": "read", "description": "d", "parameters": {"type": "object"}, "strict": false}],
        "input": [
            {"type": "message", "role": "user", "content": [image, {"type": "input_text", "text": "go"}]},
            {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": SEAL},
            {"type": "message", "role": "assistant", "id": "msg", "phase": "commentary", "content": said},
            {"type": "function_call", "id": "fc", "call_id": "c", "name": "read", "arguments": ARGUMENTS},
            {"type": "function_call_output", "call_id": "c", "output": "found"},
        ],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn messages() {
    let (body, request) = second_request("messages").await;
    assert_eq!(request.path, "/v1/messages");
    assert!(
        request.headers.contains(&format!("x-api-key: {KEY}")) && request.headers.contains("anthropic-version: 2023")
    );
    let marker = json!({"type": "ephemeral"});
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "UElY"}});
    let expected = json!({
        "model": "messages", "stream": true, "temperature": 0.2, "top_p": 0.9, "max_tokens": 99,
        "system": [{"type": "text", "text": "s", "cache_control": marker}],
        "tools": [{"name": "read", "description": "d", "input_schema": {"type": "object"}}],
        "messages": [
            {"role": "user", "content": [image, {"type": "text", "text": "go", "cache_control": marker}]},
            {"role": "assistant", "content": [
                {"type": "thinking", "thinking": "hm", "signature": SEAL},
                {"type": "text", "text": "Look."},
                {"type": "redacted_thinking", "data": "hidden"},
                {"type": "tool_use", "id": "c", "name": "read", "input": {"path": "a.py", "limit": 9}},
            ]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "found", "cache_control": marker}]},
        ],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn gemini() {
    let (body, request) = second_request("gemini").await;
    assert_eq!(request.path, "/v1/models/gemini:streamGenerateContent?alt=sse");
    assert!(request.headers.contains(&format!("x-goog-api-key: {KEY}")));
    let call =
        json!({"functionCall": {"name": "read", "args": {"path": "a.py", "limit": 9}}, "thoughtSignature": SEAL});
    let expected = json!({
        "systemInstruction": {"parts": [{"text": "s"}]},
        "generationConfig": {"temperature": 0.2, "topP": 0.9, "maxOutputTokens": 99, "thinkingConfig": {"includeThoughts": true}},
        "tools": [{"functionDeclarations": [{"name": "read", "description": "d", "parametersJsonSchema": {"type": "object"}}]}],
        "contents": [
            {"role": "user", "parts": [{"inlineData": {"mimeType": "image/png", "data": "UElY"}}, {"text": "go"}]},
            {"role": "model", "parts": [{"text": "Look."}, call]},
            {"role": "user", "parts": [{"functionResponse": {"name": "read", "response": {"output": "found"}}}]},
        ],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn ollama() {
    let (body, request) = second_request("ollama").await;
    assert_eq!(request.path, "/api/chat");
    let call = json!({"id": "call_0", "function": {"name": "read", "arguments": {"path": "a.py", "limit": 9}}});
    let expected = json!({
        "model": "ollama", "truncate": false, "shift": false, "tools": function_tools(),
        "options": {"num_ctx": 32768, "num_predict": 99, "temperature": 0.2, "top_p": 0.9},
        "messages": [
            {"role": "system", "content": "s"},
            {"role": "user", "content": "go", "images": ["UElY"]},
            {"role": "assistant", "content": "Look.", "thinking": "hm", "tool_calls": [call]},
            {"role": "tool", "content": "found", "tool_name": "read", "tool_call_id": "call_0"},
        ],
    });
    assert_eq!(body, expected);
}

/// The request that a model gets, whatever becomes of it.
async fn sent(name: &str, settings: &str, prompt: Prompt<'_>) -> canned::Request {
    let server = Canned::chatting(vec![error(401, "no")]);
    ask_for(&model(name, &server, settings).await, prompt).await;
    server.chats().pop().unwrap()
}

#[tokio::test]
async fn effort_is_spelled_as_each_model_takes_it() {
    use Effort::*;
    let adaptive = json!({"type": "adaptive", "display": "summarized"});
    for (name, effort, pointer, value) in [
        ("openai/gpt-5.2", Some(High), "/reasoning", json!({"effort": "high", "summary": "auto"})),
        ("openai/gpt-5.2", Some(Off), "/reasoning/effort", json!("none")),
        ("openai/o3", Some(Off), "/reasoning/effort", json!("low")),
        ("openai/gpt-4.1", Some(High), "/reasoning", Value::Null),
        ("anthropic/claude-sonnet-5-5", None, "/thinking", adaptive),
        ("anthropic/claude-sonnet-5-5", Some(Off), "/output_config/effort", json!("low")),
        ("anthropic/claude-opus-4-8", Some(Off), "/thinking", json!({"type": "disabled"})),
        ("anthropic/claude-haiku-4-5", Some(Medium), "/thinking", json!({"type": "enabled", "budget_tokens": 8192})),
        ("gemini/gemini-3.5-flash", Some(High), "/generationConfig/thinkingConfig/thinkingLevel", json!("HIGH")),
        ("gemini/gemini-2.5-flash", Some(Off), "/generationConfig/thinkingConfig", json!({"thinkingBudget": 0})),
        ("deepseek/m", Some(Off), "/thinking", json!({"type": "disabled"})),
        ("deepseek/m", Some(Low), "/reasoning_effort", json!("low")),
        ("glm/glm-5.3", None, "/thinking", json!({"type": "enabled", "clear_thinking": false})),
        ("glm/glm-5.3", Some(Medium), "/reasoning_effort", json!("high")),
        ("openrouter/a/b", Some(Low), "/reasoning", json!({"effort": "low"})),
        ("compatible/m", Some(Off), "/chat_template_kwargs", json!({"enable_thinking": false})),
        ("compatible/m", None, "/chat_template_kwargs", Value::Null),
        ("ollama/m", Some(Off), "/think", json!(false)),
        ("ollama/gpt-oss:20b", Some(High), "/think", json!("high")),
    ] {
        let request = sent(name, "", Prompt { messages: &history()[..1], effort, ..Prompt::default() }).await;
        let body: Value = serde_json::from_str(&request.body).unwrap();
        assert_eq!(body.pointer(pointer).unwrap_or_default(), &value, "{name} {effort:?}");
    }
}

#[tokio::test]
async fn vendors_and_settings_shape_the_request() {
    let overrides =
        "top_p = 0.5\neffort = 'high'\nmodels.M = { top_p = 0.7, extra_body = { top_k = 4, stream_options.x = 1 } }";
    let waiver = json!("skip_thought_signature_validator");
    for (name, settings, pointer, value) in [
        ("azure/mine", "", "/max_completion_tokens", json!(9)),
        ("openai/o3", "effort = 'off'", "/max_output_tokens", json!(4105)),
        ("glm/m", "", "/tool_stream", json!(true)),
        ("glm/m", "", "/temperature", Value::Null),
        ("compatible/m", "", "/temperature", json!(0.2)),
        ("deepseek/m", "", "/messages/2/reasoning_content", json!("hm")),
        ("gemini/m", "", "/contents/1/parts/0/thoughtSignature", waiver.clone()),
        ("gemini/m", "wire = 'chat'", "/messages/2/tool_calls/0/extra_content/google/thought_signature", waiver),
        ("anthropic/m", "", "/tools/0/eager_input_streaming", json!(true)),
        ("openrouter/anthropic/claude-opus-5", "", "/messages/3/content/0/cache_control/type", json!("ephemeral")),
        ("box/m", overrides, "/top_p", json!(0.7)),
        ("box/m", overrides, "/reasoning_effort", json!("high")),
        ("box/m", overrides, "/stream_options", json!({"include_usage": true, "x": 1})),
        ("box/other", overrides, "/top_k", Value::Null),
        ("box/m", "tools = false", "/messages/3", json!({"role": "user", "content": "(Result of read)\nno"})),
    ] {
        let (temperature, max_output_tokens) = (Some(0.2), Some(9));
        let prompt =
            Prompt { messages: &history(), temperature, max_output_tokens, cache_key: "k", ..Prompt::default() };
        let body: Value = serde_json::from_str(&sent(name, settings, prompt).await.body).unwrap();
        assert_eq!(body.pointer(pointer).unwrap_or_default(), &value, "{name} {pointer}");
    }
    let alone = sent("anthropic/m", "", Prompt { messages: &history(), ..Prompt::default() }).await;
    assert!(!alone.body.contains("cache_control"));
}

#[tokio::test]
async fn the_address_and_the_name_choose_the_wire() {
    for (name, base, path, header) in [
        ("azure/mine", "/", "/openai/v1/chat/completions", "api-key"),
        ("azure/gpt-5.2", "/openai/v1/", "/openai/v1/responses", "api-key"),
        (
            "azure/gpt-5.2",
            "/openai/deployments/d?api-version=1",
            "/openai/deployments/d/chat/completions?api-version=1",
            "api-key",
        ),
        ("anthropic/m", "", "/v1/messages", "x-api-key"),
        ("deepseek/m", "/anthropic", "/anthropic/v1/messages", "x-api-key"),
        ("gemini/a?b", "", "/v1beta/models/a%3Fb:streamGenerateContent?alt=sse", "x-goog-api-key"),
        ("gemini/m", "/v1beta/openai", "/v1beta/openai/chat/completions", "authorization"),
        ("openai/m", "/v1/chat/completions", "/v1/chat/completions", "authorization"),
        ("compatible/m", "/x/responses", "/x/responses", "authorization"),
    ] {
        let server = Canned::chatting(vec![error(401, "no")]);
        let url = format!("{}{base}", server.url);
        let variables = [("EMENDO_MODEL", name), ("EMENDO_BASE_URL", &url), ("EMENDO_API_KEY", KEY)];
        ask(&open_with("", &variables).await.unwrap(), &history()).await;
        let request = server.chats().pop().unwrap();
        assert_eq!(request.path, path);
        assert!(request.headers.lines().any(|line| line.starts_with(header) && line.ends_with(KEY)), "{name}");
    }
}

#[tokio::test]
async fn geminis_signature_survives_its_compatible_wire() {
    let signed = json!({"google": {"thought_signature": SEAL}});
    let calls = json!([
        {"id": "", "function": {"name": "read", "arguments": "{\"a\":1}"}, "extra_content": signed},
        {"id": "", "function": {"name": "read", "arguments": "{\"a\":2}"}},
    ]);
    let reply = replies::events([json!({"choices": [{"delta": {"tool_calls": calls}, "finish_reason": "stop"}]})]);
    let server = Canned::chatting(vec![response(200, "", &reply)]);
    let model = model("gemini/m", &server, "wire = 'chat'").await;
    let replied = ask(&model, &history()[..1]).await.messages();
    ask(&model, &[&history()[..1], &replied].concat()).await;
    let calls = &last_body(&server)["messages"][2]["tool_calls"];
    assert_eq!(
        (&calls[0]["extra_content"], &calls[1]["extra_content"], &calls[1]["id"]),
        (&signed, &Value::Null, &json!("call_1"))
    );
}
