//! The system asking the process to end.

pub use emendo_process::Signals;
