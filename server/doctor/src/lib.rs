//! Checks of the settings, the project, the sandbox, the model and the editors.

mod editors;
mod keys;
mod model;
mod programs;
mod project;
mod sandbox;
mod version;

use std::io;
use std::path::Path;

use emendo_config::{Config, ConfigError, Environment};
use emendo_locale::{Phrase, tr};

const SETTINGS: Phrase = Phrase("Settings", "设置");
const DATA: Phrase = Phrase("Data", "数据");

#[derive(Debug, Clone)]
pub struct Finding {
    pub area: String,
    pub status: Status,
    pub message: String,
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Ok,
    Warning,
    /// Emendo cannot work until this is mended.
    Problem,
}

/// Runs every check, in 25 seconds at most.
pub async fn check(offline: bool) -> Vec<Finding> {
    check_in(Environment::of_process(), Path::new("."), offline).await
}

pub async fn check_in(environment: Environment, root: &Path, offline: bool) -> Vec<Finding> {
    emendo_process::avoid_programs_in(root);
    let config = Config::load_in(environment.clone());
    // Doctor starts Neovim, which gets no keys, even if the settings that name them cannot be read.
    let named = config.as_ref().map(Config::secret_variables).unwrap_or_default();
    let is_key = |name: &str| name.ends_with("_KEY") || named.iter().any(|known| known == name);
    let without_keys: Environment = environment.iter().filter(|(name, _)| !name.to_str().is_some_and(is_key)).collect();
    let own = async {
        match config {
            Ok(config) => with_settings(config, root, offline).await,
            Err(error) => vec![bad_settings(&error)],
        }
    };
    let (own, editors) = tokio::join!(own, editors::check(&without_keys));
    [own, editors, programs::check()].concat()
}

async fn with_settings(mut config: Config, root: &Path, offline: bool) -> Vec<Finding> {
    let project = project::check(&mut config, root);
    let level = config.permissions.level;
    let sandbox = sandbox::check(level, emendo_process::read_only_sandbox(), emendo_process::workspace_sandbox());
    let data = data_folder(&config.paths.data_dir);
    let (version, keys, model) =
        tokio::join!(version::check(&config, offline), keys::check(&config), model::check(&config));
    let mut findings = vec![version, settings(&config), project];
    findings.extend(project::faulty_secrets(root));
    findings.extend([data, sandbox, keys, model]);
    findings
}

fn settings(config: &Config) -> Finding {
    let file = &config.paths.config_file;
    let message = match file.exists() {
        true => tr!("{} is valid.", "{} 有效。", file.display()),
        false => tr!("{} does not exist, so the defaults hold.", "{} 不存在，因此使用默认设置。", file.display()),
    };
    Finding::ok(SETTINGS, message)
}

fn bad_settings(error: &ConfigError) -> Finding {
    let remedy = match error {
        ConfigError::Variable { name, .. } => tr!("Correct or unset {name}.", "请更正或取消 {name}。"),
        ConfigError::File { .. } => tr!("Correct or remove that line.", "请更正或删除该行。"),
        _ => tr!(
            "Mend the file's permissions, or set EMENDO_HOME to another folder.",
            "请修正该文件的权限，或把 EMENDO_HOME 设为其他文件夹。"
        ),
    };
    Finding::problem(SETTINGS, error.to_string(), remedy)
}

fn data_folder(folder: &Path) -> Finding {
    if let Err(error) = emendo_store::Store::open(folder) {
        return Finding { remedy: None, ..Finding::problem(DATA, error.to_string(), "") };
    }
    let write = || -> io::Result<()> { io::Write::write_all(&mut tempfile::tempfile_in(folder)?, b"test") };
    match write() {
        Ok(()) => Finding::ok(DATA, tr!("{} is writable.", "{} 可写入。", folder.display())),
        Err(error) => Finding::problem(
            DATA,
            tr!("Cannot write in {}: {}.", "无法写入 {}：{}。", folder.display(), emendo_locale::os_error(&error)),
            tr!(
                "Mend its permissions, free some space, or set EMENDO_HOME to another folder.",
                "请修正其权限、腾出一些空间，或把 EMENDO_HOME 设为其他文件夹。"
            ),
        ),
    }
}

impl Finding {
    fn ok(area: impl ToString, message: impl Into<String>) -> Finding {
        Finding { area: area.to_string(), status: Status::Ok, message: message.into(), remedy: None }
    }

    fn warning(area: impl ToString, message: impl Into<String>, remedy: impl Into<String>) -> Finding {
        Finding { status: Status::Warning, remedy: Some(remedy.into()), ..Finding::ok(area, message) }
    }

    fn problem(area: impl ToString, message: impl Into<String>, remedy: impl Into<String>) -> Finding {
        Finding { status: Status::Problem, ..Finding::warning(area, message, remedy) }
    }
}
