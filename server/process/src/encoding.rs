//! A command's output as text.

use std::io::{self, Read};

use emendo_locale::{guess_encoding, is_nearly_utf8};
use encoding_rs::{Encoding, UTF_8};

/// Reads a command's output to the end, and hands on whole characters.
pub fn decode(mut reader: impl Read, mut take: impl FnMut(&str)) {
    let (mut lines, mut bytes) = (Lines::default(), vec![0; 32 * 1024]);
    loop {
        let count = match reader.read(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            result => result.unwrap_or(0),
        };
        let text =
            if count == 0 { String::from_utf8_lossy(&lines.cut_off).into() } else { lines.push(&bytes[..count]) };
        if !text.is_empty() {
            take(&text);
        }
        if count == 0 {
            return;
        }
    }
}

/// Each line is decoded by itself, since the programs of one command need not agree on an encoding.
#[derive(Default)]
struct Lines {
    /// The start of a character.
    cut_off: Vec<u8>,
    /// GBK or one of its kin, from a line in it until one that is surely UTF-8.
    legacy: Option<&'static Encoding>,
}

impl Lines {
    fn push(&mut self, more: &[u8]) -> String {
        let bytes = [&std::mem::take(&mut self.cut_off), more].concat();
        if let Some(text) = self.as_utf8(&bytes).filter(|_| self.legacy.is_none()) {
            self.cut_off = bytes[text.len()..].into();
            return text.into();
        }
        let mut text = String::new();
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let whole = match self.as_utf8(line) {
                Some(valid) => {
                    self.legacy.take_if(|_| !valid.is_ascii() && line.ends_with(b"\n"));
                    text += valid;
                    valid.len()
                }
                None => {
                    let whole = line.len() - line.iter().rev().take_while(|byte| !byte.is_ascii()).count() % 2;
                    text += &self
                        .as_legacy(&line[..whole])
                        .unwrap_or_else(|| String::from_utf8_lossy(&line[..whole]).into());
                    whole
                }
            };
            self.cut_off = line[whole..].into();
        }
        text
    }

    /// Without a last character that is cut off.
    fn as_utf8<'a>(&self, bytes: &'a [u8]) -> Option<&'a str> {
        let text = match str::from_utf8(bytes) {
            Err(error) if error.error_len().is_none() => str::from_utf8(&bytes[..error.valid_up_to()]).ok()?,
            result => result.ok()?,
        };
        // Many Chinese characters in GBK are also characters of two bytes in UTF-8.
        (self.legacy.is_none() || text.is_ascii() || text.contains(|c: char| c.len_utf8() > 2)).then_some(text)
    }

    fn as_legacy(&mut self, line: &[u8]) -> Option<String> {
        // A whole line that is valid gets here only as GBK that looks like UTF-8.
        if str::from_utf8(line).is_err() && is_nearly_utf8(line) {
            return None;
        }
        let read = |encoding: &'static Encoding| encoding.decode_without_bom_handling_and_without_replacement(line);
        if let Some(text) = self.legacy.and_then(read) {
            return Some(text.into());
        }
        // Binary output is not worth the detector's time, and any bytes at all fit an encoding of single ones.
        let guess = line.iter().all(|&byte| byte > 6).then(|| guess_encoding(line))?;
        let text = read(guess).filter(|_| !guess.is_single_byte() && guess != UTF_8)?;
        self.legacy = Some(guess);
        Some(text.into())
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::GBK;

    use super::*;

    #[test]
    fn utf8_is_not_taken_for_gbk_after_a_cut_or_once_it_is_back() {
        let cut = [&"找不到符号".as_bytes()[..14], b"\n", "café\n".as_bytes()].concat();
        assert_eq!(Lines::default().push(&cut), "找不到符\u{fffd}\ncafé\n");
        let (gbk, utf8) = ("错误: 找不到符号，请检查类路径\n", "编译完成\ncafé\n");
        assert_eq!(Lines::default().push(&[&*GBK.encode(gbk).0, utf8.as_bytes()].concat()), [gbk, utf8].concat());
    }

    #[test]
    fn lines_in_gbk_and_in_utf8_are_read_wherever_the_output_is_split() {
        let (first, second) = ("错误: 找不到符号，请检查类路径和源文件的名称\r\n", "目录 a.java\n系统找不到文件。\n");
        let rest = [&*GBK.encode(second).0, "编译完成 ✓\n".as_bytes()].concat();
        for at in 0..rest.len() {
            let mut lines = Lines::default();
            let text = [&*GBK.encode(first).0, &rest[..at], &rest[at..]].map(|piece| lines.push(piece)).concat();
            assert_eq!(text, format!("{first}{second}编译完成 ✓\n"), "{at}");
        }
    }
}
