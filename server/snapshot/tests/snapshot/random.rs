use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::{Project, everything_in, refresh};

fn contents(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = everything_in(root).into_iter().filter(|(_, metadata)| metadata.is_file());
    files.map(|(path, _)| (path.clone(), fs::read(path).unwrap())).collect()
}

/// Steps that fail, such as writing onto a folder, are as good as any.
fn stir(root: &Path, rng: &mut Rng) {
    for _ in 0..rng.usize(..8) {
        let [path, other] =
            [(); 2].map(|()| (0..rng.usize(1..4)).fold(root.to_owned(), |path, _| path.join(rng.u8(..3).to_string())));
        let _ = fs::create_dir_all(path.parent().unwrap());
        let _ = match rng.u8(..6) {
            0 => fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)),
            1 | 2 => fs::rename(&other, &path),
            _ => fs::write(&path, [rng.u8(..3)]),
        };
    }
}

#[test]
fn undoing_the_changes_gives_back_the_folder() {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let mut project = Project::new("");
        for _ in 0..10 {
            stir(&project.root, &mut rng);
            let before = contents(&project.root);
            refresh(&mut project.snapshot).unwrap();
            stir(&project.root, &mut rng);
            let changes = project.snapshot.changes().unwrap();
            assert!(changes.uncovered.is_empty(), "seed {seed}: {changes:?}");

            let mut files = contents(&project.root);
            for change in changes.files {
                assert_ne!(change.before, change.after, "seed {seed}");
                assert_eq!(files.remove(&change.path), change.after.map(|entry| entry.bytes), "seed {seed}");
                files.extend(change.before.map(|entry| (change.path, entry.bytes)));
            }
            assert_eq!(files, before, "seed {seed}");
        }
    }
}
