//! What the server has said and promised, and the check that it has kept all of it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use crate::support::*;

/// How the history marks a turn that a kill met.
const CUT_OFF: &str = "cut off before its end";

/// What a chat turn's history has to hold.
#[derive(Default)]
struct Said {
    text: String,
    steered: Vec<String>,
    /// The id and status of each call that has ended.
    calls: Vec<(Value, Value)>,
    /// The reply up to the last moment at which it was sure to be stored.
    reply: String,
    streaming: String,
    is_audited: bool,
}

#[derive(Default)]
pub struct Ledger {
    /// By session, then by turn.
    turns: BTreeMap<String, HashMap<String, Said>>,
    /// Each session that works, with its turn and when it was last heard from.
    pub running: HashMap<String, (String, Instant)>,
    /// Requests that await their answer.
    pub asked: HashMap<u64, (Value, Instant)>,
    /// Messages that have neither begun a turn, joined one nor come back.
    waiting: BTreeSet<String>,
    /// Those of them that a queue has listed, with the session and the turn that they wait for.
    queued: HashMap<String, (String, String)>,
    /// Those that a kill has met there.
    unsent: HashMap<String, (String, String)>,
    /// Sessions that have worked since the last audit.
    pub touched: BTreeSet<String>,
    /// How many rows `messages` had at the last audit, and their hash.
    stored: (usize, u64),
}

impl Ledger {
    pub fn sessions(&self) -> Vec<String> {
        self.turns.keys().cloned().collect()
    }

    pub fn stored_messages(&self) -> usize {
        self.stored.0
    }

    pub fn note_request(&mut self, id: u64, method: &str, params: Value) {
        if method == "emendo/chat" {
            self.waiting.insert(string(&params["text"]));
        }
        self.asked.insert(id, (with(params, json!({"method": method})), Instant::now()));
    }

    pub fn note_answer(&mut self, answer: &Value) {
        let asked = answer["id"].as_u64().and_then(|id| self.asked.remove(&id));
        if let Some(text) = asked.as_ref().and_then(|asked| asked.0["text"].as_str())
            && answer.get("error").is_some()
        {
            self.waiting.remove(text);
        }
    }

    pub fn note_event(&mut self, event: &Value) {
        let (session, text) = (string(&event["sessionId"]), event["text"].as_str().unwrap_or_default());
        let kind = event["type"].as_str().unwrap();
        if matches!(kind, "turn_started" | "steered" | "message_returned") {
            self.waiting.retain(|waiting| !text.contains(waiting));
            self.queued.retain(|queued, _| self.waiting.contains(queued));
        }
        if kind == "turn_started" {
            let (turn, turns) = (string(&event["turnId"]), self.turns.entry(session.clone()).or_default());
            if event["kind"] == "chat" {
                turns.insert(turn.clone(), Said { text: text.into(), ..Said::default() });
            }
            self.touched.insert(session.clone());
            let earlier = self.running.insert(session.clone(), (turn, Instant::now()));
            assert!(earlier.is_none(), "{event} came during the turn {earlier:?}");
        }
        let Some((turn, heard)) = self.running.get_mut(&session) else { return };
        if kind == "queue_updated" {
            let texts = list(&event["messages"]).into_iter().map(|message| string(&message["text"]));
            self.queued.extend(texts.map(|text| (text, (session.clone(), turn.clone()))));
        }
        // Typing causes these, however stuck the turn is.
        if kind != "changes_updated" {
            *heard = Instant::now();
        }
        if let Some(turns) = self.turns.get_mut(&session)
            && let Some(said) = turns.get_mut(turn)
        {
            said.note(kind, text, event);
            // The user has the turn's own message again, so the history does not.
            if kind == "message_returned" && text == said.text {
                turns.remove(turn);
            }
        }
        if matches!(kind, "assistant_done" | "assistant_error") {
            self.running.remove(&session);
        }
    }

    /// Returns how many messages were in a queue. One that is still on its way is the editor's to keep.
    pub fn note_kill(&mut self) -> usize {
        self.running.clear();
        self.asked.clear();
        self.waiting.clear();
        let queued = self.queued.len();
        self.unsent.extend(self.queued.drain());
        queued
    }

    pub fn check_nothing_hangs(&self, patience: Duration) {
        for (request, sent) in self.asked.values() {
            assert!(sent.elapsed() < patience, "the server hangs: {request} has no answer");
        }
        for (session, (turn, heard)) in &self.running {
            assert!(heard.elapsed() < patience, "the server hangs: turn {turn} of session {session} is silent");
        }
    }

    pub fn is_waiting(&self) -> bool {
        !(self.waiting.is_empty() && self.running.is_empty() && self.asked.is_empty())
    }

    pub fn awaited(&self) -> String {
        format!("messages {:?}, turns {:?}, requests {:?}", self.waiting, self.running, self.asked)
    }

    /// Has the next audit look at every turn again.
    pub fn reopen(&mut self) {
        self.touched.extend(self.sessions());
        self.turns.values_mut().flat_map(HashMap::values_mut).for_each(|said| said.is_audited = false);
    }

    pub fn check_history(&mut self, session: &str, editor: &Editor) {
        let turns =
            Vec::from_iter(self.turns.get_mut(session).unwrap().iter_mut().filter(|(_, said)| !said.is_audited));
        // A kill can hide a turn that has begun.
        let history = editor.ask("emendo/history", json!({"sessionId": session, "limit": 2 * turns.len() + 40}));
        let past = history["turns"].as_array().unwrap();
        for (text, (_, awaited)) in self.unsent.extract_if(|_, (of, _)| of == session) {
            // The end of a turn gives the messages back, and the kill may have come before the word of it.
            let has_failed = |turn: &Value| {
                let last = list(&turn["events"]).pop();
                let has_ended = |last: &Value| !last["message"].as_str().is_some_and(|said| said.contains(CUT_OFF));
                turn["turnId"] == awaited && last.filter(has_ended).is_some_and(|last| last["stopReason"] != "end")
            };
            let is_kept = past.iter().any(|turn| turn.to_string().contains(&text) || has_failed(turn));
            assert!(is_kept, "a message is lost: {text:?}, which waited in {session}");
        }
        for (id, said) in turns {
            said.is_audited = true;
            let turn = past.iter().find(|turn| turn["turnId"] == *id && turn["text"] == said.text);
            let turn = turn.unwrap_or_else(|| panic!("a message is lost: {:?}, turn {id} of {session}", said.text));
            let of = |kind: &'static str| turn["events"].as_array().unwrap().iter().filter(move |e| e["type"] == kind);
            for text in &said.steered {
                assert!(of("steered").any(|event| event["text"] == *text), "a message is lost: {text:?} from {turn}");
            }
            for (id, status) in &said.calls {
                let is_it = |end: &Value| end["id"] == *id && end["status"] == *status;
                assert!(of("tool_status_end").any(is_it), "a message is lost: the end of {id} from {turn}");
            }
            let reply: String = of("assistant_text_delta").map(|event| string(&event["text"])).collect();
            let bare = |text: &str| text.replace(char::is_whitespace, "");
            assert!(bare(&reply).starts_with(&bare(&said.reply)), "a message is lost: {:?} from {turn}", said.reply);
        }
    }

    /// The database is sound, and no row of a message has gone or changed.
    pub fn check_database(&mut self, project: &Project) {
        let database = rusqlite::Connection::open(project.home.join("emendo.db")).unwrap();
        database.busy_timeout(Duration::from_secs(60)).unwrap();
        let (mut rows, mut hasher) = (0, DefaultHasher::new());
        let mut earlier = (rows, hasher.finish());
        let mut bodies = database.prepare("SELECT body FROM messages ORDER BY number").unwrap();
        for body in bodies.query_map([], |row| row.get::<_, String>(0)).unwrap() {
            body.unwrap().hash(&mut hasher);
            rows += 1;
            if rows == self.stored.0 {
                earlier = (rows, hasher.finish());
            }
        }
        assert!(self.stored.0 == 0 || earlier == self.stored, "a message is lost or changed in the database");
        self.stored = (rows, hasher.finish());
        assert_eq!(database.query_row("PRAGMA quick_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    }
}

impl Said {
    fn note(&mut self, kind: &str, text: &str, event: &Value) {
        match kind {
            "steered" => self.steered.push(text.into()),
            "assistant_text_delta" => self.streaming += text,
            "assistant_retracted" => {
                let kept = self.streaming.strip_suffix(text).unwrap_or_else(|| panic!("{event} was never said"));
                self.streaming.truncate(kept.len());
            }
            "tool_status_end" => self.calls.push((event["id"].clone(), event["status"].clone())),
            _ => {}
        }
        if (kind == "tool_status_end" && event["status"] == "done") || event["stopReason"] == "end" {
            self.reply += &std::mem::take(&mut self.streaming);
        }
    }
}
