//! What the line editor leaves to us, on each system.

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::io::{Write, stderr, stdin};

    use rustix::termios::{OptionalActions, QueueSelector, Termios, tcflush, tcgetattr, tcsetattr};

    const BRACKETED_PASTE_ON: &[u8] = b"\x1b[?2004h";
    const BRACKETED_PASTE_OFF: &[u8] = b"\x1b[?2004l";

    /// The terminal's settings, for when a read is given up on and cannot put them back itself.
    pub struct Settings(Termios);

    impl Settings {
        pub fn save() -> Option<Self> {
            tcgetattr(stdin()).ok().map(Self)
        }

        pub fn restore(&self) {
            self.set(BRACKETED_PASTE_OFF);
        }

        /// Ctrl+Z. Returns when the job is resumed. Rustyline's own counts on being the main thread,
        /// and on any other takes the terminal back before the job has even stopped.
        pub fn suspend(&self) {
            let Some(editing) = Self::save() else { return };
            self.restore();
            // SAFETY: the sets are plain data, and the mask is put back.
            unsafe {
                let (mut stop, mut before) = (std::mem::zeroed(), std::mem::zeroed());
                libc::sigemptyset(&mut stop);
                libc::sigaddset(&mut stop, libc::SIGTSTP);
                libc::pthread_sigmask(libc::SIG_BLOCK, &stop, &mut before);
                // This thread's own signal stops it on unblocking, unless a resumption has discarded it already.
                libc::raise(libc::SIGTSTP);
                libc::kill(0, libc::SIGTSTP);
                libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
            }
            editing.set(BRACKETED_PASTE_ON);
        }

        /// Errors only mean that the terminal has gone.
        fn set(&self, paste_mode: &[u8]) {
            let _ = tcsetattr(stdin(), OptionalActions::Now, &self.0);
            let _ = stderr().write_all(paste_mode);
        }
    }

    pub fn can_be_opened() -> bool {
        std::fs::File::open("/dev/tty").is_ok()
    }

    pub fn discard_typed_ahead() {
        let _ = tcflush(stdin(), QueueSelector::IFlush);
    }
}

#[cfg(windows)]
mod windows {
    use std::io::stdin;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::System::Console::{
        CONSOLE_MODE, FlushConsoleInputBuffer, GetConsoleMode, INPUT_RECORD, KEY_EVENT, PeekConsoleInputW,
        SetConsoleMode,
    };

    /// The console's settings, for when a read is given up on and cannot put them back itself.
    pub struct Settings(CONSOLE_MODE);

    impl Settings {
        pub fn save() -> Option<Self> {
            let mut mode = 0;
            // SAFETY: the handle is this process's standard input, and the call only fails if that is no console.
            (unsafe { GetConsoleMode(stdin().as_raw_handle(), &mut mode) } != 0).then_some(Self(mode))
        }

        pub fn restore(&self) {
            // SAFETY: as in `save`.
            unsafe { SetConsoleMode(stdin().as_raw_handle(), self.0) };
        }
    }

    pub fn can_be_opened() -> bool {
        Settings::save().is_some()
    }

    pub fn discard_typed_ahead() {
        // SAFETY: as in `Settings::save`.
        unsafe { FlushConsoleInputBuffer(stdin().as_raw_handle()) };
    }

    /// A paste comes without brackets here, and shows only in that more of them are waiting already.
    pub fn is_pasting() -> bool {
        let (mut records, mut count) = ([INPUT_RECORD::default(); 8], 0);
        // SAFETY: the length is the buffer's, and a record's type says which field of its union is set.
        unsafe {
            PeekConsoleInputW(stdin().as_raw_handle(), records.as_mut_ptr(), records.len() as u32, &mut count);
            records[..count as usize]
                .iter()
                .any(|record| u32::from(record.EventType) == KEY_EVENT && record.Event.KeyEvent.bKeyDown != 0)
        }
    }
}
