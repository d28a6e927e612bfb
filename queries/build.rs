//! Embeds every `<language>/<purpose>.scm`, so that a new one needs no registering here.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut entries = Vec::new();
    for folder in fs::read_dir(".")? {
        let folder = folder?.path();
        if !folder.is_dir() {
            continue;
        }
        for file in fs::read_dir(&folder)? {
            let file = file?.path();
            if let Some(purpose) = file.file_stem().filter(|_| file.extension().is_some_and(|found| found == "scm")) {
                let language = folder.file_name().unwrap_or_default();
                entries.push(format!("({language:?}, {purpose:?}, {:?}),", fs::read_to_string(&file)?));
            }
        }
    }
    entries.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("queries.rs"), format!("&[{}]", entries.concat()))
}
