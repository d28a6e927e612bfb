//! Writing a file that no other can replace, as one with hard links. Both its versions are stored first, so that
//! a write that is cut off can be taken back.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::disk::DiskFile;
use crate::{Result, Workspace, platform};

impl Workspace {
    /// The caller holds the path's lock.
    pub(crate) fn write_in_place(&self, path: &Path, new: &DiskFile) -> Result<()> {
        let fault = |error: io::Error| self.fault(path, error);
        let (old, permissions) = (fs::read(path).map_err(fault)?, path.metadata().map_err(fault)?.permissions());
        let [old_id, new_id] = [&old, &new.bytes].map(|bytes| self.blobs.put(bytes).map_err(fault));
        self.store.note_overwrite(path, &old_id?, &new_id?)?;
        if let Some(mode) = new.mode.filter(|_| permissions.readonly()) {
            platform::set_mode(path, mode | 0o200).map_err(fault)?;
        }
        if let Err(error) = overwrite(path, &new.bytes) {
            // If this fails too, the next start tries again.
            let _ = self.restore_if_cut(path);
            return Err(fault(error));
        }
        // Only its owner can set a file's mode, and some file systems have none.
        let _ = new.mode.map(|mode| platform::set_mode(path, mode));
        Ok(self.store.forget_overwrite(path)?)
    }

    /// A file that cannot be restored now is tried again by the next process.
    pub(crate) fn restore_cut_files(&self) {
        for path in self.store.overwritten_files().unwrap_or_default() {
            self.sweep(&path);
        }
    }

    /// Only for one who holds the path's lock. A file that anyone has written since is left alone.
    pub(crate) fn restore_if_cut(&self, path: &Path) -> Result<()> {
        let Some(ids) = self.store.overwrite(path)? else { return Ok(()) };
        if let ([Ok(old), Ok(new)], Ok(now)) = (ids.map(|id| self.blobs.get(&id)), fs::read(path))
            && is_cut(&now, &old, &new)
        {
            let written = now.iter().zip(&old).rposition(|(now, old)| now != old).map_or(0, |last| last + 1);
            // Only the bytes that were changed, which a full disk has room for.
            write_start(path, &old[..written], old.len()).map_err(|error| self.fault(path, error))?;
        }
        Ok(self.store.forget_overwrite(path)?)
    }
}

fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_start(path, bytes, bytes.len())
}

fn write_start(path: &Path, bytes: &[u8], length: usize) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.write_all(bytes)?;
    file.set_len(length as u64)
}

/// Whether `now` is the start of `new` written over `old`, and is neither of them.
fn is_cut(now: &[u8], old: &[u8], new: &[u8]) -> bool {
    let written = now.iter().zip(new).take_while(|(now, new)| now == new).count();
    now != old && now != new && now.len() >= old.len() && now[written..] == *old.get(written..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_is_told_from_a_whole_file_and_from_later_work() {
        for (old, new) in [("one two three", "one 2"), ("one 2", "one two three")] {
            for written in 0..=new.len() {
                let now = format!("{}{}", &new[..written], old.get(written..).unwrap_or_default());
                let is_cut = |now: &str| is_cut(now.as_bytes(), old.as_bytes(), new.as_bytes());
                assert_eq!(is_cut(&now), now != old && now != new, "{now}");
                assert!(!is_cut(&format!("{now}!")) && !is_cut(&format!("!{}", &now[1..])) && !is_cut("one"));
            }
        }
    }
}
