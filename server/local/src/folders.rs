//! The local model's files, all under one folder.

use std::fs;
use std::path::PathBuf;

use emendo_config::Config;
use emendo_store::Lock;

use crate::error::{CREATE, Error, LOCK, cannot};

pub(crate) struct Folders {
    /// Also the home folder that Ollama sees.
    pub root: PathBuf,
    /// Ollama, if conda or micromamba installed it.
    pub runtime: PathBuf,
    pub models: PathBuf,
    pub downloads: PathBuf,
}

impl Folders {
    pub fn of(config: &Config) -> Folders {
        let root = config.paths.data_dir.join("local");
        Folders { runtime: root.join("runtime"), models: root.join("models"), downloads: root.join("downloads"), root }
    }

    /// `None` if another holds it.
    pub fn try_lock(&self, name: &str) -> Result<Option<Lock>, Error> {
        fs::create_dir_all(&self.root).map_err(cannot(CREATE, &self.root))?;
        let path = self.root.join(name);
        Lock::exclusive_if_free(&path).map_err(cannot(LOCK, &path))
    }

    /// Where Ollama keeps the manifests of models that have no registry in their name.
    pub fn library(&self) -> PathBuf {
        self.models.join("manifests").join("registry.ollama.ai").join("library")
    }

    /// The names of the models that `emendo setup` installed, in order.
    pub fn installed(&self) -> Vec<String> {
        let entries = fs::read_dir(self.library()).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| self.has_model(name))
            .collect();
        names.sort();
        names
    }

    pub fn has_model(&self, name: &str) -> bool {
        self.library().join(name).join("latest").is_file()
    }
}
