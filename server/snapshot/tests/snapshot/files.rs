use std::fs;

use emendo_snapshot::{Limits, Snapshot};

use crate::{Project, describe, refresh, shell};

#[test]
fn created_changed_and_deleted_files_are_reported_once() {
    let mut project = Project::new("mkdir d; echo a > a; echo b > d/b; echo h > .hidden; echo same > same");
    project.check(
        "echo x >> a; rm -r d .hidden; mkdir -p 新/e; echo c > '新/e/c d'; echo same > same",
        &[".hidden: h > -", "a: a > a,x", "d/b: b > -", "新/e/c d: - > c"],
    );
    shell(&project.root, "echo y > a");
    assert_eq!(describe(&project.root, &project.snapshot.changes().unwrap()), ["a: a,x > y"]);
}

#[test]
fn what_changed_between_commands_is_the_new_baseline() {
    let mut project = Project::new("echo a > a");
    project.check("true", &[]);
    shell(&project.root, "echo mine > a; echo mine > b");
    project.check("rm a", &["a: mine > -"]);
}

#[test]
fn links_modes_and_kinds() {
    let mut project = Project::new("mkdir d ../outside; echo b > d/b; echo f > f; ln -s ../outside link; mkfifo pipe");
    project.check("echo o > link/o; ln -s . loop", &["loop: - > @."]);
    project.check(
        "rm -r d f link pipe; echo d > d; mkdir f; echo g > f/g; ln -s d link",
        &["d: - > d", "d/b: b > -", "f: f > -", "f/g: - > g", "link: @../outside > @d"],
    );
    shell(&project.root, "chmod 640 d");
    let change = project.run("chmod 751 d").files.remove(0);
    assert_eq!((change.before.unwrap().mode, change.after.unwrap().mode), (0o640, 0o751));
}

#[test]
fn a_write_that_keeps_size_and_time_is_seen() {
    let mut project = Project::new("echo a > a; touch -t 200101010000 a");
    project.check("echo b > a; touch -t 200101010000 a", &["a: a > b"]);
    for round in 100..130 {
        fs::write(project.root.join("a"), "---").unwrap();
        refresh(&mut project.snapshot).unwrap();
        fs::write(project.root.join("a"), round.to_string()).unwrap();
        assert_eq!(describe(&project.root, &project.snapshot.changes().unwrap()), [format!("a: --- > {round}")]);
    }
}

#[test]
fn ignore_files_and_usual_folders_apply_outside_a_repository() {
    let mut project = Project::new(r"printf '\357\273\277*.log\r\n# \326\320\r\n!keep.log\r\n!dist/\r\n' > .gitignore");
    project.check(
        "mkdir node_modules target dist cache; echo x | tee a.log keep.log node_modules/m target/t dist/d cache/c
         touch cache/CACHEDIR.TAG",
        &["dist/d: - > x", "keep.log: - > x"],
    );
}

#[test]
fn a_repository_decides_what_is_build_output() {
    let mut project = Project::new(
        "git init -q; mkdir gen gen-2 build; printf 'gen*/\\n*.log\\n' > .gitignore; echo mine > .git/info/exclude
         echo t | tee gen/tracked tracked.log; git add -f gen/tracked tracked.log",
    );
    project.check(
        "mkdir node_modules; echo x | tee gen/tracked gen/other gen-2/g tracked.log a.log mine build/b node_modules/m",
        &["build/b: - > x", "gen/tracked: t > x", "tracked.log: t > x"],
    );
    shell(&project.root, "git add node_modules");
    project.check("echo n > node_modules/n", &["node_modules/n: - > n"]);
}

#[test]
fn a_nested_repository_has_its_own_rules() {
    let mut project = Project::new("git init -q; echo '*.a' > .gitignore; git init -q in; echo '*.b' > in/.gitignore");
    project.check("echo x | tee 1.a 1.b in/1.a in/1.b in/.git/note", &["1.b: - > x", "in/1.a: - > x"]);
}

#[test]
fn a_repository_around_the_workspace_applies_unless_it_ignores_all_of_it() {
    let mut project = Project::new("git init -q ..; echo '/*/a' > ../.gitignore");
    project.check("echo x | tee a b", &["b: - > x"]);
    shell(&project.root, "echo '*' > ../.gitignore");
    project.check("echo y > b", &["b: x > y"]);
}

#[test]
fn editing_an_ignore_file_creates_and_deletes_nothing() {
    let mut project =
        Project::new("mkdir old d; echo x | tee old/1 old/2 .env d/1 d/2 e; printf 'old\\n.env' > .gitignore");
    project.check(
        "printf 'd\\ne' > .gitignore; echo y | tee old/2 d/2",
        &[".gitignore: old,.env > d,e", "d/2: x > y", "old/2?"],
    );
    project.check("echo z | tee old/1 d/1", &["old/1: x > z"]);
}

#[test]
fn a_file_moved_in_from_an_unseen_place_is_not_created() {
    let mut project = Project::new("mkdir -p old/d; echo x | tee a old/1 old/2 old/d/3 ../4; echo old > .gitignore");
    project.check("mv old/1 old/2 old/d ../4 .; echo more >> 2", &["1?", "2?", "4?", "d/3?"]);
    // A move between disks is a copy that keeps the modification time.
    shell(&project.root, "echo far > ../5");
    project.check("cp -p ../5 5; rm ../5", &["5?"]);
}

#[test]
fn a_covered_file_can_be_renamed_or_copied() {
    let mut project = Project::new("mkdir d; echo a > d/a; echo b > b");
    project.check("mv d e; cp -p b c", &["c: - > b", "d/a: a > -", "e/a: - > a"]);
}

#[test]
fn a_change_counts_the_folders_that_were_not_there() {
    let mut project = Project::new("mkdir -p lib/in empty; echo x > lib/in/a");
    let changes = project.run("mv lib lib2; mkdir empty/new; touch empty/a empty/new/b top");
    let counts =
        changes.files.iter().map(|it| (it.path.strip_prefix(&project.root).unwrap().to_str().unwrap(), it.new_folders));
    assert_eq!(
        Vec::from_iter(counts),
        [("empty/a", 0), ("empty/new/b", 1), ("lib/in/a", 0), ("lib2/in/a", 2), ("top", 0)]
    );
}

#[test]
fn large_files_are_named_but_not_covered() {
    let limits = Limits { file_bytes: 10, ..Limits::default() };
    let mut project = Project::with_limits("seq 20 | tee big idle moved; echo s > small", limits);
    refresh(&mut project.snapshot).unwrap();
    assert_eq!(project.snapshot.at_risk(), ["big", "idle", "moved"].map(|it| project.root.join(it)));
    project.check(
        "echo b > big; seq 20 | tee small new; mv moved there; : > there",
        &["big?", "moved?", "new?", "small?", "there?"],
    );
}

#[test]
fn deleted_files_come_first_when_memory_is_short() {
    let limits = Limits { changes_bytes: 10, ..Limits::default() };
    let mut project = Project::with_limits("echo 12345 > y; echo 1234567 > z; echo 1 > x", limits);
    project.check("echo 1234 > a; rm y", &["y: 12345 > -", "a?"]);
    // Undoing half of a rename would delete the only copy.
    shell(&project.root, "echo 12345678 > b");
    project.check("rm b; mv z c; : > c", &["b: 12345678 > -", "c?", "z?"]);
}

#[test]
fn emendos_own_folders_are_left_out_and_paths_keep_the_given_root() {
    let mut project = Project::new("mkdir data; ln -s \"$PWD\" ../alias");
    project.root = project.scratch.path().join("alias");
    project.snapshot =
        Snapshot::new(project.root.clone(), project.root.join("store")).without(project.root.join("data"));
    project.check("echo x | tee a data/d store/s", &["a: - > x"]);
}

#[test]
fn a_deleted_workspace_can_be_restored() {
    Project::new("echo a > a").check("rm -r \"$PWD\"", &["a: a > -"]);
}

#[test]
fn a_file_that_is_moved_in_and_then_replaced_is_not_created() {
    let limits = Limits { file_bytes: 20, ..Limits::default() };
    for from in ["old/deep/er/mine", "a.log", "binary", "large"] {
        let setup = r"mkdir -p old/deep/er; printf 'old\n*.log\nbinary' > .gitignore
            echo 1 | tee old/deep/er/mine a.log; printf '\0' > binary; seq 50 > large";
        let mut project = Project::with_limits(setup, limits);
        let changes = project.run(&format!("mv {from} x; head -c 2 x > y; mv y x"));
        assert!(changes.files.is_empty() && changes.uncovered.contains(&project.root.join("x")), "{from}");
    }
}

#[test]
fn a_watched_file_may_have_come_from_anywhere() {
    let mut project = Project::new("mkdir node_modules; echo 1 | tee ../far node_modules/m a");
    for (from, expected) in [("../far", &["x?"][..]), ("node_modules/m", &["x?"]), ("a", &["a: 1 > -", "x: - > 2"])] {
        project.snapshot.watch(vec![project.root.join(from).canonicalize().unwrap()]);
        project.check(&format!("mv {from} x; swap 1 2 x"), expected);
        shell(&project.root, "rm x");
    }
}

#[test]
fn a_build_beside_a_new_file_casts_no_doubt_on_it() {
    let mut project =
        Project::new("mkdir dist node_modules; echo dist > .gitignore; echo 1 | tee dist/a node_modules/m");
    project.check("rm -r dist node_modules; mkdir dist; echo 2 | tee dist/a dist/b new", &["new: - > 2"]);
}

#[test]
fn an_ignored_folder_too_large_to_list_casts_doubt_only_if_it_changes() {
    let mut project =
        Project::new("echo old > .gitignore; mkdir -p $(seq -f old/%g 1100) old/1/in; echo 1 > old/1/in/a");
    project.check("echo 3 > new", &["new: - > 3"]);
    project.check("mv old/1/in/a x; swap 1 2 x", &["x?"]);
}
