//! What can be wrong with the settings or a key, in words for the user.

use std::path::PathBuf;

use emendo_locale::{Phrase, os_error, tr};

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{}", tr!("Cannot find your home folder. Set EMENDO_HOME to the folder that Emendo should use.", "找不到主目录。请把 EMENDO_HOME 设为 Emendo 应使用的文件夹。"))]
    NoHome,
    #[error("{}", tr!("Cannot {action} {}: {}", "无法{action} {}：{}", path.display(), os_error(source)))]
    Io { action: Phrase, path: PathBuf, source: std::io::Error },
    #[error("{}:{line}: {message}", path.display())]
    File { path: PathBuf, line: usize, message: String },
    #[error("{name}: {message}")]
    Variable { name: &'static str, message: String },
    #[error("{}", tr!("{} is not UTF-8, so Emendo will not rewrite it. Save it as UTF-8 and try again.", "{} 不是 UTF-8 编码，Emendo 不会改写它。请另存为 UTF-8 后重试。", .0.display()))]
    NotUtf8(PathBuf),
    /// A project's settings file that was not read.
    #[error("{}", tr!("{} is not used: {reason}.", "未使用 {}：{reason}。", path.display()))]
    Unused { path: PathBuf, reason: String },
    /// A key cannot be found, read or stored.
    #[error("{cause} {remedy}")]
    Key { cause: String, remedy: String },
}
