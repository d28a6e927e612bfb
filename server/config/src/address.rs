//! The address of a server.

use std::fmt;
use std::str::FromStr;

use emendo_locale::tr;
use url::Url;

use crate::settings::deserialize_by_parsing;

/// An HTTP or HTTPS address. It prints without its password and query, which may be secret.
#[derive(Clone, PartialEq, Eq)]
pub struct BaseUrl(Url);

impl BaseUrl {
    pub fn loopback(port: u16, path: &str) -> BaseUrl {
        format!("http://127.0.0.1:{port}{path}").parse().expect("a valid address")
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    /// The scheme, host and port.
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// The address with `path`, which starts with a slash, appended.
    pub fn join(&self, path: &str) -> BaseUrl {
        self.with_path(&format!("{}{path}", self.path()))
    }

    /// The address without `suffix`, if its path ends so.
    pub fn without(&self, suffix: &str) -> BaseUrl {
        self.with_path(self.path().strip_suffix(suffix).unwrap_or(self.path()))
    }

    /// With no slash at its end.
    pub fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    fn with_path(&self, path: &str) -> BaseUrl {
        let mut url = self.0.clone();
        url.set_path(path);
        BaseUrl(url)
    }
}

impl FromStr for BaseUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<BaseUrl, String> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(BaseUrl).ok_or_else(|| {
            tr!("expected an address that starts with http:// or https://", "应为以 http:// 或 https:// 开头的地址")
        })
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin(), self.path())
    }
}

impl fmt::Debug for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

deserialize_by_parsing!(BaseUrl);
