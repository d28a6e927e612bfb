//! The language of what users read. One process serves one user, so it is the same throughout.
//!
//! Each message stands in both languages where it is used, so the compiler checks both, and none can be missing.

mod encoding;
mod input_method;
mod os;
mod text;

use std::sync::{LazyLock, PoisonError, RwLock};

pub use encoding::{guess_encoding, is_nearly_utf8};
pub use input_method::{SLASHES, narrow, narrowed};
pub use os::os_error;
pub use text::{is_invisible, one_line, short_line};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    English,
    Chinese,
}

/// Formats the message for the user's language: `tr!("Cannot read {name}.", "无法读取 {name}。")`.
#[macro_export]
macro_rules! tr {
    ($english:literal, $chinese:literal $(, $($arguments:tt)*)?) => {
        match $crate::current() {
            $crate::Language::English => ::std::format!($english $(, $($arguments)*)?),
            $crate::Language::Chinese => ::std::format!($chinese $(, $($arguments)*)?),
        }
    };
}

/// A message in a constant table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Phrase(pub &'static str, pub &'static str);

struct Choices {
    setting: Option<Language>,
    editor: Option<Language>,
}

static CHOICES: RwLock<Choices> = RwLock::new(Choices { setting: None, editor: None });
static SYSTEM: LazyLock<Language> = LazyLock::new(|| Language::of_tag(&sys_locale::get_locale().unwrap_or_default()));

/// The `language` setting, else the editor's, else the system's.
pub fn current() -> Language {
    let choices = CHOICES.read().unwrap_or_else(PoisonError::into_inner);
    choices.setting.or(choices.editor).unwrap_or_else(|| *SYSTEM)
}

pub fn follow_setting(language: Option<Language>) {
    CHOICES.write().unwrap_or_else(PoisonError::into_inner).setting = language;
}

pub fn follow_editor(tag: &str) {
    CHOICES.write().unwrap_or_else(PoisonError::into_inner).editor = Some(Language::of_tag(tag));
}

/// "1 hunk", "2 hunks", "2 处修改". The Chinese noun brings its measure word.
pub fn count(number: usize, noun: Phrase) -> String {
    match current() {
        Language::English if number != 1 => format!("{number} {noun}s"),
        _ => format!("{number} {noun}"),
    }
}

impl Language {
    /// From a tag as editors and systems write it: `zh-cn`, `zh_CN.UTF-8`, or Neovim's `Chinese (Simplified)_China.936`.
    pub fn of_tag(tag: &str) -> Language {
        match tag.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "zh" | "chinese" => Language::Chinese,
            _ => Language::English,
        }
    }
}

impl Phrase {
    pub fn get(self) -> &'static str {
        match current() {
            Language::English => self.0,
            Language::Chinese => self.1,
        }
    }
}

impl std::fmt::Display for Phrase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_tags_in_every_spelling() {
        for tag in ["zh", "zh-cn", "zh_CN.UTF-8", "ZH-Hans", "Chinese (Simplified)_China.936"] {
            assert_eq!(Language::of_tag(tag), Language::Chinese, "{tag}");
        }
        for tag in ["", "C", "en_US.UTF-8", "zha", "de"] {
            assert_eq!(Language::of_tag(tag), Language::English, "{tag}");
        }
    }

    #[test]
    fn the_setting_comes_before_the_editor() {
        let said = |number| tr!("Undid {}.", "已撤销 {}。", count(number, Phrase("hunk", "处修改")));
        follow_editor("zh-cn");
        assert_eq!(said(2), "已撤销 2 处修改。");
        follow_setting(Some(Language::English));
        assert_eq!([said(1), said(2)], ["Undid 1 hunk.", "Undid 2 hunks."]);
    }
}
