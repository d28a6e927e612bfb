//! Which shell runs a command line, and in what environment.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use tokio::process::Command;

/// Nobody is there to page, type a password or close an editor.
const UNATTENDED: [(&str, &str); 10] = [
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
    ("PAGER", if cfg!(windows) { "" } else { "cat" }),
    ("GIT_PAGER", "cat"),
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];

const POWERSHELL_SETUP: &str = "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); \
                                $ProgressPreference = 'SilentlyContinue'";
/// Left alone, PowerShell turns every failing status into 1.
const POWERSHELL_EXIT: &str = "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }";

static SHELL: LazyLock<(&str, PathBuf)> = LazyLock::new(|| {
    let (preferred, always_there) = if cfg!(windows) { ("pwsh", "powershell") } else { ("bash", "sh") };
    let found = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(preferred).with_extension(env::consts::EXE_EXTENSION))
        .find(|program| program.is_absolute() && program.is_file());
    found.map_or((always_there, always_there.into()), |program| (preferred, program))
});

/// `bash` or `sh`; on Windows, `pwsh` (PowerShell 7) or `powershell` (5.1, which has no `&&`).
pub fn shell_name() -> &'static str {
    SHELL.0
}

pub fn command(line: &str) -> Command {
    let mut command = Command::new(&SHELL.1);
    command.envs(UNATTENDED);
    if cfg!(windows) {
        command.args(["-NoLogo", "-NoProfile", "-NonInteractive", "-Command"]);
        command.arg(format!("{POWERSHELL_SETUP}; {line}\n{POWERSHELL_EXIT}"));
        command.env("PYTHONIOENCODING", "utf-8");
    } else {
        command.args(["-c", "--", line]);
    }
    command
}

pub fn is_powershell() -> bool {
    cfg!(windows)
}
