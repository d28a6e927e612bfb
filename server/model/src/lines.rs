//! Lines out of bytes that arrive in any pieces.

use emendo_locale::tr;

use crate::error::{ErrorKind, Failure};

/// The most that one line or event may hold. Ollama sends a whole tool call as one.
pub(crate) const MAX_EVENT_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Lines {
    partial: Vec<u8>,
}

impl Lines {
    /// Calls `each` with every line that `bytes` completes, without its ending.
    pub fn push(&mut self, bytes: &[u8], mut each: impl FnMut(&[u8]) -> Result<(), Failure>) -> Result<(), Failure> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            let mut line = &bytes[start..end];
            if !self.partial.is_empty() {
                append(&mut self.partial, line)?;
                line = &self.partial;
            }
            line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            each(line.strip_suffix(b"\r").unwrap_or(line))?;
            self.partial.clear();
            start = end + 1;
        }
        append(&mut self.partial, &bytes[start..])
    }
}

/// Grows `buffer`, up to the limit of one event.
pub(crate) fn append(buffer: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Failure> {
    if buffer.len() + bytes.len() > MAX_EVENT_BYTES {
        return Err(Failure::new(
            ErrorKind::Malformed,
            tr!("an event is over {} MiB", "单个事件超过了 {} MiB", MAX_EVENT_BYTES >> 20),
        ));
    }
    buffer.extend_from_slice(bytes);
    Ok(())
}
