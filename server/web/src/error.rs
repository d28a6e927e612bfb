use std::time::Duration;

/// Worded for the model.
#[derive(Debug, thiserror::Error)]
pub enum WebError {
    /// The gate's own words.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Invalid(String),
    #[error("Could not reach {origin}: {cause}. Check the address, and that the server is running.")]
    Unreachable { origin: String, cause: String },
    #[error("{origin} did not answer within {limit:?}. It may still act on the request. Check that it is working.")]
    TimedOut { origin: String, limit: Duration },
    #[error("Stopped after {0} redirects. The page may need a login or cookies; try another source.")]
    TooManyRedirects(usize),
    #[error("The reply ({status}) is {what}, which cannot be shown as text. Save it with a command if you need it.")]
    NotText { status: String, what: String },
    #[error("The page's HTML is too complex to convert. Look for a plain-text version or a smaller page.")]
    TooComplex,
    #[error("No search engine answered.\n{0}\nIf you know a likely address, fetch it instead.")]
    NoEngineAnswered(String),
}
