//! The commands, as a script or a user at a terminal meets them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::*;

/// The word after `before`.
#[track_caller]
fn word_after(text: &str, before: &str) -> String {
    assert_has(text, before);
    text.split_once(before).unwrap().1.split_whitespace().next().unwrap().into()
}

#[test]
fn run_puts_only_the_reply_on_standard_output() {
    let project = Project::shapes();
    project.reply([json!({"reasoning": "Hmm."}), say("Looking."), fix(0), read("none.py")]);
    project.reply([json!({"text": "修好了。", "step": 1})]);
    let ran = project.emendo(&["run", "fix", "the area"]).exits(0);
    assert_eq!(ran.stdout, "Looking.\n\n修好了。\n");
    assert_eq!(project.told("user"), ["fix the area"]);
    ["✓ Editing a.py", "+    return w * h", "✗ Reading none.py"].iter().for_each(|part| assert_has(&ran.stderr, part));
    assert_lacks(ran.stderr, "\x1b");
}

#[test]
fn run_fails_with_the_cause_on_standard_error() {
    let project = Project::shapes();
    project.reply([json!({"status": 400, "body": r#"{"error": {"message": "no such model"}}"#})]);
    for (arguments, status, cause) in [
        (&["run", "go"][..], 1, "no such model"),
        (&["run", " "], 1, "empty"),
        (&["run", "--session", "gone", "go"], 1, "no session gone"),
        (&["--session", "gone"], 1, "no session gone"),
        (&["run"], 2, "PROMPT"),
        (&["run", "--mode", "boss", "go"], 2, "boss"),
    ] {
        let ran = project.emendo(arguments).exits(status);
        assert_has(ran.stderr, cause);
        assert_eq!(ran.stdout, "");
    }
    project.reply([say("Firstly"), json!({"finish": "length"})]);
    assert_has(project.emendo(&["run", "go"]).exits(1).stderr, "limit");
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_the_command_and_leaves_the_turn_undoable() {
    for signal in ["INT", "TERM", "HUP"] {
        let project = Project::shapes();
        let gate = Gate::new(&project);
        project.reply([fix(0), shell(&format!("echo x > made; {}", Gate::WAIT))]);
        let child = project.command(&["run", "--yes", "--json", "go"]).spawn().unwrap();
        let mut waiting = gate.reached();
        Ran::of(project.program("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).spawn().unwrap())
            .exits(0);
        assert_eq!(Ran::of(child).exits(130).turn().outcome(), "cancelled");
        assert!(!waiting.is_alive());
        project.undo();
        assert_eq!((project.read("a.py"), project.exists("made")), (SHAPES.into(), false));
    }
}

#[test]
fn undo_and_redo_walk_through_the_turns_that_changed_something() {
    let project = Project::shapes();
    [fix(0), fix(1), read("a.py")].into_iter().for_each(|step| drop(project.act([step])));
    for (command, fixes, message) in [
        ("undo", &[0][..], "Undid 1 hunk in a.py."),
        ("undo", &[], "Undid"),
        ("undo", &[], "nothing to undo"),
        ("redo", &[0], "Redid"),
        ("redo", &[0, 1], "Redid"),
        ("redo", &[0, 1], "nothing to redo"),
    ] {
        assert_has(project.emendo(&[command]).exits(0).stdout, message);
        assert_eq!(project.read("a.py"), fixed(fixes));
    }
}

#[test]
fn undo_does_not_skip_to_an_older_turn_when_the_latest_is_a_conflict() {
    let project = Project::shapes();
    [fix(0), fix(1)].into_iter().for_each(|step| drop(project.act([step])));
    let mine = fixed(&[0]).replace("x / 3", "x >> 1");
    project.write("a.py", &mine);
    assert_has(project.emendo(&["undo"]).exits(1).stderr, "Left alone");
    assert_eq!(project.read("a.py"), mine);
}

#[test]
fn changes_names_the_hunks_that_keep_undo_and_apply_take() {
    let project = Project::shapes();
    project.act([fix(0), fix(1), write("b.txt", "new\n")]);
    let shown = project.emendo(&["changes", "--file", "a.py"]).exits(0).stdout;
    assert_has(&shown, "-    return x / 3\n+    return x / 2\n");
    assert_lacks(&shown, "b.txt");
    let first = word_after(&shown, "hunk ");
    project.emendo(&["undo", &first]).exits(0);
    assert_eq!(project.read("a.py"), fixed(&[1]));
    project.emendo(&["keep", "--file", "a.py"]).exits(0);
    project.emendo(&["apply", &first]).exits(0);
    assert_eq!(project.read("a.py"), fixed(&[0, 1]));
    project.emendo(&["undo", "--all"]).exits(0);
    assert_eq!((project.read("a.py"), project.exists("b.txt")), (fixed(&[1]), false));
    assert_has(project.emendo(&["changes"]).exits(0).stderr, "no changes");
}

#[test]
fn a_mistyped_hunk_or_turn_is_an_error() {
    let project = Project::shapes();
    project.act([fix(0)]);
    let hunk = word_after(&project.emendo(&["changes"]).stdout, "hunk ") + "9";
    for arguments in [&["undo", "x"][..], &["undo", &hunk], &["undo", "--turn", "typo"], &["keep", "--session", "typo"]]
    {
        assert_has(project.emendo(arguments).exits(1).stderr, arguments.last().unwrap());
    }
    assert_eq!(project.read("a.py"), fixed(&[0]));
}

#[test]
fn edit_shows_a_diff_and_applies_it_only_when_told() {
    let project = Project::shapes();
    project.reply([say(AREA)]);
    let ran = project.emendo(&["edit", "a.py:5", "multiply"]).exits(0);
    assert_has(ran.stdout, "+    return w * h\n");
    assert_eq!(project.read("a.py"), SHAPES);
    project.emendo(&["apply", "--turn", &word_after(&ran.stderr, "--turn ")]).exits(0);
    assert_eq!(project.read("a.py"), fixed(&[0]));

    project.reply([say("```\n    return x / 2\n```")]);
    project.emendo(&["edit", "--yes", "a.py:9-9", "halve"]).exits(0);
    assert_eq!(project.read("a.py"), fixed(&[0, 1]));
    project.undo();
    assert_eq!(project.read("a.py"), fixed(&[0]));
}

#[test]
fn edit_and_a_block_keep_lone_carriage_returns() {
    let project = Project::new(&[("a.py", &SHAPES.replace('\n', "\r"))]);
    project.reply([say(AREA)]);
    project.emendo(&["edit", "--yes", "a.py:5", "multiply"]).exits(0);
    project.emendo_with_input(&["apply", "--block", "a.py", "--yes"], "def half(x):\n    return x / 2\n").exits(0);
    assert_eq!(project.read("a.py"), fixed(&[0, 1]).replace('\n', "\r"));
}

#[test]
fn edit_refuses_a_place_that_is_not_there() {
    let project = Project::shapes();
    for (place, cause) in [("none.py", "does not exist"), ("a.py:9-2", "range"), ("a.py:90-95", "13")] {
        assert_has(project.emendo(&["edit", "--yes", place, "mend"]).exits(1).stderr, cause);
    }
    assert!(project.model.requests().is_empty());
}

#[test]
fn apply_merges_a_block_from_standard_input() {
    let project = Project::shapes();
    project.emendo_with_input(&["apply", "--block", "a.py", "--yes"], "def half(x):\n    return x / 2\n").exits(0);
    assert_eq!(project.read("a.py"), fixed(&[1]));
}

#[test]
fn apply_reads_a_block_in_gbk() {
    let project = Project::shapes();
    let block = "def half(x):\r\n    return x / 2  # 返回参数的一半\r\n";
    std::fs::write(project.path("../block.txt"), encoding_rs::GBK.encode(block).0).unwrap();
    let mut command = project.command(&["apply", "--block", "a.py", "--yes"]);
    Ran::of(command.stdin(std::fs::File::open(project.path("../block.txt")).unwrap()).spawn().unwrap()).exits(0);
    assert_has(project.read("a.py"), "    return x / 2  # 返回参数的一半\n");
}

#[test]
fn the_demo_mends_a_sample_of_its_own_or_says_that_it_did_not() {
    let project = Project::new(&[]);
    project.reply([say(
        "```python\ndef average(numbers):\n    return sum(numbers) / len(numbers) if numbers else 0\n```",
    )]);
    let ran = project.emendo(&["demo"]).exits(0);
    assert_has(ran.stdout, "+    return sum(numbers) / len(numbers) if numbers else 0\n");
    let folder = ran.stderr.split_once("The sample is in ").unwrap().1.split_once(". There").unwrap().0;
    let sample = || std::fs::read_to_string(std::path::Path::new(folder).join("average.py")).unwrap();
    assert_has(sample(), "else 0");
    Ran::of(project.command(&["undo"]).current_dir(folder).spawn().unwrap()).exits(0);
    assert_lacks(sample(), "else 0");
    assert!(project.tree().is_empty());

    project.reply([say("I would rather not, thank you.")]);
    assert_has(project.emendo(&["demo"]).exits(1).stderr, "not changed");
}

#[test]
fn doctor_says_what_is_wrong_and_how_to_mend_it() {
    let project = Project::new(&[]);
    let doctor = || Ran::of(project.command(&["doctor"]).env("PATH", "").spawn().unwrap());
    assert_has(doctor().exits(0).stdout, "✓ Model: compatible/scripted answered");
    project.reply([json!({"status": 401, "body": "{}"})]);
    let refused = doctor().exits(1).stdout;
    ["✗ Model", "→", "EMENDO_API_KEY"].iter().for_each(|part| assert_has(&refused, part));
    std::fs::write(project.home.join("config.toml"), "\nmodle = 1\n").unwrap();
    let broken = doctor().exits(1).stdout;
    ["✗ Settings", "config.toml", "modle"].iter().for_each(|part| assert_has(&broken, part));
}

#[test]
fn the_chat_takes_messages_and_commands_from_a_pipe() {
    let project = Project::shapes();
    for reply in [fix(0), say("First."), fix(1), say("Second."), fix(2), say("Third.")] {
        project.reply([reply]);
    }
    let input = "one\n\n/changes\n/keep\n二\r\n/undo\n/redo\n/nonsense\n/ask three\n/quit\nnever sent\n";
    let ran = project.emendo_with_input(&[], input).exits(0);
    for part in
        ["First.\n", "+    return w * h\n", "Kept 1 hunk", "Second.\n", "Undid 1 hunk", "Redid 1 hunk", "Third.\n"]
    {
        assert_has(&ran.stdout, part);
    }
    assert_has(&ran.stderr, "no command /nonsense");
    assert_eq!(project.read("a.py"), fixed(&[0, 1]));
    assert_eq!(project.told("user")[..2], ["one", "二"]);

    let session = word_after(&ran.stderr, "--session ");
    let ran = project.emendo_with_input(&["--session", &session], "/rewind\n二\nboth\nagain\n").exits(0);
    assert_has(ran.stdout, "-    return x / 2\n+    return x / 3\n");
    ["▌ one", "Your message was: 二"].iter().for_each(|part| assert_has(&ran.stderr, part));
    assert_eq!((project.read("a.py"), project.told("user").len()), (fixed(&[0]), 2));
}

#[test]
fn a_piped_line_is_never_taken_for_an_approval() {
    let project = Project::new(&[]);
    project.reply([shell("echo x > made")]);
    project.emendo_with_input(&[], "go\ny\n").exits(0);
    assert_eq!((project.exists("made"), project.last_told("user")), (false, "y".into()));
}

#[test]
fn diffs_are_coloured_when_colour_is_forced() {
    let project = Project::shapes();
    project.reply([fix(0)]);
    let forced = |arguments| Ran::of(project.command(arguments).env("CLICOLOR_FORCE", "1").spawn().unwrap()).exits(0);
    for diff in [forced(&["run", "go"]).stderr, forced(&["changes"]).stdout] {
        assert_has(diff, "\x1b[31m-    return w + h\x1b[0m\n\x1b[32m+    return w * h\x1b[0m\n");
    }
}

#[test]
fn escape_sequences_from_a_model_are_spelled_out() {
    let project = Project::shapes();
    let text = "a\x1b[2J\x1b]0;title\x07\rb\u{9b}\u{202e}";
    let forced = |arguments| Ran::of(project.command(arguments).env("CLICOLOR_FORCE", "1").spawn().unwrap());
    project.reply([write("b.txt", text), read(text), grep(text), shell(text), call(text, json!({}))]);
    project.reply([json!({"status": 400, "body": json!({"error": {"message": text}}).to_string()})]);
    project.reply([say(&format!("```\n# {text}\n```"))]);
    let (run, inline) = (forced(&["run", "go"]), forced(&["edit", "a.py:1-1", "mend"]));
    for shown in [run.stderr, inline.stderr, inline.stdout, forced(&["changes"]).stdout] {
        assert_has(&shown, r"\u{1b}[2J");
        ["\x1b[2J", "\x1b]", "\x07", "\r", "\u{9b}", "\u{202e}"].iter().for_each(|active| assert_lacks(&shown, active));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn keys_are_listed_without_their_values_and_a_missing_keychain_is_explained() {
    let project = Project::new(&[("../key.txt", "sk-typed-0123456789abcdef\n")]);
    let listed = project.emendo(&["key"]).exits(0).stdout;
    assert_has(&listed, "EMENDO_API_KEY");
    assert_lacks(listed, KEY);
    let mut command = project.command(&["key", "openai"]);
    command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", project.home.join("no-bus").display()));
    let ran =
        Ran::of(command.stdin(std::fs::File::open(project.path("../key.txt")).unwrap()).spawn().unwrap()).exits(1);
    assert_has(&ran.stderr, "OPENAI_API_KEY");
    assert_lacks(format!("{ran:?} {:?}", project.tree_of(&project.home)), "sk-typed");
}

#[test]
fn run_adds_piped_text_to_the_prompt_up_to_a_limit() {
    let project = Project::new(&[]);
    for (piped, sent) in
        [("\u{feff}  错误\r\nline 2\r\n", "explain\n\n  错误\nline 2"), ("", "explain"), ("\n", "explain")]
    {
        assert_eq!(project.emendo_with_input(&["run", "explain"], piped).exits(0).stderr, "");
        assert_eq!(project.last_told("user"), sent);
    }
    assert_has(project.emendo_with_input(&["run", "explain"], &"x".repeat(256 * 1024 + 1)).exits(1).stderr, "256 KiB");
    assert_eq!(project.model.requests().len(), 3);
}

#[test]
fn run_waits_for_a_silent_pipe_only_when_told() {
    let project = Project::new(&[]);
    let start = |arguments| {
        let mut child = project.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        (child.stdin.take().unwrap(), child)
    };
    let (_open, child) = start(&["run", "explain"]);
    assert_has(Ran::of(child).exits(0).stderr, "--stdin");
    assert_eq!(project.last_told("user"), "explain");

    let (mut pipe, mut child) = start(&["run", "--stdin", "explain"]);
    let notice = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_has(notice, "Reading standard input");
    pipe.write_all(b"late").unwrap();
    drop(pipe);
    Ran::of(child).exits(0);
    assert_eq!(project.last_told("user"), "explain\n\nlate");
}

#[test]
fn a_call_ends_with_what_happened_and_no_advice_for_the_model() {
    let project = Project::new(&[]);
    project.reply([shell("echo x > made")]);
    let declined = project.emendo(&["run", "go"]).exits(0).stderr;
    assert_has(&declined, "(declined)");
    assert_lacks(declined, "tell the user");
    project.reply([shell("exit 3")]);
    assert_has(project.emendo(&["run", "--yes", "go"]).exits(0).stderr, " (exit status 3)\n");
}

#[test]
fn an_empty_new_file_is_shown_as_one() {
    let project = Project::new(&[]);
    project.reply([write("__init__.py", "")]);
    for shown in [project.emendo(&["run", "go"]).stderr, project.emendo(&["changes"]).stdout] {
        assert_has(shown, "__init__.py\n(empty file)\n");
    }
}

#[test]
fn finding_nothing_names_the_workspace() {
    let project = Project::new(&[("a.py", SHAPES), ("inner/b.txt", "")]);
    project.act([fix(0)]);
    for command in ["changes", "undo", "keep", "apply", "redo"] {
        let ran = Ran::of(project.command(&[command]).current_dir(project.path("inner")).spawn().unwrap()).exits(0);
        ["workspace", "inner\n"].iter().for_each(|part| assert_has(&ran.stderr, part));
    }
    assert_eq!(project.emendo(&["undo"]).exits(0).stderr, "");
}

#[test]
fn flags_choose_the_session_the_model_and_its_thinking() {
    let project = Project::new(&[]);
    assert_has(project.emendo(&["run", "--continue", "go"]).exits(1).stderr, "no earlier session");
    assert_has(project.emendo(&["run", "--think", "hard", "go"]).exits(1).stderr, "medium");
    assert_has(project.emendo(&["--continue", "run", "go"]).exits(1).stderr, "after the command");
    assert_eq!(
        project.emendo(&["run", "--model", "compatible/other", "--think", "high", "one"]).exits(0).stdout,
        "ok\n"
    );
    project.emendo(&["run", "-c", "two"]).exits(0);
    project.emendo_with_input(&["--continue"], "three\n").exits(0);
    assert_eq!(project.told("user"), ["one", "two", "three"]);
    let requests = project.model.requests();
    assert_eq!(Vec::from_iter(requests.iter().map(|request| string(&request["model"]))), ["other"; 3]);
    assert_eq!(requests[0]["reasoning_effort"], "high");
}

#[test]
fn sessions_are_listed_exported_and_imported() {
    let project = Project::new(&[]);
    assert_eq!(project.emendo(&["sessions"]).exits(0).stdout, "");
    ["修复购物车", "mend the cart"].iter().for_each(|prompt| drop(project.emendo(&["run", prompt]).exits(0)));
    let listed = project.emendo(&["sessions"]).exits(0).stdout;
    ["  mend the cart  just now", "  修复购物车     just now"].iter().for_each(|part| assert_has(&listed, part));
    let found = project.emendo(&["sessions", "购物车"]).exits(0).stdout;
    assert_eq!(found.lines().count(), 1);

    let markdown = project.emendo(&["export"]).exits(0).stdout;
    assert_has(std::fs::read_to_string(markdown.trim_end()).unwrap(), "mend the cart");
    project.emendo(&["export", "--session", &word_after(&found, ""), "json 副本.json"]).exits(0);
    let imported = project.emendo(&["import", "json 副本.json"]).exits(0).stdout;
    project.emendo(&["run", "--session", imported.trim_end(), "more"]).exits(0);
    assert_eq!(project.told("user"), ["修复购物车", "more"]);
    assert_has(project.emendo(&["import", "none.json"]).exits(1).stderr, "none.json");
}

#[test]
fn models_lists_names_and_nothing_else() {
    let listed = Project::new(&[]).emendo(&["models"]).exits(0).stdout;
    assert_eq!(Vec::from_iter(listed.lines().map(|line| word_after(line, ""))), ["compatible/scripted"]);
}

#[test]
fn run_attaches_an_image() {
    let project = Project::new(&[]);
    project.write("图.gif", b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;");
    assert_has(project.emendo(&["run", "--image", "none.png", "look"]).exits(1).stderr, "none.png");
    project.emendo(&["run", "--image", "图.gif", "look"]).exits(0);
    assert_has(project.all_sent(), "data:image/");
}

#[test]
fn help_and_mistakes_are_in_the_chosen_language() {
    let project = Project::new(&[]);
    let english = project.emendo(&["help"]).exits(0).stdout;
    project.configure("language = \"zh\"");
    let commands = english.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    for arguments in
        commands.map(|line| format!("{} --help", word_after(line, ""))).chain(["help run".into(), "-h".into()])
    {
        let help = project.emendo(&Vec::from_iter(arguments.split(' '))).exits(0).stdout;
        assert!(help.lines().all(|line| line.is_empty() || !line.is_ascii()), "{help}");
    }
    for (arguments, said) in [
        (&["run"][..], "缺少必需的参数：<PROMPT>"),
        (&["run", "--mode", "boss", "go"], "不接受 boss，可选值：ask, plan, agent"),
        (&["sesions"], "你是想用 sessions 吗"),
        (&["-c", "--session", "x"], "不能与 --session"),
    ] {
        assert_has(project.emendo(arguments).exits(2).stderr, said);
    }
    assert_has(project.emendo(&["changes"]).exits(0).stderr, "没有待审阅的修改");
}

#[test]
fn a_piped_chat_keeps_a_sessions_mode_and_fails_if_a_turn_does() {
    let project = Project::shapes();
    project.run(&["--mode", "plan"]);
    project.reply([fix(0)]);
    project.reply([json!({"status": 401, "body": "no"})]);
    project.emendo_with_input(&["--continue"], "/continue\n").exits(1);
    assert_eq!(project.read("a.py"), SHAPES);
}
