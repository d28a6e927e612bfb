//! Which editors are installed, and whether each has Emendo.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use emendo_config::Environment;
use emendo_local::find_program;
use emendo_locale::tr;
use emendo_release::{Extension, VERSION};
use serde_json::Value;
use tokio::process::Command;
use tokio::time::timeout;

use crate::Finding;

const EXTENSION: &str = "emendo.emendo";
const NEOVIM_TIMEOUT: Duration = Duration::from_secs(10);

/// Name, command, and folder under the home folder.
const VS_CODE_KIN: [(&str, &str, &str); 7] = [
    ("VS Code", "code", ".vscode"),
    ("VS Code Insiders", "code-insiders", ".vscode-insiders"),
    ("VS Code Server", "code", ".vscode-server"),
    ("VSCodium", "codium", ".vscode-oss"),
    ("Cursor", "cursor", ".cursor"),
    ("Windsurf", "windsurf", ".windsurf"),
    ("code-server", "code-server", ".local/share/code-server"),
];

pub(crate) async fn check(environment: &Environment) -> Vec<Finding> {
    let mut findings = vs_code(environment);
    if let Some(program) = find_program(environment, "nvim") {
        findings.push(neovim(&program, environment).await);
    }
    if findings.is_empty() {
        let remedy = tr!(
            "Install VS Code or Neovim 0.11, or use `emendo` in the terminal.",
            "请安装 VS Code 或 Neovim 0.11，或在终端中使用 `emendo`。"
        );
        findings.push(Finding::warning(
            tr!("Editors", "编辑器"),
            tr!("Neither VS Code nor Neovim was found.", "未找到 VS Code 或 Neovim。"),
            remedy,
        ));
    }
    findings.push(match find_program(environment, "emendo") {
        Some(path) => Finding::ok("PATH", tr!("Editors will start {}.", "编辑器将启动 {}。", path.display())),
        None => Finding::warning(
            "PATH",
            tr!("`emendo` is not on the PATH, where editors look for it.", "编辑器会在 PATH 中查找 `emendo`，但它不在其中。"),
            tr!("Add its folder to the PATH, or set emendo.serverPath in VS Code and vim.g.emendo.cmd in Neovim.", "请把它所在的文件夹加入 PATH，或在 VS Code 中设置 emendo.serverPath、在 Neovim 中设置 vim.g.emendo.cmd。"),
        ),
    });
    findings
}

/// Reads their folders, since running some of these commands opens a window.
fn vs_code(environment: &Environment) -> Vec<Finding> {
    let home =
        PathBuf::from(environment.get_os(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).unwrap_or_default());
    let present = VS_CODE_KIN.into_iter().filter_map(|(name, command, folder)| {
        let extensions = home.join(folder).join("extensions");
        extensions.is_dir().then(|| match installed_version(&extensions) {
            Some(version) if version != VERSION => Finding::warning(
                name,
                tr!(
                    "The extension is version {version}, but this program is {VERSION}.",
                    "扩展的版本是 {version}，而本程序的版本是 {VERSION}。"
                ),
                tr!(
                    "Update the older of the two, since they share a database.",
                    "两者共用一个数据库，请更新较旧的一个。"
                ),
            ),
            Some(version) => Finding::ok(
                name,
                tr!("The extension {EXTENSION} {version} is installed.", "已安装扩展 {EXTENSION} {version}。"),
            ),
            None => Finding::warning(
                name,
                tr!("The extension {EXTENSION} is not installed.", "未安装扩展 {EXTENSION}。"),
                tr!(
                    "Run `{command} --install-extension` on Emendo's .vsix file, which `cargo xtask dist` builds.",
                    "请对 Emendo 的 .vsix 文件运行 `{command} --install-extension`。该文件可用 `cargo xtask dist` 构建。"
                ),
            ),
        })
    });
    present.collect()
}

/// From the editor's own list, as the folder of a removed extension lingers.
fn installed_version(extensions: &Path) -> Option<String> {
    let list: Vec<Value> = serde_json::from_slice(&fs::read(extensions.join("extensions.json")).ok()?).ok()?;
    let is_ours =
        |entry: &&Value| entry["identifier"]["id"].as_str().is_some_and(|id| id.eq_ignore_ascii_case(EXTENSION));
    list.iter().find(is_ours)?["version"].as_str().map(String::from)
}

/// Starts Neovim with the user's own settings, since those decide where plugins are.
async fn neovim(program: &Path, environment: &Environment) -> Finding {
    const AREA: &str = "Neovim";
    const ASK: &str = "lua io.stdout:write(vim.fn.has('nvim-0.11') == 0 and '<old>' \
                       or pcall(require, 'emendo') and '<ready>' .. require('emendo.version') .. '\\n' or '<missing>')";
    let mut command = Command::new(program);
    command.args(["--headless", "-n", "-i", "NONE", "-c", ASK, "-c", "qall!"]).env_clear().envs(environment.iter());
    let output = timeout(NEOVIM_TIMEOUT, command.stdin(Stdio::null()).kill_on_drop(true).output()).await;
    let stdout = output.ok().and_then(Result::ok).map(|output| output.stdout).unwrap_or_default();
    let stdout = String::from_utf8_lossy(&stdout);
    let said = |word| stdout.contains(word);
    if let Some((_, rest)) = stdout.split_once("<ready>") {
        match Extension::Nvim(rest.lines().next().unwrap_or_default().into()).mismatch() {
            Some((versions, remedy)) => Finding::warning(AREA, versions, remedy),
            None => Finding::ok(AREA, tr!("The plugin is installed.", "已安装插件。")),
        }
    } else if said("<missing>") {
        let remedy = tr!(
            "Run `emendo setup nvim`, or install it with your plugin manager.",
            "请运行 `emendo setup nvim`，或用插件管理器安装。"
        );
        Finding::warning(AREA, tr!("The plugin is not installed.", "未安装插件。"), remedy)
    } else if said("<old>") {
        Finding::warning(
            AREA,
            tr!("{} is too old.", "{} 版本太旧。", program.display()),
            tr!("Install Neovim 0.11 or later.", "请安装 Neovim 0.11 或更高版本。"),
        )
    } else {
        Finding::warning(
            AREA,
            tr!("{} did not answer.", "{} 没有响应。", program.display()),
            tr!("Run `:checkhealth emendo` in Neovim.", "请在 Neovim 中运行 `:checkhealth emendo`。"),
        )
    }
}
