//! A folder for an outside program to work in.

use std::path::PathBuf;

use emendo_process::{Ending, Listening, Outside, read_only_sandbox, sealed, unsealed};
use tempfile::TempDir;

use crate::{PATIENCE, Result, refuse};

pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self(builder.prefix("emendo-").tempdir()?))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        Ok(std::fs::write(self.path(name), content)?)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        std::fs::read(self.path(name)).map_err(|error| format!("The program left no {name}: {error}.").into())
    }

    /// Gives what the program printed. Of the user's files it can read only fonts, where it [`is_sealed`].
    pub async fn run(&self, program: &Outside, arguments: &[&str]) -> Result<Vec<u8>> {
        let (found, folder) = (program.find()?, self.0.path());
        let mut command = if is_sealed(program) {
            sealed(&found, folder, folder, Listening::InScratch)?
        } else {
            unsealed(&found, folder)
        };
        command.args(arguments).env("SOURCE_DATE_EPOCH", crate::made_at().to_string());
        let finished = emendo_process::finish(command, PATIENCE).await?;
        match finished.ending {
            Ending::Exited(0) => Ok(finished.output),
            Ending::TimedOut => refuse!("{} took over {} s. Split the work up.", program.name, PATIENCE.as_secs()),
            // A shell's statuses for a program that it may not run, or cannot find.
            Ending::Exited(126 | 127) if is_sealed(program) => refuse!(
                "{} cannot start in its sandbox: {} If {} is only a launcher, put the program's own folder first on PATH.",
                program.name,
                finished.last_words,
                found.display()
            ),
            _ => refuse!("{} failed: {}", program.name, finished.last_words),
        }
    }
}

/// On macOS, Chromium keeps its own sandbox, which cannot start inside another.
pub(crate) fn is_sealed(program: &Outside) -> bool {
    read_only_sandbox().is_ok() && !(cfg!(target_os = "macos") && program.name == Outside::CHROMIUM.name)
}
