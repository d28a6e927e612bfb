use std::fs;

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

fn session_saying(store: &Store, texts: &[String]) -> String {
    let turn = |text: &String| TurnCopy { kind: "chat".into(), text: text.clone(), ..TurnCopy::default() };
    let copy = SessionCopy { turns: texts.iter().map(turn).collect(), ..SessionCopy::default() };
    store.add_copy(Path::new("/w"), &copy).unwrap()
}

#[test]
fn a_search_finds_what_reading_everything_finds() {
    let home = tempfile::tempdir().unwrap();
    let (store, mut random) = (Store::open(home.path()).unwrap(), fastrand::Rng::with_seed(5));
    let alphabet: Vec<char> = "aAbéÉ登录页\"*%_-😀 \n".chars().collect();
    let mut text =
        |most| (0..random.usize(1..=most)).map(|_| alphabet[random.usize(..alphabet.len())]).collect::<String>();
    let mut sessions = Vec::new();
    for _ in 0..40 {
        let texts = [text(40), text(3)];
        sessions.insert(0, (session_saying(&store, &texts), texts.join(" ").to_lowercase()));
    }
    sessions.drain(10..20).for_each(|(id, _)| store.delete_session(&id).unwrap());
    store.execute("INSERT INTO trigrams (trigrams, rank) VALUES ('integrity-check', 1)", []).unwrap();
    for _ in 0..500 {
        let query = text(5);
        let words: Vec<&str> = query.split_whitespace().collect();
        let holding = sessions.iter().filter(|(_, text)| words.iter().all(|word| text.contains(&word.to_lowercase())));
        let found = store.find_sessions(Path::new("/w"), &words, 100).unwrap();
        assert!(found.iter().map(|found| &found.id).eq(holding.map(|(id, _)| id)), "{query:?}");
    }
}

#[test]
fn a_word_too_common_for_the_index_is_still_found_in_the_newest_session() {
    let home = tempfile::tempdir().unwrap();
    let store = Store::open(home.path()).unwrap();
    let old = session_saying(&store, &vec!["the".to_owned(); 10_001]);
    let new = session_saying(&store, &["then".into()]);
    session_saying(&store, &["no".into()]);
    for word in ["t", "the"] {
        let found = store.find_sessions(Path::new("/w"), &[word], 9).unwrap();
        assert!(found.iter().map(|found| &found.id).eq([&new, &old]), "{word}");
    }
}

#[test]
fn a_long_session_leaves_no_trace_in_the_file() {
    let home = tempfile::tempdir().unwrap();
    let (store, mut random) = (Store::open(home.path()).unwrap(), fastrand::Rng::with_seed(7));
    let sessions = ["斑马线", "长颈鹿"].map(|word| (store.add_session(Path::new("/w")).unwrap(), word));
    for (session, word) in sessions.iter().cycle().take(100) {
        let text: String = (0..random.usize(1..200)).map(|_| format!("{word}{} ", random.u16(..))).collect();
        let turn = TurnRow { id: new_id(), kind: "chat".into(), mode: "ask".into(), text };
        store.add_turn(session, &turn).unwrap();
        store.add_message(&turn.id, MessageKind::Steering, &format!(r#"{{"text": "{}"}}"#, turn.text)).unwrap();
        store.set_seen(session, Path::new("a"), &turn.text).unwrap();
    }
    store.delete_session(&sessions[0].0).unwrap();
    let bytes = [DATABASE, "emendo.db-wal"].map(|name| fs::read(home.path().join(name)).unwrap()).concat();
    let stored = String::from_utf8_lossy(&bytes);
    assert_eq!(sessions.map(|(_, word)| stored.matches(word).count().min(99)), [0, 99]);
}

#[test]
fn a_copy_holds_its_messages_to_the_byte_and_can_end_before_a_turn() {
    let home = tempfile::tempdir().unwrap();
    let store = Store::open(home.path()).unwrap();
    let bodies =
        [r#"{"role": "assistant", "text": "\u0000\ud83d\ude00 \"字\" \\"}"#, "[1.50]", "\r\n😀\u{7f}", "7", ""];
    let messages = Vec::from_iter(bodies.repeat(3).into_iter().map(|body| (MessageKind::Message, body.to_owned())));
    let turns = vec![TurnCopy { messages, ..TurnCopy::default() }, TurnCopy::default()];
    let copy = SessionCopy { turns, ..SessionCopy::default() };
    let session = store.session(&store.add_copy(home.path(), &copy).unwrap()).unwrap().unwrap();
    assert_eq!(store.copy_of(&session, None).unwrap(), copy);
    let second = store.turns(&session.id).unwrap().remove(1).id;
    assert_eq!(store.copy_of(&session, Some(&second)).unwrap().turns, copy.turns[..1]);
}
