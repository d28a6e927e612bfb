//! Which sandboxes this machine has, and what their lack means.

use emendo_config::Level;
use emendo_locale::{Phrase, tr};

use crate::Finding;

const AREA: Phrase = Phrase("Sandbox", "沙箱");

/// A sandbox's name, or why there is none and how to get one.
type Sandbox = Result<&'static str, String>;

pub(crate) fn check(level: Level, read_only: Sandbox, workspace: Sandbox) -> Finding {
    let mut message = match &read_only {
        Ok(name) => tr!("Read-only commands are confined by {name}.", "只读命令由 {name} 隔离。"),
        Err(_) => tr!(
            "Read-only commands have no sandbox, so ask and plan modes run only known ones.",
            "只读命令没有沙箱，因此问答和计划模式只运行已知的只读命令。"
        ),
    };
    let mut lack = read_only.err();
    match (level, workspace) {
        (Level::Ask, _) => {}
        (Level::Auto, Ok(name)) => {
            message += &tr!(
                " At level auto the others run unasked, confined by {name}.",
                "在 auto 级别下，其他命令不经询问即可运行，由 {name} 隔离。"
            )
        }
        (Level::Auto, Err(why)) => {
            message +=
                &tr!(" Level auto has no sandbox, so it asks instead.", "auto 级别没有沙箱可用，因此会改为询问。");
            lack = Some(why);
        }
    }
    match lack {
        Some(why) => {
            Finding::warning(AREA, message, tr!("The cause: {}.", "原因：{}。", why.trim_end_matches(['.', '。'])))
        }
        None => Finding::ok(AREA, message),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Status;

    #[test]
    fn a_missing_sandbox_matters_only_where_it_would_be_used() {
        let none = || Err("it is missing. Install it".to_string());
        for (level, read_only, workspace, status, words) in [
            (Level::Ask, Ok("A"), none(), Status::Ok, "confined by A."),
            (Level::Ask, none(), none(), Status::Warning, "only known ones."),
            (Level::Auto, Ok("A"), Ok("B"), Status::Ok, "unasked, confined by B."),
            (Level::Auto, Ok("A"), none(), Status::Warning, "asks instead."),
        ] {
            let finding = check(level, read_only, workspace);
            assert!(finding.status == status && finding.message.ends_with(words), "{finding:?}");
            assert_eq!(finding.remedy.is_some_and(|remedy| remedy.ends_with("Install it.")), status != Status::Ok);
        }
    }
}
