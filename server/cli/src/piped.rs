//! Text piped to `emendo run`.

use std::io::{BufRead, IsTerminal, Read, stdin};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::style::{self, DIM, WARNING};

/// Scripts often leave standard input open and never write to it.
const PATIENCE: Duration = Duration::from_secs(1);
const LIMIT_KIB: usize = 256;

/// The prompt, and after it whatever is piped in. With `wait`, that may take any time to begin.
pub async fn append_to(prompt: String, wait: bool) -> Result<String> {
    if !wait && (stdin().is_terminal() || !begins().await) {
        return Ok(prompt);
    }
    let mut reading = spawn_blocking(|| {
        let mut bytes = Vec::new();
        stdin().take(LIMIT_KIB as u64 * 1024 + 1).read_to_end(&mut bytes).map(|_| bytes)
    });
    let read = match timeout(PATIENCE, &mut reading).await {
        Ok(read) => read,
        Err(_) => {
            style::say(DIM, "Reading standard input to its end…");
            reading.await
        }
    };
    let bytes = read?.context("Standard input could not be read, so nothing was sent.")?;
    ensure!(
        bytes.len() <= LIMIT_KIB * 1024,
        "Standard input has more than {LIMIT_KIB} KiB, so nothing was sent. \
         Pipe in less, or save it and name the file in the prompt."
    );
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let text = text.trim_start_matches('\u{feff}').trim_end();
    Ok(if text.is_empty() { prompt } else { format!("{prompt}\n\n{text}") })
}

async fn begins() -> bool {
    let first = spawn_blocking(|| stdin().lock().fill_buf().is_ok_and(|bytes| !bytes.is_empty()));
    let Ok(has_text) = timeout(PATIENCE, first).await else {
        style::say(WARNING, "Standard input was silent for a second, so it is left out. `--stdin` waits for it.");
        return false;
    };
    has_text.unwrap_or_default()
}
