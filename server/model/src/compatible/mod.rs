//! The Chat Completions wire, which most servers speak.

mod request;
mod stream;

use async_trait::async_trait;
use emendo_config::{BaseUrl, Key};

use crate::dialect::Dialect;
use crate::endpoint::Endpoint;
use crate::{Delta, Finish, ModelError, Prompt, Provider};

pub(crate) use stream::Events;

const PATH: &str = "/chat/completions";

pub struct Compatible {
    pub(crate) endpoint: Endpoint,
    model: String,
}

impl Compatible {
    pub fn new(base: &BaseUrl, model: &str, key: Option<Key>) -> Result<Compatible, ModelError> {
        Compatible::speaking(Dialect::COMMON, base, model, key)
    }

    pub(crate) fn speaking(
        dialect: Dialect,
        base: &BaseUrl,
        model: &str,
        key: Option<Key>,
    ) -> Result<Compatible, ModelError> {
        // People paste the whole address as often as its base.
        Ok(Compatible { endpoint: Endpoint::new(base.without(PATH), key, dialect)?, model: model.into() })
    }

    /// Sets how long the server may be silent.
    pub fn with_stall_timeout(mut self, stall: std::time::Duration) -> Compatible {
        self.endpoint.stall = stall;
        self
    }
}

#[async_trait]
impl Provider for Compatible {
    async fn stream(&self, prompt: &Prompt<'_>, on: &mut (dyn FnMut(Delta) + Send)) -> Result<Finish, ModelError> {
        let spell = |prompt: &Prompt<'_>, dialect| request::body(&self.model, prompt, dialect);
        self.endpoint.stream::<Events>(PATH, prompt, spell, on).await
    }

    fn calls_tools(&self) -> bool {
        self.endpoint.dialect().tools
    }
}
