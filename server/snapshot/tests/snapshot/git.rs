use emendo_snapshot::Snapshot;

use crate::{Project, everything_in, shell};

/// `other` changes the last line of `f`, deletes `gone` and adds `added`.
const BRANCHES: &str = "git init -q; seq 5 > f; echo g > g; echo gone > gone; save
    git switch -qc other; swap 5 five f; rm gone; echo added > added; save; git switch -q main";

fn project(more: &str) -> Project {
    Project::new(&format!("{BRANCHES}\n{more}"))
}

#[test]
fn what_a_switch_merge_pull_or_rebase_brings_is_no_change() {
    for line in [
        "git switch other",
        "git checkout other",
        "git merge other",
        "git merge --no-commit other",
        "git pull --no-rebase . other",
        "git pull --rebase . other",
        "git rebase other",
    ] {
        project("swap 1 one f; save").check(line, &[]);
    }
}

#[test]
fn the_same_switch_can_be_made_again_at_once() {
    let mut project = project("");
    for _ in 0..3 {
        project.check("git switch other", &[]);
        project.check("git switch main", &[]);
    }
}

#[test]
fn edits_beside_a_switch_start_from_what_it_brought() {
    project("").check(
        "git switch other; swap 1 one f; echo G > g; echo more >> added; echo back > gone",
        &["added: added > added,more", "f: 1,2,3,4,five > one,2,3,4,five", "g: g > G", "gone: - > back"],
    );
}

#[test]
fn a_committed_edit_is_still_a_change() {
    project("").check("echo G > g; echo n > n; save", &["g: g > G", "n: - > n"]);
    project("").check("swap 1 one f; save; git rebase other", &["f: 1,2,3,4,five > one,2,3,4,five"]);
    Project::new("").check("git init -q; echo n > n; save", &["n: - > n"]);
}

#[test]
fn wiping_uncommitted_work_is_a_change() {
    for line in ["git restore g", "git checkout -- g", "git reset --hard", "git checkout -f other"] {
        project("echo mine > g").check(line, &["g: mine > g"]);
    }
    project("echo mine > new").check("git clean -f", &["new: mine > -"]);
    project("swap 1 mine f").check("git checkout -f other", &["f: mine,2,3,4,five > 1,2,3,4,five"]);
    project("swap 5 mine f").check("git checkout -f other", &["f: 1,2,3,4,mine > 1,2,3,4,five"]);
}

#[test]
fn stashing_and_popping_are_no_change() {
    let mut project = project("swap 1 mine f; echo u > untracked; echo staged > g; git add g");
    for line in ["git stash -u", "git stash pop --index", "git stash -k", "git stash -u", "git stash apply"] {
        project.check(line, &[]);
    }
}

#[test]
fn uncommitted_work_that_is_carried_along_is_no_change() {
    for line in [
        "git stash; git pull . other; git stash pop",
        "git pull --rebase --autostash . other",
        "git checkout -m other",
        "git stash; git switch other",
    ] {
        project("swap 1 mine f").check(line, &[]);
    }
    project("swap 5 mine f").check("git stash; git switch other; ! git stash pop", &[]);
}

#[test]
fn edits_beside_a_stash_start_from_what_it_left() {
    let mut project = project("swap 1 mine f");
    project.check("git stash; swap 5 V f", &["f: 1,2,3,4,5 > 1,2,3,4,V"]);
    project.check("save; git stash pop; swap 3 III f", &["f: mine,2,3,4,V > mine,2,III,4,V"]);
    project.check("git stash; git stash pop; echo G > g", &["g: g > G"]);
    shell(&project.root, "git stash");
    project.check("git stash drop; swap V 5 f", &["f: 1,2,3,4,V > 1,2,3,4,5"]);
}

#[test]
fn conflict_markers_are_no_change() {
    for line in ["! git merge other", "! git rebase other"] {
        project("swap 5 V f; save").check(line, &[]);
    }
}

#[test]
fn converted_line_endings_are_no_change_and_are_kept() {
    let mut project = project("git config core.autocrlf true");
    project.check("git switch other", &[]);
    project.check("git switch main; swap 1 one f", &["f: 1\r,2\r,3\r,4\r,5\r > one\r,2\r,3\r,4\r,5\r"]);
}

#[test]
fn nested_repositories_worktrees_and_submodules_move_on_their_own() {
    let mut project = Project::new(&format!("git init -q; mkdir inner; cd inner; {BRANCHES}"));
    project.check("git -C inner switch other; echo x > outer", &["outer: - > x"]);
    project.check("git -C inner worktree add ../tree main; git clone inner copy", &[]);
    project.check("git -C tree merge other; echo G > tree/g", &["tree/g: g > G"]);
    shell(&project.root, "git submodule add \"$PWD/inner\" module");
    project.check("git -C module checkout HEAD~", &[]);
}

#[test]
fn a_workspace_may_be_a_folder_of_a_repository() {
    let mut project =
        Project::new("git init -q; mkdir part; echo 1 > part/f; save; git switch -qc other; echo 2 > part/f; save");
    project.root = project.root.join("part");
    project.snapshot = Snapshot::new(project.root.clone(), project.store());
    project.check("git switch main; echo x | tee g ../h", &["g: - > x"]);
}

#[test]
fn nothing_in_the_workspace_is_written() {
    let mut project = project("touch g");
    let state = |project: &Project| {
        let files = everything_in(&project.root).into_iter();
        files.map(|(path, metadata)| (path, metadata.modified().unwrap())).collect::<Vec<_>>()
    };
    let before = state(&project);
    project.check("true", &[]);
    assert_eq!(state(&project), before);

    shell(&project.root, "git switch other; swap 1 one f; touch added");
    let before = state(&project);
    assert_eq!(project.snapshot.changes().unwrap().files.len(), 1);
    assert_eq!(state(&project), before);
}
