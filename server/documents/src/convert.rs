//! One file's conversion, and its limits.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use emendo_locale::tr;
use emendo_process::{Failure, Work, isolated};
use serde::{Deserialize, Serialize};

use crate::format::Format;
use crate::programs::Programs;
use crate::{Cells, Result, io_fault, libreoffice, pdf, slides, visio, word, workbook};

pub const MAX_BYTES: u64 = 200 << 20;
pub const MAX_TEXT_BYTES: usize = 32 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(180);

#[derive(Clone, Default, Hash, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub cells: Cells,
    /// The pages of a PDF on which OCR is spent, counted from 1. If none are named, the first scanned ones.
    pub scanned: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Conversion {
    path: PathBuf,
    options: Options,
    has_consent: bool,
}

impl Work for Conversion {
    const NAME: &str = "document";

    fn perform(self, scratch: &Path) -> Result<String> {
        let mut text = convert(&self.path, &self.options, Programs { scratch, has_consent: self.has_consent })?;
        if text.len() > MAX_TEXT_BYTES {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
            text += &format!("\n\n[Cut here, at {} MiB of text.]", MAX_TEXT_BYTES >> 20);
        }
        text.retain(|c| !c.is_control() || c == '\n' || c == '\t');
        Ok(format!("{}\n", text.trim()))
    }
}

pub async fn in_worker(path: &Path, options: Options, has_consent: bool) -> Result<String> {
    let converted = isolated(Conversion { path: path.into(), options, has_consent }, TIME_LIMIT).await;
    converted.map_err(|failure| match failure {
        Failure::Refused(why) => why,
        Failure::TimedOut => tr!(
            "Reading it took over {} seconds. Save the part that you need as a smaller file.",
            "读取耗时超过 {} 秒。请把需要的部分另存为较小的文件。",
            TIME_LIMIT.as_secs()
        ),
        Failure::Crashed => tr!(
            "It is damaged, nested too deeply, or needs over 2 GiB of memory. Save it again, or only a part of it.",
            "文件已损坏、嵌套过深，或需要超过 2 GiB 内存。请重新保存，或只保存其中一部分。"
        ),
    })
}

/// The whole of a file that is within the limit.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    match fs::metadata(path).map_err(io_fault)? {
        // Opening a pipe would wait for ever.
        about if !about.is_file() => Err(tr!("It is not an ordinary file.", "它不是普通文件。")),
        about if about.len() == 0 => Err(tr!("It is empty.", "文件为空。")),
        about if about.len() > MAX_BYTES => Err(tr!(
            "It is over the limit of {} MiB. Save the part that you need as a smaller file.",
            "文件超过 {} MiB 的上限。请把需要的部分另存为较小的文件。",
            MAX_BYTES >> 20
        )),
        _ => fs::read(path).map_err(io_fault),
    }
}

/// Its bytes in a format that Emendo reads itself, and the file that has them.
pub fn modern(path: &Path, programs: Programs) -> Result<(Format, Vec<u8>, PathBuf)> {
    let bytes = read_bytes(path)?;
    let format = Format::of(path, &bytes)?;
    let Format::Other(target) = format else { return Ok((format, bytes, path.into())) };
    let converted = libreoffice::convert(path, &bytes, target, programs)?;
    let bytes = read_bytes(&converted)?;
    Ok((Format::of(&converted, &bytes)?, bytes, converted))
}

fn convert(path: &Path, options: &Options, programs: Programs) -> Result<String> {
    let (format, bytes, path) = modern(path, programs)?;
    match format {
        Format::Pdf => pdf::markdown(&path, &bytes, &options.scanned, programs),
        Format::Word => word::markdown(&bytes),
        Format::Slides => slides::markdown(&bytes),
        Format::Visio => visio::markdown(&bytes),
        Format::Workbook => workbook::markdown(&bytes, options.cells),
        Format::Other(_) => Err(crate::damaged("LibreOffice")),
    }
}
