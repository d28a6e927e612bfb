//! Downloading a model's files: resumed where they stopped, and checked against the hub's hashes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use emendo_locale::tr;
use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};
use tokio::fs::{self, File};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufWriter};

use crate::error::{CREATE, Error, READ, REMOVE, WRITE, cannot};
use crate::hub::{Hub, Package, RemoteFile};

/// How often in a row a download may fail without getting further.
const ATTEMPTS: u32 = 3;
const PAUSE: Duration = Duration::from_secs(1);
const BUFFER_BYTES: usize = 1 << 20;

/// A whole file on disk.
pub(crate) struct LocalFile {
    /// The name that Ollama is told.
    pub name: String,
    pub path: PathBuf,
    pub size: u64,
    pub sha256: String,
}

impl LocalFile {
    pub async fn read(name: &str, path: &Path) -> Result<LocalFile, Error> {
        let size = fs::metadata(path).await.map_err(cannot(READ, path))?.len();
        Ok(LocalFile { name: name.into(), path: path.into(), size, sha256: hash(Context::new(&SHA256), path).await? })
    }
}

/// Fetches `package` into `folder`. `progress` gets the bytes that are there so far.
pub(crate) async fn download(
    hub: &Hub,
    package: &Package,
    folder: &Path,
    progress: &mut (dyn FnMut(u64) + Send),
) -> Result<Vec<LocalFile>, Error> {
    fs::create_dir_all(folder).await.map_err(cannot(CREATE, folder))?;
    let mut files: Vec<LocalFile> = Vec::new();
    for remote in &package.files {
        let before: u64 = files.iter().map(|file| file.size).sum();
        let transfer = Transfer { hub, repository: &package.repository, remote, path: folder.join(&remote.path) };
        files.push(transfer.run(&mut |done| progress(before + done)).await?);
    }
    Ok(files)
}

struct Transfer<'a> {
    hub: &'a Hub,
    repository: &'a str,
    remote: &'a RemoteFile,
    path: PathBuf,
}

impl Transfer<'_> {
    async fn run(&self, progress: &mut (dyn FnMut(u64) + Send)) -> Result<LocalFile, Error> {
        // What an earlier run left may be of an older version, so a wrong hash gets one fresh start.
        for _ in 0..2 {
            self.complete(progress).await?;
            let file = LocalFile::read(&self.remote.path, &self.path).await?;
            if self.is_intact(&file).await? {
                progress(file.size);
                return Ok(file);
            }
            fs::remove_file(&self.path).await.map_err(cannot(REMOVE, &self.path))?;
        }
        Err(Error::Failed(tr!(
            "{} of {} arrived damaged twice: its size or hash is wrong. Try again later, or change HF_ENDPOINT.",
            "{1} 的 {0} 两次下载均已损坏：大小或哈希不符。请稍后重试，或更换 HF_ENDPOINT。",
            self.remote.path,
            self.repository
        )))
    }

    async fn complete(&self, progress: &mut (dyn FnMut(u64) + Send)) -> Result<(), Error> {
        let (mut furthest, mut failures) = (self.length().await, 0);
        loop {
            let outcome = self.fetch_rest(progress).await;
            let length = self.length().await;
            failures = if length > furthest { 0 } else { failures + 1 };
            furthest = furthest.max(length);
            match outcome {
                Err(Error::Failed(_)) if failures < ATTEMPTS => tokio::time::sleep(PAUSE * failures).await,
                outcome => return outcome,
            }
        }
    }

    async fn length(&self) -> u64 {
        fs::metadata(&self.path).await.map_or(0, |metadata| metadata.len())
    }

    async fn fetch_rest(&self, progress: &mut (dyn FnMut(u64) + Send)) -> Result<(), Error> {
        let unwritable = cannot(WRITE, &self.path);
        let mut done = self.length().await;
        if done > 0 && done >= self.remote.size {
            return Ok(());
        }
        let mut response = self.hub.file(self.repository, self.remote, done).await?;
        let file = if response.status() == 206 && done > 0 {
            File::options().append(true).open(&self.path).await
        } else {
            done = 0;
            File::create(&self.path).await
        };
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, file.map_err(&unwritable)?);
        let outcome = loop {
            match response.chunk().await {
                Ok(Some(bytes)) if done <= self.remote.size => {
                    file.write_all(&bytes).await.map_err(&unwritable)?;
                    done += bytes.len() as u64;
                    progress(done.min(self.remote.size));
                }
                Ok(_) => break Ok(()),
                Err(error) => break Err(self.hub.broke_off(error)),
            }
        };
        file.flush().await.map_err(&unwritable)?;
        outcome
    }

    async fn is_intact(&self, file: &LocalFile) -> Result<bool, Error> {
        Ok(match &self.remote.lfs {
            _ if file.size != self.remote.size => false,
            Some(large) => large.oid == file.sha256,
            None => {
                let mut git = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
                git.update(format!("blob {}\0", file.size).as_bytes());
                self.remote.oid == hash(git, &file.path).await?
            }
        })
    }
}

async fn hash(mut context: Context, path: &Path) -> Result<String, Error> {
    let mut file = File::open(path).await.map_err(cannot(READ, path))?;
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        match file.read(&mut buffer).await.map_err(cannot(READ, path))? {
            0 => return Ok(context.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()),
            read => context.update(&buffer[..read]),
        }
    }
}
