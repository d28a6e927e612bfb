//! From settings to a model: each vendor's address, key and dialect.

use std::num::NonZeroU32;

use emendo_config::{BaseUrl, Config, Key, ModelName, ProviderName};

use crate::dialect::{Dialect, Replay};
use crate::{Compatible, ErrorKind, Model, ModelError, Ollama};

/// The context window of a model that nothing describes.
pub const UNKNOWN_WINDOW: u32 = 128_000;
const OLLAMA_PORT: u16 = 11434;

/// A vendor's Chat Completions endpoint.
struct Vendor {
    base_url: &'static str,
    default_model: &'static str,
    dialect: Dialect,
}

/// Opens the model called `name`. It sends no request, except to ask Ollama for a window that is not set.
pub async fn open(config: &Config, name: &ModelName) -> Result<Model, ModelError> {
    let settings = config.provider(name.provider);
    let named_key =
        settings.api_key_env.map(|variable| config.environment.key(&variable).ok_or_else(|| unset(&variable)));
    let named_key = named_key.transpose()?;
    if name.provider == ProviderName::Ollama {
        let base = settings.base_url.unwrap_or_else(|| BaseUrl::loopback(OLLAMA_PORT, ""));
        let ollama = Ollama::new(&base, &name.model, named_key)?;
        return Ok(ollama.into_model(name.to_string(), settings.context_window).await);
    }
    let provider = match (Vendor::of(name.provider), settings.base_url) {
        (Some(vendor), base) => {
            let base = base.unwrap_or_else(|| vendor.base());
            let key = match named_key {
                None if vendor.owns(&base) => Some(vendor.key(config, name.provider)?),
                named => named,
            };
            Compatible::speaking(vendor.dialect, &base, &name.model, key)?
        }
        (None, Some(base)) => Compatible::new(&base, &name.model, named_key)?,
        (None, None) => {
            let provider = name.provider.as_str();
            let remedy = format!("Set EMENDO_BASE_URL, or base_url under [providers.{provider}] in config.toml.");
            return Err(ModelError::new(ErrorKind::Settings, format!("{name} has no server address."), remedy));
        }
    };
    let context_window = settings.context_window.map_or(UNKNOWN_WINDOW, NonZeroU32::get);
    Ok(Model { name: name.to_string(), context_window, provider: Box::new(provider) })
}

/// The default model of the first vendor whose key is in the environment, and that key's variable.
pub fn model_for_key(config: &Config) -> Option<(ModelName, String)> {
    ProviderName::ALL.into_iter().find_map(|provider| {
        let vendor = Vendor::of(provider)?;
        let settings = config.provider(provider);
        let key = match settings.api_key_env {
            Some(variable) => config.environment.key(&variable)?,
            None if settings.base_url.is_some_and(|base| !vendor.owns(&base)) => return None,
            None => vendor.key(config, provider).ok()?,
        };
        Some((ModelName { provider, model: vendor.default_model.into() }, key.variable))
    })
}

impl Vendor {
    fn of(provider: ProviderName) -> Option<Vendor> {
        // Their current models refuse a temperature, ignore it or work worse with one.
        let hosted = Dialect { temperature: false, reasoning: Replay::Never, ..Dialect::COMMON };
        let (base_url, default_model, dialect) = match provider {
            ProviderName::Anthropic => ("https://api.anthropic.com/v1", "claude-sonnet-5-5", hosted),
            // Later models refuse tools together with reasoning on this wire.
            ProviderName::OpenAi => {
                ("https://api.openai.com/v1", "gpt-5.2", Dialect { completion_tokens: true, ..hosted })
            }
            ProviderName::DeepSeek => {
                ("https://api.deepseek.com", "deepseek-v4-pro", Dialect { reasoning: Replay::Always, ..hosted })
            }
            ProviderName::Glm => {
                let dialect = Dialect { reasoning: Replay::WithCalls, tool_stream: true, ..hosted };
                ("https://api.z.ai/api/paas/v4", "glm-5.3", dialect)
            }
            ProviderName::Gemini => {
                let dialect = Dialect { signature_waiver: true, ..hosted };
                ("https://generativelanguage.googleapis.com/v1beta/openai", "gemini-flash-latest", dialect)
            }
            ProviderName::OpenRouter => ("https://openrouter.ai/api/v1", "deepseek/deepseek-v4-pro", Dialect::COMMON),
            ProviderName::Compatible | ProviderName::Ollama | ProviderName::Local => return None,
        };
        Some(Vendor { base_url, default_model, dialect })
    }

    fn base(&self) -> BaseUrl {
        self.base_url.parse().expect("a valid address")
    }

    fn owns(&self, base: &BaseUrl) -> bool {
        base.url().origin() == self.base().url().origin()
    }

    /// The vendor's key from its usual variable.
    fn key(&self, config: &Config, provider: ProviderName) -> Result<Key, ModelError> {
        let variables = provider.key_variables();
        let key = variables.iter().find_map(|name| config.environment.key(name)).ok_or_else(|| unset(variables[0]))?;
        // Relays tell their users to put the relay's key and address in the vendor's variables.
        let redirect = key.variable.replace("API_KEY", "BASE_URL");
        match config.environment.get(&redirect) {
            Some(base) if !base.parse().is_ok_and(|base| self.owns(&base)) => Err(ModelError::new(
                ErrorKind::Settings,
                format!("{redirect} names another server, so {} may not be this vendor's key.", key.variable),
                "Give Emendo the address and key in EMENDO_BASE_URL and EMENDO_API_KEY.",
            )),
            _ => Ok(key),
        }
    }
}

fn unset(variable: &str) -> ModelError {
    let remedy = "Put the API key in it, then restart Emendo or your editor.";
    ModelError::new(ErrorKind::Key, format!("{variable} is not set."), remedy)
}
