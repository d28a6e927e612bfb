//! Which model suits a machine.

use sysinfo::System;

const GIB: u64 = 1 << 30;

/// Best first, each with the memory that it needs beside an editor. A machine reports a little less than it was sold with.
const MODELS: [(&str, u64); 5] = [
    ("unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF", 30 * GIB),
    ("Qwen/Qwen2.5-Coder-7B-Instruct-GGUF", 14 * GIB),
    ("unsloth/Qwen3-4B-Instruct-2507-GGUF", 7 * GIB),
    ("Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF", 3 * GIB),
    ("HuggingFaceTB/SmolLM2-1.7B-Instruct", 0),
];

/// The memory of this machine, or of the container that Emendo runs in.
pub(crate) fn memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory())
}

/// The Hugging Face repositories to try, in order.
pub(crate) fn repositories(memory: u64) -> Vec<&'static str> {
    MODELS.iter().filter(|(_, needs)| *needs <= memory).map(|(repository, _)| *repository).collect()
}

/// The largest context window that the memory has room for.
pub(crate) fn context_window(memory: u64) -> u32 {
    match memory / GIB {
        ..14 => 8_192,
        14..30 => 16_384,
        30.. => 32_768,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_starts_with_the_best_that_fits_and_always_ends_with_the_same_model() {
        for (reported, first) in
            [(1, "SmolLM2"), (7, "Qwen3-4B"), (15, "Coder-7B"), (31, "Coder-30B"), (500, "Coder-30B")]
        {
            let list = repositories(reported * GIB);
            assert!(list[0].contains(first), "{reported} GiB: {list:?}");
            assert_eq!(list.last(), Some(&"HuggingFaceTB/SmolLM2-1.7B-Instruct"));
        }
    }
}
