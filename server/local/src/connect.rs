//! Choosing the model to talk to.

use emendo_config::{Config, ModelName, ProviderName};
use emendo_model::{Model, Ollama};

use crate::folders::Folders;
use crate::server::Server;
use crate::{Error, running};

/// A model that is ready. If Emendo runs its server, that runs for as long as this lives.
pub struct Connection {
    pub model: Model,
    server: Option<Server>,
}

impl Connection {
    /// The address of the Ollama that Emendo runs, if the model is that one's.
    pub fn managed_url(&self) -> Option<&emendo_config::BaseUrl> {
        self.server.as_ref().map(|server| &server.base)
    }
}

/// The first of: the chosen model, a vendor whose key is set, the model from `emendo setup`, a running local server.
pub async fn connect(config: &Config, notice: &(dyn Fn(String) + Send + Sync)) -> Result<Connection, Error> {
    let model = if let Some(name) = &config.model {
        if name.provider == ProviderName::Local {
            return managed(config, &name.model).await;
        }
        emendo_model::open(config, name).await?
    } else if let Some((name, source)) = emendo_model::model_for_key(config) {
        notice(format!("Using {name}, with the key {source}. EMENDO_MODEL chooses another."));
        emendo_model::open(config, &name).await?
    } else if let Some(name) = &config.local.model {
        return managed(config, name).await;
    } else {
        let (model, base) = running::find(config).await?.ok_or(Error::NoModel)?;
        notice(format!("Using {}, which is running at {base}.", model.name));
        model
    };
    Ok(Connection { model, server: None })
}

pub(crate) async fn managed(config: &Config, model: &str) -> Result<Connection, Error> {
    if !Folders::of(config).has_model(model) {
        return Err(Error::Failed(format!("The local model {model} is not installed. Run `emendo setup`.")));
    }
    let server = Server::acquire(config).await?;
    let name = ModelName { provider: ProviderName::Local, model: model.into() };
    let window = config.provider(ProviderName::Local).context_window;
    let model = Ollama::managed(&server.base, model, config.local.threads)?.into_model(name.to_string(), window).await;
    Ok(Connection { model, server: Some(server) })
}
