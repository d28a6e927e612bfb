//! Finding Ollama, and installing it with a package manager that the machine has.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use emendo_config::{Config, Environment};
use emendo_locale::{Phrase, tr};
use emendo_process::is_in_workspace;
use tokio::process::Command;

use crate::error::{Error, cannot, last_lines};
use crate::folders::Folders;

/// A program on the `PATH`.
pub fn find_program(environment: &Environment, name: &str) -> Option<PathBuf> {
    on_path(environment, name).next()
}

fn on_path(environment: &Environment, name: &str) -> impl Iterator<Item = PathBuf> {
    let found = environment.get_os("PATH").and_then(|path| which::which_in_global(name, Some(path)).ok());
    // A relative entry would run whatever the open project holds under that name.
    found.into_iter().flatten().filter(|path| path.is_absolute())
}

pub(crate) fn find_ollama(config: &Config) -> Option<PathBuf> {
    let runtime = Folders::of(config).runtime;
    let name = format!("ollama{}", std::env::consts::EXE_SUFFIX);
    let own = ["bin", "Library/bin", "Scripts"].map(|folder| runtime.join(folder).join(&name));
    // An editor's PATH often lacks the folders that installers add.
    let usual = if cfg!(target_os = "macos") {
        ["/opt/homebrew/bin", "/usr/local/bin", "/Applications/Ollama.app/Contents/Resources"].map(PathBuf::from).into()
    } else {
        Vec::from_iter(config.environment.get_os("LOCALAPPDATA").map(|local| Path::new(local).join("Programs/Ollama")))
    };
    // It is started unasked, so it must not be one that a project supplies.
    let installed = on_path(&config.environment, "ollama").filter(|path| !is_in_workspace(path));
    own.into_iter().chain(installed).chain(usual.iter().map(|folder| folder.join(&name))).find(|path| path.is_file())
}

pub(crate) fn inherit_all_but_keys(command: &mut Command, config: &Config) {
    command.env_clear().envs(config.environment.iter());
    for name in config.secret_variables() {
        command.env_remove(name);
    }
}

pub(crate) struct Installer {
    pub name: &'static str,
    program: PathBuf,
}

impl Installer {
    /// Those that install into Emendo's own folder come first.
    pub fn find(config: &Config) -> Result<Installer, Error> {
        let found = ["micromamba", "conda", "brew", "winget"].into_iter().find_map(|name| {
            // A shell often knows the first two only as functions, and their files by these variables.
            let hint = match name {
                "micromamba" => config.environment.get_os("MAMBA_EXE"),
                "conda" => config.environment.get_os("CONDA_EXE"),
                _ => None,
            };
            let program =
                find_program(&config.environment, name).or(hint.map(PathBuf::from).filter(|path| path.is_file()))?;
            Some(Installer { name, program })
        });
        found.ok_or_else(|| {
            Error::Failed(
                tr!("The local model needs Ollama, and this machine has none of micromamba, conda, brew and winget to \
                 install it with. Install Ollama from https://ollama.com/download, then run `emendo setup` again.", "本地模型需要 Ollama，而这台机器上没有可用来安装它的 micromamba、conda、brew 或 winget。请从 https://ollama.com/download 安装 Ollama，然后再次运行 `emendo setup`。"),
            )
        })
    }

    pub fn describe(&self) -> String {
        let extent = match self.name {
            "brew" => tr!("for the whole system, about 100 MB", "全系统安装，约 100 MB"),
            "winget" => tr!("for your account, about 2 GB", "仅为你的账户安装，约 2 GB"),
            _ => tr!(
                "in Emendo's folder, about 50 MB, or 2 GB with NVIDIA support",
                "装在 Emendo 的文件夹中，约 50 MB，含 NVIDIA 支持则约 2 GB"
            ),
        };
        tr!("install Ollama with {} ({extent})", "用 {} 安装 Ollama（{extent}）", self.name)
    }

    pub async fn install(&self, config: &Config) -> Result<(), Error> {
        let words = |line: &str| line.split(' ').map(OsString::from).collect::<Vec<_>>();
        let arguments = match self.name {
            "brew" => words("install ollama"),
            "winget" => words(
                "install --id Ollama.Ollama --exact --silent --accept-package-agreements --accept-source-agreements",
            ),
            _ => {
                let runtime = Folders::of(config).runtime;
                // An interrupted installation leaves a folder that these two refuse to fill.
                if runtime.exists() {
                    std::fs::remove_dir_all(&runtime).map_err(cannot(Phrase("clear", "清空"), &runtime))?;
                }
                let start = words("create --yes --quiet --override-channels --channel conda-forge --prefix");
                [start, vec![runtime.into(), "ollama".into()]].concat()
            }
        };
        let mut command = Command::new(&self.program);
        inherit_all_but_keys(&mut command, config);
        let running = command.args(arguments).stdin(Stdio::null()).kill_on_drop(true).output();
        let output = running.await.map_err(cannot(Phrase("run", "运行"), &self.program))?;
        if output.status.success() && find_ollama(config).is_some() {
            return Ok(());
        }
        let said = last_lines(&[output.stdout, output.stderr].concat());
        Err(Error::Failed(tr!(
            "{} did not install Ollama:\n{said}\nInstall it from https://ollama.com/download, then run `emendo setup` again.",
            "{} 未能安装 Ollama：\n{said}\n请从 https://ollama.com/download 安装，然后再次运行 `emendo setup`。",
            self.name
        )))
    }
}
