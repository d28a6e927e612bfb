//! The sandbox of programs that parse a file which nobody has vouched for. They cannot read the user's other files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use super::{read_only_sandbox, unenforceable};
use crate::programs::{is_in_workspace, trusted_path};

const LANGUAGE_VARIABLES: [&str; 3] = ["LANG", "LC_ALL", "LC_CTYPE"];
/// Each lists folders of libraries or data.
const FOLDER_VARIABLES: [&str; 3] = ["LD_LIBRARY_PATH", "TESSDATA_PREFIX", "TYPST_FONT_PATHS"];
/// Where the system and the user's own folders are. Windows cannot start a program without some of them.
const SYSTEM_VARIABLES: &str = "HOME TMPDIR XDG_CONFIG_HOME XDG_DATA_HOME SystemRoot SystemDrive windir ComSpec PATHEXT TEMP TMP \
    USERPROFILE APPDATA LOCALAPPDATA ProgramData ProgramFiles ProgramFiles(x86)";
const INSTALLED: &str = "lib lib64 libexec share etc fonts presets Frameworks Resources Info.plist";

/// How a sealed program listens on a Unix socket, on Linux. It can connect to none.
#[derive(Clone, Copy)]
pub enum Listening {
    /// `bind` and `listen` succeed without doing anything. LibreOffice does not start unless it can listen in /tmp.
    Feigned,
    /// Chromium would spin on a feigned socket.
    InScratch,
}

/// Runs `program` with no network. It writes only in `scratch`, and beside that reads only `input`, fonts and what is
/// installed. It can be enforced wherever [`super::Confinement::ReadOnly`] can.
pub fn sealed(program: &Path, input: &Path, scratch: &Path, listening: Listening) -> io::Result<Command> {
    read_only_sandbox().map_err(unenforceable)?;
    let (mut readable, scratch) = (installation(program), scratch.canonicalize()?);
    readable.push(input.canonicalize()?);
    #[cfg(unix)]
    readable.extend(lend_fonts(&scratch));
    #[cfg(not(target_os = "linux"))]
    let _ = listening;
    let mut command: Command = cfg_select! {
        target_os = "linux" => super::landlock::sealed(program, &readable, &scratch, listening)?,
        target_os = "macos" => super::seatbelt::sealed(program, &readable, &scratch),
        _ => Command::new(program),
    };
    settle(&mut command, &scratch, []);
    command.env("HOME", &scratch).env("TMPDIR", scratch);
    Ok(command)
}

/// For where it cannot be sealed. It still gets no key, and no program from a workspace.
pub fn unsealed(program: &Path, scratch: &Path) -> Command {
    let mut command = Command::new(program);
    settle(&mut command, scratch, SYSTEM_VARIABLES.split_whitespace());
    command
}

fn settle(command: &mut Command, scratch: &Path, more: impl IntoIterator<Item = &'static str>) {
    let names = LANGUAGE_VARIABLES.into_iter().chain(FOLDER_VARIABLES).chain(more);
    command.env_clear().envs(names.filter_map(|name| Some((name, env::var_os(name)?))));
    command.env("PATH", trusted_path()).current_dir(scratch);
}

/// Links the user's own fonts into the home that the program is given, and says where they are.
#[cfg(unix)]
fn lend_fonts(scratch: &Path) -> Vec<PathBuf> {
    let lend = |name: &str| {
        let (fonts, link) = (env::home_dir()?.join(name).canonicalize().ok()?, scratch.join(name));
        std::fs::create_dir_all(link.parent()?).ok()?;
        // An earlier program in this folder has the link already.
        let _ = std::os::unix::fs::symlink(&fonts, link);
        Some(fonts)
    };
    [".fonts", ".local/share/fonts", "Library/Fonts"].into_iter().filter_map(lend).collect()
}

/// Where a program that is not the system's own keeps its libraries and data, as under conda or Homebrew.
fn installation(program: &Path) -> Vec<PathBuf> {
    let programs = [program.to_owned(), program.canonicalize().unwrap_or_default()];
    let home = env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or("/".into());
    let mut beside: Vec<PathBuf> = programs.iter().flat_map(|it| it.ancestors().take(2)).map(Path::to_owned).collect();
    for prefix in programs.iter().filter_map(|program| program.ancestors().nth(2)) {
        // The user's own files can lie beside a `bin` in their home.
        if prefix.starts_with(&home) {
            beside.extend(INSTALLED.split(' ').map(|folder| prefix.join(folder)));
        } else {
            beside.push(prefix.to_owned());
        }
    }
    let named = FOLDER_VARIABLES.into_iter().filter_map(env::var_os);
    let named = named.flat_map(|folders| env::split_paths(&folders).collect::<Vec<_>>());
    // A program in ~/bin or ~/.local/bin does not own what is above it.
    let own_data = home.join(".local");
    let places = beside
        .into_iter()
        .chain(named)
        .filter(|place| place.is_absolute())
        .filter_map(|place| place.canonicalize().ok());
    places
        .filter(|place| !own_data.starts_with(place) && *place != own_data.join("share") && !is_in_workspace(place))
        .collect()
}
