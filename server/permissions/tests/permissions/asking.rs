use emendo_permissions::{Access, Answer, Denied, Job};
use emendo_protocol::Mode;
use emendo_web::{Gate, Hop};
use futures::future::join_all;

use crate::scratch::Scratch;

/// Which of the reads, made at once, are allowed.
async fn read(scratch: &Scratch, names: &[&str]) -> Vec<bool> {
    join_all(names.iter().map(async |name| scratch.file(name, Access::Read).await.is_ok())).await
}

/// The same for requests. Only the gate hears of them.
async fn fetch(scratch: &Scratch, urls: &[&str]) -> Vec<bool> {
    let admit = async |url: &&str| {
        let url = &url.parse().unwrap();
        let hop = Hop { method: "GET", url, body: None, headers: &[], private: false, search: false };
        scratch.permissions.web_gate().admit(&hop).await.is_ok()
    };
    join_all(urls.iter().map(admit)).await
}

#[tokio::test]
async fn one_answer_serves_the_reads_of_a_file_that_wait_for_it() {
    let scratch = Scratch::new(Mode::Agent, &[Answer::Allow, Answer::Decline, Answer::Decline]);
    assert_eq!(read(&scratch, &[".env", "a.key", ".env", "a.key"]).await, [true, false, true, false]);
    assert_eq!(scratch.questions(), 2);
    assert_eq!(read(&scratch, &[".env"]).await, [false]);
}

#[tokio::test]
async fn a_grant_covers_the_calls_that_were_waiting() {
    let scratch = Scratch::new(Mode::Agent, &[Answer::Session, Answer::Session, Answer::Decline]);
    assert_eq!(read(&scratch, &["../notes/a", "../notes/b"]).await, [true, true]);
    let urls = ["https://a.test/1", "https://b.test/1", "https://a.test/2", "https://b.test/2"];
    assert_eq!(fetch(&scratch, &urls).await, [true, false, true, false]);
    assert_eq!(scratch.questions(), 3);
}

#[tokio::test]
async fn allowing_one_request_sends_no_other_unseen() {
    let scratch = Scratch::new(Mode::Agent, &[Answer::Allow, Answer::Decline]);
    assert_eq!(fetch(&scratch, &["https://a.test/1", "https://a.test/?data"]).await, [true, false]);
}

#[test]
fn only_read_only_commands_are_free() {
    let scratch = Scratch::new(Mode::Agent, &[]);
    scratch.permissions.allow_check("make");
    let lines = ["ls", "cat .env", "make", "rm -rf /"];
    assert_eq!(lines.map(|line| scratch.permissions.is_free_command(line)), [true, false, false, false]);
}

#[tokio::test]
async fn the_check_runs_unasked_as_it_is_written_and_only_in_agent_mode() {
    let run = async |scratch: &Scratch, line: &str| scratch.permissions.command(&Job::Command(line.into())).await;
    let [agent, plan] = [Mode::Agent, Mode::Plan].map(|mode| Scratch::new(mode, &[Answer::Decline]));
    for line in ["make *", "rm -rf /"] {
        agent.permissions.allow_check(line);
        plan.permissions.allow_check(line);
    }
    assert!(run(&agent, "make *").await.unwrap().writes);
    assert!(matches!(run(&agent, "make install").await, Err(Denied::Declined)));
    assert!(matches!(run(&agent, "rm -rf /").await, Err(Denied::Refused(_))));
    assert!(run(&plan, "make *").await.is_err());
}
