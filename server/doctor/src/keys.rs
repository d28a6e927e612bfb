//! Where each key comes from.

use emendo_config::{Config, ConfigError, KeyStatus};

use crate::Finding;

const AREA: &str = "Keys";

pub(crate) async fn check(config: &Config) -> Finding {
    let set = config.keys().into_iter().filter(KeyStatus::is_set);
    let sources: Vec<String> = set.map(|key| format!("{}: {}", key.id, key.source)).collect();
    if sources.is_empty() {
        return Finding::ok(AREA, "None is set. A local model needs none, and `emendo key` stores one.");
    }
    let sources = format!("{}.", sources.join("; "));
    // The model's key is read by the model's check. A search passes over one that it cannot read.
    let place = config.search_key_place();
    match tokio::task::spawn_blocking(move || place.fetch()).await {
        Ok(Err(ConfigError::Key { cause, remedy })) => Finding::warning(AREA, format!("{sources} {cause}"), remedy),
        _ => Finding::ok(AREA, sources),
    }
}
