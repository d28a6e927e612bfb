//! The profile for small models: the server finds the place, and the model rewrites one definition.

use crate::support::*;

const SMALL: &str = "[providers.compatible]\nsmall = true";
const HALF: &str = "It divides by 3.\n```python\ndef half(x):\n    return x / 2\n```";

fn small(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.configure(SMALL);
    project
}

/// One turn in the terminal, in which the model gives these replies.
#[track_caller]
fn told(project: &Project, words: &[&str], replies: &[&str]) -> Turn {
    let before = project.model.requests().len();
    replies.iter().for_each(|reply| project.reply([say(reply)]));
    let turn = project.emendo(&[&["run", "--json"], words].concat()).turn();
    assert_eq!(project.model.requests().len() - before, replies.len(), "{}\n{}", said(&turn), project.all_sent());
    turn
}

fn said(turn: &Turn) -> String {
    turn.text_of("assistant_text_delta")
}

#[test]
fn a_named_definition_is_rewritten_previewed_and_undone() {
    let project = small(&[("a.py", SHAPES)]);
    let turn = told(&project, &["half(4) should be 2"], &[HALF]).ended(&["done", "done"]);
    assert_eq!(project.read("a.py"), fixed(&[1]));
    assert_eq!(turn.text_of("edit_preview"), "def half(x):\n    return x / 2\n");
    assert_eq!(turn.of("edit_preview")[0]["range"], lines(7, 9));
    assert_has(said(&turn), "Changed `half` in a.py");
    assert!(project.model.requests()[0].get("tools").is_none());
    assert_lacks(project.all_sent(), "circle");
    project.undo();
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn a_model_gets_the_profile_by_its_name() {
    let project = Project::shapes();
    project.reply([say(HALF)]);
    Ran::of(project.command(&["run", "Fix half()"]).env("EMENDO_MODEL", "compatible/smollm3-3b").spawn().unwrap())
        .exits(0);
    assert_eq!(project.read("a.py"), fixed(&[1]));
}

#[test]
fn only_the_definition_and_what_it_needs_are_taken_from_a_reply() {
    let crlf = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let project = small(&[("a.py", &crlf(SHAPES))]);
    let reply = "Now:\n```\ndef half(x):\n    return x / 3\n```\nBetter:\n```python\nimport os\nimport operator\n\nTWO = 2\n\n\
        def area(w, h):\n    return 0\n\ndef half(x):\n    return operator.truediv(x, TWO)\n\nprint(half(4))\n```";
    told(&project, &["Fix half()"], &[reply]);
    let wanted = SHAPES.replace("math\n", "math\nimport operator\n").replace("def half", "TWO = 2\n\n\ndef half");
    assert_eq!(project.read("a.py"), crlf(&wanted.replace("x / 3", "operator.truediv(x, TWO)")));
}

#[test]
fn a_flawed_reply_is_asked_for_again_and_never_lands() {
    let (broken, same) = ("```\ndef half(x):\n    return (x / 2\n```", "```\ndef half(x):\n    return x / 3\n```");
    let project = small(&[("a.py", SHAPES)]);
    let turn = told(&project, &["Fix half()"], &[same, "I cannot.", broken]).ended(&["done", "failed"]);
    assert_has(said(&turn), "syntax error");
    assert_eq!(project.read("a.py"), SHAPES);

    project.reply([say("```\ndef half(x):\n    return x"), json!({"finish": "length"})]);
    project.reply([say(broken)]);
    project.reply([say(HALF)]);
    project.emendo(&["run", "Fix half()"]).exits(0);
    assert_has(project.last_told("user"), "syntax error");
    assert_eq!(project.read("a.py"), fixed(&[1]));
}

#[test]
fn the_search_splits_identifiers_and_the_model_picks() {
    let code = "class Mail {\n  retryDelay(n) {\n    return n;\n  }\n\n  retryCount() {\n    return 3;\n  }\n}\n";
    let hidden = "function retryDelay() {\n  return 'hunter2';\n}\n";
    let project = small(&[
        ("m.js", code),
        ("a.py", SHAPES),
        (".gitignore", "out\n"),
        ("out/m.js", hidden),
        ("retry.pem", hidden),
    ]);
    let replies = ["Edit `retryDelay`, not retryCount.", "```js\nretryDelay(n) {\n  return 2 * n;\n}\n```"];
    told(&project, &["The delays between retries are too short"], &replies);
    assert_eq!(project.read("m.js"), code.replace("return n", "return 2 * n"));
    assert_lacks(project.all_sent(), "hunter2");
    assert_lacks(project.all_sent(), "circle");
}

#[test]
fn chinese_finds_comments_and_through_a_translation_names() {
    let commented = SHAPES.replace("def half", "# 取一半\ndef half");
    for (code, translation) in [(commented.as_str(), "?"), (SHAPES, "Taking half is wrong")] {
        let project = small(&[("a.py", code)]);
        told(&project, &["取一半的结果不对"], &[translation, "half", HALF]);
        assert_eq!(project.read("a.py"), code.replace("x / 3", "x / 2"));
    }
}

#[test]
fn a_stack_trace_from_another_machine_gives_the_place() {
    let project = small(&[("pkg/a.py", SHAPES), ("other/a.py", SHAPES)]);
    told(&project, &["  File \"C:\\app\\Pkg\\a.py\", line 9\nTypeError: bad operand"], &[HALF]);
    assert_eq!([project.read("pkg/a.py"), project.read("other/a.py")], [fixed(&[1]), SHAPES.into()]);
}

#[test]
fn with_no_sure_place_nothing_changes_until_the_user_names_one() {
    let project = small(&[("a.py", SHAPES), (".env", "HALF=hunter2\n")]);
    assert_has(said(&told(&project, &["The circle on the login page is too big"], &["NONE"])), "Name the file");
    assert_has(said(&told(&project, &["Make b.py faster"], &[])), "There is no file b.py");
    assert_has(said(&told(&project, &["Set HALF to 2 in .env"], &[])), "secrets");
    assert_has(said(&told(&project, &["run the tests"], &[])), "no commands");
    let lost = told(&project, &["Sharing is unfair"], &["split, share"]);
    assert_has(said(&lost), "Name the file");
    assert_eq!(project.read("a.py"), SHAPES);
    assert_lacks(project.all_sent(), "hunter2");

    told(&project, &["--session", &lost.session, "half"], &[HALF]);
    assert_has(project.last_told("user"), "Sharing is unfair");
    assert_eq!(project.read("a.py"), fixed(&[1]));
}

#[test]
fn a_question_or_a_reading_mode_gets_prose_and_changes_nothing() {
    for words in [&["Why is half wrong?"][..], &["--mode", "ask", "Fix half"], &["--mode", "plan", "Fix half"]] {
        let project = small(&[("a.py", SHAPES)]);
        assert_eq!(said(&told(&project, words, &[HALF])), HALF);
        assert_has(project.last_told("user"), "return x / 3");
        assert_eq!(project.read("a.py"), SHAPES);
    }
}

#[test]
fn follow_ups_work_and_a_large_model_can_take_over() {
    let project = small(&[("a.py", SHAPES)]);
    let session = told(&project, &["What does half() do?"], &["It takes a third."]).session;
    told(&project, &["--session", &session, "Fix it"], &[HALF]);
    assert_has(project.last_told("user"), "It takes a third.");
    told(&project, &["--session", &session, "Make it round down too"], &[&HALF.replace('/', "//")]);
    told(&project, &["--session", &session, "Add dark mode to the settings page, it is too bright"], &["NONE"]);
    assert_eq!(project.read("a.py"), SHAPES.replace("x / 3", "x // 2"));

    project.configure("");
    project.run(&["--session", &session]);
    assert_has(project.last_told("tool"), "Edited a.py");
}

#[test]
fn a_new_definition_joins_its_class_exports_or_header() {
    let check = |files: &[(&str, &str)], words, reply, wanted: &[&str]| {
        let project = small(files);
        told(&project, &[words], &[reply]);
        assert_eq!(files.iter().map(|file| project.read(file.0)).collect::<Vec<_>>(), wanted);
    };
    let class = "class Box:\n    def a(self):\n        pass\n";
    let method = "```\nclass Box:\n    def a(self):\n        ...\n    def b(self):\n        return 1\n```";
    check(
        &[("a.py", class)],
        "Give Box a b() method",
        method,
        &[&format!("{class}\n    def b(self):\n        return 1\n")],
    );
    check(
        &[("a.js", "function a() {}\n\nmodule.exports = {\n  a,\n};\n")],
        "Add a function b to @a.js",
        "```\nfunction b() {}\nconsole.log(b());\n```",
        &["function a() {}\n\nfunction b() {}\n\nmodule.exports = {\n  a,\n  b,\n};\n"],
    );
    check(
        &[("a.c", "int one(void) {\n  return 1;\n}\n"), ("a.h", "int one(void);\n")],
        "Write int two(void) in a.c",
        "```\nint two(void) {\n  return 2;\n}\nint main() { return two(); }\n```",
        &["int one(void) {\n  return 1;\n}\n\nint two(void) {\n  return 2;\n}\n", "int one(void);\nint two(void);\n"],
    );
}

#[test]
fn a_new_file_is_written_unless_it_needs_an_approval_that_is_not_given() {
    let project = small(&[]);
    told(&project, &["Create lib/b.py with a function that halves"], &[HALF]);
    assert_eq!(project.read("lib/b.py"), "def half(x):\n    return x / 2\n");
    assert_has(said(&told(&project, &["Create .husky/b.py"], &[HALF])), "not approved");
    assert!(!project.exists(".husky/b.py"));
    assert_has(said(&told(&project, &["Fix other/b.py"], &[])), "There is no file");
    told(&project, &["新建工具.py"], &["Create it", HALF]);
    assert_eq!(project.read("工具.py"), project.read("lib/b.py"));
}

#[test]
fn lists_renames_and_new_cases_take_a_rewrite_each() {
    let project = small(&[("a.py", SHAPES), ("b.py", "def quarter(x):\n    return half(half(x))\n")]);
    told(&project, &["area and half are wrong"], &[AREA, HALF]);
    assert_eq!(project.read("a.py"), fixed(&[0, 1]));
    let caller = "def quarter(x):\n    return halve(halve(x))\n";
    told(&project, &["Rename `half` to halve"], &[&HALF.replace("half", "halve"), &format!("```\n{caller}```")]);
    assert_eq!([project.read("a.py"), project.read("b.py")], [fixed(&[0, 1]).replace("half", "halve"), caller.into()]);

    let code = |cases: &str, arms: &str| {
        [format!("enum Way {{ {cases} }}\n"), format!("fn dy(w: Way) -> i8 {{ match w {{ {arms} }} }}\n")]
    };
    let (old, new) = (code("Up", "Way::Up => 1"), code("Up, Down", "Way::Up => 1, Way::Down => -1"));
    for (words, order) in [("`Way` lacks Down", [0, 1]), ("dy() should be -1 going down", [1, 0])] {
        let project = small(&[("a.rs", &old.concat())]);
        told(&project, &[words], &order.map(|index| format!("```\n{}```", new[index])).each_ref().map(String::as_str));
        assert_eq!(project.read("a.rs"), new.concat());
    }
}

#[test]
fn a_file_with_no_grammar_is_rewritten_by_the_passage() {
    let script = "#!/bin/sh\nset -e\nmkdir dist\necho done\n";
    let (project, wanted) = (small(&[("build.sh", script)]), script.replace("mkdir", "mkdir -p"));
    told(&project, &["build.sh fails the second time"], &["```\nmkdir -p dist\n```", &format!("```sh\n{wanted}```")]);
    assert_eq!(project.read("build.sh"), wanted);
}

#[test]
fn a_function_that_opens_the_message_comes_before_the_code_at_the_cursor() {
    let code = "'Divides things.'\n\n\ndef half(x):\n    return x / 3\n";
    let project = small(&[("a.py", code)]);
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    project.reply([say(HALF)]);
    let selection = json!({"uri": project.uri("a.py"), "range": lines(0, 0)});
    editor.chat(json!({"text": "half divides badly. It should give more", "selection": selection}));
    assert_eq!(editor.text("a.py"), code.replace('3', "2"));
}

#[test]
fn a_passage_never_gains_a_second_definition_of_a_name() {
    let code = "import os\n\n\ndef half(x):\n    return x / 3\n";
    let project = small(&[("a.py", code)]);
    let twin = "```python\nimport os\n\ndef half(number):\n    return number / 2\n```";
    told(&project, &["Fix a.py:1"], &[twin, "```python\nimport sys\n```"]);
    assert_eq!(project.read("a.py"), code.replace("os", "sys"));
    assert_has(project.model.requests().last().unwrap(), "defined half, which the file has already");
}

#[test]
fn the_selection_is_rewritten_as_a_proposal_and_typing_wins() {
    let typed_over = SHAPES.replace("x / 3", "x / 4");
    for (old, new, wanted) in [("w + h", "w * h", fixed(&[0, 1])), ("x / 3", "x / 4", typed_over)] {
        let project = small(&[("a.py", SHAPES)]);
        let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
        project.reply([held(say(HALF), 35)]);
        let selection = json!({"uri": project.uri("a.py"), "range": range_of(SHAPES, "x / 3")});
        let started = editor.begin(json!({"text": "Wrong divisor", "selection": selection, "review": "before"}));
        project.model.wait_at("held");
        editor.retype("a.py", old, new);
        editor.sync();
        project.model.open("held");
        editor.finish(&started);
        assert_eq!(editor.text("a.py"), SHAPES.replace(old, new));
        editor.review("keep", json!({}));
        assert_eq!(editor.text("a.py"), wanted);
    }
}

#[test]
fn a_cancel_ends_the_call_and_a_broken_stream_starts_the_preview_again() {
    let project = small(&[("a.py", SHAPES)]);
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    project.reply([held(say(HALF), 35)]);
    let started = editor.begin(json!({"text": "Fix half()"}));
    project.model.wait_at("held");
    assert_eq!(editor.cancel(&started).ended(&["done", "cancelled"]).outcome(), "cancelled");

    project.reply([say("```\ndef half(x):\n    return 0\n```\n"), json!({"drop": true})]);
    project.reply([say(HALF)]);
    assert_eq!(editor.chat(json!({"text": "Fix half()"})).of("edit_preview_end").len(), 2);
    assert_eq!(editor.text("a.py"), fixed(&[1]));
}

#[test]
fn a_failed_check_goes_back_to_the_same_definition() {
    let project = small(&[("a.py", SHAPES)]);
    project.configure(&format!("{SMALL}\n[agent]\ncheck = 'git grep --no-index -q x./.2'"));
    told(&project, &["--yes", "Fix half()"], &[&HALF.replace("/ 2", "/ 5"), HALF]);
    assert_eq!(project.read("a.py"), fixed(&[1]));
}

#[test]
fn prompts_stay_small_however_much_there_is_to_show() {
    let helper = |n| format!("def tax_rate_{n}(order):\n{}    return 0\n\n", "    order.tax += order.rate\n".repeat(9));
    let calls: String = (0..40).map(|n| format!("tax_rate_{n}(o), ")).collect();
    let total = format!("def tax_total(o):\n    return [{calls}]\n");
    let project = small(&[("a.py", &((0..40).map(helper).collect::<String>() + &total))]);
    told(&project, &["The tax total is wrong"], &["tax_total", "```\ndef tax_total(o):\n    return 1\n```"]);
    told(&project, &["How is the tax rate found?"], &["So."]);
    for request in project.model.requests() {
        let sent: usize = list(&request["messages"]).iter().map(|message| string(&message["content"]).len()).sum();
        assert!((500..560 * 4 + total.len()).contains(&sent), "{request}");
    }
}
