//! Skills, and prompt commands, which are skills of one file that only the user starts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use emendo_locale::tr;
use walkdir::WalkDir;

use crate::places::relative;
use crate::{Allowed, Document, Entry, File, Kind, Places, Result, Rule, Source, When, allowed, shipped};

const DESCRIPTION_CHARACTERS: usize = 1024;
const FILES_LISTED: usize = 40;
/// These would change who does the work or with which rights, so the user is told that they do not.
const IGNORED: [&str; 5] = ["model", "context", "agent", "hooks", "paths"];

#[derive(Default)]
pub struct Skill {
    pub description: String,
    /// What to type after its name.
    pub hint: String,
    pub text: String,
    pub for_model: bool,
    pub for_user: bool,
    /// For the user.
    pub remarks: Vec<String>,
    pub(crate) allowed: Vec<Allowed>,
    /// The names of its arguments, in order.
    pub(crate) arguments: Vec<String>,
}

impl Places {
    /// Skills and commands, by name. The project's replace the user's, which replace plugins' and Emendo's.
    pub fn skills(&self) -> Vec<Entry<Skill>> {
        let mut files: Vec<_> = shipped::files().chain(self.skill_files()).collect();
        files.retain(|(.., file)| !self.withholds(file));
        files.sort_by_key(|(.., file)| match file.source {
            Source::Shipped => 0,
            Source::Plugin(_) => 1,
            Source::User => 2,
            Source::Project(_) => 3,
        });
        let by_name: BTreeMap<String, (Kind, File)> = files
            .into_iter()
            .map(|(kind, name, file)| (name.replace(|c: char| c.is_whitespace() || c == '`', "-"), (kind, file)))
            .collect();
        let read = |(name, (kind, file)): (String, (Kind, File))| {
            let text = match file.source {
                Source::Shipped => Ok(shipped::text(&file.relative).into()),
                _ => self.text(&file.path, &file.source),
            };
            let skill = text.and_then(|text| Skill::parse(kind, &text));
            self.entry(kind, name, file, skill)
        };
        by_name.into_iter().map(read).collect()
    }

    pub(crate) fn withheld_skills(&self) -> Vec<PathBuf> {
        if self.trust == Some(true) {
            return Vec::new();
        }
        self.skill_files().filter(|(.., file)| self.withholds(file)).map(|(.., file)| file.path).collect()
    }

    fn skill_files(&self) -> impl Iterator<Item = (Kind, String, File)> {
        let commands = self.all_files(Kind::Command.folder(), &[".cursor", ".claude"]).into_iter();
        let skills = self.all_files(Kind::Skill.folder(), &[".cursor", ".claude", ".agents"]).into_iter();
        let commands =
            commands.filter_map(|file| Some((Kind::Command, file.stem(&["md", "txt"])?.replace('/', ":"), file)));
        commands.chain(skills.filter_map(|file| {
            let name = file.stem(&["md"])?.strip_suffix("/skill")?.rsplit('/').next()?.to_owned();
            Some((Kind::Skill, name, file))
        }))
    }
}

impl Skill {
    pub(crate) fn parse(kind: Kind, text: &str) -> Result<Skill> {
        let document = Document::parse(text)?;
        let mut description = [document.text("description"), document.text("when_to_use")].join(" ").trim().to_owned();
        if document.body.is_empty() {
            return Err(tr!("it has no instructions", "它没有正文"));
        } else if description.is_empty() && kind == Kind::Skill {
            return Err(tr!(
                "its front matter needs a description, which says when to use it",
                "其头部需要 description，用来说明何时使用它"
            ));
        } else if description.is_empty() {
            description = document.body.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']).into();
        }
        let ignored: Vec<&str> = IGNORED.into_iter().filter(|field| document.get(field).is_some()).collect();
        let remark =
            (!ignored.is_empty()).then(|| tr!("Emendo ignores its {}.", "Emendo 会忽略它的 {}。", ignored.join(", ")));
        let listed = document.list("allowed-tools").join(" ");
        let (allowed, unused) = allowed::read(&listed);
        let unused = (!unused.is_empty()).then(|| {
            tr!(
                "Of its allowed-tools, these are asked about as usual: {}",
                "它的 allowed-tools 中，这些仍照常询问：{}",
                unused.join(", ")
            )
        });
        Ok(Skill {
            allowed,
            description: description.chars().take(DESCRIPTION_CHARACTERS).collect(),
            hint: document.text("argument-hint"),
            for_model: !document.flag("disable-model-invocation")?.unwrap_or(kind == Kind::Command),
            for_user: document.flag("user-invocable")?.unwrap_or(true),
            remarks: remark.into_iter().chain(unused).collect(),
            arguments: document.list("arguments").join(" ").split_whitespace().map(String::from).collect(),
            text: document.body,
        })
    }
}

impl Entry<Skill> {
    /// The other files in its folder.
    pub fn resources(&self) -> Vec<String> {
        let Some(folder) = self.folder() else { return Vec::new() };
        if self.source == Source::Shipped {
            return shipped::resources(&self.name).map(|(name, _)| name.into()).collect();
        }
        let walk =
            WalkDir::new(folder).min_depth(1).max_depth(3).sort_by_file_name().into_iter().filter_entry(|entry| {
                let name = entry.file_name().to_string_lossy();
                !name.starts_with('.') && name != "node_modules" && name != "__pycache__"
            });
        let files = walk.flatten().filter(|entry| !entry.file_type().is_dir() && entry.path() != self.path);
        files.take(FILES_LISTED).map(|entry| relative(entry.path(), folder)).collect()
    }

    /// Only a skill has one.
    pub fn folder(&self) -> Option<&Path> {
        self.path.parent().filter(|_| self.kind == Kind::Skill)
    }
}

impl Entry<Rule> {
    /// Whether the model may choose it, as it does a skill.
    pub fn is_offered(&self) -> bool {
        self.usable().is_some_and(|rule| matches!(rule.when, When::Asked) && !rule.description.is_empty())
    }
}
