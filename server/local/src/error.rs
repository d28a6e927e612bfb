use std::io;
use std::path::{Path, PathBuf};

use emendo_config::ConfigError;
use emendo_model::ModelError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "No model is set up. Run `emendo setup` to install a local one, store a vendor's key with `emendo key`, or \
         set one such as ANTHROPIC_API_KEY, OPENAI_API_KEY or DEEPSEEK_API_KEY."
    )]
    NoModel,
    #[error("Setup was declined, and nothing was installed.")]
    Declined,
    /// The hub does not have a model, or will not hand it out.
    #[error(
        "The download of {repository} was refused (HTTP {status}). Check the name, set HF_ENDPOINT to a mirror, or \
         give `emendo setup` a GGUF file."
    )]
    Refused { repository: String, status: u16 },
    #[error("Cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// Anything else, with its way out.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub fn is_no_model(&self) -> bool {
        matches!(self, Error::NoModel)
    }
}

/// For `map_err`: says what was being done to which file.
pub(crate) fn cannot(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Io { action, path: path.into(), source }
}

/// The end of a program's output, where its reason for failing is.
pub(crate) fn last_lines(output: &[u8]) -> String {
    let output = String::from_utf8_lossy(output);
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(5)..].join("\n")
}
