//! Each kind of mention.

use super::*;

fn send(project: &Project, text: &str) -> Turn {
    project.emendo(&["run", "--json", text]).turn().ended(&[])
}

#[test]
fn lines_symbols_and_folders_are_attached() {
    let project = Project::new(&[("a.py", SHAPES), ("src/shop.py", SHOP)]);
    let turn = send(&project, "比较@Cart.total和＠a.py:4-5，@a.py:9 @a.py#circle @shop.py:9-10 @src/.");
    assert_eq!(attached(&turn), ["src/shop.py:2-3", "a.py:4-5", "a.py:8-9", "a.py:12-13", "src/shop.py:9-10", "src/"]);
    assert_eq!(turn.text_of("notice"), "");
    let told = project.last_told("user");
    assert_has(&told, "2\t    def total(self):\n3\t        return sum(self.prices)\n");
    assert_lacks(&told, "def clear");
    assert_lacks(&told, "import math");
}

#[test]
fn a_path_may_be_written_as_on_windows() {
    let project = Project::new(&[("src/web/shop.py", SHOP), ("src/README.md", "# Shop\n"), ("src/cart.total", "")]);
    let turn = send(&project, r"@src\web\shop.py:1-2 @web\shop.py#checkout @readme.MD @Cart.total");
    let labels: Vec<String> = attached(&turn).iter().map(|label| label.replace('\\', "/")).collect();
    assert_eq!(labels, ["src/web/shop.py:1-2", "src/web/shop.py:9-10", "src/README.md", "src/web/shop.py:2-3"]);
    assert_eq!(turn.text_of("notice"), "");
}

#[test]
fn a_slip_gets_a_notice_and_other_text_is_left_alone() {
    let project = Project::new(&[("src/shop.py", SHOP)]);
    project.configure("[index]\ncontext_tokens = 0");
    let turn = send(&project, "li@shop.py says @john uses @types/node:\n@checkout\ndef view():\n```\n@src/\n```");
    assert_eq!((attached(&turn).len(), turn.text_of("notice")), (0, String::new()));
    for (text, notice) in [
        ("看@src/shp.py的问题", "@src/shp.py was not attached: no file"),
        ("@Cart.totl.", "@Cart.totl was not attached: no file"),
        ("@src/shop.py:99", "has only 10 lines"),
        ("@terminal", "Paste the text"),
        ("@selection", "nothing is selected"),
        ("@docs", "[docs]"),
        ("@diff", "not in a repository"),
    ] {
        let turn = send(&project, text);
        assert_has(turn.text_of("notice"), notice);
        assert_eq!(attached(&turn), [""; 0]);
        assert_lacks(project.last_told("user"), "which the user mentions");
    }
}

#[test]
fn a_part_that_is_not_there_brings_the_whole_file() {
    let project = Project::shapes();
    let turn = send(&project, "@a.py#volume, please");
    assert_eq!(attached(&turn), ["a.py"]);
    assert_has(turn.text_of("notice"), "no symbol or heading volume,");
    assert_eq!(send(&project, "@a.py:why?").text_of("notice"), "");
}

#[test]
fn a_small_model_gets_as_much_of_a_mention_as_fits() {
    let project = Project::shapes();
    project.configure("[providers.compatible]\nsmall = true");
    let editor = Editor::start(&project, Kind::Extension, &[]);
    editor.servers().terminal = format!("{}FAILED test_area\n", "passed\n".repeat(5000));
    let turn = editor.chat(json!({"text": "Why does @terminal say this of @area?"}));
    assert_eq!((attached(&turn), turn.text_of("notice")), (vec!["@terminal".into()], String::new()));
    ["FAILED test_area", "return w + h"].iter().for_each(|part| assert_has(project.last_told("user"), part));
}

#[test]
fn a_few_namesakes_are_all_attached_and_many_are_listed() {
    let project = Project::new(&[("1.py", SHOP), ("2.py", SHOP)]);
    let mut labels = attached(&send(&project, "@checkout"));
    labels.sort();
    assert_eq!(labels, ["1.py:9-10", "2.py:9-10"]);
    ["3.py", "4.py"].iter().for_each(|name| project.write(name, SHOP));
    assert_eq!(attached(&send(&project, "@checkout")), ["@checkout"]);
    assert_has(project.last_told("user"), "4.py: checkout");
    assert_lacks(project.last_told("user"), "cart.total()");
}

#[test]
fn only_a_file_that_was_attached_whole_may_be_replaced() {
    for (text, status) in [("@a.py", "done"), ("@a.py:1-5", "failed"), ("@area", "failed")] {
        let project = Project::shapes();
        project.reply([write("a.py", "pass\n")]);
        project.emendo(&["run", "--json", text]).turn().ended(&[status]);
    }
}

#[test]
fn mentions_take_half_the_window_at_most() {
    let project = Project::new(&[]);
    project.configure("[providers.compatible]\ncontext_window = 32000");
    (0..6).for_each(|number| project.write(&format!("{number}.txt"), "twenty bytes of text\n".repeat(800)));
    let turn = send(&project, "@0.txt @1.txt @2.txt @3.txt @4.txt @5.txt");
    assert_eq!(attached(&turn), ["0.txt", "1.txt", "2.txt"]);
    assert_has(turn.text_of("notice"), "@5.txt was not attached: the message has filled half");
}

#[test]
fn the_diff_has_unsaved_new_and_renamed_files_and_no_secrets() {
    let (old, new) = ("# 这是一段用来测试编码的中文注释\nx = 1\n", "# 这是一段用来测试编码的中文注释\nx = 2\n");
    let project = Project::new(&[("a.py", SHAPES), ("shop.py", SHOP), (".env", "KEY=1\n"), ("gone.txt", "bye\n")]);
    project.write("旧.py", encoding_rs::GBK.encode(old).0);
    project.write("k.pem", "hunter2\n");
    project.commit();
    project.write("旧.py", encoding_rs::GBK.encode(new).0);
    project.write(".env", "KEY=hunter2\n");
    project.write("new.py", "fresh = 1\n");
    ["mv shop.py cart.py", "rm -q gone.txt", "mv k.pem k.txt"].iter().for_each(|line| project.git(line));
    // A repository's settings can name a program to run on each file.
    project.write(".git/info/attributes", "* diff=spy filter=spy\n");
    ["config diff.spy.textconv false", "config filter.spy.clean false", "config filter.spy.required true"]
        .iter()
        .for_each(|line| project.git(line));
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.retype("a.py", "w + h", "w * h");
    assert_eq!(attached(&editor.chat(json!({"text": "看看@diff里的问题"}))), ["@diff"]);
    let told = project.last_told("user");
    for part in [
        "-    return w + h\n+    return w * h\n",
        "+++ 旧.py\n@@ -1,2 +1,2 @@\n # 这是一段用来测试编码的中文注释\n-x = 1\n+x = 2\n",
        "--- /dev/null\n+++ new.py\n@@ -0,0 +1,1 @@\n+fresh = 1\n",
        "--- shop.py\n+++ cart.py\n",
        "--- gone.txt\n+++ /dev/null\n",
        ".env (may hold secrets)",
    ] {
        assert_has(&told, part);
    }
    assert_eq!(attached(&editor.chat(json!({"text": "@diff:staged."}))), ["@diff:staged"]);
    assert_has(project.last_told("user"), "-bye");
    assert_lacks(project.last_told("user"), "new.py");
    assert_has(editor.chat(json!({"text": "@diff:--output=x"})).text_of("notice"), "git knows no branch");
    assert_lacks(project.all_sent(), "hunter2");
}

#[test]
fn a_diff_works_before_the_first_commit_and_against_a_branch_and_keeps_to_its_room() {
    let project = Project::shapes();
    ["init -q -b main", "add a.py"].iter().for_each(|line| project.git(line));
    send(&project, "@diff");
    assert_has(project.last_told("user"), "+import math");
    project.commit();
    assert_has(send(&project, "@diff").text_of("notice"), "no such changes");
    project.git("checkout -q -b work");
    project.write("a.lock", "a long line of a lock file\n".repeat(20_000));
    project.write("a.py", fixed(&[0]));
    project.commit();
    send(&project, "@diff:main");
    let told = project.last_told("user");
    ["+    return w * h", "a.lock (only its start)"].iter().for_each(|part| assert_has(&told, part));
    assert!(told.len() < 51_000);
}

#[test]
fn the_terminal_and_diagnostics_come_from_the_editor() {
    let project = Project::new(&[("a.py", SHAPES), (".env", "KEY=1\n")]);
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    assert_has(editor.chat(json!({"text": "@terminal"})).text_of("notice"), "it is empty");
    editor.servers().terminal = format!("$ pytest\n{}FAILED {KEY}\n", "passed\n".repeat(50_000));
    editor.report_errors(&[("a.py", "bad sum"), (".env", "bad KEY")]);
    assert_eq!(attached(&editor.chat(json!({"text": "@terminal，@diagnostics"}))), ["@terminal", "@diagnostics"]);
    let told = project.last_told("user");
    ["$ pytest", "FAILED", "a.py:5: bad sum"].iter().for_each(|part| assert_has(&told, part));
    [KEY, "bad KEY"].iter().for_each(|part| assert_lacks(&told, part));
    assert!(told.len() < 17_000);
}

#[test]
fn a_page_is_fetched_only_once_that_is_allowed() {
    let project = Project::shapes();
    let page = format!("{}/models", project.model.url());
    let editor = Editor::start(&project, Kind::Plain, &[]);
    for (choice, labels) in [("decline", vec![]), ("allow", vec![page.clone()])] {
        let started = editor.begin(json!({"text": format!("读一下@{page}。")}));
        assert_has(editor.answer(choice), &page);
        assert_eq!(attached(&editor.finish(&started).ended(&[])), labels);
    }
}

#[test]
fn docs_are_searched_for_the_message_or_else_mean_the_folder() {
    let guide = "# Guide\n\n## Retries\n\nSet max_retries to 3.\n";
    let project = Project::new(&[("docs/own.md", ""), ("../manual/guide.md", guide)]);
    assert_eq!(attached(&send(&project, "@docs")), ["docs"]);
    let turn = send(&project, "@docs:django retries");
    assert_has(turn.text_of("notice"), "No outside documentation is set");
    assert_eq!(attached(&turn), [""; 0]);
    project.configure(&format!("[docs]\n'手册' = '{}'", project.root.with_file_name("manual").display()));
    for (text, label) in [("@docs how many retries?", "@docs"), ("@docs:手册里的 retries", "@docs:手册")] {
        assert_eq!(attached(&send(&project, text)), [label]);
        assert_has(project.last_told("user"), "Set max_retries to 3.");
    }
    assert_has(send(&project, "@docs:other retries").text_of("notice"), "手册");
}

#[cfg(unix)]
#[test]
fn the_diff_follows_no_link_out_of_the_workspace() {
    let project = Project::new(&[("conf/app.ini", "x\n"), ("../private/app.ini", "hunter2\n")]);
    project.commit();
    std::fs::remove_dir_all(project.path("conf")).unwrap();
    std::os::unix::fs::symlink("../private", project.path("conf")).unwrap();
    std::os::unix::fs::symlink("../private/app.ini", project.path("link.ini")).unwrap();
    assert_eq!(attached(&send(&project, "@diff")), ["@diff"]);
    assert_lacks(project.all_sent(), "hunter2");
}
