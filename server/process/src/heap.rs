//! This process's own heap.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Long enough for an answer to be sent and freed, and for a burst of work to reuse what it frees.
const RELEASE_DELAY: Duration = Duration::from_millis(500);

/// For the end of a piece of work. Calls that come close together count as one.
pub fn release_memory_soon() {
    static IS_DUE: AtomicBool = AtomicBool::new(false);
    if !IS_DUE.swap(true, Ordering::Relaxed) {
        tokio::spawn(async {
            tokio::time::sleep(RELEASE_DELAY).await;
            IS_DUE.store(false, Ordering::Relaxed);
            release_memory();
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
