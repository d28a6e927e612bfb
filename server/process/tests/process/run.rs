use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::time::Duration;

use emendo_process::{Ending, ShellCommand, git, run, script_command, script_extension};
use tempfile::tempdir;
use tokio_util::sync::CancellationToken;

use crate::support::{command, finish};
use crate::{STUBBORN, assert_grandchild_ends, until};

#[tokio::test]
async fn both_streams_arrive_in_order_with_the_status() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("文件 a"), "三\n").unwrap();
    let output = finish(command("echo 一; echo 二 >&2; cat '文件 a'; exit 3", folder.path())).await;
    assert_eq!((&*output.text, output.ending), ("一\n二\n三\n", Ending::Exited(3)));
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
    assert_eq!((&*output.text, output.ending), ("started\n", Ending::Exited(0)));
    assert_grandchild_ends(folder.path()).await;
}

#[tokio::test]
async fn the_command_is_over_when_its_shell_exits() {
    let folder = tempdir().unwrap();
    let output =
        finish(ShellCommand { timeout: Duration::from_secs(20), ..command("echo ok; sleep 30 &", folder.path()) })
            .await;
    assert_eq!((&*output.text, output.ending), ("ok\n", Ending::Exited(0)));
}

#[tokio::test]
async fn a_job_in_a_process_group_of_its_own_ends_too() {
    let folder = tempdir().unwrap();
    finish(command(&format!("set -m; {STUBBORN}"), folder.path())).await;
    assert_grandchild_ends(folder.path()).await;
}

#[tokio::test]
async fn silence_ends_a_command_and_output_puts_that_off() {
    let folder = tempdir().unwrap();
    let line = "for i in $(seq 30); do echo $i; sleep 0.1; done; sleep 600";
    let output = finish(ShellCommand { idle_timeout: Duration::from_secs(2), ..command(line, folder.path()) }).await;
    assert_eq!((output.text.lines().count(), output.ending), (30, Ending::Idle));
}

#[tokio::test]
async fn a_password_prompt_is_reported_whether_it_waits_or_fails() {
    let folder = tempdir().unwrap();
    let git_asks = "printf 'protocol=https\\nhost=example.invalid\\n' | git -c credential.helper= credential fill";
    for line in ["printf '[sudo] li 的密码：'; sleep 600", "printf 'Password: '; read secret", git_asks] {
        assert_eq!(finish(command(line, folder.path())).await.ending, Ending::PasswordPrompt, "{line}");
    }
    assert_eq!(finish(command("printf 'Password: '", folder.path())).await.ending, Ending::Exited(0));
}

#[tokio::test]
async fn a_script_runs_whatever_its_name() {
    let folder = tempdir().unwrap();
    for (interpreter, source) in [("sh", "echo 好"), ("Perl", "print qq(好\\n)")] {
        let script = folder.path().join(format!("-它's $(touch made) `x`.{}", script_extension(interpreter)));
        fs::write(&script, source).unwrap();
        assert_eq!(finish(command(&script_command(interpreter, &script).unwrap(), folder.path())).await.text, "好\n");
    }
    let error = script_command("rm", Path::new("a")).unwrap_err();
    assert!(error.contains("not a known interpreter") && error.contains("perl"), "{error}");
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
    let output = output.unwrap();
    assert_eq!((&*output.text, output.ending), ("started\ntidied\n", Ending::Cancelled));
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
