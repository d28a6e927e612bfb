//! Search by meaning, with the model that `[index] embedding_model` names. Without that setting nothing is sent.

mod vectors;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emendo_config::Config;
use emendo_embedding::Embedder;
use emendo_locale::{os_error, tr};
use foldhash::{HashMap, HashSet};

use self::vectors::Vectors;
pub use self::vectors::rounded;
use crate::chunks::content_hash;
use crate::refresh::in_thread;
use crate::search::Leaning;
use crate::segment::ChunkRow;
use crate::source::Text;
use crate::{Error, FileId, Hit, Index, Query, Result, Role, View};

/// In this order, as far as the limit allows.
const EMBEDDED: [Role; 5] = [Role::Source, Role::Document, Role::Other, Role::Example, Role::Test];
const MOST_CHUNKS: usize = 50_000;
const FEWEST_TERMS: u32 = 4;
const TEXT_BYTES: usize = 1500;
const BATCH: usize = 32;
/// So many of the nearest chunks count.
const NEAREST: usize = 50;
/// How long a search waits for missing vectors, and for its query's.
const PATIENCE_FOR_VECTORS: Duration = Duration::from_secs(3);
const PATIENCE_FOR_QUERY: Duration = Duration::from_secs(8);
/// After a fault, the model is left alone for so long.
const REST: Duration = Duration::from_secs(30);

pub struct Found {
    pub hits: Vec<Hit>,
    /// For the user: what the search could not cover, and why.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Meaning {
    /// Held while vectors are made.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// When and how a model last failed, under which settings.
    fault: parking_lot::Mutex<Option<(Instant, u64, Error)>>,
}

fn said(error: impl ToString) -> Error {
    Error(error.to_string())
}

impl Index {
    /// Searches the fresh index. With an embedding model, meaning is blended in as far as it can be.
    pub async fn search(self: &Arc<Self>, config: &Config, query: Query<'_>) -> Result<Found> {
        let view = self.fresh().await?;
        let mut notes = view.gaps().to_vec();
        notes.extend(self.workspace.secrets_fault());
        if let Some(unread) = self.unread_documents() {
            notes.push(tr!("{unread} `emendo index` reads them all.", "{unread}`emendo index` 会读完全部文档。"));
        }
        let (near, covered) = match self.near(config, &view, query.text).await {
            Ok(near) => near,
            Err(why) => {
                notes.push(tr!("Searched by words alone. {why}", "仅按词语搜索。{why}"));
                (Vec::new(), 100)
            }
        };
        if covered < 100 {
            notes.push(tr!(
                "Search by meaning covers {covered}% of the workspace so far.",
                "语义搜索目前覆盖了工作区的 {covered}%。"
            ));
        }
        let (text, limit, focus) = (query.text.to_owned(), query.limit, query.focus.to_vec());
        let search =
            move || view.search_leaning(Query { text: &text, limit, focus: &focus }, &Leaning { near, roles: &[] });
        Ok(Found { hits: in_thread(|| Ok(search())).await?, notes })
    }

    /// The chunks that are nearest to `text`, and the percentage of all that have a vector.
    async fn near(
        self: &Arc<Self>,
        config: &Config,
        view: &View,
        text: &str,
    ) -> Result<(Vec<(usize, u32, f32)>, usize)> {
        let Some(embedder) = Embedder::open(config).await.map_err(said)? else { return Ok((Vec::new(), 100)) };
        self.is_rested(config)?;
        let (texts, model) = ([text.to_owned()], embedder.name().to_owned());
        if !embedder.is_ready() {
            drop(self.embed_apart(config.clone(), view.clone()));
            return Err(Error(tr!(
                "{model} has not been downloaded yet. `emendo index` waits for it.",
                "{model} 尚未下载完成。可运行 `emendo index` 等待下载。"
            )));
        }
        let asked = match tokio::time::timeout(PATIENCE_FOR_QUERY, embedder.embed(&texts)).await {
            Ok(answer) => answer.map_err(said),
            Err(_) => Err(Error(tr!("The embedding model {model} does not answer.", "嵌入模型 {model} 没有响应。"))),
        };
        let asked = asked.inspect_err(|fault| self.note_fault(config, fault))?.concat();
        let _ = tokio::time::timeout(PATIENCE_FOR_VECTORS, self.embed_apart(config.clone(), view.clone())).await;
        let view = view.clone();
        in_thread(move || Ok(view.nearest(&model, &asked))).await
    }

    fn is_rested(&self, config: &Config) -> Result<()> {
        match &*self.meaning.fault.lock() {
            Some((at, revision, fault)) if at.elapsed() < REST && *revision == config.revision => Err(fault.clone()),
            _ => Ok(()),
        }
    }

    fn note_fault(&self, config: &Config, fault: &Error) {
        *self.meaning.fault.lock() = Some((Instant::now(), config.revision, fault.clone()));
    }

    /// After a refresh in the background, on its thread.
    pub(crate) fn embed_soon(self: &Arc<Self>, view: View, runtime: &tokio::runtime::Handle) {
        if let Some(config) = Config::load().ok().filter(|config| config.index.embedding_model.is_some()) {
            let _entered = runtime.enter();
            drop(self.embed_apart(config, view));
        }
    }

    /// It goes on when nobody waits for it any more.
    fn embed_apart(self: &Arc<Self>, config: Config, view: View) -> tokio::task::JoinHandle<()> {
        let index = self.clone();
        tokio::spawn(async move {
            if let (Ok(_turn), Ok(())) = (index.meaning.turn.clone().try_lock_owned(), index.is_rested(&config)) {
                let _ = index.embed(&config, &view).await.inspect_err(|fault| index.note_fault(&config, fault));
            }
        })
    }

    /// Makes the vectors that are missing, unless another process is at it. Returns how many, if a model is set.
    pub async fn embed(&self, config: &Config, view: &View) -> Result<Option<usize>> {
        let Some(embedder) = Embedder::open(config).await.map_err(said)? else { return Ok(None) };
        self.download(&embedder, config).await?;
        let mut made = 0;
        for shelf in 0..view.0.shelves.len() {
            made += self.embed_shelf(&embedder, config, view, shelf).await?;
        }
        Ok(Some(made))
    }

    /// Fetches a model that runs in this process, unless it is there, and shows how far that has come.
    pub async fn download(&self, embedder: &Embedder, config: &Config) -> Result<()> {
        if embedder.is_ready() {
            return Ok(());
        }
        self.is_rested(config)?;
        let name = embedder.name();
        let mut progress =
            |percent: u8| (self.listener)(tr!("Downloading {name}", "正在下载 {name}"), Some(percent.min(99)));
        let outcome = embedder.download(config, &mut progress).await.map_err(said);
        let done = |(): &()| tr!("Downloaded {name}", "已下载 {name}");
        (self.listener)(outcome.as_ref().map_or_else(Error::to_string, done), Some(100));
        outcome.inspect_err(|fault| self.note_fault(config, fault))
    }

    async fn embed_shelf(&self, embedder: &Embedder, config: &Config, view: &View, shelf: usize) -> Result<usize> {
        let unwritable = |error| {
            let (folder, why) = (view.0.shelves[shelf].folder.display(), os_error(&error));
            Error(tr!("Cannot write vectors in {folder}: {why}", "无法在 {folder} 写入向量：{why}"))
        };
        let (vectors, own) = (Vectors::new(&view.0.shelves[shelf].folder, embedder.name()), view.clone());
        let opened = in_thread(move || {
            let chunks: Vec<_> = own.embedded().filter(|(file, ..)| own.shelf(*file) == shelf).collect();
            Ok((vectors.appender(&chunks.iter().map(|(.., chunk)| chunk.hash()).collect()), chunks))
        });
        let (appender, mut missing) = opened.await?;
        let Some(mut appender) = appender.map_err(unwritable)? else { return Ok(0) };
        missing.retain(|(.., chunk)| appender.known.insert(chunk.hash()));
        let (keys, is_long, mut made, mut shown) = (config.key_values(), missing.len() > 4 * BATCH, 0, None);
        let making = async {
            for (number, batch) in missing.chunks(BATCH).enumerate() {
                let percent = (100 * number * BATCH / missing.len()) as u8;
                if is_long && shown.replace(percent) != Some(percent) {
                    (self.listener)(tr!("Indexing by meaning", "正在建立语义索引"), Some(percent));
                }
                let by_file = batch.chunk_by(|a, b| a.0 == b.0).flat_map(|chunks| view.texts(chunks));
                let holds_key = |text: &str| keys.iter().any(|key| key.len() >= 16 && text.contains(key));
                let (hashes, texts): (Vec<u64>, Vec<String>) = by_file.filter(|(_, text)| !holds_key(text)).unzip();
                appender.add(&hashes, &embedder.embed(&texts).await.map_err(said)?).map_err(unwritable)?;
                made += hashes.len();
            }
            Ok(())
        };
        let outcome: Result<()> = making.await;
        if is_long {
            let done = || tr!("Indexed by meaning", "语义索引已建立");
            (self.listener)(outcome.as_ref().map_or_else(Error::to_string, |()| done()), Some(100));
        }
        outcome.map(|()| made)
    }
}

impl View {
    /// Each chunk that should have a vector, with its file and its number.
    fn embedded(&self) -> impl Iterator<Item = (FileId, u32, ChunkRow)> {
        let files =
            EMBEDDED.into_iter().flat_map(move |role| self.files().filter(move |&file| self.role(file) == role));
        let chunks = files.flat_map(|file| {
            let (part, row) = self.row(file);
            part.segment.chunks(row).map(move |(number, chunk)| (file, number, chunk))
        });
        chunks.filter(|(.., chunk)| chunk.terms >= FEWEST_TERMS).take(MOST_CHUNKS)
    }

    /// What is sent for chunks of one file, with their hashes. Those that are not so on disk are left out.
    fn texts(&self, chunks: &[(FileId, u32, ChunkRow)]) -> Vec<(u64, String)> {
        let (path, segment) = (self.path(chunks[0].0), &self.row(chunks[0].0).0.segment);
        let read = || self.document(chunks[0].0).or_else(|| Text::read(std::fs::File::open(&path).ok()?));
        let text = may_be_sent(&path).then(read).flatten();
        let lines: Vec<&str> = text.iter().flat_map(|text| text.text.lines()).collect();
        let sent = |(.., chunk): &(FileId, u32, ChunkRow)| {
            let lines = lines.get(chunk.first_line.checked_sub(1)? as usize..chunk.last_line as usize)?;
            let name = segment.owner(*chunk).map_or("", |owner| segment.name(owner));
            let mut text = lines.iter().fold(name.to_owned(), |text, line| text + "\n" + line.trim());
            text.truncate(text.floor_char_boundary(TEXT_BYTES));
            (content_hash(name, lines.iter().copied()) == chunk.hash()).then_some((chunk.hash(), text))
        };
        chunks.iter().filter_map(sent).collect()
    }

    fn nearest(&self, model: &str, asked: &[f32]) -> (Vec<(usize, u32, f32)>, usize) {
        let mut cosines = HashMap::default();
        for shelf in &self.0.shelves {
            Vectors::new(&shelf.folder, model).compare(asked, |hash, cosine| _ = cosines.insert(hash, cosine));
        }
        let (mut near, mut lacking) = (Vec::new(), HashSet::default());
        for (file, number, chunk) in self.embedded() {
            match cosines.get(&chunk.hash()) {
                Some(&cosine) => near.push((self.part(file), number, cosine)),
                None => _ = lacking.insert(chunk.hash()),
            }
        }
        let covered = 100 - 100 * lacking.len() / (near.len() + lacking.len()).max(1);
        near.sort_by(|a, b| b.2.total_cmp(&a.2));
        // Models differ in what they give unrelated texts, so only the lead over the rest counts.
        let floor = near.get(NEAREST.min(near.len() / 2)).map_or(0.0, |near| near.2);
        let top = near.first().map_or(0.0, |near| near.2);
        near.retain(|near| near.2 > floor);
        near.iter_mut().for_each(|near| near.2 = (near.2 - floor) / (top - floor));
        (near, covered)
    }
}

/// Not if it has become secret since the walk, or has a second name, which may be a secret one.
fn may_be_sent(path: &Path) -> bool {
    #[cfg(unix)]
    if path.symlink_metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) > 1) {
        return false;
    }
    !emendo_workspace::Secrets::default().include(path)
}
