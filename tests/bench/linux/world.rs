//! A project that has been worked in for a while. Every count here is for the usual size, and is multiplied by the scale.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fs;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use super::api::Api;
use super::samples::{module, module_path, prose, repeated, source, table};
use super::site;
use crate::support::*;

const FILES: usize = 700;
pub const LINES: usize = 2_000;
const ROWS: usize = 2_000;
const SESSIONS: usize = 50;
pub const TURNS: usize = 50;
const MEMORIES: usize = 50;
/// Of each kind: rules, skills, prompt commands and plugins.
const ADDONS: usize = 5;

pub struct World {
    pub project: Project,
    pub scale: usize,
    pub site: SocketAddr,
    pub long_session: String,
    script: Arc<Mutex<VecDeque<Value>>>,
    numbers: Cell<usize>,
}

impl World {
    pub fn new(scale: usize) -> Self {
        let (project, script) = (Project::new(&[]), Arc::new(Mutex::new(VecDeque::new())));
        let replies = script.clone();
        project.model.improvise(move |_| replies.lock().unwrap().pop_front().unwrap_or(json!([say("Finished.")])));
        let (site, long_session, numbers) = (site::start(scale), String::new(), Cell::new(0));
        let mut world = Self { project, scale, site, long_session, script, numbers };
        world.add_files();
        world.add_settings();
        world.project.emendo(&["index"]).exits(0);
        world.long_session = world.add_history();
        world
    }

    /// The model's next replies, in place of any that are left. After them it says one word.
    pub fn script(&self, replies: impl IntoIterator<Item = Value>) {
        let whole = |reply: Value| if reply.is_array() { reply } else { json!([reply]) };
        *self.script.lock().unwrap() = replies.into_iter().map(whole).collect();
    }

    /// One that it has not given before.
    pub fn number(&self) -> usize {
        self.numbers.replace(self.numbers.get() + 1)
    }

    fn add_files(&self) {
        let (project, scale) = (&self.project, self.scale);
        (0..FILES * scale).for_each(|number| project.write(&module_path(number), module(number)));
        project.write("core.py", "def shared_total(order):\n    return sum(order)\n");
        project.write("long.py", source(LINES * scale));
        project.write("data.csv", table(ROWS * scale));
        project.write("docs/guide.md", prose(20 * scale));
        project.write(".gitignore", "node_modules\n");
        project.write("package.json", r#"{"dependencies": {"pad": "1.0.0"}}"#);
        project.write("node_modules/pad/package.json", r#"{"name": "pad", "version": "1.0.0"}"#);
        for number in 0..20 * scale {
            let functions = repeated(25, |part| format!("export function pad_{number}_{part}(text) {{\n}}\n\n"));
            project.write(&format!("node_modules/pad/{number}.js"), functions);
        }
        for lines in [100, 104] {
            (0..20 * scale).for_each(|number| project.write(&format!("lib/file{number}.py"), source(lines)));
            project.commit();
        }
    }

    fn add_settings(&self) {
        let (home, site) = (&self.project.home, self.site);
        let write = |name: String, text: &str| {
            fs::create_dir_all(home.join(&name).parent().unwrap()).unwrap();
            fs::write(home.join(name), text).unwrap();
        };
        let manual = self.project.root.with_file_name("manual");
        fs::create_dir(&manual).unwrap();
        (0..20 * self.scale).for_each(|page| fs::write(manual.join(format!("{page}.md")), prose(20)).unwrap());
        self.project.configure(&format!(
            "{}commands = ['echo *', 'seq *', 'touch *']\n[docs]\nmanual = '{}'",
            site::settings(site),
            manual.display()
        ));
        let server = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/addons/fixtures/server.py");
        write("mcp.json".into(), &json!({"mock": {"command": "python3", "args": [server]}}).to_string());
        for number in 0..ADDONS * self.scale {
            let tool = format!("[tools.greet{number}]\ndescription = 'Greets'\nrun = ['echo', 'hello']");
            let tool = tool + "\n[[buttons]]\nlabel = 'Greet'\nsend = 'Hello'";
            write(format!("plugins/plugin{number}/plugin.toml"), &tool);
            write(format!("rules/rule{number}.md"), "---\nglobs: *.rs\n---\nName things well.\n");
            write(format!("skills/skill{number}/SKILL.md"), "---\ndescription: Cuts a release\n---\nTag it.\n");
            write(format!("commands/prompt{number}.md"), "Look at $ARGUMENTS.\n");
        }
    }

    /// Stored sessions and memories, and then the long session, whose id it returns.
    fn add_history(&self) -> String {
        let mut api = Api::lsp(&self.project);
        for number in 0..SESSIONS * self.scale {
            self.script([say(&prose(5))]);
            api.slash("/new");
            api.say(&format!("Tell me about ticket {number}"));
        }
        for number in 0..MEMORIES * self.scale {
            api.slash(&format!("/remember invoice{number} depends on bucket{number}"));
        }
        api.slash("/new");
        for number in 0..TURNS * self.scale {
            let look = call("read", json!({"path": "core.py", "limit": number + 1}));
            self.script((number % 5 == 0).then_some(look).into_iter().chain([say(&prose(1))]));
            api.say(&format!("Go on with part {number}"));
        }
        api.session.unwrap()
    }
}
