//! Asks the model something tiny, the way that a turn would.

use std::time::{Duration, Instant};

use emendo_config::Config;
use emendo_local::Error;
use emendo_model::{Delta, Message, Model, ModelError, Prompt, ToolSpec};
use serde_json::json;
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::Finding;

const AREA: &str = "Model";
const TIMEOUT: Duration = Duration::from_secs(25);

pub(crate) async fn check(config: &Config) -> Finding {
    let mut last_notice = String::new();
    let outcome = timeout(TIMEOUT, connect_and_ask(config, &mut last_notice)).await;
    match outcome {
        Ok(Ok(finding)) => finding,
        Ok(Err(Error::Model(error))) => Finding::problem(AREA, error.cause, error.remedy),
        Ok(Err(Error::NoModel)) => Finding::problem(
            AREA,
            "No model is set up.",
            "Run `emendo setup` or `emendo key`, or set a key such as ANTHROPIC_API_KEY.",
        ),
        Ok(Err(error)) => Finding { remedy: None, ..Finding::problem(AREA, error.to_string(), "") },
        Err(_) => Finding::problem(
            AREA,
            format!("No answer came in {} s. {last_notice}", TIMEOUT.as_secs()).trim_end(),
            "A local model may need longer to load, or be too large for this machine. For any other, check the network.",
        ),
    }
}

async fn connect_and_ask(config: &Config, last_notice: &mut String) -> Result<Finding, Error> {
    let connection = emendo_local::connect(config, &drop).await?;
    let (model, start) = (&connection.model, Instant::now());
    first_word(model, last_notice).await?;
    let (name, window, seconds) = (&model.name, model.context_window, start.elapsed().as_secs_f32());
    let answered = format!("{name} answered in {seconds:.1} s. Its context window is {window} tokens.");
    Ok(if model.provider.calls_tools() {
        Finding::ok(AREA, format!("{answered} {last_notice}").trim_end())
    } else {
        let remedy =
            "To let chat read and change files, choose a model that calls tools, or switch them on in its server.";
        Finding::warning(AREA, format!("{answered} {last_notice}"), remedy)
    })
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
