#![cfg(unix)]

mod output;
mod run;
mod sandbox;
#[path = "../support/mod.rs"]
mod support;
mod terminal;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// Starts a grandchild that ignores SIGTERM and SIGHUP, and notes its id.
const STUBBORN: &str = "sh -c 'trap \"\" TERM HUP; echo $$ > id; mv id pid; exec sleep 600' & \
                        until [ -e pid ]; do sleep 0.01; done; echo started";

async fn until(condition: impl Fn() -> bool) {
    let polling = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(support::PATIENCE, polling).await.unwrap();
}

async fn assert_grandchild_ends(folder: &Path) {
    let pid = std::fs::read_to_string(folder.join("pid")).unwrap();
    let state = || Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    until(|| matches!(state().trim_ascii(), [] | [b'Z', ..])).await;
}
