//! Alone in its process, since it changes the environment.

#[path = "verdict/scratch.rs"]
mod scratch;

use std::env;

use emendo_verdict::{Dialect, Scope, Verdict, judge};
use scratch::{SECRET, Scratch};

#[test]
fn of_the_users_own_git_settings_only_harmless_ones_are_shown() {
    let scratch = Scratch::new();
    let settings =
        format!("[user]\nname = Li\n[github]\ntoken = {SECRET}\n[url \"https://{SECRET}@a\"]\ninsteadOf = https://a\n");
    std::fs::write(scratch.home().unwrap().join(".gitconfig"), settings).unwrap();
    // SAFETY: no other thread reads the environment.
    unsafe { env::set_var("HOME", scratch.home().unwrap()) };
    for (line, is_free) in [
        ("git config user.name", true),
        ("git config --global --get user.name", true),
        ("git config --list --local", true),
        ("git config GitHub.Token", false),
        ("git config --global --get github.token", false),
        ("git remote -v", false),
    ] {
        assert_eq!(judge(line, Dialect::Posix, &scratch) == Verdict::Free, is_free, "{line}");
    }
}
