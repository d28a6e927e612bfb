//! What the events have told of each session, shown or not.

use std::collections::HashMap;

use emendo_protocol::{Event, EventBody, TaskStatus, Waiting};

use crate::frame::fit;

const NAME_COLUMNS: usize = 40;

#[derive(Default)]
pub struct Session {
    pub title: String,
    pub is_running: bool,
    pub has_tasks: bool,
    /// The events of its latest turn, of which the history has only a part.
    pub latest_turn: Vec<EventBody>,
    pub waiting: Vec<Waiting>,
    /// Messages that go back in the input once it is shown.
    pub returned: Vec<String>,
    /// What is unusual about its approvals.
    pub status: String,
}

#[derive(Default)]
pub struct Sessions(pub HashMap<String, Session>);

impl Session {
    /// Its title, or until it has one, how its latest message starts.
    pub fn name(&self) -> String {
        match self.latest_turn.first() {
            Some(EventBody::TurnStarted { text, .. }) if self.title.is_empty() => fit(text, NAME_COLUMNS),
            _ => self.title.clone(),
        }
    }

    pub fn latest_turn_id(&self) -> Option<&str> {
        if let Some(EventBody::TurnStarted { turn_id, .. }) = self.latest_turn.first() { Some(turn_id) } else { None }
    }
}

impl Sessions {
    pub fn of(&mut self, id: &str) -> &mut Session {
        self.0.entry(id.into()).or_default()
    }

    pub fn note(&mut self, event: &Event) {
        use EventBody::*;
        let session = self.of(&event.session_id);
        match (&event.body, session.latest_turn.last_mut()) {
            (TurnStarted { .. }, _) => (session.is_running, session.latest_turn) = (true, vec![event.body.clone()]),
            (AssistantTextDelta { text: more }, Some(AssistantTextDelta { text }))
            | (AssistantReasoningDelta { text: more }, Some(AssistantReasoningDelta { text })) => *text += more,
            (QueueUpdated { messages }, _) => session.waiting = messages.clone(),
            (MessageReturned { text }, _) => session.returned.push(text.clone()),
            (PermissionStatus { text }, _) => session.status = text.clone(),
            (SessionUpdated(info), _) => session.title = info.title.clone(),
            (TasksUpdated { tasks }, _) => {
                session.has_tasks = tasks.iter().any(|task| task.status == TaskStatus::Running)
            }
            (ToolOutput { .. } | EditPreview { .. } | ChangesUpdated(_) | PlanUpdated { .. }, _) => {}
            (body, _) if session.is_running => {
                session.is_running = !body.ends_turn();
                session.latest_turn.push(body.clone());
            }
            _ => {}
        }
    }
}
