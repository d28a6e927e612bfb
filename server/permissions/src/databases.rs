//! Whether a database server may be queried.

use emendo_locale::tr;

use crate::question::Need;
use crate::{Denied, Kind, Permissions};

impl Permissions {
    /// `address` has no password. One that the user has named in the settings needs no approval.
    pub async fn database(&self, address: &str, is_local: bool, is_named: bool, query: String) -> Result<(), Denied> {
        if !self.settings.network && !is_local {
            return Err(Denied::offline());
        }
        let is_granted = || Ok(self.grants.patterns(&[Kind::Database])?.iter().any(|granted| granted == address));
        if !is_named && !is_granted()? {
            let title = tr!("Read from the database {address}?", "读取数据库 {address}？");
            let (kind, patterns) = (Kind::Database, vec![address.into()]);
            let need = Need { title, detail: query, kind, patterns, offers_saving: false };
            self.ask_about(address, need, is_granted).await?;
        }
        Ok(())
    }
}
