//! Environment variables as a value.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::sync::Arc;

use crate::{Key, KeySource};

/// A set of variables. Its `Debug` output shows none of them.
#[derive(Clone, Default)]
pub struct Environment(Arc<BTreeMap<OsString, OsString>>);

impl Environment {
    pub fn of_process() -> Environment {
        std::env::vars_os().collect()
    }

    /// A variable's value. An empty one counts as unset.
    pub fn get_os(&self, name: &str) -> Option<&OsStr> {
        self.0.get(&canonical(name.into())).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// A variable's value as trimmed text. A blank one counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_os(name)?.to_str().map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn key(&self, variable: &str) -> Option<Key> {
        self.get(variable).map(|value| Key { source: KeySource::Variable(variable.into()), value: value.into() })
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }
}

/// Windows ignores the case of names.
fn canonical(name: OsString) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name }
}

impl<N: Into<OsString>, V: Into<OsString>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Environment {
        Environment(Arc::new(pairs.into_iter().map(|(name, value)| (canonical(name.into()), value.into())).collect()))
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment").finish_non_exhaustive()
    }
}
