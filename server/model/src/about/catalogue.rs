//! Prices, and the windows of hosted models. The catalogue is decoded on first use, so a local model never asks it.

use emendo_config::{Amount, BaseUrl, Prices, ProviderName};
use emendo_protocol::Usage;
use genai_prices::{Calculator, PriceRequest, UsageKey};

use super::name::Family;

const MILLION: f64 = 1e6;
/// The part of their window that OpenAI's reasoning models keep for the reply.
const OPENAI_REPLY: u64 = 128_000;

/// A model in the catalogue.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    seller: String,
    model: String,
    pub window: Option<u32>,
}

#[derive(Debug, Clone)]
pub(crate) enum Pricing {
    /// By the user, and so above the server's own figure.
    Set(Prices),
    Listed(Prices),
    Catalogue(Entry),
    Free,
    Unknown,
}

/// The model as this provider sells it. A relay has prices of its own, and so no entry.
pub(crate) fn sold_by(provider: &ProviderName, base: &BaseUrl, model: &str) -> Option<Entry> {
    let seller = match provider {
        ProviderName::Glm if base.url().host_str() == Some("open.bigmodel.cn") => "zhipuai",
        ProviderName::Glm => "zai",
        ProviderName::Gemini => "google",
        vendor if !vendor.key_variables().is_empty() => vendor.as_str(),
        _ => Calculator::bundled().find_provider(None, Some(&base.to_string())).ok()??.id(),
    };
    find(Some(seller), model)
}

/// The model as its maker sells it.
pub(crate) fn by_name(model: &str) -> Option<Entry> {
    find(None, model.rsplit('/').next().unwrap_or(model))
}

fn find(seller: Option<&str>, model: &str) -> Option<Entry> {
    let (catalogue, nothing) = (Calculator::bundled(), genai_prices::Usage::new());
    let mut request = PriceRequest::new(model, &nothing);
    request.provider_id = seller;
    let found = catalogue.calculate(&request).ok()?;
    // The seller's own entry comes first, and then that of any other who knows the window.
    let mut sellers: Vec<_> = catalogue.providers().collect();
    sellers.sort_by_key(|seller| seller.id() != found.provider_id);
    let mut same = sellers.into_iter().flat_map(|seller| seller.models()).filter(|known| known.id() == found.model_id);
    let window = same.find_map(|known| known.context_window()).map(|window| match Family::of(model) {
        Family::Gpt((5.., _)) if window > 2 * OPENAI_REPLY => window - OPENAI_REPLY,
        _ => window,
    });
    Some(Entry { seller: found.provider_id, model: model.into(), window: window.and_then(|n| n.try_into().ok()) })
}

impl Pricing {
    /// In US dollars. `written` of the input tokens went into the cache.
    pub fn cost(&self, usage: &Usage, written: u32) -> Option<f64> {
        let (input, output) = (f64::from(usage.input_tokens), f64::from(usage.output_tokens));
        let read = f64::from(usage.cached_tokens).min(input);
        let written = f64::from(written).min(input - read);
        let reported = input + output > 0.0;
        let at = |prices: &Prices| {
            let or_input = |price: Option<Amount>| price.unwrap_or(prices.input).0;
            let cached = read * or_input(prices.cache_read) + written * or_input(prices.cache_write);
            ((input - read - written) * prices.input.0 + cached + output * prices.output.0) / MILLION
        };
        match self {
            Pricing::Set(prices) if reported => Some(at(prices)),
            _ if usage.cost.is_some() => usage.cost,
            Pricing::Free => Some(0.0),
            Pricing::Listed(prices) if reported => Some(at(prices)),
            Pricing::Catalogue(Entry { seller, model, .. }) if reported => {
                let tokens = genai_prices::Usage::from([
                    (UsageKey::INPUT_TOKENS, input),
                    (UsageKey::CACHE_READ_TOKENS, read),
                    (UsageKey::CACHE_WRITE_TOKENS, written),
                    (UsageKey::OUTPUT_TOKENS, output),
                ]);
                let request = PriceRequest::new(model, &tokens).with_provider_id(seller);
                genai_prices::calculate(&request).ok().map(|price| price.total_price)
            }
            _ => None,
        }
    }

    /// US dollars for a million tokens in, and out, in requests too short for a higher rate.
    pub fn per_million(&self) -> Option<(f64, f64)> {
        let of = |input_tokens, output_tokens| {
            self.cost(&Usage { input_tokens, output_tokens, ..Usage::default() }, 0).map(|cost| cost * 1e3)
        };
        of(1000, 0).zip(of(0, 1000))
    }
}
