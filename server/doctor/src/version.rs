//! Whether a newer version is out.

use emendo_config::Config;
use emendo_locale::{Phrase, tr};
use emendo_release::{Feed, VERSION};

use crate::Finding;

const AREA: Phrase = Phrase("Version", "版本");

pub(crate) async fn check(config: &Config, offline: bool) -> Finding {
    let Some(feed) = Feed::of(config, offline) else {
        let message = match config.updates.feed {
            Some(_) => tr!(
                "{VERSION}. The network is switched off, so no newer one was looked for.",
                "{VERSION}。网络已关闭，因此未检查新版本。"
            ),
            None => tr!(
                "{VERSION}. To hear of newer ones, set feed under [updates].",
                "{VERSION}。如需新版本提醒，请设置 [updates] 下的 feed。"
            ),
        };
        return Finding::ok(AREA, message);
    };
    match feed.ask().await {
        Some(release) if release.is_newer() => Finding::warning(
            AREA,
            release.notice(),
            tr!(
                "This is {VERSION}. Update the program and your editor's extension together.",
                "当前版本是 {VERSION}。请同时更新程序和编辑器扩展。"
            ),
        ),
        Some(_) => {
            Finding::ok(AREA, tr!("{VERSION}. The feed names no newer one.", "{VERSION}。发布源中没有更新的版本。"))
        }
        None => Finding::warning(
            AREA,
            tr!("{VERSION}. The feed has not named a release.", "{VERSION}。未能从发布源读到版本信息。"),
            tr!("Check feed under [updates], and your network.", "请检查 [updates] 下的 feed 和网络连接。"),
        ),
    }
}
