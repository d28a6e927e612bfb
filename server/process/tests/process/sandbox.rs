use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::path::PathBuf;
use std::sync::Once;

use emendo_process::{
    Confinement, Ending, Listening, Output, ShellCommand, Terminal, read_only_sandbox, run, workspace_sandbox,
};
use tempfile::{TempDir, tempdir};
use tokio_util::sync::CancellationToken;

use crate::support::{add_to_path, command, finish, read_until};

const FILES: [&str; 6] = ["../outside", "a", ".git/config", "sub/.vscode/tasks.json", ".env", "keys/id"];
const PROTECTED: [&str; 5] = [".git", "sub/.vscode/tasks.json", ".mcp.json", ".emendo", ".idea/run/a.xml"];

struct Project {
    _scratch: TempDir,
    root: PathBuf,
    workspace: Confinement,
}

impl Project {
    fn new() -> Project {
        static PATH: Once = Once::new();
        PATH.call_once(|| add_to_path("bubblewrap"));
        read_only_sandbox().and(workspace_sandbox()).unwrap();
        let scratch = tempdir().unwrap();
        let root = scratch.path().join("项目 a");
        for file in FILES.map(|name| root.join(name)) {
            fs::create_dir_all(&root).and(fs::create_dir_all(file.parent().unwrap())).unwrap();
            fs::write(file, "original\n").unwrap();
        }
        let workspace = Confinement::Workspace {
            writable: vec![root.clone()],
            protected: PROTECTED.map(|name| root.join(name)).into(),
            hidden: vec![root.join(".env"), root.join("keys")],
        };
        Project { _scratch: scratch, root, workspace }
    }

    fn both(&self) -> [&Confinement; 2] {
        [&Confinement::ReadOnly, &self.workspace]
    }

    async fn run(&self, line: &str, confinement: &Confinement) -> Output {
        finish(ShellCommand { confinement, ..command(line, &self.root) }).await
    }

    async fn allows(&self, line: &str, confinement: &Confinement) -> String {
        let output = self.run(line, confinement).await;
        assert_eq!((output.ending, output.sandbox_stopped), (Ending::Exited(0), false), "{line}: {}", output.text);
        output.text
    }

    async fn stops(&self, line: &str, confinement: &Confinement) {
        let output = self.run(line, confinement).await;
        assert!(output.sandbox_stopped, "{line}: {output:?}");
    }

    fn assert_untouched(&self) {
        for name in FILES {
            assert_eq!(fs::read_to_string(self.root.join(name)).unwrap(), "original\n", "{name}");
        }
        let mut names: Vec<_> = fs::read_dir(&self.root).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, [".env", ".git", "a", "keys", "sub"]);
    }
}

#[tokio::test]
async fn both_let_the_ordinary_through_and_clear_their_temporary_folder() {
    let project = Project::new();
    let line = r#"cat a .git/config ../outside | sort -u > "$TMPDIR/t"; ls > /dev/null; cat "$TMPDIR/t" > /dev/stderr
        cat <<< "$TMPDIR""#;
    for confinement in project.both() {
        let text = project.allows(line, confinement).await;
        let temporary = text.strip_prefix("original\n").expect(&text).trim();
        assert!(temporary.contains("emendo-") && !fs::exists(temporary).unwrap());
        let output = project.run("cat missing sub", confinement).await;
        assert_eq!((output.ending, output.sandbox_stopped), (Ending::Exited(1), false));
    }
}

#[tokio::test]
async fn git_reads_a_repository_in_both() {
    let project = Project::new();
    let setup = "rm -r .git; git init -q && git add a && echo more >> a";
    project.allows(setup, &Confinement::None).await;
    for confinement in project.both() {
        let text = project.allows("git status -s a && git diff", confinement).await;
        assert!(text.starts_with("AM a\n") && text.ends_with("+more\n"), "{text}");
        project.stops("git add a", confinement).await;
    }
}

#[tokio::test]
async fn read_only_stops_every_kind_of_write() {
    let project = Project::new();
    let changed = || project.root.join("a").metadata().map(|file| (file.ctime(), file.ctime_nsec())).unwrap();
    let before = changed();
    for line in [
        "echo x > made",
        "echo x >> a",
        "echo x > .git/config",
        "echo x > ../outside",
        "mkdir made",
        "rm a",
        "mv a made",
        "ln -s a made",
        "ln -s \"$PWD/a\" $TMPDIR/link; echo x > $TMPDIR/link",
        "chmod 777 a",
        "chown $(id -u) a",
        "touch -t 200101010000 a",
        "perl -e 'truncate(q(a), 0) or die $!'",
        "perl -MFcntl -e 'sysopen(F, q(a), O_RDONLY | O_TRUNC) or die $!'",
    ] {
        project.stops(line, &Confinement::ReadOnly).await;
    }
    assert_ne!(project.run("ln a $TMPDIR/link", &Confinement::ReadOnly).await.ending, Ending::Exited(0));
    project.assert_untouched();
    assert_eq!(changed(), before);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn read_only_refuses_the_calls_that_landlock_does_not_see() {
    let project = Project::new();
    let call = |number, arguments| {
        format!("perl -e 'open F, q(a); my @a = ({arguments}); syscall({number}, @a) >= 0 or die $!'")
    };
    for line in [
        call(libc::SYS_setxattr, "q(a), q(user.x), q(v), 1, 0".into()),
        call(libc::SYS_ioctl, format!("fileno(F), {}, pack(q(q), 0)", libc::FS_IOC_SETFLAGS)),
        call(libc::SYS_io_uring_setup, "1, qq(\\0) x 120".into()),
        call(libc::SYS_ptrace, "0, 0, 0, 0".into()),
    ] {
        project.stops(&line, &Confinement::ReadOnly).await;
    }
}

#[tokio::test]
async fn neither_reaches_a_listener() {
    let project = Project::new();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let stream = UnixListener::bind(project.root.join("../stream")).unwrap();
    let datagram = UnixDatagram::bind(project.root.join("../datagram")).unwrap();
    let perl = |code| format!("perl -MSocket -e '{code} or die $!'");
    let lines = [
        format!("echo x > /dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port()),
        perl("socket(S, AF_UNIX, SOCK_STREAM, 0) and connect(S, pack_sockaddr_un(q(../stream)))"),
        perl("socketpair(S, T, AF_UNIX, SOCK_DGRAM, 0) and send(S, q(x), 0, pack_sockaddr_un(q(../datagram)))"),
    ];
    let by_udp = format!("echo x > /dev/udp/127.0.0.1/{}", udp.local_addr().unwrap().port());
    for nonblocking in [
        tcp.set_nonblocking(true),
        udp.set_nonblocking(true),
        stream.set_nonblocking(true),
        datagram.set_nonblocking(true),
    ] {
        nonblocking.unwrap();
    }
    let reached = || {
        [tcp.accept().is_ok(), stream.accept().is_ok(), datagram.recv(&mut [0]).is_ok(), udp.recv(&mut [0; 2]).is_ok()]
    };
    for confinement in project.both() {
        for line in &lines {
            project.stops(line, confinement).await;
        }
        project.run(&by_udp, confinement).await;
    }
    assert_eq!(reached(), [false; 4]);
    project.allows(&format!("{} && {by_udp}", lines.join(" && ")), &Confinement::None).await;
    assert_eq!(reached(), [true; 4]);
}

#[tokio::test]
async fn the_workspace_is_writable_and_nothing_else() {
    let project = Project::new();
    let line = "mkdir b && echo x > b/c && chmod +x b/c && mv b/c sub/.vscode/d && cat sub/.vscode/d && rmdir b";
    assert_eq!(project.allows(line, &project.workspace).await, "x\n");
    assert!(project.root.join("sub/.vscode/d").exists());
    for line in ["echo x > ../outside", "chmod 777 ../outside", "ln -s ../outside $TMPDIR/l; mv ../outside ../moved"] {
        project.stops(line, &project.workspace).await;
    }
    project.assert_untouched();
}

#[tokio::test]
async fn protected_paths_cannot_be_written_made_moved_or_replaced() {
    let project = Project::new();
    for line in [
        "echo x > .git/config",
        "mkdir .git/hooks",
        "mv .git moved",
        "echo x > sub/.vscode/tasks.json",
        "rm sub/.vscode/tasks.json",
        "mv sub/.vscode sub/moved",
        "mv sub moved",
        "mkdir -p .emendo && echo x > .emendo/config.toml",
        "mkdir -p .idea/run && echo x > .idea/run/a.xml",
        "echo x > .mcp.json",
    ] {
        project.stops(line, &project.workspace).await;
    }
    for line in
        ["ln .git/config $TMPDIR/l || ln .git/config l", "rmdir .emendo", "perl -e 'rename q(a), q(.mcp.json) or die'"]
    {
        assert_ne!(project.run(line, &project.workspace).await.ending, Ending::Exited(0), "{line}");
    }
    project.assert_untouched();
}

#[tokio::test]
async fn hidden_paths_cannot_be_read_or_moved() {
    let project = Project::new();
    for line in ["cat .env", "cat keys/id", "mv .env shown", "mv keys shown", "echo x > .env"] {
        project.stops(line, &project.workspace).await;
    }
    project.assert_untouched();
}

#[tokio::test]
async fn a_missing_path_stays_protected_while_any_command_needs_it() {
    let project = Project::new();
    let line = "echo ready; read _; mkdir -p .emendo && echo x > .emendo/config.toml; echo tried; sleep 600";
    let terminal = Terminal::start(line, &project.root, &[], &project.workspace).unwrap();
    read_until(&terminal, Some("ready")).await;
    project.allows("true", &project.workspace).await;
    terminal.write("\n").unwrap();
    read_until(&terminal, Some("tried")).await;
    drop(terminal);
    project.assert_untouched();
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_daemon_does_not_outlive_the_protection() {
    let project = Project::new();
    let daemon = "setsid perl -e 'mkdir qq($ENV{TMPDIR}/up); 1 until symlink q(a), q(.mcp.json)' &> /dev/null &
        until [ -e $TMPDIR/up ]; do sleep 0.01; done";
    for _ in 0..10 {
        project.allows(daemon, &project.workspace).await;
        project.assert_untouched();
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn placeholders_of_a_crash_go_and_the_users_folders_stay() {
    use std::os::unix::fs::DirBuilderExt;
    let project = Project::new();
    fs::DirBuilder::new().mode(0o1700).create(project.root.join(".mcp.json")).unwrap();
    fs::create_dir(project.root.join(".emendo")).unwrap();
    let terminal = Terminal::start("sleep 600", &project.root, &[], &project.workspace).unwrap();
    fs::write(project.root.join(".idea/mine"), "").unwrap();
    drop(terminal);
    assert!(!project.root.join(".mcp.json").exists() && project.root.join(".emendo").exists());
    assert!(project.root.join(".idea/mine").exists());
    assert_eq!(project.root.join(".idea").metadata().unwrap().mode(), project.root.metadata().unwrap().mode());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_command_can_serve_itself_in_the_workspace() {
    let project = Project::new();
    let line = "perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => q(127.0.0.1));
        IO::Socket::INET->new(q(127.0.0.1:) . $s->sockport) or die $!'";
    project.allows(line, &project.workspace).await;
}

#[tokio::test]
async fn a_workspace_reached_through_a_link_is_confined_alike() {
    let project = Project::new();
    let link = project.root.with_file_name("link");
    symlink(&project.root, &link).unwrap();
    let confinement =
        Confinement::Workspace { writable: vec![link.clone()], protected: vec![link.join(".git")], hidden: vec![] };
    project.allows("echo x > sub/made", &confinement).await;
    project.stops("echo x > .git/config", &confinement).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn what_cannot_be_enforced_is_an_error_and_runs_nothing() {
    let project = Project::new();
    let refusal = async |folder| {
        let line = format!(": > '{}/made'", project.root.display());
        let command = ShellCommand { confinement: &project.workspace, ..command(&line, folder) };
        run(command, &CancellationToken::new()).await.unwrap_err().to_string()
    };
    let hidden = project.root.join("keys");
    assert!(refusal(&hidden).await.contains("could not be set up"));
    symlink("a", project.root.join(".mcp.json")).unwrap();
    assert!(refusal(&project.root).await.contains(".mcp.json from being replaced"));
    fs::remove_file(project.root.join(".mcp.json")).unwrap();
    project.assert_untouched();
}

#[tokio::test]
async fn a_terminal_is_confined_and_survives_ctrl_c() {
    let project = Project::new();
    for confinement in project.both() {
        let line = "trap 'echo caught' INT; echo x > .git/config; echo ready > /dev/tty; while :; do read a && echo \"<$a>\" > /dev/stderr; done";
        let terminal = Terminal::start(line, &project.root, &[], confinement).unwrap();
        read_until(&terminal, Some("ready")).await;
        terminal.write("\x03").unwrap();
        read_until(&terminal, Some("caught")).await;
        terminal.write("alive\n").unwrap();
        read_until(&terminal, Some("<alive>")).await;
    }
    project.assert_untouched();
}

#[tokio::test]
async fn a_cancelled_command_may_tidy_up_in_both() {
    let project = Project::new();
    for confinement in project.both() {
        let cancel = CancellationToken::new();
        let line = command("trap 'echo tidied' TERM; sleep 600 & echo started; wait", &project.root);
        let output = run(ShellCommand { confinement, on_output: &|_| cancel.cancel(), ..line }, &cancel).await.unwrap();
        assert_eq!((&*output.text, output.ending), ("started\ntidied\n", Ending::Cancelled));
    }
    project.assert_untouched();
}

#[tokio::test]
async fn neither_reads_the_environment_of_an_outside_process_or_inherits_a_hidden_variable() {
    let project = Project::new();
    let line = format!("echo ${{CARGO_PKG_NAME-unset}}; cat /proc/{}/environ", std::process::id());
    for confinement in project.both() {
        let hidden_variables = &["CARGO_PKG_NAME".into()];
        let text = finish(ShellCommand { confinement, hidden_variables, ..command(&line, &project.root) }).await.text;
        assert!(text.starts_with("unset\n") && !text.contains("CARGO_PKG_NAME"));
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn outside_processes_cannot_be_signalled() {
    let project = Project::new();
    // SAFETY: with this flag the call only returns Landlock's version. Signals came with the sixth.
    let landlock = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1) };
    let line = format!("kill -0 {}", std::process::id());
    let reaches = async |confinement| project.run(&line, confinement).await.ending == Ending::Exited(0);
    assert!(reaches(&Confinement::None).await && !reaches(&project.workspace).await);
    assert_eq!(reaches(&Confinement::ReadOnly).await, landlock < 6);
}

#[tokio::test]
async fn offline_a_terminal_keeps_its_files_and_survives_an_interrupt() {
    let project = Project::new();
    let line = "trap 'echo changed > ../outside; echo caught' INT; echo ready; while :; do sleep 0.05; done";
    let terminal = Terminal::start(line, &project.root, &[], &Confinement::Offline).unwrap();
    read_until(&terminal, Some("ready")).await;
    terminal.write("\x03").unwrap();
    assert_eq!(read_until(&terminal, Some("caught")).await.ending, None);
    assert_eq!(fs::read_to_string(project.root.join("../outside")).unwrap(), "changed\n");
}

#[test]
fn a_sealed_program_has_only_its_input_and_its_scratch_folder() {
    [Listening::Feigned, Listening::InScratch].into_iter().for_each(assert_sealed);
}

fn assert_sealed(listening: Listening) {
    let (project, scratch) = (Project::new(), tempdir().unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let [input, other] = ["a", ".env"].map(|name| project.root.join(name));
    let succeeds = |line: &str| {
        let mut bash = emendo_process::sealed("/bin/bash".as_ref(), &input, scratch.path(), listening).unwrap();
        bash.args(["-c", line, "bash"]).args([&input, &other]).output().unwrap().status.success()
    };
    assert!(succeeds(r#"cat "$1" > copy && [ -z "$CARGO" ]"#));
    let connect = format!(": > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    for line in [r#"echo x >> "$1""#, r#"chmod 777 "$1""#, r#"rm -f "$2""#, &connect] {
        assert!(!succeeds(line), "{line}");
    }
    // macOS hides only /Users and /Volumes.
    assert_eq!(succeeds(r#"cat "$2""#), cfg!(target_os = "macos"));
}
