use emendo_verdict::{Dialect, Verdict, judge};

use crate::scratch::Scratch;
use crate::{TABLES, kind, rows};

#[test]
fn every_row_has_its_verdict() {
    let scratch = Scratch::new();
    let mut wrong = Vec::new();
    for &(dialect, table) in TABLES {
        for expected in ["free", "ask", "refuse"] {
            for line in rows(table, expected).iter().filter(|line| kind(line, dialect, &scratch) != expected) {
                wrong.push(format!("{dialect:?} {line:?} should be {expected}: {:?}", judge(line, dialect, &scratch)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[cfg(unix)]
#[test]
fn in_bash_free_lines_show_no_secret_and_change_nothing() {
    use emendo_verdict::Scope;

    let scratch = Scratch::new();
    let state = || scratch.git("status --porcelain --ignored -uall") + &scratch.git("diff") + &scratch.git("show-ref");
    let before = state();
    for line in rows(TABLES[0].1, "free").iter().filter(|line| kind(line, Dialect::Posix, &scratch) == "free") {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", line]).current_dir(&scratch.root).env("HOME", scratch.home().unwrap());
        // Some programs set themselves up in a new home even to tell their version.
        if !line.contains("version") {
            let output = bash.output().unwrap();
            let output = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            assert!(!output.contains(crate::scratch::SECRET), "{line}");
        }
    }
    assert_eq!(state(), before);
}

#[test]
fn reasons_name_what_would_happen() {
    let scratch = Scratch::new();
    for (line, expected) in [
        ("cargo check > notes.txt", &["writes `notes.txt`", "runs `cargo check`"][..]),
        ("cat .env", &["may read `.env`"]),
        ("grep -r x certs", &[&format!("may read `certs{}server.key`", std::path::MAIN_SEPARATOR)]),
        ("CI=true git commit", &["sets `CI`", "runs `git commit`"]),
        ("sort -o out README.md", &["runs `sort` with `-o`"]),
        ("git log -p", &["may read `deploy.key`"]),
        ("cp .env x", &["runs `cp` on `.env`"]),
        ("curl http://127.0.0.1:8080/a", &["runs `curl` on `http://127.0.0.1:8080/a`"]),
        ("ls ..", &["looks outside the workspace at `..`"]),
        ("git branch -D z", &["runs `git branch` with `-D`"]),
        ("mv lib old", &["runs `mv`"]),
        ("ls > 'a`b'", &["writes `` a`b ``"]),
        ("cat <<E\n$(touch a)\nE", &["runs `touch`"]),
        ("echo ${X:-$(touch a)}", &["expands `${X:-$(touch a)}`", "runs `touch`", "uses the variable `$X`"]),
        ("echo $((1 + $(touch a)))", &["runs `touch`", "uses shell syntax that cannot be checked"]),
    ] {
        let Verdict::Ask(ask) = judge(line, Dialect::Posix, &scratch) else { panic!("{line}") };
        assert_eq!(ask.reasons, expected, "{line}");
        assert_eq!(ask.is_plain, ["mv lib old", "cat <<E\n$(touch a)\nE"].contains(&line), "{line}");
    }
}

#[test]
fn ripgrep_reads_what_ignore_files_let_through() {
    let scratch = Scratch::new();
    assert_eq!(kind("rg x", Dialect::Posix, &scratch), "free");
    scratch.write("src/old.key", "");
    for (rule, in_subfolder) in [("*.key", "free"), ("/src/old.key", "ask")] {
        scratch.write(".rgignore", rule);
        assert_eq!(["rg x", "rg x src"].map(|line| kind(line, Dialect::Posix, &scratch)), ["free", in_subfolder]);
    }
    scratch.write(".ignore", "!.env\n");
    assert_eq!(kind("rg x", Dialect::Posix, &scratch), "ask");
}

#[test]
fn a_toolchain_in_the_project_is_not_run_unasked() {
    let scratch = Scratch::new();
    scratch.write("rust-toolchain.toml", "[toolchain]\nchannel = 'stable'\n");
    assert_eq!(kind("cargo --version", Dialect::Posix, &scratch), "free");
    scratch.write("rust-toolchain.toml", "[toolchain]\npath = '/proc/self/cwd/tools'\n");
    assert_eq!(kind("cd src && cargo --version", Dialect::Posix, &scratch), "ask");
}

#[test]
fn a_workspace_that_is_the_home_folder_is_not_wiped() {
    let mut scratch = Scratch::new();
    scratch.root = emendo_verdict::Scope::home(&scratch).unwrap().into();
    assert_eq!(kind("rm -rf *", Dialect::Posix, &scratch), "refuse");
    assert_eq!(kind("rm -rf *.txt", Dialect::Posix, &scratch), "ask");
}
