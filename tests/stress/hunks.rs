//! The check that each change of the model's is a hunk, and can be undone.

use std::collections::{BTreeSet, VecDeque};

use crate::model::marks;
use crate::support::*;
use crate::typist::{FILES, is_rough, live_text};

/// A file keeps its last 2,000 hunks, so only so many changes are sure to have theirs.
const REMEMBERED: usize = 1000;

#[derive(Default)]
pub struct Hunks {
    /// The lines of the calls that were reported done.
    made: VecDeque<usize>,
    /// Those of the commands that ended. One that outlives its server leaves its file alone.
    commands: BTreeSet<usize>,
}

pub struct Checked {
    pub hunks: usize,
    pub undone: usize,
    pub faults: Vec<String>,
}

fn is_on(hunk: &Value) -> bool {
    hunk["state"] == "applied" || hunk["state"] == "kept"
}

fn new_lines<'a>(hunks: impl Iterator<Item = &'a Value>) -> BTreeSet<usize> {
    hunks.flat_map(|hunk| marks(hunk["newText"].as_str().unwrap())).collect()
}

impl Hunks {
    pub fn note_call(&mut self, end: &Value) {
        let text = ["new", "content", "command"].iter().find_map(|key| end["arguments"][key].as_str());
        let Some(mark) = text.and_then(|text| marks(text).max()) else { return };
        if end["name"] == "shell" {
            self.commands.insert(mark);
        }
        if end["status"] == "done" && end["commandFailed"] != true {
            self.made.push_back(mark);
            self.made.drain(..self.made.len().saturating_sub(REMEMBERED));
        }
    }

    pub fn has_any(&self) -> bool {
        !self.made.is_empty()
    }

    /// Undoes everything, which must leave only the user's work and the conflicts that were reported.
    pub fn check(&mut self, project: &Project, editor: &Editor, sessions: &[String]) -> Checked {
        let files_of = |session| list(&editor.ask("emendo/changes", json!({"sessionId": session}))["files"]);
        let hunks: Vec<Value> = sessions.iter().flat_map(files_of).flat_map(|file| list(&file["hunks"])).collect();
        let known = new_lines(hunks.iter());
        let lost = self.made.iter().filter(|mark| !known.contains(mark));
        let mut faults = Vec::from_iter(lost.map(|mark| format!("a hunk is lost: none has the line {mark}")));
        self.made.retain(|mark| known.contains(mark));

        let standing = hunks.iter().filter(|hunk| is_on(hunk) || hunk["state"] == "proposed");
        let undone = editor.ask("emendo/undo", json!({"hunkIds": Vec::from_iter(standing.map(|hunk| &hunk["id"]))}));
        let conflicts = list(&undone["conflicts"]);
        let excused = new_lines(hunks.iter().filter(|hunk| conflicts.contains(&hunk["id"])));
        for name in FILES {
            let text = live_text(project, editor, name);
            let left = Vec::from_iter(marks(&text).filter(|mark| !(is_rough(name) && excused.contains(mark))));
            if !left.is_empty() {
                let about = hunks.iter().filter(|hunk| marks(&hunk.to_string()).any(|mark| left.contains(&mark)));
                let about = Value::from_iter(about.cloned());
                faults.push(format!("a hunk is lost: {left:?} stay in {name}:\n{text}{undone}\n{about}"));
            }
        }
        for path in std::fs::read_dir(project.path("made")).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            if name != "README" && !path.to_str().unwrap().ends_with(".emendo-draft") {
                let command = name.strip_prefix("run").map(|mark| mark.parse().unwrap());
                if command.is_none_or(|mark| self.commands.contains(&mark)) {
                    faults.push(format!("a hunk is lost: made/{name}.txt stays after {undone}"));
                }
                std::fs::remove_file(path).unwrap();
            }
        }
        Checked { hunks: hunks.len(), undone: undone["moved"].as_u64().unwrap() as usize, faults }
    }
}
