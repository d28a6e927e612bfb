//! Reading and updating config.toml.

use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use toml_edit::{DocumentMut, Item, Value};

use crate::ConfigError;
use crate::settings::Settings;

pub(crate) fn read(path: &Path) -> Result<Settings, ConfigError> {
    let bytes = read_if_present(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    toml_edit::de::from_str(&text).map_err(|error| located(path, &text, error.span(), error.message()))
}

pub(crate) fn set_local_model(path: &Path, name: &str) -> Result<(), ConfigError> {
    // The file may have changed since it was loaded, and what follows relies on its shape.
    read(path)?;
    let before = String::from_utf8(read_if_present(path)?).map_err(|_| ConfigError::NotUtf8(path.into()))?;
    let body = before.trim_start_matches('\u{feff}');
    let mut document =
        body.parse::<DocumentMut>().map_err(|error| located(path, body, error.span(), error.message()))?;
    let slot = &mut document.entry("local").or_insert_with(toml_edit::table)["model"];
    let mut value = Value::from(name);
    if let Some(old) = slot.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *slot = Item::Value(value);

    let ending = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let mark = &before[..before.len() - body.len()];
    let lines: String = document.to_string().lines().flat_map(|line| [line, ending]).collect();
    replace(path, &format!("{mark}{lines}")).map_err(|source| ConfigError::Io {
        action: "write",
        path: path.into(),
        source,
    })
}

fn read_if_present(path: &Path) -> Result<Vec<u8>, ConfigError> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|source| ConfigError::Io { action: "read", path: path.into(), source }),
    }
}

/// Writes all or nothing, through a symlink, and keeps the file's permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    fs::write(&draft, text)?;
    if let Ok(metadata) = fs::metadata(&path) {
        fs::set_permissions(&draft, metadata.permissions())?;
    }
    fs::rename(draft, path)
}

fn located(path: &Path, text: &str, span: Option<Range<usize>>, message: &str) -> ConfigError {
    let before = text.get(..span.map_or(0, |span| span.start)).unwrap_or_default();
    let line = before.matches('\n').count();
    let key = text.lines().nth(line).and_then(|line| line.split_once('=')).map(|(key, _)| key.trim());
    let message = match key {
        Some("api_key") => "api_key: keys live only in the environment. Name the variable with api_key_env".into(),
        Some(key) => format!("{key}: {message}"),
        None => message.into(),
    };
    ConfigError::File { path: path.into(), line: line + 1, message }
}
