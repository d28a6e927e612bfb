//! The standard methods.
//!
//! Handlers start in order, but there is no order once one waits. So no handler of a notification waits,
//! and a request reads what it needs of a buffer before it does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use emendo_agent::{Agent, Approvals};
use emendo_protocol::{Position, Range, Request};
use emendo_workspace::{TextChange, Workspace, path_of};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as ContentChange};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::{Client, LanguageServer};

use crate::actions;
use crate::chat::{COMMANDS, Chat};
use crate::diagnostics::Diagnostics;
use crate::editor::LspEditor;
use crate::events::Forwarder;
use crate::progress::Progress;
use crate::versions::Versions;

const REQUEST_FAILED: i64 = -32803;

#[derive(Clone)]
pub(crate) struct Server {
    client: Client,
    started: Arc<OnceLock<Started>>,
    offline: bool,
}

pub(crate) struct Started {
    pub agent: Arc<Agent>,
    pub editor: Arc<LspEditor>,
    pub chat: Arc<Chat>,
    watches_files: bool,
    versions: Versions,
}

pub(crate) fn failed(error: impl ToString) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: error.to_string().into(), data: None }
}

/// LSP's nested types read better as the JSON that they stand for.
pub(crate) fn from_json<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|error| Error::invalid_params(error.to_string()))
}

fn position_from(position: lsp::Position) -> Position {
    Position { line: position.line, character: position.character }
}

pub(crate) fn range_from(range: lsp::Range) -> Range {
    Range { start: position_from(range.start), end: position_from(range.end) }
}

fn folders(folders: &Value) -> Vec<PathBuf> {
    folders.as_array().into_iter().flatten().filter_map(|folder| path_of(folder["uri"].as_str()?).ok()).collect()
}

impl Server {
    pub fn new(client: Client, started: Arc<OnceLock<Started>>, offline: bool) -> Self {
        Self { client, started, offline }
    }

    fn started(&self) -> Result<&Started> {
        self.started.get().ok_or_else(Error::invalid_request)
    }

    pub async fn request(self, method: &'static str, params: Value) -> Result<Value> {
        let request: Request = from_json(json!({"method": method, "params": params}))?;
        Ok(json!(self.started()?.agent.handle(request, Approvals::Ask).await.map_err(failed)?))
    }

    /// A panic would otherwise end the server.
    fn guarded<T>(&self, work: impl FnOnce(&Started) -> T) -> Option<T> {
        let started = self.started.get()?;
        catch_unwind(AssertUnwindSafe(|| work(started))).ok()
    }

    /// The index has no watcher of its own.
    fn follow_disk(&self) {
        self.guarded(|started| started.agent.index().start());
    }

    fn with_workspace<T>(&self, work: impl FnOnce(&Workspace) -> T) -> Option<T> {
        self.guarded(|started| work(started.agent.workspace()))
    }
}

impl LanguageServer for Server {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        let params = json!(params);
        params["locale"].as_str().inspect(|tag| emendo_locale::follow_editor(tag));
        let mut roots = folders(&params["workspaceFolders"]);
        if roots.is_empty() {
            let root = params["rootUri"].as_str().and_then(|uri| path_of(uri).ok());
            roots.push(root.map_or_else(std::env::current_dir, Ok).map_err(failed)?);
        }
        let (agent, events) = Agent::start(&roots, self.offline).map_err(failed)?;
        let capabilities = &params["capabilities"];
        let is_plain = matches!(capabilities["experimental"]["emendo"], Value::Null | Value::Bool(false));
        let editor = Arc::new(LspEditor {
            client: self.client.clone(),
            is_extension: !is_plain,
            mentions: from_json(capabilities["experimental"]["emendo"]["mentions"].clone()).unwrap_or_default(),
            answered: Default::default(),
        });
        if capabilities["experimental"]["emendo"]["trustsFolder"] == true {
            agent.take_editors_trust();
        }
        agent.name_sessions();
        agent.workspace().attach(editor.clone());
        let chat = Chat::start(agent.clone(), editor.clone()).map_err(failed)?;
        let forwarder = Forwarder {
            client: self.client.clone(),
            chat: chat.clone(),
            progress: Progress::new(self.client.clone(), capabilities["window"]["workDoneProgress"] == true),
            diagnostics: Diagnostics::new(agent.workspace().clone(), is_plain),
        };
        tokio::spawn(forwarder.run(events));
        let watches_files = capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        let versions = Versions::of(&params);
        self.started
            .set(Started { agent, editor, chat, watches_files, versions })
            .map_err(|_| Error::invalid_request())?;
        from_json(json!({
            "serverInfo": {"name": "emendo", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "codeActionProvider": true,
                "executeCommandProvider": {"commands": COMMANDS},
                // Both serve only the conversation.
                "completionProvider": is_plain.then(|| json!({"triggerCharacters": ["/", "@"]})),
                "definitionProvider": is_plain.then_some(true),
                "workspace": {
                    "workspaceFolders": {"supported": true, "changeNotifications": true},
                    "fileOperations": {"didRename": {"filters": [{"scheme": "file", "pattern": {"glob": "**"}}]}},
                },
            },
        }))
    }

    async fn initialized(&self, _: lsp::InitializedParams) {
        // Its progress could not have been sent any sooner.
        self.follow_disk();
        self.guarded(|started| started.versions.announce(self.client.clone(), self.offline));
        // Git adds to this log at every commit and switch.
        let watchers = json!({"watchers": [{"globPattern": "**/.git/logs/HEAD"}]});
        let registration =
            json!([{"id": "git", "method": "workspace/didChangeWatchedFiles", "registerOptions": watchers}]);
        if let (Ok(Started { watches_files: true, .. }), Ok(registration)) = (self.started(), from_json(registration)) {
            let client = self.client.clone();
            tokio::spawn(async move { client.register_capability(registration).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.started()?.agent.stop().await;
        Ok(())
    }

    async fn did_open(&self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        self.guarded(|Started { agent, chat, .. }| {
            if !chat.file.did_open(&uri.0, version, &text) {
                agent.workspace().did_open(&uri.0, version, &text);
            }
        });
    }

    async fn did_change(&self, params: lsp::DidChangeTextDocumentParams) {
        let change = |change| match change {
            ContentChange::TextDocumentContentChangePartial(part) => {
                TextChange { range: Some(range_from(part.range)), text: part.text }
            }
            ContentChange::TextDocumentContentChangeWholeDocument(whole) => {
                TextChange { range: None, text: whole.text }
            }
        };
        let (uri, version) = (params.text_document.text_document_identifier.uri, params.text_document.version);
        let changes: Vec<_> = params.content_changes.into_iter().map(change).collect();
        self.guarded(|Started { agent, chat, .. }| {
            if !chat.file.did_change(&uri.0, version, &changes) {
                agent.workspace().did_change(&uri.0, version, changes);
            }
        });
    }

    async fn did_save(&self, params: lsp::DidSaveTextDocumentParams) {
        self.guarded(|Started { agent, .. }| {
            agent.workspace().did_save(&params.text_document.uri.0);
            agent.did_save(&params.text_document.uri.0);
            agent.index().start();
        });
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        self.guarded(|Started { agent, chat, .. }| {
            if !chat.file.did_close(&params.text_document.uri.0) {
                agent.workspace().did_close(&params.text_document.uri.0);
            }
        });
    }

    async fn did_rename_files(&self, params: lsp::RenameFilesParams) {
        for file in params.files {
            if let Some(Err(error)) =
                self.with_workspace(|workspace| workspace.did_rename(&file.old_uri.0, &file.new_uri.0))
            {
                let client = self.client.clone();
                tokio::spawn(async move { client.show_message(lsp::MessageType::Warning, error).await });
            }
        }
        self.follow_disk();
    }

    async fn did_change_watched_files(&self, _: lsp::DidChangeWatchedFilesParams) {
        self.with_workspace(Workspace::repository_changed);
        self.follow_disk();
    }

    async fn did_change_workspace_folders(&self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let event = json!(params.event);
        self.with_workspace(|workspace| workspace.change_roots(folders(&event["added"]), &folders(&event["removed"])));
        self.follow_disk();
    }

    async fn code_action(&self, params: lsp::CodeActionParams) -> Result<Option<Vec<lsp::CodeActionResponse>>> {
        from_json(json!(self.guarded(|started| actions::offered(started, &params))))
    }

    async fn completion(&self, params: lsp::CompletionParams) -> Result<Option<lsp::CompletionResponse>> {
        let place = params.text_document_position_params;
        from_json(json!(self.started()?.chat.complete(&place.text_document.uri.0, position_from(place.position)).await))
    }

    async fn goto_definition(&self, params: lsp::DefinitionParams) -> Result<Option<lsp::DefinitionResponse>> {
        let place = params.text_document_position_params;
        from_json(json!(self.started()?.chat.link(&place.text_document.uri.0, position_from(place.position)).await))
    }

    async fn execute_command(&self, params: lsp::ExecuteCommandParams) -> Result<Option<Value>> {
        let Started { editor, chat, .. } = self.started()?;
        let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
        let answered = editor.answered.notified();
        if let Some(review) = chat.execute(&params.command, argument)? {
            // Emacs reports the edit that it made only once it has this answer, and the review waits for that report.
            tokio::select! {
                _ = review => {}
                () = answered => {}
            }
        }
        tokio::spawn(editor.clone().nudge());
        Ok(None)
    }
}
