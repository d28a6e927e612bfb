//! What the user reads before trusting a project.

use std::path::Path;

use super::Project;
use super::files::Content;
use crate::Level;

const MOST_LISTED: usize = 40;

impl Project {
    /// What trust would allow, the whole text of the settings, and the names of the other files.
    pub fn describe(&self) -> String {
        let mut lines = Vec::new();
        match self.permissions() {
            Ok(layer) => {
                if layer.level == Some(Level::Auto) {
                    lines.push("It lets any command run unasked, in the sandbox.".into());
                }
                lines.extend(layer.roots.iter().map(|root| format!("It opens the folder {}", root.0.display())));
            }
            Err(error) => lines.push(format!("Its settings cannot be used. {error}")),
        }
        let mut others = Vec::new();
        for (path, content) in &self.files {
            let name = name(path);
            match content {
                Content::Settings(text) => {
                    lines.push(format!("{name}:"));
                    // Padding could push a setting out of sight.
                    let text = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
                    lines.extend(text.filter(|line| !line.is_empty()).map(|line| format!("    {line}")));
                }
                Content::Other { size, .. } => others.push(format!("{name} ({size} bytes)")),
                Content::Unused(reason) => others.push(format!("{name} is not used: {reason}")),
            }
        }
        if others.len() > MOST_LISTED {
            let more = others.split_off(MOST_LISTED).len();
            others.push(format!("and {more} more"));
        }
        lines.iter().chain(&others).map(|line| visible(line)).collect::<Vec<_>>().join("\n")
    }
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
