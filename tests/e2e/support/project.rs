//! A scratch workspace, with a home and a model of its own.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use scripted_model::ScriptedModel;
use tempfile::TempDir;
use url::Url;

use super::{SHAPES, Turn, Value, list, string};

pub const KEY: &str = "sk-scripted-0123456789";

pub struct Project {
    pub root: PathBuf,
    pub home: PathBuf,
    pub model: ScriptedModel,
    scratch: TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn turn(&self) -> Turn {
        assert!(!self.stdout.is_empty(), "{self:#?}");
        let events = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        Turn::new(events.skip_while(|event| event["type"] == "session_updated").collect())
    }
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        // Every test pays for a path that needs quoting and escaping.
        let (root, home) = (scratch.path().join("my 项目"), scratch.path().join("home"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        let root = if cfg!(unix) { root.canonicalize().unwrap() } else { root };
        let project = Self { root, home, model: ScriptedModel::start(), scratch };
        project.configure("");
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// With [`SHAPES`] as `a.py`.
    pub fn shapes() -> Self {
        Self::new(&[("a.py", SHAPES)])
    }

    pub fn configure(&self, settings: &str) {
        // No test may find a model server that happens to run on the machine.
        fs::write(self.home.join("config.toml"), format!("{settings}\n[local]\nservers = []\n")).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.path(name)).unwrap().into()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).expect(name)
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).symlink_metadata().is_ok()
    }

    /// Everything under a folder, with its contents and permissions, ready to compare.
    pub fn tree_of(&self, folder: &Path) -> BTreeMap<String, String> {
        let mut tree = BTreeMap::new();
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
            let Some(metadata) = unless_gone(entry.metadata()) else { continue };
            let content = if metadata.is_symlink() {
                format!("link to {}", fs::read_link(&path).unwrap().display())
            } else if metadata.is_dir() {
                tree.extend(self.tree_of(&path).into_iter().map(|(inner, about)| (format!("{name}/{inner}"), about)));
                "folder".into()
            } else {
                let Some(bytes) = unless_gone(fs::read(&path)) else { continue };
                format!("{:?} {}", metadata.permissions(), bytes.escape_ascii())
            };
            tree.insert(name, content);
        }
        tree
    }

    pub fn tree(&self) -> BTreeMap<String, String> {
        self.tree_of(&self.root)
    }

    /// Runs in the project, with none of the user's settings or keys.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let needed = |name: &str| ["PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC"].contains(&&*name.to_uppercase());
        command.current_dir(&self.root).env_clear().envs(std::env::vars().filter(|(name, _)| needed(name)));
        command.envs(["HOME", "USERPROFILE", "TMPDIR", "TMP"].map(|name| (name, self.scratch.path())));
        command.env("EMENDO_HOME", &self.home).env("EMENDO_BASE_URL", self.model.url());
        command.envs([("EMENDO_MODEL", "compatible/scripted"), ("EMENDO_API_KEY", KEY), ("GIT_CONFIG_NOSYSTEM", "1")]);
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn binary() -> String {
        std::env::var("EMENDO_BIN").unwrap_or_else(|_| env!("CARGO_BIN_EXE_emendo").into())
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(&Self::binary());
        command.args(arguments);
        command
    }

    pub fn emendo(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(arguments).spawn().unwrap())
    }

    pub fn emendo_with_input(&self, arguments: &[&str], input: &str) -> Ran {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        Ran::of(child)
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) {
        Ran::of(self.program("git").args(arguments.split(' ')).spawn().unwrap()).exits(0);
    }

    /// Commits everything, in a new repository if there is none.
    pub fn commit(&self) {
        ["init -q -b main", "add -A", "-c maintenance.auto=false commit -qm work"]
            .iter()
            .for_each(|line| self.git(line));
    }

    pub fn reply(&self, steps: impl IntoIterator<Item = Value>) {
        self.model.push(Value::from_iter(steps));
    }

    /// One turn of `emendo run`.
    #[track_caller]
    pub fn run(&self, flags: &[&str]) -> Turn {
        self.emendo(&[&["run", "--json"], flags, &["go"]].concat()).turn()
    }

    /// A turn in which the model makes these calls, and all are approved.
    #[track_caller]
    pub fn act(&self, steps: impl IntoIterator<Item = Value>) -> Turn {
        self.reply(steps);
        self.run(&["--yes"])
    }

    #[track_caller]
    pub fn undo(&self) {
        self.emendo(&["undo"]).exits(0);
    }

    /// The messages of the latest request, which must be one that a provider would accept.
    #[track_caller]
    pub fn messages(&self) -> Vec<Value> {
        valid_messages(&self.model.requests().pop().expect("a request"))
    }

    /// What the latest request holds from one role: "user", "assistant" or "tool".
    #[track_caller]
    pub fn told(&self, role: &str) -> Vec<String> {
        let messages = self.messages().into_iter().filter(|message| message["role"] == role);
        messages.map(|message| message["content"].as_str().unwrap_or_default().to_owned()).collect()
    }

    #[track_caller]
    pub fn last_told(&self, role: &str) -> String {
        self.told(role).pop().expect(role)
    }

    pub fn all_sent(&self) -> String {
        Value::from(self.model.requests()).to_string()
    }
}

/// The messages of a request, which must be one that a provider would accept.
#[track_caller]
pub fn valid_messages(request: &Value) -> Vec<Value> {
    let messages = list(&request["messages"]);
    let mut awaited = Vec::new();
    for message in &messages {
        if message["role"] == "tool" {
            assert_eq!(awaited.pop().as_ref(), Some(&message["tool_call_id"]), "a stray result: {messages:#?}");
            continue;
        }
        assert!(awaited.is_empty(), "calls without results: {messages:#?}");
        for call in message["tool_calls"].as_array().into_iter().flatten().rev() {
            let arguments = serde_json::from_str::<Value>(&string(&call["function"]["arguments"]));
            assert!(arguments.is_ok_and(|arguments| arguments.is_object()), "providers reject {call}");
            awaited.push(call["id"].clone());
        }
    }
    assert!(awaited.is_empty(), "calls without results: {messages:#?}");
    messages
}

/// A running server can rename a draft between its listing and its reading.
fn unless_gone<T>(read: std::io::Result<T>) -> Option<T> {
    match read {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
        read => Some(read.unwrap()),
    }
}
