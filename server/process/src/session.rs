//! Signals all the processes of a session. A process group would miss the jobs of a shell, and what `timeout` runs.

use libc::{c_int, pid_t};

/// How often a session is searched again for processes that were being forked.
const ROUNDS: usize = 10;

/// Dropping it kills its processes.
pub struct Session(pid_t);

impl Session {
    pub fn led_by(leader: u32) -> Session {
        Session(leader as pid_t)
    }

    /// Lets programs remove their lock files.
    pub fn ask_to_stop(&self) {
        self.signal(libc::SIGTERM);
    }

    /// Signals each process group once, which also reaches a child that is being forked.
    fn signal(&self, signal: c_int) {
        let mut signalled = Vec::new();
        let mut groups = vec![self.0];
        for _ in 0..ROUNDS {
            for &group in &groups {
                // SAFETY: takes no pointers. A failure means that the group has gone already.
                unsafe { libc::killpg(group, signal) };
            }
            signalled.append(&mut groups);
            // SAFETY: neither takes pointers.
            let group_of_member = |id| unsafe { (libc::getsid(id) == self.0).then(|| libc::getpgid(id)) };
            groups.extend(processes().into_iter().filter_map(group_of_member));
            groups.retain(|group| *group > 1 && !signalled.contains(group));
            groups.sort_unstable();
            groups.dedup();
            if groups.is_empty() {
                break;
            }
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.signal(libc::SIGKILL);
    }
}

#[cfg(not(target_os = "macos"))]
fn processes() -> Vec<pid_t> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

#[cfg(target_os = "macos")]
fn processes() -> Vec<pid_t> {
    // Process ids have five digits there.
    let mut ids: Vec<pid_t> = vec![0; 100_000];
    // SAFETY: the size is that of the buffer, in bytes.
    let count = unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&ids[..]) as c_int) };
    ids.truncate(count.max(0) as usize);
    ids
}
