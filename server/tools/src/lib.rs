//! The tools that a model can call, and their permissions.

mod addons;
mod analyse;
mod append;
mod command;
mod context;
mod data;
mod delegate;
mod edit;
mod editor;
mod endings;
mod environment;
mod explore;
mod fault;
mod files;
mod find;
mod grep;
mod outline;
mod partial;
mod process;
mod publish;
mod read;
mod recall;
mod registry;
mod replace;
mod report;
mod script;
mod search;
mod seen;
mod shell;
mod todo;
mod web;
mod write;

use std::ops::Range;
use std::path::Path;

use emendo_locale::Phrase;
use serde_json::Value;

pub use addons::{Addons, Offer};
pub use context::{Changed, Context, Session, Shared};
pub use data::document::{MARKDOWN, is_image};
pub use delegate::Delegated;
pub use editor::{Diagnosis, Flaw};
pub use endings::by_lines;
pub use fault::{Fault, ToolError, fail, fail_as};
pub use partial::PartialArguments;
pub use registry::{Called, Preview, Registry};
pub use report::clip;
pub use seen::{Seen, Sight};

/// How a tool is offered to the model and shown to the user.
pub struct Info {
    pub name: &'static str,
    pub description: &'static str,
    /// Each parameter's name, JSON type or whole schema, and description. A name that ends in `?` is optional.
    pub parameters: &'static [(&'static str, &'static str, &'static str)],
    pub group: Group,
    /// Begins the live label: "Reading".
    pub verb: Phrase,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// No call of it changes anything.
    Reads,
    /// A call may change something, and the permissions hold it back if it must not.
    Varies,
    /// Only agent mode runs it.
    Writes,
}

/// What a turn's summary counts a call under.
#[derive(Clone, Copy)]
pub enum Group {
    Read,
    Write,
    Search,
    Shell,
    Web,
    Tasks,
    Tools,
}

/// Which neighbours in a reply a call can run beside.
#[derive(Clone, Copy, PartialEq)]
pub enum Company {
    Alone,
    Readers,
    Tasks,
}

impl Group {
    fn name(self) -> Phrase {
        match self {
            Self::Read => Phrase("Read", "读取"),
            Self::Write => Phrase("Write", "写入"),
            Self::Search => Phrase("Search", "搜索"),
            Self::Shell => Phrase("Shell", "命令"),
            Self::Web => Phrase("Web", "网页"),
            Self::Tasks => Phrase("Tasks", "任务"),
            Self::Tools => Phrase("Tools", "工具"),
        }
    }
}

#[async_trait::async_trait]
pub trait Tool: Send + Sync {
    /// The first parameter is what a call is said to be about.
    fn info(&self) -> &'static Info;

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError>;

    /// Whether this call changes nothing, so that it can run beside others like it.
    fn only_reads(&self, _arguments: &Value, _context: &Context) -> bool {
        self.info().reach == Reach::Reads
    }

    fn company(&self, arguments: &Value, context: &Context) -> Company {
        if self.only_reads(arguments, context) { Company::Readers } else { Company::Alone }
    }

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
    /// For the user in place of `text`, where that is only advice for the model.
    pub shown: Option<String>,
    /// For the user.
    pub diff: Option<String>,
    /// Goes after the call's label: "exit status 3".
    pub remark: Option<String>,
    /// What went wrong, if anything did. A command that fails has run, so its call is still done.
    pub fault: Option<Fault>,
    /// For a model that can see, in base64.
    pub images: Vec<String>,
    /// From plugins, for the user.
    pub cards: Vec<emendo_protocol::Card>,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

pub fn parse<T: serde::de::DeserializeOwned>(arguments: Value) -> Result<T, ToolError> {
    serde_json::from_value(arguments).or_else(|error| fail_as(Fault::Arguments, format!("Wrong arguments: {error}.")))
}

/// If this process was started to convert or make a document, query or calculate, does that and exits.
pub fn work_if_asked() {
    emendo_process::work_if_asked::<emendo_documents::Conversion>();
    emendo_process::work_if_asked::<emendo_data::Query>();
    emendo_process::work_if_asked::<emendo_data::Calculation>();
    emendo_process::work_if_asked::<emendo_publish::worker::Job>();
}

/// Models fill the arguments that they do not need with nothing.
fn given(argument: Option<String>) -> Option<String> {
    argument.filter(|text| !text.trim().is_empty())
}
