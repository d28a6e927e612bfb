//! Work whose time the limits on its input do not bound. It runs in a worker process, so it ends when its future drops.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use emendo_process::{Failure, Work, isolated};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::diagram::Diagram;
use crate::slides::{Deck, Page};
use crate::{Assets, Made, Result, refuse, workbook};

#[derive(Serialize, Deserialize)]
pub enum Job {
    Diagram(String),
    Deck(Vec<Page>, Vec<(PathBuf, Blob)>),
    Patch(Blob, Option<String>, Map<String, Value>),
}

/// Bytes that travel as Base64, where JSON would spell out each one.
pub struct Blob(Vec<u8>);

pub async fn diagram(mermaid: &str) -> Result<Diagram> {
    Job::Diagram(mermaid.into()).run().await
}

/// A page is one slide, or one for each `<section>` in its body.
pub async fn deck(pages: &[Page], assets: &Assets) -> Result<Deck> {
    let assets = assets.iter().map(|(path, bytes)| (path.clone(), Blob(bytes.clone())));
    Job::Deck(pages.into(), assets.collect()).run().await
}

/// `cells` are by address. A list of rows fills the cells from its address on.
pub async fn patched(workbook: Vec<u8>, sheet: Option<String>, cells: Map<String, Value>) -> Result<Made> {
    let (Blob(bytes), notes) = Job::Patch(Blob(workbook), sheet, cells).run().await?;
    Ok(Made { bytes, notes })
}

impl Job {
    async fn run<T: DeserializeOwned + Send + 'static>(self) -> Result<T> {
        match isolated(self, crate::PATIENCE).await {
            Ok(answer) => crate::compute(move || Ok(serde_json::from_str(&answer)?)).await,
            Err(Failure::Refused(why)) => Err(why.into()),
            Err(Failure::TimedOut) => refuse!("This took over {} s. Split it up.", crate::PATIENCE.as_secs()),
            Err(Failure::Crashed) => Err(crate::CRASHED.into()),
        }
    }

    fn answer(self) -> Result<String> {
        Ok(match self {
            Self::Diagram(mermaid) => serde_json::to_string(&Diagram::new(&mermaid)?)?,
            Self::Deck(pages, assets) => {
                let assets = assets.into_iter().map(|(path, Blob(bytes))| (path, bytes)).collect();
                serde_json::to_string(&Deck::new(&pages, &assets)?)?
            }
            Self::Patch(Blob(bytes), sheet, cells) => {
                let Made { bytes, notes } = workbook::patch(&bytes, sheet.as_deref(), &cells)?;
                serde_json::to_string(&(Blob(bytes), notes))?
            }
        })
    }
}

impl Work for Job {
    const NAME: &str = "publish";

    fn perform(self, _: &Path) -> std::result::Result<String, String> {
        self.answer().map_err(|error| error.0)
    }
}

impl Serialize for Blob {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        STANDARD.decode(String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}
