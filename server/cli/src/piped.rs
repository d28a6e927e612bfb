//! Text piped to `emendo run`, `emendo apply` or the chat.

use std::io::{BufRead, IsTerminal, Read, stdin};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use emendo_locale::tr;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::screen;
use crate::style::{self, DIM, WARNING};

/// Scripts often leave standard input open and never write to it.
const PATIENCE: Duration = Duration::from_secs(1);
const LIMIT_KIB: usize = 256;

/// The prompt, and after it whatever is piped in. With `wait`, that may take any time to begin.
pub async fn append_to(prompt: String, wait: bool) -> Result<String> {
    if !wait && (stdin().is_terminal() || !begins().await) {
        return Ok(prompt);
    }
    Ok(join(prompt, &read().await?))
}

pub fn join(prompt: String, piped: &str) -> String {
    if piped.is_empty() { prompt } else { format!("{prompt}\n\n{piped}") }
}

/// If someone watches, a pipe into the chat is something to talk about, and they go on at the keyboard.
pub async fn for_chat() -> Result<String> {
    if stdin().is_terminal() || !screen::is_full() {
        return Ok(String::new());
    }
    let text = read().await?;
    screen::return_to_keyboard().with_context(|| {
        tr!(
            "There is no keyboard to chat with. Pipe the text to `emendo run PROMPT` instead.",
            "没有可用于对话的键盘。请改为把文本通过管道传给 `emendo run 消息`。"
        )
    })?;
    Ok(text)
}

pub async fn read() -> Result<String> {
    let mut reading = spawn_blocking(|| {
        let mut bytes = Vec::new();
        stdin().take(LIMIT_KIB as u64 * 1024 + 1).read_to_end(&mut bytes).map(|_| bytes)
    });
    let read = match timeout(PATIENCE, &mut reading).await {
        Ok(read) => read,
        Err(_) => {
            style::say(DIM, &tr!("Reading standard input to its end…", "正在读取标准输入，直到结束…"));
            reading.await
        }
    };
    let bytes = read?.with_context(|| {
        tr!("Standard input could not be read, so nothing was sent.", "无法读取标准输入，因此未发送任何内容。")
    })?;
    ensure!(
        bytes.len() <= LIMIT_KIB * 1024,
        tr!(
            "Standard input has more than {LIMIT_KIB} KiB, so nothing was sent. \
             Pipe in less, or save it and name the file in the prompt.",
            "标准输入超过 {LIMIT_KIB} KiB，因此未发送任何内容。请减少输入，或存成文件后在消息中写明文件名。"
        )
    );
    let text = emendo_workspace::text_of(&bytes).with_context(|| {
        tr!("Standard input is not text, so nothing was sent.", "标准输入不是文本，因此未发送任何内容。")
    })?;
    Ok(text.replace("\r\n", "\n").trim_end().into())
}

async fn begins() -> bool {
    let first = spawn_blocking(|| stdin().lock().fill_buf().is_ok_and(|bytes| !bytes.is_empty()));
    let Ok(has_text) = timeout(PATIENCE, first).await else {
        style::say(
            WARNING,
            &tr!(
                "Standard input was silent for a second, so it is left out. `--stdin` waits for it.",
                "标准输入一秒内没有内容，已忽略。用 `--stdin` 可一直等待。"
            ),
        );
        return false;
    };
    has_text.unwrap_or_default()
}
