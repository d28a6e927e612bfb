#![cfg(unix)]

mod blobs;
mod files;
mod git;
mod ignored;
mod random;
mod store;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;

use emendo_snapshot::{Changes, Entry, Limits, Snapshot, Uncovered};
use tempfile::TempDir;

struct Project {
    scratch: TempDir,
    root: PathBuf,
    snapshot: Snapshot,
}

impl Project {
    fn new(setup: &str) -> Project {
        Project::with_limits(setup, Limits::default())
    }

    fn with_limits(setup: &str, limits: Limits) -> Project {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("项目 one");
        fs::create_dir(&root).unwrap();
        shell(&root, setup);
        let snapshot = Snapshot::new(root.clone(), scratch.path().join("store")).with_limits(limits);
        Project { scratch, root, snapshot }
    }

    fn store(&self) -> PathBuf {
        self.scratch.path().join("store")
    }

    fn run(&mut self, line: &str) -> Changes {
        refresh(&mut self.snapshot).unwrap();
        shell(&self.root, line);
        self.snapshot.changes().unwrap()
    }

    #[track_caller]
    fn check(&mut self, line: &str, expected: &[&str]) {
        let changes = self.run(line);
        assert_eq!(describe(&self.root, &changes), expected, "after `{line}`");
    }
}

fn refresh(snapshot: &mut Snapshot) -> Result<(), Uncovered> {
    snapshot.refresh(&AtomicBool::new(false))
}

/// `PATH: BEFORE > AFTER` for each change, with lines joined by commas, then `PATH?` for each uncovered file.
fn describe(root: &Path, changes: &Changes) -> Vec<String> {
    let name = |path: &Path| path.strip_prefix(root).unwrap().display().to_string();
    let show = |entry: &Option<Entry>| match entry {
        Some(entry) if entry.symlink => format!("@{}", String::from_utf8_lossy(&entry.bytes)),
        Some(entry) => String::from_utf8_lossy(&entry.bytes).trim_end_matches('\n').replace('\n', ","),
        None => "-".into(),
    };
    let files =
        changes.files.iter().map(|it| format!("{}: {} > {}", name(&it.path), show(&it.before), show(&it.after)));
    files.chain(changes.uncovered.iter().map(|path| format!("{}?", name(path)))).collect()
}

/// `swap OLD NEW FILE` edits a file, and `save` commits everything.
fn shell(folder: &Path, line: &str) {
    let functions = r#"swap() { sed "s/$1/$2/" "$3" > "$3.new"; mv "$3.new" "$3"; }
        save() { git add -A; git commit -qm saved; }"#;
    let settings = "'user.name=t' 'user.email=t@example.com' 'init.defaultBranch=main' 'maintenance.auto=false' \
                    'protocol.file.allow=always'";
    let output = Command::new("sh")
        .args(["-ec", &format!("{functions}\n{line}")])
        .current_dir(folder)
        .envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_CONFIG_PARAMETERS", settings)])
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .output()
        .unwrap();
    assert!(output.status.success(), "`{line}`: {}", String::from_utf8_lossy(&output.stderr));
}

/// Every file and folder under `folder`, sorted.
fn everything_in(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_path(Path::cmp).build();
    walk.map(Result::unwrap).map(|entry| (entry.path().into(), entry.metadata().unwrap())).collect()
}
