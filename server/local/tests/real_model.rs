//! Really installs Ollama and a tiny model, in a cache, and talks to it over both wires.

use std::env;
use std::path::PathBuf;

use emendo_config::Config;
use emendo_local::{SetupOptions, SetupUi, connect, setup};
use emendo_model::{Compatible, Delta, ErrorKind, Finish, Message, ModelError, Prompt, Provider, ToolSpec};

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

/// Only the local model, whatever keys and choices the environment holds.
fn config() -> Config {
    let default = || env::home_dir().unwrap().join(".cache/emendo-test");
    let home = env::var_os("EMENDO_TEST_CACHE").map_or_else(default, PathBuf::from).join("model-home");
    let inherited = env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("EMENDO_"));
    let own = [("EMENDO_HOME".into(), home.into()), ("EMENDO_MODEL".into(), format!("local/{NAME}").into())];
    let mut config = Config::load_in(inherited.chain(own).collect()).unwrap();
    config.local.threads = Some(1.try_into().unwrap());
    config
}

async fn ask(provider: &dyn Provider, text: &str, limit: u32) -> Result<(Finish, Vec<Delta>), ModelError> {
    let tools = [ToolSpec { name: "read", description: "Reads", parameters: serde_json::json!({"type": "object"}) }];
    let messages = [Message::user(text)];
    let prompt = Prompt {
        system: "",
        tools: &tools,
        messages: &messages,
        temperature: Some(0.0),
        max_output_tokens: Some(limit),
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
    assert!(matches!(&deltas[0], Delta::Notice(text) if text.contains("cannot call tools")), "{deltas:?}");
    assert!(matches!(deltas.last(), Some(Delta::Usage(usage)) if usage.input_tokens > 0 && usage.output_tokens > 0));
}

#[tokio::test]
async fn setup_gives_a_model_that_streams_over_both_wires() {
    let options = SetupOptions { model: Some("HuggingFaceTB/SmolLM2-135M-Instruct".into()), gguf: None };
    let mut ui = Consent::default();
    assert_eq!(setup(&config(), options, &mut ui).await.unwrap(), format!("local/{NAME}"));
    assert!(ui.questions <= 1);
    let config = config();
    assert_eq!(config.local.model.as_deref(), Some(NAME));
    assert!(!config.paths.data_dir.join("local/downloads").exists());

    let first = connect(&config, &drop).await.unwrap();
    let second = connect(&config, &drop).await.unwrap();
    assert_eq!(first.managed_url(), second.managed_url(), "one server is shared");
    drop(first);
    assert_eq!(second.model.context_window, 8192);
    assert_answers(&*second.model.provider).await;
    let too_long = ask(&*second.model.provider, &"word ".repeat(9000), 1).await.unwrap_err();
    assert_eq!(too_long.kind, ErrorKind::Overflow, "{too_long}");
    assert_answers(&Compatible::new(&second.managed_url().unwrap().join("/v1"), NAME, None).unwrap()).await;
}
