//! The Neovim plugin's lints, tests and benchmark.

use std::process::Command;
use std::{env, thread};

use crate::steps::{Steps, execute};
use crate::tools::Package;
use crate::{RUFF, TY, build_binaries, command};

const NEOVIMS: [Package; 2] = [Package::new("nvim", "0.11.7"), Package::new("nvim", "0.12.2")];
const STYLUA: Package = Package::new("stylua", "2.5.2");
const SELENE: Package = Package::new("selene", "0.29.0");
const LUA_LANGUAGE_SERVER: Package = Package::new("lua-language-server", "3.17.1");
const TMUX: Package = Package::new("tmux", "3.6a");

pub fn test(steps: &mut Steps) -> Option<()> {
    // Windows has no tmux, and skips the tests in a terminal.
    let helpers = [LUA_LANGUAGE_SERVER, TY, RUFF, TMUX];
    let helpers = &helpers[..helpers.len() - usize::from(cfg!(windows))];
    let packages = [&[STYLUA, SELENE][..], &NEOVIMS, helpers].concat();
    steps.attempt("install Neovim and the Lua tools", || packages.iter().try_for_each(Package::install))?;
    steps.run("stylua", &mut tool(STYLUA, "--check ."));
    steps.run("selene", &mut tool(SELENE, "."));
    steps.run(
        "lua-language-server",
        tool(LUA_LANGUAGE_SERVER, "--check=. --checklevel=Warning")
            .env("VIMRUNTIME", NEOVIMS[0].files().join("share/nvim/runtime")),
    );
    // Both at once, since each spends much of its time waiting.
    let mut runs = in_each_neovim(steps, "tests/run.lua", helpers)?;
    steps.attempt("Neovim tests", || {
        thread::scope(|scope| {
            let threads = runs.each_mut().map(|run| scope.spawn(|| execute(run)));
            threads.into_iter().try_for_each(|thread| thread.join().expect("a run that does not panic"))
        })
    })
}

/// The command that runs the tests whose names hold `words`, in the oldest Neovim.
pub fn tests_named(steps: &mut Steps, words: &str) -> Option<Command> {
    steps.attempt("install Neovim", || NEOVIMS[0].install())?;
    let mut run = tool(NEOVIMS[0], "--clean --headless -l tests/run.lua");
    run.arg(words);
    Some(run)
}

pub fn bench(steps: &mut Steps) -> Option<()> {
    steps.attempt("install Neovim and tmux", || NEOVIMS.iter().chain([&TMUX]).try_for_each(Package::install))?;
    for (neovim, mut run) in NEOVIMS.iter().zip(in_each_neovim(steps, "tests/bench.lua", &[TMUX])?) {
        steps.run(&format!("Neovim {} benchmark", neovim.version), &mut run);
    }
    Some(())
}

/// The commands that run `script`, with the server built and `helpers` on their `PATH`.
fn in_each_neovim(steps: &mut Steps, script: &str, helpers: &[Package]) -> Option<[Command; 2]> {
    let binaries = build_binaries(steps)?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = helpers.iter().map(|helper| helper.files().join("bin")).chain(env::split_paths(&inherited));
    let path = env::join_paths(folders).expect("folders that PATH can hold");
    Some(NEOVIMS.map(|neovim| {
        let mut run = tool(neovim, "--clean --headless -l");
        run.arg(script).envs(binaries.clone()).env("PATH", &path);
        run
    }))
}

fn tool(package: Package, arguments: &str) -> Command {
    let mut tool = command(package.program(), arguments, "editors/nvim");
    // With no state folder yet, Neovim would leave its log among the sources.
    tool.env("NVIM_LOG_FILE", crate::target().join("nvim.log"));
    tool
}
