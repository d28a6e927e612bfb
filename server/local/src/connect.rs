//! Choosing the model to talk to.

use emendo_config::{Config, ModelName, ProviderName};
use emendo_locale::tr;
use emendo_model::{Model, Server as Place};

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
    let (name, place) = if let Some(name) = &config.model {
        if name.provider == ProviderName::Local {
            return managed(config, &name.model).await;
        }
        (name.clone(), running::address_of(config, name).await.map_or(Place::Configured, Place::Found))
    } else if let Some((name, source)) = emendo_model::model_for_key(config) {
        notice(tr!(
            "Using {name}, with the key {source}. EMENDO_MODEL chooses another.",
            "正在使用 {name}（密钥{source}）。可用 EMENDO_MODEL 选择其他模型。"
        ));
        (name, Place::Configured)
    } else if let Some(name) = &config.local.model {
        return managed(config, name).await;
    } else {
        let running::Found { name, base, .. } = running::best(config).await.ok_or(Error::NoModel)?;
        notice(tr!("Using {name}, which is running at {base}.", "正在使用运行于 {base} 的 {name}。"));
        (name, Place::Found(base))
    };
    Ok(Connection { model: emendo_model::open(config, &name, place).await?, server: None })
}

pub(crate) async fn managed(config: &Config, model: &str) -> Result<Connection, Error> {
    if !Folders::of(config).has_model(model) {
        return Err(Error::Failed(tr!(
            "The local model {model} is not installed. Run `emendo setup`.",
            "本地模型 {model} 尚未安装。请运行 `emendo setup`。"
        )));
    }
    let server = Server::acquire(config).await?;
    let name = ModelName { provider: ProviderName::Local, model: model.into() };
    let model = emendo_model::open(config, &name, Place::Managed(server.base.clone())).await?;
    Ok(Connection { model, server: Some(server) })
}
