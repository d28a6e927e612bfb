//! SearXNG's search API.

use emendo_model::http::reqwest::StatusCode;
use serde_json::Value;
use url::Url;

use super::{Hit, json_hits};
use crate::request::Request;

pub fn request(mut url: Url, query: &str) -> Request {
    let instance = url.path().trim_end_matches('/').trim_end_matches("/search");
    url.set_path(&format!("{instance}/search"));
    url.query_pairs_mut().extend_pairs([("q", query), ("format", "json")]);
    Request::get(url)
}

pub fn hits(status: StatusCode, body: &str) -> Result<Vec<Hit>, String> {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    if status == StatusCode::FORBIDDEN {
        return Err(format!("HTTP {status}. Add `json` to `search.formats` in the instance's settings.yml."));
    }
    if !status.is_success() || !reply["results"].is_array() {
        return Err(format!("HTTP {status}, with no list of results. The instance may be keeping out bots."));
    }
    let hits: Vec<_> = json_hits(&reply["results"], "content").collect();
    let failed = &reply["unresponsive_engines"];
    if hits.is_empty() && failed.get(0).is_some() {
        return Err(format!("Its own sources failed: {failed}"));
    }
    Ok(hits)
}
