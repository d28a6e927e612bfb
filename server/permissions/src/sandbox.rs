//! What the `auto` sandbox lets a command write, and what it protects or hides.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_process::{Confinement, workspace_sandbox};
use emendo_workspace::real_path;

use crate::Permissions;
use crate::files::{makes_something_run, running_paths};
use crate::folders::{entries, home};

/// The search for files to hide from the `auto` sandbox stops here, and the command is asked about instead.
const MAX_SEARCHED: usize = 100_000;
const UNSEARCHED: [&str; 5] = [".git", "node_modules", "target", ".venv", "__pycache__"];

impl Permissions {
    /// `None` if there is no such sandbox, or what it must keep from a command cannot be listed.
    pub(crate) async fn auto_sandbox(self: &Arc<Self>) -> Option<Confinement> {
        let permissions = self.clone();
        let list = move || {
            workspace_sandbox().ok()?;
            let files = permissions.files();
            let writable: Vec<PathBuf> = files.roots().iter().filter(|root| root.is_dir()).cloned().collect();
            let mut protected: Vec<PathBuf> = writable.iter().flat_map(|root| running_paths(root)).collect();
            protected.extend(files.own().iter().cloned());
            let home = home();
            let elsewhere = home.iter().chain(files.own()).flat_map(|folder| entries(folder));
            let own_session = permissions.session_folder();
            let mut hidden: Vec<PathBuf> =
                elsewhere.chain(writable.iter().map(|root| root.join(".git/config"))).collect();
            hidden.retain(|path| {
                path.exists()
                    && files.is_secret(path)
                    && !own_session.starts_with(path)
                    && !writable.iter().any(|root| root.starts_with(path))
            });
            hidden.iter_mut().for_each(|path| *path = real_path(path));
            for root in &writable {
                let is_searched = |entry: &ignore::DirEntry| {
                    entry.depth() == 1
                        || !entry
                            .path()
                            .parent()
                            .is_some_and(|parent| UNSEARCHED.iter().any(|name| parent.ends_with(name)))
                };
                let walk = ignore::WalkBuilder::new(root).standard_filters(false).filter_entry(is_searched).build();
                for (count, entry) in walk.flatten().skip(1).filter(|entry| !entry.path_is_symlink()).enumerate() {
                    (count < MAX_SEARCHED).then_some(())?;
                    let path = entry.path();
                    if hidden.iter().chain(files.own()).any(|outer| path.starts_with(outer)) {
                        continue;
                    } else if files.is_secret(path) {
                        hidden.push(path.to_owned());
                    } else if makes_something_run(Path::new(entry.file_name()))
                        && !protected.iter().any(|known| known == path)
                    {
                        protected.push(path.to_owned());
                    }
                }
            }
            Some(Confinement::Workspace { writable, protected, hidden })
        };
        tokio::task::spawn_blocking(list).await.ok().flatten()
    }
}
