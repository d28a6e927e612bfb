//! Sessions as the user manages them.

pub(crate) mod archive;
pub(crate) mod export;
mod replay;
pub(crate) mod text;

use std::io::ErrorKind;
use std::sync::Arc;

use emendo_config::Paths;
use emendo_locale::{os_error, tr};
use emendo_protocol::{EventBody, History, HistoryParams, SessionInfo, Sessions, SessionsParams, TurnKind};
use emendo_store::SessionRow;

use crate::turn::stored_name;
use crate::usage::Account;
use crate::{Agent, Result, refuse};

pub(crate) const TITLE_CHARACTERS: usize = 80;
const LISTED: u32 = 50;

pub(crate) fn is_chat(kind: &str) -> bool {
    kind == stored_name(TurnKind::Chat)
}

impl Agent {
    pub(crate) fn history(&self, HistoryParams { session_id, limit, before }: HistoryParams) -> Result<History> {
        let session = session_id.as_str();
        self.check_session(Some(session))?;
        self.recover_unsent(session)?;
        let running = self.is_running(session);
        let (earlier, turns) = self.page_of_turns(session, before.as_deref(), limit)?;
        Ok(History {
            session: self.session_info(session)?,
            turns,
            earlier: earlier as u32,
            mode: self.latest_mode(session)?,
            running,
            waiting: self.waiting(session),
            plan: self.plan(session)?.map(|plan| plan.shown()),
            tasks: self.task_list(session)?,
        })
    }

    pub(crate) fn sessions(&self, params: SessionsParams) -> Result<Sessions> {
        Ok(Sessions { sessions: self.list_sessions(params.limit.unwrap_or(LISTED) as usize)? })
    }

    pub(crate) fn session_info(&self, session: &str) -> Result<SessionInfo> {
        let Some(row) = self.store.session(session)? else { return Ok(SessionInfo::default()) };
        let usage = Account::of(&self.store, session)?.status();
        let model = self.model_name(session).or(row.model).unwrap_or_default();
        let effort = row.effort.map(|effort| format!(" ({effort})")).unwrap_or_default();
        let private = if self.store.is_private(session)? { tr!(" · private", " · 私密") } else { String::new() };
        Ok(SessionInfo {
            title: row.title,
            model: (model + &effort + &private).trim_start_matches([' ', '·']).into(),
            agent: row.agent.unwrap_or_default(),
            usage: usage.unwrap_or_default(),
        })
    }

    /// Tells the doors that the session's title or model has changed.
    pub(crate) fn announce(&self, session: &str) -> Result<()> {
        self.emitter.emit(session, EventBody::SessionUpdated(self.session_info(session)?));
        Ok(())
    }

    /// A session of this workspace.
    pub(crate) fn own_session(&self, id: &str) -> Result<SessionRow> {
        let Some(row) = self.store.session(id)? else {
            let id = text::line(id, TITLE_CHARACTERS);
            return refuse(tr!(
                "There is no session {id}. /sessions lists them.",
                "没有会话 {id}。可用 /sessions 查看会话列表。"
            ));
        };
        if row.workspace != self.workspace.root() {
            let folder = row.workspace.display();
            return refuse(tr!(
                "Session {id} belongs to {folder}. Open it from there.",
                "会话 {id} 属于 {folder}，请在那里打开。"
            ));
        }
        Ok(row)
    }

    /// Its title, or else how it began.
    pub(crate) fn session_name(&self, session: &SessionRow) -> Result<String> {
        let opening = self.chat_turns(&session.id)?.into_iter().next();
        Ok(name(&session.title, &opening.map(|turn| turn.text).unwrap_or_default()))
    }

    /// A new session with the first `messages` of the user's, and all that came of them.
    pub(crate) fn fork(&self, session: &SessionRow, messages: usize) -> Result<String> {
        let later = self.chat_turns(&session.id)?.into_iter().nth(messages).map(|turn| turn.id);
        let mut copy = self.store.copy_of(session, later.as_deref())?;
        // They were paid for once, in the original.
        copy.turns.iter_mut().for_each(|turn| turn.requests.clear());
        copy.title = tr!("{} (fork)", "{}（分支）", text::line(&self.session_name(session)?, TITLE_CHARACTERS - 8));
        Ok(self.store.add_copy(&self.workspace.root(), &copy)?)
    }

    pub(crate) fn delete_session(self: &Arc<Self>, session: &SessionRow) -> Result<()> {
        let _lock = self.lock_session(&session.id)?;
        self.check_no_tasks(&session.id)?;
        self.tools.processes.stop_session(&session.id);
        for folder in [Paths::locate()?.cache_dir.join("commands").join(&session.id), self.plan_folder(&session.id)] {
            if let Some(error) =
                std::fs::remove_dir_all(&folder).err().filter(|error| error.kind() != ErrorKind::NotFound)
            {
                let (folder, error) = (folder.display(), os_error(&error));
                return refuse(tr!(
                    "The session was not deleted, because {folder} cannot be removed: {error}. Stop what uses it, and try again.",
                    "会话未删除，因为无法移除 {folder}：{error}。请先停止占用它的程序，然后重试。"
                ));
            }
        }
        self.forget_session(&session.id)?;
        Ok(self.store.delete_session(&session.id)?)
    }
}

pub(crate) fn name(title: &str, opening: &str) -> String {
    let known =
        [title, opening].into_iter().map(|text| text::line(text, TITLE_CHARACTERS)).find(|name| !name.is_empty());
    known.unwrap_or_else(|| tr!("Untitled", "未命名"))
}
