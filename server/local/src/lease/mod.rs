//! The claim that keeps a shared server running.

pub(crate) use emendo_process::Lease;
