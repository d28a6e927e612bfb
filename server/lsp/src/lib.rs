//! Emendo's language server. It translates to and from the agent, and is the only crate that knows LSP's types.

mod actions;
mod editor;
mod events;
mod server;

use std::sync::{Arc, OnceLock};

use emendo_protocol::Request;
use serde_json::Value;
use tower_lsp_server::LspService;

use crate::server::Server;

/// With the default of four, four slow requests would hold up every keystroke.
const CONCURRENCY: usize = 1024;

/// Serves one editor on standard input and output, until it leaves.
pub async fn serve() {
    let started = Arc::new(OnceLock::new());
    let mut service = LspService::build(|client| Server::new(client, started.clone()));
    for method in Request::METHODS {
        service =
            service.custom_method(method, move |server: &Server, params: Value| server.clone().request(method, params));
    }
    let (service, socket) = service.finish();
    let transport = tower_lsp_server::Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
    transport.concurrency_level(CONCURRENCY).serve(service).await;
    if let Some(started) = started.get() {
        started.agent.stop().await;
    }
}
