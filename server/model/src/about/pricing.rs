//! What a request costs.

use emendo_config::{Amount, Prices};
use emendo_protocol::Usage;
use genai_prices::UsageKey;

use super::catalogue::Entry;

const MILLION: f64 = 1e6;

#[derive(Debug, Clone)]
pub(crate) enum Pricing {
    /// By the user, and so above the server's own figure.
    Set(Prices),
    Listed(Prices),
    Catalogue(Entry),
    Free,
    Unknown,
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
            Pricing::Catalogue(entry) if reported => {
                let tokens = genai_prices::Usage::from([
                    (UsageKey::INPUT_TOKENS, input),
                    (UsageKey::CACHE_READ_TOKENS, read),
                    (UsageKey::CACHE_WRITE_TOKENS, written),
                    (UsageKey::OUTPUT_TOKENS, output),
                ]);
                entry.cost(&tokens)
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
