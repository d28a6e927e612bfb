//! DuckDuckGo's page for browsers without scripts, as it has no API for web results.

use emendo_locale::tr;
use emendo_model::http::reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use emendo_model::http::reqwest::{Method, StatusCode};
use markup5ever_rcdom::Handle;
use url::{Url, form_urlencoded};

use super::{Hit, MAX_HITS};
use crate::html::tree::{attribute, descendants, has_class, text};
use crate::request::Request;

pub const URL: &str = "https://html.duckduckgo.com/html/";

pub fn request(url: Url, query: &str) -> (Request, HeaderMap) {
    let form = form_urlencoded::Serializer::new(String::new()).extend_pairs([("q", query), ("b", "")]).finish();
    let headers = [(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"))];
    (Request { method: Method::POST, body: Some(form), ..Request::get(url) }, headers.into_iter().collect())
}

pub fn hits(status: StatusCode, page: &Handle) -> Result<Vec<Hit>, String> {
    if descendants(page).any(|node| attribute(&node, "id").is_some_and(|id| id == "challenge-form")) {
        return Err(tr!(
            "It asked for proof of a human. Try later, or set up Brave or SearXNG.",
            "它要求人机验证。请稍后再试，或配置 Brave 或 SearXNG。"
        ));
    }
    // Advertisements lack this class.
    let results = descendants(page).filter(|node| has_class(node, "web-result"));
    let hits: Vec<_> = results.take(2 * MAX_HITS).filter_map(|result| hit(&result)).collect();
    if status != StatusCode::OK || (hits.is_empty() && find(page, "no-results").is_none()) {
        return Err(tr!(
            "HTTP {status}, with no list of results. Try later, or set up Brave or SearXNG.",
            "HTTP {status}，没有结果列表。请稍后再试，或配置 Brave 或 SearXNG。"
        ));
    }
    Ok(hits)
}

fn hit(result: &Handle) -> Option<Hit> {
    let link = find(result, "result__a")?;
    let href = attribute(&link, "href")?;
    // Some links go by way of a redirect of its own.
    let wrapped = href.split_once("duckduckgo.com/l/?").and_then(|(_, query)| {
        form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "uddg").map(|(_, url)| url.into_owned())
    });
    let snippet = find(result, "result__snippet").map(|snippet| text(&snippet)).unwrap_or_default();
    Some(Hit { title: text(&link), url: wrapped.unwrap_or(href), snippet })
}

fn find(root: &Handle, class: &str) -> Option<Handle> {
    descendants(root).find(|node| has_class(node, class))
}
