//! From settings to a model: its wire, its server and what is known of it.

use std::num::NonZeroU32;
use std::time::Duration;

use emendo_config::{BaseUrl, Config, KeySource, ModelName, ModelSettings, ProviderName, Wire};

use crate::about::asking::{Asked, ask, ask_ollama};
use crate::about::catalogue::{self, Entry};
use crate::about::listing::{self, OLLAMA_WINDOW, Offer};
use crate::about::name::{self, Family};
use crate::about::pricing::Pricing;
use crate::dialect::Dialect;
use crate::endpoint::Endpoint;
use crate::error::Failure;
use crate::remote::Remote;
use crate::retry::Patience;
use crate::{ErrorKind, Facts, Model, ModelError, http};

/// The context window of a model that nothing describes.
pub const UNKNOWN_WINDOW: u32 = 128_000;
/// Takes in the 7 to 9 billion class that laptops run. To misjudge a model as small costs less than failed edits do.
const SMALL_BELOW: u64 = 10_000_000_000;
/// A nearby server is slow only when its machine is busy, and a wrong window would last for the whole session.
const NEARBY_PATIENCE: Duration = Duration::from_secs(20);
const DISTANT_PATIENCE: Duration = Duration::from_secs(3);

/// Which server to use for a provider.
#[derive(Debug, Clone)]
pub enum Server {
    /// The one in the settings, with its key and headers.
    Configured,
    /// One that was found running, and so gets no key.
    Found(BaseUrl),
    /// The Ollama that Emendo runs.
    Managed(BaseUrl),
}

/// What a list shows of a model.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub window: Option<u32>,
    /// US dollars for a million tokens in, and out.
    pub prices: Option<(f64, f64)>,
    pub is_local: bool,
}

/// Opens the model called `name`. Its server is asked about it only if the settings and the catalogue cannot tell.
pub async fn open(config: &Config, name: &ModelName, server: Server) -> Result<Model, ModelError> {
    let (settings, family) = (config.model_settings(name), Family::of(&name.model));
    let mut endpoint = Endpoint::open(config, name, &server).await?;
    let nearby = http::is_nearby(&endpoint.base);
    let vendor = vendor_at(&name.provider, &endpoint.base);
    let may_be_local = may_be_local(&vendor, &endpoint.base);
    let may_be_sold = !may_be_local || family.is_hosted();
    let entry = may_be_sold.then(|| catalogue::sold_by(&vendor, &endpoint.base, &name.model)).flatten();
    let named = name::facts(&name.model);
    let known_window = match vendor {
        // It reports each request's cost, and its listing is a megabyte.
        ProviderName::OpenRouter => catalogue::window_by_name(&name.model),
        _ => entry.as_ref().and_then(Entry::window).or(named.window.filter(|_| vendor.owns(&endpoint.base))),
    };
    let worth_asking = match vendor {
        // Only its listing shows what an unknown server is, and an Ollama must be found out.
        _ if nearby || !(vendor.owns(&endpoint.base) || entry.is_some()) => true,
        // Their listings give no limits.
        ProviderName::DeepSeek | ProviderName::Glm | ProviderName::Azure | ProviderName::OpenAi => false,
        _ => settings.context_window.is_none() && known_window.is_none(),
    };
    let patience = if nearby { NEARBY_PATIENCE } else { DISTANT_PATIENCE };
    let asked = match endpoint.wire {
        Wire::Ollama => ask_ollama(&endpoint, &name.model, patience).await,
        _ if worth_asking => ask(&mut endpoint, &name.model, patience).await,
        _ => Ok(Asked::default()),
    };
    let Asked { facts: said, outdated } = match asked {
        // The request would fail too, and the next try must not go on with guesses.
        Err(failure) if failure.kind == ErrorKind::Unreachable && http::is_loopback(&endpoint.base) => {
            return Err(endpoint.explain(&failure));
        }
        asked => asked.unwrap_or_default(),
    };

    let is_local = is_local(&settings, may_be_local, &said, family);
    let window = settings.context_window.map(NonZeroU32::get).or(said.window);
    let window = match endpoint.wire {
        Wire::Ollama => window.unwrap_or(OLLAMA_WINDOW),
        _ if is_local => window.unwrap_or(UNKNOWN_WINDOW),
        _ => (window.or(known_window))
            .or_else(|| catalogue::window_by_name(&name.model))
            .or(named.window)
            .unwrap_or(UNKNOWN_WINDOW),
    };
    let facts = Facts { images: settings.images, tools: settings.tools, ..Facts::default() }.or(said).or(named);
    let pricing = pricing(&settings, &facts, is_local, entry);
    // Most new models see, and one that does not says so. But whoever names a vision model expects it to be used.
    let sees_images = facts.images.unwrap_or(config.agent.vision_model.as_ref().is_none_or(|other| other == name));
    let is_small =
        settings.small.unwrap_or(facts.tools == Some(false) || facts.parameters.is_some_and(|n| n < SMALL_BELOW));
    let dialect = Dialect::of(&vendor, &endpoint, family, &facts, is_local);
    let threads = config.local.threads.filter(|_| matches!(server, Server::Managed(_)));
    let remote = Remote {
        name: name.to_string(),
        model: name.model.clone(),
        patience: Patience::of(&settings, is_local, endpoint.wire),
        endpoint,
        settings,
        family,
        window,
        threads,
        is_local,
        pricing,
        outdated: outdated.into(),
        dialect: dialect.into(),
        refused_seals: Default::default(),
    };
    Ok(Model {
        name: name.to_string(),
        context_window: window,
        sees_images,
        is_small,
        is_local,
        provider: Box::new(remote),
    })
}

/// The models that a provider's server has to chat with.
pub async fn list(
    config: &Config,
    provider: &ProviderName,
    server: &Server,
    patience: Duration,
) -> Result<Vec<Offer>, ModelError> {
    let endpoint =
        Endpoint::open(config, &ModelName { provider: provider.clone(), model: String::new() }, server).await?;
    let offers = tokio::time::timeout(patience, listing::offers(&endpoint, patience)).await;
    let offers =
        offers.unwrap_or_else(|_| Err(Failure::silence(patience))).map_err(|failure| endpoint.explain(&failure))?;
    Ok(offers.into_iter().filter(|offer| name::can_chat(&offer.model)).collect())
}

/// What the settings, the catalogue and `said`, from a listing of the server at `base`, make of a model.
pub fn summary(config: &Config, name: &ModelName, base: &BaseUrl, said: &Facts) -> Summary {
    let (settings, vendor) = (config.model_settings(name), vendor_at(&name.provider, base));
    let may_be_local = may_be_local(&vendor, base);
    let is_local = is_local(&settings, may_be_local, said, Family::of(&name.model));
    let is_described = said.window.is_some() && said.prices.is_some();
    let entry = (!is_local && !is_described).then(|| catalogue::sold_by(&vendor, base, &name.model)).flatten();
    let window = settings.context_window.map(NonZeroU32::get).or(said.window).or_else(|| entry.as_ref()?.window());
    Summary { window, prices: pricing(&settings, said, is_local, entry).per_million(), is_local }
}

/// The default model of the first vendor with a key in the environment, or else in the keychain, which is not opened.
pub fn model_for_key(config: &Config) -> Option<(ModelName, KeySource)> {
    let with_key = ProviderName::ALL.into_iter().filter_map(|provider| {
        let (model, source) = (default_model(&provider)?.into(), config.key_place(&provider).source()?);
        Some((ModelName { provider, model }, source))
    });
    with_key.min_by_key(|(_, source)| matches!(source, KeySource::Keychain { .. }))
}

pub fn default_model(provider: &ProviderName) -> Option<&'static str> {
    match provider {
        ProviderName::Anthropic => Some("claude-sonnet-5-5"),
        ProviderName::OpenAi => Some("gpt-6.1-sol"),
        ProviderName::DeepSeek => Some("deepseek-v4-pro"),
        ProviderName::Glm => Some("glm-5.3"),
        ProviderName::Gemini => Some("gemini-flash-latest"),
        ProviderName::OpenRouter => Some("deepseek/deepseek-v4-pro"),
        _ => None,
    }
}

/// An endpoint of any name that leads to a vendor is treated as that vendor.
pub(crate) fn vendor_at(provider: &ProviderName, base: &BaseUrl) -> ProviderName {
    let mut vendors = ProviderName::ALL.into_iter().filter(|vendor| !vendor.key_variables().is_empty());
    vendors.find(|vendor| vendor.owns(base)).unwrap_or_else(|| provider.clone())
}

/// `openai` and `anthropic` also stand for their wires, which local servers speak. Another vendor nearby is a relay.
fn may_be_local(vendor: &ProviderName, base: &BaseUrl) -> bool {
    http::is_nearby(base)
        && (vendor.key_variables().is_empty() || matches!(vendor, ProviderName::OpenAi | ProviderName::Anthropic))
}

fn is_local(settings: &ModelSettings, may_be_local: bool, said: &Facts, family: Family) -> bool {
    settings.local.unwrap_or(may_be_local && said.runs_here.unwrap_or(!family.is_hosted()))
}

fn pricing(settings: &ModelSettings, facts: &Facts, is_local: bool, entry: Option<Entry>) -> Pricing {
    match (settings.prices, facts.prices, entry) {
        (Some(prices), ..) => Pricing::Set(prices),
        (_, Some(prices), _) => Pricing::Listed(prices),
        _ if is_local => Pricing::Free,
        (.., entry) => entry.map_or(Pricing::Unknown, Pricing::Catalogue),
    }
}
