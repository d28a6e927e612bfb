//! Calls that run at once, repeat or fail, and the advice that the model gets.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::support::*;

fn long_file() -> String {
    (0..60).map(|number| format!("value_{number} = {number}\n")).collect()
}

#[test]
fn calls_that_only_read_run_at_once() {
    // It answers nobody until three have connected.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten().take(3).collect::<Vec<_>>().into_iter().rev() {
            let mut request = [0; 4096];
            assert!(connection.read(&mut request).unwrap() > 5);
            write!(connection, "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\npage {}", request[5] as char).unwrap();
        }
    });
    let project = Project::shapes();
    let fetches = ["a", "b", "c"].map(|page| call_tool("fetch", json!({"url": format!("http://{address}/{page}")})));
    project.act(fetches).ended(&["done"; 3]);
    project.told("tool").iter().zip(["page a", "page b", "page c"]).for_each(|(result, page)| assert_has(result, page));
}

#[test]
fn a_read_sees_the_edits_before_it_and_none_after() {
    let project = Project::shapes();
    project.act([grep("w . h"), read("a.py"), fix(0), grep("w . h"), read("a.py")]).ended(&["done"; 5]);
    let results = project.told("tool");
    [0, 1].iter().for_each(|&index| assert_has(&results[index], "w + h"));
    [3, 4].iter().for_each(|&index| assert_has(&results[index], "w * h"));
}

#[test]
fn a_repeated_read_is_brief_until_the_file_changes() {
    let project = Project::new(&[("a.py", &long_file()), ("twin.py", &long_file())]);
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.act([read("a.py")]);
    editor.act([read("a.py"), read("a.py"), read("twin.py")]);
    editor.type_at("a.py", 0, "# mine\n");
    editor.act([read("a.py")]);
    editor.retype("a.py", "# mine\n", "");
    editor.act([read("a.py")]);
    let is_brief: Vec<bool> = project.told("tool").iter().map(|result| result.starts_with("(Unchanged")).collect();
    assert_eq!(is_brief, [false, true, true, false, false, false]);
}

#[test]
fn advice_grows_as_one_failure_repeats_and_starts_again_after_success() {
    let project = Project::shapes();
    for old in ["nothing like it", "nor like this", "still nothing", "w + h", "nothing again"] {
        project.reply([edit("a.py", old, "w * h")]);
    }
    let turn = project.run(&[]).ended(&["failed", "failed", "failed", "done", "failed"]);
    let results = project.told("tool");
    for (result, advice) in
        results.iter().zip(["[The file is unchanged.]", "`symbol`", "another approach", "Edited", "unchanged.]"])
    {
        assert_has(result, advice);
    }
    assert_lacks(results.concat(), "exactly this call");
    assert_lacks(&turn.of("tool_status_end")[2]["output"], "another approach");
}

#[test]
fn a_call_with_wrong_arguments_is_shown_its_schema_and_told_of_an_identical_retry() {
    let project = Project::shapes();
    (0..2).for_each(|_| project.reply([call("read", json!({"file": "a.py"}))]));
    project.run(&[]).ended(&["failed"; 2]);
    assert_lacks(&project.told("tool")[0], "required");
    ["exactly this call before", r#""required":["path"]"#]
        .iter()
        .for_each(|part| assert_has(project.last_told("tool"), part));
}

#[test]
fn a_model_that_goes_round_in_circles_is_warned_and_then_stopped() {
    let project = Project::shapes();
    for _ in 0..20 {
        project.reply([fix(0)]);
        project.reply([edit("a.py", "w * h", "w + h")]);
    }
    let turn = project.run(&[]);
    assert_eq!((turn.outcome().as_str(), project.model.requests().len()), ("limit", 12));
    assert_has(turn.text_of("notice"), "repeating");
    assert_eq!(project.told("user").iter().filter(|note| note.contains("circles")).count(), 1);
}

#[cfg(unix)]
#[test]
fn what_mended_an_error_is_recalled_in_a_later_session() {
    let project = Project::new(&[("build.sh", "test -e deps || { echo \"error: no deps after $$ ms\"; exit 1; }\n")]);
    for command in ["sh build.sh", "touch deps", "sh build.sh"] {
        project.reply([shell(command)]);
    }
    project.run(&["--yes"]);
    assert_lacks(project.all_sent(), "mended");
    project.undo();

    project.act([shell("sh build.sh")]);
    assert_has(project.last_told("tool"), "this mended it: shell `touch deps`, then shell `sh build.sh`");
    project.write("build.sh", "echo 'error: something else'; exit 1\n");
    project.act([shell("sh build.sh")]);
    assert_lacks(project.last_told("tool"), "mended");
}

#[cfg(unix)]
#[test]
fn to_look_at_a_script_is_no_remedy_for_its_failure() {
    let project = Project::new(&[("tests/all.py", "exit 1\n")]);
    project.act([shell("bash tests/all.py"), shell("cat tests/all.py")]);
    project.act([shell("bash tests/all.py")]);
    assert_lacks(project.all_sent(), "mended");
}
