//! PDF and Office files as Markdown. Each is converted by a worker process, so a bad one costs only itself.

mod cache;
mod convert;
mod delimited;
mod format;
mod libreoffice;
mod markdown;
mod ocr;
mod package;
mod parts;
mod paths;
mod pdf;
mod programs;
mod slides;
#[cfg(test)]
mod tests;
mod visio;
mod word;
mod workbook;

use std::path::Path;

use emendo_locale::{os_error, tr};

pub use cache::Cache;
pub use convert::{Conversion, MAX_BYTES, Options, read_bytes};
pub use delimited::{Delimited, delimited};
pub use format::{is_delimited, is_document, is_pdf, is_workbook};
pub use markdown::{cell, table};
pub use ocr::picture_of_page;
pub use package::{Links, Package, links_part};
pub use parts::{numbers, part_lines};
pub use paths::with_paths_escaped;
pub use pdf::unread_pages;
pub use programs::needs_consent;
pub use workbook::{Cells, Sheet, Value, sheets};

/// Errors are worded for the user, and do not name the file.
pub type Result<T> = std::result::Result<T, String>;

/// The text of a document that is not on disk, with formulas beside values. `name` gives its extension.
pub async fn markdown(name: &Path, bytes: &[u8]) -> Result<String> {
    let folder = tempfile::tempdir().map_err(io_fault)?;
    let path = folder.path().join("document").with_extension(format::extension(name));
    std::fs::write(&path, bytes).map_err(io_fault)?;
    convert::in_worker(&path, Options { cells: Cells::Both, ..Options::default() }, false).await
}

/// On a thread of its own, since the caller's may belong to a runtime.
fn block_on<T: Send>(work: impl Future<Output = Result<T>> + Send) -> Result<T> {
    let run = || tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(io_fault)?.block_on(work);
    std::thread::scope(|scope| scope.spawn(run).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn io_fault(error: std::io::Error) -> String {
    os_error(&error)
}

fn damaged(why: impl ToString) -> String {
    let why: String = why.to_string().chars().take(200).collect();
    tr!(
        "It is damaged, or not what its name says ({why}). Save it again from the program that made it.",
        "文件已损坏，或格式与扩展名不符（{why}）。请用生成它的程序重新保存。"
    )
}

fn locked() -> String {
    tr!("It is protected by a password. Save a copy without one.", "文件有密码保护。请另存一份没有密码的副本。")
}
