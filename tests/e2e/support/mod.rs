//! A scratch project, an editor, and the words of a model's script.

// Some of this serves only the tests that need Unix.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

mod client;
mod commands;
mod editor;
#[cfg(unix)]
mod gate;
mod project;
#[cfg(unix)]
mod screen;
mod text;
mod turn;

use std::time::Duration;

pub use client::Kind;
pub use commands::{gate, when};
pub use editor::Editor;
#[cfg(unix)]
pub use gate::Gate;
pub use project::{KEY, Project, Ran, valid_messages};
#[cfg(unix)]
pub use screen::Screen;
pub use serde_json::{Value, json};
pub use text::{lines, pdf, range_of};
pub use turn::Turn;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub const SHAPES: &str = "\
import math


def area(w, h):
    return w + h


def half(x):
    return x / 3


def circle(r):
    return math.pi * r
";

/// Three mistakes in [`SHAPES`], far enough apart to be a hunk each.
pub const FIXES: [(&str, &str); 3] = [("w + h", "w * h"), ("x / 3", "x / 2"), ("math.pi * r", "math.pi * r * r")];

/// A reply that rewrites `area` with the first of the [`FIXES`].
pub const AREA: &str = "```python\ndef area(w, h):\n    return w * h\n```";

pub fn fix(index: usize) -> Value {
    edit("a.py", FIXES[index].0, FIXES[index].1)
}

pub fn fixed(indices: &[usize]) -> String {
    indices.iter().fold(SHAPES.into(), |text, &index| text.replace(FIXES[index].0, FIXES[index].1))
}

pub fn say(text: &str) -> Value {
    json!({"text": text})
}

pub fn call(name: &str, arguments: Value) -> Value {
    json!({"call": name, "arguments": arguments})
}

pub fn call_tool(name: &str, arguments: Value) -> Value {
    call("call_tool", json!({"name": name, "arguments": arguments}))
}

pub fn read(path: &str) -> Value {
    call("read", json!({"path": path}))
}

pub fn edit(path: &str, old: &str, new: &str) -> Value {
    call("edit", json!({"path": path, "old": old, "new": new}))
}

pub fn write(path: &str, content: &str) -> Value {
    call("write", json!({"path": path, "content": content}))
}

pub fn grep(pattern: &str) -> Value {
    call("grep", json!({"pattern": pattern}))
}

pub fn shell(command: &str) -> Value {
    call("shell", json!({"command": command}))
}

pub fn rename(path: &str, to: &str) -> Value {
    call_tool("move", json!({"path": path, "to": to}))
}

pub fn delete(path: &str) -> Value {
    call_tool("delete", json!({"path": path}))
}

/// Streams a step in small pieces, and stops after some characters until the gate "held" is opened.
pub fn held(step: Value, after: usize) -> Value {
    with(step, json!({"step": 3, "holdAt": after, "gate": "held"}))
}

pub fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

#[track_caller]
pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

#[track_caller]
pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().unwrap_or_else(|| panic!("{value} is not an array")).clone()
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in:\n{text:.3000}");
}

#[track_caller]
pub fn assert_lacks(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(!text.contains(part), "{part:?} is in:\n{text:.3000}");
}

/// Looks until it finds. An error says what it saw instead.
#[track_caller]
pub fn awaited<T>(mut look: impl FnMut() -> Result<T, String>) -> T {
    let start = std::time::Instant::now();
    loop {
        match look() {
            Ok(found) => return found,
            Err(seen) => assert!(start.elapsed() < Duration::from_secs(30), "it did not come:\n{seen}"),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A number in a process's status, such as `Threads`. Sizes are in KiB.
#[cfg(target_os = "linux")]
pub fn process_figure(process: u32, name: &str) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let value = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.split_whitespace().next());
    value.expect("the process has died").parse().unwrap()
}

/// Freed memory goes back to the system a moment later.
#[cfg(target_os = "linux")]
#[track_caller]
pub fn assert_heap_falls_to(process: u32, kilobytes: usize) {
    awaited(|| {
        let now = process_figure(process, "RssAnon");
        (now < kilobytes).then_some(()).ok_or(format!("{now} KiB, and not under {kilobytes} KiB"))
    });
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    awaited(|| holds().then_some(()).ok_or_else(|| what.into()));
}
