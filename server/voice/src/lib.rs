//! Dictation, and replies read aloud. Every error is worded for the user.

mod device;
mod dictation;
mod reader;
mod sentences;
mod sign;
mod spoken;

use emendo_config::{Config, ModelName};
use emendo_locale::tr;
use emendo_model::AudioModel;

pub use dictation::{Dictation, transcribe_file};
pub use reader::Reader;
pub use sign::Sign;

/// Tells the user, in a session, of something that happens after a command has answered.
pub type Notify = Box<dyn Fn(&str, String) + Send + Sync>;

type Result<T> = std::result::Result<T, String>;

async fn open(config: &Config, name: Option<&ModelName>, setting: &str, example: &str) -> Result<AudioModel> {
    let name = name.ok_or_else(|| {
        tr!(
            "Set {setting} under [voice] in config.toml first, such as \"{example}\". /settings opens the file.",
            "请先在 config.toml 的 [voice] 下设置 {setting}，如 \"{example}\"。可用 /settings 打开该文件。"
        )
    })?;
    AudioModel::open(config, name).await.map_err(|error| error.to_string())
}
