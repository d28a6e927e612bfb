//! The command line, from a process's start to its exit.

use super::{Case, case, subject};
use crate::linux::samples::{fenced, source};
use crate::linux::trial::{Through, Trial};
use crate::support::*;

const SHELL: &[Through] = &[Through::Shell];

/// They need no preparation. A server ends with its input.
const SIMPLE: [&str; 17] = [
    "emendo help",
    "emendo completions bash",
    "emendo run Hello",
    "emendo sessions: 50 stored",
    "emendo sessions invoice: in 50 stored",
    "emendo index: 700 files, warm",
    "emendo search shared_total: 700 files",
    "emendo map: 700 files",
    "emendo docs check: 40 names",
    "emendo models",
    "emendo permissions",
    "emendo trust --yes",
    "emendo key",
    "emendo doctor",
    "emendo lsp",
    "emendo acp",
    "emendo host",
];

/// `prepare` gives more arguments, with spaces between them.
fn command(name: &'static str, prepare: fn(&mut Trial) -> String) -> Case {
    case(name, SHELL, move |trial| {
        let line = format!("{} {}", subject(name), prepare(trial));
        let arguments: Vec<&str> = line.split_whitespace().skip(1).collect();
        trial.time(|trial| trial.project.emendo(&arguments).exits(0));
    })
}

fn with_hunks(trial: &mut Trial) -> String {
    trial.make_hunks();
    String::new()
}

fn with_undone_hunks(trial: &mut Trial) -> String {
    trial.make_hunks();
    trial.project.undo();
    String::new()
}

fn with_plan(trial: &mut Trial) -> String {
    trial.propose_plan();
    String::new()
}

fn exported(trial: &mut Trial) -> String {
    trial.project.emendo(&["export", "--session", &trial.world.long_session, &trial.path(".json")]).exits(0);
    trial.path(".json")
}

pub fn cases() -> Vec<Case> {
    let prepared = [
        command("emendo run: after 50 turns", |trial| {
            let path = exported(trial);
            format!("--session {} Hello", trial.project.emendo(&["import", &path]).stdout)
        }),
        command("emendo run: a write of 1 MB, 16 characters at a time", |trial| {
            let content = "a line of forty bytes, newline included\n".repeat(trial.scaled(25_000));
            trial.world.script([with(write(&trial.path(".txt"), &content), json!({"step": 16, "burst": true}))]);
            "Write".into()
        }),
        command("emendo run: an edit of 2,500 hunks", |trial| {
            trial.world.script([trial.change_all(2_500)]);
            "Edit".into()
        }),
        command("emendo edit --yes: in 2,000 lines", |trial| {
            trial.world.script([fenced("def step_1(value):\n    return 0\n")]);
            format!("{}:5-6 Return 0", trial.long_file())
        }),
        command("emendo plan: 5 steps", with_plan),
        command("emendo plan run --yes: 5 steps", with_plan),
        command("emendo changes: 250 hunks", with_hunks),
        command("emendo keep: 250 hunks", with_hunks),
        command("emendo undo: 250 hunks", with_hunks),
        command("emendo undo: 2,500 hunks", |trial| {
            trial.act(trial.change_all(2_500));
            String::new()
        }),
        command("emendo redo: 250 hunks", with_undone_hunks),
        case("emendo apply --block: to 2,000 lines", SHELL, |trial| {
            let (path, block) = (trial.long_file(), source(8).replace("return", "yield"));
            trial.time(|trial| trial.project.emendo_with_input(&["apply", "--yes", "--block", &path], &block).exits(0));
        }),
        case("emendo review: to keep one of 250 hunks", SHELL, |trial| {
            trial.make_hunks();
            trial.time(|trial| {
                let mut screen = Screen::start(trial.project, &["review", "--plain"]);
                screen.press("k\nq\n");
                assert_eq!(screen.exit_code(), Some(0));
            });
        }),
        command("emendo export: 50 turns", |trial| {
            format!("--session {} {}", trial.world.long_session, trial.path(".json"))
        }),
        command("emendo import: 50 turns", exported),
        command("emendo docs write: 20 files", |trial| format!("lib {}", trial.path(".md"))),
        case("emendo serve: until it answers", SHELL, |trial| {
            trial.time(|trial| crate::http::Server::start(trial.project, &[]).get("health"));
        }),
        case("emendo: until the chat shows 50 turns", SHELL, |trial| {
            trial.time(|trial| Screen::start(trial.project, &["--session", &trial.world.long_session]).until("agent>"));
        }),
    ];
    SIMPLE.into_iter().map(|name| command(name, |_| String::new())).chain(prepared).collect()
}
