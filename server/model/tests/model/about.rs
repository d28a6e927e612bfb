//! What is found out about a model, and what it costs.

use std::time::Duration;

use emendo_config::ProviderName;

use crate::*;

const OLLAMA: &[(&str, &str)] = &[
    ("/v1/models", r#"{"data":[{"id":"m:latest","owned_by":"me"}]}"#),
    (
        "/api/show",
        r#"{"capabilities":["completion","tools"],"model_info":{"general.architecture":"x","x.context_length":8192,"general.parameter_count":3075098624}}"#,
    ),
    ("/api/version", r#"{"version":"0.9.6"}"#),
    ("/api/chat", r#"{"message":{"content":"ok"},"done":true}"#),
];
const LLAMA_CPP: &[(&str, &str)] = &[(
    "/v1/models",
    r#"{"models":[{"name":"a","capabilities":["completion","multimodal"]}],"data":[{"id":"a","meta":{"n_ctx":4096,"n_params":30000000000}}]}"#,
)];
const LM_STUDIO: &[(&str, &str)] = &[
    ("/v1/models", r#"{"data":[{"id":"m","owned_by":"organization_owner"}]}"#),
    (
        "/api/v1/models",
        r#"{"models":[{"key":"m","params_string":"7B","capabilities":{"vision":false},"loaded_instances":[{"config":{"context_length":2048}}]}]}"#,
    ),
];
const RELAY: &[(&str, &str)] =
    &[("/v1/models", r#"{"data":[{"id":"m","context_length":64000,"supported_parameters":["temperature"]}]}"#)];

#[tokio::test]
async fn settings_come_before_the_server_and_that_before_the_name() {
    // The window, and whether it is small, sees and is local.
    for (name, pages, settings, expected) in [
        ("compatible/m", &[][..], "", (128_000, false, true, true)),
        ("compatible/m", &[], "[agent]\nvision_model = 'openai/o3'", (128_000, false, false, true)),
        ("compatible/qwen2.5-coder-7b", &[], "", (128_000, true, false, true)),
        ("compatible/qwen3-30b-a3b", &[], "", (128_000, false, true, true)),
        ("compatible/m-3b", &[], "models.m-3b = { small = false, local = false }", (128_000, false, true, false)),
        ("compatible/claude-sonnet-5", &[], "", (1_000_000, false, true, false)),
        ("openai/gpt-5.2", &[], "", (272_000, false, true, false)),
        ("ollama/m", OLLAMA, "", (8192, true, false, true)),
        ("ollama/m", OLLAMA, "context_window = 512\nimages = true", (512, true, true, true)),
        ("compatible/gpt-4-3b", LLAMA_CPP, "", (4096, false, true, true)),
        ("compatible/m", LM_STUDIO, "", (2048, true, false, true)),
        ("openrouter/m", RELAY, "", (64_000, true, true, false)),
    ] {
        let model = model(name, &Canned::serving(pages), settings).await;
        assert_eq!(
            (model.context_window, model.is_small, model.sees_images, model.is_local),
            expected,
            "{name} {settings}"
        );
    }
}

#[tokio::test]
async fn an_ollama_is_found_out_under_any_name_and_told_never_to_cut() {
    for (name, settings) in [("ollama/m", ""), ("compatible/m", ""), ("openai/m", "context_window = 8192")] {
        let server = Canned::serving(OLLAMA);
        let model = model(name, &server, settings).await;
        let heard =
            ask_for(&model, Prompt { messages: &history(), effort: Some(Effort::High), ..Prompt::default() }).await;
        assert!(heard.text == "ok" && heard.notices[0].contains("0.9.6 silently cuts"), "{name}");
        let body = last_body(&server);
        let sent = ["/truncate", "/shift", "/options/num_ctx", "/think"].map(|field| body.pointer(field).cloned());
        assert_eq!(json!(sent), json!([false, false, 8192, null]));
    }
}

#[tokio::test]
async fn a_cost_is_from_the_settings_the_server_or_the_catalogue() {
    let prices = "prices = { input = 10, output = 50, cache_read = 1, cache_write = 20 }";
    let billed =
        || response(200, "", &replies::saying("chat").replace("\"prompt_tokens\"", "\"cost\":0.5,\"prompt_tokens\""));
    let uncounted = || response(200, "", "data: [DONE]\n\n");
    for (name, settings, answer, microdollars) in [
        ("box/m", prices, billed(), Some(1_000 + 600 + 6_000 + 5_000)),
        ("openai/m", prices, ok("responses"), Some(12_600)),
        ("box/m", "prices = { input = 10, output = 50 }", ok("chat"), Some(15_000)),
        ("box/m", prices, uncounted(), None),
        ("openrouter/a/b", "", billed(), Some(500_000)),
        ("anthropic/claude-haiku-4-5", "", ok("messages"), Some(100 + 60 + 375 + 500)),
        ("box/m", "", uncounted(), Some(0)),
        ("box/m", "local = false", ok("chat"), None),
        ("box/claude-haiku-4-5", "", ok("chat"), None),
    ] {
        let heard = ask(&model(name, &Canned::chatting(vec![answer]), settings).await, &history()).await;
        assert_eq!(heard.usage.cost.map(|cost| (cost * 1e6).round() as u32), microdollars, "{name} {settings}");
    }
}

#[test]
fn the_catalogue_knows_the_vendors_default_models() {
    let config = config("", &[]);
    for provider in [ProviderName::Anthropic, ProviderName::OpenAi, ProviderName::DeepSeek, ProviderName::Glm] {
        let name = format!("{}/{}", provider.as_str(), default_model(&provider).unwrap()).parse().unwrap();
        let Summary { window, prices, .. } =
            summary(&config, &name, &provider.default_url().unwrap(), &Facts::default());
        assert!(
            window > Some(UNKNOWN_WINDOW) && prices.is_some_and(|(input, output)| 0.0 < input && input < output),
            "{name}"
        );
    }
}

#[tokio::test]
async fn every_page_of_a_list_is_read_once() {
    let server = Canned::serving(&[
        ("/v1/models?limit=1000", r#"{"data":[{"id":"a","max_input_tokens":5}],"has_more":true,"last_id":"a&"}"#),
        ("/v1/models?limit=1000&after_id=a%26", r#"{"data":[{"id":"b"}],"has_more":false,"last_id":"b"}"#),
        ("/v1/models?pageSize=1000", r#"{"models":[{"name":"models/a","inputTokenLimit":5}],"nextPageToken":"t"}"#),
        (
            "/v1/models?pageSize=1000&pageToken=t",
            r#"{"models":[{"name":"models/b"},{"name":"models/c","supportedGenerationMethods":["predict"]}]}"#,
        ),
        (
            "/v1/models",
            r#"{"data":[{"id":"a","max_model_len":5},{"id":"b"},{"id":"tts-1"}],"has_more":true,"last_id":"b"}"#,
        ),
        ("/v1/models?after=b", r#"{"data":[{"id":"a"},{"id":"b"}],"has_more":true,"last_id":"b"}"#),
    ]);
    for provider in [ProviderName::Anthropic, ProviderName::Gemini, ProviderName::OpenAi] {
        let config = config(&format!("providers.{}.base_url = '{}/v1'", provider.as_str(), server.url), &[]);
        let offers = list(&config, &provider, &Server::Configured, Duration::from_secs(60)).await.unwrap();
        let found: Vec<_> = offers.iter().map(|offer| (&*offer.model, offer.facts.window)).collect();
        assert_eq!(found, [("a", Some(5)), ("b", None)], "{provider:?}");
    }
}

#[test]
fn near_addresses_are_recognised_in_every_spelling() {
    let base = |host| format!("http://{host}:1").parse().unwrap();
    let place = |host| (http::is_loopback(&base(host)), http::is_nearby(&base(host)));
    for (hosts, expected) in [
        (&["LOCALHOST", "a.localhost", "127.1.2.3", "[::1]", "0.0.0.0"][..], (true, true)),
        (&["notlocalhost", "192.168.1.2", "100.100.0.1", "[fd00::1]", "gpu.local"], (false, true)),
        (&["localhost.example", "192.0.2.1", "100.128.0.1"], (false, false)),
    ] {
        hosts.iter().for_each(|host| assert_eq!(place(host), expected, "{host}"));
    }
}
