//! This changes `PATH`, so it has a process of its own.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::{env, fs};

use emendo_process::{avoid_programs_in, describe_environment, workspace_sandbox};

fn program(folder: &Path, name: &str, text: &str) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(name), text).unwrap();
    fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[tokio::test]
async fn the_environment_is_described_without_secrets_or_the_workspaces_programs() {
    let scratch = tempfile::tempdir().unwrap();
    let (workspace, installed) = (scratch.path().join("project"), scratch.path().join("installed"));
    let planted = format!("#!/bin/sh\necho 6.6.6; : > '{}/ran'", scratch.path().display());
    for name in ["git", "bwrap", "bash", "sh", "helper"] {
        program(&workspace.join("bin"), name, &planted);
    }
    program(&installed, "zig", "#!/bin/sh\necho 0.${CARGO_PKG_VERSION_MINOR-99} in /home/li");
    program(&installed, "bun", "#!/bin/sh\nexec sleep 600");
    program(&installed, "deno", "#!/usr/bin/env helper");
    symlink(workspace.join("bin/git"), installed.join("uv")).unwrap();
    let path = [workspace.join("bin"), "bin".into(), installed, "/usr/bin".into(), "/bin".into()];
    // SAFETY: this is the only test here.
    unsafe { env::set_var("PATH", env::join_paths(path).unwrap()) };
    avoid_programs_in(&workspace);
    env::set_current_dir(&workspace).unwrap();

    let text = describe_environment(&["CARGO_PKG_VERSION_MINOR".into()]).await;
    for wanted in [env::consts::OS, env::consts::ARCH, "Shell: bash", "zig 0.99", "deno, bun,", "git 2."] {
        assert!(text.contains(wanted), "{wanted}: {text}");
    }
    assert!(!text.contains("6.6.6") && !text.contains("/home"), "{text}");
    let _ = workspace_sandbox();
    assert!(!scratch.path().join("ran").exists());
}
