//! This process's own heap.

/// Gives freed memory back to the system. glibc would keep it in each thread's arena, where the peaks add up.
pub fn release_memory() {
    // SAFETY: takes no pointers, and locks each arena as it goes.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// For a process that lives long. After one large block is freed, glibc would let each thread keep twice as much for
/// good, out of the reach of [`release_memory`]. Naming its first threshold keeps it from rising.
pub fn keep_heap_small() {
    // SAFETY: takes no pointers.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}
