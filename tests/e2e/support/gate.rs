//! Stops a shell command at a known point, with a named pipe.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc;

use super::{PATIENCE, Project};

pub struct Gate(PathBuf);

/// The command goes on when this is dropped.
pub struct Waiting(File);

impl Gate {
    /// Waits at the gate, when run in the project.
    pub const WAIT: &str = "cat ../gate";

    pub fn new(project: &Project) -> Self {
        let path = project.path("../gate");
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        Self(path)
    }

    #[track_caller]
    pub fn reached(self) -> Waiting {
        let (sender, opened) = mpsc::channel();
        std::thread::spawn(move || sender.send(File::options().write(true).open(self.0).unwrap()));
        Waiting(opened.recv_timeout(PATIENCE).expect("no command reached the gate"))
    }
}

impl Waiting {
    pub fn is_alive(&mut self) -> bool {
        self.0.write_all(b"\n").is_ok()
    }
}
