//! What config.toml may hold. No error here repeats a value, since it could be a misplaced key.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::str::FromStr;

use emendo_locale::{Language, tr};
use serde::Deserialize;

use crate::names::OLLAMA_PORT;
use crate::permissions::{AbsoluteRoot, Layer};
use crate::{BaseUrl, ModelName, ProviderName, ProviderSettings};

/// Emendo's config.toml.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// The model to use, as provider/model.
    pub model: Option<ModelName>,
    /// The language of what Emendo shows. By default it is the editor's, or else the system's.
    pub language: Option<LanguageName>,
    /// Settings of built-in providers, and endpoints under names of your own.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, ProviderSettings>"))]
    pub providers: BTreeMap<ProviderName, ProviderSettings>,
    pub agent: crate::AgentSettings,
    pub index: crate::IndexSettings,
    pub memory: crate::MemorySettings,
    /// Outside documentation for `@docs`: a name, and a folder or a zip archive, as an absolute path or one under ~.
    pub docs: BTreeMap<String, AbsoluteRoot>,
    /// Databases for the sql tool: a name, and a URL, a file, or $VARIABLE that holds one.
    pub databases: BTreeMap<String, String>,
    pub local: LocalSettings,
    pub permissions: Layer<AbsoluteRoot>,
    pub updates: UpdateSettings,
    pub voice: crate::VoiceSettings,
    pub web: WebSettings,
}

#[derive(Clone, Copy)]
pub(crate) struct LanguageName(pub Language);

impl FromStr for LanguageName {
    type Err = String;

    fn from_str(text: &str) -> Result<LanguageName, String> {
        match text.trim().to_ascii_lowercase().split(['-', '_']).next() {
            Some("en") => Ok(LanguageName(Language::English)),
            Some("zh") => Ok(LanguageName(Language::Chinese)),
            _ => Err(tr!("expected \"en\" or \"zh\"", "应为 \"en\" 或 \"zh\"")),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LocalSettings {
    /// The model that `emendo setup` installed.
    pub model: Option<String>,
    /// How many CPU threads that model may use.
    pub threads: Option<NonZeroU32>,
    /// Where to look for a running server when no model is chosen.
    pub servers: Vec<BaseUrl>,
}

impl Default for LocalSettings {
    fn default() -> LocalSettings {
        // Ollama, llama.cpp, LM Studio and vLLM.
        let servers = [OLLAMA_PORT, 8080, 1234, 8000].map(|port| BaseUrl::loopback(port, "")).into();
        LocalSettings { model: None, threads: None, servers }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct WebSettings {
    /// In the order in which they are tried.
    pub search: Vec<SearchEngine>,
    /// The address of your SearXNG.
    pub searxng_url: Option<BaseUrl>,
    /// Replaces Brave's address.
    pub brave_url: Option<BaseUrl>,
    /// Replaces DuckDuckGo's address.
    pub duckduckgo_url: Option<BaseUrl>,
}

impl Default for WebSettings {
    fn default() -> WebSettings {
        let search = vec![SearchEngine::Brave, SearchEngine::Searxng, SearchEngine::DuckDuckGo];
        WebSettings { search, searxng_url: None, brave_url: None, duckduckgo_url: None }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct UpdateSettings {
    /// The address of the latest release in GitHub's API, which is asked at most once a day. By default none is.
    pub feed: Option<BaseUrl>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SearchEngine {
    Brave,
    Searxng,
    DuckDuckGo,
}

impl FromStr for SearchEngine {
    type Err = String;

    fn from_str(text: &str) -> Result<SearchEngine, String> {
        match &*text.to_ascii_lowercase() {
            "brave" => Ok(Self::Brave),
            "searxng" => Ok(Self::Searxng),
            "duckduckgo" => Ok(Self::DuckDuckGo),
            _ => Err(tr!(
                "unknown search engine; use brave, searxng or duckduckgo",
                "未知的搜索引擎；请使用 brave、searxng 或 duckduckgo"
            )),
        }
    }
}

macro_rules! deserialize_by_parsing {
    ($($name:ty),*) => {$(
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

pub(crate) use deserialize_by_parsing;

deserialize_by_parsing!(LanguageName, SearchEngine);

/// Capitals only, which is what tells a name from a pasted key.
pub(crate) fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}
