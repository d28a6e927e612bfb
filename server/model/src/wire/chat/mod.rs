//! The Chat Completions wire, which most servers speak.

mod request;
mod stream;

pub(super) use request::body;
pub(super) use stream::Chunks;
