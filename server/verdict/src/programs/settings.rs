//! `git config` and `git remote -v`, which show settings. Those can hold a token, so each is judged by its file.

use std::env;

use emendo_locale::tr;

use super::flags::{literal, runs_with};
use super::repository::Repository;
use crate::among;
use crate::command::Word;
use crate::files::{Place, physical};
use crate::inquiry::{Check, Doubt, quoted, runs};

/// These may be shown even from the user's own settings, which are outside the workspace.
const HARMLESS_KEYS: &str = "commit.gpgsign core.autocrlf core.eol core.filemode core.ignorecase init.defaultbranch \
                             pull.ff pull.rebase push.default user.email user.name";

pub fn config(words: &[Word], place: Place) -> Check {
    let words = words.iter().map(literal).collect::<Check<Vec<_>>>()?;
    match words[..] {
        ["--list" | "-l" | "list", "--local"] | ["--local", "--list" | "-l"] => shows(|_| false, place),
        // Whatever follows the key is a value to set, even if it looks like a flag.
        [ref flags @ .., key] if key.contains('.') && !key.starts_with('-') => {
            let flags = flags.strip_prefix(&["get"]).unwrap_or(flags);
            if !flags.iter().all(|flag| among(flag, "--get --get-all --global --local")) {
                return Err(runs_with("git config", flags[0]));
            }
            let is_harmless = among(&key.to_lowercase(), HARMLESS_KEYS);
            shows(|known| !is_harmless && known.eq_ignore_ascii_case(key), place)
        }
        _ => Err(runs("git config")),
    }
}

/// A `url` section rewrites the addresses that are shown.
pub fn addresses(place: Place) -> Check {
    shows(|key| key.starts_with("url.") || (key.starts_with("remote.") && key.ends_with("url")), place)
}

/// Checks the repository's own files of settings, and any other that sets a key which `is_shown`.
fn shows(is_shown: impl Fn(&str) -> bool, place: Place) -> Check {
    // Questions to git are asked without it.
    if env::var_os("GIT_CONFIG").is_some() {
        return Err(Doubt::Exposes(tr!(
            "may show git settings from the environment",
            "可能显示来自环境变量的 git 设置"
        )));
    }
    let repository = Repository::open(place)?;
    let settings = repository.ask(&["config", "--list", "--show-scope", "--show-origin", "--name-only", "-z"])?;
    let mut fields = settings.split_terminator('\0');
    while let (Some(level), Some(origin), Some(key)) = (fields.next(), fields.next(), fields.next()) {
        if among(level, "local worktree") || is_shown(key) {
            let unknown = || Doubt::Exposes(tr!("may show the git setting {}", "可能显示 git 设置 {}", quoted(key)));
            let file = origin.strip_prefix("file:").ok_or_else(unknown)?;
            place.read_path(&physical(&repository.top()?.join(file)))?;
        }
    }
    Ok(())
}
