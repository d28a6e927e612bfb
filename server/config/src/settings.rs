//! What config.toml may hold. No error here repeats a value, since it could be a misplaced key.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::permissions::{AbsoluteRoot, Layer};

const OLLAMA_PORT: u16 = 11434;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub model: Option<ModelName>,
    pub providers: BTreeMap<ProviderName, ProviderSettings>,
    pub agent: crate::AgentSettings,
    pub local: LocalSettings,
    pub permissions: Layer<AbsoluteRoot>,
    pub web: WebSettings,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProviderSettings {
    pub base_url: Option<BaseUrl>,
    /// The variable that holds the key.
    #[serde(deserialize_with = "variable_name")]
    pub api_key_env: Option<String>,
    pub context_window: Option<NonZeroU32>,
}

#[derive(Debug, Clone, Deserialize)]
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
#[serde(default, deny_unknown_fields)]
pub struct WebSettings {
    /// In the order in which they are tried.
    pub search: Vec<SearchEngine>,
    pub searxng_url: Option<BaseUrl>,
    pub brave_url: Option<BaseUrl>,
    pub duckduckgo_url: Option<BaseUrl>,
}

impl Default for WebSettings {
    fn default() -> WebSettings {
        let search = vec![SearchEngine::Brave, SearchEngine::Searxng, SearchEngine::DuckDuckGo];
        WebSettings { search, searxng_url: None, brave_url: None, duckduckgo_url: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SearchEngine {
    Brave,
    Searxng,
    DuckDuckGo,
}

impl FromStr for SearchEngine {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<SearchEngine, &'static str> {
        match &*text.to_ascii_lowercase() {
            "brave" => Ok(Self::Brave),
            "searxng" => Ok(Self::Searxng),
            "duckduckgo" => Ok(Self::DuckDuckGo),
            _ => Err("unknown search engine; use brave, searxng or duckduckgo"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProviderName {
    Anthropic,
    OpenAi,
    DeepSeek,
    Glm,
    Gemini,
    OpenRouter,
    Compatible,
    Ollama,
    /// The Ollama that Emendo starts and stops.
    Local,
}

impl ProviderName {
    /// Vendors come in the order in which their keys are looked for.
    pub const ALL: [ProviderName; 9] = {
        use ProviderName::*;
        [Anthropic, OpenAi, DeepSeek, Glm, Gemini, OpenRouter, Compatible, Ollama, Local]
    };

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::DeepSeek => "deepseek",
            Self::Glm => "glm",
            Self::Gemini => "gemini",
            Self::OpenRouter => "openrouter",
            Self::Compatible => "compatible",
            Self::Ollama => "ollama",
            Self::Local => "local",
        }
    }

    /// The address unless the user gives another.
    pub fn default_url(self) -> Option<BaseUrl> {
        let address = match self {
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::DeepSeek => "https://api.deepseek.com",
            Self::Glm => "https://api.z.ai/api/paas/v4",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/openai",
            Self::OpenRouter => "https://openrouter.ai/api/v1",
            Self::Ollama => return Some(BaseUrl::loopback(OLLAMA_PORT, "")),
            Self::Compatible | Self::Local => return None,
        };
        Some(address.parse().expect("a valid address"))
    }

    /// Where the vendor's own tools look for its key.
    pub fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::DeepSeek => &["DEEPSEEK_API_KEY"],
            Self::Glm => &["ZAI_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::OpenRouter => &["OPENROUTER_API_KEY"],
            Self::Compatible | Self::Ollama | Self::Local => &[],
        }
    }
}

impl FromStr for ProviderName {
    type Err = String;

    fn from_str(text: &str) -> Result<ProviderName, String> {
        let known = Self::ALL.into_iter().find(|provider| provider.as_str().eq_ignore_ascii_case(text));
        known.ok_or_else(|| format!("unknown provider; use one of {}", Self::ALL.map(Self::as_str).join(", ")))
    }
}

/// `provider/model`. The model's part may hold slashes of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelName {
    pub provider: ProviderName,
    pub model: String,
}

impl FromStr for ModelName {
    type Err = String;

    fn from_str(text: &str) -> Result<ModelName, String> {
        match text.trim().split_once('/') {
            Some((provider, model)) if !model.is_empty() => {
                Ok(ModelName { provider: provider.parse()?, model: model.into() })
            }
            _ => Err("expected provider/model, such as ollama/qwen3-coder".into()),
        }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider.as_str(), self.model)
    }
}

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

    fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    fn with_path(&self, path: &str) -> BaseUrl {
        let mut url = self.0.clone();
        url.set_path(path);
        BaseUrl(url)
    }
}

impl FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<BaseUrl, &'static str> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(BaseUrl).ok_or("expected an address that starts with http:// or https://")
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

deserialize_by_parsing!(ProviderName, ModelName, BaseUrl, SearchEngine);

fn variable_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(deserializer)?;
    // Capitals only, which is what tells a name from a pasted key.
    if name.is_empty() || !name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')) {
        return Err(D::Error::custom("expected the name of a variable, such as MY_API_KEY, and not the key itself"));
    }
    Ok(Some(name))
}
