//! A release's packages: the program's archive, the VS Code extension and the Neovim plugin.

mod check;
mod files;
mod licences;
mod model;

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use crate::steps::{Steps, execute, output};
use crate::tools::Package;
use crate::{build_binaries, built, cargo, command, repository, target, vscode};

const ACTIONLINT: Package = Package::new("actionlint", "1.7.12");
const VERSION: &str = env!("CARGO_PKG_VERSION");
const THIRD_PARTY: &str = "THIRD-PARTY-LICENSES.txt";
const SUMS: &str = "SHA256SUMS";

/// Each shell, and the name under which it looks for completions.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "emendo.bash"),
    ("elvish", "emendo.elv"),
    ("fish", "emendo.fish"),
    ("powershell", "_emendo.ps1"),
    ("zsh", "_emendo"),
];

pub struct Options {
    check: bool,
    /// By default a release build is made.
    program: Option<PathBuf>,
}

impl Options {
    pub fn read(arguments: &[String]) -> Option<Options> {
        let (flags, programs): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| argument.starts_with('-'));
        let program = programs.first().map(path::absolute).transpose().ok()?;
        (flags.iter().all(|flag| *flag == "--check") && programs.len() <= 1)
            .then_some(Options { check: !flags.is_empty(), program })
    }
}

struct Packages {
    archive: PathBuf,
    vsix: PathBuf,
    plugin: PathBuf,
}

impl Packages {
    fn in_folder(folder: &Path) -> Packages {
        let (name, ending) = (release_name(), if cfg!(windows) { "zip" } else { "tar.gz" });
        Packages {
            archive: folder.join(format!("{name}.{ending}")),
            vsix: folder.join(format!("{name}.vsix")),
            plugin: folder.join(format!("emendo-{VERSION}-nvim.tar.gz")),
        }
    }
}

fn release_name() -> String {
    format!("emendo-{VERSION}-{}-{}", env::consts::OS, env::consts::ARCH)
}

pub fn run(steps: &mut Steps, Options { check, program }: Options) -> Option<()> {
    if program.is_none() {
        steps.run("release build", &mut cargo("build --release --locked --package emendo --bin emendo"))?;
    }
    let folder = target().join("dist");
    let packages = pack(steps, &program.unwrap_or_else(|| built("release", "emendo")), &folder)?;
    if check {
        steps.run("build the scripted model", &mut cargo("build --locked --package scripted-model"))?;
        check::all(steps, &packages)?;
    }
    eprintln!("\nThe packages are in {}.", folder.display());
    Some(())
}

/// With the debug build.
pub fn test(steps: &mut Steps) -> Option<()> {
    if steps.attempt("install actionlint", || ACTIONLINT.install()).is_some() {
        steps.run("actionlint", &mut command(ACTIONLINT.program(), ".github/workflows/release.yml", ""));
    }
    // On a machine with no Node.js, the editor brings it.
    vscode::install_editor(steps)?;
    let [(_, program), _] = build_binaries(steps)?;
    let packages = pack(steps, &program, &target().join("dist-debug"))?;
    check::all(steps, &packages)
}

/// Replaces `folder`.
fn pack(steps: &mut Steps, program: &Path, folder: &Path) -> Option<Packages> {
    let stage = steps.attempt("check the program's version", || Stage::new(program))?;
    steps.run("npm ci", &mut vscode::npm("ci --no-audit --no-fund"))?;
    steps.attempt("gather the licences", || {
        files::write(&stage.path(THIRD_PARTY), licences::of_program()?)?;
        files::write(&stage.path("extension-licences"), licences::of_extension()?)
    })?;
    let packages = Packages::in_folder(folder);
    steps.attempt("pack", || {
        files::empty(folder)?;
        // Both spend their time compressing the program.
        thread::scope(|scope| {
            let archive = scope.spawn(|| stage.pack_program(&packages.archive));
            stage.pack_extension(&packages.vsix).and(archive.join().expect("packing that does not panic"))
        })?;
        stage.pack_plugin(&packages.plugin)?;
        let sums = [&packages.archive, &packages.vsix, &packages.plugin].map(|path| files::sum_line(path));
        files::write(&folder.join(SUMS), sums.into_iter().collect::<Result<String, _>>()?)
    })?;
    Some(packages)
}

/// A temporary folder, in which the packages are laid out.
struct Stage {
    folder: tempfile::TempDir,
    program: PathBuf,
}

impl Stage {
    fn new(program: &Path) -> Result<Stage, String> {
        let stage = Stage { folder: files::temporary()?, program: program.into() };
        match output(stage.emendo().arg("--version"))?.trim() {
            said if said == format!("emendo {VERSION}") => Ok(stage),
            said => Err(format!("{} says {said:?}, but this checkout is emendo {VERSION}", program.display())),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// In English, whatever the settings and language of the user.
    fn emendo(&self) -> Command {
        check::in_empty_home(&self.program, &self.path("home"))
    }

    fn pack_program(&self, archive: &Path) -> Result<(), String> {
        let root = self.path(&release_name());
        files::copy(&self.program, &root.join(format!("emendo{}", env::consts::EXE_SUFFIX)))?;
        files::copy(&repository().join("LICENSE"), &root.join("LICENSE"))?;
        files::copy(&self.path(THIRD_PARTY), &root.join(THIRD_PARTY))?;
        for (shell, name) in COMPLETIONS {
            files::write(&root.join("completions").join(name), output(self.emendo().args(["completions", shell]))?)?;
        }
        files::archive(&root, archive)
    }

    fn pack_extension(&self, vsix: &Path) -> Result<(), String> {
        let licences = self.path("extension-licences");
        let variables = [("EMENDO_BIN", &*self.program), ("EMENDO_VSIX", vsix), ("EMENDO_LICENSES", &licences)];
        execute(vscode::npm("run package").envs(variables))
    }

    /// From the program, so that the two cannot differ.
    fn pack_plugin(&self, archive: &Path) -> Result<(), String> {
        let root = self.path("emendo");
        output(self.emendo().args(["setup", "nvim", "--dir"]).arg(&root))?;
        files::copy(&repository().join("LICENSE"), &root.join("LICENSE"))?;
        files::archive(&root, archive)
    }
}
