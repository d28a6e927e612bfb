//! Whether the project's own settings are valid, and in effect.

use std::path::Path;

use emendo_config::{Config, Project, Standing};

use crate::Finding;

const AREA: &str = "Project";
const TRUST: &str = "Run `emendo trust` to read them and decide.";
const MEND: &str = "Correct or remove it, then run `emendo trust`.";

/// Adds the project's settings to `config` if they are trusted, as a turn would.
pub(crate) fn check(config: &mut Config, root: &Path) -> Finding {
    let project = match Project::read(root) {
        Ok(project) if project.is_empty() => return Finding::ok(AREA, "This folder has no settings of its own."),
        Ok(project) => project,
        Err(error) => return Finding::problem(AREA, error.to_string(), "Mend the folder's permissions."),
    };
    let mut with_project = config.clone();
    match (project.standing(&config.paths), with_project.add_project(&project)) {
        (Standing::Trusted, Ok(())) => {
            *config = with_project;
            Finding::ok(AREA, "This project is trusted, and its settings are valid.")
        }
        (Standing::Trusted, Err(error)) => Finding::problem(AREA, error.to_string(), MEND),
        (Standing::Refused, _) => Finding::ok(AREA, "You chose not to trust this project, so its settings do nothing."),
        (_, Err(error)) => Finding::warning(AREA, error.to_string(), MEND),
        (Standing::Unasked, Ok(())) => {
            Finding::warning(AREA, "This project's settings do nothing until you trust them.", TRUST)
        }
        (Standing::Changed, Ok(())) => {
            Finding::warning(AREA, "This project's settings changed since you answered, so they do nothing.", TRUST)
        }
    }
}
