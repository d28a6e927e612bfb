//! What a process leaves on disk while its command runs, so that another can take over if it is killed.
//!
//! The file holds the listing from before the command. Its first byte is written again and again, so its
//! modification time is the last moment at which the process is known to have lived.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use emendo_store::Lock;
use serde::Deserialize;

use crate::repository::History;
use crate::scan::Listing;
use crate::store::{seal, unseal};
use crate::tree::{Folder, Time, time};

/// What a command writes within this long of a kill cannot be told from what was written afterwards.
const PULSE: Duration = Duration::from_millis(5);

/// If it is dropped without [`Self::remove`], the command counts as interrupted.
pub struct Trace {
    path: PathBuf,
    lock: Lock,
    /// The pulse goes on until this is dropped.
    pulse: Option<mpsc::Sender<()>>,
}

/// Read back from a trace.
#[derive(Deserialize)]
pub(crate) struct Before {
    pub since: Time,
    pub tree: Folder,
    pub histories: HashMap<PathBuf, Arc<History>>,
    pub watched: Vec<PathBuf>,
}

impl Trace {
    pub(crate) fn begin(path: PathBuf, since: Time, listing: &Listing, watched: &[PathBuf]) -> io::Result<Trace> {
        let lock = Lock::exclusive(&path)?;
        let (pulse, ended) = mpsc::channel();
        let trace = Trace { path, lock, pulse: Some(pulse) };
        let started = seal(&(since, &listing.tree, listing.histories(), watched)).and_then(|bytes| {
            let mut file = trace.lock.file().try_clone()?;
            beat(&file)?;
            file.write_all(&bytes)?;
            thread::Builder::new().spawn(move || {
                while ended.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout) {
                    let _ = beat(&file);
                }
            })
        });
        match started {
            Ok(_) => Ok(trace),
            Err(error) => {
                trace.remove();
                Err(error)
            }
        }
    }

    /// `None` while its process lives.
    pub(crate) fn abandoned(path: PathBuf) -> io::Result<Option<Trace>> {
        Ok(Lock::exclusive_if_free(&path)?.map(|lock| Trace { path, lock, pulse: None }))
    }

    /// With the time of the last pulse. `None` if the file was lost or damaged.
    pub(crate) fn read(&self) -> Option<(Before, Time)> {
        let (mut file, mut bytes) = (self.lock.file(), Vec::new());
        file.read_to_end(&mut bytes).ok()?;
        Some((unseal(bytes.get(1..)?)?, time(file.metadata().ok()?.modified().ok()?)))
    }

    /// The command has ended, so nothing written from now on is its work.
    pub fn stop(&mut self) {
        self.pulse = None;
    }

    /// For when its changes are in the journal.
    pub fn remove(self) {
        // One that stays is collected with the other garbage.
        let _ = fs::remove_file(&self.path);
    }
}

/// The files whose copies the trace at `path` needs.
pub(crate) fn tree_in(path: &Path) -> Option<Folder> {
    unseal(fs::read(path).ok()?.get(1..)?).map(|before: Before| before.tree)
}

/// A write, and not a time that is set, because files' times come from a clock that lags the system's.
fn beat(mut file: &File) -> io::Result<()> {
    file.rewind()?;
    file.write_all(b"\n")
}
