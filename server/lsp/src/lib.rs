//! Emendo's language server. It translates to and from the agent, and is the only crate that knows LSP's types.

mod actions;
mod anchor;
mod chat;
mod diagnostics;
mod editor;
mod events;
mod methods;
mod progress;
mod server;
mod versions;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use emendo_protocol::Request;
use serde_json::Value;
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;
use tower_lsp_server::LspService;

use crate::server::Server;

/// With the default of four, four slow requests would hold up every keystroke.
const CONCURRENCY: usize = 1024;
const LAST_WORDS: Duration = Duration::from_millis(500);

/// Serves one editor on standard input and output, until it leaves.
pub async fn serve(offline: bool) {
    let started = Arc::new(OnceLock::new());
    let mut service = LspService::build(|client| Server::new(client, started.clone(), offline));
    for method in Request::METHODS {
        service =
            service.custom_method(method, move |server: &Server, params: Value| server.clone().request(method, params));
    }
    let (service, socket) = service.finish();
    let hung_up = CancellationToken::new();
    let input = InspectReader::new(tokio::io::stdin(), |bytes| {
        if bytes.is_empty() {
            hung_up.cancel();
        }
    });
    let transport = tower_lsp_server::Server::new(input, tokio::io::stdout(), socket).concurrency_level(CONCURRENCY);
    // The library would wait for handlers that wait for the editor that has gone.
    let abandoned = async {
        hung_up.cancelled().await;
        tokio::time::sleep(LAST_WORDS).await;
    };
    tokio::select! {
        () = transport.serve(service) => {}
        () = abandoned => {}
    }
    if let Some(started) = started.get() {
        started.agent.stop().await;
    }
}
