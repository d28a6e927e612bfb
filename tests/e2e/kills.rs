//! Killed at any moment, Emendo leaves every file whole and its turn undoable.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::time::Duration;

use crate::support::*;

const KILLS: u64 = 200;

fn sample() -> Project {
    let long: String = (0..300).map(|number| format!("line {number} of a longer file\r\n")).collect();
    let project = Project::new(&[("a.txt", SHAPES), ("long.txt", &long), ("old/c.txt", "c\n"), ("old/d.bin", "\0d")]);
    project.write("gbk.txt", encoding_rs::GBK.encode("读取配置文件并返回用户列表\none\n").0);
    project
}

fn calls() -> Vec<Value> {
    vec![
        edit("a.txt", "w + h", "w * h"),
        write("new/deep/b.txt", &"made\n".repeat(200)),
        edit("long.txt", "line 7 of", "first\nline seven of"),
        rename("old", "moved"),
        edit("gbk.txt", "one", "一"),
        edit("moved/c.txt", "c", "see"),
        write("new/deep/b.txt", "made again\n"),
        edit("a.txt", "w * h", "abs(w * h)"),
        call_tool("replace", json!({"old": "return", "new": "yield"})),
        rename("a.txt", "new/a.txt"),
        call_tool("append", json!({"path": "long.txt", "content": "last\n"})),
        delete("gbk.txt"),
    ]
}

/// Every version that each file has in a turn that is not killed.
fn versions() -> BTreeMap<String, BTreeSet<String>> {
    let project = sample();
    let mut versions: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let session = project.run(&[]).session;
    for step in [read(".")].into_iter().chain(calls()) {
        project.reply([step]);
        project.run(&["--session", &session]).ended(&["done"]);
        for (name, about) in project.tree() {
            versions.entry(name).or_default().insert(about);
        }
    }
    versions
}

fn kill_soon(mut child: Child, microseconds: u64) {
    std::thread::sleep(Duration::from_micros(microseconds));
    child.kill().unwrap();
    child.wait().unwrap();
}

/// Returns whether the kill came before the turn's end, and whether it left the files part-way.
fn kill_once(seed: u64, versions: &BTreeMap<String, BTreeSet<String>>) -> (bool, bool) {
    let (project, mut random) = (sample(), fastrand::Rng::with_seed(seed));
    let before = project.tree();
    calls().chunks(4).for_each(|steps| project.reply(steps.to_vec()));
    let mut child = project.command(&["run", "--json", "go"]).spawn().unwrap();
    let mut events = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let session = string(&serde_json::from_str::<Value>(&events.next().unwrap()).unwrap()["sessionId"]);
    // After one of the calls, and then a little more, so that kills fall inside the next.
    events
        .by_ref()
        .filter(|event| event.contains("tool_status_end"))
        .take(random.usize(..calls().len()))
        .for_each(drop);
    kill_soon(child, random.u64(..4000));
    let mid_turn = !events.any(|event| event.contains("assistant_done"));

    let left = project.tree();
    for (name, about) in left.iter().filter(|(name, _)| !name.ends_with(".emendo-draft")) {
        assert!(versions.get(name).is_some_and(|valid| valid.contains(about)), "seed {seed}: {name} is {about}");
    }
    if seed.is_multiple_of(3) {
        kill_soon(project.command(&["undo"]).spawn().unwrap(), random.u64(..30_000));
    }
    let undo = project.emendo(&["undo"]);
    let now = project.tree();
    let wrong: BTreeSet<_> =
        before.keys().chain(now.keys()).filter(|name| before.get(*name) != now.get(*name)).collect();
    assert!(wrong.is_empty() && undo.status == Some(0), "seed {seed}: {wrong:?} differ after {undo:?}");

    let mut again = project.command(&["run", "--mode", "ask", "--session", &session, "go on"]);
    Ran::of(again.spawn().unwrap()).exits(0);
    assert_has(project.last_told("user"), "go on");
    (mid_turn, mid_turn && left != before)
}

#[test]
fn a_kill_at_any_moment_leaves_whole_files_an_undo_and_a_session() {
    let versions = versions();
    let every_other = |first| Vec::from_iter((first..KILLS).step_by(2).map(|seed| kill_once(seed, &versions)));
    let outcomes = std::thread::scope(|scope| {
        let odd = scope.spawn(|| every_other(1));
        [every_other(0), odd.join().unwrap()].concat()
    });
    let mid_turn = outcomes.iter().filter(|outcome| outcome.0).count();
    let part_way = outcomes.iter().filter(|outcome| outcome.1).count();
    // Past the test harness, which hides what a passing test prints.
    writeln!(std::io::stderr(), "{KILLS} kills: {mid_turn} mid-turn, {part_way} of those with files changed").unwrap();
    assert!(part_way > 0);
}
