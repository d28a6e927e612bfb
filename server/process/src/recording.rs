//! Takes in a command's output: its ends for the model, the latest part for the user, and all of it for a file.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, PipeWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, mem, thread};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::capture::{Capture, last};
use crate::encoding::decode;
use crate::plain::Plain;

const SPILL_LIMIT: usize = 8_000_000;
const SPILL_FULL: &str = "\n[... the rest is left out: this file holds the first 8 MB ...]\n";
const SKIPPED: &str = "\n[...]\n";

/// The most that is shown at once, and the pause that follows.
struct Pace(usize, Duration);
const BRISK: Pace = Pace(16_000, Duration::from_millis(100));
const SLOW: Pace = Pace(2_000, Duration::from_secs(1));
/// After this much, output is shown at the slow pace.
const FLOOD: usize = 256_000;

/// The pipe is read on a thread of its own: a daemon that left the group can hold it open for ever, and must not
/// keep the runtime from shutting down.
pub struct Recording {
    state: Mutex<State>,
    arrived: Notify,
    closed: CancellationToken,
}

struct State {
    capture: Capture,
    spill: Spill,
    last_output: Instant,
    unshown: String,
    shown: usize,
}

enum Spill {
    Off,
    Unneeded(PathBuf),
    Open { file: File, room: usize },
    Full,
}

impl Recording {
    pub fn start(spill: Option<&Path>) -> io::Result<(Arc<Recording>, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        let spill = spill.map_or(Spill::Off, |path| Spill::Unneeded(path.into()));
        let state =
            State { capture: Capture::default(), spill, last_output: Instant::now(), unshown: String::new(), shown: 0 };
        let recording =
            Arc::new(Recording { state: Mutex::new(state), arrived: Notify::new(), closed: CancellationToken::new() });
        let shared = recording.clone();
        thread::Builder::new().name("command output".into()).spawn(move || {
            let _closed = shared.closed.clone().drop_guard();
            let mut plain = Plain::default();
            decode(reader, |text| {
                shared.state.lock().push(&plain.strip(text));
                shared.arrived.notify_one();
            });
        })?;
        Ok((recording, writer))
    }

    pub async fn closed_within(&self, patience: Duration) {
        let _ = timeout(patience, self.closed.cancelled()).await;
    }

    /// Returns once there has been no output for `span`.
    pub async fn silence(&self, span: Duration) {
        let left = || span.checked_sub(self.state.lock().last_output.elapsed());
        while let Some(left) = left() {
            sleep(left).await;
        }
    }

    /// Shows output as it comes, for as long as it is polled.
    pub async fn relay(&self, show: &(dyn Fn(&str) + Sync)) -> ! {
        loop {
            self.arrived.notified().await;
            sleep(self.show_new(show)).await;
        }
    }

    /// Returns how long to pause.
    pub fn show_new(&self, show: &(dyn Fn(&str) + Sync)) -> Duration {
        let mut state = self.state.lock();
        let Pace(bytes, pause) = if state.shown < FLOOD { BRISK } else { SLOW };
        let mut text = mem::take(&mut state.unshown);
        if text.len() > bytes {
            let end = last(&text, bytes);
            let lines = end.split_once('\n').map(|(_, lines)| lines).filter(|lines| !lines.is_empty());
            text = format!("{SKIPPED}{}", lines.unwrap_or(end));
        }
        text.retain(|character| !character.is_control() || matches!(character, '\t' | '\n' | '\r'));
        state.shown += text.len();
        drop(state);
        if !text.is_empty() {
            show(&text);
        }
        pause
    }

    pub fn text(&self) -> String {
        self.state.lock().capture.text()
    }

    /// Closes the file, and says whether there is one.
    pub fn finish_spill(&self) -> bool {
        matches!(mem::replace(&mut self.state.lock().spill, Spill::Off), Spill::Open { .. } | Spill::Full)
    }
}

impl State {
    fn push(&mut self, text: &str) {
        self.last_output = Instant::now();
        // Without the file, the ends of the output are still worth having.
        if self.write_spill(text).is_err() {
            self.spill = Spill::Off;
        }
        self.capture.push(text);
        self.unshown.push_str(text);
        if self.unshown.len() > 4 * BRISK.0 {
            self.unshown = last(&self.unshown, 2 * BRISK.0).to_owned();
        }
    }

    fn write_spill(&mut self, text: &str) -> io::Result<()> {
        if let Spill::Unneeded(path) = &self.spill
            && !self.capture.has_room_for(text)
        {
            let (mut file, so_far) = (create_private(path)?, self.capture.text());
            file.write_all(so_far.as_bytes())?;
            self.spill = Spill::Open { file, room: SPILL_LIMIT - so_far.len() };
        }
        if let Spill::Open { file, room } = &mut self.spill {
            let fitting = &text[..text.floor_char_boundary(*room)];
            file.write_all(fitting.as_bytes())?;
            *room -= fitting.len();
            if fitting.len() < text.len() {
                file.write_all(SPILL_FULL.as_bytes())?;
                self.spill = Spill::Full;
            }
        }
        Ok(())
    }
}

fn create_private(path: &Path) -> io::Result<File> {
    let (mut folders, mut options) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    folders.recursive(true).create(path.parent().unwrap_or(Path::new("")))?;
    // An older file would keep its permissions, and a link would be followed.
    let _ = fs::remove_file(path);
    options.write(true).create_new(true).open(path)
}
