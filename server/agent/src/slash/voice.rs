//! `/dictate` and `/speak`.

use emendo_config::Config;
use emendo_locale::{Phrase, tr};
use emendo_protocol::{Effect, EventBody};
use emendo_voice::{Notify, transcribe_file};

use super::table::Handler::Async;
use super::table::{Command, command};
use super::{Call, Effects, input, show};
use crate::{Error, refuse};

pub(super) static COMMANDS: &[Command] = &[
    command(
        "dictate",
        Phrase("[send|cancel|FILE]", "[send|cancel|文件]"),
        Phrase("Start or finish dictating a message", "开始或结束口述消息"),
        Async(|call| Box::pin(dictate(call))),
    ),
    command(
        "speak",
        Phrase("[on|off|stop]", "[on|off|stop]"),
        Phrase("Switch reading replies aloud on or off", "开启或关闭朗读回复"),
        Async(|call| Box::pin(speak(call))),
    ),
];

async fn dictate(call: Call) -> Effects {
    let (agent, word) = (&call.agent, input::keyword(&call.text));
    if word == "cancel" {
        return Ok(vec![show(match agent.dictation.discard().await {
            true => tr!("The recording is dropped.", "已丢弃录音。"),
            false => tr!("Nothing is being recorded.", "当前没有录音。"),
        })]);
    }
    let config = Config::load()?;
    // The microphone would hear it.
    agent.reader.silence();
    let (notify, session) = (notifier(&call), call.session.clone().unwrap_or_default());
    if word.is_empty()
        && agent
            .dictation
            .start(&config, &agent.voice_sign, move |text| notify(&session, text))
            .await
            .map_err(Error::Refused)?
    {
        return Ok(vec![show(tr!(
            "Recording. /dictate again writes it down, /dictate send sends it, and /dictate cancel drops it.",
            "正在录音。再次 /dictate 转为文字，/dictate send 直接发送，/dictate cancel 丢弃。"
        ))]);
    }
    let heard = match &*word {
        "" | "send" => agent.dictation.finish(&config).await,
        _ => transcribe_file(&config, &agent.workspace.resolve(input::path(&call.text))).await,
    };
    let text = heard.map_err(Error::Refused)?;
    Ok(vec![if word == "send" { Effect::send(text) } else { Effect::draft(text) }])
}

async fn speak(call: Call) -> Effects {
    let reader = &call.agent.reader;
    let said = match (&*input::keyword(&call.text), reader.is_on()) {
        ("on", _) | ("", false) => {
            reader
                .switch_on(&Config::load()?, call.agent.voice_sign.clone(), notifier(&call))
                .await
                .map_err(Error::Refused)?;
            tr!(
                "Replies are read aloud from the next message. /speak stop silences one, and /speak off ends this.",
                "从下一条消息起朗读回复。/speak stop 停止本条，/speak off 关闭朗读。"
            )
        }
        ("off" | "", _) => {
            reader.switch_off();
            tr!("Replies are not read aloud.", "已关闭朗读。")
        }
        ("stop", _) => {
            reader.silence();
            tr!("Silenced.", "已停止朗读本条回复。")
        }
        _ => {
            return refuse(tr!(
                "/speak takes on, off, stop or nothing.",
                "/speak 后只能跟 on、off 或 stop，也可留空。"
            ));
        }
    };
    Ok(vec![show(said)])
}

fn notifier(call: &Call) -> Notify {
    let emitter = call.agent.emitter.clone();
    Box::new(move |session, text| emitter.emit(session, EventBody::Notice { text }))
}
