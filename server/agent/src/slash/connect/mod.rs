//! `/connect`: from nothing to a model that answers, in steps that any door can show.
//!
//! Any of its text may be a key, so no error repeats what was typed.

mod local;
mod server;
mod work;

use emendo_config::{Config, ProviderName};
use emendo_locale::{Phrase, tr};
use emendo_protocol::{Effect, PickOption};

use super::table::{Command, Handler, command};
use super::{Call, Effects, choose, input, models, option, show};
use crate::refuse;
use crate::session::text::code;

pub(super) static COMMANDS: &[Command] = &[command(
    "connect",
    Phrase("[status|cancel]", "[status|cancel]"),
    Phrase("Set up a model: a provider, a relay or a local one", "设置模型：服务商、中转站或本地模型"),
    Handler::Async(|call| Box::pin(connect(call))),
)];

const VENDORS: [(ProviderName, Phrase); 6] = [
    (ProviderName::Anthropic, Phrase("Anthropic (Claude)", "Anthropic（Claude）")),
    (ProviderName::OpenAi, Phrase("OpenAI (GPT)", "OpenAI（GPT）")),
    (ProviderName::DeepSeek, Phrase("DeepSeek", "DeepSeek（深度求索）")),
    (ProviderName::Gemini, Phrase("Google (Gemini)", "Google（Gemini）")),
    (ProviderName::OpenRouter, Phrase("OpenRouter", "OpenRouter")),
    (ProviderName::Glm, Phrase("Z.ai (GLM)", "Z.ai（GLM，国际站）")),
];
/// Its keys are not Z.ai's.
const ZHIPU: &str = "https://open.bigmodel.cn/api/paas/v4";

async fn connect(call: Call) -> Effects {
    let (word, rest) = input::first_word(&call.text);
    if word == "cancel" {
        return Ok(work::cancel());
    }
    let config = Config::load()?;
    match word.as_str() {
        "" => Ok(vec![start(&config)]),
        "status" => status(&call, config).await,
        "provider" => server::of_provider(&config, rest),
        "url" => server::at_address(&config, rest),
        "azure" => Ok(vec![server::ask_for_azure()]),
        "key" => server::key(&call, &config, rest).await,
        "models" => server::models(&call, &config, rest).await,
        "model" => server::model(&call, &config, rest).await,
        "running" => local::running(&call, &config).await,
        "use" => local::use_running(&call, &config, rest).await,
        "local" => local::install(&call, &config, false).await,
        "install" => local::install(&call, &config, true).await,
        _ => refuse(tr!(
            "Send /connect alone, and it asks for what it needs.",
            "请单独发送 /connect，它会逐步询问所需的信息。"
        )),
    }
}

fn start(config: &Config) -> Effect {
    let own = config.provider_names().filter(|name| matches!(name, ProviderName::Named(_)));
    let own = own.map(|name| (name.as_str().to_owned(), name));
    let providers = own.chain(VENDORS.map(|(name, label)| (label.to_string(), name)));
    let mut options: Vec<_> = providers
        .map(|(label, name)| {
            let address = config.provider(&name).base_url.map(|base| base.to_string());
            let key = config.key_place(&name).source().map(|source| tr!("key {source}", "密钥{source}"));
            let detail = super::joined(address.into_iter().chain(key));
            step(label, detail, &format!("provider {}", name.as_str()))
        })
        .collect();
    options.extend([
        step(tr!("Zhipu (GLM, China)", "智谱（GLM，国内站）"), ZHIPU, &format!("url {ZHIPU}")),
        step("Azure OpenAI", "", "azure"),
        step(tr!("A relay or another server…", "中转站或其他服务器…"), tr!("By its address", "输入其地址"), "url"),
        step(
            tr!("A server running on this machine", "本机正在运行的服务器"),
            "Ollama, llama.cpp, LM Studio, vLLM",
            "running",
        ),
        step(
            tr!("Install a local model", "安装本地模型"),
            tr!("Free, with no key. You see its size first", "免费，无需密钥。会先告知大小"),
            "local",
        ),
    ]);
    Effect::Pick { title: tr!("Where does your model run?", "使用哪里的模型？"), options }
}

/// Fails unless there is a model with all that it needs. Sends no prompt, and does not open the keychain.
async fn status(call: &Call, config: Config) -> Effects {
    let chosen = models::chosen_model(call)?.map(|name| config.with_model(&name)).transpose()?;
    let name = code(&emendo_local::ready_model(&chosen.unwrap_or(config)).await?.to_string());
    Ok(vec![show(tr!(
        "The model is {name}. `/test` checks that it answers.",
        "当前模型是 {name}。可用 `/test` 检查它能否回答。"
    ))])
}

/// Puts `name`, which is now the default, to use. `said` is Markdown.
fn finish(call: &Call, config: &Config, name: &str, said: Vec<String>) -> Effects {
    call.agent.connections.clear();
    let (shown, is_overridden) = (code(name), config.environment.get("EMENDO_MODEL").is_some());
    let ready = if is_overridden {
        models::saved_but_overridden(&shown)
    } else {
        tr!("{shown} is ready, and is now the default model.", "{shown} 已就绪，并已设为默认模型。")
    };
    let said = [vec![ready], said].concat().join("\n\n");
    if call.session.is_none() && !is_overridden {
        return Ok(vec![show(said)]);
    }
    choose(call, said, |session| call.agent.store.set_model(session, is_overridden.then_some(name)))
}

fn step(label: impl ToString, detail: impl ToString, words: &str) -> PickOption {
    option(label, detail, format!("/connect {words}").trim_end().into())
}

fn ask(prompt: String, words: &str, secret: bool) -> Effect {
    Effect::Ask { prompt, value: String::new(), command: format!("/connect {words}"), secret }
}

/// Says what went wrong, and offers `ways` on.
fn setback(error: &impl ToString, mut ways: Vec<PickOption>) -> Effects {
    ways.push(step(tr!("Start over", "重新选择"), "", ""));
    let pick = Effect::Pick {
        title: tr!("That did not work. What now?", "没有成功。接下来怎么做？"), options: ways
    };
    Ok(vec![show(crate::session::text::escaped(&error.to_string())), pick])
}

fn again(words: &str) -> PickOption {
    step(tr!("Try again", "重试"), "", words)
}
