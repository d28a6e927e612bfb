use super::*;

#[test]
fn a_database_from_a_newer_version_is_refused_and_left_alone() {
    let home = tempfile::tempdir().unwrap();
    Store::open(home.path()).unwrap().connection.lock().pragma_update(None, "user_version", 99).unwrap();
    let before = fs::read(home.path().join(DATABASE)).unwrap();
    assert!(matches!(Store::open(home.path()), Err(StoreError::TooNew(_))));
    assert_eq!(fs::read(home.path().join(DATABASE)).unwrap(), before);
}

#[test]
fn a_damaged_database_is_named_and_left_alone() {
    let home = tempfile::tempdir().unwrap();
    let junk = "not a database".repeat(100);
    fs::write(home.path().join(DATABASE), &junk).unwrap();
    assert!(Store::open(home.path()).err().unwrap().to_string().contains(DATABASE));
    assert_eq!(fs::read_to_string(home.path().join(DATABASE)).unwrap(), junk);
}

#[test]
fn many_can_open_a_new_database_at_once() {
    let home = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| Store::open(home.path()).unwrap().add_session(Path::new("/w")).unwrap());
        }
    });
    let count = Store::open(home.path()).unwrap().one("SELECT count(*) FROM sessions", [], |row| row.get(0));
    assert_eq!(count.unwrap(), Some(8));
}

#[test]
fn a_claim_ends_with_its_owner() {
    let home = tempfile::tempdir().unwrap();
    let (first, second) = (Store::open(home.path()).unwrap(), Store::open(home.path()).unwrap());
    let claim = Claim::Session("s");
    first.claim(claim).unwrap();
    assert!(second.claimed_elsewhere(claim).unwrap() && !first.claimed_elsewhere(claim).unwrap());
    drop(first);
    assert!(!second.claimed_elsewhere(claim).unwrap());
}

#[test]
fn renaming_a_folder_moves_its_files_and_no_namesakes() {
    let home = tempfile::tempdir().unwrap();
    let store = Store::open(home.path()).unwrap();
    let (old, new) = (Path::new("项目"), Path::new("src"));
    for path in [old.join("a"), Path::new("项目2").join("a")] {
        store.put_file(&path, "{}", true, None).unwrap();
    }
    store.rename_files(old, new).unwrap();
    assert_eq!(store.files(FileScope::Pending).unwrap(), [new.join("a"), Path::new("项目2").join("a")]);
}

#[test]
fn pruning_drops_the_oldest_files_past_the_cap() {
    let home = tempfile::tempdir().unwrap();
    let store = Store::open(home.path()).unwrap();
    for (time, name) in [(10, "expired"), (20, "old"), (30, "new")] {
        store.put_file(Path::new(name), "0123456789", true, None).unwrap();
        store.execute("UPDATE files SET updated_at = ? WHERE path = ?", rusqlite::params![time, name]).unwrap();
    }
    store.prune(15, 100).unwrap();
    assert_eq!(store.files(FileScope::Pending).unwrap().len(), 2);
    store.prune(15, 15).unwrap();
    assert_eq!(store.files(FileScope::Pending).unwrap(), [Path::new("new")]);
}
