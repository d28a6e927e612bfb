//! Emendo's settings, folders and keys: `config.toml`, the `EMENDO_*` variables, and what a trusted project adds.

mod agent;
mod environment;
mod file;
mod keychain;
mod keys;
mod paths;
mod permissions;
mod project;
mod settings;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;

pub use agent::{AgentSettings, Effort};
pub use environment::Environment;
pub use keys::{Key, KeyPlace, KeySource, KeyStatus};
pub use paths::Paths;
pub use permissions::{Level, Permissions};
pub use project::{Project, Standing};
pub use settings::{BaseUrl, LocalSettings, ModelName, ProviderName, ProviderSettings, SearchEngine, WebSettings};

const API_KEY: &str = "EMENDO_API_KEY";

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("Cannot find your home folder. Set EMENDO_HOME to the folder that Emendo should use.")]
    NoHome,
    #[error("Cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    #[error("{}:{line}: {message}", path.display())]
    File { path: PathBuf, line: usize, message: String },
    #[error("{name}: {message}")]
    Variable { name: &'static str, message: String },
    #[error("{} is not UTF-8, so Emendo will not rewrite it. Save it as UTF-8 and try again.", .0.display())]
    NotUtf8(PathBuf),
    /// A project's settings file that was not read.
    #[error("{} is not used: {reason}.", path.display())]
    Unused { path: PathBuf, reason: String },
    /// A key cannot be found, read or stored.
    #[error("{cause} {remedy}")]
    Key { cause: String, remedy: String },
}

#[derive(Debug, Clone)]
pub struct Config {
    pub paths: Paths,
    /// The model that the user chose, if any.
    pub model: Option<ModelName>,
    /// `EMENDO_CONTEXT_WINDOW`, which holds for whichever model is used.
    pub context_window: Option<NonZeroU32>,
    pub agent: AgentSettings,
    pub local: LocalSettings,
    pub permissions: Permissions,
    pub web: WebSettings,
    pub environment: Environment,
    /// Changes whenever config.toml does.
    pub revision: u64,
    providers: BTreeMap<ProviderName, ProviderSettings>,
    /// The provider that `EMENDO_API_KEY` is for.
    overridden: Option<ProviderName>,
}

impl Config {
    /// Reads the settings of this process. Creates nothing.
    pub fn load() -> Result<Config, ConfigError> {
        Config::load_in(Environment::of_process())
    }

    pub fn load_in(environment: Environment) -> Result<Config, ConfigError> {
        let paths = Paths::locate_in(&environment)?;
        let (settings::Settings { model, mut providers, agent, local, permissions: layer, web }, revision) =
            file::read(&paths.config_file)?;
        let model = variable::<ModelName>(&environment, "EMENDO_MODEL")?.or(model);
        let base_url = variable::<BaseUrl>(&environment, "EMENDO_BASE_URL")?;
        let context_window = variable(&environment, "EMENDO_CONTEXT_WINDOW")?;
        // The overrides reach only the chosen provider, so they cannot redirect a key that was merely found.
        if let Some(model) = &model {
            let chosen = providers.entry(model.provider).or_default();
            chosen.base_url = base_url.or(chosen.base_url.take());
        } else if base_url.is_some() {
            let message = "no model is chosen for this server. Also set EMENDO_MODEL, such as compatible/NAME".into();
            return Err(ConfigError::Variable { name: "EMENDO_BASE_URL", message });
        }
        let mut permissions = Permissions::default();
        permissions.add(layer);
        let overridden = model.as_ref().map(|model| model.provider);
        Ok(Config {
            overridden,
            paths,
            model,
            context_window,
            agent,
            local,
            permissions,
            web,
            environment,
            revision,
            providers,
        })
    }

    /// These settings with another model chosen. The `EMENDO_*` overrides stay with the provider that they were for.
    pub fn with_model(&self, name: &str) -> Result<Config, ConfigError> {
        let model = name.parse().map_err(|message| ConfigError::Variable { name: "model", message })?;
        Ok(Config { model: Some(model), ..self.clone() })
    }

    /// Adds the permissions of a project, which the user must have trusted. On an error nothing is added.
    pub fn add_project(&mut self, project: &Project) -> Result<(), ConfigError> {
        self.permissions.add(project.permissions()?);
        Ok(())
    }

    /// A provider's settings, with the environment's overrides and its default address.
    pub fn provider(&self, name: ProviderName) -> ProviderSettings {
        let mut settings = self.providers.get(&name).cloned().unwrap_or_default();
        settings.base_url = settings.base_url.or_else(|| name.default_url());
        settings.context_window = self.context_window.or(settings.context_window);
        if self.overridden == Some(name) && self.environment.get(API_KEY).is_some() {
            settings.api_key_env = Some(API_KEY.into());
        }
        settings
    }

    /// Sets `model` under `[local]` in config.toml, and leaves the rest of the file as it is.
    pub fn record_local_model(&self, name: &str) -> Result<(), ConfigError> {
        file::set_local_model(&self.paths.config_file, name)
    }
}

fn variable<T: FromStr<Err: ToString>>(
    environment: &Environment,
    name: &'static str,
) -> Result<Option<T>, ConfigError> {
    let parsed = environment.get(name).map(T::from_str).transpose();
    parsed.map_err(|error| ConfigError::Variable { name, message: error.to_string() })
}
