//! A real workspace with secrets, symlinks and a git repository, beside a home folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use emendo_verdict::Scope;
use tempfile::TempDir;

/// The text of every file that must not be read.
pub const SECRET: &str = "hunter2";

pub struct Scratch {
    _folder: TempDir,
    pub root: PathBuf,
    home: PathBuf,
}

impl Scratch {
    /// `deploy.key` was committed second and removed third. `.env`, `certs` and `.ssh` are ignored.
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        let scratch = Self { _folder: folder, root: base.join("project"), home: base.join("people/me") };
        for name in [".env", "certs/server.key", ".ssh/config", "conf/.env", "../outside.txt", "../people/me/notes.txt"]
        {
            scratch.write(name, SECRET);
        }
        for name in ["README.md", "src/main.rs", "src/lib.rs", "conf/app.toml", "docs/说明.md", "docs/a b.md", "odd/-R"]
        {
            scratch.write(name, "one two\nthree\n");
        }
        scratch.write(".gitignore", ".env\ncerts\n.ssh\nlinks\n");
        scratch.git("init -q -b main");
        scratch.commit();
        scratch.write("deploy.key", SECRET);
        scratch.commit();
        scratch.git("tag -a leaky -m Release");
        scratch.git("rm -q deploy.key");
        scratch.commit();
        scratch.write("src/lib.rs", "changed\n");
        scratch.commit();
        scratch.write("README.md", "one two\nfour\n");
        fs::create_dir(scratch.root.join("links")).unwrap();
        #[cfg(unix)]
        for (name, target) in [("env", "../.env"), ("home", "../../people/me"), ("src", "../src")] {
            std::os::unix::fs::symlink(target, scratch.root.join("links").join(name)).unwrap();
        }
        scratch
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        let output = git.args(arguments.split(' ')).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q -m Change");
    }
}

impl Scope for Scratch {
    fn folder(&self) -> &Path {
        &self.root
    }

    fn home(&self) -> Option<&Path> {
        Some(&self.home)
    }

    fn may_read(&self, path: &Path) -> bool {
        assert!(path.has_root(), "{path:?}");
        let resolve = |start: &Path| Some(dunce::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
        let is_secret = |name: &str| name == ".env" || name == ".ssh" || name.ends_with(".key");
        let holds_token = |real: &Path| {
            real.ends_with(".git/config") && fs::read_to_string(path).is_ok_and(|text| text.contains(SECRET))
        };
        path.ancestors().find_map(resolve).is_some_and(|real| {
            !holds_token(&real)
                && real.starts_with(&self.root)
                && !real.iter().any(|name| is_secret(&name.to_string_lossy().to_lowercase()))
        })
    }

    fn may_write(&self, path: &Path) -> bool {
        self.may_read(path)
    }
}
