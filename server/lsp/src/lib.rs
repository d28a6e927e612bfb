//! Emendo's language server. It translates to and from the agent, and is the only crate that knows LSP's types.

mod actions;
mod anchor;
mod chat;
mod diagnostics;
mod editor;
mod events;
mod limit;
mod methods;
mod progress;
mod server;
mod versions;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use emendo_agent::door::message_too_large;
use emendo_protocol::Request;
use serde_json::Value;
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;
use tower_lsp_server::LspService;
use tower_lsp_server::gen_lsp_types::MessageType;

use crate::limit::Limit;
use crate::server::Server;

/// With the default of four, four slow requests would hold up every keystroke.
const CONCURRENCY: usize = 1024;
const LAST_WORDS: Duration = Duration::from_millis(500);

/// Serves one editor on standard input and output, until it leaves.
pub async fn serve(offline: bool) -> ExitCode {
    let started = Arc::new(OnceLock::new());
    let mut service = LspService::build(|client| Server::new(client, started.clone(), offline));
    for method in Request::METHODS {
        service =
            service.custom_method(method, move |server: &Server, params: Value| server.clone().request(method, params));
    }
    let (service, socket) = service.finish();
    let too_large = CancellationToken::new();
    let (hung_up, mut limit) = (too_large.child_token(), Limit::default());
    let input = InspectReader::new(tokio::io::stdin(), |bytes| {
        if !limit.admits(bytes) {
            too_large.cancel();
        } else if bytes.is_empty() {
            hung_up.cancel();
        }
    });
    let transport = tower_lsp_server::Server::new(input, tokio::io::stdout(), socket).concurrency_level(CONCURRENCY);
    // The library would wait for handlers that wait for the editor that has gone.
    let abandoned = async {
        hung_up.cancelled().await;
        if let Some(started) = started.get().filter(|_| too_large.is_cancelled()) {
            started.chat.tell(MessageType::Error, message_too_large());
        }
        tokio::time::sleep(LAST_WORDS).await;
    };
    tokio::select! {
        () = transport.serve(service) => {}
        () = abandoned => {}
    }
    if let Some(started) = started.get() {
        started.agent.stop().await;
    }
    if too_large.is_cancelled() {
        eprintln!("{}", message_too_large());
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
