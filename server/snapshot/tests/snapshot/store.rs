use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::Duration;

use emendo_snapshot::{Limits, Snapshot, Uncovered};

use crate::{Project, describe, everything_in, refresh, shell};

const KB: u64 = 1000;

fn size(folder: &Path) -> u64 {
    everything_in(folder).iter().filter(|(_, metadata)| metadata.is_file()).map(|(_, metadata)| metadata.len()).sum()
}

fn write_100_kb(path: &Path, byte: u8) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, vec![byte; 100_000]).unwrap();
}

#[test]
fn a_workspace_past_a_limit_is_refused_before_anything_is_copied() {
    let cases = [
        (Limits { entries: 5, ..Limits::default() }, "more than 5 files"),
        (Limits { workspace_bytes: 10 * KB, ..Limits::default() }, "MB of files"),
        (Limits { store_bytes: 10 * KB, ..Limits::default() }, "all open workspaces"),
    ];
    for (limits, reason) in cases {
        let mut project = Project::with_limits("for n in 1 2 3 4 5 6; do seq $n 999 > $n; done", limits);
        let refusal = refresh(&mut project.snapshot).unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
        assert!(size(&project.store()) < KB);
        assert!(matches!(project.snapshot.changes(), Err(Uncovered::NoBaseline)));
    }
}

#[test]
fn a_command_that_goes_past_a_size_limit_is_still_covered() {
    let limits = Limits { workspace_bytes: 5 * KB, ..Limits::default() };
    let mut project = Project::with_limits("echo a > a", limits);
    project.check("rm a; echo x | tee b c", &["a: a > -", "b: - > x", "c: - > x"]);
    assert!(matches!(refresh(&mut project.snapshot), Err(Uncovered::TooManyBytes { .. })));
}

#[test]
fn a_stopped_refresh_or_a_broken_store_is_reported_and_recovered_from() {
    let mut project = Project::new("echo a > a; : > ../store");
    assert!(matches!(refresh(&mut project.snapshot), Err(Uncovered::Store { .. })));
    fs::remove_file(project.store()).unwrap();
    assert!(matches!(project.snapshot.refresh(&AtomicBool::new(true)), Err(Uncovered::Stopped)));
    project.check("echo b > a", &["a: a > b"]);

    project.check("rm -r ../store; echo c > a", &["a?"]);
    project.check("echo d > a", &["a: c > d"]);

    shell(&project.root, "for baseline in ../store/*/baseline-*; do echo torn >> $baseline; done");
    project.snapshot = Snapshot::new(project.root.clone(), project.store());
    project.check("echo e > a", &["a: d > e"]);
}

#[test]
fn a_later_process_copies_nothing_again() {
    let mut project = Project::new("echo a > a");
    // A file this young would be read again, in case it changed within one tick of the clock.
    thread::sleep(Duration::from_millis(100));
    refresh(&mut project.snapshot).unwrap();
    // With no room at all, any copying would be refused.
    let limits = Limits { store_bytes: 0, ..Limits::default() };
    project.snapshot = Snapshot::new(project.root.clone(), project.store()).with_limits(limits);
    project.check("rm a", &["a: a > -"]);
}

#[test]
fn garbage_is_collected_but_not_what_another_process_needs() {
    let limits = Limits { store_bytes: 500 * KB, ..Limits::default() };
    let mut project = Project::with_limits("echo first > a", limits);
    let mut other = Snapshot::new(project.root.clone(), project.store());
    refresh(&mut other).unwrap();
    for round in 0..20 {
        write_100_kb(&project.root.join("a"), round);
        refresh(&mut project.snapshot).unwrap();
        assert!(size(&project.store()) < 500 * KB);
    }
    shell(&project.root, "rm a");
    assert_eq!(describe(&project.root, &other.changes().unwrap()), ["a: first > -"]);
}

#[test]
fn closed_workspaces_make_room_and_open_ones_are_kept() {
    let scratch = tempfile::tempdir().unwrap();
    let store = scratch.path().join("store");
    let [mut first, mut second, mut third] = [1, 2, 3].map(|number| {
        let root = scratch.path().join(number.to_string());
        write_100_kb(&root.join("file"), number);
        Snapshot::new(root, store.clone()).with_limits(Limits { store_bytes: 250 * KB, ..Limits::default() })
    });
    refresh(&mut first).unwrap();
    refresh(&mut second).unwrap();
    assert!(matches!(refresh(&mut third), Err(Uncovered::StoreFull { .. })));
    drop(second);
    refresh(&mut third).unwrap();
    assert!(size(&store) < 250 * KB);

    fs::remove_file(scratch.path().join("1/file")).unwrap();
    assert_eq!(first.changes().unwrap().files[0].before.as_ref().unwrap().bytes, vec![1; 100_000]);
}

#[test]
fn several_snapshots_can_fill_one_store_at_once() {
    let project = Project::new("for n in $(seq 100); do echo $n > $n; done");
    let mut snapshots = [(); 4].map(|()| Snapshot::new(project.root.clone(), project.store()));
    thread::scope(|scope| snapshots.iter_mut().for_each(|it| drop(scope.spawn(|| refresh(it).unwrap()))));
    shell(&project.root, "rm *");
    for mut snapshot in snapshots {
        assert_eq!(snapshot.changes().unwrap().files.len(), 100);
    }
}

#[test]
fn only_the_owner_can_read_the_store() {
    let mut project = Project::new("echo secret > .env");
    project.check("rm .env", &[".env: secret > -"]);
    for (path, metadata) in everything_in(&project.store()) {
        assert_eq!(metadata.permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn an_interrupted_command_keeps_its_copies_and_what_git_brought_is_no_change() {
    let limits = Limits { store_bytes: 150 * KB, ..Limits::default() };
    let setup = "git init -q; echo a > a; save; git switch -qc other; echo b > b; save; echo mine > gone";
    let mut project = Project::with_limits(setup, limits);
    refresh(&mut project.snapshot).unwrap();
    let trace = project.snapshot.trace("id").unwrap();
    shell(&project.root, "git switch -q main; rm gone");
    let next = Snapshot::new(project.root.clone(), project.store());
    assert!(next.recover("id").unwrap().is_none());
    drop(trace);

    // Another workspace that needs more room than there is has all garbage collected.
    let other = project.scratch.path().join("other");
    (1..3).for_each(|byte| write_100_kb(&other.join(byte.to_string()), byte));
    project.snapshot = Snapshot::new(other, project.store()).with_limits(limits);
    assert!(matches!(refresh(&mut project.snapshot), Err(Uncovered::StoreFull { .. })));
    let (changes, trace) = next.recover("id").unwrap().unwrap();
    assert_eq!(describe(&project.root, &changes), ["gone: mine > -"]);
    trace.remove();
    assert!(matches!(next.recover("id"), Err(Uncovered::NoBaseline)));
}
