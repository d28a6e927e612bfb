use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use emendo_process::{Confinement, Ending, Terminal};
use tempfile::tempdir;

use crate::support::{PATIENCE, command, finish, read_until};
use crate::{STUBBORN, assert_grandchild_ends, until};

fn start(line: &str, folder: &Path) -> Terminal {
    Terminal::start(line, folder, &["CARGO_PKG_NAME".into()], &Confinement::None).unwrap()
}

#[tokio::test]
async fn a_conversation_is_read_as_plain_text_once() {
    let folder = tempdir().unwrap();
    let line = r#"[ -t 0 ] && printf "\033[1m${CARGO_PKG_NAME-名字}\033[0m? "; read name; sleep 1; echo "你好 $name"; read _; exit 4"#;
    let terminal = start(line, folder.path());
    assert_eq!(terminal.read(PATIENCE).await.text, "名字? ");
    assert_eq!(terminal.read(Duration::ZERO).await.text, "");
    terminal.write("李\r\n").unwrap();
    assert_eq!(terminal.read(PATIENCE).await.text, "李\n你好 李\n", "an echo is not yet the answer");
    assert!(!terminal.has_ended());
    terminal.write("\n").unwrap();
    assert_eq!(read_until(&terminal, None).await.ending, Some(Ending::Exited(4)));
    assert!(terminal.has_ended());
    assert_eq!(terminal.write("more\n").unwrap_err().kind(), ErrorKind::BrokenPipe);
}

#[tokio::test]
async fn git_starts_no_pager_with_or_without_a_terminal() {
    let folder = tempdir().unwrap();
    let setup = "git init -q && git config core.pager 'sleep 600' && seq 500 |
        git -c user.name=a -c user.email=a@b -c commit.gpgsign=false commit -q --allow-empty -F - && git log";
    assert!(finish(command(setup, folder.path())).await.text.ends_with("500\n"));
    let reading = read_until(&start("git log", folder.path()), None).await;
    assert!(reading.ending == Some(Ending::Exited(0)) && reading.text.ends_with("500\n"));
}

#[tokio::test]
async fn a_password_prompt_is_flagged_until_it_is_answered() {
    let folder = tempdir().unwrap();
    let terminal = start("printf 'Password: ' > /dev/tty; read _; echo in; sleep 600", folder.path());
    assert!(terminal.read(PATIENCE).await.asks_password);
    terminal.write("\n").unwrap();
    assert!(!read_until(&terminal, Some("in")).await.asks_password);
}

#[tokio::test]
async fn dropping_it_asks_first_and_then_ends_every_job() {
    let folder = tempdir().unwrap();
    let terminal = start(&format!("set -m; trap ': > tidied' TERM; {STUBBORN}; wait"), folder.path());
    read_until(&terminal, Some("started")).await;
    drop(terminal);
    assert!(folder.path().join("tidied").exists());
    assert_grandchild_ends(folder.path()).await;
}

#[tokio::test]
async fn a_background_process_ends_with_the_shell() {
    let folder = tempdir().unwrap();
    let terminal = start(STUBBORN, folder.path());
    assert_eq!(read_until(&terminal, None).await.text, "started\n");
    assert_grandchild_ends(folder.path()).await;
}

#[tokio::test]
async fn input_that_would_block_or_be_cut_is_refused() {
    let folder = tempdir().unwrap();
    let terminal = start("stty raw -echo; echo deaf; sleep 600", folder.path());
    read_until(&terminal, Some("deaf")).await;
    assert_eq!(terminal.write(&"a".repeat(5000)).unwrap_err().kind(), ErrorKind::InvalidInput);
    let refusal = (0..100).find_map(|_| terminal.write(&"line\n".repeat(10_000)).err());
    assert_eq!(refusal.unwrap().kind(), ErrorKind::WouldBlock);
}

#[tokio::test]
async fn endless_output_is_bounded_and_ctrl_c_stops_it() {
    let folder = tempdir().unwrap();
    let terminal = start("seq 100000; : > flooded; exec yes", folder.path());
    until(|| folder.path().join("flooded").exists()).await;
    let text = terminal.read(Duration::from_millis(10)).await.text;
    assert!(text.starts_with("1\n2\n") && text.len() < 30_100);
    terminal.write("\x03").unwrap();
    assert_eq!(read_until(&terminal, None).await.ending, Some(Ending::Killed));
}

#[tokio::test]
async fn it_is_idle_until_it_is_used() {
    let folder = tempdir().unwrap();
    let terminal = start("cat", folder.path());
    until(|| terminal.idle_for() > Duration::from_millis(200)).await;
    let before = std::time::Instant::now();
    terminal.write("a").unwrap();
    assert!(terminal.idle_for() <= before.elapsed());
}
