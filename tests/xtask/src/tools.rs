//! Installs the programs that the tests need.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::steps::execute;

pub const CACHE_VARIABLE: &str = "EMENDO_TEST_CACHE";

/// A conda-forge package, in a prefix of its own.
#[derive(Clone, Copy)]
pub struct Package {
    name: &'static str,
    pub version: &'static str,
    /// Packages of the same version that go in the same prefix.
    pub companions: &'static [&'static str],
}

impl Package {
    pub const fn new(name: &'static str, version: &'static str) -> Package {
        Package { name, version, companions: &[] }
    }

    pub const fn with(self, companions: &'static [&'static str]) -> Package {
        Package { companions, ..self }
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.companions.iter().copied())
    }

    pub fn prefix(&self) -> PathBuf {
        cache().join(format!("{}-{}", self.name, self.version))
    }

    /// The folder that holds `bin` and `share`.
    pub fn files(&self) -> PathBuf {
        if cfg!(windows) { self.prefix().join("Library") } else { self.prefix() }
    }

    pub fn program(&self) -> PathBuf {
        self.files().join("bin").join(self.name)
    }

    pub fn install(&self) -> Result<(), String> {
        if self.names().all(|name| self.is_installed(name)) {
            return Ok(());
        }
        let (prefix, name) = (self.prefix(), self.name);
        let installer = find_program(&["micromamba", "mamba", "conda"]).ok_or(format!(
            "{name} comes from conda-forge. Put micromamba, mamba or conda on your PATH, and run this again"
        ))?;
        if prefix.exists() {
            fs::remove_dir_all(&prefix)
                .map_err(|error| format!("cannot remove the unfinished {}: {error}", prefix.display()))?;
        }
        let options = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
        let wanted = self.names().map(|name| format!("{name}={}", self.version));
        execute(Command::new(installer).args(options).arg(prefix).args(wanted))
    }

    /// A package's record is written once it and its dependencies are in place.
    fn is_installed(&self, name: &str) -> bool {
        let record = format!("{name}-{}-", self.version);
        let mut entries = fs::read_dir(self.prefix().join("conda-meta")).into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with(&record))
    }
}

pub fn cache() -> PathBuf {
    match env::var_os(CACHE_VARIABLE).and_then(|folder| path::absolute(folder).ok()) {
        Some(folder) => folder,
        None => env::home_dir().expect("a home folder, or EMENDO_TEST_CACHE").join(".cache").join("emendo-test"),
    }
}

pub fn chromium() -> Result<PathBuf, String> {
    const ADVICE: &str = "Install Chromium or Chrome, and put it on your PATH or name it in CHROMIUM";
    let find = || find_program(&["chromium", "chromium-browser", "google-chrome", "chrome"]);
    if let Some(browser) = env::var_os("CHROMIUM").map(PathBuf::from).or_else(find) {
        return Ok(browser);
    }
    let apt = find_program(&["apt-get"]).ok_or(ADVICE)?;
    let run = |arguments: &[&str]| {
        execute(Command::new(&apt).args(arguments).env("DEBIAN_FRONTEND", "noninteractive"))
            .map_err(|error| format!("{error} (it needs root). {ADVICE}"))
    };
    run(&["update", "-qq"])?;
    run(&["install", "-qq", "--no-install-recommends", "chromium", "fonts-dejavu-core"])?;
    find().ok_or(ADVICE.into())
}

/// `PATH`, with one more folder at its end.
pub fn path_with(folder: &Path) -> OsString {
    env::join_paths(path_folders().into_iter().chain([folder.into()])).expect("a folder that PATH can hold")
}

/// `PATH`, with one more folder at its start.
pub fn path_from(folder: &Path) -> OsString {
    env::join_paths([folder.into()].into_iter().chain(path_folders())).expect("a folder that PATH can hold")
}

fn path_folders() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

fn find_program(names: &[&str]) -> Option<PathBuf> {
    let folders = path_folders();
    let candidates = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    candidates.map(|path| path.with_extension(env::consts::EXE_EXTENSION)).find(|path| path.is_file())
}
