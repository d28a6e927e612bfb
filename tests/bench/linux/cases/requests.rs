//! The protocol's requests.

use super::{APIS, CHATS, Case, case, subject};
use crate::linux::samples::{fenced, plan, prose, source};
use crate::linux::trial::{Door, STEPS, Trial};
use crate::support::*;

/// `prepare` gives the parameters.
fn request(name: &'static str, prepare: fn(&mut Trial) -> Value) -> Case {
    case(name, APIS, move |trial| {
        let params = prepare(trial);
        trial.time(|trial| trial.api().request(subject(name), params));
    })
}

/// To the end of the turn that it starts in the current session.
fn turn(name: &'static str, prepare: fn(&mut Trial) -> Value) -> Case {
    case(name, APIS, move |trial| {
        let params = prepare(trial);
        trial.time(|trial| {
            let is_in_session = subject(name) != "emendo/revise";
            if is_in_session {
                trial.api().ask(subject(name), params)
            } else {
                trial.api().request(subject(name), params)
            };
            trial.api().finish_turn();
        });
    })
}

/// `prepare` gives the message.
fn message(name: &'static str, prepare: fn(&mut Trial) -> String) -> Case {
    case(name, CHATS, move |trial| {
        let text = prepare(trial);
        trial.time(|trial| trial.door.turn(&text));
    })
}

fn completion(name: &'static str, typed: &'static str) -> Case {
    case(name, CHATS, move |trial| {
        trial.time(|trial| match trial.door {
            Door::Terminal(terminal) => terminal.press(&format!("{typed}\t")),
            _ => drop(trial.api().request("emendo/complete", json!({"text": typed}))),
        })
    })
}

fn with_hunks(trial: &mut Trial) -> Value {
    json!({"uri": trial.project.uri(&trial.make_hunks())})
}

fn first_hunk(trial: &mut Trial) -> Value {
    let filter = with_hunks(trial);
    trial.api().request("emendo/changes", filter)["files"][0]["hunks"][0]["id"].take()
}

/// Starts a turn that waits for the user, and gives its question.
fn hold_turn(trial: &mut Trial) -> Value {
    trial.world.script([call_tool("ask", json!({"question": "Which?", "options": ["This", "That"]}))]);
    trial.api().begin("Go on");
    trial.api().until("question")
}

fn cancel(trial: &mut Trial) {
    trial.api().ask("emendo/cancel", json!({}));
    trial.api().finish_turn();
}

fn last_turn(trial: &mut Trial) -> Value {
    trial.api().ask("emendo/history", json!({"limit": 1}))["turns"][0]["turnId"].take()
}

pub fn cases() -> Vec<Case> {
    vec![
        message("emendo/chat: a word", |_| "Go on".into()),
        message("emendo/chat: a session's first", |trial| {
            trial.door.slash("/new");
            "Why does shared_total round the invoice?".into()
        }),
        message("emendo/chat: after 50 turns", |trial| {
            trial.fork_long_session();
            "Go on".into()
        }),
        message("emendo/chat: with a file, a symbol and a folder", |_| "See @long.py @shared_total @lib/ now".into()),
        message("emendo/chat: with the diff of 250 hunks", |trial| {
            trial.make_hunks();
            "See @diff now".into()
        }),
        message("emendo/chat: a reply of 2,000 deltas", |trial| {
            trial.world.script([with(say(&prose(trial.scaled(50))), json!({"step": 4}))]);
            "Go on".into()
        }),
        turn("emendo/plan: 5 steps", |trial| {
            trial.world.script([plan(trial.scaled(STEPS))]);
            json!({"text": "Plan it"})
        }),
        turn("emendo/runPlan: 5 steps", |trial| {
            trial.propose_plan();
            json!({})
        }),
        turn("emendo/edit: in 2,000 lines", |trial| {
            trial.world.script([fenced("def step_1(value):\n    return 0\n")]);
            json!({"uri": trial.project.uri(&trial.long_file()), "range": lines(4, 6), "instruction": "Return 0"})
        }),
        turn(
            "emendo/apply: a block, to 2,000 lines",
            |trial| json!({"uri": trial.project.uri(&trial.long_file()), "code": source(8).replace("return", "yield")}),
        ),
        turn("emendo/revise: one of 250 hunks", |trial| {
            let hunk = first_hunk(trial);
            trial.world.script([fenced("    yield 0\n")]);
            json!({"hunkIds": [hunk], "instruction": "Yield 0"})
        }),
        request("emendo/sides: 250 hunks", with_hunks),
        request("emendo/changes: 250 hunks", with_hunks),
        request("emendo/keep: 250 hunks", with_hunks),
        request("emendo/undo: 250 hunks", with_hunks),
        request("emendo/undo: one of 250 hunks", |trial| json!({"hunkIds": [first_hunk(trial)]})),
        request("emendo/apply: 250 hunks", |trial| {
            let filter = with(with_hunks(trial), json!({"turnId": last_turn(trial)}));
            trial.api().request("emendo/undo", filter.clone());
            filter
        }),
        request("emendo/redo: 250 hunks", |trial| {
            let filter = with_hunks(trial);
            trial.api().request("emendo/undo", filter);
            json!({})
        }),
        request("emendo/rewind: 250 hunks, after 50 turns", |trial| {
            trial.fork_long_session();
            trial.make_hunks();
            json!({"turnId": last_turn(trial), "sessionId": trial.api().session, "files": true})
        }),
        request("emendo/history: 50 turns", |trial| json!({"sessionId": trial.world.long_session})),
        request(
            "emendo/history: the last 20 of 50",
            |trial| json!({"sessionId": trial.world.long_session, "limit": 20}),
        ),
        request("emendo/sessions: 50 stored", |_| json!({})),
        request("emendo/tools", |_| json!({})),
        request("emendo/stats", |_| json!({})),
        request("emendo/permissions", |_| json!({})),
        request("emendo/trust", |_| json!({})),
        request("emendo/keys", |_| json!({})),
        request("emendo/buttons", |_| json!({})),
        request("emendo/model", |_| json!({})),
        request("emendo/command", |_| json!({"text": "/agent"})),
        request("emendo/links: 40 names", |trial| json!({"text": prose(trial.scaled(20))})),
        completion("emendo/complete: a command", "/re"),
        completion("emendo/complete: a session", "/resume "),
        completion("emendo/complete: a path", "@module12"),
        completion("emendo/complete: a symbol", "@shared_t"),
        case("emendo/answer: to the turn's end", APIS, |trial| {
            let question = hold_turn(trial);
            trial.time(|trial| {
                trial
                    .api()
                    .request("emendo/answer", json!({"id": question["id"], "choice": question["choices"][0]["id"]}));
                trial.api().finish_turn();
            });
        }),
        case("emendo/cancel: to the turn's end", APIS, |trial| {
            hold_turn(trial);
            trial.time(cancel);
        }),
        case("emendo/withdraw", APIS, |trial| {
            hold_turn(trial);
            trial.api().begin("And then this");
            trial.time(|trial| trial.api().ask("emendo/withdraw", json!({})));
            cancel(trial);
        }),
    ]
}
