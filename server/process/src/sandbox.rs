//! What a command may do, and the operating system's means of holding it to that.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Confinement {
    None,
    ReadOnly,
    Workspace { writable: Vec<PathBuf>, protected: Vec<PathBuf>, hidden: Vec<PathBuf> },
}

pub fn read_only_sandbox() -> Result<&'static str, String> {
    Err("not built yet".into())
}
pub fn workspace_sandbox() -> Result<&'static str, String> {
    Err("not built yet".into())
}
pub fn guard_own_memory() {}
