//! Asks each engine in turn. An engine's module holds its wire: how to spell a query and how to read the reply.

mod brave;
mod duckduckgo;
mod searxng;

use std::sync::Arc;

use emendo_locale::{one_line, tr};
use emendo_model::http::reqwest::header::{HeaderMap, LOCATION};
use serde_json::Value;
use url::Url;

use crate::body::{Reply, header};
use crate::hop::{Clock, Trip};
use crate::html::{self, GoOn};
use crate::request::{Request, web_url};
use crate::{Gate, Web, WebError};

/// Brave's limit, the lowest of the three.
const MAX_QUERY_CHARS: usize = 400;
const MAX_HITS: usize = 8;
const MAX_FIELD_CHARS: usize = 400;

/// Not `Debug`, so that the key cannot slip into a log.
#[derive(Clone)]
pub enum Engine {
    Brave {
        url: Url,
        key: String,
    },
    /// The address of an instance, with or without `/search`.
    Searxng {
        url: Url,
    },
    DuckDuckGo {
        url: Url,
    },
}

struct Hit {
    title: String,
    url: String,
    snippet: String,
}

impl Web {
    /// The hits of the first engine that has any, and what went wrong with those before it.
    pub async fn search(&self, query: &str, engines: &[Engine], gate: &dyn Gate) -> Result<String, WebError> {
        let query = one_line(query);
        if !(1..=MAX_QUERY_CHARS).contains(&query.chars().count()) {
            return Err(WebError::Invalid(tr!(
                "Give a query of 1 to {MAX_QUERY_CHARS} characters.",
                "查询应为 1 到 {MAX_QUERY_CHARS} 个字符。"
            )));
        }
        let key = |engine: &Engine| format!("{} {} {query}", engine.name(), engine.url());
        if let Some(text) = engines.iter().find_map(|engine| self.searches.get(&key(engine))) {
            return Ok(text.to_string());
        }
        let (mut notes, mut refusals, mut answered) = (Vec::new(), Vec::new(), false);
        for engine in engines {
            let note = match self.ask(engine, &query, gate).await {
                Ok(hits) if hits.is_empty() => {
                    answered = true;
                    tr!("No results.", "没有结果。")
                }
                Ok(hits) => {
                    let text = format!("Results from {}:\n\n{}", engine.name(), hits.join("\n\n"));
                    self.searches.put(&key(engine), Arc::new(text.clone()), text.len());
                    notes.push(text);
                    return Ok(notes.join("\n"));
                }
                Err(WebError::Refused(reason)) => {
                    refusals.push(reason.clone());
                    reason
                }
                Err(error) => engine.excerpt(&error.to_string()),
            };
            notes.push(format!("{}: {note}", engine.name()));
        }
        if answered {
            Ok(tr!("{}\nTry fewer or other words.", "{}\n请减少或更换关键词。", notes.join("\n")))
        } else if engines.is_empty() {
            Err(WebError::NoEngineAnswered(tr!("None is set up.", "尚未配置任何引擎。")))
        } else if refusals.len() == engines.len() {
            refusals.dedup();
            Err(WebError::Refused(refusals.join("\n")))
        } else {
            Err(WebError::NoEngineAnswered(notes.join("\n")))
        }
    }

    /// Follows no redirect, so the query and the key go to the engine alone.
    async fn ask(&self, engine: &Engine, query: &str, gate: &dyn Gate) -> Result<Vec<String>, WebError> {
        let (request, headers) = engine.request(query)?;
        let clock = Clock::new(self.time_limit / 3);
        let mut trip = Trip { web: self, gate, clock, search: true, private: false };
        let reply = Reply::read(trip.send(&request, headers).await?, &mut trip.clock).await;
        let engine = engine.clone();
        html::in_background(move |go_on| {
            let hits = engine.hits(reply, go_on)?.into_iter().filter(|hit| web_url(&hit.url, None).is_ok());
            Ok(hits.take(MAX_HITS).zip(1..).map(|(hit, rank)| engine.show(rank, &hit)).collect())
        })
        .await
    }
}

impl Engine {
    pub fn brave(key: impl Into<String>) -> Engine {
        Engine::Brave { url: Url::parse(brave::URL).expect("a valid address"), key: key.into() }
    }

    pub fn duckduckgo() -> Engine {
        Engine::DuckDuckGo { url: Url::parse(duckduckgo::URL).expect("a valid address") }
    }

    fn name(&self) -> &'static str {
        match self {
            Engine::Brave { .. } => "Brave",
            Engine::Searxng { .. } => "SearXNG",
            Engine::DuckDuckGo { .. } => "DuckDuckGo",
        }
    }

    fn url(&self) -> &Url {
        let (Engine::Brave { url, .. } | Engine::Searxng { url } | Engine::DuckDuckGo { url }) = self;
        url
    }

    fn request(&self, query: &str) -> Result<(Request, HeaderMap), WebError> {
        let url = web_url(self.url().as_str(), None)?;
        match self {
            Engine::Brave { key, .. } => brave::request(url, key.trim(), query),
            Engine::Searxng { .. } => Ok((searxng::request(url, &without_bangs(query)), HeaderMap::new())),
            Engine::DuckDuckGo { .. } => Ok(duckduckgo::request(url, &without_bangs(query))),
        }
    }

    fn hits(&self, mut reply: Reply, go_on: GoOn) -> Result<Vec<Hit>, WebError> {
        let text = reply.text()?;
        let status = reply.status;
        let hits = match (self, reply.cut, header(&reply.headers, LOCATION)) {
            (_, Some(cut), _) => Err(tr!("The reply is incomplete: {}.", "响应不完整：{}。", cut.reason())),
            (_, _, Some(location)) if status.is_redirection() => {
                Err(tr!("It redirects to {location}", "它重定向到 {location}"))
            }
            (Engine::Brave { .. }, ..) => brave::hits(status, &text, go_on),
            (Engine::Searxng { .. }, ..) => searxng::hits(status, &text),
            (Engine::DuckDuckGo { .. }, ..) => duckduckgo::hits(status, &html::parse(&text, go_on)?),
        };
        hits.map_err(WebError::Invalid)
    }

    fn show(&self, rank: usize, hit: &Hit) -> String {
        let (title, url, snippet) = (self.excerpt(&hit.title), self.redact(&hit.url), self.excerpt(&hit.snippet));
        format!("{rank}. {title}\n{url}\n{snippet}").trim_end().to_owned()
    }

    fn excerpt(&self, text: &str) -> String {
        self.redact(text).chars().take(MAX_FIELD_CHARS).collect()
    }

    /// On one line, and without the key, which a server may echo.
    fn redact(&self, text: &str) -> String {
        match self {
            Engine::Brave { key, .. } if !key.trim().is_empty() => one_line(&text.replace(key.trim(), "[key]")),
            _ => one_line(text),
        }
    }
}

/// A word such as `!important` would be taken as an order to search on another site.
fn without_bangs(query: &str) -> String {
    let words = query.split(' ').map(|word| if word.starts_with('!') { format!("'{word}'") } else { word.to_owned() });
    words.collect::<Vec<_>>().join(" ")
}

fn json_hits(results: &Value, snippet_field: &str) -> impl Iterator<Item = Hit> {
    results.as_array().into_iter().flatten().map(move |result| {
        let field = |name| result[name].as_str().unwrap_or_default().to_owned();
        Hit { title: field("title"), url: field("url"), snippet: field(snippet_field) }
    })
}
