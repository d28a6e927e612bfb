//! Counts the memory that tree-sitter holds, since a tree can be three hundred times the size of its text.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Once;

use tree_sitter::Allocator;

unsafe extern "C" {
    fn malloc(size: usize) -> *mut c_void;
    fn calloc(count: usize, size: usize) -> *mut c_void;
    fn realloc(block: *mut c_void, size: usize) -> *mut c_void;
    fn free(block: *mut c_void);
    #[cfg_attr(windows, link_name = "_msize")]
    #[cfg_attr(target_vendor = "apple", link_name = "malloc_size")]
    fn malloc_usable_size(block: *mut c_void) -> usize;
}

thread_local! {
    /// What this thread has taken, less what it has given back.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// Tells how much more tree-sitter holds on this thread than when it was made.
pub struct Meter(isize);

impl Meter {
    /// Call before anything else of tree-sitter's that allocates.
    pub fn start() -> Self {
        static COUNTING: Once = Once::new();
        let counting = Allocator { malloc: take, calloc: take_zeroed, realloc: resize, free: give_back };
        // SAFETY: they only count around the C library's functions, which tree-sitter would use otherwise, and they
        // never return null. Every parse waits here until they are set.
        COUNTING.call_once(|| unsafe { tree_sitter::set_allocator(Some(counting)) });
        Self(HELD.get())
    }

    pub fn bytes(&self) -> usize {
        HELD.get().wrapping_sub(self.0).max(0) as usize
    }
}

/// The block is null, or is the C library's and has not been freed.
unsafe fn count(block: *mut c_void, sign: isize) {
    if !block.is_null() {
        HELD.set(HELD.get().wrapping_add(sign * unsafe { malloc_usable_size(block) } as isize));
    }
}

/// tree-sitter never checks for null.
unsafe fn taken(block: *mut c_void, is_empty: bool) -> *mut c_void {
    if block.is_null() && !is_empty {
        std::process::abort();
    }
    unsafe { count(block, 1) };
    block
}

unsafe extern "C" fn take(size: usize) -> *mut c_void {
    unsafe { taken(malloc(size), size == 0) }
}

unsafe extern "C" fn take_zeroed(items: usize, size: usize) -> *mut c_void {
    unsafe { taken(calloc(items, size), items == 0 || size == 0) }
}

unsafe extern "C" fn resize(block: *mut c_void, size: usize) -> *mut c_void {
    unsafe {
        count(block, -1);
        taken(realloc(block, size), size == 0)
    }
}

unsafe extern "C" fn give_back(block: *mut c_void) {
    unsafe {
        count(block, -1);
        free(block);
    }
}
