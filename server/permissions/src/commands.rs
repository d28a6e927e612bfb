//! Whether a command runs, and in which sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_config::Level;
use emendo_process::{Confinement, read_only_sandbox};
use emendo_protocol::Mode;
use emendo_verdict::{Ask, Dialect, Scope, Verdict};
use emendo_workspace::real_path;

use crate::question::Need;
use crate::{Access, Answer, Denied, Files, Kind, Permissions};

const NAMES_SHOWN: usize = 5;

#[derive(Clone)]
pub enum Job {
    Command(String),
    /// A command that goes on running, and can be typed into.
    Process(String),
    Script {
        interpreter: String,
        code: String,
    },
}

#[derive(Clone)]
pub struct Clearance {
    pub confinement: Confinement,
    /// It may change files, so it must be covered.
    pub writes: bool,
    /// The user has read the warnings.
    pub warned: bool,
}

struct Surroundings<'a> {
    files: Files<'a>,
    granted: Vec<String>,
    writable: Vec<String>,
    folder: PathBuf,
    home: Option<PathBuf>,
}

impl Scope for Surroundings<'_> {
    fn folder(&self) -> &Path {
        &self.folder
    }

    fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }

    fn may_read(&self, path: &Path) -> bool {
        let real = real_path(path);
        self.files.is_cleared(&real, Access::Read, &self.granted) && (real == path || !self.files.is_secret(path))
    }

    fn may_write(&self, path: &Path) -> bool {
        // A link that the model can replace counts, wherever it leads now.
        let place = path.parent().map(real_path).zip(path.file_name()).map(|(folder, name)| folder.join(name));
        place
            .into_iter()
            .chain([real_path(path)])
            .any(|path| self.files.is_cleared(&path, Access::Write, &self.writable))
    }
}

fn own_dialect() -> Dialect {
    if emendo_process::is_powershell() { Dialect::PowerShell } else { Dialect::Posix }
}

impl Job {
    /// Matches only this very script. It is a comment to a shell, so it can match no command.
    fn as_pattern(&self) -> String {
        let (action, text) = self.shown();
        format!("# {action}: {text:?}")
    }

    fn shown(&self) -> (String, &str) {
        match self {
            Self::Command(line) => ("Run this command".into(), line),
            Self::Process(line) => ("Start this process".into(), line),
            Self::Script { interpreter, code } => (format!("Run this script with {interpreter}"), code),
        }
    }
}

impl Permissions {
    /// Whether it is known to be read-only, and so runs unasked in every mode. Blocks while it looks at files.
    pub fn is_free_command(&self, command: &str) -> bool {
        self.surroundings().is_ok_and(|scope| emendo_verdict::judge(command, own_dialect(), &scope) == Verdict::Free)
    }

    /// Lets exactly this line run unasked for the rest of the turn, in agent mode. A destructive one is still refused.
    pub fn allow_check(&self, command: &str) {
        self.checks.lock().push(command.to_owned());
    }

    pub async fn command(self: &Arc<Self>, job: &Job) -> Result<Clearance, Denied> {
        let read_only = || Clearance { confinement: Confinement::ReadOnly, writes: false, warned: false };
        let kinds: &[Kind] =
            if self.mode == Mode::Agent { &[Kind::Command] } else { &[Kind::Command, Kind::ReadOnlyCommand] };
        let Some((ask, is_granted)) = self.judge(job, kinds).await? else {
            let confinement = if read_only_sandbox().is_ok() { Confinement::ReadOnly } else { Confinement::None };
            return Ok(Clearance { confinement, ..read_only() });
        };
        let (action, detail) = job.shown();
        if self.mode != Mode::Agent {
            if read_only_sandbox().is_err() {
                return Err(Denied::Refused("this mode runs only commands that are known to be read-only.".into()));
            }
            if !is_granted {
                let title = format!("{action}, read-only and with no network?{}", because(&ask));
                self.ask(Need {
                    title,
                    detail: detail.into(),
                    kind: Kind::ReadOnlyCommand,
                    patterns: ask.patterns,
                    offers_saving: false,
                })
                .await?;
            }
            return Ok(read_only());
        }
        let is_check = matches!(job, Job::Command(line) if self.checks.lock().contains(line));
        if is_granted || is_check || self.allows_everything()? {
            return self.unconfined(false);
        }
        // Nothing could reach a server in that sandbox, which has a network of its own.
        if self.settings.level == Level::Auto
            && !matches!(job, Job::Process(_))
            && let Some(confinement) = self.auto_sandbox().await
        {
            return Ok(Clearance { confinement, writes: true, warned: false });
        }
        self.ask_to_run(format!("{action}?{}", because(&ask)), job, ask.patterns).await
    }

    /// For a command that the `auto` sandbox has stopped.
    pub async fn command_outside_sandbox(self: &Arc<Self>, job: &Job) -> Result<Clearance, Denied> {
        let patterns = self.judge(job, &[]).await?.map(|(ask, _)| ask.patterns).unwrap_or_default();
        self.ask_to_run(
            "The sandbox seems to have stopped this. Run all of it again, outside the sandbox? What it did before it stopped stays.".into(),
            job,
            patterns,
        )
        .await
    }

    /// What is typed into a shell or a REPL can do anything that a command can.
    pub async fn input(self: &Arc<Self>, id: &str, command: &str, text: &str) -> Result<(), Denied> {
        self.judge(&Job::Command(text.to_owned()), &[]).await?;
        let only_interrupts = text.chars().all(|key| matches!(key, '\u{3}' | '\u{4}'));
        if !only_interrupts && !self.grants.patterns(&[Kind::Input])?.iter().any(|granted| granted == id) {
            let (title, detail) = (format!("Type this into process {id}?"), format!("{id}: {command}\n\n{text}"));
            self.ask(Need { title, detail, kind: Kind::Input, patterns: vec![id.to_owned()], offers_saving: false })
                .await?;
        }
        Ok(())
    }

    async fn ask_to_run(&self, title: String, job: &Job, patterns: Vec<String>) -> Result<Clearance, Denied> {
        let (workspace, clearance) = (&self.workspace, self.unconfined(true)?);
        let warnings = self.cancel.run_until_cancelled(workspace.cover_warnings()).await.ok_or(Denied::Cancelled)?;
        let unsaved = workspace.unsaved_files();
        let blind = (!unsaved.is_empty())
            .then(|| format!("It will not see unsaved changes in {}.", workspace.names(&unsaved, NAMES_SHOWN)));
        let later =
            matches!(job, Job::Process(_)).then(|| "What it changes in the background cannot be undone.".into());
        let title = [title].into_iter().chain(later).chain(warnings).chain(blind).collect::<Vec<_>>().join(" ");
        let offers_saving = !unsaved.is_empty() && workspace.can_save();
        if self.ask(Need { title, detail: job.shown().1.into(), kind: Kind::Command, patterns, offers_saving }).await?
            == Answer::SaveAndAllow
        {
            for path in &unsaved {
                if !workspace.save(path, None).await {
                    return Err(Denied::Refused(format!("{} could not be saved.", workspace.name(path))));
                }
            }
        }
        Ok(clearance)
    }

    fn unconfined(&self, warned: bool) -> Result<Clearance, Denied> {
        if !self.settings.network
            && let Err(why) = read_only_sandbox()
        {
            return Err(Denied::Refused(format!(
                "the network is switched off, and no sandbox can keep a command from it. {why}"
            )));
        }
        Ok(Clearance {
            confinement: if self.settings.network { Confinement::None } else { Confinement::Offline },
            writes: true,
            warned,
        })
    }

    fn surroundings(&self) -> Result<Surroundings<'_>, Denied> {
        Ok(Surroundings {
            files: self.files(),
            granted: self.granted_paths(Access::Read)?,
            writable: self.granted_paths(Access::Write)?,
            folder: self.workspace.root(),
            home: std::env::home_dir(),
        })
    }

    /// `None` if it is free. Otherwise why not, and whether a pattern of one of `kinds` allows it.
    async fn judge(self: &Arc<Self>, job: &Job, kinds: &[Kind]) -> Result<Option<(Ask, bool)>, Denied> {
        let patterns = [self.grants.patterns(kinds)?, self.settings.commands.clone()].concat();
        let (permissions, job) = (self.clone(), job.clone());
        let judge = move || {
            let scope = permissions.surroundings()?;
            let exact = || {
                let pattern = job.as_pattern();
                Ok(Some((Ask { reasons: Vec::new(), patterns: vec![pattern.clone()] }, patterns.contains(&pattern))))
            };
            let (line, dialect) = match &job {
                Job::Command(line) | Job::Process(line) => (line, own_dialect()),
                Job::Script { interpreter, code } => {
                    match emendo_process::script_extension(interpreter).trim_start_matches('.') {
                        "sh" => (code, Dialect::Posix),
                        "ps1" => (code, Dialect::PowerShell),
                        _ => return exact(),
                    }
                }
            };
            match emendo_verdict::judge(line, dialect, &scope) {
                Verdict::Refuse(why) => Err(Denied::Refused(why)),
                _ if matches!(job, Job::Script { .. }) => exact(),
                Verdict::Free => Ok(None),
                Verdict::Ask(ask) => {
                    Ok(Some((ask, !patterns.is_empty() && emendo_verdict::allowed(line, dialect, &scope, &patterns))))
                }
            }
        };
        tokio::task::spawn_blocking(judge)
            .await
            .unwrap_or_else(|_| Err(Denied::Refused("Emendo failed to judge this command.".into())))
    }
}

/// Says nothing where the command is right there to read, and only runs a program.
fn because(ask: &Ask) -> String {
    let is_plain =
        |reason: &String| reason.starts_with("runs `") && reason.ends_with('`') && reason.matches('`').count() == 2;
    if ask.reasons.len() < 2 && ask.reasons.iter().all(is_plain) {
        return String::new();
    }
    format!(" It {}.", ask.reasons.join(", and "))
}
