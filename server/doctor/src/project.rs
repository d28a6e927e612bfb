//! Whether the project's own settings and list of secrets are valid, and in effect.

use std::path::Path;

use emendo_config::{Config, Project, Standing};
use emendo_locale::{Phrase, tr};
use emendo_workspace::{Secrets, real_path};

use crate::Finding;

const AREA: Phrase = Phrase("Project", "项目");
const SECRETS: Phrase = Phrase("Secrets", "机密");
const TRUST: Phrase = Phrase("Run `emendo trust` to read them and decide.", "请运行 `emendo trust` 查看后再决定。");
const MEND: Phrase =
    Phrase("Correct or remove it, then run `emendo trust`.", "请更正或删除它，然后运行 `emendo trust`。");

/// A list of secrets that cannot be used hides the whole project from the model.
pub(crate) fn faulty_secrets(root: &Path) -> Option<Finding> {
    let fault = Secrets::default().fault_above(&real_path(root))?;
    Some(Finding { remedy: None, ..Finding::problem(SECRETS, fault, "") })
}

/// Adds the project's settings to `config` if they are trusted, as a turn would.
pub(crate) fn check(config: &mut Config, root: &Path) -> Finding {
    let project = match Project::read(root) {
        Ok(project) if project.is_empty() => {
            return Finding::ok(AREA, tr!("This folder has no settings of its own.", "此文件夹没有自己的设置。"));
        }
        Ok(project) => project,
        Err(error) => {
            return Finding::problem(
                AREA,
                error.to_string(),
                tr!("Mend the folder's permissions.", "请修正该文件夹的权限。"),
            );
        }
    };
    let mut with_project = config.clone();
    match (project.standing(&config.paths), with_project.add_project(&project)) {
        (Standing::Trusted, Ok(())) => {
            *config = with_project;
            Finding::ok(
                AREA,
                tr!("This project is trusted, and its settings are valid.", "此项目已受信任，其设置有效。"),
            )
        }
        (Standing::Trusted, Err(error)) => Finding::problem(AREA, error.to_string(), MEND.get()),
        (Standing::Refused, _) => Finding::ok(
            AREA,
            tr!(
                "You chose not to trust this project, so its settings do nothing.",
                "你选择了不信任此项目，因此其设置不生效。"
            ),
        ),
        (_, Err(error)) => Finding::warning(AREA, error.to_string(), MEND.get()),
        (Standing::Unasked, Ok(())) => Finding::warning(
            AREA,
            tr!("This project's settings do nothing until you trust them.", "在你信任之前，此项目的设置不会生效。"),
            TRUST.get(),
        ),
        (Standing::Changed, Ok(())) => Finding::warning(
            AREA,
            tr!(
                "This project's settings changed since you answered, so they do nothing.",
                "此项目的设置在你上次回答后有改动，因此不生效。"
            ),
            TRUST.get(),
        ),
    }
}
