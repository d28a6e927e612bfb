//! The steps for a server: its address, its key, one of its models, and a test.

use emendo_config::{Candidate, Config, Fleeting, Key, ModelName, ProviderName};
use emendo_locale::{narrowed, tr};
use emendo_model::{ErrorKind, http};
use emendo_protocol::{Effect, PickOption};
use parking_lot::Mutex;

use super::work::{Work, stopped};
use super::{again, ask, finish, setback, step};
use crate::session::text::{code, escaped};
use crate::slash::{Call, Effects, blocking, input, show};
use crate::{Result, refuse};

static LATEST: Mutex<Option<Draft>> = Mutex::new(None);

/// Each step names its draft, so that a key that was asked for one server never goes to another.
#[derive(Clone)]
pub(super) struct Draft {
    id: String,
    candidate: Candidate,
}

impl Draft {
    pub fn begin(candidate: Candidate) -> Draft {
        LATEST.lock().insert(Draft { id: emendo_store::new_id(), candidate }).clone()
    }

    /// The draft that `text` starts by naming, and the rest of it.
    fn named(text: &str) -> Result<(Draft, &str)> {
        let (id, rest) = input::first_word(text);
        match LATEST.lock().clone().filter(|draft| draft.id == id) {
            Some(draft) => Ok((draft, rest)),
            None => refuse(tr!(
                "That step is out of date, so nothing was done. Start again with /connect.",
                "这一步已失效，未执行任何操作。请用 /connect 重新开始。"
            )),
        }
    }

    /// Makes this the latest state of the draft, unless another has been begun.
    fn keep(&self) {
        LATEST.lock().iter_mut().filter(|latest| latest.id == self.id).for_each(|latest| *latest = self.clone());
    }

    fn words(&self, step: &str) -> String {
        format!("{step} {}", self.id)
    }

    fn address(&self, config: &Config) -> Option<emendo_config::BaseUrl> {
        config.trying(&self.candidate).provider(&self.candidate.provider).base_url
    }

    fn place(&self, config: &Config) -> String {
        self.address(config).map_or_else(|| self.candidate.provider.as_str().into(), |base| base.to_string())
    }

    fn ask_for_key(&self, config: &Config) -> Effect {
        let place = self.place(config);
        let is_exposed =
            self.address(config).is_some_and(|base| base.url().scheme() == "http" && !http::is_nearby(&base));
        let prompt = match is_exposed {
            true => {
                tr!("The API key for {place} (http sends it unencrypted)", "{place} 的 API 密钥（http 会以明文发送）")
            }
            false => tr!("The API key for {place}", "{place} 的 API 密钥"),
        };
        ask(prompt, &self.words("key"), true)
    }

    fn ask_for_name(&self, config: &Config) -> Effect {
        let prompt = match self.is_azure(config) {
            true => tr!("The name of your deployment", "部署名称"),
            false => tr!("The model's name at {}", "{} 上的模型名称", self.place(config)),
        };
        ask(prompt, &self.words("model"), false)
    }

    fn is_azure(&self, config: &Config) -> bool {
        self.address(config).is_some_and(|base| ProviderName::Azure.owns(&base))
    }

    fn enter_key(&self) -> PickOption {
        step(tr!("Enter a key…", "输入密钥…"), "", &self.words("key"))
    }

    fn type_name(&self) -> PickOption {
        step(tr!("Type the model's name…", "输入模型名称…"), "", &self.words("model"))
    }

    fn choose_key(&self, config: &Config) -> Effects {
        let (place, models) =
            (config.trying(&self.candidate).key_place(&self.candidate.provider), self.words("models"));
        let is_vendor = self.address(config).is_some_and(|base| {
            ProviderName::ALL.iter().any(|vendor| !vendor.key_variables().is_empty() && vendor.owns(&base))
        });
        let options = match place.source() {
            Some(source) => {
                vec![step(tr!("Use the key {source}", "使用现有密钥（{source}）"), "", &models), self.enter_key()]
            }
            None if is_vendor || place.check().is_err() => return Ok(vec![self.ask_for_key(config)]),
            None => vec![self.enter_key(), step(tr!("It needs no key", "不需要密钥"), "", &models)],
        };
        Ok(vec![Effect::Pick { title: tr!("The key for {}", "{} 的密钥", self.place(config)), options }])
    }

    async fn offer_models(&self, call: &Call, config: &Config) -> Effects {
        // Azure lists what could be deployed, and takes only the names of deployments.
        if self.is_azure(config) {
            return Ok(vec![self.ask_for_name(config)]);
        }
        let (place, provider) = (self.place(config), &self.candidate.provider);
        let work = Work::begin(&call.agent, tr!("Asking {place} for its models", "正在获取 {place} 的模型列表"))?;
        let Some((listed, failure)) =
            work.run(emendo_local::models_of(&config.trying(&self.candidate), provider)).await
        else {
            return Ok(stopped());
        };
        if let Some(error) = failure {
            // Some servers list nothing, and still answer.
            if error.kind != ErrorKind::NotFound || listed.is_empty() {
                let mut ways = vec![again(&self.words("models")), self.type_name(), self.enter_key()];
                match error.kind {
                    ErrorKind::Key => ways.rotate_right(1),
                    ErrorKind::NotFound => ways.swap(0, 1),
                    _ => {}
                }
                return setback(&error.cause, ways);
            }
        }
        let options = listed.iter().map(|model| {
            let name = model.name.split_once('/').map_or(&*model.name, |(_, name)| name);
            step(name, &model.detail, &format!("{} {name}", self.words("model")))
        });
        let options = options.chain([self.type_name()]).collect();
        Ok(vec![Effect::Pick { title: tr!("Choose a model", "选择模型"), options }])
    }

    /// Saves everything if the model answers, and else nothing.
    pub async fn test(self, call: &Call, config: &Config, model: &str) -> Effects {
        let name = ModelName { provider: self.candidate.provider.clone(), model: model.into() }.to_string();
        let tried = config.trying(&self.candidate).with_model(&name)?;
        let work = Work::begin(&call.agent, tr!("Testing the connection", "正在测试连接"))?;
        let test = async { emendo_local::test(&emendo_local::connect(&tried, &drop).await?).await };
        let answered = match work.run(test).await {
            Some(Ok(answered)) => answered,
            // It was found running, and so takes no key.
            Some(Err(error)) if self.address(config).is_none() => return setback(&error, vec![again("running")]),
            Some(Err(error)) => {
                let other = step(tr!("Choose another model", "换一个模型"), "", &self.words("models"));
                let mut ways = vec![again(&format!("{} {model}", self.words("model"))), other, self.enter_key()];
                if matches!(&error, emendo_local::Error::Model(error) if error.kind == ErrorKind::Key) {
                    ways.rotate_right(1);
                }
                return setback(&error, ways);
            }
            None => return Ok(stopped()),
        };
        let (settings, candidate, model) = (config.clone(), self.candidate.clone(), model.to_owned());
        let fleeting = blocking(move || Ok(settings.adopt(&candidate, &model)?)).await?;
        LATEST.lock().take_if(|latest| latest.id == self.id);
        let stored = self.candidate.key.map(|_| where_the_key_is(fleeting));
        finish(call, config, &name, [escaped(&answered)].into_iter().chain(stored).collect())
    }
}

fn where_the_key_is(fleeting: Option<Fleeting>) -> String {
    match fleeting {
        None => tr!("The key is in the system's keychain.", "密钥已存入系统钥匙串。"),
        Some(Fleeting::NotStored { variable }) => tr!(
            "**The key lasts only until Emendo stops.** No keychain here can take it, and Emendo writes no key to a \
             file. To make it last, set the variable {} to it where your editor or terminal starts, such as in your \
             shell's profile. Otherwise enter it again next time, with `/connect`.",
            "**密钥仅在 Emendo 本次运行期间有效。** 这里没有可保存它的钥匙串，而 Emendo 不会把密钥写入文件。若要长期使用，请在启动编辑器或终端的环境中（如 shell 配置文件）把变量 {} 设为该密钥；否则下次用 `/connect` 重新输入。",
            code(&variable)
        ),
        Some(Fleeting::Shadowed { variable }) => tr!(
            "The key is in the system's keychain. Unset {} before Emendo next starts, or the key in it comes first.",
            "密钥已存入系统钥匙串。请在 Emendo 下次启动前取消变量 {}，否则会优先使用其中的密钥。",
            code(&variable)
        ),
    }
}

pub(super) fn of_provider(config: &Config, name: &str) -> Effects {
    match config.provider_names().find(|known| known.as_str() == name && config.provider(known).base_url.is_some()) {
        Some(provider) => Draft::begin(Candidate::of(provider)).choose_key(config),
        None => refuse(tr!(
            "There is no such provider. Start again with /connect.",
            "没有这个服务商。请用 /connect 重新开始。"
        )),
    }
}

pub(super) fn at_address(config: &Config, typed: &str) -> Effects {
    if typed.is_empty() {
        return Ok(vec![ask_for_address()]);
    }
    match config.candidate_at(&narrowed(typed)) {
        Ok(candidate) => Draft::begin(candidate).choose_key(config),
        Err(why) => Ok(vec![show(tr!("That cannot be used: {why}.", "无法使用该地址：{why}。")), ask_for_address()]),
    }
}

fn ask_for_address() -> Effect {
    let example = "https://relay.example/v1";
    ask(tr!("The server's address, such as {example}", "服务器地址，如 {example}"), "url", false)
}

pub(super) fn ask_for_azure() -> Effect {
    let example = "https://NAME.openai.azure.com";
    ask(tr!("Your resource's endpoint, such as {example}", "资源的终结点，如 {example}"), "url", false)
}

pub(super) async fn key(call: &Call, config: &Config, text: &str) -> Effects {
    let (mut draft, typed) = Draft::named(text)?;
    if typed.is_empty() {
        return Ok(vec![draft.ask_for_key(config)]);
    }
    match Key::entered(typed) {
        Ok(key) => draft.candidate.key = Some(key),
        Err(error) => return Ok(vec![show(escaped(&error.to_string())), draft.ask_for_key(config)]),
    }
    call.agent.store.keep_out(config.key_values());
    draft.keep();
    draft.offer_models(call, config).await
}

pub(super) async fn models(call: &Call, config: &Config, text: &str) -> Effects {
    Draft::named(text)?.0.offer_models(call, config).await
}

pub(super) async fn model(call: &Call, config: &Config, text: &str) -> Effects {
    let (draft, name) = Draft::named(text)?;
    // The clipboard may still hold the key, and a model's name is shown and saved.
    if name.is_empty() || config.key_values().iter().any(|key| name.contains(key)) {
        return Ok(vec![draft.ask_for_name(config)]);
    }
    draft.test(call, config, name).await
}
