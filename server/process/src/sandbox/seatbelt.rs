//! The sandboxes of macOS, as profiles for `sandbox-exec`. Of the rules that match, the last one decides.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

use super::route::Route;
use super::{Confinement, append};

/// No rule allows the network, or any service but the one that knows users' names.
const BASE: &str = r#"(version 1)
(deny default)
(allow file-read* process-exec process-fork sysctl-read ipc-posix-sem)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/tty") (subpath "/dev/fd"))
"#;

pub fn wrap(
    command: &Command,
    confinement: &Confinement,
    temporary: &Path,
    terminal: Option<&Path>,
) -> io::Result<Command> {
    let mut profile = Profile { text: BASE.into(), parameters: Vec::new() };
    profile.add("allow file-write*", "subpath", temporary);
    if let Some(terminal) = terminal {
        profile.add("allow file-write-data file-ioctl", "literal", terminal);
    }
    if let Confinement::Workspace { writable, protected, hidden } = confinement {
        for path in writable {
            profile.add("allow file-write*", "subpath", &Route::of(path)?.end);
        }
        let mut on_the_way = BTreeSet::new();
        for (paths, rule) in [(protected, "deny file-write*"), (hidden, "deny file-read-data file-write*")] {
            for path in paths {
                let Route { links, end } = Route::of(path)?;
                profile.add(rule, "subpath", &end);
                on_the_way.extend(links.iter().chain([&end]).flat_map(|path| path.ancestors()).map(Path::to_owned));
            }
        }
        // Rules go by path, so nothing on the way may be moved off or moved in.
        for path in on_the_way {
            profile.add("deny file-write-unlink file-write-create", "literal", &path);
        }
    }
    Ok(profile.around(command))
}

#[cfg(target_os = "macos")]
pub fn cut_off(command: &Command) -> Command {
    let text = r#"(version 1)
(allow default)
(deny network-outbound (remote ip "*:*"))
(deny network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(allow network-inbound (local ip "localhost:*"))
"#;
    Profile { text: text.into(), parameters: Vec::new() }.around(command)
}

/// LibreOffice needs the system's services even with no window, and a socket of its own in /tmp.
#[cfg(target_os = "macos")]
pub fn sealed(program: &Path, readable: &[std::path::PathBuf], scratch: &Path) -> Command {
    let text = r#"(version 1)
(allow default)
(deny network* appleevent-send lsopen signal file-write*)
(allow signal (target same-sandbox))
(deny file-read-data (subpath "/Users") (subpath "/Volumes"))
(allow file-write-data (literal "/dev/null"))
(allow network-bind network-inbound file-write* (regex #"^/private/tmp/OSL_PIPE_"))
"#;
    let mut profile = Profile { text: text.into(), parameters: Vec::new() };
    profile.add("allow file-read-data file-write*", "subpath", scratch);
    readable.iter().for_each(|path| profile.add("allow file-read-data", "subpath", path));
    profile.around(&Command::new(program))
}

struct Profile {
    text: String,
    parameters: Vec<OsString>,
}

impl Profile {
    fn around(self, command: &Command) -> Command {
        let mut wrapper = Command::new("/usr/bin/sandbox-exec");
        wrapper.arg("-p").arg(self.text).args(self.parameters).arg("--");
        wrapper.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
        append(&mut wrapper, command);
        wrapper
    }

    /// The path is a parameter, so nothing in it can be read as a rule.
    fn add(&mut self, rule: &str, filter: &str, path: &Path) {
        let name = format!("P{}", self.parameters.len());
        self.text += &format!("({rule} ({filter} (param \"{name}\")))\n");
        let mut definition = OsString::from(format!("-D{name}="));
        definition.push(path);
        self.parameters.push(definition);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn denials_come_last_and_paths_stay_out_of_the_profile() {
        let root = Path::new("/nowhere/\") (allow default) ;");
        let protected = vec![root.join(".vscode/tasks.json")];
        let confinement = Confinement::Workspace { writable: vec![root.into()], protected, hidden: vec![] };
        let wrapper = wrap(&Command::new("ls"), &confinement, Path::new("/private"), None).unwrap();
        let arguments: Vec<_> = wrapper.get_args().map(|argument| argument.to_str().unwrap()).collect();
        let profile = arguments[1];
        let place = |rule: &str, path: &Path| {
            let mut names = arguments.iter().filter_map(|word| word.strip_suffix(&format!("={}", path.display())));
            names.find_map(|name| profile.find(&format!("({rule} (param \"{}\")))", &name[2..]))).unwrap()
        };
        let allowed = place("allow file-write* (subpath", root);
        assert!(allowed < place("deny file-write* (subpath", &root.join(".vscode/tasks.json")));
        assert!(allowed < place("deny file-write-unlink file-write-create (literal", &root.join(".vscode")));
        assert!(!profile.contains("allow default") && arguments.ends_with(&["--", "ls"]));
    }
}
