//! What a second model has found on lines of code. Each stays with its line, and goes once that line has changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use emendo_protocol::{EventBody, Finding, Position, Range};
use parking_lot::Mutex;

use crate::Agent;

#[derive(Default)]
pub(crate) struct Findings(Mutex<BTreeMap<PathBuf, InFile>>);

struct InFile {
    session: String,
    found: Vec<Found>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Found {
    /// Counted from 0.
    pub line: usize,
    pub text: String,
    pub message: String,
}

impl Found {
    fn shown(&self) -> Finding {
        let at = |text: &str| Position { line: self.line as u32, character: text.encode_utf16().count() as u32 };
        let indent = self.text.len() - self.text.trim_start().len();
        Finding { range: Range { start: at(&self.text[..indent]), end: at(&self.text) }, message: self.message.clone() }
    }
}

/// The path, line and words of `- src/a.rs:12: too long`, as models vary it.
pub(super) fn parse(line: &str) -> Option<(&str, usize, &str)> {
    let marks = ['`', '*', ' '];
    let line = line.trim_start_matches(|c: char| "-+•".contains(c) || marks.contains(&c));
    let is_numbering = |(number, _): &(&str, &str)| number.parse::<u8>().is_ok();
    let line = line.split_once(". ").filter(is_numbering).map_or(line, |(_, rest)| rest);
    line.match_indices([':', '：']).find_map(|(at, colon)| {
        let after = &line[at + colon.len()..];
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = after[..after.len() - rest.len()].parse().ok()?;
        let rest =
            rest.strip_prefix(['-', ':']).map_or(rest, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        let message = rest.trim_start_matches(['`', '*']).trim_start_matches([':', '：', '-', '—', ' ']);
        Some((line[..at].trim_matches(marks), number, message)).filter(|_| !message.is_empty())
    })
}

impl Agent {
    pub(super) fn set_findings(&self, session: &str, files: BTreeMap<PathBuf, Vec<Found>>) {
        let mut all = self.findings.0.lock();
        for (path, found) in files {
            let file = InFile { session: session.into(), found };
            self.show_findings(&path, &file);
            all.insert(path, file);
        }
    }

    pub(crate) fn clear_findings(&self, session: &str) {
        self.change_findings(|_, file| if file.session == session { Vec::new() } else { file.found.clone() });
    }

    pub(crate) fn move_findings(&self) {
        self.change_findings(|path, file| {
            let text = self.workspace.read(path).ok().flatten().unwrap_or_default();
            let moved = |found: &Found| {
                let same = text.lines().enumerate().filter(|(_, line)| *line == found.text);
                Some(Found {
                    line: same.map(|(line, _)| line).min_by_key(|line| line.abs_diff(found.line))?,
                    ..found.clone()
                })
            };
            file.found.iter().filter_map(moved).collect()
        });
    }

    fn change_findings(&self, change: impl Fn(&PathBuf, &InFile) -> Vec<Found>) {
        self.findings.0.lock().retain(|path, file| {
            let found = change(path, file);
            if std::mem::replace(&mut file.found, found) != file.found {
                self.show_findings(path, file);
            }
            !file.found.is_empty()
        });
    }

    fn show_findings(&self, path: &std::path::Path, file: &InFile) {
        let (uri, findings) = (self.workspace.uri(path), file.found.iter().map(Found::shown).collect());
        self.emitter.emit(&file.session, EventBody::FindingsUpdated { uri, findings });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_a_finding_as_models_write_it() {
        for line in [
            "src/a.rs:12: `x` is wrong",
            "- **`src/a.rs:12-14`** — `x` is wrong",
            "2. src/a.rs：12：`x` is wrong",
            "* src/a.rs:12:5: `x` is wrong",
        ] {
            assert_eq!(super::parse(line), Some(("src/a.rs", 12, "`x` is wrong")), "{line}");
        }
        assert_eq!(super::parse(r"C:\a.rs:3: 2 is wrong"), Some((r"C:\a.rs", 3, "2 is wrong")));
        assert_eq!([super::parse("Note: it is wrong"), super::parse("a.rs:12")], [None, None]);
    }

    #[test]
    fn fuzzed_findings_quote_their_line() {
        fuzzer::fuzz(500, &["- `src/a.rs:12-14`: too long", "2. **文.py：3**：太长"], |line, _| {
            assert!(super::parse(line).is_none_or(|(path, _, words)| line.contains(path) && line.ends_with(words)));
        });
    }
}
