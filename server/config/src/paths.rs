//! Where Emendo keeps its files.

use std::path::{self, PathBuf};

use etcetera::BaseStrategy;

use crate::{ConfigError, Environment};

/// Absolute paths, which need not exist yet.
#[derive(Debug, Clone)]
pub struct Paths {
    pub config_file: PathBuf,
    /// The database and the local model.
    pub data_dir: PathBuf,
    /// What can be deleted at any time.
    pub cache_dir: PathBuf,
}

impl Paths {
    pub fn locate() -> Result<Paths, ConfigError> {
        Paths::locate_in(&Environment::of_process())
    }

    pub fn locate_in(environment: &Environment) -> Result<Paths, ConfigError> {
        if let Some(home) = environment.get_os("EMENDO_HOME") {
            let home = path::absolute(home)
                .map_err(|error| ConfigError::Variable { name: "EMENDO_HOME", message: error.to_string() })?;
            return Ok(Paths { config_file: home.join("config.toml"), cache_dir: home.join("cache"), data_dir: home });
        }
        let base = etcetera::choose_base_strategy().map_err(|_| ConfigError::NoHome)?;
        let config_file = base.config_dir().join("emendo").join("config.toml");
        let cache_dir = base.cache_dir().join("emendo");
        Ok(if cfg!(windows) {
            // The data folder that Windows offers roams between machines, which a model of gigabytes must not.
            Paths { config_file, data_dir: cache_dir.join("data"), cache_dir: cache_dir.join("cache") }
        } else {
            Paths { config_file, data_dir: base.data_dir().join("emendo"), cache_dir }
        })
    }
}
