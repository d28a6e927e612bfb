//! Makes the bytes of documents, slides, workbooks, charts and diagrams. It reads and writes no file of the user's,
//! and the programs that it runs work on copies in a scratch folder.

mod assets;
mod browser;
pub mod chart;
pub mod diagram;
pub mod document;
#[cfg(test)]
mod fuzz;
pub mod library;
mod package;
mod picture;
mod scratch;
pub mod slides;
mod table;
mod text;
pub mod workbook;
pub mod worker;
mod xml;

use std::time::Duration;

pub use assets::Assets;
pub use picture::Picture;
pub use table::Table;

/// Worded for the model: the cause, and the way out.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

/// A file's bytes, and what its author should know about it.
pub struct Made {
    pub bytes: Vec<u8>,
    pub notes: Vec<String>,
}

const PATIENCE: Duration = Duration::from_secs(120);
const CRASHED: &str = "Emendo failed on this input. Simplify it, or split it up.";

macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error(format!($($message)*))) };
}
pub(crate) use refuse;

macro_rules! errors_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self(error.to_string())
            }
        }
    )*};
}
errors_from!(
    String,
    &str,
    std::io::Error,
    image::ImageError,
    rust_xlsxwriter::XlsxError,
    serde_json::Error,
    zip::result::ZipError
);

/// Runs work off the runtime. It cannot be stopped, so it is for what the limits keep to seconds: the rest is for
/// [`worker`]. A library's panic is an error.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| CRASHED)?
}

/// The time that files say they were made at: the start of the day, so that the same input gives the same bytes.
fn made_at() -> i64 {
    let now = chrono::Utc::now().timestamp();
    now - now % (24 * 60 * 60)
}
