//! Models opened from real settings, against servers on loopback.

mod about;
mod audio;
#[path = "../canned/mod.rs"]
mod canned;
mod embeddings;
mod faults;
mod images;
#[cfg(target_os = "linux")]
mod network;
mod requests;
mod switching;

use std::fs;

use canned::replies::{self, ARGUMENTS, SEAL, WIRES};
use canned::{Canned, response};
use emendo_config::Config;
use emendo_model::*;
use emendo_protocol::Usage;
use serde_json::{Value, json};

const KEY: &str = "sk-very-secret";

fn ok(wire: &str) -> String {
    response(200, "", &replies::saying(wire))
}

fn error(status: u16, message: &str) -> String {
    response(status, "retry-after: 0\r\n", &json!({"error": {"message": message}}).to_string())
}

fn config(settings: &str, variables: &[(&str, &str)]) -> Config {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("config.toml"), settings).unwrap();
    Config::load_in(variables.iter().copied().chain([("EMENDO_HOME", home.path().to_str().unwrap())]).collect())
        .unwrap()
}

async fn open_with(settings: &str, variables: &[(&str, &str)]) -> Result<Model, ModelError> {
    let config = config(settings, variables);
    open(&config, config.model.as_ref().unwrap(), Server::Configured).await
}

/// `settings` go in the provider's table.
async fn model(name: &str, server: &Canned, settings: &str) -> Model {
    let table = format!("[providers.{}]\nbase_url = '{}/v1'\n{settings}", name.split('/').next().unwrap(), server.url);
    open_with(&table, &[("EMENDO_MODEL", name), ("EMENDO_API_KEY", KEY)]).await.unwrap()
}

/// A model that is named after its wire.
async fn speaking(wire: &str, server: &Canned, settings: &str) -> Model {
    model(&format!("box/{wire}"), server, &format!("wire = '{wire}'\n{settings}")).await
}

fn history() -> Vec<Message> {
    let calls = vec![ToolCall { id: "1".into(), name: "read".into(), arguments: r#"{"path":"cut"#.into() }];
    vec![
        Message::user("go"),
        Message::Assistant { text: String::new(), reasoning: "hm".into(), calls, seal: None },
        Message::Tool { call_id: "1".into(), name: "read".into(), text: "no".into() },
        Message::assistant("", Vec::new()),
    ]
}

/// A reply, put together as the agent does.
struct Heard {
    outcome: Result<Finish, ModelError>,
    text: String,
    reasoning: String,
    calls: Vec<ToolCall>,
    seal: Option<Seal>,
    usage: Usage,
    notices: Vec<String>,
    restarts: usize,
}

impl Heard {
    /// The reply, and a result for each of its calls.
    fn messages(self) -> Vec<Message> {
        self.outcome.unwrap();
        let result =
            |call: &ToolCall| Message::Tool { call_id: call.id.clone(), name: call.name.clone(), text: "found".into() };
        let results: Vec<_> = self.calls.iter().map(result).collect();
        let Heard { text, reasoning, calls, seal, .. } = self;
        [vec![Message::Assistant { text, reasoning, calls, seal }], results].concat()
    }
}

async fn ask(model: &Model, messages: &[Message]) -> Heard {
    ask_for(model, Prompt { messages, cache_key: "session", ..Prompt::default() }).await
}

async fn ask_for(model: &Model, prompt: Prompt<'_>) -> Heard {
    let tools = [ToolSpec { name: "read", description: "d", parameters: json!({"type": "object"}) }];
    let (mut text, mut reasoning, mut calls) = (String::new(), String::new(), Vec::<ToolCall>::new());
    let (mut seal, mut usage, mut notices, mut restarts) = (None, Usage::default(), Vec::new(), 0);
    let mut on = |delta| match delta {
        Delta::Text(more) => text += &more,
        Delta::Reasoning(more) => reasoning += &more,
        Delta::CallStart { id, name } => calls.push(ToolCall { id, name, arguments: String::new() }),
        Delta::CallArguments { index, text } => calls[index].arguments += &text,
        Delta::Seal(sealed) => seal = Some(sealed),
        Delta::Usage(counted) => usage = counted,
        Delta::Notice(notice) => notices.push(notice),
        Delta::Restart => (text, reasoning, calls, restarts) = (String::new(), String::new(), Vec::new(), restarts + 1),
    };
    let outcome = model.provider.stream(&Prompt { system: "s", tools: &tools, ..prompt }, &mut on).await;
    Heard { outcome, text, reasoning, calls, seal, usage, notices, restarts }
}

fn last_body(server: &Canned) -> Value {
    serde_json::from_str(&server.chats().last().unwrap().body).unwrap()
}

fn picture() -> Image {
    Image { media_type: "image/png".into(), data: "UElY".into() }
}
