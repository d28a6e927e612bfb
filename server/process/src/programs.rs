//! Finds the programs that Emendo runs without asking, which must not be ones that a project supplies.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use parking_lot::Mutex;

/// The current folder is one, unless it is merely where the desktop starts programs: the home folder or above.
static WORKSPACES: LazyLock<Mutex<Vec<PathBuf>>> = LazyLock::new(|| {
    let home = env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let current = Path::new(".").canonicalize().ok();
    Mutex::new(current.filter(|folder| folder.parent().is_some() && !home.starts_with(folder)).into_iter().collect())
});

/// Names a workspace folder. The shell, bubblewrap and the toolchains that are asked for their versions are never
/// taken from one, whatever `PATH` says. Call it before any of them is needed.
pub fn avoid_programs_in(folder: &Path) {
    let mut workspaces = WORKSPACES.lock();
    let new = folder.canonicalize().ok().filter(|folder| folder.parent().is_some() && !workspaces.contains(folder));
    workspaces.extend(new);
}

/// Also true of a link in a workspace that leads out of it, as those of a Python environment do.
pub fn is_in_workspace(path: &Path) -> bool {
    let mut places = path.ancestors().filter_map(|place| place.canonicalize().ok());
    places.any(|place| WORKSPACES.lock().iter().any(|workspace| place.starts_with(workspace)))
}

/// `PATH` without its relative and workspace folders.
pub fn trusted_path() -> OsString {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute() && !is_in_workspace(folder));
    env::join_paths(folders).unwrap_or_default()
}

pub fn find(name: &str) -> Option<PathBuf> {
    which::which_all_global(name).ok()?.find(|program| program.is_absolute() && !is_in_workspace(program))
}
