//! What enters the index, and how it follows the disk and the buffers.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use emendo_index::{Index, MOST_FILE_BYTES, Query, View};

use crate::project::{Project, names};

const WORDS: [&str; 8] = ["cart", "total_price", "TaxRate", "运费", "order", "shipOrder", "user", "coupon"];

fn stored_files(cache: &Path) -> Vec<PathBuf> {
    let shelves = cache.join("index").read_dir().unwrap().flatten();
    shelves.flat_map(|shelf| shelf.path().read_dir().unwrap().flatten().map(|entry| entry.path())).collect()
}

/// So that its time can be trusted.
fn write_old(project: &Project, name: &str, text: &str) {
    project.write(name, text);
    let file = fs::File::options().write(true).open(project.root.join(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
}

/// Everything that a view answers.
fn answers(view: &View) -> String {
    let mut said = String::new();
    for file in view.files() {
        said += &format!("{} {:?} {:?}\n", view.name(file), view.symbols(file), view.importers(file));
    }
    for text in WORDS.into_iter().chain(["the total price of an order in m1.py", "tax coupon"]) {
        let hits = view.search(Query { text, limit: 20, focus: &[] });
        said += &format!("{hits:?} {:?} {:?}\n", view.files_with(text), view.definitions(text));
        said += &format!("{:?}\n", view.complete(text, 5));
    }
    said
}

fn some_code(random: &mut fastrand::Rng) -> String {
    let mut code = format!("import m{}\n", random.u8(..12));
    for _ in 0..random.u8(..5) {
        let [name, used, said] = [(); 3].map(|()| random.choice(WORDS).unwrap());
        code += &format!("def {name}():\n    return {used}  # {said}\n\n");
    }
    code
}

#[tokio::test]
async fn an_updated_index_answers_as_a_rebuilt_one_does() {
    for seed in 0..4 {
        let (project, mut random) = (Project::new(&[]), fastrand::Rng::with_seed(seed));
        for step in 0..25 {
            for _ in 0..random.u8(1..4) {
                let [name, other] = [(); 2].map(|()| format!("m{}.py", random.u8(..12)));
                match random.u8(..10) {
                    0 => _ = fs::remove_file(project.root.join(name)),
                    1 => _ = fs::rename(project.root.join(name), project.root.join(other)),
                    2 => project.write(&name, "\0binary"),
                    3 => project.write([".gitignore", ".emendoignore"][random.usize(..2)], other),
                    4 => project.write(&name, some_code(&mut random)),
                    _ => write_old(&project, &name, &some_code(&mut random)),
                }
            }
            let updated = if random.bool() { project.index.clone() } else { project.reopened() };
            let cache = project.cache.join(step.to_string());
            let rebuilt = Index::new(project.workspace.clone(), cache, Box::new(|_, _| {}));
            let expected = answers(&rebuilt.fresh().await.unwrap());
            assert_eq!(answers(&updated.fresh().await.unwrap()), expected, "seed {seed}, step {step}");
            assert_eq!(answers(&project.reopened().at_hand().unwrap()), expected, "seed {seed}, step {step}");
            assert!(stored_files(&project.cache).len() < 10);
        }
    }
}

#[tokio::test]
async fn a_long_build_shows_progress_and_one_changed_file_leaves_the_rest_alone() {
    let project = Project::new(&[]);
    (0..1200).for_each(|number| write_old(&project, &format!("notes/{number}.txt"), "text"));
    assert!(project.index.at_hand().is_none());
    project.view().await;
    let percentages: Vec<u8> = project.heard.lock().drain(..).filter_map(|(_, percent)| percent).collect();
    assert!(percentages.len() > 2 && percentages.is_sorted() && percentages.ends_with(&[100]), "{percentages:?}");

    let before = stored_files(&project.cache);
    write_old(&project, "notes/7.txt", "quince");
    assert_eq!(project.search("quince").await, ["notes/7.txt:1"]);
    let after = stored_files(&project.cache);
    assert_eq!(after.iter().filter(|file| !before.contains(file)).count(), 1);
    assert!(before.iter().filter(|file| !after.contains(file)).count() == 0 && project.heard.lock().is_empty());
}

#[tokio::test]
async fn a_fuzzed_index_never_panics_and_is_rebuilt() {
    let (project, mut random) = (Project::new(&[]), fastrand::Rng::with_seed(1));
    (0..6).for_each(|number| write_old(&project, &format!("m{number}.py"), &some_code(&mut random)));
    let expected = answers(&project.reopened().fresh().await.unwrap());
    for _ in 0..fuzzer::cases(150) {
        let file = random.choice(stored_files(&project.cache)).unwrap();
        let mut bytes = fs::read(&file).unwrap();
        for _ in 0..bytes.len().min(random.usize(1..40)) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        bytes.truncate(if random.u8(..8) == 0 { bytes.len() / 2 } else { bytes.len() });
        // A new file, as a thread of the last refresh may still have the old one open.
        fs::remove_file(&file).unwrap();
        fs::write(&file, bytes).unwrap();
        project.reopened().at_hand().as_ref().map(answers);
        assert_eq!(answers(&project.reopened().fresh().await.unwrap()), expected);
    }
}

#[tokio::test]
async fn several_builders_share_one_index() {
    let project = Project::new(&[]);
    (0..1200).for_each(|number| write_old(&project, &format!("{number}.txt"), "text"));
    let [a, b, c] = [(); 3].map(|()| project.reopened());
    let (a, b, c) = tokio::join!(a.fresh(), b.fresh(), c.fresh());
    assert_eq!([a, b, c].map(|view| view.unwrap().files().len()), [1200; 3]);
    assert_eq!(stored_files(&project.cache).len(), 3 + 2, "one build's segments, the manifest and the lock");
}

#[tokio::test]
async fn ignored_secret_binary_and_linked_files_stay_out() {
    let project = Project::new(&[
        (".gitignore", "build/\r\n"),
        (".env", "KEY=quince"),
        (".github/ci.yml", "on: push"),
        ("build/out.py", "quince = 1"),
        ("node_modules/a/index.js", "quince"),
        ("logo.png", "\0quince"),
        ("private.py", "def hidden_quince(): pass\n"),
        ("script", "echo pear"),
    ]);
    project.write("../outside/a.py", "quince = 1");
    #[cfg(unix)]
    for (target, link) in [("../outside", "folder"), ("../outside/a.py", "a.py"), (".env", "env.txt")] {
        std::os::unix::fs::symlink(target, project.root.join(link)).unwrap();
    }
    assert_eq!(names(&project.view().await), [".github/ci.yml", ".gitignore", "private.py", "script"]);
    assert_eq!(project.search("pear").await, ["script:1"]);

    project.write(".emendoignore", "private.py");
    assert_eq!(project.search("quince").await, [""; 0]);
    let holds_it = |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap()).contains("quince");
    assert!(!stored_files(&project.cache).iter().any(holds_it));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(project.cache.join("index").metadata().unwrap().permissions().mode() & 0o77, 0);
    }
}

#[tokio::test]
async fn files_as_people_save_them_give_the_same_hits() {
    let text = "import os\n\n# 计算订单的运费，满一百元免运费\ndef shipping(order):\n    return 0\n\ndef tax():\n    return 1\n";
    let crlf = text.replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut found = Vec::new();
    let cr = text.replace('\n', "\r").into();
    for bytes in [text.into(), cr, format!("\u{feff}{crlf}").into(), encoding_rs::GBK.encode(&crlf).0.into(), utf16] {
        let project = Project::new(&[]);
        project.write("a.py", bytes);
        let hits = project.view().await.search(Query { text: "怎么计算运费 tax", limit: 5, focus: &[] });
        found.push(hits.into_iter().map(|hit| (hit.name, hit.line, hit.last_line, hit.score)).collect::<Vec<_>>());
    }
    assert!(found[0].iter().any(|hit| hit.0 == "shipping") && found.iter().all(|hits| *hits == found[0]), "{found:?}");
}

#[tokio::test]
async fn only_the_start_of_a_huge_file_is_searched() {
    let project = Project::new(&[("small.txt", "plum")]);
    project.write("huge.txt", format!("quince\n{}\npear\n", " ".repeat(MOST_FILE_BYTES)));
    assert_eq!(project.search("quince").await, ["huge.txt:1"]);
    assert_eq!(project.search("pear").await, [""; 0]);
    let view = project.view().await;
    assert_eq!(view.files_with("pear"), [view.file(&project.root.join("huge.txt")).unwrap()]);
}

#[tokio::test]
async fn unsaved_buffers_count_and_are_never_stored() {
    let project = Project::new(&[("a.py", "def pear(): pass\n"), (".gitignore", "out/")]);
    let uri = |name: &str| project.workspace.uri(&project.root.join(name));
    for name in ["a.py", "new.py", "out/b.py", ".env"] {
        project.workspace.did_open(&uri(name), 1, "\ndef quince(): pass\n");
    }
    assert_eq!(project.search("quince").await, ["a.py:2 quince", "new.py:2 quince"]);
    assert_eq!(project.search("pear").await, [""; 0]);
    assert!(project.reopened().at_hand().unwrap().definitions("quince").is_empty());
    project.workspace.did_close(&uri("a.py"));
    assert_eq!(project.search("pear").await, ["a.py:1 pear"]);
}

#[tokio::test]
async fn workspace_folders_come_and_go_and_may_lie_within_each_other() {
    let project = Project::new(&[("a.txt", "quince"), ("inner/b.txt", "quince"), ("../other/c.txt", "quince")]);
    let other = project.root.with_file_name("other");
    project.workspace.change_roots(vec![other.clone(), project.root.join("inner")], &[]);
    let view = project.view().await;
    assert_eq!(names(&view), ["a.txt", "c.txt", "b.txt"]);
    assert!(view.files().all(|file| view.file(&view.path(file)) == Some(file)));
    project.workspace.change_roots(Vec::new(), std::slice::from_ref(&other));
    assert_eq!(names(&project.index.at_hand().unwrap()), ["a.txt", "b.txt"]);

    fs::remove_dir_all(other).unwrap();
    project.reopened().fresh().await.unwrap();
    assert_eq!(project.cache.join("index").read_dir().unwrap().count(), 2, "a folder that is gone loses its index");
}

#[tokio::test]
async fn once_started_what_is_at_hand_catches_up() {
    let project = Project::new(&[]);
    project.index.start();
    for name in ["pear", "quince"] {
        project.write("a.py", format!("def {name}(): pass\n"));
        while project.index.at_hand().is_none_or(|view| view.definitions(name).is_empty()) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
}

#[tokio::test]
async fn names_are_completed_and_looked_up() {
    let code = "class Cart:\n    def total(self): pass\n    def subtotal(self): pass\ndef total_price(): pass\n\
                def take_out_all(): pass\ndef other(): pass\n";
    let view = Project::new(&[("cart.py", code)]).view().await;
    let named =
        |found: Vec<(_, emendo_syntax::Symbol)>| found.into_iter().map(|found| found.1.name).collect::<Vec<_>>();
    assert_eq!(named(view.complete("total", 9)), ["Cart.total", "total_price", "Cart.subtotal", "take_out_all"]);
    assert_eq!(named(view.complete("cart.s", 9)), ["Cart.subtotal"]);
    assert_eq!(named(view.definitions("total")), ["Cart.total"]);
    assert!(view.definitions("art.total").is_empty() && view.definitions("cart").is_empty());
}
