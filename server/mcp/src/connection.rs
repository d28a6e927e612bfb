//! One run of a server, or one session with a remote one.

use std::error::Error;

use emendo_locale::tr;
use emendo_model::http::direct_client;
use emendo_process::{Log, Piped, Program};
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientInitializeError, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{AuthClient, StreamableHttpClientTransport};
use rmcp::{ClientLifecycleMode, ClientServiceExt, RoleClient};

use crate::definition::{Definition, Place, Remote};
use crate::lists::Lists;
use crate::{Result, oauth};

type Service = RunningService<RoleClient, Lists>;
type Opened = std::result::Result<Connection, (Box<ClientInitializeError>, Option<Piped>)>;

pub(crate) struct Connection {
    pub service: Service,
    has_shaken_hands: bool,
    process: tokio::sync::Mutex<Option<Piped>>,
}

impl Connection {
    /// The handshake comes first, as some servers crash on any other first request. The newest have none.
    pub async fn open(definition: &Definition) -> Result<Connection> {
        let (error, process) = match attempt(definition, ClientLifecycleMode::Initialize).await? {
            Ok(connection) => return Ok(Connection { has_shaken_hands: true, ..connection }),
            Err(failure) => failure,
        };
        if error.is_authorization_required() {
            return Err(needs_sign_in(definition));
        }
        let has_ended =
            matches!(*error, ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. });
        if let Some(mut process) = process.filter(|_| has_ended) {
            return Err(ended(&process.last_words().await));
        }
        let newest = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
        attempt(definition, newest).await?.map_err(|_| match &*error {
            ClientInitializeError::TransportError { error, .. } => cause(definition, &*error.error),
            error => cause(definition, error),
        })
    }

    pub fn lists(&self) -> &Lists {
        self.service.service()
    }

    /// Whether it will say when a list changes. One without a handshake says how long each holds, and rmcp keeps to that.
    pub fn announces(&self, list_changed: Option<bool>) -> bool {
        self.has_shaken_hands && list_changed == Some(true)
    }

    pub fn is_open(&self) -> bool {
        !self.service.is_transport_closed() && !self.service.is_closed()
    }

    /// Why a local server is gone, by what it said last.
    pub async fn obituary(&self) -> Option<String> {
        Some(ended(&self.process.lock().await.as_mut()?.last_words().await))
    }

    pub async fn close(&self) {
        self.service.cancellation_token().cancel();
        if let Some(mut process) = self.process.lock().await.take() {
            process.stop().await;
        }
    }

    fn new(service: Service, process: Option<Piped>) -> Connection {
        Connection { service, has_shaken_hands: false, process: process.into() }
    }
}

async fn attempt(definition: &Definition, mode: ClientLifecycleMode) -> Result<Opened> {
    match &definition.place {
        Place::Local(program) => start(program, &definition.log, mode).await,
        Place::Remote(remote) => reach(remote, mode).await.map_err(|error| cause(definition, &*error)),
    }
}

async fn start(program: &Program, log: &Log, mode: ClientLifecycleMode) -> Result<Opened> {
    let (process, input, output) = program.start(log).map_err(|error| error.to_string())?;
    Ok(match Lists::default().serve_with_lifecycle((output, input), mode).await {
        Ok(service) => Ok(Connection::new(service, Some(process))),
        Err(error) => Err((error.into(), Some(process))),
    })
}

async fn reach(
    remote: &Remote,
    mode: ClientLifecycleMode,
) -> std::result::Result<Opened, Box<dyn Error + Send + Sync>> {
    // It follows no redirect, so the headers go nowhere else.
    let http = direct_client(&remote.url)?;
    let settings = StreamableHttpClientTransportConfig::with_uri(remote.url.url().as_str())
        .custom_headers(remote.headers.iter().cloned().collect());
    let served = match oauth::resume(remote).await? {
        Some(manager) => {
            let transport = StreamableHttpClientTransport::with_client(AuthClient::new(http, manager), settings);
            Lists::default().serve_with_lifecycle(transport, mode).await
        }
        None => {
            Lists::default()
                .serve_with_lifecycle(StreamableHttpClientTransport::with_client(http, settings), mode)
                .await
        }
    };
    Ok(served.map(|service| Connection::new(service, None)).map_err(|error| (error.into(), None)))
}

fn ended(last_words: &str) -> String {
    if last_words.is_empty() {
        tr!("it ended without a word", "它已退出，没有任何输出")
    } else {
        tr!("it ended, and last said: {last_words}", "它已退出，最后的输出是：{last_words}")
    }
}

pub(crate) fn needs_sign_in(definition: &Definition) -> String {
    tr!(
        "it wants you to sign in, with /mcp login {}, or a valid key in its headers",
        "它要求登录（/mcp login {}），或在 headers 中提供有效的密钥",
        definition.name
    )
}

/// With all that led to it, and without what may be secret in the address.
pub(crate) fn cause(definition: &Definition, error: &(dyn Error + 'static)) -> String {
    let mut text = String::new();
    for part in std::iter::successors(Some(error), |&error| error.source()).map(|error| error.to_string()) {
        if !text.contains(&part) {
            text = if text.is_empty() { part } else { format!("{text}: {part}") };
        }
    }
    if let Place::Remote(remote) = &definition.place {
        text = text.replace(remote.url.url().as_str(), &definition.shown);
    }
    text.chars().take(2000).collect()
}
