//! SearXNG's search API.

use emendo_locale::tr;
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
        return Err(tr!(
            "HTTP {status}. Add `json` to `search.formats` in the instance's settings.yml.",
            "HTTP {status}。请在该实例 settings.yml 的 `search.formats` 中加入 `json`。"
        ));
    }
    if !status.is_success() || !reply["results"].is_array() {
        return Err(tr!(
            "HTTP {status}, with no list of results. The instance may be keeping out bots.",
            "HTTP {status}，没有结果列表。该实例可能在拦截机器人。"
        ));
    }
    let hits: Vec<_> = json_hits(&reply["results"], "content").collect();
    let failed = &reply["unresponsive_engines"];
    if hits.is_empty() && failed.get(0).is_some() {
        return Err(tr!("Its own sources failed: {failed}", "它的上游来源出错：{failed}"));
    }
    Ok(hits)
}
