//! Permission requests go out as events, and come back through `emendo/answer`.

use std::collections::HashMap;
use std::sync::Arc;

use emendo_protocol::{AnswerParams, Choice, EventBody};
use emendo_tools::{Answer, Question, User};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::events::Emitter;
use crate::{Result, refuse};

const CHOICES: [(&str, &str, Answer); 3] = [
    ("allow", "Allow", Answer::Allow),
    ("saveAndAllow", "Save and allow", Answer::SaveAndAllow),
    ("decline", "Decline", Answer::Decline),
];

/// What a turn does when something needs approval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Approvals {
    Ask,
    Approve,
    /// Nobody is there to ask.
    Decline,
}

#[derive(Default)]
pub(crate) struct Questions(Mutex<HashMap<String, oneshot::Sender<Answer>>>);

pub(crate) struct Asker {
    pub session: String,
    pub approvals: Approvals,
    pub has_editor: bool,
    pub emitter: Arc<Emitter>,
    pub questions: Arc<Questions>,
}

impl Questions {
    pub fn answer(&self, AnswerParams { id, choice, .. }: AnswerParams) -> Result<()> {
        let Some((.., answer)) = CHOICES.iter().find(|known| known.0 == choice) else {
            return refuse(format!("{choice:?} is not one of the choices. Answer `allow` or `decline`."));
        };
        match self.0.lock().remove(&id).map(|waiting| waiting.send(*answer)) {
            Some(Ok(())) => Ok(()),
            _ => refuse("That request is no longer waiting for an answer."),
        }
    }
}

/// Withdraws a question, however the wait for it ends.
struct Asked<'a>(&'a Asker, String);

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        let Self(asker, id) = self;
        asker.questions.0.lock().remove(id);
        asker.emitter.emit(&asker.session, EventBody::PermissionResolved { id: id.clone() });
    }
}

#[async_trait::async_trait]
impl User for Asker {
    async fn ask(&self, Question { title, detail, offers_saving }: Question) -> Answer {
        match self.approvals {
            Approvals::Approve => return Answer::Approved,
            Approvals::Decline => return Answer::Unattended,
            Approvals::Ask => {}
        }
        let (id, (sender, answer)) = (emendo_store::new_id(), oneshot::channel());
        self.questions.0.lock().insert(id.clone(), sender);
        let _asked = Asked(self, id.clone());
        let offered = CHOICES.iter().filter(|choice| offers_saving || choice.2 != Answer::SaveAndAllow);
        let choices = offered.map(|(id, label, _)| Choice { id: (*id).into(), label: (*label).into(), prompt: None }).collect();
        self.emitter.emit(&self.session, EventBody::PermissionRequest { id, title, detail, choices });
        answer.await.unwrap_or(Answer::Decline)
    }

    fn tell(&self, text: String) {
        self.emitter.emit(&self.session, EventBody::Notice { text });
    }

    fn can_review(&self) -> bool {
        self.has_editor && self.approvals == Approvals::Ask
    }
}
