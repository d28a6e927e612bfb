//! Runs one of a plugin's scripts: JSON in, text out.

use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use emendo_config::Config;
use emendo_locale::{os_error, tr};
use emendo_process::{Ending, Program};
use emendo_workspace::text_of;
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::display::Card;
use crate::manifest::Run;
use crate::{Plugin, Result, Tool};

const TOOL_SECONDS: u32 = 60;
const MAX_SECONDS: u32 = 3600;
const MAX_OUTPUT_BYTES: usize = 8 << 20;
/// For the last output to arrive, if something that the script left running keeps the pipe open.
const LINGER: Duration = Duration::from_millis(500);

/// So that a script needs no `#!` line and no right to run, neither of which Windows has.
const INTERPRETERS: [(&str, &str); 7] = [
    ("py", if cfg!(windows) { "python" } else { "python3" }),
    ("js", "node"),
    ("mjs", "node"),
    ("cjs", "node"),
    ("sh", "bash"),
    ("rb", "ruby"),
    (
        "ps1",
        if cfg!(windows) { "powershell -NoProfile -ExecutionPolicy Bypass -File" } else { "pwsh -NoProfile -File" },
    ),
];

/// What a tool has printed.
pub struct Printed {
    /// For the model.
    pub text: String,
    pub card: Option<emendo_protocol::Card>,
}

pub(crate) struct Ran {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub output: String,
    /// The end of its standard error, if it failed.
    pub complaint: String,
}

impl Ran {
    pub fn output(self) -> Result<String> {
        let said = if self.complaint.is_empty() { self.output.chars().take(2000).collect() } else { self.complaint };
        match self.status {
            Some(0) => Ok(self.output),
            Some(status) => Err(tr!("exit status {status}. {said}", "退出码 {status}。{said}")),
            None => Err(tr!("ended by a signal. {said}", "被信号终止。{said}")),
        }
    }
}

/// The text of one that was saved with CRLF, which bash would take as part of each line.
fn mended_shell_script(path: &Path) -> Option<String> {
    path.extension().filter(|extension| extension.eq_ignore_ascii_case("sh"))?;
    let source = text_of(&std::fs::read(path).ok()?)?;
    source.contains("\r\n").then(|| source.replace("\r\n", "\n"))
}

impl Plugin {
    pub async fn call(&self, tool: &Tool, arguments: &Value, config: &Config, root: &Path) -> Result<Printed> {
        let ran =
            self.run(&tool.run, tool.timeout.map_or(TOOL_SECONDS, NonZeroU32::get), arguments, config, root).await;
        ran.and_then(Ran::output).and_then(|output| self.printed(output)).map_err(|why| self.fault(&tool.run, &why))
    }

    /// Only an object with just `text` and `card` is taken apart. Any other JSON is the result itself.
    fn printed(&self, output: String) -> Result<Printed> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Parts {
            text: String,
            card: Value,
        }
        match serde_json::from_str(&output) {
            Ok(Parts { text, card }) if output.trim_start().starts_with('{') => {
                let card = Option::<Card>::deserialize(card).map_err(|error| error.to_string())?;
                Ok(Printed { text, card: card.map(|card| card.shown(&self.name)) })
            }
            _ => Ok(Printed { text: output, card: None }),
        }
    }

    /// Also notes it in the log.
    pub(crate) fn fault(&self, run: &Run, why: &str) -> String {
        let fault = tr!("The plugin {} failed in {}: {why}", "插件 {} 运行 {} 时出错：{why}", self.name, run.shown());
        self.log.append(format!("[{}]\n", fault.lines().next().unwrap_or_default()).as_bytes());
        fault
    }

    /// Dropping the future kills the script.
    pub(crate) async fn run(
        &self,
        run: &Run,
        seconds: u32,
        input: &Value,
        config: &Config,
        root: &Path,
    ) -> Result<Ran> {
        if let Some(project) = self.project.clone()
            && !tokio::task::spawn_blocking(move || project.is_unchanged()).await.unwrap_or(false)
        {
            return Err(tr!(
                "the project's own files have changed since they were trusted",
                "项目自带的文件在被信任之后有改动"
            ));
        }
        std::fs::create_dir_all(&self.data).map_err(|error| os_error(&error))?;
        let (mut process, mut stdin, stdout) =
            self.program(run, config, root).start(&self.log).map_err(|error| error.to_string())?;
        let (input, mut output, seconds) = (format!("{input}\n"), Vec::new(), seconds.min(MAX_SECONDS));
        let exchange = async {
            let mut stdout = stdout.take(MAX_OUTPUT_BYTES as u64 + 1);
            let talk = async {
                // A script need not read its input.
                let write = async move { stdin.write_all(input.as_bytes()).await };
                let _ = tokio::join!(write, stdout.read_to_end(&mut output));
                stdout.limit() > 0
            };
            let mut talk = std::pin::pin!(talk);
            let fits = tokio::select! {
                fits = &mut talk => fits,
                _ = process.exit() => tokio::time::timeout(LINGER, &mut talk).await.unwrap_or(true),
            };
            if !fits {
                return Err(tr!("it printed over {} MiB", "它的输出超过 {} MiB", MAX_OUTPUT_BYTES >> 20));
            }
            process.exit().await.map_err(|error| os_error(&error))
        };
        let ending = tokio::time::timeout(Duration::from_secs(seconds.into()), exchange).await;
        let ending =
            ending.map_err(|_| tr!("it was stopped after {seconds} s", "它运行超过 {seconds} 秒，已被停止"))??;
        let status = if let Ending::Exited(status) = ending { Some(status) } else { None };
        let complaint = if status == Some(0) { String::new() } else { process.last_words().await };
        let output = text_of(&output).ok_or_else(|| tr!("what it printed is not text", "它的输出不是文本"))?;
        Ok(Ran { status, output, complaint })
    }

    /// Looked at once, as a hook can run for each line of a reply.
    fn mended(&self, script: &str) -> Option<String> {
        self.mended
            .lock()
            .entry(script.into())
            .or_insert_with(|| mended_shell_script(&self.folder.join(script)))
            .clone()
    }

    /// It starts in the plugin's folder, so that no module is taken from the workspace, which the model can change.
    /// Claude Code's hooks count on starting in the workspace.
    fn program(&self, run: &Run, config: &Config, root: &Path) -> Program {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut words = match run {
            Run::Words(words) => words.clone(),
            Run::Line(line) => vec!["bash".into(), "-c".into(), line.clone()],
            Run::Script(script) if let Some(source) = self.mended(script) => {
                vec!["bash".into(), "-c".into(), source, text(&self.folder.join(script))]
            }
            Run::Script(script) => {
                let path = self.folder.join(script);
                let known = INTERPRETERS
                    .iter()
                    .find(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known.0)));
                known.into_iter().flat_map(|known| known.1.split(' ')).map(String::from).chain([text(&path)]).collect()
            }
        };
        let settings = self
            .settings
            .iter()
            .map(|(name, value)| (format!("EMENDO_SETTING_{}", name.to_uppercase().replace('-', "_")), value.clone()));
        let given = [
            ("EMENDO_WORKSPACE", text(root)),
            ("EMENDO_PLUGIN_DATA", text(&self.data)),
            ("CLAUDE_PROJECT_DIR", text(root)),
            ("CLAUDE_PLUGIN_ROOT", text(&self.folder)),
            ("CLAUDE_PLUGIN_DATA", text(&self.data)),
            ("PYTHONUTF8", "1".into()),
            // A new file in a project's plugin would end its trust.
            ("PYTHONDONTWRITEBYTECODE", "1".into()),
        ];
        Program {
            name: words.remove(0),
            arguments: words,
            folder: if matches!(run, Run::Line(_)) { root.into() } else { self.folder.clone() },
            variables: settings.chain(given.map(|(name, value)| (name.to_owned(), value))).collect(),
            hidden_variables: config.secret_variables(),
            has_network: config.permissions.network,
        }
    }
}
