//! Finding model servers that the user already runs. No key is ever sent to one.

use std::time::Duration;

use emendo_config::{BaseUrl, Config, ModelName, ProviderName};
use emendo_model::{Facts, Offer, Server};
use futures::future::{join, join_all};

/// Windows takes seconds to report a closed port.
const PROBE_TIMEOUT: Duration = Duration::from_millis(if cfg!(windows) { 800 } else { 3000 });

/// A model on a running server.
pub(crate) struct Found {
    pub name: ModelName,
    pub base: BaseUrl,
    pub facts: Facts,
}

/// Of the first server in `local.servers` that has models, the first made for code, or else the first.
pub(crate) async fn best(config: &Config) -> Option<Found> {
    let is_for_code =
        |found: &Found| ["code", "devstral"].iter().any(|word| found.name.model.to_lowercase().contains(word));
    // Ollama's cloud models are not local.
    let local = |models: Vec<Found>| models.into_iter().filter(|found| found.facts.runs_here != Some(false));
    by_server(config).await.into_iter().find_map(|models| local(models).min_by_key(|found| !is_for_code(found)))
}

/// The models on running servers that their names lead back to.
pub(crate) async fn all(config: &Config) -> impl Iterator<Item = Found> {
    by_server(config).await.into_iter().flatten().filter(|Found { name, base, .. }| {
        let configured = config.provider(&name.provider).base_url;
        is_searched(config, &name.provider) || configured.is_some_and(|own| own.origin() == base.origin())
    })
}

/// The running server that has this model, if the settings give its provider no address.
pub(crate) async fn address_of(config: &Config, name: &ModelName) -> Option<BaseUrl> {
    if !is_searched(config, &name.provider) {
        return None;
    }
    let latest = format!("{}:latest", name.model);
    let mut same_provider = all(config).await.filter(|found| found.name.provider == name.provider);
    same_provider.find(|found| [&name.model, &latest].contains(&&found.name.model)).map(|found| found.base)
}

fn is_searched(config: &Config, provider: &ProviderName) -> bool {
    match (provider, config.provider(provider).base_url) {
        (ProviderName::Compatible, None) => true,
        // An Ollama at its usual address needs no search.
        (ProviderName::Ollama, Some(base)) => {
            provider.owns(&base) && !config.local.servers.iter().any(|server| provider.owns(server))
        }
        _ => false,
    }
}

async fn by_server(config: &Config) -> Vec<Vec<Found>> {
    join_all(config.local.servers.iter().map(|base| probe(config, base.without("/v1")))).await
}

async fn probe(config: &Config, root: BaseUrl) -> Vec<Found> {
    let list = async |provider: ProviderName, base: BaseUrl| {
        let offers = emendo_model::list(config, &provider, &Server::Found(base.clone()), PROBE_TIMEOUT).await;
        (provider, base, offers.unwrap_or_default())
    };
    let (ollama, other) =
        join(list(ProviderName::Ollama, root.clone()), list(ProviderName::Compatible, root.join("/v1"))).await;
    let (provider, base, offers) = if ollama.2.iter().any(Offer::is_ollamas) { ollama } else { other };
    let found = |Offer { model, facts, .. }| Found {
        name: ModelName { provider: provider.clone(), model },
        base: base.clone(),
        facts,
    };
    offers.into_iter().map(found).collect()
}
