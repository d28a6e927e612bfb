//! No command is run here, and no request sent.

mod asking;
mod scratch;
