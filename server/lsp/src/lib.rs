//! Emendo's language server. It translates to and from the agent, and is the only crate that knows LSP's types.

mod actions;
mod anchor;
mod chat;
mod diagnostics;
mod editor;
mod events;
mod frames;
mod methods;
mod progress;
mod server;
mod transport;
mod versions;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use emendo_protocol::Request;
use serde_json::Value;
use tower_lsp_server::LspService;

use crate::server::Server;

/// Serves one editor on standard input and output, until it leaves.
pub async fn serve(offline: bool) -> ExitCode {
    let started = Arc::new(OnceLock::new());
    let mut service = LspService::build(|client| Server::new(client, started.clone(), offline));
    for method in Request::METHODS {
        service =
            service.custom_method(method, move |server: &Server, params: Value| server.clone().request(method, params));
    }
    let (service, socket) = service.finish();
    let carried = transport::carry(service, socket).await;
    if let Some(started) = started.get() {
        started.agent.stop().await;
    }
    carried.inspect_err(|why| eprintln!("{why}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
