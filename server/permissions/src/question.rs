//! Asking the user, and remembering the answer for as long as they say.

use emendo_locale::tr;
use parking_lot::Mutex;
use tokio::sync::MutexGuard;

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

/// Calls that run at once ask one after the other.
#[derive(Default)]
pub(crate) struct Queue {
    turn: tokio::sync::Mutex<()>,
    answered: Mutex<Vec<Answered>>,
}

struct Answered {
    kind: Kind,
    subject: String,
    detail: String,
    answer: Answer,
}

impl Answered {
    /// A no holds for the whole subject. A yes holds for just what was shown, and only if that changes nothing.
    fn settles(&self, need: &Need, subject: &str) -> bool {
        let is_repeat = self.detail == need.detail && matches!(self.kind, Kind::Read | Kind::Host);
        self.kind == need.kind && self.subject == subject && (is_repeat || self.answer.denial("").is_some())
    }
}

impl Answer {
    pub(crate) fn denial(&self, title: &str) -> Option<Denied> {
        match self {
            Self::Explain(reason) if !reason.trim().is_empty() => Some(Denied::Explained(reason.clone())),
            Self::Decline | Self::Explain(_) => Some(Denied::Declined),
            Self::Unattended => Some(Denied::Unattended(title.into())),
            _ => None,
        }
    }
}

impl Permissions {
    pub(crate) fn allows_everything(&self) -> Result<bool, Denied> {
        Ok(self.user.approves_all() || self.grants.allow_everything()?)
    }

    pub(crate) async fn ask(&self, need: Need) -> Result<Answer, Denied> {
        self.ask_about(&need.detail.clone(), need, || Ok(false)).await
    }

    /// `subject` is the file or host. What the user says about it while this call waits its turn holds for this call too.
    pub(crate) async fn ask_about(
        &self,
        subject: &str,
        need: Need,
        is_granted: impl FnOnce() -> Result<bool, Denied>,
    ) -> Result<Answer, Denied> {
        let earlier = self.queue.answered.lock().len();
        let _turn = self.take_turn().await?;
        if self.allows_everything()? || is_granted()? {
            return Ok(Answer::Approved);
        }
        let meanwhile = self.queue.answered.lock()[earlier..]
            .iter()
            .find(|answered| answered.settles(&need, subject))
            .map(|answered| answered.answer.clone());
        let answer = match meanwhile {
            Some(answer) => answer,
            None => self.put(&need).await?,
        };
        let Need { title, detail, kind, .. } = need;
        self.queue.answered.lock().push(Answered { kind, subject: subject.into(), detail, answer: answer.clone() });
        answer.denial(&title).map_or(Ok(answer), Err)
    }

    pub(crate) async fn take_turn(&self) -> Result<MutexGuard<'_, ()>, Denied> {
        self.cancel.run_until_cancelled(self.queue.turn.lock()).await.ok_or(Denied::Cancelled)
    }

    /// Shows the question, and stores what the answer grants.
    async fn put(&self, need: &Need) -> Result<Answer, Denied> {
        let Need { title, detail, patterns, .. } = need;
        let (kind, offers_saving) = (need.kind, need.offers_saving);
        let what = Some(kind.describe(patterns))
            .filter(|what| what.chars().count() <= LABEL_CHARS && !what.contains(['\n', '#']));
        let is_exact = patterns.iter().all(|pattern| !pattern.ends_with('*'));
        let what = what.or_else(|| {
            (is_exact && matches!(kind, Kind::Command | Kind::ReadOnlyCommand)).then(|| tr!("it", "运行它"))
        });
        let (what, detail) = match what {
            Some(what) => (what, detail.clone()),
            None => (
                tr!("the pattern below", "下方的规则"),
                tr!("{detail}\n\nPattern: {}", "{detail}\n\n规则：{}", kind.describe(patterns)),
            ),
        };
        let choices = [
            (true, Answer::Allow, tr!("Allow once", "允许一次")),
            (offers_saving, Answer::SaveAndAllow, tr!("Save and allow", "保存并允许")),
            (!patterns.is_empty(), Answer::Session, tr!("Allow {what} this session", "本次会话允许{what}")),
            (
                !patterns.is_empty() && kind != Kind::Input,
                Answer::Always,
                tr!("Always allow {what} in this project", "在此项目中始终允许{what}"),
            ),
            (true, Answer::Everything, tr!("Allow everything this session", "本次会话允许所有操作")),
            (true, Answer::Decline, tr!("Decline", "拒绝")),
            (true, Answer::Explain(String::new()), tr!("Decline and say why", "拒绝并说明原因")),
        ];
        let choices = choices.into_iter().filter(|choice| choice.0).map(|(_, answer, label)| (answer, label)).collect();
        let asked = self.user.ask(Question { title: title.clone(), detail, choices });
        let answer = self.cancel.run_until_cancelled(asked).await.ok_or(Denied::Cancelled)?;
        match &answer {
            Answer::Session | Answer::Always => self.grants.add(kind, patterns, answer == Answer::Always)?,
            Answer::Everything => {
                self.grants.add(Kind::Everything, &[String::new()], false)?;
                self.user.show_status(self.grants.status()?);
            }
            _ => {}
        }
        Ok(answer)
    }
}
