//! A server's lists, kept until it says that they have changed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::NotificationContext;
use rmcp::{ClientHandler, RoleClient};

use crate::{Prompt, Resource, Tool};

/// A notification can be lost, as when a server over HTTP keeps no stream open.
const LONGEST_KEPT: Duration = Duration::from_secs(300);

/// Also what hears the server's notifications.
#[derive(Default)]
pub(crate) struct Lists {
    pub tools: Kept<Tool>,
    pub resources: Kept<Resource>,
    pub prompts: Kept<Prompt>,
}

pub(crate) struct Kept<T> {
    latest: Mutex<Latest<T>>,
    /// Searches that run at once share one listing.
    listing: tokio::sync::Mutex<()>,
}

struct Latest<T> {
    items: Arc<[T]>,
    /// `None` once they are known to have changed.
    listed_at: Option<Instant>,
    changes: u64,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Kept {
            latest: Mutex::new(Latest { items: Arc::new([]), listed_at: None, changes: 0 }),
            listing: Default::default(),
        }
    }
}

impl<T: Clone> Kept<T> {
    /// Awaits `listing` unless the server `announces` changes and has announced none.
    pub async fn get<E>(&self, announces: bool, listing: impl Future<Output = Result<Vec<T>, E>>) -> Result<Vec<T>, E> {
        let _alone = if announces { Some(self.listing.lock().await) } else { None };
        let changes = match &*self.latest.lock() {
            Latest { items, listed_at: Some(at), .. } if announces && at.elapsed() < LONGEST_KEPT => {
                return Ok(items.to_vec());
            }
            latest => latest.changes,
        };
        let items = listing.await?;
        let mut latest = self.latest.lock();
        // A change may have come between two pages.
        (latest.items, latest.listed_at) = (items[..].into(), (latest.changes == changes).then(Instant::now));
        Ok(items)
    }

    /// However old they are.
    pub fn last(&self) -> Arc<[T]> {
        self.latest.lock().items.clone()
    }

    pub fn outdate(&self) {
        let mut latest = self.latest.lock();
        (latest.listed_at, latest.changes) = (None, latest.changes + 1);
    }
}

impl ClientHandler for Lists {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("emendo", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools.outdate();
    }

    async fn on_resource_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.resources.outdate();
    }

    async fn on_prompt_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.prompts.outdate();
    }
}
