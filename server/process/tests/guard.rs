//! This changes the process's user and flags, so it has a process of its own.
#![cfg(target_os = "linux")]

use std::process::{self, Command};

#[test]
fn children_cannot_read_a_guarded_environment() {
    // SAFETY: none of these takes a pointer. Root could read it anyway, and leaving root clears the flag.
    unsafe {
        if libc::geteuid() == 0 {
            assert_eq!((libc::setgid(65534), libc::setuid(65534)), (0, 0));
            libc::prctl(libc::PR_SET_DUMPABLE, 1 as libc::c_ulong);
        }
    }
    let can_read = |path: &str| Command::new("/bin/cat").arg(path).output().unwrap().status.success();
    let own = |name| format!("/proc/{}/{name}", process::id());
    assert!(can_read(&own("environ")));
    emendo_process::guard_own_memory();
    assert!(!can_read(&own("environ")));
    assert!(can_read(&own("stat")) && can_read("/proc/self/environ") && std::env::current_exe().is_ok());
}
