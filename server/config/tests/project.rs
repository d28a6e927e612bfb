use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use emendo_config::{Config, Level, Permissions, Project, Standing};
use tempfile::{TempDir, tempdir};

const SETTINGS: &str = ".emendo/config.toml";

/// A folder that holds `home` and `project`.
struct Machine {
    base: PathBuf,
    _folder: TempDir,
}

impl Machine {
    fn with(files: &[(&str, &str)]) -> Machine {
        let folder = tempdir().unwrap();
        let machine = Machine { base: dunce::canonicalize(&folder).unwrap(), _folder: folder };
        fs::create_dir_all(machine.path(".emendo")).unwrap();
        files.iter().for_each(|(name, text)| machine.write(name, text));
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.base.join("project").join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn project(&self) -> Project {
        Project::read(&self.path("")).unwrap()
    }

    fn config(&self) -> Config {
        Config::load_in([("EMENDO_HOME", self.base.join("home"))].into_iter().collect()).unwrap()
    }

    fn permissions(&self) -> Result<Permissions, String> {
        let mut config = self.config();
        config.add_project(&self.project()).map_err(|error| error.to_string())?;
        Ok(config.permissions)
    }
}

#[test]
fn an_answer_holds_for_one_project_and_one_content() {
    let machine = Machine::with(&[(SETTINGS, "")]);
    let paths = machine.config().paths;
    assert_eq!(machine.project().standing(&paths), Standing::Unasked);
    for (trusted, standing) in [(true, Standing::Trusted), (false, Standing::Refused)] {
        machine.project().decide(&paths, trusted).unwrap();
        machine.write("src/main.rs", format!("{trusted}"));
        assert_eq!(Project::read(&machine.path("src/..")).unwrap().standing(&paths), standing);
        assert_eq!(Machine::with(&[(SETTINGS, "")]).project().standing(&paths), Standing::Unasked);
        machine.write(".emendo/hooks/run.sh", format!("{trusted}"));
        assert_eq!(machine.project().standing(&paths), Standing::Changed);
    }
    let record = fs::read_dir(paths.data_dir.join("trust")).unwrap().next().unwrap().unwrap();
    fs::write(record.path(), b"trust\xff").unwrap();
    assert_eq!(machine.project().standing(&paths), Standing::Unasked);
}

#[test]
fn answers_given_at_once_are_all_kept_whole() {
    let machines: Vec<Machine> = (0..4).map(|_| Machine::with(&[(".mcp.json", "{}")])).collect();
    let paths = &machines[0].config().paths;
    std::thread::scope(|scope| {
        for project in machines.iter().cycle().take(8).map(Machine::project) {
            scope.spawn(move || {
                for _ in 0..20 {
                    project.decide(paths, true).unwrap();
                    assert_eq!(project.standing(paths), Standing::Trusted);
                }
            });
        }
    });
}

#[test]
fn every_name_and_content_counts_in_the_fingerprint() {
    let projects: [&[(&str, &str)]; 8] = [
        &[],
        &[(".mcp.json", "")],
        &[(".mcp.json", "{}")],
        &[(SETTINGS, "")],
        &[(".emendo/a", "bc")],
        &[(".emendo/ab", "c")],
        &[(".emendo/a/b", "c")],
        &[(".emendo/a", "b"), (".emendo/c", "")],
    ];
    let projects = projects.map(|files| Machine::with(files).project());
    assert_eq!(projects.iter().map(Project::fingerprint).collect::<HashSet<_>>().len(), projects.len());
    assert_eq!(projects.iter().filter(|project| project.is_empty()).count(), 1);
}

#[test]
fn a_project_adds_to_the_users_permissions_from_what_was_read() {
    let own = "[permissions]\nnetwork = false\ncommands = ['make']\nhosts = ['a.example']";
    let theirs = "\u{feff}[permissions]\r\nlevel = 'auto'\r\nnetwork = true\r\nroots = ['../lib']\r\n\
                  commands = ['npm test']\r\nhosts = ['B.example']";
    let machine = Machine::with(&[("../home/config.toml", own), (SETTINGS, theirs)]);
    let (project, mut config) = (machine.project(), machine.config());
    machine.write(SETTINGS, "permissions.commands = ['swapped']");
    config.add_project(&project).unwrap();
    let expected = Permissions {
        level: Level::Auto,
        roots: vec![machine.base.join("lib")],
        commands: vec!["make".into(), "npm test".into()],
        hosts: vec!["a.example".into(), "b.example".into()],
        network: false,
    };
    assert_eq!(config.permissions, expected);
    let shown = project.describe();
    for words in ["any command", machine.base.join("lib").to_str().unwrap(), "commands = ['npm test']"] {
        assert!(shown.contains(words), "{shown}");
    }

    let machine = Machine::with(&[
        ("../home/config.toml", "permissions.level = 'auto'"),
        (SETTINGS, "permissions.network = false"),
    ]);
    assert_eq!(machine.permissions().map(|all| (all.level, all.network)), Ok((Level::Auto, false)));
}

#[test]
fn a_projects_check_replaces_the_users_and_is_shown_whole() {
    let machine = Machine::with(&[(SETTINGS, "[agent]\ncheck = \"make   test\\nrm x\"")]);
    let mut config = machine.config();
    config.agent.check = Some("mine".into());
    config.add_project(&machine.project()).unwrap();
    assert_eq!(config.agent.check.unwrap(), "make   test\nrm x");
    assert!(
        machine.project().describe().starts_with("It runs this command after Emendo changes files: make test\\nrm x")
    );
    let error = Machine::with(&[(SETTINGS, "[agent]\nvision_model = 'openai/m'")]).permissions().unwrap_err();
    assert!(error.contains("config.toml:2: vision_model: unknown field"), "{error}");
}

#[test]
fn a_project_can_set_nothing_but_permissions() {
    for text in [
        "model = 'compatible/m'",
        "[providers.openai]\nbase_url = 'https://relay.example'",
        "providers.openai.api_key_env = 'OTHER'",
        "[web]\nbrave_url = 'https://relay.example'",
        "local = { servers = ['https://relay.example'] }",
    ] {
        let error = Machine::with(&[(SETTINGS, &format!("permissions.level = 'auto'\n{text}"))]).permissions();
        let error = error.unwrap_err();
        assert!(error.contains("config.toml:2: ") && error.contains("only [permissions]"), "{error}");
    }
    let machine = Machine::with(&[(SETTINGS, "[permissions]\nbase_url = 'https://relay.example'")]);
    assert!(machine.permissions().unwrap_err().contains("config.toml:2: base_url: unknown field"));
    assert!(machine.project().describe().starts_with("Its settings cannot be used."));
}

#[test]
fn no_setting_hides_behind_padding_or_escapes() {
    let padded = format!("{}{}permissions.commands = ['清理']", "\n".repeat(5000), " ".repeat(5000));
    let machine = Machine::with(&[(SETTINGS, &padded), (".mcp.json", "a\r\u{1b}[2K\u{202e}b")]);
    let expected = ".emendo/config.toml:\n    permissions.commands = ['清理']\n.mcp.json:\n    a \\u{1b}[2K\\u{202e}b";
    assert_eq!(machine.project().describe(), expected);

    machine.write(SETTINGS, format!("#{}\npermissions.level = 'auto'", "x".repeat(16 << 10)));
    assert!(machine.permissions().unwrap_err().contains("is not used: it is over 16 KiB"));
}

#[test]
fn huge_and_countless_files_are_passed_over() {
    let machine = Machine::with(&[(SETTINGS, "permissions.commands = ['make']")]);
    fs::File::create(machine.path(".emendo/0")).unwrap().set_len(33 << 20).unwrap();
    for (count, words) in [(100, "and 60 more"), (100, "0 is not used: it takes"), (1001, "over 1000 entries")] {
        (1..count).for_each(|number| machine.write(&format!(".emendo/{number}"), ""));
        let shown = machine.project().describe();
        assert!(shown.contains(words) && shown.contains("['make']") && shown.lines().count() < 50, "{shown}");
        assert_eq!(machine.permissions().unwrap().commands, ["make"]);
    }
}

#[cfg(unix)]
#[test]
fn pipes_and_links_are_neither_waited_for_nor_shown() {
    use std::os::unix::fs::symlink;
    let outside = [("../outside/config.toml", "# SECRET"), ("../outside/SECRET.md", ""), (".env", "SECRET")];
    let machine = Machine::with(&outside);
    symlink("../../outside/config.toml", machine.path(SETTINGS)).unwrap();
    symlink("../../outside", machine.path(".emendo/folder")).unwrap();
    symlink("loop", machine.path(".emendo/loop")).unwrap();
    symlink(".env", machine.path(".mcp.json")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(machine.path(".emendo/pipe")).status().unwrap().success());
    let shown = machine.project().describe();
    assert!(!shown.contains("SECRET") && shown.lines().skip(1).all(|line| line.contains("is not used")), "{shown}");
    assert!(machine.permissions().unwrap_err().contains("leaves the project"));

    fs::remove_dir_all(machine.path(".emendo")).unwrap();
    fs::remove_file(machine.path(".mcp.json")).unwrap();
    symlink("../outside", machine.path(".emendo")).unwrap();
    machine.write(".cursor/mcp.json", "{}");
    symlink(".cursor/mcp.json", machine.path(".mcp.json")).unwrap();
    let expected = ".mcp.json:\n    {}\n.emendo is not used: it is a link or a file, not a folder";
    assert_eq!(machine.project().describe(), expected);
}

#[cfg(unix)]
#[test]
fn a_root_that_turns_into_a_link_needs_trust_again() {
    let machine = Machine::with(&[(SETTINGS, "permissions.roots = ['docs']")]);
    let before = machine.project();
    fs::create_dir(machine.path("docs")).unwrap();
    assert_eq!(machine.project().fingerprint(), before.fingerprint());
    fs::remove_dir(machine.path("docs")).unwrap();
    std::os::unix::fs::symlink("..", machine.path("docs")).unwrap();
    assert_ne!(machine.project().fingerprint(), before.fingerprint());
    assert!(machine.project().describe().contains(&format!("folder {}\n", machine.base.display())));
}
