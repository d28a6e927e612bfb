//! How the terminal shows a reply, and its history, review, pipes and plain mode.

use std::process::Stdio;

use crate::support::*;

const REPLY: &str = "## 结果\n\nIt is **done**: `a.py`.\n\n| 名称 | n |\n|---|--:|\n| 面积 | 10 |\n";

fn chat(project: &Project) -> Screen {
    let mut screen = Screen::start(project, &[]);
    screen.until("agent>");
    screen
}

#[test]
fn a_reply_is_painted_on_a_terminal_and_left_alone_in_a_pipe() {
    let project = Project::shapes();
    let shown = |flags: &[&str], variable: (&str, &str)| {
        project.reply([with(say(REPLY), json!({"step": 4}))]);
        let arguments = [flags, &["run", "go"]].concat();
        Screen::start_with(&project, &arguments, |command| _ = command.envs([variable])).until("compatible/scripted")
    };
    let painted = shown(&[], ("NO_COLOR", ""));
    ["\x1b[1mdone", "\x1b[36ma.py", "面积  10"].iter().for_each(|part| assert_has(&painted, part));
    let colourless = shown(&[], ("NO_COLOR", "1"));
    assert_has(&colourless, "It is done: `a.py`.");
    assert_lacks(colourless, "\x1b[0m");
    for plain in [shown(&["--plain"], ("NO_COLOR", "")), shown(&[], ("TERM", "dumb"))] {
        assert_has(&plain, &REPLY.replace('\n', "\r\n"));
        assert_lacks(plain, "\x1b");
    }
    project.reply([say(REPLY)]);
    assert_eq!(project.emendo(&["run", "go"]).stdout, REPLY);
}

#[test]
fn a_lone_closing_tag_stays_off_standard_output_and_then_the_reasoning_before_it_too() {
    for step in [1, 100] {
        let project = Project::shapes();
        let printed = |reply: &str, model: &str| {
            project.reply([with(say(reply), json!({"step": step}))]);
            project.emendo(&["run", "--model", model, "go"]).stdout
        };
        let (reasoned, model) = ("Hm.\n</think>\n\nSo.", "compatible/scripted");
        assert_eq!([printed("</think>\n\nSo.", model), printed("a\n</th", model)], ["So.\n", "a\n</th\n"]);
        assert_eq!([printed(reasoned, model), printed(reasoned, model)], ["Hm.\nSo.\n", "So.\n"]);
        assert_eq!([printed("Plain.", model), printed(reasoned, "compatible/QwQ-32B")], ["Plain.\n", "So.\n"]);
    }
}

#[test]
fn a_command_that_fails_gets_a_cross() {
    let project = Project::shapes();
    project.reply([shell("exit 3"), shell("true")]);
    let said = project.emendo(&["run", "--yes", "go"]).stderr;
    ["✗ Running exit 3", "✓ Running true"].iter().for_each(|line| assert_has(&said, line));
}

#[test]
fn hunks_are_reviewed_one_by_one_in_the_chat() {
    let project = Project::shapes();
    project.reply((0..3).map(fix));
    let mut screen = chat(&project);
    screen.press("go\r");
    assert_has(screen.until("Ctrl+O reviews 3 hunks"), "3 (a.py)");
    screen.press("draft\x0f");
    assert_lacks(screen.until("Keep this hunk?"), "2/3");
    screen.press("yxns");
    screen.until("Kept 1, undid 1, left 1.");
    screen.until("draft");
    assert_eq!(project.read("a.py"), fixed(&[0, 2]));
}

#[test]
fn review_takes_lines_and_leaves_the_rest_at_their_end() {
    let project = Project::shapes();
    project.act((0..3).map(fix));
    assert_has(project.emendo_with_input(&["review"], "what\nｎ\n").exits(0).stderr, "Kept 0, undid 1, left 2.");
    assert_has(project.emendo_with_input(&[], "/hunks\ns\nd\n").exits(0).stderr, "Kept 0, undid 1, left 1.");
    assert_eq!(project.read("a.py"), fixed(&[1]));
}

#[test]
fn earlier_messages_come_back_in_a_later_chat() {
    let project = Project::shapes();
    for text in ["find 面积 please", "another"] {
        project.emendo(&["run", text]).exits(0);
    }
    let mut screen = chat(&project);
    screen.press("\x1b[A");
    screen.until("another");
    screen.press("\x15\x12面积\r, twice\r");
    screen.until("tokens");
    assert_eq!(project.last_told("user").lines().last(), Some("find 面积 please, twice"));
}

#[test]
fn a_draft_under_an_entry_of_the_history_is_not_lost() {
    let project = Project::shapes();
    project.emendo(&["run", "earlier"]).exits(0);
    let mut screen = chat(&project);
    screen.press("my draft\x1b[A\r");
    screen.until("tokens");
    screen.until("my draft");
    screen.press("\x1b[A");
    screen.until("earlier");
    screen.signal(libc::SIGTERM);
    screen.until("Not sent: my draft");
}

#[test]
fn text_piped_to_the_chat_goes_with_the_first_message() {
    let project = Project::new(&[("log.txt", "error one\nerror two\n")]);
    let log = std::fs::File::open(project.path("log.txt")).unwrap();
    let keyboard = |command: &mut std::process::Command| _ = command.stdin(Stdio::from(log));
    let mut screen = Screen::start_with(&project, &[], keyboard);
    screen.until("piped text (2 lines)");
    screen.press("why?\r");
    screen.until("tokens");
    assert_has(project.last_told("user"), "why?\n\nerror one\nerror two");
}

#[test]
fn bash_completes_commands_and_flags() {
    let project = Project::shapes();
    project.write("emendo.bash", project.emendo(&["completions", "bash"]).exits(0).stdout);
    let script = r#". ./emendo.bash; COMP_WORDS=(emendo run --js); COMP_CWORD=2; _emendo emendo --js run; echo "${COMPREPLY[@]}""#;
    assert_eq!(Ran::of(project.program("bash").args(["-c", script]).spawn().unwrap()).stdout, "--json\n");
}
