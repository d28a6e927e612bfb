//! Sends one request, to the addresses that the gate has admitted.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use emendo_config::BaseUrl;
use emendo_locale::tr;
use emendo_model::http::reqwest::header::{ACCEPT_ENCODING, HeaderMap, HeaderValue};
use emendo_model::http::reqwest::{Client, Response};
use emendo_model::http::{direct_builder, is_loopback, root_cause};
use tokio::time::{Instant, timeout};

use crate::address::{Resolved, looks_private};
use crate::request::Request;
use crate::{Gate, Hop, Web, WebError};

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
    pub web: &'a Web,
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
        let proxied = !is_loopback(&base) && self.web.network.has_proxy_for(&request.url);
        let addresses = self.route(request, &base, proxied).await?;
        let client = self.client(request, &base, proxied, addresses)?;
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
        let route = if proxied { tr!(" (by way of the proxy)", "（经由代理）") } else { String::new() };
        self.in_time(request, outgoing.send()).await?.map_err(|error| unreachable(request, root_cause(error) + &route))
    }

    /// The addresses that the host's name is to stand for, once the gate has admitted them.
    async fn route(&mut self, request: &Request, base: &BaseUrl, proxied: bool) -> Result<Vec<SocketAddr>, WebError> {
        let known_private = looks_private(&request.url);
        self.admit(request, known_private).await?;

        let Some(name) = request.url.domain() else { return Ok(Vec::new()) };
        let resolved = if is_loopback(base) {
            Resolved::loopback()
        } else if proxied {
            let lookup = timeout(LOOKUP_BESIDE_PROXY, self.web.network.resolve(name));
            self.in_time(request, lookup).await?.ok().and_then(Result::ok).unwrap_or_default()
        } else {
            self.in_time(request, self.web.network.resolve(name)).await?.map_err(|error| unreachable(request, error))?
        };
        if resolved.private && !known_private {
            self.admit(request, true).await?;
        }
        Ok(resolved.addresses)
    }

    /// Making a client loads the system's certificates, so one is kept for each origin and its addresses.
    fn client(
        &self,
        request: &Request,
        base: &BaseUrl,
        proxied: bool,
        addresses: Vec<SocketAddr>,
    ) -> Result<Arc<Client>, WebError> {
        let key = format!("{} {proxied} {:?}", origin(request), BTreeSet::from_iter(&addresses));
        if let Some(client) = self.web.clients.get(&key) {
            return Ok(client);
        }
        // A kept connection would fail a request whenever a dev server has just restarted.
        let mut builder = direct_builder(base).pool_max_idle_per_host(0);
        if !proxied {
            builder = builder.no_proxy();
        }
        if let Some(name) = request.url.domain() {
            // A second lookup could give another answer.
            builder = builder.resolve_to_addrs(name, &addresses);
        }
        let client = Arc::new(builder.build().map_err(|error| unreachable(request, root_cause(error)))?);
        self.web.clients.put(&key, client.clone(), 1);
        Ok(client)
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
