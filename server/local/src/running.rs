//! Finding a model server that the user already runs. No key is ever sent to one.

use std::num::NonZeroU32;
use std::time::Duration;

use emendo_config::{BaseUrl, Config};
use emendo_model::{Compatible, Model, Ollama, UNKNOWN_WINDOW, http};
use futures::future::{join, join_all};
use serde_json::Value;

use crate::Error;

/// Windows takes seconds to report a closed port.
const PROBE_TIMEOUT: Duration = Duration::from_millis(800);

struct Offer {
    base: BaseUrl,
    is_ollama: bool,
    model: String,
    window: Option<u32>,
}

/// A model of the first server in `local.servers` that has one, and that server's address.
pub(crate) async fn find(config: &Config) -> Result<Option<(Model, BaseUrl)>, Error> {
    let offers = join_all(config.local.servers.iter().map(|base| probe(base.without("/v1")))).await;
    let Some(Offer { base, is_ollama, model, window }) = offers.into_iter().flatten().next() else { return Ok(None) };
    let model = if is_ollama {
        let window = config.provider(emendo_config::ProviderName::Ollama).context_window;
        Ollama::new(&base, &model, None)?.into_model(format!("ollama/{model}"), window).await
    } else {
        let window = config.context_window.map(NonZeroU32::get).or(window).unwrap_or(UNKNOWN_WINDOW);
        Model::new(format!("compatible/{model}"), window, Box::new(Compatible::new(&base.join("/v1"), &model, None)?))
    };
    Ok(Some((model, base)))
}

async fn probe(base: BaseUrl) -> Option<Offer> {
    let client = http::direct_client(&base).ok()?;
    let get = |path| http::ask(client.get(base.join(path).url().clone()), PROBE_TIMEOUT);
    let (tags, models) = join(get("/api/tags"), get("/v1/models")).await;
    // llama.cpp imitates `/api/tags`, but has no digests to put in it.
    let tags = tags.filter(|tags| tags["models"][0]["digest"].as_str().is_some_and(|digest| !digest.is_empty()));
    let (is_ollama, (model, entry)) = match (&tags, &models) {
        (Some(tags), _) => (true, best(&tags["models"], "name")?),
        (None, models) => (false, best(&models.as_ref()?["data"], "id")?),
    };
    let window = entry["meta"]["n_ctx"].as_u64().or(entry["max_model_len"].as_u64()).and_then(|n| n.try_into().ok());
    Some(Offer { base, is_ollama, model: model.into(), window })
}

/// The first model made for code, else the first that can chat. Ollama's cloud models are not local.
fn best<'a>(listing: &'a Value, field: &str) -> Option<(&'a str, &'a Value)> {
    let named = listing.as_array()?.iter().filter_map(|entry| Some((entry[field].as_str()?, entry)));
    let has = |name: &str, words: &[&str]| words.iter().any(|word| name.to_lowercase().contains(word));
    named
        .filter(|(name, entry)| {
            entry["remote_host"].is_null() && !has(name, &["embed", "rerank", "minilm", "bge-", "-base"])
        })
        .min_by_key(|(name, _)| !has(name, &["code", "devstral"]))
}
