//! What a skill may read, and what the user lends it for a turn.

use std::path::PathBuf;

use emendo_config::Level;
use emendo_locale::tr;
use emendo_protocol::Mode;

use crate::{Answer, Denied, Kind, Permissions, Question};

impl Permissions {
    pub fn open_skills(&self, folders: Vec<PathBuf>) {
        self.skills.get_or_init(|| folders);
    }

    pub(crate) fn skill_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.skills.get().into_iter().flatten()
    }

    /// Asks once for all that a skill would like to use unasked. After a no, each use is asked about as usual.
    pub async fn lend_to_skill(&self, skill: &str, wanted: Vec<(Kind, String)>) -> Result<(), Denied> {
        let _turn = self.take_turn().await?;
        let mut lacking = Vec::new();
        for (kind, pattern) in wanted {
            let is_unasked = match kind {
                // A grant would only take it out of the sandbox.
                Kind::Command => self.settings.level == Level::Auto || self.settings.commands.contains(&pattern),
                Kind::Host => self.settings.hosts.contains(&pattern),
                _ => false,
            };
            // What is allowed in a mode that only reads must not run unconfined later.
            let lent = if kind == Kind::Command && self.mode != Mode::Agent { Kind::ReadOnlyCommand } else { kind };
            if !is_unasked && !self.grants.patterns(&[kind, lent])?.contains(&pattern) {
                lacking.push((lent, pattern));
            }
        }
        if lacking.is_empty() || self.allows_everything()? {
            return Ok(());
        }
        let lines = lacking.iter().map(|(kind, pattern)| kind.describe(std::slice::from_ref(pattern)));
        let question = Question {
            title: tr!(
                "{skill} would like these to be allowed unasked. Allow them?",
                "{skill} 希望以下操作不再询问。是否允许？"
            ),
            detail: lines.collect::<Vec<_>>().join("\n"),
            choices: vec![
                (Answer::Allow, tr!("Allow them for this message", "仅对这条消息允许")),
                (Answer::Session, tr!("Allow them this session", "本次会话允许")),
                (Answer::Always, tr!("Always allow them in this project", "在此项目中始终允许")),
                (Answer::Decline, tr!("Ask me each time", "每次都询问")),
            ],
        };
        let answer = self.cancel.run_until_cancelled(self.user.ask(question)).await.ok_or(Denied::Cancelled)?;
        for (kind, pattern) in lacking {
            match answer {
                Answer::Allow => self.grants.lend(kind, pattern),
                Answer::Session | Answer::Always => self.grants.add(kind, &[pattern], answer == Answer::Always)?,
                _ => {}
            }
        }
        Ok(())
    }
}
