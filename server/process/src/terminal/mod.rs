//! Long-lived and interactive processes, on a pseudo-terminal.

mod screen;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread;
use std::time::{Duration, Instant};

use emendo_locale::tr;
use parking_lot::{Condvar, Mutex};
use portable_pty::{PtyPair, PtySize};
use tokio::sync::Notify;
use tokio::time::timeout;

use self::screen::Screen;
use self::system::Processes;
use crate::shell::{self, Input};
use crate::{Confinement, Ending, GRACE, LINGER, encoding, symptoms};

/// Wide, so that programs seldom fold or cut a line.
const SIZE: PtySize = PtySize { rows: 50, cols: 200, pixel_width: 0, pixel_height: 0 };
/// A pause of this length is taken for the end of an answer.
const QUIET: Duration = Duration::from_millis(300);
/// How many writes may wait for a process that does not read.
const BACKLOG: usize = 16;
const LONGEST_INPUT: usize = 100_000;
/// A terminal silently drops the rest of a longer line.
const LONGEST_LINE: usize = if cfg!(target_os = "macos") { 1000 } else { 4000 };

/// Dropping it stops it.
pub struct Terminal {
    shared: Arc<Shared>,
    keyboard: SyncSender<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// What is new since the last reading, as plain text; past 30 KB, its start and end.
    pub text: String,
    pub ending: Option<Ending>,
    pub asks_password: bool,
}

struct Shared {
    state: Mutex<State>,
    changed: Notify,
    closing: Condvar,
    processes: Mutex<Option<Processes>>,
}

struct State {
    screen: Screen,
    last_use: Instant,
    /// When output last came, if it has since the last reading.
    fresh_output: Option<Instant>,
    /// The visible characters that have been typed and not yet echoed.
    awaited_echo: String,
    is_closed: bool,
    ending: Option<Ending>,
}

impl Terminal {
    pub fn start(
        line: &str,
        folder: &Path,
        hidden_variables: &[String],
        confinement: &Confinement,
    ) -> io::Result<Terminal> {
        let start = || {
            let command = shell::command(line, folder, hidden_variables, Input::Terminal)?;
            let pty = portable_pty::native_pty_system().openpty(SIZE).map_err(io::Error::other)?;
            let (leader, processes) = system::spawn(command, confinement, &pty)?;
            Terminal::attend(pty, leader, processes)
        };
        start().map_err(|error| shell::cannot_start(error, folder))
    }

    /// Everything about a pseudo-terminal blocks, so each end and the process get a thread.
    fn attend(
        PtyPair { master, slave }: PtyPair,
        leader: system::Leader,
        processes: Processes,
    ) -> io::Result<Terminal> {
        drop(slave);
        let reader = master.try_clone_reader().map_err(io::Error::other)?;
        let mut writer = master.take_writer().map_err(io::Error::other)?;
        let state = State {
            screen: Screen::default(),
            last_use: Instant::now(),
            fresh_output: None,
            awaited_echo: String::new(),
            is_closed: false,
            ending: None,
        };
        let shared = Arc::new(Shared {
            state: Mutex::new(state),
            changed: Notify::new(),
            closing: Condvar::new(),
            processes: Mutex::new(Some(processes)),
        });
        let (keyboard, typed) = mpsc::sync_channel::<String>(BACKLOG);
        let terminal = Terminal { shared: shared.clone(), keyboard: keyboard.clone() };
        let thread = |name: &str| thread::Builder::new().name(format!("terminal {name}"));
        thread("input").spawn(move || typed.iter().try_for_each(|keys| writer.write_all(keys.as_bytes())))?;
        let watcher = shared.clone();
        thread("output").spawn(move || watcher.watch(reader, &keyboard))?;
        thread("process").spawn(move || {
            let ending = leader.wait();
            shared.kill_after(LINGER);
            // Windows ends the output only when the console is closed.
            drop(master);
            shared.await_closing(GRACE);
            shared.state.lock().ending = Some(ending);
            shared.changed.notify_waiters();
        })?;
        Ok(terminal)
    }

    /// Types `input`, where a line break is the Enter key and `\x03` is Ctrl-C. Never blocks.
    pub fn write(&self, input: &str) -> io::Result<()> {
        let keys = input.replace("\r\n", "\r").replace('\n', "\r");
        if keys.len() > LONGEST_INPUT || keys.split('\r').any(|line| line.len() > LONGEST_LINE) {
            let limits = tr!(
                "a terminal takes {LONGEST_INPUT} bytes at once, and {LONGEST_LINE} in a line",
                "终端一次最多接收 {LONGEST_INPUT} 字节，每行最多 {LONGEST_LINE} 字节"
            );
            return Err(io::Error::new(
                ErrorKind::InvalidInput,
                tr!("{limits}. Put the text in a file", "{limits}。请把文本写入文件"),
            ));
        }
        let ended = || io::Error::new(ErrorKind::BrokenPipe, tr!("the process has ended", "进程已结束"));
        let mut state = self.shared.state.lock();
        if state.ending.is_some() {
            return Err(ended());
        }
        self.keyboard.try_send(keys).map_err(|error| match error {
            TrySendError::Full(_) => {
                io::Error::new(ErrorKind::WouldBlock, tr!("the process is not reading its input", "进程没有在读取输入"))
            }
            TrySendError::Disconnected(_) => ended(),
        })?;
        state.awaited_echo = input.replace(char::is_whitespace, "");
        (state.last_use, state.fresh_output) = (Instant::now(), None);
        Ok(())
    }

    /// Returns after `wait`, or sooner if the process ends, or if it has written something and then paused.
    /// The echo of what was typed does not count.
    pub async fn read(&self, wait: Duration) -> Reading {
        self.shared.state.lock().last_use = Instant::now();
        let _ = timeout(wait, self.shared.settled()).await;
        let mut state = self.shared.state.lock();
        (state.last_use, state.fresh_output) = (Instant::now(), None);
        let asks_password = state.ending.is_none() && symptoms::ends_in_password_prompt(&state.screen.line());
        Reading { text: state.screen.take_unread(), ending: state.ending, asks_password }
    }

    /// Since the last write, read or output.
    pub fn idle_for(&self) -> Duration {
        self.shared.state.lock().last_use.elapsed()
    }

    /// Ends all its processes, and blocks for up to half a second if they do not stop when asked.
    pub fn stop(&self) {
        self.shared.processes.lock().iter().for_each(Processes::ask_to_stop);
        self.shared.kill_after(GRACE);
    }

    pub fn has_ended(&self) -> bool {
        self.shared.state.lock().ending.is_some()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn watch(&self, output: impl Read, keyboard: &SyncSender<String>) {
        let mut parser: anstyle_parse::Parser = Default::default();
        encoding::decode(output, |text| {
            let state = &mut *self.state.lock();
            text.bytes().for_each(|byte| parser.advance(&mut state.screen, byte));
            if std::mem::take(&mut state.screen.asked_for_cursor) {
                let _ = keyboard.try_send("\x1b[1;1R".into());
            }
            state.note_output();
            self.changed.notify_waiters();
        });
        self.state.lock().is_closed = true;
        self.closing.notify_all();
    }

    async fn settled(&self) {
        loop {
            let changed = self.changed.notified();
            let (has_ended, fresh_output) = {
                let state = self.state.lock();
                (state.ending.is_some(), state.fresh_output)
            };
            let left = fresh_output.map_or(Duration::MAX, |last| QUIET.saturating_sub(last.elapsed()));
            if has_ended || left.is_zero() {
                return;
            }
            let _ = timeout(left, changed).await;
        }
    }

    fn await_closing(&self, patience: Duration) {
        self.closing.wait_while_for(&mut self.state.lock(), |state| !state.is_closed, patience);
    }

    /// Returns only when the sandbox is down, whichever thread takes it down.
    fn kill_after(&self, patience: Duration) {
        self.await_closing(patience);
        *self.processes.lock() = None;
    }
}

impl State {
    fn note_output(&mut self) {
        self.last_use = Instant::now();
        let printed = self.screen.take_printed();
        match self.awaited_echo.strip_prefix(&printed) {
            Some(rest) if self.fresh_output.is_none() => self.awaited_echo = rest.to_owned(),
            _ => self.fresh_output = Some(self.last_use),
        }
    }
}
