//! An extension and a server that were not released together.

use std::cmp::Ordering;
use std::env;

use emendo_locale::tr;
use serde::Deserialize;

use crate::{VERSION, compare};

/// What one of Emendo's own extensions says of itself in `initialize`.
#[derive(Deserialize)]
#[serde(tag = "editor", content = "version", rename_all = "lowercase")]
pub enum Extension {
    Vscode(String),
    Nvim(String),
}

impl Extension {
    /// The two versions if they differ, and then the way out.
    pub fn mismatch(&self) -> Option<(String, String)> {
        let (Extension::Vscode(version) | Extension::Nvim(version)) = self;
        let program = env::current_exe().unwrap_or_else(|_| "emendo".into());
        let program = program.display();
        let remedy = match (self, compare(version)?) {
            (_, Ordering::Equal) => return None,
            (Extension::Vscode(_), Ordering::Less) => tr!(
                "Install the extension {VERSION}, or clear emendo.serverPath to use the program inside this one.",
                "请安装 {VERSION} 版的扩展，或清空 emendo.serverPath 以使用扩展自带的程序。"
            ),
            (Extension::Vscode(_), Ordering::Greater) => tr!(
                "Clear emendo.serverPath to use the program inside the extension, or update {program}.",
                "请清空 emendo.serverPath 以使用扩展自带的程序，或更新 {program}。"
            ),
            (Extension::Nvim(_), Ordering::Less) => tr!(
                "Update the plugin with `emendo setup nvim` or your plugin manager, and restart Neovim.",
                "请用 `emendo setup nvim` 或插件管理器更新插件，然后重启 Neovim。"
            ),
            (Extension::Nvim(_), Ordering::Greater) => {
                tr!("Update {program}, and run :Emendo restart.", "请更新 {program}，然后运行 :Emendo restart。")
            }
        };
        let versions = match self {
            Extension::Vscode(_) => tr!(
                "Emendo's extension is version {version}, but its program is {VERSION}.",
                "Emendo 扩展的版本是 {version}，而程序的版本是 {VERSION}。"
            ),
            Extension::Nvim(_) => tr!(
                "Emendo's plugin is version {version}, but its program is {VERSION}.",
                "Emendo 插件的版本是 {version}，而程序的版本是 {VERSION}。"
            ),
        };
        Some((versions, remedy))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn remedy(editor: &str, version: &str) -> Option<String> {
        let declared = json!({"mentions": [], "version": version, "editor": editor});
        Some(Extension::deserialize(declared).ok()?.mismatch()?.1)
    }

    #[test]
    fn both_extensions_have_the_version_of_the_program() {
        let read = |path| std::fs::read_to_string(format!("../../editors/{path}")).unwrap();
        let manifest: serde_json::Value = serde_json::from_str(&read("vscode/package.json")).unwrap();
        assert_eq!(manifest["version"], VERSION);
        assert_eq!(read("nvim/lua/emendo/version.lua").lines().last().unwrap(), format!("return '{VERSION}'"));
    }

    #[test]
    fn the_older_side_is_the_one_to_update() {
        emendo_locale::follow_editor("en");
        for (editor, version, words) in [
            ("vscode", "0.0.9", "Install the extension"),
            ("vscode", "100.0.0", "Clear emendo.serverPath"),
            ("nvim", "0.0.9", "emendo setup nvim"),
            ("nvim", "100.0.0", ":Emendo restart"),
        ] {
            assert!(remedy(editor, version).unwrap().contains(words), "{editor} {version}");
        }
        for (editor, version) in
            [("nvim", VERSION), ("vscode", &format!("{VERSION}+local")), ("nvim", "new"), ("other", "0.0.9")]
        {
            assert_eq!(remedy(editor, version), None, "{editor} {version}");
        }
    }
}
