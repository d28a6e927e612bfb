use std::collections::HashSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::time::UNIX_EPOCH;

use emendo_snapshot::Blobs;

use crate::everything_in;

#[test]
fn damage_is_noticed_and_mended() {
    let scratch = tempfile::tempdir().unwrap();
    let blobs = Blobs::open(scratch.path().join("a/b"));
    let id = blobs.put(b"bytes").unwrap();
    let (path, _) = everything_in(scratch.path()).into_iter().find(|(path, _)| path.ends_with(&id)).unwrap();
    fs::write(path, "bites").unwrap();
    assert_eq!(blobs.get(&id).unwrap_err().kind(), ErrorKind::InvalidData);
    assert_eq!(blobs.put(b"bytes").unwrap(), id);
    assert_eq!(blobs.get(&id).unwrap(), b"bytes");
    assert_eq!(blobs.get("../lock").unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[test]
fn collecting_spares_what_is_kept_or_was_put_lately() {
    let scratch = tempfile::tempdir().unwrap();
    let blobs = Blobs::open(scratch.path().join("blobs"));
    blobs.collect(&HashSet::new(), u64::MAX).unwrap();
    let ids = ["kept", "garbage", "put again"].map(|text| blobs.put(text.as_bytes()).unwrap());
    for (path, _) in everything_in(scratch.path()) {
        File::open(path).unwrap().set_modified(UNIX_EPOCH).unwrap();
    }
    blobs.put(b"put again").unwrap();
    blobs.collect(&HashSet::from([ids[0].clone()]), u64::MAX).unwrap();
    assert_eq!(ids.map(|id| blobs.get(&id).is_ok()), [true, false, true]);
}

#[test]
fn past_the_cap_the_oldest_copies_go() {
    let scratch = tempfile::tempdir().unwrap();
    let blobs = Blobs::open(scratch.path().join("blobs"));
    let ids = ["older", "newer"].map(|text| blobs.put(text.as_bytes()).unwrap());
    for (path, _) in everything_in(scratch.path()) {
        let age = std::time::Duration::from_secs(u64::from(path.ends_with(&ids[1])));
        File::open(path).unwrap().set_modified(UNIX_EPOCH + age).unwrap();
    }
    blobs.collect(&HashSet::from(ids.clone()), 9).unwrap();
    assert_eq!(ids.map(|id| blobs.get(&id).is_ok()), [false, true]);
}
