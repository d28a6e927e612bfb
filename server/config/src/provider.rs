//! A table under `[providers]`: where a server is, and what holds for its models.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::str::FromStr;

use emendo_locale::tr;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::header::{HeaderName, HeaderText};
use crate::settings::{deserialize_by_parsing, is_variable_name};
use crate::{BaseUrl, Effort};

/// Declares both tables, since `#[serde(flatten)]` would cost an error its line.
macro_rules! tables {
    (server { $($server:tt)* } model { $($(#[$about:meta])* $field:ident: $kind:ty,)* }) => {
        /// A server, and the defaults for its models.
        #[derive(Debug, Clone, Default, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields)]
        pub struct ProviderSettings {
            $($server)*
            $($(#[$about])* pub $field: Option<$kind>,)*
        }

        /// What holds for one model.
        #[derive(Debug, Clone, Default, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields)]
        pub struct ModelSettings {
            $($(#[$about])* pub $field: Option<$kind>,)*
        }

        impl ProviderSettings {
            /// The model's own settings, and the provider's where it has none.
            pub(crate) fn of_model(self, model: &str) -> ModelSettings {
                let alike = || self.models.iter().find(|(name, _)| plain(name).eq_ignore_ascii_case(plain(model)));
                let own = self.models.get_key_value(model).or_else(alike).map(|(_, own)| own.clone()).unwrap_or_default();
                ModelSettings { $($field: own.$field.or(self.$field),)* }
            }
        }
    };
}

tables! {
    server {
        /// The server's address, which usually ends in /v1.
        pub base_url: Option<BaseUrl>,
        /// The variable that holds the key.
        #[serde(deserialize_with = "variable_name")]
        pub api_key_env: Option<String>,
        /// Sent with every request. `${NAME}` in a value stands for that variable, which is treated as a key.
        #[cfg_attr(test, schemars(with = "BTreeMap<String, String>"))]
        pub(crate) headers: BTreeMap<HeaderName, HeaderText>,
        /// Seconds to wait for a connection.
        pub connect_timeout: Option<NonZeroU32>,
        /// Settings of single models, by name.
        pub models: BTreeMap<String, ModelSettings>,
    }
    model {
        /// The API to speak.
        wire: Wire,
        /// How many tokens a prompt may have.
        context_window: NonZeroU32,
        /// How many tokens a reply may have.
        max_output_tokens: NonZeroU32,
        /// The sampling temperature.
        temperature: Amount,
        /// The share of likely tokens to sample from.
        top_p: Amount,
        /// How hard the model thinks before it answers.
        effort: Effort,
        /// Merged into the body of every request, for what only this server knows.
        extra_body: Map<String, Value>,
        /// US dollars for a million tokens.
        prices: Prices,
        /// Whether the model is sent images.
        images: bool,
        /// Whether the model is offered tools.
        tools: bool,
        /// Whether the model gets the profile for small models.
        small: bool,
        /// Whether the model runs on your own hardware, and so is free, slow to start and busy with one request.
        local: bool,
        /// Seconds for which the server may be silent.
        stall_timeout: NonZeroU32,
        /// How often a request that fails for a passing reason is sent again.
        retries: u8,
    }
}

/// Ollama takes `name` to mean `name:latest`.
fn plain(model: &str) -> &str {
    model.strip_suffix(":latest").unwrap_or(model)
}

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Prices {
    pub input: Amount,
    pub output: Amount,
    /// By default, the price of input.
    pub cache_read: Option<Amount>,
    /// By default, the price of input.
    pub cache_write: Option<Amount>,
}

/// A number that is finite and not negative.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Amount(pub f64);

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Amount, D::Error> {
        let number = f64::deserialize(deserializer).ok().filter(|number| number.is_finite() && *number >= 0.0);
        number.map(Amount).ok_or_else(|| D::Error::custom(tr!("expected a number, 0 or more", "应为不小于 0 的数字")))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    /// OpenAI's Chat Completions, which most servers speak.
    Chat,
    Responses,
    /// Anthropic's.
    Messages,
    Gemini,
    Ollama,
}

impl Wire {
    pub const ALL: [Wire; 5] = [Self::Chat, Self::Responses, Self::Messages, Self::Gemini, Self::Ollama];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::Responses => "responses",
            Self::Messages => "messages",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        }
    }
}

impl FromStr for Wire {
    type Err = String;

    fn from_str(text: &str) -> Result<Wire, String> {
        let known = Self::ALL.into_iter().find(|wire| wire.as_str().eq_ignore_ascii_case(text.trim()));
        known.ok_or_else(|| tr!("use one of {}", "请使用以下之一：{}", Self::ALL.map(Self::as_str).join(", ")))
    }
}

deserialize_by_parsing!(Wire);

fn variable_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(deserializer)?;
    if !is_variable_name(&name) {
        return Err(D::Error::custom(tr!(
            "expected the name of a variable, such as MY_API_KEY, and not the key itself",
            "应为环境变量的名称（如 MY_API_KEY），而不是密钥本身"
        )));
    }
    Ok(Some(name))
}
