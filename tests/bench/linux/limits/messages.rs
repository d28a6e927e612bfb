//! The limits on what a user or a model says.

use std::io::{self, Read};

use super::rig::{Outcome, Rig, filled};
use super::{ENORMOUS, KIB, Limit, MIB, limit};
use crate::linux::samples::{fenced, plan, repeated};
use crate::support::*;

pub fn all() -> Vec<Limit> {
    [from_the_user(), from_the_model()].into_iter().flatten().collect()
}

fn letters(size: usize) -> impl Read + Send {
    io::repeat(b'a').take(size as u64)
}

/// One pixel on a canvas of this size.
fn gif(width: u16, height: u16) -> Vec<u8> {
    let frame = b"\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    [b"GIF89a", &width.to_le_bytes()[..], &height.to_le_bytes(), frame].concat()
}

fn from_the_user() -> Vec<Limit> {
    vec![
        limit("chat.md: bytes of a message", 4 * MIB, "4 MiB", |rig, size| {
            let text = filled("", "Why does it round? ", size);
            rig.host(&format!(r#"{{"id": 1, "method": "emendo/chat", "params": {{"text": "{text}"}}}}"#))
        }),
        limit("chat.md: bytes of a message on a line of the plain chat", 4 * MIB, "4 MiB", |rig, size| {
            rig.piped(&[], letters(size))
        })
        .and(ENORMOUS / 2),
        limit("terminal.md: piped bytes", 256 * KIB, "256 KiB", |rig, size| rig.piped(&["run", "go"], letters(size)))
            .and(ENORMOUS),
        limit("chat.md: images in a message", 20, "20 images", |rig, count| {
            (0..count).for_each(|number| rig.project.write(&format!("{number}.gif"), gif(1, 1)));
            let images = Value::from_iter((0..count).map(|number| json!({"path": format!("{number}.gif")})));
            rig.host(
                &json!({"id": 1, "method": "emendo/chat", "params": {"text": "See", "images": images}}).to_string(),
            )
        }),
        limit("models.md: bytes of an image", 32 * MIB, "32 MiB", |rig, size| {
            rig.project.write("a.gif", gif(1, 1));
            rig.stretch("a.gif", size);
            rig.emendo(&["run", "See @a.gif"])
        })
        .and(ENORMOUS),
        limit("models.md: width of an image that is 8,000 high", 8_000, "64 million", |rig, width| {
            rig.project.write("a.gif", gif(width as u16, 8_000));
            rig.emendo(&["run", "See @a.gif"])
        })
        .and(u16::MAX.into()),
        limit("context.md: mentions", 20, "20 mentions", |rig, count| {
            rig.files("src", count);
            rig.emendo(&["run", &repeated(count, |number| format!("@src/{number}.py "))])
        })
        .and(5_000),
        limit("chat.md: bytes of a selection", 200_000, "200 KB", |rig, size| {
            rig.file("b.py", "", "count += 1\n", size);
            rig.project.reply([fenced(&rig.project.read("b.py").replacen('1', "2", 1))]);
            rig.emendo(&["edit", "--yes", "b.py", "Start with two"])
        }),
        limit("chat.md: bytes of a code block to apply", 200_000, "200 KB", |rig, size| {
            rig.piped(&["apply", "--yes", "--block", "b.txt"], letters(size))
        }),
        limit("memory.md: bytes to remember", 600, "600", |rig, size| {
            rig.slash(&format!("/remember {}", filled("", "Invoices.go.to.Lyon.", size)))
        }),
        limit("sessions.md: words of a search", 20, "20 words", |rig, count| {
            rig.slash(&format!("/sessions {}", repeated(count, |number| format!("word{number} "))))
        }),
        limit("sessions.md: bytes of an import", 128 * MIB, "128 MiB", |rig, size| {
            rig.file("in.json", &exported(rig), " ", size);
            rig.emendo(&["import", "in.json"])
        })
        .and(ENORMOUS),
        limit("memory.md: bytes of an import", 128 * MIB, "128 MiB", |rig, size| {
            rig.file("in.json", &exported(rig), " ", size);
            rig.slash("/memory import in.json")
        })
        .and(ENORMOUS),
    ]
}

fn exported(rig: &Rig) -> String {
    rig.project.run(&[]);
    rig.project.emendo(&["export", "out.json"]).exits(0);
    rig.project.read("out.json")
}

fn planned(rig: &Rig, call: Value) -> Outcome {
    rig.turn(&["--mode", "plan"], [call])
}

fn one_step(rig: &Rig, more: Value) -> Outcome {
    planned(rig, call("plan", json!({"title": "A plan", "steps": [with(json!({"id": "a", "title": "Do"}), more)]})))
}

/// With nobody to approve it, a command runs only if it is judged free.
fn judged(rig: &Rig, command: String) -> Outcome {
    rig.turn(&[], [shell(&command)])
}

fn from_the_model() -> Vec<Limit> {
    vec![
        limit("models.md: bytes of text in one event", 16 * MIB - 200, "16 MiB", |rig, size| {
            rig.project.configure("[providers.compatible]\nretries = 0");
            rig.project.reply([say(&filled("", "It rounds. ", size))]);
            rig.emendo(&["run", "go"])
        })
        .past(16 * MIB),
        limit("turns.md: requests in a turn", 200, "after 200 requests", |rig, count| {
            (1..count).for_each(|number| rig.project.reply([write(&format!("{}.txt", number), "x")]));
            rig.emendo(&["run", "--yes", "go"])
        }),
        limit("chat.md: items of a checklist", 50, "50 items", |rig, count| {
            rig.call("todo", json!({"items": repeated(count, |item| format!("[x] Part {item}\n"))}))
        }),
        limit("plans.md: steps", 100, "100 steps", |rig, count| planned(rig, plan(count))).and(20_000),
        limit("plans.md: bytes of a step's detail", 8_000, "8000 bytes", |rig, size| {
            one_step(rig, json!({"detail": filled("", "a", size)}))
        }),
        limit("plans.md: bytes of a check", 1_000, "1000 bytes", |rig, size| {
            one_step(rig, json!({"check": filled("echo ", "a", size)}))
        }),
        limit("plans.md: files of a step", 100, "100 files", |rig, count| {
            one_step(rig, json!({"files": Value::from_iter((0..count).map(|number| format!("{number}.py")))}))
        }),
        limit("plans.md: options of a question", 8, "8 options", |rig, count| {
            rig.call("ask", json!({"question": "Which?", "options": Value::from_iter(0..count)}))
        }),
        limit("verdicts.md: bytes of a command", 64 * KIB, "nobody is here", |rig, size| {
            judged(rig, filled("echo ", "a", size))
        })
        .and(4 * MIB),
        limit("verdicts.md: tokens", 4_096, "nobody is here", |rig, count| {
            judged(rig, format!("echo{}", " a".repeat(count - 1)))
        }),
        limit("verdicts.md: parentheses", 12, "nobody is here", |rig, depth| {
            judged(rig, format!("{}true{}", "(true; ".repeat(depth), " )".repeat(depth)))
        })
        .and(1_000),
    ]
}
