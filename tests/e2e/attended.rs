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
    for (keys, wanted, said) in [("y\n", fixed(&[0]), "Applied"), ("\n", SHAPES.into(), "1 hunk")] {
        let project = Project::shapes();
        project.reply([say("```\n    return w * h\n```")]);
        let mut screen = Screen::start(&project, &["edit", "a.py:5-5", "multiply"]);
        assert_has(screen.until("Apply it?"), "\x1b[32m+    return w * h");
        assert_eq!(project.read("a.py"), SHAPES);
        screen.press(keys);
        screen.until(said);
        assert_eq!(screen.exit_code(), Some(0));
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
