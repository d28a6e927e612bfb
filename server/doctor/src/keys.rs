//! Where each key comes from.

use emendo_config::{Config, ConfigError, KeyStatus};
use emendo_locale::{Phrase, tr};

use crate::Finding;

const AREA: Phrase = Phrase("Keys", "密钥");

pub(crate) async fn check(config: &Config) -> Finding {
    let set = config.keys().into_iter().filter(KeyStatus::is_set);
    let sources: Vec<String> = set.map(|key| tr!("{}: {}", "{}：{}", key.id, key.source)).collect();
    if sources.is_empty() {
        return Finding::ok(
            AREA,
            tr!(
                "None is set. A local model needs none, and `emendo key` stores one.",
                "未设置任何密钥。本地模型不需要密钥；可用 `emendo key` 保存密钥。"
            ),
        );
    }
    let sources = tr!("{}.", "{}。", sources.join(Phrase("; ", "；").get()));
    // The model's key is read by the model's check. A search passes over one that it cannot read.
    let place = config.search_key_place();
    match tokio::task::spawn_blocking(move || place.fetch()).await {
        Ok(Err(ConfigError::Key { cause, remedy })) => Finding::warning(AREA, format!("{sources} {cause}"), remedy),
        _ => Finding::ok(AREA, sources),
    }
}
