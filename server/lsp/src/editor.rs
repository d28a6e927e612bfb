//! The workspace's requests, sent to the editor.

use emendo_protocol::{Diagnostic, Diagnostics, DiagnosticsParams, DocumentParams, GuardedEdit, Saved};
use emendo_workspace::Editor;
use serde_json::{Value, json};
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{LspRequestMethod, MessageDirection, Request};

macro_rules! client_request {
    ($name:ident, $method:expr, $params:ty, $result:ty) => {
        enum $name {}

        impl Request for $name {
            type Params = $params;
            type Result = $result;
            const METHOD: LspRequestMethod<'static> = $method;
            const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
        }
    };
}

// The library's own type for this has no room for `expectedText`.
client_request!(ApplyEdit, LspRequestMethod::WorkspaceApplyEdit, Value, Value);
client_request!(Save, LspRequestMethod::Custom("emendo/save"), DocumentParams, Saved);
client_request!(Reload, LspRequestMethod::Custom("emendo/reload"), DocumentParams, Value);
client_request!(Errors, LspRequestMethod::Custom("emendo/diagnostics"), DiagnosticsParams, Diagnostics);

pub(crate) struct LspEditor {
    pub client: Client,
    /// It declared `experimental.emendo`.
    pub is_extension: bool,
}

#[async_trait::async_trait]
impl Editor for LspEditor {
    async fn apply(&self, uri: &str, version: i32, edits: Vec<GuardedEdit>) -> bool {
        let change = json!({"textDocument": {"uri": uri, "version": version}, "edits": edits});
        let answer =
            self.client.send_request::<ApplyEdit>(json!({"label": "Emendo", "edit": {"documentChanges": [change]}}));
        // Some editors answer null, whatever they did.
        answer.await.is_ok_and(|answer| answer["applied"] != false)
    }

    fn manages_files(&self) -> bool {
        self.is_extension
    }

    async fn save(&self, uri: &str, version: Option<i32>) -> bool {
        self.client
            .send_request::<Save>(DocumentParams { uri: uri.into(), version })
            .await
            .is_ok_and(|answer| answer.saved)
    }

    async fn reload(&self, uri: &str) {
        // The workspace judges by the text that comes back.
        let _ = self.client.send_request::<Reload>(DocumentParams { uri: uri.into(), version: None }).await;
    }

    async fn errors(&self) -> Option<Vec<Diagnostic>> {
        self.is_extension.then_some(())?;
        Some(self.client.send_request::<Errors>(DiagnosticsParams {}).await.ok()?.errors)
    }
}
