//! Shell commands, and the hunks that they become.

use crate::support::*;

/// Starts a turn with one command, and allows it.
fn allow(project: &Project, editor: &Editor, command: &str) -> Value {
    project.reply([shell(command)]);
    let started = editor.begin(json!({}));
    editor.answer("allow");
    started
}

#[test]
fn what_a_command_makes_changes_and_deletes_is_undone_with_or_without_git() {
    for repositories in 0..3 {
        let project =
            Project::new(&[("a.txt", "one\n"), ("gone.sh", "bye\n"), ("inner/b.txt", "b\n"), ("x.bin", "\0a")]);
        Ran::of(project.program("chmod").args(["755", "gone.sh"]).spawn().unwrap()).exits(0);
        if repositories > 0 {
            project.commit();
        }
        if repositories > 1 {
            project.git("-C inner init -q");
        }
        let before = project.tree();
        let command = r"echo two >> a.txt; rm gone.sh; mv inner/b.txt inner/c.txt; printf '\0b' > x.bin
            mkdir -p 'new/深 处'; printf '\0\377' > 'new/深 处/y.bin'; ln -s a.txt link; touch empty";
        let turn = project.act([shell(command)]).ended(&["done"]);
        assert_has(string(&turn.of("tool_status_end")[0]["diff"]), " one\n+two\n");
        assert_has(project.last_told("tool"), "gone.sh");
        assert_eq!(turn.text_of("notice"), "");
        let after = project.tree();
        project.undo();
        assert_eq!(project.tree(), before, "{repositories} repositories");
        project.emendo(&["redo"]).exits(0);
        assert_eq!(project.tree(), after, "{repositories} repositories");
    }
}

#[test]
fn a_commands_hunks_are_undone_one_by_one_among_edits() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    editor.act([fix(1)]);
    let command = "sed 's/w + h/w * h/; s/pi . r/pi * r * r/' a.py > ../new && cat ../new > a.py";
    let turn = editor.finish(&allow(&project, &editor, command));
    editor.review("undo", json!({"hunkIds": [editor.hunks(&turn)[0]["id"]]}));
    assert_eq!(project.read("a.py"), fixed(&[1, 2]));
    editor.review("undo", json!({}));
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn a_file_that_becomes_a_folder_and_the_reverse_are_undone() {
    let project = Project::new(&[("was_file", "text\n"), ("was_folder/a.txt", "a\n")]);
    let before = project.tree();
    let turn = project.act([shell("rm -r was_*; mkdir was_file; echo x > was_file/x; echo y > was_folder")]);
    project.emendo(&["undo"]);
    assert_eq!(project.tree(), before, "{}", turn.text_of("notice"));
}

#[test]
fn ignored_output_and_files_brought_in_are_never_deleted() {
    let project = Project::new(&[(".gitignore", "out/\n"), ("out/mine.txt", "mine\n")]);
    let turn = project.act([shell("echo x > out/built; mv out/mine.txt mine.txt; echo x > made")]);
    assert_has(turn.text_of("notice"), "mine.txt");
    project.undo();
    assert_eq!(["out/built", "mine.txt", "made"].map(|name| project.exists(name)), [true, true, false]);
}

#[test]
fn ignored_files_that_people_write_come_back_and_build_output_makes_no_noise() {
    let ignores = ".env\n*.local\n*.log\n*.o\n";
    let project = Project::new(&[(".gitignore", ignores), (".env", "K=hunter2\n"), ("notes.local", "mine\n")]);
    project.commit();
    project.write(".git/info/exclude", "TODO.md\n");
    project.write("TODO.md", "plans\n");
    project.write("test.log", "old\n");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let command = "git switch -qc x; echo K=2 > .env; rm notes.local TODO.md; echo new | tee test.log a.o";
    let turn = editor.finish(&allow(&project, &editor, command));
    assert_eq!(turn.text_of("notice"), "");
    editor.undo(&turn);
    assert_eq!(
        [".env", "notes.local", "TODO.md", "test.log", "a.o"].map(|name| project.read(name)),
        ["K=hunter2\n", "mine\n", "plans\n", "new\n", "new\n"]
    );
    editor.chat(json!({}));
    assert_has(project.last_told("user"), "notes.local");
    assert_lacks(project.all_sent(), "hunter2");
}

#[test]
fn undoing_a_folders_rename_leaves_no_empty_folder() {
    let project = Project::new(&[("lib/a.txt", "a\n"), ("lib/inner/b.txt", "b\n")]);
    std::fs::create_dir(project.path("empty")).unwrap();
    let before = project.tree();
    project.act([shell("mv lib lib2; echo x > empty/x")]).ended(&["done"]);
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn the_user_hears_before_approving_what_cannot_be_undone() {
    let project = Project::new(&[]);
    std::fs::File::create(project.path("video.mp4")).unwrap().set_len(20 << 20).unwrap();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([shell("rm video.mp4")]);
    let started = editor.begin(json!({}));
    let asked = editor.answer("decline");
    let turn = editor.finish(&started);
    assert_has(turn.text_of("notice") + &string(&asked["title"]), "video.mp4");
}

#[test]
fn a_workspace_too_large_to_copy_is_not_copied() {
    let project = Project::new(&[]);
    for number in 0..150 {
        std::fs::File::create(project.path(&format!("{number}.dat"))).unwrap().set_len(9 << 20).unwrap();
    }
    let turn = project.act([shell("touch ran")]).ended(&["done"]);
    assert_has(turn.text_of("notice"), "cannot be undone");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([shell("touch ran")]);
    editor.begin(json!({}));
    assert_has(&editor.answer("decline")["title"], "cannot be undone");
    assert!(project.tree_of(&project.home).values().map(String::len).sum::<usize>() < 10 << 20);
}

#[test]
fn what_git_brings_is_a_baseline() {
    let project = Project::shapes();
    project.commit();
    project.git("switch -qc other");
    project.write("a.py", fixed(&[0]));
    project.write("b.txt", "theirs\n");
    project.commit();
    project.git("switch -q main");
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let turn = editor.finish(&allow(&project, &editor, "git switch -q other && echo ours >> b.txt"));
    assert_eq!(Vec::from_iter(editor.hunks(&turn).iter().map(|hunk| string(&hunk["newText"]))), ["ours\n"]);
    editor.undo(&turn);
    assert_eq!([editor.text("a.py"), project.read("b.txt")], [&fixed(&[0]), "theirs\n"]);
}

#[test]
fn work_that_a_git_command_wipes_comes_back() {
    let project = Project::shapes();
    project.commit();
    project.write("a.py", fixed(&[0]));
    project.write("untracked.txt", "mine\n");
    project.act([shell("git reset -q --hard && git clean -fdq")]);
    assert_eq!(project.read("a.py"), SHAPES);
    project.undo();
    assert_eq!([project.read("a.py"), project.read("untracked.txt")], [&fixed(&[0]), "mine\n"]);
}

#[test]
fn what_others_write_during_a_command_is_not_the_commands() {
    let project = Project::new(&[("a.py", SHAPES), ("here.txt", "1\n"), ("there.txt", "1\n")]);
    let (editor, other) =
        (Editor::start(&project, Kind::Extension, &["here.txt"]), Editor::start(&project, Kind::Plain, &["there.txt"]));
    let gate = Gate::new(&project);
    let started = allow(&project, &editor, &format!("{}; echo x > made", Gate::WAIT));
    let waiting = gate.reached();
    for (editor, name) in [(&editor, "here.txt"), (&other, "there.txt")] {
        editor.type_at(name, 0, "mine\n");
        editor.save(name);
    }
    project.act([fix(0)]).ended(&["done"]);
    drop(waiting);
    let turn = editor.finish(&started);
    assert_eq!(editor.states(&turn), ["applied"]);
    editor.undo(&turn);
    assert_eq!(
        ["a.py", "here.txt", "there.txt"].map(|name| project.read(name)),
        [&fixed(&[0]), "mine\n1\n", "mine\n1\n"]
    );
    assert!(!project.exists("made"));
}

#[test]
fn a_save_and_a_commands_change_to_one_file_are_told_apart() {
    let project = Project::shapes();
    let (editor, gate) = (Editor::start(&project, Kind::Extension, &["a.py"]), Gate::new(&project));
    let started = allow(&project, &editor, &format!("{}; echo '# theirs' >> a.py", Gate::WAIT));
    let waiting = gate.reached();
    editor.type_at("a.py", 0, "# mine\n");
    editor.save("a.py");
    drop(waiting);
    let turn = editor.finish(&started);
    assert_eq!(editor.text("a.py"), format!("# mine\n{SHAPES}# theirs\n"));
    editor.undo(&turn);
    assert_eq!(project.read("a.py"), format!("# mine\n{SHAPES}"));
}

#[test]
fn clean_buffers_are_up_to_date_before_the_next_tool() {
    for kind in [Kind::Plain, Kind::Extension] {
        let project = Project::shapes();
        let editor = Editor::start(&project, kind, &["a.py"]);
        project.reply([shell("echo 'y = 1' >> a.py"), edit("a.py", "y = 1", "y = 2")]);
        let started = editor.begin(json!({}));
        editor.answer("allow");
        let turn = editor.finish(&started).ended(&["done"; 2]);
        assert_eq!(editor.text("a.py"), format!("{SHAPES}y = 2\n"), "{kind:?}");
        editor.undo(&turn);
        assert_eq!(editor.text("a.py"), SHAPES, "{kind:?}");
    }
}

#[test]
fn a_commands_change_is_merged_into_unsaved_work_or_is_a_conflict() {
    let project = Project::new(&[("a.py", SHAPES), ("../new", &fixed(&[0, 2]))]);
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.retype("a.py", "w + h", "mine");
    let turn = editor.finish(&allow(&project, &editor, "cat ../new > a.py"));
    assert_eq!(editor.text("a.py"), fixed(&[2]).replace("w + h", "mine"));
    assert_eq!(Vec::from_iter(editor.hunks(&turn).iter().map(|hunk| hunk["conflict"] == true)), [true, false]);
    assert_lacks(project.read("a.py"), "mine");
    editor.request("emendo/undo", json!({"turnId": turn.id}));
    assert_eq!(editor.text("a.py"), SHAPES.replace("w + h", "mine"));
}

#[test]
fn a_command_that_deletes_a_file_leaves_its_unsaved_buffer_and_says_so() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.type_at("a.py", 0, "# mine\n");
    assert_has(editor.finish(&allow(&project, &editor, "rm a.py")).text_of("notice"), "a.py");
    assert_eq!(editor.text("a.py"), format!("# mine\n{SHAPES}"));
}

#[test]
fn unsaved_work_is_saved_before_a_command_only_if_the_user_says_so() {
    let project = Project::new(&[("a.txt", "saved\n")]);
    let editor = Editor::start(&project, Kind::Extension, &["a.txt"]);
    editor.retype("a.txt", "saved", "typed");
    project.reply([shell("sh -c 'cat $0' a.txt"), shell("sh -c 'cat $0' a.txt")]);
    let started = editor.begin(json!({}));
    assert_has(&editor.answer("allow")["choices"], "saveAndAllow");
    editor.answer("saveAndAllow");
    assert!(editor.hunks(&editor.finish(&started)).is_empty());
    let results = project.told("tool");
    assert!(results[0].starts_with("saved\n") && results[0].contains("unsaved changes in a.txt"), "{results:?}");
    assert_eq!(results[1], "typed\n");
}

#[test]
fn a_command_waits_until_proposals_are_decided() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    project.reply([fix(0), fix(1), shell("cat a.py")]);
    let started = editor.begin(json!({"review": "before"}));
    assert_has(&editor.until("notice")["text"], "waiting");
    let hunks = editor.request("emendo/changes", json!({}))["files"][0]["hunks"].clone();
    editor.review("keep", json!({"hunkIds": [hunks[0]["id"]]}));
    editor.review("undo", json!({"hunkIds": [hunks[1]["id"]]}));
    editor.finish(&started);
    assert!(project.last_told("tool").starts_with(&fixed(&[0])), "{}", project.last_told("tool"));

    project.reply([fix(2), shell("cat a.py")]);
    let started = editor.begin(json!({"review": "before"}));
    editor.until("notice");
    editor.cancel(&started).ended(&["done", "cancelled"]);
}

#[test]
fn cancelling_ends_a_command_and_what_it_had_changed_is_undoable() {
    let project = Project::shapes();
    let (editor, gate) = (Editor::start(&project, Kind::Plain, &[]), Gate::new(&project));
    let started = allow(&project, &editor, &format!("echo x >> a.py; {}; echo x > late", Gate::WAIT));
    let mut waiting = gate.reached();
    let turn = editor.cancel(&started).ended(&["cancelled"]);
    assert!(!waiting.is_alive() && !project.exists("late"));
    editor.undo(&turn);
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn the_model_is_told_what_a_cancelled_command_had_changed() {
    let project = Project::shapes();
    let (editor, gate) = (Editor::start(&project, Kind::Plain, &[]), Gate::new(&project));
    let started = allow(&project, &editor, &format!("rm a.py; {}", Gate::WAIT));
    let _waiting = gate.reached();
    editor.cancel(&started);
    editor.chat(json!({}));
    assert_has(project.last_told("tool"), "a.py");
}

#[test]
fn a_session_and_its_undo_survive_quitting_or_crashing_mid_command() {
    for crashes in [false, true] {
        let project = Project::shapes();
        let (editor, gate) = (Editor::start(&project, Kind::Plain, &[]), Gate::new(&project));
        project.reply([fix(0), shell(Gate::WAIT), fix(1)]);
        let started = editor.begin(json!({}));
        editor.answer("allow");
        let mut waiting = gate.reached();
        if crashes {
            drop(editor);
        } else {
            editor.hang_up();
            editor.exit_status();
            assert!(!waiting.is_alive());
        }
        assert_eq!(project.run(&["--session", &string(&started["sessionId"])]).outcome(), "end");
        assert_eq!(project.told("tool").len(), 3);
        project.undo();
        assert_eq!(project.read("a.py"), SHAPES);
    }
}

#[test]
fn the_model_learns_how_a_command_ended() {
    let project = Project::new(&[]);
    let slow = call("shell", json!({"command": "echo begun; sleep 600", "timeout": 1}));
    project.act([
        shell("echo oops >&2; exit 3"),
        shell("cat"),
        shell("sleep 600 & echo left"),
        shell("seq 200000"),
        slow,
    ]);
    let results = project.told("tool");
    assert_eq!(results[..3], ["oops\n(exit status 3)\n", "(exit status 0)\n", "left\n"]);
    assert!(results[3].starts_with("1\n2\n") && results[3].contains("\n200000\n") && results[3].len() < 40_000);
    assert_has(&results[4], "stopped after 1 second");
}

#[test]
fn a_file_that_is_moved_in_and_then_replaced_is_never_deleted() {
    for from in ["private/deep/notes.txt", "run.log", "data.db", "../outside", "node_modules/a.js"] {
        let project = Project::new(&[(".gitignore", "private/\n*.log\n*.db\n"), (from, "mine\n"), ("a.txt", "a\n")]);
        let turn = project.act([shell(&format!("mv {from} x; sed s/m/M/ x > y; mv y x; echo b >> a.txt"))]);
        assert_has(turn.text_of("notice"), "cannot be undone: x");
        project.undo();
        assert_eq!([project.read("x"), project.read("a.txt")], ["Mine\n", "a\n"], "{from}");
    }
}

#[test]
fn a_folder_that_is_moved_and_leaves_a_link_behind_keeps_its_files() {
    let project = Project::new(&[("old/a.txt", "a\n")]);
    project.act([shell("mv old new; ln -s new old")]);
    project.undo();
    assert_eq!(project.read("new/a.txt"), "a\n");
}

#[test]
fn ignored_files_without_a_copy_are_named_once_and_again_if_they_go() {
    let ignores = "/photo\n/app\n*.db\n*.log\ndata/\ndist/\n";
    let project = Project::new(&[(".gitignore", ignores), ("photo", "\0"), ("a.db", "x"), ("data/1.csv", "x")]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let build = r"mkdir -p dist node_modules; printf '\0' | tee -a app a.log dist/a node_modules/a";
    let run = |command| {
        project.reply([shell(command)]);
        let started = editor.begin(json!({}));
        (string(&editor.answer("allow")["title"]), editor.finish(&started).text_of("notice"))
    };
    let (title, notice) = run(build);
    assert_has(title, "a.db, data, photo.");
    assert_eq!(notice, "");
    let (title, notice) = run(build);
    assert_lacks(title + &notice, "ndo");
    assert_eq!(project.act([shell(build)]).text_of("notice"), "");
    assert_has(run("echo x >> a.db").0, "deep: a.db.");
    assert!(run("find . -type f ! -name .gitignore | xargs rm").1.ends_with("undone: a.db, data/1.csv, photo."));
}

#[test]
fn a_change_of_mode_encoding_or_endings_is_a_hunk_of_its_own() {
    let text = "# 读取配置文件并返回用户列表\nx = 1\n";
    let crlf = text.replace('\n', "\r\n");
    let versions: [Vec<u8>; 5] = [
        text.into(),
        crlf.clone().into(),
        format!("\u{feff}{text}").into(),
        encoding_rs::GBK.encode(text).0.into(),
        format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let mixed = text.replacen('\n', "\r\n", 1).into_bytes();
    let pairs = versions[1..].iter().flat_map(|other| [(&versions[0], other), (other, &versions[0])]);
    for (old, new) in pairs.chain([(&mixed, &versions[0]), (&mixed, &mixed)]) {
        for (mode, more) in [("u+x", ""), ("a-w", "; printf 'y\\0' > b")] {
            let project = Project::new(&[("b", "b\n")]);
            project.write("a.py", old);
            project.write("../new", new);
            let before = project.tree();
            let turn = project.act([shell(&format!("cat ../new > a.py{more}; chmod {mode} a.py b"))]);
            assert_eq!(turn.text_of("notice"), "");
            let after = project.tree();
            project.undo();
            assert_eq!(project.tree(), before);
            project.emendo(&["redo"]).exits(0);
            assert_eq!(project.tree(), after);
        }
    }
}

#[test]
fn converted_endings_are_undone_in_an_open_file_and_spare_other_hunks_and_typing() {
    let crlf = |text: &str| text.replace('\n', "\r\n");
    for kind in [Kind::Extension, Kind::Plain] {
        let project = Project::new(&[("a.py", &crlf(SHAPES)), ("../new", &fixed(&[0]))]);
        let editor = Editor::start(&project, kind, &[]);
        let edited = editor.act([fix(0)]);
        editor.open("a.py");
        let turn = editor.finish(&allow(&project, &editor, "cat ../new > a.py"));
        assert_eq!(
            Vec::from_iter(editor.hunks(&turn).iter().map(|it| string(&it["newText"]))),
            ["(line endings LF)\n"]
        );
        editor.reload("a.py");
        assert_eq!([editor.states(&edited), editor.states(&turn)], [["applied"]; 2], "{kind:?}");
        editor.type_at("a.py", 0, "# mine\n");
        assert_has(&editor.request("emendo/undo", json!({"turnId": turn.id}))["message"], "Save it first");
        editor.save("a.py");
        editor.undo(&turn);
        assert_eq!(project.read("a.py"), crlf(&format!("# mine\n{}", fixed(&[0]))), "{kind:?}");
        editor.reload("a.py");
        editor.undo(&edited);
        assert_eq!(editor.text("a.py"), crlf(&format!("# mine\n{SHAPES}")), "{kind:?}");
    }
}

#[test]
fn a_mode_is_undone_under_unsaved_work_and_follows_the_users_own_chmod() {
    let project = Project::shapes();
    let (editor, before) = (Editor::start(&project, Kind::Extension, &["a.py"]), project.tree());
    editor.type_at("a.py", 0, "# mine\n");
    let turn = editor.finish(&allow(&project, &editor, "chmod u+x a.py"));
    editor.undo(&turn);
    assert_eq!((project.tree(), editor.text("a.py")), (before, format!("# mine\n{SHAPES}")));
    editor.review("redo", json!({}));
    assert_eq!(editor.states(&turn), ["applied"]);
    Ran::of(project.program("chmod").args(["u-x", "a.py"]).spawn().unwrap()).exits(0);
    assert_eq!(editor.states(&turn), ["undone"]);
}

/// Kills Emendo once it has shown a sign of life after all that the command wrote.
fn crash_after(project: &Project, command: &str) {
    let (editor, gate) = (Editor::start(project, Kind::Plain, &[]), Gate::new(project));
    allow(project, &editor, &format!("{command}; echo > ../done; {}", Gate::WAIT));
    let _waiting = gate.reached();
    let trace = project.tree_of(&project.home).into_keys().find(|name| name.contains("/command-")).unwrap();
    let written = |path: std::path::PathBuf| path.metadata().unwrap().modified().unwrap();
    let (start, done) = (std::time::Instant::now(), written(project.path("../done")));
    while written(project.home.join(&trace)) <= done {
        assert!(start.elapsed().as_secs() < 30, "no sign of life");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    drop(editor);
}

#[test]
fn what_a_command_changed_before_a_crash_is_undone_at_the_next_start() {
    let project = Project::new(&[("a.txt", "a\n"), ("gone/b.txt", "b\n"), ("run.sh", "run\n")]);
    let before = project.tree();
    crash_after(&project, "echo x >> a.txt; rm -r gone; mkdir new; echo x > new/c; chmod +x run.sh");
    let after = project.tree();
    project.undo();
    assert_eq!(project.tree(), before);
    project.emendo(&["redo"]).exits(0);
    assert_eq!(project.tree(), after);
}

#[test]
fn what_the_user_writes_after_a_crash_is_not_the_commands() {
    let project = Project::new(&[("both", "1\n"), ("theirs", "1\n"), ("mine", "1\n"), ("again", "1\n")]);
    crash_after(&project, "echo 2 | tee -a both theirs made; rm again");
    let typed = ["again", "both", "made", "mine", "new"];
    typed.iter().for_each(|name| project.write(name, "typed\n"));
    assert_has(project.emendo(&["undo"]).exits(0).stdout, "again, both, made and 2 more");
    assert_eq!(typed.map(|name| project.read(name)), ["typed\n"; 5]);
    assert_eq!(project.read("theirs"), "1\n");
    assert_lacks(project.emendo(&["undo"]).stdout, "again");
}

#[test]
fn names_that_differ_only_in_case_are_undone_as_the_disk_sees_them() {
    let project = Project::new(&[("readme.md", "one\n")]);
    let (before, ignores_case) = (project.tree(), project.exists("README.MD"));
    project.act([shell("mv readme.md x; mv x README.md"), edit("README.md", "one", "two")]).ended(&["done"; 2]);
    project.undo();
    assert_eq!(project.read("readme.md"), "one\n");
    assert!(ignores_case || project.tree() == before);
}

#[test]
fn an_ignored_file_that_is_moved_over_another_goes_back_to_its_place() {
    let project = Project::new(&[(".gitignore", "private/\n"), ("private/mine", "mine\n"), ("a.txt", "a\n")]);
    let before = project.tree();
    project.act([shell("mv private/mine a.txt")]);
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_file_comes_back_in_its_own_mode_and_encoding_whatever_stood_in_its_place() {
    let emoji = || shell("echo 😀 > a");
    for steps in [
        [shell("rm a"), emoji()],
        [shell("echo 1 > a"), emoji()],
        [shell(r"printf '\0' > a"), emoji()],
        [shell("ln -sf b a"), shell("rm a; echo 2 > a")],
        [delete("a"), rename("b", "a")],
    ] {
        let project = Project::new(&[("b", "😀\n")]);
        project.write("a", encoding_rs::GBK.encode("读取配置文件并返回用户列表\n").0);
        Ran::of(project.program("chmod").args(["750", "a"]).spawn().unwrap()).exits(0);
        let before = project.tree();
        project.act(steps.clone()).ended(&["done"; 2]);
        let after = project.tree();
        project.undo();
        assert_eq!(project.tree(), before, "{steps:?}");
        project.emendo(&["redo"]).exits(0);
        assert_eq!(project.tree(), after, "{steps:?}");
    }
}

#[test]
fn nothing_is_restored_through_a_link_that_took_a_folders_place() {
    let project = Project::new(&[("old/a", "1\n"), ("old/b", "1\n"), ("other/a", "2\n")]);
    let before = project.tree();
    project.act([shell("rm -r old; ln -s other old")]);
    project.undo();
    assert_eq!(project.tree(), before);
}
