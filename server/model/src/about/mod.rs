//! What can be known of a model: from its name, its server and the catalogue.

pub(crate) mod asking;
pub(crate) mod catalogue;
pub(crate) mod listing;
pub(crate) mod name;
pub(crate) mod pricing;

use emendo_config::Prices;

/// What one source says of a model.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub window: Option<u32>,
    pub parameters: Option<u64>,
    pub images: Option<bool>,
    pub tools: Option<bool>,
    pub thinks: Option<bool>,
    /// The server runs the model itself, and does not pass requests on.
    pub runs_here: Option<bool>,
    pub prices: Option<Prices>,
}

impl Facts {
    /// These facts, and `other`'s where these are silent.
    pub(crate) fn or(self, other: Facts) -> Facts {
        Facts {
            window: self.window.or(other.window),
            parameters: self.parameters.or(other.parameters),
            images: self.images.or(other.images),
            tools: self.tools.or(other.tools),
            thinks: self.thinks.or(other.thinks),
            runs_here: self.runs_here.or(other.runs_here),
            prices: self.prices.or(other.prices),
        }
    }
}
