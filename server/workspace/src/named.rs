//! The files that a command line names. This is a guess from its words, which can only add a warning or spare a file.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use crate::Workspace;

const MAX_WORDS: usize = 1000;
const MAX_FOLDERS: usize = 8;
/// Programs that harm all that is in a folder.
const SWEEPING: [&str; 9] = ["rm", "mv", "del", "rd", "rmdir", "move", "remove-item", "move-item", "-delete"];

#[derive(Default)]
pub(crate) struct Named {
    /// All exist.
    pub paths: Vec<PathBuf>,
    sweeps: bool,
    cleans_ignored: bool,
}

impl Named {
    pub fn removes(&self) -> bool {
        self.sweeps || self.cleans_ignored
    }

    /// Whether the command looks set to change `path`, or something in it.
    pub fn reaches(&self, path: &Path) -> bool {
        self.cleans_ignored
            || self.paths.iter().any(|named| named.starts_with(path) || (self.sweeps && path.starts_with(named)))
    }
}

impl Workspace {
    pub(crate) fn named_in(&self, line: &str) -> Named {
        let (mut named, mut folders) = (Named::default(), vec![self.root()]);
        for command in commands(line) {
            let has = |word: &str| command.iter().any(|it| it.eq_ignore_ascii_case(word));
            let is_x = |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains(['x', 'X']);
            named.sweeps |= SWEEPING.into_iter().any(has);
            named.cleans_ignored |= has("git") && has("clean") && command.iter().any(is_x);
            // The first word is the program, which is only run.
            for word in &command[1..] {
                let word = ["$HOME", "${HOME}"].iter().fold(word.clone(), |word, home| word.replacen(home, "~", 1));
                let places = folders.iter().map(|folder| match word.starts_with('~') {
                    true => self.absolute(Path::new(&word)),
                    false => folder.join(&word),
                });
                let found: Vec<PathBuf> = places.flat_map(matching).map(|path| self.resolve_entry(path)).collect();
                if command[0] == "cd" {
                    folders.extend(found);
                    folders.truncate(MAX_FOLDERS);
                } else {
                    named.paths.extend(found);
                }
            }
        }
        named
    }
}

/// The path if it exists, or else what its last part matches as a pattern.
fn matching(path: PathBuf) -> Vec<PathBuf> {
    if path.symlink_metadata().is_ok() {
        return vec![path];
    }
    let matches = || {
        let (folder, pattern) = (path.parent()?, path.file_name()?.to_str().filter(|it| it.contains(['*', '?']))?);
        let pattern = GitignoreBuilder::new("").add_line(None, pattern).ok()?.build().ok()?;
        let entries = folder.read_dir().ok()?.flatten();
        Some(entries.filter(|it| pattern.matched(it.file_name(), false).is_ignore()).map(|it| it.path()).collect())
    };
    matches().unwrap_or_default()
}

/// Each simple command's words, without their quotes. None is empty.
fn commands(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut quote, mut chars, mut count) = (None, line.chars().chain(['\n']).peekable(), 0);
    while let Some(char) = chars.next().filter(|_| count < MAX_WORDS) {
        match char {
            _ if quote == Some(char) => quote = None,
            _ if quote.is_some() => word.push(char),
            '\'' | '"' => quote = Some(char),
            // Before anything else, a backslash may be part of a Windows path.
            '\\' => word.push(chars.next_if(|next| " '\"()&".contains(*next)).unwrap_or(char)),
            _ if char.is_whitespace() || ";&|()`<>=".contains(char) => {
                count += usize::from(!word.is_empty());
                words.extend(Some(std::mem::take(&mut word)).filter(|word| !word.is_empty()));
                if "\n;&|()`".contains(char) && !words.is_empty() {
                    commands.push(std::mem::take(&mut words));
                }
            }
            _ => word.push(char),
        }
    }
    commands.extend(Some(words).filter(|words| !words.is_empty()));
    commands
}
