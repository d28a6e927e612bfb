//! Moving, copying and deleting, and what a file is besides its text.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::*;

fn set_mode(project: &Project, name: &str, mode: u32) {
    fs::set_permissions(project.path(name), Permissions::from_mode(mode)).unwrap();
}

/// A folder `kit` with a file of each kind.
fn assorted() -> Project {
    let project = Project::new(&[("kit/run.sh", "echo hi\n"), ("kit/深 处/empty.txt", ""), ("kit/own.txt", "a\r\nb")]);
    project.write("kit/logo.png", b"\x89PNG\0\xff\x01");
    symlink("run.sh", project.path("kit/link")).unwrap();
    symlink("nowhere", project.path("kit/dangling")).unwrap();
    set_mode(&project, "kit/run.sh", 0o755);
    set_mode(&project, "kit/own.txt", 0o600);
    project
}

/// Runs Emendo where no file can grow past 1 MB or so, as on a disk that is nearly full.
fn short_of_space(project: &Project, arguments: &[&str]) -> Ran {
    limited(project, "trap '' XFSZ", arguments)
}

/// Unless `setup` traps the signal, the system kills Emendo in the middle of a write that passes the limit.
fn limited(project: &Project, setup: &str, arguments: &[&str]) -> Ran {
    let mut shell = project.program("sh");
    shell.args(["-c", &format!("{setup}; ulimit -f 2048; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_emendo")]);
    Ran::of(shell.args(arguments).spawn().unwrap())
}

#[test]
fn a_folder_is_moved_copied_and_deleted_whole_and_comes_back_exactly() {
    let copy = call_tool("copy", json!({"path": "kit", "to": "new/kit"}));
    for (step, stays, arrives) in
        [(rename("kit", "new/kit"), false, true), (copy, true, true), (delete("kit"), false, false)]
    {
        let project = assorted();
        let (before, kit) = (project.tree(), project.tree_of(&project.path("kit")));
        project.act([step.clone()]).ended(&["done"]);
        assert_eq!((project.exists("kit"), project.exists("new")), (stays, arrives), "{step}");
        if arrives {
            assert_eq!(project.tree_of(&project.path("new/kit")), kit, "{step}");
        }
        let after = project.tree();
        project.undo();
        assert_eq!(project.tree(), before, "{step}");
        project.emendo(&["redo"]).exits(0);
        assert_eq!(project.tree(), after, "{step}");
    }
}

#[test]
fn backslashes_part_folders_unless_a_name_has_one() {
    let project = Project::new(&[("src/a.txt", "a\n"), ("odd\\one/b.txt", "b\n")]);
    project.reply([edit("src\\a.txt", "a", "A"), write(".\\src\\新\\c.txt", "c\n")]);
    project.reply([write("odd\\one/d.txt", "d\n"), write("..\\outside.txt", "no\n")]);
    project.run(&[]).ended(&["done", "done", "done", "failed"]);
    assert_eq!(["src/a.txt", "src/新/c.txt", "odd\\one/d.txt"].map(|name| project.read(name)), ["A\n", "c\n", "d\n"]);
    assert!(!project.path("../outside.txt").exists());
}

#[test]
fn an_empty_folder_is_not_lost_in_a_move() {
    let project = Project::new(&[("app/a.txt", "a\n")]);
    fs::create_dir(project.path("app/uploads")).unwrap();
    let before = project.tree();
    project.act([rename("app", "site")]);
    assert!(project.exists("app/uploads") || project.exists("site/uploads"));
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn deleting_a_link_spares_what_it_points_to() {
    let project = assorted();
    symlink("kit", project.path("shortcut")).unwrap();
    let before = project.tree();
    project.act([delete("kit/link"), delete("shortcut")]).ended(&["done"; 2]);
    assert_eq!(
        (project.exists("kit/link"), project.exists("shortcut"), project.exists("kit/run.sh")),
        (false, false, true)
    );
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_move_that_cannot_be_whole_changes_nothing() {
    let project = assorted();
    project.write("taken/run.sh", "mine\n");
    project.write("nested/.git/HEAD", "ref\n");
    project.write("locked/a.txt", "a\n");
    project.write("locked/b.txt", "b\n");
    set_mode(&project, "locked/b.txt", 0o444);
    let before = project.tree();
    for step in [
        rename("kit/own.txt", "kit/run.sh"),
        rename("kit", "taken"),
        rename("none", "other"),
        delete("nested"),
        rename("locked", "free"),
    ] {
        project.act([step.clone()]).ended(&["failed"]);
        assert_eq!(project.tree(), before, "{step}");
    }
}

#[test]
fn a_file_with_unsaved_work_is_neither_moved_nor_deleted() {
    let project = Project::new(&[("a.py", SHAPES), ("clean.txt", "x\n")]);
    let editor = Editor::start(&project, Kind::Extension, &["a.py", "clean.txt"]);
    editor.type_at("a.py", 0, "# mine\n");
    let turn =
        editor.act([rename("a.py", "b.py"), delete("a.py"), delete("clean.txt")]).ended(&["failed", "failed", "done"]);
    assert_eq!((project.read("a.py"), editor.is_open("clean.txt")), (SHAPES.into(), false));
    assert_eq!(Vec::from_iter(project.tree().keys()), ["a.py"]);
    editor.undo(&turn);
    assert_eq!(project.read("clean.txt"), "x\n");
}

#[test]
fn an_edit_keeps_modes_symlinks_and_hard_links() {
    let project = assorted();
    fs::hard_link(project.path("kit/own.txt"), project.path("twin.txt")).unwrap();
    let before = project.tree();
    project.act([edit("kit/link", "hi", "ho"), edit("twin.txt", "a\n", "")]).ended(&["done"; 2]);
    let wanted =
        before.iter().map(|(name, about)| (name.clone(), about.replace("echo hi", "echo ho").replace(r"a\r\n", "")));
    assert_eq!(project.tree(), wanted.collect());
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_read_only_file_is_left_alone_and_no_tool_claims_otherwise() {
    let project = Project::shapes();
    set_mode(&project, "a.py", 0o444);
    let before = project.tree();
    let turn = project.act([fix(0), delete("a.py"), call_tool("replace", json!({"old": "w + h", "new": "0"}))]);
    project.told("tool").iter().for_each(|result| assert_has(result, "read-only"));
    assert_eq!(project.tree(), before);
    turn.ended(&["failed"; 3]);
}

#[test]
fn a_pipe_is_refused_and_not_waited_on() {
    let project = Project::new(&[]);
    Ran::of(project.program("mkfifo").arg("pipe").spawn().unwrap()).exits(0);
    project
        .act([read("pipe"), write("pipe", "x"), grep("x"), shell("true")])
        .ended(&["failed", "failed", "done", "done"]);
}

#[test]
fn an_edit_that_cannot_be_journalled_is_not_made() {
    let text: String = (0..30_000).map(|number| format!("{number:099}\n")).chain(["the end\n".into()]).collect();
    let project = Project::new(&[("big.txt", &text)]);
    project.reply([edit("big.txt", "the end", "more")]);
    let turn = short_of_space(&project, &["run", "--json", "go"]).turn().ended(&["failed"]);
    assert!(project.read("big.txt") == text && project.tree().len() == 1);

    project.reply([edit("big.txt", "the end", "more")]);
    project.run(&["--session", &turn.session]).ended(&["done"]);
    project.undo();
    assert!(project.read("big.txt") == text);
}

#[test]
fn a_write_that_fails_half_way_leaves_the_file_whole_and_can_be_tried_again() {
    let project = Project::new(&[]);
    let original: Vec<u8> = (0..3 << 20).map(|number| number as u8).collect();
    project.write("data.bin", &original);
    project.act([shell("echo small > data.bin")]);
    let after = project.tree();
    assert_has(short_of_space(&project, &["undo"]).exits(1).stderr, "data.bin could not be written, and is as it was");
    assert_eq!(project.tree(), after);
    project.undo();
    assert!(project.bytes("data.bin") == original);
}

#[test]
fn a_read_only_file_that_emendo_made_can_be_undone() {
    let project = Project::shapes();
    set_mode(&project, "a.py", 0o444);
    let before = project.tree();
    project.act([call_tool("copy", json!({"path": "a.py", "to": "b.py"})), shell("cp a.py c.py")]).ended(&["done"; 2]);
    project.undo();
    assert_eq!(project.tree(), before);
}

/// A command has replaced the content of a large file that has a second name. Returns both contents.
fn overwritten_twin() -> (Project, [Vec<u8>; 2]) {
    let (project, [old, new]) = (Project::new(&[]), [vec![0; 3 << 20], [1, 0].repeat(1 << 20)]);
    project.write("data.bin", &old);
    project.write("../new", &new);
    fs::hard_link(project.path("data.bin"), project.path("../twin")).unwrap();
    project.act([shell("cat ../new > data.bin")]);
    (project, [old, new])
}

#[test]
fn a_linked_file_that_a_kill_cuts_is_whole_after_the_next_start() {
    let (project, [old, new]) = overwritten_twin();
    assert_eq!(limited(&project, "ulimit -c 0", &["undo"]).status, None);
    assert!(![&old, &new].contains(&&project.bytes("data.bin")), "the kill must come in the middle of the write");
    project.run(&[]);
    assert!(project.bytes("../twin") == new);
    project.undo();
    assert!(project.bytes("../twin") == old);
}

#[test]
fn a_cut_file_that_the_user_has_written_since_is_left_alone() {
    let (project, _) = overwritten_twin();
    limited(&project, "ulimit -c 0", &["undo"]);
    project.write("data.bin", "mine\n");
    project.run(&[]);
    assert_eq!(project.read("data.bin"), "mine\n");
}

#[test]
fn a_linked_file_stays_whole_when_the_disk_fills() {
    let (project, [_, new]) = overwritten_twin();
    assert_has(short_of_space(&project, &["undo"]).exits(1).stderr, "the disk is full");
    assert!(project.bytes("../twin") == new);
}

#[test]
fn with_no_room_for_copies_the_user_is_told_before_a_command() {
    let project = Project::new(&[("big.txt", &"line\n".repeat(1 << 20))]);
    project.reply([shell("touch ran")]);
    let turn = short_of_space(&project, &["run", "--json", "--yes", "go"]).turn().ended(&["done"]);
    assert_has(turn.text_of("notice"), "changes cannot be undone. Copies cannot be kept");
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_keeps_the_owner_attributes_and_access_list() {
    use std::ffi::{CStr, CString};
    use std::os::unix::fs::{MetadataExt, chown};

    let project = Project::new(&[("a.txt", "one\n"), ("plain.txt", "one\n")]);
    let c_path = |name| CString::new(project.path(name).into_os_string().into_encoded_bytes()).unwrap();
    // SAFETY: in both calls the strings end in NUL, and the length is that of the buffer.
    let set = |name, key: &CStr, value: &[u8]| unsafe {
        assert_eq!(libc::setxattr(c_path(name).as_ptr(), key.as_ptr(), value.as_ptr().cast(), value.len(), 0), 0);
    };
    let get = |name, key: &CStr| unsafe {
        let mut value = [0u8; 100];
        let length = libc::getxattr(c_path(name).as_ptr(), key.as_ptr(), value.as_mut_ptr().cast(), value.len());
        usize::try_from(length).ok().map(|length| value[..length].to_vec())
    };
    // The kernel's form: a version, then a tag and rights, and an id, for the owner, a user, the group, the mask and all.
    let access =
        |user: u32| [2, 0x6_0001, !0, 0x4_0002, user, 0x4_0004, !0, 0x4_0010, !0, 0x20, !0].map(u32::to_le_bytes);
    let own = project.path("a.txt").metadata().unwrap().uid();
    set("a.txt", c"user.note", b"mine");
    set("a.txt", c"system.posix_acl_access", access(own).as_flattened());
    set("", c"system.posix_acl_default", access(own).as_flattened());
    // Only root can give a file away.
    let _ = chown(project.path("a.txt"), Some(1234), Some(1234));
    let about = || {
        ["a.txt", "plain.txt"].map(|name| {
            let file = project.path(name).metadata().unwrap();
            (file.uid(), file.gid(), file.mode(), get(name, c"user.note"), get(name, c"system.posix_acl_access"))
        })
    };
    let before = about();
    project.act([edit("a.txt", "one", "two"), edit("plain.txt", "one", "two")]).ended(&["done"; 2]);
    assert_eq!(about(), before);
    project.undo();
    assert_eq!((about(), project.read("a.txt")), (before, "one\n".into()));
}
