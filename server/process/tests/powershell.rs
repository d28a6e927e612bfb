//! The shell is chosen once for a process, so these tests have their own.

mod support;

use std::sync::Once;
use std::{env, fs};

use emendo_process::{Confinement, Ending, Terminal, is_powershell, script_command, shell_name};
use tempfile::{TempDir, tempdir};

use crate::support::{add_to_path, command, finish, read_until};

fn folder() -> TempDir {
    static CHOICE: Once = Once::new();
    CHOICE.call_once(|| {
        add_to_path("powershell");
        // SAFETY: the other tests wait here.
        unsafe { env::set_var("EMENDO_SHELL", "pwsh") };
    });
    assert!(is_powershell() && shell_name() == "pwsh");
    tempdir().unwrap()
}

async fn outcome(line: &str, folder: &TempDir) -> (String, Ending) {
    let output = finish(command(line, folder.path())).await;
    (output.text.replace("\r\n", "\n"), output.ending)
}

#[tokio::test]
async fn text_is_utf8_in_arguments_pipes_files_and_output() {
    let folder = folder();
    fs::write(folder.path().join("文件.txt"), "一😀\n").unwrap();
    let line = r#"Get-Content 文件.txt; 'it''s "二" \'; "‘三’" > 出.txt; '四' | git stripspace # 注释"#;
    assert_eq!(outcome(line, &folder).await, ("一😀\nit's \"二\" \\\n四\n".into(), Ending::Exited(0)));
    assert_eq!(fs::read_to_string(folder.path().join("出.txt")).unwrap().trim_end(), "‘三’");
}

#[tokio::test]
async fn the_status_is_that_of_the_last_command() {
    let folder = folder();
    for (line, status) in
        [("git nonsense-a; git -nonsense", 129), ("git nonsense-a; 'fine'", 0), ("exit 7", 7), ("throw 'no'", 1)]
    {
        assert_eq!(outcome(line, &folder).await.1, Ending::Exited(status), "{line}");
    }
}

#[tokio::test]
async fn errors_are_plain_text_about_the_line_alone() {
    let folder = folder();
    for (line, named) in [("Get-Content 没有", "没有"), ("echo ('坏'", "坏"), ("Read-Host 名", "NonInteractive")]
    {
        let (text, ending) = outcome(line, &folder).await;
        assert!(text.contains(named) && !text.contains(['\x1b']) && !text.contains("emendo"), "{text}");
        assert_eq!(ending, Ending::Exited(1));
    }
}

#[tokio::test]
async fn a_table_is_printed_before_a_failure() {
    let (text, ending) = outcome("[pscustomobject]@{ Name = '表' }; git -nonsense 2> $null", &folder()).await;
    assert!(text.contains('表') && ending == Ending::Exited(129), "{text} {ending:?}");
}

#[tokio::test]
async fn a_script_runs_whatever_its_name() {
    let folder = folder();
    let script = folder.path().join("它's ’ $(exit 9) [a].ps1");
    fs::write(&script, "'好'; exit 5").unwrap();
    let line = script_command("powershell", &script).unwrap();
    assert_eq!(outcome(&line, &folder).await, ("好\n".into(), Ending::Exited(5)));
}

#[tokio::test]
async fn it_can_ask_on_a_terminal() {
    let folder = folder();
    let terminal = Terminal::start("'<' + (Read-Host 名字) + '>'", folder.path(), &[], &Confinement::None).unwrap();
    read_until(&terminal, Some("名字")).await;
    terminal.write("李\n").unwrap();
    let reading = read_until(&terminal, None).await;
    assert!(reading.text.contains("<李>") && reading.ending == Some(Ending::Exited(0)), "{reading:?}");
}
