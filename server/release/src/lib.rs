//! Compares Emendo's version with an extension's, and with the latest release.

mod extension;
mod feed;
mod record;

use std::cmp::Ordering;

use emendo_config::Config;
use semver::Version;

pub use extension::Extension;
pub use feed::{Feed, Release};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The notice of a newer release, if the user has asked for those. Each `audience` gets it once for each version.
pub async fn news(audience: &str, offline: bool) -> Option<String> {
    Feed::of(&Config::load().ok()?, offline)?.news(audience).await
}

/// With this program's. `None` if it is not a version.
fn compare(version: &str) -> Option<Ordering> {
    Some(Version::parse(version).ok()?.cmp_precedence(&Version::parse(VERSION).ok()?))
}
