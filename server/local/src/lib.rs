//! Finds a model to talk to, and installs, starts and stops a local one.

mod catalogue;
mod connect;
mod download;
mod error;
mod fetch;
mod folders;
mod format;
mod hub;
mod import;
mod install;
mod list;
mod running;
mod server;
mod setup;
mod trial;

pub use connect::{Connection, connect, ready_model};
pub use error::Error;
pub use fetch::fetch;
pub use install::find_program;
pub use list::{Listed, models, models_of, running_models};
pub use setup::{SetupOptions, SetupUi, setup};
pub use trial::{no_answer, test, test_within};

#[cfg(test)]
#[path = "../../model/tests/canned/mod.rs"]
mod canned;
#[cfg(test)]
mod tests;
