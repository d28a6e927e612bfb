//! Commands that choose and test a session's model.

use emendo_config::Effort;
use emendo_locale::{Phrase, tr};
use emendo_protocol::Effect;

use super::{Call, Effects, input, open, option, show};
use crate::refuse;

const DEFAULT: &str = "default";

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

/// Changes the current session, or a new one if there is none.
fn choose(call: &Call, said: String, change: impl FnOnce(&str) -> emendo_store::Result<()>) -> Effects {
    let session = match call.session {
        Some(_) => call.current()?.id,
        None => call.agent.store.add_session(&call.agent.workspace.root())?,
    };
    change(&session)?;
    call.agent.announce(&session)?;
    Ok(call.session.is_none().then(|| open(session)).into_iter().chain([show(said)]).collect())
}

fn marked(detail: impl ToString, is_current: bool) -> String {
    let parts = is_current.then(|| tr!("current", "当前")).into_iter().chain([detail.to_string()]);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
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
