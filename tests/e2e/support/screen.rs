//! Emendo on a pseudo-terminal, where it believes that someone is watching.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::null_mut;
use std::sync::mpsc;
use std::time::Instant;

use super::{PATIENCE, Project};

pub struct Screen {
    child: Child,
    keyboard: File,
    output: mpsc::Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

fn open_terminal() -> [File; 2] {
    let (mut outer, mut inner) = (0, 0);
    let mut size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the null arguments are optional, and nothing else owns the two descriptors.
    unsafe {
        assert_eq!(libc::openpty(&mut outer, &mut inner, null_mut(), null_mut(), &raw mut size), 0);
        [outer, inner].map(|descriptor| File::from_raw_fd(descriptor))
    }
}

impl Screen {
    pub fn start(project: &Project, arguments: &[&str]) -> Self {
        Self::start_with(project, arguments, |_| {})
    }

    pub fn start_with(project: &Project, arguments: &[&str], adjust: impl FnOnce(&mut Command)) -> Self {
        let [outer, inner] = open_terminal();
        // Unlike the first descriptors, their copies are not inherited by other tests' children.
        let [keyboard, mut display] = [(); 2].map(|()| outer.try_clone().unwrap());
        let [stdin, stdout, stderr] = [(); 3].map(|()| inner.try_clone().unwrap());
        drop((outer, inner));
        let mut command = project.command(arguments);
        adjust(command.env("TERM", "xterm").stdin(stdin).stdout(stdout).stderr(stderr));
        // SAFETY: both calls may be made after a fork.
        let child = unsafe {
            // Otherwise /dev/tty would be the terminal of whoever runs the tests.
            command.pre_exec(|| match libc::setsid() == -1 || libc::ioctl(2, libc::TIOCSCTTY as _, 0) == -1 {
                true => Err(std::io::Error::last_os_error()),
                false => Ok(()),
            })
        };
        let child = child.spawn().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut bytes) {
                let _ = sender.send(bytes[..length].to_vec());
            }
        });
        Self { child, keyboard, output, unread: Vec::new() }
    }

    /// What is drawn up to the end of `wanted`.
    #[track_caller]
    pub fn until(&mut self, wanted: &str) -> String {
        let (mut searched, deadline) = (0, Instant::now() + PATIENCE);
        loop {
            let found = self.unread[searched..].windows(wanted.len()).position(|bytes| bytes == wanted.as_bytes());
            if let Some(start) = found {
                return String::from_utf8(self.unread.drain(..searched + start + wanted.len()).collect()).unwrap();
            }
            searched = self.unread.len().saturating_sub(wanted.len());
            let Ok(more) = self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) else {
                panic!("{wanted:?} did not follow {}", self.unread.escape_ascii());
            };
            self.unread.extend(more);
        }
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: i32) {
        // SAFETY: the child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(self.id() as _, signal) }, 0);
    }

    /// Whether the terminal echoes and edits lines itself, as a shell expects to find it.
    pub fn is_cooked(&self) -> bool {
        let wanted = libc::ECHO | libc::ICANON | libc::ISIG;
        // SAFETY: the structure is plain data, and the descriptor is open.
        unsafe {
            let mut settings = std::mem::zeroed();
            assert_eq!(libc::tcgetattr(self.keyboard.as_raw_fd(), &mut settings), 0);
            settings.c_lflag & wanted == wanted
        }
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
