//! What a Chinese input method gives in place of ASCII.

/// What the slash key may give.
pub const SLASHES: [char; 3] = ['/', '／', '、'];

/// A full-width letter, digit or sign as ASCII.
pub fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from((u32::from(c) - 0xFEE0) as u8),
        _ => c,
    }
}

/// The text with each character [`narrow`].
pub fn narrowed(text: &str) -> String {
    text.chars().map(narrow).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_full_width_ascii_is_narrowed() {
        assert_eq!(narrowed("！Ａｚ０～ a，中。｟"), "!Az0~ a,中。｟");
    }
}
