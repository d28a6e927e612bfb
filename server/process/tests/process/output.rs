use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;

use emendo_process::{Ending, ShellCommand};
use tempfile::tempdir;

use crate::support::{command, finish};

#[tokio::test]
async fn output_is_shown_while_the_command_runs_in_whole_characters() {
    let folder = tempdir().unwrap();
    let shown = Mutex::new(Vec::new());
    let on_output = &|text: &str| {
        shown.lock().unwrap().push(text.to_owned());
        fs::write(folder.path().join("seen"), "").unwrap();
    };
    let line = r"printf 'a\344\270'; until [ -e seen ]; do sleep 0.01; done; printf '\255\377'";
    let output = finish(ShellCommand { on_output, ..command(line, folder.path()) }).await;
    assert_eq!((&*output.text, output.ending), ("a中\u{fffd}", Ending::Exited(0)));
    assert_eq!(*shown.lock().unwrap(), ["a", "中\u{fffd}"]);
}

#[tokio::test]
async fn a_flood_is_sampled_and_its_file_is_capped() {
    let folder = tempdir().unwrap();
    let (shown, spill) = (Mutex::new(String::new()), folder.path().join("all"));
    let on_output = &|text: &str| shown.lock().unwrap().push_str(text);
    let flood = command("yes | head -c 20000000; echo last", folder.path());
    assert!(finish(ShellCommand { on_output, spill: Some(&spill), ..flood }).await.spilled);
    let shown = shown.lock().unwrap();
    assert!(shown.len() < 500_000 && shown.contains("[...]") && shown.ends_with("y\nlast\n"));
    let kept = fs::read_to_string(spill).unwrap();
    assert!(kept.len() < 8_000_100 && kept.ends_with("first 8 MB ...]\n"));
}

#[tokio::test]
async fn only_output_that_is_cut_goes_to_a_file_and_that_is_private() {
    let folder = tempdir().unwrap();
    let spill = folder.path().join("new/all.txt");
    let spilling = |line| finish(ShellCommand { spill: Some(&spill), ..command(line, folder.path()) });
    assert!(!spilling("yes | head -c 30000").await.spilled && !spill.exists());

    assert!(spilling("seq 1 100000").await.spilled);
    assert!(fs::read_to_string(&spill).unwrap() == (1..=100_000).map(|n| format!("{n}\n")).collect::<String>());
    assert_eq!(spill.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let impossible = spill.join("under a file");
    let output = finish(ShellCommand { spill: Some(&impossible), ..command("seq 1 100000", folder.path()) }).await;
    assert!(!output.spilled && output.text.ends_with("100000\n"));
}

#[tokio::test]
async fn binary_output_stays_within_the_limit() {
    let output = finish(command(r"perl -e 'print qq(\xff) x 25000'", tempdir().unwrap().path())).await;
    assert!((29_000..30_100).contains(&output.text.len()));
}
