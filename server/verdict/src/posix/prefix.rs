//! Variables that are set for one command, as in `CI=1 cargo test`.

use crate::among;

const LOCALE: &str = "LANG LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME";
/// Variables that choose a mode of what is run, and not the program.
const MODES: &str = "APP_ENV CGO_ENABLED CI DEBUG FORCE_COLOR MIX_ENV NODE_ENV NO_COLOR PYTHONDONTWRITEBYTECODE \
                     PYTHONUNBUFFERED RACK_ENV RAILS_ENV RUST_BACKTRACE RUST_LOG TZ";

/// A path would load a locale from anywhere, and in another encoding a script's bytes would pair up differently.
pub fn is_locale(written: &str) -> bool {
    let is_plain = |value: &str| {
        let language = value.strip_suffix(".UTF-8").or(value.strip_suffix(".utf8"));
        among(value, "C POSIX")
            || language.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphabetic() || c == '_'))
    };
    written.split_once('=').is_some_and(|(name, value)| among(name, LOCALE) && is_plain(value))
}

/// The variable's name, if a pattern may spell this assignment out.
pub fn mode(written: &str) -> Option<&str> {
    let (name, value) = written.split_once('=')?;
    (among(name, MODES) && value.chars().all(|c| c.is_ascii_alphanumeric() || "_-.,:=".contains(c))).then_some(name)
}
