//! What needs the user's approval. Every tool comes here for its paths.

use std::path::{Path, PathBuf};

use crate::{Answer, Context, Question, ToolError, fail};

const SECRET_FOLDERS: &[&str] = &[".ssh", ".aws", ".gnupg", ".kube"];
const SECRET_NAMES: &[&str] = &[
    ".env",
    ".envrc",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".git-credentials",
    ".htpasswd",
    "credentials",
    "credentials.json",
    "credentials.toml",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
];
const SECRET_ENDINGS: &[&str] = &[".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".tfstate"];
const TEMPLATE_ENDINGS: &[&str] = &[".example", ".sample", ".template", ".dist"];
/// Git, an editor or an assistant runs what these say without being asked to.
const RUNNING_NAMES: &[&str] = &[
    ".git",
    ".githooks",
    ".husky",
    ".emendo",
    ".mcp.json",
    ".vscode",
    ".idea",
    ".zed",
    ".helix",
    ".devcontainer",
    ".claude",
    ".cursor",
    ".envrc",
    ".nvim.lua",
    ".nvimrc",
    ".exrc",
    ".lazy.lua",
    ".dir-locals.el",
    ".pre-commit-config.yaml",
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// As Windows and macOS compare them: in any case, and without trailing dots, spaces or a stream name.
fn names(path: &Path) -> impl DoubleEndedIterator<Item = String> {
    path.iter().map(|name| {
        let name = name.to_string_lossy();
        name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']).to_lowercase()
    })
}

/// Whether a file is of a kind that holds keys or passwords.
pub fn is_secret(path: &Path) -> bool {
    let name = names(path).next_back().unwrap_or_default();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    SECRET_NAMES.contains(&name.as_str())
        || ends_in(SECRET_ENDINGS)
        || (name.starts_with(".env.") && !ends_in(TEMPLATE_ENDINGS))
        || names(path).any(|folder| SECRET_FOLDERS.contains(&folder.as_str()))
        // A remote's URL can hold a token.
        || (name == "config" && names(path).any(|folder| folder == ".git"))
}

fn makes_something_run(path: &Path) -> bool {
    names(path).any(|name| RUNNING_NAMES.contains(&name.as_str()) || name.ends_with(".code-workspace"))
}

impl Context {
    /// Why the user must be asked, if they must.
    pub(crate) fn concern(&self, path: &Path, access: Access) -> Option<&'static str> {
        match self.workspace.inside(path) {
            None => Some("is outside the workspace"),
            Some(_) if is_secret(path) => Some("may hold secrets"),
            Some(inside) if access == Access::Write && makes_something_run(inside) => Some("can make programs run"),
            Some(_) => None,
        }
    }

    /// The file that the model means by `name`, once any approval has been given.
    pub(crate) async fn path(&self, name: &str, access: Access) -> Result<PathBuf, ToolError> {
        self.admit(self.workspace.resolve(name), name, access).await
    }

    pub(crate) async fn admit(&self, path: PathBuf, name: &str, access: Access) -> Result<PathBuf, ToolError> {
        if name.trim().is_empty() || name.contains(char::is_control) {
            return fail(format!("{name:?} is not a path."));
        }
        // A link called `.env` is as secret as what it points to.
        let concern = self.concern(&path, access).or_else(|| {
            self.concern(&self.workspace.resolve_entry(name), access).filter(|_| !Path::new(name).is_absolute())
        });
        if let Some(concern) = concern {
            let verb = if access == Access::Read { "Read" } else { "Change" };
            let title = format!("{verb} a file that {concern}?");
            self.approve(Question { title, detail: self.workspace.name(&path), offers_saving: false }).await?;
        }
        Ok(path)
    }

    pub(crate) async fn approve(&self, question: Question) -> Result<Answer, ToolError> {
        let title = question.title.clone();
        match self.unless_cancelled(self.user.ask(question)).await? {
            Answer::Decline => fail("The user declined this. Do not try to get round that."),
            Answer::Unattended => {
                fail(format!("Declined: nobody is here to answer \"{title}\" Go on without it, and tell the user."))
            }
            answer => Ok(answer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_in_any_spelling_and_templates_are_not_secret() {
        for name in [".env", "app/.ENV.local", "prod.env", "tls/server.KEY", ".ssh/config", ".env. ", ".git/config"] {
            assert!(is_secret(Path::new(name)), "{name}");
        }
        for name in [".env.example", "src/env.rs", "keys.py", "id_rsa.pub", "config"] {
            assert!(!is_secret(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn files_that_run_are_known_in_nested_projects_too() {
        assert!(
            ["lib/.Git/hooks/pre-push", ".vscode/tasks.json"].iter().all(|name| makes_something_run(Path::new(name)))
        );
        assert!(![".gitignore", "src/git/mod.rs"].iter().any(|name| makes_something_run(Path::new(name))));
    }
}
