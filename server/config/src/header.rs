//! The headers that a user adds to a provider's requests.

use std::fmt;
use std::str::FromStr;

use emendo_locale::tr;

use crate::settings::{deserialize_by_parsing, is_variable_name};
use crate::{Config, ConfigError, Environment, ProviderName};

/// A header with one of these in its name holds a secret.
const SECRET_WORDS: [&str; 7] = ["auth", "key", "token", "secret", "cookie", "password", "signature"];

/// In lower case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HeaderName(String);

/// A value as it is written. Its `Debug` output shows nothing.
#[derive(Clone)]
pub(crate) struct HeaderText(Vec<Piece>);

#[derive(Clone)]
enum Piece {
    Text(String),
    Variable(String),
}

impl Config {
    /// The names and values of a provider's own headers.
    pub fn headers(&self, provider: &ProviderName) -> Result<Vec<(String, String)>, ConfigError> {
        let headers = self.providers.get(provider).into_iter().flat_map(|settings| &settings.headers);
        headers.map(|(name, text)| Ok((name.0.clone(), text.fill(&name.0, &self.environment)?))).collect()
    }

    pub(crate) fn header_variables(&self) -> impl Iterator<Item = &str> {
        self.header_pieces().filter_map(|(_, piece)| match piece {
            Piece::Variable(name) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    /// The secrets that are written out in headers, without a scheme such as `Bearer`.
    pub(crate) fn header_secrets(&self) -> impl Iterator<Item = &str> {
        self.header_pieces().filter_map(|(name, piece)| match piece {
            Piece::Text(text) if SECRET_WORDS.iter().any(|word| name.0.contains(word)) => {
                Some(text.split_once(' ').filter(|(scheme, _)| !scheme.contains('=')).map_or(&**text, |(_, rest)| rest))
            }
            _ => None,
        })
    }

    fn header_pieces(&self) -> impl Iterator<Item = (&HeaderName, &Piece)> {
        let headers = self.providers.values().flat_map(|settings| &settings.headers);
        headers.flat_map(|(name, text)| text.0.iter().map(move |piece| (name, piece)))
    }
}

impl HeaderText {
    fn fill(&self, header: &str, environment: &Environment) -> Result<String, ConfigError> {
        let filled = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => Ok(text.as_str()),
            Piece::Variable(name) => environment.get(name).ok_or_else(|| ConfigError::Key {
                cause: tr!(
                    "The header {header} needs {name}, which is not set.",
                    "请求头 {header} 需要 {name}，但它未设置。"
                ),
                remedy: tr!("Set it, then restart Emendo or your editor.", "请设置该变量，然后重启 Emendo 或编辑器。"),
            }),
        });
        filled.collect()
    }
}

impl FromStr for HeaderName {
    type Err = String;

    fn from_str(text: &str) -> Result<HeaderName, String> {
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
            return Err(tr!("expected the name of a header, such as X-Team", "应为请求头的名称，如 X-Team"));
        }
        Ok(HeaderName(text.to_ascii_lowercase()))
    }
}

impl FromStr for HeaderText {
    type Err = String;

    fn from_str(text: &str) -> Result<HeaderText, String> {
        let (mut pieces, mut rest) = (Vec::new(), text.trim());
        if rest.contains(char::is_control) {
            return Err(tr!("a header's value is one line of text", "请求头的值只能是一行文本"));
        }
        while let Some((before, after)) = rest.split_once("${") {
            let (name, after) = after.split_once('}').filter(|(name, _)| is_variable_name(name)).ok_or_else(|| {
                tr!("expected a variable written as ${{MY_TOKEN}}", "环境变量应写成 ${{MY_TOKEN}} 的形式")
            })?;
            pieces.extend([Piece::Text(before.into()), Piece::Variable(name.into())]);
            rest = after;
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(HeaderText(pieces))
    }
}

impl fmt::Debug for HeaderText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HeaderText").finish_non_exhaustive()
    }
}

deserialize_by_parsing!(HeaderName, HeaderText);
