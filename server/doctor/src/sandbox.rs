//! Which sandboxes this machine has, and what their lack means.

use emendo_config::Level;

use crate::Finding;

const AREA: &str = "Sandbox";
const FOR_READ_ONLY: &str = if cfg!(windows) {
    "For a sandbox, run Emendo in WSL 2."
} else if cfg!(target_os = "linux") {
    "Use Linux 5.13 or later with Landlock switched on, and let a container use it."
} else {
    "Use Linux, or macOS outside any other sandbox."
};
const FOR_AUTO: &str =
    if cfg!(target_os = "linux") { "Install bubblewrap, and let it make user namespaces." } else { FOR_READ_ONLY };

/// A sandbox's name, or why there is none.
type Sandbox = Result<&'static str, String>;

pub(crate) fn check(level: Level, read_only: Sandbox, workspace: Sandbox) -> Finding {
    let reading = match &read_only {
        Ok(name) => format!("Read-only commands run in {name}."),
        Err(why) => format!(
            "Read-only commands run without a sandbox, so ask and plan modes run only known ones: {}.",
            why.trim_end_matches('.')
        ),
    };
    let message = match (level, workspace) {
        (Level::Ask, _) => reading,
        (Level::Auto, Ok(name)) => format!("{reading} At level auto, the others run unasked in {name}."),
        (Level::Auto, Err(why)) => {
            let message = format!("{reading} Level auto asks instead: {}.", why.trim_end_matches('.'));
            return Finding::warning(AREA, message, format!("{FOR_AUTO} Or set level = \"ask\" under [permissions]."));
        }
    };
    if read_only.is_ok() { Finding::ok(AREA, message) } else { Finding::warning(AREA, message, FOR_READ_ONLY) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Status;

    #[test]
    fn a_missing_sandbox_matters_only_where_it_would_be_used() {
        let none = || Err("it is missing.".to_string());
        for (level, read_only, workspace, status, words) in [
            (Level::Ask, Ok("A"), none(), Status::Ok, "run in A."),
            (Level::Ask, none(), none(), Status::Warning, "known ones: it is missing."),
            (Level::Auto, Ok("A"), Ok("B"), Status::Ok, "unasked in B."),
            (Level::Auto, Ok("A"), none(), Status::Warning, "auto asks instead: it is missing."),
        ] {
            let finding = check(level, read_only, workspace);
            assert!(finding.status == status && finding.message.ends_with(words), "{finding:?}");
        }
    }
}
