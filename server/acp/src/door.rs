//! ACP's methods.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agent_client_protocol::Error;
use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, ClientRequest, FileSystemCapabilities, Implementation, InitializeResponse, ListSessionsRequest,
    ListSessionsResponse, LoadSessionResponse, McpCapabilities, McpServer, NewSessionResponse, PromptCapabilities,
    PromptResponse, SessionCapabilities, SessionCloseCapabilities, SessionId, SessionInfo, SessionListCapabilities,
    SessionResumeCapabilities,
};
use chrono::DateTime;
use emendo_locale::tr;
use emendo_workspace::real_path;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::project::Project;
use crate::session::Session;
use crate::{Connection, Result, failed, invalid};

const PAGE: usize = 100;

pub(crate) struct Door {
    offline: bool,
    files: Mutex<FileSystemCapabilities>,
    /// By real path.
    projects: Mutex<HashMap<PathBuf, Arc<Project>>>,
}

impl Door {
    pub fn new(offline: bool) -> Self {
        Self { offline, files: Mutex::default(), projects: Mutex::default() }
    }

    pub fn handle(&self, request: ClientRequest, responder: Responder, connection: Connection) -> Result<()> {
        match request {
            ClientRequest::PromptRequest(request) => match self.session(&request.session_id) {
                Err(error) => responder.respond_with_error(error),
                Ok(session) => {
                    // Taken now, so that a cancel that follows at once is not missed.
                    let (cancel, withdrawn) = (session.cancel_token(), responder.cancellation());
                    tokio::spawn(async move {
                        let withdraw = async {
                            withdrawn.cancelled().await;
                            cancel.cancel();
                            std::future::pending().await
                        };
                        let stopped = tokio::select! {
                            stopped = session.prompt(request.prompt, &cancel) => stopped,
                            never = withdraw => never,
                        };
                        responder.respond_with_result(stopped.map(|reason| json!(PromptResponse::new(reason))))
                    });
                    Ok(())
                }
            },
            request => {
                let mut opened = None;
                responder.respond_with_result(self.answer(request, &connection, &mut opened))?;
                // A client drops what it hears of a session before it has the id.
                opened.inspect(|session| session.offer_commands());
                Ok(())
            }
        }
    }

    fn answer(
        &self,
        request: ClientRequest,
        connection: &Connection,
        opened: &mut Option<Arc<Session>>,
    ) -> Result<Value> {
        let mut open = |cwd: &Path, id: Option<SessionId>, servers: &[McpServer]| {
            let session = self.project(cwd, connection)?.open(id, servers)?;
            Result::Ok(opened.insert(session).clone())
        };
        Ok(match request {
            ClientRequest::InitializeRequest(request) => {
                *self.files.lock() = request.client_capabilities.fs;
                json!(introduction())
            }
            ClientRequest::AuthenticateRequest(_) => {
                return Err(invalid(tr!(
                    "Emendo has no login. Run `emendo` in a terminal, and send /connect to choose a model and give its key.",
                    "Emendo 无需登录。请在终端中运行 `emendo`，并发送 /connect 来选择模型和填写密钥。"
                )));
            }
            ClientRequest::NewSessionRequest(request) => {
                let session = open(&request.cwd, None, &request.mcp_servers)?;
                json!(NewSessionResponse::new(session.id.clone()).modes(session.modes()))
            }
            ClientRequest::LoadSessionRequest(request) => {
                let session = open(&request.cwd, Some(request.session_id), &request.mcp_servers)?;
                session.take_up(true)?;
                json!(LoadSessionResponse::new().modes(session.modes()))
            }
            ClientRequest::ResumeSessionRequest(request) => {
                let session = open(&request.cwd, Some(request.session_id), &request.mcp_servers)?;
                session.take_up(false)?;
                json!({"modes": session.modes()})
            }
            ClientRequest::ListSessionsRequest(request) => json!(self.list(request, connection)?),
            ClientRequest::SetSessionModeRequest(request) => {
                let mode = serde_json::from_value(json!(request.mode_id)).map_err(|_| {
                    let mode = &request.mode_id;
                    invalid(tr!(
                        "There is no mode {mode}. Choose agent, ask or plan.",
                        "没有 {mode} 这种模式。请选择 agent、ask 或 plan。"
                    ))
                })?;
                let session = self.session(&request.session_id)?;
                session.project.agent.choose_mode(&session.id, mode).map_err(failed)?;
                session.state.lock().mode = mode;
                json!({})
            }
            ClientRequest::CloseSessionRequest(request) => {
                self.session(&request.session_id)?.close();
                json!({})
            }
            _ => return Err(Error::method_not_found()),
        })
    }

    pub fn cancel(&self, id: &SessionId) {
        let _ = self.session(id).inspect(|session| session.cancel());
    }

    pub async fn stop(&self) {
        let projects = std::mem::take(&mut *self.projects.lock());
        futures::future::join_all(projects.values().map(|project| project.agent.stop())).await;
    }

    fn project(&self, cwd: &Path, connection: &Connection) -> Result<Arc<Project>> {
        if !cwd.is_absolute() || !cwd.is_dir() {
            let cwd = cwd.display();
            return Err(invalid(tr!("{cwd} is not the absolute path of a folder.", "{cwd} 不是文件夹的绝对路径。")));
        }
        let (mut projects, root) = (self.projects.lock(), real_path(cwd));
        if !projects.contains_key(&root) {
            let project = Project::start(cwd, self.offline, connection.clone(), &self.files.lock())?;
            projects.insert(root.clone(), project);
        }
        Ok(projects[&root].clone())
    }

    fn session(&self, id: &SessionId) -> Result<Arc<Session>> {
        self.projects.lock().values().find_map(|project| project.session(&id.0)).ok_or_else(|| {
            invalid(tr!(
                "Session {id} is not open. Load it, or start a new one.",
                "会话 {id} 未打开。请加载它，或新建会话。"
            ))
        })
    }

    fn list(&self, request: ListSessionsRequest, connection: &Connection) -> Result<ListSessionsResponse> {
        let start = request
            .cursor
            .map_or(Ok(0), |cursor| cursor.parse::<u32>())
            .map_err(|_| invalid(tr!("That cursor is not one that Emendo gave.", "该游标不是 Emendo 给出的。")))?
            as usize;
        let mut projects: Vec<_> = self.projects.lock().values().cloned().collect();
        if request.cwd.is_some() || projects.is_empty() {
            let cwd = request.cwd.map_or_else(std::env::current_dir, Ok).map_err(failed)?;
            projects = vec![self.project(&cwd, connection)?];
        }
        let mut found = Vec::new();
        for project in &projects {
            let listed = project.agent.list_sessions(start + PAGE + 1).map_err(failed)?;
            found.extend(listed.into_iter().map(|session| (session, &project.cwd)));
        }
        found.sort_by_key(|(session, _)| -session.updated_at);
        let next = (found.len() > start + PAGE).then(|| (start + PAGE).to_string());
        let page = found.into_iter().skip(start).take(PAGE).map(|(session, cwd)| {
            let updated_at = DateTime::from_timestamp_millis(session.updated_at).map(|time| time.to_rfc3339());
            SessionInfo::new(session.id, cwd).title(session.title).updated_at(updated_at)
        });
        Ok(ListSessionsResponse::new(page.collect()).next_cursor(next))
    }
}

fn introduction() -> InitializeResponse {
    let sessions = SessionCapabilities::new()
        .list(SessionListCapabilities::new())
        .resume(SessionResumeCapabilities::new())
        .close(SessionCloseCapabilities::new());
    let prompts = PromptCapabilities::new().image(true).embedded_context(true);
    InitializeResponse::new(ProtocolVersion::V1)
        .agent_info(Implementation::new("emendo", env!("CARGO_PKG_VERSION")).title("Emendo".to_owned()))
        .agent_capabilities(
            AgentCapabilities::new()
                .load_session(true)
                .prompt_capabilities(prompts)
                .mcp_capabilities(McpCapabilities::new().http(true))
                .session_capabilities(sessions),
        )
}
