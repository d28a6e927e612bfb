//! Reading and updating config.toml, and the small records in the data folder.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{Read, Write};
use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use emendo_locale::{Language, Phrase, guess_encoding, tr};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml_edit::{Document, Item, Table, Value};

use crate::settings::{LanguageName, Settings};
use crate::{ConfigError, complaint};

const MAX_BYTES: usize = 1 << 20;
pub(crate) const READ: Phrase = Phrase("read", "读取");

pub(crate) fn read(path: &Path) -> Result<(Settings, u64), ConfigError> {
    let bytes = read_if_present(path)?.unwrap_or_default();
    let text = decode(&bytes);
    // First, so that errors in the rest of the file are in that language.
    emendo_locale::follow_setting(language(&text));
    let settings = parse(path, &text)?;
    if let Some((keys, message)) = unknown_provider(&settings) {
        return Err(located(path, &text, span_of(&text, &keys), message));
    }
    Ok((settings, BuildHasherDefault::<DefaultHasher>::default().hash_one(&bytes)))
}

/// From its line alone, as the rest of the file may not parse.
fn language(text: &str) -> Option<Language> {
    #[derive(Deserialize)]
    struct Line {
        language: LanguageName,
    }
    let top = text.lines().take_while(|line| !line.trim_start().starts_with('['));
    let mut lines = top.filter(|line| line.contains("language"));
    lines.find_map(|line| Some(toml_edit::de::from_str::<Line>(line).ok()?.language.0))
}

/// The keys that lead to a provider that is neither built in nor given an address, and what to say of it.
fn unknown_provider(settings: &Settings) -> Option<(Vec<&str>, String)> {
    let tables = settings.providers.keys().map(|name| (vec!["providers", name.as_str()], name));
    let models = [
        (vec!["model"], &settings.model),
        (vec!["agent", "vision_model"], &settings.agent.vision_model),
        (vec!["agent", "review_model"], &settings.agent.review_model),
        (vec!["index", "embedding_model"], &settings.index.embedding_model),
        (vec!["voice", "transcription_model"], &settings.voice.transcription_model),
        (vec!["voice", "speech_model"], &settings.voice.speech_model),
    ];
    let models = models.into_iter().filter_map(|(keys, model)| Some((keys, &model.as_ref()?.provider)));
    tables.chain(models).find_map(|(keys, name)| Some((keys, crate::check_known(&settings.providers, name).err()?)))
}

fn span_of(text: &str, keys: &[&str]) -> Option<Range<usize>> {
    let document = Document::parse(text).ok()?;
    let (mut item, mut span) = (document.as_item(), None);
    for wanted in keys {
        let table = item.as_table_like()?;
        let (name, _) = table.iter().find(|(name, _)| name.to_lowercase() == *wanted)?;
        let (key, inner) = table.get_key_value(name)?;
        (item, span) = (inner, key.span());
    }
    span
}

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    guess_encoding(bytes).decode(bytes).0
}

pub fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, ConfigError> {
    T::deserialize(toml_edit::de::Deserializer::from(document(path, text)?))
        .map_err(|error| located(path, text, error.span(), complaint::of_meaning(error.message())))
}

fn document<'a>(path: &Path, text: &'a str) -> Result<Document<&'a str>, ConfigError> {
    Document::parse(text).map_err(|error| located(path, text, error.span(), complaint::of_syntax(error.message())))
}

/// Sets each text under the keys that lead to it, and leaves the rest of the file as it is.
pub(crate) fn set(path: &Path, changes: &[(&[&str], &str)]) -> Result<(), ConfigError> {
    let bytes = read_if_present(path)?.unwrap_or_default();
    // The file may have changed since it was loaded, and what follows relies on its shape.
    parse::<Settings>(path, &decode(&bytes))?;
    let before = String::from_utf8(bytes).map_err(|_| ConfigError::NotUtf8(path.into()))?;
    let body = before.trim_start_matches('\u{feff}');
    // This line must stay the first, and a new key goes above the comments of the first table.
    let body = body.split_once('\n').filter(|(first, _)| first.starts_with("#:schema")).map_or(body, |(_, rest)| rest);
    let mut document = document(path, body)?.into_mut();
    for (keys, text) in changes {
        let (slot, mut value) = (slot(document.as_item_mut(), keys), Value::from(*text));
        if let Some(old) = slot.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *slot = Item::Value(value);
    }

    let ending = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let mark = &before[..before.len() - body.len()];
    let lines: String = document.to_string().lines().flat_map(|line| [line, ending]).collect();
    replace(path, &format!("{mark}{lines}"))
}

/// The item under `keys`, with the tables that lead to it. A provider's name may be in any case.
fn slot<'a>(item: &'a mut Item, keys: &[&str]) -> &'a mut Item {
    let Some((wanted, rest)) = keys.split_first() else { return item };
    if item.is_none() {
        let mut table = Table::new();
        table.set_implicit(true);
        *item = Item::Table(table);
    }
    let names = item.as_table_like().into_iter().flat_map(|table| table.iter().map(|(name, _)| name));
    let name = names.filter(|name| name.to_lowercase() == *wanted).last().unwrap_or(wanted).to_owned();
    let is_inline = item.is_inline_table();
    let inner = &mut item[&name];
    if is_inline && inner.is_none() && !rest.is_empty() {
        *inner = toml_edit::value(toml_edit::InlineTable::new());
    }
    slot(inner, rest)
}

pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, ConfigError> {
    let mut bytes = Vec::new();
    match fs::File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(cannot(READ, path)(error)),
        Ok(..=MAX_BYTES) => Ok(Some(bytes)),
        Ok(_) => {
            let why = tr!("it is over {} MiB, so shorten it", "它超过了 {} MiB，请精简", MAX_BYTES >> 20);
            Err(cannot(READ, path)(io::Error::other(why)))
        }
    }
}

/// Writes all or nothing, through a symlink, and keeps the file's permissions. What is new is the owner's alone.
pub fn replace(path: &Path, text: &str) -> Result<(), ConfigError> {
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
    write().map_err(cannot(Phrase("write", "写入"), path))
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
pub(crate) fn cannot(action: Phrase, path: &Path) -> impl Fn(io::Error) -> ConfigError {
    move |source| ConfigError::Io { action, path: path.into(), source }
}

fn located(path: &Path, text: &str, span: Option<Range<usize>>, message: String) -> ConfigError {
    let before = text.get(..span.map_or(0, |span| span.start)).unwrap_or_default();
    let line = before.matches('\n').count();
    let line_text = text.lines().nth(line).unwrap_or_default().trim_start();
    let key = line_text.split_once('=').map(|(key, _)| key.trim());
    let message = match key {
        Some("api_key") => {
            tr!(
                "api_key: keys never live in a file. Run `emendo key`, or name a variable with api_key_env",
                "api_key: 密钥不能写在文件里。请运行 `emendo key`，或用 api_key_env 指定环境变量"
            )
        }
        Some(key) => format!("{key}: {message}"),
        None if line_text.starts_with('[') => {
            format!("{}: {message}", line_text.split_inclusive(']').next().unwrap_or_default())
        }
        None => message,
    };
    ConfigError::File { path: path.into(), line: line + 1, message }
}
