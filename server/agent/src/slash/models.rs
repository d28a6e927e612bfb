//! Commands that choose and test a session's model.

use emendo_config::{Config, Effort};
use emendo_locale::{Phrase, narrowed, tr};
use emendo_protocol::Effect;

use super::{Call, Effects, ask, choose, input, marked, option, show};
use crate::session::text::{code, escaped};
use crate::{Result, refuse};

const DEFAULT: &str = "default";
const SAVE: &str = "--save";
/// Asks for a name. No model is called so, since it has no provider.
const OTHER: &str = "other";

/// Each word that `/think` takes, with what it means.
pub(super) fn efforts() -> impl Iterator<Item = (&'static str, Phrase)> {
    let meaning = |effort| match effort {
        Effort::Off => Phrase("Answer at once", "不思考，直接回答"),
        Effort::Low => Phrase("Think briefly", "简短思考"),
        Effort::Medium => Phrase("Think for a while", "适度思考"),
        Effort::High => Phrase("Think at length", "深入思考"),
    };
    let levels = Effort::ALL.into_iter().map(move |effort| (effort.as_str(), meaning(effort)));
    levels.chain([(DEFAULT, Phrase("Follow the settings", "跟随设置"))])
}

pub(super) fn chosen_model(call: &Call) -> Result<Option<String>> {
    if call.session.is_some() { Ok(call.current()?.model) } else { Ok(None) }
}

pub(super) async fn model(call: Call) -> Effects {
    let (config, store) = (Config::load()?, &call.agent.store);
    let typed = narrowed(&call.text);
    let (name, saves) = typed.strip_suffix(SAVE).map_or((&*typed, false), |name| (name.trim_end(), true));
    let name = match input::keyword(name).as_str() {
        "" if !saves => return pick(&call, &config).await,
        "" => match chosen_model(&call)? {
            Some(model) => model,
            None => return refuse(tr!("Name the model: /model NAME --save.", "请写明模型：/model 名称 --save。")),
        },
        OTHER => {
            let prompt = tr!("The model, as provider/model", "模型名称，格式为 服务商/模型");
            return Ok(vec![ask(prompt, "/model")]);
        }
        DEFAULT => {
            let said = tr!("This session uses the default model.", "此会话将使用默认模型。");
            return choose(&call, said, |session| store.set_model(session, None));
        }
        _ => name.to_owned(),
    };
    let name = config.with_model(&name)?.model.map_or(name, |model| model.to_string());
    let shown = code(&name);
    let said = if !saves {
        tr!(
            "This session uses {shown}. `/model --save` makes it the default.",
            "此会话将使用 {shown}。可用 `/model --save` 将其设为默认。"
        )
    } else {
        config.record_model(&name)?;
        if config.environment.get("EMENDO_MODEL").is_some() {
            saved_but_overridden(&shown)
        } else {
            tr!("This session uses {shown}, which is now the default.", "此会话将使用 {shown}，并已将其设为默认模型。")
        }
    };
    choose(&call, said, |session| store.set_model(session, Some(&name)))
}

pub(super) fn saved_but_overridden(shown: &str) -> String {
    tr!(
        "This session uses {shown}. It is saved as the default, but `EMENDO_MODEL` comes first while it is set.",
        "此会话将使用 {shown}。已将其保存为默认模型，但环境变量 `EMENDO_MODEL` 存在时优先。"
    )
}

async fn pick(call: &Call, config: &Config) -> Effects {
    let (listed, failures) = emendo_local::models(config).await;
    let chosen = chosen_model(call)?;
    let current = chosen.clone().or_else(|| config.model.as_ref().map(ToString::to_string));
    let mut options: Vec<_> = listed
        .iter()
        .map(|model| {
            let detail = marked(&model.detail, current.as_ref() == Some(&model.name));
            option(&model.name, detail, format!("/model {}", model.name))
        })
        .collect();
    options.sort_by_key(|option| current.as_ref() != Some(&option.label));
    options.push(option(tr!("Type a name…", "输入名称…"), "", format!("/model {OTHER}")));
    options.push(option(tr!("Connect another provider…", "连接其他服务商…"), "", "/connect".into()));
    if let Some(chosen) = chosen {
        options.push(option(
            tr!("Make this session's model the default", "将当前模型设为默认"),
            chosen,
            format!("/model {SAVE}"),
        ));
        options.push(option(tr!("Use the default model", "使用默认模型"), "", format!("/model {DEFAULT}")));
    }
    call.agent.slash.models.set(listed);
    let failures: Vec<String> = failures.iter().map(|failure| format!("- {}", escaped(failure))).collect();
    let pick = Effect::Pick { title: tr!("The model for this session", "选择此会话的模型"), options };
    Ok((!failures.is_empty()).then(|| show(failures.join("\n"))).into_iter().chain([pick]).collect())
}

pub(super) fn think(call: &Call) -> Effects {
    let word = input::keyword(&call.text);
    if word.is_empty() {
        let current = if call.session.is_some() { call.current()?.effort } else { None };
        let options = efforts().map(|(word, meaning)| {
            option(word, marked(meaning, word == current.as_deref().unwrap_or(DEFAULT)), format!("/think {word}"))
        });
        return Ok(vec![Effect::Pick {
            title: tr!("How hard the model thinks", "模型的思考强度"),
            options: options.collect(),
        }]);
    } else if !efforts().any(|(known, _)| known == word) {
        return refuse(tr!(
            "/think takes off, low, medium, high or default.",
            "/think 的参数应为 off、low、medium、high 或 default。"
        ));
    }
    let said = tr!("Thinking in this session: `{word}`.", "此会话的思考强度：`{word}`。");
    choose(call, said, |session| call.agent.store.set_effort(session, Some(&*word).filter(|word| *word != DEFAULT)))
}

pub(super) async fn test(call: Call) -> Effects {
    let connection = call.agent.connection(call.session.as_deref()).await?;
    Ok(vec![show(escaped(&emendo_local::test(&connection).await?))])
}
