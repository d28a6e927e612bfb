//! Running a program for all that it prints.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use emendo_locale::{os_error, tr};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::group::Group;
use crate::{Confinement, Ending, sandbox};

const MAX_OUTPUT_BYTES: u64 = 256 << 20;
const LAST_WORDS_CHARACTERS: usize = 1000;

/// What a program left when it ended.
pub struct Finished {
    pub ending: Ending,
    pub output: Vec<u8>,
    /// The end of its standard error.
    pub last_words: String,
}

/// Runs a program to its end or to the time limit. All that it started ends with it, also if the future is dropped.
/// Its standard input stays open and empty.
pub async fn finish(command: Command, limit: Duration) -> Result<Finished, String> {
    finish_with(command, &[], limit).await
}

pub async fn finish_with(command: Command, request: &[u8], limit: Duration) -> Result<Finished, String> {
    let name = Path::new(command.get_program()).file_stem().unwrap_or_default().display().to_string();
    let work = async {
        let (mut command, sandbox) = sandbox::confine(command, &Confinement::None, None)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = Group::start(command, sandbox)?;
        let child = &mut group.child;
        let (mut input, output, errors) = (child.stdin().take(), child.stdout().take(), child.stderr().take());
        input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(request).await?;
        // Dropping the group ends what would otherwise hold the pipes open.
        let exit = async move { tokio::time::timeout(limit, group.exit()).await.unwrap_or(Ok(Ending::TimedOut)) };
        let (ending, output, errors) = tokio::try_join!(exit, drain(output), drain(errors))?;
        let errors = String::from_utf8_lossy(&errors);
        let start = errors.char_indices().rev().nth(LAST_WORDS_CHARACTERS).map_or(0, |(at, _)| at);
        io::Result::Ok(Finished { ending, output, last_words: errors[start..].trim().into() })
    };
    work.await.map_err(|error| tr!("Cannot run {name}: {}", "无法运行 {name}：{}", os_error(&error)))
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.ok_or(io::ErrorKind::BrokenPipe)?.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).await?;
    Ok(bytes)
}
