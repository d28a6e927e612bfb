//! `emendo host`: JSON-RPC 2.0, one message a line.

use std::sync::Arc;

use anyhow::Result;
use emendo_agent::{Agent, Approvals, Events};
use emendo_locale::tr;
use emendo_process::{Signals, stdio};
use emendo_protocol::{Event, Request};
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, Stream, StreamExt};
use serde_json::{Value, json};
use tokio::io::{self, AsyncWriteExt};

use crate::{MAX_REQUEST_BYTES, parse};

// JSON-RPC's codes, and LSP's for a request that is understood and fails.
const NOT_JSON: i32 = -32700;
const NOT_A_REQUEST: i32 = -32600;
const NO_SUCH_METHOD: i32 = -32601;
const BAD_PARAMS: i32 = -32602;
const FAILED: i32 = -32803;

/// No more is read while so many requests are unanswered.
const MAX_PENDING: usize = 256;

struct Host {
    agent: Arc<Agent>,
    events: Events,
    approvals: Approvals,
    /// Each gives its answer, unless it had no id.
    pending: FuturesUnordered<BoxFuture<'static, Option<Value>>>,
}

/// Serves the current folder until the input ends and the work that it asked for is done.
pub async fn host(yes: bool, offline: bool) -> Result<()> {
    let (agent, events) = Agent::start(&[std::env::current_dir()?], offline)?;
    let approvals = if yes { Approvals::Approve } else { Approvals::Ask };
    let mut host = Host { agent, events, approvals, pending: FuturesUnordered::new() };
    let mut signals = Signals::default();
    let outcome = tokio::select! {
        biased;
        () = signals.ending_or(tokio::signal::ctrl_c()) => Ok(()),
        outcome = host.run() => outcome,
    };
    host.agent.stop().await;
    // A client that has gone needs no last events.
    let _ = write(host.events.waiting().iter().map(notification)).await;
    outcome.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error.into()) })
}

impl Host {
    async fn run(&mut self) -> io::Result<()> {
        let (mut lines, mut has_input) = (std::pin::pin!(lines()), true);
        loop {
            let messages: Vec<Value> = tokio::select! {
                biased;
                Some(answer) = self.pending.next() => answer.into_iter().collect(),
                line = lines.next(), if has_input && self.pending.len() < MAX_PENDING => {
                    has_input = line.is_some();
                    line.and_then(|line| self.take(&line)).into_iter().collect()
                }
                events = self.events.next_batch() => events.iter().map(notification).collect(),
                () = self.agent.idle(), if !has_input && self.pending.is_empty() => return Ok(()),
            };
            write(messages).await?;
            if !has_input {
                self.agent.abandon_questions();
            }
        }
    }

    /// Starts the request, or returns the error for it.
    fn take(&mut self, line: &[u8]) -> Option<Value> {
        if line.len() > MAX_REQUEST_BYTES {
            return Some(error(Value::Null, NOT_A_REQUEST, parse::too_large()));
        } else if line.trim_ascii().is_empty() {
            return None;
        }
        let mut message = match parse::json(line) {
            Ok(message) => message,
            Err(why) => return Some(error(Value::Null, NOT_JSON, why)),
        };
        let id = message.get("id").cloned();
        // Even a request with no id hears of its mistake: nothing else would tell why nothing happens.
        let refuse = |code, why| Some(error(id.clone().unwrap_or_default(), code, why));
        let Some(name) = message["method"].as_str() else {
            let shape = r#"{"id": 1, "method": "emendo/chat", "params": {"text": "…"}}"#;
            return refuse(NOT_A_REQUEST, tr!("A request is one line, such as {shape}", "每行一个请求，例如 {shape}"));
        };
        let Some(method) = Request::METHODS.into_iter().find(|method| *method == name) else {
            let all = Request::METHODS.join(", ");
            return refuse(NO_SUCH_METHOD, tr!("The methods are {all}.", "可用的方法有 {all}。"));
        };
        let params = Some(message["params"].take()).filter(|params| !params.is_null()).unwrap_or(json!({}));
        let request = match parse::request(method, params) {
            Ok(request) => request,
            Err(why) => return refuse(BAD_PARAMS, why),
        };
        let answer = self.agent.handle(request, self.approvals).map(|answer| match answer {
            Ok(result) => id.map(|id| json!({"jsonrpc": "2.0", "id": id, "result": result})),
            Err(why) => Some(error(id.unwrap_or_default(), FAILED, why.to_string())),
        });
        self.pending.push(answer.boxed());
        None
    }
}

/// A line over the limit is cut off just past it.
fn lines() -> impl Stream<Item = Vec<u8>> {
    futures::stream::unfold(stdio::input(), async |mut input| {
        let mut read =
            async || stdio::read_line(&mut input, MAX_REQUEST_BYTES).await.ok().filter(|line| !line.is_empty());
        let line = read().await?;
        if !line.ends_with(b"\n") {
            while read().await.is_some_and(|rest| !rest.ends_with(b"\n")) {}
        }
        Some((line, input))
    })
}

async fn write(messages: impl IntoIterator<Item = Value>) -> io::Result<()> {
    let (text, mut output) =
        (messages.into_iter().map(|message| format!("{message}\n")).collect::<String>(), io::stdout());
    if !text.is_empty() {
        output.write_all(text.as_bytes()).await?;
        output.flush().await?;
    }
    Ok(())
}

fn notification(event: &Event) -> Value {
    json!({"jsonrpc": "2.0", "method": "emendo/event", "params": event})
}

fn error(id: Value, code: i32, message: String) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}
