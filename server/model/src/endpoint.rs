//! One server: how it is addressed, and one exchange with it.

use std::time::{Duration, SystemTime};

use emendo_config::{BaseUrl, Config, ConfigError, Key, KeyPlace, KeySource, ModelName, ProviderName, Wire};
use emendo_locale::tr;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, RequestBuilder, Response};
use serde_json::Value;
use tokio::time::timeout;

use crate::error::{ErrorKind, Failure};
use crate::lines::Lines;
use crate::open::{Server, vendor_at};
use crate::reply::{Reader, Reply};
use crate::{ModelError, http, wire};

/// How long to wait for the usage that follows a finish reason, or for an error's body.
const TRAILER_WAIT: Duration = Duration::from_secs(5);
/// How long to wait for the end of a body whose reply is over. Only then is the connection reused.
const DRAIN_WAIT: Duration = Duration::from_millis(50);
const MAX_ERROR_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub(crate) struct Endpoint {
    client: Client,
    headers: HeaderMap,
    pub base: BaseUrl,
    pub wire: Wire,
    /// What follows is for explaining failures.
    pub model: String,
    pub is_managed: bool,
    pub key: Option<Key>,
    pub key_place: KeyPlace,
    pub secrets: Vec<String>,
}

impl Endpoint {
    pub async fn open(config: &Config, name: &ModelName, server: &Server) -> Result<Endpoint, ModelError> {
        let (settings, key_place) = (config.provider(&name.provider), config.key_place(&name.provider));
        let (given, key, own_headers) = match server {
            Server::Found(base) | Server::Managed(base) => (base.clone(), None, Vec::new()),
            Server::Configured => {
                let base = settings.base_url.ok_or_else(|| no_address(&name.provider))?;
                (base, fetch(key_place.clone()).await?, config.headers(&name.provider).map_err(key_error)?)
            }
        };
        let vendor = vendor_at(&name.provider, &given);
        let (wire, base) = wire::choose(&vendor, &name.model, config.model_settings(name).wire, &given);
        let mut builder = http::direct_builder(&base);
        if let Some(seconds) = settings.connect_timeout {
            builder = builder.connect_timeout(Duration::from_secs(seconds.get().into()));
        }
        let client = builder.build().map_err(|error| {
            let why = http::root_cause(error);
            ModelError::new(
                ErrorKind::Settings,
                tr!("Cannot prepare a connection to {base}: {why}.", "无法准备到 {base} 的连接：{why}。"),
                tr!(
                    "Install the system's CA certificates, or set SSL_CERT_FILE.",
                    "请安装系统的 CA 证书，或设置 SSL_CERT_FILE。"
                ),
            )
        })?;

        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        if wire == Wire::Messages {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Some(key) = &key {
            for (name, scheme) in key_headers(&vendor, wire, &base) {
                let value = secret(&format!("{scheme}{}", key.reveal())).filter(|_| key.reveal().is_ascii());
                let cause = || {
                    tr!(
                        "The key {} holds a character that no key has.",
                        "密钥（{}）含有密钥中不应有的字符。",
                        key.source
                    )
                };
                headers.insert(*name, value.ok_or_else(|| miscopied(cause()))?);
            }
        }
        for (name, value) in own_headers {
            let cause = || {
                tr!("The header {name} holds a character that cannot be sent.", "请求头 {name} 含有无法发送的字符。")
            };
            let (name, value) =
                HeaderName::try_from(&name).ok().zip(secret(&value)).ok_or_else(|| miscopied(cause()))?;
            headers.insert(name, value);
        }
        // Local servers are often given a letter or two as a dummy key.
        let own_key = key.iter().map(|key| key.reveal().to_owned()).filter(|key| key.len() > 3);
        let secrets = config.key_values().into_iter().chain(own_key).collect();
        let is_managed = matches!(server, Server::Managed(_));
        Ok(Endpoint { client, headers, base, wire, model: name.model.clone(), is_managed, key, key_place, secrets })
    }

    /// The same server, addressed as if it were an Ollama.
    pub fn as_ollama(&self) -> Endpoint {
        Endpoint { base: self.base.without("/v1"), wire: Wire::Ollama, ..self.clone() }
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> RequestBuilder {
        self.client.get(self.url(path, query)).headers(self.headers.clone())
    }

    pub fn post(&self, path: &str, query: &[(&str, &str)], body: Vec<u8>) -> RequestBuilder {
        self.client.post(self.url(path, query)).headers(self.headers.clone()).body(body)
    }

    fn url(&self, path: &str, query: &[(&str, &str)]) -> url::Url {
        let mut url = self.base.join(path).url().clone();
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// The JSON that answers a short question.
    pub async fn answer(&self, request: RequestBuilder, patience: Duration) -> Result<Value, Failure> {
        let body = whole(request, patience, http::MAX_ANSWER_BYTES).await?;
        serde_json::from_slice(&body).map_err(|_| Failure::new(ErrorKind::Malformed, String::from_utf8_lossy(&body)))
    }
}

/// The body of an answer that is not streamed, up to about `limit` bytes.
pub(crate) async fn whole(request: RequestBuilder, patience: Duration, limit: usize) -> Result<Vec<u8>, Failure> {
    let read = async {
        let (mut response, mut body) = (accepted(request, patience).await?, Vec::new());
        while body.len() < limit
            && let Some(chunk) = within(patience, response.chunk()).await?
        {
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    };
    timeout(patience, read).await.unwrap_or_else(|_| Err(Failure::silence(patience)))
}

/// Sends a request, and gives the response unless it is a refusal.
pub(crate) async fn accepted(request: RequestBuilder, patience: Duration) -> Result<Response, Failure> {
    let response = within(patience, request.send()).await?;
    if response.status().is_success() {
        return Ok(response);
    }
    let (status, wait) = (response.status().as_u16(), requested_wait(response.headers()));
    let is_final = response.headers().get("x-should-retry").is_some_and(|advice| advice == "false");
    let body = timeout(TRAILER_WAIT, http::body_start(response, MAX_ERROR_BYTES)).await.unwrap_or_default();
    Err(Failure { is_final, ..Failure::of_response(status, &body, wait) })
}

/// Reads a streamed reply, in which the server may be silent for `stall`.
pub(crate) async fn read(
    mut response: Response,
    reader: &mut dyn Reader,
    reply: &mut Reply<'_>,
    stall: Duration,
) -> Result<(), Failure> {
    let mut lines = Lines::default();
    while !reply.over {
        let patience = if reply.finish.is_some() { TRAILER_WAIT } else { stall };
        match within(patience, response.chunk()).await {
            Ok(Some(bytes)) => lines.push(&bytes, |line| reader.line(line, reply))?,
            Ok(None) => {
                lines.push(b"\n", |line| reader.line(line, reply))?;
                return reader.end(reply);
            }
            Err(_) if reply.finish.is_some() => return Ok(()),
            Err(failure) => return Err(failure),
        }
    }
    // If this fails, the next request just opens a new connection.
    let _ = timeout(DRAIN_WAIT, http::body_start(response, MAX_ERROR_BYTES)).await;
    Ok(())
}

async fn within<T>(patience: Duration, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Failure> {
    timeout(patience, step).await.map_err(|_| Failure::silence(patience))?.map_err(|error| {
        let kind = if error.is_connect() { ErrorKind::Unreachable } else { ErrorKind::Interrupted };
        let detail = http::root_cause(error);
        Failure { is_final: detail.contains("certificate"), ..Failure::new(kind, detail) }
    })
}

/// The longest wait that the headers ask for.
fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let date = text("retry-after").and_then(|date| httpdate::parse_http_date(date).ok());
    let until_date = date.map(|date| date.duration_since(SystemTime::now()).unwrap_or_default());
    number("retry-after-ms", 0.001).max(number("retry-after", 1.0)).max(until_date)
}

/// The headers that carry the key, each with what comes before it.
fn key_headers(vendor: &ProviderName, wire: Wire, base: &BaseUrl) -> &'static [(&'static str, &'static str)] {
    const BEARER: (&str, &str) = ("authorization", "Bearer ");
    match (wire, vendor) {
        (Wire::Messages, ProviderName::Anthropic) if vendor.owns(base) => &[("x-api-key", "")],
        // Some relays of this wire look in one place, and some in the other.
        (Wire::Messages, _) => &[("x-api-key", ""), BEARER],
        (Wire::Gemini, _) => &[("x-goog-api-key", "")],
        (_, ProviderName::Azure) => &[("api-key", "")],
        _ => &[BEARER],
    }
}

fn secret(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

async fn fetch(place: KeyPlace) -> Result<Option<Key>, ModelError> {
    let fetched = match place.source() {
        Some(KeySource::Keychain { .. }) => tokio::task::spawn_blocking(move || place.fetch())
            .await
            .map_err(|error| ModelError::new(ErrorKind::Key, format!("{error}."), tr!("Try again.", "请重试。")))?,
        _ => place.fetch(),
    };
    fetched.map_err(key_error)
}

fn key_error(error: ConfigError) -> ModelError {
    match error {
        ConfigError::Key { cause, remedy } => ModelError::new(ErrorKind::Key, cause, remedy),
        other => ModelError::new(
            ErrorKind::Key,
            format!("{other}."),
            tr!("Run `emendo doctor`.", "请运行 `emendo doctor`。"),
        ),
    }
}

fn miscopied(cause: String) -> ModelError {
    ModelError::new(ErrorKind::Key, cause, tr!("Copy the key again.", "请重新复制密钥。"))
}

fn no_address(provider: &ProviderName) -> ModelError {
    let provider = provider.as_str();
    ModelError::new(
        ErrorKind::Settings,
        tr!("The provider {provider} has no server address.", "服务商 {provider} 没有服务器地址。"),
        tr!(
            "Use /connect, or set base_url under [providers.{provider}] in config.toml, or EMENDO_BASE_URL.",
            "请使用 /connect，或在 config.toml 的 [providers.{provider}] 下设置 base_url，或设置 EMENDO_BASE_URL。"
        ),
    )
}
