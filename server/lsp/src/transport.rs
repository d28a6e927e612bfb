//! Carries messages between the editor and the library's service.

use std::future::{poll_fn, ready};
use std::time::Duration;

use emendo_process::stdio;
use futures::channel::mpsc;
use futures::{SinkExt, StreamExt, future, stream};
use serde_json::json;
use tokio_util::sync::CancellationToken;
use tower_lsp_server::gen_lsp_types::MessageType;
use tower_lsp_server::jsonrpc::Request;
use tower_lsp_server::{ClientSocket, LspService};
use tower_service::Service;

use crate::frames::Message;
use crate::server::Server;

/// With few, as many slow requests would hold up every keystroke.
const CONCURRENCY: usize = 1024;
const READ_AHEAD: usize = 100;
/// For what is left to answer once the input has ended. A handler may be waiting for the editor that has gone.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// Until the editor leaves, or sends what cannot be read.
pub(crate) async fn carry(mut service: LspService<Server>, socket: ClientSocket) -> Result<(), String> {
    let (own_requests, mut editors_answers) = socket.split();
    let (mut calls, called) = mpsc::channel(READ_AHEAD);
    let (mut last_word, answered) = mpsc::channel(0);
    let (ended, mut outcome) = (CancellationToken::new(), Ok(()));

    let answers = called.buffer_unordered(CONCURRENCY).filter_map(|answer| ready(Result::unwrap_or(answer, None)));
    let answer = answers.map(|answer| Ok(Message::Response(answer))).forward(last_word.clone());
    let outgoing = stream::select(answered, own_requests.take_until(ended.cancelled()).map(Message::Request));
    let write = outgoing.map(|message| Ok(message.framed()?)).forward(stdio::output());
    let read = async {
        let mut input = stdio::input();
        while let Some(message) = Message::read(&mut input).await.transpose() {
            match message {
                Ok(Message::Response(answer)) => drop(editors_answers.send(answer).await),
                Ok(Message::Request(request)) => {
                    let is_last = request.method() == "exit";
                    let is_open = poll_fn(|context| service.poll_ready(context)).await.is_ok()
                        && calls.send(service.call(request)).await.is_ok();
                    if is_last || !is_open {
                        break;
                    }
                }
                Err(why) => {
                    let params = json!({"type": MessageType::Error, "message": why});
                    let shown = Request::build("window/showMessage").params(params).finish();
                    // A sender always has room for one message.
                    let _ = last_word.try_send(Message::Request(shown));
                    outcome = Err(why);
                    break;
                }
            }
        }
        calls.disconnect();
        last_word.disconnect();
        ended.cancel();
    };
    tokio::select! {
        // In this order: the service is not ready during `initialize`, and wakes nobody when that has been answered.
        _ = future::join3(answer, write, read) => {}
        () = async { ended.cancelled().await; tokio::time::sleep(LAST_WORDS).await } => {}
    }
    outcome
}
