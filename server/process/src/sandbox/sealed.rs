//! The sandbox of programs that parse a file which nobody has vouched for. They cannot read the user's other files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use super::{read_only_sandbox, unenforceable};

const VARIABLES: [&str; 6] = ["PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "TESSDATA_PREFIX"];
const INSTALLED: &str = "lib lib64 libexec share etc fonts presets Frameworks Resources Info.plist";

/// Runs `program` with no network. It writes only in `scratch`, and beside that reads only `input` and what is
/// installed. It can be enforced wherever [`super::Confinement::ReadOnly`] can.
pub fn sealed(program: &Path, input: &Path, scratch: &Path) -> io::Result<Command> {
    read_only_sandbox().map_err(unenforceable)?;
    let (mut readable, scratch) = (installation(program), scratch.canonicalize()?);
    readable.push(input.canonicalize()?);
    let mut command: Command = cfg_select! {
        target_os = "linux" => super::landlock::sealed(program, &readable, &scratch)?,
        target_os = "macos" => super::seatbelt::sealed(program, &readable, &scratch),
        _ => Command::new(program),
    };
    command.env_clear().envs(VARIABLES.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
    command.env("HOME", &scratch).env("TMPDIR", &scratch).current_dir(scratch);
    Ok(command)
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
    let named = ["LD_LIBRARY_PATH", "TESSDATA_PREFIX"].into_iter().filter_map(env::var_os);
    let named = named.flat_map(|folders| env::split_paths(&folders).collect::<Vec<_>>());
    // A program in ~/bin or ~/.local/bin does not own what is above it.
    let own_data = home.join(".local");
    let places = beside
        .into_iter()
        .chain(named)
        .filter(|place| place.is_absolute())
        .filter_map(|place| place.canonicalize().ok());
    places
        .filter(|place| {
            !own_data.starts_with(place) && *place != own_data.join("share") && !crate::programs::is_in_workspace(place)
        })
        .collect()
}
