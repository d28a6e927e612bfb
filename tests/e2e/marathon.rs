//! A session of 1,000 rounds, with cancels, faults, changes of mode and compactions.

use std::sync::{Arc, Mutex};

use crate::compaction::{is_summary, overflow};
use crate::support::*;

const ROUNDS: usize = 1000;
const WINDOW: usize = 12_000;

#[derive(Default)]
struct Seen {
    rounds: usize,
    summaries: usize,
    overflows: usize,
    /// Requests that did not extend the one before.
    breaks: usize,
    last: Option<Value>,
}

fn reply(seen: &mut Seen, request: &Value, random: &mut fastrand::Rng) -> Value {
    let messages = valid_messages(request);
    let tokens = request.to_string().len() / 4;
    assert!(tokens <= WINDOW, "a request of {tokens} tokens");
    if is_summary(request) {
        seen.summaries += 1;
        return json!([say(&"What happened so far. ".repeat(30))]);
    }
    assert_eq!([&messages[0]["role"], &messages[1]["role"]], ["system", "user"]);
    assert_ne!(messages.last().unwrap()["role"], "assistant");
    if let Some(last) = seen.last.replace(request.clone()) {
        assert_eq!((&last["tools"], &last["messages"][0]), (&request["tools"], &messages[0]));
        seen.breaks += usize::from(!messages.starts_with(&list(&last["messages"])));
    }
    seen.rounds += 1;
    let (round, file) = (seen.rounds, format!("{}.txt", random.usize(..5)));
    match random.usize(..100) {
        0..2 if tokens > WINDOW / 2 => {
            seen.overflows += 1;
            json!([overflow()])
        }
        2 => json!([{"status": 400, "body": "a fault"}]),
        3 if round % 4 == 0 => json!([say("Half a"), read(&file), {"drop": true}]),
        4..7 => json!([say("Writing."), held(write("held.txt", &"text\n".repeat(20)), 40)]),
        7..10 => json!([{"call": "write", "arguments": r#"{"path":"cut.txt","content":"x"#}, {"finish": "length"}]),
        10..13 => json!([call("teleport", json!({})), {"call": "read", "arguments": "{oops"}]),
        13..23 => json!([say(&format!("Round {round} 完成. ").repeat(random.usize(1..200)))]),
        23..45 => json!([{"reasoning": "Hm."}, edit("log.txt", "top", &format!("top\nround {round}"))]),
        45..65 => json!([read(&file), grep(&format!("line {}$", round % 90)), read("log.txt")]),
        _ => json!([call("read", json!({"path": file, "offset": random.usize(1..50)}))]),
    }
}

#[test]
fn a_thousand_rounds_keep_their_prefix_stay_valid_and_take_no_more_memory() {
    let project = Project::new(&[("log.txt", "top\n")]);
    for file in 0..5 {
        project.write(
            &format!("{file}.txt"),
            (0..90).map(|line| format!("file {file}, line {line}\n")).collect::<String>(),
        );
    }
    project.configure(&format!("[providers.compatible]\ncontext_window = {WINDOW}"));
    let seen = Arc::new(Mutex::new(Seen::default()));
    let (shared, mut random) = (seen.clone(), fastrand::Rng::with_seed(5));
    project.model.improvise(move |request| reply(&mut shared.lock().unwrap(), request, &mut random));

    let editor = Editor::start(&project, Kind::Plain, &[]);
    let (mut random, mut outcomes, mut compactions) = (fastrand::Rng::with_seed(6), Vec::new(), 0);
    #[cfg(target_os = "linux")]
    let mut memory = Vec::new();
    while seen.lock().unwrap().rounds < ROUNDS {
        let mode = ["agent", "agent", "agent", "ask", "plan"][random.usize(..5)];
        let started = editor.begin(json!({"text": format!("Message {}", outcomes.len()), "mode": mode}));
        let is_last = |event: &Value| event["type"] == "assistant_done" || event["type"] == "assistant_error";
        let stop = editor.until_message("emendo/event", |event| is_last(event) || event["target"] == "held.txt");
        let turn = if is_last(&stop) { editor.finish(&started) } else { editor.cancel(&started) };
        assert_lacks(turn.outcome(), "bug");
        compactions += turn.text_of("notice").matches("Compacted").count();
        outcomes.push(turn.outcome());
        editor.forget_events();
        #[cfg(target_os = "linux")]
        memory.push(editor.heap_kilobytes());
    }

    let seen = seen.lock().unwrap();
    let count = |outcome: &str| {
        outcomes.iter().filter(|found| *found == outcome || found.contains(&format!("HTTP 400 {outcome}"))).count()
    };
    let counts = [count("end"), count("cancelled"), count("a fault"), seen.summaries, seen.overflows, compactions];
    assert!(counts.iter().all(|&count| count >= 3), "{counts:?}");
    assert_eq!(count("end") + count("cancelled") + count("a fault"), outcomes.len(), "{outcomes:?}");
    assert!(
        seen.breaks <= compactions && compactions < ROUNDS / 8,
        "{} breaks, {compactions} compactions",
        seen.breaks
    );
    #[cfg(target_os = "linux")]
    {
        let (early, late) = (memory[memory.len() / 4], memory[memory.len() - 1]);
        eprintln!("{} turns, {counts:?}, {} breaks, {early} KiB, then {late} KiB", outcomes.len(), seen.breaks);
        assert!(late < early + 4096, "{memory:?}");
    }
}
