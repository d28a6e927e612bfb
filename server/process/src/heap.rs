//! This process's own heap.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// Long enough for what a piece of work leaves to be freed, and for a burst of work to reuse it.
const RELEASE_DELAY: Duration = Duration::from_millis(500);

/// For the end of a piece of work. Memory is released once in each delay while calls come, and a whole delay after the
/// last.
pub fn release_memory_soon() {
    static UNSERVED: AtomicUsize = AtomicUsize::new(0);
    if UNSERVED.fetch_add(1, Ordering::Relaxed) == 0 {
        tokio::spawn(async {
            let mut calls = 1;
            while calls > 0 {
                tokio::time::sleep(RELEASE_DELAY).await;
                release_memory();
                calls = UNSERVED.fetch_sub(calls, Ordering::Relaxed) - calls;
            }
        });
    }
}

/// Gives freed memory back to the system. glibc would keep it in each thread's arena, where the peaks add up.
fn release_memory() {
    // SAFETY: takes no pointers, and locks each arena as it goes.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// For a process that lives long. After one large block is freed, glibc would let each thread keep twice as much for
/// good, out of the reach of [`release_memory_soon`]. Naming its first threshold keeps it from rising.
pub fn keep_heap_small() {
    // SAFETY: takes no pointers.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}
