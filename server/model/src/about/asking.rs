//! Finding out from a server what it is, and what it knows of one model.

use std::time::Duration;

use emendo_config::OLLAMA_PORT;

use super::Facts;
use super::listing::{self, Offer};
use crate::endpoint::Endpoint;
use crate::error::Failure;

#[derive(Default)]
pub(crate) struct Asked {
    pub facts: Facts,
    /// The version of an Ollama that cuts long prompts.
    pub outdated: Option<String>,
}

pub(crate) async fn ask_ollama(root: &Endpoint, model: &str, patience: Duration) -> Result<Asked, Failure> {
    let (shown, outdated) =
        tokio::join!(listing::shown(root, model, patience), listing::outdated_ollama(root, patience));
    Ok(Asked { facts: shown?.unwrap_or_default(), outdated })
}

/// Asks a server of unknown make. If it is an Ollama, `endpoint` changes to its own wire, as its others cut silently.
pub(crate) async fn ask(endpoint: &mut Endpoint, model: &str, patience: Duration) -> Result<Asked, Failure> {
    let (root, has_its_port) = (endpoint.as_ollama(), endpoint.base.url().port() == Some(OLLAMA_PORT));
    let offers = listing::offers(endpoint, patience)
        .await
        .or_else(|failure| if has_its_port { Ok(Vec::new()) } else { Err(failure) })?;
    // llama.cpp serves its one model under any name.
    let only = offers.first().filter(|only| offers.len() == 1 && only.facts.runs_here == Some(true));
    let offer = offers.iter().find(|offer| offer.model == model).or(only);
    let mut facts = offer.map(|offer| offer.facts.clone()).unwrap_or_default();
    // Every name in Ollama has a tag.
    let are_tagged = !offers.is_empty() && offers.iter().all(|offer| offer.model.contains(':'));
    if offer.is_some_and(Offer::is_lm_studios) {
        facts = listing::in_lm_studio(&root, model, patience).await.unwrap_or_default();
    } else if facts.window.is_none() && (has_its_port || are_tagged) {
        let shown = listing::shown(&root, model, patience).await;
        // One that lacks the model may get it while this connection lasts.
        let lacks_it = offer.is_none() && shown.is_err() && (has_its_port || offers.iter().any(Offer::is_ollamas));
        if matches!(shown, Ok(Some(_))) || lacks_it {
            *endpoint = root;
            let outdated = listing::outdated_ollama(endpoint, patience).await;
            return Ok(Asked { facts: shown?.unwrap_or_default(), outdated });
        }
    }
    Ok(Asked { facts, outdated: None })
}
