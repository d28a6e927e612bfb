//! Reading and updating config.toml, and the small records in the data folder.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use serde::de::DeserializeOwned;
use toml_edit::{DocumentMut, Item, Value};

use crate::ConfigError;
use crate::settings::Settings;

pub(crate) fn read(path: &Path) -> Result<(Settings, u64), ConfigError> {
    let bytes = read_if_present(path)?;
    Ok((parse(path, &decode(&bytes))?, BuildHasherDefault::<DefaultHasher>::default().hash_one(&bytes)))
}

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(crate) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, ConfigError> {
    toml_edit::de::from_str(text).map_err(|error| located(path, text, error.span(), error.message()))
}

pub(crate) fn set_local_model(path: &Path, name: &str) -> Result<(), ConfigError> {
    let bytes = read_if_present(path)?;
    // The file may have changed since it was loaded, and what follows relies on its shape.
    parse::<Settings>(path, &decode(&bytes))?;
    let before = String::from_utf8(bytes).map_err(|_| ConfigError::NotUtf8(path.into()))?;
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
    replace(path, &format!("{mark}{lines}"))
}

fn read_if_present(path: &Path) -> Result<Vec<u8>, ConfigError> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(cannot("read", path)),
    }
}

/// Writes all or nothing, through a symlink, and keeps the file's permissions. What is new is the owner's alone.
pub(crate) fn replace(path: &Path, text: &str) -> Result<(), ConfigError> {
    let write = || -> io::Result<()> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let folder = path.parent().unwrap_or(&path);
        create_private_folder(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        if let Ok(metadata) = fs::metadata(&path) {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(draft.into_temp_path().persist(&path)?)
    };
    write().map_err(cannot("write", path))
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// A short name that stands for a folder.
pub(crate) fn tag(folder: &Path) -> String {
    blake3::hash(folder.as_os_str().as_encoded_bytes()).to_hex()[..32].into()
}

/// For `map_err`: says what was being done to which file.
pub(crate) fn cannot(action: &'static str, path: &Path) -> impl Fn(io::Error) -> ConfigError {
    move |source| ConfigError::Io { action, path: path.into(), source }
}

fn located(path: &Path, text: &str, span: Option<Range<usize>>, message: &str) -> ConfigError {
    let before = text.get(..span.map_or(0, |span| span.start)).unwrap_or_default();
    let line = before.matches('\n').count();
    let key = text.lines().nth(line).and_then(|line| line.split_once('=')).map(|(key, _)| key.trim());
    let message = match key {
        Some("api_key") => {
            "api_key: keys never live in a file. Run `emendo key`, or name a variable with api_key_env".into()
        }
        Some(key) => format!("{key}: {message}"),
        None => message.into(),
    };
    ConfigError::File { path: path.into(), line: line + 1, message }
}
