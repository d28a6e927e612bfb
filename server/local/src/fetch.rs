//! Some files of a repository on the hub, for a model that runs in Emendo itself.

use std::path::Path;

use emendo_config::Config;
use emendo_locale::tr;
use emendo_store::Lock;

use crate::download::download;
use crate::error::{CREATE, Error, LOCK, WRITE, cannot};
use crate::hub::{Hub, Package};

/// Each file appears in `folder` whole and checked, in the order of `names`. `progress` gets each new percentage.
pub async fn fetch(
    config: &Config,
    repository: &str,
    names: &[&str],
    folder: &Path,
    progress: &mut (dyn FnMut(u8) + Send),
) -> Result<(), Error> {
    let partial = folder.join("partial");
    std::fs::create_dir_all(folder).map_err(cannot(CREATE, folder))?;
    let _alone = loop {
        match Lock::exclusive_if_free(&folder.join("lock")).map_err(cannot(LOCK, folder))? {
            Some(lock) => break lock,
            None => tokio::time::sleep(std::time::Duration::from_millis(250)).await,
        }
    };
    // Another process may have been at it.
    if names.iter().all(|name| folder.join(name).is_file()) {
        return Ok(());
    }
    let hub = Hub::new(config)?;
    let listing = hub.listing(repository).await.map_err(|error| match error {
        Error::Refused { status, .. } => Error::Failed(tr!(
            "The download of {repository} was refused (HTTP {status}). Set HF_ENDPOINT to a mirror.",
            "下载 {repository} 被拒绝（HTTP {status}）。请把 HF_ENDPOINT 设为镜像站。"
        )),
        error => error,
    })?;
    let listed = |name: &&str| {
        let missing = || {
            Error::Failed(tr!(
                "{repository} has no {name}. Check HF_ENDPOINT.",
                "{repository} 中没有 {name}。请检查 HF_ENDPOINT。"
            ))
        };
        listing.iter().find(|file| file.path == *name).cloned().ok_or_else(missing)
    };
    let package = Package { repository: repository.into(), files: names.iter().map(listed).collect::<Result<_, _>>()? };
    let (total, mut shown) = (package.bytes().max(1), None);
    let mut report = |done: u64| {
        let percent = (100 * done / total) as u8;
        if shown.replace(percent) != Some(percent) {
            progress(percent);
        }
    };
    for file in download(&hub, &package, &partial, &mut report).await? {
        std::fs::rename(&file.path, folder.join(&file.name)).map_err(cannot(WRITE, folder))?;
    }
    let _ = std::fs::remove_dir(partial);
    Ok(())
}
