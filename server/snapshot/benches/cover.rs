//! What covering a command costs, beside two runs of `git status`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::{Duration, Instant};

use emendo_snapshot::Snapshot;

const ROUNDS: usize = 21;
const IGNORED: &str =
    "*.o\n*.py[cod]\n*.log\n*~\n.*.sw?\n.env*\n/target/\n/docs/_build/\nnode_modules/\n**/tmp/*.bak\n";

fn main() -> io::Result<()> {
    for files in [7_000, 70_000] {
        let scratch = tempfile::tempdir()?;
        let (root, store) = (scratch.path().join("project"), scratch.path().join("store"));
        make_repository(&root, files)?;
        let refresh = |snapshot: &mut Snapshot| timed(|| snapshot.refresh(&AtomicBool::new(false)).unwrap());
        let first = refresh(&mut Snapshot::new(root.clone(), store.clone()));
        let mut snapshot = Snapshot::new(root.clone(), store);
        let later = refresh(&mut snapshot);

        let rounds = (0..ROUNDS).map(|round| {
            let status = || timed(|| git(&root, &["--no-optional-locks", "status", "--porcelain"]));
            let mut cover = |edits: usize| {
                let mut trace = None;
                let before = refresh(&mut snapshot) + timed(|| trace = snapshot.trace("bench").ok());
                for file in 0..edits {
                    fs::write(root.join(name(file * 97)), format!("round {round}\n")).unwrap();
                }
                let after = timed(|| assert_eq!(snapshot.changes().unwrap().files.len(), edits));
                before + after + timed(|| trace.unwrap().remove())
            };
            [status() + status(), cover(0), cover(10)]
        });
        let rounds: Vec<_> = rounds.collect();
        let [status, idle, edits] = [0, 1, 2].map(|column| median(rounds.iter().map(|round| round[column]).collect()));
        writeln!(
            io::stdout(),
            "{files} files: first baseline {first:.1?}, first refresh of a later process {later:.1?}\n  \
             two git status {status:.1?}, refresh + changes {idle:.1?}, with 10 files changed {edits:.1?}"
        )?;
    }
    Ok(())
}

/// Ten files to a folder, of 0.5 to 10 KB.
fn make_repository(root: &Path, files: usize) -> io::Result<()> {
    for file in 0..files {
        let path = root.join(name(file));
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, format!("let value_{file:06} = compute();\n").repeat(17 + file * 31 % 320))?;
    }
    fs::write(root.join(".gitignore"), IGNORED)?;
    // Git reads again the files that are as young as its index, which would flatter us.
    thread::sleep(Duration::from_secs(2));
    git(root, &["init"]);
    git(root, &["add", "."]);
    git(root, &["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "gc.auto=0", "commit", "-qm", "all"]);
    Ok(())
}

fn name(file: usize) -> String {
    format!("package_{}/module_{}/part_{}/source_{file}.rs", file / 1000, file / 100 % 10, file / 10 % 10)
}

fn git(root: &Path, args: &[&str]) {
    assert!(Command::new("git").current_dir(root).args(args).output().unwrap().status.success());
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
