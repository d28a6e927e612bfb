//! Watches the input for a message that is too large, since the library would gather one of any size.

use emendo_agent::door::MAX_MESSAGE_BYTES;

/// Real headers take under a hundred bytes.
const MAX_HEADER_BYTES: usize = 8 << 10;

#[derive(Default)]
pub(crate) struct Limit {
    /// The header line that is being read.
    line: Vec<u8>,
    header_bytes: usize,
    declared: usize,
    body_left: usize,
}

impl Limit {
    /// Takes the next bytes of the input, and says whether all of it so far is within the limit.
    pub fn admits(&mut self, mut bytes: &[u8]) -> bool {
        while self.declared <= MAX_MESSAGE_BYTES && self.header_bytes <= MAX_HEADER_BYTES {
            let body = self.body_left.min(bytes.len());
            self.body_left -= body;
            let Some((&byte, rest)) = bytes[body..].split_first() else { return true };
            (bytes, self.header_bytes) = (rest, self.header_bytes + 1);
            if byte == b'\n' {
                self.end_line();
            } else {
                self.line.push(byte);
            }
        }
        false
    }

    fn end_line(&mut self) {
        let line = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
        if let Some(length) = line.strip_prefix("Content-Length:") {
            // One that is no number is the library's to refuse.
            self.declared = length.trim().parse().unwrap_or(0);
        } else if line.trim().is_empty() {
            *self = Self { body_left: self.declared, ..Self::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(input: &str, piece: usize) -> bool {
        let mut limit = Limit::default();
        input.as_bytes().chunks(piece).all(|bytes| limit.admits(bytes))
    }

    #[test]
    fn only_a_header_can_pass_the_limit_however_the_input_is_cut() {
        let huge = format!("Content-Length: {}\r\n", MAX_MESSAGE_BYTES + 1);
        let body = format!("\r\n\r\n{huge}{}", "字".repeat(MAX_HEADER_BYTES));
        let fine = format!("Content-Length: {}\r\nContent-Type: a; charset=utf-8\r\n\r\n{body}", body.len()).repeat(2);
        for piece in [1, 7, 1 << 20] {
            assert!(admits(&format!("{fine}Content-Length: {MAX_MESSAGE_BYTES}\r\n\r\n"), piece));
            assert!(!admits(&format!("{fine}{huge}"), piece));
            assert!(!admits(&format!("{fine}{}", "x".repeat(MAX_HEADER_BYTES + 1)), piece));
        }
    }
}
