//! What each server spends while nobody uses it, after a turn that used the index, an MCP server and a plugin.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::clock;
use super::report::{heading, milliseconds, row};
use super::trial::{Door, Through};
use super::world::World;
use crate::http::Server;
use crate::support::*;

pub const TITLE: &str = "Idle servers";
/// The runtime's spare threads end ten seconds after their last work.
const WINDING_DOWN: Duration = Duration::from_secs(15);
const SHORTEST_WATCH: Duration = Duration::from_secs(35);
/// Some timers run out once, such as that of an unused connection to the model. Any polling goes past this.
const MOST_WAKE_UPS: u64 = 10;

type Spent = (Duration, HashMap<PathBuf, u64>);

pub struct Servers<'a> {
    ids: Vec<(&'static str, u32)>,
    at_rest: JoinHandle<(Instant, Vec<Spent>)>,
    doors: Vec<Door<'a>>,
    server: Server,
    children: Vec<Child>,
}

impl<'a> Servers<'a> {
    /// They are watched while the rest of the benchmark runs.
    pub fn start(world: &'a World) -> Self {
        let script = || {
            let (search, change) =
                (call("search", json!({"query": "total"})), write(&format!("{}.py", world.number()), "x"));
            world.script([json!([
                search,
                call_tool("mcp__mock__pid", json!({})),
                call_tool("plugin__plugin0__greet0", json!({})),
                change
            ])]);
        };
        let (mut ids, mut doors, mut children) = (Vec::new(), Vec::new(), Vec::new());
        for (name, through) in [("emendo lsp", Through::Lsp), ("emendo", Through::Terminal)] {
            let mut door = Door::open(world, through);
            script();
            door.turn("Go on");
            ids.push((name, door.server().unwrap()));
            doors.push(door);
        }
        // With no stream of events, which is sent a sign of life now and then.
        let server = Server::start(&world.project, &[]);
        script();
        assert_eq!(server.post("chat", json!({"text": "Go on"}))["status"], "end");
        ids.push(("emendo serve", server.child.id()));
        for (name, turn) in [("emendo host", host as fn(&Project) -> Child), ("emendo acp", acp)] {
            script();
            children.push(turn(&world.project));
            ids.push((name, children.last().unwrap().id()));
        }
        let watched = ids.clone();
        let at_rest = thread::spawn(move || {
            thread::sleep(WINDING_DOWN);
            (Instant::now(), watched.iter().map(|&(_, id)| spent(id)).collect())
        });
        Self { ids, at_rest, doors, server, children }
    }

    pub fn report(self, faults: &mut Vec<String>) -> String {
        let (began, before) = self.at_rest.join().unwrap();
        thread::sleep(SHORTEST_WATCH.saturating_sub(began.elapsed()));
        let legend = format!("Over {} s, from {} s after a turn.", began.elapsed().as_secs(), WINDING_DOWN.as_secs());
        let mut table = heading(TITLE, &legend, &["Server", "Wake-ups", "CPU, in ms"]);
        for (&(name, id), (cpu_before, sleeps_before)) in self.ids.iter().zip(before) {
            let (cpu, sleeps) = spent(id);
            let woken: u64 = sleeps.iter().map(|(thread, count)| count - sleeps_before.get(thread).unwrap_or(&0)).sum();
            if woken > MOST_WAKE_UPS {
                faults.push(format!("`{name}` woke {woken} times while it was idle."));
            }
            table += &row([format!("`{name}`"), woken.to_string(), milliseconds(cpu - cpu_before)]);
        }
        drop((self.doors, self.server));
        self.children.into_iter().for_each(|mut child| drop(child.wait()));
        table + "\n"
    }
}

fn spent(server: u32) -> Spent {
    (clock::cpu(server), clock::sleeps(server).collect())
}

fn host(project: &Project) -> Child {
    let mut child = project.command(&["host"]).stdin(Stdio::piped()).spawn().unwrap();
    exchange(&mut child, "emendo/chat", json!({"text": "Go on"}), "assistant_done");
    child
}

fn acp(project: &Project) -> Child {
    let mut child = project.command(&["acp"]).stdin(Stdio::piped()).spawn().unwrap();
    exchange(&mut child, "initialize", json!({"protocolVersion": 1}), "protocolVersion");
    let made = exchange(&mut child, "session/new", json!({"cwd": project.root, "mcpServers": []}), "\"result\"");
    let prompt = json!({"sessionId": made["result"]["sessionId"], "prompt": [{"type": "text", "text": "Go on"}]});
    exchange(&mut child, "session/prompt", prompt, "stopReason");
    child
}

/// Sends a request as a line, and reads up to the line that has `awaited`.
fn exchange(child: &mut Child, method: &str, params: Value, awaited: &str) -> Value {
    let request = json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params});
    writeln!(child.stdin.as_mut().unwrap(), "{request}").unwrap();
    // With no buffer, nothing is read beyond that line.
    let mut lines = BufReader::with_capacity(1, child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    serde_json::from_str(&lines.find(|line| line.contains(awaited)).expect(awaited)).unwrap()
}
