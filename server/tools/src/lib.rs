//! The tools that a model can call, and their permissions.

mod append;
mod command;
mod context;
mod edit;
mod environment;
mod files;
mod grep;
mod partial;
mod process;
mod read;
mod registry;
mod replace;
mod report;
mod script;
mod search;
mod seen;
mod shell;
mod web;
mod write;

use std::any::Any;
use std::ops::Range;
use std::path::Path;

use emendo_permissions::Denied;
use serde_json::Value;

pub use context::{Context, Shared};
pub use partial::PartialArguments;
pub use registry::{Called, Preview, Registry};
pub use report::clip;
pub use seen::{Seen, Sight};

/// How a tool is offered to the model and shown to the user.
pub struct Info {
    pub name: &'static str,
    pub description: &'static str,
    /// Each parameter's name, JSON type and description. A name that ends in `?` is optional.
    pub parameters: &'static [(&'static str, &'static str, &'static str)],
    pub group: &'static str,
    /// Begins the live label: "Reading".
    pub verb: &'static str,
    /// Only agent mode runs it. Other tools that could change something are held back by the permissions.
    pub writes: bool,
}

#[async_trait::async_trait]
pub trait Tool: Send + Sync {
    /// The first parameter is what a call is said to be about.
    fn info(&self) -> &'static Info;

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError>;

    /// The parameter whose text is shown in the file as it streams in.
    fn previewed(&self) -> Option<&'static str> {
        None
    }

    /// What that text will replace, once enough has arrived to tell.
    fn preview_range(&self, _arguments: &PartialArguments, _path: &Path, _text: &str) -> Option<Range<usize>> {
        None
    }
}

#[derive(Debug, Default)]
pub struct Output {
    /// For the model.
    pub text: String,
    /// For the user.
    pub diff: Option<String>,
    /// Goes after the call's label: "exit status 3".
    pub remark: Option<String>,
}

#[derive(Debug)]
pub enum ToolError {
    /// Tells the model what went wrong and what to do about it.
    Failed(String),
    Cancelled,
    /// Cancelled part-way, with an account of what was done.
    Interrupted(Output),
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl<E: std::error::Error + 'static> From<E> for ToolError {
    fn from(error: E) -> Self {
        match (&error as &dyn Any).downcast_ref() {
            Some(Denied::Cancelled) => Self::Cancelled,
            _ => Self::Failed(error.to_string()),
        }
    }
}

fn fail<T>(message: impl Into<String>) -> Result<T, ToolError> {
    Err(ToolError::Failed(message.into()))
}

fn parse<T: serde::de::DeserializeOwned>(arguments: Value) -> Result<T, ToolError> {
    serde_json::from_value(arguments).or_else(|error| fail(format!("Wrong arguments: {error}.")))
}
