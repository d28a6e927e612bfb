//! A model that does its work, but also stalls, drops connections and sends nonsense.

use std::collections::BTreeMap;
use std::panic::catch_unwind;

use crate::setting;
use crate::support::*;
use crate::typist::{FILES, MODELS, PARTS, heading};

/// What the model and the run share.
pub struct Model {
    random: fastrand::Rng,
    /// Each file as it was a moment ago, so that some edits are stale.
    pub texts: Vec<String>,
    /// It ends every turn at once.
    pub is_calm: bool,
    pub invalid_request: Option<Value>,
    pub counts: BTreeMap<&'static str, usize>,
    marks: usize,
    edited_files: usize,
}

/// The numbers of the model's lines in a text.
pub fn marks(text: &str) -> impl Iterator<Item = usize> {
    text.split(MODELS).skip(1).filter_map(|rest| rest.split_once(" = ")?.0.parse().ok())
}

fn is_inline_edit(messages: &[Value]) -> bool {
    string(&messages[0]["content"]).starts_with("You rewrite code")
}

impl Model {
    pub fn new(random: fastrand::Rng) -> Self {
        let (texts, counts) = (vec![String::new(); FILES.len()], BTreeMap::new());
        let edited_files = FILES.len().min(setting("STRESS_EDITED_FILES", u64::MAX) as usize);
        Self { random, texts, is_calm: false, invalid_request: None, counts, marks: 0, edited_files }
    }

    pub fn reply(&mut self, request: &Value) -> Value {
        *self.counts.entry("model requests").or_default() += 1;
        let Ok(messages) = catch_unwind(|| valid_messages(request)) else {
            self.invalid_request = Some(request.clone());
            return json!([]);
        };
        let mut steps = self.work(request, &messages);
        if !self.is_calm && self.random.u8(..5) == 0 {
            let fault = self.spoil(&mut steps, is_inline_edit(&messages));
            *self.counts.entry(fault).or_default() += 1;
        }
        let mut paced = |step: Value| {
            let pace = json!({"step": self.random.usize(20..200), "delayMs": self.random.u64(..60)});
            with(pace, step)
        };
        steps.into_iter().map(&mut paced).collect()
    }

    fn work(&mut self, request: &Value, messages: &[Value]) -> Vec<Value> {
        let last = messages.last().unwrap()["content"].as_str().unwrap_or_default();
        if is_inline_edit(messages) {
            return vec![say(&format!("```\n{}\n```", self.line()))];
        } else if request["tools"].is_null() || self.is_calm {
            return vec![say("That is all so far.")];
        } else if let Some(rewrite) = self.rewrite(messages) {
            return vec![rewrite];
        } else if last.contains("Make a plan") {
            let steps = json!([{"id": "a", "title": "First"}, {"id": "b", "title": "Second", "after": ["a"]}]);
            return vec![call("plan", json!({"title": "The work", "steps": steps}))];
        }
        let (name, line) = (FILES[self.random.usize(..FILES.len())], self.line());
        let mark = self.marks;
        match self.random.u8(..100) {
            0..25 => vec![say(&format!("Reply {mark} 完成. ").repeat(self.random.usize(1..40)))],
            25..50 => vec![json!({"reasoning": "Hm."}), self.edit()],
            50..58 => vec![say("Two at once."), self.edit(), self.edit()],
            58..70 => vec![read(name)],
            70..76 => vec![grep("slot[0-9]*7 ="), call("search", json!({"query": "part of the file"})), read(".")],
            76..80 => vec![write(&format!("made/written{mark}.txt"), &format!("{line}\n"))],
            80..88 if cfg!(unix) => {
                let pause = self.random.u8(..4);
                vec![shell(&format!("echo '{line}' > made/run{mark}.txt && seq 3000 && sleep 0.{pause}"))]
            }
            88..90 if cfg!(unix) => vec![call("shell", json!({"command": "sleep 5", "timeout": 1}))],
            90..93 => vec![call_tool("task", json!({"prompt": "Help.", "background": self.random.bool()}))],
            93..95 => vec![call_tool("ask", json!({"question": "Which?", "options": ["This", "That"]}))],
            _ => vec![shell("git status --short")],
        }
    }

    fn line(&mut self) -> String {
        self.marks += 1;
        format!("{MODELS}{} = \"{:x}\"", self.marks, self.random.u64(..))
    }

    /// Adds, replaces or deletes a line of the model's own.
    fn edit(&mut self) -> Value {
        let (file, line) = (self.random.usize(..self.edited_files), self.line());
        let own = Vec::from_iter(self.texts[file].lines().filter(|line| line.starts_with(MODELS)).map(String::from));
        let heading = heading(self.random.usize(..PARTS));
        let (old, new) = match (self.random.choice(own), self.random.u8(..8)) {
            (Some(old), 0..3) => (old, line),
            (Some(old), 3) => (old.clone(), format!("{old}\n{line}\n{}", self.line())),
            (Some(old), 4..6) => (format!("{old}\n"), String::new()),
            _ => (heading.clone(), format!("{heading}\n{line}")),
        };
        edit(FILES[file], &old, &new)
    }

    /// Writes a file that it has just read, whole and with a line more, whatever the user has typed since.
    fn rewrite(&mut self, messages: &[Value]) -> Option<Value> {
        let [.., asked, result] = messages else { return None };
        let arguments: Value = serde_json::from_str(asked["tool_calls"][0]["function"]["arguments"].as_str()?).ok()?;
        let name = FILES.into_iter().find(|name| arguments == json!({"path": name}))?;
        let rows = result["content"].as_str()?.lines().map(|row| Some(row.split_once('\t')?.1.to_owned()));
        let mut lines = rows.collect::<Option<Vec<_>>>().filter(|lines| lines.last() == Some(&heading(PARTS)))?;
        lines.insert(1, self.line());
        Some(write(name, &(lines.join("\n") + "\n")))
    }

    /// Returns what kind of fault it has made.
    fn spoil(&mut self, steps: &mut Vec<Value>, is_inline_edit: bool) -> &'static str {
        let (name, noise) = (FILES[self.random.usize(..FILES.len())], self.noise());
        let last = steps.pop().unwrap();
        // Were it ever to run, the file would have a line that is neither the user's nor the model's.
        let cut = format!(r#"{{"path":"{name}","old":"{0}","new":"{0}\ncut off"#, heading(1));
        let cut = json!({"call": "edit", "arguments": cut});
        let status = |status: u16, body: &str| vec![json!({"status": status, "body": body})];
        let event = |data: Value| json!({"raw": format!("data: {data}\n\n")});
        let (fault, spoilt) = match self.random.u8(..16) {
            0 => ("stalls", vec![gate("never")]),
            1 => ("stalls", vec![with(last, json!({"holdAt": self.random.usize(..60), "gate": "never"}))]),
            2 => ("drops", vec![json!({"drop": true})]),
            3 => ("drops", vec![last, json!({"drop": true})]),
            4 => ("drops", vec![cut, json!({"drop": true})]),
            5 => ("drops", vec![cut, json!({"raw": ""}), json!({"drop": true})]),
            6 => ("HTTP errors", status([429, 500, 503, 400, 200][self.random.usize(..5)], &noise)),
            7 => ("HTTP errors", status(400, r#"{"error":{"code":"context_length_exceeded","message":"too long"}}"#)),
            8 => ("nonsense", vec![cut, json!({"finish": "length"})]),
            9 => ("nonsense", vec![json!({"raw": format!("data: {noise}\n\n")}), last]),
            10 => ("nonsense", vec![json!({"raw": format!("{noise}\n")}), last]),
            11 => ("nonsense", vec![call(&noise, json!({})), json!({"call": "edit", "arguments": noise})]),
            12 => ("nonsense", vec![call("edit", json!({"path": 7, "old": [], "new": null})), read(&noise)]),
            13 => {
                let call = json!({"index": self.random.u32(..), "id": null, "function": {"arguments": noise}});
                ("nonsense", vec![event(json!({"choices": [{"delta": {"tool_calls": [call]}}], "usage": -1})), last])
            }
            14 => ("nonsense", vec![event(json!({"error": {"message": noise}}))]),
            // There any words are the new code, and would be a line that the typist's check cannot place.
            _ if is_inline_edit => ("nonsense", vec![last, json!({"finish": noise})]),
            _ => ("nonsense", vec![say(&noise), json!({"finish": noise})]),
        };
        if fault == "HTTP errors" {
            steps.clear();
        }
        steps.extend(spoilt);
        fault
    }

    fn noise(&mut self) -> String {
        let pieces = "{|}|[|\"|\\|\\ud83d|:|,|null|<tool_call>|</think>|<think>|```|\n|\0|\u{1b}[2J|中|🙂|x|1e999";
        let pieces = Vec::from_iter(pieces.split('|'));
        (0..self.random.usize(1..40)).map(|_| pieces[self.random.usize(..pieces.len())]).collect()
    }
}
