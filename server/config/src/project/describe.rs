//! What the user reads before trusting a project.

use std::path::Path;

use emendo_locale::tr;

use super::files::Content;
use super::{Project, ProjectSettings};
use crate::Level;

const MOST_LISTED: usize = 40;

impl Project {
    /// What trust would allow, the whole text of the settings, and the names of the other files.
    pub fn describe(&self) -> String {
        let mut lines = Vec::new();
        match self.settings() {
            Ok(ProjectSettings { permissions: layer, agent }) => {
                if layer.level == Some(Level::Auto) {
                    lines.push(tr!(
                        "It lets any command run unasked, in the sandbox.",
                        "它允许任何命令不经询问就在沙箱中运行。"
                    ));
                }
                lines.extend(
                    layer.roots.iter().map(|root| tr!("It opens the folder {}", "它会开放文件夹 {}", root.0.display())),
                );
                if let Some(check) = agent.check {
                    let check = squeezed(&check);
                    lines.push(tr!(
                        "It runs this command after Emendo changes files: {check}",
                        "Emendo 修改文件后，它会运行此命令：{check}"
                    ));
                }
            }
            Err(error) => lines.push(tr!("Its settings cannot be used. {error}", "它的设置无法使用。{error}")),
        }
        let mut others = Vec::new();
        for (path, content) in &self.files {
            let name = name(path);
            match content {
                Content::Settings(text) => {
                    lines.push(format!("{name}:"));
                    let text = text.lines().map(squeezed);
                    lines.extend(text.filter(|line| !line.is_empty()).map(|line| format!("    {line}")));
                }
                Content::Other { size, .. } => others.push(tr!("{name} ({size} bytes)", "{name}（{size} 字节）")),
                Content::Unused(reason) => others.push(tr!("{name} is not used: {reason}", "未使用 {name}：{reason}")),
            }
        }
        if others.len() > MOST_LISTED {
            let more = others.split_off(MOST_LISTED).len();
            others.push(tr!("and {more} more", "另有 {more} 个"));
        }
        lines.iter().chain(&others).map(|line| visible(line)).collect::<Vec<_>>().join("\n")
    }
}

/// Padding could push a setting out of sight. A line break stays, as it starts another command.
fn squeezed(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn name(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Spells out what would move the cursor, reorder the text or not show.
fn visible(line: &str) -> String {
    let spell = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    line.chars().map(spell).collect()
}
