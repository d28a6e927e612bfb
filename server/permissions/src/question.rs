//! Asking the user, and remembering the answer for as long as they say.

use crate::{Denied, Kind, Permissions};

/// A longer description of a pattern does not fit on a button. The question's detail has it in full.
const LABEL_CHARS: usize = 80;

pub struct Question {
    pub title: String,
    /// Exactly what will happen.
    pub detail: String,
    /// With their labels.
    pub choices: Vec<(Answer, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    Allow,
    SaveAndAllow,
    Session,
    Always,
    Everything,
    Decline,
    Explain(String),
    /// The user approved everything beforehand, and has not seen the question.
    Approved,
    /// There is nobody to ask.
    Unattended,
}

#[async_trait::async_trait]
pub trait User: Send + Sync {
    /// Dropping the future withdraws the question.
    async fn ask(&self, question: Question) -> Answer;

    fn tell(&self, text: String);

    fn show_status(&self, text: String);

    /// More of what the running call's command has printed.
    fn show_output(&self, call: &str, text: &str);

    /// Whether the turn was started with everything approved.
    fn approves_all(&self) -> bool;

    /// Whether someone can review hunks while the turn runs.
    fn can_review(&self) -> bool;
}

/// Something that needs approval.
pub(crate) struct Need {
    pub title: String,
    pub detail: String,
    /// What allowing it beyond once would grant.
    pub kind: Kind,
    pub patterns: Vec<String>,
    pub offers_saving: bool,
}

impl Permissions {
    pub(crate) fn allows_everything(&self) -> Result<bool, Denied> {
        Ok(self.user.approves_all() || self.grants.allow_everything()?)
    }

    pub(crate) async fn ask(
        &self,
        Need { title, detail, kind, patterns, offers_saving }: Need,
    ) -> Result<Answer, Denied> {
        if self.allows_everything()? {
            return Ok(Answer::Approved);
        }
        let what = Some(kind.describe(&patterns))
            .filter(|what| what.chars().count() <= LABEL_CHARS && !what.contains(['\n', '#']));
        let is_exact = patterns.iter().all(|pattern| !pattern.ends_with('*'));
        let what =
            what.or_else(|| (is_exact && matches!(kind, Kind::Command | Kind::ReadOnlyCommand)).then(|| "it".into()));
        let (what, detail) = match what {
            Some(what) => (what, detail),
            None => ("the pattern below".into(), format!("{detail}\n\nPattern: {}", kind.describe(&patterns))),
        };
        let choices = [
            (true, Answer::Allow, "Allow once".into()),
            (offers_saving, Answer::SaveAndAllow, "Save and allow".into()),
            (!patterns.is_empty(), Answer::Session, format!("Allow {what} this session")),
            (
                !patterns.is_empty() && kind != Kind::Input,
                Answer::Always,
                format!("Always allow {what} in this project"),
            ),
            (true, Answer::Everything, "Allow everything this session".into()),
            (true, Answer::Decline, "Decline".into()),
            (true, Answer::Explain(String::new()), "Decline and say why".into()),
        ];
        let choices = choices.into_iter().filter(|choice| choice.0).map(|(_, answer, label)| (answer, label)).collect();
        let asked = self.user.ask(Question { title: title.clone(), detail, choices });
        let answer = self.cancel.run_until_cancelled(asked).await.ok_or(Denied::Cancelled)?;
        match &answer {
            Answer::Explain(reason) if !reason.trim().is_empty() => return Err(Denied::Explained(reason.clone())),
            Answer::Decline | Answer::Explain(_) => return Err(Denied::Declined),
            Answer::Unattended => return Err(Denied::Unattended(title)),
            Answer::Session | Answer::Always => self.grants.add(kind, &patterns, answer == Answer::Always)?,
            Answer::Everything => {
                self.grants.add(Kind::Everything, &[String::new()], false)?;
                self.user.show_status(self.grants.status()?);
            }
            Answer::Allow | Answer::SaveAndAllow | Answer::Approved => {}
        }
        Ok(answer)
    }
}
