//! Alone in its process, since it changes the environment.

use std::path::Path;
use std::{env, fs};

use emendo_verdict::{Dialect, Scope, Verdict, judge};

struct Folder<'a>(&'a Path);

impl Scope for Folder<'_> {
    fn folder(&self) -> &Path {
        self.0
    }

    fn home(&self) -> Option<&Path> {
        None
    }

    fn may_read(&self, path: &Path) -> bool {
        path.starts_with(self.0.parent().unwrap())
    }

    fn may_write(&self, path: &Path) -> bool {
        path.starts_with(self.0.join("bin")) || path.starts_with(self.0.with_file_name("granted"))
    }
}

#[test]
fn a_program_in_the_workspace_is_not_taken_for_the_real_one() {
    let scratch = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(scratch.path()).unwrap().join("project");
    let [protected, granted, dependency] =
        [root.join(".husky"), root.with_file_name("granted"), root.with_file_name("dependency")];
    for folder in [&root.join("bin"), &protected, &granted, &dependency] {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("ls"), "").unwrap();
    }
    for (search_path, line, is_free) in [
        (Path::new("/nowhere"), "cd bin && ls", true),
        (&root.join("bin"), "ls", false),
        (&root.join("bin"), "wc", true),
        (&protected, "ls", false),
        (&granted, "ls", false),
        (&dependency, "ls", true),
        (Path::new("bin"), "timeout 5 ls", false),
        (Path::new("."), "ls", true),
        (Path::new("."), "cd bin && ls", false),
    ] {
        // SAFETY: no other thread reads the environment.
        unsafe { env::set_var("PATH", search_path) };
        assert_eq!(
            judge(line, Dialect::Posix, &Folder(&root)) == Verdict::Free,
            is_free,
            "{line} with {search_path:?}"
        );
    }
}
