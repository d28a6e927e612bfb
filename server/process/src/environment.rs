//! Describes the system and the toolchains on it.

use std::env::consts;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::Duration;

use futures::future::{join, join_all};
use tokio::time::timeout;

use crate::group::Group;
use crate::recording::Recording;
use crate::{Confinement, LINGER, programs, read_only_sandbox, shell};

const PATIENCE: Duration = Duration::from_secs(4);

const KINDS: [(&str, &str); 3] = [
    ("Languages", "python3 python node deno bun rustc go java dotnet gcc clang ruby php perl lua swift zig pwsh"),
    (
        "Package managers",
        "npm pnpm yarn pip uv poetry conda micromamba cargo mvn gradle gem composer brew apt dnf pacman apk winget",
    ),
    ("Tools", "git make cmake ninja docker rg jq curl"),
];

/// Some launchers download a toolchain when they are asked for its version.
const OFFLINE: [(&str, &str); 4] = [
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("GOTOOLCHAIN", "local"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
];

/// Of what a program prints only the version number is kept, so no path or name gets through.
pub async fn describe_environment(hidden_variables: &[String]) -> String {
    let confinement = if read_only_sandbox().is_ok() { Confinement::ReadOnly } else { Confinement::None };
    let survey = &Survey { hidden_variables, confinement, path: programs::trusted_path() };
    let kinds = KINDS.map(|(kind, names)| async move {
        let found = join_all(names.split(' ').map(|name| survey.describe(name))).await;
        let found: Vec<String> = found.into_iter().flatten().collect();
        format!("{kind}: {}\n", if found.is_empty() { "none found".into() } else { found.join(", ") })
    });
    let (system, kinds) = join(survey.system(), join_all(kinds)).await;
    format!("System: {system}, {}\nShell: {}\n{}", consts::ARCH, shell::shell_name(), kinds.concat())
}

struct Survey<'a> {
    hidden_variables: &'a [String],
    confinement: Confinement,
    path: OsString,
}

impl Survey<'_> {
    async fn system(&self) -> String {
        let release = match consts::OS {
            "windows" => self.version_of("cmd", "/d /c ver").await,
            "macos" => self.version_of("sw_vers", "-productVersion").await,
            _ => fs::read_to_string("/etc/os-release").ok().and_then(|text| {
                Some(text.lines().find_map(|line| line.strip_prefix("PRETTY_NAME="))?.trim_matches('"').to_owned())
            }),
        };
        release.map_or(consts::OS.into(), |release| format!("{} ({release})", consts::OS))
    }

    async fn describe(&self, name: &str) -> Option<String> {
        let arguments = match name {
            "go" | "zig" => "version",
            "java" => "-version",
            "lua" => "-v",
            _ => "--version",
        };
        let version = self.version(&programs::find(name)?, arguments).await;
        Some(version.map_or(name.into(), |version| format!("{name} {version}")))
    }

    async fn version_of(&self, name: &str, arguments: &str) -> Option<String> {
        self.version(&programs::find(name)?, arguments).await
    }

    async fn version(&self, program: &Path, arguments: &str) -> Option<String> {
        // Launchers obey files in the current folder, and look for their interpreter on `PATH`.
        let mut command = shell::unattended(program, program.parent()?, self.hidden_variables);
        command.args(arguments.split(' ')).envs(OFFLINE).env("PATH", &self.path);
        let (recording, pipe) = Recording::start(None).ok()?;
        let mut group = Group::spawn(command, &self.confinement, pipe).ok()?;
        let ending = timeout(PATIENCE, group.exit()).await.ok()?.ok()?;
        recording.closed_within(LINGER).await;
        version_in(&recording.text()).filter(|_| ending == crate::Ending::Exited(0)).map(str::to_owned)
    }
}

fn version_in(text: &str) -> Option<&str> {
    // Java repeats the value of a variable there.
    let lines = text.lines().filter(|line| !line.contains("Picked up "));
    let numbers = lines.flat_map(|line| line.split(|character: char| !character.is_ascii_digit() && character != '.'));
    numbers.map(|number| number.trim_matches('.')).find(|number| number.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::version_in;

    #[test]
    fn only_the_version_is_kept() {
        for (text, version) in [
            ("pip 23.2.1 from /home/li/lib/python3.11/site-packages/pip", Some("23.2.1")),
            ("\nThis is perl 5, version 36, subversion 0 (v5.36.0) built for x86_64", Some("5.36.0")),
            ("go version go1.24.2 linux/amd64", Some("1.24.2")),
            ("Picked up _JAVA_OPTIONS: -Dproxy=10.0.0.1\nopenjdk version \"17.0.15\"", Some("17.0.15")),
            ("Not installed. See the manual.", None),
        ] {
            assert_eq!(version_in(text), version);
        }
    }
}
