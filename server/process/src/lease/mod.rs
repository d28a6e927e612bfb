//! A claim on a server that several processes share. The system ends the server when the last
//! claim ends, so it does not outlive an Emendo that was killed.
//!
//! Both kinds have `Lease::join`, which claims a running server, and `Lease::spawn`, which starts one.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::Lease;
#[cfg(windows)]
pub use windows::Lease;
