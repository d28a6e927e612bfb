//! `cargo xtask test [PART]` installs what the tests need, and runs them.
//! `cargo xtask dist` builds a release's packages.

mod addons;
mod dist;
mod documents;
mod editors;
mod nvim;
mod steps;
mod tools;
mod voice;
mod vscode;

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::steps::Steps;
use crate::tools::Package;

const RUFF: Package = Package::new("ruff", "0.16.9");
const TY: Package = Package::new("ty", "0.0.28");
const POWERSHELL: Package = Package::new("powershell", "7.6.6");
const BUBBLEWRAP: Package = Package::new("bubblewrap", "0.11.1");
/// A standard library fits one compiler exactly, so these come with their own.
const CROSS_RUST: Package =
    Package::new("rust", "1.96.0").with(&["rust-std-x86_64-pc-windows-msvc", "rust-std-aarch64-apple-darwin"]);

/// A part returns `None` when a step that the rest of it depends on has failed.
type Part = fn(&mut Steps) -> Option<()>;

const PARTS: [(&str, Part); 10] = [
    ("rust", rust),
    ("cross", cross),
    ("model", model),
    ("python", python),
    ("nvim", nvim::test),
    ("vscode", vscode::test),
    ("dist", dist::test),
    ("editors", editors::test),
    ("documents", documents::test),
    ("voice", voice::test),
];

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let mut steps = Steps::default();
    let parts: Vec<_> = match arguments.as_slice() {
        [task, rest @ ..]
            if task == "dist"
                && let Some(options) = dist::Options::read(rest) =>
        {
            dist::run(&mut steps, options);
            return steps.report();
        }
        [task] if task == "test" => PARTS.to_vec(),
        [task, part] if task == "test" => PARTS.into_iter().filter(|(name, _)| name == part).collect(),
        [task, part] if task == "bench" && part == "nvim" => vec![("nvim", nvim::bench as Part)],
        _ => Vec::new(),
    };
    if parts.is_empty() {
        eprintln!("Usage: cargo xtask test [{}]\n       cargo xtask bench nvim", PARTS.map(|(name, _)| name).join("|"));
        eprintln!("       cargo xtask dist [--check] [PROGRAM]");
        return ExitCode::from(2);
    }
    for (_, part) in parts {
        part(&mut steps);
    }
    steps.report()
}

fn rust(steps: &mut Steps) -> Option<()> {
    steps.run("rustfmt", &mut cargo("fmt --all --check"));
    steps.run("clippy", &mut cargo("clippy --workspace --all-targets -- -D warnings"));
    steps.attempt("install PowerShell", || POWERSHELL.install());
    if cfg!(target_os = "linux") {
        steps.attempt("install bubblewrap", || BUBBLEWRAP.install());
    }
    let path = addons::install(steps, tools::path_with(&BUBBLEWRAP.prefix().join("bin")));
    steps.run("Rust tests", cargo("test --workspace --no-fail-fast").env("PATH", path))
}

/// Compiles and lints for Windows and macOS. Nothing is linked, so the C code of dependencies is skipped.
fn cross(steps: &mut Steps) -> Option<()> {
    if cfg!(windows) {
        eprintln!("\nThe check for other systems runs on Linux and macOS.");
        return Some(());
    }
    steps.attempt("install Rust for Windows and macOS", || CROSS_RUST.install())?;
    let programs = CROSS_RUST.prefix().join("bin");
    let mut clippy = command(programs.join("cargo"), "clippy --workspace --all-targets --keep-going", "");
    clippy.env("PATH", tools::path_from(&programs)).env("RUSTC", programs.join("rustc")).env_remove("CARGO");
    clippy.arg("--target-dir").arg(target().join("cross"));
    for target in CROSS_RUST.companions.iter().filter_map(|name| name.strip_prefix("rust-std-")) {
        let archiver = Path::new(env!("CARGO_MANIFEST_DIR")).join("empty-archiver.sh");
        clippy.args(["--target", target]).env(format!("CC_{target}"), "true").env(format!("AR_{target}"), archiver);
    }
    clippy.env("CC_MASM_ASM", "true");
    steps.run("clippy for Windows and macOS", clippy.args(["--", "-D", "warnings"]))
}

fn model(steps: &mut Steps) -> Option<()> {
    steps.run("real model", &mut cargo("test --workspace --test real_model --test minilm"))
}

/// The benchmark of small models.
fn python(steps: &mut Steps) -> Option<()> {
    steps.attempt("install the Python tools", || [RUFF, TY].iter().try_for_each(Package::install))?;
    let tool = |package: Package, arguments| command(package.program(), arguments, "tests/small-tasks");
    steps.run("ruff format", &mut tool(RUFF, "format --check --no-cache --line-length 120 --target-version py311"));
    steps.run("ruff", &mut tool(RUFF, "check --no-cache --line-length 120 --target-version py311"));
    steps.run("ty", &mut tool(TY, "check --python-version 3.11 --error-on-warning"))
}

/// Builds the programs that the editors' tests run, and returns the variables that name them.
fn build_binaries(steps: &mut Steps) -> Option<[(&'static str, PathBuf); 2]> {
    // With `--tests`, features resolve as in `cargo test`, so nothing is compiled twice.
    // Windows could not replace xtask while it runs.
    steps.run("build", &mut cargo("build --workspace --exclude xtask --bins --tests"))?;
    Some([("EMENDO_BIN", built("debug", "emendo")), ("SCRIPTED_MODEL_BIN", built("debug", "scripted-model"))])
}

fn built(profile: &str, program: &str) -> PathBuf {
    target().join(profile).join(program).with_extension(env::consts::EXE_EXTENSION)
}

fn target() -> PathBuf {
    let xtask = env::current_exe().expect("the path of this program");
    xtask.ancestors().nth(2).expect("xtask is in target/debug").into()
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in tests/xtask")
}

fn cargo(arguments: &str) -> Command {
    command(env!("CARGO"), arguments, "")
}

/// `arguments` are split at spaces, and `folder` is relative to the repository.
fn command(program: impl AsRef<OsStr>, arguments: &str, folder: &str) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments.split_whitespace())
        .current_dir(repository().join(folder))
        .env(tools::CACHE_VARIABLE, tools::cache());
    // `cargo run` sets these for xtask itself. Build scripts that watch them would run again, and all above rebuild.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}
