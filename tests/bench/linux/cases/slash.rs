//! Slash commands. Those that open a session include its last 20 turns.

use super::{APIS, CHATS, Case, case, subject};
use crate::linux::trial::Trial;
use crate::linux::world::TURNS;

/// They need no preparation, and start no turn.
const SIMPLE: [&str; 27] = [
    "/help",
    "/new",
    "/sessions: 50 stored",
    "/sessions invoice: in 50 stored",
    "/rename Invoices",
    "/model",
    "/think high",
    "/test",
    "/permissions",
    "/settings",
    "/docs check: 40 names",
    "/agents",
    "/tasks",
    "/connect status",
    "/speak off",
    "/mcp",
    "/tools",
    "/plugins: 5",
    "/hooks",
    "/buttons",
    "/rules: 5, in 700 files",
    "/skills: 5",
    "/commands: 5",
    "/memory: 50",
    "/memory invoice7: in 50",
    "/memory graph: 50",
    "/stats",
];
/// They need no preparation, and start a turn.
const SENDING: [&str; 12] = [
    "/continue",
    "/ask Why?",
    "/plan How?",
    "/agent Go on",
    "/explain shared_total",
    "/fix long.py:6",
    "/tests shared_total",
    "/doc shared_total",
    "/implement docs/guide.md#topic-7",
    "/init",
    "/profile",
    "/prompt0 core.py: a prompt command",
];

/// `prepare` gives what follows the command.
fn command(name: &'static str, prepare: fn(&mut Trial) -> String) -> Case {
    case(name, CHATS, move |trial| {
        let text = format!("{} {}", subject(name), prepare(trial));
        trial.time(|trial| trial.door.slash(text.trim_end()));
    })
}

/// To the end of the turn that it starts.
fn turn(name: &'static str, prepare: fn(&mut Trial) -> String) -> Case {
    case(name, CHATS, move |trial| {
        let text = format!("{} {}", subject(name), prepare(trial));
        trial.time(|trial| trial.door.turn(text.trim_end()));
    })
}

fn nothing(_: &mut Trial) -> String {
    String::new()
}

fn with_hunks(trial: &mut Trial) -> String {
    trial.make_hunks();
    String::new()
}

fn in_long_session(trial: &mut Trial) -> String {
    trial.open_long_session();
    String::new()
}

fn with_plan(trial: &mut Trial) -> String {
    trial.propose_plan();
    String::new()
}

pub fn cases() -> Vec<Case> {
    let prepared = [
        command("/resume: 50 turns", |trial| trial.world.long_session.clone()),
        command("/usage: 50 turns", in_long_session),
        command("/fork: 50 turns", |trial| in_long_session(trial) + &trial.scaled(TURNS).to_string()),
        command("/export markdown: 50 turns", |trial| in_long_session(trial) + &trial.path(".md")),
        command("/export json: 50 turns", |trial| in_long_session(trial) + &trial.path(".json")),
        command("/import: 50 turns", |trial| {
            let path = in_long_session(trial) + &trial.path(".json");
            trial.door.slash(&format!("/export {path}"));
            path
        }),
        command("/delete: 50 turns", |trial| {
            let path = trial.path(".json");
            trial.project.emendo(&["export", "--session", &trial.world.long_session, &path]).exits(0);
            format!("{} yes", trial.project.emendo(&["import", &path]).exits(0).stdout.trim())
        }),
        command("/rewind: the last of 50 turns", |trial| {
            trial.fork_long_session();
            format!("{} both", trial.scaled(TURNS))
        }),
        turn("/retry: the last of 50 turns", |trial| {
            trial.fork_long_session();
            String::new()
        }),
        turn("/compact: 50 turns", |trial| {
            trial.fork_long_session();
            String::new()
        }),
        command("/changes: 250 hunks", with_hunks),
        command("/keep: 250 hunks", with_hunks),
        command("/undo: 250 hunks", with_hunks),
        command("/redo: 250 hunks", |trial| {
            trial.make_hunks();
            trial.door.slash("/undo");
            String::new()
        }),
        Case {
            doors: APIS,
            ..command("/apply: 250 hunks", |trial| {
                trial.world.script([trial.change_all(crate::linux::trial::HUNKS)]);
                trial.api().ask("emendo/chat", crate::support::json!({"text": "Go on", "review": "before"}));
                trial.api().finish_turn();
                String::new()
            })
        },
        turn("/commit: 250 hunks", with_hunks),
        turn("/review: 250 hunks", with_hunks),
        turn("/document: 20 files", |trial| format!("lib {}", trial.path(".md"))),
        command("/steps: 5", with_plan),
        turn("/steps run: 5", with_plan),
        case("/task: until its report has been answered", APIS, |trial| {
            trial.time(|trial| {
                trial.door.slash("/task Look around");
                trial.api().finish_turn();
            });
        }),
        command("/remember: among 50", |trial| format!("queue{0} feeds worker{0}", trial.number)),
        command("/private", nothing),
    ];
    let simple = SIMPLE.into_iter().map(|name| command(name, nothing));
    simple.chain(SENDING.map(|name| turn(name, nothing))).chain(prepared).collect()
}
