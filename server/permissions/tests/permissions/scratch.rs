//! A scratch workspace, with a user who answers from a list.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use emendo_config::Config;
use emendo_permissions::{Access, Answer, Denied, Party, Permissions, Question, User};
use emendo_protocol::Mode;
use emendo_store::Store;
use emendo_workspace::{Workspace, real_path};
use parking_lot::Mutex;
use tempfile::TempDir;

#[derive(Default)]
pub struct Scripted {
    answers: Mutex<VecDeque<Answer>>,
    pub asked: Mutex<Vec<Question>>,
    is_reading: tokio::sync::Mutex<()>,
}

#[async_trait::async_trait]
impl User for Scripted {
    async fn ask(&self, question: Question) -> Answer {
        let _reading = self.is_reading.try_lock().expect("one question at a time");
        self.asked.lock().push(question);
        tokio::task::yield_now().await;
        self.answers.lock().pop_front().expect("no more questions")
    }

    fn tell(&self, _: String) {}

    fn show_status(&self, _: String) {}

    fn show_output(&self, _: &str, _: &str) {}

    fn approves_all(&self) -> bool {
        false
    }

    fn can_review(&self) -> bool {
        false
    }
}

pub struct Scratch {
    _folder: TempDir,
    root: PathBuf,
    pub user: Arc<Scripted>,
    pub permissions: Arc<Permissions>,
}

impl Scratch {
    pub fn new(mode: Mode, answers: &[Answer]) -> Self {
        let folder = TempDir::new().unwrap();
        let [root, home] = ["project", "emendo"].map(|name| real_path(folder.path()).join(name));
        std::fs::create_dir(&root).unwrap();
        let config = Config::load_in([("EMENDO_HOME", &home)].into_iter().collect()).unwrap();
        let store = Arc::new(Store::open(&config.paths.data_dir).unwrap());
        let cache = config.paths.cache_dir.clone();
        let workspace = Workspace::new(std::slice::from_ref(&root), store.clone(), cache, Box::new(|_, _| {}));
        let user = Arc::new(Scripted { answers: Mutex::new(answers.to_vec().into()), ..Scripted::default() });
        let party = Party { session: "s".into(), mode, user: user.clone(), cancel: Default::default() };
        Self { _folder: folder, root, user, permissions: Permissions::new(workspace, store, &config, party) }
    }

    pub async fn file(&self, name: &str, access: Access) -> Result<(), Denied> {
        let path = real_path(&self.root.join(name));
        self.permissions.file(&path, &path, access, String::new).await
    }

    pub fn questions(&self) -> usize {
        self.user.asked.lock().len()
    }
}
