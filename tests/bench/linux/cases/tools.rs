//! The model's tools. `emendo/chat: a word` is the cost of a turn without one.

use super::{APIS, CHATS, Case, case, subject};
use crate::linux::samples::{plan, prose, repeated, source, table};
use crate::linux::trial::{HUNKS, STEPS, Trial};
use crate::linux::world::LINES;
use crate::support::*;

/// `prepare` gives the model's whole reply.
fn reply(name: &'static str, prepare: impl Fn(&mut Trial) -> Value + 'static) -> Case {
    case(name, CHATS, move |trial| {
        let reply = prepare(trial);
        trial.time(|trial| trial.act(reply));
    })
}

/// `prepare` gives the call's arguments.
fn tool(name: &'static str, prepare: fn(&mut Trial) -> Value) -> Case {
    reply(name, move |trial| call(subject(name), prepare(trial)))
}

fn workbook(trial: &Trial) -> Value {
    json!({"path": trial.path(".xlsx"), "sheets": [{"name": "Data", "csv": "data.csv", "rows": [[trial.number]]}]})
}

fn written_workbook(trial: &mut Trial) -> String {
    trial.act(call("write_workbook", workbook(trial)));
    trial.path(".xlsx")
}

pub fn cases() -> Vec<Case> {
    [files(), code(), running(), documents(), conversation()].into_iter().flatten().collect()
}

fn files() -> Vec<Case> {
    vec![
        tool("read: 100 of 2,000 lines", |trial| json!({"path": trial.long_file(), "offset": 900, "limit": 100})),
        tool("read: a symbol in 2,000 lines", |trial| json!({"path": trial.long_file(), "symbol": "step_7"})),
        tool("read: a folder of 35", |_| json!({"path": "src"})),
        reply("edit: in 2,000 lines", |trial| edit(&trial.long_file(), "def step_7(value)", "def step_7(value=0)")),
        tool(
            "edit: a symbol in 2,000 lines",
            |trial| json!({"path": trial.long_file(), "symbol": "step_7", "new": "def step_7():\n    pass\n"}),
        ),
        reply("edit: 250 hunks", |trial| trial.change_all(HUNKS)),
        reply("edit: among 250 hunks", |trial| edit(&trial.make_hunks(), "def step_7(value)", "def step_7(value=0)")),
        reply("write: 2,000 lines, 16 characters at a time", |trial| {
            with(write(&trial.path(".py"), &source(trial.scaled(LINES))), json!({"step": 16}))
        }),
        tool("append: to 2,000 lines", |trial| json!({"path": trial.long_file(), "content": "x = 1\n"})),
        tool("move: 20 files", |trial| json!({"path": trial.folder(), "to": trial.path("moved")})),
        tool("copy: 20 files", |trial| json!({"path": trial.folder(), "to": trial.path("copied")})),
        tool("delete: 20 files", |trial| json!({"path": trial.folder()})),
        tool("delete: 2,000 lines", |trial| json!({"path": trial.long_file()})),
        tool("replace: in 20 files", |trial| json!({"old": "step_7(", "new": "step_seven(", "path": trial.folder()})),
    ]
}

fn code() -> Vec<Case> {
    vec![
        tool("grep: 700 files", |_| json!({"pattern": "job_[0-9]+_7x"})),
        tool("search: 700 files", |_| json!({"query": "shared total of an order"})),
        tool("search_docs: 20 pages", |_| json!({"query": "round the invoice"})),
        tool("map: 700 files", |_| json!({})),
        tool("outline: 2,000 lines", |trial| json!({"path": trial.long_file()})),
        tool("compare: 20 changed files", |_| json!({"from": "HEAD~1", "to": "HEAD"})),
        tool("dependency: a symbol in 20 files", |_| json!({"name": "pad", "symbol": "pad_7_7"})),
        tool("lookup: a definition", |_| json!({"symbol": "shared_total"})),
        tool("lookup: references in 700 files", |_| json!({"symbol": "shared_total", "want": "references"})),
        tool("callers: 70", |_| json!({"symbol": "shared_total"})),
        tool("callees", |_| json!({"symbol": "job_7_7", "depth": 3})),
        tool("dependencies: 700 importers", |_| json!({"path": "core.py"})),
        tool("unused: 700 files", |_| json!({})),
    ]
}

fn running() -> Vec<Case> {
    vec![
        reply("shell: read-only, in 700 files", |_| shell("echo hello")),
        reply("shell: changes one of 700 files", |trial| shell(&format!("touch {}", trial.path(".txt")))),
        reply("shell: prints 10,000 lines", |trial| shell(&format!("seq {}", trial.scaled(10_000)))),
        reply("process: start and list", |_| {
            let process = |arguments| call("process", arguments);
            json!([process(json!({"action": "start", "command": "echo up"})), process(json!({"action": "list"}))])
        }),
        // The terminal would wait for the user to stop typing before it asks.
        Case { doors: APIS, ..tool("script", |_| json!({"interpreter": "bash", "code": "echo hello"})) },
        tool("environment", |_| json!({})),
        tool("fetch: 40 KB of HTML", |trial| json!({"url": format!("http://{}/{}", trial.world.site, trial.number)})),
        tool("web_search: 10 hits", |trial| json!({"query": format!("topic {}", trial.number)})),
        tool("find_tools: with 200 of an MCP server", |_| json!({"query": "chart"})),
        reply("call_tool: an MCP server's", |_| call_tool("mcp__mock__pid", json!({}))),
        reply("call_tool: one of 5 plugins'", |_| call_tool("plugin__plugin0__greet0", json!({}))),
        tool("plugin", |_| json!({"action": "guide"})),
    ]
}

fn documents() -> Vec<Case> {
    vec![
        tool("write_workbook: 2,000 rows", |trial| workbook(trial)),
        tool(
            "patch_workbook: a cell in 2,000 rows",
            |trial| json!({"path": written_workbook(trial), "cells": {"B2": 5}}),
        ),
        tool("read_document: a workbook of 2,000 rows", |trial| json!({"path": written_workbook(trial)})),
        tool("chart: 200 points", |trial| {
            let csv = trial.file(".csv", table(trial.scaled(200)));
            json!({"path": trial.path(".svg"), "type": "line", "csv": csv, "columns": ["id", "amount"]})
        }),
        tool("diagram: 15 nodes", |trial| {
            let edges = repeated(trial.scaled(15) - 1, |node| format!("n{} --> n{}\n", node / 2, node + 1));
            json!({"path": trial.path(".svg"), "mermaid": format!("flowchart TD\n{edges}")})
        }),
        tool(
            "save_version: 30 KB",
            |trial| json!({"path": trial.file(".md", prose(trial.scaled(200))), "change": "New"}),
        ),
        tool(
            "sql: 2,000 rows of CSV",
            |_| json!({"database": "data.csv", "query": "select city, sum(amount) from data group by city"}),
        ),
        tool("statistics: 2,000 rows of CSV", |_| json!({"database": "data.csv"})),
        tool("calculate: 5 lines", |trial| json!({"expression": "2^70 / 3\n".repeat(trial.scaled(5))})),
    ]
}

fn conversation() -> Vec<Case> {
    vec![
        tool("todo: 5 items", |trial| json!({"items": repeated(trial.scaled(5), |item| format!("[x] Part {item}\n"))})),
        tool("recall: in 50 turns", |trial| {
            trial.fork_long_session();
            json!({"query": "invoice7 part"})
        }),
        tool("skill: one of 5", |trial| json!({"name": format!("skill{}", trial.number % 5)})),
        tool("task", |_| json!({"prompt": "Look around"})),
        reply("task: 4 at once", |trial| {
            (0..trial.scaled(4)).map(|_| call("task", json!({"prompt": "Look"}))).collect()
        }),
        tool("tasks", |_| json!({"action": "list"})),
        case("plan: 5 steps", CHATS, |trial| {
            trial.world.script([plan(trial.scaled(STEPS))]);
            trial.time(|trial| trial.door.turn("/plan Plan it"));
        }),
        case("ask: until the question is shown", APIS, |trial| {
            trial.world.script([call("ask", json!({"question": "Which?", "options": ["This", "That"]}))]);
            let question = trial.time(|trial| {
                trial.api().begin("Go on");
                trial.api().until("question")
            });
            trial.api().request("emendo/answer", json!({"id": question["id"], "choice": question["choices"][0]["id"]}));
            trial.api().finish_turn();
        }),
    ]
}
