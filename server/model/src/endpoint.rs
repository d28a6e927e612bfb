//! Sending a request until it is answered, and explaining why if it is not.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use emendo_config::{BaseUrl, Key};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, RequestBuilder, Response};
use tokio::time::{sleep, timeout};

use crate::dialect::Dialect;
use crate::error::{ErrorKind, Failure};
use crate::lines::Lines;
use crate::reply::{Reader, Reply};
use crate::{Delta, Finish, ModelError, Prompt, http};

const RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const REMOTE_STALL: Duration = Duration::from_secs(10 * 60);
/// A model on a CPU is silent for as long as it reads the prompt.
pub(crate) const LOCAL_STALL: Duration = Duration::from_secs(60 * 60);
/// How long to wait for the usage that follows a finish reason, or for an error's body.
const TRAILER_WAIT: Duration = Duration::from_secs(5);
/// How long to wait for the end of a body whose reply is over. Only then is the connection reused.
const DRAIN_WAIT: Duration = Duration::from_millis(50);
const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_DETAIL_CHARS: usize = 400;

pub(crate) struct Endpoint {
    client: Client,
    base: BaseUrl,
    key: Option<Key>,
    headers: HeaderMap,
    /// Grows more exact with each complaint of the server.
    dialect: Mutex<Dialect>,
    /// How long the server may be silent.
    pub stall: Duration,
    pub if_not_found: String,
    pub if_no_key: String,
    pub if_unreachable: &'static str,
}

impl Endpoint {
    pub fn new(base: BaseUrl, key: Option<Key>, dialect: Dialect) -> Result<Endpoint, ModelError> {
        let client = http::direct_client(&base).map_err(|error| {
            let cause = format!("Cannot prepare a connection to {base}: {}.", http::root_cause(error));
            ModelError::new(ErrorKind::Settings, cause, "Install the system's CA certificates, or set SSL_CERT_FILE.")
        })?;
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        if let Some(key) = &key {
            let value = HeaderValue::try_from(format!("Bearer {}", key.reveal())).ok();
            let mut value = value.filter(|_| key.reveal().is_ascii()).ok_or_else(|| {
                let cause = format!("The key {} holds a character that no key has.", key.source);
                ModelError::new(ErrorKind::Key, cause, "Copy the key again.")
            })?;
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
        let (stall, if_unreachable) = if http::is_loopback(&base) {
            (LOCAL_STALL, "Start the server, or correct its base URL.")
        } else {
            (REMOTE_STALL, "Check the base URL, your network and HTTPS_PROXY.")
        };
        let if_not_found = "Check the model's name and the base URL, which usually ends in /v1.".into();
        let if_no_key = "Choose it with EMENDO_MODEL and EMENDO_BASE_URL, then run `emendo key`.".into();
        Ok(Endpoint {
            client,
            base,
            key,
            headers,
            dialect: dialect.into(),
            stall,
            if_not_found,
            if_no_key,
            if_unreachable,
        })
    }

    pub fn dialect(&self) -> Dialect {
        *self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(self.base.join(path).url().clone()).headers(self.headers.clone())
    }

    pub fn post(&self, path: &str, body: Vec<u8>) -> RequestBuilder {
        self.client.post(self.base.join(path).url().clone()).headers(self.headers.clone()).body(body)
    }

    /// Streams the reply to `prompt`, which `spell` turns into a body and `R` reads the answer of.
    pub async fn stream<R: Reader>(
        &self,
        path: &str,
        prompt: &Prompt<'_>,
        spell: impl Fn(&Prompt<'_>, Dialect) -> Vec<u8>,
        on: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Finish, ModelError> {
        let mut retries = 0;
        loop {
            let dialect = self.dialect();
            let prompt = Prompt {
                tools: if dialect.tools { prompt.tools } else { &[] },
                temperature: prompt.temperature.filter(|_| dialect.temperature),
                ..*prompt
            };
            let mut reply = Reply::new(&prompt, on);
            let read = self.attempt::<R>(self.post(path, spell(&prompt, dialect)), &mut reply).await;
            let failure = match reply.close(read) {
                Ok(finish) => return Ok(finish),
                Err(failure) if reply.begun => return Err(self.explain(&failure)),
                Err(failure) => failure,
            };
            let mended = dialect.mended(&failure.detail);
            if mended != dialect && matches!(failure.kind, ErrorKind::Rejected | ErrorKind::Busy | ErrorKind::NotFound)
            {
                *self.dialect.lock().unwrap_or_else(PoisonError::into_inner) = mended;
                if mended.tools != dialect.tools {
                    on(Delta::Notice(format!(
                        "This model cannot call tools, so chat cannot read or change files. Inline edits work. ({})",
                        self.quote(&failure.detail)
                    )));
                }
                continue;
            }
            let error = self.explain(&failure);
            let wait = failure.wait.unwrap_or(FIRST_BACKOFF * 2u32.pow(retries));
            if retries == RETRIES || wait > LONGEST_WAIT || !self.may_pass(failure.kind) {
                return Err(error);
            }
            retries += 1;
            on(Delta::Notice(format!("{} Trying again in {:.1} s.", error.cause, wait.as_secs_f32())));
            sleep(wait).await;
        }
    }

    fn may_pass(&self, kind: ErrorKind) -> bool {
        match kind {
            ErrorKind::Busy | ErrorKind::Interrupted => true,
            // On this machine it means that the server is not running.
            ErrorKind::Unreachable => !http::is_loopback(&self.base),
            _ => false,
        }
    }

    async fn attempt<R: Reader>(&self, request: RequestBuilder, reply: &mut Reply<'_>) -> Result<(), Failure> {
        let mut response = within(self.stall, request.send()).await?;
        if !response.status().is_success() {
            return Err(refusal(response).await);
        }
        let (mut lines, mut reader) = (Lines::default(), R::default());
        while !reply.over {
            let patience = if reply.finish.is_some() { TRAILER_WAIT } else { self.stall };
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

    fn explain(&self, failure: &Failure) -> ModelError {
        let (what, remedy): (&str, String) = match (failure.kind, &self.key) {
            (ErrorKind::Key, Some(key)) => ("refused the API key", key.source.if_refused()),
            (ErrorKind::Key, None) => ("wants an API key", self.if_no_key.clone()),
            (ErrorKind::Quota, _) => ("reports that the quota is spent", "Add credit, or choose another model.".into()),
            (ErrorKind::Overflow, _) => (
                "cannot fit the prompt in the model's context window",
                "Start a new session or select less. For a local model, raise its context window.".into(),
            ),
            (ErrorKind::NotFound, _) => ("has no such model or address", self.if_not_found.clone()),
            (ErrorKind::Busy, _) => match failure.wait {
                Some(wait) if wait > LONGEST_WAIT => ("is busy", format!("Try again in {} s.", wait.as_secs())),
                _ => ("is busy or failing", "Try again later.".into()),
            },
            (ErrorKind::Unreachable, _) => ("cannot be reached", self.if_unreachable.into()),
            (ErrorKind::Stalled, _) => ("has stopped answering", "Try again, or choose a faster model.".into()),
            (ErrorKind::Interrupted, _) => ("broke off its reply", "Try again.".into()),
            (ErrorKind::Malformed, _) => {
                ("sent a reply that Emendo cannot read", "Check that the base URL and the provider match.".into())
            }
            (ErrorKind::Rejected | ErrorKind::Settings, _) => {
                ("turned the request down", "Check the model's settings with `emendo doctor`.".into())
            }
        };
        let detail = self.quote(&failure.detail);
        let colon = if detail.is_empty() { "" } else { ": " };
        ModelError::new(failure.kind, format!("The server at {} {what}{colon}{detail}.", self.base), remedy)
    }

    /// A server's words as one short line, without the key or terminal escapes.
    fn quote(&self, detail: &str) -> String {
        // Local servers are often given a letter or two as a dummy key.
        let key = self.key.as_ref().map(Key::reveal).filter(|key| key.len() > 3);
        let detail = key.map_or_else(|| detail.into(), |key| detail.replace(key, "[key]"));
        let words: Vec<&str> =
            detail.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
        words.join(" ").trim_end_matches('.').chars().take(MAX_DETAIL_CHARS).collect()
    }
}

async fn within<T>(patience: Duration, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Failure> {
    let stalled = |_| Failure::new(ErrorKind::Stalled, format!("nothing came for {} s", patience.as_secs()));
    timeout(patience, step).await.map_err(stalled)?.map_err(|error| {
        let kind = if error.is_connect() { ErrorKind::Unreachable } else { ErrorKind::Interrupted };
        Failure::new(kind, http::root_cause(error))
    })
}

async fn refusal(response: Response) -> Failure {
    let (status, wait) = (response.status().as_u16(), requested_wait(response.headers()));
    let body = timeout(TRAILER_WAIT, http::body_start(response, MAX_ERROR_BYTES)).await.unwrap_or_default();
    Failure::of_response(status, &body, wait)
}

/// The longest wait that the headers ask for.
fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let date = text("retry-after").and_then(|date| httpdate::parse_http_date(date).ok());
    let until_date = date.map(|date| date.duration_since(SystemTime::now()).unwrap_or_default());
    number("retry-after-ms", 0.001).max(number("retry-after", 1.0)).max(until_date)
}
