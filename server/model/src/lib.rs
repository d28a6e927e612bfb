//! Model providers in, one stream of events out.
//!
//! A provider's module holds its wire: how to spell a request and how to read a reply. What all
//! wires share is apart: `endpoint` sends and retries, `reply` and its helpers mend what comes back.

mod calls;
mod compatible;
mod dialect;
mod endpoint;
mod error;
pub mod http;
mod lines;
mod markup;
mod ollama;
mod reply;
mod request;
#[cfg(test)]
mod tests;
mod vendor;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

pub use compatible::Compatible;
pub use error::{ErrorKind, ModelError};
pub use ollama::Ollama;
pub use vendor::{UNKNOWN_WINDOW, model_for_key, open};

/// One entry of a conversation. Stored in the database, so its names must not change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User {
        text: String,
    },
    Assistant {
        text: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        reasoning: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        calls: Vec<ToolCall>,
    },
    Tool {
        call_id: String,
        name: String,
        text: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, so they may be cut off or invalid.
    pub arguments: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema.
    pub parameters: serde_json::Value,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Prompt<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
    /// A wish, left out for models that refuse it.
    pub temperature: Option<f32>,
    pub max_output_tokens: Option<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Delta {
    Text(String),
    Reasoning(String),
    /// The id is not empty, and is unique in the conversation.
    CallStart {
        id: String,
        name: String,
    },
    /// `index` counts the reply's `CallStart`s from 0. A whole call with no arguments gets `{}`.
    CallArguments {
        index: usize,
        text: String,
    },
    /// The last delta of a reply, with zeros if unreported. A failed one has it only if reported.
    Usage(emendo_protocol::Usage),
    /// For the user, and no part of the reply.
    Notice(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    Stop,
    Length,
    Filtered,
}

#[async_trait]
pub trait Provider: Send + Sync {
    /// Streams one reply. Dropping the future cancels it.
    ///
    /// Await it in a spawned task: under a threaded runtime's `block_on`, every delta costs a thread switch.
    async fn stream(&self, prompt: &Prompt<'_>, on: &mut (dyn FnMut(Delta) + Send)) -> Result<Finish, ModelError>;

    /// False once the server has said that the model cannot call tools.
    fn calls_tools(&self) -> bool {
        true
    }
}

pub struct Model {
    /// `provider/model`.
    pub name: String,
    pub context_window: u32,
    pub provider: Box<dyn Provider>,
}
