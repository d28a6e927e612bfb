//! Asks git what the workspace once had.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::gone::{Gone, is_incidental, visible_definitions};
use super::suspects::{Subject, Suspect};
use crate::family::Family;
use crate::source::Source;
use crate::words::words;

const MAX_COMMITS: &str = "--max-count=5000";
/// Old versions of files that are parsed.
const MAX_BLOBS: usize = 1000;
/// A command line is short on Windows.
const PATHS_AT_ONCE: usize = 50;
const PLAIN: [&str; 3] = ["--relative", "--no-renames", "--no-color"];

pub(super) struct History {
    root: PathBuf,
    /// The latest first.
    commits: Vec<String>,
}

impl History {
    pub fn of(root: &Path) -> Option<Self> {
        let mut history = Self { root: root.to_owned(), commits: Vec::new() };
        history.commits =
            history.git(["rev-list", "--first-parent", MAX_COMMITS, "HEAD"]).lines().map(String::from).collect();
        (!history.commits.is_empty()).then_some(history)
    }

    /// A shallow clone or a first commit remembers nothing.
    pub fn is_telling(&self) -> bool {
        self.commits.len() > 1
    }

    fn git<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> String {
        let words: Vec<&str> = words.into_iter().collect();
        String::from_utf8_lossy(&emendo_process::git(&self.root, &words).unwrap_or_default()).into_owned()
    }

    /// Adds what can convict these suspects.
    pub fn recall(&self, suspects: &[Suspect], gone: &mut Gone) {
        if suspects.iter().any(|suspect| matches!(suspect.subject, Subject::Path { .. })) {
            let span = format!("{}..HEAD", self.commits[self.commits.len() - 1]);
            for question in [&["diff", "HEAD"][..], &["log", "--format=", &span]] {
                let options = PLAIN.into_iter().chain(["--diff-filter=D", "--name-only", "-z", "--"]);
                let names = self.git(question.iter().copied().chain(options));
                let names = names.split('\0').map(|name| name.trim_matches('\n')).filter(|name| !name.is_empty());
                gone.files.extend(names.map(|name| self.root.join(name)));
            }
        }
        let names = suspects.iter().filter_map(|suspect| match &suspect.subject {
            Subject::Symbol(name) | Subject::Cited { name, .. } => Some(name.bare()),
            _ => None,
        });
        self.recall_definitions(&names.collect(), gone);
    }

    /// Compares versions that lie ever further apart, so a long history costs little more than a short one.
    fn recall_definitions(&self, names: &HashSet<&str>, gone: &mut Gone) {
        let patterns: Vec<String> = Family::extensions().map(|extension| format!("*.{extension}")).collect();
        let (mut newer, mut age, mut parsed) = (None, 0, HashSet::new());
        while !names.is_empty() {
            let older = self.commits[age].as_str();
            let question = ["diff", "-U0", "--full-index", "--no-prefix", "--diff-filter=DM", older];
            let paths = ["--"].into_iter().chain(patterns.iter().map(String::as_str));
            let diff = self.git(question.into_iter().chain(newer).chain(PLAIN).chain(paths));
            for (blob, name) in diff.split("\ndiff --git ").filter_map(|part| losing(part, names)) {
                if parsed.len() < MAX_BLOBS && parsed.insert(blob.to_owned()) {
                    let source = Source::parse(&self.root.join(name), self.git(["cat-file", "blob", blob]));
                    gone.definitions
                        .extend(visible_definitions(&source).filter(|it| names.contains(it.symbol.short_name())));
                }
            }
            if age + 1 == self.commits.len() {
                break;
            }
            (newer, age) = (Some(older), (age + 1 + age / 2).min(self.commits.len() - 1));
        }
    }

    /// A build may make a file that git ignores.
    pub fn acquit_ignored(&self, suspects: &mut Vec<Suspect>) {
        let name = |suspect: &Suspect| match &suspect.subject {
            Subject::Path { whole, .. } => {
                let inside = whole.iter().filter_map(|path| path.strip_prefix(&self.root).ok()?.to_str());
                inside.filter(|name| !name.is_empty()).map(|name| name.replace('\\', "/")).collect()
            }
            _ => Vec::new(),
        };
        let names: Vec<String> = suspects.iter().flat_map(name).collect();
        let ask =
            |names: &[String]| self.git(["check-ignore", "--"].into_iter().chain(names.iter().map(String::as_str)));
        let ignored: String = names.chunks(PATHS_AT_ONCE).map(ask).collect();
        let ignored: HashSet<&str> = ignored.lines().collect();
        suspects.retain(|suspect| !name(suspect).iter().any(|name| ignored.contains(name.as_str())));
    }
}

/// The old blob and the path of one file's diff, if a line that it removes has one of the names.
fn losing<'a>(diff: &'a str, names: &HashSet<&str>) -> Option<(&'a str, &'a str)> {
    let field = |label: &str| diff.lines().take(8).find_map(|line| line.strip_prefix(label));
    let (blob, name) = (field("index ")?.split_once("..")?.0, field("--- ")?.trim_end().trim_matches('"'));
    let mut removed = diff.lines().filter(|line| line.starts_with('-')).flat_map(words);
    (!is_incidental(Path::new(name)) && removed.any(|word| names.contains(word))).then_some((blob, name))
}
