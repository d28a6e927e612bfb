//! The VS Code extension's checks and tests.

use std::path::PathBuf;
use std::process::Command;

use crate::steps::Steps;
use crate::tools::{self, Package};
use crate::{build_binaries, command};

const CODE_SERVER: Package = Package::new("code-server", "4.114.0");

pub fn test(steps: &mut Steps) -> Option<()> {
    let editor = install_editor(steps)?;
    steps.run("npm ci", &mut npm("ci"))?;
    steps.run("extension checks", &mut npm("run check"));
    let binaries = build_binaries(steps)?;
    steps.run("VS Code tests", npm("test").envs(binaries).envs(editor))
}

/// Installs VS Code and a browser, and returns the variables that name them.
pub fn install_editor(steps: &mut Steps) -> Option<[(&'static str, PathBuf); 2]> {
    steps.attempt("install code-server", || CODE_SERVER.install())?;
    let chromium = steps.attempt("install Chromium", tools::chromium)?;
    Some([("CODE_SERVER_PREFIX", CODE_SERVER.prefix()), ("CHROMIUM", chromium)])
}

pub fn npm(arguments: &str) -> Command {
    let mut npm = command(if cfg!(windows) { "npm.cmd" } else { "npm" }, arguments, "editors/vscode");
    // code-server brings Node.js and npm, which serve on a machine that has none.
    npm.env("PATH", tools::path_with(&CODE_SERVER.prefix().join("bin")));
    npm
}
