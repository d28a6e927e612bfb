//! What git says about a repository, and whether its own settings would make git run something.

use std::env;
use std::path::{Path, PathBuf};

use emendo_locale::tr;

use crate::among;
use crate::files::{Place, lexical, resolved};
use crate::inquiry::{Check, Doubt, quoted};
use crate::wildcard::Wildcard;

/// What one question to git costs.
const STEPS: usize = 250;
/// Settings that run a program or fetch.
const RUNNING: &str = "core.fsmonitor core.pager pager.* diff.external diff.*.command diff.*.textconv filter.* gpg.*program \
                       hook.* core.alternaterefscommand extensions.partialclone remote.*.promisor";
/// Settings that name a file to read.
const READING: &str = "blame.ignorerevsfile mailmap.file";
const HARMLESS_VALUES: [&str; 9] = [
    "",
    "true",
    "false",
    "cat",
    "less",
    "git-lfs clean -- %f",
    "git-lfs smudge -- %f",
    "git-lfs filter-process",
    "git-lfs filter-process --skip",
];

pub struct Repository<'a> {
    pub place: Place<'a>,
    /// The top of the work tree, if there is one.
    top: Option<PathBuf>,
    /// Some setting makes a diff or a search go into submodules.
    pub enters_submodules: bool,
}

impl<'a> Repository<'a> {
    /// Fails if git, run at `place`, could start a program that the repository chose.
    pub fn open(place: Place<'a>) -> Check<Self> {
        if ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"]
            .iter()
            .any(|name| env::var_os(name).is_some())
        {
            return Err(Doubt::Exposes(tr!(
                "runs `git` on a repository that the environment names",
                "会对环境变量指定的仓库运行 `git`"
            )));
        }
        let mut repository = Self { place, top: None, enters_submodules: false };
        let mut hooks = Vec::new();
        if let Ok(paths) = repository.ask(&["rev-parse", "--show-toplevel", "--git-common-dir"]) {
            let [top, common] = paths.lines().collect::<Vec<_>>()[..] else { return Err(unanswered()) };
            repository.top = Some(top.into());
            hooks.push(place.folder.join(common).join("hooks"));
        }
        let top = repository.top.clone().unwrap_or_else(|| place.folder.into());
        let running: Vec<_> = RUNNING.split_whitespace().map(Wildcard::of).collect();
        let settings = repository.ask(&["config", "--list", "--show-scope", "-z"])?;
        let mut fields = settings.split_terminator('\0');
        while let (Some(level), Some(setting)) = (fields.next(), fields.next()) {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            repository.enters_submodules |= (key, value) == ("diff.submodule", "diff") || key == "submodule.recurse";
            if key == "core.hookspath" {
                hooks.push(top.join(value));
            }
            if !among(level, "local worktree") {
                continue;
            }
            // For most keys `true` turns on git's own feature, or names a program that does nothing.
            let is_harmless =
                HARMLESS_VALUES.contains(&value) && !key.contains("promisor") && !key.contains("partialclone");
            if !is_harmless && running.iter().any(|running| running.matches(key)) {
                return Err(Doubt::Exposes(tr!(
                    "runs `git` where the repository sets {}",
                    "会在设置了 {} 的仓库中运行 `git`",
                    quoted(key)
                )));
            }
            if among(key, READING) {
                place.read_path(&if value.starts_with(['~', '%']) {
                    value.into()
                } else {
                    lexical(&top.join(value))
                })?;
            }
        }
        // Even a diff refreshes the index.
        if hooks.iter().any(|folder| folder.join("post-index-change").exists()) {
            return Err(Doubt::Exposes(tr!(
                "runs `git` where the repository has a `post-index-change` hook",
                "会在带有 `post-index-change` 钩子的仓库中运行 `git`"
            )));
        }
        Ok(repository)
    }

    /// Looking at the work tree runs git in each submodule, under that one's settings.
    pub fn check_submodules(&self) -> Check {
        let Some(top) = &self.top else { return Ok(()) };
        let index = self.ask(&["ls-files", "--stage", "--full-name", "-z", ":/"])?;
        let links = index.split('\0').filter(|entry| entry.starts_with("160000"));
        for folder in links.filter_map(|entry| Some(top.join(entry.split_once('\t')?.1))) {
            if folder.join(".git").exists() {
                let inner = Repository::open(Place { folder: &folder, ..self.place })?;
                if inner.top != self.top {
                    inner.check_submodules()?;
                }
            }
        }
        Ok(())
    }

    pub fn top(&self) -> Check<&Path> {
        self.top
            .as_deref()
            .ok_or_else(|| Doubt::Exposes(tr!("runs `git` outside a work tree", "会在工作树之外运行 `git`")))
    }

    /// Checks a path as git prints it, from the top of the work tree.
    pub fn read(&self, path: &str) -> Check {
        self.place.read_path(&lexical(&self.top()?.join(path)))
    }

    pub fn ask(&self, arguments: &[&str]) -> Check<String> {
        self.place.budget.spend(STEPS)?;
        let output = emendo_process::git(self.place.folder, arguments).ok_or_else(unanswered)?;
        Ok(String::from_utf8_lossy(&output).into())
    }
}

/// What `git rev-parse --show-toplevel` prints at `place`, if that is certain.
pub fn top_folder(place: Place) -> Option<String> {
    let top = Repository::open(place).ok()?.top?;
    let holds_folder = resolved(place.folder).starts_with(&top);
    top.to_str().filter(|_| holds_folder).map(Into::into)
}

pub fn unanswered() -> Doubt {
    Doubt::Exposes(tr!("runs `git` in a way that could not be checked", "会以无法检查的方式运行 `git`"))
}
