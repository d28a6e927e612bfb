//! Changes to the parts of an Office file.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use emendo_documents::Links;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use crate::{Result, refuse};

const MAX_PART_BYTES: u64 = 64 << 20;
const MAX_READ_BYTES: usize = 256 << 20;

pub(crate) struct Package<'a> {
    original: emendo_documents::Package<'a>,
    /// By name in lower case. `None` removes the part.
    changed: BTreeMap<String, Option<String>>,
    bytes_read: usize,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        if !bytes.starts_with(b"PK") {
            refuse!("It is damaged, protected by a password, or in an older format. Save it anew from Office.");
        }
        Ok(Self { original: emendo_documents::Package::open(bytes)?, changed: BTreeMap::new(), bytes_read: 0 })
    }

    pub fn has(&self, name: &str) -> bool {
        self.original.has(name)
    }

    pub fn main_part(&mut self) -> Result<Option<String>> {
        Ok(self.original.main_part()?)
    }

    /// As they were when it was opened.
    pub fn links(&mut self, name: &str) -> Result<Links> {
        Ok(self.original.links(name)?)
    }

    pub fn text(&mut self, name: &str) -> Result<String> {
        if let Some(Some(text)) = self.changed.get(&name.to_lowercase()) {
            return Ok(text.clone());
        }
        let bytes = self.original.bytes(name, MAX_PART_BYTES)?;
        self.bytes_read += bytes.len();
        if self.bytes_read > MAX_READ_BYTES {
            refuse!("It is too large: its parts may unpack to {} MiB in all.", MAX_READ_BYTES >> 20);
        }
        String::from_utf8(bytes).map_err(|_| format!("Its {name} is not UTF-8. Save it anew from Office.").into())
    }

    pub fn set(&mut self, name: &str, text: String) {
        self.changed.insert(name.to_lowercase(), Some(text));
    }

    pub fn change(&mut self, name: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let text = change(&self.text(name)?)?;
        self.set(name, text);
        Ok(())
    }

    pub fn remove(&mut self, name: &str) {
        self.changed.insert(name.to_lowercase(), None);
    }

    /// The other parts are copied without being unpacked.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let (mut archive, keys) = self.original.into_archive();
        for (index, key) in keys.iter().enumerate() {
            let part = archive.by_index_raw(index)?;
            let name = part.name()?.into_owned();
            match self.changed.remove(key) {
                None => writer.raw_copy_file(part)?,
                Some(Some(text)) => add(&mut writer, &name, &text)?,
                Some(None) => {}
            }
        }
        for (name, text) in self.changed {
            text.map_or(Ok(()), |text| add(&mut writer, &name, &text))?;
        }
        Ok(writer.finish()?.into_inner())
    }
}

pub(crate) fn pack(parts: &[(&str, String)]) -> Result<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    parts.iter().try_for_each(|(name, text)| add(&mut writer, name, text))?;
    Ok(writer.finish()?.into_inner())
}

fn add(writer: &mut ZipWriter<Cursor<Vec<u8>>>, name: &str, text: &str) -> Result<()> {
    writer.start_file(name, SimpleFileOptions::default().last_modified_time(DateTime::default()))?;
    Ok(writer.write_all(text.as_bytes())?)
}
