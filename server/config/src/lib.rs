//! Emendo's settings, folders and keys: `config.toml`, the `EMENDO_*` variables, and what a trusted project adds.

mod addons;
mod address;
mod agent;
mod candidate;
mod complaint;
mod environment;
mod error;
mod file;
mod header;
mod index;
mod keychain;
mod keys;
mod memory;
mod names;
mod paths;
mod permissions;
mod project;
mod provider;
#[cfg(test)]
mod schema;
mod settings;
mod voice;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;

use emendo_locale::tr;

pub use addons::{Choices, Owner, Switch, addon_name, read_addon_text};
pub use address::BaseUrl;
pub use agent::{AgentSettings, Effort};
pub use candidate::{Candidate, Fleeting};
pub use environment::Environment;
pub use error::ConfigError;
pub use file::{parse as parse_toml, replace as write_private};
pub use index::IndexSettings;
pub use keys::{Key, KeyPlace, KeySource, KeyStatus};
pub use memory::MemorySettings;
pub use names::{ModelName, OLLAMA_PORT, ProviderName};
pub use paths::Paths;
pub use permissions::{Level, Permissions};
pub use project::{Project, Standing};
pub use provider::{Amount, ModelSettings, Prices, ProviderSettings, Wire};
pub use settings::{LocalSettings, SearchEngine, UpdateSettings, WebSettings};
pub use voice::VoiceSettings;

const API_KEY: &str = "EMENDO_API_KEY";

#[derive(Debug, Clone)]
pub struct Config {
    pub paths: Paths,
    /// The model that the user chose, if any.
    pub model: Option<ModelName>,
    /// `EMENDO_CONTEXT_WINDOW`, which holds for whichever model is used.
    pub context_window: Option<NonZeroU32>,
    pub agent: AgentSettings,
    pub index: IndexSettings,
    pub memory: MemorySettings,
    /// Each path is absolute.
    pub docs: BTreeMap<String, PathBuf>,
    /// As written: a URL, a file or `$VARIABLE`.
    pub databases: BTreeMap<String, String>,
    pub local: LocalSettings,
    pub permissions: Permissions,
    pub updates: UpdateSettings,
    pub voice: VoiceSettings,
    pub web: WebSettings,
    pub environment: Environment,
    /// The project's own files, if the user trusts them.
    pub project: Option<std::sync::Arc<Project>>,
    /// Changes whenever config.toml does.
    pub revision: u64,
    providers: BTreeMap<ProviderName, ProviderSettings>,
    /// The provider that `EMENDO_API_KEY` is for.
    overridden: Option<ProviderName>,
    tried_key: Option<(ProviderName, Key)>,
}

impl Config {
    /// Reads the settings of this process. Creates nothing.
    pub fn load() -> Result<Config, ConfigError> {
        Config::load_in(Environment::of_process())
    }

    pub fn load_in(environment: Environment) -> Result<Config, ConfigError> {
        let paths = Paths::locate_in(&environment)?;
        let (
            settings::Settings {
                model,
                mut providers,
                agent,
                index,
                memory,
                docs,
                databases,
                local,
                permissions: layer,
                updates,
                voice,
                web,
                language: _,
            },
            revision,
        ) = file::read(&paths.config_file)?;
        let overriding = variable::<ModelName>(&environment, "EMENDO_MODEL")?;
        let base_url = variable::<BaseUrl>(&environment, "EMENDO_BASE_URL")?;
        let context_window = variable(&environment, "EMENDO_CONTEXT_WINDOW")?;
        if let Some(endpoint) = variable(&environment, "AZURE_OPENAI_ENDPOINT").unwrap_or_default() {
            providers.entry(ProviderName::Azure).or_default().base_url.get_or_insert(endpoint);
        }
        // The overrides go with EMENDO_MODEL alone. Were they to follow `model`, a change to it would redirect a key.
        if let Some(model) = &overriding {
            check_known(&providers, &model.provider)
                .map_err(|message| ConfigError::Variable { name: "EMENDO_MODEL", message })?;
            let chosen = providers.entry(model.provider.clone()).or_default();
            chosen.base_url = base_url.or(chosen.base_url.take());
        } else if base_url.is_some() {
            let message = tr!(
                "it holds only for the model in EMENDO_MODEL. Unset it, or also set EMENDO_MODEL, such as compatible/NAME",
                "它只对 EMENDO_MODEL 中的模型生效。请取消它，或同时设置 EMENDO_MODEL，如 compatible/NAME"
            );
            return Err(ConfigError::Variable { name: "EMENDO_BASE_URL", message });
        }
        let mut permissions = Permissions::default();
        permissions.add(layer);
        let overridden = overriding.as_ref().map(|model| model.provider.clone());
        Ok(Config {
            overridden,
            tried_key: None,
            paths,
            model: overriding.or(model),
            context_window,
            agent,
            index,
            memory,
            docs: docs.into_iter().map(|(name, path)| (name, path.as_ref().into())).collect(),
            databases,
            local,
            permissions,
            updates,
            voice,
            web,
            environment,
            project: None,
            revision,
            providers,
        })
    }

    /// These settings with another model chosen. The `EMENDO_*` overrides stay with the provider that they were for.
    pub fn with_model(&self, name: &str) -> Result<Config, ConfigError> {
        Ok(Config { model: Some(self.model_name(name)?), ..self.clone() })
    }

    /// Adds the permissions and the check command of a project, which the user must have trusted. On an error nothing is added.
    pub fn add_project(&mut self, project: &Project) -> Result<(), ConfigError> {
        let settings = project.settings()?;
        self.permissions.add(settings.permissions);
        self.agent.check = settings.agent.check.or(self.agent.check.take());
        self.project = Some(project.clone().into());
        Ok(())
    }

    /// A provider's settings, with the environment's overrides and its default address.
    pub fn provider(&self, name: &ProviderName) -> ProviderSettings {
        let mut settings = self.providers.get(name).cloned().unwrap_or_default();
        settings.base_url = settings.base_url.or_else(|| name.default_url());
        if self.overridden.as_ref() == Some(name) && self.environment.get(API_KEY).is_some() {
            settings.api_key_env = Some(API_KEY.into());
        }
        settings
    }

    /// The built-in providers, then the user's own.
    pub fn provider_names(&self) -> impl Iterator<Item = ProviderName> {
        let named = self.providers.keys().filter(|name| matches!(name, ProviderName::Named(_)));
        ProviderName::ALL.into_iter().chain(named.cloned())
    }

    /// Whether the user gave this provider a table or chose one of its models.
    pub fn mentions(&self, provider: &ProviderName) -> bool {
        self.providers.contains_key(provider) || self.model.as_ref().is_some_and(|model| model.provider == *provider)
    }

    /// What the user set for a model, under its own name, its provider's or in the environment.
    pub fn model_settings(&self, name: &ModelName) -> ModelSettings {
        let mut settings = self.provider(&name.provider).of_model(&name.model);
        settings.context_window = self.context_window.or(settings.context_window);
        settings
    }

    /// Sets `model` in config.toml, and leaves the rest of the file as it is.
    pub fn record_model(&self, name: &str) -> Result<(), ConfigError> {
        file::set(&self.paths.config_file, &[(&["model"], &self.model_name(name)?.to_string())])
    }

    /// Sets `model` under `[local]` in config.toml, and leaves the rest of the file as it is.
    pub fn record_local_model(&self, name: &str) -> Result<(), ConfigError> {
        file::set(&self.paths.config_file, &[(&["local", "model"], name)])
    }

    fn model_name(&self, name: &str) -> Result<ModelName, ConfigError> {
        let known =
            name.parse().and_then(|name: ModelName| check_known(&self.providers, &name.provider).map(|()| name));
        known.map_err(|message| ConfigError::Variable { name: "model", message })
    }
}

/// A name that is not built in is a slip, unless it has an address.
fn check_known(providers: &BTreeMap<ProviderName, ProviderSettings>, name: &ProviderName) -> Result<(), String> {
    let is_known = |name: &ProviderName| {
        !matches!(name, ProviderName::Named(_)) || providers.get(name).is_some_and(|table| table.base_url.is_some())
    };
    if is_known(name) {
        return Ok(());
    }
    let built_in = ProviderName::ALL;
    let named = providers.keys().filter(|name| is_known(name) && !built_in.contains(name));
    let known = built_in.iter().chain(named).map(ProviderName::as_str).collect::<Vec<_>>().join(", ");
    Err(tr!(
        "unknown provider; use one of {known}, or give it a base_url under [providers.NAME]",
        "未知的服务商；请使用 {known} 之一，或在 [providers.名称] 下为它设置 base_url"
    ))
}

fn variable<T: FromStr<Err: ToString>>(
    environment: &Environment,
    name: &'static str,
) -> Result<Option<T>, ConfigError> {
    let parsed = environment.get(name).map(T::from_str).transpose();
    parsed.map_err(|error| ConfigError::Variable { name, message: error.to_string() })
}
