//! `fetch` and `web_search`.

use std::collections::BTreeMap;

use emendo_config::{Config, ConfigError, SearchEngine};
use emendo_locale::{Phrase, tr};
use emendo_web::{Engine, FetchRequest};
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, parse};

pub struct Fetch;
pub struct WebSearch;

#[derive(Deserialize)]
struct FetchArguments {
    url: String,
    page: Option<usize>,
    method: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    body: Option<Value>,
}

#[derive(Deserialize)]
struct SearchArguments {
    query: String,
}

#[async_trait::async_trait]
impl Tool for Fetch {
    fn info(&self) -> &'static Info {
        &Info {
            name: "fetch",
            description: "Get a web page as Markdown, or send an HTTP request to a URL, as to a dev server.",
            parameters: &[
                ("url", "string", ""),
                ("page?", "integer", "of a long reply"),
                ("method?", "string", ""),
                ("headers?", "object", ""),
                ("body?", "string", ""),
            ],
            group: Group::Web,
            verb: Phrase("Fetching", "获取"),
            reach: Reach::Varies,
        }
    }

    fn only_reads(&self, arguments: &Value, _: &Context) -> bool {
        arguments["body"].is_null()
            && arguments["method"].as_str().is_none_or(|method| method.eq_ignore_ascii_case("get"))
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let FetchArguments { url, page, method, headers, body } = parse(arguments)?;
        let body = body
            .map(|body| body.as_str().map_or_else(|| body.to_string(), String::from))
            .filter(|body| !body.is_empty());
        let request = FetchRequest { url, method, body, headers: headers.into_iter().flatten().collect(), page };
        let gate = context.permissions.web_gate();
        Ok(context.unless_cancelled(context.shared.web.fetch(request, &gate)).await??.into())
    }
}

#[async_trait::async_trait]
impl Tool for WebSearch {
    fn info(&self) -> &'static Info {
        &Info {
            name: "web_search",
            description: "Search the web (internet).",
            parameters: &[("query", "string", "")],
            group: Group::Web,
            verb: Phrase("Searching the web for", "搜索网页"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let SearchArguments { query } = parse(arguments)?;
        let config = context.config.clone();
        // The keychain blocks.
        let (engines, fault) =
            context.unless_cancelled(tokio::task::spawn_blocking(move || engines(&config))).await??;
        if let Some(fault) = fault {
            context
                .permissions
                .user
                .tell(tr!("Brave is left out of this search. {fault}", "本次搜索未使用 Brave。{fault}"));
        }
        let gate = context.permissions.web_gate();
        Ok(context.unless_cancelled(context.shared.web.search(&query, &engines, &gate)).await??.into())
    }
}

/// Those that have what they need, in the user's order, and why a stored key could not be read.
fn engines(config: &Config) -> (Vec<Engine>, Option<ConfigError>) {
    let (web, mut fault) = (&config.web, None);
    let engine = |choice: &SearchEngine| match choice {
        SearchEngine::Brave => {
            let key = config.search_key_place().fetch().map_err(|error| fault = Some(error)).ok()??.reveal().to_owned();
            Some(match &web.brave_url {
                Some(url) => Engine::Brave { url: url.url().clone(), key },
                None => Engine::brave(key),
            })
        }
        SearchEngine::Searxng => Some(Engine::Searxng { url: web.searxng_url.as_ref()?.url().clone() }),
        SearchEngine::DuckDuckGo => Some(
            web.duckduckgo_url
                .as_ref()
                .map_or_else(Engine::duckduckgo, |url| Engine::DuckDuckGo { url: url.url().clone() }),
        ),
    };
    (web.search.iter().filter_map(engine).collect(), fault)
}
