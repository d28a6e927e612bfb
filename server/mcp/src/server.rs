//! One server. It starts when it is first asked something, and again after it has ended.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emendo_config::Owner;
use emendo_locale::tr;
use emendo_process::Log;
use parking_lot::Mutex;
use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, GetPromptRequestParams, ReadResourceRequestParams, ServerCapabilities};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use crate::connection::{Connection, cause, needs_sign_in};
use crate::definition::{Definition, Place};
use crate::{Answer, Prompt, Resource, Result, Tool};

/// `npx` and `uvx` may download the server first.
const START_TIMEOUT: Duration = Duration::from_secs(60);
const QUICK: Duration = Duration::from_secs(5);
const MAX_PAGES: usize = 1000;

type Asked<T> = std::result::Result<T, ServiceError>;

pub struct Server {
    pub(crate) definition: Definition,
    link: Mutex<Link>,
    starting: tokio::sync::Mutex<()>,
}

enum Link {
    None,
    Open(Arc<Connection>),
    /// With how long the attempt took.
    Failed(String, Duration),
}

#[derive(PartialEq)]
pub enum State {
    Idle,
    Running,
    /// It could not be started or reached.
    Failed(String),
}

impl Server {
    pub(crate) fn new(definition: Definition) -> Server {
        Server { definition, link: Mutex::new(Link::None), starting: Default::default() }
    }

    pub fn name(&self) -> &str {
        &self.definition.name
    }

    pub fn owner(&self) -> &Owner {
        &self.definition.owner
    }

    /// What the user's choices for it are stored under.
    pub fn key(&self) -> String {
        self.definition.key()
    }

    /// `None` if an editor has passed it.
    pub fn file(&self) -> Option<&Path> {
        self.definition.file.as_deref()
    }

    /// Its command line or address.
    pub fn shown(&self) -> &str {
        &self.definition.shown
    }

    pub fn log(&self) -> &Log {
        &self.definition.log
    }

    /// The keys that it is given.
    pub fn secrets(&self) -> &[String] {
        &self.definition.secrets
    }

    /// Whether its own entry says so.
    pub fn is_disabled(&self) -> bool {
        self.definition.is_disabled
    }

    pub fn is_program(&self) -> bool {
        matches!(self.definition.place, Place::Local(_))
    }

    /// Whether it could change the workspace.
    pub fn is_on_this_machine(&self) -> bool {
        !matches!(&self.definition.place, Place::Remote(remote) if !emendo_model::http::is_loopback(&remote.url))
    }

    pub fn state(&self) -> State {
        match &*self.link.lock() {
            Link::Open(connection) if connection.is_open() => State::Running,
            Link::Failed(why, _) => State::Failed(why.clone()),
            _ => State::Idle,
        }
    }

    /// What a running one has said about how to use it.
    pub fn instructions(&self) -> Option<String> {
        let Link::Open(connection) = &*self.link.lock() else { return None };
        connection.service.peer_info()?.instructions.clone().filter(|text| !text.trim().is_empty())
    }

    /// Whether it is an address that failed at once, and so costs little to try again.
    pub fn may_be_back(&self) -> bool {
        !self.is_program() && matches!(*self.link.lock(), Link::Failed(_, took) if took < QUICK)
    }

    pub async fn stop(&self) {
        let link = std::mem::replace(&mut *self.link.lock(), Link::None);
        if let Link::Open(connection) = link {
            connection.close().await;
        }
    }

    pub async fn tools(&self) -> Result<Vec<Tool>> {
        self.list(|connection| async move {
            let Some(offered) = capabilities(&connection).tools else { return Ok(Vec::new()) };
            let listing = async {
                let listed = connection.service.list_all_tools_with_max_pages(MAX_PAGES).await?.items;
                Ok(listed.into_iter().map(plain_tool).collect())
            };
            connection.lists().tools.get(connection.announces(offered.list_changed), listing).await
        })
        .await
    }

    pub async fn has_tool(&self, name: &str) -> Result<bool> {
        let (connection, is_among) =
            (self.connect().await?, |tools: &[Tool]| tools.iter().any(|tool| tool.name == name));
        if is_among(&connection.lists().tools.last()) {
            return Ok(true);
        }
        connection.lists().tools.outdate();
        drop(connection);
        Ok(is_among(&self.tools().await?))
    }

    pub async fn has_resources(&self) -> Result<bool> {
        Ok(capabilities(&*self.connect().await?).resources.is_some())
    }

    /// With the templates.
    pub async fn resources(&self) -> Result<Vec<Resource>> {
        self.list(|connection| async move {
            let Some(offered) = capabilities(&connection).resources else { return Ok(Vec::new()) };
            let service = &connection.service;
            let listing = async {
                let mut resources = plainly(&service.list_all_resources_with_max_pages(MAX_PAGES).await?.items);
                // Many servers do not know this request.
                if let Ok(templates) = service.list_all_resource_templates_with_max_pages(MAX_PAGES).await {
                    resources.extend(plainly::<Resource>(&templates.items));
                }
                Ok(resources)
            };
            connection.lists().resources.get(connection.announces(offered.list_changed), listing).await
        })
        .await
    }

    pub async fn prompts(&self) -> Result<Vec<Prompt>> {
        self.list(|connection| async move {
            let Some(offered) = capabilities(&connection).prompts else { return Ok(Vec::new()) };
            let listing =
                async { Ok(plainly(&connection.service.list_all_prompts_with_max_pages(MAX_PAGES).await?.items)) };
            connection.lists().prompts.get(connection.announces(offered.list_changed), listing).await
        })
        .await
    }

    /// Never sent twice. Dropping the future tells the server to stop.
    pub async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Answer> {
        let mut request = CallToolRequestParams::new(tool.to_owned());
        request.arguments = Some(arguments);
        self.answer(|connection| async move { Ok(json!(connection.service.call_tool(request).await?)) }).await
    }

    pub async fn read(&self, uri: &str) -> Result<Answer> {
        let request = ReadResourceRequestParams::new(uri);
        self.answer(|connection| async move { Ok(json!(connection.service.read_resource(request).await?)) }).await
    }

    pub async fn prompt(&self, name: &str, arguments: Map<String, Value>) -> Result<Answer> {
        let mut request = GetPromptRequestParams::new(name);
        request.arguments = Some(arguments);
        self.answer(|connection| async move { Ok(json!(connection.service.get_prompt(request).await?)) }).await
    }

    async fn answer<F: Future<Output = Asked<Value>>>(&self, ask: impl FnOnce(Arc<Connection>) -> F) -> Result<Answer> {
        self.ask(ask).await.map(|result| Answer::of(&result))
    }

    /// Tries once more if the server turns out to have gone since it was last used.
    async fn list<T, F: Future<Output = Asked<T>>>(&self, ask: impl Fn(Arc<Connection>) -> F) -> Result<T> {
        let was_running = self.state() == State::Running;
        match self.ask(&ask).await {
            Err(_) if was_running && self.state() != State::Running => {}
            listed => return listed,
        }
        self.ask(&ask).await
    }

    async fn ask<T, F: Future<Output = Asked<T>>>(&self, ask: impl FnOnce(Arc<Connection>) -> F) -> Result<T> {
        let (connection, definition) = (self.connect().await?, &self.definition);
        let error = match timeout(definition.timeout, ask(connection.clone())).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => error,
            Err(_) => return Err(self.fault(&silent(definition.timeout))),
        };
        let why = match &error {
            ServiceError::McpError(refusal) => {
                return Err(self.fault(&refusal.message.chars().take(2000).collect::<String>()));
            }
            _ if error.is_authorization_required() => needs_sign_in(definition),
            ServiceError::TransportClosed => connection.obituary().await.unwrap_or_else(|| cause(definition, &error)),
            ServiceError::TransportSend(sent) => {
                connection.obituary().await.unwrap_or_else(|| cause(definition, &*sent.error))
            }
            _ => return Err(self.fault(&cause(definition, &error))),
        };
        connection.close().await;
        Err(self.fault(&why))
    }

    async fn connect(&self) -> Result<Arc<Connection>> {
        let _alone = self.starting.lock().await;
        if let Link::Open(connection) = &*self.link.lock()
            && connection.is_open()
        {
            return Ok(connection.clone());
        }
        // What is left of the last run may hold a port or a lock.
        *self.link.lock() = Link::None;
        let began = Instant::now();
        let opened = timeout(START_TIMEOUT, Box::pin(Connection::open(&self.definition))).await;
        let opened =
            opened.unwrap_or_else(|_| Err(silent(START_TIMEOUT))).map(Arc::new).map_err(|why| self.fault(&why));
        *self.link.lock() = opened.clone().map_or_else(|why| Link::Failed(why, began.elapsed()), Link::Open);
        opened
    }

    pub(crate) fn fault(&self, why: &str) -> String {
        tr!("The MCP server {} failed: {why}", "MCP 服务器 {} 出错：{why}", self.name())
    }
}

fn silent(time: Duration) -> String {
    tr!("it gave no answer in {} s", "它在 {} 秒内没有响应", time.as_secs_f64())
}

fn capabilities(connection: &Connection) -> ServerCapabilities {
    connection.service.peer_info().map(|info| info.capabilities.clone()).unwrap_or_default()
}

fn plain_tool(tool: rmcp::model::Tool) -> Tool {
    let schema = tool.input_schema.iter().filter(|(key, _)| *key != "$schema");
    Tool {
        schema: Value::Object(schema.map(|(key, value)| (key.clone(), value.clone())).collect()),
        name: tool.name.into(),
        description: tool.description.map(String::from).or(tool.title).unwrap_or_default(),
    }
}

fn plainly<T: DeserializeOwned>(items: &[impl serde::Serialize]) -> Vec<T> {
    items.iter().filter_map(|item| serde_json::from_value(json!(item)).ok()).collect()
}
