//! Does the main job from each package, outside the checkout and with an empty home.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::model::Model;
use super::{COMPLETIONS, Packages, THIRD_PARTY, files, release_name};
use crate::steps::{Steps, output};
use crate::{built, nvim, tools, vscode};

const BEFORE: &str = "def area(w, h):\n    return w + h\n";
const AFTER: &str = "def area(w, h):\n    return w * h\n";

pub fn all(steps: &mut Steps, packages: &Packages) -> Option<()> {
    let (scratch, program) = steps.attempt("unpack the archive", || unpack(&packages.archive))?;
    steps.attempt("main job from the archive", || in_terminal(&program, scratch.path()));
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        eprintln!("\nThe editors' packages are tried only on Linux for x86-64.");
        return Some(());
    }
    let model = ("SCRIPTED_MODEL_BIN", built("debug", "scripted-model"));
    let mut neovim = nvim::tests_named(steps, "the release's archive")?;
    neovim.env("PATH", tools::path_from(program.parent()?)).env("HOME", scratch.path().join("neovim"));
    neovim.envs([model.clone(), ("EMENDO_BIN", program), ("EMENDO_NVIM_ARCHIVE", packages.plugin.clone())]);
    steps.run("main job in Neovim", &mut neovim);

    let editor = vscode::install_editor(steps)?;
    let variables = [model, ("EMENDO_VSIX", packages.vsix.clone())];
    steps.run("main job in VS Code", vscode::npm("run test:package").envs(editor).envs(variables))
}

/// With none of the user's settings, keys or language.
pub fn in_empty_home(program: &Path, home: &Path) -> Command {
    let needed = ["PATH", "PATHEXT", "SystemRoot", "ComSpec", "TMP"].into_iter();
    let mut command = Command::new(program);
    command.env_clear().envs(needed.filter_map(|name| Some((name, env::var_os(name)?))));
    command
        .envs(["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"].map(|name| (name, home)))
        .env("LANG", "en_US.UTF-8");
    command
}

/// Into a temporary folder. Gives the path of the program too.
fn unpack(archive: &Path) -> Result<(tempfile::TempDir, PathBuf), String> {
    let scratch = files::temporary()?;
    files::unpack(archive, scratch.path())?;
    let root = scratch.path().join(release_name());
    expect_part(&files::read(&root.join("LICENSE"))?, "MIT License")?;
    expect_part(&files::read(&root.join(THIRD_PARTY))?, "\ntokio v")?;
    for (_, name) in COMPLETIONS {
        expect_part(&files::read(&root.join("completions").join(name))?, "undo")?;
    }
    Ok((scratch, root.join("emendo").with_extension(env::consts::EXE_EXTENSION)))
}

fn in_terminal(program: &Path, scratch: &Path) -> Result<(), String> {
    let replies = json!([
        [{"call": "read", "arguments": {"path": "area.py"}}],
        [{"when": "return w + h"}, {"text": "It adds the sides."}],
        // An edit by symbol needs the grammars and the queries that are embedded.
        [{"when": "Mend it"}, {"call": "edit", "arguments": {"path": "area.py", "symbol": "area", "new": AFTER}}],
    ]);
    let scripted = built("debug", "scripted-model");
    let model = Model::start(&scripted, &replies).map_err(files::about(&scripted))?;
    let (home, project) = (scratch.join("home"), scratch.join("my 项目"));
    let file = project.join("area.py");
    files::empty(&home)?;
    files::write(&file, BEFORE)?;
    let emendo = |arguments: &[&str]| {
        let mut emendo = in_empty_home(program, &home);
        emendo.env("EMENDO_MODEL", "compatible/scripted").env("EMENDO_BASE_URL", &model.url);
        output(emendo.args(arguments).current_dir(&project))
    };

    expect_part(&emendo(&["run", "--mode", "ask", "What is wrong?"])?, "It adds the sides.")?;
    emendo(&["run", "--continue", "Mend it"])?;
    expect_text(&file, AFTER)?;
    expect_part(&emendo(&["changes"])?, "return w * h")?;
    emendo(&["undo"])?;
    expect_text(&file, BEFORE)
}

fn expect_part(text: &str, part: &str) -> Result<(), String> {
    if text.contains(part) { Ok(()) } else { Err(format!("{part:?} is not in: {text:.500}")) }
}

fn expect_text(file: &Path, expected: &str) -> Result<(), String> {
    let text = files::read(file)?;
    if text == expected { Ok(()) } else { Err(format!("the file holds {text:?}, and not {expected:?}")) }
}
