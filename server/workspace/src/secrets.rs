//! Which files are secret: the kinds that hold keys and passwords, and what `.emendoignore` lists.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_locale::Phrase;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;

const SECRET_FOLDERS: [&str; 6] = [".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker"];
const NAMES: &str = ".env .envrc .netrc _netrc .npmrc .pypirc .pgpass .git-credentials .htpasswd .dev.vars \
    credentials.json credentials.toml secrets.json secrets.toml secrets.yaml secrets.yml id_rsa id_dsa id_ecdsa id_ed25519";
const ENDINGS: &str = ".env .pem .key .p12 .pfx .jks .keystore .ppk .kdbx .tfstate .tfvars";
const TEMPLATE_ENDINGS: &str = ".example .sample .template .dist";
const LIST: &str = ".emendoignore";
const MAX_LIST_BYTES: u64 = 256 << 10;

/// Stands for a secret file's text in an event.
pub fn withheld() -> &'static str {
    Phrase("(may hold secrets)\n", "（可能含有机密）\n").get()
}

/// Reads each folder's list once, so make a new one to see changes.
#[derive(Default)]
pub struct Secrets {
    lists: Mutex<HashMap<PathBuf, Option<Arc<Gitignore>>>>,
    /// The folders whose list cannot be used.
    faulty: Mutex<Vec<PathBuf>>,
}

/// A path's names as Windows and macOS compare them: in any case, and without trailing dots, spaces or a stream name.
pub fn plain_names(path: &Path) -> impl DoubleEndedIterator<Item = String> {
    path.iter().map(|name| {
        let name = name.to_string_lossy();
        name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']).to_lowercase()
    })
}

fn is_of_a_secret_kind(path: &Path) -> bool {
    let names: Vec<String> = plain_names(path).collect();
    let Some(name) = names.last() else { return false };
    let ends_in = |endings: &str| endings.split(' ').any(|ending| name.ends_with(ending));
    // `.env` is also a common name for a Python environment.
    let has_secret_name = NAMES.split(' ').any(|known| known == name) || ends_in(ENDINGS) || name == "credentials";
    (has_secret_name && !path.is_dir())
        || (name.starts_with(".env.") && !ends_in(TEMPLATE_ENDINGS))
        || names.iter().any(|folder| SECRET_FOLDERS.contains(&folder.as_str()))
        || names.iter().skip_while(|folder| *folder != ".git").any(|inner| match inner.as_str() {
            // They hold every secret that was ever committed.
            "objects" => true,
            "config" => crate::read_text(path).is_some_and(|text| has_git_credentials(&text)),
            _ => false,
        })
}

fn has_git_credentials(config: &str) -> bool {
    let config = config.to_lowercase();
    let has_user = |url: &str| url.split(['/', '\n']).next().is_some_and(|authority| authority.contains('@'));
    ["http://", "https://"].iter().any(|scheme| config.split(scheme).skip(1).any(has_user))
        || ["extraheader", "pass", "token", "secret"].iter().any(|word| config.contains(word))
}

impl crate::Workspace {
    /// Why a search finds nothing in a whole folder of the workspace, if a faulty list is the cause.
    pub fn secrets_fault(&self) -> Option<String> {
        self.roots().iter().find_map(|root| Secrets::default().fault_above(root))
    }
}

impl Secrets {
    /// Every list above a file counts, so a new one further down can clear nothing.
    pub fn include(&self, path: &Path) -> bool {
        let lists = |folder| {
            self.list_in(folder).is_some_and(|list| list.matched_path_or_any_parents(path, path.is_dir()).is_ignore())
        };
        is_of_a_secret_kind(path) || path.ancestors().skip(1).any(lists)
    }

    /// Why a file or all of a folder is secret, if a faulty list is the cause.
    pub fn fault_above(&self, path: &Path) -> Option<String> {
        path.ancestors().for_each(|folder| drop(self.list_in(folder)));
        let list = self.faulty.lock().iter().find(|folder| path.starts_with(folder))?.join(LIST);
        let (list, most) = (list.display(), MAX_LIST_BYTES >> 10);
        Some(emendo_locale::tr!(
            "{list} cannot be used, so all in its folder counts as secret. Make it a text file of at most {most} KiB, with fewer patterns.",
            "{list} 无法使用，因此其所在文件夹的全部内容都视为机密。请把它改为不超过 {most} KiB 的文本文件，并减少模式数量。"
        ))
    }

    fn list_in(&self, folder: &Path) -> Option<Arc<Gitignore>> {
        if let Some(known) = self.lists.lock().get(folder) {
            return known.clone();
        }
        let file = folder.join(LIST);
        let list = file.metadata().ok().filter(|metadata| metadata.is_file()).and_then(|metadata| {
            let text = (metadata.len() <= MAX_LIST_BYTES).then(|| crate::read_text(&file)).flatten();
            // A list that cannot be used may name anything.
            text.and_then(|text| compile(folder, &text)).or_else(|| {
                self.faulty.lock().push(folder.to_owned());
                compile(folder, &format!("*\n!/{LIST}"))
            })
        });
        self.lists.lock().insert(folder.to_owned(), list.clone());
        list
    }
}

fn compile(folder: &Path, list: &str) -> Option<Arc<Gitignore>> {
    let mut builder = GitignoreBuilder::new(folder);
    builder.case_insensitive(true).ok()?;
    for line in list.split(['\r', '\n']) {
        // A line that is no valid pattern is taken as a plain name, so that a slip exposes nothing.
        if builder.add_line(None, line).is_err() {
            let _ = builder.add_line(None, &line.chars().flat_map(|c| ['\\', c]).collect::<String>());
        }
        // Windows users write `private\keys`.
        if line.contains('\\') && !line.starts_with(['\\', '!']) {
            let _ = builder.add_line(None, &line.replace('\\', "/"));
        }
    }
    builder.build().ok().map(Arc::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_in_any_spelling_and_templates_are_not_secret() {
        for name in [".env", "app/.ENV.local", "prod.env", "tls/server.KEY", ".ssh/config", ".env. ", ".git/objects/a"]
        {
            assert!(is_of_a_secret_kind(Path::new(name)), "{name}");
        }
        for name in [".env.example", "src/env.rs", "keys.py", "id_rsa.pub", "config", "objects/a.py"] {
            assert!(!is_of_a_secret_kind(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn gits_settings_are_secret_only_with_credentials() {
        assert!(
            has_git_credentials("url = https://li:t0k@example.org/a.git") && has_git_credentials("extraHeader = x")
        );
        assert!(!has_git_credentials(
            "url = https://example.org/@li/a.git\nurl = git@example.org:a\nemail = li@example.org"
        ));
    }

    #[test]
    fn a_list_that_cannot_be_used_makes_its_whole_folder_secret() {
        let folder = tempfile::tempdir().unwrap();
        let is_secret = |list: &[u8], name: &str| {
            std::fs::write(folder.path().join(LIST), list).unwrap();
            Secrets::default().include(&folder.path().join(name))
        };
        let long = vec![b'#'; MAX_LIST_BYTES as usize + 1];
        assert!(!is_secret(&long[1..], "app/a.py") && !is_secret(b"", "app/a.py") && !is_secret(&long, LIST));
        assert!(is_secret(&long, "app/a.py") && is_secret(b"\x89PNG\0\0\0\r\0", "app/a.py"));
    }

    #[test]
    fn a_list_is_read_as_people_save_it_and_cannot_clear_a_known_secret() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        std::fs::create_dir(root.join("app")).unwrap();
        std::fs::write(
            root.join(LIST),
            "\u{feff}客户/\r\n*.CSV\r\n!open.csv\r\n!.env\r\nprivate\\notes.txt\r\n{odd\r\n",
        )
        .unwrap();
        std::fs::write(root.join("app").join(LIST), "/local.py\r!*.csv\r").unwrap();
        let secrets = Secrets::default();
        for name in ["客户/a/b.txt", "app/data.csv", ".env", "private/notes.txt", "app/local.py", "{odd"] {
            assert!(secrets.include(&root.join(name)), "{name}");
        }
        for name in ["open.csv", "local.py", "app/main.py"] {
            assert!(!secrets.include(&root.join(name)), "{name}");
        }
    }
}
