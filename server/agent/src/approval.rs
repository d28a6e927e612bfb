//! Permission requests and questions go out as events, and come back through `emendo/answer`.

use std::collections::HashMap;

use emendo_locale::tr;
use emendo_permissions::{Answer, Question, User};
use emendo_protocol::{AnswerParams, Choice, EventBody};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::turn::Turn;
use crate::{Agent, Result, refuse};

/// What a turn does when something needs approval.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Approvals {
    Ask,
    Approve,
    /// Nobody is there to ask.
    #[default]
    Decline,
}

/// The open permission requests and questions by id, each with the choices that it offers.
#[derive(Default)]
pub(crate) struct Questions(Mutex<HashMap<String, Open>>);

type Open = (Vec<Choice>, oneshot::Sender<AnswerParams>);

pub(crate) struct Asker {
    pub turn: Turn,
    pub approvals: Approvals,
}

fn choice_id(answer: &Answer) -> &'static str {
    match answer {
        Answer::Allow | Answer::Approved => "allow",
        Answer::SaveAndAllow => "saveAndAllow",
        Answer::Session => "session",
        Answer::Always => "always",
        Answer::Everything => "everything",
        Answer::Decline | Answer::Unattended => "decline",
        Answer::Explain(_) => "explain",
    }
}

impl Questions {
    pub fn answer(&self, answer: AnswerParams) -> Result<()> {
        let mut open = self.0.lock();
        let Some((offered, _)) = open.get(&answer.id) else {
            return refuse(tr!("That request is no longer waiting for an answer.", "该请求已不再等待回答。"));
        };
        if !offered.iter().any(|choice| choice.id == answer.choice) {
            let (choice, ids) = (answer.choice, offered.iter().map(|choice| format!("`{}`", choice.id)));
            let ids = ids.collect::<Vec<_>>().join(", ");
            return refuse(tr!(
                "{choice:?} is not one of the choices. Answer one of {ids}.",
                "{choice:?} 不在选项中。请回答 {ids} 之一。"
            ));
        }
        // Only a turn that has just been cancelled is not listening.
        let _ = open.remove(&answer.id).map(|(_, waiting)| waiting.send(answer));
        Ok(())
    }
}

impl Agent {
    /// For a door whose user has gone: open requests are declined, and the model decides its own questions.
    pub fn abandon_questions(&self) {
        self.questions.0.lock().clear();
    }
}

/// Withdraws a question, however the wait for it ends.
struct Asked<'a>(&'a Turn, String);

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        let Self(turn, id) = self;
        turn.agent.questions.0.lock().remove(id);
        turn.emit(EventBody::PermissionResolved { id: id.clone() });
    }
}

impl Turn {
    /// Sends the event that `event` makes of an id and the choices, and waits for its answer. `None` if it is abandoned.
    pub(crate) async fn put(
        &self,
        choices: Vec<Choice>,
        event: impl FnOnce(String, Vec<Choice>) -> EventBody,
    ) -> Option<AnswerParams> {
        let (id, (sender, answer)) = (emendo_store::new_id(), oneshot::channel());
        self.agent.questions.0.lock().insert(id.clone(), (choices.clone(), sender));
        let _asked = Asked(self, id.clone());
        self.emit(event(id, choices));
        answer.await.ok()
    }
}

#[async_trait::async_trait]
impl User for Asker {
    async fn ask(&self, Question { title, detail, choices }: Question) -> Answer {
        match self.approvals {
            Approvals::Approve => return Answer::Approved,
            Approvals::Decline => return Answer::Unattended,
            Approvals::Ask => {}
        }
        let choice = |(answer, label): &(Answer, String)| {
            let prompt = matches!(answer, Answer::Explain(_))
                .then(|| tr!("What should the model do instead?", "希望模型改做什么？"));
            Choice { id: choice_id(answer).into(), label: label.clone(), prompt, recommended: None }
        };
        let request = |id, choices| EventBody::PermissionRequest { id, title, detail, choices };
        let Some(given) = self.turn.put(choices.iter().map(choice).collect(), request).await else {
            return Answer::Decline;
        };
        let chosen = choices.into_iter().map(|(answer, _)| answer).find(|answer| choice_id(answer) == given.choice);
        match (chosen.unwrap_or(Answer::Decline), given.text) {
            (Answer::Decline | Answer::Explain(_), Some(text)) => Answer::Explain(text),
            (answer, _) => answer,
        }
    }

    fn tell(&self, text: String) {
        self.turn.emit(EventBody::Notice { text });
    }

    fn show_status(&self, text: String) {
        self.turn.emit(EventBody::PermissionStatus { text });
    }

    fn show_output(&self, call: &str, text: &str) {
        let mut text = text.to_owned();
        self.turn.agent.store.hide_keys(&mut text);
        if !text.is_empty() {
            self.turn.emit(EventBody::ToolOutput { id: call.into(), text });
        }
    }

    fn approves_all(&self) -> bool {
        self.approvals == Approvals::Approve
    }

    fn can_review(&self) -> bool {
        self.turn.agent.workspace.has_editor() && self.approvals == Approvals::Ask
    }
}
