//! Sessions as the user manages them.

use emendo_model::Message;
use emendo_protocol::{EventBody, History, PastTurn, SessionInfo, TurnKind};

use crate::turn::stored_name;
use crate::{Agent, Result, usage};

impl Agent {
    pub(crate) fn history(&self, session: &str) -> Result<History> {
        self.check_session(Some(session))?;
        let mut messages = self.store.messages(session)?.into_iter().peekable();
        let mut turns = Vec::new();
        for turn in self.store.turns(session)? {
            let mut texts = Vec::new();
            while let Some(row) = messages.next_if(|row| row.turn == turn.id) {
                if let Message::Assistant { text, .. } = serde_json::from_str(&row.body)? {
                    texts.extend(Some(text).filter(|text| !text.is_empty()));
                }
            }
            if turn.kind == stored_name(TurnKind::Chat) {
                turns.push(PastTurn { turn_id: turn.id, text: turn.text, reply: texts.join("\n\n") });
            }
        }
        let (running, waiting) = (self.is_running(session), self.waiting(session));
        Ok(History { session: self.session_info(session)?, turns, running, waiting })
    }

    pub(crate) fn session_info(&self, session: &str) -> Result<SessionInfo> {
        let Some(row) = self.store.session(session)? else { return Ok(SessionInfo::default()) };
        let requests = self.store.requests(session)?;
        let usage = requests.last().map(|latest| usage::status(&usage::totals(&requests), latest));
        let model = row.model.or_else(|| Some(requests.last()?.model.clone())).unwrap_or_default();
        let effort = row.effort.map(|effort| format!(" ({effort})")).unwrap_or_default();
        Ok(SessionInfo { title: row.title, model: model + &effort, usage: usage.unwrap_or_default() })
    }

    /// Tells the doors that the session's title or model has changed.
    pub(crate) fn announce(&self, session: &str) -> Result<()> {
        self.emitter.emit(session, EventBody::SessionUpdated(self.session_info(session)?));
        Ok(())
    }
}
