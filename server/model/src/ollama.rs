//! Ollama's own wire. Unlike its Chat Completions one, it can set the context window and forbid cutting the prompt.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use emendo_config::{BaseUrl, Key};
use emendo_protocol::Usage;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::calls::Fragment;
use crate::dialect::Dialect;
use crate::endpoint::{Endpoint, LOCAL_STALL};
use crate::error::Failure;
use crate::reply::{Reader, Reply, unreadable};
use crate::request::{FunctionTool, to_json};
use crate::{Delta, Finish, Message, Model, ModelError, Prompt, Provider, http};

/// The window unless the user or the model's own settings give one. Ollama reserves memory for all of it.
const DEFAULT_WINDOW: u32 = 32_768;
const QUESTION_TIMEOUT: Duration = Duration::from_secs(3);
/// Earlier versions ignore `truncate` and `shift`.
const FIRST_SAFE_VERSION: [u32; 3] = [0, 12, 6];

pub struct Ollama {
    pub(crate) endpoint: Endpoint,
    model: String,
    window: u32,
    threads: Option<NonZeroU32>,
    version_checked: AtomicBool,
}

impl Ollama {
    pub fn new(base: &BaseUrl, model: &str, key: Option<Key>) -> Result<Ollama, ModelError> {
        let mut endpoint = Endpoint::new(base.without("/v1"), key, Dialect::COMMON)?;
        endpoint.stall = LOCAL_STALL;
        endpoint.if_not_found = format!("Install it with `ollama pull {model}`.");
        endpoint.if_unreachable = "Start Ollama with `ollama serve`, or correct its base URL.";
        Ok(Ollama {
            endpoint,
            model: model.into(),
            window: DEFAULT_WINDOW,
            threads: None,
            version_checked: false.into(),
        })
    }

    /// For the server that Emendo runs, which the user cannot reach with `ollama` commands.
    pub fn managed(base: &BaseUrl, model: &str, threads: Option<NonZeroU32>) -> Result<Ollama, ModelError> {
        let mut ollama = Ollama { threads, ..Ollama::new(base, model, None)? };
        ollama.endpoint.if_not_found = "Run `emendo setup` to install it.".into();
        ollama.endpoint.if_unreachable = "The local model has stopped. Try again, or run `emendo doctor`.";
        Ok(ollama)
    }

    /// The model called `name`. Unless `window` is given, the server is asked for it.
    pub async fn into_model(mut self, name: String, window: Option<NonZeroU32>) -> Model {
        self.window = match window {
            Some(window) => window.get(),
            None => self.described_window().await.unwrap_or(DEFAULT_WINDOW),
        };
        Model::new(name, self.window, Box::new(self))
    }

    async fn described_window(&self) -> Option<u32> {
        let request = self.endpoint.post("/api/show", to_json(&json!({"model": self.model})));
        let shown = http::ask(request, QUESTION_TIMEOUT).await?;
        let mut parameters = shown["parameters"].as_str().unwrap_or_default().lines();
        let set = parameters.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
        let info = &shown["model_info"];
        let trained =
            info["general.architecture"].as_str().and_then(|name| info[format!("{name}.context_length")].as_u64());
        set.unwrap_or(u64::from(DEFAULT_WINDOW)).min(trained.unwrap_or(u64::MAX)).try_into().ok()
    }

    async fn outdated_version(&self) -> Option<String> {
        let answer = http::ask(self.endpoint.get("/api/version"), QUESTION_TIMEOUT).await?;
        let version = answer["version"].as_str()?;
        let numbers: Vec<u32> = version.split(['.', '-']).map_while(|number| number.parse().ok()).collect();
        // A build from source calls itself 0.0.0.
        (numbers[..] > [0, 0, 0][..] && numbers[..] < FIRST_SAFE_VERSION[..]).then(|| version.into())
    }

    fn body(&self, prompt: &Prompt<'_>) -> Vec<u8> {
        to_json(&Request {
            model: &self.model,
            truncate: false,
            shift: false,
            options: Options {
                num_ctx: self.window,
                num_thread: self.threads,
                num_predict: prompt.max_output_tokens,
                temperature: prompt.temperature,
            },
            tools: prompt.function_tools(),
            messages: prompt.spell(|content| Entry::System { content }, entry),
        })
    }
}

#[async_trait]
impl Provider for Ollama {
    async fn stream(&self, prompt: &Prompt<'_>, on: &mut (dyn FnMut(Delta) + Send)) -> Result<Finish, ModelError> {
        if !self.version_checked.swap(true, Ordering::Relaxed)
            && let Some(version) = self.outdated_version().await
        {
            on(Delta::Notice(format!("Ollama {version} silently cuts a prompt that is too long. Please update it.")));
        }
        self.endpoint.stream::<Chunks>("/api/chat", prompt, |prompt, _| self.body(prompt), on).await
    }

    fn calls_tools(&self) -> bool {
        self.endpoint.dialect().tools
    }
}

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    /// With either of these on, Ollama silently drops the start of a long prompt.
    truncate: bool,
    shift: bool,
    options: Options,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<FunctionTool<'a>>,
    messages: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Options {
    num_ctx: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_thread: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_predict: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f32>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Entry<'a> {
    System { content: &'a str },
    User { content: &'a str },
    Assistant { content: &'a str, thinking: &'a str, tool_calls: Vec<Call> },
    Tool { content: &'a str, tool_name: &'a str, tool_call_id: &'a str },
}

#[derive(Serialize, Deserialize)]
struct Call {
    #[serde(default)]
    id: String,
    function: Function,
}

#[derive(Serialize, Deserialize)]
struct Function {
    name: String,
    arguments: Option<Box<RawValue>>,
}

fn entry(message: &Message) -> Entry<'_> {
    match message {
        Message::User { text, .. } => Entry::User { content: text },
        Message::Tool { call_id, name, text } => Entry::Tool { content: text, tool_name: name, tool_call_id: call_id },
        Message::Assistant { text, reasoning, calls, .. } => {
            let tool_calls = calls.iter().map(|call| Call {
                id: call.id.clone(),
                function: Function { name: call.name.clone(), arguments: Some(call.object().to_owned()) },
            });
            Entry::Assistant { content: text, thinking: reasoning, tool_calls: tool_calls.collect() }
        }
    }
}

/// Reads a reply, which is one JSON object a line.
#[derive(Default)]
pub(crate) struct Chunks;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    message: Content,
    done: bool,
    done_reason: String,
    prompt_eval_count: u32,
    eval_count: u32,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Content {
    content: Option<String>,
    thinking: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

impl Reader for Chunks {
    fn line(&mut self, line: &[u8], reply: &mut Reply<'_>) -> Result<(), Failure> {
        if reply.over || line.is_empty() {
            return Ok(());
        }
        let chunk: Chunk = serde_json::from_slice(line).map_err(|error| unreadable(&error))?;
        if let Some(error) = &chunk.error {
            return Err(Failure::of_event(error));
        }
        reply.reasoning(chunk.message.thinking);
        reply.text(chunk.message.content);
        for Call { id, function } in chunk.message.tool_calls.iter().flatten() {
            let arguments = function.arguments.as_deref().map_or("", RawValue::get);
            reply.whole_call(&Fragment { slot: None, id, name: &function.name, arguments });
        }
        if chunk.done {
            let (input_tokens, output_tokens) = (chunk.prompt_eval_count, chunk.eval_count);
            reply.usage = Some(Usage { input_tokens, output_tokens, ..Usage::default() });
            reply.finish = Some(if chunk.done_reason == "length" { Finish::Length } else { Finish::Stop });
            reply.over = true;
        }
        Ok(())
    }
}
