//! The names of providers and models.

use std::fmt;
use std::str::FromStr;

use emendo_locale::tr;

use crate::BaseUrl;
use crate::keys::BRAVE;
use crate::settings::deserialize_by_parsing;

pub const OLLAMA_PORT: u16 = 11434;
const AZURE_DOMAINS: [&str; 5] = [
    ".openai.azure.com",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
    ".openai.azure.us",
    ".openai.azure.cn",
];
pub(crate) const LONGEST_NAME: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProviderName {
    Anthropic,
    OpenAi,
    DeepSeek,
    Glm,
    Gemini,
    OpenRouter,
    Azure,
    Compatible,
    Ollama,
    /// The Ollama that Emendo starts and stops.
    Local,
    /// An endpoint that the user named, in lower case.
    Named(String),
}

impl ProviderName {
    /// Vendors come in the order in which their keys are looked for.
    pub const ALL: [ProviderName; 10] = {
        use ProviderName::*;
        [Anthropic, OpenAi, DeepSeek, Glm, Gemini, OpenRouter, Azure, Compatible, Ollama, Local]
    };

    pub fn as_str(&self) -> &str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::DeepSeek => "deepseek",
            Self::Glm => "glm",
            Self::Gemini => "gemini",
            Self::OpenRouter => "openrouter",
            Self::Azure => "azure",
            Self::Compatible => "compatible",
            Self::Ollama => "ollama",
            Self::Local => "local",
            Self::Named(name) => name,
        }
    }

    /// The address unless the user gives another.
    pub fn default_url(&self) -> Option<BaseUrl> {
        let address = match self {
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::DeepSeek => "https://api.deepseek.com",
            Self::Glm => "https://api.z.ai/api/paas/v4",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta",
            Self::OpenRouter => "https://openrouter.ai/api/v1",
            Self::Ollama => return Some(BaseUrl::loopback(OLLAMA_PORT, "")),
            Self::Azure | Self::Compatible | Self::Local | Self::Named(_) => return None,
        };
        Some(address.parse().expect("a valid address"))
    }

    /// Whether `base` is the vendor's own server, which may have the vendor's key.
    pub fn owns(&self, base: &BaseUrl) -> bool {
        let (scheme, host) = (base.url().scheme(), base.url().host_str().unwrap_or_default());
        match self {
            Self::Azure => scheme == "https" && AZURE_DOMAINS.iter().any(|domain| host.ends_with(domain)),
            Self::Glm if base.origin() == "https://open.bigmodel.cn" => true,
            _ => self.default_url().is_some_and(|own| own.origin() == base.origin()),
        }
    }

    /// Where the vendor's own tools look for its key.
    pub fn key_variables(&self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::DeepSeek => &["DEEPSEEK_API_KEY"],
            Self::Glm => &["ZAI_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::OpenRouter => &["OPENROUTER_API_KEY"],
            Self::Azure => &["AZURE_OPENAI_API_KEY"],
            Self::Compatible | Self::Ollama | Self::Local | Self::Named(_) => &[],
        }
    }
}

impl FromStr for ProviderName {
    type Err = String;

    fn from_str(text: &str) -> Result<ProviderName, String> {
        let name = text.to_lowercase();
        // It also names the file that notes a stored key.
        let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
        if !is_word || name == BRAVE || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Err(tr!(
                "a provider's name has up to {LONGEST_NAME} letters, digits, - or _, and is not {BRAVE}",
                "服务商名称最多 {LONGEST_NAME} 个字符，只能含文字、数字、- 或 _，且不能是 {BRAVE}"
            ));
        }
        Ok(Self::ALL.into_iter().find(|provider| provider.as_str() == name).unwrap_or(Self::Named(name)))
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
            _ => Err(tr!(
                "expected provider/model, such as ollama/qwen3-coder",
                "应为“服务商/模型”，如 ollama/qwen3-coder"
            )),
        }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider.as_str(), self.model)
    }
}

deserialize_by_parsing!(ProviderName, ModelName);
