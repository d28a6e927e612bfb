//! Questions to git that change nothing and start none of a repository's own programs.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const SETTINGS: [&str; 7] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    // `git diff` rewrites the index even without optional locks.
    "diff.autoRefreshIndex=false",
    // A submodule has a configuration of its own.
    "diff.ignoreSubmodules=dirty",
    "log.showSignature=false",
    "gpg.program=",
    "gc.auto=0",
];

/// How the names of the variables that git gets begin. No API key is among them.
const NEEDED_VARIABLES: &str =
    "GIT_ PATH HOME XDG_ TMP TEMP LD_ DYLD_ DEVELOPER_DIR SUDO_UID SYSTEMROOT USERPROFILE PROGRAMDATA";

/// Settings that name a program to run on a file's content.
const DRIVERS: &str = r"^(filter\..*\.(clean|smudge|process|required)|diff\.(external|.*\.(command|textconv)))$";
/// Queries that never run one, and so are spared a look at the settings.
const WITHOUT_DRIVERS: [&[&str]; 4] = [&["rev-parse"], &["rev-list"], &["ls-tree"], &["cat-file", "blob"]];

/// Runs a query in the repository that holds `folder`, and blocks until its output is there.
/// `args` start with the subcommand. `None` if git is missing or fails.
pub fn git(folder: &Path, args: &[impl AsRef<OsStr>]) -> Option<Vec<u8>> {
    let (subcommand, rest) = args.split_first()?;
    let program = crate::programs::find("git")?;
    let mut query = command(&program, folder);
    let words: Vec<_> = args.iter().map_while(|arg| arg.as_ref().to_str()).collect();
    if !WITHOUT_DRIVERS.iter().any(|start| words.starts_with(start)) {
        let drivers = output(command(&program, folder).args(["config", "-z", "--name-only", "--get-regexp", DRIVERS]));
        let drivers = String::from_utf8(drivers.unwrap_or_default()).ok()?;
        for driver in drivers.split_terminator('\0') {
            // Unlike `-c`, this takes a name that holds `=`.
            query.arg(format!("--config-env={driver}=EMENDO_NOTHING")).env("EMENDO_NOTHING", "");
        }
    }
    query.arg(subcommand);
    if matches!(words[..], ["diff" | "log" | "show", ..]) {
        query.args(["--no-ext-diff", "--no-textconv"]);
    }
    output(query.args(rest))
}

/// The contents of many blobs, by their full ids, for two runs of git. One that is missing or too large is left out.
pub fn git_blobs(folder: &Path, ids: &[&str], most_bytes: usize) -> Option<HashMap<String, Vec<u8>>> {
    fn blob(header: &str) -> Option<(&str, usize)> {
        let (id, size) = header.split_once(" blob ")?;
        Some((id, size.parse().ok()?))
    }
    let program = crate::programs::find("git")?;
    let ask = |option: &str, ids: &[&str]| match ids {
        [] => Some(Vec::new()),
        _ => fed(command(&program, folder).args(["cat-file", option, "--buffer"]), &(ids.join("\n") + "\n")),
    };
    let headers = String::from_utf8(ask("--batch-check", ids)?).ok()?;
    let small: Vec<&str> = headers.lines().filter_map(blob).filter(|it| it.1 <= most_bytes).map(|it| it.0).collect();
    let (output, mut blobs) = (ask("--batch", &small)?, HashMap::new());
    let mut rest = &output[..];
    while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
        let (id, size) = blob(str::from_utf8(&rest[..end]).ok()?)?;
        blobs.insert(id.to_owned(), rest.get(end + 1..end + 1 + size)?.to_vec());
        // A line feed follows the content.
        rest = rest.get(end + size + 2..)?;
    }
    Some(blobs)
}

fn command(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    let is_needed = |name: &str| NEEDED_VARIABLES.split(' ').any(|start| name.to_ascii_uppercase().starts_with(start));
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_needed)));
    command.arg("-C").arg(folder).args(["--no-pager", "--no-optional-locks"]);
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    // A partial clone would fetch what it lacks.
    command.env("GIT_ALLOW_PROTOCOL", "none").env("GIT_NO_LAZY_FETCH", "1");
    // Set when the editor was started by git, perhaps for another repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_CONFIG"] {
        command.env_remove(name);
    }
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, crate::CREATE_NO_WINDOW);
    command
}

fn output(command: &mut Command) -> Option<Vec<u8>> {
    let output = command.stdin(Stdio::null()).stderr(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}

fn fed(command: &mut Command, input: &str) -> Option<Vec<u8>> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let stdin = child.stdin.take();
    // Git reads no further while its output waits.
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output().ok()
    })?;
    output.status.success().then_some(output.stdout)
}
