use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use emendo_process::{Confinement, Output, Reading, ShellCommand, Terminal, run};
use tokio_util::sync::CancellationToken;

pub const PATIENCE: Duration = Duration::from_secs(60);

/// Puts what `cargo xtask test` has installed of a package on `PATH`.
pub fn add_to_path(package: &str) {
    let default = || env::home_dir().unwrap().join(".cache/emendo-test");
    let cache = env::var_os("EMENDO_TEST_CACHE").map_or_else(default, PathBuf::from);
    let installed = fs::read_dir(cache).into_iter().flatten().flatten();
    let installed = installed.filter(|entry| entry.file_name().to_string_lossy().starts_with(&format!("{package}-")));
    let path = env::var_os("PATH").unwrap();
    let folders = env::split_paths(&path).chain(installed.map(|entry| entry.path().join("bin")));
    // SAFETY: these tests read the environment only through the standard library, which locks it.
    unsafe { env::set_var("PATH", env::join_paths(folders).unwrap()) };
}

pub fn command<'a>(line: &'a str, folder: &'a Path) -> ShellCommand<'a> {
    ShellCommand {
        line,
        folder,
        timeout: PATIENCE,
        idle_timeout: PATIENCE,
        hidden_variables: &[],
        confinement: &Confinement::None,
        spill: None,
        on_output: &|_| {},
    }
}

pub async fn finish(command: ShellCommand<'_>) -> Output {
    run(command, &CancellationToken::new()).await.unwrap()
}

/// Everything up to the reading that brings `wanted`, or the end.
pub async fn read_until(terminal: &Terminal, wanted: Option<&str>) -> Reading {
    let mut text = String::new();
    loop {
        let reading = tokio::time::timeout(PATIENCE, terminal.read(Duration::MAX)).await.expect(&text);
        text += &reading.text;
        if wanted.map_or(reading.ending.is_some(), |wanted| text.contains(wanted)) {
            return Reading { text, ..reading };
        }
        assert_eq!(reading.ending, None, "{text}");
    }
}
