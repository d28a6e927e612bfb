//! Sends one request, to the addresses that the gate has admitted.

use std::time::Duration;

use emendo_config::BaseUrl;
use emendo_model::http::reqwest::header::{ACCEPT_ENCODING, HeaderMap, HeaderValue};
use emendo_model::http::reqwest::{ClientBuilder, Response};
use emendo_model::http::{direct_builder, is_loopback, root_cause};
use tokio::time::{Instant, timeout};

use crate::address::{Network, Resolved, looks_private};
use crate::request::Request;
use crate::{Gate, Hop, WebError};

/// Behind a proxy there may be no name server to answer.
const LOOKUP_BESIDE_PROXY: Duration = Duration::from_secs(2);

/// Counts only the time spent waiting for the network, and so none at the gate.
pub struct Clock {
    limit: Duration,
    spent: Duration,
}

impl Clock {
    pub fn new(limit: Duration) -> Clock {
        Clock { limit, spent: Duration::ZERO }
    }

    pub async fn run<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let left = self.limit.checked_sub(self.spent)?;
        let start = Instant::now();
        let outcome = timeout(left, work).await.ok();
        self.spent += start.elapsed();
        outcome
    }
}

pub struct Trip<'a> {
    pub network: &'a dyn Network,
    pub gate: &'a dyn Gate,
    pub clock: Clock,
    pub search: bool,
    /// Whether any hop so far was private.
    pub private: bool,
}

impl Trip<'_> {
    /// `own_headers` are not shown to the gate, and give way to those of the request.
    pub async fn send(&mut self, request: &Request, mut own_headers: HeaderMap) -> Result<Response, WebError> {
        let base: BaseUrl = request.url.as_str().parse().map_err(|cause| unreachable(request, cause))?;
        let proxied = !is_loopback(&base) && self.network.has_proxy_for(&request.url);
        let client = self.route(request, &base, proxied).await?.build();
        let client = client.map_err(|error| unreachable(request, root_cause(error)))?;
        own_headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        for (name, _) in &request.headers {
            own_headers.remove(name);
        }
        let mut outgoing = client.request(request.method.clone(), request.url.clone()).headers(own_headers);
        for (name, value) in &request.headers {
            outgoing = outgoing.header(name, value);
        }
        match &request.body {
            Some(body) => outgoing = outgoing.body(body.clone()),
            // Some servers refuse a write of no stated length.
            None if !request.only_reads() => outgoing = outgoing.header("content-length", 0),
            None => {}
        }
        let route = if proxied { " (by way of the proxy)" } else { "" };
        self.in_time(request, outgoing.send()).await?.map_err(|error| unreachable(request, root_cause(error) + route))
    }

    async fn route(&mut self, request: &Request, base: &BaseUrl, proxied: bool) -> Result<ClientBuilder, WebError> {
        let known_private = looks_private(&request.url);
        self.admit(request, known_private).await?;

        let builder = if proxied { direct_builder(base) } else { direct_builder(base).no_proxy() };
        let Some(name) = request.url.domain() else { return Ok(builder) };
        let resolved = if is_loopback(base) {
            Resolved::loopback()
        } else if proxied {
            let lookup = timeout(LOOKUP_BESIDE_PROXY, self.network.resolve(name));
            self.in_time(request, lookup).await?.ok().and_then(Result::ok).unwrap_or_default()
        } else {
            self.in_time(request, self.network.resolve(name)).await?.map_err(|error| unreachable(request, error))?
        };
        if resolved.private && !known_private {
            self.admit(request, true).await?;
        }
        // A second lookup could give another answer.
        Ok(builder.resolve_to_addrs(name, &resolved.addresses))
    }

    async fn admit(&mut self, request: &Request, private: bool) -> Result<(), WebError> {
        self.private |= private;
        let Request { method, url, body, headers } = request;
        let hop = Hop { method: method.as_str(), url, body: body.as_deref(), headers, private, search: self.search };
        self.gate.admit(&hop).await.map_err(WebError::Refused)
    }

    async fn in_time<T>(&mut self, request: &Request, work: impl Future<Output = T>) -> Result<T, WebError> {
        let outcome = self.clock.run(work).await;
        outcome.ok_or_else(|| WebError::TimedOut { origin: origin(request), limit: self.clock.limit })
    }
}

fn unreachable(request: &Request, cause: impl ToString) -> WebError {
    WebError::Unreachable { origin: origin(request), cause: cause.to_string() }
}

fn origin(request: &Request) -> String {
    request.url.origin().ascii_serialization()
}
