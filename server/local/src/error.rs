use std::io;
use std::path::{Path, PathBuf};

use emendo_config::ConfigError;
use emendo_locale::{Phrase, os_error, tr};
use emendo_model::ModelError;

pub(crate) const CREATE: Phrase = Phrase("create", "创建");
pub(crate) const LOCK: Phrase = Phrase("lock", "锁定");
pub(crate) const READ: Phrase = Phrase("read", "读取");
pub(crate) const REMOVE: Phrase = Phrase("remove", "删除");
pub(crate) const WRITE: Phrase = Phrase("write", "写入");

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", tr!(
        "No model is set up. Send /connect in the chat to choose one. Or run `emendo setup` to install a local one, \
         or set a vendor's key such as ANTHROPIC_API_KEY, OPENAI_API_KEY or DEEPSEEK_API_KEY.",
        "尚未设置模型。请在聊天中发送 /connect 进行设置；也可运行 `emendo setup` 安装本地模型，或设置 ANTHROPIC_API_KEY、OPENAI_API_KEY、DEEPSEEK_API_KEY 等密钥。"
    ))]
    NoModel,
    #[error("{}", tr!("Setup was declined, and nothing was installed.", "已取消，未安装任何内容。"))]
    Declined,
    /// The hub does not have a model, or will not hand it out.
    #[error("{}", tr!(
        "The download of {repository} was refused (HTTP {status}). Check the name, set HF_ENDPOINT to a mirror, or \
         give `emendo setup` a GGUF file.",
        "下载 {repository} 被拒绝（HTTP {status}）。请检查名称、把 HF_ENDPOINT 设为镜像站，或给 `emendo setup` 指定一个 GGUF 文件。"
    ))]
    Refused { repository: String, status: u16 },
    #[error("{}", tr!("Cannot {action} {}: {}", "无法{action} {}：{}", path.display(), os_error(source)))]
    Io { action: Phrase, path: PathBuf, source: io::Error },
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
pub(crate) fn cannot(action: Phrase, path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Io { action, path: path.into(), source }
}

/// The end of a program's output, where its reason for failing is.
pub(crate) fn last_lines(output: &[u8]) -> String {
    let output = String::from_utf8_lossy(output);
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(5)..].join("\n")
}
