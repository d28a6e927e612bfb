//! Really installs Ollama and a tiny model, in a cache, and talks to it.

use std::env;
use std::path::PathBuf;

use emendo_config::Config;
use emendo_local::{SetupOptions, SetupUi, connect, setup};
use emendo_model::{Delta, ErrorKind, Finish, Message, ModelError, Prompt, Provider, ToolSpec};

const NAME: &str = "smollm2-135m-instruct";

#[derive(Default)]
struct Consent {
    questions: usize,
}

impl SetupUi for Consent {
    fn confirm(&mut self, _: &str) -> bool {
        self.questions += 1;
        true
    }

    fn step(&mut self, text: &str) {
        eprintln!("{text}");
    }

    fn progress(&mut self, _: &str, done: u64, total: u64) {
        assert!(done <= total);
    }
}

/// Only the chosen model, whatever keys and choices the environment holds.
fn config(choice: &[(&str, &str)]) -> Config {
    let default = || env::home_dir().unwrap().join(".cache/emendo-test");
    let home = env::var_os("EMENDO_TEST_CACHE").map_or_else(default, PathBuf::from).join("model-home");
    let inherited = env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("EMENDO_"));
    let own =
        choice.iter().map(|(name, value)| (name.into(), value.into())).chain([("EMENDO_HOME".into(), home.into())]);
    let mut config = Config::load_in(inherited.chain(own).collect()).unwrap();
    config.local.threads = Some(1.try_into().unwrap());
    config
}

async fn ask(provider: &dyn Provider, text: &str, limit: u32) -> Result<(Finish, Vec<Delta>), ModelError> {
    let tools = [ToolSpec { name: "read", description: "Reads", parameters: serde_json::json!({"type": "object"}) }];
    let messages = [Message::user(text)];
    let prompt = Prompt {
        tools: &tools,
        messages: &messages,
        temperature: Some(0.0),
        max_output_tokens: Some(limit),
        ..Prompt::default()
    };
    let mut deltas = Vec::new();
    let finish = provider.stream(&prompt, &mut |delta| deltas.push(delta)).await?;
    Ok((finish, deltas))
}

async fn assert_answers(provider: &dyn Provider) {
    let (finish, deltas) = ask(provider, "What is the capital of France? Answer in one sentence.", 100).await.unwrap();
    let text = |delta: &Delta| if let Delta::Text(text) = delta { Some(text.clone()) } else { None };
    let pieces: Vec<String> = deltas.iter().filter_map(text).collect();
    assert!(pieces.len() > 2 && pieces.concat().contains("Paris") && !pieces.concat().contains("<|"), "{deltas:?}");
    assert_eq!(finish, Finish::Stop, "the stop token should end it: {deltas:?}");
    assert!(!provider.calls_tools());
    assert!(matches!(deltas.last(), Some(Delta::Usage(usage)) if usage.input_tokens > 0 && usage.output_tokens > 0));
    let too_long = ask(provider, &"word ".repeat(9000), 1).await.unwrap_err();
    assert_eq!(too_long.kind, ErrorKind::Overflow, "{too_long}");
}

#[tokio::test]
async fn setup_gives_a_model_that_streams_and_never_cuts_a_prompt() {
    let name = format!("local/{NAME}");
    let local = [("EMENDO_MODEL", name.as_str())];
    let options = SetupOptions { model: Some("HuggingFaceTB/SmolLM2-135M-Instruct".into()), gguf: None };
    let mut ui = Consent::default();
    assert_eq!(setup(&config(&local), options, &mut ui).await.unwrap(), name);
    assert!(ui.questions <= 1);
    let settings = config(&local);
    assert_eq!(settings.local.model.as_deref(), Some(NAME));
    assert!(!settings.paths.data_dir.join("local/downloads").exists());

    let first = connect(&settings, &drop).await.unwrap();
    let second = connect(&settings, &drop).await.unwrap();
    assert_eq!(first.managed_url(), second.managed_url(), "one server is shared");
    drop(first);
    assert_eq!((second.model.context_window, second.model.is_small), (8192, true));
    assert_answers(&*second.model.provider).await;

    // Ollama's Chat Completions would cut a long prompt, so it must be found out behind that address.
    let (name, url) = (format!("compatible/{NAME}"), second.managed_url().unwrap().join("/v1").to_string());
    let compatible = connect(&config(&[("EMENDO_MODEL", &name), ("EMENDO_BASE_URL", &url)]), &drop).await.unwrap();
    assert_answers(&*compatible.model.provider).await;
}
