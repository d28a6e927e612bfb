//! What the user does besides typing: messages, review, cancels, commands, saves and answers.

use std::time::Duration;

use crate::run::Run;
use crate::support::*;
use crate::typist::{FILES, MODELS};

const COMMANDS: [&str; 8] =
    ["/compact", "/usage", "/changes", "/sessions reply", "/tasks", "/stats", "/undo", "/fork 1"];
const RECENT: usize = 30;

#[derive(Default)]
pub struct User {
    /// The first goes on for the whole run. The second is replaced now and then.
    sessions: [Option<String>; 2],
    /// Filters that choose a recent turn or hunk.
    recent: Vec<Value>,
    questions: Vec<Value>,
    messages: usize,
}

impl User {
    pub fn note_event(&mut self, event: &Value) {
        match event["type"].as_str().unwrap() {
            "turn_started" => {
                let session = Some(string(&event["sessionId"]));
                if !self.sessions.contains(&session) {
                    self.sessions[usize::from(self.sessions[0].is_some())] = session;
                }
                self.recent.push(json!({"turnId": event["turnId"]}));
            }
            "changes_updated" => {
                let newest = event["hunks"].as_array().unwrap().last().map(|hunk| json!({"hunkIds": [hunk["id"]]}));
                self.recent.extend(newest.filter(|filter| !self.recent.contains(filter)));
            }
            "permission_request" | "question" => self.questions.push(event.clone()),
            _ => {}
        }
        self.recent.drain(..self.recent.len().saturating_sub(RECENT));
    }
}

impl Run<'_> {
    /// Does what a turn may be waiting for.
    pub fn attend(&mut self) {
        if self.random.u8(..4) == 0
            && let Some(question) = self.user.questions.pop()
        {
            let choices = list(&question["choices"]);
            let is_plain = |choice: &&Value| ["allow", "saveAndAllow", "1"].iter().any(|id| choice["id"] == *id);
            let choice = self.random.choice(Vec::from_iter(choices.iter().filter(is_plain))).unwrap();
            let declines = question["type"] == "permission_request" && self.random.u8(..8) == 0;
            let choice = if declines { &json!("decline") } else { &choice["id"] };
            self.send("emendo/answer", json!({"id": question["id"], "choice": choice}));
        }
        if self.random.u8(..100) == 0 {
            self.send("emendo/keep", json!({}));
        }
    }

    pub fn act(&mut self) {
        let session = self.user.sessions[self.random.usize(..2)].clone();
        let is_working = session.as_ref().is_some_and(|session| self.ledger.running.contains_key(session));
        let filter = self.random.choice(&self.user.recent).cloned().unwrap_or(json!({}));
        let (file, is_new) = (self.random.usize(..FILES.len()), self.random.u8(..25) == 0);
        let (typed_in, of_session) = (FILES[self.typist.file], json!({"sessionId": session}));
        let save_time = Duration::from_millis(self.random.u64(..30));
        match self.random.u16(..1000) {
            0..60 if !is_working && self.ledger.asked.len() < 3 => self.chat(session.filter(|_| !is_new)),
            60..63 if is_working => self.chat(session),
            63..67 if session.is_some() => self.send("emendo/cancel", of_session),
            67..75 if session.is_some() && !is_working => self.edit_inline(typed_in, of_session),
            75..85 if session.is_some() && !is_working => self.send("emendo/runPlan", of_session),
            85..95 => self.send("emendo/undo", filter),
            95..105 => self.send("emendo/apply", filter),
            105..110 => self.send("emendo/keep", filter),
            110..113 => self.send("emendo/redo", of_session),
            113..118 => {
                let command = COMMANDS[self.random.usize(..COMMANDS.len())];
                self.send("emendo/command", with(of_session, json!({"text": command})));
            }
            118..123 => self.send("emendo/complete", json!({"text": "see @sr"})),
            123..150 => self.editor.save_now(typed_in, save_time, false),
            150..175 => self.turn_to(file),
            175..195 if file != self.typist.file && self.editor.is_open(FILES[file]) => {
                self.editor.save_now(FILES[file], save_time, self.random.bool());
            }
            195..215 if self.late.is_none() => self.editor.hold("workspace/applyEdit"),
            _ => {}
        }
    }

    pub fn turn_to(&mut self, file: usize) {
        if !self.editor.is_open(FILES[file]) {
            self.editor.open(FILES[file]);
        }
        self.typist.turn_to(file);
    }

    pub fn chat(&mut self, session: Option<String>) {
        self.user.messages += 1;
        let (mode, words) = match self.random.u8(..20) {
            0 => ("plan", "Make a plan."),
            1 => ("ask", "What is in @a.py and @src/ ?"),
            2 => ("agent", "No, always use tabs instead of spaces."),
            _ => ("agent", "Go on, 继续."),
        };
        let text = format!("{words} (message {})", self.user.messages);
        let (review, steer) = (if self.random.u8(..8) == 0 { "before" } else { "after" }, self.random.bool());
        let params = json!({"text": text, "sessionId": session, "mode": mode, "review": review, "steer": steer});
        self.send("emendo/chat", params);
    }

    fn edit_inline(&mut self, name: &str, params: Value) {
        let params = with(params, json!({"uri": self.project.uri(name), "instruction": "Change it"}));
        let sent = self.editor.send_about(name, "emendo/edit", |text| {
            let row = text.lines().position(|line| line.starts_with(MODELS))?;
            Some(with(params.clone(), json!({"range": lines(row, row + 1)})))
        });
        if let Some(id) = sent {
            self.count("emendo/edit", 1);
            self.ledger.note_request(id, "emendo/edit", params);
        }
    }
}
