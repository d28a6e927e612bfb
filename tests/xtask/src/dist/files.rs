//! Files and archives, with errors that name them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::steps::execute;

pub fn about(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

pub fn temporary() -> Result<TempDir, String> {
    TempDir::with_prefix("emendo-dist-").map_err(about(&env::temp_dir()))
}

pub fn empty(folder: &Path) -> Result<(), String> {
    if folder.exists() {
        fs::remove_dir_all(folder).map_err(about(folder))?;
    }
    fs::create_dir_all(folder).map_err(about(folder))
}

pub fn read(path: &Path) -> Result<String, String> {
    Ok(String::from_utf8_lossy(&fs::read(path).map_err(about(path))?).into())
}

pub fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<(), String> {
    make_parent(path)?;
    fs::write(path, text).map_err(about(path))
}

pub fn copy(from: &Path, to: &Path) -> Result<(), String> {
    make_parent(to)?;
    fs::copy(from, to).map(drop).map_err(about(from))
}

fn make_parent(path: &Path) -> Result<(), String> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(about(path))
}

/// As `sha256sum` writes it.
pub fn sum_line(path: &Path) -> Result<String, String> {
    let sum = Sha256::digest(fs::read(path).map_err(about(path))?);
    Ok(format!("{sum:x}  {}\n", path.file_name().unwrap_or_default().display()))
}

/// Packs the folder in the format that the name of `archive` asks for, without the name of who did so.
pub fn archive(folder: &Path, archive: &Path) -> Result<(), String> {
    let nobody: &[&str] = match cfg!(target_os = "linux") {
        true => &["--owner=0", "--group=0", "--numeric-owner"],
        false => &["--uid", "0", "--gid", "0", "--numeric-owner"],
    };
    let (parent, name) = folder.parent().zip(folder.file_name()).expect("a folder in another");
    // The variable keeps macOS from adding a hidden file for each file's attributes.
    execute(tar().env("COPYFILE_DISABLE", "1").args(nobody).arg("-acf").arg(archive).arg("-C").arg(parent).arg(name))
}

pub fn unpack(archive: &Path, folder: &Path) -> Result<(), String> {
    execute(tar().arg("-xf").arg(archive).arg("-C").arg(folder))
}

/// On Windows, the system's own: Git's cannot make a zip file.
fn tar() -> Command {
    match env::var_os("SystemRoot").filter(|_| cfg!(windows)) {
        Some(system) => Command::new(PathBuf::from(system).join("System32/tar.exe")),
        None => Command::new("tar"),
    }
}
