//! Handing a model's files to Ollama.

use std::collections::BTreeMap;
use std::{fs, io};

use emendo_locale::{Phrase, tr};
use emendo_model::http::{self, reqwest::RequestBuilder};
use serde_json::{Value, json};

use crate::download::LocalFile;
use crate::error::{Error, READ, cannot};
use crate::folders::Folders;
use crate::format;
use crate::server::Server;

/// Below this size, four bits a weight cost more quality than they save time.
const SMALL_WEIGHTS_BYTES: u64 = 1 << 30;
const MAX_ANSWER_BYTES: usize = 1 << 20;

/// Creates the model `name` from `files`, quantised unless they are a GGUF file already.
pub(crate) async fn import(
    server: &Server,
    folders: &Folders,
    name: &str,
    files: &[LocalFile],
    window: u32,
) -> Result<(), Error> {
    let created = create(server, folders, name, files, window).await;
    remove_unused_blobs(folders).map_err(cannot(Phrase("tidy", "整理"), &folders.models))?;
    created
}

/// Whether Ollama knows how to write a conversation for this model.
pub(crate) async fn has_chat_format(server: &Server, name: &str) -> Result<bool, Error> {
    let shown = send(post(server, "/api/show").body(json!({"model": name}).to_string())).await?;
    let bare = shown["template"].as_str().is_none_or(|template| template == "{{ .Prompt }}");
    Ok(!bare || shown["modelfile"].as_str().is_some_and(|modelfile| modelfile.contains("\nRENDERER ")))
}

async fn create(server: &Server, folders: &Folders, name: &str, files: &[LocalFile], window: u32) -> Result<(), Error> {
    let mut request = format::fields(files)
        .map_err(cannot(Phrase("read the chat template of", "读取聊天模板，文件为"), &files[0].path))?;
    let mut digests = BTreeMap::new();
    for file in files {
        upload(server, folders, file).await?;
        digests.insert(&file.name, format!("sha256:{}", file.sha256));
    }
    request["model"] = name.into();
    request["stream"] = false.into();
    request["files"] = json!(digests);
    request["parameters"]["num_ctx"] = window.into();
    if files.iter().any(|file| file.name.ends_with(".safetensors")) {
        let small = files.iter().map(|file| file.size).sum::<u64>() < SMALL_WEIGHTS_BYTES;
        request["quantize"] = if small { "q8_0" } else { "q4_K_M" }.into();
    }
    send(post(server, "/api/create").body(request.to_string())).await.map(drop)
}

async fn upload(server: &Server, folders: &Folders, file: &LocalFile) -> Result<(), Error> {
    let blobs = folders.models.join("blobs");
    let blob = blobs.join(format!("sha256-{}", file.sha256));
    // A link spares a second copy of gigabytes. The user's own file is copied, as they may change it.
    let link = || fs::create_dir_all(&blobs).and_then(|()| fs::hard_link(&file.path, &blob)).is_ok();
    if blob.is_file() || (file.path.starts_with(&folders.downloads) && link()) {
        return Ok(());
    }
    let content = tokio::fs::File::open(&file.path).await.map_err(cannot(READ, &file.path))?;
    send(post(server, &format!("/api/blobs/sha256:{}", file.sha256)).body(content)).await.map(drop)
}

fn post(server: &Server, path: &str) -> RequestBuilder {
    server.client.post(server.base.join(path).url().clone())
}

async fn send(request: RequestBuilder) -> Result<Value, Error> {
    let failed = |reason: String| {
        Error::Failed(tr!(
            "Ollama could not import the model: {reason}. Update Ollama, or choose a GGUF model.",
            "Ollama 无法导入该模型：{reason}。请升级 Ollama，或选择 GGUF 模型。"
        ))
    };
    let response = request.send().await.map_err(|error| failed(http::root_cause(error)))?;
    let status = response.status();
    let answer: Value = serde_json::from_slice(&http::body_start(response, MAX_ANSWER_BYTES).await).unwrap_or_default();
    match answer["error"].as_str() {
        Some(error) => Err(failed(error.into())),
        None if status.is_success() => Ok(answer),
        None => Err(failed(status.to_string())),
    }
}

/// Converting leaves the source files and a full-size copy behind, which Ollama keeps for at least an hour.
fn remove_unused_blobs(folders: &Folders) -> io::Result<()> {
    let mut manifests = String::new();
    let mut pending = vec![folders.models.join("manifests")];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(path)? {
                pending.push(entry?.path());
            }
        } else if path.is_file() {
            manifests += &String::from_utf8_lossy(&fs::read(path)?);
        }
    }
    for blob in fs::read_dir(folders.models.join("blobs")).into_iter().flatten() {
        let blob = blob?;
        if blob.file_name().to_string_lossy().strip_prefix("sha256-").is_some_and(|hash| !manifests.contains(hash)) {
            fs::remove_file(blob.path())?;
        }
    }
    Ok(())
}
