//! From settings to a model: each vendor's default model and dialect.

use std::num::NonZeroU32;

use emendo_config::{Config, ConfigError, Key, KeyPlace, KeySource, ModelName, ProviderName};

use crate::dialect::{Dialect, Replay};
use crate::{Compatible, ErrorKind, Model, ModelError, Ollama};

/// The context window of a model that nothing describes.
pub const UNKNOWN_WINDOW: u32 = 128_000;

/// A vendor's Chat Completions endpoint.
struct Vendor {
    default_model: &'static str,
    dialect: Dialect,
}

/// Opens the model called `name`. It sends no request, except to ask Ollama for a window that is not set.
pub async fn open(config: &Config, name: &ModelName) -> Result<Model, ModelError> {
    let settings = config.provider(name.provider);
    let Some(base) = settings.base_url else {
        let provider = name.provider.as_str();
        let remedy = format!("Set EMENDO_BASE_URL, or base_url under [providers.{provider}] in config.toml.");
        return Err(ModelError::new(ErrorKind::Settings, format!("{name} has no server address."), remedy));
    };
    let place = config.key_place(name.provider);
    let if_no_key = place.advice();
    let key = fetch(place).await?;
    if name.provider == ProviderName::Ollama {
        let mut ollama = Ollama::new(&base, &name.model, key)?;
        ollama.endpoint.if_no_key = if_no_key;
        return Ok(ollama.into_model(name.to_string(), settings.context_window).await);
    }
    let dialect = Vendor::of(name.provider).map_or(Dialect::COMMON, |vendor| vendor.dialect);
    let mut provider = Compatible::speaking(dialect, &base, &name.model, key)?;
    provider.endpoint.if_no_key = if_no_key;
    let context_window = settings.context_window.map_or(UNKNOWN_WINDOW, NonZeroU32::get);
    Ok(Model::new(name.to_string(), context_window, Box::new(provider)))
}

/// The default model of the first vendor with a key in the environment, or else in the keychain, which is not opened.
pub fn model_for_key(config: &Config) -> Option<(ModelName, KeySource)> {
    let with_key = ProviderName::ALL.into_iter().filter_map(|provider| {
        let model = Vendor::of(provider)?.default_model.into();
        Some((ModelName { provider, model }, config.key_place(provider).source()?))
    });
    with_key.min_by_key(|(_, source)| matches!(source, KeySource::Keychain { .. }))
}

async fn fetch(place: KeyPlace) -> Result<Option<Key>, ModelError> {
    let fetched = match place.source() {
        Some(KeySource::Keychain { .. }) => {
            let task = tokio::task::spawn_blocking(move || place.fetch());
            task.await.map_err(|error| ModelError::new(ErrorKind::Key, format!("{error}."), "Try again."))?
        }
        _ => place.fetch(),
    };
    fetched.map_err(|error| match error {
        ConfigError::Key { cause, remedy } => ModelError::new(ErrorKind::Key, cause, remedy),
        other => ModelError::new(ErrorKind::Key, format!("{other}."), "Run `emendo doctor`."),
    })
}

impl Vendor {
    fn of(provider: ProviderName) -> Option<Vendor> {
        // Their current models refuse a temperature, ignore it or work worse with one.
        let hosted = Dialect { temperature: false, reasoning: Replay::Never, ..Dialect::COMMON };
        let (default_model, dialect) = match provider {
            ProviderName::Anthropic => ("claude-sonnet-5-5", hosted),
            // Later models refuse tools together with reasoning on this wire.
            ProviderName::OpenAi => ("gpt-5.2", Dialect { completion_tokens: true, ..hosted }),
            ProviderName::DeepSeek => ("deepseek-v4-pro", Dialect { reasoning: Replay::Always, ..hosted }),
            ProviderName::Glm => ("glm-5.3", Dialect { reasoning: Replay::WithCalls, tool_stream: true, ..hosted }),
            ProviderName::Gemini => ("gemini-flash-latest", Dialect { signature_waiver: true, ..hosted }),
            ProviderName::OpenRouter => ("deepseek/deepseek-v4-pro", Dialect::COMMON),
            ProviderName::Compatible | ProviderName::Ollama | ProviderName::Local => return None,
        };
        Some(Vendor { default_model, dialect })
    }
}
