//! Text from bytes, in a way that gives the same bytes back.

use emendo_locale::guess_encoding;
use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::{Deserialize, Serialize};

use crate::Problem;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Charset {
    pub encoding: &'static Encoding,
    pub bom: bool,
}

/// What is known of a file from before, which beats a guess from a few bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Known<'a> {
    pub charset: Charset,
    /// The text that the editor shows, or that Emendo last saw.
    pub text: Option<&'a str>,
}

pub(crate) struct Decoded {
    pub text: String,
    pub charset: Charset,
}

impl Decoded {
    /// Whether encoding the text gives the file's bytes.
    pub fn gives_back(&self, bytes: &[u8]) -> bool {
        self.charset.encode(&self.text).is_ok_and(|encoded| encoded == bytes)
    }
}

impl Default for Charset {
    fn default() -> Self {
        Self { encoding: UTF_8, bom: false }
    }
}

/// Editors even out line endings, and keep a BOM and the last line's ending to themselves.
pub(crate) fn same_lines(a: &str, b: &str) -> bool {
    fn lines(text: &str) -> std::str::Lines<'_> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        if matches!(text, "\n" | "\r\n") { "" } else { text }.lines()
    }
    a == b || lines(a).eq(lines(b))
}

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_none() && bytes.contains(&0)
}

/// `None` if the bytes are binary.
pub(crate) fn decode(bytes: &[u8], known: Known) -> Option<Decoded> {
    if is_binary(bytes) {
        return None;
    }
    let bom = Encoding::for_bom(bytes);
    let (encoding, bom_length) = bom.unwrap_or_else(|| (detect(bytes, known), 0));
    let text = encoding.decode_without_bom_handling(&bytes[bom_length..]).0.into_owned();
    let charset = Charset { encoding, bom: bom.is_some() };
    (!text.contains('\0')).then_some(Decoded { text, charset })
}

fn detect(bytes: &[u8], known: Known) -> &'static Encoding {
    let remembered = if known.charset.bom { UTF_8 } else { known.charset.encoding };
    let gives_known_text = |encoding: &&'static Encoding| {
        let text = || encoding.decode_without_bom_handling_and_without_replacement(bytes);
        known.text.is_some_and(|known| text().is_some_and(|text| same_lines(&text, known)))
    };
    if bytes.is_ascii() || (remembered != UTF_8 && gives_known_text(&remembered)) {
        return remembered;
    }
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    [GBK, SHIFT_JIS, BIG5, EUC_KR, EUC_JP, WINDOWS_1252]
        .into_iter()
        .find(gives_known_text)
        .unwrap_or_else(|| guess_encoding(bytes))
}

impl Charset {
    pub fn encode(self, text: &str) -> Result<Vec<u8>, Problem> {
        let text = if self.bom { &format!("\u{feff}{}", text.strip_prefix('\u{feff}').unwrap_or(text)) } else { text };
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let unit_bytes = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(unit_bytes).collect());
        }
        // Some characters are encoded as a look-alike with no error, so the test is whether they come back.
        let survives = |text: &str| self.encoding.decode_without_bom_handling(&self.encoding.encode(text).0).0 == text;
        if self.encoding != UTF_8 && !survives(text) {
            let character = text.chars().find(|c| !survives(c.encode_utf8(&mut [0; 4]))).unwrap_or_default();
            return Err(Problem::Unencodable { encoding: self.encoding.name(), character });
        }
        Ok(self.encoding.encode(text).0.into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoding_is_recognised_and_round_trips() {
        let samples = [
            (UTF_8, true, "名字 = 1\r\n"),
            (UTF_16LE, true, "名字 = '😀'\n"),
            (UTF_16BE, true, "名字 = 1\n"),
            (GBK, false, "# 读取配置文件并返回用户列表\n"),
            (SHIFT_JIS, false, "# 設定ファイルを読み込みます\n"),
            (WINDOWS_1252, false, "# café crème, à bientôt™\n"),
        ];
        for (encoding, bom, text) in samples {
            let charset = Charset { encoding, bom };
            let bytes = charset.encode(text).unwrap();
            let decoded = decode(&bytes, Known::default()).unwrap();
            assert_eq!((decoded.text.as_str(), decoded.charset, decoded.gives_back(&bytes)), (text, charset, true));
        }
    }

    #[test]
    fn known_text_settles_what_a_few_bytes_cannot() {
        let gbk = Charset { encoding: GBK, bom: false };
        // These two characters in GBK are also valid UTF-8.
        let decoded = decode(&gbk.encode("专业\n").unwrap(), Known { charset: gbk, text: Some("专业\n") }).unwrap();
        assert_eq!(decoded.charset, gbk);
        assert_eq!(decode(b"ascii now\n", Known { charset: gbk, text: None }).unwrap().charset, gbk);
    }

    #[test]
    fn a_character_that_the_encoding_cannot_hold_is_refused() {
        for (encoding, text) in [(WINDOWS_1252, "a中"), (SHIFT_JIS, "a¥")] {
            let error = Charset { encoding, bom: false }.encode(text).unwrap_err();
            assert!(matches!(error, Problem::Unencodable { character, .. } if text.ends_with(character)));
        }
    }
}
