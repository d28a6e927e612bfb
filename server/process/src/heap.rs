//! This process's own heap.

/// Gives freed memory back to the system. glibc would keep it in each thread's arena, where the peaks add up.
pub fn release_memory() {
    // SAFETY: takes no pointers, and locks each arena as it goes.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
