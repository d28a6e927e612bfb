//! What an editor is told of versions when it starts.

use emendo_locale::tr;
use emendo_release::Extension;
use serde::Deserialize;
use serde_json::Value;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::MessageType;

pub(crate) struct Versions {
    editor: String,
    extension: Option<Extension>,
}

impl Versions {
    /// From the parameters of `initialize`.
    pub fn of(params: &Value) -> Self {
        Self {
            editor: params["clientInfo"]["name"].as_str().unwrap_or("editor").into(),
            extension: Extension::deserialize(&params["capabilities"]["experimental"]["emendo"]).ok(),
        }
    }

    /// As standard LSP, which an extension of any version shows.
    pub fn announce(&self, client: Client, offline: bool) {
        let (editor, mismatch) = (self.editor.clone(), self.extension.as_ref().and_then(Extension::mismatch));
        tokio::spawn(async move {
            if let Some((versions, remedy)) = mismatch {
                client.show_message(MessageType::Warning, tr!("{versions} {remedy}", "{versions}{remedy}")).await;
            }
            if let Some(notice) = emendo_release::news(&editor, offline).await {
                client.show_message(MessageType::Info, notice).await;
            }
        });
    }
}
