//! Asks a model something tiny, the way that a turn would.

use std::time::{Duration, Instant};

use emendo_locale::tr;
use emendo_model::{Delta, ErrorKind, Message, Model, ModelError, Prompt, ToolSpec};
use serde_json::json;
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::{Connection, Error};

const PATIENCE: Duration = Duration::from_secs(30);
/// It may have to be loaded from disk first.
const LOCAL_PATIENCE: Duration = Duration::from_secs(180);

/// Says for the user that the model answers, how fast, and what it can do.
pub async fn test(connection: &Connection) -> Result<String, Error> {
    test_within(connection, if connection.model.is_local { LOCAL_PATIENCE } else { PATIENCE }).await
}

pub async fn test_within(connection: &Connection, patience: Duration) -> Result<String, Error> {
    let (model, start, mut notice) = (&connection.model, Instant::now(), String::new());
    let outcome = timeout(patience, first_word(model, &mut notice)).await;
    outcome.unwrap_or_else(|_| Err(no_answer(patience, &notice)))?;
    let (name, window, seconds) = (&model.name, model.context_window, start.elapsed().as_secs_f32());
    let answered = tr!(
        "{name} answered in {seconds:.1} s. Its context window is {window} tokens.",
        "{name} 在 {seconds:.1} 秒内作出了回答，其上下文窗口为 {window} 个 token。"
    );
    if notice.is_empty() && !model.provider.calls_tools() {
        notice = tr!("It cannot call tools.", "它无法调用工具。");
    }
    let small = model.is_small.then(|| tr!("It gets the profile for small models.", "它将使用小模型方案。"));
    Ok([answered, notice].into_iter().chain(small).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
}

/// The error for a model that said nothing in `patience`. `notice` is the last that was heard of the request.
pub fn no_answer(patience: Duration, notice: &str) -> ModelError {
    let seconds = patience.as_secs_f32().round();
    ModelError {
        kind: ErrorKind::Stalled,
        cause: tr!("No answer came in {seconds} s. {notice}", "{seconds} 秒内没有收到回答。{notice}").trim_end().into(),
        remedy: tr!(
            "A local model may need longer to load, or be too large for this machine. For any other, check the network.",
            "本地模型可能需要更长的加载时间，或对这台机器来说太大。如果是其他模型，请检查网络。"
        ),
    }
}

async fn first_word(model: &Model, last_notice: &mut String) -> Result<(), ModelError> {
    let parameters = json!({"type": "object", "properties": {"path": {"type": "string"}}});
    let tools = [ToolSpec { name: "read", description: "Reads a file", parameters }];
    let messages = [Message::user("Say OK.")];
    let prompt = Prompt { tools: &tools, messages: &messages, ..Prompt::default() };
    let spoke = Notify::new();
    let mut on = |delta| match delta {
        Delta::Notice(text) => *last_notice = text,
        _ => spoke.notify_one(),
    };
    tokio::select! {
        biased;
        finish = model.provider.stream(&prompt, &mut on) => finish.map(drop),
        () = spoke.notified() => Ok(()),
    }
}
