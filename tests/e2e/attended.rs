//! The terminal with a user in front of it.

use crate::support::*;

#[test]
fn a_command_is_shown_whole_and_runs_only_after_a_yes() {
    let project = Project::new(&[]);
    project.reply([shell("touch first"), shell("touch second\n# \r\x1b[2Kls"), shell("touch third")]);
    let mut screen = Screen::start(&project, &["run", "go"]);
    assert_has(screen.until("[y/N]"), "touch first");
    screen.press("\n");
    let question = screen.until("[y/N]");
    assert_has(&question, "touch second");
    assert_has(&question, r"# \r\u{1b}[2Kls");
    screen.press("Y\n");
    screen.until("[y/N]");
    // Ctrl+D.
    screen.press("\x04");
    screen.until("Cancelled");
    assert_eq!(screen.exit_code(), Some(130));
    assert_eq!(Vec::from_iter(project.tree().keys()), ["second"]);
}

#[test]
fn a_yes_typed_before_the_question_approves_nothing() {
    let project = Project::new(&[]);
    project.reply([json!({"gate": "held"}), shell("touch made")]);
    let mut screen = Screen::start(&project, &["run", "go"]);
    project.model.wait_at("held");
    screen.press("y\n");
    screen.until("y\r\n");
    project.model.open("held");
    screen.until("[y/N]");
    screen.press("n\n");
    screen.until("ok\r\n");
    assert!(!project.exists("made"));
}

#[test]
fn edit_asks_after_a_coloured_diff() {
    for (keys, wanted, said, status) in [
        ("y\n", fixed(&[0]), "Applied", 0),
        ("ＹＥＳ\n", fixed(&[0]), "Applied", 0),
        ("\n", SHAPES.into(), "Not applied", 0),
        ("\x03", SHAPES.into(), "Not applied", 130),
    ] {
        let project = Project::shapes();
        project.reply([say("```\n    return w * h\n```")]);
        let mut screen = Screen::start(&project, &["edit", "a.py:5-5", "multiply"]);
        assert_has(screen.until("Apply it?"), "\x1b[32m+    return w * h");
        assert_eq!(project.read("a.py"), SHAPES);
        screen.press(keys);
        assert_lacks(screen.until(said), "Undid");
        assert_eq!(screen.exit_code(), Some(status));
        assert_eq!(project.read("a.py"), wanted);
        assert_lacks(project.emendo(&["changes"]).stdout, "proposed");
    }
}

/// In the line that ends a turn.
const USAGE: &str = "% full";
const UP: &str = "\x1b[A";

fn chat(project: &Project) -> Screen {
    let mut screen = Screen::start(project, &[]);
    screen.until("agent>");
    screen
}

/// Types, and waits for the end of a turn.
fn converse(screen: &mut Screen, keys: &str) -> String {
    screen.press(keys);
    screen.until(USAGE)
}

/// A chat whose first reply has got as far as "Hello".
fn busy_chat(project: &Project, then: impl IntoIterator<Item = Value>) -> Screen {
    project.reply([held(say("Hello and goodbye"), 5)].into_iter().chain(then));
    let mut screen = chat(project);
    screen.press("first\r");
    screen.until("Hello");
    screen
}

#[test]
fn a_reply_streams_to_the_screen_and_cannot_redraw_it() {
    let project = Project::new(&[]);
    project.reply([json!({"reasoning": "Hm\x1b[2J"}), held(say("Hello \x1b[2J and goodbye"), 14)]);
    let mut screen = chat(&project);
    screen.press("hi\r");
    assert_lacks(screen.until(r"[2J and"), "\x1b[2J");
    project.model.open("held");
    assert_has(screen.until(USAGE), "goodbye");
    screen.until(&format!("{} · compatible/scripted", scripted_model::TITLE));
    screen.press("\x04");
    screen.until("emendo --session");
    assert_eq!(screen.exit_code(), Some(0));
}

#[test]
fn the_model_gets_the_text_as_it_was_edited() {
    let project = Project::new(&[]);
    let mut screen = chat(&project);
    let long = "长".repeat(2000);
    for (keys, sent) in [
        ("\x1b[200~Traceback:\r  File a.py\r\tKeyError\r\x1b[201~why?\r", "Traceback:\n  File a.py\n\tKeyError\nwhy?"),
        (&format!("{long}\r"), &long),
        ("ac\x1b[Db\x1b[C\td\ne\r", "abc\td\ne"),
        ("你好吗\x7f\x7f们\r", "你们"),
        ("\x1b[A好\r", "你们好"),
        ("never-sent\x03this\r", "this"),
    ] {
        converse(&mut screen, keys);
        assert_eq!(project.last_told("user"), sent);
    }
    screen.press("/never-run\x03/help\r");
    screen.until("Rename this session");
    screen.press("\x03");
    screen.until("emendo --session");
    assert_eq!((screen.exit_code(), project.told("user").len()), (Some(0), 6));
    assert_lacks(format!("{:?}", project.tree_of(&project.path(".."))), "never-");
}

#[test]
fn a_message_typed_during_a_turn_waits_and_can_be_taken_back() {
    let project = Project::new(&[]);
    let mut screen = busy_chat(&project, []);
    screen.press("second\rthird\r");
    screen.until("queued · third");
    screen.press(UP);
    screen.until(" third\r\n");
    screen.press(", mended\rhalf a thou");
    screen.until("queued · third, mended");
    project.model.open("held");
    screen.until("▌ third, mended");
    screen.until(USAGE);
    converse(&mut screen, "ght\r");
    assert_eq!(project.told("user"), ["first", "second", "third, mended", "half a thought"]);
}

#[test]
fn ctrl_s_steers_the_running_turn() {
    let project = Project::shapes();
    let mut screen = busy_chat(&project, [read("a.py")]);
    screen.press("be brief\x13");
    screen.until("steering · be brief");
    project.model.open("held");
    assert_has(screen.until(USAGE), "▌ be brief");
    assert_has(project.last_told("user"), "be brief");
}

#[test]
fn waiting_messages_come_back_when_the_turn_or_the_chat_is_stopped() {
    let project = Project::new(&[]);
    let mut screen = busy_chat(&project, []);
    screen.press("second\rdraft\x03");
    screen.until("Cancelled");
    project.reply([held(say("Again and again"), 5)]);
    screen.press("\r");
    screen.until("Again");
    assert_has(project.last_told("user"), "second\ndraft");
    screen.press("unsent\r/quit\r");
    assert_has(screen.until("emendo --session"), "Not sent: unsent");
}

#[test]
fn what_is_typed_as_a_question_comes_is_never_its_answer() {
    let project = Project::new(&[]);
    let mut screen = busy_chat(&project, [shell("touch made")]);
    screen.press("y\ry");
    screen.until("queued · y");
    project.model.open("held");
    screen.until("Esc sets your message aside");
    screen.press("\rmore");
    screen.until(" more\r\n");
    screen.press("\x1b");
    screen.until("[y/N]");
    screen.press("r\rnot now\r");
    let shown = screen.until(USAGE);
    assert_lacks(shown, "get round");
    (0..2).for_each(|_| drop(screen.until(USAGE)));
    converse(&mut screen, "!\r");
    assert!(!project.exists("made"));
    assert_has(project.last_told("tool"), "not now");
    assert_eq!(project.told("user"), ["first", "y", "y", "more!"]);
}

#[test]
fn a_session_goes_on_out_of_sight_and_its_question_is_still_asked() {
    let project = Project::new(&[]);
    let mut screen = busy_chat(&project, [shell("touch made")]);
    screen.press("/new\r");
    screen.until("1 other session is working");
    converse(&mut screen, "elsewhere\r");
    project.reply([json!({"text": "Made it, slowly", "holdAt": 7, "gate": "slow"})]);
    project.model.open("held");
    let asked = screen.until("[y/N]");
    ["Another session asks (first)", "touch made"].iter().for_each(|part| assert_has(&asked, part));
    screen.press("y\r");
    project.model.wait_at("slow");
    screen.press("/resume\r");
    let before = asked + &screen.until("▌ first");
    ["goodbye", "Made it"].iter().for_each(|part| assert_lacks(&before, part));
    ["Hello and goodbye", "Made it", "Ctrl+S steer"].iter().for_each(|part| drop(screen.until(part)));
    project.model.open("slow");
    assert_has(screen.until(USAGE), "Made it, slowly");
    assert!(project.exists("made"));
}

#[test]
fn tab_completes_commands_and_paths() {
    let project = Project::new(&[("notes/one.txt", ""), ("notes/two.txt", "the second note")]);
    let mut screen = chat(&project);
    screen.press("/as\t");
    screen.until(" /ask");
    converse(&mut screen, " see @notes/\t\t\r please\r");
    ["see @notes/two.txt please", "the second note"]
        .iter()
        .for_each(|part| assert_has(project.last_told("user"), part));
    screen.until("ask>");
}

#[test]
fn commands_pick_ask_and_draft() {
    let project = Project::shapes();
    project.reply([fix(0)]);
    let mut screen = chat(&project);
    converse(&mut screen, "mend it\r");
    screen.press("/rename old\r/rename\r");
    screen.until("new title>");
    screen.press("er\r");
    screen.until("older");
    screen.press("/rewind\r\r");
    assert_has(screen.until("Rewind what?"), "\x1b[32m+    return w + h");
    converse(&mut screen, "both\r well\r");
    assert_eq!((project.read("a.py"), project.told("user").len()), (SHAPES.into(), 1));
    assert_has(project.last_told("user"), "mend it well");
    screen.press("/hepl\r");
    screen.until("Did you mean /help?");
    screen.until(" /hepl\r\n");
}

#[test]
fn a_file_opens_in_the_users_editor() {
    let project = Project::new(&[]);
    let mut screen = Screen::start_with(&project, &[], |command| _ = command.env("EDITOR", "cat -n"));
    screen.until("agent>");
    screen.press("/settings\r");
    screen.until("\tservers = []");
    screen.until("agent>");
    converse(&mut screen, "still here\r");
}

#[test]
fn the_checklist_shows_while_it_is_worked_on() {
    let project = Project::new(&[]);
    let todo = |items| call("call_tool", json!({"name": "todo", "arguments": {"items": items}}));
    project.reply([todo("[x] Read\n[>] 修改")]);
    project.reply([json!({"gate": "held"}), todo("[x] Read\n[x] 修改")]);
    let mut screen = chat(&project);
    screen.press("go\r");
    screen.until("[>] 修改");
    project.model.open("held");
    assert_has(screen.until(USAGE), "[x] 修改");
}

#[test]
fn the_prompt_stays_off_standard_output() {
    for term in ["xterm", "dumb"] {
        let project = Project::new(&[]);
        let replies = std::fs::File::create(project.path("../replies")).unwrap();
        let mut screen = Screen::start_with(&project, &[], |command| _ = command.env("TERM", term).stdout(replies));
        screen.until("agent>");
        converse(&mut screen, "hi\r");
        screen.press("/quit\r");
        screen.until("emendo --session");
        assert_eq!((screen.exit_code(), project.read("../replies")), (Some(0), "ok\n".into()));
    }
}

#[test]
fn a_signal_ends_the_chat_and_leaves_the_terminal_as_it_was() {
    for signal in [libc::SIGTERM, libc::SIGHUP, libc::SIGINT] {
        for (reply, sign) in
            [(say("Hi."), USAGE), (held(say("Hello again"), 5), "Hello"), (shell("touch made"), "[y/N]")]
        {
            let project = Project::new(&[]);
            project.reply([reply]);
            let mut screen = chat(&project);
            screen.press("go\r");
            screen.until(sign);
            assert!(!screen.is_cooked());
            screen.signal(signal);
            assert_has(screen.until("emendo --session"), "\x1b[?2004l");
            assert_eq!((screen.exit_code(), screen.is_cooked(), project.exists("made")), (Some(130), true, false));
        }
    }
}

#[test]
fn full_width_letters_answer_a_question() {
    let project = Project::new(&[]);
    project.reply([shell("touch first"), shell("touch second")]);
    let mut screen = Screen::start(&project, &["run", "go"]);
    for keys in ["ｙ\r", "Ｒ\r不要，ｙ\r"] {
        screen.until("[y/N]");
        screen.press(keys);
    }
    assert_eq!(screen.exit_code(), Some(0));
    assert_eq!(Vec::from_iter(project.tree().keys()), ["first"]);
    assert_has(project.last_told("tool"), "不要，ｙ");
}

#[test]
fn padding_cannot_hide_the_start_of_a_command() {
    for (padding, drawn, size) in [
        ("\n \t".repeat(41), "⋮ 40 blank lines", "42 lines"),
        ("\n#".repeat(40) + "\n", "  #", "42 lines"),
        (" ".repeat(4000), "   ", "4015 characters"),
    ] {
        let project = Project::new(&[]);
        project.reply([shell(&format!("touch hidden;{padding}ls"))]);
        let mut screen = Screen::start(&project, &["run", "go"]);
        assert_has(screen.until("  y) "), drawn);
        screen.until("  r) ");
        let beside_prompt = screen.until("[y/N]");
        [size, "It starts: touch hidden;"].iter().for_each(|part| assert_has(&beside_prompt, part));
    }
}
