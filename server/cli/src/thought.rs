//! Some models reason in the open, and end that with a lone closing tag. The server then takes the text back.

use std::fs;
use std::path::PathBuf;

const CLOSING: &str = "</think>";
/// In the names of models whose chat templates open the reasoning for them.
const KNOWN: [&str; 3] = ["qwq", "r1", "thinking"];

/// Holds back a line that may be that tag, until it is plain whether it is taken back.
#[derive(Default)]
pub struct Closing {
    held: String,
    is_mid_line: bool,
    /// The reply is expected to start as reasoning, so all of it waits for the tag.
    pub holds_all: bool,
}

impl Closing {
    /// The text that can be shown now.
    pub fn pass(&mut self, more: &str) -> String {
        if self.holds_all {
            self.held += more;
            return String::new();
        }
        let mut text = std::mem::take(&mut self.held) + more;
        let last_line = text.strip_suffix('\n').unwrap_or(&text).rfind('\n').map(|end| end + 1);
        if let Some(start) = last_line.or((!self.is_mid_line).then_some(0))
            && (CLOSING.starts_with(&text[start..]) || text[start..].strip_suffix('\n') == Some(CLOSING))
        {
            self.held = text.split_off(start);
        }
        self.is_mid_line = text.chars().next_back().map_or(self.is_mid_line, |last| last != '\n');
        text
    }

    pub fn take(&mut self) -> String {
        self.is_mid_line = false;
        std::mem::take(&mut self.held)
    }
}

pub fn was_reasoning(retracted: &str) -> bool {
    retracted.trim_end().ends_with(CLOSING)
}

/// Whether the model is known for it, or has been seen to do it.
pub fn is_usual_for(model: &str) -> bool {
    let is_known = model.to_lowercase().split(|c: char| !c.is_alphanumeric()).any(|word| KNOWN.contains(&word));
    is_known || seen().is_some_and(|(_, models)| models.lines().any(|seen| seen == model))
}

pub fn remember(model: &str) {
    if let Some((path, models)) = seen().filter(|_| !is_usual_for(model)) {
        // Without it, the next reply only streams as this one did.
        let _ = path.parent().map(fs::create_dir_all);
        let _ = fs::write(path, format!("{models}{model}\n"));
    }
}

/// The file of such models, and its lines.
fn seen() -> Option<(PathBuf, String)> {
    let path = emendo_config::Paths::locate().ok()?.cache_dir.join("open-reasoners");
    Some((path.clone(), fs::read_to_string(path).unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tag_on_a_line_of_its_own_waits() {
        let passed = |pieces: &[&str]| {
            let mut closing = Closing::default();
            [pieces.iter().map(|piece| closing.pass(piece)).collect::<String>(), closing.take()]
        };
        assert_eq!(passed(&["a\n</th", "ink>", "\n"]), ["a\n", "</think>\n"]);
        assert_eq!(passed(&["a\n", "</th", "ead>"]), ["a\n</thead>", ""]);
        assert_eq!(passed(&["a ", "</think>"]), ["a </think>", ""]);
    }
}
