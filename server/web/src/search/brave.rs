//! Brave's Web Search API.

use emendo_locale::tr;
use emendo_model::http::reqwest::StatusCode;
use emendo_model::http::reqwest::header::{ACCEPT, HeaderMap, HeaderValue};
use serde_json::Value;
use url::Url;

use super::{Hit, MAX_HITS, json_hits};
use crate::WebError;
use crate::html::{self, GoOn};
use crate::request::Request;

pub const URL: &str = "https://api.search.brave.com/res/v1/web/search";

pub fn request(mut url: Url, key: &str, query: &str) -> Result<(Request, HeaderMap), WebError> {
    let count = MAX_HITS.to_string();
    let pairs = [("q", query), ("count", &count), ("result_filter", "web"), ("text_decorations", "false")];
    url.query_pairs_mut().extend_pairs(pairs);
    let mut key = HeaderValue::try_from(key).map_err(|_| {
        WebError::Invalid(tr!("The key holds a control character. Set it again.", "密钥含有控制字符，请重新设置。"))
    })?;
    key.set_sensitive(true);
    let mut headers = HeaderMap::new();
    headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
    headers.insert("x-subscription-token", key);
    Ok((Request::get(url), headers))
}

pub fn hits(status: StatusCode, body: &str, go_on: GoOn) -> Result<Vec<Hit>, String> {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    if !status.is_success() || reply["type"] != "search" {
        let detail = reply["error"]["detail"].as_str().map(String::from);
        let detail = detail.unwrap_or_else(|| tr!("The reply is not a list of results.", "响应不是结果列表。"));
        return Err(tr!(
            "HTTP {status}. {detail} Check the key and its quota.",
            "HTTP {status}。{detail} 请检查密钥及其配额。"
        ));
    }
    // Its text holds character references even without decorations.
    let unescape = |text: &str| match html::parse(&text.replace('<', "&lt;"), go_on) {
        Ok(document) => Ok(html::tree::text(&document)),
        Err(error) => Err(error.to_string()),
    };
    json_hits(&reply["web"]["results"], "description")
        .map(|hit| Ok(Hit { title: unescape(&hit.title)?, snippet: unescape(&hit.snippet)?, ..hit }))
        .collect()
}
