//! Each check fails when its fault is planted.

use crate::run::{Run, project};
use crate::support::*;

/// Plants a fault once the model has changed something, and audits.
fn plant(fault: impl FnOnce(&mut Run)) {
    let project = project();
    let mut run = Run::new(&project, 2);
    run.work_until(|run| run.hunks.has_any());
    run.settle();
    fault(&mut run);
    run.conclude();
}

fn tamper(run: &mut Run, sql: &str) {
    run.kill(Kind::Extension);
    let database = rusqlite::Connection::open(run.project.home.join("emendo.db")).unwrap();
    database.execute_batch(sql).unwrap();
}

#[test]
#[should_panic(expected = "typed text is lost")]
fn a_lost_keystroke() {
    plant(|run| run.editor.retype(crate::typist::FILES[run.typist.file], "# part 2", "# part "));
}

#[test]
#[should_panic(expected = "a message is lost")]
fn a_lost_message() {
    plant(|run| tamper(run, "DELETE FROM messages WHERE body ->> 'status' = 'done'"));
}

/// A cancel can do the same to any message, if it is quick enough.
#[test]
fn a_message_that_goes_back_to_the_user_is_not_lost() {
    plant(|run| {
        let (session, images) = (run.ledger.sessions().pop(), json!([{"path": "missing.png"}]));
        run.send("emendo/chat", json!({"text": "Look at this", "sessionId": session, "images": images}));
    });
}

#[test]
#[should_panic(expected = "which waited in")]
fn a_lost_waiting_message() {
    plant(|run| {
        run.project.model.improvise(|_| json!([gate("busy")]));
        let session = run.ledger.sessions().pop();
        run.chat(session.clone());
        run.project.model.wait_at("busy");
        run.chat(session);
        run.editor.sync();
        tamper(run, "DELETE FROM waiting");
    });
}

#[test]
#[should_panic(expected = "a message is lost or changed in the database")]
fn a_changed_message() {
    plant(|run| {
        run.audit();
        tamper(run, "UPDATE messages SET body = body || ' ' WHERE number = 1");
    });
}

#[test]
#[should_panic(expected = "a hunk is lost: none has")]
fn a_lost_hunk() {
    plant(|run| tamper(run, "DELETE FROM file_turns"));
}

#[test]
#[should_panic(expected = "a hunk is lost: [0] stay")]
fn a_change_without_a_hunk() {
    plant(|run| {
        run.turn_to(0);
        run.editor.type_at("a.py", 0, "slot0 = 0\n");
    });
}

#[cfg(target_os = "linux")]
#[test]
#[should_panic(expected = "the server hangs")]
fn a_hang() {
    plant(|run| {
        // SAFETY: this only signals the server, which is our child.
        unsafe { libc::kill(run.editor.server_id() as i32, libc::SIGSTOP) };
        run.patience = std::time::Duration::from_millis(200);
        run.chat(None);
    });
}

/// Buffers that are never closed stand in for a leak, and replies that never come for one of descriptors.
#[cfg(target_os = "linux")]
#[test]
fn a_leak() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let mut gauge = crate::gauge::Gauge::new(editor.server_id());
    for round in 0..20 {
        let (name, held) = (format!("{round}.txt"), round.to_string());
        project.write(&name, "a line of text\n".repeat(30_000));
        editor.open(&name);
        project.reply([gate(&held)]);
        editor.request("emendo/chat", json!({"text": "go"}));
        project.model.wait_at(&held);
        gauge.read();
    }
    let rises = gauge.rises();
    assert!(rises.contains(&"KiB of heap") && rises.contains(&"file descriptors"), "{}", gauge.summary());
}
