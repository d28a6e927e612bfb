//! A project's rules, skills and commands count once the user trusts it. That is asked once, and outlasts any edit.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use emendo_config::{Choices, Config, Project};
use emendo_instructions::Rules;
use emendo_locale::tr;
use emendo_plugins::Plugins;
use emendo_tools::Context;

use super::Book;
use crate::session::text::line;
use crate::slash::own;
use crate::turn::Turn;
use crate::{Agent, Result, refuse};

const FILES_NAMED: usize = 40;

impl Agent {
    /// For an editor that has asked the user itself. It stands for the instructions, and never for the settings.
    pub fn take_editors_trust(&self) {
        self.instructions.editor_trusts.store(true, Ordering::Relaxed);
    }

    pub(crate) fn trust_answer(&self, config: &Config) -> Option<bool> {
        let editors = self.instructions.editor_trusts.load(Ordering::Relaxed).then_some(true);
        Project::last_answer(&self.workspace.root(), &config.paths).or(editors)
    }

    /// The project's rules, skills and commands in every folder, on one line. Empty if it has none.
    pub(crate) fn project_instructions(&self, config: &Config) -> String {
        let mut places = self.places_with(config, &Plugins::default(), &Choices::default());
        places.trust = Some(false);
        let mut rules = Rules::read(places);
        rules.reach_all();
        self.named(&rules.withheld)
    }

    fn named(&self, files: &[PathBuf]) -> String {
        line(&self.workspace.names(files, FILES_NAMED), usize::MAX)
    }
}

/// Why the project's files are left out. `answer` is anything but a yes.
pub(crate) fn remark(answer: Option<bool>) -> String {
    match answer {
        Some(_) => tr!(
            "You do not trust this project, so its rules, skills and commands are left out. `emendo trust` changes that.",
            "你未信任此项目，因此不使用它的规则、技能和命令。可用 `emendo trust` 更改。"
        ),
        None => tr!(
            "This project's rules, skills and commands are left out until you trust it: `emendo trust`.",
            "信任此项目（`emendo trust`）之后，才会使用它的规则、技能和命令。"
        ),
    }
}

impl Book {
    pub(super) fn awaits_trust(&self) -> bool {
        self.rules.places.trust.is_none() && !self.rules.withheld.is_empty()
    }

    /// Refuses a message that would run one of the project's commands, were it trusted.
    pub(super) fn check_not_withheld(&self, message: &str) -> Result<()> {
        if self.rules.withheld.is_empty() {
            return Ok(());
        }
        let mut places = self.rules.places.clone();
        let answer = places.trust.replace(true);
        if own::invoked(&places.skills(), message).is_some() { refuse(remark(answer)) } else { Ok(()) }
    }
}

impl Turn {
    /// Asks if the turn has come upon such a file, and reads them after a yes.
    pub(super) async fn seek_trust(&self, context: &Context) {
        let files = match self.course.lock().book.as_mut() {
            Some(book) if book.awaits_trust() && !book.has_sought_trust => {
                book.has_sought_trust = true;
                self.agent.named(&book.rules.withheld)
            }
            _ => return,
        };
        if let Err(error) = self.ask_about_instructions(files, context).await {
            self.notice(error.to_string());
        }
        let answer = self.agent.trust_answer(&context.config);
        if answer.is_none() && !self.cancel.is_cancelled() {
            self.say_once(remark(None));
        }
        let Some(mut book) = self.course.lock().book.take() else { return };
        book.rules.places.trust = answer;
        if answer == Some(true) {
            book.skills = self.read_skills(&book.rules.places).into();
            book.rules = Rules::read(book.rules.places.clone());
            std::mem::take(&mut book.touched).iter().for_each(|path| book.touch(path));
        }
        self.course.lock().book = Some(book);
    }

    async fn ask_about_instructions(&self, files: String, context: &Context) -> Result<()> {
        let project = Project::read(&self.agent.workspace.root())?;
        // A project with settings has its own question, which shows them.
        if project.is_empty() && self.job.is_none() && self.agent.trust_answer(&context.config).is_none() {
            let title = tr!(
                "Trust this project? The model would follow its rules, skills and commands. They grant no permission.",
                "信任此项目吗？模型将遵循它的规则、技能和命令。它们不会授予任何权限。"
            );
            self.ask_for_trust(&project, &context.config, title, files, &*context.permissions.user).await?;
        }
        Ok(())
    }
}
