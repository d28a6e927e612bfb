use emendo_verdict::Dialect::Posix;

use crate::kind;
use crate::scratch::{SECRET, Scratch};

fn check(scratch: &Scratch, expected: &str, lines: &[&str]) {
    for line in lines {
        assert_eq!(kind(line, Posix, scratch), expected, "{line}");
    }
}

#[test]
fn settings_that_run_a_program_ask() {
    let scratch = Scratch::new();
    let keys = "core.fsmonitor core.pager pager.log diff.external diff.X.textconv diff.x.command filter.x.clean gpg.program \
                gpg.ssh.program remote.origin.promisor";
    for key in keys.split_whitespace() {
        scratch.git(&format!("config {key} ./missing"));
        check(&scratch, "ask", &["git status", "git -C src log -1"]);
        scratch.git(&format!("config --unset {key}"));
    }
    scratch.git("config core.fsmonitor false");
    scratch.git("config core.hooksPath .husky");
    check(&scratch, "free", &["git status"]);
    scratch.write(".husky/post-index-change", "");
    check(&scratch, "ask", &["git diff"]);
}

#[test]
fn included_settings_and_named_files_count() {
    let scratch = Scratch::new();
    scratch.git("config blame.ignoreRevsFile .env");
    check(&scratch, "ask", &["git blame README.md"]);
    scratch.git("config blame.ignoreRevsFile .git-blame-ignore-revs");
    scratch.git("config include.path ../more");
    check(&scratch, "free", &["git blame README.md"]);
    scratch.write("more", "[core]\nfsmonitor = ./missing\n");
    check(&scratch, "ask", &["git status"]);
}

#[test]
fn a_nested_repository_has_settings_of_its_own() {
    let scratch = Scratch::new();
    scratch.git("init -q inner");
    scratch.git("-C inner commit -q --allow-empty -m Start");
    scratch.commit();
    check(&scratch, "free", &["git status"]);
    scratch.git("-C inner config core.fsmonitor ./missing");
    check(
        &scratch,
        "ask",
        &["git status", "git diff", "cd src && git status", "cd inner && git log", "git -C inner log"],
    );
    check(&scratch, "free", &["git log"]);
}

#[test]
fn a_tracked_secret_asks_when_it_would_be_shown() {
    let scratch = Scratch::new();
    scratch.git("add -f .env");
    check(&scratch, "ask", &["git diff --cached", "git diff HEAD", "git show :.env", "git show :0:.env", "git grep x"]);
    scratch.commit();
    check(&scratch, "ask", &["git show", "git show HEAD:.env", "git log -p -1", "git log -1 -Shunter"]);
    scratch.write(".env", &SECRET.repeat(2));
    check(&scratch, "ask", &["git diff", "git diff --stat -p", "git diff -- '*'", "cd src && git diff"]);
    check(
        &scratch,
        "free",
        &["git diff --stat", "git diff src", "git diff -- . ':!.env'", "git grep x src", "git status"],
    );
}

#[test]
fn an_object_without_a_path_asks() {
    let scratch = Scratch::new();
    let blob = scratch.git("rev-parse leaky:deploy.key");
    scratch.git(&format!("tag harmless {blob}"));
    check(&scratch, "ask", &[&format!("git show {blob}"), &format!("git show -s {}", &blob[..8]), "git show harmless"]);
    check(&scratch, "ask", &[&format!("git diff {blob} HEAD:README.md"), "git show HEAD:src:main.rs"]);
    check(&scratch, "free", &[&format!("git show {}", scratch.git("rev-parse --short HEAD"))]);
}

#[test]
fn a_secret_is_followed_through_a_rename() {
    let scratch = Scratch::new();
    scratch.write("old.key", SECRET);
    scratch.commit();
    scratch.git("mv old.key new.txt");
    scratch.commit();
    check(&scratch, "ask", &["git log -p --follow new.txt", "git show"]);
}

#[test]
fn the_rest_of_a_larger_repository_is_outside() {
    let mut scratch = Scratch::new();
    scratch.root.push("src");
    check(&scratch, "ask", &["git diff", "git show HEAD:README.md", "git show HEAD:../README.md", "git grep x -- :/"]);
    check(
        &scratch,
        "free",
        &["git diff .", "git log -p .", "git show HEAD:./lib.rs", "git show HEAD:src/lib.rs", "git status"],
    );
}

#[test]
fn settings_are_shown_only_from_files_that_may_be_read() {
    let scratch = Scratch::new();
    let lines =
        ["git remote -v", "git config remote.origin.url", "git -C src config --list --local", "git config user.name"];
    scratch.git("remote add origin https://example.org/a.git");
    check(&scratch, "free", &lines);
    scratch.write("../more", &format!("[url \"https://{SECRET}@example.org\"]\ninsteadOf = https://example.org\n"));
    scratch.git("config include.path ../../more");
    check(&scratch, "ask", &lines);
    scratch.git("config --unset include.path");
    scratch.git(&format!("remote set-url origin https://{SECRET}@example.org/a.git"));
    check(&scratch, "ask", &lines);
    check(&scratch, "free", &["git remote"]);
}

#[test]
fn the_top_folder_is_judged_like_any_other() {
    let mut scratch = Scratch::new();
    let line = "cd $(git rev-parse --show-toplevel) && ls";
    check(&scratch, "free", &[line]);
    scratch.root.push("src");
    check(&scratch, "ask", &[line]);
}
