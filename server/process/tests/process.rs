#![cfg(unix)]

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use emendo_process::{Ending, Output, ShellCommand, git, run};
use tempfile::tempdir;
use tokio_util::sync::CancellationToken;

/// Starts a grandchild that ignores SIGTERM, and notes its id.
const STUBBORN: &str = "sh -c 'trap \"\" TERM; echo $$ > id; mv id pid; exec sleep 600' & \
                        until [ -e pid ]; do sleep 0.01; done; echo started";

fn command<'a>(line: &'a str, folder: &'a Path) -> ShellCommand<'a> {
    ShellCommand { line, folder, timeout: Duration::from_secs(60), hidden_variables: &[] }
}

async fn finish(command: ShellCommand<'_>) -> Output {
    run(command, &CancellationToken::new()).await.unwrap()
}

async fn until(condition: impl Fn() -> bool) {
    let polling = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), polling).await.unwrap();
}

async fn assert_grandchild_ends(folder: &Path) {
    let pid = fs::read_to_string(folder.join("pid")).unwrap();
    let state = || Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    until(|| matches!(state().trim_ascii(), [] | [b'Z', ..])).await;
}

#[tokio::test]
async fn both_streams_arrive_in_order_with_the_status() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("文件 a"), "三\n").unwrap();
    let output = finish(command("echo 一; echo 二 >&2; cat '文件 a'; exit 3", folder.path())).await;
    assert_eq!(output, Output { text: "一\n二\n三\n".into(), ending: Ending::Exited(3) });
    assert_eq!(finish(command("kill -9 $$", folder.path())).await.ending, Ending::Killed);
}

#[tokio::test]
async fn nothing_waits_for_a_person() {
    let folder = tempdir().unwrap();
    let line = "cat; (: < /dev/tty) 2> /dev/null || echo no terminal; echo $GIT_PAGER $GIT_OPTIONAL_LOCKS";
    assert_eq!(finish(command(line, folder.path())).await.text, "no terminal\ncat 0\n");
}

#[tokio::test]
async fn hidden_variables_are_not_inherited() {
    let folder = tempdir().unwrap();
    let shown = command("echo ${CARGO_PKG_NAME-unset}", folder.path());
    assert_eq!(finish(shown).await.text, "emendo-process\n");
    assert_eq!(finish(ShellCommand { hidden_variables: &["CARGO_PKG_NAME".into()], ..shown }).await.text, "unset\n");
}

#[tokio::test]
async fn long_output_keeps_whole_lines_from_both_ends() {
    let text = finish(command("seq 1 500000", tempdir().unwrap().path())).await.text;
    assert!(text.len() < 30_100 && text.starts_with("1\n2\n") && text.ends_with("499999\n500000\n"));
    let numbers: Vec<u32> = text.lines().filter_map(|line| line.parse().ok()).collect();
    assert_eq!(numbers.windows(2).filter(|pair| pair[1] != pair[0] + 1).count(), 1);
}

#[tokio::test]
async fn a_background_process_neither_holds_up_nor_outlives_the_command() {
    let folder = tempdir().unwrap();
    let output = finish(command(STUBBORN, folder.path())).await;
    assert_eq!(output, Output { text: "started\n".into(), ending: Ending::Exited(0) });
    assert_grandchild_ends(folder.path()).await;
}

#[tokio::test]
async fn a_timeout_stops_endless_output() {
    let folder = tempdir().unwrap();
    let output = finish(ShellCommand { timeout: Duration::from_millis(200), ..command("yes", folder.path()) }).await;
    assert_eq!(output.ending, Ending::TimedOut);
    assert!(output.text.len() < 30_100);
}

#[tokio::test]
async fn cancelling_asks_first_and_then_kills_the_group() {
    let folder = tempdir().unwrap();
    let line = format!("trap 'echo tidied' TERM; {STUBBORN}; : > ready; wait");
    let cancel = CancellationToken::new();
    let (output, ()) = tokio::join!(run(command(&line, folder.path()), &cancel), async {
        until(|| folder.path().join("ready").exists()).await;
        cancel.cancel();
    });
    assert_eq!(output.unwrap(), Output { text: "started\ntidied\n".into(), ending: Ending::Cancelled });
    assert_grandchild_ends(folder.path()).await;

    assert_eq!(run(command(": > late", folder.path()), &cancel).await.unwrap().ending, Ending::Cancelled);
    assert!(!folder.path().join("late").exists());
}

#[tokio::test]
async fn dropping_the_future_kills_the_group() {
    let folder = tempdir().unwrap();
    let line = format!("{STUBBORN}; wait");
    tokio::select! {
        output = finish(command(&line, folder.path())) => panic!("ended early: {output:?}"),
        () = until(|| folder.path().join("pid").exists()) => {}
    }
    assert_grandchild_ends(folder.path()).await;
}

#[tokio::test]
async fn a_missing_folder_is_named() {
    let missing = tempdir().unwrap().path().join("gone");
    let error = run(command("true", &missing), &CancellationToken::new()).await.unwrap_err();
    assert!(error.to_string().contains("gone"), "{error}");
}

#[tokio::test]
async fn git_queries_run_none_of_the_repositorys_programs_and_leave_its_index() {
    let folder = tempdir().unwrap();
    let query = |args: &[&str]| git(folder.path(), &args.iter().map(OsStr::new).collect::<Vec<_>>());
    assert_eq!(query(&["rev-parse", "HEAD"]), None);

    let setup = "git init -q && echo one > a && echo b > b && git add . && echo two > a && touch -t 200101010000 b &&
        echo '* filter=x=y diff=x' > .gitattributes && git config filter.x=y.required true &&
        for key in core.fsmonitor filter.x=y.clean diff.x.textconv diff.external; do
            git config $key ': > ran; cat'
        done";
    assert_eq!(finish(command(setup, folder.path())).await.ending, Ending::Exited(0));
    let index = fs::read(folder.path().join(".git/index")).unwrap();

    assert_eq!(query(&["status", "--porcelain", "a", "b"]).unwrap(), b"AM a\nA  b\n");
    assert!(query(&["diff"]).unwrap().ends_with(b"-one\n+two\n"));
    assert!(!folder.path().join("ran").exists());
    assert_eq!(fs::read(folder.path().join(".git/index")).unwrap(), index);
}
