//! The encoding of text that does not declare one.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// Legacy text has fewer accidental UTF-8 characters than this for each byte that is not UTF-8.
const WIDE_PER_STRAY_BYTE: usize = 4;
/// From more characters than this, the detector tells Chinese from Korean and Japanese by itself.
const FEW_CHARACTERS: usize = 24;
/// Chinese seldom stays in the rows that hold Hangul for this many characters.
const SURELY_HANGUL: usize = 8;

/// UTF-8 if the bytes are that or nearly so, and else the likeliest legacy encoding. It does not look for a BOM.
pub fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    guess_in(&sys_locale::get_locale().unwrap_or_default(), bytes)
}

/// Whether they are UTF-8 but for a few stray bytes, or for a character that `cut -c` broke at the end of a line.
pub fn is_nearly_utf8(bytes: &[u8]) -> bool {
    let (mut wide, mut stray) = (0, 0);
    for line in bytes.split(|byte| matches!(byte, b'\r' | b'\n')) {
        let mut chunks = line.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            wide += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
            // Legacy text all but never holds two long characters by accident.
            let is_cut = chunks.peek().is_none() && chunk.valid().chars().filter(|c| c.len_utf8() > 2).nth(1).is_some();
            stray += if is_cut { 0 } else { chunk.invalid().len() };
        }
    }
    wide >= WIDE_PER_STRAY_BYTE * stray
}

fn guess_in(locale: &str, bytes: &[u8]) -> &'static Encoding {
    // The detector would take UTF-8 with a stray byte for a legacy encoding, and garble all of it.
    if is_nearly_utf8(bytes) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let country = country_of_locale(locale);
    detector.guess(country.as_deref().or_else(|| country_of_text(bytes)).map(str::as_bytes), Utf8Detection::Deny)
}

/// An English locale, as in most containers, says nothing of the user's files.
fn country_of_locale(locale: &str) -> Option<String> {
    let country = locale.rsplit_once('-').map(|(_, country)| country.to_ascii_lowercase());
    country.filter(|it| !locale.starts_with("en-") && it.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// A few wide characters fit GBK, EUC-JP and EUC-KR equally well. They are taken for the commonest of those, unless
/// their rows show kana or only Hangul.
fn country_of_text(bytes: &[u8]) -> Option<&'static str> {
    let runs = || bytes.split(u8::is_ascii);
    let rows: Vec<u8> = runs().flat_map(|run| run.iter().step_by(2)).take(FEW_CHARACTERS + 1).copied().collect();
    if rows.len() > FEW_CHARACTERS || !runs().all(|run| run.len() % 2 == 0 && run.iter().all(|&byte| byte > 0xa0)) {
        None
    } else if rows.iter().filter(|row| matches!(row, 0xa4 | 0xa5)).count() > 1 {
        Some("jp")
    } else if rows.len() >= SURELY_HANGUL && rows.iter().all(|row| matches!(row, 0xb0..=0xc8)) {
        Some("kr")
    } else {
        Some("cn")
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_JP, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1252};

    use super::*;

    #[test]
    fn a_few_wide_characters_are_chinese_unless_they_or_the_locale_say_otherwise() {
        for (encoding, text) in [
            (GBK, "# 返回结果\nx = 1\n"),
            (GBK, "# 高度 宽度\n"),
            (EUC_JP, "# 結果を返す\n"),
            (EUC_KR, "# 설정 파일을 읽습니다\n"),
            (EUC_KR, "# 설정 파일을 읽고 사용자 목록을 돌려준 다음 연결을 모두 닫습니다\n"),
            (SHIFT_JIS, "# こんにちは\n"),
            (WINDOWS_1252, "# über café\n"),
        ] {
            for locale in ["", "C", "en-US"] {
                assert_eq!(guess_in(locale, &encoding.encode(text).0), encoding, "{text}");
            }
        }
        assert_eq!(guess_in("ko-KR", &EUC_KR.encode("# 결과\n").0), EUC_KR);
    }

    #[test]
    fn a_stray_byte_does_not_make_utf8_legacy() {
        assert_eq!(guess_encoding(&["读取配置文件".as_bytes(), b"\xe9"].concat()), UTF_8);
        assert_eq!(guess_encoding(&[&"找不到".as_bytes()[..8], b"\r\n"].concat()), UTF_8);
    }
}
