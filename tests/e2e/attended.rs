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

#[test]
fn a_reply_streams_to_the_screen_and_cannot_redraw_it() {
    let project = Project::new(&[]);
    project.reply([json!({"reasoning": "Hm\x1b[2J"}), held(say("Hello \x1b[2J and goodbye"), 14)]);
    let mut screen = Screen::start(&project, &[]);
    screen.until("agent>");
    screen.press("hi\n");
    assert_lacks(screen.until(" and"), "\x1b[2J");
    project.model.open("held");
    assert_has(screen.until("agent>"), "goodbye");
    screen.press("\x04");
    screen.until("emendo --session");
    assert_eq!(screen.exit_code(), Some(0));
}

/// Types at the chat's next prompt, and waits for the model's reply.
fn converse(screen: &mut Screen, keys: &str) {
    screen.until("agent>");
    screen.press(keys);
    screen.until("ok\r\n");
}

#[test]
fn the_model_gets_the_text_as_it_was_edited() {
    let project = Project::new(&[]);
    let mut screen = Screen::start(&project, &[]);
    let long = "长".repeat(2000);
    for (keys, sent) in [
        ("\x1b[200~Traceback:\r  File a.py\r\tKeyError\r\x1b[201~why?\r", "Traceback:\n  File a.py\n\tKeyError\nwhy?"),
        (&format!("{long}\r"), &long),
        ("ac\x1b[Db\x1b[C\td\r", "abc\td"),
        ("你好吗\x7f\x7f们\r", "你们"),
        ("\x1b[A好\r", "你们好"),
        ("never-sent\x03this\r", "this"),
    ] {
        converse(&mut screen, keys);
        assert_eq!(project.last_told("user"), sent);
    }
    screen.until("agent>");
    screen.press("/never-run\x03/help\r\x03");
    screen.until("emendo --session");
    assert_eq!((screen.exit_code(), project.model.requests().len()), (Some(0), 6));
    assert_lacks(format!("{:?}", project.tree_of(&project.path(".."))), "never-");
}

#[test]
fn lines_typed_ahead_are_messages_but_never_answers() {
    let project = Project::new(&[]);
    let mut screen = Screen::start(&project, &[]);
    converse(&mut screen, "one\rtwo\r");
    screen.until("ok\r\n");
    assert_eq!(project.told("user"), ["one", "two"]);
    project.reply([shell("touch made")]);
    screen.until("agent>");
    screen.press("go\ry\r");
    screen.until("[y/N]");
    screen.press("n\r");
    let shown = screen.until("ok\r\n");
    assert_has(&shown, "The user declined this.");
    assert_lacks(shown, "get round");
    assert!(!project.exists("made"));
}

#[test]
fn the_prompt_stays_off_standard_output() {
    for term in ["xterm", "dumb"] {
        let project = Project::new(&[]);
        let replies = std::fs::File::create(project.path("../replies")).unwrap();
        let mut screen = Screen::start_with(&project, &[], |command| _ = command.env("TERM", term).stdout(replies));
        screen.until("agent>");
        screen.press("hi\n/quit\n");
        screen.until("emendo --session");
        assert_eq!((screen.exit_code(), project.read("../replies")), (Some(0), "ok\n".into()));
    }
}

#[test]
fn a_signal_ends_the_chat_and_leaves_the_terminal_as_it_was() {
    for signal in [libc::SIGTERM, libc::SIGHUP, libc::SIGINT] {
        for (reply, prompt) in [(say("Hello."), "agent>"), (shell("touch made"), "[y/N]")] {
            let project = Project::new(&[]);
            project.reply([reply]);
            let mut screen = Screen::start(&project, &[]);
            screen.until("agent>");
            screen.press("go\r");
            screen.until("\x1b[?2004l");
            screen.until(prompt);
            assert!(!screen.is_cooked());
            screen.signal(signal);
            assert_has(screen.until("emendo --session"), "\x1b[?2004l");
            assert_eq!((screen.exit_code(), screen.is_cooked(), project.exists("made")), (Some(130), true, false));
        }
    }
}

#[test]
fn ctrl_c_stops_a_reply_but_a_signal_to_end_stops_the_chat_too() {
    let project = Project::new(&[]);
    let mut screen = Screen::start(&project, &[]);
    let start_reply = |screen: &mut Screen| {
        project.reply([held(say("Hello and goodbye"), 5)]);
        screen.until("agent>");
        screen.press("go\r");
        screen.until("Hello");
    };
    start_reply(&mut screen);
    screen.press("\x03");
    screen.until("Cancelled");
    start_reply(&mut screen);
    screen.signal(libc::SIGTERM);
    assert_lacks(screen.until("emendo --session"), "agent>");
    assert_eq!(screen.exit_code(), Some(130));
}

#[test]
fn full_width_letters_answer_a_question() {
    let project = Project::new(&[]);
    project.reply([shell("touch first"), shell("touch second")]);
    let mut screen = Screen::start(&project, &["run", "go"]);
    for keys in ["ｙ\r", "Ｒ\r不要，ｙ\r"] {
        screen.until("[y/N]");
        screen.press(keys);
        screen.until("\x1b[?2004l");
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
