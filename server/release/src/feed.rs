//! The latest release, as GitHub's API describes it.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use emendo_config::{BaseUrl, Config};
use emendo_locale::tr;
use emendo_model::http;
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::compare;
use crate::record::Record;

const DAY_SECONDS: u64 = 24 * 60 * 60;
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_PAGE_BYTES: usize = 200;

pub struct Feed {
    address: BaseUrl,
    record: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub version: String,
    pub page: Option<String>,
}

impl Feed {
    /// `None` unless the user has named a feed, and allows the network.
    pub fn of(config: &Config, offline: bool) -> Option<Feed> {
        let address = config.updates.feed.clone().filter(|_| !offline && config.permissions.network)?;
        Some(Feed { address, record: config.paths.cache_dir.join("release.json") })
    }

    /// Asks at most once a day, whether or not it is answered. In between, the last answer stands.
    async fn latest(&self) -> Option<Release> {
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs();
        let is_due = self.update(|record| {
            // A clock that was far ahead must not end the checks.
            let is_due = now.abs_diff(record.asked_at) >= DAY_SECONDS;
            if is_due {
                record.asked_at = now;
            }
            is_due
        })?;
        let answer = if is_due { self.ask().await } else { None };
        self.update(|record| {
            if answer.is_some() && answer != record.latest {
                (record.latest, record.told) = (answer, Vec::new());
            }
            record.latest.clone()
        })?
    }

    pub(crate) async fn news(&self, audience: &str) -> Option<String> {
        let release = self.latest().await.filter(Release::is_newer)?;
        self.update(|record| {
            (!record.told.iter().any(|told| told == audience)).then(|| {
                record.told.push(audience.into());
                release.notice()
            })
        })?
    }

    /// Asks now. `None` if no final release is named in answer.
    pub async fn ask(&self) -> Option<Release> {
        let builder = http::client_builder(&self.address);
        // Loading the system's certificates would hold up the terminal's only thread.
        let client = tokio::task::spawn_blocking(|| builder.build()).await.ok()?.ok()?;
        Release::read(&http::ask(client.get(self.address.url().clone()), TIMEOUT).await?)
    }

    fn update<T>(&self, change: impl FnOnce(&mut Record) -> T) -> Option<T> {
        Record::update(&self.record, &self.address.to_string(), change).ok()
    }
}

impl Release {
    fn read(answer: &Value) -> Option<Release> {
        let tag = answer["tag_name"].as_str()?;
        let Version { major, minor, patch, pre, .. } = tag.strip_prefix('v').unwrap_or(tag).parse().ok()?;
        let is_final = pre.is_empty() && answer["draft"] != true && answer["prerelease"] != true;
        let page = answer["html_url"].as_str().filter(|page| is_plain_address(page)).map(String::from);
        is_final.then(|| Release { version: format!("{major}.{minor}.{patch}"), page })
    }

    pub fn is_newer(&self) -> bool {
        compare(&self.version).is_some_and(|order| order.is_gt())
    }

    pub fn notice(&self) -> String {
        let version = &self.version;
        match &self.page {
            Some(page) => tr!("Emendo {version} is out: {page}", "Emendo {version} 已发布：{page}"),
            None => tr!("Emendo {version} is out.", "Emendo {version} 已发布。"),
        }
    }
}

/// Nothing in it is an escape to a terminal, or a Markdown link, which in VS Code can run a command.
fn is_plain_address(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/:%+".contains(&byte);
    text.len() <= MAX_PAGE_BYTES && text.bytes().all(is_plain) && text.parse::<BaseUrl>().is_ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_final_release_with_a_version_is_read() {
        let version = |answer: Value| Release::read(&answer).map(|release| release.version);
        assert_eq!(version(json!({"tag_name": "v1.10.0", "draft": false, "prerelease": false})).unwrap(), "1.10.0");
        assert_eq!(version(json!({"tag_name": "1.2.3+build"})).unwrap(), "1.2.3");
        for answer in [
            json!({"tag_name": "v2.0.0-rc.1"}),
            json!({"tag_name": "v2.0.0", "prerelease": true}),
            json!({"tag_name": "v2.0.0", "draft": true}),
            json!({"tag_name": "nightly"}),
            json!({"message": "Not Found"}),
            json!([]),
        ] {
            assert_eq!(version(answer.clone()), None, "{answer}");
        }
    }

    #[tokio::test]
    async fn each_audience_is_told_once_of_a_newer_release() {
        let folder = tempfile::tempdir().unwrap();
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let feed = Feed { address, record: folder.path().join("release.json") };
        let just_heard = |version: &str| {
            feed.update(|record| {
                record.asked_at = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
                record.latest = Some(Release { version: version.into(), page: None });
            })
        };
        std::fs::write(&feed.record, "damaged").unwrap();
        just_heard(crate::VERSION);
        assert_eq!(feed.news("terminal").await, None);
        just_heard("99.0.0");
        assert!(feed.news("terminal").await.unwrap().contains("99.0.0"));
        assert_eq!(feed.news("terminal").await, None);
        assert!(feed.news("Neovim").await.is_some());
    }

    #[test]
    fn a_page_is_shown_only_if_it_is_a_plain_address() {
        let page = |page: &str| Release::read(&json!({"tag_name": "v1.0.0", "html_url": page})).unwrap().page;
        assert_eq!(page("https://example.com/tag/v1.0.0").unwrap(), "https://example.com/tag/v1.0.0");
        let long = format!("https://example.com/{}", "a".repeat(MAX_PAGE_BYTES));
        for odd in ["https://example.com/[a](command:b)", "https://example.com/\x1b[2J", "file:///notes", &long] {
            assert_eq!(page(odd), None, "{odd:?}");
        }
    }
}
